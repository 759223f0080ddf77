"""A rule that never returns is stopped, wherever it runs, and one that waits in a debugger is not."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from analyzer import Bet, Deal, Game, GameError, solve
from tests.conftest import thorough

# It is paused for four times its patience.
PAUSED = """
import threading
from analyzer import Bet, Deal, Game, Pay, solve
from analyzer.rules import user_code

def rule(card):
    if card.value == 1:
        breakpoint()
    return Pay("win")

class Paused(Game):
    def bets(self):
        return [Bet("main", "Main", Deal("player", rule), {"win": 1})]

def work():
    solve(Paused())
    print("solved")

user_code.MOST_SECONDS_IN_A_RULE = 0.5
"""


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr("analyzer.rules.user_code.MOST_SECONDS_IN_A_RULE", 0.5)


def spin(card):
    while True:
        pass


def spin_on_one_line(card):
    while True: pass  # fmt: skip  # noqa: E701


def doze(card):
    while True:
        try:  # noqa: SIM105
            time.sleep(0.01)
        except Exception:
            pass


def solved(rule):
    class OneRule(Game):
        def bets(self):
            return [Bet("main", "Main", Deal("player", rule), {"win": 1})]

    return solve(OneRule())


@pytest.mark.thorough
@pytest.mark.parametrize("rule", [spin, thorough(spin_on_one_line), thorough(doze)])
def test_an_endless_rule_is_stopped_in_any_thread(rule):
    with pytest.raises(GameError, match=r"of test_watchdog.py\) does not return"):
        solved(rule)
    with ThreadPoolExecutor(1) as thread:
        assert "of test_watchdog.py) does not return" in str(thread.submit(solved, rule).exception())
        assert thread.submit(sys.gettrace).result() is None


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGALRM")
@pytest.mark.parametrize("handler", [thorough(signal.SIG_DFL), print])
def test_a_programs_own_alarm_is_left_as_it_was(handler):
    before = signal.signal(signal.SIGALRM, handler)
    signal.alarm(1000)
    try:
        with pytest.raises(GameError, match="does not return"):
            solved(spin)
        assert signal.getsignal(signal.SIGALRM) == handler
    finally:
        left = signal.alarm(0)
        signal.signal(signal.SIGALRM, before)
    assert left > 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGALRM")
def test_ctrl_c_as_the_watch_begins_leaves_no_alarm(monkeypatch):
    set_timer = signal.setitimer

    def interrupted(*arguments):
        monkeypatch.setattr(signal, "setitimer", set_timer)
        set_timer(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(signal, "setitimer", interrupted)
    with pytest.raises(KeyboardInterrupt):
        solved(spin)
    assert (signal.getitimer(signal.ITIMER_REAL), signal.getsignal(signal.SIGALRM)) == ((0, 0), signal.SIG_DFL)


@pytest.mark.thorough
@pytest.mark.parametrize("start", ["work()", "threading.Thread(target=work).start()"])
def test_a_rule_may_wait_in_the_debugger(start):
    commands = "[__import__('time').sleep(0.01) for _ in range(200)] and None\n" + "continue\n" * 2
    run = subprocess.run([sys.executable, "-c", PAUSED + start], input=commands, capture_output=True, text=True)
    assert ("solved" in run.stdout, "Stuck" in run.stdout, run.stderr) == (True, False, "")
