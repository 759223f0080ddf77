"""Sessions whose results lie very far apart are answered, or refused with the limit."""

from fractions import Fraction
from itertools import accumulate, product
from math import comb, prod

import numpy as np
import pytest

import analyzer
from analyzer import Shoe, StudyError
from analyzer.sessions.distribution import Trip, session_distribution
from tests.conftest import thorough

JACKPOT = analyzer.game("baccarat", tie_pays=1_000_000)


@pytest.mark.thorough
def test_a_payout_of_a_million_against_the_binomial():
    found = analyzer.session(JACKPOT, 300, Shoe.decks(1), bet="tie", bankroll=20, goal=1_500_000, exact=False)
    tie = float(found.solution.win)
    # One tie puts ruin out of reach, and two reach the goal.
    assert found.ruin == pytest.approx((1 - tie) ** 20, abs=1e-12)
    goal = sum((1 - tie) ** before * tie * (1 - (1 - tie) ** (299 - before)) for before in range(20))
    assert found.goal_chance == pytest.approx(goal, abs=1e-12)


def test_a_goal_with_no_bankroll_against_the_binomial():
    found = analyzer.session(JACKPOT, 300, Shoe.decks(1), bet="tie", goal=30_500_000, exact=False)
    tie = float(found.solution.win)
    chances = [comb(300, ties) * tie**ties * (1 - tie) ** (300 - ties) for ties in range(301)]
    assert found.goal_chance == pytest.approx(sum(chances[31:]), abs=1e-12)
    assert found.behind == pytest.approx(chances[0], rel=1e-9, abs=0)
    median = next(ties for ties, total in enumerate(accumulate(chances)) if total >= 0.5)
    assert found.percentiles[50] == median * 1_000_001 - 300


def test_results_far_apart_against_every_session():
    one_round = {-10_000_019: 0.3, -7: 0.3, 1: 0.25, 30_000_001: 0.15}
    sessions = [(list(accumulate(nets)), prod(map(one_round.get, nets))) for nets in product(one_round, repeat=6)]

    def ruin(bankroll):
        return sum(chance for sums, chance in sessions if min(sums) <= -bankroll)

    question = Trip(6, risk=Fraction(1, 5), goal=Fraction(20_000_000))
    found = session_distribution({Fraction(net): p for net, p in one_round.items()}, 1.0, question)
    assert ruin(found.bankroll) <= 0.2 < ruin(found.bankroll - 1)
    assert found.ruin == pytest.approx(ruin(found.bankroll))
    ends = [(next((at for at in sums if not -found.bankroll < at < 20_000_000), 0), p) for sums, p in sessions]
    assert found.goal_chance == pytest.approx(sum(chance for end, chance in ends if end > 0))
    assert found.end.ahead == pytest.approx(sum(chance for sums, chance in sessions if sums[-1] > 0))


@pytest.mark.parametrize(
    "asked",
    [
        thorough({"rounds": 100_000, "wager": {"tie": 1, "banker": 1000}, "bankroll": 20_000}),
        {"rounds": 1_000_000, "bet": "tie", "goal": 10**10},
        {"bet": "tie", "ruin": "5%", "goal": 10**7},
    ],
)
def test_a_refusal_states_its_limit(asked):
    with pytest.raises(StudyError, match=r"past the limit of \d+(,000)+ "):
        analyzer.session(JACKPOT, shoe=Shoe.decks(1), exact=False, **asked)


def test_a_jackpot_in_a_long_session_against_convolving_the_other_rounds():
    """After a jackpot the player is ahead for good, so only sessions without one can be behind or ruined."""
    rounds, jackpot, others = 1500, 1e-4, np.array([0.1, 0.4, 0.1, 0.3, 0, 0.1 - 1e-4])
    one_round = {Fraction(net): p for net, p in enumerate(others, -2) if p} | {Fraction(3_000_001): jackpot}
    free, held, ruin = np.ones(1), np.eye(1, 200, 199)[0], 0.0
    for _ in range(rounds):
        free, held = np.convolve(free, others), np.convolve(held, others)
        ruin, held = ruin + held[:2].sum(), held[2:]
    found = session_distribution(one_round, 300.0, Trip(rounds, bankroll=Fraction(200)))
    assert found.ruin == pytest.approx(ruin, abs=1e-10)
    assert found.end.behind == pytest.approx(free[: 2 * rounds].sum(), abs=1e-12)
    assert found.end.even == pytest.approx(free[2 * rounds], abs=1e-12)
    nets, chances = found.end.outcomes
    assert nets @ chances == pytest.approx(rounds * sum(net * p for net, p in one_round.items()), rel=1e-9)
