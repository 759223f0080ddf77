"""Sweeps on clusters that go wrong. Each is started here, on loopback."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from itertools import repeat

import pytest

import analyzer
from analyzer import StudyError
from tests.conftest import ANALYZER, EXAMPLES, wait_for
from tests.sweeps.test_sweep_processes import rows_kept, wait_for_rows

distributed = pytest.importorskip("distributed")
pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning"),
]
RED_DOG = EXAMPLES / "red_dog.py"
DECKS = {"decks": range(1, 41)}
LACKS_ANALYZER = "import sys; sys.modules['analyzer'] = None"
OTHER_VERSION = "from analyzer.sweeps import work; work.code_digest = lambda *_: 'other'"
DIES_AT_ROW_30 = """
import os
from analyzer.sweeps import work
work._solve_chunk = lambda chunk, solve=work._solve_chunk: os._exit(1) if chunk.rows[0][0] == 30 else solve(chunk)
"""


@pytest.fixture
def small_cluster():
    """One thread of this process."""
    settings = {"processes": False, "host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **settings) as cluster:
        yield cluster


def test_a_cluster_of_one_thread_does_the_work(small_cluster):
    game = analyzer.game(RED_DOG)
    rows = list(analyzer.sweep(game, vary={"decks": [1, 2, 3]}, cluster=small_cluster.scheduler_address))
    assert small_cluster.workers[0].state.executed_count >= 3
    assert rows == list(analyzer.sweep(game, vary={"decks": [1, 2, 3]}))


@pytest.mark.thorough
def test_an_adaptive_cluster_that_has_no_workers_yet(small_cluster):
    small_cluster.scale(0)
    wait_for(lambda: not small_cluster.scheduler.workers)
    small_cluster.adapt(minimum=0, maximum=1, interval="50ms")
    game, vary = analyzer.game(RED_DOG), {"decks": [1, 2, 3]}
    rows = list(analyzer.sweep(game, vary=vary, cluster=small_cluster.scheduler_address))
    assert rows == list(analyzer.sweep(game, vary=vary))


@pytest.mark.thorough
def test_a_cluster_that_loses_its_last_worker(small_cluster, monkeypatch, tmp_path):
    monkeypatch.setattr("analyzer.sweeps.cluster.MOST_SECONDS_FOR_A_CLUSTER", 2)
    game, address, journal = analyzer.game(RED_DOG), small_cluster.scheduler_address, tmp_path / "journal"

    def close_the_worker(done, _):
        if done >= 10:
            small_cluster.scale(0)
            wait_for(lambda: not small_cluster.scheduler.workers)

    with pytest.raises(StudyError, match="has lost all its workers"):
        analyzer.sweep(game, vary=DECKS, cluster=address, journal=journal, progress=close_the_worker)
    assert rows_kept(journal) >= 10


def test_a_result_whose_worker_goes_just_as_it_arrives(small_cluster, monkeypatch):
    from analyzer.sweeps.cluster import connected

    losses, fetch = iter([True] * 2), distributed.Future._result

    async def fetch_and_lose(future, raiseit=True):
        result = await fetch(future, raiseit)
        if next(losses, False):
            future._state.lose()
        return result

    monkeypatch.setattr(distributed.Future, "_result", fetch_and_lose)
    with connected(small_cluster.scheduler_address) as cluster:
        assert sorted(cluster.each(list, ["a", "bc", "def"])) == [["a"], ["b", "c"], ["d", "e", "f"]]
        losses = repeat(True)
        with pytest.raises(StudyError, match="failed"):
            list(cluster.each(list, ["a"]))


def test_a_task_whose_traceback_is_too_deep_to_pickle(small_cluster):
    from analyzer.sweeps.cluster import connected

    def endless(task):
        return endless(task)

    with connected(small_cluster.scheduler_address) as cluster, pytest.raises(StudyError, match="RecursionError"):
        list(cluster.each(endless, [1]))


class Processes(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.about = folder, folder / "scheduler.json"

    def start(self, *line, **settings):
        process = self.enter_context(subprocess.Popen(line, cwd=self.folder, start_new_session=True, **settings))
        self.callback(self._kill, process)
        return process

    @staticmethod
    def _kill(process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    def dask(self, *line):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return self.start(
            sys.executable, "-m", "dask", *line, *local, "--scheduler-file", self.about, stderr=subprocess.DEVNULL
        )

    def worker(self, preload=""):
        (script := self.folder / "preload.py").write_text(preload)
        self.dask("worker", "--nthreads", "1", "--local-directory", self.folder, "--preload", script)

    def sweep(self, decks):
        wait_for(lambda: self.about.exists() and self.about.read_text().endswith("}"))
        address = json.loads(self.about.read_text())["address"]
        line = ["sweep", RED_DOG, "--vary", f"decks=1..{decks}", "--cluster", address, "-o", "out.csv"]
        return self.start(*ANALYZER, *line, stderr=subprocess.PIPE, text=True)


def only_message(sweep):
    (message,) = (line for line in sweep.communicate(timeout=200)[1].splitlines() if "Compiling" not in line)
    assert sweep.returncode == 2
    return message


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("preload", "message", "least_kept"),
    [
        pytest.param(None, "has no workers", 0, id="none"),
        pytest.param(LACKS_ANALYZER, "cannot load analyzer", 0, id="lacking"),
        pytest.param(OTHER_VERSION, "another version", 0, id="other"),
        pytest.param(DIES_AT_ROW_30, "loses every worker", 20, id="dying"),
    ],
)
def test_a_bad_worker(tmp_path, preload, message, least_kept):
    with Processes(tmp_path) as processes:
        processes.dask("scheduler", "--port", "0")
        if preload is not None:
            processes.worker(preload)
        assert message in only_message(processes.sweep(40))
    assert rows_kept(tmp_path / "out.csv.progress") >= least_kept


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["SIGKILL", "SIGSTOP"])
def test_a_scheduler_that_dies_or_falls_silent(tmp_path, name):
    with Processes(tmp_path) as processes:
        scheduler = processes.dask("scheduler", "--port", "0")
        processes.worker()
        sweep = processes.sweep(50_000)
        wait_for_rows(sweep, tmp_path / "out.csv.progress", 1)
        scheduler.send_signal(getattr(signal, name))
        assert "has lost its scheduler" in only_message(sweep)
    assert rows_kept(tmp_path / "out.csv.progress") > 0
