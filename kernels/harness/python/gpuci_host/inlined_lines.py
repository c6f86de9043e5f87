"""Makes NVIDIA's tools count what Triton inlines from its own library, such as tl.sum, towards the line that calls it.

Triton's line table has only the innermost line. The callers stand in a comment of its PTX:

    .loc 2 170 27  // standard.py:170:27 @[ standard.py:191:40 @[ ops.py:16:33 ] ]
"""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from .import_hooks import when_imported


def with_callers_lines(ptx: str) -> str:
    files = re.findall(r'^\s*\.file\s+(\d+)\s+"(.*?)"', ptx, re.MULTILINE)
    own = {os.path.basename(path): number for number, path in files if "-packages/" not in path}

    def moved(directive: re.Match[str]) -> str:
        if directive[1] not in own.values():
            for path, line, column in re.findall(r"@\[ (.*?):(\d+):(\d+)", directive[2]):
                if (number := own.get(os.path.basename(path))) is not None:
                    return f".loc {number} {line} {column}"
        return directive[0]

    return re.sub(r"\.loc\s+(\d+) \d+ \d+\s+//(.*)", moved, ptx)


def credit_callers(cache: Path) -> None:
    """The instructions stay as they are. The user's own cache must not get these builds."""

    def change(module: Any) -> None:
        assemble = module.CUDABackend.make_cubin

        def make_cubin(backend: object, ptx: str, *rest: Any, **named: Any) -> Any:
            return assemble(backend, with_callers_lines(ptx), *rest, **named)

        module.CUDABackend.make_cubin = make_cubin

    os.environ["TRITON_CACHE_DIR"] = str(cache)
    when_imported("triton.backends.nvidia.compiler", change)
