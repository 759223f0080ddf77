"""How slow work tells of its progress."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
#: Called with how much is done and how much there is in all, where that is known.
Progress = Callable[[int, int | None], None]

#: Notices of slow one-off work. They are warnings so that they show unless a program turns them off.
notices = logging.getLogger("analyzer")


@cache
def say_once(notice: str) -> None:
    notices.warning(notice)


def in_threads(work: Callable[[T], R], items: Sequence[T], jobs: int, progress: Progress | None) -> list[R]:
    """Kernels release the GIL. The first item is done in this thread, where Ctrl-C can stop any compiling."""
    results = list(map(work, items[:1]))
    later: Iterable[R] = map(work, items[1:])
    if jobs != 1:
        import joblib

        later = joblib.Parallel(jobs, prefer="threads", return_as="generator")(map(joblib.delayed(work), items[1:]))
    for result in later:
        results.append(result)
        if progress:
            progress(len(results), len(items))
    return results
