"""A strategy's meaning comes from the game, its names, its shape or a fixed custom, never from how well it plays."""

import json
import random
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import permutations

import numpy as np
import pytest

import analyzer
from analyzer import ChartError, Situation
from tests import textbook
from tests.conftest import thorough
from tests.strategies.cases import one_in
from tests.strategies.test_chart_layouts import CELLS, GRID, USUAL_NUMBERS, bare, card, cells, respelled, write
from tests.strategies.test_reading_charts import BLOCKS, GAME, GYMNASIUM, HEADER, STATES, as_csv, book

__all__ = ["write"]

MOVES = ("stand", "hit")
PLAIN = analyzer.game("plain-21")


def state_of(cell):
    return int(cell.row), 1 if cell.column == "A" else int(cell.column), cell.block == "Soft"


@cache
def policy_named(name):
    """By state: 0 to stand or 1 to hit."""
    best = {state_of(cell): MOVES.index(plan[0]) for cell, plan in analyzer.chart(GYMNASIUM).cells.items()}
    draw = random.Random(1)
    action = {
        "best": lambda state: best.get(state, 0),
        "opposite": lambda state: 1 - best.get(state, 0),
        "soft for hard": lambda state: best.get((*state[:2], state[0] > 11 and not state[2]), 0),
        "up cards reversed": lambda state: best.get((state[0], 11 - state[1], state[2]), 0),
        "always stand": lambda _: 0,
        "always hit": lambda _: 1,
        "random": lambda _: draw.randrange(2),
    }[name]
    return {state: action(state) for state in STATES}


def array(policy, of, shape=()):
    made = np.zeros((32, 11, 2, *shape), np.asarray(of(0)).dtype)
    for (total, up, ace), action in policy.items():
        made[total, up, int(ace)] = of(action)
    return made


def q(action):
    return [-0.25, 0.5 * action - 0.5]


def one_hot(action):
    return [1 - action, action]


def listed(policy, header, of):
    return as_csv([["total", "up", "ace", *header], *([*state, *of(action)] for state, action in policy.items())])


#: A text is the content of a file.
FORMS = {
    "a function": lambda p: lambda total, up, ace: p[total, up, ace],
    "a function of truth": lambda p: lambda total, up, ace: bool(p[total, up, ace]),
    "a function of a spot": lambda p: lambda spot: p[spot.total, spot.up_card, spot.soft],
    "a mapping": dict,
    "a mapping with a default": lambda p: defaultdict(int, {s: a for s, a in p.items() if a or s[0] == 16}),
    "a mapping of situations": lambda p: {cell: p[state_of(cell)] for cell in analyzer.chart(GYMNASIUM).cells},
    "a mapping of Q-values": lambda p: {state: q(action) for state, action in p.items()},
    "an array": lambda p: array(p, int),
    "an array of floats": lambda p: array(p, float),
    "a Q array": lambda p: array(p, q, [2]),
    "a one-hot array": lambda p: array(p, one_hot, [2]),
    "JSON": lambda p: json.dumps({str(state): action for state, action in p.items()}),
    "a list": lambda p: listed(p, ["action"], lambda action: [action]),
    "a list with no header": lambda p: as_csv([t, u, int(a), action] for (t, u, a), action in p.items()),
    "a column that says to stand": lambda p: listed(p, ["should_stand"], lambda action: [1 - action]),
    "numbered values": lambda p: listed(p, ["q1", "q0"], lambda action: q(action)[::-1]),
    "one-hot columns": lambda p: listed(p, ["action_0", "action_1"], one_hot),
    "named one-hot columns": lambda p: listed(p, ["hit", "stand"], lambda action: one_hot(action)[::-1]),
    "grids": lambda p: as_csv(
        row
        for ace, title in enumerate(["Hard", "Soft"])
        for row in [
            [title, *range(1, 11)],
            *([t, *(p[t, u, bool(ace)] for u in range(1, 11))] for t in range(4 + 8 * ace, 22)),
        ]
    ),
}


def played(game, strategy, write):
    read = analyzer.read_chart(game, write(strategy) if isinstance(strategy, str) else strategy, exact=False)
    return {state_of(cell): MOVES.index(plan[0]) for cell, plan in read.cells.items()}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "name",
    [
        thorough("best"),
        "opposite",
        thorough("soft for hard"),
        thorough("up cards reversed"),
        thorough("always stand"),
        thorough("always hit"),
        thorough("random"),
    ],
)
def test_in_gymnasium_every_policy_is_played_as_given(write, form, name):
    policy = policy_named(name)
    assert played(GYMNASIUM, FORMS[form](policy), write).items() <= policy.items()


@pytest.mark.parametrize("form", one_in(3, ["a function", "a Q array", "a list", "grids"]))
def test_elsewhere_the_usual_numbers_are_read_and_the_opposite_ones_refused(write, form):
    assert played(PLAIN, FORMS[form](policy_named("best")), write).items() <= policy_named("best").items()
    with pytest.raises(ChartError, match="which action 0 or 1 is"):
        played(PLAIN, FORMS[form](policy_named("opposite")), write)


def test_the_value_of_hitting_from_17():
    ev = analyzer.solve(GYMNASIUM, strategy=lambda total, up, ace: int(total >= 17)).ev
    assert round(ev, 4) == Fraction("-0.6108")


@pytest.mark.parametrize(
    "form",
    one_in(
        3,
        [
            lambda p: array(p, lambda action: [0.9 - 0.8 * action, 0.1 + 0.8 * action], [2]),
            lambda p: array(p, lambda action: np.log([0.9 - 0.8 * action, 0.1 + 0.8 * action]), [2]),
            lambda p: as_csv(
                [
                    ["Hit", *range(1, 11)],
                    *([t, *(0.1 + 0.8 * p[t, u, False] for u in range(1, 11))] for t in range(4, 22)),
                ]
            ),
            lambda p: array(p, lambda action: 0.1 + 0.8 * action),
            lambda _: np.full((32, 11, 2, 2), 0.5),
            lambda p: {state: {MOVES[action]: 0.95, MOVES[1 - action]: 0.05} for state, action in p.items()},
            lambda p: {state: one_hot(action) for state, action in p.items()} | {(21, 2, False): [0.5, 0.5]},
            lambda p: listed(p, ["stand", "hit"], lambda action: [f"{10 + 80 * each}%" for each in one_hot(action)]),
            lambda p: listed(p, ["stand", "hit"], lambda action: [10 + 80 * each for each in one_hot(action)]),
            lambda p: as_csv([*s, MOVES[each], (0.33, 0.66)[each == a]] for s, a in p.items() for each in (0, 1)),
        ],
    ),
)
def test_probabilities_are_not_values(write, form):
    with pytest.raises(ChartError, match=r"(?i)probabilities"):
        played(GYMNASIUM, form(policy_named("best")), write)


@pytest.mark.parametrize("state", [(21, 5, False), (4, 5, False), (12, 5, True)])
@pytest.mark.parametrize("odd", [0.5, 12, None, "dunno"])
def test_a_state_that_cannot_be_read_is_no_gap_to_fill(write, state, odd):
    with pytest.raises(ChartError):
        played(GYMNASIUM, policy_named("best") | {state: odd}, write)


@pytest.mark.parametrize("value", [0, 0.4])
def test_a_tie_stands_however_poor_that_is(write, value):
    values = FORMS["a mapping of Q-values"](policy_named("best"))
    assert played(GYMNASIUM, values | {(5, 5, False): [value, value]}, write)[5, 5, False] == 0


def test_values_under_unknown_names_are_not_taken_by_their_place(write):
    with pytest.raises(ChartError, match="'carte' is no action"):
        played(GYMNASIUM, listed(policy_named("best"), ["carte", "reste"], q), write)


def test_a_table_that_plays_alike_in_every_order_needs_no_header(write):
    read = cells(write(as_csv([total, *("H" if total < 17 else "S") * 10] for total in range(4, 22)) + as_csv(
        [f"soft {total}", *"S" * 10] for total in range(12, 22)
    )))  # fmt: skip
    assert [read[Situation("Hard", total, "A")] for total in ("16", "17")] == [("hit",), ("stand",)]


def pairs_listed(turned):
    return as_csv([*(card(n), card(u))[:: -1 if turned else 1], s] for k, n, u, s in CELLS if k == "pair")


def from_12(kind):
    return as_csv(row for row in bare(kind) if not row[0] or int(row[0]) > 11)


def renumbered(numbers):
    return as_csv(respelled(GRID, dict(zip(USUAL_NUMBERS, numbers, strict=True))))


def reordered(order):
    return as_csv([row[0], *(row[1 + at] for at in order)] for row in GRID[1:])


#: A chart as custom has it, and others that are the same chart only if they are read against custom.
PERMUTED = {
    "numbers": (renumbered(range(5)), list(map(renumbered, permutations(range(5))))[1::7]),
    "up cards": (
        reordered(range(10)),
        [reordered(order) for order in ([9, *range(9)], range(9, -1, -1), [*range(8, -1, -1), 9])],
    ),
    "untitled tables": (
        (as_csv(bare("hard")[:9]), from_12("hard"), from_12("soft"), as_csv(bare("pair"))),
        [(as_csv(bare("hard")[:9]), from_12("soft"), from_12("hard"), as_csv(bare("pair")))],
    ),
    "a list of pairs": ((as_csv(BLOCKS[:29]), pairs_listed(False)), [(as_csv(BLOCKS[:29]), pairs_listed(True))]),
}


@pytest.mark.parametrize("kind", one_in(2, PERMUTED))
def test_a_chart_against_custom_is_refused_and_not_put_right(write, kind):
    customary, others = PERMUTED[kind]
    assert cells(write(customary)) == book()
    for other in others:
        with pytest.raises(ChartError):
            cells(write(other))


def test_soft_rows_that_are_all_one_out_are_not_put_right(write):
    """From 2 they go by the kicker. With a row put before them, each has the play of the hand below it."""
    rows = textbook.rows("soft", lambda total: total - 10)[:-1]
    with pytest.raises(ChartError, match="by kicker or by low total"):
        cells(write(as_csv([*BLOCKS[:20], [2, *"H" * 10], *rows, *BLOCKS[29:]])))


def test_a_flag_of_no_known_name_is_not_turned_round(write):
    rows = [[t, u, int(not a), action] for (t, u, a), action in policy_named("best").items() if t > 11]
    with pytest.raises(ChartError, match="more than one way"):
        played(GYMNASIUM, as_csv([["p", "q", "r", "s"], *rows]), write)


def test_ones_that_hit_a_pair_are_not_taken_to_split_it(write):
    rows = [[f"{n},{n}", *[int(2 * n < 17)] * 10] for n in range(2, 11)] + [["A,A", *[1] * 10]]
    rows += [[f"{kind} {t}", *[int(t < 17)] * 10] for kind, low in (("hard", 4), ("soft", 12)) for t in range(low, 22)]
    with pytest.raises(ChartError, match="to split or to hit"):
        analyzer.read_chart(GAME, write(as_csv([["", *HEADER], *rows])))
