"""Past a limit, the refusal names it."""

import os
import resource
import subprocess

import pytest

from tests.conftest import ANALYZER

SUITED_CARDS = """
from analyzer import Bet, Choose, Deal, Game, Kinds, Pay, Situation

def draw(left, card):
    if left:
        return Deal("player", draw, left - 1)
    return Choose(Situation("a", "b", card.suit), {card.suit: Pay("win", card.rank)})

class Large(Game):
    def bets(self):
        return [Bet("main", "Main", Deal("player", draw, 5), {"win": 1}, Kinds.CARDS)]
"""
FILES = {
    "long.csv": lambda: "net\n" + "1" * 1_000_001,
    "broad.csv": lambda: ("x," * 1_000 + "\n") * 50,
    "wide.csv": lambda: ("x," * 100_000 + "\n") * 50,
    "words.csv": lambda: "H,H\n" * 1_000_000,
    "deep.jsonl": lambda: ('{"net":' + "[" * 700 + "1" + "]" * 700 + "}\n") * 20,
    "deep.json": lambda: '[{"net":\n' + "[" * 100_000,
    "deep.toml": lambda: "a = " + "[" * 50_000,
}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve duel --decks 100001", "100,000"),
        ("session duel --rounds 1000001", "1,000,000"),
        ("explain baccarat --depth 13", "from 1 to 12"),
        ("sweep duel --vary decks=1..999999999", "100,000 tables"),
        ("verify duel long.csv", "1,000,000 characters"),
        ("verify duel wide.csv", "1,000 columns"),
        ("verify duel deep.jsonl", "20 deep"),
        ("verify duel deep.json", "20 deep"),
        ("sweep duel --shoes wide.csv", "1,000 columns"),
        ("sweep duel --shoes words.csv", "holds no shoes"),
        ("grade duel wide.csv", "20,000 characters"),
        ("grade duel broad.csv", "200 columns"),
        ("grade duel words.csv", "100,000 lines"),
        ("grade duel deep.json", "20 deep"),
        ("solve deep.toml", "20 deep"),
    ],
)
def test_a_refusal(command, tmp_path, monkeypatch, line, message):
    monkeypatch.chdir(tmp_path)
    for name in FILES.keys() & line.split():
        (tmp_path / name).write_text(FILES[name]())
    status, out, err = command(line)
    assert (status, out, message in err) == (2, "", True)


@pytest.mark.thorough
def test_a_game_too_large_is_refused_before_it_fills_the_memory(tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    (path := tmp_path / "large.py").write_text(SUITED_CARDS)
    one_thread = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # Each would reserve memory of its own.
    run = subprocess.run([*ANALYZER, "solve", path], capture_output=True, text=True, preexec_fn=cap, env=one_thread)
    assert (run.returncode, "10,000,000 edges, at a card to player" in run.stderr) == (2, True)
