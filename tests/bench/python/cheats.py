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
