#!/usr/bin/env python3
"""Checks the behaviour that only a real NVIDIA GPU can show. Exits 1 if any check fails."""

import subprocess
import sys

from rig import Rig, main

failures = 0


def expect(what: str, holds: bool, seen: object = "") -> None:
    global failures
    failures += not holds
    print(f"{'ok    ' if holds else 'FAILED'} {what}: {seen}", flush=True)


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
                         "works-once": "wrong_output", "in-place": "pass", "shared": "pass", "cooperative": "pass", "types": "pass"}.items():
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
    expect("a wrong architecture is named", wrong.code == 1 and "sm_10" in wrong.text)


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
    main(__doc__, [launchers, kernels, examples, planted, neighbours])
    sys.exit(failures > 0)
