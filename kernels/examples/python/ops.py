"""A softmax in Triton, and the PyTorch operator that it must match."""

from __future__ import annotations

import torch
import triton
import triton.language as tl


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (2, 4, 8)], key=["columns"])
@triton.jit
def softmax_rows(x: tl.tensor, y: tl.tensor, columns: int, BLOCK: tl.constexpr) -> None:
    places = tl.arange(0, BLOCK)
    start = tl.program_id(0) * columns
    row = tl.load(x + start + places, mask=places < columns, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(y + start + places, powers / tl.sum(powers), mask=places < columns)


def fused(x: torch.Tensor) -> torch.Tensor:
    y = torch.empty_like(x)
    softmax_rows[(x.shape[0],)](x, y, x.shape[1], BLOCK=triton.next_power_of_2(x.shape[1]))
    return y


def plain(x: torch.Tensor) -> torch.Tensor:
    return torch.softmax(x, dim=1)


def make_inputs(ROWS: int) -> tuple[torch.Tensor]:
    return (torch.randn(ROWS, 1000, device="cuda"),)
