"""Picking, by name, among the parts of a file: a workbook's sheets, an archive's files, or several charts."""

from collections.abc import Iterable

from analyzer.support.errors import CallError, FileError, argument, first_few, plain_name

#: How many parts, rows or words a message names, so that it fits a screen.
MOST_NAMED = 12


class Only:
    """The names that a user gave with `--only`. Of a command's files, each takes those that it has."""

    def __init__(self, only: object = None) -> None:
        names = () if only is None else only if isinstance(only, list | tuple) else [only]
        if not all(isinstance(name, str | int | float) for name in names):
            raise CallError(f"{argument('only')} cannot be {only!r:.60}. Give the name of a sheet or a chart.")
        self.names = list(map(str, names))
        self._offered, self._taken = list[str](), set[str]()

    def named(self, parts: Iterable[str]) -> list[str]:
        """Those of a file's parts that the user has named. Case and spacing count only if they tell two parts apart."""
        parts, picked = list(parts), set[str]()
        self._offered += parts
        for name in self.names:
            if found := {name} & {*parts} or {part for part in parts if _key(part) == _key(name)}:
                picked |= found
                self._taken.add(name)
        return [part for part in parts if part in picked]

    def refuse_unknown(self) -> None:
        """Once every file has been opened, refuse a name that none of them has."""
        for name in (name for name in self.names if name not in self._taken):
            way_out = f"Choose from: {listed(self._offered)}." if self._offered else "Leave it out."
            raise FileError(f"No file here has a sheet or a chart {name!r} for {argument('only')} to pick. {way_out}")


def _key(name: str) -> tuple[bool, str]:
    return name.startswith("-"), plain_name(name)  # A count of -3 is not one of 3.


def listed(parts: Iterable[str]) -> str:
    return first_few([repr(part) for part in dict.fromkeys(parts)], MOST_NAMED)


def how_to_pick(parts: Iterable[str]) -> str:
    """The sentence that ends the refusal of a file with these parts."""
    first = next(iter(parts))
    quoted = first if first.replace("=", "").replace(".", "").isalnum() else f'"{first}"'
    return f"Pick one, as with {argument(f'only={first!r}', f'--only {quoted}')}."
