"""Running user code: a game designer's rules, which may raise anything or never return.

An endless loop is caught by polling. A check is called now and then in the midst of the user's code, and in its thread,
so that it can raise there.
"""

import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path
from types import FrameType
from typing import Any

from analyzer.support.context import setting
from analyzer.support.errors import AnalyzerError, GameError
from analyzer.support.limits import MOST_SECONDS_IN_A_RULE

_PACKAGE = Path(__file__).parents[1]
_MAY_WATCH = ContextVar("may watch", default=True)
_POLL_SECONDS = 0.25


class Stuck(BaseException):
    """Raised inside code that has run too long. It is no Exception, so that such code does not swallow it."""


def is_user_code(kind: type) -> bool:
    """Whether a class is defined outside this package."""
    return kind.__module__.partition(".")[0] != "analyzer"


@contextmanager
def watching(progress: Callable[[], int] = int, seconds: float | None = None) -> Iterator[None]:
    """Raise Stuck in this thread if `progress()` stays the same for `seconds`.

    By default it never changes, so that this is a plain time limit. Within another watch, this one does nothing.
    """
    patience, last, polls_unchanged = (seconds or MOST_SECONDS_IN_A_RULE) / _POLL_SECONDS, progress(), 0

    def check() -> None:
        # Polls are counted, not seconds, so that a suspended process is not taken for a stuck one.
        nonlocal last, polls_unchanged
        now = progress()
        polls_unchanged = polls_unchanged + 1 if now == last else 0
        last = now
        if polls_unchanged >= patience:
            polls_unchanged = 0
            raise Stuck

    with _polling(check) if _MAY_WATCH.get() else nullcontext(), unwatched():
        yield


def unwatched() -> AbstractContextManager[None]:
    """Within this, `watching` does nothing."""
    return setting(_MAY_WATCH, False)


@contextmanager
def guarded(what: str, kind: type | None = None, seconds: float | None = None) -> Iterator[None]:
    """Turn whatever user code does wrong within into a GameError, whose message starts with `what`.

    The code is also watched for endless loops, unless `kind`, the class that it belongs to, is one of our own.
    """
    try:
        with watching(seconds=seconds) if kind is None or is_user_code(kind) else nullcontext():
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


def _polling(check: Callable[[], None]) -> AbstractContextManager[None]:
    """Within this, `check` is called every `_POLL_SECONDS`, except under a debugger, which may stop for long."""
    return _by_alarm(check) if _is_alarm_free() else _by_tracing(check)


def _is_alarm_free() -> bool:
    is_main = threading.current_thread() is threading.main_thread()
    return is_main and hasattr(signal, "setitimer") and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL


def _is_debugged(own_trace: object = None) -> bool:
    monitoring = getattr(sys, "monitoring", None)  # From Python 3.14, pdb sets no trace function.
    return sys.gettrace() is not own_trace or bool(monitoring and monitoring.get_tool(monitoring.DEBUGGER_ID))


@contextmanager
def _by_alarm(check: Callable[[], None]) -> Iterator[None]:
    """Poll by SIGALRM. It costs nothing between polls, but serves only the main thread, and not on Windows."""

    def ring(*_: object) -> None:
        if not _is_debugged():
            check()

    before = signal.getitimer(signal.ITIMER_REAL)
    try:
        signal.signal(signal.SIGALRM, ring)
        signal.setitimer(signal.ITIMER_REAL, _POLL_SECONDS, _POLL_SECONDS)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *before)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)


@contextmanager
def _by_tracing(check: Callable[[], None]) -> Iterator[None]:
    """Poll from a trace function on user code. It is slower, but serves in any thread, and on Windows."""
    due = time.monotonic() + _POLL_SECONDS

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal due
        if event == "call":
            if str(frame.f_globals.get("__name__")).startswith("analyzer."):
                return None
            frame.f_trace_opcodes = sys.version_info < (3, 12)  # There `while True: pass` begins no new line.
        if time.monotonic() >= due and not _is_debugged(trace):
            due = time.monotonic() + _POLL_SECONDS
            check()
        return trace

    try:
        if not _is_debugged():
            sys.settrace(trace)
        yield
    finally:
        if sys.gettrace() is trace:
            sys.settrace(None)
