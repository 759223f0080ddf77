"""The process that fills the cache on a first run: when it starts, what it makes, and that it never stays behind."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

import analyzer
from analyzer.engines.shoe.kernels.precompile import later_calls
from analyzer.engines.shoe.model import model_of
from analyzer.engines.shoe.replay import first_run
from analyzer.jit.compiler import signature_for
from tests.conftest import ANALYZER, thorough, wait_for

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores, and a way to give one up"
)
ASK = """
from analyzer.support.errors import on_the_command_line
from analyzer.jit.precompile import is_first_run
in_a_program = is_first_run("work")
with on_the_command_line():
    print(in_a_program, is_first_run("work"), is_first_run("work"))
"""


def answers(cache, first=""):
    settings = {**os.environ, "ANALYZER_CACHE": str(cache)}
    return subprocess.run([sys.executable, "-c", first + ASK], env=settings, capture_output=True, text=True).stdout


def test_only_the_first_command_with_a_cache_and_a_spare_core_works_ahead(tmp_path):
    (tmp_path / "file").touch()
    assert answers(tmp_path / "file/cache") == "False False False\n"
    assert answers(tmp_path, "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])") == (
        "False False False\n"
    )
    assert [answers(tmp_path), answers(tmp_path)] == ["False True False\n", "False False False\n"]


def test_the_kernels_are_compiled_ahead_for_the_types_that_they_are_given():
    game = analyzer.game("blackjack", max_hands=2)
    shoe, graph = analyzer.Shoe.decks(1), model_of(game).graph
    assert analyzer.chart(game, shoe).cells
    assert analyzer.solve(game, shoe).variance > 0
    for kernel, arguments in later_calls(graph.nodes, graph.polynomials).items():
        assert signature_for(kernel, *arguments) in kernel.signatures, kernel


def test_so_are_those_of_verify():
    game = analyzer.game("blackjack")
    simulation = analyzer.simulate(game, 300)
    analyzer.assert_consistent(game, [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()])
    for kernel, arguments in first_run.later_calls(model_of(game).graph.nodes).items():
        assert signature_for(kernel, *arguments) in kernel.signatures, kernel


@pytest.mark.parametrize("number", [signal.SIGINT, thorough(signal.SIGTERM)])
def test_an_interruption_stops_the_second_process_too(tmp_path, number):
    with subprocess.Popen(
        [*ANALYZER, "solve", "duel", "--bet", "2up"],
        env={**os.environ, "ANALYZER_CACHE": str(tmp_path)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        assert command.stderr.readline().startswith(b"Compiling")
        (second,) = psutil.Process(command.pid).children()
        command.send_signal(number)
        assert (command.stderr.read(), command.wait(), second.is_running()) == (b"Interrupted.\n", 128 + number, False)


def test_the_second_process_ends_when_the_first_is_killed():
    program = """
import functools, time
from analyzer.jit.precompile import precompile
precompile(functools.partial(time.sleep, 300))
print(flush=True)
input()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        (second,) = psutil.Process(first.pid).children()
        first.kill()

    def has_ended():
        try:
            return second.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(has_ended)


# It lets the second process finish, then does the same work, and prints how many files the cache has at each stage.
AHEAD_THEN_HERE = """
import analyzer, psutil
from analyzer.support.errors import on_the_command_line
from analyzer.support.cache import cache_folder
from analyzer.engines.shoe.kernels import precompile as later
from analyzer.engines.shoe.model import model_of
from analyzer.engines.shoe.replay import first_run
from analyzer.verification.diagnosis import other_rules

game = analyzer.game("duel")
graph, others = model_of(game).graph, [other for _, other in other_rules(game)]
count = lambda: print(*(len(list(cache_folder().glob(f"{name}/*"))) for name in ("kernels", "graphs")))
count()
with on_the_command_line():
    later.precompile_kernels(graph.nodes, graph.polynomials)
    first_run.precompile_for_verify(graph.nodes, others, "main")
psutil.wait_procs(psutil.Process().children())
count()
later._compile(graph.nodes, graph.polynomials)
first_run.prepare(graph.nodes, [(type(each), dict(each.rules)) for each in others], "main")
count()
"""


@pytest.mark.thorough
def test_what_is_made_ahead_is_not_made_again(tmp_path):
    settings = {**os.environ, "ANALYZER_CACHE": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", AHEAD_THEN_HERE], env=settings, capture_output=True, text=True)
    before, ahead, here = (list(map(int, line.split())) for line in run.stdout.splitlines())
    assert [more > fewer for more, fewer in zip(ahead, before, strict=True)] == [True, True]
    assert (here, run.stderr) == (ahead, "")
