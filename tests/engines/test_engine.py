"""The engine on games that it has never seen, and at the edges of its arithmetic."""

import pickle
import random
from fractions import Fraction
from math import perm, prod

import numba
import numpy as np
import pytest

import analyzer
from analyzer import Bet, Choose, Deal, Game, GameError, Kinds, Pay, RunOutError, Shoe, ShoeError, Situation, Turn
from analyzer.engines.shoe.kernels.ring import reduce_modulo, times_modulo
from analyzer.support import cache
from tests.conftest import example

CELL = Situation("Choice", "any", "any")


def game_of(start, paytable, kinds=Kinds.VALUES):
    class Toy(Game):
        def bets(self):
            return [Bet("main", "Main", start, paytable, kinds)]

    return Toy()


def test_casino_war_solves_and_charts_from_outside_the_package():
    war = example("war").CasinoWar()
    assert round(100 * analyzer.solve(war).house_edge, 4) == Fraction("2.8771")
    chart = analyzer.chart(war)
    assert chart.ev == chart.optimal_ev
    assert [(row.label, *row.symbols) for row in chart.blocks[0].rows] == [(rank, "W") for rank in "23456789TJQKA"]
    advice = analyzer.hand(war, player="K", dealer="K")
    assert (advice.best, advice.actions["surrender"]) == ("war", Fraction(-1, 2))


@pytest.mark.parametrize("nudge", [-1, 0, 1])
def test_a_call_too_close_for_floats_is_settled_exactly(nudge):
    """Drawing pays 13 on an ace, so it is worth exactly 1."""
    sure = 1 + Fraction(nudge, 10**30)
    draw = Deal("player", lambda card: Pay("ace" if card.rank == 1 else "other"))
    paytable = {"sure": sure, "ace": 13, "other": 0}
    for actions in ({"keep": Pay("sure"), "draw": draw}, {"draw": draw, "keep": Pay("sure")}):
        solution = analyzer.solve(game_of(Choose(CELL, actions), paytable))
        keeps = nudge > 0 or (nudge == 0 and next(iter(actions)) == "keep")
        assert solution.ev == max(sure, 1)
        assert solution.distribution == ({sure: 1} if keeps else {0: Fraction(12, 13), 13: Fraction(1, 13)})


def test_a_bet_that_tells_all_52_cards_apart():
    def second(first):
        return Choose(
            CELL,
            {
                "stop": Pay("lose"),
                "draw": Deal("player", lambda card: Pay("win" if card.suit == first.suit else "lose")),
            },
        )

    game = game_of(Deal("player", second), {"win": 3, "lose": -1}, Kinds.CARDS)
    assert analyzer.solve(game, Shoe.decks(1)).ev == 4 * Fraction(12, 51) - 1


def test_long_lines_need_many_moduli():
    def aces(so_far, card):
        return Pay("lose") if card.rank != 1 else Pay("win") if so_far == 29 else Deal("player", aces, so_far + 1)

    solution = analyzer.solve(game_of(Deal("player", aces, 0), {"win": 1, "lose": 0}), Shoe.decks(100_000))
    assert solution.ev == Fraction(perm(400_000, 30), perm(5_200_000, 30))


def test_many_orders_of_one_multiset():
    """Nine cards, all different: 9! orders, more than one run of a program can hold."""

    def distinct(held, card):
        if card.value in held:
            return Pay("lose")
        return Pay("win") if len(held) == 8 else Deal("player", distinct, held | {card.value})

    counts = list(range(3, 13))
    ways = 362_880 * sum(prod(counts) // count for count in counts)
    game = game_of(Deal("player", distinct, frozenset()), {"win": 1, "lose": 0})
    assert analyzer.solve(game, Shoe.from_counts(counts)).ev == Fraction(ways, perm(sum(counts), 9))


def test_modular_arithmetic_against_python_integers():
    both = numba.njit(lambda a, b, c, modulus: (times_modulo(a, b, modulus), reduce_modulo(c, modulus)))
    draw, modulus = random.Random(1), 2**38 - 3
    for _ in range(2000):
        a, b, c = (
            draw.choice([-1, 1]) * (top - draw.randrange(draw.choice([4, top]))) for top in (2**50, modulus, 2**53)
        )
        for result, expected in zip(both(*map(float, (a, b, c, modulus))), (a * b, c), strict=True):
            assert abs(result) <= modulus
            assert (int(result) - expected) % modulus == 0


def forever(count, card):
    return Deal("player", forever, count + 1)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (Deal("player", forever, 0), "every line ends"),
        (Deal("player", lambda card: None), "with the card A returns None, which is not a step"),
        (Deal("player", forever, []), "Use tuples"),
        (Pay("wim"), "Did you mean 'win'"),
        (Pay("win", 0.5), "bad stake"),
        (Turn("dealer", lambda card: Pay("win")), "DealDown"),
        (Choose(CELL, {}), "no actions"),
        (Choose(CELL, {"stop": Pay("win")}, like=Pay("win")), "Give like= a Choose"),
        (analyzer.Offer("side", CELL, Pay("win"), Pay("win"), Deal("dealer", lambda _: Pay("win"))), "a Showdown"),
    ],
)
def test_faulty_rules_are_named(start, message):
    with pytest.raises(GameError, match=message):
        analyzer.solve(game_of(start, {"win": 1}))


def test_a_paytable_of_floats_is_refused():
    with pytest.raises(GameError, match="Fraction"):
        analyzer.solve(game_of(Pay("win"), {"win": 1.5}))


def test_a_bet_that_is_best_not_made_has_no_return():
    solution = analyzer.solve(game_of(Choose(CELL, {"pass": Pay("lose", 0), "bet": Pay("lose")}), {"lose": -1}))
    assert (solution.ev, solution.average_stake) == (0, 0)
    with pytest.raises(GameError, match="no money is ever staked"):
        _ = solution.rtp


def test_solve_many_of_a_bet_that_tells_no_cards_apart():
    game = game_of(Deal("player", lambda _: Pay("win")), {"win": 2}, Kinds.by(lambda _: "any"))
    assert analyzer.solve_many(game, [[4] * 52]).tolist() == [2]


@pytest.mark.parametrize("name", ["baccarat", "duel"])
def test_solve_many_gives_the_same_however_the_work_is_spread(name):
    game, shoes = analyzer.game(name), np.random.default_rng(3).integers(0, 9, (37, 52))
    alone = analyzer.solve_many(game, shoes)
    assert alone.tolist() == analyzer.solve_many(game, shoes.tolist(), jobs=2).tolist()
    assert alone == pytest.approx([analyzer.solve(game, Shoe.from_counts(row)).ev for row in shoes], abs=1e-13)
    assert len(analyzer.solve_many(game, [])) == 0


@pytest.mark.parametrize(
    ("row", "error"),
    [
        ([0] * 9 + [5], RunOutError),
        ([0] * 10, ShoeError),
        ([4] * 9, ShoeError),
        ([4] * 9 + [-1], ShoeError),
        ([4.5] * 10, ShoeError),
    ],
)
def test_solve_many_names_a_bad_row(row, error):
    with pytest.raises(error, match="Row 1 "):
        analyzer.solve_many(analyzer.game("baccarat"), [[4] * 10, row])


def test_rules_are_unfolded_once_for_solving_and_dealing():
    cards_seen = []

    def pay(card):
        cards_seen.append(card)
        return Pay("win" if card.value > 5 else "lose")

    game = game_of(Deal("player", pay), {"win": 1, "lose": -1})
    assert analyzer.solve(game).ev == Fraction(3, 13)
    after_solving = len(cards_seen)
    assert analyzer.simulate(game, 100, seed=1).summary.rounds == 100
    assert len(cards_seen) == after_solving


def test_a_game_is_a_value_that_can_be_sent_elsewhere():
    game = analyzer.game("baccarat-ez", tie_pays=9)
    ev = analyzer.solve(game).ev
    assert analyzer.solve(pickle.loads(pickle.dumps(game))).ev == ev
    with pytest.raises(AttributeError):
        game.tie_pays = 8


def test_the_cache_serves_only_what_is_whole_and_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("ANALYZER_CACHE", str(tmp_path))
    assert [cache.from_cache("a", lambda: 1), cache.from_cache("a", lambda: 2)] == [1, 1]
    (path,) = (tmp_path / "graphs").iterdir()
    whole = path.read_bytes()
    assert cache.from_cache("b", lambda: 3) == 3
    (other,) = set((tmp_path / "graphs").iterdir()) - {path}
    for damaged in (whole[:-1], whole[:-2] + b"\x07.", b"", other.read_bytes()):
        path.write_bytes(damaged)
        assert cache.from_cache("a", lambda: 4) == 4
    monkeypatch.setenv("ANALYZER_CACHE", str(path / "under a file"))
    assert cache.from_cache("a", lambda: 5) == 5
