"""On a first run, filling the cache from a second process while the command does other work.

Nothing waits for that process or hears from it. What it has not stored in time, the command makes for itself.
"""

import atexit
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from analyzer.support.cache import SOLVING, code_digest, load, store
from analyzer.support.errors import is_on_the_command_line
from analyzer.support.threads import usable_cores

_asked: set[str] = set()


def is_first_run(name: str) -> bool:
    """Whether to start a second process for the work of this name.

    It is true only once for each name, cache and version of the code. It also needs a core to spare, and the command
    line: the library starts no process unasked.
    """
    if not is_on_the_command_line() or name in _asked:
        return False
    _asked.add(name)
    key = f"{name} {code_digest(*SOLVING)} {sys.version}"
    return usable_cores() > 1 and not load("begun", key) and store("begun", key, pickle.dumps(True))


def precompile(work: Callable[[], object]) -> None:
    """Do some seconds of `work` in another process, which is stopped if this one ends first."""
    settings = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with suppress(OSError):
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=settings,
        )
        atexit.register(_stop, process)
        assert process.stdin
        process.stdin.write(pickle.dumps(work))
        process.stdin.flush()


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:  # On leaving, its pipe is closed and it is waited for.
        process.kill()


def _end_with_the_command() -> None:
    """In the second process: exit when the pipe closes. A command that is killed cannot stop it in any other way."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)  # Where the other cores are busy after all, it must not slow the command.
    gc.set_threshold(500_000)  # Compiling makes many objects and little garbage. The command does the same.
    given = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_the_command, daemon=True).start()
    given()
