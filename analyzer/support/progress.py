"""Reporting the progress of long work.

A loop calls `advance`, which calls the function that the user gave as `progress`, if there is one.
"""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import cache

from analyzer.support.context import setting

#: Called with how much is done and how much there is in all, where that is known. Each stage of the work starts anew.
Progress = Callable[[int, int | None], None]

#: Notices of slow one-off work. They are warnings so that they show unless a program turns them off.
notices = logging.getLogger("analyzer")
_LISTENER = ContextVar[Progress | None]("who hears of progress", default=None)


@cache
def say_once(notice: str) -> None:
    """Log a notice, unless this process has logged the same one already."""
    notices.warning(notice)


def listening(progress: Progress | None) -> AbstractContextManager[None]:
    """Within this, `advance` calls `progress`. With None, it does nothing."""
    return setting(_LISTENER, progress)


def advance(done: int, total: int | None) -> None:
    if progress := _LISTENER.get():
        progress(done, total)
