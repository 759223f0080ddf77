"""Charts that come with more than their cells: workings, flags, other charts, and values for each court card."""

import io
import json

import openpyxl
import pytest

import analyzer
from analyzer import ChartError, Situation
from tests.strategies.cases import one_in
from tests.strategies.test_chart_layouts import (
    CELLS,
    GRID,
    KINDS,
    WORDS,
    bare,
    cells,
    hand,
    markdown,
    moves,
    nested,
    q_values,
    respelled,
    total,
    write,
)
from tests.strategies.test_reading_charts import BLOCKS, GAME, HEADER, as_csv, book, one_block, twice

__all__ = ["write"]

SYMBOLS = {(kind, number, up): symbol for kind, number, up, symbol in CELLS}
#: With the ace first, and a column for each court card.
WIDE = [
    [row[0], row[10], *row[1:10], *("JQK" if not at else [row[9]] * 3)]
    for at, row in enumerate(one_block(str, lambda t: f"{t - 10}/{t}", twice(",")))
]


def filled(rows, cell):
    return [rows[0], *([row[0], *[cell] * (len(row) - 1)] for row in rows[1:])]


def sheets(**rows_by_title):
    made, out = openpyxl.Workbook(), io.BytesIO()
    for title, rows in rows_by_title.items():
        sheet = made.create_sheet(title)
        for row in rows:
            sheet.append(row)
    made.save(out)
    return out.getvalue()


def says_split(kind, number, up):
    card = 11 if (kind, number) == ("soft", 12) else number // 2 if kind == "hard" and number % 2 == 0 else None
    return SYMBOLS["pair", card, up] == "P" if card else ""


def unsplit(kind, number, up):
    return SYMBOLS.get(
        ("soft" if number == 11 else "hard", total(kind, number), up) if kind == "pair" else (kind, number, up), "H"
    )


def by_rank(kings):
    rows = [[f"up: {u} hand: {hand(k, n).replace(',', ' ')}", *q_values(s).values()] for k, n, u, s in CELLS]
    rows += [[f"up: {u} hand: K K", *(q + 0.01 for q in q_values(kings).values())] for u in range(2, 12)]
    return as_csv([["", *WORDS.values()], *rows])


TOTALS = [cell for cell in CELLS if cell[0] != "pair"]
TOTALS += [("soft", 12, up, "H") for up in range(2, 12) if ("soft", 12, up) not in SYMBOLS]
READ = {
    "odds and returns after it": "\n".join(
        map(markdown, [WIDE, filled(WIDE, "18: 40% / 19: 60%"), filled(WIDE, "-3.5%")])
    ),
    "sheets of formulas": sheets(Odds=filled(GRID, "=1/13"), Plan=BLOCKS, Sums=filled(bare("pair"), "=Odds!B2")),
    "a list of formulas": sheets(
        Plan=GRID, Sums=[["hand", "up", "hit", "stand"], *([hand(k, n), u, "=1", "=2"] for k, n, u, _ in CELLS)]
    ),
    "no header, and court cards": as_csv(WIDE[1:]),
    "titles but no header": "".join(f"{kind}\n{as_csv(bare(kind)[1:])}" for kind in KINDS),
    "unsplit aces among the soft hands": {
        "hard": {row[0]: row[1:] for row in bare("hard")[1:]},
        "soft": {"AA": ["H"] * 10} | {f"A{int(row[0]) - 11}": row[1:] for row in bare("soft")[1:]},
        "pairs": {row[0] * 2: row[1:] for row in bare("pair")[1:]},
    },
    "values for each rank of pair": by_rank("S"),
    "a column that says to split a total": as_csv(
        [
            ["sum", "up", "hard", "play", "should_split"],
            *([n, u, k == "hard", s, says_split(k, n, u)] for k, n, u, s in TOTALS),
        ]
    ),
    "a column that says to split a pair": as_csv(
        [
            ["sum", "up", "soft", "split", "is_pair", "play"],
            *(
                [total(k, n), u, k == "soft" or (k, n) == ("pair", 11), s == "P", k == "pair", unsplit(k, n, u)]
                for k, n, u, s in CELLS
            ),
        ]
    ),
    "columns that say to double and surrender": as_csv(
        [
            ["hand", "up", "play", "double", "surrender"],
            *([hand(k, n), u, moves(s)[-1], "D" in s, "R" in s] for k, n, u, s in CELLS),
        ]
    ),
    "a can_double column": as_csv(
        [
            ["hand", "up", "can_double", "play"],
            *([hand(k, n), u, can, moves(s)[0 if can else -1]] for k, n, u, s in CELLS for can in (False, True)),
        ]
    ),
    "values with a can_double column": as_csv(
        [
            ["hand", "up", "can_double", *WORDS.values()],
            *([hand(k, n), u, can, *q_values(s).values()] for k, n, u, s in CELLS for can in (0, 1)),
        ]
    ),
    "each action beside its value": as_csv(respelled(GRID, {s: f"{s} (-0.35)" for s in SYMBOLS.values()})),
    "a key along a row": as_csv(
        [*respelled(GRID, {"Rh": "X", "Ds": "B"}), [], ["Key", "X", "Surrender or hit", "B", "Double or stand"]]
    ),
    "fenced JSON": f"```json\n{json.dumps(nested(CELLS))}\n```\n",
    "JSON under a comment": f"// six decks\n{json.dumps(nested(CELLS))}",
}


@pytest.mark.parametrize("kind", one_in(4, READ))
def test_a_kind_of_chart_and_its_saved_layout(write, tmp_path, kind):
    paths, saved = write(READ[kind]), tmp_path / "layout.toml"
    assert cells(paths, save_layout=saved) == book()
    assert cells(paths, layout=saved) == book()


def test_the_order_taken_for_the_up_cards_is_reported(write):
    readings = analyzer.read_chart(GAME, write(READ["no header, and court cards"])).readings
    assert "against A, 2, 3, 4, 5, 6, 7, 8, 9, 10, J, Q, K." in " ".join(readings)


REFUSED = {
    "pairs that are formulas": (sheets(Plan=BLOCKS[:29], Pairs=filled(bare("pair"), "=A1")), "no stored value"),
    "surrenders that are formulas": (
        sheets(Plan=respelled(BLOCKS, {"Rh": "H"}), Surrender=filled(bare("hard"), "=A1")),
        "no stored value",
    ),
    "no header, and the ace first": (as_csv([row[0], row[10], *row[1:10]] for row in GRID[1:]), "do not fit the order"),
    "headless pairs in unknown letters": (as_csv([*GRID[1:-10], *filled(GRID[-11:], "Z")[1:]]), "'z' is no action"),
    "an action beside a count": (as_csv(respelled(GRID, {"Rh": "S (4)"})), "is no action"),
    "another play where it may not double": (
        READ["a can_double column"].replace("\n12,4,False,stand", "\n12,4,False,hit"),
        "Hard 12 against 4 says hit for a hand that may not double",
    ),
    "a headless row too long": (as_csv(GRID[1:]).replace("\n13,S", "\n13,S,S"), "has 11 actions for 10 columns"),
    "a fallback that no hand can take": (as_csv(respelled(GRID, {"Ds": "D/P"})), "give 'd/p' a meaning"),
    "an up card that was never recorded": (
        {str((n, 0, count)): [n / 40, 0.3] for n in range(4, 22) for count in (-1, 0, 1)},
        "no row or column has the up cards",
    ),
}


@pytest.mark.parametrize("kind", one_in(3, REFUSED))
def test_a_refusal_names_its_cause(write, kind):
    content, cause = REFUSED[kind]
    with pytest.raises(ChartError, match=cause):
        cells(write(content))


STANDING = respelled(BLOCKS, {"Ds": "S"})
SEVERAL = {
    "on sheets": (sheets(Mine=STANDING, Book=BLOCKS), "book"),
    "under titles": (as_csv([["One deck"], *STANDING, [], ["Six decks"], *BLOCKS]), "six decks"),
    "with no titles": (as_csv([*GRID, [], *respelled(GRID, {"Ds": "S"})]), "line 2"),
    "by a column of a grid": (
        as_csv(
            [["decks", *GRID[0]], *([d, *row] for d in (1, 6) for row in respelled(GRID[1:], {"Ds": "Ds"[d < 6 :]}))]
        ),
        "6",
    ),
    "under keys": (
        nested(
            (name, f"{hand(k, n)}X{u}", s if name == "6-A" else "S") for name in ("1-A", "6-A") for k, n, u, s in CELLS
        ),
        "6-A",
    ),
    "under names": (
        {
            name: {row[0]: row[1:] for row in respelled(GRID[1:], {"Ds": s})}
            for name, s in [("one", "S"), ("six", "Ds")]
        },
        "six",
    ),
    "within keys": (
        {
            str(((hand(k, n).replace(",", ""), u, held), move)): value
            for k, n, u, s in CELLS
            for held in (2, 3)
            for move, value in q_values(s if held == 2 else "S").items()
        },
        "2",
    ),
}


@pytest.mark.parametrize("kind", one_in(3, SEVERAL))
def test_one_of_several_charts_can_be_chosen(write, tmp_path, kind):
    content, choice = SEVERAL[kind]
    paths, saved = write(content), tmp_path / "layout.toml"
    with pytest.raises(ChartError, match="it holds 2 charts"):
        cells(paths)
    assert cells(paths, only=choice, save_layout=saved) == book()
    assert cells(paths, layout=saved) == book()


def test_ranks_that_play_differently_can_be_passed_over(write, tmp_path):
    paths, saved = write(by_rank("P")), tmp_path / "layout.toml"
    with pytest.raises(ChartError, match=r'`"k k" = ""` under \[rows\]'):
        cells(paths, save_layout=saved)
    saved.write_text(saved.read_text().replace("[rows]", '[rows]\n"k k" = ""'))
    assert cells(paths, layout=saved)[Situation("Pairs", "10,10", HEADER[4])] == ("stand",)
