"""The plays that go without saying, so that charts leave them out."""

from analyzer.cards.card import ACE, TEN
from analyzer.games.twenty_one.charts.hands import HIGHEST_TOTAL, LOWEST_SOFT, total_of
from analyzer.rules.chart_vocabulary import HARD, PAIR, SOFT, Assumption, Holding, MoveNames, Stated
from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation

LOW_TOTALS: range = range(4, 17)
HIGH_TOTALS: range = range(19, 22)
_NEVER_SPLIT = (5, TEN)
#: Every higher total stands, whatever the up card.
_ALWAYS_STANDS_ABOVE = {HARD: 17, SOFT: 19}


def fallback(move: str, holding: Holding, names: MoveNames) -> Assumption | None:
    hit, stand = names[ActionRole.HIT], names[ActionRole.STAND]
    if move == names[ActionRole.DOUBLE]:
        return Assumption((hit,), f"A bare {move} falls back to {hit}.")
    if move == names[ActionRole.SURRENDER]:
        instead = hit if total_of(holding) < 17 else stand
        return Assumption((instead,), f"A bare {move} falls back to {hit} below 17, else to {stand}.")
    return None


def unstated(holding: Holding, stated: Stated, names: MoveNames) -> Assumption | None:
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
    if total > high >= _ALWAYS_STANDS_ABOVE[kind] and hit not in stated.column[high]:
        return Assumption((stand,), f"{kind.capitalize()} totals above {high} are not stated, and stand.")
    return None


def _unstated_pair(card: int, stated: Stated) -> Assumption | None:
    if not stated.has_pairs:
        return Assumption((), "There are no rows for pairs, so none is split.")
    if card in _NEVER_SPLIT:
        return Assumption((), "Pairs of fives or tens with no row are not split.")
    return None


def _hits_below(lowest_row: int, stated: Stated, hit: str) -> bool:
    """No total below 12 can bust, but a chart that doubles might have doubled some of them."""
    if stated.has_doubles:
        return lowest_row <= 9 and stated.column[lowest_row] == (hit,)
    return lowest_row <= 12


def is_seldom_asked(holding: Holding) -> bool:
    return total_of(holding) == HIGHEST_TOTAL


def is_missed_if_ignored(holding: Holding) -> bool:
    return holding.kind != HARD and LOWEST_SOFT <= total_of(holding) < HIGHEST_TOTAL


def is_often_surrendered(cell: Situation) -> bool:
    return cell.total in range(14, 18) and not cell.soft and cell.up_card in (9, TEN, ACE)
