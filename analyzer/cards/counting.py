"""A count as it is kept at the table: its tags, the running count it starts from, and how its true count is rounded."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import Any

from analyzer.cards.kinds import Kinds
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import Tags, are_same_tags, tag_of, tags_for, too_fine, usual_start
from analyzer.support.errors import StudyError, argument, suggestion
from analyzer.support.limits import MOST_STEPS_IN_A_TAG
from analyzer.support.numbers import parse_fraction, whole_argument

#: A start that is further from 0 is refused.
_MOST_START = 1_000


class Rounding(StrEnum):
    """How a count is made the whole number that plays and bets go by. All but RUNNING round the true count."""

    FLOOR = "floor"
    NEAREST = "nearest"
    TRUNCATE = "truncate"
    #: The running count is not divided by the decks left, as is usual for unbalanced counts.
    RUNNING = "running"

    @classmethod
    def read(cls, name: object) -> "Rounding":
        spelt = str(name).strip().lower()
        spelt = {"down": "floor", "round": "nearest", "trunc": "truncate"}.get(spelt, spelt)
        if spelt not in list(map(str, cls)):
            raise StudyError(f"{argument('rounding')} cannot be {name!r}. {suggestion(spelt, map(str, cls))}")
        return cls(spelt)


@dataclass(frozen=True)
class Counting:
    """One player's way to keep a count.

    Tags may be fractions, so arrays hold a running count in *steps*: from 0 for a fresh shoe, and times `scale`.
    """

    tags: Tags
    rounding: Rounding
    #: The number of cards in one deck.
    deck: int
    #: The player's running count of a fresh shoe. It is added only when a count is rounded or shown.
    start: Fraction = Fraction(0)
    #: Whether the start is the system's own, which may depend on the number of decks, and not one that the user chose.
    has_usual_start: bool = field(default=True, compare=False)

    @classmethod
    def read(cls, shoe: Shoe, tags: object, rounding: object = None, start: object = None) -> "Counting":
        """From the user's arguments. By default a balanced count is floored, and any other is a running count."""
        system = tags_for(shoe, tags)
        if rounding is None:
            is_balanced = sum(tag_of(system, card) for card in shoe.deck.cards) == 0
            rounding = Rounding.FLOOR if is_balanced else Rounding.RUNNING
        first = usual_start(system, shoe) if start is None else parse_fraction(start)
        if first is None or abs(first) > _MOST_START:
            raise StudyError(
                f"{argument('start')} cannot be '{start}'. Give the running count of a fresh shoe, like -20."
            )
        return cls(system, Rounding.read(rounding), len(shoe.deck), first, has_usual_start=start is None)

    @cached_property
    def scale(self) -> int:
        """The steps in 1: the least number that makes every tag, and the start, whole when multiplied by it."""
        scale = math.lcm(self.start.denominator, *(tag.denominator for tag in self.tags.values()))
        if scale * max(abs(tag) for tag in (Fraction(1), *self.tags.values())) > MOST_STEPS_IN_A_TAG:
            raise too_fine()
        return scale

    @property
    def start_in_steps(self) -> int:
        return int(self.start * self.scale)

    def rounded(self, steps: Any, left: Any) -> Any:
        """The count that is played by, for a running count in steps and the cards left. Either may be an array."""
        steps = steps + self.start_in_steps
        if self.rounding is Rounding.RUNNING:
            return steps // self.scale
        top, bottom = steps * self.deck, left * self.scale
        if self.rounding is Rounding.NEAREST:
            return (2 * top + bottom) // (2 * bottom)
        if self.rounding is Rounding.TRUNCATE:
            return (top + (top < 0) * (bottom - 1)) // bottom
        return top // bottom

    def least_steps(self, count: Any, left: Any) -> Any:
        """The least running count, in steps, that is `rounded` to this count or above. Either may be an array."""
        top, bottom = count * left * self.scale, self.deck
        if self.rounding is Rounding.RUNNING:
            bottom = left
        elif self.rounding is Rounding.NEAREST:
            top, bottom = 2 * top - left * self.scale, 2 * bottom
        elif self.rounding is Rounding.TRUNCATE:
            top = top - (count <= 0) * (left * self.scale - 1)
        return -(-top // bottom) - self.start_in_steps

    def unrounded(self, running_count: Fraction, left: int) -> Fraction:
        """The count that is played by, before it is rounded, for a running count that went from 0."""
        kept = self.start + running_count
        return kept if self.rounding is Rounding.RUNNING else kept * self.deck / left

    def is_same_as(self, other: "Counting") -> bool:
        """Whether an index means the same under both. They may round differently, which moves it by less than 1."""
        return are_same_tags(self.tags, other.tags) and self.name == other.name

    @property
    def name(self) -> str:
        return "running count" if self.rounding is Rounding.RUNNING else "true count"

    @property
    def in_words(self) -> str:
        if self.rounding is Rounding.RUNNING:
            return "The running count is used as it is, rounded down."
        how = {
            Rounding.FLOOR: "down, so that -0.5 is -1",
            Rounding.NEAREST: "to the nearest whole number, a half upward",
            Rounding.TRUNCATE: "towards 0",
        }
        return f"The true count is the running count for each {self.deck} cards left, rounded {how[self.rounding]}."


def tags_text(tags: Tags) -> str:
    """The tags as `read_tags` takes them. It never starts with a sign, which spreadsheets take for a formula."""
    if len(tags) == Kinds.CARDS.value:
        return f"[{' '.join(map(_tag_text, tags.values()))}]"
    return " ".join(f"{card}={_tag_text(tag)}" for card, tag in tags.items())


def _tag_text(tag: Fraction) -> str:
    """A short decimal if that is exact, and else a fraction."""
    return f"{float(tag):g}" if Fraction(f"{float(tag):g}") == tag else str(tag)


def cards_left(left: object, rest: Shoe) -> int:
    """Read the user's number of unseen cards. `rest` is the shoe less the cards that show."""
    return whole_argument("left", left, 1, int(rest.size))


def read_running_count(running_count: object) -> Fraction:
    count = parse_fraction(running_count)
    if count is None:
        raise StudyError(f"The running count '{running_count}' is not a number.")
    return count


def check_can_occur(count: Fraction, possible: Collection[Fraction], left: int) -> None:
    """Refuse a running count that is not among the `possible` ones, and name the nearest that are."""
    if count in possible:
        return
    below, above = [each for each in possible if each < count], [each for each in possible if each > count]
    nearest = [_signed(each) for each in (*sorted(below)[-1:], *sorted(above)[:1])]
    raise StudyError(
        f"A running count of {_signed(count)} cannot occur with {left:,} cards left. "
        f"The nearest that can {'are' if len(nearest) > 1 else 'is'} {' and '.join(nearest)}."
    )


def true_count(running_count: Fraction, left: int, shoe: Shoe) -> Fraction:
    """The running count for each deck left, unrounded."""
    return running_count * len(shoe.deck) / left


def _signed(count: Fraction) -> str:
    return f"{float(count):+.10g}" if count else "0"
