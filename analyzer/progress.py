"""How slow work tells of its progress."""

import logging
from collections.abc import Callable
from functools import cache

#: Called with how much is done and how much there is in all, where that is known.
Progress = Callable[[int, int | None], None]

#: Notices of slow one-off work. They are warnings so that they show unless a program turns them off.
notices = logging.getLogger("analyzer")


@cache
def say_once(notice: str) -> None:
    notices.warning(notice)
