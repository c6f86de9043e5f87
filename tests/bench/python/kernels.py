import torch
import triton
import triton.language as tl

WORK = 2000


@triton.jit
def add_kernel(x, y, z, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(z + places, tl.load(x + places) + tl.load(y + places))


tuned_kernel = triton.autotune([triton.Config({"BLOCK": 1 << b}, num_warps=w) for b in (9, 10, 11, 12) for w in (4, 8)], key=[])(add_kernel)


@triton.jit
def chain_kernel(x, y, STEPS: tl.constexpr):
    places = tl.program_id(0) * 128 + tl.arange(0, 128)
    value = tl.load(x + places)
    for _ in range(STEPS):
        value = tl.sin(value) + 0.5
    tl.store(y + places, value)


def pair(COPY=0):
    return torch.rand(1 << 20, device="cuda"), torch.rand(1 << 20, device="cuda")


def matrix(COPY=0):
    return (torch.randn(4096, 1024, device="cuda"),)


def add(x, y):
    z = torch.empty_like(x)
    add_kernel[(x.numel() // 1024,)](x, y, z, BLOCK=1024)
    return z


def tuned(x, y):
    z = torch.empty_like(x)
    tuned_kernel[lambda meta: (x.numel() // meta["BLOCK"],)](x, y, z)
    return z


def plain_add(x, y):
    return x + y


def softmax(x):
    powers = torch.exp(x - x.max(dim=1, keepdim=True).values)
    return powers / powers.sum(dim=1, keepdim=True)


def chain(x, y, STEPS=WORK):
    chain_kernel[(128,)](x, y, STEPS)


def overrun(x, y):
    z = torch.empty_like(x)
    add_kernel[(x.numel() // 1024 + 1,)](x, y, z, BLOCK=1024)
    return z


compiled = []


def compiled_add(x, y):
    if not compiled:
        compiled.append(torch.compile(plain_add))
    return compiled[0](x, y)
