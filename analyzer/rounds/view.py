"""What `solve --wager` and `--stakes` add: a whole round, in money."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from analyzer.output import numbers
from analyzer.output.about import (
    boxes_data,
    run_out_note,
    stakes_in_words,
)
from analyzer.output.page import PageTable, Part
from analyzer.support.numbers import Number

if TYPE_CHECKING:
    from analyzer.rounds.round import Round
    from analyzer.rounds.variance import Correlation

#: A page gives no more nets than this. JSON and CSV give them all.
_MOST_NETS_SHOWN = 60
_LABELS = {
    "ev": "Expected value",
    "ev_seeing_up_cards": "Expected value, using the other up cards",
    "average_stake": "Average stake",
    "variance": "Variance",
    "standard_deviation": "Standard deviation",
    "win": "Chance to win",
    "push": "Chance to push",
    "lose": "Chance to lose",
}


def round_title(round_: "Round") -> str:
    if not round_.boxes:
        return f"A round with stakes of {', '.join(map(numbers.amount, round_.stakes))}, in money"
    return f"A round with {stakes_in_words(round_.boxes)}, in money"


def round_parts(round_: "Round", *, fractions: bool) -> Iterator[Part]:
    def cells(
        number: Number, error: float | None, show: Callable[[Number], str] = numbers.decimal, *, signed: bool = False
    ) -> list[str]:
        shown = numbers.decimal(number, signed=True) if signed else show(number)
        return [shown, numbers.fraction(number, however_long=fractions), show(error) if error else ""]

    def figure_cells(name: str) -> list[str]:
        if name in ("win", "push", "lose"):
            return cells(*figures[name], numbers.percent)
        return cells(*figures[name], signed=name.startswith("ev"))

    figures, chance_of_net = _figures(round_), partial(numbers.decimal, places=8)
    rows = [[label, *figure_cells(name)] for name, label in _LABELS.items() if name in figures]
    yield PageTable(["Figure", "Value", "Exactly", "Standard error"], rows, "lrlr").without_empty_columns()
    if round_.correlations:
        rows = [
            [
                _pair_in_words(each),
                "" if each.correlation is None else numbers.decimal(each.correlation, signed=True),
                *cells(each.covariance, each.standard_error, signed=True),
            ]
            for each in round_.correlations
        ]
        header = ["Per unit of each stake", "Correlation", "Covariance", "Exactly", "Standard error"]
        yield PageTable(header, rows, "lrrlr").without_empty_columns()
    if len(round_.distribution) > _MOST_NETS_SHOWN:
        yield f"The round has {len(round_.distribution):,} different nets. JSON and CSV give the chance of each."
    elif round_.distribution:
        rows = [
            [numbers.amount(net, signed=True), *cells(chance, _error(round_, net), chance_of_net)]
            for net, chance in round_.distribution.items()
        ]
        yield PageTable(["Net", "Probability", "Exactly", "Standard error"], rows, "rrlr").without_empty_columns()
    yield from round_notes(round_)


def round_notes(round_: "Round") -> list[str]:
    notes = ["Each box has its own cards, and is played as if it were alone."] if len(round_.boxes) > 1 else []
    if simulation := round_.simulation:
        figures = "chances" if simulation.variance_error is None else "variance and the chances"
        notes.append(
            f"The round's {figures} are not exact: what is too costly to count is simulated ({simulation.rounds:,} "
            f"rounds, seed {simulation.seed})."
        )
    if round_.run_out_bound is not None:
        notes.append(run_out_note(round_.run_out_bound, "the round's figures"))
    return notes


def round_data(round_: "Round") -> dict[str, Any]:
    figures, simulation = _figures(round_), round_.simulation
    return {
        "stakes": list(map(numbers.as_json, round_.stakes)),
        "boxes": boxes_data(round_.boxes),
        **{name: numbers.estimated(*figures[name]) if name in figures else None for name in _LABELS},
        "correlations": list(map(_correlation_data, round_.correlations)),
        "distribution": [chance_data(net, chance, _error(round_, net)) for net, chance in round_.distribution.items()],
        "simulation": simulation and {"rounds": simulation.rounds, "seed": simulation.seed},
        "run_out_bound": round_.run_out_bound,
        "notes": round_notes(round_),
    }


def round_rows(round_: "Round") -> list[list[object]]:
    figures = _figures(round_)
    for each in round_.correlations:
        figures[f"covariance({_pair_in_words(each)})"] = each.covariance, each.standard_error
        if each.correlation is not None:
            figures[f"correlation({_pair_in_words(each)})"] = each.correlation, _correlation_error(each)
    figures |= {f"P(net={net})": (chance, _error(round_, net)) for net, chance in round_.distribution.items()}
    return [
        ["round", name, *numbers.value_cells(number), numbers.error_note(error) if error else ""]
        for name, (number, error) in figures.items()
    ]


def _figures(round_: "Round") -> dict[str, tuple[Number, float | None]]:
    """Those that it has, each with its standard error if it is simulated."""
    error, deviation = round_.simulation and round_.simulation.variance_error, round_.standard_deviation
    figures: dict[str, tuple[Number | None, float | None]] = {
        "ev": (round_.ev, None),
        "variance": (round_.variance, error),
        "ev_seeing_up_cards": (round_.ev_seeing_up_cards, None),
        "average_stake": (round_.average_stake, None),
        "standard_deviation": (deviation, error and deviation and error / (2 * deviation)),
    }
    for name, sign in {"win": 1, "push": 0, "lose": -1}.items() if round_.distribution else ():
        nets = [net for net in round_.distribution if (net > 0) - (net < 0) == sign]
        zero = 0 * next(iter(round_.distribution.values()))
        errors = [error for net in nets if (error := _error(round_, net)) is not None]
        # The chances of two nets err in opposite ways, so this is an upper bound.
        bound = sum(error**2 for error in errors) ** 0.5 if errors else None
        figures[name] = sum((round_.distribution[net] for net in nets), zero), bound
    return {name: (number, error) for name, (number, error) in figures.items() if number is not None}


def _error(round_: "Round", net: Fraction) -> float | None:
    errors = round_.simulation.standard_errors if round_.simulation else {}
    return errors.get(net, 0.0) if errors else None


def chance_data(net: Fraction, chance: Number, error: float | None) -> dict[str, Any]:
    """The error stands beside the probability too, as it does in a bet's distribution."""
    entry = {"net": numbers.as_json(net), "probability": numbers.estimated(chance, error)}
    return entry if error is None else entry | {"standard_error": error}


def _pair_in_words(pair: "Correlation") -> str:
    first, second = pair.bets
    return f"{first} and {second}" if pair.same_box else f"{first} and another box's {second}"


def _correlation_error(pair: "Correlation") -> float | None:
    if pair.standard_error is None or pair.correlation is None or not pair.covariance:
        return None
    return pair.standard_error * pair.correlation / float(pair.covariance)


def _correlation_data(pair: "Correlation") -> dict[str, Any]:
    return {
        "bets": list(pair.bets),
        "same_box": pair.same_box,
        "covariance": numbers.estimated(pair.covariance, pair.standard_error),
        "correlation": None
        if pair.correlation is None
        else numbers.estimated(pair.correlation, _correlation_error(pair)),
    }
