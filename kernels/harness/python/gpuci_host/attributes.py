"""Python values among the arguments that every call moves on, such as a KV cache's length. They are put back before each run.

What only the first call sets, such as a table, is left: making it again would be timed.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Iterator
from types import ModuleType
from typing import Any, Callable

from . import tensors

PLAIN = (bool, int, float, complex, str, bytes, type(None))
Slot = tuple[int, object]  # a dict's id and one of its keys, or a list's id and None
Contents = dict[Slot, list[object]]


def members_of(value: Any) -> list[object]:
    if isinstance(value, dict):
        return list(dict.values(value))
    if isinstance(value, (tuple, list, deque)):
        return list(value)
    if isinstance(value, (*PLAIN, type, ModuleType)) or not hasattr(value, "__dict__") or tensors.is_array(value):
        return []
    return [vars(value)]


def reached_from(values: list[object], closed: Container[int] = ()) -> list[object]:
    """It does not look inside the objects with those ids."""
    found, seen = list(values), set()
    for value in found:
        if id(value) not in closed and id(value) not in seen:
            seen.add(id(value))
            found += members_of(value)
    return found


def are_same(a: object, b: object) -> bool:
    """Tuples are told apart by their members, which are compared too."""
    return a is b or type(a) is type(b) and (isinstance(a, tuple) or type(a) in PLAIN and a == b)


def changed_between(a: Contents, b: Contents) -> list[Slot]:
    return [slot for slot in {**a, **b} if len(a.get(slot, ())) != len(b.get(slot, ())) or not all(map(are_same, a[slot], b[slot]))]


class Attributes:
    def __init__(self, arguments: dict[str, Any]) -> None:
        containers = [each for each in reached_from([arguments]) if isinstance(each, (dict, list, deque))]
        self.saved: dict[int, tuple[Any, Any]] = {
            id(each): (each, dict(each) if isinstance(each, dict) else list(each)) for each in containers
        }
        self.initial = self.contents()
        self.moving: list[Slot] = []
        self.moved = False
        self.results: list[object] = []  # they are not poisoned, so the allocator must not hand them out again

    def contents(self) -> Contents:
        found: Contents = {}
        for owner, (container, _) in self.saved.items():
            slots = {key: [value] for key, value in container.items()} if isinstance(container, dict) else {None: [container, *container]}
            found.update(((owner, key), reached_from(values, self.saved)) for key, values in slots.items())
        return found

    def find_moving(self, run: Callable[[], object], first_result: object) -> Iterator[None]:
        """Follows the first run. It yields when it needs the arguments restored for another."""
        once = self.contents()
        if not (changed := changed_between(self.initial, once)):
            return
        self.results.append(first_result)
        try:
            yield
            self.results.append(run())
            self.moving = changed_between(once, self.contents())
            if self.moving:
                yield
                self.results.append(run())
        except Exception:  # its cache is full, or what was put back belongs with what was left
            self.moving += changed

    def run_from_start(self, run: Callable[[], object]) -> object:
        """Nothing is prepared between the untimed runs of a sustained load."""
        if self.moved:
            self.reset()
        self.moved = True
        return run()

    def reset(self) -> None:
        self.moved = False
        for owner, key in self.moving:
            container, saved = self.saved[owner]
            if not isinstance(container, dict):
                container.clear()
                container.extend(saved)
            elif key in saved:
                container[key] = saved[key]
            else:
                container.pop(key, None)
