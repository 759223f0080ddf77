"""The output of `session`."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from analyzer.output import numbers
from analyzer.output.about import (
    changed_rules_line,
    counting_data,
    counting_note,
    preamble,
    ramp_data,
    run_out_note,
    stakes_in_words,
    table_title,
)
from analyzer.output.formats.plots import plot, to_fit
from analyzer.output.page import PageTable, Picture, View, as_pictures, sentences
from analyzer.output.palette import FAINT_INK, GAIN, INK, LOSS
from analyzer.output.sections import Data, Figure, Section, csv_rows, distribution_section, figure_section, joined
from analyzer.rounds.fitting import REDRAWS
from analyzer.rounds.view import MULTI_PLAY, round_section
from analyzer.sessions.distribution import RUIN_PRECISION
from analyzer.sessions.session import Session
from analyzer.simulation.winnings_view import seat_in_words, seats_note, winnings_section
from analyzer.solving.view import splits_note
from analyzer.support.arrays import Floats
from analyzer.support.errors import OutputError, argument, counted
from analyzer.support.numbers import Number

if TYPE_CHECKING:
    from analyzer.sessions.counted import Counter

#: A plot leaves off each tail whose chance is this.
_TAIL = 1e-4
#: It also leaves off far results, such as a jackpot. Take the range that holds all but _FAR_TAIL at each end: a result
#: is far if it lies more than _FAR times the width of that range beyond it.
_FAR_TAIL, _FAR = 0.02, 10
#: The most bars in a plot and in its text sketch, and the sketch's longest bar in characters.
_BARS_DRAWN, _BARS_TYPED, _LONGEST_BAR = 70, 16, 50
#: A smaller chance of ending even would not show in a legend's two decimal places.
_LEAST_CHANCE_IN_A_LEGEND = 5e-5


class _Bar(NamedTuple):
    """The chance of a result from `low` up to `high`, or of that one result if the two are equal."""

    low: float
    high: float
    chance: float


def session_view(session: Session, fractions: bool = False) -> View:
    solution = session.solution
    length = "endless rounds" if session.rounds is None else counted(session.rounds, "round")
    bets = f"with {stakes_in_words(session.round.boxes)}" if session.round else f"of {solution.title}"
    dealt = f", {numbers.share(session.counter.penetration)} dealt" if session.counter else ""
    title = f"{table_title(solution.game, solution.shoe)}{dealt}: {length} {bets}"
    draw, note = partial(_plot, title, session), _note(session)
    histogram = Section(
        parts=lambda: [] if session.rounds is None else [Picture("The chance of each result", draw, _sketch(session))],
        data=lambda: {"histogram": [bar._asdict() for bar in _bars(session, _BARS_DRAWN)]},
    )
    nets = distribution_section(session.distribution or {}, {}).without_page()
    errors = [Figure(f"{name}_standard_error", "", error).row() for name, error in session.standard_errors.items()]
    whole = joined(
        Section(data=partial(_question_data, session)),
        _counter_section(session.counter) if session.counter else None,
        csv_rows(["figure", "value", "fraction"]),
        _figure_section(session, fractions),
        nets if session.distribution else {"distribution": None},
        histogram,
        note,
        {"notes": [note]},
        csv_rows(*errors),
    )
    # A standard error has a row of its own here, so CSV has no column for notes.
    return replace(whole, rows=lambda: (row[:3] for row in whole.rows())).view(title, special=as_pictures(draw))


def _plot(title: str, session: Session, format_: str) -> bytes:
    if session.rounds is None:
        raise OutputError(f"A session with no end has no results to plot. Give {argument('rounds')}.")
    return plot(title, [partial(_draw, session)], format_)


def _unit(session: Session) -> str:
    if session.counter:
        return "units bet" if session.counter.stake is None else "money"
    return "money" if session.round else "initial bets"


def _question_data(session: Session) -> Data:
    solution, round_ = session.solution, session.round
    return preamble(solution.game, solution.shoe) | {
        "bet": None if round_ and len(round_.boxes[0]) > 1 else solution.bet,
        "round": round_ and round_section(round_).data()["round"],
        "splits": solution.split_method,
        "run_out_bound": (round_ or solution).run_out_bound,
        "rounds": session.rounds,
        **numbers.each_as_json({name: getattr(session, name) for name in ("bankroll", "risk", "cover", "goal")}),
        "must_cover": session.must_cover,
        "losing_run": session.losing_run,
    }


def _counter_section(counter: "Counter") -> Section:
    return joined(
        counting_data(counter.counting),
        {
            "penetration": float(counter.penetration),
            "seats": counter.seats,
            "ramp": ramp_data(counter.ramp.flat, counter.ramp.steps),
            "stake": numbers.json_or_null(counter.stake),
            "trips": counter.trips,
            "whole_shoe": winnings_section(counter.winnings).data(),
        },
    )


def _figures(session: Session) -> list[Figure]:
    def figure(key: str, label: str, show: Callable[[Any], str] = _show_chance) -> Figure:
        return Figure(key, label, getattr(session, key), show, session.standard_errors.get(key))

    bankroll, goal = (numbers.amount(amount or Fraction(0)) for amount in (session.bankroll, session.goal))
    return [
        figure("ahead", "Chance to be ahead"),
        figure("even", "Chance to be even"),
        figure("behind", "Chance to be behind"),
        figure("ruin", f"Risk of ruin, with a bankroll of {bankroll}"),
        figure("goal_chance", f"Chance to get {goal} ahead{' before ruin' if session.bankroll else ''}"),
        figure("losing_run_chance", f"Chance to lose {counted(session.losing_run or 0, 'round')} in a row"),
        replace(
            figure("mean", f"Expected result, in {_unit(session)}", numbers.to_places(4, signed=True)),
            show_error=numbers.to_places(4),
        ),
        figure("standard_deviation", "Standard deviation", numbers.to_places(4)),
    ]


def _show_chance(chance: Number) -> str:
    """Even a tiny float has the right digits here, so it is shown as a fraction would be, and never as 0."""
    return numbers.percent(Fraction(chance))


def _figure_section(session: Session, fractions: bool) -> Section:
    """The table of figures, and that of the percentiles."""

    def found(key: str, amount: Fraction) -> Figure:
        """An amount that was found from chances in floats is itself given as a float."""
        return Figure(key, "", amount if session.exact else float(amount), standard_error=errors.get(key))

    errors = session.standard_errors
    percentiles = {percent: found(f"percentile_{percent}", net) for percent, net in session.percentiles.items()}
    figures = [*_figures(session), *percentiles.values()]
    if session.risk and (bankroll := session.bankroll):
        least = replace(
            found("bankroll", bankroll),
            label=f"Bankroll for a risk of at most {numbers.share(session.risk)}, in {_unit(session)}",
            show=lambda _: numbers.amount(bankroll),
            show_error=numbers.to_places(2),
            with_fraction=False,
        )
        figures.append(least)
    section = figure_section(figures, first=["bankroll"], fractions=fractions)

    def data() -> Data:
        by_key = section.data()
        by_percent = {str(percent): by_key.pop(figure.key) for percent, figure in percentiles.items()}
        return by_key | {"percentiles": by_percent}

    header = ["Percentile", *(f"{percent}%" for percent in percentiles)]
    nets = ["Result", *(numbers.amount(net, signed=True) for net in session.percentiles.values())]
    return joined(replace(section, data=data), PageTable(header, [nets], "lr") if percentiles else None)


def _note(session: Session) -> str:
    stakes = "the same stakes" if session.round else "one initial bet"
    notes = [f"Every round is for {stakes}, and is dealt from the same shoe."]
    if session.counter:
        notes = list(_counter_notes(session.counter))
    if session.round and len(session.round.boxes) > 1:
        notes.append(MULTI_PLAY if session.round.is_multi_play else "Each box is played as if it were alone.")
    if not session.perfect_play:
        notes.append("Play is by the strategy that was given.")
    elif session.solution.split_method:
        notes.append(splits_note(session.solution))
    notes += [*_definitions(session), *_precision(session), changed_rules_line(session.solution.game)]
    return sentences(*notes)


def _counter_notes(counter: "Counter") -> Iterator[str]:
    times = "" if counter.stake is None else f", times {numbers.amount(counter.stake)}"
    win = numbers.signed(counter.winnings.win_per_100, 2)
    yield f"The trip starts with a fresh shoe, at {seat_in_words(counter.seats)}. The bet is {counter.ramp}{times}."
    yield f"In the long run that makes {win} in 100 rounds."
    if 0 in counter.ramp.bets:
        yield "A round that is sat out counts as a round, and breaks even."
    yield seats_note(counter.seats)
    yield counting_note(counter.counting)


def _definitions(session: Session) -> Iterator[str]:
    """What ruin and a losing run mean here."""
    if session.cover is not None:
        what = "the most that a round can call for" if session.must_cover else "what it takes to open a round"
        if session.counter:
            what += f" at the {'largest' if session.must_cover else 'least'} bet"
        yield (
            f"Ruin is being left with less than {numbers.amount(session.cover)}, {what}, at the start or by the end "
            "of some round."
        )
        if not session.must_cover:
            yield (
                f"Any {'larger bet, ' if session.counter else ''}raise, double or split is made in full, even with "
                "money that the player lacks. With "
                f"{argument('must_cover=True', '--must-cover')} he is out once he cannot cover those too."
            )
    if session.bankroll and session.rounds is not None:
        yield f"The other figures{', but for the goal,' if session.goal else ''} play on past it."
    if session.losing_run:
        yield "A round that wins or breaks even ends a losing run."


def _precision(session: Session) -> Iterator[str]:
    if (bound := (session.round or session.solution).run_out_bound) is not None:
        yield run_out_note(bound, "a round's figures")
    if session.exact:
        return
    if session.counter:
        yield f"The figures are not exact: they come from {session.counter.trips:,} trips through simulated shoes."
        return
    if session.standard_errors:
        yield (
            "The chances are not exact: those of a round are partly simulated. The standard errors are rough, from "
            f"{REDRAWS} redraws of that simulation."
        )
    else:
        yield "The chances are floating-point, not exact."
    if 0 in (session.ahead, session.behind, session.losing_run_chance):
        yield "One below 1e-300 shows as 0."
    if session.ruin == 0:
        yield f"A risk of ruin below {RUIN_PRECISION:.0e} shows as 0."
    if session.goal_chance == 0:
        yield f"A chance of the goal below {RUIN_PRECISION:.0e} shows as 0."


def _bars(session: Session, most: int) -> list[_Bar]:
    """About `most` bars: one for each result where those are few, and else bands of one width that meet at 0."""
    if session.outcomes is None:
        return []
    nets, chances = session.outcomes
    low, high = nets[np.cumsum(chances).searchsorted([_FAR_TAIL, 1 - _FAR_TAIL])]
    if len(nets) > most and high > low:
        chances = chances * ((nets >= low - _FAR * (high - low)) & (nets <= high + _FAR * (high - low)))
    cumulative = np.cumsum(chances)
    drawn = (cumulative > _TAIL) & (cumulative - chances < cumulative[-1] - _TAIL) & (chances > 0)
    nets, chances = nets[drawn], chances[drawn]
    if len(nets) <= most:
        return [_Bar(net, net, chance) for net, chance in zip(nets.tolist(), chances.tolist(), strict=True)]
    width = _bar_width(nets, chances, most)
    places = np.floor(nets / width + 1e-9).astype(np.int64)
    totals = np.bincount(places - places[0], chances).tolist()
    return [_Bar(at * width, (at + 1) * width, total) for at, total in enumerate(totals, int(places[0]))]


def _bar_width(nets: Floats, chances: Floats, most: int) -> float:
    """A round multiple of the spacing of likely results, since other widths would draw false spikes."""
    likely = nets[chances > chances.max() / 4]
    spacing = float(np.median(np.diff(likely))) if len(likely) > 1 else float(np.diff(nets).min())
    needed = max(1.0, float(nets[-1] - nets[0]) / most / spacing)
    power: int = 10 ** math.floor(math.log10(needed))
    return round(spacing * next(step * power for step in (1, 2, 4, 5, 10) if step * power >= needed), 9)


def _net(net: float) -> str:
    return f"{net:+,.10g}" if net else "0"


def _sketch(session: Session) -> str:
    """The plot as text."""
    bars = _bars(session, _BARS_TYPED)
    labels = [f"{_net(low)} up to {_net(high)}" if high > low else _net(low) for low, high, _ in bars]
    width, tallest = max(map(len, labels)), max(bar.chance for bar in bars)
    return "\n".join(
        f"{label:>{width}}  {bar.chance:7.2%}  {'#' * round(_LONGEST_BAR * bar.chance / tallest)}".rstrip()
        for label, bar in zip(labels, bars, strict=True)
    )


def _draw(session: Session, axes: Any) -> None:
    low, high, chances = np.array(_bars(session, _BARS_DRAWN)).T
    ends = {"behind": session.behind or 0, "even": session.even or 0, "ahead": session.ahead or 0}
    expected = session.mean or 0
    grouped, middles = bool(high[0] > low[0]), (low + high) / 2
    apart = float(np.diff(middles).min()) if len(middles) > 1 else 0.5
    for name, sign, colour in (("behind", -1, LOSS), ("even", 0, FAINT_INK), ("ahead", 1, GAIN)):
        if (side := np.sign(middles) == sign).any():
            if grouped and sign > 0 and ends["even"] > _LEAST_CHANCE_IN_A_LEGEND:  # The first band ahead starts at 0.
                label = f"ahead or even: {numbers.percent(ends['ahead'] + ends['even'], 2)}"
            else:
                label = f"{name}: {numbers.percent(ends[name], 2)}"
            width = max(0.88 * apart, np.ptp(middles) / 200)
            axes.bar(middles[side], 100 * chances[side], width, color=colour, label=label)
    mean = f"expected: {numbers.signed(expected, 2)}"
    axes.axvline(float(expected), color=INK, linestyle="--", linewidth=1, label=mean)
    ruin = ""
    if session.bankroll and session.ruin is not None:
        risk = numbers.percent(session.ruin, 2)
        ruin = f". Risk of ruin on the way, with a bankroll of {numbers.amount(session.bankroll)}: {risk}"
    chance = f"Chance of each band of {apart:,.6g}" if grouped else "Chance"
    axes.set(xlabel=to_fit(f"Result, in {_unit(session)}{ruin}", axes), ylabel=f"{chance}, in %")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=int(axes.figure.get_figwidth() // 2), borderaxespad=0)
