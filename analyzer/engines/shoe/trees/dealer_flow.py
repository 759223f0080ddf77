"""The chance that the house's play takes each of its steps."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.card import Card
from analyzer.engines.shoe.states.states import DealState, OutcomeState, StateTable
from analyzer.support.errors import HandError, RunOutError

#: By seat: the pools of the cards that it is known to get next.
Known = tuple[tuple[str, int], ...]
# A set of cards is one integer here, with a byte for each pool.
_BITS = 8


class Flow(NamedTuple):
    """By state, and by state and the pool that is drawn there."""

    reached: Mapping[int, Fraction]
    drawn: Mapping[tuple[int, int], Fraction]


def flow_from(table: StateTable, start: int, counts: Sequence[int], known: Known, *, infinite: bool) -> Flow:
    """`counts` are by pool, and lack the `known` cards."""
    size, step = sum(counts), 0 if infinite else 1
    # By state, then by the known cards to come, and how many others are gone, and which: the ways to deal those.
    ways: dict[int, Counter[tuple[Known, int, int]]] = defaultdict(Counter, {start: Counter({(known, 0, 0): 1})})
    reached, drawn = defaultdict[int, Counter[int]](Counter), defaultdict[tuple[int, int], Counter[int]](Counter)
    while ways:
        number = max(ways)
        state = table.states[number]
        for (waiting, cards, removed), count in ways.pop(number).items():
            reached[number][cards] += count
            if isinstance(state, OutcomeState):
                _check_all_taken(table, waiting)
            elif not isinstance(state, DealState):
                ways[state.next[0]][waiting, cards, removed] += count
            elif own := next((each for each in waiting if each[0] == state.seat), None):
                later = waiting[: waiting.index(own)] + waiting[waiting.index(own) + 1 :]
                ways[state.next[table.pools.members[own[1]][0]]][later, cards, removed] += count
                drawn[number, own[1]][cards] += count
            elif cards * step == size:
                raise RunOutError(f"The shoe can run out before the {state.seat} is done. Add cards to it.")
            else:
                for pool, kinds in enumerate(table.pools.members):
                    if left := counts[pool] - (removed >> _BITS * pool) % 2**_BITS:
                        ways[state.next[kinds[0]]][waiting, cards + 1, removed + (step << _BITS * pool)] += count * left
                        drawn[number, pool][cards + 1] += count * left

    def chance(by_cards: Counter[int]) -> Fraction:
        orders = (size**cards if infinite else math.perm(size, cards) for cards in by_cards)
        return sum(map(Fraction, by_cards.values(), orders), Fraction(0))

    return Flow(
        {key: chance(each) for key, each in reached.items()}, {key: chance(each) for key, each in drawn.items()}
    )


def card_of_pool(table: StateTable, pool: int) -> Card:
    first, *others = table.pools.members[pool]
    return Card(table.kinds.cards[first].rank) if others else table.kinds.cards[first]


def _check_all_taken(table: StateTable, waiting: Known) -> None:
    if waiting:
        seat, pool = waiting[0]
        card = card_of_pool(table, pool)
        raise HandError(
            f"The {seat} does not take the {card} after the cards before it, or not for certain. Give the cards in "
            "the order dealt, and only as far as they must go."
        )
