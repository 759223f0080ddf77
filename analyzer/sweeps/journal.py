"""Where a sweep keeps its shoes and its finished rows: SQLite, so that a kill at any moment loses nothing written."""

import ast
import hashlib
import json
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from analyzer.support.errors import StudyError, argument
from analyzer.sweeps.shoes import ListedShoe

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"anlz")
_ROWS_AT_ONCE = 2000
#: The keys of what a journal is about. They are stored in it and shown in refusals, in the command line's words.
VARIED, ARITHMETIC = "values for --vary", "arithmetic (--fast)"
RULES, SPLITS = "rules", "ways to play splits"
#: The base's results change with most other things, so a refusal names them only if nothing else differs.
BASE_RESULTS = "results for the base table"
#: How a refusal names a key to a caller in Python.
_IN_PYTHON = {VARIED: "values for vary=", ARITHMETIC: "arithmetic (exact=)"}


class JournalRow(NamedTuple):
    number: int
    #: Its shoe, if there is a list of shoes.
    entry: ListedShoe | None
    #: None until it is solved.
    result: dict[str, Any] | None


def rules_text(game: str, rules: Mapping[str, str]) -> str:
    """A game and its rules, as a journal stores them."""
    return f"{game} {sorted(rules.items())}"


def _with_new_rules(stored: str, defaults: Mapping[str, str]) -> str:
    """A stored `rules_text`, with the default of each option that has been added to the game since it was written."""
    game, bracket, listed = stored.partition(" [")
    try:
        return rules_text(game, {**defaults, **dict(ast.literal_eval(bracket.strip() + listed))})
    except (ValueError, SyntaxError, TypeError):
        return stored


def _restart_argument() -> str:
    return argument("restart=True", "--restart")


class Journal:
    """A sweep's file, locked while it is open. With no path it is temporary, and goes when the journal does."""

    def __init__(self, path: Path | None) -> None:
        self.path, self._is_removed = path, False
        with self._guarded():
            self._db = sqlite3.connect(path.absolute() if path else "", timeout=0, check_same_thread=False)
            self.close = weakref.finalize(self, self._db.close)
            self._db.execute("PRAGMA main.locking_mode = EXCLUSIVE")
            self._db.execute("BEGIN EXCLUSIVE")
            if not self._one("SELECT count(*) FROM sqlite_master"):
                self._create()
            self._db.commit()
            if (self._one("PRAGMA application_id"), self._one("PRAGMA user_version")) != (_APPLICATION, FORMAT_VERSION):
                self.close()
                raise StudyError(
                    f"{path} is not a sweep's journal of this version. Name another with {argument('journal')}."
                )
            self._db.execute("CREATE TEMP TABLE shoes (number INTEGER PRIMARY KEY, line INTEGER, label, counts)")

    def _create(self) -> None:
        self._db.execute(f"PRAGMA application_id = {_APPLICATION}")
        self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self._db.execute("CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT)")
        self._db.execute("CREATE TABLE results (number INTEGER PRIMARY KEY, failed INTEGER, result TEXT)")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Turn SQLite's errors into messages that say what to do."""
        name = self.path or "The sweep's temporary file"
        try:
            yield
        except sqlite3.OperationalError as error:
            if "locked" in str(error):
                raise StudyError(f"Another sweep is using {name}. Wait for it, or write to another file.") from None
            raise StudyError(f"{name} cannot be written: {error}. Check the folder and the free space.") from None
        except sqlite3.DatabaseError:
            if self._is_removed:
                raise StudyError("The sweep's rows have been discarded. Run it again.") from None
            raise StudyError(f"{name} is damaged, or is no sweep's journal. Delete it, or name another.") from None

    def _one(self, query: str, *values: object) -> Any:
        """The one value that a query gives."""
        return self._db.execute(query, values).fetchone()[0]

    def keep_shoes(self, entries: Iterable[ListedShoe]) -> tuple[int, str]:
        """Keep the listed shoes in a temporary table, so that they need no memory. Returns their number and digest."""
        digest = hashlib.sha256()

        def numbered() -> Iterator[tuple[object, ...]]:
            for number, (line, label, counts) in enumerate(entries):
                label, counts = (text.encode(errors="replace").decode() for text in (label, counts))
                digest.update(f"{counts}\n".encode())
                yield number, line, label, counts

        with self._guarded(), self._db:
            self._db.executemany("INSERT INTO shoes VALUES (?, ?, ?, ?)", numbered())
            return self._one("SELECT count(*) FROM shoes"), digest.hexdigest()

    def begin(self, about: Mapping[str, str], defaults: Mapping[str, str], restart: bool) -> None:
        """Record what the sweep is `about`. A journal that holds rows of another question is refused.

        With `restart` any rows are dropped instead. `defaults` are those of the game's options.
        """
        with self._guarded(), self._db:
            if restart or not self.done:
                self._db.execute("DELETE FROM results")
                self._db.execute("DELETE FROM about")
                self._db.executemany("INSERT INTO about VALUES (?, ?)", about.items())
            earlier = dict(self._db.execute("SELECT name, value FROM about"))
        earlier[RULES] = _with_new_rules(earlier.get(RULES, ""), defaults)
        base_last = sorted({**about, **earlier}, key=lambda name: name == BASE_RESULTS)
        if changed := [name for name in base_last if earlier.get(name) != about.get(name)]:
            what = argument(_IN_PYTHON.get(changed[0], changed[0]), changed[0])
            method = earlier.get(SPLITS, "cdz")
            same = argument(f"splits={method!r}", f"--splits {method}") if changed[0] == SPLITS else "the same ones"
            raise StudyError(
                f"{self.path} holds an unfinished sweep with other {what}. Give {same} to resume it, or "
                f"{_restart_argument()} to drop it."
            )

    @property
    def done(self) -> int:
        """How many rows are solved, those with an error included."""
        with self._guarded():
            return int(self._one("SELECT count(*) FROM results"))

    @property
    def failed(self) -> int:
        with self._guarded():
            return int(self._one("SELECT count(*) FROM results WHERE failed"))

    def record(self, results: Iterable[tuple[int, dict[str, Any]]]) -> None:
        """Keep some rows' results, by number. A cluster may solve a row twice, and it is kept once."""
        rows = ((number, "error" in result, json.dumps(result)) for number, result in results)
        with self._guarded(), self._db:
            self._db.executemany("INSERT OR IGNORE INTO results VALUES (?, ?, ?)", rows)

    def rows(self, total: int, shoes: int) -> Iterator[JournalRow]:
        """All `total` rows in order, solved or not. If so many `shoes` are listed, each table has a row for each."""
        stride = shoes or total
        for first in range(0, total, stride):
            for start in range(first, first + stride, _ROWS_AT_ONCE):
                yield from self._some_rows(range(start, min(start + _ROWS_AT_ONCE, first + stride)), start - first)

    def _some_rows(self, numbers: range, first_shoe: int) -> Iterator[JournalRow]:
        with self._guarded():
            query = "SELECT number, result FROM results WHERE number BETWEEN ? AND ?"
            results = dict(self._db.execute(query, (numbers[0], numbers[-1])))
            found = self._db.execute("SELECT line, label, counts FROM shoes WHERE number >= ?", (first_shoe,))
            entries = [ListedShoe(*entry) for entry in islice(found, len(numbers))]
            found.close()
        for number, entry in zip_longest(numbers, entries):
            yield JournalRow(number, entry, self._parsed(results[number]) if number in results else None)

    def _parsed(self, text: str) -> dict[str, Any]:
        try:
            return dict(json.loads(text))
        except (ValueError, TypeError):
            raise StudyError(f"{self.path} is damaged. Give {_restart_argument()} to begin again.") from None

    def remove(self) -> None:
        self._is_removed = True
        self.close()
        if self.path:
            self.path.unlink(missing_ok=True)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled copy has the same rows in a temporary file of its own, and so can never delete this one."""
        with self._guarded():
            shoes = self._db.execute("SELECT line, label, counts FROM shoes ORDER BY number").fetchall()
            results = self._db.execute("SELECT number, result FROM results").fetchall()
        return _copy_of_journal, (shoes, [(number, self._parsed(text)) for number, text in results])


def _copy_of_journal(shoes: list[tuple[int, str, str]], results: list[tuple[int, dict[str, Any]]]) -> Journal:
    journal = Journal(None)
    journal.keep_shoes(ListedShoe(*shoe) for shoe in shoes)
    journal.record(results)
    return journal
