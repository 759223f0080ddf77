"""The library writes a simulation's log, and its summary, as the command does."""

import csv
import gzip

import pytest

import analyzer
from analyzer import OutputError


@pytest.fixture
def simulation():
    return analyzer.simulate(analyzer.game("baccarat"), 50, seed=3)


@pytest.mark.parametrize("name", ["log.csv", "log.jsonl", "log.csv.gz", "log.jsonl.gz", "log"])
def test_the_log_is_the_commands(command, simulation, tmp_path, name):
    analyzer.save_log(simulation, ours := tmp_path / name)
    command("simulate baccarat --rounds 50 --seed 3 -o", theirs := tmp_path / f"their-{name}")
    assert ours.read_bytes() == theirs.read_bytes()


def test_the_log_has_every_round(simulation, tmp_path):
    analyzer.save_log(simulation, path := tmp_path / "log.gz", "csv")
    rows = list(csv.DictReader(gzip.decompress(path.read_bytes()).decode().splitlines()))
    assert [int(row["round"]) for row in rows] == list(range(1, 51))


def test_save_gives_the_summary_and_points_to_the_log(command, simulation, tmp_path):
    analyzer.save(simulation, path := tmp_path / "summary.csv")
    assert path.read_text() == command("simulate baccarat --rounds 50 --seed 3 --summary --format csv").out
    with pytest.raises(OutputError, match="use save_log"):
        analyzer.save(simulation, tmp_path / "log.jsonl")
    with pytest.raises(OutputError, match="A Solution has no log"):
        analyzer.save_log(simulation.solution, path)
