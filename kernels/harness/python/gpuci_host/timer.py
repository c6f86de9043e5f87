"""Times what is handed to a timing function, with the harness's loop."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import Any, Callable

from . import autotuning, row_names
from .bridge import Harness, Timing
from .gpu_api import GpuApi


class Timer:
    def __init__(self, harness: Harness, api: GpuApi) -> None:
        self.harness, self.api = harness, api
        self.gives_rows = False
        self.busy = False  # the harness has only one timer, so a timing function that is called meanwhile keeps its own
        self.point: dict[str, str] = {}  # of a perf_report
        self.names: Counter[str] = Counter()
        self.notes: Callable[[], dict[str, Any]] = dict

    def is_tuning(self) -> bool:
        modules = [str(frame.f_globals.get("__name__")) for frame in row_names.callers()]
        return any("autotune" in module or module.startswith("torch._inductor.runtime") for module in modules)

    @contextlib.contextmanager
    def timing(self, closure: object, described: dict[str, str] | None = None) -> Iterator[Timing]:
        """`described` is what the script calls it."""
        params: dict[str, str] = {}
        if self.gives_rows and not self.is_tuning():
            params = dict(self.point or {**row_names.from_call_site(closure), **(described or {})})
            self.names[str(params)] += 1
            if (count := self.names[str(params)]) > 1:
                params["block"] = f"{params.get('block', '')} {count}".strip()

        def before_start() -> None:
            self.api.choose_cupti()
            self.busy = True
            autotuning.used.clear()

        try:
            with self.harness.timing(" ".join(f"{name}={value}" for name, value in params.items()), before_start) as timing:
                timing.notes = lambda: {**self.notes(), "params": list(params.items())} if params else {}
                yield timing
        finally:
            self.busy = False

    def seconds_of(self, closure: Callable[..., object], *arguments: Any, **named: Any) -> list[float]:
        with self.timing(closure) as timing:
            for _ in timing.runs:
                closure(*arguments, **named)
        return timing.seconds
