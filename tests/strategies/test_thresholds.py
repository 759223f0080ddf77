"""Each of the chart reader's thresholds, by a chart just on either side of it."""

import math

import pytest

import analyzer
from analyzer import ChartError
from analyzer.games.twenty_one.charts.hands import hands_by_cards
from analyzer.strategies.reading.inference import agreement
from analyzer.strategies.reading.lines import cell_text
from analyzer.strategies.reading.sources import read_sheets
from analyzer.strategies.reading.thresholds import sample
from analyzer.support.files.parts import Only
from tests.strategies.test_chart_layouts import CELLS, GRID, hand, respelled, write
from tests.strategies.test_reading_charts import BLOCKS, GAME, GYMNASIUM, HEADER, STATES, as_csv

__all__ = ["write"]

LISTED = [[hand(kind, number), up, symbol] for kind, number, up, symbol in CELLS]
NO_CHART = "holds no chart"


@pytest.fixture
def says(write):
    def call(rows, words):
        """Whether the refusal of these rows has the words. If they are read, it is None."""
        try:
            analyzer.read_chart(GAME, write(as_csv(rows)), exact=False)
        except ChartError as refusal:
            return words in str(refusal)

    return call


def test_few_totals_may_come_again_by_a_slip(says):
    again = [[row[0], *"P" * 10] for row in BLOCKS[10:13]]
    assert [says([*BLOCKS[:19], *again[:rows]], "totals start again") for rows in (2, 3)] == [False, True]


def test_several_up_cards_make_a_header(says):
    rows = [["my own hand", *HEADER], *BLOCKS[1:19]]
    assert [says([row[: cards + 1] for row in rows], NO_CHART) for cards in (4, 5)] == [True, False]


def test_a_full_width_of_actions_needs_no_header(says):
    assert [says([row[: cards + 1] for row in GRID[7:]], NO_CHART) for cards in (8, 9)] == [True, False]


def test_nearly_all_of_a_column_are_up_cards(says):
    def spoilt(lines):
        return [[label, "zq" if at % 100 < lines else up, play] for at, (label, up, play) in enumerate(LISTED[70:370])]

    assert [says([["hand", "up", "action"], *spoilt(lines)[::-1]], NO_CHART) for lines in (19, 21)] == [False, True]


def test_the_most_actions(says):
    def in_words(words):
        return [[label, up, "zq" + "abcdefghi"[at % words]] for at, (label, up, _) in enumerate(LISTED)]

    assert [says(in_words(words), NO_CHART) for words in (8, 9)] == [False, True]


def test_the_widest_record(says):
    def with_action_at(place):
        return [[label, up, *["zq"] * (place - 3), play] for label, up, play in LISTED]

    assert [says(with_action_at(place), "") for place in (40, 41)] == [None, True]


def test_the_longest_symbol(says):
    def with_symbol(word):
        return [*respelled(GRID, {"P": word}), [], ["H", "hit", word, "split", "S", "stand"]]

    assert [says(with_symbol(word), "") for word in ("zqx", "zqxy")] == [None, True]


def test_a_sentence_is_no_title(says):
    titles = ("soft totals go here", "soft totals all go here")
    pairs_first = [BLOCKS[0], *BLOCKS[30:]]
    soft = [[str(total), *"S" * 10] for total in range(13, 22)]
    found = [says([*BLOCKS[:19], [title], *soft, ["Pairs"], *pairs_first], "") for title in titles]
    assert found == [None, True]


def test_the_shortest_wrapped_line(write):
    def lines(width):
        (path,) = write(f"{'These words come before others that'.ljust(width, 'z')}\nend here.")
        return len(read_sheets(str(path), Only())[0].lines)

    assert list(map(lines, (69, 70))) == [2, 1]


def test_the_longest_cell():
    assert [len(cell_text("x" * size)) for size in (200, 201)] == [200, 200]


@pytest.mark.thorough
def test_a_long_sheet_is_judged_by_its_ends(says):
    def in_the_middle(lines):
        return [*[["zq", "zq"]] * lines, *GRID, *[["zq", "zq"]] * lines]

    assert [says(in_the_middle(lines), NO_CHART) for lines in (2450, 2500)] == [None, True]


def test_the_cells_that_are_studied():
    assert [len(sample(range(size))) for size in (100, 101)] == [100, 51]


def test_the_fewest_hands_by_cards():
    labels = [f"10,{card}" for card in range(2, 10)]
    assert [len(hands_by_cards(labels[:hands])) for hands in (7, 8)] == [0, 8]


def test_a_number_for_hitting_must_lean_to_low_totals(says):
    def hitting(cells):
        """Of the 130 cells of hard 4 to 16, so many hit."""
        plays = iter("1" * cells + "0" * 180)
        return [BLOCKS[0], *([total, *(next(plays) for _ in HEADER)] for total in range(4, 22))]

    assert [says(hitting(cells), "do not bear out") for cells in (25, 27)] == [True, False]


def test_a_number_for_doubling_must_mostly_be_where_that_is_best(says):
    def doubling(wrongly):
        """It doubles the 21 hard cells in which that is best, and so many more."""
        more = iter("2" * wrongly + "1" * 50)
        numbers = {"S": "0", "H": "1", "Dh": "2", "Rh": "1"}
        low = [[row[0], *(next(more) for _ in HEADER)] for row in BLOCKS[1:6]]
        return [BLOCKS[0], *low, *respelled(BLOCKS[6:19], numbers)]

    assert [says(doubling(wrongly), "do not bear out") for wrongly in (13, 15)] == [False, True]


def test_another_reading_is_ruled_out_by_a_clear_margin(monkeypatch):
    monkeypatch.setattr(agreement, "_share_wrong", lambda _, picks: picks[0])
    assert [agreement.bears_out(None, [0], [wrong]) for wrong in (0.039, 0.041)] == [False, True]


def mixes(row):
    return bool(analyzer.grade(GYMNASIUM, dict.fromkeys(STATES, row), exact=False).graded.mixes)


def test_probabilities_may_be_rounded():
    assert [mixes([0.5, share]) for share in (0.451, 0.449)] == [True, False]


def test_logarithms_may_hardly_be_rounded():
    assert [mixes([math.log(0.5), math.log(share)]) for share in (0.4991, 0.4989)] == [True, False]
