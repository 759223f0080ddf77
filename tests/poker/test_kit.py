"""Casino games written with the poker kit, against their published edges; and a designer's slips."""

import pickle
from dataclasses import replace

import pytest

import analyzer
from analyzer import (
    Check,
    Deck,
    Draw,
    Fold,
    GameError,
    Line,
    PokerSheet,
    Pull,
    Raise,
    Ranking,
    RuleError,
    SideBet,
    Street,
    Wager,
)  # fmt: skip
from tests.conftest import EXAMPLES
from tests.poker.sheets import FOUR, PLAY, against, alone, game_of, street

QUADS, FIVES = "four of a kind", "five of a kind"
BLIND = {"royal flush": 500, "straight flush": 50, QUADS: 10, "full house": 3, "flush": "3:2", "straight": 1}
BAD_BEAT = {"straight flush": 500, QUADS: 50, "full house": 10, "flush": 8, "straight": 5}
ACES_UP = {QUADS: 50, "straight flush": 40, "three of a kind": 8, "flush": 5, "straight": 4, "two pair": 3}
ROYALS = {Line("royal flush", natural=True): 800, Line("wild royal", "royal flush", natural=False): 25}


def machine(pays, **more):
    return game_of(alone(Ranking(), pays, street(5), Draw(), machine=True, **more))


def crazy_4_poker():
    return analyzer.game(EXAMPLES / "crazy_4_poker.py")


def four_card_poker():
    sheet = PokerSheet(
        ranking=FOUR,
        stages=[Street(player=5, dealer=5, dealer_up=1, actions=[Fold(), Raise(1), Raise(3)])],
        ties="win",
        wagers=[Wager("ante"), Wager("play", stake=0)],
        bonus={QUADS: 25, "straight flush": 20, "three of a kind": 2},
        side_bets=[SideBet("aces-up", "Aces Up", {**ACES_UP, Line("pair", of="A"): 1}, player=5)],
    )
    return game_of(sheet)


def heads_up_holdem():
    sheet = PokerSheet(
        stages=[
            Street(player=2, dealer=2, actions=[Check(), Raise(3, final=True)]),
            Street(community=3, actions=[Check(), Raise(2, final=True)]),
            Street(community=2, actions=PLAY),
        ],
        qualifier="pair",
        wagers=[Wager(unqualified="pushes"), Wager("odds", BLIND, wins=0, bad_beat=BAD_BEAT), Wager("play", stake=0)],
    )
    return game_of(sheet)


def dj_wild():
    blind = {
        Line("five wilds", holding="2 2 2 2 joker"): 1000, "royal flush": 50, FIVES: 10, "straight flush": 9, QUADS: 4,
        "full house": 3, "flush": 2, "straight": 1,
    }  # fmt: skip
    sheet = PokerSheet(
        wild="2",
        ranking=Ranking(5, ["royal flush", FIVES, *Ranking().order[2:]]),
        stages=[Street(player=5, dealer=5, actions=[Fold(), Raise(2)])],
        wagers=[Wager("ante"), Wager("blind", blind, wins=0), Wager("play", stake=0)],
    )
    return game_of(sheet, Deck.STANDARD.with_jokers(1))


def deuces_wild_bonus():
    pays = {
        **ROYALS, Line("deuces and an ace", holding="2 2 2 2 A"): 400, Line("four deuces", holding="2 2 2 2"): 200,
        Line("five aces", FIVES, of="A"): 80, Line("five low", FIVES, of="3 4 5"): 40, FIVES: 20, "straight flush": 9,
        QUADS: 4, "full house": 4, "flush": 3, "straight": 1, "three of a kind": 1,
    }  # fmt: skip
    return machine(pays, wild="2")


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("make", "bet", "edge"),
    [
        (crazy_4_poker, "main", "3.42%"),
        (crazy_4_poker, "queens-up", "6.78%"),
        (four_card_poker, "main", "2.79%"),
        (four_card_poker, "aces-up", "3.89%"),
        (heads_up_holdem, "main", "2.36%"),
        (dj_wild, "main", "3.47%"),
        (deuces_wild_bonus, "main", "0.55%"),
    ],
)
def test_a_casino_game_has_its_published_edge(make, bet, edge):
    assert f"{float(analyzer.solve(make(), bet=bet).house_edge):.2%}" == edge


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: machine({"flsh": 5}), "'flsh' is no hand here.*flush"),
        (lambda: machine({"flush": 5}, qualifier="Q"), "for a dealer's hand"),
        (lambda: machine({"flush": 5}, wild="deuce of cups"), "wild cannot be"),
        (lambda: alone(Ranking(3), {"full house": 5}, street(3)), "'full house' is no hand here"),
        (lambda: alone(Ranking(), {"flush": 5}), "deals no cards"),
        (lambda: alone(Ranking(), {"flush": 5}, street(3)), "3 cards for a hand of 5"),
        (lambda: alone(Ranking(), {"flush": 5}, street(5, actions=[Raise(1, on="play")])), "no wager"),
        (lambda: analyzer.solve(game_of(alone(FOUR, {"flush": 5}, street(4, actions=[Pull(2)])))), "take back more"),
        (lambda: Street(player=2, actions=[Fold]), "list of Fold"),
        (lambda: Street(actions=[Raise(1), Raise(1)]), "two actions called 'bet 1'"),
        (lambda: Wager(unqualified="push"), "pushes"),
        (lambda: Ranking(3, ["pair", "three of a kind"]), "best first"),
        (lambda: against(FOUR, {}, street(5, down=5, actions=PLAY), Draw()), "too large"),
    ],
)
def test_a_slip_is_named(make, cause):
    with pytest.raises(GameError, match=cause):
        make()


@pytest.mark.parametrize("stage", [street(4, 3, 4), street(3, 4, 3), street(7, down=7)])
def test_a_game_that_is_too_large_is_refused(stage):
    with pytest.raises(GameError, match="too large: it has about"):
        analyzer.solve(game_of(PokerSheet(stages=[stage], wagers=[Wager()])))


def test_a_game_file_is_pickled_with_its_changes():
    game = crazy_4_poker().with_rules(qualifies_with="A", **{"main.flush": 4})
    words = " ".join(pickle.loads(pickle.dumps(game)).describe())
    assert "A high or better" in words
    assert "flush 4:1, straight 1:1" in words


def test_a_variant_refuses_the_option_that_it_overrides():
    class KingHigh(type(analyzer.game("three-card-poker"))):
        def sheet(self):
            return replace(super().sheet(), qualifier="K")

    assert "qualifies with K high" in " ".join(KingHigh().describe())
    with pytest.raises(RuleError, match="qualifies_with"):
        KingHigh(qualifies_with="J")


def test_a_variant_that_adds_a_line_keeps_the_option_of_another():
    class FourAces(type(analyzer.game("jacks-or-better"))):
        def sheet(self):
            sheet = super().sheet()
            pays = {**dict(sheet.wagers[0].pays), Line("four aces", QUADS, of="A"): 80}
            return replace(sheet, wagers=[Wager("bet", pays)])

    assert "pair (Q-Q or better) 1" in " ".join(FourAces(lowest_pair="Q").describe())
