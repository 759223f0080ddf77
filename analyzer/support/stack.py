"""Room for deep calls.

CPython keeps frames in chunks of 16 KB, and maps and unmaps a chunk whenever a call crosses the end of one. A loop that
happens to run at that depth then takes many times as long, which can double the time to import numba.
"""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def with_room(work: Callable[[], T]) -> T:
    """Do some work whose frames all lie in one chunk."""
    return work()


# A chunk is a power of two in size. A frame that is just too large for one gets the next, and leaves half of it free.
with_room.__code__ = with_room.__code__.replace(co_stacksize=2**15)
