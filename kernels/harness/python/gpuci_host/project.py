"""One side's own copy of the project, and imports from it."""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.util
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from .request import Request

JOB = os.path.realpath(os.getcwd())
COPIES = os.path.join(JOB, "work.python.")

_folders: list[Path] = []  # of the project, in each copy
_roots: dict[str, tuple[str, Path]] = {}  # for each top-level name: the folder as the request has it, and in its copy
_modules: dict[str, ModuleType] = {}  # by source
imported_by_name: set[str] = set()


class OwnCopyFinder:
    """Goes before the finder of a package that is installed in editable mode, which would give both sides the same files."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> importlib.machinery.ModuleSpec | None:
        top = name.split(".")[0]
        imported_by_name.add(top)
        if top not in _roots:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path or [str(_roots[top][1]), *filter(holds, sys.path)])
        if spec is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return without_bytecode(spec)


def without_bytecode(spec: importlib.machinery.ModuleSpec) -> importlib.machinery.ModuleSpec:
    """A copy lasts for one job, and its bytecode would outlast it in the cache."""
    if isinstance(spec.loader, importlib.machinery.SourceFileLoader):
        spec.loader.set_data = lambda *_, **__: None  # type: ignore[method-assign]
    return spec


def holds(path: str) -> bool:
    return path.startswith(COPIES)


def is_sent(package: str) -> bool:
    return package in _roots


def with_users_paths(text: str) -> str:
    for folder in _folders:
        for levels, above in enumerate([folder, *folder.parents]):
            if holds(str(above)):
                text = text.replace(f"{above}/", "../" * levels)
    return text


def enter(request: Request) -> Path:
    """Makes the request's files the ones that imports find, and gives the project's folder. A script may write beside them."""
    copy = Path(COPIES + Path(request.bundle).name)
    folder = copy / request.root
    beside = (folder / request.source).parent
    if not copy.exists():
        draft = Path(f"{copy}.{os.getpid()}")
        shutil.copytree(Path(JOB, request.bundle), draft)
        for name, path in request.renamed.items():
            (draft / request.root / request.source).with_name(name).write_bytes((draft / request.root / path).read_bytes())
        draft.rename(copy)
    _folders.append(folder)
    for name, root in request.roots.items():
        if name in _roots and _roots[name][0] != root:  # the reference's namesake
            for loaded in [each for each in sys.modules if each.split(".")[0] == name]:
                del sys.modules[loaded]
        _roots[name] = root, (folder / root).resolve()
    sys.path[:0] = [str(beside.resolve())] if not request.module else []
    if OwnCopyFinder not in sys.meta_path:
        sys.meta_path.insert(1, OwnCopyFinder)  # after that of import_hooks.py, which asks it
    importlib.invalidate_caches()
    os.chdir(beside)
    sys.argv = [str((folder / request.source).resolve()), *request.argv]
    return folder


def load(folder: Path, source: str, module: str = "") -> ModuleType:
    """Imports a file, once."""
    if module:
        return importlib.import_module(module)
    if source not in _modules:
        path = (folder / source).resolve()
        known = sys.modules.get(path.stem)
        if known is not None and with_users_paths(getattr(known, "__file__", None) or "") == with_users_paths(str(path)):
            return known
        name = path.stem if known is None else f"{path.stem}_{len(_modules)}"
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        sys.modules[name] = _modules[source] = importlib.util.module_from_spec(without_bytecode(spec))
        spec.loader.exec_module(_modules[source])
    return _modules[source]


def own_modules() -> list[ModuleType]:
    return [module for module in list(sys.modules.values()) if holds(file_of(module))]


def forget_modules() -> None:
    """The next import runs each again. Compiled extensions cannot do that."""
    _modules.clear()
    for name, module in list(sys.modules.items()):
        if holds(file_of(module)) and file_of(module).endswith(".py"):
            del sys.modules[name]


def file_of(module: object) -> str:
    return str(vars(module).get("__file__") or "") if type(module) is ModuleType else ""
