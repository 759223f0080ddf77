"""The errors that bad input raises, and what their messages are worded with.

Each message names the cause and the way out.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from difflib import get_close_matches
from functools import lru_cache

from analyzer.support.context import setting

_ON_THE_COMMAND_LINE = ContextVar("on the command line", default=False)


class AnalyzerError(Exception):
    """The base of every error that a user can put right."""


class CardError(AnalyzerError):
    """Text that names no card."""


class ShoeError(AnalyzerError):
    """A shoe that cannot exist, or cannot serve the round asked about."""


class RunOutError(ShoeError):
    """A shoe that runs out of cards often enough to move a figure."""


class RuleError(AnalyzerError):
    """An unknown game, bet or rule, or a value that a rule does not allow."""


class HandError(AnalyzerError):
    """A hand that cannot arise, or that has nothing left to decide."""


class GameError(AnalyzerError):
    """A game whose rules the engine cannot follow."""


class FileError(AnalyzerError):
    """A file that cannot be opened, or is not text or a workbook."""


class TableError(AnalyzerError):
    """A table file with mistakes in it."""


class StudyError(AnalyzerError):
    """A tree, formula, session or sweep that cannot be made as it was asked for."""


class ChartError(AnalyzerError):
    """A strategy with a cell that is missing, ambiguous or not allowed."""


class LogError(AnalyzerError):
    """A log whose layout cannot be told, or totals that cannot be."""


class OutputError(AnalyzerError):
    """An unknown format, or a file that cannot be written."""


class CallError(AnalyzerError, TypeError):
    """A call with an argument that is missing, unknown or of the wrong kind."""


class OutOfMemoryError(AnalyzerError, MemoryError):
    """Work that is within the limits, but too large for this machine."""

    def __str__(self) -> str:
        return "There is not enough memory for this. Ask for less, or free some memory."


def on_the_command_line() -> AbstractContextManager[None]:
    """Within this, messages name command-line flags in place of Python's keywords."""
    return setting(_ON_THE_COMMAND_LINE, True)


def is_on_the_command_line() -> bool:
    return _ON_THE_COMMAND_LINE.get()


def argument(python: str, flag: str | None = None) -> str:
    """An argument as its caller knows it: `save_layout=` in Python, and `--save-layout` on the command line.

    Give `flag` too where the two differ in more than spelling, as `exact=False` and `--fast` do.
    """
    if flag is None:
        python, flag = f"{python}=", f"--{python.replace('_', '-')}"
    return flag if _ON_THE_COMMAND_LINE.get() else python


def suggestion(word: str, known: Iterable[str]) -> str:
    """Sentences that offer the known name nearest to `word`, and list them all."""
    names = list(known)
    lowered = word.lower()
    nearest = get_close_matches(lowered, names, n=1) or [
        name for name in names if len(lowered) > 2 and (lowered in name or name in lowered)
    ]
    guess = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{guess}Choose from: {', '.join(names)}."


def counted(number: int, noun: str) -> str:
    """A number with its noun: '1 card', '2 cards'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(items: Sequence[str], most: int, more: str = " and {} more") -> str:
    """At most so many items, with commas. If any are left out, `more` follows, with their number in its braces."""
    return ", ".join(items[:most]) + (more.format(len(items) - most) if len(items) > most else "")


@lru_cache(4096)
def plain_name(name: str) -> str:
    """A name as it is compared with what a user typed: in lower case, with hyphens and underscores as spaces."""
    return re.sub(r"[\s_\N{EN DASH}-]+", " ", name).strip().casefold()
