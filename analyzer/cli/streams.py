"""What differs between systems in standard output."""

import errno
import os
import sys

#: A shell's status for a process that SIGPIPE ended.
PIPE_CLOSED = 141


def is_closed_pipe(error: OSError) -> bool:
    """Windows calls writing to one an invalid argument, as it does a bad name for a file."""
    is_invalid = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (is_invalid and _is_windows())


def shows_colour() -> bool:
    """Of a terminal. The classic console of Windows would print the codes as text."""
    if os.environ.get("NO_COLOR"):
        return False
    if not _is_windows():
        return True
    from rich.console import detect_legacy_windows

    return not detect_legacy_windows()


def _is_windows() -> bool:
    return sys.platform == "win32"
