"""Names for a script's rows. They hold no line number, so that they outlast edits."""

from __future__ import annotations

import ast
import functools
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from . import project

MOST_PARAMETERS = 8
ABOUT_TIMING = re.compile(
    r"^_|warm|^rep|repeat|iter|trial|verbose|print|quantile|save|plot|^self$|^seed$|^i$|^idx$|_ms$|time", re.IGNORECASE
)


def spelt(value: object) -> str | None:
    """None unless it reads the same in every process."""
    if isinstance(value, (tuple, list)):
        parts = [spelt(each) for each in value]
        return "x".join(parts) if 0 < len(parts) <= 8 and None not in parts else None  # type: ignore[arg-type]
    if type(value).__name__ in ("bool", "int", "str", "dtype", "int32", "int64") or type(value).__name__.endswith("DType"):
        text = str(value).replace("torch.", "")
        return text if 0 < len(text) <= 60 and "/" not in text and "\n" not in text else None
    return spelt(value.value) if type(type(value)).__name__.startswith("Enum") else None  # type: ignore[attr-defined]


def callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        yield frame
        frame = frame.f_back


@functools.cache
def loops_in(file: str) -> list[tuple[int, int, list[str]]]:
    """The lines of each loop and comprehension, with its variables."""
    found = []
    for node in ast.walk(ast.parse(Path(file).read_bytes())):
        targets = [node.target] if isinstance(node, ast.For) else [each.target for each in getattr(node, "generators", [])]
        names = [name.id for target in targets for name in ast.walk(target) if isinstance(name, ast.Name)]
        if names:
            found.append((node.lineno, node.end_lineno, names))  # type: ignore[attr-defined]
    return found


def callee_of(closure: Any) -> str:
    """A function's name, or for a lambda that of the first thing that it calls."""
    closure = getattr(closure, "func", closure)
    name = getattr(closure, "__name__", type(closure).__name__)
    if name != "<lambda>":
        return str(name)
    code = closure.__code__
    values = {**closure.__globals__, **inspect.getclosurevars(closure).nonlocals}
    for used in (*code.co_freevars, *code.co_names):
        if callable(values.get(used)):
            return str(getattr(values[used], "__name__", used)).replace("<lambda>", used)
    return next((used for used in code.co_names if used not in values), "lambda")


def from_call_site(closure: object) -> dict[str, str]:
    """The callee, and the plain values among the arguments and loop variables of the script's own frames, outermost first."""
    found: dict[str, str] = {}
    for frame in reversed([each for each in callers() if project.holds(each.f_code.co_filename)]):
        code = frame.f_code
        names = list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        names += [name for first, last, inner in loops_in(code.co_filename) if first <= frame.f_lineno <= last for name in inner]
        for name in names:
            text = spelt(frame.f_locals.get(name))
            if text is not None and name.isidentifier() and not ABOUT_TIMING.search(name):
                found[name] = text
    return {"block": callee_of(closure), **dict(list(found.items())[-MOST_PARAMETERS:])}
