"""Playing by a count: a chart's indices, and how they are written.

`H(S>=4)` is to hit, but to stand at a count of 4 or more. The part in brackets is a *deviation*, and 4 its index.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.counting import Counting, tags_text
from analyzer.cards.shoe import Shoe
from analyzer.engines.plans import Plan
from analyzer.rules.steps import Situation
from analyzer.strategies.ramp import Ramp
from analyzer.support.errors import StudyError, argument

_CONDITION = r" ?(>=|<=|[<>\u2265\u2264]) ?([-+]?\d{1,6})"
_DEVIATION = re.compile(rf" ?\( ?([^()<>]+?){_CONDITION} ?\)")
_INDEXED = re.compile(rf"([^()]+?)((?:{_DEVIATION.pattern})+)")
#: How a list of index plays says which side of an index is meant.
SIDES = {
    **dict.fromkeys([">=", "\u2265", "+", "gte", "or higher", "or more", "or above", "and up", "at or above"], ">="),
    **dict.fromkeys(["<=", "\u2264", "-", "lte", "or lower", "or less", "or below", "at or below"], "<="),
    **dict.fromkeys([">", "gt"], ">"),
    **dict.fromkeys(["<", "lt", "below"], "<"),
}


class Deviation(NamedTuple):
    """A plan that replaces a cell's own: at rounded counts of `at` or more if it `is_upward`, and else below `at`."""

    plan: Plan
    at: int
    is_upward: bool

    @property
    def first_count(self) -> int:
        """The count nearest to those of the cell's own plan at which this one applies."""
        return self.at if self.is_upward else self.at - 1

    def applies_at(self, count: int) -> bool:
        return (count >= self.at) == self.is_upward


@dataclass(frozen=True)
class Index:
    """Where one action overtakes another in a cell, at one depth of the shoe."""

    situation: Situation
    action: str
    instead_of: str
    #: The unrounded count from which upward `action` is the better.
    index: Fraction
    #: What `deviation` adds to a round, in floats.
    gain: float
    #: The same change of play as the chart's cell has it, with a whole index.
    deviation: Deviation
    #: The chart's names for `action` and `instead_of`.
    moves: tuple[str, str]


class CountedPlay(NamedTuple):
    """What a chart with indices has besides its cells."""

    #: The count that the indices are for. None if a chart that was read does not say.
    counting: Counting | None
    deviations: Mapping[Situation, Sequence[Deviation]]
    #: For a chart that was worked out: the cards left, the bets that its gains assume, and its indices, best first.
    left: int | None = None
    ramp: Ramp | None = None
    indices: tuple[Index, ...] = ()
    #: What all indices gain together, those that were not kept included.
    gain_of_all: float = 0.0
    #: What a chart that names no tags says of its rounding.
    rounding: str | None = None
    #: The most that running out at that depth could move the chart's value, with its upward or its downward indices.
    run_out_bound: float | None = None


def counting_for(
    shoe: Shoe, tags: object, rounding: object, start: object, charted: CountedPlay | None
) -> Counting | None:
    """The count that is kept, from the user's arguments and the indices of any chart. None if there is neither.

    What the user leaves unsaid is as the chart says, or else as is usual for the tags. A count that would give the
    chart's indices another meaning is refused.
    """
    if charted is None:
        return None if tags is None else Counting.read(shoe, tags, rounding, start)
    stated = charted.counting
    if stated is None:
        if tags is None:
            raise StudyError(
                f"The chart has indices, and does not say for which count. Give {argument('tags')}, or add a line to "
                "it like `Tags: hi-lo`."
            )
        return Counting.read(shoe, tags, rounding or charted.rounding, start)
    start = stated.start if start is None and not stated.has_usual_start else start
    asked = Counting.read(shoe, stated.tags if tags is None else tags, rounding or stated.rounding, start)
    if not asked.is_same_as(stated):
        raise StudyError(
            f"The chart's indices are for the {stated.name} of other tags, or another count: {tags_text(stated.tags)}. "
            f"Leave out {argument('tags')} and {argument('rounding')}, or make a chart for them."
        )
    return asked


def with_indices(usual: str, deviations: Iterable[tuple[str, Deviation]]) -> str:
    """A cell's text, like `H(S>=4)`, from the symbol of its usual plan and each deviation with its plan's symbol."""
    return usual + "".join(f"({symbol}{'>=' if each.is_upward else '<'}{each.at})" for symbol, each in deviations)


def plan_at(count: int, usual: Plan, deviations: Sequence[Deviation]) -> Plan:
    """The plan at a rounded count. If several deviations apply, the one whose index is nearest to the count wins."""
    applying = [each for each in deviations if each.applies_at(count)]
    return min(applying, key=lambda each: abs(count - each.at)).plan if applying else usual


def stretches(deviations: Sequence[Deviation]) -> list[tuple[int | None, int | None]]:
    """The lowest and highest count of each stretch between a cell's indices. The outer two have None for an end."""
    cuts = sorted({each.at for each in deviations})
    return list(zip([None, *cuts], [*(cut - 1 for cut in cuts), None], strict=True))


def stretch_of(deviation: Deviation, of_cell: Sequence[Deviation]) -> tuple[int | None, int | None]:
    """The stretch of counts in which a deviation is played, among all those of its cell."""
    return next(ends for ends in stretches(of_cell) if deviation.first_count in ends)


def are_consistent(deviations: Sequence[Deviation]) -> bool:
    """Whether a cell's deviations give just one plan at each count."""
    upward, downward = ([each.at for each in deviations if each.is_upward == way] for way in (True, False))
    are_distinct = len(set(upward)) + len(set(downward)) == len(deviations)
    return are_distinct and all(below <= above for below in downward for above in upward)


def without_indices(text: str) -> str:
    """A cell's text less its deviations: `H` for `H(S>=4)`."""
    match = _INDEXED.fullmatch(text) if text.endswith(")") else None
    return match[1] if match else text


def written_deviations(text: str) -> list[tuple[str, int, bool]]:
    """For each deviation in a cell's text: its symbol, `at` and `is_upward`."""
    match = _INDEXED.fullmatch(text)
    return [
        (symbol, *threshold(SIDES[sign], int(count)))
        for symbol, sign, count in _DEVIATION.findall(match[2] if match else "")
    ]


def threshold(side: str, count: int) -> tuple[int, bool]:
    """A deviation's `at` and `is_upward`, from an index. Counts are whole, so >3 is >=4. With no side it is upward."""
    return count + (side in (">", "<=")), "<" not in side


def index_in(text: str) -> tuple[str, int] | None:
    """The side and the count of an index like "+3", "TC >= 3" or "3 or more". A bare number has the side ""."""
    match = re.fullmatch(r"(?:[tr]c|true count)?(\D*?)([-+]?\d\d?)(?:\.0+)?(\D*)", text)
    side = f"{match[1]} {match[3]}".strip() if match else ""
    return (SIDES.get(side, ""), int(match[2])) if match and side in ("", *SIDES) else None
