"""Finds work that a function has left to another thread."""

from __future__ import annotations

import sys
import threading

from . import project
from .errors import WrongOutput

Places = dict[int, tuple[str, int]]


def places() -> Places:
    """Where each other thread stands, if that is in the project's own code."""
    frames = {thread: frame for thread, frame in sys._current_frames().items() if thread != threading.get_ident()}
    return {
        thread: (frame.f_code.co_filename, frame.f_lineno) for thread, frame in frames.items() if project.holds(frame.f_code.co_filename)
    }


def refuse_busy(before: Places) -> None:
    """A worker that waits for its next task stands where it stood before the run."""
    for thread, (file, line) in places().items():
        if before.get(thread) != (file, line):
            raise WrongOutput(f"it returned while another thread was still at {file}:{line}. It must wait for its other threads.")
