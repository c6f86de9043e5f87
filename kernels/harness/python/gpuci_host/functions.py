"""A function that the project file names, and its arguments."""

from __future__ import annotations

import functools
import importlib.util
import inspect
import re
from collections.abc import Generator, Iterable
from types import ModuleType
from typing import Any, Callable

from . import project, tensors
from .attributes import Attributes
from .errors import Refusal
from .inputs import FIRST_SEED, Draw, drawing
from .request import Request
from .tensors import Tensor

FRAMEWORKS = {"torch": "torch", "triton": "torch", "cupy": "cupy", "jax": "jax", "numba": "cupy", "numpy": "numpy"}
ANNOTATIONS = {"torch": r"torch|^Tensor$", "cupy": r"cupy|\bcp\.", "jax": r"jax|\bjnp\.", "numpy": r"numpy|\bnpt?\."}


def find(module: ModuleType, name: str, source: str) -> Callable[..., Any]:
    try:
        found: Any = functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        known = [key for key, value in vars(module).items() if callable(value) and getattr(value, "__module__", "") == module.__name__]
        raise Refusal(f"{source} has no function named {name}. It has: {', '.join(known) or 'none'}.") from None
    if type(found).__name__ in ("JITFunction", "Autotuner", "Heuristics") or not callable(found):
        raise Refusal(f"{name} is a {type(found).__name__}, which cannot be called. Name the function that launches it.")
    return found  # type: ignore[no-any-return]


def signature_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Empty if it does not say."""
    try:
        return list(inspect.signature(getattr(function, "forward", function)).parameters.values())
    except (TypeError, ValueError):
        return []


def parameters_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    return {each.name: each for each in signature_of(function) if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)}


def frameworks_among(values: Iterable[object]) -> list[str]:
    modules = [value.__name__ if isinstance(value, ModuleType) else type(value).__module__ for value in values]
    return [framework for name, framework in FRAMEWORKS.items() if any(module.split(".")[0] == name for module in modules)]


class Function:
    """The subject, or the reference."""

    def __init__(self, request: Request, on_gpu: bool) -> None:
        self.request = request
        self.on_gpu = on_gpu
        self.folder = project.enter(request)
        self.first: Draw | None = None
        self.run: Callable[[], Any] = dict
        self.attributes = Attributes({})
        self.load()

    def load(self) -> None:
        self.module = project.load(self.folder, self.request.source, self.request.module)
        self.function = find(self.module, self.request.call, self.request.source)
        self.parameters = parameters_of(self.function)
        self.by_position = False

    def makes_inputs(self) -> bool:
        return bool(self.request.inputs)

    def make_inputs(self, draw: int) -> Any:
        maker = find(self.module, self.request.inputs, self.request.source)
        wanted = parameters_of(maker)
        values = {name: value for name, value in self.request.values.items() if name in wanted}
        takes_seed = "seed" in wanted and "seed" not in values
        if takes_seed:
            values["seed"] = draw + (wanted["seed"].default if type(wanted["seed"].default) is int else FIRST_SEED)
        require_all(self.request.inputs, wanted, values, "Add it to the matrix.")
        with drawing(draw, not takes_seed):
            return maker(**values)

    def draw(self, draw: int) -> Draw:
        made = self.make_inputs(draw % 2**30)
        self.by_position = not isinstance(made, dict)
        if self.by_position:
            items = made if isinstance(made, (tuple, list)) else () if made is None else (made,)
            names = [*self.parameters, *(f"arg{place}" for place in range(len(self.parameters), len(items)))]
            made = dict(zip(names, items))
        return Draw(made, self.on_gpu)

    def take(self, drawn: Draw, by_position: bool) -> None:
        """Arguments that `inputs` made, and the matrix values that it names besides."""
        self.first = drawn
        positional = list(drawn.arguments.values()) if by_position else []
        left = dict(list(self.parameters.items())[len(positional) :])
        given = {} if by_position else drawn.arguments
        takes_any = not self.parameters or any(each.kind is each.VAR_KEYWORD for each in signature_of(self.function))
        named = {name: value for name, value in self.request.values.items() if name in left}
        named.update({name: value for name, value in given.items() if name in left or takes_any})
        require_all(self.request.call, left, named, f"Have {self.request.inputs or 'inputs'} return it, or add it to the matrix.")
        self.run = functools.partial(self.function, *positional, **named)
        self.attributes = Attributes(drawn.arguments)

    def find_set_up(self, written: list[str]) -> Generator[int, bool, None]:
        yield from self.attributes.find_set_up(written)
        if self.attributes.changed:
            self.run = functools.partial(self.attributes.run_from_start, self.run)

    def drop_arguments(self) -> None:
        self.first, self.run, self.attributes = None, dict, Attributes({})

    def framework_for(self, name: str, may_use_host: bool) -> str:
        """By the parameter's annotation, by what the function uses, by what its file imports, or else by what is installed."""
        annotation = self.parameters[name].annotation if name in self.parameters else ""
        spelt = annotation if isinstance(annotation, str) else f"{getattr(annotation, '__module__', '')} {annotation}"
        names = getattr(getattr(inspect.unwrap(self.function), "__code__", None), "co_names", ())
        in_file = frameworks_among(vars(self.module).values())
        used = frameworks_among([self.function, *(vars(self.module).get(each) for each in names)])
        found = [framework for framework, pattern in ANNOTATIONS.items() if re.search(pattern, spelt)]
        found += [each for each in used if each != "numpy" or may_use_host] + in_file
        found += [each for each in ("torch", "cupy") if importlib.util.find_spec(each)]
        framework = next((each for each in found if each != "cupy" or self.on_gpu), "numpy")
        if framework == "numpy" and not may_use_host:
            raise Refusal(f"{self.request.call} takes NumPy arrays, but the target's device is a GPU. {ON_THE_CPU}")
        return framework

    def wanted_buffers(self, is_reference: bool) -> list[Tensor]:
        """Those of `args` that it names."""
        names = [name for name in self.request.shapes if name in self.parameters]
        if not self.parameters and self.request.shapes and not inspect.isfunction(self.function):
            raise Refusal(f"{self.request.call} does not say what it takes. Wrap it in a function that names its arguments.")
        require_all(self.request.call, self.parameters, [*names, *self.request.values], "Add it to args, or name a function under inputs.")
        for name in () if is_reference else self.request.required:
            if name not in self.parameters:
                raise Refusal(f"{self.request.call} has no parameter named {name}. Its parameters are: {', '.join(self.parameters)}.")
        self.frameworks = {name: self.framework_for(name, is_reference or not self.on_gpu) for name in names}
        return [Tensor(name.encode(), on_host=not self.on_gpu or self.frameworks[name] == "numpy") for name in names]

    def bind(self, buffers: list[Tensor], api: str) -> None:
        named = {name: value for name, value in self.request.values.items() if name in self.parameters}
        for buffer in buffers:
            name = buffer.name.decode()
            named[name] = tensors.wrap(buffer, self.request.shapes[name] or [buffer.shape[0]], self.frameworks[name], api)
        self.run = functools.partial(self.function, **named)


ON_THE_CPU = "To time it on the CPU, give a target CUDA_VISIBLE_DEVICES: -1 in its env."


def require_all(function: str, parameters: dict[str, inspect.Parameter], given: Iterable[str], fix: str) -> None:
    for name, parameter in parameters.items():
        if name not in given and parameter.default is parameter.empty:
            raise Refusal(f"{function} takes {name}, which nothing gives it. {fix}")
