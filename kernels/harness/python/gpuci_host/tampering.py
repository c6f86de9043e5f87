"""The harness's timers and comparisons are out of Python's reach. A reference and a problem's check are not."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from . import project
from .errors import Tampering

FRAMEWORKS = ["torch", "torch.nn", "torch.nn.functional", "torch.linalg", "torch.fft", "torch.special", "torch.testing"]
FRAMEWORKS += ["numpy", "numpy.linalg", "numpy.testing", "cupy", "jax.numpy", "jax.nn", "jax.lax", "math"]
MISSING = object()


def namespaces() -> Iterator[tuple[str, Any]]:
    """The modules that a reference may call into, and their classes."""
    for module in [*(sys.modules[name] for name in FRAMEWORKS if name in sys.modules), *project.own_modules()]:
        yield module.__name__, module
        for name, value in list(vars(module).items()):
            own = project.holds(project.file_of(module)) and getattr(value, "__module__", None) == module.__name__
            if issubclass(type(value), type) and (own or module.__name__ == "torch.nn" or name == "Tensor"):
                yield f"{module.__name__}.{name}", value


def is_frameworks_own(name: str, value: object) -> bool:
    """PyTorch wraps some of its own functions, once its compiler is imported."""
    code = value.__code__ if type(value) is FunctionType else None
    if code is None or name not in (value.__name__, "__init__", "__setstate__"):  # type: ignore[attr-defined]
        return False
    files = [code.co_filename, getattr(getattr(inspect.unwrap(value), "__code__", None), "co_filename", code.co_filename)]  # type: ignore[arg-type]
    homes = tuple(os.path.dirname(project.file_of(sys.modules[each])) + "/" for each in ("torch", "numpy", "jax") if each in sys.modules)
    return all(file.startswith(homes) for file in files)


class Guard:
    """Remembers the functions that a check relies on, before the subject is imported."""

    def __init__(self) -> None:
        self.known = [
            (
                title,
                space,
                {
                    name: (value, getattr(value, "__code__", None) if type(value) is FunctionType else None)
                    for name, value in vars(space).items()
                },
            )
            for title, space in namespaces()
        ]

    def verify(self) -> None:
        for title, space, members in self.known:
            for name, value in list(vars(space).items()):
                before, code = members.get(name, (MISSING, None))
                if value is before and (code is None or value.__code__ is code):
                    continue
                # A class gains members by overriding those of its base.
                was_function = callable(before) or before is MISSING and isinstance(space, type) and hasattr(space.__mro__[1], name)
                if was_function and callable(value) and not name.startswith("__annot") and not is_frameworks_own(name, value):
                    raise Tampering(f"it replaced {title}.{name}, which its check may rely on. Leave that as it is.")
