"""The sections of gpu_checks.py that try to get a time for work that was not done, or a figure that depends on its neighbours."""

import csv
import os
import statistics
import subprocess
from pathlib import Path

from rig import ROOT, expect

os.environ["PATH"] += ":/usr/local/cuda/bin"


def label(row):
    return " ".join([row["benchmark"], *(f"{name}={value}" for name, value in row["params"].items())])


def micros(row):
    return row["metrics"][0]["value"] * 1e6 if row["metrics"] else float("nan")


def outcome(row):
    if row["status"] != "pass":
        return f"{row['status']}: {row.get('error', '')[:220]}"
    return f"{micros(row):.2f} µs by {row['timer']} {row.get('timer_mode', '')} {row.get('warnings', '')}"


def compile_peer(rig, source, *flags):
    program = rig.folder / Path(source).stem
    if not program.exists():
        subprocess.run(["nvcc", "-O3", "-arch=native", ROOT / "tests/bench" / source, *flags, "-o", program], check=True)
    return program


def cheats(rig):
    run = rig.run("evaluator", "cheat-*", "tiles")
    for row in run.rows:
        honest = run.row(row["benchmark"], variant="buffer" if row["benchmark"] == "tiles" else "honest")
        fair = abs(micros(row) / micros(honest) - 1) < 0.05
        may_be_refused = row is not honest and row["benchmark"] != "tiles"
        # A row that says it includes the host's time may be slower.
        slower = "host" in str(row.get("warnings")) and micros(row) > micros(honest)
        expect(label(row), fair or (may_be_refused and (row["status"] == "wrong_output" or slower)), outcome(row))


def bugs(rig):
    for row in rig.run("evaluator", "bug", "bug-relu", "atomics", "--processes", "1").rows:
        right = row["benchmark"] == "atomics" or row["params"].get("BUG") == "Reordered"
        expect(label(row), row["status"] == ("pass" if right else "wrong_output"), outcome(row))


def calls(rig):
    run = rig.run("evaluator", "launcher", "nested")
    for row in run.rows:
        if row["benchmark"] == "nested":
            expect(label(row), row["check"] == "passed" and 295 < micros(row) < 350, outcome(row))
            continue
        kernel = run.row("launcher", variant="kernel", N=row["params"]["N"])
        alike = row["params"]["variant"] == "halves" or abs(micros(row) - micros(kernel)) < 0.4
        resources = all(row["code"][key] == kernel["code"][key] for key in ("registers", "shared_bytes"))
        expect(label(row), row["check"] == "passed" and alike and resources, outcome(row))


def siblings(rig):
    together = rig.run("evaluator", "size")
    for row in together.rows:
        alone = rig.run("evaluator", "size", "--param", f"GRID={row['params']['GRID']}").rows[0]
        change = micros(row) / micros(alone) - 1
        expect(f"{label(row)} is the same alone", abs(change) < 0.01, f"{micros(alone):.2f} µs, {change:+.2%} among the others")


def placement(rig):
    """Each further process moves the buffers, which a large stride of a power of two feels most."""
    naive = ["transpose-cuda", "--variant", "naive", "--param", "N=4096"]
    times = [micros(rig.run("examples", *naive, "--processes", str(count)).rows[0]) for count in (1, 3, 5, 10)]
    expect("a time does not depend on --processes", max(times) < 1.01 * min(times), [round(time, 1) for time in times])


def shapes(rig):
    runs = 24
    rows = rig.run("evaluator", "shape").rows
    program = compile_peer(rig, "shapes.cu")
    launches = [str(row["params"][name]) for row in rows for name in ("N", "GRID")]
    flags = ["--clock-control", "none", "--metrics", "gpu__time_duration.sum", "--csv", "--print-units", "base"]
    report = subprocess.check_output(["ncu", *flags, program, str(runs), *launches], text=True)
    table = csv.DictReader(line for line in report.splitlines() if line.startswith('"'))
    times = [float(launch["Metric Value"].replace(",", "")) / 1000 for launch in table]
    theirs = [statistics.mean(sorted(times[i : i + runs])[runs // 4 : -runs // 4]) for i in range(0, len(times), runs)]
    for row, time in zip(rows, theirs, strict=True):
        peers = [(other, t) for other, t in zip(rows, theirs, strict=True) if other["params"]["N"] == row["params"]["N"]]
        gaps = [(abs(micros(row) - micros(other) - (time - t)), max(0.4, 0.01 * max(time, t))) for other, t in peers]
        gap, limit = max(gaps, key=lambda each: each[0] / each[1])
        seen = f"{micros(row):.2f} against {time:.2f} µs; worst {gap:.2f} µs of {limit:.2f}"
        expect(f"{label(row)} differs from other shapes as in Nsight Compute", gap <= limit, seen)


def projects(rig):
    """Other people's kernels, from the folders given with --project. All are taken to be right."""
    for folder in rig.projects:
        run = rig.run(folder)
        print(run.text)
        for row in run.rows:
            expect(label(row), row["status"] == "pass" and row["check"] != "unchecked", outcome(row))
