"""Rules may rely on how many copies of a card the shoe holds."""

import math
from fractions import Fraction
from functools import cache

import pytest

import analyzer
from analyzer import (
    Bet,
    Choose,
    Deal,
    DealDown,
    Deck,
    Game,
    GameError,
    Kinds,
    Pay,
    Shoe,
    ShoeError,
    Showdown,
    Situation,
    Turn,
)  # fmt: skip
from analyzer.engines.shoe.states.unfold import unfold
from analyzer.rules.choosing_shoe import game_for

DECK = Deck("2 3 4").with_jokers(1)


def his_rank(card):
    return Deal("dealer", his_rank) if card.is_joker else card.rank


def settle(mine, stake, his):
    return Pay("win" if mine > his else "lose", stake)


def decide(stake, card):
    """A joker doubles the stake, and is replaced."""
    if card.is_joker:
        return Deal("player", decide, 2 * stake)
    play = Showdown(Turn("dealer", his_rank), settle, card.rank, 2 * stake)
    return Choose(Situation("Cards", str(card), f"x{stake}"), {"fold": Pay("lose", stake), "play": play})


class Redraw(Game):
    decks = 1
    deck = DECK

    def bets(self):
        return [Bet("main", "Main", DealDown("dealer", Deal("player", decide, 1)), {"win": 2, "lose": -1}, Kinds.RANKS)]


def by_recursion(decks):
    @cache
    def value(jokers, stake):
        cards = 12 * decks + jokers
        total = Fraction(jokers, cards) * value(jokers - 1, 2 * stake) if jokers else 0
        for lower in range(3):
            # The house's jokers are only burnt, so its card is any of the other plain ones.
            play = 2 * stake * (3 * Fraction(4 * decks * lower, 12 * decks - 1) - 1)
            total += Fraction(4 * decks, cards) * max(-stake, play)
        return total

    return value(decks, 1)


@pytest.mark.parametrize("decks", [1, 2, 8])
def test_a_redraw_on_a_joker_solves_for_any_number_of_decks(decks):
    game = Redraw()
    assert analyzer.solve(game).ev == by_recursion(1)
    assert analyzer.solve(game, Shoe.decks(decks)).ev == by_recursion(decks)


def test_a_shoe_of_counts_may_hold_more_jokers_than_the_game():
    shoe = Shoe.from_counts([0, 12, 12, 12, *[0] * 9, 3], DECK)
    assert analyzer.solve(Redraw(), shoe).ev == by_recursion(3)


def test_an_infinite_deck_is_refused_for_its_cause():
    with pytest.raises(ShoeError, match="infinite deck never runs out"):
        analyzer.solve(Redraw(), Shoe.decks(math.inf))
    endless = type("Endless", (Redraw,), {"decks": math.inf})()
    assert analyzer.solve(endless, Shoe.decks(2)).ev == by_recursion(2)
    with pytest.raises(GameError, match="infinite deck never runs out"):
        analyzer.solve(endless)


def test_the_simulation_agrees():
    result = analyzer.simulate(Redraw(), rounds=200_000, seed=1)
    assert result.summary.mean == pytest.approx(float(by_recursion(1)), abs=0.04)


def game_of(start, deck=DECK, kinds=Kinds.RANKS):
    members = {"decks": 1, "deck": deck, "bets": lambda _: [Bet("main", "Main", start, {"win": 1, "lose": -1}, kinds)]}
    return type("Designed", (Game,), members)()


def test_rules_need_say_nothing_of_a_second_joker():
    def count(cards, jokers, card):
        jokers += card.is_joker
        return Deal("player", count, cards - 1, jokers) if cards > 1 else Pay(["lose", "win"][jokers])

    assert analyzer.solve(game_of(Deal("player", count, 3, 0))).ev == 2 * Fraction(3, 13) - 1


def test_nor_of_a_joker_on_each_side():
    def paid(mine, his):
        return Pay(["lose", "win"][mine + his])

    def choose(card):
        play = Showdown(Deal("dealer", lambda his: his.is_joker), paid, card.is_joker)
        return Choose(Situation("Cards", str(card), "Action"), {"play": play})

    assert analyzer.solve(game_of(Deal("player", choose))).ev == 2 * Fraction(2, 13) - 1


def test_cards_may_be_dealt_until_one_comes():
    def until_an_ace(is_odd, card):
        return Pay("win" if is_odd else "lose") if card.rank == 1 else Deal("player", until_an_ace, not is_odd)

    game = game_of(Deal("player", until_an_ace, True), Deck.STANDARD, Kinds.by(lambda card: card.rank == 1))
    odd = Fraction(sum(math.comb(52 - place, 3) for place in range(1, 50, 2)), math.comb(52, 4))
    assert analyzer.solve(game).ev == 2 * odd - 1


def test_rules_that_never_end_are_still_refused():
    def again(card):
        return Deal("player", again)

    with pytest.raises(GameError, match="Make sure that every line ends"):
        analyzer.solve(game_of(Deal("player", again), Deck.STANDARD))


def test_rules_that_end_by_themselves_serve_every_shoe():
    assert not unfold(game_of(Deal("player", lambda card: Pay("win"))).bet()).most_copies


def test_a_game_made_ready_for_a_larger_shoe_is_charted_dealt_and_replayed_on_it():
    shoe = Shoe.decks(3)
    game = game_for(Redraw(), shoe)
    assert analyzer.chart(game, shoe).optimal.ev == by_recursion(3)
    simulation = analyzer.simulate(game, 5000, shoe)
    rounds = [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]
    assert any(str(round_["player"]).count("Joker") > 1 for round_ in rounds)
    assert not analyzer.verify(game, rounds, shoe, diagnose=False).faults
