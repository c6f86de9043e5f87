from __future__ import annotations

import contextlib
import gc
import importlib.util
import os
import sys
from pathlib import Path

from . import autotuning, gpu_api, inlined_lines, timing_functions
from .bridge import Harness
from .session import Session

ORDERS, ANSWERS = 5, 6
DEFAULTS = {
    "PYTORCH_NVML_BASED_CUDA_CHECK": "1",  # or else asking whether there is a GPU spoils later forks
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "MPLBACKEND": "Agg",
}


def keep_bytecode_of(module: str) -> None:
    """A read-only installation often has none, and then each import compiles all of it. Ours lies in the cache."""
    spec = importlib.util.find_spec(module)
    if spec is not None and not os.path.exists(spec.cached or ""):
        sys.pycache_prefix = str(Path(__file__).parents[2] / "bytecode")
        sys.dont_write_bytecode = False


def preload(modules: list[str]) -> None:
    """What fails here fails again where a case imports it."""
    for module in modules:
        with contextlib.suppress(Exception):
            keep_bytecode_of(module)
            importlib.import_module(module)
            if module == "triton":
                importlib.import_module("triton.runtime.cache").triton_key()  # which hashes all of Triton
                importlib.import_module("triton.experimental.gluon.nvidia.hopper")  # which any first launch imports
    gc.freeze()


def serve(harness: Harness, session: Session) -> int:
    session.parents_descriptors = [ORDERS, ANSWERS]
    with open(ORDERS, closefd=False) as orders:
        while line := orders.readline():
            command, *words = line.split()
            if command == "import":
                preload(words)
            else:
                os.write(ANSWERS, b"%d\n" % harness.main([command, *words], session))
    return 0


def run(words: list[str]) -> int:
    api = gpu_api.GpuApi.from_survey(Path(__file__).parents[2] / "survey")
    if words[0] == "compile":
        Path(words[3]).write_bytes(api.compile(Path(words[2]), words[1]))
        return 0
    for name, value in DEFAULTS.items():
        os.environ.setdefault(name, value)
    try:
        api.load_driver()
        harness = Harness(Path(__file__).parents[2] / "harness.so", api.usable)
    except OSError as error:
        print(error, file=sys.stderr)
        return 1
    session = Session(harness, api)
    timing_functions.replace_all(session.timer)
    autotuning.pin_choices(Path("autotuned.json").resolve())
    if words[0] == "once":
        inlined_lines.credit_callers(Path("triton").resolve())
    return serve(harness, session) if words[0] == "serve" else harness.main(words, session)
