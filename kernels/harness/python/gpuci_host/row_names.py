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
    r"^_|warm|^rep|repeat|iter|trial|verbose|print|quantile|save|overwrite|_label|_unit|plot|^self$|^seed$|^i$|^idx$|_ms$|time",
    re.IGNORECASE,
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


def names_in(tree: ast.AST) -> list[str]:
    return [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]


@functools.cache
def loops_in(file: str) -> list[tuple[int, int, list[str], list[str]]]:
    """The lines of each loop and comprehension, with its variables, and the names of what it goes through."""
    found = []
    for node in ast.walk(ast.parse(Path(file).read_bytes())):
        loops = [node] if isinstance(node, ast.For) else getattr(node, "generators", [])
        if loops:
            variables = [name for loop in loops for name in names_in(loop.target)]
            found.append((node.lineno, node.end_lineno, variables, [name for loop in loops for name in names_in(loop.iter)]))  # type: ignore[attr-defined]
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
        names = arguments = list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        for first, last, variables, sources in loops_in(code.co_filename):
            if first <= frame.f_lineno <= last:
                # With the list of all sizes in its name, a row would be renamed when one is added.
                names = [
                    name for name in names if name not in sources or not isinstance(frame.f_locals.get(name), (list, tuple))
                ] + variables
        for name in names:
            value = frame.f_locals.get(name)
            text = str(value) if isinstance(value, float) and name not in arguments else spelt(value)  # an argument may be a measured time
            if text is not None and name.isidentifier() and not ABOUT_TIMING.search(name):
                found[name] = text
    return {"block": callee_of(closure), **dict(list(found.items())[-MOST_PARAMETERS:])}
