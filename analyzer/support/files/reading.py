"""Reading text: a small file whole, or a long one in blocks, with a refusal for lines too long or too deeply nested."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from analyzer.support.errors import FileError
from analyzer.support.files.streams import Stream
from analyzer.support.files.writing import FilePath
from analyzer.support.limits import MOST_LINE_LENGTH, MOST_NESTING

#: Too many brackets that open in a line with none closing. Those of a terminal's colour codes do not count.
_TOO_DEEP = re.compile(rf"[\[({{](?<!\x1b.)(?:[^][(){{}}\n]*+[\[({{](?<!\x1b.)){{{MOST_NESTING}}}")


def read_text(path: FilePath, most_bytes: int) -> str:
    with ExitStack() as closing:
        stream = Stream(Path(path), closing)
        stream.limit_to(most_bytes)
        return stream.text().read()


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
