"""Leaving out lines that take more copies of a card than the shoe holds.

A table is meant to serve every shoe, so at first any card is followed any number of times. But rules may rely on the
shoe: a redraw on a joker ends only because the jokers do. Where rules fail on a line that their shoe cannot deal, that
kind's copies are limited, and the table then serves only shoes that hold no more.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from operator import and_

from analyzer.cards.kinds import Partition
from analyzer.engines.shoe.states.states import DealState, State, StateTable
from analyzer.support.errors import ShoeError, counted

#: A line of any large game may hold a few copies too many, without those being why it is large.
_SPARE_COPIES = 8


@dataclass(frozen=True)
class CopyLimits:
    kinds: Partition
    decks: float
    #: By kind, for those that are limited: its copies in the shoe.
    most: Mapping[int, int] = field(default_factory=dict)
    #: The house counts the other kinds afresh, so that it plays alike against every hand. Of these it cannot.
    shared: frozenset[int] = frozenset()

    def used_up(self, dealt: Sequence[int]) -> set[int]:
        return {kind for kind, most in self.most.items() if dealt.count(kind) == most}

    def kept_in_house(self, dealt: tuple[int, ...]) -> tuple[int, ...]:
        return dealt and tuple(kind for kind in dealt if kind in self.shared)

    def ruling_out(self, line: Sequence[int], *, is_too_large: bool) -> "CopyLimits | None":
        """Tighter limits, under which this line of cards is not followed. None if the shoe can deal it."""
        for kind, dealt in Counter(line).most_common():
            held = self.decks * sum(self.kinds.deck.copies[card] for card in self.kinds.members[kind])
            if dealt > held + (_SPARE_COPIES if is_too_large else 0) and kind not in self.shared:
                if kind in self.most:
                    return replace(self, shared=self.shared | {kind})
                return replace(self, most={**self.most, kind: int(held)})
        return None

    @property
    def endless_shoe_note(self) -> str:
        return ", since an infinite deck never runs out of any card" if self.decks == math.inf else ""


def cards_on_every_line(states: Sequence[State], house: int, outcome: int) -> list[int]:
    """The kinds of card, with repeats, that the house cannot reach an outcome without."""

    @cache
    def needed(number: int) -> Counter[int] | None:
        if number == outcome:
            return Counter()
        state = states[number]
        ways = [
            later + Counter([kind]) if isinstance(state, DealState) else later
            for kind, following in enumerate(state.next)
            if (later := needed(following)) is not None
        ]
        return reduce(and_, ways) if ways else None

    return list((needed(house) or Counter()).elements())


def check_copies(table: StateTable, counts: Sequence[int], *, infinite: bool = False) -> None:
    """Refuse a shoe that could deal a line which the table leaves out."""
    for kind, most in table.most_copies.items():
        if counts[kind] > (0 if infinite else most):
            held = "an infinite deck never runs out of them" if infinite else f"this shoe holds {counts[kind]}"
            way_out = "Give a number of decks" if infinite else "Set the game's own decks to the largest shoe wanted"
            raise ShoeError(
                f"These rules rely on there being at most {counted(most, 'card')} like {table.kinds.cards[kind]}, and "
                f"{held}. {way_out}, or have the rules say what becomes of a further one."
            )
