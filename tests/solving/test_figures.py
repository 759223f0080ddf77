"""Figures from outside the package: tests/figures, and published ones."""

import csv
import re
from fractions import Fraction
from functools import reduce

import pytest

import analyzer
from analyzer import Shoe
from tests.conftest import ROOT, exactly, thorough
from tests.oracles.infinite import plain_21_with_charlie


def rows(name):
    with (ROOT / "tests" / "figures" / f"{name}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def edge(name, decks=None, bet=None, **rules):
    """The house edge in points."""
    shoe = None if decks is None else Shoe.decks(decks)
    return -100 * analyzer.solve(analyzer.game(name, **rules), shoe, bet=bet, exact=False).ev


#: The rows that take seconds, with their compiling.
SLOW_POKER = re.compile(r"holdem|stud|--seen|bonus|joker|deuces|let-it-ride")
POKER = [thorough(row) if SLOW_POKER.search(row["command"]) else row for row in rows("poker")]


@pytest.mark.parametrize(
    "row", rows("exact") + rows("rounds") + POKER, ids=lambda row: f"{row['command']} {row['figure']}"
)
def test_exact_fractions(document, row):
    data, figure = document(row["command"], "--splits", "cdz"), row["figure"]
    if figure.startswith("P(net="):
        chances = {exactly(entry["net"]): entry["probability"] for entry in data["bets"]["main"]["distribution"]}
        number = chances[Fraction(figure[6:-1])]
    else:
        number = reduce(dict.get, figure.split("."), data)
    assert exactly(number) == Fraction(row["fraction"])
    assert number["value"] == pytest.approx(float(row["decimal"]), abs=1e-12)


@pytest.mark.one_quick_case
@pytest.mark.parametrize("row", rows("blackjack-overall"), ids=lambda row: ",".join(row.values()))
def test_blackjack_rules_agree_with_the_peer(row):
    rules = {name: value for name, value in row.items() if name not in ("decks", "ev")}
    game = analyzer.game("blackjack", insurance=False, **rules)
    for exact in (True, False):
        assert (
            abs(analyzer.solve(game, Shoe.decks(row["decks"]), exact=exact, splits="cdz").ev - float(row["ev"])) < 1e-12
        )


@pytest.mark.parametrize("row", rows("blackjack-cdp1"), ids=lambda row: ",".join(row.values()))
def test_best_play_after_a_split_agrees_with_the_peer(row):
    rules = {name: value for name, value in row.items() if name not in ("shoe", "ev")}
    game, shoe = analyzer.game("blackjack", insurance=False, **rules), Shoe.from_counts(row["shoe"])
    for exact in (True, False):
        assert abs(analyzer.solve(game, shoe, exact=exact, splits="cdp1").ev - float(row["ev"])) < 1e-12
    assert abs(analyzer.solve_many(game, [shoe], splits="cdp1")[0] - float(row["ev"])) < 1e-12


def test_blackjack_shoes_agree_with_the_peer():
    game, table = analyzer.game("blackjack", insurance=False), rows("blackjack-shoes")
    expected = [float(row.pop("ev")) for row in table]
    counts = [list(map(int, row.values())) for row in table]
    assert analyzer.solve_many(game, counts, splits="cdz") == pytest.approx(expected, abs=1e-12)
    assert [analyzer.solve(game, Shoe.from_counts(row), splits="cdz").ev for row in counts] == pytest.approx(
        expected, abs=1e-12
    )


@pytest.mark.one_quick_case
@pytest.mark.parametrize("up", "A23456789T")
def test_blackjack_hands_agree_with_the_peer(up):
    game = analyzer.game("blackjack", insurance=False)
    hands = [row for row in rows("blackjack-hands") if row["upcard"] == up]
    assert len(hands) == 55
    for row in hands:
        advice = analyzer.hand(game, player=[row["card1"], row["card2"]], dealer=up, exact=up in "A6", splits="cdz")
        expected = {action: float(row[action]) for action in ("stand", "hit", "double", "split") if row[action]}
        assert advice.actions == pytest.approx(expected, abs=1e-12)


def test_duel_return_and_folds():
    """The return is blackjackexpert.com's; the folds were computed for the specification."""
    assert round(100 * analyzer.solve(analyzer.game("duel")).rtp, 2) == Fraction("98.38")
    folds = {
        "A": "AA", "2": "A5 A6 AT 5T 6T", "3": "A5 A9 AT 4T 5T", "4": "A8 A9 AT 3T 4T",
        "5": "A7 A8 A9 AT 2T 7T 8T 9T TT", "6": "6T 7T 8T 9T TT", "7": "5T 6T 7T",
    }  # fmt: skip
    chart = analyzer.chart(analyzer.game("duel"))
    charted = {(cell.column, cell.row.replace(" ", "")) for cell, plan in chart.cells.items() if plan == ("fold",)}
    assert charted == {(up, pair) for up, pairs in folds.items() for pair in pairs.split()}


def test_baccarat_combinations():
    solution = analyzer.solve(analyzer.game("baccarat"), bet="player")
    counts = [chance * 4_998_398_275_503_360 for chance in (solution.lose, solution.win, solution.push)]
    assert counts == [2_292_252_566_437_888, 2_230_518_282_592_256, 475_627_426_473_216]


@pytest.mark.parametrize(("preset", "published"), [("baccarat-ez", 1.0183), ("baccarat-no-commission", 1.4581)])
def test_baccarat_presets_match_jacobson(preset, published):
    assert round(edge(preset), 4) == published


@pytest.mark.parametrize(
    ("name", "rules", "effects", "error"),
    [
        (
            "baccarat",
            {},
            [0.004404, 0.005223, 0.006492, 0.011572, -0.008269, -0.011324, -0.008272, -0.005015, -0.002314, 0.001876],
            5e-7,
        ),
        (
            "blackjack",
            {"max_hands": 2},
            [-0.095061, 0.063482, 0.07305, 0.097763, 0.124584, 0.072416, 0.045167, -0.003161, -0.03333, -0.082846],
            5e-7,
        ),
        (
            "blackjack",
            {"max_hands": 2, "surrender": "late"},
            [-0.094, 0.069, 0.082, 0.110, 0.141, 0.079, 0.041, -0.008, -0.040, -0.091],
            3e-3,
        ),
    ],
)
def test_effects_of_removal(name, rules, effects, error):
    """From the specification, possibly-wrong/blackjack 7.6, and wizardofodds.com (good to 0.003).

    The last source does not mention surrender, but without it the peer too is up to 0.016 away from its table.
    """
    game = analyzer.game(name, **rules)
    fresh, *others = analyzer.solve_many(game, [game.shoe.without(card) for card in ["", *"A23456789T"]], splits="cdz")
    assert [100 * (ev - fresh) for ev in others] == pytest.approx(effects, abs=error)


def test_european_blackjack_matches_wizard_of_odds():
    rules = {"peek": False, "dealer_hits_soft_17": True}
    assert edge("blackjack", **rules) == pytest.approx(0.727, abs=0.003)
    advice = analyzer.hand(analyzer.game("blackjack", **rules), player="6 5", dealer="A")
    assert advice.actions == pytest.approx({"stand": -0.720879, "hit": -0.235772, "double": -0.535879}, abs=5e-7)


@pytest.mark.parametrize(("rules", "effect"), [({"surrender": "early"}, 0.63), ({"hit_split_aces": True}, 0.19)])
def test_blackjack_rule_effects(rules, effect):
    assert edge("blackjack") - edge("blackjack", **rules) == pytest.approx(effect, abs=0.01)


@pytest.mark.parametrize(("cards", "roughly"), [(5, 1.46), (6, 0.16)])
def test_charlie(cards, roughly):
    """The published effects are rough and name no rules, so an independent recursion fixes the exact value."""
    assert edge("blackjack") - edge("blackjack", charlie=cards) == pytest.approx(roughly, abs=0.04)
    game = analyzer.game("plain-21", charlie=cards)
    assert analyzer.solve(game, Shoe.decks("inf")).ev == plain_21_with_charlie(cards)


def test_blackjack_variance_agrees_with_the_peer():
    solution = analyzer.solve(analyzer.game("blackjack", max_hands=2), splits="cdz")
    assert isinstance(solution.variance, Fraction)
    assert abs(solution.variance - 1.314554104611475) < 1e-12


def test_gymnasium():
    assert round(analyzer.solve(analyzer.game("gymnasium")).ev, 8) == Fraction("-0.04311311")
