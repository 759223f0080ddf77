"""Where a session ends, against every run of results and against known distributions."""

import math
from collections import Counter
from fractions import Fraction
from itertools import accumulate, product

import numpy as np
import pytest

import analyzer
from analyzer import Shoe
from tests.conftest import exactly

BACCARAT = analyzer.game("baccarat")
DEALS = 4_998_398_275_503_360
BANKER, PLAYER, TIE = (
    Fraction(ways, DEALS) for ways in (2_292_252_566_437_888, 2_230_518_282_592_256, 475_627_426_473_216)
)


def test_a_short_session_against_every_run_of_results(document):
    one_round, totals, ruin = {Fraction(19, 20): BANKER, -1: PLAYER, 0: TIE}, Counter(), 0
    for nets in product(one_round, repeat=6):
        totals[sum(nets)] += (chance := math.prod(map(one_round.get, nets)))
        ruin += chance * (2 + min(accumulate(nets)) < 1)
    data = document("session baccarat --rounds 6 --bankroll 2")
    assert {exactly(each["net"]): exactly(each["probability"]) for each in data["distribution"]} == totals
    assert [exactly(data[name]) for name in ("ahead", "even", "ruin")] == [
        sum(chance for net, chance in totals.items() if net > 0), totals[0], ruin,
    ]  # fmt: skip
    assert sum(exactly(data[name]) for name in ("ahead", "even", "behind")) == 1
    for percent, net in data["percentiles"].items():
        below = sum(chance for total, chance in totals.items() if total < exactly(net))
        assert below < Fraction(int(percent), 100) <= below + totals[exactly(net)]


@pytest.mark.parametrize(
    ("name", "bet", "rounds", "bankroll"),
    [
        pytest.param("baccarat", "banker", 700, 25, marks=pytest.mark.thorough),
        ("duel", "main", 1500, 60.5),
        ("duel", "2up", 999, 1),
        pytest.param("pontoon", "main", 300, 40, marks=pytest.mark.thorough),
    ],
)
def test_floats_against_convolving_round_by_round(name, bet, rounds, bankroll):
    session = analyzer.session(analyzer.game(name), rounds, bet=bet, bankroll=bankroll, exact=False)
    one_round = session.solution.distribution
    scale, low = math.lcm(*(net.denominator for net in one_round)), min(one_round)
    step = np.zeros(int((max(one_round) - low) * scale) + 1)
    step[[int((net - low) * scale) for net in one_round]] = list(one_round.values())
    free = solvent = np.ones(1)
    for played in range(1, rounds + 1):
        free, solvent = np.convolve(free, step), np.convolve(solvent, step)
        solvent[: max(0, math.ceil((1 - played * low - Fraction(bankroll)) * scale))] = 0
    zero = int(-rounds * low * scale)
    expected = [free[zero + 1 :].sum(), free[zero], free[:zero].sum(), 1 - solvent.sum()]
    assert [session.ahead, session.even, session.behind, session.ruin] == pytest.approx(expected, abs=1e-10)
    assert session.percentiles[5] == Fraction(int(free.cumsum().searchsorted(0.05)) - zero, scale)


def test_a_million_rounds_against_the_binomial_distribution(document):
    rounds, data = 10**6, document("session baccarat --bet tie --rule tie_pays=9 --rounds 1e6")

    def chance(wins):
        ways = math.lgamma(rounds + 1) - math.lgamma(wins + 1) - math.lgamma(rounds - wins + 1)
        return math.exp(ways + wins * math.log(TIE) + (rounds - wins) * math.log(1 - TIE))

    assert data["even"] == {"fraction": None, "value": pytest.approx(chance(100_000), rel=1e-6, abs=0)}
    assert data["ahead"]["value"] == pytest.approx(sum(map(chance, range(100_001, 103_000))), rel=1e-6, abs=0)


def test_ruin_in_a_long_winning_session_is_the_gamblers_ruin():
    """With 1:1 steps, it is (lose / win) ** bankroll."""
    game = BACCARAT.with_rules(commission=0)
    assert analyzer.session(game, 10**6, bankroll=50).ruin == pytest.approx((PLAYER / BANKER) ** 50, abs=1e-9)


def test_what_is_not_exact_says_so_and_a_tiny_chance_is_not_0(command):
    out = command("session duel --rounds 1000000").out
    assert "not exact" in out
    assert "e-70%" in next(line for line in out.splitlines() if "ahead" in line)
    assert "not exact" not in command("session duel --rounds 10").out
    assert "simulated" in command("session blackjack --rounds 2 --shoe 3,0,0,0,0,5,5,6,5,12").out


def test_a_certain_result(tmp_path):
    for rounds, exact in ((5, True), (10**6, False)):
        session = analyzer.session(BACCARAT, rounds, Shoe.from_counts([0] * 9 + [6]), bankroll=1, exact=exact)
        assert (session.ahead, session.even, session.behind, session.ruin) == (0, 1, 0, 0)
    analyzer.save(session, tmp_path / "plot.svg")
    assert "<svg" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--rounds 0", "--rounds"),
        ("--rounds 1000001", "1,000,000"),
        ("--rounds 9 --bankroll -1", "--bankroll"),
        ("--rounds 1000000 --rule commission=0.0512345", "fewer --rounds"),
    ],
)
def test_refusals(command, flags, message):
    status, _, err = command(f"session baccarat {flags}")
    assert (status, message in err) == (2, True)


@pytest.mark.parametrize(
    "line", ["session duel --rounds 2", "explain duel --bet 2up", "hand duel --player T --community 5,6"]
)
def test_changed_rules_are_stated(command, line):
    assert "2 Up pays 4:1 on a pair" in " ".join(command(f"{line} --rule pair_pays=4").out.split())
    assert "on a pair" not in " ".join(command(line).out.split())
