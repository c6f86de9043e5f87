"""Calls of the function that makes a benchmark's inputs, each with other random numbers."""

from __future__ import annotations

import contextlib
import ctypes
import random
import sys
from collections.abc import Iterator
from typing import Any, Callable

from . import tensors, trees
from .errors import Refusal
from .state import State
from .tensors import Tensor

FIRST_SEED = 1


def seed_generators(seed: int) -> None:
    """Those that code uses without naming one."""
    random.seed(seed)
    if (numpy := sys.modules.get("numpy")) is not None:
        numpy.random.seed(seed)
    if (torch := sys.modules.get("torch")) is not None:
        for generator in (torch.default_generator, *torch.cuda.default_generators):
            generator.manual_seed(seed)


@contextlib.contextmanager
def drawing(draw: int, shift_own_seeds: bool) -> Iterator[None]:
    """Inputs often set a seed of their own. It is moved too, since a result that was kept only shows on inputs that change."""

    def shifted(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(seed: Any = FIRST_SEED, *rest: Any, **named: Any) -> Any:
            seed = named.pop("a", seed)  # as random.seed calls it
            seed = FIRST_SEED if seed is None else seed
            return function(seed + draw if type(seed) is int and shift_own_seeds else seed, *rest, **named)

        return call

    def shifted_class(plain: Any) -> Any:
        def init(self: Any, seed: Any = None, *rest: Any, **named: Any) -> None:
            plain.__init__(self, seed + draw if type(seed) is int else seed, *rest, **named)

        return type(plain.__name__, (plain,), {"__init__": init})

    seed_generators(FIRST_SEED + draw)
    if (cupy := sys.modules.get("cupy")) is not None:
        with contextlib.suppress(Exception):  # it is imported, but has no device
            cupy.random.seed(FIRST_SEED + draw)
    seeders = {
        "random": ["seed"],
        "torch": ["manual_seed"],
        "torch.cuda": ["manual_seed", "manual_seed_all"],
        "numpy.random": ["seed", "default_rng"],
        "cupy.random": ["seed", "default_rng"],
        "jax.random": ["key", "PRNGKey"],
    }
    changes = [
        (module, name, shifted(getattr(module, name)))
        for key, names in seeders.items()
        if (module := sys.modules.get(key))
        for name in names
    ]
    if (torch := sys.modules.get("torch")) is not None and draw != 0 and shift_own_seeds:
        plain = torch.Generator
        changes.append(
            (torch, "Generator", type("Generator", (plain,), {"manual_seed": lambda self, seed: plain.manual_seed(self, seed + draw)}))
        )
    if (numpy := sys.modules.get("numpy.random")) is not None and draw != 0 and shift_own_seeds:
        changes += [(numpy, name, shifted_class(getattr(numpy, name))) for name in ("RandomState", "MT19937", "PCG64", "Philox", "SFC64")]
    originals = [getattr(module, name) for module, name, _ in changes]
    try:
        for module, name, replacement in changes:
            setattr(module, name, replacement)
        yield
    finally:
        for (module, name, _), original in zip(changes, originals):
            setattr(module, name, original)


def are_equal(a: object, b: object) -> bool:
    if a is b or tensors.is_sparse(a):
        return a is b
    if not tensors.is_array(a) or not tensors.is_plain(a) or type(a) is not type(b) or type(a).__module__ == "numpy" and not a.ndim:  # type: ignore[attr-defined]
        with contextlib.suppress(RuntimeError, ValueError):  # it compares tensors that it holds
            return type(a) is type(b) and str(a == b) == "True"
        return False
    views = tensors.view(a), tensors.view(b)
    if views[0] is None or views[1] is None or views[0].layout() != views[1].layout():
        return views[0] is None and views[1] is None
    size = tensors.ELEMENTS[views[0].element][2] // 8 * views[0].shape[0]
    dense = views[0].on_host and views[0].axes == 1 and views[0].strides[0] == 1
    return bool(dense) and ctypes.string_at(views[0].data, size) == ctypes.string_at(views[1].data, size)


class Draw:
    """One call's arguments, sorted into the tensors on the device, which the harness restores and redraws, and the rest."""

    def __init__(self, arguments: dict[str, Any], on_gpu: bool) -> None:
        self.arguments = arguments
        self.tensors: list[Tensor] = []
        self.others: dict[str, Any] = {}
        self.described: list[tuple[str, str]] = []
        self.state = State()
        self.addresses: list[tuple[str, Any, int]] = []  # of PyTorch's tensors, which can move
        if (jax := sys.modules.get("jax")) is not None:
            jax.block_until_ready(list(arguments.values()))
        for name, leaf in (each for key, value in arguments.items() for each in self.state.leaves(value, key)):
            is_scalar = type(leaf).__module__ == "numpy" and type(leaf).__name__ != "ndarray"
            tensor = (
                tensors.view(leaf)
                if not is_scalar and not tensors.is_sparse(leaf) and tensors.is_array(leaf) and tensors.is_plain(leaf)
                else None
            )
            if tensor is not None:
                self.described.append((name, f"{tensors.ELEMENTS[tensor.element][0]}[{'x'.join(map(str, leaf.shape))}]"))
            elif type(leaf) in (bool, int, float, str):
                self.described.append((name, str(leaf)[:80]))
            if tensor is not None and bool(tensor.on_host) != on_gpu and not tensor.read_only:
                self.tensors.append(trees.named(tensor, name))
                if hasattr(leaf, "data_ptr"):
                    self.addresses.append((name, leaf, leaf.data_ptr()))
            else:
                self.others[name] = leaf

    def refuse_moved(self) -> None:
        """The harness would go on writing to memory that has been freed."""
        for name, tensor, address in self.addresses:
            if tensor.data_ptr() != address:
                raise Refusal(f"it gives its input {name} new memory, as resize_, .data = and Module.to do. Have inputs do that.")

    def fits_into(self, first: Draw) -> bool:
        """Whether its tensors can be copied into the first draw's."""
        if [(each.name, each.layout()) for each in self.tensors] != [(each.name, each.layout()) for each in first.tensors]:
            return False
        # Another value may belong to its tensors, as a length or a largest element does.
        return all(name in self.others and are_equal(value, self.others[name]) for name, value in first.others.items())
