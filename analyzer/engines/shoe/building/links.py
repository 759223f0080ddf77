"""Which states need nodes, and how they lead to one another."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple, assert_never

import numpy as np

from analyzer.engines.shoe import splits
from analyzer.engines.shoe.states.pools import card_edges
from analyzer.engines.shoe.states.states import (
    EXTRA_HAND,
    LATER_HANDS,
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    StateTable,
    TerminalState,
)
from analyzer.engines.splits import SplitMethod
from analyzer.support.arrays import Integers


class Link(NamedTuple):
    """An edge between states, and the copies of one pool's cards that it adds to those gone."""

    state: int
    kind: int = 0
    copies: int = 0


class HandEdge(NamedTuple):
    """An edge from a split to one of its hands."""

    link: Link
    #: The places in the split's `next` whose hands start along it.
    starts: tuple[int, ...]
    #: Which of the kinds of hand in `splits` it stands for.
    hands: tuple[int, ...]
    #: At a fine split: the kinds that it deals, where that is more than their pool.
    dealt: tuple[int, ...] = ()


class LinkTable(NamedTuple):
    """Links as arrays, state after state."""

    first: Integers  # by state
    width: Integers  # by state
    child: Integers
    kind: Integers
    copies: Integers

    @classmethod
    def of_states(cls, links: Mapping[int, list[Link]], states: int) -> "LinkTable":
        first, width = np.zeros(states, np.int64), np.zeros(states, np.int64)
        widths = np.array(list(map(len, links.values())), np.int64)
        first[list(links)], width[list(links)] = np.cumsum(widths) - widths, widths
        fields = np.fromiter(chain.from_iterable(chain.from_iterable(links.values())), np.int64)
        return cls(first, width, *fields.reshape(-1, len(Link._fields)).T)

    def of(self, states: Integers) -> Integers:
        """The links of each of these in turn."""
        widths = self.width[states]
        offsets = self.first[states] - (np.cumsum(widths) - widths)
        return np.asarray(np.repeat(offsets, widths) + np.arange(widths.sum()))


class Links:
    """Its dictionaries are by state, from the root down."""

    def __init__(self, table: StateTable, split_method: SplitMethod) -> None:
        self.table, self.split_method = table, split_method
        self.base = self._commonest_fixed_settlement()
        #: Where each state leads.
        self.children: dict[int, list[Link]] = {}
        #: For a decision that goes by another's values: the states that rank its actions.
        self.judges: dict[int, list[Link]] = {}
        #: Both of those, and the states that only a chart or a side wager needs.
        self.needs: dict[int, list[Link]] = {}
        self._vanished = {
            number
            for number, state in enumerate(table.states)
            if isinstance(state, TerminalState) and state.settlements <= {self.base}
        }
        #: By state: the pair card of one that splits, and otherwise -1.
        self.split_kinds = np.array(
            [table.pair_pool(each) if isinstance(each, SplitState) else -1 for each in table.states]
        )
        #: For a state that splits: the edges that its children are.
        self.hand_edges: dict[int, list[HandEdge]] = {}
        self._link_states()

    def levels(self) -> Integers:
        """By state: the most links that lead to it from the root."""
        levels = [0] * len(self.table.states)
        for number, links in self.needs.items():
            below = levels[number] + 1
            for link in links:
                if levels[link.state] < below:
                    levels[link.state] = below
        return np.array(levels)

    def card_edges(self, number: int) -> list[tuple[int, ...]]:
        """The kinds along each edge of a draw. A card that ends in the base settlement has none."""
        following = self.table.states[number].next
        return [kinds for kinds in card_edges(self.table, number) if following[kinds[0]] not in self._vanished]

    def _hand_edges(self, number: int, state: SplitState) -> list[HandEdge]:
        edges = list(self._hands(state, is_suited=number in self.table.pools.suited))
        if number in self.table.pools.suited:
            return edges
        merged: dict[Link, HandEdge] = {}
        for link, starts, hands, _ in edges:
            earlier = merged.get(link, HandEdge(link, (), ()))
            merged[link] = HandEdge(link, earlier.starts + starts, earlier.hands + hands)
        return list(merged.values())

    def _hands(self, state: SplitState, is_suited: bool) -> Iterator[HandEdge]:
        """Under CDZ- a hand's node leaves the pair's other card out, so that it is an ordinary hand's."""
        table, pool, taken_back = self.table, self.table.pair_pool(state), self.split_method.other_cards_seen - 1
        later = tuple(range(LATER_HANDS, len(state.next)))
        hands: list[tuple[tuple[int, ...], int]] = [((0,), splits.FIRST), ((1,), splits.SECOND)]
        by_kind = is_suited and len(later) > 1
        hands += [(each, splits.LATER) for each in (zip(later) if by_kind else [later])]
        for starts, turn in hands:
            start = state.next[starts[0]]
            dealt = (state.kinds[starts[0] - LATER_HANDS],) if by_kind and turn == splits.LATER else ()
            yield HandEdge(Link(start, pool, taken_back), starts, (splits.ANY[turn],), dealt)
            for kinds in card_edges(table, start):
                if kinds[0] in state.kinds:
                    second = kinds if len(kinds) < len(state.kinds) else ()
                    link = Link(table.states[start].next[kinds[0]], pool, taken_back + 1)
                    yield HandEdge(link, (), (splits.PAIRED[turn], splits.KEPT[turn]), dealt + second)
        yield HandEdge(Link(state.next[2], pool, taken_back), (), (splits.NO_HAND,))

    def without_wagers(self) -> set[int]:
        """The states that are needed when every side wager is declined."""
        needed = {self.table.root}
        for number, links in self.needs.items():
            if number in needed:
                state = self.table.states[number]
                following = {link.state for link in links}
                if isinstance(state, ChooseState) and state.wager is not None:
                    following -= {state.next[1]} - {state.next[0], state.wager}
                needed |= following
        return needed

    def _commonest_fixed_settlement(self) -> int:
        states = self.table.states
        draws = (states[number] for number in self.table.below(self.table.root))
        dealt_to = Counter(child for draw in draws if isinstance(draw, DealState) for child in draw.next)
        tally = Counter([EXTRA_HAND + 1])
        for number, times in dealt_to.items():
            if isinstance(ending := states[number], TerminalState) and len(settlements := ending.settlements) == 1:
                tally[settlements.pop()] += times
        return min(tally, key=lambda pay: (-tally[pay], pay))

    def _link_states(self) -> None:
        wanted, judge_for_themselves = {self.table.root}, self._states_that_judge_for_themselves()
        for number in range(self.table.root, -1, -1):
            if number not in wanted or number in self._vanished:
                continue
            state = self.table.states[number]
            needs = self.children[number] = self._children(number)
            if isinstance(state, ChooseState):
                if state.like is not None and number not in judge_for_themselves:
                    self.judges[number] = [Link(child) for child in state.judged_by]
                aside = [Link(other) for other in (state.like, state.wager) if other is not None]
                needs = needs + self.judges.get(number, []) + aside
            self.needs[number] = [link for link in needs if link.state not in self._vanished]
            wanted.update([link.state for link in needs])

    def _states_that_judge_for_themselves(self) -> set[int]:
        if self.split_method is SplitMethod.CDZ:
            return set()
        return self.table.below(
            *(hand for state in self.table.states if isinstance(state, SplitState) for hand in state.next)
        )

    def _children(self, number: int) -> list[Link]:
        match state := self.table.states[number]:
            case DealState():
                pool_of = self.table.pools.of_kind
                return [Link(state.next[kinds[0]], pool_of[kinds[0]], 1) for kinds in self.card_edges(number)]
            case SplitState():
                self.hand_edges[number] = self._hand_edges(number, state)
                return [edge.link for edge in self.hand_edges[number]]
            case DealDownState() | PeekState() | ChooseState() | HandsState() | TerminalState() | OutcomeState():
                return [Link(child) for child in state.next]
            case _:
                assert_never(state)
