"""A game's logs are read by the roles of its actions and seats, whatever it calls them."""

import pytest

import analyzer
from tests.rules.test_renamed import renamed_source

USUAL = [
    {"player": "T 6 4", "house": "T 8", "moves": "H S", "result": "win", "net": 1},
    {"player": "5 6 T", "house": "6 T T", "moves": "doubled", "result": "dealer bust", "net": 2},
    {"player": "8 T | 8 9", "house": "7 T", "moves": "P S | S", "result": "win | push", "net": 1},
    {"player": "T 6", "house": "T 9", "moves": "R", "result": "surrendered", "net": -0.5},
    {"player": "T T", "house": "A T", "moves": "insure", "result": "lose", "net": 0},
]
OWN = [
    {"player": "T 6 4", "fenn": "T 8", "actions": "jink vell", "result": "player", "net": 1},
    {"player": "T 7", "fenn": "T 8", "actions": "vell", "result": "fenn wins", "net": -1},
    {"player": "T 6", "fenn": "T 9", "actions": "wob", "result": "wob", "net": -0.5},
]


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    path = tmp_path_factory.mktemp("renamed") / "copy.py"
    path.write_text(renamed_source(declares_roles=True))
    return analyzer.game(path, max_hands=2, surrender="late")


@pytest.mark.thorough
@pytest.mark.parametrize("log", [USUAL, OWN], ids=["the usual words", "its own"])
def test_a_sound_log_passes(game, log):
    result = analyzer.verify(game, log, diagnose=False)
    assert (result.verdict, result.checked) == ("consistent", ("cards", "actions", "winners", "payouts"))


@pytest.mark.thorough
def test_the_fields_that_go_with_an_action_are_there(game):
    assert {"insurance", "doubled", "split_hands"} <= analyzer.verify(game, OWN).layout.fields.keys()


def test_the_house_may_be_named_by_its_role(game):
    assert analyzer.verify(game, USUAL, columns={"dealer": "house"}).layout.fields["fenn"] == ("house",)


def test_a_fault_gives_the_total_of_the_hand(game):
    log = [*OWN, {"player": "T 7", "fenn": "T 6", "actions": "vell", "result": "player", "net": 1}]
    (fault,) = analyzer.verify(game, log, diagnose=False).faults
    assert "The fenn should have had another card on T 6 (hard 16)." in fault.message
