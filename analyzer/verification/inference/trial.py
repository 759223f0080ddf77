"""Trying a layout on a log's first rows."""

from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import SOUND, Replayed
from analyzer.engines.replay import LoggedPlay
from analyzer.support.files.batches import Batch
from analyzer.support.files.rows import HEAD
from analyzer.verification.logs import hints
from analyzer.verification.logs.cells import Memos
from analyzer.verification.logs.layout import STEP, LogLayout, columns_argument
from analyzer.verification.logs.rounds import RoundReader
from analyzer.verification.logs.table import LogTable
from analyzer.verification.logs.values import NOTHING, UnreadableError
from analyzer.verification.replaying import Replayer, Rounds

#: With fewer rounds than this, a column may fit by chance.
ENOUGH = 20
_CELLS_LOOKED_AT = 300


class AmbiguityError(Exception):
    """The user has to choose. `layout` is the nearest, and `keys` are its lines that he should look at."""

    def __init__(self, question: str, layout: LogLayout, *keys: str) -> None:
        super().__init__(question)
        self.layout, self.keys = layout, keys


class Candidate(NamedTuple):
    rules: BetRules
    layout: LogLayout
    rounds: Rounds
    found: Replayed
    unreadable: int

    @property
    def size(self) -> int:
        return len(self.rounds.lines)

    @property
    def sound(self) -> np.ndarray:
        return np.asarray(self.found.fault == SOUND)

    @property
    def faults(self) -> int:
        return int((~self.sound).sum()) + self.unreadable

    def faults_beside(self, other: "Candidate") -> int:
        """Rows that neither can read say nothing of which is the better."""
        return self.faults - min(self.unreadable, other.unreadable)

    @property
    def share(self) -> float:
        """Of the rounds, those that are sound."""
        return int(self.sound.sum()) / (self.size + self.unreadable)

    @property
    def result_rows(self) -> np.ndarray:
        """By round: the row that has its result, or -1 where a split has several."""
        firsts = self.rounds.first_rows
        lasts = np.append(firsts[1:] - 1, firsts[-1])
        return lasts if self.layout.row == STEP else np.where(lasts == firsts, firsts, -1)


class _CountingReader(RoundReader):
    """A trial needs no reasons for the rows that it cannot read."""

    def account_for(self, batch: Batch, row: int) -> None:
        self.leftovers.unreadable += 1


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.lower() not in NOTHING]


class Trial:
    def __init__(
        self,
        table: LogTable,
        replayer: Replayer,
        memos: Memos,
        play: LoggedPlay,
        given: Collection[str],
        rows: int = HEAD,
    ) -> None:
        """`given` are the fields that the user has settled. `play` says which is the likeliest way to play a round."""
        self._play = play
        self.table, self.rules, self.replayer, self.memos, self.given = table, replayer.rules, replayer, memos, given
        self.batch = Batch.of(table.likely_rounds[:rows], range(table.width))
        self.cells: Callable[[int], list[str]] = cache(lambda at: [cell.strip() for cell in table.cells_at(at)])
        self.filled: Callable[[int], list[str]] = cache(lambda at: _filled(self.cells(at)))

    def shorter(self, rows: int) -> "Trial":
        return Trial(self.table, self.replayer, self.memos, self._play, self.given, rows)

    def run(self, layout: LogLayout) -> Candidate | None:
        """None if no round can be read."""
        if not layout.has_results(self.rules):
            return None
        replayer = self.replayer.by(layout)
        reader = _CountingReader(self.table, replayer, self.memos)
        rounds = reader.read_whole(self.batch)
        return rounds and Candidate(
            self.rules, layout, rounds, replayer.examine(rounds, self._play), reader.leftovers.unreadable
        )

    def best(self, layouts: Iterable[LogLayout]) -> Candidate | None:
        """The first of those that replay best."""
        best = None
        for candidate in filter(None, map(self.run, layouts)):
            # The same faults are a smaller share where a split's hands count as rounds, which is no better.
            if best is None or (candidate.share > best.share and candidate.faults != best.faults):
                best = candidate
            if not best.faults:
                break
        return best

    def is_open(self, layout: LogLayout, field: str) -> bool:
        return field in layout.fields and field not in self.given and not layout.has(field)

    def positions(self, layout: LogLayout, field: str) -> list[int]:
        return list(map(self.table.position, layout.fields.get(field, ())))

    def put(self, layout: LogLayout, field: str, *positions: int) -> LogLayout:
        return layout.with_field(field, *map(self.table.place, positions))

    def free(self, layout: LogLayout) -> list[int]:
        """The columns that no field has, and that are not empty."""
        taken = {at for field in layout.fields for at in self.positions(layout, field)}
        return [at for at in range(self.table.width) if at not in taken and self.filled(at)]

    def hint(self, field: str, at: int) -> int:
        return hints.strength(field, self.table.name_at(at), self.rules)

    def hinted(self, layout: LogLayout, field: str, least: int = hints.NO_HINT) -> list[int]:
        """Free columns, the likeliest first."""
        columns = [at for at in self.free(layout) if self.hint(field, at) >= least]
        return sorted(columns, key=lambda at: -self.hint(field, at))

    def seat_named(self, at: int) -> str | None:
        """A letter alone may be anything."""
        name = self.table.name_at(at)
        return hints.seat_named(name, self.rules) if len(name) > 1 else None

    def readable(self, layout: LogLayout, field: str, at: int) -> float:
        """The share of the column's filled cells that could be this field."""
        memo, cells = self.memos.of(field, layout), self.filled(at)[:_CELLS_LOOKED_AT]
        return sum(not isinstance(memo[cell], UnreadableError) for cell in cells) / max(len(cells), 1)

    def texts(self, at: int, rows: np.ndarray) -> list[str]:
        """The cells of these rows of the batch. That of row -1 is empty."""
        texts, codes = self.batch.columns[at]
        return [texts[codes[row]].strip() if row >= 0 else "" for row in rows.tolist()]

    def is_bookkeeping(self, at: int) -> bool:
        return hints.is_bookkeeping(self.table.name_at(at), self.cells(at))

    def ask_which(self, layout: LogLayout, field: str, choices: Iterable[Iterable[int]]) -> AmbiguityError:
        names = " or ".join(dict.fromkeys(", ".join(map(self.table.title, choice)) for choice in choices))
        way_out = columns_argument({field: "NAME"})
        question = f"In {self.table.name}, {names} could be the {field}. Say which with {way_out}."
        return AmbiguityError(question, layout.left_open(field))
