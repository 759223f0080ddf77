"""Skipping lines and cutting up cells, by patterns such as "Hand {round}: {player} against {dealer}"."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from analyzer.support.files.records import Row

_BRACES = re.compile(r"\{(\+?[\w ']*)\}")


class Pattern:
    """Text with names in braces. `{}` passes anything over, and `{+name}` adds to what the name already holds."""

    def __init__(self, text: str) -> None:
        self.start, *rest = _BRACES.split(" ".join(text.split()))
        self.names = rest[::2]
        # Each name takes all up to the text that follows it, and never gives that back, so no line can take long.
        literals = [re.sub(r"(?<=[:=,;|])\\ ", " ?", re.escape(each)) for each in (self.start, *rest[1::2])]
        literals[-1] += "$"
        self._regex = re.compile(literals[0] + "".join(f"(?>(.*?){each})" for each in literals[1:]), re.IGNORECASE)

    def parts(self, text: str) -> list[tuple[str, str]] | None:
        """Each name with what the text has in its place. None if the text does not fit."""
        found = self._regex.match(" ".join(text.split()))
        return found and [(name, part.strip()) for name, part in zip(self.names, found.groups(), strict=True) if name]


class Cutter:
    """Follows a layout's `skip` and `cut`. A cell that is cut gives way to a column for each of its names."""

    def __init__(self, skip: Sequence[str | int], cut: Mapping[int, Sequence[str]], joiner: str) -> None:
        """`cut` is by position. `joiner` makes a line again of a row's cells."""
        self._joiner, self._numbers = joiner, {each for each in skip if isinstance(each, int)}
        self._skip = [Pattern(each) for each in skip if isinstance(each, str)]
        self._cut = {at: list(map(Pattern, patterns)) for at, patterns in sorted(cut.items(), reverse=True)}
        self._names = {
            at: list(dict.fromkeys(name.lstrip("+") for each in patterns for name in each.names if name))
            for at, patterns in self._cut.items()
        }

    def header(self, names: Sequence[str]) -> list[str]:
        return [new for at, name in enumerate(names) for new in self._names.get(at, [name])]

    def claims(self, text: str) -> bool:
        """Whether a line that does not fit may be part of a round, or starts as one, and so is no title."""
        return any(len(each) > 1 or (each[0].start and text.startswith(each[0].start)) for each in self._cut.values())

    def kept(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            text = self._joiner.join(row.cells) if self._skip else ""
            if row.line not in self._numbers and all(each.parts(text) is None for each in self._skip):
                yield row

    def cut(self, rows: Iterable[Row]) -> Iterable[Row]:
        """The rows with their cells cut. One that does not fit is left as one cell, which cannot be read."""
        for at in self._cut:
            rows = self._cut_column(rows, at)
        return rows

    def _cut_column(self, rows: Iterable[Row], at: int) -> Iterator[Row]:
        """A cell that fits the first pattern starts a row, and those that fit the others add to that row."""
        patterns, names = self._cut[at], self._names[at]
        whole: list[Row] = []
        for line, cells in rows:
            if not any(map(str.strip, cells)):
                continue
            cell = cells[at] if at < len(cells) else ""
            fitting = ((each, parts) for each in patterns if (parts := each.parts(cell)) is not None)
            pattern, parts = next(fitting, (None, []))
            is_empty = at < len(cells) > 1 and not cell.strip()
            if pattern is patterns[0] or is_empty:
                yield from whole
                whole = [Row(line, [*cells[:at], *[""] * len(names), *cells[at + 1 :]])]
            elif not (pattern and whole):
                yield Row(line, [self._joiner.join(cells)])
                continue
            for name, part in parts:
                place = at + names.index(name.lstrip("+"))
                whole[0].cells[place] = f"{whole[0].cells[place]} {part}".strip() if name[0] == "+" else part
            if len(patterns) == 1:
                yield whole.pop()
        yield from whole
