"""Running a designer's rules, which may raise anything or never return."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from analyzer.errors import AnalyzerError, GameError
from analyzer.limits import MOST_SECONDS_IN_A_RULE

_PACKAGE = Path(__file__).parents[1]
_POLL_SECONDS = 0.25


class Stuck(BaseException):
    """Raised inside code that has run too long. It is no Exception, so that such code does not swallow it."""


def is_foreign(kind: type) -> bool:
    return kind.__module__.partition(".")[0] != "analyzer"


@contextmanager
def watching(progress: Callable[[], int] = int, seconds: float | None = None) -> Iterator[None]:
    """Raise Stuck in this thread if `progress` stays the same for too long."""
    thread, done = ctypes.c_ulong(threading.get_ident()), threading.Event()
    patience = (seconds or MOST_SECONDS_IN_A_RULE) / _POLL_SECONDS

    def watch() -> None:
        # Polls are counted, not seconds, so that a suspended process is not taken for a stuck one.
        last, idle = progress(), 0
        while not done.wait(_POLL_SECONDS):
            now = progress()
            idle = idle + 1 if now == last else 0
            last = now
            if idle >= patience:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Stuck))
                return

    if sys.gettrace() is None:  # A debugger may stop for as long as it likes.
        threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextmanager
def guarded(what: str, kind: type | None = None, seconds: float | None = None) -> Iterator[None]:
    """Turn whatever a designer's code does wrong into a GameError."""
    try:
        with watching(seconds=seconds) if kind is None or is_foreign(kind) else nullcontext():
            yield
    except AnalyzerError:
        raise
    except (Exception, SystemExit, Stuck) as error:
        raise GameError(f"{what} {describe_error(error)}.") from error


def describe_error(error: BaseException) -> str:
    """What went wrong and on which line of the designer's code, as the rest of a sentence."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((str(_PACKAGE), str(Path(traceback.__file__).parent), "<"))
    ]
    place = f"(line {frames[-1].lineno} of {Path(frames[-1].filename).name}) " if frames else ""
    if isinstance(error, Stuck):
        return f"{place}does not return. Look for a loop that never ends"
    if isinstance(error, RecursionError):
        return f"{place}calls itself without end. Make sure that every line ends"
    if isinstance(error, GameError):
        return place + str(error).removesuffix(".")
    return f"{place}raises {type(error).__name__}: {str(error)[:200]}".removesuffix(".")
