"""Reading a chart's indices, and the count that they are for."""

import re
from collections.abc import Mapping, Sequence

from analyzer.cards.counting import Counting
from analyzer.cards.tags import SYSTEMS_BY_SPELLING, usual_start
from analyzer.engines.plans import Plan
from analyzer.rules.steps import Situation
from analyzer.strategies.deviations import CountedPlay, Deviation, are_consistent, written_deviations
from analyzer.strategies.reading.entries import Entry
from analyzer.strategies.reading.index_plays import listed_deviations
from analyzer.strategies.reading.lines import Sheet
from analyzer.strategies.reading.partial_chart import PartialChart, cell_name
from analyzer.support.errors import AnalyzerError, ChartError, counted

_TAG = r"[-+]?(?>[\d./]*\d)"
#: A spreadsheet may have cut the tags into cells, and a page may have wrapped them.
_TAGS = re.compile(
    rf"""(?<!\S)tags(?:\ ?[:=]\s?|\s)(
        \[[^\]]*\]
        # By card, up to the sentence's last tag. What is not understood must be refused, and not left out.
        | [^\s=(]+\ ?=\ ?{_TAG} (?: (?:[ ,;]*\n[^\s=(]+\ ?|[^\n=(.<>]*) =\ ?{_TAG} )*
        # In order. They go on in the next line only if it is a line of tags.
        | (?:{_TAG}[ ,;]*)++ (?:\n(?:{_TAG}[ ,;]*)++(?=\.|$))*
        # By name.
        | (?:{"|".join(SYSTEMS_BY_SPELLING)})(?![\w-]) | [\w-]+
    )""",
    re.VERBOSE | re.MULTILINE,
)
_START = re.compile(rf"(?<!\S)start(?: ?[:=]\s?|\s)({_TAG})")
_ROUNDING = re.compile(r"(?<!\S)rounding(?: ?[:=]\s?|\s)(?:round(?:ed)? (?:to )?(?:the )?)?(\w+)")


def counted_play(
    chart: PartialChart, plans: Mapping[Situation, Plan], sheets: Sequence[Sheet] = (), entries: Sequence[Entry] = ()
) -> CountedPlay | None:
    """The indices in the chart's cells or entries, with the count that its remarks name. None if it has none."""
    deviations = {cell: found for cell in plans if (found := _deviations(chart, cell, plans))}
    for cell, found in listed_deviations(chart, plans, entries).items():
        if deviations.setdefault(cell, found) != found:
            chart.complain("", f"{cell_name(cell)} has other indices in its cell than in the list. Give them once.")
    chart.raise_problems()
    for cell in plans:  # A pair that is played by its total takes that row's indices too.
        if chart.defers(cell) and cell not in deviations and (ordinary := chart.cells.ordinary(cell)) in deviations:
            deviations[cell] = deviations[ordinary]
    if not deviations:
        return None
    _note_indices(chart, deviations)
    texts = [line.remark for sheet in sheets for line in (*sheet.about, *sheet.lines)]
    text = "\n".join(filter(None, texts))
    roundings = _ROUNDING.findall(text)
    counting = _stated_counting(chart, _TAGS.findall(text), roundings, _START.findall(text))
    return CountedPlay(counting, deviations, rounding=None if counting else next(iter(roundings), None))


def carried_over(chart: PartialChart, plans: Mapping[Situation, Plan], play: CountedPlay | None) -> CountedPlay | None:
    """The indices of a chart that may have been made for other rules, with their plans fitted to these."""
    deviations = {
        cell: [each._replace(plan=chart.completed(cell, each.plan, plans, "") or ()) for each in theirs]
        for cell, theirs in (play.deviations if play else {}).items()
        if cell in plans
    }
    chart.raise_problems()
    if not (play and deviations):
        return None
    _note_indices(chart, deviations)
    return CountedPlay(play.counting, deviations, rounding=play.rounding)


def _note_indices(chart: PartialChart, deviations: Mapping[Situation, Sequence[Deviation]]) -> None:
    chart.note(f"The chart has indices in {counted(len(deviations), 'cell')}.")


def _deviations(chart: PartialChart, cell: Situation, plans: Mapping[Situation, Plan]) -> list[Deviation]:
    """The plays that a cell's text gives for other counts, lowest count first."""
    text, place = chart.indexed.get(cell, ("", ""))
    found = []
    for symbol, count, is_upward in written_deviations(text):
        plan = chart.read(cell, symbol)
        if plan is None:
            chart.complain(place, f"{symbol!r} in {text!r} is no action for {cell_name(cell)}.")
        elif (plan := chart.completed(cell, plan, plans, place)) is not None:
            found.append(Deviation(plan, count, is_upward))
    if not are_consistent(found):
        chart.complain(place, f"{text!r} gives {cell_name(cell)} two plays at one count. Fix its indices.")
    return sorted(found, key=lambda each: each.at)


def _stated_counting(
    chart: PartialChart, tags: Sequence[str], roundings: Sequence[str], starts: Sequence[str]
) -> Counting | None:
    """The one count that a chart's remarks name, if they name any. Each argument lists all its mentions."""
    if not tags or chart.shoe.infinite:
        return None
    # Our own charts give their rounding always, and their start only if it is not 0.
    rounding, start = next(iter(roundings), None), next(iter(starts), 0 if roundings else None)
    try:
        first, *others = (Counting.read(chart.shoe, each, rounding, start) for each in tags)
    except AnalyzerError as error:
        raise ChartError(f"{chart.source} names a count that cannot be used. {error}") from None
    if len(set(roundings)) > 1 or len(set(starts)) > 1 or not all(map(first.is_same_as, others)):
        raise ChartError(f"{chart.source} names more than one count. Keep that which its indices are for.")
    # A start that is the usual one for the chart's own shoe moves with the number of decks.
    is_usual = not chart.game.shoe.infinite and first.start == usual_start(first.tags, chart.game.shoe)
    return Counting.read(chart.shoe, first.tags, first.rounding) if is_usual else first
