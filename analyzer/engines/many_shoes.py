"""An engine's optional part that values one bet on many shoes, faster than solving each would.

Each shoe gets its own best play, or all of them get one `FixedPlay`. A *row* is a finite shoe as numbers: how many
cards it holds of each kind in `bet.partition`, once any cards that the bet waits for have shown.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.engines.interface import Solved
from analyzer.engines.splits import SplitMethod
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import ShoeError
from analyzer.support.numbers import Number


class FixedPlay(NamedTuple):
    """An action for every hand that any shoe can deal. It is plain data, so it can be sent to another process."""

    splits: SplitMethod
    #: In the engine's own encoding. Equal bytes mean equal play.
    actions: bytes


class ShoeValue(NamedTuple):
    ev: Number
    #: As `Solved.run_out_bound`.
    run_out_bound: float | None


class PolynomialSize(NamedTuple):
    """A fixed strategy's value is a polynomial in the shoe's counts, over N (N - 1) ... for a shoe of N cards."""

    #: The most cards that a round can take. The denominator has that many factors.
    degree: int
    #: Roughly the steps that it takes to solve one shoe.
    work: int


class ManyShoes(ABC):
    """Wherever `play` is None, each shoe is played perfectly."""

    @abstractmethod
    def can_follow(self, solved: Solved) -> bool:
        """Whether `solved` is of the same rules of play as this bet. Its payouts and its shoe may differ."""

    @abstractmethod
    def fixed_play(self, solved: Solved) -> FixedPlay:
        """The play of `solved`. A hand that its shoe cannot deal is played as is best for an infinite deck."""

    @abstractmethod
    def value_shoes(
        self, shoes: Sequence[Shoe], play: FixedPlay | None, *, exact: bool
    ) -> Sequence[ShoeValue | ShoeError]:
        """For each shoe: the bet's value, or why the bet cannot be dealt from it."""

    @abstractmethod
    def row_of(self, shoe: Shoe) -> Integers:
        """A finite shoe as a row. It is refused if it does not tell apart the cards that the bet does."""

    @abstractmethod
    def check_rows(self, rows: Integers, play: FixedPlay | None) -> None:
        """Refuse, by its number, a row that the bet cannot be dealt from, or whose value running out could move."""

    @abstractmethod
    def value_rows(self, rows: Integers, play: FixedPlay | None, jobs: int = 1) -> Floats:
        """The bet's value for each row, in floats, on `jobs` cores. The rows are not checked."""

    @property
    @abstractmethod
    def polynomial_size(self) -> PolynomialSize:
        """What it takes to find the bet's value as a formula in the number of decks."""

    @abstractmethod
    def check_polynomial_holds(self, shoe: Shoe) -> None:
        """Refuse a shoe that some legal line of play would run out of. No formula is true of such a shoe."""


@contextmanager
def naming_row(number: int) -> Iterator[None]:
    """Add a row's number to any refusal of its shoe."""
    try:
        yield
    except ShoeError as error:
        raise type(error)(f"Row {number} of the counts (from 0): {error}") from None
