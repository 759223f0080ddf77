"""The chance that the house's play passes through each of its states and takes each card there, in one shoe.

The dealer's table and its picture need this. A dealer polynomial cannot give it: that has only the play's ends, and
lists every set of cards whatever the shoe holds. Here the ways to deal the shoe's own cards are counted going forward.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.card import Card
from analyzer.engines.shoe.building.multisets import packed_card
from analyzer.engines.shoe.states.table import DealState, OutcomeState, StateTable, in_playing_order
from analyzer.support.errors import HandError, RunOutError

#: Cards that the house is known to get, in the order dealt: each one's seat and pool.
Known = tuple[tuple[str, int], ...]


class Flow(NamedTuple):
    #: By state: the chance that play comes to it.
    reached: Mapping[int, Fraction]
    #: By state and pool: the chance that play comes to that state, and a card of that pool is shown there.
    drawn: Mapping[tuple[int, int], Fraction]


#: How the deal stands at a state: the known cards still to come, how many others have been drawn, and which, as a
#: packed multiset of pools. Nothing is ever removed from an infinite deck.
_Dealt = tuple[Known, int, int]


def flow_from(table: StateTable, start: int, counts: Sequence[int], known: Known, *, infinite: bool) -> Flow:
    """The flow from the state `start`. `counts` are the shoe's by pool, and lack the `known` cards."""
    size = sum(counts)
    # Each counts the ways to deal: by state and how the deal stands, or by the number of cards drawn.
    ways: dict[int, Counter[_Dealt]] = defaultdict(Counter, {start: Counter({(known, 0, 0): 1})})
    reached, drawn = defaultdict[int, Counter[int]](Counter), defaultdict[tuple[int, int], Counter[int]](Counter)
    for number, ways_here in in_playing_order(ways):
        state = table.states[number]
        following = table.next_by_pool(state) if isinstance(state, DealState) else state.next
        for (waiting, cards, removed), count in ways_here.items():
            reached[number][cards] += count
            if isinstance(state, OutcomeState):
                _check_all_taken(table, waiting)
            elif not isinstance(state, DealState):
                ways[following[0]][waiting, cards, removed] += count
            elif own := next((each for each in waiting if each[0] == state.seat), None):
                at, (_, pool) = waiting.index(own), own
                ways[following[pool]][waiting[:at] + waiting[at + 1 :], cards, removed] += count
                drawn[number, pool][cards] += count
            elif cards == size and not infinite:
                raise RunOutError(f"The shoe can run out before the {state.seat} is done. Add cards to it.")
            else:
                for pool, copies_removed in enumerate(removed.to_bytes(len(counts), "little")):
                    if left := counts[pool] - copies_removed:
                        after = removed if infinite else removed + packed_card(pool)
                        ways[following[pool]][waiting, cards + 1, after] += count * left
                        drawn[number, pool][cards + 1] += count * left

    def chance(ways_by_cards: Counter[int]) -> Fraction:
        all_ways = (size**cards if infinite else math.perm(size, cards) for cards in ways_by_cards)
        return sum(map(Fraction, ways_by_cards.values(), all_ways), Fraction(0))

    return Flow(
        {key: chance(each) for key, each in reached.items()}, {key: chance(each) for key, each in drawn.items()}
    )


def card_of_pool(table: StateTable, pool: int) -> Card:
    return table.pooled_card(table.pools.members[pool][0])


def _check_all_taken(table: StateTable, waiting: Known) -> None:
    """The house is done on some line. Refuse known cards that it has not taken."""
    if waiting:
        seat, pool = waiting[0]
        card = card_of_pool(table, pool)
        raise HandError(
            f"The {seat} does not take the {card} after the cards before it, or not for certain. Give the cards in "
            "the order dealt, and only as far as they must go."
        )
