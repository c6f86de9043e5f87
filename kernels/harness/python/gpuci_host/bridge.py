"""The harness's C interface. library.cpp and interpreter.h are the other side."""

from __future__ import annotations

import contextlib
import ctypes
import json
from collections.abc import Iterator, Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_uint64
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable

from .errors import Refusal, WrongOutput, describe
from .tensors import Tensor

SUBJECT, REFERENCE = 0, 1


class Message(ctypes.Structure):
    _fields_ = [("text", c_char_p), ("tensors", POINTER(Tensor)), ("number", c_uint64), ("count", c_int), ("failure", c_int)]

    def all_tensors(self) -> list[Tensor]:
        return [Tensor.from_buffer_copy(self.tensors[i]) for i in range(self.count)]


@dataclass
class Answer:
    text: str = ""
    tensors: Sequence[Tensor] = ()
    number: int = 0


@dataclass
class Timing:
    """The loop over one closure: it runs once for each of `runs`."""

    runs: Iterator[None]
    notes: Callable[[], dict[str, Any]] = dict
    seconds: list[float] = field(default_factory=list)


CALLBACK = ctypes.CFUNCTYPE(None, c_char_p, c_int, POINTER(Message), POINTER(Message))


class Harness:
    def __init__(self, library: Path, uses_gpu: bool) -> None:
        # PyDLL keeps the interpreter's lock, so no other thread of Python can finish a run's work while the harness looks at it.
        self._library = ctypes.PyDLL(str(library))
        self._uses_gpu = uses_gpu
        self._kept: object = None
        for name in ("begin", "next", "end", "abandon"):
            getattr(self._library, f"gpuci_{name}").restype = c_char_p

    def main(self, words: list[str], session: object) -> int:
        """Runs a command, for which the harness calls the session's methods."""
        steps = {name.encode(): getattr(session, name) for name in dir(type(session)) if not name.startswith("_")}

        def callback(step: bytes, side: int, question: Any, reply: Any) -> None:
            try:
                answer = steps[step](side, question[0])
                if answer is not None:
                    self._fill(reply[0], answer)
                reply[0].failure = 0
            except BaseException as error:
                failure, text = describe(error)
                self._fill(reply[0], Answer(text))
                reply[0].failure = failure

        arguments = (c_char_p * len(words))(*(word.encode() for word in words))
        return int(self._library.gpuci_main(len(words), arguments, CALLBACK(callback), self._uses_gpu))

    def _fill(self, message: Message, answer: Answer) -> None:
        self._kept = text, tensors = answer.text.encode(errors="replace"), (Tensor * len(answer.tensors))(*answer.tensors)
        message.text, message.tensors, message.count, message.number = text, tensors, len(tensors), answer.number

    @contextlib.contextmanager
    def timing(self, name: str, before_start: Callable[[], None]) -> Iterator[Timing]:
        """With a name, it gives a row. The first run is not timed, so that it can compile and autotune."""
        started = False

        def runs() -> Iterator[None]:
            nonlocal started
            yield
            before_start()
            started = True
            require(self._library.gpuci_begin(name.encode()))
            again = c_int()
            advance, address = self._library.gpuci_next, byref(again)
            while require(advance(address)) and again:
                yield

        timing = Timing(runs())
        try:
            yield timing
            seconds, count = POINTER(c_double)(), c_int()
            require(self._library.gpuci_end(json.dumps(timing.notes()).encode(), byref(seconds), byref(count)), WrongOutput)
            timing.seconds = seconds[: count.value]
        finally:
            if started:
                self._library.gpuci_abandon()


def require(error: bytes | None, kind: type[Refusal] = Refusal) -> bool:
    if error is not None:
        raise kind(error.decode(errors="replace"))
    return True
