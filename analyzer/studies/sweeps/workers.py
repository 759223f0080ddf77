"""Spreading work over this machine's cores, or over a dask cluster, through joblib."""

import logging
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from itertools import islice
from multiprocessing import resource_tracker
from typing import Any, NamedTuple

from analyzer.errors import AnalyzerError, StudyError, argument
from analyzer.progress import notices

_SECONDS_TO_CONNECT = 10
#: Tasks go out in waves of this many for each worker, which bounds the memory and costs about 1% in waiting.
_TASKS_IN_A_WAVE = 48


def _how_to_resume() -> str:
    again = argument("journal=, the same call", "-o or --journal, the same command")
    return f"With {again} goes on from where this one stopped."


class Workers(NamedTuple):
    cores: int
    #: Applies a function to each task, and gives the results in any order.
    each: Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@contextmanager
def workers(jobs: int, cluster: str | None) -> Iterator[Workers]:
    if jobs == 1 and cluster is None:
        yield Workers(1, map)
        return
    import joblib

    with ExitStack() as closing:
        closing.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="joblib")  # It warns of the tasks that an interruption cancels.
        if cluster is None:
            cores = joblib.effective_n_jobs(jobs)
            closing.enter_context(joblib.parallel_config("loky", initializer=_serve, initargs=(os.getpid(),)))
        else:
            cores = _join(cluster, closing)
        parallel = closing.enter_context(joblib.Parallel(max(cores, 2), return_as="generator_unordered", batch_size=1))

        def each(function: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
            tasks = iter(tasks)
            while wave := list(islice(tasks, _TASKS_IN_A_WAVE * cores)):
                with _failures_named(cluster):
                    with _ctrl_c_held():
                        results = parallel(map(joblib.delayed(function), wave))
                    yield from results

        yield Workers(cores, each)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Workers that start meanwhile inherit the hold, and so print nothing if Ctrl-C comes before they are ready."""
    with ExitStack() as closing:
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # Starting it would lift the hold.
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            closing.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


@contextmanager
def _failures_named(cluster: str | None) -> Iterator[None]:
    try:
        yield
    except AnalyzerError:
        raise
    except BrokenExecutor:
        raise StudyError(
            f"A worker process died, perhaps for lack of memory. Give fewer {argument('jobs')}. {_how_to_resume()}"
        ) from None
    except Exception as error:
        if cluster is None:
            raise
        raise StudyError(
            f"The cluster at {cluster} failed ({type(error).__name__}: {' '.join(str(error).split())[:200]}). Check "
            f"that it is running, with analyzer installed beside its scheduler and every worker. {_how_to_resume()}"
        ) from None


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive one that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    notices.setLevel(logging.ERROR)  # The parent has given them.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Elsewhere a launcher may stand between the two.
        threading.Thread(target=watch, daemon=True).start()


def _join(address: str, closing: ExitStack) -> int:
    """Make the cluster joblib's backend, and count its threads."""
    import joblib

    try:
        import distributed
    except ImportError:
        raise StudyError(
            f"{argument('cluster')} needs dask.distributed. In analyzer's folder, run: pip install '.[cluster]'"
        ) from None
    log = logging.getLogger("distributed")
    closing.callback(log.setLevel, log.level)
    log.setLevel(logging.CRITICAL)
    try:
        if not address.strip():  # dask would take that for a request to start one.
            raise ValueError
        client = closing.enter_context(distributed.Client(address.strip(), timeout=_SECONDS_TO_CONNECT))
    except (OSError, ValueError):
        raise StudyError(f"No scheduler answers at '{address}'. Give its address, like tcp://HOST:8786.") from None
    try:
        client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
    except OSError:
        raise StudyError(f"The cluster at {address} has no workers. Start one: dask worker {address}") from None
    closing.enter_context(joblib.parallel_config("dask", client=client))
    return max(1, sum(client.nthreads().values()))
