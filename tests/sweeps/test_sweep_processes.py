"""Sweeps in real processes, which are killed part of the way through."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress

import numpy as np
import psutil
import pytest

import analyzer
from tests.conftest import ANALYZER, EXAMPLES, wait_for

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
SHOES = np.random.default_rng(7).integers(9, 33, (600, 13))


@contextmanager
def running(*command, **settings):
    with subprocess.Popen(list(map(str, command)), **settings) as process:
        try:
            yield process
        finally:
            process.kill()


def rows_kept(journal):
    """The rows committed to a journal that nobody is writing. It reads a copy, since a sweep holds its journal locked.

    SQLite's rollback file is copied too: without it, rows that are only part of the way in would be counted.
    """
    with tempfile.TemporaryDirectory() as folder, suppress(sqlite3.OperationalError):
        for path in journal.parent.glob(f"{journal.name}*"):
            shutil.copy(path, folder)
        with closing(sqlite3.connect(f"{folder}/{journal.name}")) as copy:
            return copy.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


def wait_for_rows(sweep, journal, least):
    """The sweep is paused for each look, so that its files are copied as they were at one moment."""
    process = psutil.Process(sweep.pid)

    def has_enough():
        process.suspend()
        try:
            wait_for(lambda: process.status() == psutil.STATUS_STOPPED)
            return rows_kept(journal) >= least
        finally:
            process.resume()

    wait_for(has_enough)


@pytest.mark.thorough
def test_a_killed_sweep_on_two_cores_resumes_to_the_same_file(command, tmp_path):
    shoes, out, journal = tmp_path / "shoes.csv", tmp_path / "out.csv", tmp_path / "out.csv.progress"
    np.savetxt(shoes, SHOES, "%d", ",")
    out.write_text("earlier")
    line = ["sweep", "duel", "--shoes", shoes, "--jobs", "2", "-o", out]
    with running(*ANALYZER, *line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        wait_for_rows(process, journal, 30)
        process.kill()
        process.communicate(timeout=60)  # Its workers share the pipe, so this waits for them to go too.
    assert (process.returncode, out.read_text()) == (-signal.SIGKILL, "earlier")
    assert 30 <= (kept := rows_kept(journal)) < len(SHOES)
    assert "other rules" in command("", *line, "--rule", "qualifies_at=12").err
    resumed = subprocess.run([*ANALYZER, *line], capture_output=True, text=True, check=True)
    assert int(resumed.stderr.partition("Resuming: ")[2].split()[0]) == kept
    assert out.read_text() == command("sweep duel --format csv --shoes", shoes).out
    assert not journal.exists()


@pytest.mark.thorough
def test_ctrl_c_while_the_workers_start_prints_one_line():
    line = [*ANALYZER, "sweep", "duel", "--vary", "decks=1..9999", "--jobs", "2"]
    terminal = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with running(*line, stderr=subprocess.PIPE, text=True, **terminal) as process:
        wait_for(lambda: len(psutil.Process(process.pid).children()) >= 4)  # Two workers, and two trackers.
        time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
        said = [line for line in process.communicate(timeout=60)[1].splitlines() if "Compiling" not in line]
    assert (process.returncode, said) == (130, ["Interrupted."])


@pytest.mark.thorough
@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")
def test_a_cluster_that_loses_a_worker_gives_the_same_rows(tmp_path):
    quiet = {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", about := tmp_path / "scheduler.json"]
    dask = [sys.executable, "-m", "dask"]
    with ExitStack() as cluster:
        cluster.enter_context(running(*dask, "scheduler", "--port", "0", *local, **quiet))
        worker = [*dask, "worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path, *local]
        workers = [cluster.enter_context(running(*worker, **quiet)) for _ in range(2)]
        wait_for(lambda: about.exists() and about.read_text().endswith("}"))
        address = json.loads(about.read_text())["address"]
        with pytest.importorskip("distributed").Client(address) as client:
            client.wait_for_workers(2, timeout=60)

        def kill_a_worker(done, total):
            if done > total / 3:
                workers[0].kill()

        # A game file, which the workers can have only from the sweep itself.
        game = analyzer.game(shutil.copy(EXAMPLES / "red_dog.py", tmp_path))
        (tmp_path / "red_dog.py").unlink()
        rows = list(analyzer.sweep(game, shoes=SHOES, cluster=address, progress=kill_a_worker))
        assert [worker.poll() for worker in workers] == [-signal.SIGKILL, None]
    assert rows == list(analyzer.sweep(game, shoes=SHOES))
    assert all(row.bets for row in rows)
