"""Python values among the arguments that a call changes, such as a KV cache's length. They are put back before each run.

What the first call only sets up, such as a table or a CUDA graph, is left, since making it again would be timed.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Generator
from typing import Any, Callable

from . import tensors
from .objects import COLLECTIONS, PLAIN, members_of, reached_from

SAME_INPUTS, OTHER_INPUTS = 1, 2  # as PythonFunction::findSetUp() knows them
Slot = tuple[int, object]  # a holder's id, and one of its keys
Contents = dict[Slot, list[object]]


class Holder:
    """A dict, an object, or a collection, which has one slot for all its members."""

    def __init__(self, value: Any, path: str, owner: type) -> None:
        self.value, self.path = value, path
        self.owner = owner if isinstance(value, (dict, *COLLECTIONS)) else type(value)
        self.saved = self.slots()

    def slots(self) -> dict[Any, Any]:
        return {None: tuple(self.value)} if isinstance(self.value, COLLECTIONS) else members_of(self.value)

    def path_of(self, key: object) -> str:
        return f"{self.path}[{key}]" if isinstance(self.value, (dict, *COLLECTIONS)) else f"{self.path}.{key}"

    def restore(self, key: Any) -> None:
        if isinstance(self.value, (list, deque)):
            self.value.clear()
            self.value.extend(self.saved[None])
        elif isinstance(self.value, set):
            self.value.clear()
            self.value.add(0)
            self.value.pop()  # each pop goes on from where the last one stopped
            self.value.update(self.saved[None])
        elif isinstance(self.value, dict):
            if key in self.saved:
                self.value[key] = self.saved[key]
            else:
                self.value.pop(key, None)
        elif key in self.saved:
            object.__setattr__(self.value, key, self.saved[key])
        elif key in self.slots():
            object.__delattr__(self.value, key)


def is_empty(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(is_empty, value))
    return value is None or tensors.is_array(value) and 0 in value.shape


def are_same(a: object, b: object) -> bool:
    """Tuples are told apart by their members, which are compared too."""
    return a is b or type(a) is type(b) and (isinstance(a, tuple) or type(a) in PLAIN and a == b)


def changed_between(a: Contents, b: Contents) -> set[Slot]:
    return {slot for slot in {*a, *b} if len(a.get(slot, ())) != len(b.get(slot, ())) or not all(map(are_same, a[slot], b[slot]))}


class Attributes:
    def __init__(self, arguments: dict[str, Any]) -> None:
        self.holders: dict[int, Holder] = {}
        found: list[tuple[Any, str, type]] = [(value, name, dict) for name, value in arguments.items()]
        for value, path, owner in found:
            if id(value) in self.holders or isinstance(value, PLAIN) or path.endswith("_hooks"):  # a lazy module removes its hook
                continue
            if (members := members_of(value)) or isinstance(value, (dict, *COLLECTIONS)) or hasattr(value, "__dict__"):
                holder = self.holders[id(value)] = Holder(value, path, owner)
                found += [(member, holder.path_of(key), holder.owner) for key, member in members.items()]
        self.initial = self.contents()
        self.changed: set[Slot] = set()
        self.left: set[Slot] = set()
        self.remade: list[str] = []  # what looks like set-up, but cannot be left
        self.has_run = False

    def contents(self) -> Contents:
        slots = [((place, key), value) for place, holder in self.holders.items() for key, value in holder.slots().items()]
        return {slot: reached_from(value, self.holders) for slot, value in slots}

    def find_set_up(self) -> Generator[int, bool, None]:
        """Follows the first run. It yields the inputs for another, and is told whether that gave the first one's outputs."""
        self.changed = changed_between(self.initial, self.contents())
        in_order = [slot for slot in self.contents() if slot in self.changed]
        made = [(self.holders[place], key) for place, key in in_order if is_empty(self.holders[place].saved.get(key))]
        # A flag or a size belongs with what was made, and all layers of one class are alike.
        for owner, (holder, key) in {holder.owner: (holder, key) for holder, key in reversed(made)}.items():
            slots = {slot for slot in self.changed if self.holders[slot[0]].owner is owner}
            yield from self.try_leaving(slots)
            if not any(each.owner is owner and (id(each.value), name) in self.left for each, name in made):
                self.remade.append(holder.path if key is None else holder.path_of(key))

    def try_leaving(self, slots: set[Slot]) -> Generator[int, bool, None]:
        """They are set-up if other inputs can use them as they are, and get the same outputs."""
        while slots:
            yield OTHER_INPUTS
            before = self.contents()
            self.left |= slots
            same = yield SAME_INPUTS
            moved = changed_between(before, self.contents())
            self.changed |= moved | changed_between(self.initial, before)
            if same and not moved & slots:
                return
            self.left -= slots
            slots = slots - moved if moved & slots else set()

    def run_from_start(self, run: Callable[[], object]) -> object:
        """Nothing is prepared between the untimed runs of a sustained load."""
        if self.has_run:
            self.reset()
        self.has_run = True
        return run()

    def reset(self) -> None:
        self.has_run = False
        for place, key in self.changed - self.left:
            self.holders[place].restore(key)
