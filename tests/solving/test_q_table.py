import csv
from fractions import Fraction
from itertools import product

import gymnasium
import numpy as np
import pytest

import analyzer
from analyzer import Shoe, StudyError
from tests.oracles.environment import Environment, observe

GYMNASIUM, NATURAL = map(analyzer.game, ("gymnasium", "gymnasium-natural"))
#: Every observation but soft 21, which a natural shares with longer hands.
HANDS = {observe(cards): cards for cards in [*product(range(2, 11), range(1, 11)), (1, 1), (10, 9, 2)]}
del HANDS[21, 1]


def assert_values(table, environment):
    for ((total, ace), cards), up in product(HANDS.items(), range(1, 11)):
        expected = [environment.stand(cards, up), environment.hit(cards, up)]
        assert table[total, up, ace] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("game", [GYMNASIUM, NATURAL], ids=lambda game: game.name)
def test_the_values_are_those_of_their_own_greedy_policy_which_is_perfect(game):
    table = analyzer.q_table(game)
    environment = Environment(lambda *state: int(table[state].argmax()), natural=game is NATURAL)
    assert_values(table, environment)
    assert analyzer.solve(game).ev == environment.ev == analyzer.solve(game, strategy=table).ev


def test_the_best_value_with_a_natural():
    assert round(analyzer.solve(NATURAL).ev, 5) == Fraction("-0.02573")


def test_it_is_indexed_as_the_environment_is():
    environment, table = gymnasium.make("Blackjack-v1"), analyzer.q_table(GYMNASIUM)
    assert table.shape == (*(space.n for space in environment.observation_space), environment.action_space.n)
    assert np.isfinite(table).sum() == 2 * 280 == table.size - np.isnan(table).sum()
    assert all(np.isfinite(table[environment.reset(seed=seed)[0]]).all() for seed in range(200))


def test_soft_21_is_the_average_over_the_hands_that_come_to_it():
    """A player who always stands has it only as a natural, which against a 6 always wins."""
    assert analyzer.q_table(GYMNASIUM, strategy=lambda seen: 0)[21, 6, 1, 0] == pytest.approx(1)
    assert Environment(lambda *_: 0).stand((1, 5, 5), 6) < analyzer.q_table(GYMNASIUM)[21, 6, 1, 0] < 1


def test_the_values_of_a_strategy():
    def mimic(total, up, ace):
        return int(total < 17)

    assert_values(analyzer.q_table(GYMNASIUM, strategy=mimic), Environment(mimic))


def test_in_a_finite_shoe_a_value_is_that_of_the_total():
    game = analyzer.game("plain-21")
    expected = analyzer.hand(game, player=16, dealer=10).actions
    assert analyzer.q_table(game)[16, 10, 0] == pytest.approx([expected["stand"], expected["hit"]])


@pytest.mark.thorough
def test_further_actions_have_their_usual_numbers():
    game, shoe = analyzer.game("blackjack", surrender="late"), Shoe.decks("inf")
    table, eights = analyzer.q_table(game, shoe), analyzer.hand(game, shoe, player="8 8", dealer=6).actions
    actions = ("stand", "hit", "double", "split", "surrender")
    assert table[16, 6, 0] == pytest.approx([eights[action] for action in actions])
    assert (table[11, 6, 0].argmax(), table[11, 6, 0, 3]) == (2, -np.inf)


@pytest.mark.parametrize("name", ["baccarat", "duel", "pontoon", "three-card-poker"])
def test_a_game_that_goes_by_more_than_the_observation_is_refused(name):
    with pytest.raises(StudyError, match="no Q-table"):
        analyzer.q_table(analyzer.game(name))


def test_a_saved_table_is_read_back_as_perfect_play(tmp_path):
    analyzer.save(table := analyzer.q_table(GYMNASIUM), path := tmp_path / "q.csv")
    header, first, *others = csv.reader(path.read_text().splitlines())
    assert (header, len(others)) == (["total", "up_card", "usable_ace", "stand", "hit"], 279)
    assert list(map(float, first)) == [4, 1, 0, *table[4, 1, 0]]
    assert analyzer.grade(GYMNASIUM, path).mistakes == ()
