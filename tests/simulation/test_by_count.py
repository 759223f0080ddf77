"""Simulating and verifying play by a count. The logs are counted again here, card by card."""

import math
from fractions import Fraction

import numpy as np
import pytest

import analyzer
from analyzer import Shoe, Situation
from tests.conftest import thorough

GAME, SHOE = analyzer.game("blackjack"), Shoe.decks(2)
HALVES = dict(zip("A23456789T", (-1, 0.5, 1, 1, 1.5, 1, 0.5, 0, -0.5, -1), strict=True))
ROUNDINGS = {
    "floor": lambda running, left: math.floor(Fraction(running) * 52 / left),
    "nearest": lambda running, left: math.floor(Fraction(running) * 52 / left + Fraction(1, 2)),
    "truncate": lambda running, left: int(Fraction(running) * 52 / left),
    "running": lambda running, _: math.floor(running),
}
INDICES = {
    Situation("Against an ace", "Insurance", "A"): "no(yes>=2)",
    Situation("Hard", "16", "10"): "H(S>=0)",
    Situation("Hard", "13", "2"): "S(H<-1)",
}


@pytest.fixture(scope="module")
def strategy():
    return {**analyzer.chart(GAME, SHOE, exact=False).cells, **INDICES}


def log_of(strategy, rounds=6000, **how):
    how = {"tags": "halves", "penetration": 0.7, "ramp": "1:2,3:6", "flat": 0.5} | how
    simulation = analyzer.simulate(GAME, rounds, SHOE, strategy=strategy, **how)
    return simulation, [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]


@pytest.mark.thorough
@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_bets_and_plays_follow_the_count_of_the_logs_own_cards(strategy, rounding):
    rounded, shoe, checked = ROUNDINGS[rounding], None, set()
    for row in log_of(strategy, 15_000, rounding=rounding)[1]:
        if row["shoe"] != shoe:
            shoe, running, left = row["shoe"], 0, 104
        assert (float(row["running_count"]), int(row["cards_left"])) == (running, left)
        count = rounded(running, left)
        assert float(row["stake"]) == (6 if count >= 3 else 2 if count >= 1 else 0.5)
        player, dealer, first = (
            row["player"].replace("|", "").split(),
            row["dealer"].split(),
            row["actions"].split()[:1],
        )
        now, hand = rounded(running + sum(map(HALVES.get, [*player[:2], dealer[0]])), left - 3), set(player[:2])
        rules = {
            "insurance": (dealer[0] == "A", now >= 2),
            "stand": (dealer[0] == "T" and hand in ({"T", "6"}, {"9", "7"}), now >= 0),
            "hit": (dealer[0] == "2" and hand in ({"T", "3"}, {"8", "5"}), now < -1),
        }
        for action, (applies, is_due) in rules.items():
            if applies and "|" not in row["player"] and (first or action == "insurance"):
                assert (first == [action]) == is_due
                checked.add((action, is_due))
        running, left = running + sum(map(HALVES.get, player + dealer)), left - len(player + dealer)
    assert len(checked) == 6


def test_the_summary_adds_up_the_log(strategy):
    simulation, rows = log_of(strategy, stakes="1,3")
    nets, stakes = (
        np.array([float(row[name]) for row in rows]).reshape(-1, 2).sum(axis=1) for name in ("net", "stake")
    )
    expected = (100 * nets.mean(), nets.std(), stakes.mean(), nets.var() / nets.mean() ** 2)
    assert simulation.winnings[:4] == pytest.approx(expected)
    assert simulation.winnings.standard_errors["win_per_100"] == pytest.approx(100 * nets.std() / 6000**0.5, rel=0.4)


def test_keeping_a_count_does_not_change_the_deal():
    plain, counted = (analyzer.simulate(GAME, 300, penetration=0.8, tags=tags).rows() for tags in (None, "zen"))
    assert list(plain) == [row[:-2] for row in counted]


def test_tags_may_tell_apart_cards_that_play_alike():
    game = analyzer.game("baccarat")
    rows = list(analyzer.simulate(game, 3000, Shoe.decks(1), penetration=0.8, tags="K=1").rows())
    assert {row[-2] for row in rows} == set("01234")


@pytest.mark.thorough
@pytest.mark.parametrize("seats", [1, thorough(3)])
def test_verify_follows_the_count(strategy, seats):
    _, rows = log_of(strategy, seats=seats, flat=1)
    result = analyzer.verify(GAME, rows, SHOE, strategy=strategy, tags="halves", penetration=0.7)
    assert result.verdict == "consistent"
    assert any(line.startswith("All ") and "decisions are the chart's" in line for line in result.reading)
    assert not [each for each in result.mistakes if each.situation in INDICES]
    other = strategy | {Situation("Against an ace", "Insurance", "A"): "no(yes>=6)"}
    result = analyzer.verify(GAME, rows, SHOE, strategy=other, tags="halves")
    assert (result.verdict, result.mistakes[0].situation.row) == ("consistent", "Insurance")
    assert any("are not the chart's" in line for line in result.reading)


@pytest.mark.thorough
def test_verify_expects_what_indices_gain():
    """With one deck they are worth over half a point, which a mean must show."""
    shoe = Shoe.decks(1)
    chart = analyzer.chart(GAME, shoe, tags="hi-opt-2")
    told = {"rounds": 1_500_000, "strategy": chart, "penetration": 0.7}
    means = [
        analyzer.simulate(GAME, shoe=shoe, **told | {"strategy": each}).summary.mean for each in (chart, chart.cells)
    ]
    assert [analyzer.verify_totals(GAME, shoe, mean=mean, **told).verdict for mean in means] == ["consistent", "fail"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--ramp 2:4 --penetration 0.7", "--tags"),
        ("--ramp 2:4 --tags hi-lo", "--penetration"),
        ("--ramp 2:4,2:5 --tags hi-lo --penetration 0.7", "two bets at +2"),
        ("--ramp 1.5:4 --tags hi-lo --penetration 0.7", "whole number"),
        ("--ramp 1,2,4 --tags hi-lo --penetration 0.7", "like 2:2"),
        ("--flat -1 --tags hi-lo --penetration 0.7", "0 to sit out"),
        ("--tags hi-lo --decks inf", "infinite deck"),
    ],
)
def test_a_refusal(command, flags, message):
    status, out, err = command(f"simulate duel --rounds 10 {flags}")
    assert (status, out, message in err) == (2, "", True), err


def test_a_hole_card_that_ends_a_batch_is_not_counted(monkeypatch):
    monkeypatch.setattr("analyzer.simulation.simulate._BATCH", 7)
    simulation, shoe = analyzer.simulate(GAME, 500, SHOE, tags="halves", penetration=0.7), None
    for row in (dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()):
        if row["shoe"] != shoe:
            shoe, left = row["shoe"], 104
        assert int(row["cards_left"]) == left
        left -= len(f"{row['player']} {row['dealer']}".replace("|", "").split())


@pytest.mark.parametrize("wager", [None, {"banker": 1, "tie": 1}])
def test_a_round_that_runs_out_ends_the_shoe(wager):
    """A round takes four cards at least, so a deck starts thirteen at most."""
    rows = analyzer.simulate(analyzer.game("baccarat"), 500, Shoe.decks(1), wager=wager, penetration=1).rows()
    assert np.bincount([int(row[2]) for row in rows]).max() <= 13
