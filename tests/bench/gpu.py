#!/usr/bin/env python3
"""The figures of docs/figures.md that need an NVIDIA GPU. Run it on the GPU's own machine, which
needs an sshd, the CUDA toolkit with Nsight Compute, and Python with CuPy, PyTorch and Triton."""

import csv
import json
import os
import re
import signal
import statistics
import subprocess
import time
from collections import Counter
from pathlib import Path

from rig import ROOT, Outcome, Rig, main

KERNELS = ["empty", "spin10", "spin100", "saxpy1M", "saxpy64M", "sgemm"]
os.environ["PATH"] += ":/usr/local/cuda/bin"


def print_row(name: str, cells: list[str]) -> None:
    print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


def mean_and_spread(times: list[float]) -> str:
    return f"{statistics.mean(times):.2f} ({100 * statistics.stdev(times) / statistics.mean(times):.2f}%)"


def verdicts_of(outcome: Outcome) -> dict[str, str]:
    return {row["benchmark"]: row["metrics"][0]["comparison"]["verdict"] for row in outcome.rows}


def triton_times() -> dict[str, float]:
    import cupy
    import torch
    import triton.testing

    names = ["empty", "spin10", "spin100", "saxpy", "sgemm"]
    module = cupy.RawModule(code=(ROOT / "kernels/reference/reference.cu").read_text(), name_expressions=names)
    empty, spin10, spin100, saxpy, sgemm = map(module.get_function, names)
    x, y, z = (cupy.asarray(torch.rand(1 << 26, device="cuda")) for _ in range(3))
    launches = [
        lambda: empty((1,), (1,), ()),
        lambda: spin10((1,), (1,), ()),
        lambda: spin100((1,), (1,), ()),
        lambda: saxpy((1 << 12,), (256,), (cupy.float32(2), x, y, cupy.int32(1 << 20))),
        lambda: saxpy((1 << 18,), (256,), (cupy.float32(2), x, y, cupy.int32(1 << 26))),
        lambda: sgemm((64, 64), (16, 16), (cupy.int32(1024), x, y, z)),
    ]
    return {name: 1000 * triton.testing.do_bench(launch, return_mode="median") for name, launch in zip(KERNELS, launches)}


def nvbench_times(report: Path) -> dict[str, float]:
    """The mean cold GPU time in µs, on the first device, of each benchmark that has one."""
    times = {}
    for benchmark in json.loads(report.read_text())["benchmarks"]:
        state = benchmark["states"][0]
        summaries = {summary["tag"]: summary for summary in state["summaries"] or []}
        mean = summaries.get("nv/cold/time/gpu/mean")
        if mean and not state["is_skipped"]:
            times[benchmark["name"]] = 1e6 * next(float(item["value"]) for item in mean["data"] if item["name"] == "value")
        else:
            print(f"NVBench did not time {benchmark['name']}: {state.get('skip_reason', 'it kept no sample')}")
    return times


def print_nvbench(program: Path, folder: Path, names: list[str]) -> None:
    invocations, seconds = [], []
    for number in range(3):
        report = folder / f"nvbench{number}.json"
        start = time.perf_counter()
        process = subprocess.run([program, "--no-batch", "--timeout", "4", "--json", report],
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120)
        seconds.append(time.perf_counter() - start)
        assert process.returncode == 0, process.stdout
        invocations.append(nvbench_times(report))
    columns = [[times[name] for times in invocations if name in times] for name in names]
    print_row("NVBench", [mean_and_spread(column) if len(column) == len(invocations) else "failed" for column in columns])
    print(f"NVBench, one invocation of {len(names)} benchmarks, compile excluded: median {statistics.median(seconds):.2f} s")


def peers(rig: Rig) -> None:
    program = rig.folder / "peers"
    subprocess.run(["nvcc", "-O3", "-arch=native", ROOT / "tests/bench/peers.cu", "-lcublas", "-o", program], check=True)
    names = [*KERNELS, "cublas"]
    print_row("µs", names)
    plain = dict(line.split() for line in subprocess.check_output([program], text=True).splitlines())
    print_row("Plain events", [f"{float(plain[name]):.2f}" for name in names])

    report = subprocess.check_output(["ncu", "--clock-control", "none", "--metrics", "gpu__time_duration.sum", "--csv",
                                      "--print-units", "base", "--launch-skip", "3", program, "ncu"], text=True)
    launches = csv.DictReader(line for line in report.splitlines() if line.startswith('"'))
    times = [float(launch["Metric Value"].replace(",", "")) / 1000 for launch in launches]
    assert len(times) == 5 * len(names), "cuBLAS launched more than one kernel a call"
    print_row("Nsight Compute", [f"{statistics.median(times[i:i + 5]):.2f}" for i in range(0, len(times), 5)])

    # In a process of its own, since an open context would count as a disturbance from then on.
    code = "import gpu; gpu.print_row('Triton do_bench', [f'{t:.2f}' for t in gpu.triton_times().values()])"
    subprocess.run(["python3", "-c", code], cwd=ROOT / "tests/bench", check=True)
    cublas = rig.run("examples", "sgemm-cuda", "--variant", "cublas", "--param", "N=4096")
    print(f"gpuci-app, cuBLAS at 4096: {cublas.micros('sgemm-cuda'):.2f} µs")
    if rig.nvbench:
        print_nvbench(rig.nvbench, rig.folder, names)


def accuracy(rig: Rig) -> None:
    print_row("µs (spread over 10 invocations)", KERNELS)
    for target in ("gpu", "no-cupti"):
        outcomes = [rig.run("reference", target=target) for _ in range(10)]
        columns = [[outcome.micros(name) for outcome in outcomes] for name in KERNELS]
        print_row(target, [mean_and_spread(column) for column in columns])


def speed(rig: Rig) -> None:
    rig.run("reference", "empty")
    for title, arguments in (("edit one kernel to final table", ["saxpy1M"]), ("six kernels, compile included", [])):
        outcomes = []
        for _ in range(5):
            rig.touch("reference/reference.cu")
            outcomes.append(rig.run("reference", *arguments))
        assert all(outcome.code == 0 for outcome in outcomes), outcomes[-1].text
        seconds = [outcome.seconds for outcome in outcomes]
        print(f"{title}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s, {max(o.megabytes for o in outcomes):.0f} MB")


def stages(rig: Rig) -> None:
    rig.run("reference", "saxpy1M")
    marks = {"start the program": "connecting", "log in": "looking for devices", "survey": "building", "build": "measuring",
             "measure": "saxpy1M: ", "judge, record and print": "Passed"}
    outcomes = []
    for _ in range(7):
        time.sleep(0.5)
        rig.touch("reference/reference.cu")
        outcomes.append(rig.run("reference", "saxpy1M"))
    seconds = [[0, *map(outcome.second_of, marks.values())] for outcome in outcomes]
    for position, stage in enumerate(marks):
        print_row(stage, [f"{1000 * statistics.median(each[position + 1] - each[position] for each in seconds):.0f} ms"])
    compiles = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(["nvcc", "-O3", "-arch=sm_90", "-cubin", "reference/reference.cu"], cwd=rig.folder, check=True)
        compiles.append(time.perf_counter() - start)
    print_row("nvcc -cubin by itself", [f"{1000 * statistics.median(compiles):.0f} ms"])


def watch(rig: Rig) -> None:
    with rig.start("reference", "saxpy1M", "--watch") as process:
        def wait_for(words: str) -> float:
            next(line for line in process.stdout or [] if words in line)
            return time.perf_counter()

        firsts, tables = [], []
        for _ in range(9):
            wait_for("Watching")
            time.sleep(0.5)
            rig.touch("reference/reference.cu")
            saved = time.perf_counter()
            firsts.append(wait_for("first process") - saved)
            tables.append(wait_for("Passed") - saved)
        process.send_signal(signal.SIGINT)
    for title, seconds in (("first figure", firsts), ("final table", tables)):
        print(f"save to {title} in --watch: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")


def sweep(rig: Rig) -> None:
    for narrowing in (["--param", "EXTRA=0"], []):
        rig.touch("behaviour/sweep.cuh")
        outcome = rig.run("behaviour", "sweep", *narrowing)
        times = [row["metrics"][0]["value"] * 1e6 for row in outcome.rows if row["status"] == "pass"]
        print(f"{len(times)} template configurations of {statistics.median(times):.0f} µs in {outcome.seconds:.1f} s, {outcome.megabytes:.0f} MB")


def unchanged(rig: Rig) -> None:
    rig.run("reference", "--save-baseline", "main", "--replace")
    counts: Counter[str] = Counter()
    seconds = []
    for _ in range(20):
        rig.touch("reference/reference.cu")
        outcome = rig.run("reference", "--baseline", "main", "--no-shortcut")
        seconds.append(outcome.seconds)
        counts.update(("empty " if name == "empty" else "") + verdict for name, verdict in verdicts_of(outcome).items())
    print(dict(counts))
    print(f"verdict on six kernels, all rebuilt and measured: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")


def slowed(rig: Rig) -> None:
    rig.run("reference", "spin10", "spin100", "--save-baseline", "spin", "--replace")
    source = rig.folder / "reference/reference.cu"
    original = source.read_text()
    source.write_text(re.sub(r"spin<(\d+)>", lambda match: f"spin<{int(match[1]) * 101 // 100}>", original))
    outcomes = [rig.run("reference", "spin10", "spin100", "--baseline", "spin", "--threshold", "0.5") for _ in range(20)]
    source.write_text(original)
    for name in ("spin10", "spin100"):
        caught = sum(verdicts_of(outcome)[name] == "slower" for outcome in outcomes)
        change = statistics.mean(outcome.row(name)["metrics"][0]["comparison"]["change"] for outcome in outcomes)
        print(f"{name}, 1% more cycles: caught in {caught} of {len(outcomes)}, mean change {100 * change:+.2f}%")


if __name__ == "__main__":
    # The peers come last: for a while after their heavy load, the card runs 0.7% fast.
    main(__doc__, [accuracy, speed, stages, watch, sweep, unchanged, slowed, peers])
