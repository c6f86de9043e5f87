"""Imported code that someone works on, on the host. It is not sent, so both sides of a comparison get today's."""

from __future__ import annotations

import json
import os
import sys
import sysconfig
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlparse

from . import project

NOT_THE_USERS = ["__main__", "__mp_main__", "_remote_module_non_scriptable", __package__]


def root_of(name: str, file: str) -> Path:
    """The folder that holds a module's top-level name."""
    parents = Path(file).parents
    return parents[min(name.count(".") + os.path.basename(file).startswith("__init__."), len(parents) - 1)]


def may_be_generated(file: str) -> bool:
    """Compilers load what they have built by its path, from a cache."""
    return not file.endswith(".py") or file.startswith((tempfile.gettempdir() + "/", os.path.expanduser("~/.")))


def is_installation(root: Path) -> bool:
    standard = Path(sysconfig.get_path("stdlib"))
    return standard in (root, root.parent) or any(part.endswith("-packages") for part in root.parts) or any(root.glob("*.dist-info"))


def built_from_folders(root: Path) -> dict[str, str]:
    """For each top-level name that `pip install FOLDER` put here, that folder, if it is still there."""
    folders: dict[str, str] = {}
    for path in root.glob("*.dist-info/direct_url.json"):
        origin, record = json.loads(path.read_bytes()), path.with_name("RECORD")
        folder = unquote(urlparse(origin["url"]).path)
        if origin["url"].startswith("file:") and os.path.isdir(folder) and record.exists():
            names = (line.split("/")[0].split(".")[0] for line in record.read_text("utf-8").splitlines())
            folders.update((name, folder) for name in names if not name.startswith(("_editable", "__editable")))
    return folders


def unsent_packages(installed: list[str]) -> list[str]:
    """As "NAME from FOLDER"."""
    roots: dict[str, Path] = {}
    for name, module in sorted(sys.modules.copy().items()):
        top, file = name.split(".")[0], project.file_of(module)
        if file.startswith("/") and (top in project.imported_by_name or not may_be_generated(file)):
            roots.setdefault(top, root_of(name, file))
    built = {root: built_from_folders(root) for root in set(roots.values()) if is_installation(root)}
    return [
        f"{name} from {built[root][name] if root in built else root}"
        for name, root in roots.items()
        if name not in installed + NOT_THE_USERS and not project.holds(str(root)) and (root not in built or name in built[root])
    ]
