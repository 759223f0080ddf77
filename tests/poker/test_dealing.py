"""Random rounds of poker games, settled again by a plain simulator."""

from itertools import groupby

import numpy as np
import pytest

import analyzer
from analyzer import Deck
from analyzer.engines import engine_for
from analyzer.engines.dealing import Conditions
from analyzer.support.errors import RunOutError, StudyError
from tests.poker.croupier import Croupier
from tests.poker.sheets import SHEETS, game_of, short_deck

TABLE_GAMES = [
    "three-card-poker",
    "let-it-ride",
    "mississippi-stud",
    "caribbean-stud",
    "casino-holdem",
    "ultimate-holdem",
]


def rounds_of(simulation):
    """Each round's rows, with their cells split into words."""
    rows = (dict(zip(simulation.fields, map(str.split, row), strict=True)) for row in simulation.rows())
    return [list(boxes) for _, boxes in groupby(rows, lambda row: row["round"])]


@pytest.mark.one_quick_case
@pytest.mark.parametrize("name", TABLE_GAMES)
def test_boxes_have_their_own_cards_and_are_paid_by_the_rules(name):
    for boxes in rounds_of(analyzer.simulate(analyzer.game(name), 150, stakes=[1, 2, 5])):
        (shared,) = {(*box.get("community", ()), *box.get("dealer", ())) for box in boxes}
        cards = [*shared, *(card for box in boxes for card in box["player"])]
        assert len(set(cards)) == len(cards)
        for box, stake in zip(boxes, [1, 2, 5], strict=True):
            assert float(*box["net"]) == stake * Croupier().net(name, box, box["actions"])
            assert " ".join(box["hand"]) == Croupier().best(box["player"] + box.get("community", []))[2]


@pytest.mark.one_quick_case
@pytest.mark.parametrize("name", ["jacks-or-better", "deuces-wild"])
def test_lines_share_the_best_hold_and_draw_apart(name):
    game, rounds_that_differ = analyzer.game(name), 0
    simulation = analyzer.simulate(game, 30, seats=10)
    assert simulation.fields == ("round", "seat", "shoe", "player", "held", "final", "hand", "stake", "net")
    for lines in rounds_of(simulation):
        ((dealt, held),) = {(tuple(line["player"]), tuple(line["held"])) for line in lines}
        values = analyzer.hand(game, player=" ".join(dealt)).actions
        assert values[f"hold {' '.join(held)}" if held else "discard all"] == max(values.values())
        rounds_that_differ += len({tuple(line["final"]) for line in lines}) > 1
        for line in lines:
            assert (len(set(line["final"])), set(line["final"]) & set(dealt)) == (5, set(held))
            assert float(*line["net"]) == Croupier().net(name, line, [])
    assert rounds_that_differ > 20


@pytest.mark.thorough
def test_side_bets_are_paid_on_the_same_cards():
    wager = {"main": 5, "pair-plus": 2, "six-card-bonus": 1}
    for boxes in rounds_of(analyzer.simulate(analyzer.game("three-card-poker"), 300, wager=wager, seats=2)):
        for box in boxes:
            for bet, stake in wager.items():
                net = Croupier().net("three-card-poker" if bet == "main" else bet, box, box["actions"])
                assert float(*box[f"{bet}_net"]) == stake * net


@pytest.mark.one_quick_case
@pytest.mark.parametrize("name", [*TABLE_GAMES, "double-double-bonus", "deuces-wild", "joker-poker"])
def test_each_net_comes_as_often_as_it_should(name):
    simulation = analyzer.simulate(analyzer.game(name), 300_000, seed=3)
    counts, chances = simulation.summary.counts, simulation.solution.distribution
    assert set(counts) <= set(map(float, chances))
    for net, chance in chances.items():
        assert abs(counts.get(float(net), 0) - 300_000 * chance) < 4.5 * (300_000 * chance) ** 0.5 + 2


def test_the_batch_size_changes_no_card():
    game = analyzer.game("three-card-poker")
    engine = engine_for(game)
    dealer = engine.dealing.dealer(engine.solve(game.shoe, exact=True), Conditions(7))

    def cards(batch):
        batches = list(dealer.deal(np.random.default_rng(1), 3_000, batch, for_log=True))
        seats = ("player", "dealer")
        return [[card for dealt in batches for card in dealt.played.cards[seat].numbers.tolist()] for seat in seats]

    assert cards(3_000) == cards(701)


def test_seen_cards_are_not_dealt_and_too_few_are_refused():
    game = analyzer.game("three-card-poker")
    shoe = game.shoe.without([rank + suit for rank in "23456789" for suit in "cdhs"])
    rounds = rounds_of(analyzer.simulate(game, 50, shoe))
    assert {card[0] for (box,) in rounds for card in box["player"] + box["dealer"]} == set("TJQKA")
    with pytest.raises(RunOutError, match="6 boxes need 21 cards, and the deck has 20"):
        rounds_of(analyzer.simulate(game, 1, shoe, seats=6))


def test_a_cut_card_and_a_count_are_refused():
    with pytest.raises(StudyError, match="cannot go by a count"):
        analyzer.simulate(analyzer.game("three-card-poker"), 1, tags="hi-lo")
    with pytest.raises(StudyError, match="cannot deal to a cut card"):
        rounds_of(analyzer.simulate(analyzer.game("three-card-poker"), 1, penetration=0.5))


@pytest.mark.one_quick_case
@pytest.mark.parametrize("name", SHEETS)
def test_any_sheet_is_dealt_logged_and_stacked(name):
    size, sheet = SHEETS[name]
    game = game_of(sheet, Deck(short_deck(size, 1)))
    simulation = analyzer.simulate(game, 20_000)
    assert simulation.summary.mean == pytest.approx(simulation.ev, abs=4.5 * simulation.summary.standard_error)
    assert len(rounds_of(analyzer.simulate(game, 20))) == 20
    assert {each.net for each in analyzer.vectors(game)} >= set(simulation.solution.distribution)
