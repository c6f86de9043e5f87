"""The sections of gpu_checks.py for hot lines and timelines."""

import json
import subprocess
from collections import Counter

from rig import expect

CAUSES = {
    "uncoalesced": "uncoalesced loads",
    "conflicts": "bank conflicts",
    "spills": "register spills",
    "indexed": "an array in local memory",
    "divergence": "divergence",
    "atomics": "atomics",
    "histogram": "atomics on shared memory",
    "starved": "starved tensor cores",
    "doubles": "between float and double",
    "barrier": "at a barrier",
    "chase": "for global memory",
    "inlined": "warp shuffles",
    "helper": "special functions",
}


def source_page(report, view):
    command = ["ncu", "--import", report, "--page", "source", "--print-source", view, "--csv", "--metrics", "smsp__pcsamp_sample_count"]
    return [line[1:-1].split('","') for line in subprocess.check_output(command, text=True).splitlines() if line.startswith('"')]


def nsight_shares(report):
    """Each line's share as it shows it, and with each sample counted once. None if the kernel inlines a library.

    It lists an inlined instruction under both the helper's line and the caller's. In planted.cu the helper's comes first.
    """
    total = sum(int(row[-1]) for row in source_page(report, "sass") if row[0].startswith("0x"))
    rows = source_page(report, "cuda,sass")
    if sum(row[0] == "File Path" for row in rows) > 1:
        return None
    shown, once, seen = Counter(), Counter(), set()
    for row in rows:
        if row[0].isdigit():
            line = int(row[0])
            shown[line] = int(row[-1]) / total
        elif not row[0] and row[2].startswith("0x") and row[2] not in seen:
            seen.add(row[2])
            once[line] += int(row[-1]) / total
    return shown, once


def hot_lines(rig):
    source = (rig.folder / "planted/planted.cu").read_text().splitlines()
    run = rig.run("planted", *CAUSES, "--processes", "1", command="profile")
    for name, cause in CAUSES.items():
        profile = run.row(name)["profile"]
        lines = profile["lines"]
        rank = next((place for place, each in enumerate(lines, 1) if source[each["line"] - 1].endswith("// planted")), None)
        blamed = any(each.get("blamed") and source[each["line"] - 1].endswith("// planted") for each in lines)
        expect(f"{name}: the cause and its line are named", cause in profile["bound"] and blamed, f"rank {rank}; {profile['bound']}")
        if theirs := nsight_shares(profile["report"]):
            ours = Counter({each["line"]: each["share"] for each in lines})
            shown, once = (100 * max(abs(ours[line] - each[line]) for line in ours + each) for each in theirs)
            expect(f"{name}: shares agree with Nsight Compute's", once < 1, f"{once:.2f} points; {shown:.2f} from its sums, which overlap")


def many_launches(rig):
    run = rig.run("planted", "middle", "eager", "--processes", "1", command="profile")
    middle, eager = (run.row(name)["profile"] for name in ("middle", "eager"))
    expect("the longest of 401 launches is profiled", middle.get("launches") == 401 and middle["seconds"] > 20e-6, middle.get("bound"))
    expect("so is that of a PyTorch function", "gemm" in eager.get("kernel", ""), f"{run.seconds:.0f} s for both; {eager.get('bound')}")


def timelines(rig):
    arguments = ["call", "program", "eager", "eager-program", "--processes", "1", "--trace", "trace.json"]
    run = rig.run("planted", *arguments, target="no-counters", command="profile")
    print(run.text)
    for row in run.rows:
        profile, variant = row["profile"], row["params"].get("variant", "tiny")
        bound = profile.get("bound", "")
        expect(
            f"{row['benchmark']}, {variant}: launch-bound only if tiny",
            "problem" in profile and profile["timeline"]["kernels"] >= 60 and bound.startswith("Launch-bound") == (variant == "tiny"),
            bound,
        )
    events = json.loads((rig.folder / "planted/trace.json").read_text())["traceEvents"]
    expect("the trace has calls, kernels and arrows", {"call", "kernel", "launch"} <= {each.get("cat") for each in events}, len(events))
