import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analyzer import AnalyzerError, Card, CardError, Hand, Kinds, Shoe, ShoeError
from analyzer.cards.notation import format_cards, parse_cards


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("T 10 k Ks K♠ King", "T T K Ks Ks K"),
        ("a,2,  j ;q", "A 2 J Q"),
        ("king of spades, Ace of Hearts", "Ks Ah"),
        ("10♥\ufe0f ♣7 ST h10 K ♦", "Th 7c Ts Th Kd"),
        ("['5', '6']", "5 6"),
        ("5\u00a06", "5 6"),
        ([1, "K", np.int64(10), Card(5, "d")], "A K T 5d"),
        ("", ""),
    ],
)
def test_cards_as_people_type_them(typed, meant):
    assert format_cards(parse_cards(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("Kng", "'king'"),
        ("AK", "'A K'"),
        ("Kx", "'K'"),
        ("11", "ace or a jack"),
        ("16", 'a total, give its cards, like "10 6"'),
        ("kings", "'king'"),
        (2.5, "not a card"),
        ({"K": -3}, "from 0 to 1,000 copies"),
    ],
)
def test_an_unknown_card_gets_the_nearest(typed, hint):
    with pytest.raises(CardError, match=hint):
        parse_cards(typed)


@given(st.text() | st.text("0123456789AKQJTsh♠, -.ofin"))
def test_any_text_gives_cards_and_shoes_or_a_refusal(text):
    for read, kind in ((parse_cards, tuple), (Shoe.from_counts, Shoe), (Shoe.decks, Shoe)):
        try:
            result = read(text)
        except AnalyzerError:
            continue
        assert isinstance(result, kind)


@pytest.mark.parametrize(("cards", "total"), [("9 2 A 7 A", "hard 20"), ("A T A", "hard 12"), ("A A", "soft 12")])
def test_totals(cards, total):
    assert str(Hand.of(*parse_cards(cards))) == total


def test_the_three_layouts_of_a_shoe_agree():
    for counts in ("8,8,8,8,8,8,8,8,8,32", [8] * 13, np.full(52, 2.0), "[8, 8, 8, 8, 8, 8, 8, 8, 8, 32]"):
        shoe = Shoe.from_counts(counts).without("K♠ 5")
        assert shoe.counts() == (8, 8, 8, 8, 7, 8, 8, 8, 8, 31)
        assert (shoe.size, shoe.deck_count) == (102, 2)


def test_a_shoe_knows_only_what_it_was_told():
    assert Shoe.decks(1).without("Ks").kinds is Kinds.CARDS
    assert Shoe.decks(1).without("K").counts(Kinds.RANKS) == (*[4] * 12, 3)
    assert Shoe.decks(1).without("T T T T T").kinds is Kinds.VALUES
    assert Shoe.decks(math.inf).without("A A A A A").counts() == Shoe.decks(1).counts()
    with pytest.raises(ShoeError, match="ten counts"):
        Shoe.from_counts([4] * 9 + [16]).counts(Kinds.RANKS)


@pytest.mark.parametrize("seen", ["K K K K K", "Ks 5 Ks", "A " * 5, "T " * 17, "T " * 13 + "K K Q Q"])
def test_more_of_a_card_than_the_shoe_holds(seen):
    with pytest.raises(ShoeError, match="holds"):
        Shoe.decks(1).without(seen)


def test_a_mapping_counts_its_cards():
    shoe = Shoe.decks(1)
    assert shoe.without({"K": 3, "5": 1, "A": 0}) == shoe.without("K K K 5")
