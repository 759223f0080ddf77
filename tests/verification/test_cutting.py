"""Layouts that skip lines and cut up cells; and ordinary files that need no layout."""

import datetime
import io

import pytest

import analyzer
from tests.conftest import workbook
from tests.strategies.test_reading_charts import as_csv
from tests.verification.test_log_layouts import INPUTS, verify
from tests.verification.test_parts import sheets
from tests.verification.test_reading_logs import BLACKJACK, played, table


@pytest.fixture
def by_layout(tmp_path):
    def call(content, keys):
        (path := tmp_path / "layout.toml").write_text(f'layout_of = "log"\n{keys}')
        result = verify(content, layout=path, save_layout=(saved := tmp_path / "saved.toml"))
        assert verify(content, layout=saved).layout == result.layout
        return result

    return call


def is_the_whole_log(result):
    mean = pytest.approx(sum(row["net"] for row in played()) / 400)
    return (result.verdict, result.rounds, next(iter(result.means.values()))) == ("consistent", 400, mean)


def story(rows):
    lines = (
        f"Game {n}\n  You hold {p}\n  Thinking...\n  House: {d} => {net}\n\n" for n, (p, d, net) in enumerate(rows)
    )
    return "".join(lines)


STORY = (
    'separator = "none"\nskip = "Thinking{}"\n[cut]\n1 = ["Game {}", "You hold {player}", "House: {dealer} => {net}"]'
)


def test_a_round_on_several_lines(by_layout, monkeypatch):
    monkeypatch.setattr("analyzer.support.files.rows.BATCH", 70)
    assert is_the_whole_log(by_layout(story(table()[1:]), STORY))


def test_a_fault_and_a_line_that_fits_no_pattern_are_named(by_layout):
    content = story([*table()[1:10], ("T 9", "T 8", -1), *table()[10:]])
    assert [fault[:3] for fault in by_layout(content, STORY).faults] == [("payout", 1, 46)]
    result = by_layout(story(table()[1:]).replace("Game 7\n", "Game 7\nYou sneeze: twice\n"), STORY)
    assert (result.verdict, [line for line, _ in result.unreadable_lines]) == ("inconclusive", [37])


def test_a_cell_among_others(by_layout):
    rows = [["id", "deal", "net"], *([n, f"{p} vs {d}", net] for n, (p, d, net) in enumerate(table()[1:]))]
    rows.insert(9, ["break", "for lunch", "at 12"])
    keys = 'header_line = 1\nskip = [10]\n[cut]\ndeal = "{player} vs {dealer}"'
    assert is_the_whole_log(by_layout(as_csv(rows), keys))


def test_a_line_that_no_pattern_fits_takes_no_time(by_layout):
    keys = 'separator = "none"\n[cut]\n1 = "{} {} {} {} {} {} {player};{dealer};{net}"'
    content = "a b c d e f T 9;T 8;1\n" + "a " * 20_000
    assert by_layout(content, keys).rounds == 1


@pytest.mark.parametrize(
    "line",
    [
        "Player's hand: {}, Dealer's hand: {}, Net: {}",
        "player={} dealer={} net={}",
        "[12] player: {}; dealer: {}; net: {}",
    ],
)
def test_labelled_lines(line):
    assert is_the_whole_log(verify("\n".join(line.format(*row) for row in table()[1:])))


@pytest.mark.parametrize(
    ("file", "game", "verdict", "rounds", "checked"),
    [
        ("digit-runs.csv", "blackjack", "consistent", 60, ("cards", "payouts")),
        ("summary-share.csv", "baccarat", "consistent", 200, ("cards", "winners")),
        ("hash-header.csv", "baccarat", "inconclusive", 60, ("winners",)),
        ("labelled-cells.txt", "baccarat", "inconclusive", 60, ("winners", "payouts")),
    ],
)
def test_an_ordinary_file(file, game, verdict, rounds, checked):
    result = verify((INPUTS / file).read_text(), game)
    assert (result.verdict, result.rounds, result.checked, result.unreadable) == (verdict, rounds, checked, 0)


def test_hands_that_a_spreadsheet_made_dates():
    rows = [["10-9", datetime.datetime(2025, 10, 8), 1], [datetime.datetime(2003, 9, 2), "10-7", -1]]
    content = io.BytesIO(workbook([["player", "dealer", "net"], *rows]))
    assert analyzer.verify(BLACKJACK, content, diagnose=False).verdict == "consistent"


@pytest.mark.parametrize("pays", [0, 20])
def test_a_column_that_is_right_in_most_rows_is_the_result(pays):
    header, *rows = (line.split(",") for line in (INPUTS / "numbered-card-columns.csv").read_text().splitlines())
    both_bust = [line for line, row in enumerate(rows, 2) if min(int(row[7]), int(row[13])) > 21]
    for line in both_bust:
        rows[line - 2][15], rows[line - 2][18] = "Win", pays
    result = verify(as_csv([header, *rows]))
    assert [fault[:3] for fault in result.faults] == [("payout", len(both_bust), both_bust[0])]


def test_only_picks_a_sheet():
    content = sheets(good=table(), bad=[*table()[:3], ["T 9", "T 8", -1]])
    verdicts = [analyzer.verify(BLACKJACK, io.BytesIO(content), only=name, diagnose=False) for name in ("good", "bad")]
    assert [(each.verdict, each.rounds) for each in verdicts] == [("consistent", 400), ("fail", 3)]


def test_a_blank_line_is_no_part_of_a_round(by_layout):
    text = "".join(f"Game {n}\n{result}\n\n" for n, result in enumerate(["win", "lose", "push"] * 10))
    result = by_layout(text, 'separator = "none"\n[cut]\n1 = ["Game {round}", "{winner}"]')
    assert (result.rounds, result.unreadable) == (30, 0)


def test_labelled_seats_are_never_the_hands_of_a_split():
    """As a split hand, the first seat's ace and ten would rightly tie with the dealer's 21."""
    usual = ["Player 1: 7, J, Player 2: 9, Q, Player 3: 8, K", "T, 8", "Player 1 loses, Player 2 wins, Player 3 ties"]
    wrong = [
        "Player 1: J, A, Player 2: Q, J, Player 3: 9, K",
        "2, 9, T",
        "Player 1 ties, Player 2 loses, Player 3 loses",
    ]
    result = verify(as_csv([["Player Hands", "Dealer Hand", "Result"], *[usual] * 5, wrong]))
    assert (result.verdict, result.rounds, [fault.first_line for fault in result.faults]) == ("fail", 18, [7])


def test_a_negative_stake_is_named():
    result = verify("player,dealer,stake,net\n" + "T 9,T 8,2,2\n" * 30 + "T 9,T 8,-2,2\n")
    assert "its stake is negative" in str(result.unreadable_lines)


@pytest.mark.parametrize("filler", ["", ",,", "-,-,-"])
def test_a_row_that_says_nothing_is_no_round(filler):
    rows = [f"{hand},10,{10 * (hand % 3 - 1)}" for hand in range(1, 10)]
    result = verify("\n".join(["hand,bet,net", rows[0], filler, *rows[1:]]))
    assert (result.rounds, result.unreadable) == (9, 0)
