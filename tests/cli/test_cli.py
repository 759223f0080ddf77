import csv
import io
import json
import re
import subprocess
import sys
from fractions import Fraction

import pytest

from analyzer.cli.commands import cli
from analyzer.cli.main import run
from tests.cli.test_windows import Terminal
from tests.conftest import exactly, thorough


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve pontoo", "Did you mean 'pontoon'?"),
        ("solve pontoon --rule pontoon_ti=push", "Did you mean 'pontoon_tie'?"),
        ("solve pontoon --rule pontoon_tie=psh", "Did you mean 'push'?"),
        ("solve pontoon --rule max_doubles=3", "0, 1 or 2"),
        ("solve pontoon --rule insurance=maybe", "true or false"),
        ("solve pontoon --rule trick_pays=3/0", "3/2, 3:2 or 1.5"),
        ("solve pontoon --rule trick_pays=-1", "0 to 1,000,000"),
        ("solve pontoon --rule trick_pays=1e999999999", "0 to 1,000,000"),
        ("solve pontoon --rule trick_pays=nan", "0 to 1,000,000"),
        ("solve pontoon --rule trick_pays", "NAME=VALUE"),
        ("solve pontoon --rule decks=2", "--decks"),
        ("solve pontoon --rule insurance=true --rule insurance=false", "two values"),
        ("solve baccarat --rule commission=5", "5%"),
        ("solve baccarat --bet bankr", "Did you mean 'banker'?"),
        ("solve duel --decks 0", "whole number from 1"),
        ("solve duel --decks 1.5", "whole number from 1"),
        ("solve duel --decks 1 --decks 2", "more than once"),
        ("solve duel --decks 1 --shoe 4,4,4,4,4,4,4,4,4,16", "one of them"),
        ("solve duel --shoe 1,2,3", "has 3 counts"),
        ("solve duel --shoe 4,4,4,4,-4,4,4,4,4,16", "count of 5"),
        ("solve duel --shoe 4,4,4,4,,4,4,4,4,16", "count of 5"),
        ("solve duel --shoe 0,0,0,0,0,0,0,0,0,0", "0 cards"),
        ("solve duel --shoe 0,0,0,0,0,0,0,0,0,5", "can run out"),
        ("solve duel --shoe 0,0,0,0,0,0,0,0,0,9 --stakes 1,1,1", "3 hands"),
        ("solve duel --shoe 4,4,4,4,4,4,4,4,4,16 --bet 2up", "13 counts"),
        ("solve duel --decks 1 --seen 'A A A A A'", "holds 4 of A"),
        ("solve duel --stakes 1,2,3,4", "1 to 3"),
        ("solve duel --stakes 1,0", "above 0"),
        ("solve pontoon --stakes 1,1,1,1,1,1,1,1", "1 to 7"),
        ("solve baccarat --stakes 1,2", "has no boxes"),
        ("solve duel --format jsn", "Did you mean 'json'?"),
        ("solve duel -o out.doc", "--format"),
        ("solve duel -o no/such/folder/out.json", "cannot be written"),
        ("solve", "GAME"),
        ("solv duel", "solve"),
        ("hand pontoon --player '5 Kng' --dealer 6", "Did you mean 'king'?"),
        ("hand pontoon --player 5 6 --dealer 6", "quotes"),
        ("hand pontoon --player 5s --dealer 6 --after hit", "needs more than 5"),
        ("hand pontoon --player '5 6'", "--dealer"),
        ("hand pontoon --player '5 6' --dealer '6 7'", "Take 7 out"),
        ("hand pontoon --player '5 6' --dealer 6 --community '2 3'", "--community"),
        ("hand pontoon --player 'T T 5' --dealer 6", "over (bust)"),
        ("hand pontoon --player 'A T 5' --dealer 6", "cannot arise"),
        ("hand pontoon --player '2 2 2 2 2 2' --dealer 6", "cannot arise"),
        ("hand pontoon --player '5 6' --dealer 6 --after double", "needs more than 5 6"),
        ("hand pontoon --player '2 3 4 5' --dealer 6 --after hit,double", "'double' is not allowed"),
        ("hand pontoon --player '5 6' --dealer 6 --after duble", "Did you mean 'double'?"),
        ("hand pontoon --player 'Ks Ks' --dealer 6 --decks 1", "holds 1 of Ks"),
        ("hand pontoon --player 'A A' --dealer A --seen 'A A' --decks 1", "holds 4 of A"),
        ("hand blackjack --player 'A 5' --dealer 6 --after split,split", "at most 2 hands"),
        ("hand duel --player T --community 5", "needs more than 5"),
        ("hand duel --player 'T 4' --community '5 6'", "--after"),
        ("hand duel --player T --community '5 6' --dealer 4", "shows 0 cards"),
        ("hand duel --player T --community '5 6' --after fold", "over (fold)"),
        ("hand duel --player T --community 'A 6' --after left,hit", "'hit' is not allowed"),
        ("hand duel --player T --community '5 6' --cards strategy=5", "no seat"),
        ("hand duel --player T --community '5 6' --cards exact=5", "no seat"),
        ("removal duel --player T --community '5 6' --cards tags=5", "no seat"),
        ("hand baccarat --player '2 3'", "no decisions"),
    ],
)
def test_bad_input_gets_one_message(command, line, message):
    status, out, err = command(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_solve_labels_both_bases(command):
    lines = command("solve duel").out.splitlines()
    for label, figure in [("House edge, per initial bet", "3.0754%"), ("Return, on all money staked", "98.38%")]:
        assert figure in next(line for line in lines if line.startswith(label))


def test_long_fractions_are_shown_when_asked_for(command):
    fraction = "-71489454340272866334973733/15422204963711236247120313750"
    assert fraction not in command("solve pontoon").out
    assert fraction in command("solve pontoon --fractions").out


def test_a_payout_is_exact_however_it_is_written(document):
    values = {
        document(f"solve duel --bet 2up --rule 'pair_pays={pays}'")["bets"]["2up"]["ev"]["fraction"]
        for pays in ("6/5", "6:5", "1.2", "6 to 5")
    }
    # Of 311 * 310 ways to follow a card, 23 * 22 make three of a kind and 3 * 23 * 288 a pair.
    assert values == {str((20 * 506 + Fraction(6, 5) * 19872 - 288 * 264) / Fraction(96410))}


def test_one_wager_may_hold_several_bets(document):
    together = document("solve baccarat --decks 1 --wager banker=1,000,tie=5")
    assert together == document("solve baccarat --decks 1 --wager banker=1000 --wager tie=5")


def test_ten_counts_leave_2_up_out(command, document):
    line = "solve duel --shoe 24,24,24,24,24,24,24,24,24,96"
    assert list(document(line)["bets"]) == ["main"]
    assert "2 Up is left out" in command(line).out


def test_floats_have_no_fraction(document):
    assert '"fraction": "' not in json.dumps(document("hand pontoon --player 'A T' --dealer A --fast"))
    assert document("solve baccarat --fast")["bets"]["tie"]["ev"]["fraction"] is None


@pytest.mark.thorough
def test_only_resplits_are_simulated_and_they_say_so(document):
    line = "solve blackjack --shoe 3,0,0,0,0,5,5,6,5,12"
    quick, full = (document(line + flag)["bets"]["main"] for flag in ("", " --distribution"))
    assert (quick["distribution"], quick["variance"]["fraction"]) == (None, None)
    assert exactly(full["variance"]) == pytest.approx(quick["variance"]["value"], abs=1e-12)
    assert all(entry["probability"]["fraction"] is None and "standard_error" in entry for entry in full["distribution"])
    assert full == document(line + " --distribution")["bets"]["main"]
    one_split = document(line + " --distribution --rule max_hands=2")["bets"]["main"]
    assert sum(exactly(entry["probability"]) for entry in one_split["distribution"]) == 1


@pytest.mark.parametrize(
    "line",
    [
        "games",
        "games duel",
        "solve baccarat",
        "hand duel --player T --community 5,6",
        "chart plain-21",
        thorough("chart pontoon"),
        "chart baccarat",
    ],
)
def test_every_command_has_every_plain_format(command, document, tmp_path, line):
    assert {"format_version", "game", "rules", "shoe"} <= set(document(line))
    assert len({len(row) for row in csv.reader(io.StringIO(command(f"{line} --format csv").out))}) == 1
    assert command(f"{line} -o", tmp_path / "out.md") == (0, "", "")
    assert (tmp_path / "out.md").read_text("utf-8") == command(f"{line} --format markdown").out
    assert command(line).out.splitlines()[0] in (tmp_path / "out.md").read_text("utf-8")


def test_help_lists_every_command_once(command):
    listed = [line.split()[0] for line in command("--help").out.splitlines() if re.match(r"  [a-z]+  ", line)]
    assert sorted(listed) == sorted(cli.commands)


def test_each_command_has_its_own_line_of_help():
    assert len({each.help for each in cli.commands.values()}) == len(cli.commands)


def test_a_count_in_floats_has_the_same_values_and_no_fractions(document):
    line = "count baccarat --bet tie --decks 1 --tags hi-lo --running-count 2"
    (exact,), (fast,) = (document(line, *flags)["rows"] for flags in ([], ["--fast"]))
    assert exact["bets"]["tie"]["ev"]["fraction"]
    assert fast["bets"]["tie"]["ev"] == exact["bets"]["tie"]["ev"] | {"fraction": None}


@pytest.mark.parametrize("arguments", [thorough(["--help"]), thorough(["solve", "--help"]), ["games", "duel"]])
def test_help_imports_nothing_heavy(arguments):
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "analyzer", *arguments], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "numba", "sympy", "networkx", "joblib", "matplotlib", "scipy"}


SEAT_CALLED_LEFT = """
from analyzer import Bet, Choose, Deal, Game, Pay, Situation

def offer(card):
    return Choose(Situation("Hands", "any", "any"), {"play": Deal("right", settle), "fold": Pay("lose")})

def settle(card):
    return Pay("win" if card.rank == 1 else "lose")

class NextAce(Game):
    decks = 1

    def bets(self):
        return [Bet("main", "Main", Deal("left", offer), {"win": 1, "lose": -1})]
"""


@pytest.mark.parametrize("name", ["hand", "explain"])
def test_a_seat_may_have_the_name_of_a_flag(document, tmp_path, name):
    (file := tmp_path / "next_ace.py").write_text(SEAT_CALLED_LEFT)
    # Only aces are counted, and one has gone: 3 of the 30 cards left are aces.
    count = ["--tags", "1,0,0,0,0,0,0,0,0,0", "--running-count", "1", "--left", "30"]
    assert exactly(document(name, file, "--cards", "left=5", *count)["actions"]["play"]) == Fraction(3 - 27, 30)


def test_every_command_shows_a_bar_on_a_terminal(monkeypatch, tmp_path):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", io.TextIOWrapper(terminal := Terminal(), "utf-8", write_through=True))
    assert run(["games", "-o", str(tmp_path / "games.html")]) == 0
    assert b"analyzer games" in terminal.getvalue()
