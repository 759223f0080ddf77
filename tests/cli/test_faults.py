"""Whatever goes wrong around a command, it gives the right answer or one plain message, and spoils no file."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ANALYZER, ROOT, thorough, wait_for

TWO_UP = [*ANALYZER, "solve", "duel", "--bet", "2up", "--format", "json"]
ENDLESS = [*ANALYZER, "simulate", "baccarat", "--rounds", "1000000000"]
# A program with one small kernel, so that the cache can be tried without compiling the engine each time.
DOUBLER = """
from analyzer.jit.compiler import kernel
twice = kernel(lambda number: 2 * number)
print(twice(21), twice(0.25))
"""


def start(arguments, **settings):
    environment = {**os.environ, **{name: str(settings.pop(name)) for name in list(settings) if name.isupper()}}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(arguments, env=environment, encoding="latin-1", **streams | settings)


def finish(process):
    out, err = process.communicate(timeout=200)
    return process.returncode, out, [line for line in err.splitlines() if not line.startswith("Compiling")]


def compiles(cache, **settings):
    out, err = start([sys.executable, "-c", DOUBLER], ANALYZER_CACHE=cache, **settings).communicate()
    assert out == "42 0.5\n"
    return "Compiling" in err


@pytest.mark.thorough
def test_a_kernel_is_kept_until_its_file_or_its_code_is_altered(tmp_path):
    assert [compiles(tmp_path), compiles(tmp_path)] == [True, False]
    first, second = (tmp_path / "kernels").iterdir()
    content = bytearray(first.read_bytes())
    second.write_bytes(content)
    content[len(content) // 3] ^= 1
    first.write_bytes(content)
    assert compiles(tmp_path)
    assert content != first.read_bytes() != second.read_bytes()

    shutil.copytree(ROOT / "analyzer", tmp_path / "analyzer")
    with (tmp_path / "analyzer/engines/kernels/logged.py").open("a") as file:
        file.write("# Another version.\n")
    assert compiles(tmp_path, cwd=tmp_path)


@pytest.mark.thorough
def test_two_first_runs_at_once(tmp_path):
    runs = [start([sys.executable, "-c", DOUBLER], ANALYZER_CACHE=tmp_path) for _ in range(2)]
    assert list(map(finish, runs)) == [(0, "42 0.5\n", [])] * 2
    assert not compiles(tmp_path)


@pytest.mark.thorough
def test_a_cache_that_cannot_be_written_is_named_once(tmp_path):
    (tmp_path / "file").touch()
    status, out, (notice,) = finish(start([sys.executable, "-c", DOUBLER], ANALYZER_CACHE=tmp_path / "file/cache"))
    assert (status, out, "ANALYZER_CACHE" in notice) == (0, "42 0.5\n", True)


@pytest.mark.parametrize("number", [signal.SIGINT, thorough(signal.SIGTERM)])
def test_an_interruption_leaves_the_earlier_file_alone(tmp_path, number):
    (log := tmp_path / "log.csv").write_text("earlier")
    process = start([*ENDLESS, "-o", log], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: len(list(tmp_path.iterdir())) > 1)
    process.send_signal(number)
    assert finish(process) == (128 + number, "", ["Interrupted."])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.thorough
def test_an_interruption_while_compiling(tmp_path):
    process = start(TWO_UP, ANALYZER_CACHE=tmp_path)
    assert process.stderr.readline().startswith("Compiling")
    process.terminate()
    assert finish(process) == (143, "", ["Interrupted."])


@pytest.mark.thorough
def test_a_closed_pipe_is_no_fault_and_needs_no_message():
    with start(ENDLESS, stderr=subprocess.STDOUT) as process:
        while not process.stdout.readline().startswith("round,"):
            assert process.poll() is None
        process.stdout.close()
        assert process.wait(100) == 141


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_standard_output():
    with Path("/dev/full").open("w") as full:
        status, _, err = finish(start([*ANALYZER, "games"], stdout=full))
    assert (status, err) == (2, ["Error: The output cannot be written: No space left on device."])


@pytest.mark.parametrize("name", ["rules.md", thorough("rules.xlsx"), thorough("rules.pdf")])
def test_a_disk_that_fills_leaves_the_earlier_file_alone(tmp_path, name):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    (path := tmp_path / name).write_text("earlier")
    process = start([*ANALYZER, "games", "blackjack", "-o", path], preexec_fn=fill, PYTHONDONTWRITEBYTECODE=1)
    status, _, (message,) = finish(process)
    assert (status, f"{name} cannot be written" in message) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.thorough
def test_a_terminal_that_is_not_utf_8(tmp_path):
    (table := tmp_path / "table.toml").write_text('game = "duel"\ntitle = "St\u016fl \u2660"', "utf-8")
    status, out, _ = finish(start([*ANALYZER, "games", table], PYTHONIOENCODING="ascii"))
    assert (status, out.startswith("St?l ?"), out.isascii()) == (0, True, True)
    _, out, _ = finish(start([*ANALYZER, "games", table, "--format", "json"], PYTHONIOENCODING="ascii"))
    assert json.loads(out.encode("latin-1"))["title"] == "St\u016fl \u2660"
