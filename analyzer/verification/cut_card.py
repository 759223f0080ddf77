"""What a cut card, and play by a count, do to the mean that a log should show."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.charts.chart import Chart
from analyzer.engines.shoe.dealing.transition_table import Rulebook, rulebook
from analyzer.simulation.count_frequencies import rounds_in_a_shoe
from analyzer.simulation.long_run import long_run_of
from analyzer.simulation.simulate import simulation_of
from analyzer.solving.question import ask
from analyzer.solving.solution import Solution
from analyzer.support.errors import LogError, argument
from analyzer.verification.settings import CUT, FRESH, Expected, read_shuffle, shuffle_argument
from analyzer.verification.statistics import Mean

#: The long-run value is an estimate, and is allowed so many of its standard errors.
_STANDARD_ERRORS = 4
_USUAL_PENETRATION = Fraction(3, 4)
#: Play by indices is simulated for so many times a log's rounds, within these limits.
_TIMES_THE_LOG, _FEWEST_ROUNDS, _MOST_ROUNDS = 10, 1_000_000, 50_000_000
#: Not the usual seed, or a log from `simulate` would be held against its own rounds.
_SEED = 2**63 + 21
#: What indices can be worth beyond what they cost from a fresh shoe, with one deck. It falls as 1 / decks.
_MOST_GAIN_OF_INDICES = 0.02


class Shuffling(NamedTuple):
    """What is known of it."""

    how: str | None
    penetration: Fraction | None
    #: As a log shows it.
    rounds_in_a_shoe: float | None = None

    @classmethod
    def read(cls, shuffle: str | None, share: Fraction | None) -> "Shuffling":
        how = read_shuffle(shuffle)
        if share is not None and how == FRESH:
            raise LogError(f"{shuffle_argument(FRESH)} has no {argument('penetration')}. Leave out one of them.")
        return cls(how if share is None else CUT, share)


def at_penetration(mean: Mean, played: Solution | None, shuffling: Shuffling, seats: int) -> tuple[Mean, str]:
    """The test of the mean with the cut card's own effect in place of an allowance for any, and a note of that."""
    if shuffling.how != CUT or (played and played.shoe.infinite):
        return mean, ""
    if played is None or seats > 1 or rulebook(played.game, played.bet).is_side_bet:
        return mean, "The cut card's effect is known only for one seat that plays one way, so it is just allowed for."
    penetration, how_known = _depth(played, shuffling, seats)
    long_run = long_run_of(played, penetration, enough=mean.standard_error / _TIMES_THE_LOG)
    effect, error = long_run.ev - float(played.ev), long_run.standard_error
    allowance = _STANDARD_ERRORS * error
    if shuffling.penetration is None:  # All that another depth could give stays within the band.
        allowance = mean.allowance + abs(effect)
    note = (
        f"Dealing {float(penetration):.3g} of each shoe{how_known} moves the mean by {100 * effect:+.4f} points "
        f"(standard error {100 * error:.4f}), which is expected."
    )
    return mean._replace(expected=mean.expected + effect, allowance=allowance), note


def with_indices(
    mean: Mean, chart: Chart, shuffling: Shuffling, seats: int, book: Rulebook
) -> tuple[Mean, Expected, str]:
    """The test of the mean for play by a chart's indices, the figures of that play, and a note. They are simulated."""
    penetration, how_known = (None, "") if shuffling.how == FRESH else _depth(chart.solution, shuffling, seats)
    rounds = min(max(_TIMES_THE_LOG * mean.rounds, _FEWEST_ROUNDS), _MOST_ROUNDS) // seats
    question = ask(chart.game, chart.shoe, strategy=chart, seats=seats, penetration=penetration, plays_indices=True)
    summary = simulation_of(question, rounds, _SEED).summary
    nets = {net: count / (rounds * seats) for net, count in summary.counts.items()}
    expected = Expected.of_nets(book, summary.mean, nets, slack=_STANDARD_ERRORS / math.sqrt(rounds))
    test = mean._replace(expected=summary.mean, standard_error=math.hypot(mean.standard_error, summary.standard_error))
    if penetration is not None and shuffling.penetration is None and shuffling.rounds_in_a_shoe is None:
        test = allowing_for_indices(test, chart.shoe)
        expected = replace(expected, slack=expected.slack + most_gain_of_indices(chart.shoe))
    dealt = "a fresh shoe each round" if penetration is None else f"{float(penetration):.3g} of each shoe dealt"
    note = (
        f"Playing by the chart's indices with {dealt}{how_known} gives a mean of {summary.mean:+.4%} (simulated, "
        f"standard error {100 * summary.standard_error:.4f} points), which is expected."
    )
    return test, expected, note


def allowing_for_indices(mean: Mean, shoe: Shoe) -> Mean:
    return mean._replace(allowance=mean.allowance + most_gain_of_indices(shoe))


def most_gain_of_indices(shoe: Shoe) -> float:
    return _MOST_GAIN_OF_INDICES * len(shoe.deck) / shoe.size


def _depth(played: Solution, shuffling: Shuffling, seats: int) -> tuple[Fraction, str]:
    """The share of each shoe that is dealt, and how that is known unless the user gave it."""
    if shuffling.penetration is not None:
        return shuffling.penetration, ""
    if shuffling.rounds_in_a_shoe is None:
        return _USUAL_PENETRATION, f" (assumed; else {argument('penetration')})"
    # The last round of a shoe goes about half its length past the cut card.
    usual = rounds_in_a_shoe(played, _USUAL_PENETRATION, seats)
    share = _USUAL_PENETRATION * (shuffling.rounds_in_a_shoe - 0.5) / (usual - 0.5)
    percent = min(max(round(100 * share), 1), 100)
    return Fraction(percent, 100), f" (by its rounds; else {argument('penetration')})"
