"""A bet that is too large is refused with its true cause."""

import pytest

import analyzer
from analyzer import Bet, Choose, Deal, Game, GameError, Kinds, Pay, Showdown, Situation
from tests.conftest import thorough


def strength(cards):
    return len({card.suit for card in cards}) == 1, *sorted(card.rank for card in cards)


def settle(mine, his):
    return Pay("win" if mine > his else "lose")


def three_cards(seat, then, *cards):
    return then(strength(cards)) if len(cards) == 3 else Deal(seat, three_cards, seat, then, *sorted(cards))


def as_it_is(hand):
    return hand


def dealt_out(mine):
    return three_cards("dealer", lambda his: settle(mine, his))


def in_a_showdown(mine):
    return Showdown(three_cards("dealer", as_it_is), settle, mine)


def game_of(start):
    bet = Bet("main", "Ante", start, {"win": 1, "lose": -1}, Kinds.CARDS)
    return type("Poker", (Game,), {"bets": lambda self: [bet]})()


def poker(play):
    def decide(mine):
        return Choose(Situation("Hands", str(mine), "Action"), {"fold": Pay("lose"), "play": play(mine)})

    return game_of(three_cards("player", decide))


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("play", "cause"),
    [(dealt_out, "go past 1,000,000 branches"), thorough(in_a_showdown, "too many different hands")],
)
def test_three_card_poker_in_steps_is_sent_to_the_poker_kit(play, cause):
    with pytest.raises(GameError, match=rf"with 52 kinds of card, .*{cause}.* Tell fewer kinds.*poker kit") as refusal:
        analyzer.solve(poker(play))
    assert "Showdown" not in str(refusal.value)


def test_a_round_with_no_choices_does_not_blame_a_house(monkeypatch):
    def flush(suit, cards, card):
        is_broken = suit not in ("", card.suit)
        return (
            Pay("lose" if is_broken else "win")
            if is_broken or cards == 4
            else Deal("player", flush, card.suit, cards + 1)
        )

    monkeypatch.setattr("analyzer.engines.shoe.building.dealer_polynomials.MOST_HOUSE_LINES", 1000)
    with pytest.raises(GameError, match="a round can deal too many different sets of cards"):
        analyzer.solve(game_of(Deal("player", flush, "", 0)))
