"""Inputs with state of their own. They run on the CPU too, but for the graph."""

import os

import torch

DEVICE = os.environ.get("DEVICE", "cuda")


class Cache:
    """It has room for one more key. Another would end the CUDA context."""

    def __init__(self):
        self.keys, self.length = torch.randn(1024, 64, device=DEVICE), 1023

    def add(self, key):
        self.keys.index_copy_(0, torch.full((1,), self.length, device=DEVICE), key[None])
        self.length += 1
        return self.keys[: self.length]


class Rotary(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.frequencies, self.table = torch.linspace(0, 1, 64, device=DEVICE), None

    def forward(self, x):
        if self.table is None:
            self.table = self.frequencies.cos()
        return x * self.table


class Runner:
    graph = None


def inputs():
    return torch.randn(64, device=DEVICE), Cache(), Rotary(), Runner()


def plain(x, cache, rotary, runner):
    return (cache.add(x * rotary.frequencies.cos()) * x).sum(1)


def decode(x, cache, rotary, runner):
    return (cache.add(rotary(x)) * x).sum(1)


def graphed(x, cache, rotary, runner):
    if runner.graph is None:
        runner.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(runner.graph):
            runner.result = plain(x, cache, rotary, runner)
    runner.graph.replay()
    return runner.result
