#!/usr/bin/env python3
"""Records the examples on this machine's GPU, and adds the rows to kernels/examples/recorded.json and
docs/sample/result.json. Rows of other GPUs stay."""

import json
import re
from pathlib import Path
from typing import Any

from rig import ROOT, Outcome, Rig, main


def add_profiles(run: Outcome, profiled: Outcome) -> None:
    for row in profiled.rows:
        timed = run.row(row["benchmark"], **row["params"])
        assert timed["code"]["hash"] == row["code"]["hash"], "counters belong only to the code that was timed"
        for side in (row, row.get("baseline", {})):
            side.get("profile", {}).pop("report", None)  # that file stays here
        timed.update({key: row[key] for key in ("profile", "baseline", "code") if key in row})


def merge(path: Path, header: dict[str, Any], rows: list[dict[str, Any]]) -> None:
    """Names each row's target after its card, such as h100."""
    for row in rows:
        row["target"] = re.findall(r"[A-Z]+\d+", row["device"]["name"])[0].lower()
    earlier = json.loads(path.read_text())["results"] if path.exists() else []
    rows = [row for row in earlier if row["target"] != rows[0]["target"]] + rows
    cases = [(row["benchmark"], row["params"]) for row in rows]
    rows.sort(key=lambda row: (cases.index((row["benchmark"], row["params"])), row["target"]))
    kept = {key: value for key, value in header.items() if key not in ("results", "outcome", "project", "command")}
    lines = ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows)
    path.write_text(f'{json.dumps(kept, indent=1)[:-2]},\n "results": [\n{lines}\n]}}\n')


def examples(rig: Rig) -> None:
    run = rig.run("examples", "*-cuda", "*-opencl")
    assert run.code == 0, run.text
    header = json.loads((rig.folder / "result.json").read_text())
    add_profiles(run, rig.run("examples", "transpose-cuda", "softmax-cuda", command="profile"))
    merge(ROOT / "kernels/examples/recorded.json", header, run.rows)


def sample(rig: Rig) -> None:
    """A change that loses the padding of a tile in shared memory."""
    names = ["saxpy-cuda", "reduction-cuda", "transpose-cuda", "softmax-cuda", "convolution-cuda", "-n", "100"]
    rig.run("examples", *names, "--save-baseline", "main")
    rig.replace("examples/transpose.cu", "tile[TILE][TILE + 1]; // the extra column keeps a column's cells in different banks", "tile[TILE][2 * TILE];")
    run = rig.run("examples", *names, "--baseline", "main", "--no-shortcut")
    assert run.code == 3, run.text
    header = json.loads((rig.folder / "result.json").read_text())
    add_profiles(run, rig.run("examples", "transpose-cuda", "--variant", "tiled", "--baseline", "main", command="profile"))
    merge(ROOT / "docs/sample/result.json", header, run.rows)


if __name__ == "__main__":
    main(__doc__, [examples, sample])
