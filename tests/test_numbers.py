"""Wherever the library takes an amount or a count, any kind of number will do."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import analyzer
from analyzer import Amount, Bet, Deal, Deck, Game, Pay, Shoe, Splits

REALS = [float, np.float64, np.float32, Decimal, Fraction]
any_real = pytest.mark.parametrize("kind", REALS)
any_number = pytest.mark.parametrize("kind", [*REALS, np.int64, np.uint8])


@any_real
def test_a_payout_is_its_decimal_text(kind):
    class Toy(Game):
        ace_pays = Amount(kind("8.1"), "What an ace pays")

        def bets(self):
            start = Deal("player", lambda card: Pay({1: "ace", 2: "two"}.get(card.value, "lose")))
            return [Bet("main", "Main", start, {"ace": self.ace_pays, "two": Decimal("0.95"), "lose": np.int8(-1)})]

    assert analyzer.solve(Toy()).ev == (Fraction(81, 10) + Fraction(19, 20) - 11) / 13
    assert analyzer.solve(Toy(ace_pays=kind("7.3"))).ev == (Fraction(73, 10) + Fraction(19, 20) - 11) / 13
    assert analyzer.formula(Toy(), variable="ace_pays").at(kind("0.1")) == (Fraction(21, 20) - 11) / 13


@any_real
def test_one_stake_needs_no_list(kind):
    game = analyzer.game("baccarat")
    assert analyzer.simulate(game, 5, stakes=kind("2.1")).stakes == (Fraction(21, 10),)
    assert analyzer.solve_round(game, kind("2.1")).ev == Fraction(21, 10) * analyzer.solve(game).ev


@any_number
def test_counts(kind):
    game, two = analyzer.game("baccarat"), kind("2")
    assert Shoe.decks(two).without(two).size == 103
    assert len(Deck.STANDARD.with_jokers(two)) == 54
    assert repr(Splits(hands=two)) == repr(Splits(hands=2))
    assert len(list(analyzer.simulate(game, two, seed=two).rows())) == 2
    assert analyzer.solve_many(game, [[4] * 13] * 3, jobs=two).shape == (3,)


@pytest.mark.parametrize("bad", [float("nan"), np.float32("inf"), Decimal("NaN"), True, 1j])
def test_what_is_no_amount_is_refused(bad):
    with pytest.raises(analyzer.RuleError, match="tie_pays cannot be"):
        analyzer.game("baccarat", tie_pays=bad)
    with pytest.raises(analyzer.RuleError, match="stake"):
        analyzer.simulate(analyzer.game("baccarat"), 5, stakes=bad)
