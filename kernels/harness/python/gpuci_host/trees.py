"""Arguments and results, which may nest their tensors in tuples, lists and dicts."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Iterator
from typing import Any, Callable

from . import tensors
from .errors import WrongOutput
from .tensors import Tensor


def leaves(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    """It calls no method of a container's own class, which could compute its content on the way."""
    kind = type(value)
    if issubclass(kind, (tuple, list)):
        for place, item in enumerate(tuple.__iter__(value) if issubclass(kind, tuple) else list.__iter__(value)):
            yield from leaves(item, f"{name}[{place}]")
    elif issubclass(kind, dict):
        for key, item in dict.items(value):
            yield from leaves(item, f"{name}[{key}]")
    elif dataclasses.is_dataclass(kind) and kind.__dictoffset__:
        for key, item in object.__getattribute__(value, "__dict__").items():
            yield from leaves(item, f"{name}.{key}")
    else:
        yield name, value


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """The same nesting, in the order of leaves()."""
    if isinstance(value, (tuple, list)):
        items = [mapped(item, change) for item in value]
        return items if isinstance(value, list) else type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    if isinstance(value, dict):
        return {key: mapped(item, change) for key, item in value.items()}
    return change(value)


def named(tensor: Tensor, name: str) -> Tensor:
    tensor.name = name.encode()[-95:]
    return tensor


def shapes_in(result: object) -> list[list[int]]:
    """Without axes of one element, on which frameworks differ."""
    return [[size for size in leaf.shape if size != 1] for _, leaf in leaves(result, "") if tensors.is_array(leaf)]


def results_in(result: object, title: str = "result") -> list[Tensor]:
    found = []
    for name, leaf in leaves(result, title):
        numpy = sys.modules.get("numpy")
        if numpy is not None and issubclass(type(leaf), numpy.generic) and type(leaf).__module__ == "numpy":
            leaf = numpy.array(leaf)
        if type(leaf) in (int, float, bool):
            found.append(named(tensors.from_number(leaf), name))
        elif tensors.is_array(leaf):
            if not tensors.is_plain(leaf):
                raise WrongOutput(f"it returns a {type(leaf).__name__}, which could do its work after it is timed. Return a plain tensor.")
            if (tensor := tensors.view(leaf)) is not None:
                found.append(named(tensor, name))
    # One tensor has the same name however it is packed.
    return [named(found[0], title)] if len(found) == 1 else found
