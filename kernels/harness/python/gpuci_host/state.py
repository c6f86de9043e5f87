"""What arguments hold besides plain tensors, and a run may change: caches, weights, gradients, an optimizer's moments, random states."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator
from typing import Any, Callable

from . import trees
from .errors import Refusal
from .objects import attributes_of, is_record_of_arrays, members_of


def is_a(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


class State:
    def __init__(self) -> None:
        self.resets: list[Callable[[], object]] = []
        self.gradients: list[tuple[str, Any, Any]] = []  # each tensor that can have one, with the one that it began with
        self.optimizers: list[tuple[str, Any, int]] = []

    def leaves(self, value: Any, name: str) -> Iterator[tuple[str, Any]]:
        """As trees.leaves(), but it looks inside those things, and notes what the harness cannot restore."""
        for path, leaf in trees.leaves(value, name):
            if is_a(leaf, "torch.nn", "Module"):
                members = {**leaf._parameters, **leaf._buffers, **leaf._modules}
                members.update((key, each) for key, each in vars(leaf).items() if is_a(each, "torch", "Tensor"))
                members.update((key, each) for key, each in vars(leaf).items() if key[0] != "_" and is_record_of_arrays(each))
                for key, member in members.items():
                    yield from self.leaves(member, f"{path}.{key}")
            elif is_a(leaf, "torch.optim", "Optimizer"):
                self.optimizers.append((path, leaf, len(leaf.state)))
                for key, each in trees.leaves(list(leaf.state.values()), f"{path}.state"):
                    if is_a(each, "torch", "Tensor") and not each.dim():  # the count of steps, which stays on the host
                        self.resets.append(functools.partial(each.copy_, each.clone()))
                    else:
                        yield key, each
            elif is_a(leaf, "torch._C", "Generator"):
                self.resets.append(functools.partial(leaf.set_state, leaf.get_state()))
            elif is_a(leaf, "numpy.random", "Generator"):
                self.resets.append(functools.partial(setattr, leaf.bit_generator, "state", leaf.bit_generator.state))
            elif attributes_of(leaf) and is_record_of_arrays(leaf):
                for key, member in members_of(leaf).items():
                    yield from self.leaves(member, f"{path}.{key}")
            else:
                yield path, leaf
                if is_a(leaf, "torch", "Tensor") and leaf.requires_grad and leaf.is_leaf:
                    self.gradients.append((f"{path}.grad", leaf, leaf.grad))
                    if leaf.grad is not None:
                        yield f"{path}.grad", leaf.grad

    def reset(self) -> None:
        for _, tensor, gradient in self.gradients:
            tensor.grad = gradient
        for reset in self.resets:
            reset()

    def made_by_run(self) -> list[tuple[str, Any]]:
        """New gradients, which are outputs."""
        for name, optimizer, size in self.optimizers:
            if len(optimizer.state) > size:
                raise Refusal(f"{name} makes its state in its first step, which cannot be undone. Have inputs take one step.")
        return [(name, tensor.grad) for name, tensor, before in self.gradients if tensor.grad is not None and tensor.grad is not before]
