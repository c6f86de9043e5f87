"""The reference kernels themselves, launched from Python."""

from pathlib import Path

import cupy

module = cupy.RawModule(code=Path("../reference/reference.cu").read_text(), name_expressions=["spin10", "saxpy"])
spin_kernel, saxpy_kernel = module.get_function("spin10"), module.get_function("saxpy")


def spin10():
    spin_kernel((1,), (1,), ())


def saxpy(a, x: cupy.ndarray, y: cupy.ndarray, n):
    saxpy_kernel((n // 256,), (256,), (cupy.float32(a), x, y, cupy.int32(n)))
