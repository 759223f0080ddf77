"""One chart in layouts drawn at random: each is read to the same cells or refused, and a wrong cell always shows."""

import json
import random

import pytest

import analyzer
from analyzer import ChartError
from tests.conftest import thorough
from tests.strategies.test_chart_layouts import (
    CELLS,
    KINDS,
    USUAL_NUMBERS,
    WORDS,
    card,
    markdown,
    moves,
    nested,
    q_values,
)
from tests.strategies.test_reading_charts import GAME, as_csv, book

HANDS = [
    {"hard": "{n}", "soft": "A,{k}", "pair": "{c},{c}"},
    {"hard": "{n}", "soft": "A{k}", "pair": "{c}-{c}"},
    {"hard": "H{n}", "soft": "S{n}", "pair": "P{c}"},
    {"hard": "{n}", "soft": "{n}S", "pair": "{c} {c}"},
    {"hard": "hard_{n}", "soft": "soft_{n}", "pair": "pair_{c}"},
    {"hard": "Hard {n}", "soft": "ace, {k}", "pair": "Pair of {c}s"},
]
BARE = {"hard": "{n}", "soft": "{n}", "pair": "{c}"}


def word(draw):
    return "".join(draw.choice("bfgklmvwz") + draw.choice("aeiou") for _ in range(3))


def spelled(draw, cells, hands):
    """The cells, with each label and action in one drawn spelling."""
    ace, ten = draw.choice(["A", "11", "1", "Ace"]), draw.choice(["10", "T"])
    action = draw.choice([
        str, str.lower, lambda s: USUAL_NUMBERS.get(s, s), lambda s: "/".join(s.upper()), lambda s: "/".join(moves(s)),
        lambda s: " if allowed, otherwise ".join(moves(s)).replace("double", "double down"),
    ])  # fmt: skip
    return [
        (kind, hands[kind].format(n=n, k=n - 11, c=card(n)), {10: ten, 11: ace}.get(up, str(up)), action(symbol))
        for kind, n, up, symbol in cells
    ]


def table(draw, rows):
    return markdown(rows) if draw.random() < 0.25 and "|" not in str(rows) else as_csv(rows, draw.choice(",;\t"))


def grids(draw, cells):
    is_bare, turned = draw.random() < 0.5, draw.random() < 0.3
    cells, parts = spelled(draw, cells, BARE if is_bare else draw.choice(HANDS)), []
    ups = list(dict.fromkeys(up for _, _, up, _ in cells))
    ups = draw.choice([ups, ups[::-1], ups[-1:] + ups[:-1]])
    for kinds in [[kind] for kind in draw.sample(KINDS, 3)] if is_bare or draw.random() < 0.5 else [KINDS]:
        by_hand = nested((label, up, action) for kind, label, up, action in cells if kind in kinds)
        rows = [[word(draw), *ups], *([label, *map(row.get, ups)] for label, row in by_hand.items())]
        parts.append(list(zip(*rows, strict=True)) if turned else rows)
    if draw.random() < 0.5:
        return [table(draw, rows) for rows in parts]
    separator = draw.choice(",;\t")
    return [f"{word(draw)} {word(draw)}\n\n" + "\n".join(as_csv(rows, separator) for rows in parts)]


def keyed(draw, cells):
    """Each cell as the parts of its key, in a drawn order and perhaps joined, and its action."""
    is_bare = draw.random() < 0.4
    order = draw.sample(range(3), 3) if is_bare else draw.sample([1, 2], 2)
    mark = draw.choice([None, None, "_vs_", "|", " v ", f" {word(draw)} "])
    for *key, action in spelled(draw, cells, BARE if is_bare else draw.choice(HANDS)):
        parts = [key[at] for at in order]
        yield [mark.join(parts)] if mark else parts, action


def lists(draw, cells):
    lines = [[*key, action] for key, action in keyed(draw, cells)]
    if draw.random() < 0.4:
        lines = [[*line, draw.randrange(10_000), round(draw.uniform(-1, 1), 3)] for line in lines]
    if draw.random() < 0.5:
        draw.shuffle(lines)
    order = draw.sample(range(len(lines[0])), len(lines[0]))
    header, lines = [word(draw) for _ in order], [[line[at] for at in order] for line in lines]
    if draw.random() < 0.3:
        return [json.dumps([dict(zip(header, line, strict=True)) for line in lines])]
    return [table(draw, [header, *lines])]


def trees(draw, cells):
    tree = nested((*key, action) for key, action in keyed(draw, cells))
    return [json.dumps(draw.choice([tree, {word(draw): 6, word(draw): tree}]))]


def values(draw, cells):
    order, keys = draw.sample(list(WORDS.values()), 5), [key for key, _ in keyed(draw, cells)]
    lines = [(key, [q_values(cell[3])[move] for move in order]) for key, cell in zip(keys, cells, strict=True)]
    if draw.random() < 0.5:
        return [table(draw, [[*(word(draw) for _ in keys[0]), *order], *([*key, *worth] for key, worth in lines)])]
    if not (named := draw.random() < 0.5):
        lines = [(key, [q[order.index(move)] for move in WORDS.values()]) for key, q in lines]
    return [json.dumps(nested((*key, dict(zip(order, q, strict=True)) if named else q) for key, q in lines))]


def read(seed, cells, folder):
    draw, paths = random.Random(seed), []
    for at, text in enumerate(draw.choice([grids, grids, lists, lists, trees, values])(draw, cells)):
        paths.append(folder / f"{seed}-{at}")
        paths[-1].write_text(text, "utf-8")
    try:
        return dict(analyzer.read_chart(GAME, paths, exact=False).cells)
    except ChartError:
        return None


@pytest.mark.one_quick_case
@pytest.mark.parametrize("planted", [False, True])
@pytest.mark.parametrize("seeds", [range(4), thorough([*range(4, 20), *range(100, 200)])], ids=["few", "many"])
def test_drawn_layouts(tmp_path, seeds, planted):
    places = [at for at, (kind, n, _, symbol) in enumerate(CELLS) if 5 < n < 21 and kind != "pair" and symbol in "HS"]
    refused = []
    for seed in (2 * seed + planted for seed in seeds):
        cells, expected = list(CELLS), dict(book())
        if planted:
            kind, n, up, symbol = cells[at := random.Random(seed).choice(places)]
            cells[at] = (kind, n, up, wrong := "S" if symbol == "H" else "H")
            expected[analyzer.Situation(kind.capitalize(), str(n), card(up))] = tuple(moves(wrong))
        found = read(seed, cells, tmp_path)
        assert found in (None, expected), seed
        refused += [seed] if found is None else []
    assert len(refused) <= len(seeds) // 10, refused
