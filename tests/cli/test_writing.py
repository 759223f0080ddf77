"""No command loses a file, and none finds out only after its work that it cannot write."""

import contextlib
import os
import shutil
import signal
import subprocess

import pytest

import analyzer
from analyzer import OutputError
from analyzer.cli.commands import cli
from tests.conftest import ANALYZER, thorough, wait_for

NEEDS = {"grade": "mine.csv", "simulate": "--rounds 5", "verify": "log.csv", "sweep": "--vary decks=1,2"}


@pytest.fixture(scope="module")
def chart_and_log(tmp_path_factory):
    folder, game = tmp_path_factory.mktemp("inputs"), analyzer.game("plain-21")
    with contextlib.chdir(folder):
        analyzer.save(analyzer.chart(game), "mine.csv")
        analyzer.read_chart(game, "mine.csv", save_layout="mine.toml")
        analyzer.save_log(analyzer.simulate(game, 50), "log.csv")
    return folder


@pytest.fixture(autouse=True)
def _among_some_files(chart_and_log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(chart_and_log, tmp_path, dirs_exist_ok=True)
    (tmp_path / "table.toml").write_text('game = "plain-21"')
    (tmp_path / "shoes.csv").write_text("4,4,4,4,4,4,4,4,4,16\n")
    (tmp_path / "link.csv").hardlink_to(tmp_path / "mine.csv")
    (tmp_path / "locked.csv").write_text("keep")
    (tmp_path / "locked.csv").chmod(0o444)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    yield
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("grade plain-21 --save-layout log.csv mine.csv", "not a layout"),
        ("grade plain-21 --save-layout table.toml shoes.csv", "not a layout"),
        ("verify plain-21 log.csv --save-layout mine.csv", "not a layout"),
        ("solve plain-21 --strategy mine.toml -o mine.csv", "also being read"),
        ("solve plain-21 --strategy mine.toml -o mine.toml --format json", "also being read"),
        ("solve plain-21 --strategy mine.csv -o link.csv", "also being read"),
        ("report plain-21 --poor-strategy mine.toml -o mine.csv", "also being read"),
        ("solve table.toml -o table.toml --format text", "also being read"),
        ("sweep plain-21 --shoes shoes.csv -o shoes.csv", "also being read"),
        ("sweep plain-21 --shoes shoes.csv --journal locked.csv", "write-protected"),
        ("grade plain-21 mine.csv --save-layout new.csv -o new.csv", "both name"),
        ("sweep plain-21 --vary decks=1,2 --journal new.csv -o new.csv", "both name"),
    ],
)
def test_an_input_is_never_written_over(command, line, cause):
    status, _, err = command(line)
    assert (status, cause in err) == (2, True), err


def test_a_layout_takes_the_place_of_a_layout(command):
    assert command("grade plain-21 mine.csv --layout mine.toml --save-layout mine.toml").status == 0


@pytest.mark.thorough
def test_standard_input_is_not_written_over(tmp_path):
    with (tmp_path / "log.csv").open() as log:
        done = subprocess.run([*ANALYZER, "verify", "plain-21", "-o", "log.csv"], stdin=log, capture_output=True)
    assert (done.returncode, b"also being read" in done.stderr) == (2, True)


@pytest.mark.parametrize("name", cli.commands)
@pytest.mark.parametrize(("path", "cause"), [("locked.csv", "write-protected"), ("no/such.csv", "cannot be written")])
def test_every_command_checks_its_path_before_the_work(command, name, path, cause):
    """A shoe of no decks would be refused as soon as the work began."""
    status, _, err = command(f"{name} plain-21 {NEEDS.get(name, '')} --decks 0 -o {path}")
    assert (status, cause in err) == (2, True), err


def test_the_library_has_the_same_guard():
    game = analyzer.game("plain-21")
    with pytest.raises(OutputError, match="write-protected"):
        analyzer.save(game, "locked.csv")
    with pytest.raises(OutputError, match="write-protected"):
        analyzer.save_log(analyzer.simulate(game, 5), "locked.csv")
    with pytest.raises(OutputError, match="not a layout"):
        analyzer.grade(game, "mine.csv", save_layout="log.csv")


@pytest.mark.parametrize(
    ("call", "path"),
    [
        ("save(grade(GAME, 'mine.toml'), 'link.csv')", "link.csv"),
        ("save(solve(GAME, strategy=read_chart(GAME, 'mine.csv')), 'mine.csv')", "mine.csv"),
        thorough("save(verify(GAME, 'log.csv'), 'log.csv')", "log.csv"),
        ("save(sweep(GAME, shoes='shoes.csv'), 'shoes.csv')", "shoes.csv"),
        ("save(solve(game('table.toml')), 'table.toml', 'text')", "table.toml"),
        ("save_log(simulate(GAME, 3, strategy='mine.csv'), 'mine.csv')", "mine.csv"),
    ],
)
def test_a_result_is_not_saved_over_a_file_that_it_came_from(call, path):
    names = {name: getattr(analyzer, name) for name in analyzer.__all__} | {"GAME": analyzer.game("plain-21")}
    with pytest.raises(OutputError, match=f"{path} is also being read"):
        eval(call, names)


@pytest.mark.thorough
@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGHUP")
def test_a_closed_terminal_leaves_no_draft(tmp_path):
    line = [*ANALYZER, "simulate", "plain-21", "--rounds", "1e9", "-o", "log.csv"]
    # Under nohup the command would inherit the order to ignore the signal, and would never end.
    with subprocess.Popen(line, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as process:
        wait_for(lambda: any(path.stat().st_size for path in tmp_path.glob(".*.part") if path.exists()))
        for _ in range(2):  # The shell sends one, and then the system.
            process.send_signal(signal.SIGHUP)
    assert process.returncode == 128 + signal.SIGHUP
