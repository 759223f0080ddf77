"""The long run of a bet that goes by suits, whose remainders are valued as a mean over their suits."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

import analyzer
from analyzer import Kinds, Shoe
from analyzer.solving.solution import solved_of


@pytest.mark.thorough
def test_a_remainder_is_worth_the_mean_over_its_suits():
    game, shoe = analyzer.game("spanish-21", max_hands=1), Shoe.decks(1)
    solution = analyzer.solve(game, shoe, exact=False)
    solved, kinds, shoe = solved_of(solution), game.bet().partition, solution.shoe
    remainders = [shoe.without([f"7{suit}" for suit in suits]) for suits in combinations("cdhs", 2)]
    values = analyzer.solve_many(game, [each.counts(Kinds.CARDS) for each in remainders], strategy=solution)
    shoes = solved.engine.dealing.whole_shoes(solved, Fraction(1, 2))
    assert shoes.values(np.array([remainders[0].counts(kinds)])) == pytest.approx([values.mean()], abs=1e-12)
    assert np.ptp(values) > 1e-6
