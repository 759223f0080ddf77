"""What an agent has learnt, however little, is valued exactly as the agent would play it."""

import json
import pickle
import random
from collections import defaultdict
from fractions import Fraction
from functools import cache

import gymnasium
import numpy as np
import pytest

import analyzer
from analyzer import AnalyzerError, ChartError, Shoe
from tests.conftest import thorough
from tests.oracles.environment import Environment
from tests.strategies.test_chart_layouts import write
from tests.strategies.test_reading_charts import GYMNASIUM, as_csv

__all__ = ["write"]

SHAPE = (32, 11, 2, 2)
STATES = [(total, up, ace) for ace in (0, 1) for total in range(4 + 8 * ace, 22) for up in range(1, 11)]


@cache
def checkpoint(episodes):
    """Q-learning in the real environment. Like most such tables, it has the states after a bust too."""
    environment, values, draw = gymnasium.make("Blackjack-v1"), defaultdict(lambda: np.zeros(2)), random.Random(1)
    for episode in range(episodes):
        (state, _), is_over = environment.reset(seed=episode), False
        while not is_over:
            action = draw.randrange(2)
            after, reward, is_over, *_ = environment.step(action)
            values[state][action] += 0.1 * (reward + (not is_over) * values[after].max() - values[state][action])
            state = after
    return values


def as_array(values, unvisited=0.0):
    array = np.full(SHAPE, unvisited)
    for state, row in values.items():
        array[state] = row
    return array


def tried(row):
    return {action: value for action, value in enumerate(row) if value}


#: A text is the content of a file.
FORMS = {
    "a function of three": lambda q: lambda t, u, a, q=as_array(q): q[t, u, a].argmax(),  # noqa: B008
    "a function of the observation": lambda q: lambda seen, q=as_array(q): q[seen].argmax(),  # noqa: B008
    "a function by a mapping": lambda q: lambda seen: int(np.argmax(q.get(seen, [0, 0]))),
    "a function of values": lambda q: lambda seen, q=as_array(q): q[seen],  # noqa: B008
    "a function of a batch": lambda q: lambda seen, q=as_array(q): q[seen][None].argmax(axis=1),  # noqa: B008
    "a defaultdict": lambda q: q,
    "a dict": dict,
    "a dict of actions": lambda q: {state: row.argmax() for state, row in q.items()},
    "nested defaultdicts": lambda q: defaultdict(
        lambda: defaultdict(float), {state: defaultdict(float, tried(row)) for state, row in q.items()}
    ),
    "by state and action": lambda q: defaultdict(
        float, {(state, action): value for state, row in q.items() for action, value in tried(row).items()}
    ),
    "an array": as_array,
    "an array with nan": lambda q: as_array(q, np.nan),
    "an array of float32": lambda q: as_array(q).astype(np.float32),
    "JSON": lambda q: json.dumps({str(state): row.tolist() for state, row in q.items()}),
    "a JSON array": lambda q: json.dumps(as_array(q).tolist()),
    "CSV": lambda q: as_csv([["sum", "dealer", "ace", "q0", "q1"], *([*state, *row] for state, row in q.items())]),
}


@cache
def value_of_checkpoint(episodes):
    array = as_array(checkpoint(episodes))
    return Environment(lambda *state: int(array[state].argmax())).ev


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("episodes", [thorough(20), 300, thorough(5000)])
def test_a_checkpoint_is_played_as_argmax_plays_it(write, form, episodes):
    visited = len(checkpoint(episodes))
    strategy = FORMS[form](checkpoint(episodes))
    strategy = write(strategy) if isinstance(strategy, str) else strategy
    assert analyzer.solve(GYMNASIUM, strategy=strategy).ev == value_of_checkpoint(episodes)
    assert len(checkpoint(episodes)) == visited


def test_a_grade_says_how_many_cells_were_tied_or_never_visited():
    values = {state: [0.25, -0.5] for state in STATES[3:]} | {(16, 10, 0): [-0.5, -0.5]}
    notes = " ".join(analyzer.grade(GYMNASIUM, values).graded.readings)
    assert "stand in 1 cell with equal values, or none, like Hard 16 against 10" in notes
    assert "stand in 3 cells with no entry" in notes


def test_a_table_from_12_up_hits_below_that_though_it_has_a_gap():
    values = {state: [0.25, -0.5] for state in STATES if state[0] > 11 and state != (12, 3, 1)}
    assert analyzer.solve(GYMNASIUM, strategy=values).ev == Environment(lambda total, *_: int(total < 12)).ev


@pytest.mark.parametrize(
    "strategy",
    [
        np.zeros(SHAPE),
        np.ones(SHAPE),
        np.zeros(SHAPE[:3], int),
        defaultdict(lambda: np.zeros(2)),
        defaultdict(int),
        lambda observation: 0,
        lambda total, up, ace: [1.0, 0.0],
    ],
    ids=lambda strategy: type(strategy).__name__,
)
def test_always_standing(strategy):
    assert analyzer.solve(GYMNASIUM, strategy=strategy).ev == Environment(lambda *_: 0).ev


def test_the_values_of_an_untrained_network():
    for values in (np.random.default_rng(1).normal(size=SHAPE), np.random.default_rng(1).random(SHAPE)):
        expected = Environment(lambda *state, values=values: int(values[state].argmax())).ev
        assert analyzer.grade(GYMNASIUM, values).ev == expected


def test_a_function_gets_what_the_environment_gives():
    seen, space = [], gymnasium.make("Blackjack-v1").observation_space
    analyzer.solve(GYMNASIUM, strategy=lambda total, up, ace: seen.append((total, up, ace)) or 0)
    analyzer.solve(GYMNASIUM, strategy=lambda observation: seen.append(observation) or 0)
    assert set(seen) == set(STATES)
    assert all(each in space and list(map(type, each)) == [int] * 3 for each in seen)


def tenths(total, up, ace):
    return (total * 3 + up + 5 * ace) % 11


def chances(state):
    return [(10 - tenths(*state)) / 10, tenths(*state) / 10]


MIXES = {
    "an array": lambda: as_array({state: chances(state) for state in STATES}),
    "a function": lambda: chances,
    "by name": lambda: {state: dict(zip(("stand", "hit"), chances(state), strict=True)) for state in STATES},
    "percentages": lambda: {state: [100 - 10 * tenths(*state), 10 * tenths(*state)] for state in STATES},
}


@pytest.mark.thorough
@pytest.mark.parametrize("form", MIXES)
@pytest.mark.parametrize("name", ["gymnasium", "gymnasium-natural"])
def test_probabilities_are_played_as_a_mix(form, name):
    expected = Environment(lambda *state: Fraction(tenths(*state), 10), natural=name != "gymnasium").ev
    solution = analyzer.solve(analyzer.game(name), strategy=MIXES[form]())
    assert solution.ev == expected == pickle.loads(pickle.dumps(solution)).ev
    assert sum(solution.distribution.values()) == 1


def test_a_mix_in_a_finite_shoe():
    counts = (2, 1, 0, 0, 3, 2, 0, 0, 2, 9)
    expected = Environment(lambda *state: Fraction(tenths(*state), 10), counts=counts).ev
    assert analyzer.solve(GYMNASIUM, Shoe.from_counts(counts), strategy=chances).ev == expected


def test_a_coin_toss_in_floats_and_as_logarithms():
    expected = Environment(lambda *_: Fraction(1, 2)).ev
    for table in (np.full(SHAPE, 0.5), np.log(np.full(SHAPE, 0.5))):
        assert analyzer.solve(GYMNASIUM, strategy=table, exact=False).ev == pytest.approx(expected, abs=1e-12)


def test_a_mixed_cell_costs_its_share(command, write):
    table = np.eye(2)[analyzer.q_table(GYMNASIUM).argmax(axis=-1)]
    table[20, 6, 0] = [0.75, 0.25]
    grade = analyzer.grade(GYMNASIUM, table)
    assert [(each.played, each.cost) for each in grade.mistakes] == [("S 75% H 25%", grade.optimal_ev - grade.ev)]
    (file,) = write(json.dumps({str(state): table[state].tolist() for state in STATES}))
    for line in ("grade gymnasium", "solve gymnasium --strategy"):
        assert f"{-100 * float(grade.ev):.4f}%" in command(line, file).out


@pytest.mark.parametrize(
    "call",
    [
        lambda mix: analyzer.simulate(GYMNASIUM, 10, strategy=mix),
        lambda mix: analyzer.hand(GYMNASIUM, player=16, dealer=10, strategy=mix),
        lambda mix: analyzer.solve_round(GYMNASIUM, [1, 1], strategy=mix),
        lambda mix: analyzer.solve(analyzer.game("blackjack"), strategy=mix),
        lambda mix: analyzer.solve_many(GYMNASIUM, [[4] * 13], strategy=analyzer.solve(GYMNASIUM, strategy=mix)),
    ],
)
def test_a_mix_is_refused_where_it_cannot_be_played(call):
    with pytest.raises(AnalyzerError, match=r"play a mix|by chance"):
        call({state: {"stand": 0.5, "hit": 0.5} for state in STATES})


def test_one_draw_of_a_random_function_is_not_taken_for_its_policy():
    with pytest.raises(ChartError, match=r"\[0.5, 0.5\]"):
        analyzer.solve(GYMNASIUM, strategy=lambda observation, draw=random.Random(1): draw.randrange(2))  # noqa: B008
