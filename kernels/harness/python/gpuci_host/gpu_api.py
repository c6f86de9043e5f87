"""The GPU's libraries, as the survey found them beside the frameworks."""

from __future__ import annotations

import ctypes
import os
import re
from dataclasses import dataclass
from pathlib import Path

CHOSEN_CUPTI = "GPUCI_CUPTI" in os.environ


@dataclass
class GpuApi:
    name: str  # "cuda", "hip" or ""
    usable: bool  # by a framework
    folders: list[Path]

    @classmethod
    def from_survey(cls, survey: Path) -> GpuApi:
        facts = [line.split(" ", 1) for line in survey.read_text().splitlines()[1:]]
        return cls(dict(facts).get("api", ""), "gpu" in dict(facts), [Path(value) for key, value in facts if key == "libraries"])

    def library(self, stem: str) -> str:
        """If no folder has it, the loader looks in the system's."""
        return next((str(path) for folder in self.folders for path in sorted(folder.glob(f"lib{stem}.so*"))), f"lib{stem}.so")

    def load_driver(self) -> None:
        """The harness is not linked with it, so that it shares the framework's. This does not yet touch the device."""
        if self.name:
            ctypes.CDLL("libcuda.so.1" if self.name == "cuda" else self.library("amdhip64"), ctypes.RTLD_GLOBAL)

    def choose_cupti(self) -> None:
        """Two copies in one process break each other, so the one that a framework has loaded comes first."""
        if self.name == "cuda" and not CHOSEN_CUPTI:
            loaded = re.search(r"/.*/libcupti[^/\n]*\.so[.\d]*$", Path("/proc/self/maps").read_text(), re.MULTILINE)
            os.environ["GPUCI_CUPTI"] = loaded[0] if loaded else self.library("cupti")

    def compile(self, source: Path, arch: str) -> bytes:
        """With NVRTC or hipRTC, which differ only in names."""
        if self.name == "cuda":
            prefix, code, target = "nvrtc", "CUBIN", f"--gpu-architecture={arch}{'a' if int(arch[3:]) >= 90 else ''}"
            for helper in Path(self.library(prefix)).parent.glob("libnvrtc-builtins.so.*"):
                ctypes.CDLL(str(helper), ctypes.RTLD_GLOBAL)  # which it asks for by name alone
        else:
            prefix, code, target = "hiprtc", "Code", f"--offload-arch={arch}"
        compiler = ctypes.CDLL(self.library(prefix))
        program = ctypes.c_void_p()

        def fetch(what: str) -> bytes:
            size = ctypes.c_size_t()
            compiler[f"{prefix}Get{what}Size"](program, ctypes.byref(size))
            content = ctypes.create_string_buffer(size.value)
            compiler[f"{prefix}Get{what}"](program, content)
            return content.raw

        options = [target.encode(), b"-I" + os.getcwdb()]
        compiler[f"{prefix}CreateProgram"](ctypes.byref(program), source.read_bytes(), source.name.encode(), 0, None, None)
        if compiler[f"{prefix}CompileProgram"](program, len(options), (ctypes.c_char_p * len(options))(*options)) != 0:
            raise SystemExit(fetch("ProgramLog").decode(errors="replace"))
        return fetch(code)
