"""Imported code that someone works on, on the host. It is not sent, so both sides of a comparison get today's."""

from __future__ import annotations

import functools
import json
import os
import sys
import sysconfig
import tempfile
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from urllib.parse import unquote, urlparse

from . import project

NOT_THE_USERS = ["__main__", "__mp_main__", "_remote_module_non_scriptable", __package__]

_loaded: dict[str, str] = {}  # files, by the module's name


def root_of(name: str, file: str) -> Path:
    """The folder that holds a module's top-level name."""
    parents = Path(file).parents
    return parents[min(name.count(".") + os.path.basename(file).startswith("__init__."), len(parents) - 1)]


def may_be_generated(file: str) -> bool:
    """Compilers load what they have built by its path, from a cache."""
    cache = next((each for each in (tempfile.gettempdir() + "/", os.path.expanduser("~/.")) if file.startswith(each)), None)
    in_checkout = cache and any((folder / ".git").exists() for folder in Path(file).parents if str(folder).startswith(cache))
    return not file.endswith(".py") or bool(cache and not in_checkout)


def record_loads() -> None:
    """sys.modules misses a file that is loaded by its path, and a module that puts another object in its place."""
    get_code = SourceFileLoader.get_code

    def recording(loader: SourceFileLoader, name: str) -> CodeType | None:
        _loaded[name] = loader.path
        return get_code(loader, name)

    SourceFileLoader.get_code = recording  # type: ignore[method-assign,assignment]


def names_in(record: Path) -> set[str]:
    """The top-level names among a distribution's files."""
    names = {line.split("/")[0].split(".")[0] for line in record.read_text("utf-8").splitlines()}
    return {name for name in names if not name.startswith(("_editable", "__editable"))}


def is_installed(name: str, root: Path) -> bool:
    for_packages = {"site-packages", "dist-packages"}.intersection(root.parts)
    return bool(for_packages) or any(name in names_in(record) for record in root.glob("*.dist-info/RECORD"))


def built_from_folders(root: Path) -> dict[str, str]:
    """For each top-level name that `pip install FOLDER` put here, that folder, if it is still there."""
    folders: dict[str, str] = {}
    for path in root.glob("*.dist-info/direct_url.json"):
        origin, record = json.loads(path.read_bytes()), path.with_name("RECORD")
        folder = unquote(urlparse(origin["url"]).path)
        if origin["url"].startswith("file:") and os.path.isdir(folder) and record.exists():
            folders.update((name, folder) for name in names_in(record))
    return folders


def unsent_packages(installed: list[str]) -> list[str]:
    """As "NAME from FOLDER"."""
    files = {**_loaded, **{name: file for name, module in sys.modules.copy().items() if (file := project.file_of(module))}}
    firsts: dict[str, tuple[str, str]] = {}
    for name, file in sorted(files.items()):
        top = name.split(".")[0]
        if file.startswith("/") and (top in project.imported_by_name or not may_be_generated(file)):
            firsts.setdefault(top, (name, file))
    standard = Path(sysconfig.get_path("stdlib"))
    built = functools.cache(built_from_folders)
    unsent = []
    for top, (name, file) in firsts.items():
        root = root_of(name, file)
        is_standard = standard in (root, root.parent) and root.name != "site-packages"
        if is_standard or top in installed + NOT_THE_USERS or project.holds(file):
            continue
        # A checkout may be linked into an installation. Some installers link each file instead.
        real = (root / top).resolve().parent if (root / top).is_symlink() else root
        if origin := built(real).get(top) if is_installed(top, real) else real:
            unsent.append(f"{top} from {origin}")
    return unsent
