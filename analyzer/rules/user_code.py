"""Running a designer's rules, which may raise anything or never return."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path

from analyzer.rules.polling import POLL_SECONDS, polling
from analyzer.support.errors import AnalyzerError, GameError
from analyzer.support.limits import MOST_SECONDS_IN_A_RULE

_PACKAGE = Path(__file__).parents[1]
_MAY_WATCH = ContextVar("may watch", default=True)


class Stuck(BaseException):
    """Raised inside code that has run too long. It is no Exception, so that such code does not swallow it."""


def is_user_code(kind: type) -> bool:
    return kind.__module__.partition(".")[0] != "analyzer"


@contextmanager
def watching(progress: Callable[[], int] = int, seconds: float | None = None) -> Iterator[None]:
    """Raise Stuck in this thread if `progress` stays the same for too long. Of nested watches the outer one rules."""
    patience, last, idle = (seconds or MOST_SECONDS_IN_A_RULE) / POLL_SECONDS, progress(), 0

    def check() -> None:
        # Polls are counted, not seconds, so that a suspended process is not taken for a stuck one.
        nonlocal last, idle
        idle, last = idle + 1 if progress() == last else 0, progress()
        if idle >= patience:
            idle = 0
            raise Stuck

    with polling(check) if _MAY_WATCH.get() else nullcontext(), unwatched():
        yield


@contextmanager
def unwatched() -> Iterator[None]:
    """Within this, no watch begins."""
    before = _MAY_WATCH.set(False)
    try:
        yield
    finally:
        _MAY_WATCH.reset(before)


@contextmanager
def guarded(what: str, kind: type | None = None, seconds: float | None = None) -> Iterator[None]:
    """Turn whatever a designer's code does wrong into a GameError."""
    try:
        with watching(seconds=seconds) if kind is None or is_user_code(kind) else nullcontext():
            yield
    except AnalyzerError:
        raise
    except (Exception, SystemExit, Stuck) as error:
        raise GameError(f"{what} {describe_error(error)}.") from error


def describe_error(error: BaseException) -> str:
    """What went wrong and on which line of the designer's code, as the rest of a sentence."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((str(_PACKAGE), str(Path(traceback.__file__).parent), "<"))
    ]
    place = f"(line {frames[-1].lineno} of {Path(frames[-1].filename).name}) " if frames else ""
    if isinstance(error, Stuck):
        return f"{place}does not return. Look for a loop that never ends"
    if isinstance(error, RecursionError):
        return f"{place}calls itself without end. Make sure that every line ends"
    if isinstance(error, GameError):
        return place + str(error).removesuffix(".")
    return f"{place}raises {type(error).__name__}: {str(error)[:200]}".removesuffix(".")
