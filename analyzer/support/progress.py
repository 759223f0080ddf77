"""Long work: reporting its progress, and spreading it over threads.

A loop calls `advance`, which calls the function that the user gave as `progress`, if there is one.
"""

import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
#: Called with how much is done and how much there is in all, where that is known. Each stage of the work starts anew.
Progress = Callable[[int, int | None], None]

#: Notices of slow one-off work. They are warnings so that they show unless a program turns them off.
notices = logging.getLogger("analyzer")
_LISTENER = ContextVar[Progress | None]("who hears of progress", default=None)
_THREADS = ContextVar("how many threads an engine may use", default=1)


@cache
def say_once(notice: str) -> None:
    """Log a notice, unless this process has logged the same one already."""
    notices.warning(notice)


@contextmanager
def listening(progress: Progress | None) -> Iterator[None]:
    """Within this, `advance` calls `progress`. With None, it does nothing."""
    before = _LISTENER.set(progress)
    try:
        yield
    finally:
        _LISTENER.reset(before)


def advance(done: int, total: int | None) -> None:
    if progress := _LISTENER.get():
        progress(done, total)


def one_ahead(items: Iterator[T]) -> Iterator[T]:
    """The items, each made on a second thread while the last is in use. The first is made here, as in `in_threads`."""
    from concurrent.futures import ThreadPoolExecutor

    def following() -> list[T]:
        return list(islice(items, 1))

    with ThreadPoolExecutor(1) as thread:
        ready = following()
        while ready:
            coming = thread.submit(copy_context().run, following)
            yield from ready
            ready = coming.result()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def sharing_work(threads: int) -> Iterator[None]:
    """Within this, an engine may share its long work among so many threads. The figures are the same."""
    before = _THREADS.set(threads)
    try:
        yield
    finally:
        _THREADS.reset(before)


def spare_threads() -> int:
    """How many threads the work in hand may be shared among. It is 1 in the library, and within any such thread."""
    return _THREADS.get()


def in_threads(work: Callable[[T], R], items: Sequence[T], jobs: int) -> list[R]:
    """`work(item)` for each item, in order, on `jobs` threads. It gains only where `work` releases the GIL."""
    return list(each_in_threads(work, items, jobs))


def each_in_threads(work: Callable[[T], R], items: Sequence[T], jobs: int) -> Iterator[R]:
    """As `in_threads`, with each result given as soon as it can be.

    The first item is done in the calling thread, where Ctrl-C can stop any compiling that it sets off.
    """
    with listening(None), sharing_work(spare_threads() if jobs == 1 else 1):  # Progress is counted in whole items.
        context = copy_context()

    def do(item: T) -> R:
        return context.copy().run(work, item)

    yield from map(do, items[:1])
    later: Iterable[R] = map(do, items[1:])
    if jobs != 1 and len(items) > 1:
        import joblib

        # A preference for threads would give way to the caller's `parallel_config`, and graphs cannot be pickled.
        later = joblib.Parallel(jobs, require="sharedmem", return_as="generator")(map(joblib.delayed(do), items[1:]))
    for done, result in enumerate(later, 2):
        yield result
        advance(done, len(items))
