"""A wrong call gets an error that names the right one, and a lack of memory gets one of ours."""

import inspect
import pickle
import re

import numpy as np
import pytest

import analyzer
from analyzer import AnalyzerError, CallError, Card, Game, Hand, OutOfMemoryError, Shoe

GAME = analyzer.game("baccarat")
WRONG = {
    "Shoe(6)": "Shoe.decks(n)",
    "Shoe()": "Shoe.decks(n)",
    "Shoe(decks=6)": "Shoe.decks(n)",
    "Shoe('4,4,4,4,4,4,4,4,4,16')": "Shoe.from_counts(counts)",
    "Shoe([4] * 13, seen='K')": ".without(cards)",
    "Shoe.from_counts(np.int64(6))": "a list of 10 counts",
    "Shoe.decks(1).counts(13)": "Kinds.RANKS",
    "Shoe.decks(1).without(Card('Ks'))": "just 'Ks'",
    "Game('duel')": "analyzer.game(name)",
    "analyzer.game('duel', {'qualifies_at': 12})": "game(name, /, *, table=None, **rules)",
    "GAME.with_rules({'tie_pays': 9})": "with_rules(**rules)",
    "analyzer.solve(GAME, decks=6)": "shoe=Shoe.decks(n)",
    "analyzer.solve(GAME, fast=True)": "exact=False",
    "analyzer.solve(GAME, exact='no')": "True or False",
    "analyzer.solve(GAME, None, 'tie')": "solve(game, shoe=None, *, bet=None",
    "analyzer.simulate(GAME)": "simulate(game, rounds,",
    "analyzer.simulate(GAME, 5, progress=True)": "a function",
    "analyzer.save('game.json', GAME)": "a file's path",
    "analyzer.verify(GAME, [1], columns=['net'])": "a dict",
    "analyzer.verify_totals(GAME, counts=[45, 44, 9])": "a dict",
    "analyzer.solve_many(GAME, np.full(13, 4))": "a list of 10 counts",
    "analyzer.Amount('lots', '')": "Give a number",
}


@pytest.mark.parametrize("call", WRONG)
def test_a_wrong_call_names_the_right_one(call):
    names = {"analyzer": analyzer, "np": np, "GAME": GAME, "Shoe": Shoe, "Card": Card, "Game": Game}
    with pytest.raises(AnalyzerError, match=re.escape(WRONG[call])):
        eval(call, names)


@pytest.mark.parametrize("name", [name for name in analyzer.__all__ if inspect.isfunction(getattr(analyzer, name))])
def test_every_function_checks_its_call(name):
    function = getattr(analyzer, name)
    with pytest.raises(CallError, match=rf"Call it as {name}\(") as raised:
        function(*range(9))
    assert isinstance(raised.value, TypeError)
    assert pickle.loads(pickle.dumps(function)) is function


def test_a_hand_takes_cards_as_text():
    assert Hand.of("A 6") == Hand.of("A", 6) == Hand().add("A").add(Card(6)) == Hand(17, True, 2)


def test_a_lack_of_memory_is_one_of_our_errors(command, monkeypatch):
    def fail(*_, **__):
        raise MemoryError

    simulation = analyzer.simulate(GAME, 5)
    monkeypatch.setattr("analyzer.sessions.session.session_distribution", fail)
    monkeypatch.setattr("analyzer.simulation.simulate.add_up", fail)
    for work in (lambda: analyzer.session(GAME, 5), lambda: simulation.summary):
        with pytest.raises(OutOfMemoryError, match="not enough memory") as raised:
            work()
        assert isinstance(raised.value, MemoryError)
    status, _, err = command("session baccarat --rounds 5 --fast")
    assert (status, "not enough memory" in err, "--fast" in err) == (2, True, False)
