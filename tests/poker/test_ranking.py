"""The order of hands against an outside evaluator, and their numbers against the published ones."""

import random
from itertools import combinations
from math import comb

import numpy as np
import pytest
from phevaluator import evaluate_cards

import analyzer
from analyzer import Deck, Ranking, Street
from analyzer.engines.poker.scoring import Hands, Scoring
from analyzer.engines.poker.sets import set_of
from tests.poker.sheets import alone, game_of

#: By the cards ranked and the cards dealt: how many hands have each name in the usual order, less five of a kind.
PUBLISHED = {
    (3, 3): [4, 44, 52, 720, 1_096, 3_744, 16_440],
    (4, 4): [13, 4, 40, 2_496, 2_816, 2_772, 2_808, 82_368, 177_408],
    (5, 5): [4, 36, 624, 3_744, 5_108, 10_200, 54_912, 123_552, 1_098_240, 1_302_540],
    (5, 6): [188, 1_656, 14_664, 165_984, 205_792, 361_620, 732_160, 2_532_816, 9_730_740, 6_612_900],
    (5, 7): [4_324, 37_260, 224_848, 3_473_184, 4_047_644, 6_180_020, 6_461_620, 31_433_400, 58_627_800, 23_294_460],
}


def distinct_strengths(hands, size):
    """Check that the two evaluators put the hands, which are of the outside one's card numbers, in the same order."""
    bits = np.array([set_of(Deck(rank + suit).cards) for rank in "23456789TJQKA" for suit in "cdhs"])
    ours = Scoring(Hands(Ranking(5), 0, (), size)).scores(bits[np.array(hands, np.int8)].sum(axis=1))
    pairs = sorted(set(zip(ours.tolist(), (-evaluate_cards(*hand) for hand in hands), strict=True)))
    assert (np.diff(pairs, axis=0) > 0).all()
    return len(pairs)


@pytest.mark.thorough
def test_all_hands_of_five_are_in_the_outside_order():
    assert distinct_strengths(list(combinations(range(52), 5)), 5) == 7_462


def test_hands_of_seven_are_in_the_outside_order():
    chance = random.Random(7)
    assert distinct_strengths([chance.sample(range(52), 7) for _ in range(20_000)], 7) > 2_000


@pytest.mark.thorough
@pytest.mark.parametrize(("ranked", "dealt"), PUBLISHED)
def test_the_numbers_of_hands_are_the_published_ones(ranked, dealt):
    names = [name for name in Ranking(ranked).order if name != "five of a kind"]
    game = game_of(alone(Ranking(ranked), {name: pays for pays, name in enumerate(names)}, Street(player=dealt)))
    chances = analyzer.solve(game).distribution
    assert [chances[pays] * comb(52, dealt) for pays in range(len(names))] == PUBLISHED[ranked, dealt]
