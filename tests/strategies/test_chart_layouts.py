"""Charts in other people's layouts, and the layout file that says how one is read."""

import json
import re
from pathlib import Path

import pytest

import analyzer
from analyzer import ChartError, Situation
from tests import textbook
from tests.conftest import workbook
from tests.strategies.cases import one_in
from tests.strategies.test_reading_charts import (
    BLOCKS,
    GAME,
    GYMNASIUM,
    HEADER,
    STATES,
    as_csv,
    book,
    one_block,
    twice,
    with_ace,
)

SAMPLES = Path(__file__).parents[1] / "inputs" / "charts"
KINDS = ("hard", "soft", "pair")
#: Kind, total or pair's card, up card and symbol.
CELLS = [
    (kind, row[0], up, symbol)
    for kind in KINDS
    for row in textbook.rows(kind, int)
    for up, symbol in zip(textbook.UPS, row[1:], strict=True)
]
WORDS = {"S": "stand", "H": "hit", "D": "double", "P": "split", "R": "surrender"}
GRID = one_block(str, with_ace(""), twice("-"))
card = textbook.card


def hand(kind, number):
    return {"hard": str, "soft": with_ace(","), "pair": twice(",")}[kind](number)


def total(kind, number):
    return number if kind != "pair" else 12 if number == 11 else 2 * number


def moves(symbol):
    return [WORDS[letter] for letter in symbol.upper()]


def q_values(symbol):
    """The moves of the symbol are worth most, in their order."""
    order = [*moves(symbol), *(move for move in WORDS.values() if move not in moves(symbol))]
    return {move: round(0.35 - 0.2 * order.index(move), 2) for move in WORDS.values()}


def nested(paths):
    tree = {}
    for *keys, last, leaf in paths:
        branch = tree
        for key in keys:
            branch = branch.setdefault(str(key), {})
        branch[str(last)] = leaf
    return tree


def respelled(rows, words):
    return [[row[0], *(words.get(cell, cell) for cell in row[1:])] for row in rows]


def bare(kind, label=card):
    return [["", *HEADER], *textbook.rows(kind, str if kind != "pair" and label is card else label)]


def markdown(rows):
    return "".join(f"| {' | '.join(map(str, row))} |\n" + "|---|---|\n" * (row is rows[0]) for row in rows)


@pytest.fixture
def write(tmp_path):
    def call(content):
        """The paths of one chart's files. A tuple is several."""
        paths = []
        for at, each in enumerate(content if isinstance(content, tuple) else [content]):
            text = each if isinstance(each, str | bytes) else json.dumps(each)
            paths.append(tmp_path / f"part{at}")
            paths[-1].write_bytes(text.encode() if isinstance(text, str) else text)
        return paths

    return call


def cells(paths, **how):
    return dict(analyzer.read_chart(GAME, paths, **how).cells)


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("names", "edge"),
    [
        *((name, 0.4059) for name in ["key-*", "double-*", "long-*", "json-flat-*", "q-*", "then-*"]),
        *((name, 0.4138) for name in ["json-hand-*", "numbers-*"]),
    ],
)
def test_the_samples(names, edge):
    paths = sorted(SAMPLES.glob(f"chart-{names}"))
    assert paths
    for path in paths:
        chart = analyzer.read_chart(analyzer.game("blackjack"), path, exact=False)
        assert round(-100 * chart.ev, 4) == edge
        assert not any(" means " in reading for reading in chart.readings)


@pytest.mark.thorough
def test_grade_takes_several_files_and_saves_their_layout(document, tmp_path):
    paths, saved = sorted(SAMPLES.glob("chart-three-*")), tmp_path / "layout.toml"
    first = document("grade blackjack --fast --save-layout", saved, *paths)
    assert (round(-100 * first["ev"]["value"], 4), first["mistakes"]) == (0.4059, [])
    assert [table["block"] for table in first["layout"]["tables"]] == ["hard", "pair", "soft"]
    assert "chart-three-files-soft.csv: a grid with a row for each hand, for the block 'soft'" in first["notes"][2]
    assert document("grade blackjack --fast --layout", saved, *paths[::-1])["ev"] == first["ev"]
    assert document("solve blackjack --fast --bet main --strategy", saved)["bets"]["main"]["ev"] == first["ev"]


def test_a_layout_is_not_saved_over_the_chart(command, write):
    (path,) = write(as_csv(BLOCKS))
    assert command("grade blackjack", path, "--save-layout", path).status == 2
    assert path.read_text() == as_csv(BLOCKS)


NUMBERS = {"H": 3, "S": 1, "P": 0, "Dh": 2, "Ds": 5, "Rh": 4}
USUAL_NUMBERS = {"S": 0, "H": 1, "Dh": 2, "P": 3, "Rh": 4}
BUSTS = [["Up card", "Busts", "Edge"], *([up, f"{30 + up}%", f"{up}%"] for up in range(2, 11))]
VALUES = [["", *HEADER], *([total, *(f"-0.{total}{up}" for up in range(10))] for total in range(12, 22))]
KINDS_OF_CHART = {
    "three files in any order": tuple(as_csv(bare(kind)) for kind in ("pair", "soft", "hard")),
    "three untitled grids": "\n".join(as_csv(bare(kind)) for kind in ("soft", "hard", "pair")),
    "three blocks under one header": as_csv([*bare("hard"), [], *bare("soft")[1:], [], *bare("pair")[1:]]),
    "soft hands by kicker": (
        as_csv(bare("hard")),
        as_csv(bare("soft", lambda total: total - 11)),
        as_csv(bare("pair")),
    ),
    "soft hands by low total": as_csv([*BLOCKS[:20], *textbook.rows("soft", lambda total: total - 10), *BLOCKS[29:]]),
    "pairs by total": as_csv([*BLOCKS[:30], *textbook.rows("pair", lambda number: 2 * number)]),
    "three grids turned": "\n".join(as_csv(zip(*bare(kind), strict=True)) for kind in KINDS),
    "a block column": as_csv(
        [["", "", *HEADER], *([k * (at == 0), *row] for k in KINDS for at, row in enumerate(bare(k)[1:]))]
    ),
    "numbered rows": as_csv([["", *GRID[0]], *([at, *row] for at, row in enumerate(GRID[1:]))]),
    "two card columns": as_csv(
        [
            ["", "", *HEADER],
            *([*hand(k, row[0]).split(","), *row[1:]] for k in KINDS[1:] for row in textbook.rows(k, int)),
        ]
    )
    + as_csv([[], *bare("hard")]),
    "prefixed headers": as_csv([["hand", *(f"d{up}" for up in HEADER)], *GRID[1:]]),
    "suffixed labels": as_csv(one_block("{}H".format, "{}S".format, lambda n: f"{card(n)}p")),
    "both totals of a soft hand": as_csv(one_block(str, lambda t: f"{t - 10}/{t}", lambda n: str([card(n)] * 2))),
    "glossed labels": as_csv(one_block(str, lambda t: f"{t} (A,{t - 11})", twice("_"))),
    **{
        f"the range {low}": as_csv([GRID[0], [low, *GRID[1][1:]], *GRID[6:14], [high, *GRID[14][1:]], *GRID[19:]])
        for low, high in [("≤8", "≥17"), ("4 to 8", "17 or more"), ("under 9", "over 16"), ("8 & below", "17 plus")]
    },
    **{
        f"the fallback {form}": as_csv(respelled(GRID, {s: form.format(*moves(s)) for s in ("Dh", "Ds", "Rh")}))
        for form in ["{} if allowed, otherwise {}", "{}_or_{}", "{} ({} if not possible)", "Action.{}{}"]
    },
    "pairs marked only where they split": as_csv(
        [*BLOCKS[:30], *respelled(BLOCKS[30:], {"H": "", "S": "-", "Dh": ""})]
    ),
    "hands of two cards": as_csv(
        [GRID[0], *([f"{a},{b}", *GRID[a + b - 3][1:]] for a in range(2, 11) for b in range(a + 1, 11)), *GRID[19:]]
    ),
    "Q-values in one cell": as_csv([f"{k}_{n}_vs_{u}", list(q_values(s).values())] for k, n, u, s in CELLS),
    "numbers for actions": as_csv(respelled(GRID, USUAL_NUMBERS)),
    "numbers with a key": as_csv(respelled(GRID, NUMBERS)) + " ".join(f"{n}={s}" for s, n in NUMBERS.items()),
    "a key that only spells out": as_csv(GRID) + "Ds = Double\nD/S = Double or stand\nH: hit, S: stand, Rh = Surrender",
    "a key in a table": markdown(respelled(GRID, {"Rh": "X", "Ds": "B"}))
    + "\n"
    + markdown([["Code", "Meaning"], ["X", "Surrender, otherwise hit"], ["B", "Double down if allowed, else stand"]]),
    "a key in JSON": {
        "legend": {"X": "surrender or hit"},
        "chart": nested((hand(k, n), card(u), s.replace("Rh", "X")) for k, n, u, s in CELLS),
    },
    "rows that are no decision": as_csv([*GRID, ["Blackjack", *"S" * 10], ["22", *"S" * 10], ["Bust", *"-" * 10]]),
    "other tables around it": "\n".join(map(markdown, [BUSTS, GRID, BUSTS, VALUES])),
    "deviations after it": markdown(GRID)
    + "\n## Deviations\n\n"
    + markdown([["Hand", "Dealer", "Index", "Play"], [16, 10, 0, "Stand"], [15, 10, 4, "Stand"], [12, 3, 2, "Stand"]]),
    "indices after it": as_csv([*GRID, [], ["", *HEADER], [16, *[""] * 7, 5, 0, ""], [12, 3, 2, 0, -2, -1]]),
    "surrenders in a list": as_csv(GRID).replace("Rh", "H")
    + as_csv([[], ["you", "him", "do"], *([n, card(u), "R"] for _, n, u, s in CELLS if s == "Rh")]),
    "a list with flags": as_csv(
        [
            ["c1", "c2", "c3", "c4", "c5"],
            *([k == "pair", s, u, total(k, n), k == "soft" or (k, n) == ("pair", 11)] for k, n, u, s in CELLS),
        ]
    ),
    "a list with a fallback column": as_csv(
        [["hand", "up", "play", "otherwise"], *([hand(k, n), u, *[*moves(s), ""][:2]] for k, n, u, s in CELLS)]
    ),
    "a list under titles": "".join(
        f"{kind.title()}\n" + as_csv([["x", "y", "z"], *([n, u, s] for k, n, u, s in CELLS if k == kind)])
        for kind in KINDS
    ),
    "three lists": tuple(as_csv([card(u), n, s] for k, n, u, s in CELLS if k == kind) for kind in KINDS),
    "sentences of one shape": "\n".join(f"{k} {n} vs {card(u)}: {s}" for k, n, u, s in CELLS),
    "Q-values under their names": as_csv(
        [["h", "u", "visits", *(f"q_{m}" for m in WORDS.values())]]
        + [[hand(k, n), u, 100 + n * u, *q_values(s).values()] for k, n, u, s in CELLS]
    ),
    "Q-values in lists": {f"{k}|{n}|{u}": list(q_values(s).values()) for k, n, u, s in CELLS},
    "Q-values by key": nested((card(u), hand(k, n), m, q) for k, n, u, s in CELLS for m, q in q_values(s).items()),
    "Q-values a line each": as_csv([k, n, u, m, q] for k, n, u, s in CELLS for m, q in q_values(s).items()),
    "a grid for each action's values": "".join(
        f"Value of {move}\n" + as_csv([GRID[0], *respelled(GRID[1:], {s: q_values(s)[move] for s in NUMBERS})])
        for move in WORDS.values()
    ),
    "a policy beside its values and visits": {
        name: {f"{k} {n} v {u}": of(s) for k, n, u, s in CELLS}
        for name, of in {"visits": len, "policy": str, "value": lambda s: -0.25}.items()
    },
    "keys with the up card first": nested((u, k, n, s) for k, n, u, s in CELLS),
    "keys with the block last": {"decks": 6, "chart": nested((n, u, k, moves(s)) for k, n, u, s in CELLS)},
    "keys with values beside": nested((k, n, u, {"action": s, "ev": -0.25}) for k, n, u, s in CELLS),
    "keys of unknown blocks": nested((f"table{KINDS.index(k)}", n, u, s) for k, n, u, s in CELLS),
    "rows as lists": {"dealer": HEADER} | {kind: {row[0]: row[1:] for row in bare(kind)[1:]} for kind in KINDS},
    "records of rows": {k: [dict(zip(["hand", *HEADER], row, strict=True)) for row in bare(k)[1:]] for k in KINDS},
    "nested records": [{"state": {"who": hand(k, n), "against": u}, "then": moves(s)} for k, n, u, s in CELLS],
    "no header": as_csv(GRID[1:]),
    "numbered columns": as_csv([["", *range(10)], *GRID[1:]]),
    "rows as lists with no up cards": {k: {row[0]: row[1:] for row in bare(k)[1:]} for k in KINDS},
    "a table by columns": dict(zip("wxyz", zip(*CELLS, strict=True), strict=True)),
    "a Python dict": repr({(hand(k, n), card(u)): s for k, n, u, s in CELLS}),
}


@pytest.mark.one_quick_case
@pytest.mark.parametrize("kind", one_in(5, KINDS_OF_CHART))
def test_a_kind_of_chart_and_its_saved_layout(write, tmp_path, kind):
    paths, saved = write(KINDS_OF_CHART[kind]), tmp_path / "layout.toml"
    assert cells(paths, save_layout=saved) == book()
    assert cells(paths, layout=saved) == book()


@pytest.mark.parametrize("rows", [GRID, GRID[:5]], ids=["read", "refused"])
def test_a_layout_is_not_saved_over_its_chart(write, rows):
    (path,) = write(as_csv(rows))
    with pytest.raises(analyzer.OutputError, match="would be lost"):
        cells(path, save_layout=path)
    assert path.read_text() == as_csv(rows)


POLICIES = {
    "an array": [[[int(total < 17), int(total < 19)] for _ in range(11)] for total in range(32)],
    "values by number": {str((t, u, a)): {"0": t - 16.5 - 2 * a, "1": 0.1} for t, u, a in STATES},
    "a flag of no known name": as_csv(
        [["p", "q", "r", "s"], *([t, u, int(a), int(t < 17 + 2 * a)] for t, u, a in STATES if t > 11)]
    ),
}


@pytest.mark.parametrize("kind", POLICIES)
def test_a_policy_keeps_its_soft_hands_apart(write, kind):
    read = analyzer.read_chart(GYMNASIUM, write(POLICIES[kind])).cells
    assert read == {
        cell: ("hit" if int(cell.row) < (19 if cell.block == "Soft" else 17) else "stand",) for cell in read
    }


def test_what_is_passed_over_is_named(write):
    chart = analyzer.read_chart(GAME, write(as_csv([*GRID, ["Blackjack", *"S" * 10], [], *BUSTS])))
    assert "not used: lines 41-50" in " ".join(chart.readings)
    assert "'blackjack' is no decision" in " ".join(chart.readings)


def test_the_best_allowed_action_is_played(write):
    rows = [[hand(k, n), u, *(q_values(s) | {"split": 9.5}).values()] for k, n, u, s in CELLS]
    read = cells(write(as_csv([["", "", *WORDS.values()], *rows])))
    assert (read[Situation("Hard", "16", "2")], read[Situation("Pairs", "5,5", "2")][0]) == (("stand",), "split")


def test_the_key_line_that_a_refusal_shows_works(write):
    text = (SAMPLES / "chart-own-letters.csv").read_text()
    with pytest.raises(ChartError, match="`B = Ds, X = Rh`"):
        cells(write(text))
    read = cells(write(text + "B = Ds, X = Rh\n"))
    assert read[Situation("Soft", "18", "3")] == ("double", "stand")
    assert read[Situation("Hard", "16", "10")] == ("surrender", "hit")


def counted(true_count, symbol):
    return symbol if true_count == 0 else "S"


ODD = [*HEADER[1::2], *HEADER[::2]]
#: Each with what its user would write for the lines that are left open.
REFUSED = {
    "own words": (as_csv(respelled(GRID, {"H": "carte", "S": "reste"})), ['"hit"', '"stand"']),
    "own labels": (as_csv(GRID).replace("A7", "big ace"), ['"soft 18"']),
    "S for split and stand": (
        as_csv(respelled(BLOCKS[:30], {}) + respelled(BLOCKS[30:], {"P": "S", "S": "N"})),
        ['"split"'],
    ),
    "no header, and an odd order": (as_csv([row[0], *row[2::2], *row[1::2]] for row in GRID[1:]), [json.dumps(ODD)]),
    "no labels at all": ([row[1:] for row in GRID[1:]], [json.dumps(HEADER), json.dumps([row[0] for row in GRID[1:]])]),
    "up cards from 0": (as_csv([hand(k, n), u - 2, s] for k, n, u, s in CELLS), list(map(json.dumps, HEADER))),
    "totals that start again": (as_csv(BLOCKS[:19] + BLOCKS[20:]), ['"soft"']),
    "a chart for each count": (
        as_csv([tc, k, n, u, counted(tc, s)] for k, n, u, s in CELLS for tc in (-3, 0, 3)),
        ['"0"'],
    ),
    "a number that is one slip": (as_csv(respelled(GRID, USUAL_NUMBERS)).replace("\n4,1", "\n4,7"), ['"hit"']),
}


@pytest.mark.parametrize("kind", one_in(3, REFUSED))
def test_the_advice_of_a_refusal_works(write, tmp_path, kind):
    content, answers = REFUSED[kind]
    paths, saved = write(content), tmp_path / "layout.toml"
    with pytest.raises(ChartError, match="fill in line") as refusal:
        cells(paths, save_layout=saved)
    with pytest.raises(ChartError, match="still open"):
        cells(paths, layout=saved)
    lines = saved.read_text().split("\n")
    open_lines = [at for at, line in enumerate(lines) if re.search(r'= \[?"\?"', line)]
    assert f" {open_lines[0] + 1} (" in str(refusal.value)
    for at, answer in zip(open_lines, answers, strict=True):
        lines[at] = f"{lines[at].partition(' = ')[0]} = {answer}"
    saved.write_text("\n".join(lines))
    assert cells(paths, layout=saved) == book()


def test_a_layout_written_by_hand(write, tmp_path):
    names = {"hard": "dur", "soft": "mou", "pair": "deux"}
    paths = write("\n".join(f"{s.replace('P', 'Z')}!u{u}~{names[k]}~{n}" for k, n, u, s in CELLS))
    (layout := tmp_path / "layout.toml").write_text(
        'layout_of = "chart"\n[[files]]\nseparator = "none"\n'
        '[[tables]]\nkey = 1\npattern = "{action}!u{column}~{block}~{row}"\n'
        '[actions]\nZ = "split"\n[blocks]\ndur = "hard"\nmou = "soft"\ndeux = "pair"\n'
    )
    assert cells(paths, layout=layout) == book()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"chart"', '"log"', "layout_of cannot be 'log'"),
        ("first_cell", "frist_cell", "first_cell"),
        ('"2-19"', '"19-2"', "Give line numbers"),
        ('"2-19"', '"200-300"', "has no lines"),
        ("row = 1", "row = 0", "Give a position from 1"),
        ("row = 1", "", "where the hand and the action are"),
        ('block = "soft"', 'block = "sotf"', "Choose from"),
        ('["2", "3",', '["3", "2",', "another order than the file"),
        ("[[tables]]", '[[files]]\nname = "other"\n[[tables]]', "Give the files that it names"),
    ],
)
def test_a_mistake_in_a_layout_is_named(write, tmp_path, old, new, message):
    paths, saved = write(as_csv(BLOCKS)), tmp_path / "layout.toml"
    saved.write_text(str(analyzer.read_chart(GAME, paths).layout).replace(old, new, 1))
    with pytest.raises(ChartError, match=message):
        cells(paths, layout=saved)


def test_a_formula_with_no_stored_value_is_named(write):
    rows = [list(row) for row in BLOCKS]
    rows[18][1:] = ["=B18"] * 10
    with pytest.raises(ChartError, match="row 19: a cell is a formula with no stored value"):
        cells(write(workbook(rows)))


@pytest.mark.parametrize(
    "content",
    [
        (as_csv(BLOCKS[:29]), "pairs: always split aces and eights"),
        as_csv([*BLOCKS[:30], *respelled(BLOCKS[30:], {s: "Q" + s for s in NUMBERS})]),
        {**nested((k, n, u, s) for k, n, u, s in CELLS), "surrender": {"16": [9, 10, 11]}},
        {**nested((k, n, u, s) for k, n, u, s in CELLS if k != "pair"), "pairs": {"8": "always"}},
        nested((name, k, n, u, counted(at, s)) for at, name in enumerate(["s17", "h17"]) for k, n, u, s in CELLS),
    ],
    ids=["a file of prose", "pairs in unknown letters", "surrender by up cards", "pairs in words", "two charts"],
)
def test_a_part_of_the_chart_that_cannot_be_read_is_not_passed_over(write, content):
    with pytest.raises(ChartError):
        cells(write(content))
