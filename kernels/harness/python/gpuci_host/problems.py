"""GPU MODE's and KernelBench's problems, which bring their own inputs and checks."""

from __future__ import annotations

import abc
import functools
import importlib
import inspect
from typing import Any

from . import project, trees
from .errors import Refusal, WrongOutput
from .functions import Function, find
from .inputs import FIRST_SEED, Draw, drawing, seed_generators
from .tampering import Guard


class Problem(Function, abc.ABC):
    def load(self) -> None:
        self.torch: Any = importlib.import_module("torch")
        self.problem = project.load(self.folder, self.request.reference)
        self.guard = Guard()
        super().load()

    def makes_inputs(self) -> bool:
        return True

    @abc.abstractmethod
    def judge(self, drawn: Draw, result: Any) -> None:
        """Raises WrongOutput unless the result is right for these inputs, which are a copy of their own."""

    def try_tests(self) -> None:
        """Further checks, which are not timed."""


class GpuMode(Problem):
    def make_inputs(self, draw: int, spec: dict[str, Any] | None = None) -> Any:
        spec = dict(self.request.spec if spec is None else spec)
        if "seed" in spec:
            spec["seed"] += draw
        with drawing(draw, "seed" not in spec):
            return (find(self.problem, "generate_input", self.request.reference)(**spec),)

    def judge(self, drawn: Draw, result: Any) -> None:
        self.guard.verify()
        (data,) = drawn.arguments.values()
        verdict = find(self.problem, "check_implementation", self.request.reference)(data, result)
        # Older problems give only a message, which is empty for a pass.
        passed, message = verdict if isinstance(verdict, tuple) else (not verdict, verdict)
        if not passed:
            raise WrongOutput(f"check_implementation refuses it: {message}")

    def try_tests(self) -> None:
        for spec in self.request.tests:
            result = self.function(*self.make_inputs(0, spec))
            if self.on_gpu:
                self.torch.cuda.synchronize()
            trees.results_in(result)
            try:
                self.judge(Draw({"data": self.make_inputs(0, spec)[0]}, self.on_gpu), result)
            except WrongOutput as error:
                raise WrongOutput(f"on the test {' '.join(f'{name}={value}' for name, value in spec.items())}, {error}") from None


class KernelBench(Problem):
    def load(self) -> None:
        super().load()
        if not inspect.isclass(self.function):
            raise Refusal(f"{self.request.call} is no class. With reference, call names a model, such as ModelNew.")
        self.torch.set_grad_enabled(False)
        self.device = self.torch.device("cuda" if self.on_gpu else "cpu")
        self.function = self.build(self.function)
        self.parameters = {}

    def build(self, model: Any) -> Any:
        """From the same seed, both models get the same weights."""
        seed_generators(FIRST_SEED)
        arguments = find(self.problem, "get_init_inputs", self.request.reference)()
        seed_generators(FIRST_SEED)
        return model(*arguments).to(self.device)

    @functools.cached_property
    def model(self) -> Any:
        return self.build(find(self.problem, "Model", self.request.reference))

    def make_inputs(self, draw: int) -> Any:
        # They can be gigabytes, which the CPU takes seconds to draw.
        with drawing(draw, True), self.device:
            made = find(self.problem, "get_inputs", self.request.reference)()
        return [each.to(self.device) if isinstance(each, self.torch.Tensor) else each for each in made]

    def judge(self, drawn: Draw, result: Any) -> None:
        self.guard.verify()
        model = self.model
        seed_generators(FIRST_SEED)
        expected = list(trees.leaves(model(*drawn.arguments.values()), "result"))
        actual = [leaf for _, leaf in trees.leaves(result, "result")]
        if len(actual) != len(expected):
            raise WrongOutput(f"it returns {len(actual)} values, and Model {len(expected)}")
        for ours, (name, theirs) in zip(actual, expected):
            if theirs is not None:
                self.compare(name, self.torch.as_tensor(ours), self.torch.as_tensor(theirs))

    def try_tests(self) -> None:
        """Most problems draw from [0, 1), on which a copy would pass for a ReLU. Sums cancel here, so only gross errors count."""
        torch = self.torch

        def leaves_from(model: Any) -> list[Any]:
            inputs = self.make_inputs(0)
            for each in inputs:
                if (
                    isinstance(each, torch.Tensor)
                    and each.is_floating_point()
                    and each.numel()
                    and 0 <= each.min() < 0.4 < 0.6 < each.max() < 1
                ):
                    each.mul_(2).sub_(1)
            seed_generators(FIRST_SEED)
            return [leaf for _, leaf in trees.leaves(model(*inputs), "") if isinstance(leaf, torch.Tensor)]

        if any(word in inspect.getsource(type(self.model)).lower() for word in ("bce", "binary_cross", "multinomial")):
            return  # these assert that their inputs are positive, which on a GPU ends the process
        try:
            expected = leaves_from(self.model)
        except (RuntimeError, ValueError):
            return
        for ours, theirs in zip(leaves_from(self.function), expected):
            step = theirs.numel() // (1 << 22) | 1
            ours, theirs = (each.reshape(-1)[::step].double().to(self.device) for each in (ours, theirs))
            if ours.shape == theirs.shape and theirs.isfinite().all():
                wrong = ~torch.isclose(ours, theirs, rtol=0.05, atol=0.05 * float(theirs.abs().mean()) + 1e-4)
                if (share := float(wrong.double().mean())) > 0.01:
                    raise WrongOutput(f"on inputs moved from [0, 1) to [-1, 1), {share:.0%} of its result differs from Model's")

    def compare(self, name: str, actual: Any, expected: Any) -> None:
        """With KernelBench's tolerance, but never so wide that zeros would pass. In pieces, to spare memory."""
        torch = self.torch
        if actual.shape != expected.shape or actual.dtype != expected.dtype:
            raise WrongOutput(f"{name} is {actual.dtype} {list(actual.shape)}, and Model's is {expected.dtype} {list(expected.shape)}")
        pieces = list(zip(actual.to(expected.device).reshape(-1).split(1 << 26), expected.reshape(-1).split(1 << 26)))
        rtol = 0 if not expected.is_floating_point() else 1e-4 if expected.element_size() > 2 else 1e-2
        size = sum(float(theirs.double().abs().nan_to_num(0, 0).sum()) for _, theirs in pieces) / max(expected.numel(), 1)
        atol = min(rtol, size * rtol**0.5) if size > 1e-7 else rtol  # less is what rounding leaves of a zero
        for place, (ours, theirs) in enumerate(pieces):
            wrong = ~torch.isclose(ours, theirs, rtol=rtol, atol=atol)
            if wrong.any():
                first = int(wrong.byte().argmax())
                seen = f"[{(place << 26) + first}] = {ours[first].item():.9g}, expected {theirs[first].item():.9g}"
                raise WrongOutput(f"{name} differs from Model's: {seen} (rtol {rtol}, atol {atol:.3g})")


KINDS: dict[str, type[Function]] = {"": Function, "gpu_mode": GpuMode, "kernelbench": KernelBench}
