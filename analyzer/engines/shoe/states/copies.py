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
from analyzer.engines.shoe.states.table import DealState, State, StateTable
from analyzer.support.errors import ShoeError, counted

#: Any large game has lines with a few copies too many. Only more than this are blamed for a bet's being too large.
_SPARE_COPIES = 8


@dataclass(frozen=True)
class CopyLimits:
    """The kinds of card whose copies an unfolding counts, so that it follows no line that takes too many."""

    kinds: Partition
    decks: float
    #: By kind, for those that are limited: its copies in the shoe.
    most: Mapping[int, int] = field(default_factory=dict)
    #: The limited kinds that are counted over the whole round. Any other is counted afresh when the house starts, so
    #: that the house's play is the same after every hand.
    shared: frozenset[int] = frozenset()

    def used_up(self, dealt: Sequence[int]) -> set[int]:
        """The limited kinds of which every copy is among the kinds `dealt`."""
        return {kind for kind, most in self.most.items() if dealt.count(kind) == most}

    def kept_in_house(self, dealt: tuple[int, ...]) -> tuple[int, ...]:
        """Those of the kinds `dealt` that still count once the house starts to play."""
        return dealt and tuple(kind for kind in dealt if kind in self.shared)

    def ruling_out(self, line: Sequence[int], *, is_too_large: bool) -> "CopyLimits | None":
        """Tighter limits, after a fault on a line that deals these kinds. None if the shoe can deal that line.

        A kind is first limited. If it still comes too often, it is counted over the whole round.
        """
        for kind, dealt in Counter(line).most_common():
            held = self.decks * sum(self.kinds.deck.copies[card] for card in self.kinds.members[kind])
            if dealt > held + (_SPARE_COPIES if is_too_large else 0) and kind not in self.shared:
                if kind in self.most:
                    return replace(self, shared=self.shared | {kind})
                return replace(self, most={**self.most, kind: int(held)})
        return None

    @property
    def endless_shoe_note(self) -> str:
        """The end of a sentence that says why a line never ends, where the shoe is to blame."""
        return ", since an infinite deck never runs out of any card" if self.decks == math.inf else ""


def cards_on_every_line(states: Sequence[State], house: int, outcome: int) -> list[int]:
    """The kinds of card, with repeats, that the house cannot reach an outcome without."""

    @cache
    def needed(number: int) -> Counter[int] | None:
        """The cards common to all lines from this state to the outcome. None if no line gets there."""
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
    """Refuse a shoe's counts by kind, if it could deal a line that the table leaves out."""
    for kind, most in table.most_copies.items():
        if counts[kind] > (0 if infinite else most):
            held = "an infinite deck never runs out of them" if infinite else f"this shoe holds {counts[kind]}"
            way_out = "Give a number of decks" if infinite else "Set the game's own decks to the largest shoe wanted"
            raise ShoeError(
                f"These rules rely on there being at most {counted(most, 'card')} like {table.kinds.cards[kind]}, and "
                f"{held}. {way_out}, or have the rules say what becomes of a further one."
            )
