"""Keeping Ctrl-C out of LLVM, where an exception at the wrong moment frees code twice or leaves it half loaded.

Python interrupts only its main thread. So kernels are compiled and loaded in another, which stops where that is safe.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from threading import Event, current_thread, main_thread
from typing import TypeVar

R = TypeVar("R")

_caller_left: ContextVar[Event | None] = ContextVar("caller_left", default=None)


class _Abandoned(BaseException):
    """numba would take an Exception for a fault in the kernel, and try other types."""


def uninterruptible(work: Callable[..., R], *arguments: object) -> R:
    """An interruption is raised here, once the work has stopped."""
    if current_thread() is not main_thread():
        return work(*arguments)
    context, caller_left = copy_context(), Event()
    context.run(_caller_left.set, caller_left)
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(context.run, work, *arguments).result()
        finally:
            caller_left.set()


def stop_if_abandoned() -> None:
    """Sheltered work calls this wherever it can safely stop."""
    caller_left = _caller_left.get()
    if caller_left and caller_left.is_set():
        raise _Abandoned
