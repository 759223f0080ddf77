"""A layout's file: TOML that says how another file is to be read."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NoReturn

from analyzer.support.errors import AnalyzerError, suggestion
from analyzer.support.files.delimited import MARKS, NONE, SPACES
from analyzer.support.files.reading import read_text
from analyzer.support.files.records import nests_too_deep
from analyzer.support.files.writing import FilePath, write_file
from analyzer.support.limits import MOST_TABLE_FILE_BYTES

NEWEST_FORMAT = 1
#: Stands in a layout for what could not be inferred, and is left for the user to fill in.
OPEN = "?"
#: What a layout may give as a file's separator. With "", it is found from the file.
SEPARATORS = ("", *MARKS, SPACES, NONE, ":")


def to_toml(data: Mapping[str, Any], comments: Mapping[str, str]) -> str:
    """The data as TOML, with a comment beside some keys. `comments` names a key within a table as TABLE.KEY."""
    import tomlkit

    def explain(table: Any, prefix: str) -> None:
        for key, value in table.items():
            is_list_of_tables = isinstance(value, tomlkit.items.AoT)
            if f"{prefix}{key}" in comments and not is_list_of_tables:
                table.item(key).comment(comments[f"{prefix}{key}"])
            if is_list_of_tables and value:  # The first explains the others.
                explain(value[0], f"{key}.")
            elif isinstance(value, Mapping):
                explain(value, f"{key}.")

    document = tomlkit.parse(tomlkit.dumps(data))
    explain(document, "")
    return str(document.as_string())


def one_or_several(values: Sequence[Any], for_none: str) -> Any:
    """Values as `Keys.several` reads them: one by itself, or a list of more."""
    if len(values) > 1:
        return list(values)
    return values[0] if values else for_none


def open_keys(text: str) -> dict[int, str]:
    """By line number: the keys that a layout's text leaves open."""
    lines = enumerate((re.match(rf'([^#]*?) *= *\[?"\{OPEN}"', line) for line in text.split("\n")), 1)
    return {number: found[1] for number, found in lines if found}


def save_layout_text(text: str, path: FilePath) -> None:
    write_file(path, [text.encode()])


class Keys:
    """Reads one TOML table of a layout's file. Each value is checked as it is taken; `finish` refuses the rest."""

    def __init__(self, data: Mapping[str, Any], name: str, error: type[AnalyzerError]) -> None:
        self.data, self._name, self._error = data, name, error
        self._taken: list[str] = []

    @classmethod
    def read(cls, path: object, kind: str, error: type[AnalyzerError]) -> "Keys":
        """The top table of the file at `path`, which must be a layout of this `kind` with nothing left open."""
        if not isinstance(path, str | os.PathLike):
            raise error(f"{str(path)[:60]!r} is not the layout of a {kind}. Give the path of one that was saved.")
        text = read_text(path, MOST_TABLE_FILE_BYTES)
        try:
            if nests_too_deep(text):
                raise ValueError("it nests too deep")
            keys = cls(tomllib.loads(text), str(path), error)
        except (ValueError, RecursionError) as problem:
            raise error(f"{path} is not TOML: {problem}. Fix it there.") from None
        for number in open_keys(text):
            line = text.split("\n")[number - 1].partition(" #")[0].strip()
            raise error(f"Line {number} of {path} is still open: {line}. Fill it in.")
        if keys.value("format_version", int, NEWEST_FORMAT) > NEWEST_FORMAT:
            raise error(f"{path} is from a later analyzer. Upgrade to read it.")
        keys.choice("layout_of", [kind])
        return keys

    def refuse(self, key: str, way_out: str) -> NoReturn:
        raise self._error(f"In {self._name}, {key} cannot be {self.data[key]!r}. {way_out}")

    def value(self, key: str, kind: type, default: Any) -> Any:
        """The value of a key, which must be of the type `kind`, or `default` if the key is absent."""
        self._taken.append(key)
        value = self.data.get(key, default)
        if key in self.data and type(value) not in ((int, float) if kind is float else (kind,)):
            kinds = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}
            self.refuse(key, f"Give {kinds.get(kind, 'a table')}.")
        return value

    def number_or_none(self, key: str) -> float | None:
        """TOML has no word for none, so "" stands for it."""
        is_none = self.data.get(key, "") == ""
        number = self.value(key, str if is_none else float, "")
        return None if is_none else number

    def choice(self, key: str, allowed: Collection[Any]) -> Any:
        """The value of a key, which must be one of `allowed`. By default it is the first of them."""
        default = next(iter(allowed))
        value = self.value(key, type(default), default)
        if value not in allowed:
            self.refuse(key, f"Choose from: {', '.join(map(repr, allowed))}.")
        return value

    def several(self, key: str) -> tuple[Any, ...]:
        """The value of a key as a tuple of names or numbers. The file may give one, a list, or "" for none."""
        self._taken.append(key)
        value = self.data.get(key, "")
        if value == "":
            return ()
        values = value if isinstance(value, list) else [value]
        if not all(type(each) in (str, int) for each in values):
            self.refuse(key, "Give a name in quotes, a number, or a list of them.")
        return tuple(values)

    def table(self, key: str) -> "Keys":
        return Keys(self.value(key, dict, {}), f"[{key}] of {self._name}", self._error)

    def tables(self, key: str) -> list["Keys"]:
        tables = self.value(key, list, [])
        if not all(isinstance(each, dict) for each in tables):
            self.refuse(key, f"Head each with [[{key}]].")
        return [Keys(each, f"table {at} of {self._name}", self._error) for at, each in enumerate(tables, 1)]

    def words(self, key: str) -> dict[str, str]:
        """A table from a file's own words, in lower case, to their meanings."""
        table = self.table(key)
        return {word.strip().lower(): table.value(word, str, "").strip() for word in table.data}

    def finish(self) -> None:
        """Refuse any key that has not been asked for."""
        for key in self.data.keys() - self._taken:
            raise self._error(f"In {self._name}, {key!r} is not a key. {suggestion(key, self._taken)}")
