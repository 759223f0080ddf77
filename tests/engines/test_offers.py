"""Offers that the built-in games do not make: after a peek, several in a row, and in place of a loss."""

from fractions import Fraction

import pytest

import analyzer
from analyzer import Card, Deal, DealDown, Offer, Pay, Peek, Shoe, Showdown, Turn
from tests.engines.test_engine import CELL, game_of

PAYTABLE = {"side": 3, "win": 1, "half": Fraction(-1, 2), "lose": -1}
ONE_DECK = Shoe.decks(1)


def his_card(settle):
    return Showdown(Turn("dealer", lambda card: card.value), settle)


def main(his):
    return Pay("win" if his <= 4 else "lose")


def side(his):
    return Pay("side" if his <= 3 else "lose")


def after_a_peek(offer):
    """Only a nine plays, against one of the 35 other cards that are not tens."""
    peek = Peek("ten", "dealer", (Card(10),), Pay("lose"), offer)
    return game_of(DealDown("dealer", Deal("player", lambda card: peek if card.value == 9 else Pay("lose"))), PAYTABLE)


@pytest.mark.parametrize("exact", [True, False])
def test_a_wager_that_the_peek_has_made_good_is_taken(exact):
    both = his_card(lambda his: main(his) + side(his))
    game = after_a_peek(Offer("side", CELL, both, his_card(main), his_card(side)))
    hand, wager = Fraction(16 - 19, 35), Fraction(3 * 12 - 23, 35)
    plays = Fraction(4, 52) * Fraction(35, 51)
    assert analyzer.solve(game, ONE_DECK, exact=exact).ev == pytest.approx(plays * (hand + wager) - (1 - plays))
    assert analyzer.hand(game, ONE_DECK, player=9, exact=exact).insurance == pytest.approx(wager)


def test_an_offer_after_the_peek_is_valued_given_the_peek():
    advice = analyzer.hand(after_a_peek(Offer("quit", CELL, Pay("half"), his_card(main))), ONE_DECK, player=9)
    assert advice.actions == {"stand": Fraction(16 - 19, 35), "quit": Fraction(-1, 2)}
    assert "without that assumption" not in " ".join(advice.assumptions)
    page = advice._repr_html_()
    assert ("Before play goes on" in page, "Before the peek" in page) == (True, False)


@pytest.mark.parametrize(("first", "second", "best"), [(3, 2, "first"), (2, 3, "second"), (3, 1, "first")])
def test_the_better_of_two_offers_is_best(first, second, best):
    offers = Offer("first", CELL, Pay("win", first), Offer("second", CELL, Pay("win", second), Pay("win")))
    advice = analyzer.hand(game_of(Deal("player", lambda _: offers), PAYTABLE), player=9)
    assert (advice.best, advice.before_peek[best]) == (best, 3)


def test_a_hand_is_not_over_while_an_offer_is_open():
    game = game_of(Deal("player", lambda _: Offer("play", CELL, Pay("win"), Pay("lose"))), PAYTABLE)
    assert analyzer.hand(game, player=9).best == "play"
