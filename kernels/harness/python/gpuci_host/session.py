"""One process's case. The harness calls each public method by its name, with the side that it is about."""

from __future__ import annotations

import contextlib
import json
import os
import runpy
import sys
import threading
from collections.abc import Generator
from typing import Any

from . import autotuning, project, tensors, threads, trees
from .bridge import REFERENCE, SUBJECT, Answer, Harness, Message
from .errors import Refusal, WrongOutput
from .functions import Function
from .gpu_api import GpuApi
from .inputs import FIRST_SEED, Draw, seed_generators
from .problems import KINDS, Problem
from .request import Request
from .tampering import Guard
from .timer import Timer
from .timing_functions import KNOWN
from .unsent import record_loads, unsent_packages

GIB = 1 << 30


class Session:
    def __init__(self, harness: Harness, api: GpuApi) -> None:
        self.api = api
        self.timer = Timer(harness, api)
        self.timer.notes = lambda: self._notes(autotuning.describe_used())
        self.parents_descriptors: list[int] = []
        self.on_gpu = False
        self.sides: dict[int, Function] = {}
        self.replaced: list[Function] = []  # the harness may still use their tensors
        self.guard: Guard | None = None
        self.returned: dict[int, Any] = {}
        self.shapes: dict[int, list[list[int]]] = {}
        self.lent: object = None  # what the harness may still be reading
        self.held: object = None
        self.search: Generator[int, bool, None] | None = None
        self.unspoiled: list[object] = []  # its results, which the allocator must not hand out again
        self.threads: threads.Places = {}
        self.autotuned = ""
        self.installed: list[str] = []
        self.first_draw = 0

    def fork(self, _side: int, _: Message) -> Answer:
        process = os.fork()
        if process == 0:
            record_loads()
            for descriptor in self.parents_descriptors:
                os.close(descriptor)
            sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        return Answer(number=process)

    def wake(self, _side: int, question: Message) -> None:
        """Several processes do this at once. What fails here fails again once it is the case's turn."""
        self.on_gpu = question.number != 0
        tensors.Torch.find()
        with contextlib.suppress(Exception):
            if self.on_gpu and "torch" in sys.modules:
                sys.modules["torch"].cuda.init()
                sys.modules["triton"].runtime.driver.active.get_current_target()

    def may_linger(self, _side: int, _: Message) -> Answer:
        """Only if it is known to hold little memory."""
        torch = sys.modules.get("torch")
        known = torch is not None and not {"cupy", "jax", "numba"} & sys.modules.keys() and threading.active_count() == 1
        return Answer(number=torch is not None and known and self.on_gpu and torch.cuda.memory_reserved() < GIB)

    def leave(self, _side: int, _: Message) -> None:
        os.chdir(project.JOB)
        sys.stdout.flush()

    def script(self, _side: int, question: Message) -> None:
        request = Request.parse(question.text)
        self.installed = request.installed
        project.enter(request)
        sys.path.insert(0, os.path.dirname(sys.argv[0]))
        self.timer.gives_rows = True
        try:
            if request.module:
                runpy.run_module(request.module, run_name="__main__", alter_sys=True)
            else:
                runpy.run_path(sys.argv[0], run_name="__main__")
        except SystemExit as ending:
            if ending.code:
                raise Refusal(f"{request.source} ended with {ending.code!r}") from None
        if not self.timer.names:
            raise Refusal(f"{request.source} timed nothing. Name its function with call, or have it use one of these: {KNOWN}.")

    def load(self, side: int, question: Message) -> None:
        request = Request.parse(question.text)
        self.installed += request.installed
        # A reference may share its file with the subject, so the frameworks are looked at before either is imported.
        guard = Guard() if side == REFERENCE else None
        seed_generators(FIRST_SEED)  # for tensors that are made on import
        self.sides[side] = KINDS[request.problem](request, self.on_gpu)
        if guard is not None:
            guard.known += Guard().known
            self.guard = guard

    def reload(self, _side: int, _: Message) -> None:
        """The subject from a new import, without what it has kept in its modules or its inputs."""
        old = self.sides[SUBJECT]
        project.forget_modules()
        seed_generators(FIRST_SEED)
        self.sides[SUBJECT] = type(old)(old.request, self.on_gpu)
        self.sides[SUBJECT].first = old.first  # which the new inputs must resemble
        self.replaced.append(old)

    def arguments(self, side: int, _: Message) -> Answer:
        subject = self.sides.get(SUBJECT)
        if subject is None or not subject.makes_inputs():
            return Answer(tensors=self.sides[side].wanted_buffers(side == REFERENCE))
        subject.attributes.reset()  # `inputs` may return the same object again
        self.lent = drawn = subject.draw(self.first_draw)
        if subject.first is not None and [each.layout() for each in drawn.tensors] != [each.layout() for each in subject.first.tensors]:
            raise Refusal("its inputs have other shapes each time, even from the same seed, so the reference cannot get the same")
        if side in self.sides:
            self.sides[side].take(drawn, subject.by_position)
        return Answer(tensors=drawn.tensors, number=1)

    def bind(self, side: int, question: Message) -> None:
        self.returned[side] = None
        self.sides[side].bind(question.all_tensors(), self.api.name)

    def draw(self, _side: int, question: Message) -> Answer:
        subject = self.sides[SUBJECT]
        assert subject.first is not None
        self.lent = drawn = subject.draw(question.number)
        return Answer(tensors=drawn.tensors, number=drawn.fits_into(subject.first))

    def redraw(self, _side: int, question: Message) -> Answer:
        """The next arguments are a draw that no call has seen. Answers whether new shapes may make it compile or autotune."""
        self.first_draw = 1000 + question.number
        self.shapes.clear()
        self.returned.clear()
        for function in self.sides.values():
            function.drop_arguments()
        self.forget()
        return Answer(number=bool(self.autotuned) or "jax" in sys.modules)

    def forget(self, _side: int = SUBJECT, _: Message | None = None) -> None:
        """PyTorch keeps what was freed, where the harness may need the room."""
        self.lent = None
        torch = sys.modules.get("torch")
        if torch is not None and self.on_gpu and torch.cuda.memory_reserved() - torch.cuda.memory_allocated() > 2 * GIB:
            torch.cuda.empty_cache()

    def settle(self, _side: int, _: Message) -> None:
        """From here on it is checked and timed."""
        self.returned.clear()
        self.forget()
        self.api.choose_cupti()
        self.timer.busy = True
        sys.setswitchinterval(0.25)  # or another thread could take its turn between a run and the look at its results

    def prepare(self, side: int, _: Message) -> None:
        if side == REFERENCE and self.guard is not None:
            self.guard.verify()
        self.returned[side] = self.lent = None
        if (first := self.sides[side].first) is not None:
            first.state.reset()
        self.sides[side].attributes.reset()
        seed_generators(FIRST_SEED)
        autotuning.used.clear()
        self.threads = threads.places()

    def call(self, side: int, _: Message) -> None:
        self.returned[side] = result = self.sides[side].run()
        if "jax" in sys.modules:
            sys.modules["jax"].block_until_ready(result)  # it queues work from threads of its own

    def results(self, side: int, _: Message) -> Answer:
        if side == SUBJECT:
            threads.refuse_busy(self.threads)
            self.autotuned = autotuning.describe_used()
        self.lent = found = trees.results_in(self.returned[side])
        self.shapes[side] = shapes = trees.shapes_in(self.returned[side])
        if side == SUBJECT and len(shapes) == len(self.shapes.get(REFERENCE, shapes)):
            for ours, theirs in zip(shapes, self.shapes.get(REFERENCE, shapes)):
                if ours != theirs:
                    raise WrongOutput(f"it returns a tensor of the shape {ours}, and its reference one of {theirs}")
        if (first := self.sides[side].first) is not None:
            first.refuse_moved()
            gradients = [each for name, gradient in first.state.made_by_run() for each in trees.results_in(gradient, name)]
            found += [each for each in gradients if side == SUBJECT or all(each.data != returned.data for returned in found)]
        return Answer(tensors=found)

    def find_set_up(self, side: int, question: Message) -> Answer:
        """One step of the search. Answers with the inputs for another run, or with 0 at its end."""
        has_begun = self.search is not None
        try:
            if self.search is None:
                self.search = self.sides[side].find_set_up([each.name.decode() for each in question.all_tensors()])
                inputs = next(self.search)
            else:
                inputs = self.search.send(question.number != 0)
        except StopIteration:
            self.search, inputs = None, 0
        if inputs or has_begun:
            self.unspoiled.append(self.returned[side])
        return Answer(number=inputs)

    def forget_set_up(self, side: int, _: Message) -> None:
        self.sides[side].attributes.left.clear()

    def hold(self, side: int, question: Message) -> None:
        """Keeps the last results alive, or lets go of them."""
        self.held = (self.returned[side], self.lent) if question.number else None

    def judge(self, _side: int, question: Message) -> None:
        """By the harness's copy of the results, which is what it audits."""
        subject, copies = self.sides[SUBJECT], iter(question.all_tensors())
        assert isinstance(subject, Problem) and isinstance(self.lent, Draw)

        def copy_of(leaf: Any) -> Any:
            if not trees.results_in(leaf):
                return leaf
            copy = next(copies)
            if not hasattr(leaf, "is_cuda"):
                return leaf
            return tensors.wrap(copy, [copy.shape[0]], "torch", self.api.name).view(leaf.dtype).view(leaf.shape).to(leaf.device)

        result = trees.mapped(self.returned.pop(SUBJECT), copy_of)
        subject.judge(self.lent, result)
        self.forget()

    def try_tests(self, _side: int, _: Message) -> None:
        subject = self.sides[SUBJECT]
        assert isinstance(subject, Problem)
        subject.try_tests()

    def notes(self, _side: int, _: Message) -> Answer:
        notes = self._notes(self.autotuned)
        if (subject := self.sides.get(SUBJECT)) is not None and subject.first is not None:
            notes["inputs"] = subject.first.described[:32]
            timed = (self.replaced or [subject])[0]
            if names := ", ".join(timed.attributes.first_only):
                notes["warnings"] = [
                    f"every run is timed as a first call, which sets {names}. To time later calls, have inputs make the first"
                ]
        return Answer(json.dumps(notes))

    def _notes(self, autotuned: str) -> dict[str, Any]:
        return {"autotuned": autotuned, "unsent": unsent_packages(self.installed)}
