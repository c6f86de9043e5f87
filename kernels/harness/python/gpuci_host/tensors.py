"""Arrays of any framework, through DLPack and the array interfaces."""

from __future__ import annotations

import ctypes
import importlib
import inspect
import math
import sys
from collections.abc import Sequence
from ctypes import POINTER, c_char, c_char_p, c_int, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p, py_object
from types import SimpleNamespace
from typing import Any

from . import project
from .errors import Refusal

MOST_AXES = 12
INT, UINT, FLOAT, BFLOAT, COMPLEX, BOOL, E4M3, E5M2 = 0, 1, 2, 4, 5, 6, 10, 12  # DLPack's kinds of number
CPU, CUDA, ROCM = 1, 2, 10
ON_HOST = (CPU, 3, 11)

# In the order of gpuci::Element: the project file's name for it, its kind, and its bits.
ELEMENTS = [
    ("byte", UINT, 0),
    ("bool", BOOL, 8),
    *((f"{'u' * kind}int{bits}", kind, bits) for bits in (8, 16, 32, 64) for kind in (INT, UINT)),
    ("half", FLOAT, 16),
    ("bfloat16", BFLOAT, 16),
    ("float", FLOAT, 32),
    ("double", FLOAT, 64),
    ("fp8_e4m3", E4M3, 8),
    ("fp8_e5m2", E5M2, 8),
]
ELEMENT_OF = {(kind, bits): element for element, (_, kind, bits) in enumerate(ELEMENTS)}
ARRAY_KINDS = {"b": BOOL, "i": INT, "u": UINT, "f": FLOAT, "c": COMPLEX}
TORCH_BYTES = {E4M3: "float8_e4m3fn", E5M2: "float8_e5m2"}  # older releases do not pass these through DLPack


class Tensor(ctypes.Structure):
    """As in tensor.h."""

    _fields_ = [
        ("name", c_char * 96),
        ("data", c_void_p),
        ("element", c_int),
        ("on_host", c_int),
        ("read_only", c_int),
        ("axes", c_int),
        ("shape", c_int64 * MOST_AXES),
        ("strides", c_int64 * MOST_AXES),
    ]
    owner: object = None  # keeps the memory alive

    def layout(self) -> tuple[object, ...]:
        return self.element, self.on_host, tuple(self.shape), tuple(self.strides)


class DLTensor(ctypes.Structure):
    """With the two fields of DLManagedTensor, which stay null: the harness owns what it lends."""

    _fields_ = [
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
        ("manager", c_void_p),
        ("deleter", c_void_p),
    ]


open_capsule = ctypes.PYFUNCTYPE(POINTER(DLTensor), py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
new_capsule = ctypes.PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", ctypes.pythonapi))
CAPSULE = b"dltensor"
_lent: list[DLTensor] = []


def row_major(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def tensor_at(data: int, kind: int, bits: int, shape: Sequence[int], strides: Sequence[int], on_host: bool) -> Tensor | None:
    """None if it has no elements. Axes that follow each other in memory become one."""
    axes = [(size, stride) for size, stride in zip(shape, strides) if size != 1]
    if kind == COMPLEX:
        kind, bits, axes = FLOAT, bits // 2, [*((size, 2 * stride) for size, stride in axes), (2, 1)]
    merged: list[tuple[int, int]] = []
    for size, stride in reversed(axes):
        if merged and stride == merged[-1][0] * merged[-1][1]:
            merged[-1] = merged[-1][0] * size, merged[-1][1]
        else:
            merged.append((size, stride))
    element = ELEMENT_OF.get((kind, bits), ELEMENT_OF.get((UINT, bits)))
    if 0 in shape:
        return None
    if element is None or len(merged) > MOST_AXES:
        raise Refusal(f"it has a tensor of {bits}-bit numbers in {len(merged)} axes, which cannot be read. View it as bytes.")
    sizes, steps = zip(*(merged or [(1, 1)]))
    return Tensor(b"", data, element, on_host, False, len(sizes), sizes, steps)


def from_capsule(capsule: object, kind: int | None = None) -> Tensor | None:
    found = open_capsule(capsule, CAPSULE)[0]
    shape = found.shape[: found.ndim]
    strides = found.strides[: found.ndim] if found.strides else row_major(shape)
    address = (found.data or 0) + found.byte_offset
    tensor = tensor_at(
        address, found.code if kind is None else kind, found.bits * found.lanes, shape, strides, found.device_type in ON_HOST
    )
    if tensor is not None:
        tensor.owner = capsule
    return tensor


def from_interface(interface: dict[str, Any], on_host: bool) -> Tensor | None:
    size, shape = int(interface["typestr"][2:] or 8), interface["shape"]
    if interface["typestr"][1] not in "biufcV" or interface["typestr"][0] == ">":
        raise Refusal(f"it has an array of the type {interface['typestr']}, which holds no numbers in this machine's order")
    strides = [step // size for step in interface["strides"]] if interface.get("strides") else row_major(shape)
    tensor = tensor_at(interface["data"][0], ARRAY_KINDS.get(interface["typestr"][1], UINT), 8 * size, shape, strides, on_host)
    if tensor is not None:
        tensor.read_only = interface["data"][1]
    return tensor


class Torch:
    """PyTorch's own functions, taken before the user's code can replace them."""

    functions: Any = None

    @classmethod
    def find(cls) -> Any:
        if cls.functions is None and (torch := sys.modules.get("torch")) is not None:
            base = torch.Tensor.__mro__[1]
            cls.functions = SimpleNamespace(
                base=base, plain=(torch.Tensor, torch.nn.Parameter), export=torch._C._to_dlpack, view=base.view, uint8=torch.uint8
            )
        return cls.functions


def from_torch(value: Any, torch: Any) -> Tensor | None:
    if torch.base.is_conj(value) or torch.base.is_neg(value):
        raise Refusal("it has a tensor whose conjugate or negative is still to be taken. Call resolve_conj() or resolve_neg() on it.")
    if is_sparse(value):
        raise Refusal("it gives a sparse tensor, which cannot be compared. Return its values and indices.")
    name = str(torch.base.dtype.__get__(value))
    if not name.startswith(("torch.float8", "torch.float4")):
        return from_capsule(torch.export(value))
    kind = next((kind for kind, known in TORCH_BYTES.items() if name == f"torch.{known}"), UINT)
    return from_capsule(torch.export(torch.view(value, torch.uint8)), kind)


def is_sparse(value: Any) -> bool:
    torch = Torch.find()
    return torch is not None and type(value) in torch.plain and str(torch.base.layout.__get__(value)) != "torch.strided"


def is_array(value: object) -> bool:
    return any(inspect.getattr_static(value, name, None) for name in ("__dlpack__", "__array_interface__", "__cuda_array_interface__"))


def is_plain(value: object) -> bool:
    """Whether its values lie in memory now. An array of the project's own class could compute them when it is asked."""
    torch = Torch.find()
    if torch is not None and torch.base in type(value).__mro__:
        return type(value) in torch.plain
    for each in type(value).__mro__[:-1]:
        module = sys.modules.get(each.__module__)
        if module is None or getattr(module, each.__name__, None) is not each and not each.__module__.startswith("jax"):
            return False
        code = [getattr(getattr(member, "fget", member), "__code__", None) for member in vars(each).values()]
        if project.holds(project.file_of(module)) or any(project.holds(found.co_filename) for found in code if found is not None):
            return False
    return each.__module__ != "builtins"


def view(value: Any) -> Tensor | None:
    """Where a plain array lies."""
    torch = Torch.find()
    if torch is not None and type(value) in torch.plain:
        return from_torch(value, torch)
    if hasattr(type(value), "__array_interface__") and type(value).__module__.startswith("numpy"):
        tensor = from_interface(value.__array_interface__, True)
    elif hasattr(type(value), "__dlpack__"):
        return from_capsule(value.__dlpack__())
    else:
        tensor = from_interface(value.__cuda_array_interface__, False)
    if tensor is not None:
        tensor.owner = value
    return tensor


def from_number(value: float) -> Tensor:
    cell = c_int64(value) if isinstance(value, int) else ctypes.c_double(value)
    tensor = Tensor(b"", ctypes.addressof(cell), ELEMENT_OF[INT if isinstance(value, int) else FLOAT, 64], True, True, 1, (1,), (1,))
    tensor.owner = cell
    return tensor


def wrap(tensor: Tensor, shape: Sequence[int], framework: str, api: str) -> Any:
    """The harness's memory as an array of that framework, without a copy."""
    name, kind, bits = ELEMENTS[tensor.element]
    bits = bits or 8
    if framework == "numpy":
        letter = next((letter for letter, known in ARRAY_KINDS.items() if known == kind), None)
        if letter is None:
            raise Refusal(f"{tensor.name.decode()} holds {name}, which NumPy lacks. Annotate that parameter as a torch.Tensor.")
        interface = {"version": 3, "data": (tensor.data, False), "shape": tuple(shape), "typestr": f"={letter}{bits // 8}"}
        return importlib.import_module("numpy").asarray(SimpleNamespace(__array_interface__=interface))

    as_bytes = framework == "torch" and kind in TORCH_BYTES
    device = CPU if tensor.on_host else ROCM if api == "hip" else CUDA
    sizes, strides = ((c_int64 * len(shape))(*numbers) for numbers in (shape, row_major(shape)))
    _lent.append(lent := DLTensor(tensor.data, device, 0, len(shape), UINT if as_bytes else kind, bits, 1, sizes, strides))
    source = SimpleNamespace(
        __dlpack__=lambda *_, **__: new_capsule(ctypes.addressof(lent), CAPSULE, None), __dlpack_device__=lambda: (device, 0)
    )
    module = importlib.import_module("jax.dlpack" if framework == "jax" else framework)
    array = module.from_dlpack(source)
    return array.view(getattr(module, TORCH_BYTES[kind])) if as_bytes else array
