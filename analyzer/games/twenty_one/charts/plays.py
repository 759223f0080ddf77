"""The plays that go without saying, so that charts leave them out."""

from collections.abc import Mapping
from typing import NamedTuple

from analyzer.cards.card import ACE, TEN
from analyzer.games.twenty_one.charts.hands import HIGHEST_TOTAL, LOWEST_SOFT, total_of
from analyzer.rules.chart_vocabulary import HARD, PAIR, SOFT, Holding, MoveNames
from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation

#: Hard totals on which any sensible chart mostly hits, and mostly stands.
LOW_TOTALS = range(4, 17)
HIGH_TOTALS = range(19, 22)
#: The cards of the pairs that a chart may leave out.
_NEVER_SPLIT = (5, TEN)
#: By kind of hand: the lowest total from which hands stand, whatever the up card.
_STANDS_FROM = {HARD: 17, SOFT: 19}


class Stated(NamedTuple):
    """What a chart says around a cell that it leaves out."""

    #: By total, or by a pair's card: the moves for the same kind of hand, in the cell's block and column.
    column: Mapping[int, tuple[str, ...]]
    has_pairs: bool
    has_doubles: bool


class Assumption(NamedTuple):
    """A play that the reader takes for granted."""

    moves: tuple[str, ...]
    #: The sentence that tells the user.
    note: str


def usual_fallback(move: str, holding: Holding, names: MoveNames) -> Assumption | None:
    """What a hand does if it may not make the last move of its cell."""
    hit, stand = names[ActionRole.HIT], names[ActionRole.STAND]
    if move == names[ActionRole.DOUBLE]:
        return Assumption((hit,), f"A bare {move} falls back to {hit}.")
    if move == names[ActionRole.SURRENDER]:
        instead = hit if total_of(holding) < 17 else stand
        return Assumption((instead,), f"A bare {move} falls back to {hit} below 17, else to {stand}.")
    return None


def unstated_play(holding: Holding, stated: Stated, names: MoveNames) -> Assumption | None:
    """The one sensible play for a hand that a chart leaves out, if there is one."""
    if holding.kind == PAIR:
        return _unstated_pair(holding.number, stated)
    hit, stand = names[ActionRole.HIT], names[ActionRole.STAND]
    kind, total = holding
    if total == HIGHEST_TOTAL:
        return Assumption((stand,), "An unstated 21 stands.")
    if (kind, total) == (SOFT, LOWEST_SOFT):
        return Assumption((hit,), "An unstated soft 12 hits.")
    if not stated.column:
        return None
    low, high = min(stated.column), max(stated.column)
    if kind == HARD and total < low and _hits_below(low, stated, hit):
        return Assumption((hit,), f"Hard totals below {low} are not stated, and hit.")
    if total > high >= _STANDS_FROM[kind] - 1 and (high < _STANDS_FROM[kind] or hit not in stated.column[high]):
        return Assumption((stand,), f"{kind.capitalize()} totals above {high} are not stated, and stand.")
    return None


def _unstated_pair(card: int, stated: Stated) -> Assumption | None:
    if not stated.has_pairs:
        return Assumption((), "There are no rows for pairs, so none is split.")
    if card in _NEVER_SPLIT:
        return Assumption((), "Pairs of fives or tens with no row are not split.")
    return None


def _hits_below(lowest_row: int, stated: Stated, hit: str) -> bool:
    """Whether the hard totals below a chart's lowest row can be taken to hit.

    No total below 12 can bust, but a chart that doubles might have doubled some of them.
    """
    if stated.has_doubles:
        return lowest_row <= 9 and stated.column[lowest_row] == (hit,)
    return lowest_row <= 12


def is_seldom_asked(holding: Holding) -> bool:
    """Whether a table of values may well have none for this hand."""
    return total_of(holding) == HIGHEST_TOTAL


def is_missed_if_ignored(holding: Holding) -> bool:
    """Whether to tell the user when the rules have no use for his row for this hand."""
    return holding.kind != HARD and LOWEST_SOFT <= total_of(holding) < HIGHEST_TOTAL


def is_often_surrendered(cell: Situation) -> bool:
    """Whether published charts surrender this cell, under rules that allow it."""
    return cell.total in range(14, 18) and not cell.soft and cell.up_card in (9, TEN, ACE)
