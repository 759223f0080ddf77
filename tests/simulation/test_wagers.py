"""Logs and totals of rounds with several bets, held against plain rules for each row."""

import pickle
from collections import Counter
from fractions import Fraction

import pytest

import analyzer
from analyzer.cards.notation import parse_cards
from tests.conftest import exactly
from tests.oracles import count, rounds


def rows_of(simulation):
    return [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]


@pytest.mark.thorough
def test_side_bets_are_paid_on_the_cards_that_the_row_shows():
    side_bets = {"21+3": rounds.poker_hand, "perfect-pairs": rounds.perfect_pairs, "buster": rounds.buster}
    wager = {**dict.fromkeys(side_bets, 2), "main": 5}
    rows = rows_of(analyzer.simulate(analyzer.game("blackjack"), 2000, wager=wager, stakes=[1, 3], penetration=0.8))
    assert any(row["player"].count("|") > 1 for row in rows)
    for row, times in zip(rows, [1, 3] * 2000, strict=True):
        hands, dealer = list(map(parse_cards, row["player"].split("|"))), parse_cards(row["dealer"])
        first_two = hands[0][:2] if len(hands) == 1 else [hands[0][0], hands[1][0]]
        nets = {bet: 2 * times * net(first_two, dealer) for bet, net in side_bets.items()}
        assert {bet: float(row[f"{bet}_net"]) for bet in side_bets} == nets
        assert (float(row["stake"]), float(row["net"])) == (11 * times, float(row["main_net"]) + sum(nets.values()))
        assert count(rounds.values(dealer))[0] >= 17
    assert all(first["dealer"] == second["dealer"] for first, second in zip(rows[::2], rows[1::2], strict=True))


@pytest.mark.thorough
def test_a_summary_adds_up_its_log():
    simulation = analyzer.simulate(analyzer.game("duel"), 3000, wager={"2up": "1/2"}, stakes=[1, 2, 5], seed=4)
    by_round = Counter()
    for row in rows_of(simulation):
        by_round[row["round"]] += Fraction(row["net"])
    assert simulation.round.counts == Counter(by_round.values())
    assert simulation.summary.mean == pytest.approx(sum(by_round.values()) / 3000)
    assert pickle.loads(pickle.dumps(simulation)).round == simulation.round


@pytest.mark.parametrize(
    ("line", "ev", "variance"),
    [
        ("duel --wager main=5 --wager 2up=1", -0.219075651810, 78.786900658814),
        ("baccarat --decks 6 --wager banker=5 --wager tie=1", -0.197174032752, 28.561352298980),
        ("duel --stakes 1,2,5", -0.246033956495, 122.822777927400),
    ],
)
def test_a_summary_agrees_with_the_figures(document, line, ev, variance):
    data = document(f"simulate {line} --rounds 300000 --summary")
    for figure, true in {"ev": ev, "variance": variance}.items():
        estimate = data["round"][figure]
        assert (estimate["fraction"], abs(estimate["value"] - true) < 4 * estimate["standard_error"]) == (None, True)
        assert estimate["standard_error"] < variance / 200
    assert "--stakes" in line or exactly(data["ev"]) == pytest.approx(ev)


@pytest.mark.parametrize(("flags", "message"), [("--bet 2up", "Leave out --bet"), ("--tags hi-lo", "--penetration")])
def test_refusals(command, flags, message):
    status, _, err = command(f"simulate duel --rounds 5 --wager main=1 {flags}")
    assert (status, message in err) == (2, True)
