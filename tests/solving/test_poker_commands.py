"""Poker games in the commands that every engine serves, and the refusals of the others.

Published figures are from wizardofodds.com. The break-even royals are from a separate calculation.
"""

import csv
import io
from fractions import Fraction
from math import comb

import pytest

import analyzer
from analyzer import Kinds, Shoe
from analyzer.output.page import LINE_WIDTH
from tests.conftest import ROOT, exactly, thorough

HAND = 'hand jacks-or-better --player "Kc Tc 9d 6c 3h"'
EIGHT_FIVE = {"main.full house": 8, "main.flush": 5}
LOW_CARDS = " ".join(rank + suit for rank in "23456789" for suit in "cdhs")


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("jacks-or-better", "99.5439%"),
        thorough("bonus-poker", "99.1660%"),
        thorough("double-bonus", "100.1725%"),
        thorough("double-double-bonus", "98.9808%"),
        thorough("deuces-wild", "100.7620%"),
        thorough("joker-poker", "100.6463%"),
    ],
)
def test_a_machine_leads_with_its_published_return(command, name, published):
    first = next(line for line in command("solve", name).out.splitlines() if "%" in line)
    assert first.split()[:6] == ["Return,", "on", "all", "money", "staked", published]


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("three-card-poker", "3.3730%"),
        thorough("let-it-ride", "3.5057%"),
        thorough("mississippi-stud", "4.9149%"),
        thorough("caribbean-stud", "5.2243%"),
        thorough("casino-holdem", "2.1576%"),
    ],
)
def test_a_table_leads_with_its_published_edge(command, name, published):
    first = next(line for line in command("solve", name).out.splitlines() if "%" in line)
    assert first.split()[:6] == ["House", "edge,", "per", "initial", "bet", published]


@pytest.mark.thorough
def test_the_report_on_ultimate_has_the_published_figures(command):
    text = command("report ultimate-holdem --rounds 0").out
    assert all(each in text for each in ("2.1850%", "4.9393", "Royal flush, ante wins, play wins (stake 4)"))
    assert f"{comb(52, 2) * comb(50, 3) * comb(47, 2) * comb(45, 2):,}" in text


def test_every_hold_is_given_with_what_it_draws_to(command, document):
    data, pays = document(HAND), analyzer.game("jacks-or-better").bet().paytable
    values = list(map(exactly, data["actions"].values()))
    assert (len(values), values) == (32, sorted(values, reverse=True))
    for hold, draws in data["draws"].items():
        drawn = 5 if hold == "discard all" else 6 - len(hold.split())
        assert sum(draws.values()) == comb(47, drawn)
        back = Fraction(sum(count * pays[line] for line, count in draws.items()), comb(47, drawn))
        assert back == exactly(data["returns"][hold]) == 1 + exactly(data["actions"][hold])
    rows = {row["action"]: row for row in csv.DictReader(io.StringIO(command(HAND, "--format", "csv").out))}
    # Two more of the ten clubs that are left make a flush, and only A, Q, J make the royal.
    assert (rows["hold Kc Tc 6c"]["flush"], rows["hold Kc Tc"]["royal flush"]) == (str(comb(10, 2)), "1")
    assert float(rows["hold Kc"]["return"]) == pytest.approx(1 - 96359 / 178365)
    text = command(HAND).out
    assert max(map(len, text.splitlines())) <= LINE_WIDTH
    assert all(each in text for each in ("hold Kc 10c", "Royal flush", "Nothing", "1,533,939", "45.9765%"))


def test_the_report_has_the_published_combinations(command, document):
    data = document("report jacks-or-better --rounds 0")
    counts = {row["result"]: int(row["combinations"]) for row in data["paytables"]["main"]}
    assert (counts["Royal flush"], sum(counts.values())) == (493_512_264, 19_933_230_517_200)
    assert "Each counts 7,669,695 times" in command("report jacks-or-better --rounds 0").out
    side = document("report three-card-poker --bet pair-plus --rounds 0")["paytables"]["pair-plus"]
    assert [int(row["combinations"]) for row in side] == [48, 52, 720, 1096, 3744, 16440]


def test_pays_are_shown_and_typed_for_one(command, document, tmp_path):
    assert "main, for 1: royal flush = 800" in command("games jacks-or-better").out
    assert document("games three-card-poker")["pays_for_one"] == []
    assert "Give the pay for 1 from 0 (a loss)" in command("solve jacks-or-better --rule main.pair=-1").err
    table = tmp_path / "bar.toml"
    table.write_text('game = "jacks-or-better"\n[bets.main]\n"full house" = 8\nflush = 5\n')
    assert exactly(document("solve", table)["bets"]["main"]["ev"]) == Fraction(-44875785673, 1661102543100)


def test_a_sweep_of_paytables():
    rows = analyzer.sweep(analyzer.game("jacks-or-better"), vary={"main.full house": [8, 9], "main.flush": [5, 6]})
    first, *_, last = (row.bets["main"] for row in rows)
    assert (first, last) == (Fraction(-44875785673, 1661102543100), Fraction(-7576216117, 1661102543100))


def test_many_decks_with_cards_out():
    game, shoes = analyzer.game("three-card-poker"), [Shoe.decks(1), Shoe.decks(1).without(LOW_CARDS)]
    # From tens to aces: 12 straight flushes, 20 threes of a kind, 180 straights, 28 flushes and 480 pairs, of 1,140.
    short = Fraction(12 * 40 + 20 * 30 + 180 * 6 + 28 * 3 + 480 - 420, 1140)
    expected = [Fraction(-402, 5525), short]
    assert [row.bets["pair-plus"] for row in analyzer.sweep(game, shoes=shoes, bet="pair-plus")] == expected
    counts = [shoe.counts(Kinds.CARDS) for shoe in shoes]
    assert analyzer.solve_many(game, counts, "pair-plus", jobs=2) == pytest.approx(expected)


@pytest.mark.parametrize("seen", ["", "As Kd Qd"])
def test_an_effect_of_removal_is_that_of_the_very_card(seen):
    game, shoe = analyzer.game("three-card-poker"), Shoe.decks(1).without(f"{LOW_CARDS} {seen}")
    found = analyzer.removal(game, shoe, bet="pair-plus").bets["pair-plus"]
    effects = {card: effect for card, effect in found.effects.items() if effect is not None}
    assert len(effects) == shoe.size
    for card, effect in effects.items():
        assert found.solution.ev + effect == analyzer.solve(game, shoe.without([card]), bet="pair-plus").ev


@pytest.mark.parametrize(("rules", "five_coins"), [({}, 4880), thorough(EIGHT_FIVE, 8666)])
def test_a_progressive_breaks_even_with_the_strategy_changing(rules, five_coins):
    game = analyzer.game("jacks-or-better", **rules)
    found = analyzer.formula(game, variable="main.royal flush")
    assert found.at(800) == analyzer.solve(game).ev
    assert five_coins - 1 < 5 * found.payout < five_coins
    step = Fraction(1, 1000)
    below = found.payout // step * step
    low, high = (analyzer.solve(game.with_rules(**{"main.royal flush": each})).ev for each in (below, below + step))
    assert low < 0 < high
    assert found.payout == below - low * step / (high - low)


@pytest.mark.parametrize("name", ["jacks-or-better", "three-card-poker"])
@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        ("count {}", "cannot go by a count"),
        ("count {} --level 1", "cannot go by a count"),
        ("count {} --tags hi-lo --penetration 0.5", "cannot go by a count"),
        ("hand {} --player Ks,8h,4d --tags hi-lo", "cannot go by a count"),
        ("formula {}", "cannot keep one strategy over many shoes"),
        ("explain {}", "cannot show how a value is derived"),
        ("dealer {}", "cannot show how a value is derived"),
        ("solve {} --decks 2", "is dealt from one deck"),
        ("report {} --decks inf", "is dealt from one deck"),
        ("chart {} --tags hi-lo", "cannot go by a count"),
        (f"grade {{}} '{ROOT / 'tables/blackjack/chart.csv'}'", "line 1: 'hard"),
    ],
    ids=lambda text: text[:20],
)
def test_what_makes_no_sense_is_refused(command, name, line, refusal):
    status, out, err = command(line.format(name))
    assert (status, out, refusal in err) == (2, "", True), err


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("line", "ev"),
    [
        ("three-card-poker --wager main=2,pair-plus=1", 2 * Fraction(-686689, 20358520) - Fraction(402, 5525)),
        ("jacks-or-better --stakes 1,1,1", 3 * Fraction(-7576216117, 1661102543100)),
    ],
)
def test_a_report_has_a_sample_and_the_whole_round(document, line, ev):
    data = document(f"report {line} --rounds 100000")
    assert exactly(data["round"]["ev"]) == ev
    assert data["simulated"].keys() == data["bets"].keys()
    for name, sample in data["simulated"].items():
        assert abs(sample["mean"]["value"] - data["bets"][name]["ev"]["value"]) < 4 * sample["mean"]["standard_error"]
