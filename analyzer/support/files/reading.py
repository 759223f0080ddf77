"""Bytes to text, with a refusal for a file that is not text, or whose lines are too long or too deeply nested."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from analyzer.support.errors import FileError
from analyzer.support.files.writing import FilePath, about_to_read
from analyzer.support.limits import MOST_LINE_LENGTH, MOST_NESTING

#: How many of a stream's first bytes its encoding is told from.
SAMPLE_BYTES = 2**20
#: The encodings that are tried. Of those that fit, the lowest rank is taken. With more of them, a few accented letters
#: among digits would fit the wrong one.
_ENCODINGS = {"utf_8": 1, "utf_32": 1, "utf_16": 1, "cp1252": 2, "latin_1": 3, "utf_16_le": 4, "utf_16_be": 4}
#: How far from prose a decoded text may look. Tables look messy, which charset_normalizer's default would refuse.
_MOST_MESS = 2.0
#: Too many brackets that open in a line with none closing. Those of a terminal's colour codes do not count.
_TOO_DEEP = re.compile(rf"[\[({{](?<!\x1b.)(?:[^][(){{}}\n]*+[\[({{](?<!\x1b.)){{{MOST_NESTING}}}")
#: By their first bytes: files that people give by mistake.
_OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook",
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}


def read_bytes(path: Path, most: int) -> bytes:
    """A whole file, which is refused if it has more than `most` bytes."""
    try:
        with path.open("rb") as file:
            about_to_read(file)
            content = file.read(most + 1)
    except (OSError, ValueError) as error:
        raise unopened(path, error) from None
    if len(content) > most:
        raise FileError(f"{path} is larger than {most:,} bytes, the limit for a file of its kind. Check the name.")
    return content


def unopened(path: object, error: Exception) -> FileError:
    return FileError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}. Check the name.")


def open_text(stream: IO[bytes], sample: bytes, name: str) -> io.TextIOWrapper:
    """The stream as text, with any line ends. `sample` is its first bytes, in whole characters."""
    from charset_normalizer import from_bytes

    for mark, kind in _OTHER_KINDS.items():
        if sample.startswith(mark):
            raise FileError(f"{name} is {kind}. Save it as CSV or xlsx.")
    matches = from_bytes(sample, cp_isolation=list(_ENCODINGS), threshold=_MOST_MESS, preemptive_behaviour=False)
    fitting = [encoding for match in matches for encoding in match.could_be_from_charset]
    if not fitting:
        raise FileError(f"{name} is not text. Save it as CSV or xlsx.")
    encoding = min(fitting, key=_ENCODINGS.__getitem__)
    return io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf_8" else encoding, "replace")


def decode(content: bytes, name: str) -> str:
    return open_text(io.BytesIO(content), content, name).read()


def read_text(path: FilePath, most_bytes: int) -> str:
    return decode(read_bytes(Path(path), most_bytes), str(path))


def text_blocks(start: str, text: IO[str], size: int, name: str) -> Iterator[tuple[int, str]]:
    """`start` and then the rest of the text in whole lines, about `size` characters at a time.

    Each block comes with the number of its first line. A line that is too long or nests too deep is refused.
    """
    first, block = 1, start
    while block:
        if not block.endswith("\n"):
            block = (block + text.readline(MOST_LINE_LENGTH + 1)).removesuffix("\n") + "\n"
        place = 0
        while len(block) - place > MOST_LINE_LENGTH:
            end = block.rfind("\n", place, place + MOST_LINE_LENGTH + 1)
            if end < 0:
                line = first + block.count("\n", 0, place)
                raise FileError(
                    f"Line {line} of {name} has over {MOST_LINE_LENGTH:,} characters. Write one record to a line."
                )
            place = end + 1
        if any(bracket in block for bracket in "[({") and (deep := _TOO_DEEP.search(block)):
            line = first + block.count("\n", 0, deep.start())
            raise FileError(
                f"Line {line} of {name} nests brackets more than {MOST_NESTING} deep. Check that it is the right file."
            )
        yield first, block
        first, block = first + block.count("\n"), text.read(size)
