"""Triton's autotuner chooses once for each kernel, and every process of the job keeps to that.

Both sides of a comparison share the choice for a kernel that has not changed, so its noise cannot pass for a change.
"""

from __future__ import annotations

import ast
import hashlib
import json
from pathlib import Path
from typing import Any

from .import_hooks import when_imported

used: dict[str, Any] = {}  # the configuration of each kernel that has run since this was cleared


def source_of(kernel: Any, seen: set[int]) -> str:
    """With the kernels and constants that it names, and without comments and line numbers."""
    while not isinstance(getattr(kernel, "src", None), str) and hasattr(kernel, "fn"):
        kernel = kernel.fn
    if not hasattr(kernel, "src"):
        return repr((kernel.__code__.co_code, kernel.__code__.co_consts))
    seen.add(id(kernel))
    tree = ast.parse(kernel.src)
    parts = [ast.dump(tree)]
    for name in sorted({node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}):
        value = kernel.fn.__globals__.get(name)
        if type(value).__name__ == "JITFunction" and id(value) not in seen:
            parts.append(source_of(value, seen))
        elif type(value).__name__ in ("constexpr", "int", "float", "bool"):
            parts.append(repr(value))
    return "\n".join(parts)


class PinnedChoices(dict):  # type: ignore[type-arg]
    """Stands in for an autotuner's own cache."""

    def __init__(self, tuner: Any, file: Path) -> None:
        super().__init__()
        self.tuner, self.file = tuner, file
        self.kernel: str = tuner.base_fn.__name__

    def pins(self) -> dict[str, str]:
        return json.loads(self.file.read_text()) if self.file.exists() else {}

    def identity(self, key: object) -> str:
        return hashlib.sha256(repr((source_of(self.tuner.fn, set()), [*map(str, self.tuner.configs)], key)).encode()).hexdigest()

    def __contains__(self, key: object) -> bool:
        if not super().__contains__(key):
            pinned = self.pins().get(self.identity(key))
            self.update((key, config) for config in self.tuner.configs if str(config) == pinned)
        return super().__contains__(key)

    def __getitem__(self, key: object) -> Any:
        used[self.kernel] = config = super().__getitem__(key)
        return config

    def __setitem__(self, key: object, config: Any) -> None:
        super().__setitem__(key, config)
        draft = self.file.with_suffix(".new")
        draft.write_text(json.dumps({**self.pins(), self.identity(key): str(config)}))
        draft.replace(self.file)


def pin_choices(file: Path) -> None:
    def change(module: Any) -> None:
        initialise = module.Autotuner.__init__

        def pinned(tuner: Any, *arguments: Any, **named: Any) -> None:
            initialise(tuner, *arguments, **named)
            tuner.cache = PinnedChoices(tuner, file)

        module.Autotuner.__init__ = pinned

    when_imported("triton.runtime.autotuner", change)


def describe_used() -> str:
    def words(config: Any) -> str:
        settings = {**config.kwargs, "num_warps": config.num_warps, "num_stages": config.num_stages}
        return " ".join(f"{name}={value}" for name, value in settings.items())

    return "; ".join(f"{kernel} {words(config)}" for kernel, config in sorted(used.items()))
