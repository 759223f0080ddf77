"""The guard on all writing: a path is checked before the work, and a failure leaves the earlier file whole."""

import atexit
import os
import shutil
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from analyzer.support.context import setting
from analyzer.support.errors import OutputError
from analyzer.support.limits import MOST_TABLE_FILE_BYTES

FilePath = str | os.PathLike[str]
#: The pattern of the names that files have while they are being written.
UNFINISHED_FILES = ".*.part"
_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class _Target(NamedTuple):
    """A file that is about to be written."""

    path: Path
    #: The flag or keyword that names it.
    named_by: str
    is_layout: bool


class Input(NamedTuple):
    """A file that was read, by its device and inode. The time of its last change guards against a reused inode."""

    device: int
    inode: int
    changed: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Input":
        return cls(status.st_dev, status.st_ino, status.st_mtime_ns)


_INPUTS = ContextVar[set[Input] | None]("the files that have been read", default=None)
_TARGETS = ContextVar[tuple[_Target, ...]]("the files that are about to be written", default=())


@contextmanager
def about_to_write(path: FilePath | None, named_by: str, *, is_layout: bool = False) -> Iterator[None]:
    """Wraps the work whose result will go to `path`, which the flag or keyword `named_by` gave.

    The path is checked first, and may not be read as an input during the work. A layout, the TOML file that says
    how a log or a chart is read, is the exception: it may replace the layout being read, and no other kind of file.
    """
    if path is None:
        yield
        return
    target = _Target(Path(path), named_by, is_layout)
    with _as_output_error(path):
        if not is_device(target.path):
            _check_writable(target)
    with setting(_TARGETS, (*_TARGETS.get(), target)):
        yield


@contextmanager
def noting_inputs() -> Iterator[set[Input]]:
    """Gathers the files that are read within, since the result may be saved later."""
    outer, inputs = _INPUTS.get(), set[Input]()
    try:
        with setting(_INPUTS, inputs):
            yield inputs
    finally:
        if outer is not None:
            outer |= inputs


def about_to_read(file: Any) -> None:
    """Note an open file as an input, by whatever name, link or redirection it came."""
    with suppress(OSError, ValueError, AttributeError):
        note_inputs([Input.of(os.fstat(file.fileno()))])


def note_inputs(inputs: Collection[Input]) -> None:
    """Add these to the files that have been read. Raises an OutputError if one is about to be written."""
    if (noted := _INPUTS.get()) is not None:
        noted.update(inputs)
    for target in _TARGETS.get():
        if not target.is_layout and target.path.is_file() and Input.of(target.path.stat()) in inputs:
            raise OutputError(
                f"{target.path} is also being read, and would be lost. Give {target.named_by} another path."
            )


def is_device(path: Path) -> bool:
    """Whether it is a terminal, a named pipe or the like, which is written into and not replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def write_file(path: FilePath, pieces: Iterable[bytes]) -> None:
    """Write a user's file atomically. A failure is an OutputError that names it."""
    with _as_output_error(path):
        write_atomically(Path(path), pieces)


def write_atomically(path: Path, pieces: Iterable[bytes]) -> None:
    """Write beside `path`, then rename over it."""
    if is_device(path):
        with path.open("wb") as device:
            device.writelines(pieces)
        return
    target = path.resolve()
    with _unfinished_file_beside(target) as unfinished:
        with unfinished.open("wb") as file:
            file.writelines(pieces)
        if target.exists():
            shutil.copymode(target, unfinished)
        unfinished.replace(target)


def _check_writable(target: _Target) -> None:
    path, way_out = target.path, f"Give {target.named_by} another path."
    for other in _TARGETS.get():
        if other.named_by != target.named_by and other.path.resolve() == path.resolve():
            raise OutputError(f"{other.named_by} and {target.named_by} both name {path}. Give each its own path.")
    if path.is_dir():
        raise OutputError(f"{path} is a folder. {way_out}")
    if path.exists():
        # A rename needs only the folder's permission, and the superuser has every permission, so look at the mode.
        if not (path.stat().st_mode & _WRITE_PERMISSIONS and os.access(path, os.W_OK)):
            raise OutputError(f"{path} is write-protected. {way_out}")
        if target.is_layout and not _is_layout_or_empty(path):
            raise OutputError(f"{path} is not a layout, and would be lost. {way_out}")
    with _unfinished_file_beside(path.resolve()) as unfinished:
        unfinished.touch()


def _is_layout_or_empty(path: Path) -> bool:
    """A layout that is being edited need not be valid TOML, so this only looks for its mark."""
    with path.open("rb") as file:
        content = file.read(MOST_TABLE_FILE_BYTES)
    return not content or b"layout_of" in content


@contextmanager
def _unfinished_file_beside(path: Path) -> Iterator[Path]:
    """A temporary name in the folder of `path`. Any file left under that name is deleted afterwards."""
    unfinished = path.with_name(UNFINISHED_FILES.replace("*", os.urandom(6).hex()))
    remove = partial(unfinished.unlink, missing_ok=True)
    atexit.register(remove)  # A closing terminal signals twice, and the second can cut `finally` short.
    try:
        yield unfinished
    finally:
        with suppress(OSError):
            remove()
        atexit.unregister(remove)


@contextmanager
def _as_output_error(path: FilePath) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        if isinstance(error, ValueError) and "\0" not in os.fspath(path):
            raise
        reason = getattr(error, "strerror", None) or error
        raise OutputError(f"{path} cannot be written: {reason}. Give another path.") from None
