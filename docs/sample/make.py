"""Makes report.md and report.html from the recorded H100 samples: python3 docs/sample/make.py build/gpuci-app"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SAMPLES = HERE.parent.parent / "tests/data/h100-samples.csv"
ORIGIN = (
    "A sample from real measurements of one NVIDIA H100 80GB HBM3 (CUDA 13.0, 1980 MHz). A stand-alone timing program, not "
    "gpuci-app, recorded six kernels in 60 fresh processes, 60 runs each, with gated CUDA events and L2 cleared by reading. "
    "The code never changed: the odd processes are the baseline and the even ones the candidate, so every difference is noise. "
    "The samples (tests/data/h100-samples.csv) were only converted from microseconds to seconds."
)


def result(parity: int) -> str:
    kernels: dict[str, list[list[float]]] = {}
    with SAMPLES.open(newline="") as file:
        for process, kernel, *times in list(csv.reader(file))[1:]:
            if int(process) % 2 == parity:
                kernels.setdefault(kernel, []).append([float(f"{time}e-6") for time in times])
    device = {"name": "NVIDIA H100 80GB HBM3", "backend": "cuda", "arch": "sm_90"}
    rows = [
        {"benchmark": kernel, "target": "h100", "device": device, "status": "pass", "timer": "events", "cache": "cold",
         "metrics": [{"name": "time", "unit": "s", "processes": processes}]}
        for kernel, processes in kernels.items()
    ]
    return json.dumps({"format": 1, "results": rows})


def main(app: Path) -> None:
    markdown, html = HERE / "report.md", HERE / "report.html"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "odd.json").write_text(result(1))
        Path(folder, "even.json").write_text(result(0))
        code = subprocess.run([app, "compare", "odd.json", "even.json", "--markdown", markdown, "--html", html], cwd=folder).returncode
    if code not in (0, 3, 4):
        sys.exit(code)
    markdown.write_text(f"> {ORIGIN} [make.py](make.py) writes this page and [the HTML report](report.html).\n\n{markdown.read_text()}")
    html.write_text(html.read_text().replace("</header>\n", f"</header>\n<p>{ORIGIN}</p>\n", 1))


main(Path(sys.argv[1]).resolve())
