"""What a cut card, and play by a count, do to the mean that a log should show."""

import math
from dataclasses import replace
from fractions import Fraction

from analyzer.cards.deck import Deck
from analyzer.cards.shoe import Shoe
from analyzer.charts.chart import Chart
from analyzer.engines.bet_rules import BetRules
from analyzer.simulation.count_frequencies import rounds_in_a_shoe
from analyzer.simulation.long_run import long_run_of
from analyzer.simulation.simulate import simulation_of
from analyzer.solving.question import ask
from analyzer.solving.solution import Solution
from analyzer.support.errors import argument
from analyzer.verification.expected import STANDARD_ERRORS, Expected, most_gain_of_indices
from analyzer.verification.settings import CUT, FRESH, Shuffling
from analyzer.verification.statistics import Mean

#: The shift that is allowed in a mean and in a share for one deck's cut card, in standard deviations of one draw.
#: Both fall as 1 / decks. For blackjack's mean the true shift is about 0.001.
_MEAN_SHIFT, _SHARE_SHIFT = 0.002, 0.005
_USUAL_PENETRATION = Fraction(3, 4)
#: What is simulated should err far less than the log: play by indices takes so many times its rounds, within these
#: limits, and the cut card's effect is found to a standard error so many times smaller.
_TIMES_THE_LOG, _FEWEST_ROUNDS, _MOST_ROUNDS = 10, 1_000_000, 50_000_000
#: Not the usual seed, or a log from `simulate` would be held against its own rounds.
_SEED = 2**63 + 21


def cut_card_slack(shoe: Shoe, shuffle: str | None) -> tuple[float, float]:
    """What is allowed for a cut card of any depth: in a mean and in a share, in standard deviations of one draw."""
    decks = math.inf if shuffle == FRESH else shoe.size / len(Deck.STANDARD)
    return _MEAN_SHIFT / decks, _SHARE_SHIFT / decks


def at_penetration(
    mean: Mean, played: Solution | None, shuffling: Shuffling, seats: int, rules: BetRules
) -> tuple[Mean, str]:
    """The test of the mean, with the cut card's own effect in place of an allowance for any; and a note of that.

    `played` is the strategy that was played, or None if it is not known.
    """
    if shuffling.how != CUT or (played and played.shoe.infinite):
        return mean, ""
    if played is None or seats > 1 or rules.is_side_bet:
        return mean, "The cut card's effect is known only for one seat that plays one way, so it is just allowed for."
    penetration, how_known = _depth(played, shuffling, seats)
    long_run = long_run_of(played, penetration, enough=mean.standard_error / _TIMES_THE_LOG)
    effect, error = long_run.ev - float(played.ev), long_run.standard_error
    allowance = STANDARD_ERRORS * error
    if shuffling.penetration is None:  # Whatever another depth could give stays within the allowance.
        allowance = mean.allowance + abs(effect)
    note = (
        f"Dealing {float(penetration):.3g} of each shoe{how_known} moves the mean by {100 * effect:+.4f} points "
        f"(standard error {100 * error:.4f}), which is expected."
    )
    return mean._replace(expected=mean.expected + effect, allowance=allowance), note


def under_indices(
    mean: Mean, chart: Chart, shuffling: Shuffling, seats: int, rules: BetRules
) -> tuple[Mean, Expected, str]:
    """Simulate play by a chart's indices. Return the test of the mean against that, that play's figures, and a note."""
    penetration, how_known = (None, "") if shuffling.how == FRESH else _depth(chart.solution, shuffling, seats)
    rounds = min(max(_TIMES_THE_LOG * mean.rounds, _FEWEST_ROUNDS), _MOST_ROUNDS) // seats
    question = ask(chart.game, chart.shoe, strategy=chart, seats=seats, penetration=penetration, plays_indices=True)
    summary = simulation_of(question, rounds, _SEED).summary
    nets = {net: count / (rounds * seats) for net, count in summary.counts.items()}
    expected = Expected.of_nets(rules, summary.mean, nets, slack=STANDARD_ERRORS / math.sqrt(rounds))
    test = mean._replace(expected=summary.mean, standard_error=math.hypot(mean.standard_error, summary.standard_error))
    depth_is_assumed = penetration is not None and shuffling.penetration is None and shuffling.rounds_in_a_shoe is None
    if depth_is_assumed:
        test = allowing_for_indices(test, chart.shoe)
        expected = replace(expected, slack=expected.slack + most_gain_of_indices(chart.shoe))
    dealt = "a fresh shoe each round" if penetration is None else f"{float(penetration):.3g} of each shoe dealt"
    note = (
        f"Playing by the chart's indices with {dealt}{how_known} gives a mean of {summary.mean:+.4%} (simulated, "
        f"standard error {100 * summary.standard_error:.4f} points), which is expected."
    )
    return test, expected, note


def allowing_for_indices(mean: Mean, shoe: Shoe) -> Mean:
    """The test of the mean, widened by all that play by a count could gain."""
    return mean._replace(allowance=mean.allowance + most_gain_of_indices(shoe))


def _depth(played: Solution, shuffling: Shuffling, seats: int) -> tuple[Fraction, str]:
    """The share of each shoe that is dealt; and, unless the user gave it, words for how it is known."""
    if shuffling.penetration is not None:
        return shuffling.penetration, ""
    if shuffling.rounds_in_a_shoe is None:
        return _USUAL_PENETRATION, f" (assumed; else {argument('penetration')})"
    # The last round of a shoe goes about half its length past the cut card.
    usual = rounds_in_a_shoe(played, _USUAL_PENETRATION, seats)
    share = _USUAL_PENETRATION * (shuffling.rounds_in_a_shoe - 0.5) / (usual - 0.5)
    percent = min(max(round(100 * share), 1), 100)
    return Fraction(percent, 100), f" (by its rounds; else {argument('penetration')})"
