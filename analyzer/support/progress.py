"""Long work: reporting its progress, and spreading it over threads.

A loop calls `advance`, which calls the function that the user gave as `progress`, if there is one.
"""

import logging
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


def in_threads(work: Callable[[T], R], items: Sequence[T], jobs: int) -> list[R]:
    """`work(item)` for each item, in order, on `jobs` threads. It gains only where `work` releases the GIL.

    The first item is done in the calling thread, where Ctrl-C can stop any compiling that it sets off.
    """
    with listening(None):  # Progress is counted in items, and not within them.
        context = copy_context()

    def do(item: T) -> R:
        return context.copy().run(work, item)

    results = list(map(do, items[:1]))
    later: Iterable[R] = map(do, items[1:])
    if jobs != 1 and len(items) > 1:
        import joblib

        # A preference for threads would give way to the caller's `parallel_config`, and graphs cannot be pickled.
        later = joblib.Parallel(jobs, require="sharedmem", return_as="generator")(map(joblib.delayed(do), items[1:]))
    for result in later:
        results.append(result)
        advance(len(results), len(items))
    return results
