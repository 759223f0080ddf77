"""Settings that hold for one stretch of work, in one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    """Within this, the variable has that value."""
    before = variable.set(value)
    try:
        yield
    finally:
        variable.reset(before)
