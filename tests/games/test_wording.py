"""Changed payouts in the rules' own words, and 21 Duel's open points."""

import re
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import analyzer
from analyzer import Shoe
from analyzer.rules.wording import rules_in_words
from tests.conftest import EXAMPLES, ROOT

EVERYTHING = {"surrender": "late", "even_money": True, "charlie": 5}


def two_up(decks, tens_pair):
    """By dealing the 13 ranks."""
    ev, size = Fraction(0), 52 * decks
    for ranks in product(range(1, 14), repeat=3):
        ways = 1
        for at, rank in enumerate(ranks):
            ways *= 4 * decks - ranks[:at].count(rank)
        most = max(Counter(min(rank, 10) if tens_pair else rank for rank in ranks).values())
        ev += Fraction(ways, size * (size - 1) * (size - 2)) * {1: -1, 2: 3, 3: 20}[most]
    return ev


@pytest.mark.parametrize(("decks", "tens_pair"), list(product((1, 6), (False, True))))
def test_whether_unlike_tens_pair(decks, tens_pair):
    game = analyzer.game("duel", tens_pair=tens_pair)
    assert analyzer.solve(game, Shoe.decks(decks), bet="2up").ev == two_up(decks, tens_pair)


@pytest.mark.thorough
def test_duels_open_points_are_worth_what_the_report_and_the_manual_say():
    readings = {
        (*each[:2], each.bet): each.ev for each in analyzer.report(analyzer.game("duel"), rounds=0).other_readings
    }
    assert readings.keys() == {
        ("bust_pays_raise", False, "main"), ("tens_pair", True, "2up"),
        *product(["decks"], (1, 2, 4, 8), ("main", "2up")),
    }  # fmt: skip
    assert readings["tens_pair", True, "2up"] == two_up(6, tens_pair=True)
    assert all(readings["decks", decks, "2up"] == two_up(decks, tens_pair=False) for decks in (1, 2, 4, 8))
    manual = (ROOT / "docs/games.md").read_text()
    rows = re.findall(r"^\| `--decks (\d)` \| (\S+)% \| (\S+)% \|$", manual, re.M)
    assert len(rows) == 4
    for decks, *edges in rows:
        assert edges == [f"{float(-100 * readings['decks', int(decks), bet]):.4f}" for bet in ("main", "2up")]
    assert f"| {float(-100 * two_up(6, tens_pair=True)):.4f}% |" in manual


@pytest.mark.parametrize(
    "game", [*analyzer.list_games(), analyzer.game("blackjack", **EVERYTHING)], ids=lambda game: game.name
)
def test_every_line_that_a_round_can_end_on_is_in_the_games_own_words(game):
    never_paid = {"Charlie": not game.rules.get("charlie"), "surrender": game.rules.get("surrender") == "none"}
    never_paid |= dict.fromkeys(("insurance wins", "insurance loses"), not game.rules.get("insurance", True))
    never_paid["even money"] = not game.rules.get("even_money")
    never_paid["blackjack"] = game.rules.get("naturals") == "none"
    for bet in game.bets():
        for line in (line for line in bet.paytable if not never_paid.get(line)):
            changed = game.with_rules(**{f"{bet.name}.{line}": "17/7"})
            assert ("17/7" if bet.pays_for_one else "17:7") in " ".join(changed.describe()), line
            assert rules_in_words(changed) == list(changed.describe())


@pytest.mark.parametrize(
    ("name", "rule", "words", "gone"),
    [
        ("duel", "main.ante wins alone=3/2", "the ante wins 3:2 and the raise is returned", "the ante wins 1:1"),
        ("baccarat", "banker.Banker wins=9/10", "the Banker bet wins 9:10", "commission of"),
        ("spanish-21", "main.surrender=-1/4", "A surrendered hand loses 1/4 of its stake", "for half the bet"),
        ("blackjack", "21+3.flush=5", 'On "flush", 21+3 wins 5:1, where it usually wins 9:1.', "whatever is said"),
        (EXAMPLES / "red_dog.py", "main.push=-1", "Main bet loses, where it usually is returned.", "whatever is said"),
    ],
)
def test_a_changed_payout_in_words(command, name, rule, words, gone):
    said = " ".join(command("games", name, "--rule", rule).out.split())
    assert (words in said, gone in said) == (True, False)
