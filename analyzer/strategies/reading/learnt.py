"""What only a policy that an agent has learnt holds: probabilities, ties, and states that it never visited.

They are played in a game of just hit and stand. Elsewhere each would need a guess, and is refused.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction

from analyzer.engines.plans import Plan
from analyzer.games.twenty_one.charts.hands import LOWEST_SOFT
from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation
from analyzer.strategies.reading.partial_chart import PartialChart, cell_name, plan_in_words
from analyzer.support.errors import counted
from analyzer.support.numbers import most

#: How far from 1 a row of rounded probabilities may add up.
_ROUNDING = 0.05
#: How far from 1 the exponentials of a row may add up, for it to be logarithms of probabilities. This is tighter, since
#: those of plain values such as -0.6 and -0.8 come near 1.
_ROUNDING_OF_LOGS = 0.001
#: By action: the number that a table gives it in one cell.
Row = Mapping[Plan, float]
#: What a table's probabilities add up to: 1 or 100. For logarithms it is that of certainty, 0.
_LOGARITHMS = 0


def certainty_in(rows: Sequence[Row]) -> int | None:
    """If these rows are probabilities or their logarithms, the number that stands for certainty. Otherwise None.

    Numbers that are never negative, and are all for one action, rank nothing and are taken for its probabilities.
    """
    numbers = [list(row.values()) for row in rows]

    def mostly(sums: Iterable[float], tolerance: float) -> bool:
        return most(abs(each - 1) <= tolerance for each in sums)

    if rows and max(map(max, numbers)) <= 0:
        return _LOGARITHMS if mostly((sum(map(math.exp, row)) for row in numbers), _ROUNDING_OF_LOGS) else None
    if not rows or min(map(min, numbers)) < 0:
        return None
    certainty = next((each for each in (1, 100) if mostly((sum(row) / each for row in numbers), _ROUNDING)), None)
    return certainty or (1 if len({plan for row in rows for plan in row}) == 1 else None)


def likeliest(chart: PartialChart, cell: Situation, row: Row, certainty: int, place: str) -> Plan:
    """The likeliest action of a row of probabilities. If another has any chance, the row is kept as the cell's mix."""
    shares = {
        plan: Fraction(repr(math.exp(number))) if certainty == _LOGARITHMS else Fraction(repr(number)) / certainty
        for plan, number in row.items()
        if number != math.inf
    }
    total, best = sum(shares.values(), Fraction(0)), max(row, key=row.__getitem__)
    if shares.get(best) == total == 1:
        return best
    moves = chart.cells.moves(cell)
    is_playable = chart.only_hits_and_stands and shares.keys() == {(move,) for move in moves}
    if abs(total - 1) > _ROUNDING:
        why = "which do not add up to 1. Give each action's probability."
    elif not (is_playable and chart.may_mix):
        why = (
            "and a chart has one play in each cell. Only solve and grade play a mix, at one box of a game of just hit "
            "and stand. Give the likeliest actions."
        )
    elif chart.mixes.setdefault(cell, mix := {move: shares[move,] / total for move in moves}) != mix:
        why = "but other chances elsewhere. Give each cell once."
    else:
        chart.note("The numbers are probabilities, and each action is taken by its chance.")
        return (max(mix, key=mix.__getitem__),)
    given = " and ".join(f"{plan_in_words(plan)} {number:g}" for plan, number in row.items())
    problem = f"its numbers look like probabilities, so they are not taken for values. {cell_name(cell)} has {given}"
    chart.complain(place, f"{problem}, {why}")
    return best


def stand_on_ties(chart: PartialChart, tied: Collection[Situation]) -> None:
    """State the cells whose values rank no action first. Standing is action 0, which `argmax` picks."""
    _stand(chart, [cell for cell in tied if chart.can_arise(cell)], "equal values, or none")


def stand_where_never_visited(chart: PartialChart) -> None:
    """State the cells that a checkpoint lacks. It is known by a row that has only some of the up cards.

    One with no total below 12 is taken to have left those to a fixed rule, as Sutton and Barto do.
    """
    stated = chart.stated
    missing = [cell for cell in chart.cells.keys if chart.can_arise(cell) and cell not in stated and cell.total]
    if {(cell.block, cell.row) for cell in missing} & {(cell.block, cell.row) for cell in stated}:
        lowest = 0 if any((cell.total or LOWEST_SOFT) < LOWEST_SOFT for cell in stated) else LOWEST_SOFT
        _stand(chart, [cell for cell in missing if (cell.total or 0) >= lowest], "no entry, as if never visited")


def _stand(chart: PartialChart, cells: Sequence[Situation], why: str) -> None:
    stand = chart.names[ActionRole.STAND]
    for cell in cells:
        chart.set(cell, (stand,), "")
    if cells:
        chart.note(f"It is taken to {stand} in {counted(len(cells), 'cell')} with {why}, like {cell_name(cells[0])}.")
