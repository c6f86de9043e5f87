"""What an exception becomes in a row."""

from __future__ import annotations

import os
import sys
import traceback

from . import project

OURS = os.path.dirname(os.path.dirname(__file__))
ERROR, WRONG_OUTPUT, DOES_NOT_FIT, TAMPERING = 1, 2, 3, 4  # as Message::Failure


class Refusal(BaseException):
    """Its message is all that the user needs. A script's `except Exception` must not swallow it."""

    failure = ERROR


class WrongOutput(Refusal):
    failure = WRONG_OUTPUT


class Tampering(Refusal):
    failure = TAMPERING


def hint_for(error: BaseException) -> str:
    if isinstance(error, FileNotFoundError) and project.holds(os.path.abspath(str(error.filename or "/"))):
        return "\nIf the project has that file, add it to sources, so that it is sent."
    if not isinstance(error, ModuleNotFoundError) or not error.name:
        return ""
    package = error.name.split(".")[0]
    if project.is_sent(package):
        return f"\nThis is the project's own {package}, without what git ignores. To use the host's, add installed: [{package}]."
    return (
        f"\n{sys.executable} has no {package}. Install it there, or name another interpreter with PYTHON in the target's env."
        " If it is the project's own, add the folder that holds it to include_dirs."
    )


def without_our_frames(report: traceback.TracebackException) -> None:
    hidden = (OURS, "<frozen ", os.path.dirname(traceback.__file__) + "/runpy.py", os.path.dirname(traceback.__file__) + "/importlib")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(hidden)]
    for cause in (report.__cause__, report.__context__):
        if cause is not None:
            without_our_frames(cause)


def describe(error: BaseException) -> tuple[int, str]:
    """The kind of failure, and a first line that stands alone, before the user's own traceback."""
    if isinstance(error, Refusal):
        return error.failure, project.with_users_paths(str(error))
    report = traceback.TracebackException.from_exception(error)
    without_our_frames(report)
    places = [(frame.filename, frame.lineno) for frame in report.stack]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    place = "".join([f"{file}:{line}: " for file, line in places if project.holds(file)][-1:])
    words = error.msg if isinstance(error, SyntaxError) else str(error).strip()
    # Triton's errors quote the kernel first, and say what is wrong last.
    gist = words.splitlines()[-1 if type(error).__name__ == "CompilationError" else 0] if words else ""
    text = f"{place}{type(error).__name__}: {gist}{hint_for(error)}\n{''.join(report.format()).rstrip()[-6000:]}"
    too_large = type(error).__name__ in ("OutOfMemoryError", "OutOfResources", "MemoryError", "_ArrayMemoryError")
    return DOES_NOT_FIT if too_large else ERROR, project.with_users_paths(text)
