"""Rules get a real card of each kind, and are refused if they tell the cards of a kind apart."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import permutations

import pytest

import analyzer
from analyzer import (
    Bet,
    Card,
    Choose,
    Deal,
    DealDown,
    Deck,
    Game,
    GameError,
    Hand,
    Kinds,
    Pay,
    Peek,
    Showdown,
    Situation,
    Split,
    Turn,
)  # fmt: skip
from analyzer.engines.shoe.states.unfold import unfold

PAYS = {"win": 2, "lose": -1}


def game_of(start, kinds, deck=Deck.STANDARD):
    members = {"decks": 1, "deck": deck, "bets": lambda _: [Bet("main", "Main", start, PAYS, kinds)]}
    return type("Designed", (Game,), members)()


def dealing(wins, cards=2):
    def deal(*held):
        return Deal("player", deal, *held) if len(held) < cards else Pay("win" if wins(*held) else "lose")

    return deal()


def enumerated(wins, deck, cards=2):
    results = [2 if wins(*held) else -1 for held in permutations(deck.cards, cards)]
    return Fraction(sum(results), len(results))


def picture(card):
    if card.rank == 13 and card.suit == "d":
        return "wild"
    return "picture" if card.rank > 10 else "pip"


def red(card):
    return card.suit in "dh"


def wild(card):
    return card.is_joker or card.rank == 2


@pytest.mark.parametrize("deck", [Deck.STANDARD, Deck.ITALIAN, Deck.SPANISH.with_jokers(2), Deck("Ah 2 Td J Qs Kd")])
@pytest.mark.parametrize(
    ("kinds", "wins"),
    [
        (Kinds.by(picture), lambda one, other: picture(one) != "pip" and picture(other) != "wild"),
        (Kinds.by(picture), lambda one, other: one.rank > 10 or (other.rank, other.suit) == (13, "d")),
        (Kinds.by(red), lambda one, other: red(one) == red(other)),
        (Kinds.by(wild), lambda one, other: one.rank in (0, 2) or wild(other)),
        (Kinds.VALUES, lambda one, other: one.rank == 1 or other.rank >= 10),
        (Kinds.VALUES, lambda one, other: one.high_rank == 14 and Hand.of(one, other).total > 15),
        (Kinds.VALUES.with_suits("2 T"), lambda one, other: (one.value == 2 and one.suit == "h") or other.rank > 9),
        (Kinds.RANKS, lambda one, other: one.rank == other.rank),
    ],
)
def test_rules_that_keep_to_their_kinds_match_a_plain_enumeration(deck, kinds, wins):
    assert analyzer.solve(game_of(dealing(wins), kinds, deck)).ev == enumerated(wins, deck)


def test_the_pictures_of_an_italian_deck_win_three_times_in_ten():
    start = dealing(lambda card: picture(card) != "pip", cards=1)
    assert analyzer.solve(game_of(start, Kinds.by(picture), Deck.ITALIAN)).house_edge == Fraction(1, 10)


@pytest.mark.parametrize("kinds", [Kinds.VALUES, Kinds.RANKS, Kinds.by(picture), Kinds.VALUES.with_suits("T")])
def test_every_card_that_the_rules_get_is_in_the_deck(kinds):
    got, deck = set(), Deck.SPANISH.without("Ks 2c").with_jokers(1)
    analyzer.solve(game_of(dealing(lambda card: got.add(Card(card.rank, card.suit)), cards=1), kinds, deck))
    assert got == set(deck.cards)


@pytest.mark.parametrize(
    ("kinds", "wins", "needed"),
    [
        (Kinds.VALUES, lambda one, other: one.rank == other.rank, "RANKS"),
        (Kinds.VALUES, lambda one, _: one in {Card(11), Card(12), Card(13)}, "RANKS"),
        (Kinds.VALUES, lambda one, _: str(one) in "JQK", "RANKS"),
        (Kinds.VALUES, lambda one, _: one > Card(10), "RANKS"),
        (Kinds.VALUES, lambda one, _: one == Card(13, "d"), "CARDS"),
        (Kinds.VALUES, lambda one, other: (one.rank, other.rank) == (11, 12), "RANKS"),
        (Kinds.VALUES, lambda one, other: one.rank + other.rank == 25, "RANKS"),
        (Kinds.VALUES, lambda one, _: "..........J!.."[one.rank] == "!", "RANKS"),
        (Kinds.VALUES, lambda one, other: one.high_rank > other.high_rank, "RANKS"),
        (Kinds.VALUES, lambda one, _: str(one) == "Q", "RANKS"),
        (Kinds.VALUES, lambda one, _: one == Card(12), "RANKS"),
        (Kinds.VALUES, lambda one, _: one[0] == 12, "RANKS"),
        (Kinds.RANKS, lambda one, other: one.suit == other.suit, "CARDS"),
        (Kinds.RANKS, lambda one, _: one == Card(13, "d"), "CARDS"),
        (Kinds.RANKS, lambda one, _: one in {Card(13, "d")}, "CARDS"),
        (Kinds.RANKS, lambda one, _: f"{one}" in ["Kd", "Qd"], "CARDS"),
        (Kinds.RANKS, lambda one, _: tuple(one)[1] == "h", "CARDS"),
        (Kinds.VALUES.with_suits("7"), lambda one, _: one.value == 8 and one.suit == "s", "CARDS"),
        (Kinds.by(red), lambda one, other: one.suit == other.suit, "CARDS"),
        (Kinds.by(wild), lambda one, _: one.value == 7, "VALUES"),
        (Kinds.by(wild), lambda one, _: one.is_joker, "VALUES"),
    ],
)
@pytest.mark.parametrize("deck", [Deck.STANDARD.with_jokers(1), Deck.SPANISH.with_jokers(1)])
def test_rules_that_tell_the_cards_of_a_kind_apart_are_refused(deck, kinds, wins, needed):
    with pytest.raises(GameError, match=f"kinds=Kinds.{needed}"):
        analyzer.solve(game_of(dealing(wins), kinds, deck))


@pytest.mark.parametrize("deck", [Deck.STANDARD, Deck.SPANISH])
@pytest.mark.parametrize(
    ("wins", "meant"),
    [
        (lambda one, other: one == other, lambda one, other: one.value == other.value),
        (lambda *cards: len(set(cards)) == 1, lambda one, other: one.value == other.value),
        (lambda one, other: one > other, lambda one, other: one.value > other.value),
        (lambda one, _: one == Card(10), lambda one, _: one.value == 10),
        (lambda one, other: str(one) == "T" and other.rank > 9, lambda one, other: one.value == other.value == 10),
        (lambda one, _: "A23456789T".index(str(one)) > 7, lambda one, _: one.value > 8),
    ],
)
def test_by_values_every_ten_valued_card_is_written_and_compared_as_a_ten(deck, wins, meant):
    assert analyzer.solve(game_of(dealing(wins), Kinds.VALUES, deck)).ev == enumerated(meant, deck)


def test_a_cache_in_the_rules_hides_nothing():
    start = dealing(cache(lambda one, other: one.suit == other.suit))
    for _ in range(2):
        with pytest.raises(GameError, match=r"Kinds\.CARDS"):
            analyzer.solve(game_of(start, Kinds.RANKS))


def test_under_ranks_equal_cards_are_a_pair():
    start = dealing(lambda one, other: one == other and str(one) != "2")
    assert analyzer.solve(game_of(start, Kinds.RANKS)).ev == 3 * Fraction(12, 13) * Fraction(3, 51) - 1


def test_many_cards_may_be_kept_for_the_kinds_own_key():
    start = dealing(lambda *cards: all(picture(card) == "pip" for card in cards), cards=6)
    chance = Fraction(40 * 39 * 38 * 37 * 36 * 35, 52 * 51 * 50 * 49 * 48 * 47)
    assert analyzer.solve(game_of(start, Kinds.by(picture))).ev == 3 * chance - 1


def against_the_house(beats):
    def settle(mine, his):
        return Pay("win" if beats(mine, his) else "lose", 2)

    def decide(card):
        play = Showdown(Turn("dealer", lambda his: his), settle, card)
        return Choose(Situation("Cards", str(card), "Action"), {"fold": Pay("lose"), "play": play})

    return DealDown("dealer", Deal("player", decide))


def test_a_card_may_name_a_cell_and_be_the_outcome_of_the_house():
    start = against_the_house(lambda mine, his: min(mine.rank, 10) > min(his.rank, 10))
    by_values, by_cards = (analyzer.solve(game_of(start, kinds, Deck.ITALIAN)) for kinds in (Kinds.VALUES, Kinds.CARDS))
    assert by_values.ev == by_cards.ev


def test_a_settlement_is_held_to_the_kinds_too():
    with pytest.raises(GameError, match=r"Kinds\.RANKS"):
        analyzer.solve(game_of(against_the_house(lambda mine, his: mine.rank > his.rank), Kinds.VALUES))


def peeking(*cards):
    return DealDown("dealer", Peek("it", "dealer", cards, Pay("win"), Pay("lose")))


@pytest.mark.parametrize(
    ("kinds", "cards", "deck", "chance"),
    [
        (Kinds.VALUES, [Card(10)], Deck.STANDARD, Fraction(4, 13)),
        (Kinds.VALUES, [Card(10)], Deck.SPANISH, Fraction(1, 4)),
        (Kinds.VALUES, [Card(11), Card(12), Card(13)], Deck.ITALIAN, Fraction(3, 10)),
        (Kinds.RANKS, [Card(10)], Deck.STANDARD, Fraction(1, 13)),
        (Kinds.by(picture), [Card(13, "d")], Deck.ITALIAN, Fraction(1, 40)),
    ],
)
def test_a_peek_finds_what_it_names(kinds, cards, deck, chance):
    assert analyzer.solve(game_of(peeking(*cards), kinds, deck)).ev == 3 * chance - 1


@pytest.mark.parametrize(
    ("kinds", "card", "needed"),
    [(Kinds.VALUES, Card(13), "RANKS"), (Kinds.RANKS, Card(1, "s"), "CARDS"), (Kinds.by(wild), Card(1), "RANKS")],
)
def test_a_peek_for_part_of_a_kind_is_refused(kinds, card, needed):
    with pytest.raises(GameError, match=f"Kinds.{needed}"):
        analyzer.solve(game_of(peeking(card), kinds))


def splitting(split):
    def hand(first, second):
        return Pay("win" if second.value > 8 else "lose")

    def decide(first, second):
        if first.value != 10 or second.value != 10:
            return Pay("lose")
        actions = {"stand": Pay("lose"), "split": split(first, lambda card: Deal("player", hand, card))}
        return Choose(Situation("Pairs", "T", "Action"), actions)

    return Deal("player", lambda first: Deal("player", decide, first))


def test_a_split_goes_by_kind_in_a_deck_with_no_tens():
    by_kind = splitting(lambda card, start: Split(card, start(card), start(card), 3))
    by_value = splitting(lambda card, start: Split(card, start(card), start(card), 3, again=start))
    # A hand whose second card is a picture is split again, so two hands at most can win.
    values = {analyzer.solve(game_of(each, Kinds.VALUES, Deck.SPANISH)).ev for each in (by_kind, by_value)}
    assert values == {analyzer.solve(game_of(by_value, Kinds.RANKS, Deck.SPANISH)).ev}


def test_a_split_of_part_of_a_kind_is_refused():
    kings = splitting(lambda card, start: Split(Card(13), start(card), start(card), 3))
    with pytest.raises(GameError, match=r"Kinds\.RANKS"):
        analyzer.solve(game_of(kings, Kinds.VALUES))


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["duel", "baccarat", "blackjack", "pontoon"])
def test_built_in_rules_pass_the_check_that_they_are_spared(name):
    game = analyzer.game(name)
    for bet in game.chosen_bets("all"):
        assert len(unfold(replace(bet, has_user_rules=True)).states) == len(unfold(bet).states)
