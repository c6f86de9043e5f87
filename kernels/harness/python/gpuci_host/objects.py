"""What an object of any class holds."""

from __future__ import annotations

import contextlib
import enum
import functools
import weakref
from collections import deque
from collections.abc import Container, Iterable
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from . import tensors
from .errors import Refusal

PLAIN = (bool, int, float, complex, str, bytes, type(None))
COLLECTIONS = (tuple, list, deque, set)
INERT = (*PLAIN, type, ModuleType, FunctionType, enum.Enum)
# Their objects hold compiled kernels or threads, not a benchmark's state.
MACHINERY = ("triton", "cupy", "jax", "numba", "asyncio", "concurrent", "logging", "multiprocessing", "queue", "threading")


def attributes_of(value: Any) -> dict[str, Any]:
    if isinstance(value, MethodType):
        return {"self": value.__self__}
    if isinstance(value, functools.partial):
        return {"func": value.func, "args": value.args, "keywords": value.keywords}
    if isinstance(value, INERT) or str(type(value).__module__).split(".")[0] in MACHINERY or tensors.is_array(value):
        return {}
    with_slots = [vars(kind) for kind in type(value).__mro__ if "__slots__" in vars(kind)]
    slots = [name for members in with_slots for name, member in members.items() if isinstance(member, MemberDescriptorType)]
    return {**getattr(value, "__dict__", {}), **{name: getattr(value, name) for name in slots if hasattr(value, name)}}


def members_of(value: Any) -> dict[Any, Any]:
    """By key, place or name."""
    pairs: Iterable[tuple[Any, Any]]
    if isinstance(value, dict):
        pairs = dict.items(value)
    else:
        pairs = enumerate(value) if isinstance(value, COLLECTIONS) else attributes_of(value).items()
    return {key: member for key, member in pairs if type(member) not in weakref.ProxyTypes}


def reached_from(start: object, closed: Container[int] = ()) -> list[object]:
    """It does not look inside the objects with those ids."""
    found, seen = [start], set()
    for value in found:
        if not isinstance(value, PLAIN) and id(value) not in closed and id(value) not in seen:
            seen.add(id(value))
            found += members_of(value).values()
    return found


def is_data(value: Any, depth: int = 6) -> bool:
    """Whether it is small, and has nothing but plain values and public arrays, so that other values can be copied into it."""
    if isinstance(value, INERT) or type(value).__name__ in ("dtype", "device"):
        return True
    if tensors.is_array(value):
        with contextlib.suppress(Exception, Refusal):  # strings, quantized tensors and the like
            return not tensors.is_sparse(value) and tensors.is_plain(value) and tensors.view(value) is not None
        return False
    members = members_of(value)
    is_open = (
        isinstance(value, (dict, *COLLECTIONS))
        or bool(members)
        and all(key[0] != "_" or isinstance(members[key], PLAIN) for key in members)
    )
    return is_open and depth > 0 and len(members) <= 1024 and all(is_data(each, depth - 1) for each in members.values())


def is_record_of_arrays(value: object) -> bool:
    """Such as a KV cache. Any other object may tie its arrays to what cannot be seen."""
    return not isinstance(value, INERT) and is_data(value) and any(map(tensors.is_array, reached_from(value)))
