"""Sessions of poker games, against a plain walk that goes round by round."""

import numpy as np
import pytest

import analyzer
from analyzer.solving.solution import solved_of


def walk(distribution, rounds, start, out_below, goal):
    """The chances of each sum below the goal, and of reaching the goal, for a player who is not out."""
    chances, reached = np.zeros(goal), 0.0
    chances[start] = 1
    lowest = int(min(distribution))
    step = np.bincount([int(net) - lowest for net in distribution], list(map(float, distribution.values())))
    for _ in range(rounds):
        after = np.convolve(chances, step)[-lowest:]
        chances, reached = after[:goal], reached + after[goal:].sum()
        chances[:out_below] = 0
    return chances, reached


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("name", "stakes", "cover"),
    [("let-it-ride", [1], 3), ("jacks-or-better", [1], 1), ("jacks-or-better", [1] * 10, 10)],
)
def test_ruin_and_a_goal(name, stakes, cover):
    session = analyzer.session(analyzer.game(name), 150, stakes=stakes, bankroll=60, goal=1000)
    one_round, never_out = session.round.distribution, 60 + 150 * cover
    assert session.cover == cover
    left, reached = walk(one_round, 150, 60, cover, never_out)
    assert session.ruin == pytest.approx(1 - left.sum() - reached, abs=1e-9)
    assert session.goal_chance == pytest.approx(walk(one_round, 150, 60, cover, 1060)[1], abs=1e-9)
    left, _ = walk(one_round, 150, 150 * cover, 0, 300 * cover + 1)
    assert session.behind == pytest.approx(left[: 150 * cover].sum(), abs=1e-9)


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("name", "wager", "opening", "most"),
    [
        ("three-card-poker", {"main": 5, "pair-plus": 1}, 6, 11),
        ("let-it-ride", None, 3, 3),
        ("mississippi-stud", None, 1, 10),
        ("ultimate-holdem", {"main": 5, "trips": 1}, 11, 31),
    ],
)
def test_what_a_player_must_hold(name, wager, opening, most):
    for must_cover, cover in [(False, opening), (True, most)]:
        session = analyzer.session(analyzer.game(name), 1, wager=wager, bankroll=cover - 0.5, must_cover=must_cover)
        assert (session.cover, session.ruin) == (cover, 1)


def test_let_it_ride_can_stake_and_lose_three_bets():
    assert solved_of(analyzer.solve(analyzer.game("let-it-ride"))).extremes == (3, 3, 3000)
