"""Lists and functions as strategies: what is read, what is refused, and that the value is that of the lines."""

import csv
import json
import pickle
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations

import openpyxl
import pytest

import analyzer
from analyzer import ChartError, Deck, Draw, Line, Ranking
from tests.poker.sheets import alone, game_of, street

THREE_CARD = analyzer.game("three-card-poker")
FORMATS = ["txt", "md", "csv", "json", "xlsx"]
CARDS = [rank + suit for rank in "AKQ85" for suit in "shd"]
PAYS = {"three of a kind": 9, "flush": 3, Line("pair", at_least="K K"): 1}
MACHINE = game_of(
    alone(Ranking(3, ["three of a kind", "flush", "pair"]), PAYS, street(3), Draw(), machine=True),
    Deck(" ".join(CARDS)),
)
LINES = ["Three of a kind", "Flush", "Pair, 8s", "Pair, kings or higher", "2 to a flush", "Anything else: discard all"]


def hold_by_hand(cards):
    """LINES, as a player would follow them."""
    ranks, suits = (Counter(card[at] for card in cards) for at in (0, 1))
    if len(ranks) == 1 or len(suits) == 1:
        return list(cards)
    if pair := [card for card in cards if ranks[card[0]] == 2 and card[0] in "AK8"]:
        return pair
    return [card for card in cards if suits[card[1]] == 2]


def returned(cards):
    (rank, copies), *_ = Counter(card[0] for card in cards).most_common()
    return 9 if copies == 3 else 3 if len({card[1] for card in cards}) == 1 else int(copies == 2 and rank in "AK")


@cache
def value_by_hand():
    values = []
    for dealt in combinations(CARDS, 3):
        held = hold_by_hand(dealt)
        draws = list(combinations([card for card in CARDS if card not in dealt], 3 - len(held)))
        values.append(Fraction(sum(returned([*held, *drawn]) for drawn in draws), len(draws)))
    return sum(values) / len(values) - 1


def names(spot):
    return list(map(str, spot))


def test_a_list_is_worth_what_playing_its_lines_by_hand_gives():
    assert analyzer.solve(MACHINE, strategy=LINES).ev == value_by_hand() < analyzer.solve(MACHINE).ev


@pytest.mark.parametrize(
    "function",
    [
        lambda spot: hold_by_hand(names(spot)),
        lambda spot: (card for card in spot.player if str(card) in hold_by_hand(names(spot))),
        lambda spot: " ".join(hold_by_hand(names(spot))),
        lambda spot: f"hold {' '.join(held)}" if (held := hold_by_hand(names(spot))) else "discard all",
        lambda spot: [card in hold_by_hand(names(spot)) for card in names(spot)],
    ],
)
@pytest.mark.one_quick_case
def test_a_function_is_worth_what_it_gives_on_every_deal(function):
    graded = analyzer.grade(MACHINE, function)
    assert (graded.ev, graded.lines) == (value_by_hand(), ())


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda spot: [card for card in spot if card.suit == "s"], "by which suit is which"),
        (lambda spot: "2c", "there is no 2c to hold"),
        (lambda spot: [spot[0], spot[0]], "there is no second"),
        (lambda spot: None, "returns None, not the cards to hold"),
        (lambda total, up, soft: "hit", "takes one argument"),
    ],
)
def test_a_function_that_cannot_be_valued_is_refused(function, message):
    with pytest.raises(ChartError, match=message):
        _ = analyzer.solve(MACHINE, strategy=function).ev


def test_a_function_must_name_an_action():
    with pytest.raises(ChartError, match="returns 'hit', not one of fold, play"):
        _ = analyzer.solve(THREE_CARD, strategy=lambda spot: "hit").ev


@pytest.mark.thorough
def test_a_function_sees_the_board_and_the_stakes_but_may_not_tell_pooled_cards_apart():
    game = analyzer.game("let-it-ride")
    seen = set()

    def always_pulls(spot):
        seen.add((len(spot), len(spot.community), spot.dealer, sum(spot.stakes.values())))
        return spot.actions[0]

    assert analyzer.solve(game, strategy=always_pulls).average_stake == 1
    assert seen == {(3, 0, (), 3), (3, 1, (), 2), (3, 1, (), 3)}
    with pytest.raises(ChartError, match="which cards are the community's"):
        _ = analyzer.solve(game, strategy=lambda spot: spot.actions[any(card.rank == 1 for card in spot.community)]).ev


@pytest.mark.parametrize("extension", FORMATS)
def test_each_format_reads_back_with_its_table(tmp_path, extension):
    game = analyzer.game("three-card-poker")
    chart = analyzer.chart(game, game.shoe.without("Qs Qh Qd Td"), top=3)
    analyzer.save(chart, path := tmp_path / f"mine.{extension}")
    read = analyzer.read_chart(game, path)
    assert (read.lines, read.shoe, read.ev, read.readings) == (chart.lines, chart.shoe, chart.ev, ())


@pytest.mark.thorough
@pytest.mark.parametrize("extension", ["txt", "csv", "xlsx"])
def test_several_lists_read_back_with_their_pays_and_exceptions(command, tmp_path, extension):
    path, rules = tmp_path / f"mine.{extension}", {"main.four deuces": 1000, "main.straight": 3}
    flags = [f"--rule={name}={pays}" for name, pays in rules.items()]
    assert command("chart deuces-wild --top 20 --full -o", path, *flags).status == 0
    chart, read = (
        analyzer.chart(analyzer.game("deuces-wild", **rules), top=20),
        analyzer.read_chart(analyzer.game("deuces-wild"), path),
    )
    assert (read.lines, read.game.rules) == (chart.lines, chart.game.rules)


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LINES),
        "\r\n\r\n".join(f"{number}. {line.upper()}." for number, line in enumerate(LINES, 1)),
        "The draw:\n" + "\n".join(f"- {line.replace(' ', '  ')}" for line in LINES),
        "\n".join(f"{number},{line}" for number, line in enumerate(LINES, 1)),
        "\n".join(f"The draw;{number};{line};As Kh (5d);0,25" for number, line in enumerate(LINES, 1)),
        "\n".join(f"{number}\t{line}\t0.5" for number, line in enumerate(LINES, 1)),
        "\n".join(f'"{line}"' for line in LINES),
        "cost,example,words,notes\n" + "\n".join(f'n/a,As Kh (5d),"{line}",mine' for line in LINES),
        "list,number,words,example\n" + "\n".join(f"The draw,1,{line},As Kh (5d)" for line in LINES),
    ],
)
def test_typed_lines_are_read(tmp_path, text):
    (path := tmp_path / "mine.txt").write_text(text, encoding="utf-8-sig")
    read = analyzer.read_chart(MACHINE, path)
    assert ([line.words for line in read.lines], read.readings) == (LINES, ())


@pytest.mark.parametrize(
    "edit",
    [
        lambda rows: [row[::-1] for row in rows],
        lambda rows: [[*row, "checked" if at else "status"] for at, row in enumerate(rows)],
        lambda rows: [["", *row] for row in rows],
        lambda rows: [["My list"], ["Exported:", "2019-01-26"], [], *rows],
        lambda rows: [rows[1], rows[0], *rows[2:]],
    ],
)
def test_a_csv_that_a_spreadsheet_has_rearranged_keeps_its_lines_and_its_table(tmp_path, edit):
    chart = analyzer.chart(THREE_CARD, THREE_CARD.shoe.without("Qs Qh Qd Td"), top=3)
    analyzer.save(chart, path := tmp_path / "mine.csv")
    rows = edit(list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines())))
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    read = analyzer.read_chart(THREE_CARD, path)
    assert (read.lines, read.shoe, read.readings) == (chart.lines, chart.shoe, ())


@pytest.mark.parametrize(
    ("start", "shown"),
    [
        ("The draw,1,Flash,As Ks\nlist,number,words,example\n,", "the draw 1 flash"),
        ("1,Flash\nnumber,words\n", "1 flash"),
    ],
)
def test_a_misspelt_line_above_the_header_is_not_taken_for_a_title(tmp_path, start, shown):
    (path := tmp_path / "mine.csv").write_text(f"{start}2,{LINES[-1]},")
    with pytest.raises(ChartError, match=f"line 1: '{shown}"):
        analyzer.read_chart(MACHINE, path)


def swap_first_lines(path):
    if path.suffix == ".json":
        data = json.loads(path.read_text())
        data["lines"][:2] = data["lines"][1::-1]
        path.write_text(json.dumps(data))
    elif path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        first, second = (next(row for row in book.active.rows if row[1].value == line) for line in LINES[:2])
        for one, other in zip(first, second, strict=True):
            one.value, other.value = other.value, one.value
        book.save(path)
    else:
        rows = path.read_text().splitlines()
        at = next(at for at, row in enumerate(rows) if LINES[0] in row)
        rows[at : at + 2] = rows[at + 1], rows[at]
        path.write_text("\n".join(rows))


@pytest.mark.parametrize("extension", FORMATS)
def test_the_order_in_the_file_counts(tmp_path, extension):
    analyzer.save(analyzer.read_chart(MACHINE, LINES), path := tmp_path / f"mine.{extension}")
    swap_first_lines(path)
    read = analyzer.read_chart(MACHINE, path)
    assert [line.words for line in read.lines] == [LINES[1], LINES[0], *LINES[2:]]
    assert read.readings == ("The lines' numbers are out of order. Their order in the file was used.",)


@pytest.mark.parametrize("extension", ["txt", "md", "csv"])
@pytest.mark.parametrize("prose", ["Never break a winning hand", "2 flush"])
def test_prose_is_refused_by_its_line_wherever_it_is_between_our_paragraphs(tmp_path, extension, prose):
    analyzer.save(analyzer.read_chart(MACHINE, LINES), path := tmp_path / f"mine.{extension}")
    rows = path.read_text().splitlines()
    places = [at for at, row in enumerate(rows) if at and (not row.strip(",") or LINES[1] in row)]
    assert places
    for at in [*places, len(rows)]:
        path.write_text("\n".join([*rows[:at], prose, *rows[at:]]))
        with pytest.raises(ChartError, match=f"line {at + 1}: '{prose.lower()}' cannot be read"):
            analyzer.read_chart(MACHINE, path)


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (LINES[:-1], "No line of the list"),
        ([], "has no lines"),
        (7, "is not a strategy"),
        (["Flush", "Any two"], "line 2"),
    ],
)
def test_what_is_no_whole_list_is_refused(strategy, message):
    with pytest.raises(ChartError, match=message):
        _ = analyzer.solve(MACHINE, strategy=strategy).ev


def test_lines_of_several_lists_need_their_titles():
    game = analyzer.game("let-it-ride")
    with pytest.raises(ChartError, match=r"under no list's title.*With 3 cards; With 4 cards"):
        analyzer.read_chart(game, ["Anything else: pull"])
    read = analyzer.read_chart(game, ["With 4 cards", "Anything else: pull", "with 3 cards", "Anything else: pull"])
    assert [line.title for line in read.lines] == ["With 3 cards", "With 4 cards"]


def test_a_chart_its_lines_and_its_pickle_are_the_same_strategy():
    chart = analyzer.chart(THREE_CARD)
    for given in (chart, chart.lines, pickle.loads(pickle.dumps(chart))):
        assert analyzer.solve(THREE_CARD, strategy=given).ev == chart.ev
    assert pickle.loads(pickle.dumps(chart.solution)).variance == chart.solution.variance
