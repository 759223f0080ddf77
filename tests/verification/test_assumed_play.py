"""A log never fails on a strategy that was only assumed."""

import pytest

import analyzer
from analyzer import Shoe
from tests.conftest import ROOT, example, thorough
from tests.oracles import simulator

BLACKJACK, GYMNASIUM = map(analyzer.game, ("blackjack", "gymnasium"))
SIMPLE = "--rule double_on=none --rule max_hands=1 --rule insurance=false"


def test_the_winners_of_a_player_who_stands_on_17(command):
    log = ROOT / "tests" / "inputs" / "parts" / "unknown-play.csv.gz"
    result = command(f"verify blackjack {SIMPLE}", log)
    assert result.status == 3
    assert "--strategy best" in " ".join(result.out.split())
    assert command(f"verify blackjack {SIMPLE} --strategy best", log).status == 1


@pytest.mark.thorough
@pytest.mark.parametrize("name", [thorough("blackjack"), "pontoon", thorough("duel")])
def test_careless_play_is_a_fault_only_if_it_was_meant_to_be_perfect(name):
    game, rounds = analyzer.game(name), list(simulator.log(name, 6000, 6))
    for log, verdict in (([row["net"] for row in rounds], "inconclusive"), (rounds, "consistent")):
        result = analyzer.verify(game, log, Shoe.decks(6), diagnose=False)
        assert (result.verdict, result.faults) == (verdict, ())
        assert analyzer.verify(game, log, Shoe.decks(6), strategy="best", diagnose=False).verdict == "fail"


def test_a_log_that_no_strategy_could_give():
    rounds = [row["net"] for row in simulator.log("blackjack", 3000, 6)]
    assert analyzer.verify(BLACKJACK, [-net for net in rounds if abs(net) == 1], diagnose=False).verdict == "fail"
    assert [fault.kind for fault in analyzer.verify(BLACKJACK, [*rounds, 1.2], diagnose=False).faults] == ["payout"]


@pytest.mark.parametrize(
    ("totals", "assumed", "best"),
    [
        ({"rounds": 10**7, "mean": "-4.3%"}, "consistent", "consistent"),
        ({"rounds": 10**7, "mean": "-7.6%"}, "inconclusive", "fail"),
        ({"rounds": 10**7, "mean": "-3%"}, "fail", "fail"),
        # One who always hits loses every round.
        ({"counts": {"dealer": 10**6}}, "inconclusive", "fail"),
        ({"counts": {"player": 410_000, "dealer": 490_000, "push": 100_000}}, "inconclusive", "fail"),
        ({"counts": {"player": 460_000, "dealer": 480_000, "push": 60_000}}, "fail", "fail"),
        ({"counts": {"player": 400_000, "dealer": 450_000, "push": 150_000}}, "fail", "fail"),
        ({"counts": {1: 410_000, -1: 490_000, 0: 100_000}}, "inconclusive", "fail"),
        ({"counts": {1: 410_000, -1: 490_000, 0: 100_000, 2: 1}}, "fail", "fail"),
    ],
)
def test_totals(totals, assumed, best, monkeypatch):
    monkeypatch.setattr("analyzer.verification.totals.fit_mean", lambda *_: ())
    result = analyzer.verify_totals(GYMNASIUM, **totals)
    assert (result.verdict, "strategy=" in result.reason) == (assumed, assumed == "inconclusive")
    assert analyzer.verify_totals(GYMNASIUM, **totals, strategy="best").verdict == best


@pytest.mark.parametrize("name", ["blackjack", thorough("spanish-21")])
def test_nobody_wins_most_rounds_even_by_splitting(name):
    counts = {"player": 55_000, "dealer": 38_000, "push": 7_000}
    assert analyzer.verify_totals(analyzer.game(name), counts=counts).verdict == "fail"


def test_results_can_be_too_poor_for_any_strategy():
    """The published edges of six-deck Casino War are 2.88% for going to war and 3.70% for surrendering."""
    war = example("war").CasinoWar()
    verdicts = [analyzer.verify_totals(war, rounds=10**8, mean=mean).verdict for mean in ("-3.7%", "-3.8%")]
    assert verdicts == ["inconclusive", "fail"]


def test_play_by_a_count_can_beat_a_fresh_shoes_best(monkeypatch):
    monkeypatch.setattr("analyzer.verification.totals.fit_mean", lambda *_: ())
    best = float(analyzer.solve(analyzer.game("plain-21"), Shoe.decks(6)).ev)
    totals = {"rounds": 10**10, "mean": best + 0.002, "seats": 2}
    verdicts = [
        analyzer.verify_totals(analyzer.game("plain-21"), Shoe.decks(6), **totals, shuffle=shuffle).verdict
        for shuffle in ("cut", "fresh")
    ]
    assert verdicts == ["inconclusive", "fail"]


@pytest.mark.thorough
def test_several_bets_at_once():
    duel, wager = analyzer.game("duel"), {"main": 5, "2up": 1}

    def verdict(**totals):
        return analyzer.verify_totals(duel, wager=wager, **totals).verdict

    assert verdict(rounds=10**6, mean=-1) == "inconclusive"
    assert verdict(rounds=10**6, mean=-1, strategy="best") == verdict(rounds=10**6, mean=1) == "fail"
    assert (verdict(counts={-6: 1000}), verdict(counts={-6: 1000, 0.3: 1})) == ("inconclusive", "fail")
    nets = [5 * row["net"] for row in simulator.log("duel", 6000, 6)]
    log = [{"net": net} for net in nets]
    assert analyzer.verify(duel, log, stakes=5, diagnose=False).verdict == "inconclusive"
    assert analyzer.verify(duel, log, stakes=5, diagnose=False, strategy="best").verdict == "fail"


@pytest.mark.thorough
@pytest.mark.parametrize("by_indices", [True, False])
def test_decisions_are_held_against_a_charts_indices(by_indices):
    chart = analyzer.read_chart(BLACKJACK, ROOT / "tests" / "released" / "5fbf860" / "indices.csv")
    log = analyzer.simulate(BLACKJACK, 1000, strategy=chart if by_indices else chart.cells, seats=3, penetration=0.7)
    rows = [dict(zip(log.fields, cells, strict=True)) for cells in log.rows()]
    result = analyzer.verify(BLACKJACK, rows, strategy=chart)
    assert (result.verdict, "are not the chart's" in result.reading[-1]) == ("consistent", not by_indices)
    assert "at the count that the cards give" in result.reading[-1]
