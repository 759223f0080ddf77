"""Splitting with perfect memory, against brute force and published values."""

from collections import Counter
from fractions import Fraction
from functools import cache, partial

import pytest

import analyzer
from analyzer import (
    Bet,
    Choose,
    Deal,
    DealDown,
    Game,
    GameError,
    HandError,
    Kinds,
    Pay,
    RunOutError,
    Shoe,
    Showdown,
    Situation,
    Split,
    StudyError,
    Turn,
)
from analyzer.cards.notation import parse_cards
from analyzer.engines.shoe.splits.perfect import levels
from tests.conftest import shoe_of, thorough
from tests.oracles import dealing, family
from tests.oracles.remembering import remembering

perfect_hand = partial(analyzer.hand, splits="perfect")
EIGHTS = [1, 3, 3, *[8] * 5, *[10] * 11]
ACES = [*[1] * 5, 6, 6, *[10] * 12]
LOW = [1, *[2] * 4, 6, 6, *[10] * 11]
SEVENS = "6s 7s 7s 7s 7h 8s 8h " + "Kc " * 11
PAIRS = "Ac 4c 4c 4c 8c 8c 8c " + "Kc " * 12
PLAIN = {
    "spanish-21": family.Spanish21,
    "free-bet": family.FreeBet,
    "double-exposure": family.DoubleExposure,
    "pontoon-british": family.BritishPontoon,
}


def check(game, shoe, expected, **question):
    advice = perfect_hand(game, shoe, **question)
    assert advice.actions == expected
    assert all(isinstance(value, Fraction) for value in advice.actions.values())
    assert expected[advice.best] == max(expected.values())
    assert advice.splits == "perfect"
    in_floats = perfect_hand(game, shoe, exact=False, **question).actions
    assert in_floats == pytest.approx(expected, abs=1e-13)
    assert all(isinstance(value, float) for value in in_floats.values())


def brute_force(game, cards):
    return remembering(dealing.Pontoon if "pontoon" in game.name else dealing.Blackjack)(cards, game.rules)


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("name", "cards", "pair", "up", "rules"),
    [
        thorough("blackjack", EIGHTS, 8, 10, {"max_hands": 2, "surrender": "late"}),
        thorough("blackjack", EIGHTS, 8, 1, {"max_hands": 3, "dealer_hits_soft_17": True}),
        thorough("blackjack", EIGHTS, 8, 10, {"max_hands": 3, "peek": False}),
        ("blackjack", EIGHTS, 10, 3, {"max_hands": 3, "double_after_split": False}),
        ("blackjack", ACES, 1, 6, {"resplit_aces": True}),
        ("blackjack", LOW, 2, 6, {"max_hands": 2, "charlie": 5, "double_on": "9-11"}),
        ("pontoon-prague", LOW, 2, 10, {"max_hands": 2, "original_bet_only": True}),
        thorough("blackjack", EIGHTS, 8, 10, {}),
        thorough("blackjack", ACES, 1, 10, {"max_hands": 3, "resplit_aces": True, "hit_split_aces": True}),
        thorough("pontoon-prague", EIGHTS, 8, 1, {"max_hands": 3}),
    ],
    ids=str,
)
def test_a_pair_is_worth_what_dealing_every_hand_gives(name, cards, pair, up, rules):
    game = analyzer.game(name, **rules)
    expected = brute_force(game, cards).values(up, dealing.Hand((pair, pair)))
    written = {1: "A"}.get
    check(game, shoe_of(cards), expected, player=f"{written(pair, pair)} " * 2, dealer=str(written(up, up)))


@pytest.mark.parametrize(
    ("name", "cards", "player", "dealer", "hands"),
    [
        thorough("spanish-21", SEVENS, "7s 7h", "Kc", 2),
        thorough("spanish-21", SEVENS, "7h 7s", "7s", 3),
        thorough("spanish-21", PAIRS, "4c 4c", "Ac", 2),
        ("free-bet", PAIRS, "8c 8c", "Kc", 3),
        thorough("free-bet", PAIRS, "4c 4c", "8c", 2),
        thorough("double-exposure", PAIRS, "8c 8c", "Kc Kc", 3),
        thorough("double-exposure", PAIRS, "4c 4c", "Kc 4c", 3),
        ("pontoon-british", PAIRS, "8c 8c", "", 2),
        thorough("pontoon-british", PAIRS, "4c 4c", "", 3),
    ],
)
def test_the_rest_of_the_family(name, cards, player, dealer, hands):
    def plain(text):
        return tuple((card.value, card.suit if name == "spanish-21" else "") for card in parse_cards(text))

    held = Counter(parse_cards(cards))
    shoe = Shoe.from_counts([held[card] for card in Kinds.CARDS.cards])
    expected = remembering(PLAIN[name])(plain(cards), max_hands=hands).values(plain(dealer), family.Hand(plain(player)))
    check(analyzer.game(name, max_hands=hands), shoe, expected, player=player, dealer=dealer)


@pytest.mark.parametrize(("drawn", "splits"), [thorough((3,), 1), thorough((8,), 1), ((8,), 2), ((1, 3), 1)])
def test_a_first_hand_is_played_for_the_whole_split(drawn, splits):
    game = analyzer.game("blackjack", max_hands=3)
    plain, unseen = brute_force(game, EIGHTS), Counter(EIGHTS) - Counter([10, 8, *[8] * splits, *drawn])
    hand = dealing.Hand(tuple(sorted((8, *drawn))), split=True)
    now = dealing.Round(tuple(sorted(unseen.elements())), 10, None, False, (), hand, (8, splits))
    values = plain.round_values(now, tuple(plain.choices(now)))
    expected = {action.removesuffix(" again"): value for action, value in values.items()}
    player = " ".join("A" if card == 1 else str(card) for card in (8, *drawn))
    check(game, shoe_of(EIGHTS), expected, player=player, dealer="T", after=["split"] * splits)


def test_an_early_surrender_is_weighed_against_the_perfect_split():
    game = analyzer.game("blackjack", max_hands=2, surrender="early")
    advice = perfect_hand(game, shoe_of(EIGHTS), player="8 8", dealer="T")
    after_peek = brute_force(game, EIGHTS).values(10, dealing.Hand((8, 8)))
    blackjack = Fraction(EIGHTS.count(1), len(EIGHTS) - 3)
    playing_on = (1 - blackjack) * max(after_peek.values()) - blackjack
    assert advice.before_peek == {"play on": playing_on, "surrender": Fraction(-1, 2)}
    assert advice.actions == {**after_peek, "surrender": Fraction(-1, 2)}
    assert advice.best == ("surrender" if playing_on < Fraction(-1, 2) else max(after_peek, key=after_peek.get))


@pytest.mark.parametrize(
    ("decks", "pair", "up", "hands", "value"),
    [
        (1, "2 2", "6", 2, 0.283765862822014),
        thorough(1, "3 3", "7", 2, -0.054015144604157),
        (6, "8 8", "T", 2, -0.483151866962561),
        thorough(1, "2 2", "6", 3, 0.306784367026967),
    ],
)
@pytest.mark.parametrize("exact", [True, False])
def test_the_values_of_another_program(decks, pair, up, hands, value, exact):
    """Those for two hands are from `blackjack_split` of possibly-wrong/blackjack, given no dealer's blackjack."""
    game = analyzer.game("blackjack", max_hands=hands)
    advice = perfect_hand(game, Shoe.decks(decks), player=pair, dealer=up, exact=exact)
    assert advice.actions["split"] == pytest.approx(value, abs=2e-15)


@pytest.mark.thorough
def test_memory_is_worth_nothing_in_an_infinite_deck():
    def split(value, pair, hands):
        game = analyzer.game("blackjack", max_hands=hands)
        return value(game, Shoe.decks("inf"), player=pair, dealer="6").actions["split"]

    def by_cdp1(*arguments, **cards):
        return analyzer.hand(*arguments, splits="cdp1", **cards)

    assert split(perfect_hand, "8 8", 4) == split(by_cdp1, "8 8", 4)
    assert split(perfect_hand, "T T", 4) == split(by_cdp1, "T T", 2) > split(by_cdp1, "T T", 4)


def test_whole_numbers_settle_every_call_that_floats_leave_open(monkeypatch):
    game = analyzer.game("blackjack", max_hands=2)
    expected = brute_force(game, LOW).values(10, dealing.Hand((2, 2)))
    monkeypatch.setattr(levels.Levels, "_float_error", lambda self: 0.5)
    assert perfect_hand(game, shoe_of(LOW), player="2 2", dealer="T").actions == expected


class HighCard(Game):
    """Each hand draws one card, and is then staked at 1 or 3 to beat the dealer's. The player may burn a card first."""

    decks = 1

    def bets(self):
        return [Bet("main", "Main bet", Deal("player", self.first), {"win": 1, "lose": -1}, Kinds.RANKS)]

    def first(self, card):
        return Deal("player", lambda second: self.start(card) if second == card else Pay("lose"))

    def start(self, card):
        hand = Deal("player", self.stake)
        split = Split(card, hand, hand, 3)
        actions = {"fold": Pay("lose"), "divide": split, "burn": Deal("player", lambda _: split)}
        return Choose(Situation("Start", str(card), "Move"), actions)

    def stake(self, card):
        house = Deal("dealer", rank_of)
        actions = {name: Showdown(house, settle, card.rank, stake) for name, stake in (("call", 1), ("raise", 3))}
        return Choose(Situation("Hands", str(card), "Move"), actions)


def rank_of(card):
    return card.rank


def settle(own, stake, dealer):
    return Pay("win" if own > dealer else "lose", stake)


def test_a_designers_split_is_perfect_by_whichever_action_it_is_reached():
    @cache
    def play(deck, done, waiting):
        if not waiting:
            wins = (p * stake * (1 if own > his else -1) for his, p, _ in dealing.draws(deck) for own, stake in done)
            return sum(wins)
        total = 0
        for card, p, rest in dealing.draws(deck):
            values = [play(rest, (*done, (card, stake)), waiting - 1) for stake in (1, 3)]
            again = [play(rest, done, waiting + 1)] if card == 4 and len(done) + waiting < 3 else []
            total += p * max(values + again)
        return total

    deck = (2, 2, 3, 4, 4, 4, 5, 5, 9, 12)
    burnt = sum(p * play(rest, (), 2) for _, p, rest in dealing.draws(deck))
    shoe = Shoe.from_counts([(*deck, 4, 4).count(rank) for rank in range(1, 14)])
    assert burnt > play(deck, (), 2)
    check(HighCard(), shoe, {"fold": -1, "divide": play(deck, (), 2), "burn": burnt}, player="4 4")


def test_a_split_hand_may_not_turn_a_card_that_all_the_hands_share():
    class Turning(HighCard):
        def start(self, card):
            hand = Deal("player", lambda _: Turn("dealer", self.stake))
            actions = {"fold": Pay("lose"), "divide": Split(card, hand, hand)}
            return DealDown("dealer", Choose(Situation("Start", str(card), "Move"), actions))

    with pytest.raises(GameError, match="Turn it before the split"):
        perfect_hand(Turning(), player="4 4")


def test_a_hand_that_cannot_be_split_is_as_ever():
    game = analyzer.game("blackjack")
    assert perfect_hand(game, player="T 6", dealer="T") == analyzer.hand(game, player="T 6", dealer="T")


def test_too_many_hands_are_refused_before_any_card_is_dealt(monkeypatch):
    monkeypatch.delattr(levels, "deal_card")
    with pytest.raises(StudyError, match=r"max_hands=2.*splits='best'"):
        perfect_hand(analyzer.game("blackjack"), player="2 2", dealer="6")


def test_a_later_hand_is_refused():
    with pytest.raises(HandError, match="from its first hand"):
        perfect_hand(analyzer.game("free-bet", max_hands=3), player="8 3", dealer="6", after="split,later-hand")


def test_the_shoe_must_last_for_the_hands_that_wait():
    game, shoe = analyzer.game("blackjack", max_hands=2), shoe_of([8, 8, 3, 6, *[10] * 4])
    question = {"player": "8 3", "dealer": "6", "after": "split"}
    analyzer.hand(game, shoe, **question)
    with pytest.raises(RunOutError):
        perfect_hand(game, shoe, **question)
