"""Where a command's result goes, by its flags --format and -o."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from analyzer.cli.flags import Command, once
from analyzer.cli.terminal import PIPE_CLOSED, is_closed_pipe, progress_bar, shows_colour
from analyzer.output.formats import BINARY, DOCUMENTS, choose_format, encoded, render, save_pieces
from analyzer.output.page import View
from analyzer.output.spelling import printable_lines
from analyzer.support.errors import OutputError
from analyzer.support.files.writing import about_to_write, is_device
from analyzer.support.threads import sharing_work, usable_cores

#: A thread that works out a variance with splits takes up to 170 MB.
_MOST_THREADS = 3


@dataclass(frozen=True)
class Output:
    """A format, and a file to write to. With no `path`, it is standard output."""

    format: str
    path: Path | None
    #: Takes the progress bar away.
    end_bar: Callable[[], None]

    def remark(self, notes: Iterable[str]) -> None:
        """CSV has no place for notes, so they go to standard error."""
        if self.format == "csv":
            self.warn(notes)

    def warn(self, notes: Iterable[str]) -> None:
        for note in notes:
            print(printable_lines(note), file=sys.stderr)

    def stream(self, pieces: Iterable[bytes]) -> None:
        if sys.stdout.isatty() if self.path is None else is_device(self.path):
            self.end_bar()
        if self.path is not None:
            save_pieces(pieces, self.path)
            return
        try:
            sys.stdout.buffer.writelines(pieces)
            sys.stdout.flush()
        except OSError as error:
            if is_closed_pipe(error):  # click would exit with 1, which means that verify found a fault.
                raise click.exceptions.Exit(PIPE_CLOSED) from None
            raise

    def write(self, view: View) -> None:
        on_screen = self.path is None and sys.stdout.isatty()
        content = render(view, self.format, colour=on_screen and shows_colour())
        if self.path is None and isinstance(content, str | bytes):  # A pager may be about to use the terminal.
            self.end_bar()
        # What goes to a file or a program is UTF-8, whatever the terminal's encoding.
        for_people = on_screen or (self.path is None and self.format == "text")
        self.stream(encoded(content, sys.stdout.encoding if for_people else "utf-8"))


class _GuardedCommand(click.Command):
    """Checks that the file of -o can be written before anything is opened, and that no input is that same file.

    It also lets the engines use a few cores, though no more than --jobs gives.
    """

    def invoke(self, ctx: click.Context) -> Any:
        jobs = ctx.params.get("jobs") or -1
        threads = min(_MOST_THREADS, jobs if jobs > 0 else usable_cores())
        with about_to_write(output_path(ctx.params["file"]), "-o"), sharing_work(threads):
            return super().invoke(ctx)


def command(function: Command) -> click.Command:
    """Make a command of a function, whose docstring is its help."""
    return click.command(cls=_GuardedCommand)(function)


def output_path(file: str | None) -> Path | None:
    return None if file is None or file == "-" else Path(file)


@contextmanager
def open_output(format_: str, path: Path | None) -> Iterator[Output]:
    """The `Output` for the work within, during which the progress bar shows."""
    if path is None and format_ in BINARY and sys.stdout.isatty():
        raise OutputError(f"A terminal cannot show {format_}. Write it to a file: -o FILE.{format_}.")
    with progress_bar(click.get_current_context().command_path) as end_bar:
        yield Output(format_, path, end_bar)


def output_flags(formats: Sequence[str] = DOCUMENTS) -> Callable[[Command], Command]:
    """--format and -o, passed on as `output`."""

    def decorate(function: Command) -> Command:
        @once("--format", "format_", metavar="F", help=f"One of {', '.join(formats)}.")
        @once("-o", "--output", "file", metavar="FILE", help="Write to a file, in the format of its extension.")
        @wraps(function)
        def with_output(format_: str | None, file: str | None, **rest: Any) -> Any:
            if rest.get("fractions") and not rest.get("exact"):
                raise OutputError("--fast works in floats, so it has no --fractions to show. Leave out one of them.")
            path = output_path(file)
            with open_output(choose_format(format_, path, formats), path) as output:
                return function(output=output, **rest)

        return with_output

    return decorate
