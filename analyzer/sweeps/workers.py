"""Spreading work over this machine's cores, through joblib, or over a cluster."""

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

from analyzer.support.errors import StudyError, argument
from analyzer.support.progress import notices
from analyzer.sweeps.cluster import connected
from analyzer.sweeps.work import how_to_resume

#: Tasks go out in waves of this many for each worker, which bounds the memory and costs about 1% in waiting.
_TASKS_IN_A_WAVE = 48


class Workers(NamedTuple):
    cores: int
    #: Applies a function to each task, and gives the results in any order.
    each: Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@contextmanager
def workers(jobs: int, cluster: str | None) -> Iterator[Workers]:
    """The cluster at that address, or else so many processes. One job is done in this process."""
    if cluster is not None:
        with connected(cluster) as remote:
            yield Workers(remote.threads, remote.each)
    elif jobs == 1:
        yield Workers(1, map)
    else:
        with _processes(jobs) as local:
            yield local


@contextmanager
def _processes(jobs: int) -> Iterator[Workers]:
    """joblib's worker processes. A result comes as soon as it is ready, so that the journal can keep it."""
    import joblib

    with ExitStack() as closing:
        closing.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="joblib")  # It warns of the tasks that an interruption cancels.
        cores = joblib.effective_n_jobs(jobs)
        closing.enter_context(joblib.parallel_config("loky", initializer=_serve, initargs=(os.getpid(),)))
        parallel = closing.enter_context(joblib.Parallel(max(cores, 2), return_as="generator_unordered", batch_size=1))

        def each(function: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
            tasks = iter(tasks)
            try:
                while wave := list(islice(tasks, _TASKS_IN_A_WAVE * cores)):
                    with _ctrl_c_held():
                        results = parallel(map(joblib.delayed(function), wave))
                    yield from results
            except BrokenExecutor:
                raise StudyError(
                    f"A worker process died, perhaps for lack of memory. Give fewer {argument('jobs')}. "
                    f"{how_to_resume()}"
                ) from None

        yield Workers(cores, each)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Block Ctrl-C. Workers that start meanwhile inherit that, and so print nothing if it comes before `_serve`."""
    with ExitStack() as closing:
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # Starting it later would lift the block.
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            closing.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _serve(parent: int) -> None:
    """Set up a worker process: it leaves Ctrl-C to its parent, and does not outlive a parent that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    notices.setLevel(logging.ERROR)  # The parent has given any notices already.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Elsewhere a launcher may stand between the two.
        threading.Thread(target=watch, daemon=True).start()
