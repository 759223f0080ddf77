"""The output of `session`."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from analyzer.output import numbers
from analyzer.output.about import (
    changed_rules_line,
    preamble,
    run_out_note,
    stakes_in_words,
    table_title,
)
from analyzer.output.formats.plots import plot, to_fit
from analyzer.output.page import Page, PageTable, Part, Picture, View, as_pictures, sentences
from analyzer.output.palette import FAINT_INK, GAIN, INK, LOSS
from analyzer.rounds.fitting import REDRAWS
from analyzer.rounds.view import round_data
from analyzer.sessions.distribution import RUIN_PRECISION
from analyzer.sessions.session import Session
from analyzer.solving.view import splits_note
from analyzer.support.arrays import Floats
from analyzer.support.errors import OutputError, argument, counted
from analyzer.support.numbers import Number

#: Each tail of this weight is left off a plot.
_TAIL = 1e-4
#: So is one of this weight, such as a jackpot's, where it lies so many times the rest's width away.
_FAR_TAIL, _FAR = 0.02, 10
_BARS_DRAWN, _BARS_TYPED, _LONGEST_BAR = 70, 16, 50
_CHANCES = ("ahead", "even", "behind", "ruin", "goal_chance", "losing_run_chance")


class _Bar(NamedTuple):
    low: float
    high: float
    chance: float


def session_view(session: Session, fractions: bool = False) -> View:
    solution = session.solution
    length = "endless rounds" if session.rounds is None else counted(session.rounds, "round")
    bets = f"with {stakes_in_words(session.round.boxes)}" if session.round else f"of {solution.title}"
    title = f"{table_title(solution.game, solution.shoe)}: {length} {bets}"
    draw = partial(_plot, title, session)

    def page() -> Page:
        pictures = [] if session.rounds is None else [Picture("The chance of each result", draw, _sketch(session))]
        return Page(title, [*_tables(session, fractions), *pictures, *_notes(session)])

    return View(page, lambda: _data(session), lambda: _rows(session), special=as_pictures(draw))


def _plot(title: str, session: Session, format_: str) -> bytes:
    if session.rounds is None:
        raise OutputError(f"A session with no end has no results to plot. Give {argument('rounds')}.")
    return plot(title, [partial(_draw, session)], format_)


def _money(session: Session) -> str:
    return "money" if session.round else "initial bets"


def _chances(session: Session) -> dict[str, Number]:
    return {name: chance for name in _CHANCES if (chance := getattr(session, name)) is not None}


def _label(session: Session, name: str) -> str:
    if name == "ruin" and session.bankroll:
        return f"Risk of ruin, with a bankroll of {numbers.amount(session.bankroll)}"
    if name == "goal_chance" and session.goal:
        return f"Chance to get {numbers.amount(session.goal)} ahead{' before ruin' if session.bankroll else ''}"
    if name == "losing_run_chance" and session.losing_run:
        return f"Chance to lose {counted(session.losing_run, 'round')} in a row"
    return f"Chance to be {name}"


def _tables(session: Session, fractions: bool) -> Iterator[Part]:
    errors, rows = session.standard_errors, []
    exactly = partial(numbers.fraction, however_long=fractions)
    if session.risk and session.bankroll:
        label = f"Bankroll for a risk of at most {numbers.share(session.risk)}, in {_money(session)}"
        error = numbers.decimal(errors["bankroll"], 2) if "bankroll" in errors else ""
        rows.append([label, numbers.amount(session.bankroll), "", error])
    for name, chance in _chances(session).items():
        error = numbers.percent(errors[name]) if name in errors else ""
        # As a fraction, since even a tiny float has the right digits here, and must not show as 0.
        rows.append([_label(session, name), numbers.percent(Fraction(chance)), exactly(chance), error])
    if (mean := session.mean) is not None and (deviation := session.standard_deviation) is not None:
        rows.append(
            [f"Expected result, in {_money(session)}", numbers.decimal(mean, 4, signed=True), exactly(mean), ""]
        )
        error = numbers.decimal(errors["standard_deviation"], 4) if "standard_deviation" in errors else ""
        rows.append(["Standard deviation", numbers.decimal(deviation, 4), "", error])
    yield PageTable(["Figure", "Value", "Exactly", "Standard error"], rows, "lrlr").without_empty_columns()
    if session.percentiles:
        header = ["Percentile", *(f"{percent}%" for percent in session.percentiles)]
        yield PageTable(
            header, [["Result", *(numbers.amount(net, signed=True) for net in session.percentiles.values())]], "lr"
        )


def _notes(session: Session) -> list[str]:
    stakes = "the same stakes" if session.round else "one initial bet"
    notes = [f"Every round is for {stakes}, and is dealt from the same shoe."]
    if session.round and len(session.round.boxes) > 1:
        notes.append("Each box is played as if it were alone.")
    if not session.perfect_play:
        notes.append("Play is by the strategy that was given.")
    elif session.solution.split_method:
        notes.append(splits_note(session.solution))
    notes += [*_readings(session), *_precision(session), changed_rules_line(session.solution.game)]
    return [sentences(*notes)]


def _readings(session: Session) -> Iterator[str]:
    if session.cover is not None:
        what = "the most that a round can call for" if session.must_cover else "what it takes to open a round"
        yield (
            f"Ruin is being left with less than {numbers.amount(session.cover)}, {what}, at the start or by the end "
            "of some round."
        )
        if not session.must_cover:
            yield (
                "Any raise, double or split is made in full, even with money that the player lacks. With "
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
    """A bar for each result where they are few. Otherwise each spans equally many, and none straddles 0."""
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
    bars = _bars(session, _BARS_TYPED)
    labels = [f"{_net(low)} up to {_net(high)}" if high > low else _net(low) for low, high, _ in bars]
    width, tallest = max(map(len, labels)), max(bar.chance for bar in bars)
    return "\n".join(
        f"{label:>{width}}  {bar.chance:7.2%}  {'#' * round(_LONGEST_BAR * bar.chance / tallest)}".rstrip()
        for label, bar in zip(labels, bars, strict=True)
    )


def _draw(session: Session, axes: Any) -> None:
    low, high, chances = np.array(_bars(session, _BARS_DRAWN)).T
    figures, expected = _chances(session), session.mean or 0
    grouped, middles = bool(high[0] > low[0]), (low + high) / 2
    apart = float(np.diff(middles).min()) if len(middles) > 1 else 0.5
    for name, sign, colour in (("behind", -1, LOSS), ("even", 0, FAINT_INK), ("ahead", 1, GAIN)):
        if (side := np.sign(middles) == sign).any():
            if grouped and sign > 0 and figures["even"] > 5e-5:  # The first band ahead starts at 0.
                label = f"ahead or even: {numbers.percent(figures['ahead'] + figures['even'], 2)}"
            else:
                label = f"{name}: {numbers.percent(figures[name], 2)}"
            width = max(0.88 * apart, np.ptp(middles) / 200)
            axes.bar(middles[side], 100 * chances[side], width, color=colour, label=label)
    mean = f"expected: {numbers.decimal(expected, 2, signed=True)}"
    axes.axvline(float(expected), color=INK, linestyle="--", linewidth=1, label=mean)
    ruin = ""
    if session.bankroll and session.ruin is not None:
        risk = numbers.percent(session.ruin, 2)
        ruin = f". Risk of ruin on the way, with a bankroll of {numbers.amount(session.bankroll)}: {risk}"
    chance = f"Chance of each band of {apart:,.6g}" if grouped else "Chance"
    axes.set(xlabel=to_fit(f"Result, in {_money(session)}{ruin}", axes), ylabel=f"{chance}, in %")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=int(axes.figure.get_figwidth() // 2), borderaxespad=0)


def _figures(session: Session) -> dict[str, Number]:
    """By their names in CSV. An amount that was found from floats is a float."""

    def found(amount: Fraction) -> Number:
        return amount if session.exact else float(amount)

    figures: dict[str, Number | None] = {**_chances(session)}
    figures |= {"mean": session.mean, "standard_deviation": session.standard_deviation}
    figures |= {f"percentile_{percent}": found(net) for percent, net in session.percentiles.items()}
    if session.risk and session.bankroll:
        figures["bankroll"] = found(session.bankroll)
    return {name: figure for name, figure in figures.items() if figure is not None}


def _data(session: Session) -> dict[str, Any]:
    errors, exactly = session.standard_errors, (session.distribution or {}).items()
    figures = {name: numbers.estimated(figure, errors.get(name)) for name, figure in _figures(session).items()}
    return preamble(session.solution.game, session.solution.shoe) | {
        "bet": None if session.round and len(session.round.boxes[0]) > 1 else session.solution.bet,
        "round": session.round and round_data(session.round),
        "splits": session.solution.split_method,
        "run_out_bound": (session.round or session.solution).run_out_bound,
        "rounds": session.rounds,
        "bankroll": figures.get("bankroll") or numbers.json_or_null(session.bankroll),
        **{name: numbers.json_or_null(getattr(session, name)) for name in ("risk", "cover", "goal")},
        "must_cover": session.must_cover,
        "losing_run": session.losing_run,
        **{name: figures.get(name) for name in (*_CHANCES, "mean", "standard_deviation")},
        "percentiles": {str(percent): figures[f"percentile_{percent}"] for percent in session.percentiles},
        "distribution": [{"net": numbers.as_json(net), "probability": numbers.as_json(p)} for net, p in exactly]
        or None,
        "histogram": [bar._asdict() for bar in _bars(session, _BARS_DRAWN)],
        "notes": _notes(session),
    }


def _rows(session: Session) -> list[list[object]]:
    figures = _figures(session) | {f"P(net={net})": chance for net, chance in (session.distribution or {}).items()}
    figures |= {f"{name}_standard_error": error for name, error in session.standard_errors.items()}
    return [["figure", "value", "fraction"], *([name, *numbers.value_cells(each)] for name, each in figures.items())]
