"""A poker game's chart: its lines, what they give up, and how they print."""

import re
from fractions import Fraction

import pytest

import analyzer
from analyzer.games.poker.kit import Poker
from tests.conftest import marks_for
from tests.poker.sheets import PAYS_3, THREE, alone, game_of, street
from tests.poker.test_list_reading import LINES, MACHINE

GAMES = [
    pytest.param(game, marks=marks_for(game), id=game.name) for game in analyzer.list_games() if isinstance(game, Poker)
]


def test_three_card_poker_is_played_from_the_published_queen_six_four(document):
    chart = document("chart three-card-poker")
    assert [line["words"] for line in chart["lines"]] == ["Q-6-4 or better: play", "Anything else: fold"]
    assert chart["ev"] == chart["optimal_ev"]
    assert round(-100 * chart["ev"]["value"], 4) == 3.3730


@pytest.mark.parametrize("top", [1, 2, 4])
def test_top_is_the_most_lines_and_their_costs_add_up(top):
    chart = analyzer.chart(MACHINE, top=top)
    assert 1 <= len(chart.lines) <= top
    assert sum(each.frequency for each in chart.priced_lines) == 1
    for priced in (chart.priced_lines, chart.exceptions):
        assert sum(each.cost for each in priced) == chart.optimal_ev - chart.ev


def test_a_grade_has_each_line_with_its_share_and_its_costliest_exception():
    graded = analyzer.grade(MACHINE, LINES)
    assert [each.line.words for each in graded.lines] == LINES
    # Of the 455 hands, one of each of 5 ranks is three of a kind, and each of 3 suits has 10 flushes.
    assert [each.frequency for each in graded.lines[:2]] == [Fraction(5, 455), Fraction(30, 455)]
    assert sum(each.cost for each in graded.lines) == graded.optimal_ev - graded.ev > 0
    for place, each in enumerate(graded.lines):
        costs = [exception.cost for exception in graded.graded.exceptions if exception.line == place]
        assert (each.exception.cost if each.exception else 0) == max(costs, default=0)


def test_a_game_without_decisions_has_its_bets_for_a_chart(tmp_path):
    chart = analyzer.chart(game_of(alone(THREE, PAYS_3, street(3))))
    assert (chart.lines, chart.ev) == ((), chart.optimal_ev)
    analyzer.save(chart, path := tmp_path / "chart.txt")
    assert "The bets, best first" in path.read_text()


@pytest.mark.parametrize("game", GAMES)
def test_every_list_fits_the_screen_and_one_sheet_and_reads_back(tmp_path, game):
    chart = analyzer.chart(game)
    for extension in ("txt", "md", "csv", "json", "xlsx", "tex", "svg", "pdf"):
        analyzer.save(chart, tmp_path / f"chart.{extension}")
    for extension in ("txt", "md", "csv", "json", "xlsx"):
        assert analyzer.read_chart(game, tmp_path / f"chart.{extension}").lines == chart.lines
    text, picture = ((tmp_path / f"chart.{extension}").read_text() for extension in ("txt", "svg"))
    assert max(map(len, text.splitlines())) <= 100
    assert all(line.words in text and line.words in picture for line in chart.lines)
    assert text.splitlines()[2].startswith("Return" if game.bet().pays_for_one else "House edge")
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "chart.pdf").read_bytes())) == 1


def test_full_adds_the_exceptions_costliest_first(command, document):
    chart = document("chart three-card-poker --top 1 --full")
    costs = [Fraction(each["cost"]["fraction"]) for each in chart["exceptions"]]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) == Fraction(chart["optimal_ev"]["fraction"]) - Fraction(chart["ev"]["fraction"]) > 0
    assert command("chart three-card-poker --top 1 --full").out.count("\n- Line 1") == len(costs)
    assert "exceptions" not in document("chart three-card-poker --top 1")


def test_a_list_has_no_count_and_no_layout(command, tmp_path):
    assert "cannot go by a count" in command("chart three-card-poker --tags hi-lo").err
    assert "played by a list" in command("grade three-card-poker mine.txt --save-layout", tmp_path / "a.toml").err


# Published lists, from the Wizard of Odds: how many lines they have, and what they give up in points.
@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "lines", "points"),
    [
        ("jacks-or-better", 16, 0.08),
        ("jacks-or-better", 24, 0.03),
        ("jacks-or-better", 33, 0.001),
        ("deuces-wild", 40, 0.05),
        ("caribbean-stud", 8, 0.001),
        ("ultimate-holdem", 25, 0.24),
    ],
)
def test_a_list_gives_up_under_half_of_what_a_published_one_does(name, lines, points):
    chart = analyzer.chart(analyzer.game(name), top=lines)
    assert len(chart.lines) <= lines
    assert 0 <= 100 * (chart.optimal_ev - chart.ev) < points / 2


@pytest.mark.thorough
def test_a_list_follows_its_pays():
    """With a royal at 2,000, three cards to one are worth more than a high pair."""
    usual, high = (analyzer.game("jacks-or-better", **{"main.royal flush": pays}) for pays in (800, 2000))
    for game, hold in ((usual, "hold Jh Jd"), (high, "hold Kh Qh Jh")):
        assert analyzer.hand(game, player="Kh Qh Jh Jd 4c").best == hold
        chart = analyzer.chart(game)
        words = [line.words for line in chart.lines]
        is_royal_first = words.index("3 to a royal flush") < next(
            at for at, each in enumerate(words) if "jacks" in each
        )
        assert is_royal_first == (game is high)
        assert 100 * (chart.optimal_ev - chart.ev) < 0.02
