"""The output of `solve_round`, which `solve --wager` and `--stakes` add to their own: a whole round, in money."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from analyzer.output import numbers
from analyzer.output.about import boxes_data, floats_note, preamble_without_game, run_out_note, stakes_in_words
from analyzer.output.page import PageTable, Part, View
from analyzer.output.sections import Figure, Section, distribution_section, figure_section, joined
from analyzer.rounds.round import Round
from analyzer.rounds.variance import Correlation
from analyzer.solving.solution import chance_of_sign
from analyzer.solving.view import CSV_HEADER
from analyzer.support.numbers import DUST

#: A page gives no more nets than this. JSON and CSV give them all.
_MOST_NETS_SHOWN = 60
MULTI_PLAY = "The lines share one deal and one hold, and each draws from its own copy of the cards left."


def round_view(round_: Round) -> View:
    """A round on its own, which does not know its game."""
    is_in_floats = not isinstance(round_.ev, Fraction)
    # Where the shoe may run out, the round's own notes say that it is not exact.
    note = floats_note(exact=False) if is_in_floats and round_.run_out_bound is None else ""
    return joined(preamble_without_game(), CSV_HEADER, round_section(round_), note).view(round_title(round_))


def round_title(round_: Round) -> str:
    if not round_.boxes:
        return f"A round with stakes of {', '.join(map(numbers.amount, round_.stakes))}, in money"
    return f"A round with {stakes_in_words(round_.boxes)}, in money"


def round_section(round_: Round, *, fractions: bool = False) -> Section:
    simulation, notes = round_.simulation, list(_notes(round_))
    errors = simulation.standard_errors if simulation else {}
    nets = distribution_section(round_.distribution, errors, fractions=fractions)
    if len(round_.distribution) > _MOST_NETS_SHOWN:
        too_many = f"The round has {len(round_.distribution):,} different nets. JSON and CSV give the chance of each."
        nets = replace(nets, parts=lambda: [too_many])
    means = ("ev", "ev_seeing_up_cards", "average_stake")
    section = joined(
        {"stakes": list(map(numbers.as_json, round_.stakes)), "boxes": boxes_data(round_.boxes)},
        figure_section(_figures(round_, errors), first=means, fractions=fractions),
        _correlations_section(round_, fractions),
        nets,
        *notes,
        {
            "simulation": simulation and {"rounds": simulation.rounds, "seed": simulation.seed},
            "run_out_bound": round_.run_out_bound,
            "notes": notes,
        },
    )
    return section.labelled("round").under("round")


def _figures(round_: Round, errors: Mapping[Fraction, float]) -> list[Figure]:
    """`errors` are the standard errors of the nets' chances, and are empty unless those are simulated."""

    def chance(name: str, sign: int) -> Figure:
        nets = [net for net in round_.distribution if (net > 0) - (net < 0) == sign]
        # The chances of two nets err in opposite ways, so this is an upper bound.
        error = math.sqrt(sum(errors.get(net, 0.0) ** 2 for net in nets)) if errors and nets else None
        total = chance_of_sign(round_.distribution, sign) if round_.distribution else None
        return Figure(name, f"Chance to {name}", total, numbers.percent, error)

    variance_error, deviation = round_.simulation and round_.simulation.variance_error, round_.standard_deviation
    deviation_error = variance_error and deviation and variance_error / (2 * deviation)
    seeing = round_.ev_seeing_up_cards
    return [
        Figure("ev", "Expected value", round_.ev, numbers.signed),
        Figure("variance", "Variance", round_.variance, standard_error=variance_error),
        Figure("ev_seeing_up_cards", "Expected value, using the other up cards", seeing, numbers.signed),
        Figure("average_stake", "Average stake", round_.average_stake),
        Figure("standard_deviation", "Standard deviation", deviation, standard_error=deviation_error),
        chance("win", 1),
        chance("push", 0),
        chance("lose", -1),
    ]


def _correlations_section(round_: Round, fractions: bool) -> Section:
    pairs = [(pair, *_pair_figures(pair)) for pair in round_.correlations]

    def table() -> Iterator[Part]:
        rows = []
        for _, covariance, correlation in pairs:
            label, *cells = covariance.cells(fractions)
            rows.append([label, "" if correlation.value is None else numbers.signed(correlation.value), *cells])
        if rows:
            header = ["Per unit of each stake", "Correlation", "Covariance", "Exactly", "Standard error"]
            yield PageTable(header, rows, "lrrlr").without_empty_columns()

    entries = [
        {
            "bets": list(pair.bets),
            "same_box": pair.same_box,
            "covariance": covariance.data(),
            "correlation": correlation.data(),
        }
        for pair, covariance, correlation in pairs
    ]
    rows = figure_section([figure for _, *figures in pairs for figure in figures]).rows
    return Section(table, lambda: {"correlations": entries}, rows)


def _pair_figures(pair: Correlation) -> tuple[Figure, Figure]:
    """The covariance of two bets, and their correlation."""
    first, second = pair.bets
    name = f"{first} and {second}" if pair.same_box else f"{first} and another box's {second}"
    error, correlation_error = pair.standard_error, None
    if error is not None and pair.correlation is not None and pair.covariance:
        correlation_error = error * pair.correlation / float(pair.covariance)
    return (
        Figure(f"covariance({name})", name, pair.covariance, numbers.signed, error, show_error=numbers.decimal),
        Figure(f"correlation({name})", "", pair.correlation, standard_error=correlation_error),
    )


def _notes(round_: Round) -> Iterator[str]:
    if len(round_.boxes) > 1:
        yield MULTI_PLAY if round_.is_multi_play else "Each box has its own cards, and is played as if it were alone."
    has_floats = any(isinstance(chance, float) for chance in round_.distribution.values())
    if has_floats and isinstance(round_.variance, Fraction) and not round_.simulation:
        yield f"The round's chances are not exact: they are calculated in floats, leaving out any below {DUST:g}."
    if simulation := round_.simulation:
        figures = "chances" if simulation.variance_error is None else "variance and the chances"
        yield (
            f"The round's {figures} are not exact: what is too costly to count is simulated ({simulation.rounds:,} "
            f"rounds, seed {simulation.seed})."
        )
    if round_.run_out_bound is not None:
        yield run_out_note(round_.run_out_bound, "the round's figures")
