"""The sections of gpu_checks.py for tune and bisect."""

import json
import subprocess

from rig import expect


def tune(rig):
    winners = []
    for budget in ("115", "300"):
        run = rig.run("search", "sgemm", "--budget", budget, command="tune")
        print(run.text, f"{run.seconds:.0f} s")
        winners.append(json.loads((rig.folder / "result.json").read_text())["tuning"][0]["best"])
    project = rig.folder / "search/gpuci.yml"
    before, after = project.read_text().split("    tuned: ")
    times = []
    for winner in winners:
        project.write_text(f"{before}    tuned: {json.dumps(winner)}\n{after.split(chr(10), 1)[1]}")
        times.append(rig.run("search").micros("sgemm"))
    expect("a longer search gains under 1%", times[0] < 1.01 * times[1], f"{times} µs for {winners}")


def bisect(rig):
    """Every commit changes the machine code, so none can be skipped."""
    folder = rig.folder / "history"
    folder.mkdir()

    def git(*words):
        return subprocess.check_output(
            ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", *words], cwd=folder, text=True
        ).strip()

    git("init", "-q")
    (folder / "gpuci.yml").write_text("benchmarks: [{name: spin, source: k.cu, kernel: spin, grid: 1, block: 1}]\n")
    commits = []
    for number in range(65):
        cycles = 100_000 + number + 3000 * (number >= 41)
        (folder / "k.cu").write_text(f"__global__ void spin() {{ long long t = clock64(); while (clock64() - t < {cycles}) {{ }} }}\n")
        git("add", "-A")
        git("commit", "-qm", f"Change {number}")
        commits.append(git("rev-parse", "HEAD"))
    run = rig.run("history", "--good", commits[0], command="bisect")
    found = json.loads((rig.folder / "result.json").read_text())["bisect"]
    right = [each["commit"] for each in found["culprits"]] == [commits[41]]
    expect("a 3% step among 64 commits", right and run.seconds < 60, f"{run.seconds:.1f} s, {found['comparisons']} comparisons")
