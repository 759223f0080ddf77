"""The output of `session`."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from analyzer.errors import counted
from analyzer.render import numbers
from analyzer.render.formats.plots import plot
from analyzer.render.page import (
    Page,
    PageTable,
    Part,
    Picture,
    View,
    as_pictures,
    changed_rules_line,
    preamble,
    table_title,
)
from analyzer.render.palette import FAINT_INK, GAIN, INK, LOSS
from analyzer.render.views.solutions import splits_note
from analyzer.solver.kernels.arrays import Floats
from analyzer.solver.weighing import Number
from analyzer.studies.session import RUIN_PRECISION, Session

#: Each tail of this weight is left off a plot.
_TAIL = 1e-4
_BARS_DRAWN, _BARS_TYPED, _LONGEST_BAR = 70, 16, 50


class _Bar(NamedTuple):
    low: float
    high: float
    chance: float


def session_view(session: Session, fractions: bool = False) -> View:
    solution = session.solution
    title = f"{table_title(solution.game, solution.shoe)}: {counted(session.rounds, 'round')} of {solution.title}"
    draw = partial(plot, title, [partial(_draw, session)])

    def page() -> Page:
        picture = Picture("The chance of each result", draw, _sketch(session))
        return Page(title, [*_tables(session, fractions), picture, *_notes(session)])

    return View(page, lambda: _data(session), lambda: _rows(session), special=as_pictures(draw))


def _chances(session: Session) -> dict[str, Number]:
    chances = {"ahead": session.ahead, "even": session.even, "behind": session.behind}
    return chances | ({} if session.ruin is None else {"ruin": session.ruin})


def _tables(session: Session, fractions: bool) -> Iterator[Part]:
    names = {"ruin": f"Risk of ruin, with a bankroll of {numbers.amount(session.bankroll)}"} if session.bankroll else {}
    # As fractions, since even a tiny float has the right digits here, and must not show as 0.
    figures = [
        (names.get(name, f"Chance to be {name}"), numbers.percent(Fraction(chance)), chance)
        for name, chance in _chances(session).items()
    ]
    figures.append(("Expected result, in first bets", numbers.decimal(session.mean, 4, signed=True), session.mean))
    rows = [[name, shown, numbers.fraction(number, however_long=fractions)] for name, shown, number in figures]
    rows.append(["Standard deviation", numbers.decimal(session.standard_deviation, 4), ""])
    yield PageTable(["Figure", "Value", "Exactly"], rows, "lrl").without_empty_columns()
    results = [numbers.amount(net, signed=True) for net in session.percentiles.values()]
    yield PageTable(["Percentile", *(f"{percent}%" for percent in session.percentiles)], [["Result", *results]], "lr")


def _notes(session: Session) -> list[str]:
    notes = ["Every round is for one first bet, and is dealt from the same shoe."]
    if not session.perfect_play:
        notes.append("Play is by the strategy that was given.")
    elif session.solution.split_method:
        notes.append(splits_note(session.solution))
    if session.bankroll:
        notes.append("Ruin is losing the whole bankroll by the end of some round. The other figures play on past it.")
    if session.solution.resplits:
        notes.append("The chances are not exact: a round's resplits are simulated, and fitted to its exact mean.")
    elif not session.exact:
        notes.append("The chances are floating-point, not exact.")
    if not session.exact:
        if 0 in (session.ahead, session.behind):
            notes.append("One below 1e-300 shows as 0.")
        if session.ruin == 0:
            notes.append(f"A risk of ruin below {RUIN_PRECISION:.0e} shows as 0.")
    return [" ".join(filter(None, [*notes, changed_rules_line(session.solution.game)]))]


def _bars(session: Session, most: int) -> list[_Bar]:
    """A bar for each result where they are few. Otherwise each spans equally many, and none straddles 0."""
    nets, chances = session.outcomes
    cumulative = np.cumsum(chances)
    drawn = (cumulative > _TAIL) & (cumulative - chances < 1 - _TAIL) & (chances > 0)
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
    bars = _bars(session, _BARS_TYPED)
    labels = [f"{_net(low)} up to {_net(high)}" if high > low else _net(low) for low, high, _ in bars]
    width, tallest = max(map(len, labels)), max(bar.chance for bar in bars)
    return "\n".join(
        f"{label:>{width}}  {bar.chance:7.2%}  {'#' * round(_LONGEST_BAR * bar.chance / tallest)}".rstrip()
        for label, bar in zip(labels, bars, strict=True)
    )


def _draw(session: Session, axes: Any) -> None:
    low, high, chances = np.array(_bars(session, _BARS_DRAWN)).T
    grouped, middles = bool(high[0] > low[0]), (low + high) / 2
    apart = float(np.diff(middles).min()) if len(middles) > 1 else 0.5
    for name, sign, colour in (("behind", -1, LOSS), ("even", 0, FAINT_INK), ("ahead", 1, GAIN)):
        if (side := np.sign(middles) == sign).any():
            if grouped and sign > 0 and session.even > 5e-5:  # The first band ahead starts at 0.
                label = f"ahead or even: {numbers.percent(session.ahead + session.even, 2)}"
            else:
                label = f"{name}: {numbers.percent(_chances(session)[name], 2)}"
            width = max(0.88 * apart, np.ptp(middles) / 200)
            axes.bar(middles[side], 100 * chances[side], width, color=colour, label=label)
    mean = f"expected: {numbers.decimal(session.mean, 2, signed=True)}"
    axes.axvline(float(session.mean), color=INK, linestyle="--", linewidth=1, label=mean)
    ruin = ""
    if session.bankroll and session.ruin is not None:
        risk = numbers.percent(session.ruin, 2)
        ruin = f". Risk of losing a bankroll of {numbers.amount(session.bankroll)} on the way: {risk}"
    chance = f"Chance of each band of {apart:,.6g}" if grouped else "Chance"
    axes.set(xlabel=f"Result, in first bets{ruin}", ylabel=f"{chance}, in %")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0)


def _data(session: Session) -> dict[str, Any]:
    exactly = (session.distribution or {}).items()
    return preamble(session.solution.game, session.solution.shoe) | {
        "bet": session.solution.bet,
        "splits": session.solution.split_method,
        "rounds": session.rounds,
        "bankroll": session.bankroll and numbers.as_json(session.bankroll),
        "ruin": None,
        **{name: numbers.as_json(chance) for name, chance in _chances(session).items()},
        "mean": numbers.as_json(session.mean),
        "standard_deviation": numbers.as_json(session.standard_deviation),
        "percentiles": {
            str(percent): numbers.as_json(net if session.exact else float(net))
            for percent, net in session.percentiles.items()
        },
        "distribution": [{"net": numbers.as_json(net), "probability": numbers.as_json(p)} for net, p in exactly]
        or None,
        "histogram": [bar._asdict() for bar in _bars(session, _BARS_DRAWN)],
        "notes": _notes(session),
    }


def _rows(session: Session) -> list[list[object]]:
    figures = _chances(session) | {"mean": session.mean, "standard_deviation": session.standard_deviation}
    figures |= {f"percentile_{percent}": float(net) for percent, net in session.percentiles.items()}
    figures |= {f"P(net={net})": chance for net, chance in (session.distribution or {}).items()}
    return [
        ["figure", "value", "fraction"],
        *([name, float(number), numbers.fraction(number, however_long=True)] for name, number in figures.items()),
    ]
