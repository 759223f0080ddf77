"""Giving work to a dask cluster, and noticing when it can no longer do it.

dask itself waits for ever for a worker to come, and joblib's backend for it never learns of a task that was given up.
"""

import logging
import textwrap
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import Any, NamedTuple

from analyzer.support.errors import AnalyzerError, StudyError, argument
from analyzer.support.limits import MOST_SECONDS_FOR_A_CLUSTER
from analyzer.sweeps.work import how_to_resume, solver_version

_POLL_SECONDS = 1
#: Enough that a thread never waits for its next task.
_TASKS_FOR_A_THREAD = 4
_MOST_TRIES = 3
#: A worker's first answer waits for it to import numba.
_SECONDS_TO_IMPORT = 60
_INSTALL = "Install the same version of analyzer beside the scheduler and every worker."


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    """A connection to the scheduler at this address, which is closed afterwards."""
    try:
        import distributed
    except ImportError:
        raise StudyError(
            f"{argument('cluster')} needs dask.distributed. In analyzer's folder, run: pip install '.[cluster]'"
        ) from None
    with _dask_silenced():
        try:
            if not isinstance(address, str) or not address.strip():  # dask would start a cluster of its own.
                raise ValueError
            client = distributed.Client(address.strip(), timeout=MOST_SECONDS_FOR_A_CLUSTER, set_as_default=False)
        except (OSError, ValueError):
            raise StudyError(f"No scheduler answers at '{address}'. Give its address, like tcp://HOST:8786.") from None
        try:
            yield Cluster(client, address)
        finally:
            with suppress(OSError, CancelledError):
                client.close(timeout=2 * _POLL_SECONDS)


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """dask and its event loop log tracebacks for failures that we put in one message."""
    with ExitStack() as closing:
        closing.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="distributed")
        for log in map(logging.getLogger, ("distributed", "distributed.client", "tornado.application", "asyncio")):
            closing.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL + 1)
        yield


class Cluster:
    """The workers behind a `distributed.Client`. `threads` is how many tasks they can run at once."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._checked: set[str] = set()
        with self._failures_named():
            # An adaptive cluster starts a worker only once there is a task, and keeps one while a result is wanted.
            self._demand = client.submit(int, pure=False)
            self.threads = self._count_threads()

    def each(self, function: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
        """Apply a function to each task, and give the results in any order."""
        tasks, checked_at = iter(tasks), time.monotonic()
        running: dict[Future[Any], _Submitted] = {}
        with self._failures_named():
            executor = self._client.get_executor(pure=False)
            while True:
                room = max(0, _TASKS_FOR_A_THREAD * self.threads - len(running))
                running |= {executor.submit(_attempt, function, task): _Submitted(task) for task in islice(tasks, room)}
                if not running:
                    return
                # What was finished is kept before a failure is raised.
                for future in sorted(wait(running, _POLL_SECONDS, FIRST_COMPLETED).done, key=_has_failed):
                    task, tries = running.pop(future)
                    if tries < _MOST_TRIES and _may_be_lost(future):
                        running[executor.submit(_attempt, function, task)] = _Submitted(task, tries + 1)
                    elif isinstance(result := future.result(), _Failed):
                        raise self._failure(f"has a worker that failed ({result.said}).")
                    else:
                        yield result
                if time.monotonic() - checked_at >= _POLL_SECONDS:
                    self.threads, checked_at = self._count_threads(), time.monotonic()

    def _count_threads(self) -> int:
        """Wait until the cluster has some threads, and check any new workers. One that died may be about to restart."""
        for _ in range(MOST_SECONDS_FOR_A_CLUSTER // _POLL_SECONDS):
            if threads := self._client.nthreads(callback_timeout=MOST_SECONDS_FOR_A_CLUSTER):
                self._check_workers(threads.keys() - self._checked)
                return int(sum(threads.values()))
            time.sleep(_POLL_SECONDS)
        start = f"Start one: dask worker {self._address}"
        if not self._checked:
            raise StudyError(f"The cluster at {self._address} has no workers. {start}")
        raise self._failure("has lost all its workers, perhaps for lack of memory. Look at their logs, and start more.")

    def _check_workers(self, workers: set[str]) -> None:
        """Refuse workers that lack this version of the package. A task that one cannot unpickle would kill it."""
        if not workers:
            return
        versions = self._client.sync(
            self._client.run,
            solver_version,
            workers=list(workers),
            on_error="return",
            callback_timeout=_SECONDS_TO_IMPORT,
        )
        for worker, version in versions.items():
            if isinstance(version, OSError):  # It has just gone.
                continue
            if isinstance(version, Exception):
                raise self._failure(f"has a worker, {worker}, that cannot load analyzer: {version}. {_INSTALL}")
            if version != solver_version():
                raise self._failure(f"has a worker, {worker}, with another version of analyzer. {_INSTALL}")
        self._checked |= workers

    @contextmanager
    def _failures_named(self) -> Iterator[None]:
        """Turn dask's errors into messages that say what went wrong and how to resume."""
        from distributed import KilledWorker

        try:
            yield
        except (AnalyzerError, MemoryError):
            raise
        except KilledWorker:
            raise self._failure(
                "loses every worker that is given certain rows, perhaps for lack of memory. Look at the workers' logs."
            ) from None
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise self._failure("has lost its scheduler. Start it again.") from None
            raise self._failure(f"failed ({_said(error)}). {_INSTALL}") from None

    def _failure(self, what: str) -> StudyError:
        return StudyError(f"The cluster at {self._address} {what} {how_to_resume()}")


class _Submitted(NamedTuple):
    """A task that has been submitted, and how often."""

    task: Any
    tries: int = 1


class _Failed(NamedTuple):
    """What a task gives instead of a result if it raises: the error, as `_said` words it."""

    said: str


def _attempt(function: Callable[[Any], Any], task: Any) -> Any:
    """Run a task on a worker. An error comes back as text, since dask hangs on a traceback that will not pickle."""
    try:
        return function(task)
    except Exception as error:
        return _Failed(_said(error))


def _has_failed(future: Future[Any]) -> bool:
    return future.cancelled() or future.exception() is not None or isinstance(future.result(), _Failed)


def _may_be_lost(future: Future[Any]) -> bool:
    """Whether to try again. If a worker goes just as its result arrives, dask fails with one of these errors."""
    return not future.cancelled() and isinstance(future.exception(), ValueError | TypeError | AttributeError)


def _said(error: BaseException) -> str:
    """An error's type and message, short enough for a sentence."""
    return textwrap.shorten(f"{type(error).__name__}: {error}", 200).rstrip(".:")
