"""The standard streams: preparing and closing them, colour, and the progress bar. Windows differs in several ways."""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from analyzer.support.progress import listening

#: A shell's status for a process that SIGPIPE ended.
PIPE_CLOSED = 141


def prepare_streams() -> None:
    """Make sure that all three exist, and that a character which a terminal lacks is no error."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # It was closed before the start.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Python would try again on the way out, and print a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports a closed pipe as an invalid argument. So it does a bad file name, but that error has the name."""
    is_invalid = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (is_invalid and _is_windows())


def shows_colour() -> bool:
    """Whether a terminal may be sent colours. The classic console of Windows would print the codes as text."""
    if os.environ.get("NO_COLOR"):
        return False
    if not _is_windows():
        return True
    from rich.console import detect_legacy_windows

    return not detect_legacy_windows()


def _is_windows() -> bool:
    return sys.platform == "win32"


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[], None]]:
    """A bar for the work within, if standard error is a terminal. Yields a function that takes it away early."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    import rich.console
    import rich.progress

    with rich.progress.Progress(
        console=rich.console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(title, total=None)

        def show(done: int, total: int | None) -> None:
            nonlocal task
            if done == total:  # More work may follow, of a size that is not known yet.
                bar.remove_task(task)
                task = bar.add_task(title, total=None)
            else:
                bar.update(task, completed=done, total=total)

        with listening(show):
            yield bar.stop
