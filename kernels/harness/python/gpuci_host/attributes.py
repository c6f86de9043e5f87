"""Python values among the arguments that a call changes, such as a KV cache's length. They are put back before each run.

What the first call only sets up, such as a table or a CUDA graph, is left, since making it again would be timed.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Generator
from typing import Any, Callable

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
        if key is None:
            return self.path
        return f"{self.path}[{key}]" if isinstance(self.value, (dict, *COLLECTIONS)) else f"{self.path}.{key}"

    def is_length(self, key: object, written: list[str]) -> bool:
        """An integer beside a tensor that the call writes to."""
        return type(self.saved.get(key)) is int and any(name.startswith((f"{self.path}.", f"{self.path}[")) for name in written)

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
                found += [(member, holder.path_of(key), holder.owner) for key, member in members.items() if not isinstance(member, PLAIN)]
        self.initial = self.contents()
        self.changed: set[Slot] = set()
        self.left: set[Slot] = set()
        self.first_only: list[str] = []  # what only a first call changes, but cannot be left
        self.has_run = False

    def contents(self) -> Contents:
        slots = [((place, key), value) for place, holder in self.holders.items() for key, value in holder.slots().items()]
        return {slot: reached_from(value, self.holders) for slot, value in slots}

    def find_set_up(self, written: list[str]) -> Generator[int, bool, None]:
        """Follows the first run, which wrote to those tensors. Yields the inputs for another, and is told if the outputs were the same."""
        self.changed = changed_between(self.initial, self.contents())
        # A flag or a size belongs with its table, and all layers of one class are alike.
        by_owner: dict[type, set[Slot]] = {}
        order = {place: rank for rank, place in enumerate(self.holders)}
        for place, key in sorted(self.changed, key=lambda slot: order[slot[0]]):
            if not self.holders[place].is_length(key, written):  # it is never left, not even on trial: the cache may be full
                by_owner.setdefault(self.holders[place].owner, set()).add((place, key))
        for slots in by_owner.values():
            yield from self.try_leaving(slots)

    def try_leaving(self, slots: set[Slot]) -> Generator[int, bool, None]:
        """They are set-up if other inputs can use them as they are, and get the same outputs."""
        steady: set[Slot] = set()  # what a second call has left as it was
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
            steady = slots - moved or steady
            slots = slots - moved if moved & slots else set()
        if steady:
            self.first_only.append(min(self.holders[place].path_of(key) for place, key in steady))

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
