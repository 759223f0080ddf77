import csv
import io
import json
import re
from datetime import datetime
from fractions import Fraction
from functools import cache

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analyzer
from analyzer import AnalyzerError, ChartError, FileError, Shoe, Situation
from tests import textbook
from tests.charts.test_charts import by_the_book
from tests.conftest import damaged, exactly, example, thorough
from tests.strategies.cases import one_in

GAME = analyzer.game("blackjack", surrender="late")
GYMNASIUM = analyzer.game("gymnasium")
HEADER = list(map(textbook.card, textbook.UPS))
STATES = [
    (total, up, ace) for total in range(4, 22) for up in range(1, 11) for ace in (False, True) if total > 11 or not ace
]


def as_csv(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue()


def spaced(rows):
    return "\n".join("  ".join(row) for row in rows)


@pytest.fixture
def read(tmp_path):
    def call(content, game=GAME):
        path = tmp_path / "chart"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return analyzer.read_chart(game, path)

    return call


@cache
def book():
    return dict(analyzer.read_chart(GAME, by_the_book).cells)


def one_block(hard, soft, pair):
    return [["", *HEADER], *textbook.rows("hard", hard), *textbook.rows("soft", soft), *textbook.rows("pair", pair)]


def with_ace(mark):
    return lambda total: f"A{mark}{total - 11}"


def twice(mark):
    return lambda number: f"{textbook.card(number)}{mark}{textbook.card(number)}"


def in_words(rows):
    words = {"H": "Hit", "S": "Stand", "P": "Split", "Dh": "Double", "Ds": "D/S", "Rh": "Surrender"}
    return [[row[0], *(words.get(cell, cell) for cell in row[1:])] for row in rows]


BLOCKS = textbook.blocks()
MERGED = [
    BLOCKS[0],
    ["8 or less", *BLOCKS[1][1:]],
    *BLOCKS[6:10],
    ["13\u201314", *BLOCKS[10][1:]],
    *BLOCKS[12:14],
    ["17+", *BLOCKS[14][1:]],
    *BLOCKS[19:],
]
YES_OR_NO = [*BLOCKS[:-10], *([row[0], *("Y" if cell == "P" else "N" for cell in row[1:])] for row in BLOCKS[-10:])]
LAYOUTS = {
    "blocks": as_csv(BLOCKS),
    "semicolons and a bare CR": as_csv(BLOCKS, ";").replace("\n", "\r"),
    "tabs in UTF-16": as_csv(BLOCKS, "\t").encode("utf-16"),
    "Windows-1252 with a title": f"Stratégie, 6 decks, soft 17 stands\r\n\r\n{as_csv(MERGED)}".encode("cp1252"),
    "byte-order mark and lower case": as_csv(BLOCKS).lower().encode("utf-8-sig"),
    "empty rows and columns": as_csv([["", "", *row, ""] for each in BLOCKS for row in (each, [])]),
    "spaces": spaced(MERGED),
    "Markdown": "\n".join(f"| {' | '.join(row)} |" + "\n|---|" * (row[1] == "2") for row in BLOCKS),
    "prefixes": spaced(one_block("h{}".format, "s{}".format, lambda n: f"p{textbook.card(n)}")),
    "cards run together": as_csv(one_block(str, with_ace(""), twice(""))),
    "cards with dashes": as_csv(one_block(str, with_ace("-"), twice("-"))),
    "unquoted commas": "\n".join(map(",".join, one_block(str, with_ace(","), twice(",")))),
    "words": as_csv(in_words(one_block("Hard {}".format, "Soft {}".format, lambda n: f"Pair of {textbook.card(n)}s"))),
    "columns and rows backwards": as_csv(
        [[row[0], *row[:0:-1]] for row in [BLOCKS[0], *one_block(str, with_ace(""), twice(""))[:0:-1]]]
    ),
    "up cards down the side": as_csv(zip(*one_block(str, with_ace(""), twice("-")), strict=True)),
    "side by side": as_csv(
        [[*left, "", *right] for left, right in zip(BLOCKS[:19], [*BLOCKS[19:29], *[[]] * 9], strict=True)]
        + BLOCKS[29:]
    ),
    "yes or no for pairs": as_csv(YES_OR_NO),
    "a range turned into a date": as_csv(MERGED).replace("8 or less", "08-Apr"),
    "a surrender block": as_csv(BLOCKS).replace("Rh", "H")
    + as_csv([["Surrender", *HEADER], ["16", *[""] * 7, *["SUR"] * 3], ["15", *[""] * 8, "SUR", ""]]),
    "a narrow surrender block": as_csv(BLOCKS).replace("Rh", "H")
    + "Surrender (hard totals),9,10,A\n15,N,Y,N\n16,Y,Y,Y\n",
    "labels in the last column": as_csv([*row[1:], row[0]] for row in BLOCKS),
    "long headings": as_csv(BLOCKS)
    .replace("Hard", "Late surrender chart\nHand")
    .replace("Soft", "Soft totals (ace counted as 11)"),
    "its own key": as_csv(BLOCKS)
    .replace(",S,", ",St,")
    .replace(",S,", ",St,")
    .replace(",S\n", ",St\n")
    .replace(",P", ",S")
    + "Key: S = split; St = stand",
    "ones and zeros for pairs": spaced(YES_OR_NO).replace(" Y", " 1").replace(" N", " 0"),
    "a long table": as_csv(
        [
            ["hand_type", "player", "dealer", "action_value", "action"],
            *(
                [kind, row[0], up, "0.5", cell]
                for kind in ("hard", "soft", "pair")
                for row in textbook.rows(kind, str)
                for up, cell in zip(HEADER, row[1:], strict=True)
            ),
        ]
    ),
    "nested JSON": json.dumps(
        {
            kind: {row[0]: dict(zip(HEADER, row[1:], strict=True)) for row in textbook.rows(kind, str)}
            for kind in ("hard", "soft", "pair")
        }
    ),
}


@pytest.mark.parametrize("layout", one_in(2, LAYOUTS))
def test_one_strategy_in_many_layouts(read, layout):
    assert dict(read(LAYOUTS[layout]).cells) == book()


def test_readings_are_reported(read):
    readings = " ".join(read(as_csv(in_words(BLOCKS[:18] + BLOCKS[19:]))).readings)
    for reading in ("bare double", "bare surrender", "soft 12 hits", "21 stands", "Insurance"):
        assert reading in readings


@pytest.mark.parametrize("write", [as_csv, spaced])
@pytest.mark.parametrize(
    "remark",
    [
        "Rules: six decks; late surrender. D = Ds.",
        "Rules: six decks; the dealer stands on every 17; double on any two cards; late\nsurrender. D = Ds.",
    ],
)
def test_a_key_is_read_from_a_sentence_of_rules(read, write, remark):
    assert dict(read(f"{write(BLOCKS).replace('Ds', 'D')}\n\n{remark}\n").cells) == book()


@pytest.mark.parametrize(
    "above", ["", "Rules: six decks; the dealer stands on every 17; double on any two cards; late surrender\n"]
)
def test_an_offer_may_end_in_a_full_stop(read, above):
    cells = read(f"{as_csv(BLOCKS)}\n{above}Insurance: always.\n").cells
    assert cells[Situation("Against an ace", "Insurance", "A")] == ("insurance",)


@pytest.mark.parametrize("separator", [",", ", ", " ", "  "])
def test_long_rows_of_words_above_a_remark_are_no_prose(read, separator):
    words = {"H": "draw", "S": "stand", "P": "split", "Dh": "double/hit", "Ds": "double/stand", "Rh": "surrender"}
    rows = one_block("hard-{}".format, "soft-{}".format, "pair-{}".format)
    text = "\n".join(separator.join(words.get(cell, cell) for cell in row) for row in rows)
    assert dict(read(f"{text}\nThis chart was copied from the card that they sell.\n").cells) == book()


def changed(line, column, symbol):
    rows = [list(row) for row in BLOCKS]
    rows[line - 1][column : column + 1] = symbol
    return rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (as_csv(changed(10, 3, [""])), "line 10: Hard 12 has no action against 4"),
        (as_csv(changed(10, 3, ["Q"])), "line 10: 'q' is no action for Hard 12 against 4"),
        (as_csv(changed(10, 3, ["HS"])), "line 10: 'hs' is no action"),
        (as_csv(changed(10, 3, ["P"])), "line 10: Hard 12 against 4 says split"),
        (as_csv(changed(10, 3, ["S", "S"])), "line 10: the row '12' has 11 actions"),
        (spaced(changed(10, 3, [])), "line 10: the row '12' has 9 actions"),
        (as_csv(changed(10, 0, ["twelvish"])), "line 10: the row 'twelvish' is not understood"),
        (as_csv(changed(10, 0, ["11-12"])), "line 10: Hard 11 against 2 says hit, but at line 9"),
        (as_csv(BLOCKS[:9] + BLOCKS[10:]), "Hard 12 has no action against 2, 3"),
        (as_csv(BLOCKS[:-4] + BLOCKS[-3:]), "Pairs 8,8 has no action"),
        (as_csv(row[:-1] for row in BLOCKS), "has no action against A"),
        (as_csv(BLOCKS[:19] + BLOCKS[20:]), "Label each block"),
        ("", "holds no chart"),
        (as_csv(changed(10, 3, ["S*"])), "line 10: 's*' is no action"),
        ('{"pairs": {"8,8": ["P", "P"]}}', "do not name their up cards"),
        ('{"format_version": 2, "blocks": []}', "later analyzer"),
        ('{"blocks": [', "starts like JSON"),
    ],
    ids=lambda value: value[:40] if " " in value[:12] else "",
)
def test_a_faulty_cell_is_named(read, content, message):
    with pytest.raises(ChartError, match=re.escape(message)):
        read(content)


@pytest.mark.parametrize("content", [b"PK\x03\x04 torn", b"%PDF-1.4", b"\xd0\xcf\x11\xe0"])
def test_other_kinds_of_file(read, content):
    with pytest.raises(FileError, match=r"Save (it as CSV or xlsx|or copy it again)"):
        read(content)


POLICIES = {
    "Gymnasium's numbers": as_csv(
        [["player_sum", "dealer_card", "usable_ace", "action"], *([*state, int(state[0] < 17)] for state in STATES)]
    ),
    "OpenSpiel's numbers with their key, from 12 up": "0 = hit; 1 = stand\n"
    + as_csv([*state[:2], int(state[2]), int(state[0] >= 17)] for state in STATES if state[0] > 11),
    "words in another order": as_csv(
        [
            ["Action", "Usable ace", "Total", "Dealer showing"],
            *(["hit" if t < 17 else "stick", a, t, u] for t, u, a in STATES),
        ],
        ";",
    ),
    "a column for no usable ace": as_csv(
        [["total", "upcard", "no_usable_ace", "action"], *([t, u, not a, int(t < 17)] for t, u, a in STATES)]
    ),
    "grids of 0 and 1": as_csv(
        row
        for ace, name in enumerate(["No usable ace", "Usable ace"])
        for row in [[name, *HEADER], *([t, *[int(t < 17)] * 10] for t in range(12, 22))]
    ),
    "JSON keys": json.dumps({str(state): int(state[0] < 17) for state in STATES}),
    "JSON Lines": "\n".join(json.dumps({"total": t, "up": u, "soft": a, "action": int(t < 17)}) for t, u, a in STATES),
    "printed tuples": "\n".join(f"{state}: {int(state[0] < 17)}" for state in STATES),
}
HITS_BELOW_17 = Fraction("-0.0758517")  # Computed for the specification.


@pytest.mark.parametrize("layout", POLICIES)
def test_reinforcement_learning_tables(read, layout):
    assert round(read(POLICIES[layout], GYMNASIUM).ev, 7) == HITS_BELOW_17


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    "strategy",
    [
        lambda spot: "hit" if spot.total < 17 else "stand",
        lambda total, up, ace: total < 17,
        {state: [state[0] - 16.5, 0.0] for state in STATES},
        lambda total, up, ace: np.array([total - 16.5, 0.0]),
    ],
)
def test_strategies_in_python(strategy):
    assert round(analyzer.solve(GYMNASIUM, strategy=strategy).ev, 7) == HITS_BELOW_17
    assert round(analyzer.solve(analyzer.game("plain-21"), strategy=strategy).ev, 5) == Fraction("-0.08009")


@pytest.mark.parametrize("plan", [["double", "stand"], ("Double", "stand"), ["D", "S"], ["Ds"]])
def test_a_cell_may_list_its_moves_in_any_spelling(plan):
    cell = Situation("Soft", "18", "4")
    assert analyzer.read_chart(GAME, {**book(), cell: plan}).cells[cell] == ("double", "stand")


@pytest.mark.parametrize(("plan", "said"), [([7], "7"), ([None], "None"), ([], "no")])
def test_a_list_of_no_moves_is_refused(plan, said):
    with pytest.raises(ChartError, match=f"Soft 18 against 4 says {said}, which"):
        analyzer.read_chart(GAME, {**book(), Situation("Soft", "18", "4"): plan})


def test_the_soft_hands_of_a_policy_are_the_soft_ones(read):
    rows = [[t, u, not a, "hit" if t < 17 + 2 * a else "stand"] for t, u, a in STATES]
    cells = read(as_csv([["total", "upcard", "hard", "action"], *rows]), GYMNASIUM).cells
    assert (cells[Situation("Soft", "18", "2")], cells[Situation("Hard", "18", "2")]) == (("hit",), ("stand",))


def test_a_tie_of_q_values_is_named_in_a_game_of_more_actions():
    values = {state: {"stand": state[0] - 16.5, "hit": 0.0} for state in STATES}
    with pytest.raises(ChartError, match="Hard 16 has no action against 10"):
        analyzer.solve(GAME, strategy=values | {(16, 10, False): {"stand": 0, "hit": 0}})


def test_a_function_of_a_spot_may_have_further_arguments_with_defaults():
    chart = analyzer.read_chart(GYMNASIUM, lambda spot, low=17, words=("hit", "stand"): words[spot.total >= low])
    assert [chart.cells[Situation("Hard", row, "2")] for row in ("16", "17")] == [("hit",), ("stand",)]


def test_a_function_need_not_know_of_insurance(read):
    chart = analyzer.read_chart(GAME, lambda spot: "hit" if spot.total < 17 else "stand")
    insurance = Situation("Against an ace", "Insurance", "A")
    assert (chart.cells[insurance], read(as_csv(BLOCKS) + "Insurance: always").cells[insurance]) == ((), ("insurance",))


def test_a_table_that_does_not_show_which_number_is_hit_is_refused():
    with pytest.raises(ChartError, match="hit or stand"):
        analyzer.solve(analyzer.game("plain-21"), strategy=dict.fromkeys(STATES, 0))


@pytest.mark.thorough
@pytest.mark.parametrize(
    "table",
    [
        "duel",
        "pontoon-prague --decks 1",
        "pontoon --rule stand_after_double=true --shoe 4,4,4,0,4,4,4,4,4,30",
        "blackjack --decks 1 --rule surrender=early",
        "gymnasium",
        "gymnasium --shoe 0,0,0,0,0,0,0,20,5,0",
        "duel --decks 1 --seen 'A A A A'",
        thorough("pontoon-british --rule double_after_split=false"),
        thorough("blackjack --rule surrender=late --rule charlie=6 --rule naturals=none --rule double_on=9-11"),
        thorough("spanish-21 --rule max_doubles=3"),
        thorough("spanish-21 --rule dealer_hits_soft_17=false --rule double_after_split=false"),
    ],
)
def test_our_own_files_read_back_to_the_value_that_they_state(command, document, tmp_path, table):
    stated = exactly(document(f"chart {table}")["ev"])
    for extension in ("csv", "json", "xlsx", "md", "txt"):
        command(f"chart {table} -o", path := tmp_path / f"chart.{extension}")
        assert exactly(document(f"solve {table} --bet main --strategy", path)["bets"]["main"]["ev"]) == stated, (
            extension
        )
    assert document(f"grade {table}", path)["mistakes"] == []


def test_a_key_at_the_end_of_a_long_remark_counts(read):
    rows = [[{"S": "St", "P": "S"}.get(cell, cell) for cell in row] for row in BLOCKS]
    remark = "This is the chart from the back of the book. " * 6 + "Key: St = stand; S = split"
    assert read(as_csv([*rows, [remark]])).cells == read(as_csv(BLOCKS)).cells


def test_a_game_from_outside_reads_its_chart_back(tmp_path):
    war = example("war").CasinoWar()
    analyzer.save(analyzer.chart(war), path := tmp_path / "war.csv")
    path.write_text(path.read_text().replace("K,W", "K,R"))
    assert [mistake[:3] for mistake in analyzer.grade(war, path).mistakes] == [
        (Situation("On a tie", "K", "Action"), "R", "W")
    ]


def test_a_workbook_with_numbers_and_dates_for_labels(read):
    book_, out = openpyxl.Workbook(), io.BytesIO()
    for row in MERGED:
        label = datetime(2026, 8, 4) if row[0] == "8 or less" else row[0]
        book_.active.append([float(cell) if str(cell).isdecimal() else cell for cell in (label, *row[1:])])
    book_.save(out)
    assert dict(read(out.getvalue()).cells) == book()


@pytest.mark.thorough
def test_grade_ranks_cells_by_what_changing_each_alone_costs(document, tmp_path):
    game, shoe = analyzer.game("pontoon"), Shoe.decks(2)
    ours = analyzer.chart(game, shoe)
    wrong = {Situation("2 cards", "hard 11", "6"): ("stand",), Situation("2 cards", "hard 20", "10"): ("hit",)}
    analyzer.save(analyzer.read_chart(game, {**ours.cells, **wrong}, shoe), tmp_path / "mine.csv")
    mistakes = document("grade pontoon --decks 2", tmp_path / "mine.csv")["mistakes"]
    assert [(each["situation"]["row"], each["played"], each["best"]) for each in mistakes] == [
        ("hard 20", "H", "S"),
        ("hard 11", "S", "D"),
    ]
    for each in mistakes:
        cell = Situation(**each["situation"])
        assert (
            exactly(each["cost"]) == ours.ev - analyzer.solve(game, shoe, strategy={**ours.cells, cell: wrong[cell]}).ev
        )


TEXTS = [text for text in (*LAYOUTS.values(), *POLICIES.values()) if isinstance(text, str)]


@pytest.mark.thorough
@settings(max_examples=60)
@given(text=damaged(st.sampled_from(TEXTS), '0129AHSDP,;"{}[]\n-+ ²'))
def test_a_damaged_chart_gives_a_chart_or_a_refusal(tmp_path_factory, text):
    (path := tmp_path_factory.mktemp("damaged") / "chart").write_text(text, "utf-8")
    try:
        chart = analyzer.read_chart(GYMNASIUM, path, exact=False)
    except AnalyzerError:
        return
    assert -1 <= chart.ev <= chart.optimal_ev + 1e-12
