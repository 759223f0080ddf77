"""The output of `count` at one depth of the shoe."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from analyzer.counting.table import CountRow, CountTable
from analyzer.output import numbers
from analyzer.output.about import floats_note, preamble, rules_line, table_title, tags_data, tags_note
from analyzer.output.formats.plots import plot
from analyzer.output.page import PageTable, Part, Picture, View, as_pictures, sentences
from analyzer.output.palette import GAIN, INK, LOSS
from analyzer.output.sections import Column, Listing, Row, Section, figure_column, joined, plain_column
from analyzer.output.spelling import printable
from analyzer.solving.view import splits_note
from analyzer.support.errors import argument, counted
from analyzer.support.limits import RUN_OUT_TOLERANCE
from analyzer.support.numbers import Number

_BETS_IN_A_TABLE = 4
_RUNS_OUT = "may run out"
#: Rarer counts are left to JSON and CSV.
_LEAST_CHANCE_SHOWN = Fraction(1, 10_000)
_show_running = partial(numbers.amount, signed=True)
_show_true = numbers.to_places(2, signed=True)


def count_view(count: CountTable, fractions: bool = False) -> View:
    title = f"{table_title(count.game, count.shoe)}, {counted(count.left, 'card')} left"
    panels = [*(partial(_draw_values, count, name) for name in count.bets), partial(_draw_chances, count)]
    draw = partial(plot, title, panels)
    solutions = [bet.solution for bet in count.bets.values()]
    return joined(
        preamble(count.game, count.shoe),
        {"tags": tags_data(count.tags), "start": numbers.plain(count.start), "left": count.left},
        {"run_out_bound": count.run_out_bound},
        "Each bet's value given the running count, in percent of the initial bet.",
        _by_count_section(count),
        _exact_table(count) if fractions and all(solution.exact for solution in solutions) else None,
        _by_bet_section(count),
        Picture("Each bet's value, and the chance of each count", draw) if len(count.rows) > 1 else None,
        sentences(*_notes(count)),
        *count.left_out.values(),
        {"splits": solutions[0].split_method, "left_out": dict(count.left_out)},
        rules_line(count.game),
    ).view(title, special=as_pictures(draw))


def _shown(count: CountTable) -> Sequence[CountRow]:
    return [row for row in count.rows if row.probability >= _LEAST_CHANCE_SHOWN] or count.rows


def _sure_percent(value: Number | None, run_out_bound: float | None = None) -> str:
    """A value in percent, to only those decimal places that running out of cards could not move by half a unit."""
    places = next((places for places in (4, 3, 2) if 100 * (run_out_bound or 0) <= 0.5 / 10**places), 1)
    return "-" if value is None else numbers.points(value, places, signed=True)


def _by_count_section(count: CountTable) -> Section:
    """Each bet's value at each count. The page has a column for each bet, and CSV a row for each count and bet."""
    names = list(count.bets)
    of_the_count: list[Column[CountRow]] = [
        plain_column("running_count", "Running count", lambda row: row.running_count, _show_running),
        plain_column("true_count", "True count", lambda row: row.true_count, _show_true),
        figure_column("probability", "Chance", lambda row: row.probability, numbers.percent),
    ]
    listing = Listing[CountRow](
        *of_the_count,
        Column(
            "bets", None, lambda row: {bet: numbers.each_as_json({"ev": ev}) for bet, ev in row.ev.items()}, csv=None
        ),
        Column("run_out_bound", None, lambda row: row.run_out_bound, csv=None),
        Column("refused", None, lambda row: list(row.refused), csv=None),
    )

    def value_of(name: str) -> Column[CountRow]:
        def show(row: CountRow) -> str:
            return _RUNS_OUT if name in row.refused else _sure_percent(row.ev[name], row.run_out_bound)

        return Column("", count.bets[name].solution.title, lambda row: row, show, align="r")

    def tables() -> Iterator[Part]:
        for start in range(0, len(names), _BETS_IN_A_TABLE):
            yield Listing(*of_the_count, *map(value_of, names[start : start + _BETS_IN_A_TABLE])).table(_shown(count))

    def rows() -> Iterator[Row]:
        may_run_out = count.run_out_bound is not None
        yield [*listing.header(), "bet", "ev", "fraction", *(["run_out_bound"] if may_run_out else [])]
        for row in count.rows:
            bound = [row.run_out_bound or ""] if may_run_out else []
            yield from ([*listing.row(row), name, *numbers.value_cells(ev), *bound] for name, ev in row.ev.items())

    return Section(tables, lambda: {"rows": listing.data(count.rows)}, rows)


def _by_bet_section(count: CountTable) -> Section:
    bets = count.bets
    listing = Listing[str](
        Column("", "Bet", lambda name: bets[name].solution.title),
        figure_column("ev", "Over all counts", lambda name: bets[name].solution.ev, _sure_percent),
        figure_column("ahead", "Chance of an edge", lambda name: bets[name].ahead, numbers.percent),
        Column(
            "gain",
            "Win per 100 hands",
            lambda name: bets[name],
            show=lambda bet: _sure_percent(bet.gain, bet.run_out_bound),
            json=lambda bet: numbers.as_json(bet.gain),
            align="r",
        ),
    )
    table = listing.table(bets, "Betting one unit only at the counts that give an edge")
    return joined(table, {"bets": {name: listing.entry(name) for name in bets}})


def _exact_table(count: CountTable) -> PageTable:
    rows = [
        [_show_running(row.running_count), name, numbers.fraction(value, however_long=True)]
        for row in _shown(count)
        for name, value in [("chance", row.probability), *row.ev.items()]
        if isinstance(value, Fraction)
    ]
    return PageTable(["Running count", "Figure", "Exactly"], rows, "rll")


def _notes(count: CountTable) -> Iterator[str]:
    solutions = [bet.solution for bet in count.bets.values()]
    yield tags_note(count.tags, count.start)
    yield f"The true count is the running count for each {len(count.shoe.deck)} cards left, unrounded."
    if hidden := len(count.rows) - len(_shown(count)):
        least, flag = numbers.percent(_LEAST_CHANCE_SHOWN, 2), argument("running_count")
        yield f"Not shown: {counted(hidden, 'count')} with a chance below {least}. CSV, JSON and {flag} give them."
    play = "the given strategy" if count.is_charted else "what is best for the starting shoe"
    yield f"Where there is a choice, play is {play}, whatever the count."
    yield splits_note(solutions[0])
    yield floats_note(solutions[0].exact, count.run_out_bound)
    if (count.run_out_bound or 0) > RUN_OUT_TOLERANCE:
        yield "Each count shows only the digits that are sure."
    if any(row.refused for row in count.rows):
        yield "Where not even the first decimal is sure there is no value, and the totals take it that no bet is made."
    for solution in solutions:
        if count.game.bet(solution.bet).given:
            yield f"For {solution.title}, the count and the cards left are those once its cards show."
    if any(ev is None and name not in row.refused for row in _shown(count) for name, ev in row.ev.items()):
        yield "A dash means that the count cannot occur then."


def _draw_values(count: CountTable, name: str, axes: Any) -> None:
    points = [(float(row.true_count), 100 * float(ev)) for row in _shown(count) if (ev := row.ev[name]) is not None]
    true_counts, values = [at for at, _ in points], [value for _, value in points]
    axes.scatter(true_counts, values, s=12, color=[GAIN if value > 0 else LOSS for value in values])
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set(xlabel="True count", ylabel="Value, in %", title=printable(count.bets[name].solution.title)[:40])


def _draw_chances(count: CountTable, axes: Any) -> None:
    rows = _shown(count)
    axes.vlines([float(row.true_count) for row in rows], 0, [100 * float(row.probability) for row in rows], color=INK)
    axes.set(xlabel="True count", ylabel="Chance, in %", title="How often each count occurs", ylim=(0, None))
