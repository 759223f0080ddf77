"""A count as it is kept at the table: its tags, and how its true count is made a whole number."""

import math
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import Any

from analyzer.cards.kinds import Kinds
from analyzer.cards.shoe import Shoe
from analyzer.errors import StudyError, argument, suggestion
from analyzer.limits import MOST_STEPS_IN_A_TAG
from analyzer.strategy.counting.tags import Tags, tag_of, tags_for, too_fine


class Rounding(StrEnum):
    FLOOR = "floor"
    NEAREST = "nearest"
    TRUNCATE = "truncate"
    #: As unbalanced counts are used.
    RUNNING = "running"

    @classmethod
    def read(cls, name: object) -> "Rounding":
        spelt = "floor" if name is None else str(name).strip().lower()
        spelt = {"down": "floor", "round": "nearest", "trunc": "truncate"}.get(spelt, spelt)
        if spelt not in list(map(str, cls)):
            raise StudyError(f"{argument('rounding')} cannot be {name!r}. {suggestion(spelt, map(str, cls))}")
        return cls(spelt)


@dataclass(frozen=True)
class Counting:
    tags: Tags
    rounding: Rounding
    #: The cards in a deck.
    deck: int

    @classmethod
    def read(cls, shoe: Shoe, tags: object, rounding: object = None) -> "Counting":
        counting = cls(tags_for(shoe, tags), Rounding.read(rounding), len(shoe.deck))
        if counting.scale * max(abs(tag) for tag in (Fraction(1), *counting.tags.values())) > MOST_STEPS_IN_A_TAG:
            raise too_fine()
        return counting

    @cached_property
    def scale(self) -> int:
        """Times this, every tag and running count is a whole number of steps."""
        return math.lcm(*(tag.denominator for tag in self.tags.values()))

    def rounded(self, steps: Any, left: Any) -> Any:
        """The count that is played by, for a running count in steps. Either argument may be an array."""
        if self.rounding is Rounding.RUNNING:
            return steps // self.scale
        top, bottom = steps * self.deck, left * self.scale
        if self.rounding is Rounding.NEAREST:
            return (2 * top + bottom) // (2 * bottom)
        if self.rounding is Rounding.TRUNCATE:
            return (top + (top < 0) * (bottom - 1)) // bottom
        return top // bottom

    def index_near(self, running_count: float, left: int) -> int:
        """The rounded count that starts nearest to this running count."""
        if self.rounding is Rounding.RUNNING:
            return math.ceil(running_count - 0.5 + 0.5 / self.scale)
        true_count = running_count * self.deck / left
        if self.rounding is Rounding.NEAREST:
            return math.floor(true_count + 1)
        if self.rounding is Rounding.TRUNCATE:  # All from -1 to 1 is 0.
            return max(round(true_count), 1) if true_count > 0 else min(round(true_count) + 1, 0)
        return round(true_count)

    def is_same_as(self, other: "Counting") -> bool:
        same_tags = all(tag_of(self.tags, card) == tag_of(other.tags, card) for card in Kinds.CARDS.cards)
        return same_tags and self.rounding is other.rounding

    @property
    def name(self) -> str:
        return "running count" if self.rounding is Rounding.RUNNING else "true count"

    @property
    def in_words(self) -> str:
        if self.rounding is Rounding.RUNNING:
            return "The running count starts at 0, and is used as it is, rounded down."
        how = {
            Rounding.FLOOR: "down, so that -0.5 is -1",
            Rounding.NEAREST: "to the nearest whole number, a half upward",
            Rounding.TRUNCATE: "towards 0",
        }
        return f"The true count is the running count for each {self.deck} cards left, rounded {how[self.rounding]}."


def tags_text(tags: Tags) -> str:
    """As `read_tags` takes them. A spreadsheet would take a list that starts with a sign for a formula."""
    if len(tags) == Kinds.CARDS.value:
        return f"[{' '.join(map(_tag_text, tags.values()))}]"
    return " ".join(f"{card}={_tag_text(tag)}" for card, tag in tags.items())


def _tag_text(tag: Fraction) -> str:
    return f"{float(tag):g}" if Fraction(f"{float(tag):g}") == tag else str(tag)
