"""Poker's stacked deals: a plain simulator passes them, and fails them once it has a bug."""

import pytest

import analyzer
from analyzer.rules.steps import Pay
from tests.poker.croupier import Croupier

#: By game: the seat of each card from the top of the deck.
ORDERS = {
    "jacks-or-better": "ppppp", "three-card-poker": "pppddd", "let-it-ride": "pppcc", "mississippi-stud": "ppccc",
    "deuces-wild": "ppppp", "caribbean-stud": "pppppddddd", "casino-holdem": "ppcccddcc",
    "ultimate-holdem": "ppddccccc",
}  # fmt: skip
RANKING = ["no wheel", "wraps", "wrong pay"]
SHOWDOWN = [*RANKING, "high wheel", "no kickers", "ties lose", "strict dealer"]
BUGS = {
    "jacks-or-better": [*RANKING, "low pair", "keeps the first"],
    "three-card-poker": [*SHOWDOWN, "lax dealer"],
    "let-it-ride": [*RANKING, "low pair"],
    "mississippi-stud": [*RANKING, "low pair"],
    "deuces-wild": [*RANKING, "wild royal"],
    "caribbean-stud": [*SHOWDOWN, "lax dealer", "no fifth card"],
    "casino-holdem": [*SHOWDOWN, "lax dealer", "no fifth card"],
    "ultimate-holdem": [*SHOWDOWN, "no fifth card"],
}


def net_of(name, vector, bug=""):
    deck, seats = map(str, vector.deck), {}
    for seat in ORDERS[name]:
        seats.setdefault({"p": "player", "c": "community", "d": "dealer"}[seat], []).append(next(deck))
    actions = " ".join(vector.actions).split()
    held = [card for card in seats["player"] if card in actions]
    held = seats["player"][: len(held)] if bug == "keeps the first" else held
    if set(ORDERS[name]) == {"p"}:
        seats["final"] = held + [next(deck) for _ in range(5 - len(held))]
    return Croupier(bug).net(name, seats, actions)


@pytest.mark.one_quick_case
@pytest.mark.parametrize("name", BUGS)
def test_a_right_simulator_passes_and_each_bug_is_caught(name):
    game = analyzer.game(name)
    vectors = analyzer.vectors(game)
    assert analyzer.check_vectors(game, lambda vector: net_of(name, vector)) == len(vectors) < 200
    assert [bug for bug in BUGS[name] if all(net_of(name, each, bug) == each.net for each in vectors)] == []


@pytest.mark.one_quick_case
@pytest.mark.parametrize("name", [*ORDERS, "double-double-bonus", "joker-poker"])
def test_every_settlement_of_the_best_play_has_a_vector_of_distinct_cards(name):
    game = analyzer.game(name)
    vectors = analyzer.vectors(game)
    settlements = {str(Pay.of(each.parts)) for each in analyzer.solve(game).settlements}
    assert settlements <= {each.settlement for each in vectors}
    assert all(len(set(each.deck)) == len(each.deck) for each in vectors)


def test_every_hold_has_a_vector():
    vectors = analyzer.vectors(analyzer.game("jacks-or-better"))
    assert len({tuple(str(card) in each.actions[0] for card in each.deck[:5]) for each in vectors}) == 32


@pytest.mark.one_quick_case
@pytest.mark.parametrize("bet", ["pair-plus", "six-card-bonus"])
def test_a_side_bets_vectors(bet):
    def play(vector):
        return Croupier().net(bet, {seat: list(map(str, cards)) for seat, cards in vector.stacks.items()}, [])

    assert analyzer.check_vectors(analyzer.game("three-card-poker"), play, bet=bet) > 10
