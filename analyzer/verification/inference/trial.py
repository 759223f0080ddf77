"""Trying a layout on a log's first rows."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import SOUND, WRONG_WINNER, Replayed
from analyzer.engines.replay import LoggedPlay
from analyzer.support.files.batches import Batch
from analyzer.support.files.rows import HEAD
from analyzer.verification.inference.refusal import AmbiguityError
from analyzer.verification.logs import hints
from analyzer.verification.logs.cells import Memos
from analyzer.verification.logs.layout import STEP, LogLayout, columns_argument
from analyzer.verification.logs.rounds import RoundReader
from analyzer.verification.logs.table import LogTable
from analyzer.verification.logs.values import NOTHING, UnreadableError
from analyzer.verification.replaying import Replayer, Rounds
from analyzer.verification.thresholds import ENOUGH_ROUNDS, FAR_FEWER, FEW, NEARLY_ALL, SAMPLE


class Candidate(NamedTuple):
    """A candidate layout, with the first rounds as it reads them and what the rules find in those."""

    rules: BetRules
    layout: LogLayout
    rounds: Rounds
    found: Replayed
    #: How many rows could not be read.
    unreadable: int

    @property
    def size(self) -> int:
        """How many rounds were read."""
        return len(self.rounds.lines)

    @property
    def amounts(self) -> np.ndarray:
        """By round: its money as logged, or for a balance its change."""
        return self.rounds.amounts[self.layout.money or "net"]

    @property
    def sound(self) -> np.ndarray:
        """By round: whether it has no fault."""
        return np.asarray(self.found.fault == SOUND)

    @property
    def dealt_rightly(self) -> np.ndarray:
        """By round: whether its cards follow the rules, whatever its result."""
        return np.asarray(self.sound | (self.found.fault >= WRONG_WINNER))

    @property
    def faults(self) -> int:
        """The rounds with a fault, and the rows that could not be read."""
        return int((~self.sound).sum()) + self.unreadable

    def faults_beside(self, other: "Candidate") -> int:
        """`faults` for a comparison with another. Rows that neither can read say nothing of which is the better."""
        return self.faults - min(self.unreadable, other.unreadable)

    def has_far_fewer_faults(self, other: "Candidate", least: int = 1) -> bool:
        """Whether the other has many times the faults of this one, and at `least` so many."""
        return other.faults_beside(self) >= max(least, FAR_FEWER * self.faults_beside(other))

    @property
    def sound_share(self) -> float:
        """The share of the rounds that are sound, with unreadable rows counted as faulty rounds."""
        return int(self.sound.sum()) / (self.size + self.unreadable)

    @property
    def result_rows(self) -> np.ndarray:
        """By round: the row that has its result, or -1 where a split has several."""
        firsts = self.rounds.first_rows
        lasts = np.append(firsts[1:] - 1, firsts[-1])
        return lasts if self.layout.row == STEP else np.where(lasts == firsts, firsts, -1)


class _CountingReader(RoundReader):
    """A reader that only counts the rows that it cannot read: a trial needs no reasons."""

    def account_for(self, batch: Batch, row: int) -> None:
        self.leftovers.unreadable += 1


@dataclass
class Trial:
    """A log's first `rows`, with the means to look at their columns and to replay them by any layout."""

    table: LogTable
    replayer: Replayer
    memos: Memos
    #: Finds the likeliest way to play a round.
    play: LoggedPlay
    #: The fields that the user has settled.
    given: Collection[str]
    rows: int = HEAD

    def __post_init__(self) -> None:
        self.rules, self.is_short = self.replayer.rules, len(self.table.likely_rounds) < ENOUGH_ROUNDS
        self.batch = Batch.of(self.table.likely_rounds[: self.rows], range(self.table.width))
        #: By column: its cells in the table's first rows, those of them that are not empty, and the first of those.
        self.cells: Callable[[int], list[str]] = cache(lambda at: [cell.strip() for cell in self.table.cells_at(at)])
        self.filled = cache(lambda column: [cell for cell in self.cells(column) if cell.lower() not in NOTHING])
        self.sample = cache(lambda column: self.filled(column)[:SAMPLE])

    @cached_property
    def quick(self) -> "Trial":
        """The same trial, replaying fewer rows."""
        return replace(self, rows=SAMPLE)

    def run(self, layout: LogLayout) -> Candidate | None:
        """Read and replay the rows by this layout. None if it has no results, or no round can be read."""
        if not layout.has_results(self.rules):
            return None
        replayer = self.replayer.by(layout)
        reader = _CountingReader(self.table, replayer, self.memos)
        rounds = reader.read_whole(self.batch)
        return rounds and Candidate(
            self.rules, layout, rounds, replayer.examine(rounds, self.play), reader.leftovers.unreadable
        )

    def best(self, layouts: Iterable[LogLayout]) -> Candidate | None:
        """The candidate with the largest share of sound rounds. Of equals, the first."""
        best = None
        for candidate in filter(None, map(self.run, layouts)):
            # The same faults are a smaller share where a split's hands count as rounds, which is no better.
            if best is None or (candidate.sound_share > best.sound_share and candidate.faults != best.faults):
                best = candidate
            if not best.faults:
                break
        return best

    def best_beside(self, layout: LogLayout, options: Iterable[LogLayout]) -> tuple[LogLayout, float]:
        """The best option, and its share of sound rounds over that of `layout`. Or else `layout` and 0."""
        best = self.best(options)
        without = best and self.run(layout)
        return (best.layout, best.sound_share / (without.sound_share or 1)) if best and without else (layout, 0)

    def is_open(self, layout: LogLayout, field: str) -> bool:
        """Whether the field is still to be guessed: the game has it, and neither the user nor the layout has set it."""
        return field in layout.fields and field not in self.given and not layout.has(field)

    def positions(self, layout: LogLayout, field: str) -> list[int]:
        """The columns that the layout gives to this field."""
        return list(map(self.table.position, layout.fields.get(field, ())))

    def cells_of(self, layout: LogLayout, field: str) -> list[str]:
        """The cells of the field's first column."""
        return self.cells(self.positions(layout, field)[0])

    def assign(self, layout: LogLayout, field: str, *positions: int) -> LogLayout:
        """The layout with the field read from these columns. With none, the field is left out."""
        return layout.with_field(field, *map(self.table.place, positions))

    def doubting(self, layout: LogLayout, columns: Iterable[int]) -> LogLayout:
        """The layout with these columns added to `doubtful`."""
        return layout.but(doubtful=tuple(dict.fromkeys([*layout.doubtful, *map(self.table.place, columns)])))

    def taken_columns(self, layout: LogLayout) -> set[int]:
        return {column for field in layout.fields for column in self.positions(layout, field)}

    def free_columns(self, layout: LogLayout) -> list[int]:
        """The columns that no field has, and that are not empty."""
        taken = self.taken_columns(layout)
        return [column for column in range(self.table.width) if column not in taken and self.filled(column)]

    def hint(self, field: str, column: int) -> int:
        """How strongly the column's header names the field, from `hints.NO_HINT` to `hints.IS_EXACTLY`."""
        return hints.strength(field, self.table.name_at(column), self.rules)

    def hinted(self, layout: LogLayout, field: str, least: int = hints.NO_HINT) -> list[int]:
        """The free columns with at least this hint for the field, the strongest first."""
        columns = [column for column in self.free_columns(layout) if self.hint(field, column) >= least]
        return sorted(columns, key=lambda column: -self.hint(field, column))

    def seat_named(self, column: int) -> str | None:
        """The seat that the column's header speaks of. A header of one letter may be anything, so it names none."""
        name = self.table.name_at(column)
        return hints.seat_named(name, self.rules) if len(name) > 1 else None

    def readable_share(self, layout: LogLayout, field: str, column: int) -> float:
        """The share of the column's filled cells that could be this field."""
        memo, cells = self.memos.of(field, layout), self.sample(column)
        return sum(not isinstance(memo[cell], UnreadableError) for cell in cells) / max(len(cells), 1)

    def could_be(self, layout: LogLayout, field: str, column: int) -> bool:
        """Whether nearly all of the column's filled cells can be read as this field."""
        return self.readable_share(layout, field, column) > NEARLY_ALL

    def texts(self, column: int, rows: np.ndarray) -> list[str]:
        """The column's cells in these rows of the batch. Row -1 gives an empty cell."""
        texts, codes = self.batch.columns[column]
        return [texts[codes[row]].strip() if row >= 0 else "" for row in rows.tolist()]

    def is_bookkeeping(self, column: int) -> bool:
        return hints.is_bookkeeping(self.table.name_at(column), self.cells(column))

    def ask_which(self, layout: LogLayout, field: str, choices: Iterable[Iterable[int]]) -> AmbiguityError:
        """The question to raise where each of these choices of columns could be the field, and none plainly is."""
        options = list(dict.fromkeys(map(tuple, choices)))[:FEW]
        names = " or ".join(", ".join(map(self.table.title, option)) for option in options)
        flag = columns_argument({field: ",".join(str(self.table.place(column)) for column in options[0])})
        cause = f"In {self.table.name}, {names} could be the {field}, and nothing shows it for sure."
        way_out = f"Say which, like {flag}." if len(options) > 1 else f"If it is, give {flag}."
        return AmbiguityError(cause, layout.left_open(field), way_out, columns=chain.from_iterable(options))
