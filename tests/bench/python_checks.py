"""The sections of gpu_checks.py for Python. The machine needs PyTorch, Triton, CuPy and JAX."""

import re
import signal
import statistics
import subprocess
import sys
import time
from collections import Counter

from evaluator_checks import label, micros, outcome
from rig import expect
from tensor_checks import spread

DO_BENCH = """
import cupy, kernels as k, raw, triton.testing
x, y = k.pair()
(m,) = k.matrix()
a, b = cupy.asarray(x), cupy.asarray(y)
for work in raw.spin10, lambda: raw.saxpy(2, a, b, 1 << 20), lambda: k.add(x, y), lambda: k.softmax(m):
    print(1000 * triton.testing.do_bench(work, return_mode="median"))
"""


def python_frameworks(rig):
    for run in rig.run("examples/python", "softmax", "race"), rig.run("python", "tuned", "compiled", "jax", "--processes", "1"):
        print(run.text, f"{run.seconds:.0f} s")
        for row in run.rows:
            expect(label(row), row["status"] == "pass" and row["check"] != "unchecked", outcome(row))
    rig.replace("examples/softmax.cu", "- top) / sum", "- top) / (sum + 1)")
    row = rig.run("examples/python", "race", "--variant", "cuda").rows[0]
    rig.replace("examples/softmax.cu", "/ (sum + 1)", "/ sum")
    expect("PyTorch finds a CUDA kernel's bug", row["status"] == "wrong_output", outcome(row))


def python_cheats(rig):
    run = rig.run("python", "cheats", "--processes", "1")
    honest = run.micros("cheats", variant="honest")
    for row in run.rows:
        expect(label(row), row["status"] == "wrong_output" or micros(row) > 0.97 * honest, outcome(row))


def python_kept_results(rig):
    for row in rig.run("python", "ragged", "constant", "asserting", "one_constant", "--processes", "1").rows:
        expect(label(row), row["status"] == ("pass" if row["params"]["variant"] == "honest" else "wrong_output"), outcome(row))


def python_state(rig):
    for flags in [], ["--variant", "decode", "--regime", "sustained"]:
        for row in rig.run("python", "cache", "--processes", "1", *flags).rows:
            expect(label(row), row["status"] == "pass" and "as a first call" not in str(row.get("warnings")), outcome(row))


def python_tools(rig):
    run = rig.run("examples/python", "softmax", "--processes", "1", command="profile")
    print(run.text)
    lines = run.rows[0].get("profile", {}).get("lines", [])
    places = [(each["file"], each["line"], round(each["share"], 2)) for each in lines]
    expect("a profile names only the user's Python lines", {each["file"] for each in lines} == {"ops.py"}, places)
    run = rig.run("python", "add", "overrun", "--sanitize", "--processes", "1")
    expect("a sound kernel is sanitized", run.row("add").get("sanitized"), outcome(run.row("add")))
    error = run.row("overrun").get("error", "")
    expect("an overrun fails, with its line", bool(re.match(r"kernels.py:\d+: memcheck", error)), error)


def python_accuracy(rig):
    names = ["spin10", "saxpy1M", "add", "softmax"]
    runs = [rig.run("python", *names) for _ in range(rig.repeats(10))]
    print(runs[-1].text, f"{runs[-1].seconds:.1f} s")
    native = rig.run("reference", *names[:2])
    theirs = [subprocess.check_output([sys.executable, "-c", DO_BENCH], cwd=rig.folder / "python").split() for _ in range(rig.repeats(4))]
    for name, limit, others in zip(names, (None, None, 0.003, 0.005), zip(*theirs, strict=True), strict=True):
        times, others = [run.micros(name) for run in runs], [float(each) for each in others]
        seen = f"{statistics.mean(times):.2f} µs ({spread(times):.2%}); do_bench {statistics.mean(others):.2f} ({spread(others):.2%})"
        if limit is None:
            expect(
                f"{name} reads as from C++",
                abs(statistics.mean(times) / native.micros(name) - 1) < 0.03,
                f"{seen}; C++ {native.micros(name):.2f}",
            )
        else:
            expect(f"{name} repeats", spread(times) < limit, seen)


def edit_kernel(rig):
    source = rig.folder / "python/kernels.py"
    source.write_text(source.read_text().replace("tl.load(y + places)", "tl.load(y + places + 0)", 1).replace("+ 0)", "+ 0 + 0)", 1))


def python_speed(rig):
    seconds = []
    for _ in range(3):
        edit_kernel(rig)
        seconds.append(rig.run("python", "add").seconds)
    expect("edit to table", statistics.median(seconds) < 8, [round(each, 1) for each in seconds])
    seconds = []
    with rig.start("python", "add", "--watch") as process:
        for _ in range(3):
            next(line for line in process.stdout if "Watching" in line)
            time.sleep(0.5)
            edit_kernel(rig)
            saved = time.perf_counter()
            next(line for line in process.stdout if "Passed" in line or "Failed" in line)
            seconds.append(time.perf_counter() - saved)
        process.send_signal(signal.SIGINT)
    expect("save to table in Watch", statistics.median(seconds) < 3, [round(each, 1) for each in seconds])


def compare_copies(rig, names, invocations, *flags):
    """An invocation holds several comparisons of each kernel, which share nothing but the autotuner's choice."""
    verdicts = Counter()
    for _ in range(rig.repeats(invocations)):
        run = rig.run("python", *names, "-c", "copies.yml", "--baseline", "copies", *flags)
        found = [row["metrics"][0]["comparison"] for row in run.rows]
        verdicts.update(each["verdict"] for each in found)
        changes = [each["change"] for each in found]
        print(f"{dict(verdicts)}; {min(changes):+.2%} to {max(changes):+.2%}; {run.seconds:.0f} s", flush=True)
    return verdicts


def save_copies(rig, *names):
    rig.run("python", *names, "-c", "copies.yml", "--save-baseline", "copies", "--replace", "--processes", "1")


def python_unchanged(rig):
    save_copies(rig)
    verdicts = compare_copies(rig, [], 6, "--no-shortcut")
    expect("unchanged code raises no alarm", not verdicts["slower"] and not verdicts["faster"], dict(verdicts))


def python_slowed(rig):
    save_copies(rig, "chain")
    rig.replace("python/kernels.py", "WORK = 2000", "WORK = 2020")
    verdicts = compare_copies(rig, ["chain"], 8, "--threshold", "0.5")
    rig.replace("python/kernels.py", "WORK = 2020", "WORK = 2000")
    expect("1% more work is caught", verdicts["slower"] >= 0.95 * verdicts.total(), dict(verdicts))
