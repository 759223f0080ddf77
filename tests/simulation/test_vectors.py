from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import analyzer
from tests.conftest import example, thorough
from tests.oracles import simulator

QUICK_GAMES = ("blackjack", "baccarat")
GAMES = [name if name in QUICK_GAMES else thorough(name) for name in simulator.GAMES]
PLANTED = [
    (game, fault) if game in QUICK_GAMES and place < 2 else thorough(game, fault)
    for game, faults in simulator.FAULTS.items()
    for place, fault in enumerate(faults)
]


def run_vectors(name, fault=None):
    def play(vector):
        stacks, actions = {seat: iter(cards) for seat, cards in vector.stacks.items()}, list(vector.actions)

        def choose(allowed, total):
            return actions.pop(0) if actions[:1] and actions[0] in allowed else {"decline": "decline"}[allowed[0]]

        return simulator.GAMES[name](lambda seat: next(stacks[seat]).value, choose, fault)[1]

    return analyzer.check_vectors(analyzer.game(name), play)


@pytest.mark.parametrize("name", GAMES)
def test_a_correct_simulator_passes(name):
    assert run_vectors(name) < 2000


@pytest.mark.parametrize(("name", "fault"), PLANTED)
def test_a_planted_fault_is_caught(name, fault):
    with pytest.raises(AssertionError, match="vectors fail"):
        run_vectors(name, fault)


@pytest.mark.parametrize("name", ["blackjack", thorough("pontoon"), "baccarat"])
def test_vectors_deal_from_one_deck_too(name):
    def play(vector):
        deck, actions = iter(vector.deck), list(vector.actions)

        def choose(allowed, total):
            return actions.pop(0) if actions[:1] and actions[0] in allowed else "decline"

        return simulator.GAMES[name](lambda seat: next(deck).value, choose)[1]

    assert analyzer.check_vectors(analyzer.game(name), play) > 100


def test_a_game_from_outside_has_a_vector_for_each_net():
    assert {vector.net for vector in analyzer.vectors(example("war").CasinoWar())} == {1, -1, -2, Fraction(-1, 2)}


@pytest.mark.parametrize("number", [Decimal, np.float32, float, Fraction])
def test_a_net_may_be_any_kind_of_number(number):
    def paying(banker_pays):
        def play(vector):
            player, banker = (sum(card.value for card in vector.cards[seat]) % 10 for seat in ("player", "banker"))
            return number(banker_pays if banker > player else "-1" if player > banker else "0")

        return play

    assert analyzer.check_vectors(analyzer.game("baccarat"), paying("0.95")) > 100
    with pytest.raises(AssertionError, match=r"nets \+0.9500001, and should net \+0.95:"):
        analyzer.check_vectors(analyzer.game("baccarat"), paying("0.9500001"))
