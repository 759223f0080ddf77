import gc
import importlib.util
import io
import json
import shlex
import sys
import time
from collections import namedtuple
from fractions import Fraction
from functools import partial
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from analyzer import Shoe
from analyzer.cli.main import run
from analyzer.games.poker.kit import Poker

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "docs" / "examples"
ANALYZER = [sys.executable, "-m", "analyzer"]
Result = namedtuple("Result", "status out err")
thorough = partial(pytest.param, marks=pytest.mark.thorough)

gc.set_threshold(500_000)  # As the command does.

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped, as CI does")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    has_quick_case = set()
    for item in items:
        if item.get_closest_marker("one_quick_case") and not item.get_closest_marker("thorough"):
            if item.function in has_quick_case:
                item.add_marker("thorough")
            has_quick_case.add(item.function)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def command(capsys):
    def call(line, *more):
        status = run([*shlex.split(line), *map(str, more)])
        return Result(status, *capsys.readouterr())

    return call


@pytest.fixture
def document(command):
    def call(line, *more):
        result = command(line, *more, "--format", "json")
        assert result.status == 0, result.err
        return json.loads(result.out)

    return call


def marks_for(game):
    """The larger games, and the presets that repeat another's bets, are left to the thorough tests."""
    is_slow = game.name in ("spanish-21", "free-bet", "double-exposure", "diamond_21", "pontoon-prague")
    is_slow |= isinstance(game, Poker) and game.name != "three-card-poker"
    return [pytest.mark.thorough] if is_slow or game.name.startswith("baccarat-") else []


def exactly(number):
    return Fraction(number["fraction"])


def shoe_of(cards):
    return Shoe.from_counts([list(cards).count(value) for value in range(1, 11)])


@st.composite
def damaged(draw, texts, marks):
    """A text with a few stretches replaced by some of `marks`."""
    text = draw(texts)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.text(marks, max_size=4)) + text[at + draw(st.integers(0, 30)) :]
    return text


def workbook(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(out)
    return out.getvalue()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def example(name):
    spec = importlib.util.spec_from_file_location(name, EXAMPLES / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
