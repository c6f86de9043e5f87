"""Changes a module as soon as it has been imported, before anything can take a name from it."""

from __future__ import annotations

import importlib.machinery
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any, Callable

_changes: dict[str, Callable[[Any], None]] = {}


def changing(spec: importlib.machinery.ModuleSpec) -> importlib.machinery.ModuleSpec:
    if spec.name in _changes and spec.loader is not None:
        execute = spec.loader.exec_module

        def exec_module(module: ModuleType) -> None:
            execute(module)
            _changes[spec.name](module)

        spec.loader.exec_module = exec_module  # type: ignore[method-assign]
    return spec


class ChangingFinder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> importlib.machinery.ModuleSpec | None:
        finders = [finder for finder in sys.meta_path if finder is not ChangingFinder] if name in _changes else []
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        return spec and changing(spec)


def when_imported(name: str, change: Callable[[Any], None]) -> None:
    if not _changes:
        sys.meta_path.insert(0, ChangingFinder)
    _changes[name] = change
