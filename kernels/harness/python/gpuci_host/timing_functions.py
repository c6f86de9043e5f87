"""The timing functions that scripts call. Each is replaced by one that takes the same arguments, and answers in the same shape."""

from __future__ import annotations

import functools
import importlib
import inspect
import statistics
import timeit
from typing import Any, Callable

from . import row_names
from .import_hooks import when_imported
from .timer import Timer

KNOWN = (
    "triton.testing's do_bench, do_bench_cudagraph and perf_report, torch.utils.benchmark's Timer, cupyx.profiler.benchmark, "
    "FlashInfer's bench_gpu_time and TileLang's do_bench"
)
Arguments = dict[str, Any]


def quantile(ordered: list[float], share: float) -> float:
    place = share * (len(ordered) - 1)
    below = int(place)
    return ordered[below] + (place - below) * (ordered[min(below + 1, len(ordered) - 1)] - ordered[below])


def do_bench(timer: Timer, given: Arguments) -> Any:
    """Triton's and TileLang's, in milliseconds."""
    with timer.timing(given["fn"]) as timing:
        for _ in timing.runs:
            given["fn"]()
            for tensor in given.get("grad_to_none") or ():
                tensor.grad = None
    times = [1000 * each for each in timing.seconds]
    if given.get("quantiles") is not None:
        found = [quantile(sorted(times), share) for share in given["quantiles"]]
        return found[0] if len(found) == 1 else found
    modes: dict[str, Callable[[list[float]], Any]] = {"min": min, "max": max, "median": statistics.median, "all": list}
    return modes.get(given.get("return_mode", "mean"), statistics.fmean)(times)


def bench_gpu_time(timer: Timer, given: Arguments) -> list[float]:
    return [1000 * each for each in timer.seconds_of(given["fn"], *given.get("input_args") or (), **given.get("input_kwargs") or {})]


def cupy_benchmark(timer: Timer, given: Arguments) -> Any:
    with timer.timing(given["func"], {"block": given["name"]} if given["name"] else None) as timing:
        for _ in timing.runs:
            given["func"](*given["args"], **given["kwargs"])
    times = importlib.import_module("numpy").array([timing.seconds, timing.seconds])
    return importlib.import_module("cupyx.profiler._time")._PerfCaseResult(given["name"] or row_names.callee_of(given["func"]), times, (0,))


def torch_timer(timer: Timer, given: Arguments) -> Any:
    common = importlib.import_module("torch.utils.benchmark.utils.common")
    spec = given["self"]._task_spec
    described = {
        name: " ".join(str(value).split())[:80] for name in ("label", "sub_label", "description") if (value := getattr(spec, name))
    }
    described["block"] = " ".join(spec.stmt.split())[:80]
    if spec.num_threads != 1:
        described["threads"] = str(spec.num_threads)
    with common.set_torch_threads(spec.num_threads), timer.timing(None, described) as timing:
        given["self"]._timer.inner(timing.runs, timeit.default_timer)  # which runs the setup, and then the statement for each
    return common.Measurement(number_per_run=1, raw_times=timing.seconds, task_spec=spec)


def replace(owner: object, names: list[str], ours: Callable[[Timer, Arguments], Any], timer: Timer) -> None:
    def replacement(theirs: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(theirs)
        def call(*arguments: Any, **named: Any) -> Any:
            if timer.busy:
                return theirs(*arguments, **named)
            given = inspect.signature(theirs).bind(*arguments, **named)
            given.apply_defaults()
            return ours(timer, given.arguments)

        return call

    for name in names:
        if hasattr(owner, name):
            setattr(owner, name, replacement(getattr(owner, name)))


def name_points(mark: Any, timer: Timer) -> None:
    """Rows inside a perf_report go by its plot, its axes and its line."""
    run = mark._run

    def named_run(self: Any, bench: Any, *arguments: Any, **named: Any) -> Any:
        function = self.fn

        def at_point(**values: Any) -> Any:
            # Two reports with no plot's name can only be told apart by their other arguments.
            names = [*bench.x_names, *([] if bench.plot_name else bench.args), bench.line_arg]
            words = {name: row_names.spelt(values[name]) or row_names.callee_of(values[name]) for name in names}
            words.update({name: str(values[name]) for name in names if isinstance(values[name], (float, type(None)))})
            timer.point = {"plot": bench.plot_name or function.__name__, **words}
            try:
                return function(**values)
            finally:
                timer.point = {}

        self.fn = at_point
        try:
            return run(self, bench, *arguments, **named)
        finally:
            self.fn = function

    mark._run = named_run


def replace_all(timer: Timer) -> None:
    def triton(module: Any) -> None:
        replace(module, [f"do_bench{graph}{proton}" for graph in ("", "_cudagraph") for proton in ("", "_proton")], do_bench, timer)
        name_points(module.Mark, timer)

    flashinfer = [f"bench_gpu_time{how}" for how in ("", "_with_cuda_event", "_with_cupti", "_with_cudagraph")]
    torch = ["timeit", "blocked_autorange", "adaptive_autorange"]
    when_imported("triton.testing", triton)
    when_imported("tilelang.profiler.bench", lambda module: replace(module, ["do_bench"], do_bench, timer))
    when_imported("flashinfer.testing.utils", lambda module: replace(module, flashinfer, bench_gpu_time, timer))
    when_imported("cupyx.profiler._time", lambda module: replace(module, ["benchmark"], cupy_benchmark, timer))
    when_imported("torch.utils.benchmark.utils.timer", lambda module: replace(module.Timer, torch, torch_timer, timer))
