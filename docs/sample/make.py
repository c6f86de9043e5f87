"""Renders result.json as report.md and report.html: python3 docs/sample/make.py build/gpuci-app"""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ORIGIN = "A sample of real measurements by gpuci-app. The slowdown in the tiled transpose was planted."


def main(app: Path) -> None:
    markdown, html = HERE / "report.md", HERE / "report.html"
    code = subprocess.run([app, "report", HERE / "result.json", "--markdown", markdown, "--html", html]).returncode
    if code not in (0, 3, 4):
        sys.exit(code)
    links = "[make.py](make.py) writes this page and [the HTML report](report.html) from [the result](result.json)."
    markdown.write_text(f"> {ORIGIN} {links}\n\n{markdown.read_text()}")
    html.write_text(html.read_text().replace("</header>\n", f"</header>\n<p>{ORIGIN}</p>\n", 1))


main(Path(sys.argv[1]).resolve())
