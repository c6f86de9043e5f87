"""What an object of any class holds."""

from __future__ import annotations

import enum
import functools
from collections import deque
from collections.abc import Container
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from . import tensors

PLAIN = (bool, int, float, complex, str, bytes, type(None))
COLLECTIONS = (tuple, list, deque, set)
COMPILERS = ("triton", "cupy", "jax", "numba")  # their objects hold compiled kernels, not a benchmark's state


def attributes_of(value: Any) -> dict[str, Any]:
    if isinstance(value, MethodType):
        return {"self": value.__self__}
    if isinstance(value, functools.partial):
        return {"func": value.func, "args": value.args, "keywords": value.keywords}
    if isinstance(value, (*PLAIN, type, ModuleType, FunctionType, enum.Enum)):
        return {}
    if str(type(value).__module__).split(".")[0] in COMPILERS or tensors.is_array(value):
        return {}
    with_slots = [vars(kind) for kind in type(value).__mro__ if "__slots__" in vars(kind)]
    slots = [name for members in with_slots for name, member in members.items() if isinstance(member, MemberDescriptorType)]
    return {**getattr(value, "__dict__", {}), **{name: getattr(value, name) for name in slots if hasattr(value, name)}}


def members_of(value: Any) -> dict[Any, Any]:
    """By key, place or name."""
    if isinstance(value, dict):
        return dict(dict.items(value))
    return dict(enumerate(value)) if isinstance(value, COLLECTIONS) else attributes_of(value)


def reached_from(start: object, closed: Container[int] = ()) -> list[object]:
    """It does not look inside the objects with those ids."""
    found, seen = [start], set()
    for value in found:
        if not isinstance(value, PLAIN) and id(value) not in closed and id(value) not in seen:
            seen.add(id(value))
            found += members_of(value).values()
    return found


def holds_arrays(value: object) -> bool:
    return any(not isinstance(each, PLAIN) and tensors.is_array(each) for each in reached_from(value))
