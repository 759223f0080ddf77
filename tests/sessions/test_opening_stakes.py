"""A player is out once he cannot place a round's opening stakes."""

from collections import Counter
from fractions import Fraction

import pytest

import analyzer
from tests.sessions.test_session import BACCARAT, BANKER, PLAYER, TIE

ONE_BET = {Fraction(19, 20): BANKER, -1: PLAYER, 0: TIE}
TWO_BETS = {Fraction(15, 4): BANKER, -6: PLAYER, 8: TIE}


def played(one_round, stakes, rounds, bankroll, goal=None):
    """The chances of ruin and of the goal, from the chance of each holding."""
    held, ruin, reached = {Fraction(bankroll): 1}, 0, 0
    for _ in range(rounds):
        after = Counter()
        for money, p in held.items():
            for net, q in one_round.items():
                if money + net < stakes:
                    ruin += p * q
                elif goal and money + net >= bankroll + goal:
                    reached += p * q
                else:
                    after[money + net] += p * q
        held = after
    return ruin, reached


@pytest.mark.one_quick_case
@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(
    ("wager", "one_round", "stakes", "unit"),
    [(None, ONE_BET, 1, Fraction(1, 20)), ({"banker": 5, "tie": 1}, TWO_BETS, 6, Fraction(1, 4))],
)
def test_against_a_plain_recursion(wager, one_round, stakes, unit, exact):
    given = analyzer.session(BACCARAT, 12, wager=wager, bankroll=2 * stakes, goal=3, exact=exact)
    assert given.ruin == pytest.approx(played(one_round, stakes, 12, 2 * stakes)[0], abs=1e-12)
    assert given.goal_chance == pytest.approx(played(one_round, stakes, 12, 2 * stakes, 3)[1], abs=1e-12)
    least = analyzer.session(BACCARAT, 12, wager=wager, ruin="20%", exact=exact).bankroll
    assert played(one_round, stakes, 12, least)[0] <= 0.2 < played(one_round, stakes, 12, least - unit)[0]


def test_with_no_end():
    one_round = {net: float(chance) for net, chance in ONE_BET.items()}
    found = analyzer.session(BACCARAT, bankroll=2, goal=2)
    assert found.goal_chance == pytest.approx(played(one_round, 1, 200, 2, 2)[1], abs=1e-10)


@pytest.mark.thorough
def test_too_little_for_the_first_round(command):
    found = analyzer.session(analyzer.game("duel"), 3, stakes="2,3", bankroll=4.5, goal=1, exact=False)
    assert (found.cover, found.ruin, found.goal_chance) == (5, 1, 0)
    said = " ".join(command("session baccarat --bankroll 2").out.split())
    assert "less than 1, what it takes to open a round" in said
