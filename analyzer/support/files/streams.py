"""A path, a pipe or an open file, as a stream of bytes that is no longer gzipped."""

import gzip
import io
import os
import stat
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

from analyzer.support.files.reading import SAMPLE_BYTES, unopened
from analyzer.support.files.writing import about_to_read

_GZIP_MARK = b"\x1f\x8b"


def is_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) or hasattr(source, "read")


class Stream:
    """The bytes of `source`: a path, "-" for standard input, or an open file.

    A file that this opens is closed with `closing`. One that came open is left open.
    """

    def __init__(self, source: Any, closing: ExitStack) -> None:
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
                raise unopened(source, error) from None
        about_to_read(self._file)
        #: In bytes, for a regular file alone. On macOS a pipe has a size too, which is only what waits in it.
        self.size: int | None = None
        with suppress(OSError, ValueError, AttributeError):
            status = os.fstat(self._file.fileno())
            if stat.S_ISREG(status.st_mode) and isinstance(self._file, io.BufferedReader):
                self.size = status.st_size or None

    @property
    def position(self) -> int | None:
        """How many bytes of the file have been read, if its size is known."""
        return int(self._file.tell()) if self.size else None

    def open(self) -> tuple[IO[bytes], bytes]:
        """The content, with any gzip undone, and a copy of its first bytes."""
        content, sample = _peek(self._file)
        return _peek(gzip.GzipFile(fileobj=content)) if sample.startswith(_GZIP_MARK) else (content, sample)


def _peek(file: Any) -> tuple[IO[bytes], bytes]:
    """A stream of the whole file, and a sample of its first bytes that ends on a whole character."""
    raw = _Replaying(file)
    while len(raw.waiting) < SAMPLE_BYTES and (more := raw.fetch(SAMPLE_BYTES - len(raw.waiting))):
        raw.waiting += more
    sample = raw.waiting
    # Bytes above 127 may be part of a longer character. Steps of four keep UTF-16 and UTF-32 aligned.
    while len(raw.waiting) >= SAMPLE_BYTES and max(sample[-2:], default=0) > 127:
        sample = sample[:-4]
    return io.BufferedReader(raw), sample


class _Replaying(io.RawIOBase):
    """A file that first gives again the bytes in `waiting`, which were read ahead. A pipe cannot seek back."""

    def __init__(self, file: Any) -> None:
        self._file, self.waiting = file, b""

    def fetch(self, size: int) -> bytes:
        content: str | bytes = self._file.read(size)
        return content.encode("utf-8", "replace") if isinstance(content, str) else content

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self.waiting or self.fetch(len(buffer))
        size = min(len(content), len(buffer))
        buffer[:size], self.waiting = content[:size], content[size:]
        return size
