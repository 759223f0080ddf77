"""From a list of index plays, like "16 against 10: stand from 0", to the deviations of a chart's cells."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from analyzer.engines.plans import Plan
from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation
from analyzer.strategies.deviations import Deviation, index_in, threshold
from analyzer.strategies.reading.entries import Entry, cells_of
from analyzer.strategies.reading.moves import NO_WORDS
from analyzer.strategies.reading.partial_chart import PartialChart, cell_name


class _Play(NamedTuple):
    """One line of the list: its deviation, and the moves that it gives for the other counts, if any."""

    deviation: Deviation
    otherwise: Plan | None
    place: str


def listed_deviations(
    chart: PartialChart, plans: Mapping[Situation, Plan], entries: Sequence[Entry]
) -> dict[Situation, list[Deviation]]:
    """By cell: the deviations from its plan that the entries with a count make, lowest count first."""
    plays = defaultdict[Situation, list[_Play]](list)
    for entry in (entry for entry in entries if entry.at_count is not None):
        for cell in cells_of(chart, entry):
            if cell in plans and (play := _read(chart, cell, entry)):
                plays[cell].append(play)
                if any(_are_rivals(chart, play.deviation, other.deviation) for other in plays[cell]):
                    chart.complain(entry.place, f"{cell_name(cell)} has two plays at one index. Keep one.")
    deviations = {}
    for cell, own in plays.items():
        cuts = sorted({play.deviation.at for play in own})
        by_stretch = [_plan_at(chart, cell, plans, own, count) for count in (cuts[0] - 1, *cuts)]
        usual = by_stretch.index(plans[cell]) if plans[cell] in by_stretch else None
        found = [Deviation(by_stretch[0], cuts[0], False)] if usual is None else []
        for at, cut in enumerate(cuts):
            if by_stretch[at] != by_stretch[at + 1]:
                is_upward = at >= (usual or 0)
                found.append(Deviation(by_stretch[at + is_upward], cut, is_upward))
        deviations[cell] = found
    return {cell: found for cell, found in deviations.items() if found}


def _are_rivals(chart: PartialChart, first: Deviation, second: Deviation) -> bool:
    differences = set(first.plan[:1]) ^ set(second.plan[:1])
    return first[1:] == second[1:] and bool(differences) and chart.names[ActionRole.SURRENDER] not in differences


def _read(chart: PartialChart, cell: Situation, entry: Entry) -> _Play | None:
    """A bare index is the count from which upward its action is played. Lists that say to hit mean it downward."""
    words = [entry.action, entry.otherwise]
    if chart.symbols.is_yes_or_no(cell):
        words = [word and ("no" if word.split()[0] in (*NO_WORDS, "don't") else "yes") for word in words]
    (plan, otherwise), index = (chart.read(cell, word) for word in words), index_in(entry.at_count or "")
    if plan is None or (words[1] and otherwise is None):
        chart.complain(
            entry.place, f"{words[plan is not None]!r} is no action for {cell_name(cell)}. Write it like hit."
        )
    elif index is None or (not index[0] and plan == (chart.names[ActionRole.HIT],)):
        problem = f"{entry.at_count!r} does not say at which counts to {entry.action} {cell_name(cell)}"
        chart.complain(entry.place, f"{problem}. Write it like >=3, <-1 or <=-1.")
    else:
        return _Play(Deviation(plan, *threshold(*index)), otherwise, entry.place)
    return None


def _plan_at(
    chart: PartialChart, cell: Situation, plans: Mapping[Situation, Plan], plays: Sequence[_Play], count: int
) -> Plan:
    """The cell's plan at one count. A line that is not about surrender is for the hands that do not surrender."""
    surrender, hit = chart.names[ActionRole.SURRENDER], chart.names[ActionRole.HIT]
    surrenders, plan = surrender in plans[cell], tuple(move for move in plans[cell] if move != surrender)
    # Lines that do not apply come first, and then those that do, with the nearest index last.
    for deviation, otherwise, _ in sorted(plays, key=lambda play: _precedence(play.deviation, count)):
        applies = deviation.applies_at(count)
        moves = deviation.plan if applies else otherwise
        if surrender in (*deviation.plan, *(otherwise or ())):
            surrenders = surrender in (moves or ())
            moves = tuple(move for move in moves or () if move != surrender) or None
        if moves is not None:
            plan = tuple(dict.fromkeys(moves + plan if moves else ()))
        elif not applies and plan[:1] == deviation.plan[:1]:  # The chart's own play, which now stops at the index.
            plan = plan[1:] or (() if chart.is_pair(cell) or chart.symbols.is_yes_or_no(cell) else (hit,))
    plan = chart.completed(cell, plan, plans, plays[0].place) or ()
    return chart.completed(cell, (surrender, *plan), plans, plays[0].place) or () if surrenders else plan


def _precedence(deviation: Deviation, count: int) -> tuple[bool, int]:
    return deviation.applies_at(count), -abs(count - deviation.at)
