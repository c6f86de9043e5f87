#!/usr/bin/env python3
"""Checks the behaviour that only a real NVIDIA GPU can show. Exits 1 if any check fails."""

import re
import subprocess
import sys
from pathlib import Path

from evaluator_checks import bugs, calls, cheats, placement, projects, shapes, siblings
from profile_checks import hot_lines, many_launches, timelines
from python_checks import (python_accuracy, python_cheats, python_frameworks, python_kept_results, python_slowed, python_speed, python_state,
                           python_tools, python_unchanged)
from rig import Rig, expect, failures, main
from search_checks import bisect, tune
from tensor_checks import burst, capped_verdicts, sustained, tensor_maps


def launchers(rig: Rig) -> None:
    for target in ("gpu", "no-cupti"):
        run = rig.run("behaviour", "call-*", "k-many-blocks", target=target)
        direct = run.micros("call-direct")
        for what, name, low, high in [
            ("a launcher of a 10 µs kernel", "call-direct", 9.5, 11.0 if target == "gpu" else 12.5),
            ("a host delay does not count", "call-delayed", 0.97 * direct, 1.03 * direct),
            ("a launcher that synchronises finishes", "call-synchronising", 9.5, 40),
            ("a private stream is timed", "call-private", 4900, 5200),
            ("so is one that it waits for", "call-private-waits", 4900, 5200),
            ("many blocks cost a launcher nothing", "call-many-blocks", 0.99 * run.micros("k-many-blocks"), 1.01 * run.micros("k-many-blocks")),
            ("a symbol reaches a launcher", "call-symbol", 0, 10),
        ]:
            row = run.row(name)
            expect(f"{target}: {what}", low <= run.micros(name) <= high, f"{run.micros(name):.2f} µs by {row.get('timer')} {row.get('error', '')[:300]}")
        expect(f"{target}: a failed launch is no time", run.row("call-oversized")["status"] == "runtime_error", run.row("call-oversized").get("error"))


def kernels(rig: Rig) -> None:
    run = rig.run("behaviour", "k-*")
    for name, status in {"illegal": "runtime_error", "overrun": "wrong_output", "hang": "timeout", "oversized": "runtime_error",
                         "works-once": "pass", "in-place": "pass", "shared": "pass", "cooperative": "pass", "types": "pass"}.items():
        row = run.row("k-" + name)
        expect(f"{name} is {status}", row["status"] == status and bool(row["metrics"]) == (status == "pass"), row.get("error", "")[:300])
    expect("too much shared memory is skipped", run.row("k-shared", KB=400)["status"] == "skipped", run.row("k-shared", KB=400).get("error"))
    expect("an unfilled constant draws a warning", "gain" in str(run.row("k-unfilled").get("warnings")))
    cold = run.row("k-cold")
    share = cold["bytes"] / run.micros("k-cold") * 1e6 / cold["device"]["peak_bandwidth"]
    expect("a cold read stays under peak bandwidth", share < 1, f"{share:.0%}")
    expect("a warm one is faster", run.micros("k-warm") < 0.9 * run.micros("k-cold"), f"{run.micros('k-warm'):.2f} against {run.micros('k-cold'):.2f} µs")
    expect("the device's state is recorded", {"clock_mhz", "celsius", "floor_seconds"} <= cold["conditions"][0].keys(), cold["conditions"][0])
    wrong = rig.run("examples", "--arch", "sm_10", "saxpy-cuda", command="compile")
    expect("a wrong architecture is named", wrong.code == 1 and "compute_10" in wrong.text)


def examples(rig: Rig) -> None:
    for target, names in (("gpu", "*-cuda"), ("gpu", "*-opencl"), ("hip", "*-hip")):
        run = rig.run("examples", names, target=target)
        print(run.text)
        expect(f"{names} pass on the GPU", run.code == 0 and all(row["status"] == "pass" and row["device"]["gpu"] for row in run.rows), f"{run.seconds:.0f} s")


def planted(rig: Rig) -> None:
    for arguments, file, right, wrong in [
        (["sgemm-cuda", "--variant", "registers", "--param", "N=1024"], "sgemm.cuh", "k < BK; ++k", "k < BK - 1; ++k"),
        (["pipeline-cuda"], "pipeline.cu", "float(weight[i]);", "float(weight[0]);"),
        (["reduction-cuda"], "reduction.cu", "atomicAdd(total, sum);", "*total += sum;"),
        (["convolution-cuda"], "convolution.cu", "filter[dy][dx] *", "filter[dx][dy] *"),
    ]:
        rig.replace("examples/" + file, right, wrong)
        run = rig.run("examples", *arguments)
        rig.replace("examples/" + file, wrong, right)
        expect(f"a bug in {file} fails", run.code == 1 and all(row["status"] == "wrong_output" for row in run.rows), run.rows[0].get("error"))


def profiles(rig: Rig) -> None:
    run = rig.run("examples", "transpose-cuda", command="profile")
    print(run.text)
    naive, tiled = (run.row("transpose-cuda", variant=name) for name in ("naive", "tiled"))
    expect("the naive transpose is bound by its stores", "uncoalesced stores" in naive["profile"]["bound"], naive["profile"]["bound"])
    expect("the tiled one is not", "uncoalesced" not in tiled["profile"]["bound"] and tiled["profile"]["store_efficiency"] > 0.95, tiled["profile"]["bound"])
    expect("its report is fetched", Path(tiled["profile"]["report"]).stat().st_size > 10_000)
    ceilings = tiled["device"]["ceilings"]
    expect("the bandwidth ceiling lies just under the peak", 0.85 < ceilings["bandwidth"] / tiled["device"]["peak_bandwidth"] < 1, ceilings)

    run = rig.run("reference", "sgemm", "saxpy64M", command="profile")
    sgemm, saxpy = run.row("sgemm"), run.row("saxpy64M")
    expect("counted operations agree with declared ones", abs(sgemm["profile"]["flops"] / sgemm["flops"] - 1) < 0.01, sgemm["profile"]["bound"])
    expect("so do bytes", abs(saxpy["profile"]["bytes"] / saxpy["bytes"] - 1) < 0.1, f"{saxpy['profile']['bytes'] / saxpy['bytes']:.3f}; {saxpy['profile']['bound']}")

    run = rig.run("examples", "pipeline-cuda", "timed-blocks-cuda", command="profile")
    expect("a launcher's kernels are all seen", run.row("pipeline-cuda")["profile"]["launches"] == 3, run.row("pipeline-cuda")["profile"].get("bound"))
    clear, block = (run.row("timed-blocks-cuda", block=name)["profile"] for name in ("clear", "saxpy"))
    expect("each timed block has its own", block.get("kernel") == "saxpy" and "no kernel" in clear.get("problem", ""), block.get("bound", block))

    rig.run("examples", "transpose-cuda", "--variant", "tiled", "--save-baseline", "tiled", "--replace")
    rig.replace("examples/transpose.cu", "tile[TILE][TILE + 1]", "tile[TILE][2 * TILE]")
    run = rig.run("examples", "transpose-cuda", "--variant", "tiled", "--baseline", "tiled", command="profile")
    rig.replace("examples/transpose.cu", "tile[TILE][2 * TILE]", "tile[TILE][TILE + 1]")
    row = run.rows[0]
    expect("lost padding shows as bank conflicts", row["profile"]["bank_conflicts"] > row["baseline"]["profile"]["bank_conflicts"] + 0.2, row["profile"]["bound"])
    expect("and in the machine code", row["code"]["language"] == "SASS" and row["code"]["listing"] != row["baseline"]["code"]["listing"])


def sanitizers(rig: Rig) -> None:
    run = rig.run("examples", "transpose-cuda", "pipeline-cuda", "timed-blocks-cuda", "--sanitize")
    expect("sound kernels pass", run.code == 0 and all(row.get("sanitized") for row in run.rows), f"{run.seconds:.0f} s" if run.code == 0 else run.text)
    for what, right, wrong, words in [
        ("a missing barrier", "__syncthreads();", "", r"transpose.cu:(17|20): racecheck"),
        ("a read one past the end", "= in[(top + y) * n + left + x]", "= in[(top + y) * n + left + x + 1]", r"transpose.cu:17: memcheck"),
    ]:
        source = rig.folder / "examples/transpose.cu"
        original = source.read_text()
        rig.replace("examples/transpose.cu", right, wrong)
        run = rig.run("examples", "transpose-cuda", "--variant", "tiled", "--sanitize")
        source.write_text(original)
        expect(f"{what} fails, with its line", run.code == 1 and bool(re.match(words, run.rows[0]["error"])), run.rows[0].get("error"))


def gate(rig: Rig) -> None:
    (rig.folder / "gate").mkdir()
    (rig.folder / "gate/k.cu").write_text("""
__global__ void scale(float* y, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] *= 2; }
__global__ void tail(unsigned* launches) { long long end = clock64() + (++*launches % 8 ? 1 : 1) * 20000; while (clock64() < end) { } }
""")
    (rig.folder / "gate/gpuci.yml").write_text("""benchmarks:
- {name: scale, source: k.cu, kernel: scale}
- {name: tail, source: k.cu, kernel: tail, grid: 1, block: 1, cache: warm, args: {launches: {size: 1, fill: 0, role: scratch}}}
""")
    rig.run("gate", "--save-baseline", "main")
    expect("unchanged code passes", rig.run("gate", "--baseline", "main").code == 0)
    rig.replace("gate/k.cu", "void scale", "void __launch_bounds__(32) scale")
    rig.replace("gate/k.cu", "? 1 : 1", "? 1 : 5")
    for what, name in (("launch bounds are no identical code", "scale"), ("every eighth launch 5x slower is a regression", "tail")):
        run = rig.run("gate", name, "--baseline", "main")
        expect(what, run.code == 3, run.text)


def programs(rig: Rig) -> None:
    run = rig.run("examples/gpu-groups")
    print(run.text)
    expect("a CUDA program is built, checked and measured", run.code == 0 and all(row["check"] == "passed" for row in run.rows), f"{run.seconds:.0f} s")


def neighbours(rig: Rig) -> None:
    holder = "import ctypes as c; d = c.CDLL('libcuda.so.1'); d.cuInit(0); d.cuDevicePrimaryCtxRetain(c.byref(c.c_void_p()), 0); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", holder], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout
        other.stdout.readline()
        run = rig.run("reference", "spin10", "--save-baseline", "disturbed")
        other.communicate(b"\n")
    expect("another process disturbs, and blocks a baseline", run.code == 1 and "disturbed" in run.text)
    expect("alone, nothing does", "disturbed" not in rig.run("reference", "spin10").text)


if __name__ == "__main__":
    main(__doc__, [launchers, kernels, examples, planted, profiles, hot_lines, many_launches, timelines, sanitizers, gate, programs, neighbours,
                   cheats, bugs, calls, siblings, placement, shapes, tensor_maps, projects, python_frameworks, python_cheats, python_kept_results,
                   python_state, python_tools, python_accuracy, python_speed, python_unchanged, python_slowed, bisect, tune, burst,
                   capped_verdicts, sustained])
    sys.exit(len(failures) > 0)
