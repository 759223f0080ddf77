"""The bankroll that a session needs, its goals and its losing runs."""

import math
import os
import resource
import subprocess
from fractions import Fraction
from functools import cache
from itertools import accumulate, groupby, product

import numpy as np
import pytest

import analyzer
from analyzer import Bet, Deal, Game, Pay, Shoe
from tests.conftest import ANALYZER, exactly
from tests.sessions.test_session import BACCARAT, BANKER, PLAYER, TIE

DUEL = analyzer.game("duel")


class Tens(Game):
    """A ten-valued card wins, which is 4 in 13."""

    decks = 1

    def bets(self):
        return [Bet("main", "Main", Deal("player", _tens), {"win": 3, "lose": -1})]


def _tens(card):
    return Pay("win" if card.value == 10 else "lose")


@cache
def runs_of_duel(rounds):
    """Every run of results, with its chance."""
    one_round = analyzer.solve(DUEL).distribution
    return [(nets, math.prod(map(one_round.get, nets))) for nets in product(one_round, repeat=rounds)]


def round_by_round(one_round, rounds, bankroll, goal=None):
    """The chances of ruin and of the goal, from the chance of each holding. It takes 1 to play a round."""
    scale = math.lcm(*(Fraction(each).denominator for each in (*one_round, bankroll)))
    steps = {int(net * scale): float(chance) for net, chance in one_round.items()}
    low, kernel = min(steps), np.zeros(max(steps) - min(steps) + 1)
    kernel[[step - low for step in steps]] = list(steps.values())
    top = None if goal is None else int((bankroll + goal) * scale)
    held, ruined, reached = np.append(np.zeros(int(bankroll * scale)), 1.0), 0.0, 0.0
    for _ in range(rounds):
        held = np.convolve(held, kernel)
        ruined += held[: scale - low].sum()
        held = np.append(np.zeros(scale), held[scale - low :])
        if top:
            reached, held = reached + held[top:].sum(), held[:top]
    return ruined, reached


@pytest.mark.parametrize("must_cover", [False, True])
def test_a_short_session_against_every_run_of_results(document, must_cover):
    """An ante must be matched by a raise, so it takes 2 to cover a round."""
    runs, least = runs_of_duel(5), 2 if must_cover else 1

    def ruin(bankroll):
        return sum(chance for nets, chance in runs if bankroll + min(0, *accumulate(nets)) < least)

    def gets_three_ahead(nets, bankroll):
        return next((total >= 3 for total in accumulate(nets) if total >= 3 or bankroll + total < least), False)

    def longest_run(nets):
        return max((len(list(run)) for lost, run in groupby(nets, lambda net: net < 0) if lost), default=0)

    data = document(f"session duel --rounds 5 --ruin 20% --goal 2.5 --losing-run 2 {'--must-cover' * must_cover}")
    bankroll = exactly(data["bankroll"])
    assert exactly(data["ruin"]) == ruin(bankroll) <= Fraction(1, 5) < ruin(bankroll - 1)
    assert exactly(data["goal_chance"]) == sum(chance for nets, chance in runs if gets_three_ahead(nets, bankroll))
    assert exactly(data["losing_run_chance"]) == sum(chance for nets, chance in runs if longest_run(nets) >= 2)


def test_a_risk_that_is_met_exactly_is_enough():
    lose_twice = Fraction(9, 13) ** 2
    assert analyzer.session(Tens(), 2, ruin=lose_twice).bankroll == 2
    assert analyzer.session(Tens(), 2, ruin=lose_twice - Fraction(1, 10**30)).bankroll == 3


def test_a_bankroll_is_found_among_more_steps_than_64_bits_can_count():
    game = Tens(**{"main.win": 1 + Fraction(1, 10**22)})
    assert analyzer.session(game, 2, ruin=Fraction(9, 13) ** 2).bankroll == 2


def test_one_ante_does_not_cover_the_raise_and_the_reading_is_stated(command):
    short = analyzer.session(DUEL, 10, bankroll=1, goal=1, must_cover=True)
    assert (short.cover, short.ruin, short.goal_chance) == (2, 1, 0)
    assert analyzer.session(DUEL, 5000, bankroll=1.9, must_cover=True).ruin == 1
    said = [
        " ".join(command(f"session duel --rounds 9 --bankroll 3 {flag}").out.split()) for flag in ("", "--must-cover")
    ]
    assert ["money that the player lacks" in each for each in said] == [True, False]
    assert ["less than 2," in each for each in said] == [False, True]


@pytest.mark.parametrize(
    ("name", "rules", "cover"),
    [
        ("baccarat", {}, 1),
        pytest.param("pontoon", {}, 3, marks=pytest.mark.thorough),
        ("blackjack", {"max_hands": 2}, 4),
        pytest.param("blackjack", {"max_hands": 3, "double_after_split": False}, 3, marks=pytest.mark.thorough),
    ],
)
def test_what_a_round_can_call_for(name, rules, cover):
    game = analyzer.game(name, **rules)
    assert analyzer.session(game, 1, Shoe.decks("inf"), bankroll=9, must_cover=True, exact=False).cover == cover


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("name", "bet", "rounds", "goal", "unit"),
    [("baccarat", "banker", 500, 20, Fraction(1, 20)), ("duel", "2up", 800, 45, 1), ("duel", "main", 3000, 30, 1)],
)
def test_floats_against_convolving_round_by_round(name, bet, rounds, goal, unit):
    session = analyzer.session(analyzer.game(name), rounds, bet=bet, ruin="5%", goal=goal, exact=False)
    one_round, bankroll = session.solution.distribution, session.bankroll
    ruin, with_less = (round_by_round(one_round, rounds, money)[0] for money in (bankroll, bankroll - unit))
    assert ruin <= 0.05 < with_less
    assert session.ruin == pytest.approx(ruin, abs=1e-10)
    assert session.goal_chance == pytest.approx(round_by_round(one_round, rounds, bankroll, goal)[1], abs=1e-10)


def test_a_goal_with_no_bankroll_is_never_cut_short():
    session = analyzer.session(DUEL, 400, goal=15, exact=False)
    assert session.goal_chance == pytest.approx(
        round_by_round(session.solution.distribution, 400, 801, 15)[1], abs=1e-10
    )


def test_no_end_is_the_gamblers_ruin(document):
    """With 1:1 steps the risk is (lose / win) ** bankroll, and the goal's chance is a ratio of such terms."""
    data, ratio = document("session baccarat --rule commission=0 --ruin 5% --goal 40"), float(PLAYER / BANKER)
    bankroll = math.ceil(math.log(0.05) / math.log(ratio))
    assert data["bankroll"] == {"fraction": None, "value": bankroll}
    assert data["ruin"]["value"] == pytest.approx(ratio**bankroll, abs=1e-11)
    assert data["goal_chance"]["value"] == pytest.approx((1 - ratio**bankroll) / (1 - ratio ** (bankroll + 40)))
    assert [data[key] for key in ("rounds", "ahead", "mean")] == [None] * 3
    for rounds in ("inf", 10**6):
        losing = analyzer.session(BACCARAT, rounds, bet="player", bankroll=30, goal=10)
        assert losing.ruin == pytest.approx(1, abs=1e-10)
        assert losing.goal_chance == pytest.approx((1 - ratio**-30) / (1 - ratio**-40), abs=1e-10)


def test_no_end_with_uneven_steps_against_a_long_session():
    """The edge is so large that ruin after 1,500 rounds has a chance below 1e-12."""
    game = DUEL.with_rules(**{"main.win": 2})
    session = analyzer.session(game, ruin="0.1%")
    ruin, with_less = (
        round_by_round(session.solution.distribution, 1500, session.bankroll - less)[0] for less in (0, 1)
    )
    assert session.ruin == pytest.approx(ruin, abs=1e-11)
    assert ruin <= 0.001 < with_less


def test_a_fair_game_with_no_end_loses_every_bankroll_and_reaches_every_goal():
    fair = Tens(**{"main.win": "9/4"})
    assert analyzer.session(fair, bankroll=10**6).ruin == analyzer.session(fair, goal=10**6).goal_chance == 1


def test_a_far_goal_in_a_fair_game_loses_no_digits():
    """Ruin comes exactly at 0, and the goal is passed by at most 1. So the mean of 0 pins the chance closely."""
    fair = Tens(**{"main.win": 2})
    session = analyzer.session(fair, shoe=Shoe.from_counts([2] + [0] * 8 + [1]), bankroll=100_000, goal=200_000)
    assert 100_000 / 300_001 - 1e-10 < session.goal_chance < 100_000 / 300_000 + 1e-10


def test_a_long_losing_run_against_its_generating_function():
    """Its least root is x, and the other roots add nothing that shows after so many rounds."""
    p, length, rounds = float(PLAYER), 14, 50_000
    q, x = float(BANKER + TIE), 1.0
    for _ in range(50):
        x = 1 + q * p**length * x ** (length + 1)
    none = (1 - p * x) / (length + 1 - length * x) / q / x ** (rounds + 1)
    assert analyzer.session(BACCARAT, rounds, losing_run=length).losing_run_chance == pytest.approx(1 - none, rel=1e-9)
    assert analyzer.session(BACCARAT, 3, losing_run=4).losing_run_chance == 0


def test_what_rests_on_simulated_resplits_has_an_error_and_no_fraction(document):
    data = document("session blackjack --shoe 3,0,0,0,0,5,5,6,5,12 --rounds 30 --ruin 10% --goal 5 --losing-run 3")
    for key in ("ahead", "ruin", "goal_chance", "losing_run_chance"):
        assert data[key]["fraction"] is None
        assert 0 < data[key]["standard_error"] < 0.002
    assert data["bankroll"].keys() == {"fraction", "value", "standard_error"}
    assert data["mean"]["fraction"]


@pytest.mark.thorough
def test_a_huge_payout_takes_little_memory():
    """Only 20 losses in a row ruin him."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    line = "session baccarat --bet tie --rule tie_pays=1000000 --decks 1 --rounds 300 --bankroll 20 --fast --format csv"
    one_thread = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # Each would reserve memory of its own.
    run = subprocess.run([*ANALYZER, *line.split()], capture_output=True, text=True, preexec_fn=cap, env=one_thread)
    figures = dict(row.split(",")[:2] for row in run.stdout.splitlines())
    lose = analyzer.solve(BACCARAT, Shoe.decks(1), bet="tie").lose
    assert float(figures["ruin"]) == pytest.approx(float(lose**20), abs=1e-12)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "Give a number of --rounds"),
        ("--bankroll 5 --losing-run 3", "Give a number of --rounds"),
        ("--ruin 5%", "no edge for the player"),
        ("--rounds 9 --ruin 5", "--ruin 5%"),
        ("--rounds 9 --ruin 0", "--ruin 5%"),
        ("--rounds 9 --ruin 5% --bankroll 3", "--bankroll cannot go with it"),
        ("--rounds 9 --must-cover", "--bankroll or --ruin"),
        ("--rounds 9 --wager tie=1 --bet tie", "--wager"),
        ("--rounds 9 --goal 0", "--goal 50"),
        ("--rounds 9 --losing-run 0", "--losing-run"),
        ("--bankroll 5 --format svg", "no results to plot"),
        ("--bankroll 1e9 --goal 1e9", "too far apart"),
        ("--rounds 1e6 --bankroll 9000 --goal 500", "too far apart"),
        ("--ruin 5% --rule commission=0.026901", "too thin"),
    ],
)
def test_refusals(command, flags, message):
    status, _, err = command(f"session baccarat {flags}")
    assert (status, message in err) == (2, True)


def test_a_session_of_two_bets_on_the_same_cards(document):
    """Banker for 5 and Tie for 1."""
    one_round = {Fraction(15, 4): BANKER, Fraction(-6): PLAYER, Fraction(8): TIE}
    runs = [(nets, math.prod(map(one_round.get, nets))) for nets in product(one_round, repeat=4)]
    data = document("session baccarat --wager banker=5 --wager tie=1 --rounds 4 --bankroll 14 --must-cover")
    assert exactly(data["mean"]) == 4 * exactly(data["round"]["ev"]) == sum(sum(nets) * p for nets, p in runs)
    assert exactly(data["ahead"]) == sum(p for nets, p in runs if sum(nets) > 0)
    assert exactly(data["ruin"]) == sum(p for nets, p in runs if 14 + min(accumulate(nets)) < 6)
    variance = sum(sum(nets) ** 2 * p for nets, p in runs) - exactly(data["mean"]) ** 2
    assert data["standard_deviation"]["value"] == pytest.approx(math.sqrt(variance))
    assert (data["bet"], exactly(data["cover"])) == (None, 6)


@pytest.mark.thorough
def test_every_box_must_be_covered():
    session = analyzer.session(DUEL, 1, Shoe.decks("inf"), stakes=[1, 2], bankroll=5, must_cover=True, exact=False)
    assert (session.cover, session.ruin) == (6, 1)
    assert session.mean == pytest.approx(3 * analyzer.solve(DUEL, Shoe.decks("inf")).ev)
