"""What the GPU benchmarks share: a scratch copy of the kernels, and one SSH target."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

ROOT = Path(__file__).resolve().parents[2]
Row = dict[str, Any]
failures: list[str] = []


def expect(what: str, holds: bool, seen: object = "") -> None:
    if not holds:
        failures.append(what)
    print(f"{'ok    ' if holds else 'FAILED'} {what}: {seen}", flush=True)


@dataclass
class Outcome:
    code: int
    rows: list[Row]
    seconds: float
    megabytes: float
    text: str
    log: list[tuple[float, str]]  # each line, with the second at which it came

    def second_of(self, words: str) -> float:
        return next(second for second, line in self.log if words in line)

    def row(self, benchmark: str, **params: Any) -> Row:
        return next(r for r in self.rows if r["benchmark"] == benchmark and params.items() <= r["params"].items())

    def micros(self, benchmark: str, **params: Any) -> float:
        metrics = self.row(benchmark, **params)["metrics"]
        return metrics[0]["value"] * 1e6 if metrics else float("nan")


class Rig:
    def __init__(self, options: argparse.Namespace) -> None:
        self.app: str = options.app
        self.most_repeats: int = options.repeats
        self.projects = [str(Path(folder).resolve()) for folder in options.project]
        self.nvbench = Path(options.nvbench).resolve() if options.nvbench else None
        self.folder = Path(tempfile.mkdtemp(prefix="gpuci-bench-"))
        for source in (ROOT / "kernels/examples", ROOT / "kernels/reference", *(ROOT / "tests/bench" / name for name in ("behaviour", "evaluator", "tensor", "python", "search", "planted"))):
            shutil.copytree(source, self.folder / source.name)
        target = {key: value for key in ("host", "port", "key", "known_hosts") if (value := getattr(options, key))}
        # A container's GPU drivers are often found through variables that sshd does not pass on.
        drivers = {name: value for name, value in os.environ.items() if name.startswith(("OCL_ICD_", "LD_LIBRARY_PATH"))}
        targets = [
            {"name": "gpu", "env": {**drivers, "PYTHON": sys.executable}, **target},
            {"name": "no-counters", "env": {**drivers, "PYTHON": sys.executable, "NCU": "none"}, **target},
            {"name": "no-cupti", "env": {"GPUCI_CUPTI": "off"}, **target},
            {"name": "hip", "env": {"HIPCC": str(ROOT / "tests/support/hip-on-cuda/bin/hipcc")}, **target},
        ]
        (self.folder / "gpuci-app").mkdir()
        (self.folder / "gpuci-app/machines.yml").write_text(json.dumps({"targets": targets}))

    def repeats(self, wanted: int) -> int:
        return min(wanted, self.most_repeats)

    def start(self, project: str, *arguments: str, target: str = "gpu", command: str = "test") -> "subprocess.Popen[str]":
        environment = {**os.environ, "XDG_CONFIG_HOME": str(self.folder), "XDG_DATA_HOME": str(self.folder)}
        return subprocess.Popen([self.app, command, "-t", target, *arguments], cwd=self.folder / project, env=environment,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def run(self, project: str, *arguments: str, target: str = "gpu", command: str = "test") -> Outcome:
        result = self.folder / "result.json"
        result.unlink(missing_ok=True)
        start = time.perf_counter()
        process = self.start(project, "--json", str(result), *arguments, target=target, command=command)
        log = [(time.perf_counter() - start, line) for line in process.stdout or []]
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        rows = json.loads(result.read_text())["results"] if result.exists() else []
        text = "".join(line for _, line in log if not line.startswith("["))
        return Outcome(os.waitstatus_to_exitcode(status), rows, seconds, usage.ru_maxrss / 1024, text, log)

    def replace(self, path: str, old: str, new: str) -> None:
        file = self.folder / path
        assert old in file.read_text(), f"{path} has no {old}"
        file.write_text(file.read_text().replace(old, new, 1))

    def touch(self, path: str) -> None:
        """An edit that no cache has seen."""
        with (self.folder / path).open("a") as file:
            file.write(f"// {time.time_ns()}\n")


def main(description: str, sections: list[Callable[[Rig], None]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--app", default=shutil.which("gpuci-app") or str(ROOT / "build/gpuci-app"))
    parser.add_argument("--host", default="localhost", help="this same machine, as ssh knows it")
    for option in ("--port", "--key", "--known-hosts"):
        parser.add_argument(option)
    parser.add_argument("--project", action="append", default=[], help="a folder of kernels that are all right, for gpu_checks.py")
    parser.add_argument("--repeats", type=int, default=20, help="the most invocations for one figure at the power cap")
    parser.add_argument("--nvbench", metavar="PROGRAM", help="a build of nvbench_peers.cu, for the peers of gpu.py")
    parser.add_argument("sections", nargs="*", help=", ".join(section.__name__ for section in sections))
    options = parser.parse_args()
    rig = Rig(options)
    for section in sections:
        if section.__name__ in options.sections or not options.sections:
            print(f"\n## {section.__name__}", flush=True)
            start = time.perf_counter()
            section(rig)
            print(f"({time.perf_counter() - start:.0f} s)")
    shutil.rmtree(rig.folder)
