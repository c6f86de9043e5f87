"""What the application says about one Python case. core/kernels/python/request.cpp writes it."""

from __future__ import annotations

import ast
import json
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Request:
    bundle: str  # the folder of its files, in the cache
    root: str  # where the project's folder lies in that; other paths lead from there
    source: str
    module: str  # the source's dotted name, if it is part of a package
    roots: dict[str, str]  # for each top-level name that was sent, the folder that holds it
    call: str = ""
    inputs: str = ""
    values: dict[str, Any] = field(default_factory=dict)  # the matrix's, and the scalars of `args`
    shapes: dict[str, list[int]] = field(default_factory=dict)  # of the buffers of `args`
    required: list[str] = field(default_factory=list)  # the values that were written for it alone
    installed: list[str] = field(default_factory=list)  # packages that are meant to be the host's
    argv: list[str] = field(default_factory=list)
    problem: str = ""  # "gpu_mode" or "kernelbench"
    reference: str = ""  # the problem's own file
    renamed: dict[str, str] = field(default_factory=dict)  # files that must lie beside the source, by their names there
    spec: dict[str, Any] = field(default_factory=dict)  # for a GPU MODE problem's generate_input
    tests: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def parse(cls, text: bytes) -> Request:
        request = cls(**json.loads(text))
        for values in (request.values, request.spec, *request.tests):
            values.update({name: value_of(literal) for name, literal in values.items()})
        return request


def value_of(literal: str) -> Any:
    """A word is a string."""
    try:
        return ast.literal_eval(literal)
    except (ValueError, SyntaxError):
        return literal
