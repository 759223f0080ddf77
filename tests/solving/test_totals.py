"""A hand as a player types it: a total, cards run together, or a first card alone."""

from fractions import Fraction
from itertools import product

import pytest

import analyzer
from analyzer import CardError, HandError, Shoe, ShoeError
from analyzer.engines.plans import moves_of
from tests.conftest import exactly, thorough

BLACKJACK = analyzer.game("blackjack")
#: Of the cards 1 to 10 in one deck.
COPIES = dict.fromkeys(range(1, 10), 4) | {10: 16}


def test_in_an_infinite_deck_a_total_is_worth_what_any_of_its_hands_is():
    game = analyzer.game("blackjack", table="inf LS")
    for total, cards, up in [(16, "9 7", 10), ("Soft 18", "A 7", "A"), ("hard-11", "6 5", 6), ("s17", "A 6", 2)]:
        assert analyzer.hand(game, player=total, dealer=up).actions == (
            analyzer.hand(game, player=cards, dealer=up).actions
        )


def test_a_total_is_the_average_of_its_hands():
    """Only two cards may double. Under a ten they count by the chance that the dealer has no ace in the hole."""
    game = analyzer.game("blackjack", table="1D")
    hands = {(10, 3): 15 * 4, (9, 4): 16, (8, 5): 16, (7, 6): 16}
    mean = sum(ways * analyzer.hand(game, player=cards, dealer=10).actions["double"] for cards, ways in hands.items())
    assert analyzer.hand(game, player=13, dealer=10).actions["double"] == mean / sum(hands.values())


def test_a_total_counts_each_order_of_cards_that_the_chart_comes_to():
    """Hard 8 against 7, where everything lower is hit, pairs too."""
    game = analyzer.game("blackjack", table="1D SP1")
    orders = [cards for size in (2, 3, 4) for cards in product(range(2, 7), repeat=size) if sum(cards) == 8]

    def chance(cards):
        found = Fraction(1)
        for place, card in enumerate(cards):
            found *= Fraction(4 - cards[:place].count(card), 51 - place)
        return found

    mean = sum(chance(cards) * analyzer.hand(game, player=cards, dealer=7).actions["stand"] for cards in orders)
    assert analyzer.hand(game, player=8, dealer=7).actions["stand"] == mean / sum(map(chance, orders))


@pytest.mark.parametrize(
    ("table", "totals"),
    [
        ("1D H17 LS", [16]),
        thorough("2D ES", [7, 12, 15, 16, 18]),
        thorough("1D ENHC D10", [9, 11, 12, 16, 18]),
    ],
)
def test_the_best_action_is_the_charts(table, totals):
    game = analyzer.game("blackjack", table=table)
    for cell, plan in analyzer.chart(game, exact=False).cells.items():
        if (
            cell.total in totals
            and cell.pair is None
            and cell.up_card in (1, 4, 10)
            and (cell.total, cell.soft) != (12, True)
        ):
            advice = analyzer.hand(game, player=f"{cell.block} {cell.row}", dealer=cell.up_card, exact=False)
            assert (advice.best, advice.situation) == (moves_of(plan)[0], cell)


def test_first_cards_add_up_to_the_game():
    game = analyzer.game("blackjack", table="1D SP2")
    values = {card: analyzer.hand(game, player=card).ev for card in COPIES}
    assert sum(COPIES[card] * ev for card, ev in values.items()) / 52 == analyzer.solve(game).ev
    against = (analyzer.hand(game, player="A", dealer=up).ev * (COPIES[up] - (up == 1)) for up in COPIES)
    assert sum(against) / 51 == values[1]


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["duel", "spanish-21", "double-exposure", "pontoon-british"])
def test_first_cards_add_up_in_other_games(name):
    game = analyzer.game(name)
    cards = [*"A23456789", "K"]
    weights = [1] * 9 + [3 if name == "spanish-21" else 4]
    values = (analyzer.hand(game, player=card, exact=False).ev for card in cards)
    mean = sum(weight * value for weight, value in zip(weights, values, strict=True)) / sum(weights)
    assert mean == pytest.approx(analyzer.solve(game, exact=False).ev, abs=1e-12)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("A7", "A 7"), ("a 7", "A 7"), ("tt", "T T"), (88, "8 8"), ("KcTc", "Kc Tc"), ("106", "T 6"), ("22 A", "2 2 A")],
)
def test_cards_run_together(typed, meant):
    assert " ".join(map(str, analyzer.hand(BLACKJACK, player=typed, dealer=5, exact=False).cards["player"])) == meant


def test_a_number_that_could_be_a_card_says_how_it_was_read(document):
    total, card = (document(f"hand blackjack --fast --player 10 {more}") for more in ("--dealer 6", ""))
    assert (total["total"], total["best"]) == ("hard 10", "double")
    assert "read as a total" in total["notes"][0]
    assert (card["total"], card["best"], card["actions"]) == (None, None, {})
    assert "read as a first card" in card["notes"][0]
    assert document("hand blackjack --fast --player 10s --dealer 6")["best"] is None
    assert document("hand blackjack --fast --player 11 --dealer 6")["total"] == "hard 11"
    assert document("hand duel --fast --player 10 --community '5 6'")["total"] is None


def test_a_total_that_only_a_pair_makes(document):
    total, pair = (document(f"hand blackjack --player '{held}' --dealer 6") for held in ("soft 12", "AA"))
    assert exactly(total["ev"]) == exactly(pair["actions"]["split"])


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"player": "soft 9"}, HandError, "no soft 9"),
        ({"player": "hard 22"}, HandError, "no hard 22"),
        ({"player": 16, "after": "split"}, HandError, 'Give its cards, like "K 6"'),
        ({"player": 16, "tags": "hi-lo", "left": 100, "running_count": 2}, HandError, "is a total"),
        ({"player": "A", "splits": "perfect"}, HandError, "A first card alone"),
        ({"player": "A1"}, CardError, "not a card"),
        ({"player": 13, "shoe": Shoe.from_counts([0, 0, 0, 0, 0, 20, 0, 0, 0, 40])}, HandError, "cannot deal hard 13"),
        ({"player": "A", "shoe": Shoe.from_counts([0, 0, 0, 0, 0, 20, 0, 0, 0, 40])}, ShoeError, "A"),
    ],
)
def test_refusals(arguments, error, message):
    with pytest.raises(error, match=message):
        analyzer.hand(BLACKJACK, dealer=6, **arguments)
