"""The entry point: runs a command, and turns whatever stops it into one message and an exit status."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from analyzer.cli import interrupts
from analyzer.cli.streams import PIPE_CLOSED, is_closed_pipe
from analyzer.support.errors import AnalyzerError, OutOfMemoryError, on_the_command_line

BAD_INPUT = 2
#: A shell's status for a process that a signal ended is this plus the signal's number.
SIGNALLED = 128


def run(arguments: Sequence[str] | None = None) -> int:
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
    if not interrupts.received:
        from analyzer.output.spelling import printable_lines

        _say(printable_lines(f"Error: {message}"))
    return BAD_INPUT


def _say(message: str) -> None:
    with suppress(OSError):
        print(message, file=sys.stderr)


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # It was closed before the start.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def main() -> NoReturn:
    _prepare_streams()
    # Most objects are imports and tables that live to the end, so looking for garbage mostly wastes time.
    gc.set_threshold(500_000)
    try:
        interrupts.listen()
        status = run()
        interrupts.stop_listening()
    except BaseException:
        interrupts.stop_listening()
        if not interrupts.received:
            raise
    if interrupts.received:
        _say("Interrupted.")
        status = SIGNALLED + interrupts.received[0]
    gc.freeze()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Python would try again on the way out, and print a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
