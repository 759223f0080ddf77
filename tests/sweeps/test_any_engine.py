"""Sweeps, and formulas in a payout, need no optional part of an engine."""

import pytest

import analyzer
from analyzer import ShoeError, StudyError, engines
from tests.conftest import ROOT

THIRTEEN = analyzer.game(ROOT / "tests/oracles/thirteen.py")
SHOES = [[0, 0, 0, 3, 3, 3, 0, 0, 0, 2], [0, 0, 0, 0, 3, 3, 3, 0, 0, 2]]


@pytest.fixture
def use_plain_engine(monkeypatch):
    return lambda: monkeypatch.setattr(engines, "ENGINES", ["tests.oracles.plain_engine:PlainEngine"])


def test_both_engines_give_the_same_figures(use_plain_engine):
    def figures():
        base = analyzer.Shoe.from_counts(SHOES[0])
        rows = analyzer.sweep(THIRTEEN, base, vary={"main.win": [1, 2]}, shoes=SHOES)
        formula = analyzer.formula(THIRTEEN, base, variable="main.win")
        return [row.bets for row in rows], formula.expression, formula.payout

    exact, in_floats = figures(), analyzer.solve_many(THIRTEEN, SHOES)
    use_plain_engine()
    assert figures() == exact
    assert analyzer.solve_many(THIRTEEN, SHOES) == pytest.approx(in_floats, abs=1e-12)
    with pytest.raises(ShoeError, match="Row 1 "):
        analyzer.solve_many(THIRTEEN, [SHOES[0], [4] * 9])


def test_a_fixed_strategy_gets_the_one_refusal(use_plain_engine):
    use_plain_engine()
    solution = analyzer.solve(THIRTEEN, analyzer.Shoe.from_counts(SHOES[0]))
    with pytest.raises(StudyError, match="an engine that cannot"):
        analyzer.solve_many(THIRTEEN, SHOES, strategy=solution)
