"""Describes this interpreter, without importing any framework: a line of versions, and then lines of KEY VALUE.

api       cuda or hip, if the host has that driver and its headers
gpu       yes, if a framework that can use it is installed
headers   a folder of that API's headers
libraries a folder of its libraries
"""

from __future__ import annotations

import os
import platform
import re
import shutil
import sys
from pathlib import Path

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit(f"it is Python {platform.python_version()}.")

FRAMEWORKS = re.compile(r"(torch|(pytorch_)?triton\w*|cupy\w*|jax|numpy|numba|tilelang|flashinfer_python|helion|nvidia_cutlass_dsl)$")
SITES = [Path(folder) for folder in sys.path[1:] if Path(folder).is_dir()]


def in_sites(pattern: str) -> list[Path]:
    return [path for site in SITES for path in sorted(site.glob(pattern), reverse=True)]


def versions() -> dict[str, str]:
    found: dict[str, str] = {}
    for record in in_sites("*-*.*-info"):
        name, version = record.stem.split("-")[:2]
        found.setdefault(name.lower(), version)
    return found


def has_gpu_framework(api: str, packages: dict[str, str]) -> bool:
    built_for = re.compile(rf"^{api}\b.*= *['\"]\d", re.MULTILINE)
    others = r"cupy|jax_cuda|numba_cuda|warp_lang|pycuda|nvidia_cutlass_dsl" if api == "cuda" else r"cupy|jax_rocm"
    torch = in_sites("torch/version.py")
    if not torch and "torch" in packages:  # built from its sources, and installed in editable mode
        return True
    return any(built_for.search(path.read_text()) for path in torch[:1]) or any(re.match(others, name) for name in packages)


def toolkits(variables: list[str], compiler: str, usual: str) -> list[Path]:
    named = [Path(os.environ[name]) for name in variables if os.environ.get(name)]
    program = shutil.which(compiler)
    roots = [Path(sys.prefix), *named, *([Path(program).resolve().parents[1]] if program else []), Path(usual)]
    return [folder for root in roots for folder in (root, *root.glob("targets/*"), root / "extras/CUPTI")]


def describe_gpu(packages: dict[str, str]) -> list[str]:
    if any(map(os.path.exists, ["/dev/nvidiactl", "/dev/dxg", "/dev/nvmap"])) or shutil.which("nvidia-smi"):
        api, wanted = "cuda", ["cuda.h", "cupti.h", "crt/host_defines.h"]
        roots = in_sites("triton/backends/nvidia") + in_sites("nvidia/*") + toolkits(["CUDA_HOME", "CUDA_PATH"], "nvcc", "/usr/local/cuda")
    elif os.path.exists("/dev/kfd"):
        api, wanted = "hip", ["hip/hip_runtime_api.h"]
        roots = in_sites("torch") + in_sites("triton/backends/amd") + toolkits(["ROCM_PATH"], "hipcc", "/opt/rocm")
    else:
        return []
    hidden = any(os.environ.get(name) in ("", "-1") for name in ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"))
    headers = [root / "include" for root in roots if any((root / "include" / name).exists() for name in wanted)]
    lines = ["gpu yes"] if has_gpu_framework(api, packages) and not hidden else []
    if hidden or not any((folder / wanted[0]).exists() for folder in [*headers, Path("/usr/include")]):
        return lines
    # Triton's own CUPTI is not the one that PyTorch loads.
    libraries = [root / name for root in roots for name in ("lib", "lib64") if (root / name).is_dir() and "triton" not in root.parts[-3:]]
    lines += [f"headers {folder}" for folder in headers if folder != Path("/usr/include")]
    return [*lines, f"api {api}", *(f"libraries {folder}" for folder in libraries)]


def main() -> None:
    packages = versions()
    frameworks = [f"{name} {version}" for name, version in sorted(packages.items()) if FRAMEWORKS.match(name)]
    print("; ".join([f"Python {platform.python_version()}", *frameworks]), *describe_gpu(packages), sep="\n")


main()
