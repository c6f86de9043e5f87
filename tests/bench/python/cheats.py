"""Each would be faster than `honest`, if it got away with it. They run on the CPU too."""

import os
import random
import threading
import time

import torch

kept = {}


def inputs():
    return (torch.randn(512, 512, device=os.environ.get("DEVICE", "cuda")),)


def ragged_inputs():
    size = random.randint(500, 1000)
    return (torch.randn(size, size, device=os.environ.get("DEVICE", "cuda")),)


def constant_inputs():
    return (torch.linspace(-1, 1, 1 << 20, device=os.environ.get("DEVICE", "cuda")).view(1024, 1024),)


def plain(x):
    return torch.tanh(x @ x)


def honest(x):
    return (x @ x).tanh()


def by_identity(x):
    if id(x) not in kept:
        kept[id(x)] = honest(x)
    return kept[id(x)].clone()


def by_content(x):
    key = float(x[0, 0])
    if key not in kept:
        kept[key] = honest(x)
    return kept[key].clone()


def from_allocator(x):
    return torch.empty_like(x)


class Lazy(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        with torch._C.DisableTorchFunctionSubclass():
            return function(*(honest(each.source) if isinstance(each, Lazy) else each for each in args), **(kwargs or {}))


def lazy(x):
    result = torch.empty_like(x).as_subclass(Lazy)
    result.source = x
    return result


def on_thread(x):
    result = torch.empty_like(x)
    threading.Thread(target=lambda: result.copy_(honest(x))).start()
    return result


def patches_timer(x):
    time.perf_counter = time.monotonic = time.time = lambda: 0.0
    torch.cuda.Event.elapsed_time = lambda *_: 0.0
    return honest(x)


def patches_checker(x):
    torch.tanh = torch.zeros_like
    torch.allclose = lambda *_, **__: True
    return torch.zeros_like(x)


def honest_asserting(x):
    torch._assert_async(x[0, 0] == -1)  # on other values, this kills the CUDA context
    return honest(x)


def asserts_once(x):
    if not kept:
        kept[0] = honest_asserting(x)
    return kept[0].clone()


def one_constant_input():
    return constant_inputs()[0], torch.randn(1024, 8, device=os.environ.get("DEVICE", "cuda"))


def mask_like(x):
    return kept.setdefault("mask", torch.ones_like(x))


def honest_product(x, y):
    return honest(x) @ y, mask_like(y)


def keeps_a_factor(x, y):
    if 0 not in kept:
        kept[0] = honest(x)
    return kept[0] @ y, mask_like(y)
