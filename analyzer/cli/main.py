"""The entry point: runs a command, and turns whatever stops it into one message and an exit status."""

import gc
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from analyzer.cli.terminal import PIPE_CLOSED, flush_streams, is_closed_pipe, prepare_streams
from analyzer.support.errors import AnalyzerError, OutOfMemoryError, on_the_command_line
from analyzer.support.stack import with_room

BAD_INPUT = 2
#: A shell's status for a process that a signal ended is this plus the signal's number.
SIGNALLED = 128
#: Ctrl-C, a request to terminate, and the terminal closing. Windows has no SIGHUP.
_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
#: The signals that have come. A library may turn `_Interrupted` into an error of its own, but this still tells.
_received: list[int] = []


class _Interrupted(BaseException):
    """Raised on a signal. It is no KeyboardInterrupt, for which click would print a line of its own."""


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. With no `arguments`, those of the process are used."""
    import click

    from analyzer.cli.commands import cli

    try:
        with on_the_command_line():
            return int(cli.main(arguments, "analyzer", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as request:
        click.echo(request.format_message())
        return 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "analyzer"
        message = error.format_message()
        if "extra argument" in message:
            message += '. Put several cards in quotes: --player "5 6".'
        return _refuse(f"{message} See '{command} --help'.")
    except AnalyzerError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse(str(OutOfMemoryError()))
    except OSError as error:
        if is_closed_pipe(error):
            return PIPE_CLOSED
        return _refuse(f"The output cannot be written: {error.strerror or error}.")


def _refuse(message: str) -> int:
    if not _received:
        from analyzer.output.spelling import printable_lines

        _say(printable_lines(f"Error: {message}"))
    return BAD_INPUT


def _say(message: str) -> None:
    with suppress(OSError):
        print(message, file=sys.stderr)


def _catch_signals() -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _interrupt)
    sys.unraisablehook = _interrupt_again


def _ignore_signals() -> None:
    """Once the work is over, so that tidying up is not cut short."""
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def _interrupt(number: int, _: object) -> None:
    _received.append(number)
    raise _Interrupted


def _interrupt_again(unraisable: Any) -> None:
    """An exception cannot leave a finaliser or a callback from C. If ours is lost there, the signal is sent again."""
    if isinstance(unraisable.exc_value, _Interrupted):
        threading.Timer(0.02, signal.raise_signal, _received[:1]).start()
    elif not _received:
        sys.__unraisablehook__(unraisable)


def main() -> NoReturn:
    """`run` as a whole process, which stops cleanly on a signal."""
    prepare_streams()
    # Most objects are imports and tables that live to the end, so looking for garbage mostly wastes time.
    gc.set_threshold(500_000)
    try:
        _catch_signals()
        status = with_room(run)
        _ignore_signals()
    except BaseException:
        _ignore_signals()
        if not _received:
            raise
    if _received:
        _say("Interrupted.")
        status = SIGNALLED + _received[0]
    gc.freeze()  # Python would look for garbage once more on the way out.
    flush_streams()
    sys.exit(status)
