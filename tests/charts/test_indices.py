"""A chart's indices: against published lists, closed forms, and the exact values of single hands."""

import csv
import io
from fractions import Fraction
from math import comb

import pytest

import analyzer
from analyzer import AnalyzerError, ChartError, Shoe, Situation
from analyzer.strategies.deviations import counting_for
from analyzer.strategies.ramp import Ramp
from tests import textbook
from tests.conftest import thorough
from tests.strategies.test_reading_charts import as_csv

pytestmark = pytest.mark.xdist_group("indices")
GAME = analyzer.game("blackjack")
HI_LO = dict(zip("A23456789T", (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1), strict=True))
# Schlesinger, Blackjack Attack: the Illustrious 18 and the Fab 4.
PUBLISHED = {
    "stand": {"16 10": 0, "15 10": 4, "16 9": 5, "13 2": -1, "13 3": -2, "12 2": 3, "12 3": 2, "12 4": 0, "12 5": -2,
              "12 6": -1},
    "double": {"11 A": 1, "10 10": 4, "10 A": 4, "9 2": 1, "9 7": 3},
    "split": {"10,10 5": 5, "10,10 6": 4},
    "insurance": {"Insurance A": 3},
}  # fmt: skip
SURRENDERS = {"surrender": {"14 10": 3, "15 10": 0, "15 9": 2, "15 A": 1}}


@pytest.fixture(scope="module")
def chart():
    return analyzer.chart(GAME, exact=False, tags="hi-lo")


def index_of(chart, row, column):
    (index,) = (
        each for each in chart.indices if each.situation.labels[1:] == (row, column) and each.situation.block != "Soft"
    )
    return index


def assert_as_published(chart, published):
    found = {
        (each.action, " ".join(each.situation.labels[1:])): each
        for each in chart.indices
        if each.situation.block != "Soft"
    }
    for action, cells in published.items():
        for cell, expected in cells.items():
            index = found[action, cell]
            assert (abs(index.index - expected) <= 1, abs(index.deviation.at - expected) <= 1) == (True, True), cell


def test_the_published_indices(chart):
    assert_as_published(chart, PUBLISHED)
    assert [each.situation.row for each in chart.indices[:2]] == ["16", "Insurance"]


@pytest.mark.thorough
def test_the_published_surrenders():
    assert_as_published(analyzer.chart(GAME.with_rules(surrender="late"), tags="hi-lo", jobs=2), SURRENDERS)


def ways_to_leave(low, middle, high, left):
    """By the cards of each tag among those left: the ways to leave them."""
    for lows in range(low + 1):
        for highs in range(min(high, left - lows) + 1):
            yield lows, highs, comb(low, lows) * comb(high, highs) * comb(middle, left - lows - highs)


@pytest.mark.thorough
def test_insurance_against_a_closed_form(chart):
    """Under an ace, with each pair of cards that the player can hold."""
    gain, by_count = 0.0, {}
    for first in HI_LO:
        for second in HI_LO:
            left, chance = {card: 96 if card == "T" else 24 for card in HI_LO}, 1.0
            for gone, card in enumerate(("A", first, second)):
                chance *= left[card] / (312 - gone)
                left[card] -= 1
            low, middle, high = (sum(n for card, n in left.items() if HI_LO[card] == tag) for tag in (1, 0, -1))
            for lows, highs, ways in ways_to_leave(low, middle, high, 156):
                wins = 1.5 * highs / 156 * left["T"] / high - 0.5
                by_count[highs - lows] = by_count.get(highs - lows, 0) + chance * ways / comb(309, 156) * wins
    index = index_of(chart, "Insurance", "A")
    assert index.index == Fraction(min(count for count, gain in by_count.items() if gain > 0), 3)
    gain = sum(gain for count, gain in by_count.items() if count >= 3 * index.deviation.at)
    assert index.gain == pytest.approx(gain, rel=1e-9)


@pytest.mark.parametrize(
    ("player", "row", "up"), [("T T", "10,10", "6"), thorough("4 4", "4,4", "5"), thorough("9 9", "9,9", "A")]
)
def test_an_index_is_where_the_exact_values_of_its_hand_cross(chart, player, row, up):
    index = index_of(chart, row, up)
    for running, leads in ((3 * index.index, True), (3 * index.index - 1, False)):
        count = {"tags": "hi-lo", "left": 156, "running_count": running}
        values = analyzer.hand(GAME, player=player, dealer=up, splits="best", **count).actions
        assert (values[index.action] > values[index.instead_of]) == leads


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "situation", "cell", "chance"),
    [
        ("duel", {"player": "4", "community": "T T"}, ("Community", "T T", "4"), Fraction(4 * 16 * 15, 52 * 51 * 50)),
        ("blackjack", {"player": "T T", "dealer": "6"}, ("Pairs", "10,10", "6"), Fraction(960, 52 * 51 * 50)),
    ],
)
def test_a_gain_is_the_sum_of_exact_values_over_the_counts(name, situation, cell, chance):
    game, left = analyzer.game(name), 40
    chart = analyzer.chart(game, Shoe.decks(1), tags="hi-lo", left=left, rounding="truncate")
    (index,) = (each for each in chart.indices if each.situation.labels == cell)
    ways, gain = {}, 0
    for lows, highs, count in ways_to_leave(19, 12, 18, left):
        ways[highs - lows] = ways.get(highs - lows, 0) + count
    for running, count in ways.items():
        if count and index.deviation.applies_at(int(running * 52 / left)):
            given = {"tags": "hi-lo", "left": left, "running_count": running}
            values = analyzer.hand(game, Shoe.decks(1), splits="best", **situation, **given).actions
            gain += chance * Fraction(count, comb(49, left)) * (values[index.action] - values[index.instead_of])
    assert index.gain == pytest.approx(abs(gain), rel=1e-9)


@pytest.mark.one_quick_case
@pytest.mark.parametrize("extension", ["csv", "json", "md", "txt", "xlsx"])
def test_every_format_is_read_back(chart, tmp_path, extension):
    analyzer.save(chart, path := tmp_path / f"chart.{extension}")
    read = analyzer.read_chart(GAME, path)
    assert (read.cells, read.deviations, read.counted.counting) == (
        chart.cells,
        chart.deviations,
        chart.counted.counting,
    )


def edited(chart, path, *changes):
    analyzer.save(chart, path)
    text = path.read_text("utf-8")
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text, "utf-8")
    return path


@pytest.mark.parametrize("written", ["H (S \u2265 +3)", "h(stand>2)", "Hit( S>=3 )", "S(H<=2)", "S(H<3)"])
def test_an_index_as_people_type_it(chart, tmp_path, written):
    read = analyzer.read_chart(GAME, edited(chart, tmp_path / "chart.csv", ("\n12,H(S>=4)", f"\n12,{written}")))
    assert [read.symbol(Situation("Hard", "12", "2"), count) for count in (-9, 2, 3, 9)] == ["H", "H", "S", "S"]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("H(X>=3)", "'x' in 'h(x>=3)' is no action"),
        ("H(S>=3)(Dh<5)", "two plays at one count"),
        ("H(S>=2.5)", "is no action"),
        ("H(S 3)", "is no action"),
        ("H(P>=3)", "does not cover"),
    ],
)
def test_a_bad_index_is_refused(chart, tmp_path, written, message):
    with pytest.raises(ChartError) as refusal:
        analyzer.read_chart(GAME, edited(chart, tmp_path / "chart.csv", ("\n12,H(S>=4)", f"\n12,{written}")))
    assert message in str(refusal.value)


def test_a_ramp_shows_its_bets_in_full():
    assert str(Ramp.read("2:12345.75, 3:1500000")) == "1 below +2, 12345.75 from +2, 1500000 from +3"


def with_count(tmp_path, lines):
    rows = textbook.blocks()
    rows[13][9] = "H(S>=0)"
    (path := tmp_path / "chart.csv").write_text(f"{as_csv(rows)}{lines}\n", "utf-8")
    return path


@pytest.mark.parametrize(
    ("lines", "rounding"),
    [
        ("Tags: 2=1 3=1 4=1 5=1 6=1 T/A=-1", "floor"),
        ("Tags: A=-1, T=-1, 2/3/4=1,\n5/6=1 (Hi-Lo, with pivot = 0). Rounding:\ntruncate.", "truncate"),
        ("Tags: -1 1 1 1 1 1 0 0 0 -1\n6 decks", "floor"),
        ("Tags\n-1 1 1 1 1\n1 0 0 0 -1. Rounding: round to the nearest", "nearest"),
        ("Rules: six decks. Tags: Hi-Lo.\nRounding: round down", "floor"),
        ("Tags = hi-lo\nRounding = running", "running"),
    ],
)
def test_a_count_as_people_type_it(tmp_path, lines, rounding):
    counting = analyzer.read_chart(GAME, with_count(tmp_path, lines)).counted.counting
    assert ({str(card): tag for card, tag in counting.tags.items()}, counting.rounding) == (HI_LO, rounding)


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("Omega II", "0 1 1 2 2 2 1 0 -1 -2"),
        ("Omega 2.", "0 1 1 2 2 2 1 0 -1 -2"),
        ("Hi-Opt I", "0 0 1 1 1 1 0 0 0 -1"),
        ("Hi Opt II", "0 1 1 2 2 1 1 0 0 -2"),
        ("Hi Lo 2 decks", "-1 1 1 1 1 1 0 0 0 -1"),
    ],
)
def test_a_system_as_books_name_it(tmp_path, name, tags):
    counting = analyzer.read_chart(GAME, with_count(tmp_path, f"Tags: {name}")).counted.counting
    assert " ".join(map(str, counting.tags.values())) == tags


@pytest.mark.parametrize(
    "lines", ["Tags: A=-1, T=-1, 2-6=+1", "Tags: 5=1, tens and aces = -1", "Tags: hi-lo\nRounding: round up"]
)
def test_no_part_of_a_count_is_passed_over(tmp_path, lines):
    with pytest.raises(ChartError, match="names a count that cannot be used"):
        analyzer.read_chart(GAME, with_count(tmp_path, lines))


@pytest.mark.parametrize(("given", "used"), [(None, "running"), ("floor", "floor")])
def test_a_chart_that_names_no_tags_keeps_its_rounding(tmp_path, given, used):
    read = analyzer.read_chart(GAME, with_count(tmp_path, "Rounding: running"))
    for chart in (read, analyzer.read_chart(GAME, read)):
        assert counting_for(chart.shoe, "ko", given, None, chart.counted).rounding == used


def test_a_chart_must_be_played_by_its_own_count(chart, tmp_path):
    with pytest.raises(AnalyzerError, match="other tags"):
        analyzer.simulate(GAME, 10, strategy=chart, tags="zen")
    path = edited(chart, tmp_path / "chart.csv", ("\ntags,", "\nlost,"))
    with pytest.raises(AnalyzerError, match="does not say for which count"):
        analyzer.simulate(GAME, 10, strategy=path)
    rows = [
        list(analyzer.simulate(GAME, 500, penetration=0.9, **how).rows())
        for how in ({"strategy": chart}, {"strategy": path, "tags": "hi-lo"})
    ]
    assert rows[0] == rows[1]


@pytest.mark.thorough
def test_grade_prices_a_wrong_index(tmp_path):
    game, shoe = analyzer.game("pontoon-british"), Shoe.decks(2)
    chart = analyzer.chart(game, shoe, tags="hi-lo", top=1)
    (index,) = chart.indices
    assert analyzer.grade(game, chart, shoe).indices.gain == pytest.approx(index.gain)
    symbol = chart.symbol_with_indices(index.situation)
    never = symbol.replace(f"{index.deviation.at})", "500)" if index.deviation.is_upward else "-500)")
    graded = analyzer.grade(game, edited(chart, tmp_path / "chart.csv", (symbol, never)), shoe).indices
    assert (graded.gain, [(each.situation, each.cost) for each in graded.mistakes]) == (
        0,
        [(index.situation, pytest.approx(index.gain))],
    )


def test_the_command_lists_the_best(document, command):
    line = "chart pontoon-british --decks 2 --tags hi-lo --top 5"
    indices = document(line)["indices"]
    gains = [index["gain"]["value"] for index in indices]
    assert (len(indices), gains) == (5, sorted(gains, reverse=True))
    assert indices[0].keys() >= {"situation", "action", "instead_of", "index", "gain"}
    cells = [cell for row in csv.reader(io.StringIO(command(line, "--format", "csv").out)) for cell in row]
    assert sum(cell.count("(") for cell in cells) == 5


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("chart blackjack --tags hi-lo --decks inf", "infinite deck"),
        ("chart blackjack --tags 1,1,1,1,1,1,1,1,1,1", "same tag"),
        ("chart blackjack --tags hi-lo --left 9", "can run out"),
        ("chart blackjack --tags hi-lo --decks 20", "1,000 cards"),
        ("chart blackjack --tags A=-1,5=0.0001", "too fine"),
        ("chart blackjack --tags A=-613,2=371,3=440,4=597,5=823,6=411,7=290,9=-180,T=-510", "too fine"),
        ("chart blackjack --tags K=1,5=-1", "cards that play like it"),
        ("chart baccarat --tags hi-lo", "no decisions"),
        ("chart duel --top 18", "--tags"),
        ("chart duel --tags hi-lo --rounding up", "floor"),
    ],
)
def test_a_refusal(command, line, message):
    status, out, err = command(line)
    assert (status, out, message in err) == (2, "", True), err
