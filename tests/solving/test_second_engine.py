"""The engine interface is enough: a second engine, which shares no code with the first, gives the same answers."""

import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType

import pytest

import analyzer
from analyzer import engines
from analyzer.engines.interface import Engine, Settlement, Solved
from analyzer.rules.roles import Roles
from tests.conftest import EXAMPLES, ROOT

PLAIN = "tests.oracles.plain_engine:PlainEngine"
THIRTEEN = f"{ROOT / 'tests/oracles/thirteen.py'} --shoe 0,2,3,3,2,3,2,0,0,1".replace("\\", "/")
WAR = (EXAMPLES / "war.py").as_posix()
GAME = analyzer.game(ROOT / "tests/oracles/thirteen.py")
SHOES = [[0, 0, 0, 3, 3, 3, 0, 0, 0, 2], [0, 0, 0, 0, 3, 3, 3, 0, 0, 2]]
LINES = [
    f"solve {THIRTEEN} --distribution",
    f"solve {WAR} --decks inf --rule main.surrender=-1/4",
    f"hand {THIRTEEN} --player '3 4' --dealer 5",
    f"hand {THIRTEEN} --player '2 3 4' --dealer 7",
    f"chart {THIRTEEN}",
    f"chart {WAR}",
    f"session {THIRTEEN} --rounds 12 --bankroll 5 --must-cover",
    f"session {WAR} --rounds 2000 --ruin 5%",
    f"report {THIRTEEN} --rounds 0",
    f"removal {WAR}",
    f"sweep {WAR} --vary decks=1,2",
]


def differences(first, second, path=""):
    """Fractions are text, and must be equal. Floats may differ by their rounding."""
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        return [found for key in first for found in differences(first[key], second[key], f"{path}.{key}")]
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        return [found for pair in zip(first, second, strict=True) for found in differences(*pair, path)]
    return [] if second == (pytest.approx(first, abs=1e-12) if isinstance(first, float) else first) else [path]


@pytest.fixture
def use_plain_engine(monkeypatch):
    return lambda: monkeypatch.setattr(engines, "ENGINES", [PLAIN])


@pytest.mark.parametrize("line", LINES, ids=lambda line: line.replace(ROOT.as_posix(), ""))
def test_both_engines_give_the_same_figures(document, use_plain_engine, line):
    usual = document(line)
    use_plain_engine()
    # The dealer's table comes from an optional part, and a report does without it.
    assert differences(usual, document(line)) == ([".dealer"] if line.startswith("report") else [])


@pytest.mark.thorough
def test_a_chart_is_graded_and_played_alike(command, document, use_plain_engine, tmp_path):
    assert document(f"chart {THIRTEEN}")["departures"], "The game should be one in which a chart is not perfect."
    command(f"chart {THIRTEEN} -o", chart := tmp_path / "chart.csv")
    chart.write_text(chart.read_text().replace(",H", ",S", 3))
    lines = [f"grade {THIRTEEN} {chart.as_posix()}", f"solve {THIRTEEN} --strategy {chart.as_posix()}"]
    usual = list(map(document, lines))
    use_plain_engine()
    assert usual[0]["mistakes"]
    assert differences(usual, list(map(document, lines))) == []


@pytest.mark.parametrize(
    ("line", "work"),
    [
        (f"simulate {WAR} --rounds 10", "deal rounds"),
        (f"vectors {WAR}", "deal rounds"),
        (f"explain {WAR}", "show how a value is derived"),
        (f"count {WAR} --tags hi-lo --left 100", "go by a count"),
    ],
    ids=lambda text: text.split()[0],
)
def test_what_an_engine_lacks_gets_the_one_refusal(command, use_plain_engine, line, work):
    use_plain_engine()
    status, _, message = command(line)
    assert (status, f"an engine that cannot {work}." in " ".join(message.split())) == (2, True)


@pytest.mark.thorough
def test_many_shoes_and_a_formula_in_a_payout_need_no_optional_part(use_plain_engine):
    def figures():
        base = analyzer.Shoe.from_counts(SHOES[0])
        rows = analyzer.sweep(GAME, base, vary={"main.win": [1, 2]}, shoes=SHOES)
        formula = analyzer.formula(GAME, base, variable="main.win")
        return [row.bets for row in rows], formula.expression, formula.payout

    exact, in_floats = figures(), analyzer.solve_many(GAME, SHOES)
    use_plain_engine()
    assert figures() == exact
    assert analyzer.solve_many(GAME, SHOES) == pytest.approx(in_floats, abs=1e-12)
    with pytest.raises(analyzer.ShoeError, match="Row 1 "):
        analyzer.solve_many(GAME, [SHOES[0], [4] * 9])


def test_a_fixed_strategy_gets_the_one_refusal(use_plain_engine):
    use_plain_engine()
    solution = analyzer.solve(GAME, analyzer.Shoe.from_counts(SHOES[0]))
    with pytest.raises(analyzer.StudyError, match="an engine that cannot"):
        analyzer.solve_many(GAME, SHOES, strategy=solution)


@pytest.mark.thorough
def test_no_feature_loads_the_shoe_engine_for_itself(tmp_path):
    lines = [*LINES, f"report {WAR}", *(f"chart {THIRTEEN} -o chart.{kind}" for kind in ("html", "md"))]
    script = f"""
import shlex, sys
from analyzer import engines
from analyzer.cli.main import run

engines.ENGINES[:] = [{PLAIN!r}]
assert not any([run(shlex.split(line)) for line in {lines!r}])
assert not [name for name in sys.modules if name.startswith(("analyzer.engines.shoe", "numba"))]
"""
    setup = f"import sys; sys.path.insert(0, {str(ROOT)!r})"
    done = subprocess.run([sys.executable, "-c", setup + script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_an_engine_may_take_rules_that_are_not_steps_of_the_shoe_engine(monkeypatch):
    """The least that an engine can be: one that values a rule sheet of its own kind, and has only `settlements`."""
    monkeypatch.setattr(engines, "ENGINES", [f"{__name__}:AceEngine", *engines.ENGINES])
    assert analyzer.solve(AceWins(), bet="ace").ev == Fraction(11 - 12, 13)
    assert analyzer.session(AceWins(), 2, bet="ace").behind == Fraction(12, 13) ** 2
    assert analyzer.solve(AceWins(), bet="push").ev == 0
    assert type(engines.engine_for(AceWins(), "push")).__name__ == "ShoeEngine"


@dataclass(frozen=True)
class OneCard(analyzer.Step):
    wins_on: int


class AceWins(analyzer.Game):
    decks = 1
    ace_pays = analyzer.Amount(11, "What an ace pays")

    def bets(self):
        push = analyzer.Deal("player", lambda card: analyzer.Pay("push"))
        return [
            analyzer.Bet("ace", "Ace", OneCard(wins_on=1), {"win": self.ace_pays, "lose": -1}),
            analyzer.Bet("push", "Push", push, {"push": 0}),
        ]


class AceEngine(Engine):
    roles, seats, decisions, extremes = Roles(), ("player",), MappingProxyType({}), None

    @classmethod
    def takes(cls, bet):
        return isinstance(bet.start, OneCard)

    def solve(self, shoe, *, exact, policy=None):
        return AceSolved(self, shoe, policy, exact=exact)

    def advise(self, shoe, hand):
        raise self.cannot("advise")


class AceSolved(Solved):
    @property
    def settlements(self):
        bet = self.engine.bet
        wins = Fraction(self.shoe.counts(bet.partition)[bet.start.wins_on - 1], self.shoe.size)
        chances = {"win": wins, "lose": 1 - wins}
        return [Settlement(((line, 1),), 1, Fraction(bet.paytable[line]), chance) for line, chance in chances.items()]
