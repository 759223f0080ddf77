"""A counter's trip, against following every order of a small shoe's cards."""

from collections import defaultdict
from fractions import Fraction

import pytest

import analyzer
from analyzer import Bet, Deal, Game, Pay, Shoe
from analyzer.sessions import counted
from analyzer.simulation import by_count

ACES, TENS, DEALT = 7, 5, 9
SHOE = Shoe.from_counts([ACES, *[0] * 8, TENS])
COUNT = {"tags": "A=1,T=-1", "rounding": "running", "penetration": Fraction(DEALT, 12), "ramp": "2:2,3:6", "flat": 0.5}


class OneCard(Game):
    def bets(self):
        turned = Deal("player", lambda card: Pay("win" if card.value == 10 else "lose"))
        return [Bet("main", "Main", turned, {"win": "6:5", "lose": -1})]


@pytest.fixture(autouse=True)
def smaller_samples(monkeypatch):
    monkeypatch.setattr(by_count, "_ROUNDS_FOR_FREQUENCIES", 640_000)
    monkeypatch.setattr(counted, "_MOST_TRIPS", 2_000)


def every_trip(rounds, after, start):
    """The chance of each total and mark. `after(mark, total, net)` is the mark once a round has come to that total."""
    states = {(0, 0, Fraction(0), start): 1.0}
    for _ in range(rounds):
        before, states = states, defaultdict(float)
        for (aces, tens, total, mark), chance in before.items():
            bet = 6 if aces - tens >= 3 else 2 if aces - tens >= 2 else Fraction(1, 2)
            for ten, copies, net in ((0, ACES - aces, -bet), (1, TENS - tens, bet * Fraction(6, 5))):
                seen = (0, 0) if aces + tens + 1 == DEALT else (aces + 1 - ten, tens + ten)
                if copies:
                    states[*seen, total + net, after(mark, total + net, net)] += chance * copies / (12 - aces - tens)
    return [(total, mark, chance) for (_, _, total, mark), chance in states.items()]


def test_against_every_order_of_the_cards():
    trip = analyzer.session(OneCard(), 22, SHOE, bankroll=10, goal=8, losing_run=5, **COUNT)
    ruins = every_trip(22, lambda out, total, _: out or 10 + total < 0.5, False)
    goals = every_trip(22, lambda end, total, _: end or ("out" if total < -9.5 else "goal" * (total >= 8)), "")
    runs = every_trip(22, lambda run, _, net: 5 if run == 5 else (run + 1) * (net < 0), 0)
    mean = sum(chance * total for total, _, chance in ruins)
    expected = {
        "ahead": sum(chance for total, _, chance in ruins if total > 0),
        "even": sum(chance for total, _, chance in ruins if total == 0),
        "ruin": sum(chance for _, out, chance in ruins if out),
        "goal_chance": sum(chance for _, end, chance in goals if end == "goal"),
        "losing_run_chance": sum(chance for _, run, chance in runs if run == 5),
        "mean": mean,
        "standard_deviation": sum(chance * (total - mean) ** 2 for total, _, chance in ruins) ** 0.5,
    }
    for name, value in expected.items():
        assert getattr(trip, name) == pytest.approx(value, abs=4 * trip.standard_errors[name]), name
    assert trip.standard_errors["ruin"] < 0.005
    assert not trip.exact


def test_the_bankroll_is_the_least_for_its_risk():
    trip = analyzer.session(OneCard(), 22, SHOE, ruin="10%", stakes=10, **COUNT)
    less = analyzer.session(OneCard(), 22, SHOE, bankroll=trip.bankroll - 1, stakes=10, **COUNT)
    assert trip.ruin <= 0.1 < less.ruin
    assert (trip.cover, analyzer.session(OneCard(), 2, SHOE, ruin="10%", must_cover=True, **COUNT).cover) == (5, 6)


def test_a_long_trip_has_not_the_luck_of_the_dealt_shoes(monkeypatch):
    """The trips come to 300 times the rounds that are dealt."""
    monkeypatch.setattr(counted, "_ROUNDS_PLAYED", 0)
    of_a_shoe = sum(chance * total for total, _, chance in every_trip(DEALT, lambda *_: 0, 0))
    trip = analyzer.session(OneCard(), 10_000 * DEALT, SHOE, **COUNT)
    assert trip.mean == pytest.approx(10_000 * of_a_shoe, abs=4 * trip.standard_errors["mean"])
    assert trip.standard_errors["mean"] < trip.standard_deviation / 40
    assert trip.standard_deviation == pytest.approx(
        100 * sum(chance * (total - of_a_shoe) ** 2 for total, _, chance in every_trip(DEALT, lambda *_: 0, 0)) ** 0.5,
        rel=0.06,
    )


@pytest.mark.thorough
def test_the_command_gives_every_figure_its_error(document):
    data = document("session blackjack --decks 2 --tags hi-lo --ramp 2:4 --seats 3 --rounds 200 --bankroll 40")
    assert (data["seats"], data["penetration"], data["distribution"]) == (3, 0.75, None)
    for figure in (*map(data.get, ("ahead", "ruin", "mean", "standard_deviation")), data["percentiles"]["5"]):
        assert figure["fraction"] is None
        assert figure["standard_error"] > 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("blackjack --rounds 9 --penetration 0.7", "--penetration is for a count"),
        ("blackjack --rounds 9 --seats 2", "--seats is for a count"),
        ("blackjack --tags hi-lo --bankroll 50", "needs a number of --rounds"),
        ("blackjack --tags hi-lo --rounds 9 --stakes 1,1", "one bet at one box"),
        ("blackjack --tags hi-lo --rounds 9 --flat 0", "sits out every round"),
        ("blackjack --tags hi-lo --rounds 9 --ramp 2:4 --bankroll $500", "is money"),
        ("blackjack --tags hi-lo --rounds 1000000 --ruin 0.1%", "at least 0.489%"),
        ("baccarat --tags hi-lo --rounds 9 --bet player-pair", "does not deal the whole round"),
    ],
)
def test_a_refusal(command, flags, message):
    status, out, err = command(f"session {flags}")
    assert (status, out, message in err) == (2, "", True), err
