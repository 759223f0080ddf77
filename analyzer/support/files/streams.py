"""A path, a pipe or an open file, unpacked, and known for what it is: text in some encoding, a workbook or Parquet."""

import bz2
import gzip
import io
import lzma
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from analyzer.support.errors import AnalyzerError, FileError
from analyzer.support.files.parts import Only, how_to_pick, listed
from analyzer.support.files.writing import about_to_read
from analyzer.support.limits import MOST_NESTING

TEXT, WORKBOOK, PARQUET = "text", "a workbook", "Parquet"
#: How many of a file's first bytes it is told from.
_SAMPLE_BYTES = 2**20
#: With more encodings than these, a few accented letters among digits would be taken for Thai.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
#: By the mark that a packed file starts with.
_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: import_module("pyarrow").input_stream(file, "zstd"),
}
_ZIP_MARK, _PARQUET_MARK = b"PK\x03\x04", b"PAR1\x15"


def is_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) or hasattr(source, "read")


class Stream:
    """The content of `source`: a path, "-" for standard input, or an open file. `form` says what it is.

    A file that this opens is closed with `closing`. One that came open is left open. `only` picks a zip archive's file.
    """

    def __init__(self, source: Any, closing: ExitStack, only: Only | None = None) -> None:
        if hasattr(source, "read"):
            name = getattr(source, "name", None)
            self.name, self._file = name if name and isinstance(name, str) else "The file", source
        elif source == "-":
            self.name, self._file = "Standard input", sys.stdin.buffer
        else:
            self.name = os.fspath(source)
            try:
                self._file = closing.enter_context(Path(source).open("rb"))  # noqa: SIM115
            except (OSError, ValueError) as error:
                reason = getattr(error, "strerror", None) or error
                raise FileError(f"{source} cannot be read: {reason}. Check the name.") from None
        about_to_read(self._file)
        #: In bytes, for a regular file alone. On macOS a pipe has a size too, which is only what waits in it.
        self.size: int | None = None
        with suppress(OSError, ValueError, AttributeError):
            status = os.fstat(self._file.fileno())
            if stat.S_ISREG(status.st_mode) and isinstance(self._file, io.BufferedReader):
                self.size = status.st_size or None
        self.content, self.form = self._unpacked(only or Only())

    @property
    def position(self) -> int | None:
        """How many bytes of the file have been read, if its size is known."""
        return int(self._file.tell()) if self.size else None

    def limit_to(self, most: int) -> None:
        """Refuse a content of more than `most` bytes."""
        content = self.content.read(most + 1)
        if len(content) > most:
            raise FileError(
                f"{self.name} is larger than {most:,} bytes, the limit for a file of its kind. Check the name."
            )
        self.content = self._buffered(io.BytesIO(content))

    def text(self) -> io.TextIOWrapper:
        """The content as text, with any line ends."""
        from chardet import detect

        sample = self.content.peek().replace(b"\x1b[", b"[")  # A terminal's colour codes are part of a text.
        found = detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
        if not found["encoding"]:
            what = "" if found["mime_type"] == "application/octet-stream" else f" but {found['mime_type']}"
            raise FileError(f"{self.name} is not text{what}. Save it as CSV or xlsx.")
        # What starts as ASCII may go on as UTF-8.
        return io.TextIOWrapper(self.content, found["encoding"].replace("ascii", "utf-8"), "replace")

    def _buffered(self, file: Any) -> io.BufferedReader:
        return io.BufferedReader(_Bytes(file, self.name), _SAMPLE_BYTES)

    def _unpacked(self, only: Only) -> tuple[io.BufferedReader, str]:
        content = self._buffered(self._file)
        for _ in range(MOST_NESTING):
            start = content.peek()
            if start.startswith(_ZIP_MARK):
                with refusing_damage(self.name):
                    archive = ZipFile(whole := io.BytesIO(content.read()))
                    if "[Content_Types].xml" in archive.namelist():
                        return self._buffered(io.BytesIO(whole.getvalue())), WORKBOOK
                    content = self._buffered(archive.open(self._one_file_of(archive, only)))
            elif mark := next(filter(start.startswith, _UNPACKERS), None):
                content = self._buffered(_UNPACKERS[mark](content))
            else:
                break
        return content, PARQUET if start.startswith(_PARQUET_MARK) else TEXT

    def _one_file_of(self, archive: ZipFile, only: Only) -> str:
        """Folders do not count, nor the hidden files that macOS adds."""
        names = [name for name in archive.namelist() if name.rpartition("/")[2][:1] not in ("", ".")]
        names = only.named(names) or names
        if "mimetype" in names:
            raise FileError(f"{self.name} is an OpenDocument file. Save it as CSV or xlsx.")
        if len(names) != 1:
            way_out = f": {listed(names)}. {how_to_pick(names)}" if names else ". Check the name."
            raise FileError(f"{self.name} holds {len(names)} files{way_out}")
        return names[0]


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    """Around a library that unpacks a file. Damage can make it raise anything."""
    try:
        yield
    except (AnalyzerError, MemoryError):
        raise
    except Exception as error:
        raise FileError(f"{name} cannot be read to its end: {error}. Save or copy it again.") from None


class _Bytes(io.RawIOBase):
    """Anything with a `read` method, as bytes that can be buffered and peeked at. A pipe cannot seek back."""

    def __init__(self, file: Any, name: str) -> None:
        self._file, self._name, self._waiting = file, name, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with refusing_damage(self._name):
            content = self._waiting or self._file.read(len(buffer))
        content = content.encode("utf-8", "replace") if isinstance(content, str) else content
        size = min(len(content), len(buffer))
        buffer[:size], self._waiting = content[:size], content[size:]
        return size
