"""Sharing long work among threads."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar, copy_context
from itertools import islice
from typing import TypeVar

from analyzer.support.context import setting
from analyzer.support.progress import advance, listening

T = TypeVar("T")
R = TypeVar("R")
_THREADS = ContextVar("how many threads an engine may use", default=1)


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


def sharing_work(threads: int) -> AbstractContextManager[None]:
    """Within this, an engine may share its long work among so many threads. The figures are the same."""
    return setting(_THREADS, threads)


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
