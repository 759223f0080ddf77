"""Calling a check now and then in the midst of other code, and in its thread, so that the check can raise there."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType
from typing import Any

POLL_SECONDS = 0.25


def polling(check: Callable[[], None]) -> AbstractContextManager[None]:
    """No check is made under a debugger, which may stop for as long as it likes."""
    return _by_alarm(check) if _is_alarm_free() else _by_tracing(check)


def _is_alarm_free() -> bool:
    is_main = threading.current_thread() is threading.main_thread()
    return is_main and hasattr(signal, "setitimer") and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL


def _is_debugged(own_trace: object = None) -> bool:
    monitoring = getattr(sys, "monitoring", None)  # From Python 3.14, pdb sets no trace function.
    return sys.gettrace() is not own_trace or bool(monitoring and monitoring.get_tool(monitoring.DEBUGGER_ID))


@contextmanager
def _by_alarm(check: Callable[[], None]) -> Iterator[None]:
    def ring(*_: object) -> None:
        if not _is_debugged():
            check()

    before = signal.getitimer(signal.ITIMER_REAL)
    try:
        signal.signal(signal.SIGALRM, ring)
        signal.setitimer(signal.ITIMER_REAL, POLL_SECONDS, POLL_SECONDS)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *before)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)


@contextmanager
def _by_tracing(check: Callable[[], None]) -> Iterator[None]:
    """Slower, but it serves in any thread, and on Windows."""
    due = time.monotonic() + POLL_SECONDS

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal due
        if event == "call":
            if str(frame.f_globals.get("__name__")).startswith("analyzer."):
                return None
            frame.f_trace_opcodes = sys.version_info < (3, 12)  # There `while True: pass` begins no new line.
        if time.monotonic() >= due and not _is_debugged(trace):
            due = time.monotonic() + POLL_SECONDS
            check()
        return trace

    try:
        if not _is_debugged():
            sys.settrace(trace)
        yield
    finally:
        if sys.gettrace() is trace:
            sys.settrace(None)
