"""Stated errors cover exact answers, where a sample meets a large payout often, seldom or never."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest

import analyzer
from analyzer import Bet, Deal, Game, Pay, Shoe
from analyzer.rounds.fitting import fit_mean
from analyzer.sessions.distribution import Trip, session_distribution
from analyzer.sessions.view import session_view
from tests.conftest import thorough

JACKPOT, STAKES, INFINITE = 1_000_000, (1, 2, 2), Shoe.decks("inf")
#: The chance of each value, with the ace as 1.
VALUES = {value: Fraction(4 if value == 10 else 1, 13) for value in range(1, 11)}


def _dealer_card(mine):
    return Deal("dealer", _compare, mine.value)


def _compare(mine, his):
    return Pay("win" if mine > his.value else "lose" if mine < his.value else "push")


def _run(seat, wanted, aces, card):
    if card.value != 1:
        return Pay("some" if aces else "none")
    return Pay("jackpot") if aces + 1 == wanted else Deal(seat, _run, seat, wanted, aces + 1)


@cache
def aces_game(seat, wanted):
    """The higher card wins. A side bet pays 10 if the cards at `seat` start with an ace, and a jackpot for `wanted`."""

    class Aces(Game):
        decks = 8

        def bets(self):
            return [Bet("main", "Main", Deal("player", _dealer_card), {"win": 1, "push": 0, "lose": -1})]

        def side_bets(self):
            pays = {"jackpot": JACKPOT, "some": 10, "none": -1}
            return [Bet("aces", "Aces", Deal(seat, _run, seat, wanted, 0), pays)]

    return Aces()


def added(first, second):
    sums = Counter()
    for (one, p), (other, q) in product(first.items(), second.items()):
        sums[one + other] += p * q
    return sums


@cache
def exact_round(seat, wanted):
    """Given the dealer's cards, the boxes are independent."""

    def side(value):
        jackpot = Fraction(1, 13 ** (wanted - 1))
        return {JACKPOT: jackpot, 10: 1 - jackpot} if value == 1 else {-1: 1}

    chances = Counter()
    for his, p in VALUES.items():
        nets = {0: p}
        if seat == "dealer":
            nets = {len(STAKES) * net: p * q for net, q in side(his).items()}
        for stake in STAKES:
            box = Counter()
            for mine, q in VALUES.items():
                main = {stake * ((mine > his) - (mine < his)): q}
                box.update(added(main, side(mine)) if seat == "player" else main)
            nets = added(nets, box)
        chances.update(nets)
    return {Fraction(net): chance for net, chance in chances.items()}


def moments(chances):
    mean = sum(net * chance for net, chance in chances.items())
    return mean, sum((net - mean) ** 2 * chance for net, chance in chances.items())


@pytest.fixture(params=[1, thorough(2), thorough(3)])
def small_sample(request, monkeypatch):
    for name, value in {"SEED": request.param, "ROUNDS": 100_000, "MORE_ROUNDS": 100_000}.items():
        monkeypatch.setattr(f"analyzer.rounds.sample.{name}", value)


@pytest.mark.usefixtures("small_sample")
@pytest.mark.parametrize("is_counted", [True, False])
@pytest.mark.parametrize(
    ("seat", "wanted"),
    [("dealer", 3), ("dealer", 7), ("player", 5), thorough("dealer", 5), thorough("player", 3), thorough("player", 7)],
)
def test_a_round_and_its_session(seat, wanted, is_counted, monkeypatch):
    if not is_counted:
        monkeypatch.setattr("analyzer.rounds.variance.joint_of", lambda placed: None)
    exact = exact_round(seat, wanted)
    mean, variance = moments(exact)
    found = analyzer.session(aces_game(seat, wanted), 40, INFINITE, stakes=STAKES, wager={"aces": 1}, ruin="10%")
    round_, estimate = found.round, found.round.simulation
    assert round_.ev == mean
    assert abs(round_.variance - variance) <= 4 * (estimate.variance_error or 0)
    assert (estimate.variance_error is None) == is_counted
    assert moments(round_.distribution)[0] == pytest.approx(mean, abs=1e-9)
    assert sum(round_.distribution.values()) == pytest.approx(1, abs=1e-12)
    for net, chance in round_.distribution.items():
        assert abs(chance - exact.get(net, 0)) <= 4 * estimate.standard_errors[net]
    assert sum(chance for net, chance in exact.items() if net not in round_.distribution) < 10 / estimate.rounds

    one_round = {net: float(chance) for net, chance in exact.items()}
    true = session_distribution(one_round, mean, Trip(40, risk=Fraction(1, 10), cover=Fraction(8)))
    assert abs(found.ahead - true.end.ahead) <= 5 * found.standard_errors["ahead"] < 0.02
    assert abs(found.bankroll - true.bankroll) <= 5 * found.standard_errors["bankroll"]
    assert abs(found.percentiles[50] - true.end.percentiles[50]) <= 5 * found.standard_errors["percentile_50"]
    assert all(found.standard_errors.values())


@pytest.mark.usefixtures("small_sample")
def test_a_jackpot_in_a_split_is_kept():
    """One box is counted but for its splits. Buster's own distribution says how often it pays the jackpot."""
    game, shoe = analyzer.game("blackjack", **{"buster.8 or more cards": JACKPOT}), Shoe.decks(1).without("A A 2")
    found = analyzer.solve_round(game, None, shoe, wager={"main": 5, "buster": 1}, exact=False)
    jackpot = sum(chance for net, chance in found.distribution.items() if net > JACKPOT / 2)
    assert jackpot == pytest.approx(analyzer.solve(game, shoe, bet="buster").distribution[JACKPOT], rel=1e-6)
    assert moments(found.distribution)[0] == pytest.approx(found.ev, abs=1e-8)


@pytest.mark.thorough
def test_a_jackpot_that_is_never_dealt_is_not_spread_over_ordinary_wins(monkeypatch):
    """It comes in one session of 3,300, so the chance to be ahead is that without it: 23.8%."""
    monkeypatch.setattr("analyzer.rounds.sample.MORE_ROUNDS", 500_000)
    game, shoe = analyzer.game("blackjack", **{"buster.8 or more cards": JACKPOT}), Shoe.decks(1).without("A A 2")
    asked = {"stakes": "5,5", "wager": {"buster": 1}, "exact": False}
    found = analyzer.session(game, 2000, shoe, **asked)
    assert found.ahead == pytest.approx(0.238, abs=0.001)
    assert all(abs(bar["high"]) < 3000 for bar in session_view(found).data()["histogram"])
    # Both boxes bet on the one dealer, so they win it together.
    buster = analyzer.solve(game, shoe, bet="buster")
    assert found.round.variance == pytest.approx(4 * buster.variance, rel=1e-3)
    with pytest.raises(analyzer.StudyError, match="past the limit of"):
        analyzer.session(game, 100_000, shoe, ruin="5%", **asked)


def test_a_mean_that_sampling_cannot_explain_is_not_fitted():
    nets, chances, errors = np.array([-1.0, 1.0]), np.array([0.5, 0.5]), np.array([0.001, 0.001])
    assert fit_mean(nets, chances, errors, 0.002) == pytest.approx([0.499, 0.501])
    assert fit_mean(nets, chances, errors, 0.3) == pytest.approx(chances, abs=0.006)


@pytest.mark.thorough
def test_a_rare_payout_of_the_main_bet_with_resplits():
    """With so few small cards, a Charlie is too rare for a session of 200 rounds to depend on what it pays."""
    shoe, game = Shoe.from_counts([1, 4, 1, 1, 4, 4, 8, 8, 8, 40]), analyzer.game("blackjack", charlie=7)
    chart = analyzer.chart(game, shoe, exact=False)
    plain, rich = (
        analyzer.session(each, 200, shoe, strategy=chart, exact=False)
        for each in (game, game.with_rules(**{"main.charlie": JACKPOT}))
    )
    charlies = 200 * sum(paid.frequency for paid in rich.solution.settlements if paid.net >= JACKPOT)
    assert 0 < charlies < 1e-3
    assert abs(rich.ahead - plain.ahead) < charlies + 4 * rich.standard_errors["ahead"] < 0.01


@cache
def jackpot_alone(wanted):
    """The side bet as a game of its own."""

    class Alone(Game):
        decks = 2

        def bets(self):
            return aces_game("player", wanted).side_bets()

    return Alone()


@pytest.mark.parametrize("cut", [thorough(24), 8])
def test_the_long_run_against_dealing_every_shoe(cut, monkeypatch):
    """A round ends with a card that is no ace, or with the jackpot of all eight aces. No simulated shoe has it."""
    monkeypatch.setattr("analyzer.simulation.long_run._MOST_CARDS", 2_000_000)

    def draw(aces, card):
        if card.value != 1:
            return Pay("lose")
        return Pay("jackpot") if aces == 7 else Deal("player", draw, aces + 1)

    class AllAces(Game):
        decks = 2

        def bets(self):
            return [Bet("main", "Main", Deal("player", draw, 0), {"jackpot": JACKPOT, "lose": -1})]

    @cache
    def to_come(aces, others):
        """The mean net, and the mean number of rounds."""
        totals, chance = np.zeros(2), 1.0
        for run in range(min(aces, 7) + 1 if aces + others > cut else 0):
            left = aces + others - run
            totals += chance * others / left * (np.array([-1, 1]) + to_come(aces - run, others - 1))
            chance *= (aces - run) / left
            if run == 7:
                totals += chance * (np.array([JACKPOT, 1]) + to_come(0, others))
        return totals

    net, rounds = to_come(8, 96)
    found = analyzer.long_run(AllAces(), Fraction(104 - cut, 104))
    assert abs(found.ev - net / rounds) <= 4 * found.standard_error
