"""A simulation's errors allow for the large payouts that it was too short to meet."""

import math

import pytest

import analyzer
from tests.conftest import thorough
from tests.rounds.test_error_bars import INFINITE, STAKES, aces_game, exact_round, jackpot_alone, moments


@pytest.mark.parametrize("seed", [0, *map(thorough, range(1, 4))])
@pytest.mark.parametrize("wanted", [3, 4, 6])
def test_a_summary(wanted, seed):
    alone = analyzer.simulate(jackpot_alone(wanted), 20_000, INFINITE, seed=seed)
    assert abs(alone.summary.mean - alone.ev) <= 4 * alone.summary.standard_error
    assert abs(alone.round.variance - alone.solution.variance) <= 4 * alone.round.variance_error
    mean, variance = moments(exact_round("dealer", wanted))
    boxes = analyzer.simulate(
        aces_game("dealer", wanted), 20_000, INFINITE, seed=seed, stakes=STAKES, wager={"aces": 1}
    )
    assert abs(boxes.summary.mean - mean) <= 4 * boxes.summary.standard_error
    assert abs(boxes.round.variance - variance) <= 4 * boxes.round.variance_error


def test_a_jackpot_that_is_never_met_gives_the_exact_error():
    bet = analyzer.report(jackpot_alone(6), INFINITE, rounds=2000).bets["aces"]
    assert bet.sample.mean < 0 < bet.solution.ev
    assert bet.sample.mean_error == pytest.approx(bet.solution.standard_deviation / math.sqrt(2000), rel=1e-3)


@pytest.mark.parametrize("seed", [0, thorough(1), thorough(2)])
def test_winnings_by_a_count(seed):
    """Each shoe is dealt one round, so the value is that of a fresh shoe."""
    found = analyzer.simulate(
        jackpot_alone(5), 20_000, analyzer.Shoe.decks(8), seed=seed, tags="hi-lo", penetration=0.002
    )
    winnings, errors = found.winnings, found.winnings.standard_errors
    assert abs(winnings.win_per_100 - 100 * found.ev) <= 4 * errors["win_per_100"]
    assert abs(winnings.standard_deviation - found.solution.standard_deviation) <= 4 * errors["standard_deviation"]
    (row,) = found.by_true_count.rows()
    assert abs(row.ev - found.ev) <= 4 * row.standard_error
