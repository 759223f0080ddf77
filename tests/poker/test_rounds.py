"""Multi-play, and side bets beside the main bet."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import pytest

import analyzer
from analyzer.output.formats import render
from analyzer.rounds.view import round_view
from tests.poker.croupier import Croupier


def short_deck(game, cards):
    return game.shoe.without([rank + suit for rank in "23456789TJQKA" for suit in "cdhs" if rank + suit not in cards])


@pytest.mark.thorough
def test_three_lines_by_brute_force():
    cards, game = ["As", "Ks", "Qs", "Js", "Ts", "9s", "Ah", "Ad", "Jh", "Td"], analyzer.game("jacks-or-better")
    nets = {frozenset(hand): Croupier().jacks_or_better({"final": hand}, []) for hand in combinations(cards, 5)}
    expected = Counter()
    for dealt in nets:
        holds = []
        for held in (set(held) for size in range(6) for held in combinations(dealt, size)):
            draws = [net for final, net in nets.items() if final & dealt == held]
            holds.append({net: Fraction(count, len(draws)) for net, count in Counter(draws).items()})
        best = max(
            holds, key=lambda hold: [sign * sum(p * net**n for net, p in hold.items()) for sign, n in [(1, 1), (-1, 2)]]
        )
        for (first, p), (second, q), (third, r) in product(best.items(), repeat=3):
            expected[first + second + Fraction(5, 2) * third] += p * q * r / len(nets)
    round_ = analyzer.solve_round(game, "1,1,2.5", short_deck(game, cards))
    assert round_.distribution == expected
    assert round_.variance == sum(chance * (net - round_.ev) ** 2 for net, chance in expected.items())


@pytest.mark.one_quick_case
@pytest.mark.parametrize("stakes", [[1] * 10, [1] * 100, [1, 2, 5] * 4])
def test_many_lines_have_an_exact_variance_and_chances_in_floats(stakes):
    round_ = analyzer.solve_round(analyzer.game("jacks-or-better"), stakes)
    squares = sum(stake**2 for stake in stakes)
    assert isinstance(round_.variance, Fraction)
    assert round_.variance == pytest.approx(19.514676427 * squares + 1.966389 * (sum(stakes) ** 2 - squares))
    assert round_.simulation is None
    variance = sum(chance * float(net - round_.ev) ** 2 for net, chance in round_.distribution.items())
    assert variance == pytest.approx(float(round_.variance), rel=1e-7)
    assert round_.distribution[799 * sum(stakes)] == pytest.approx(4 / 2_598_960)  # A royal flush is dealt.
    text = " ".join(render(round_view(round_), "text").split())
    assert f"stakes of {stakes.count(1)} x 1," in text
    assert "share one deal" in text
    assert "calculated in floats" in text


@pytest.mark.thorough
def test_pair_plus_with_the_ante_by_brute_force():
    cards, game = ["As", "Ks", "Qs", "Ah", "Ad", "3h", "2h", "7d", "9c"], analyzer.game("three-card-poker")
    expected = Counter()
    for own in combinations(cards, 3):
        deals = [{"player": list(own), "dealer": list(each)} for each in combinations(set(cards) - set(own), 3)]
        nets = max(
            ([Croupier().three_card_poker(deal, [action]) for deal in deals] for action in ("fold", "play")), key=sum
        )
        for net in nets:
            expected[5 * net + 2 * Croupier().pair_plus(deals[0], [])] += Fraction(1, 84 * 20)
    round_ = analyzer.solve_round(game, shoe=short_deck(game, cards), wager={"main": 5, "pair-plus": 2})
    assert round_.distribution == expected


@pytest.mark.thorough
def test_what_is_not_counted_is_simulated_and_says_so():
    round_ = analyzer.solve_round(analyzer.game("three-card-poker"), wager={"main": 1, "six-card-bonus": 1})
    assert round_.simulation.variance_error > 0
    assert round_.ev == Fraction(-686689, 20358520) + Fraction(-15306, 149695)
    assert "is simulated" in " ".join(render(round_view(round_), "text").split())
