"""Which states need nodes, and the links between them.

A *link* is an edge from one state to another, with the cards that it removes. Every node of a state has the same links,
so they are worked out once here. A terminal state that pays only the base settlement gains nothing and gets no nodes.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple, assert_never

import numpy as np

from analyzer.engines.shoe.kernels.arrays import ANY, FIRST, KEPT, LATER, NO_HAND, PAIRED, SECOND
from analyzer.engines.shoe.states.pools import card_edges
from analyzer.engines.shoe.states.table import (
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
    """An edge to a state. It adds so many `copies` of the pool `kind` to the cards removed, or takes them back."""

    state: int
    kind: int = 0
    copies: int = 0


class HandEdge(NamedTuple):
    """An edge from a split to one of the single hands that its value is a sum of (`splits/coefficients.py`)."""

    link: Link
    #: The indices in the split's `next` whose hands start along it.
    starts: tuple[int, ...]
    #: Which of the kinds of split hand it stands for.
    hands: tuple[int, ...]
    #: At a suited split: the kinds of the cards that it deals, where the hand knows more of them than their pool.
    dealt: tuple[int, ...] = ()


class LinkTable(NamedTuple):
    """Links as arrays, with those of each state together."""

    first: Integers  # by state: its first link
    width: Integers  # by state: how many links it has
    child: Integers  # this and the next two are by link, and are the fields of `Link`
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
        """The indices of the links of each of these states in turn."""
        widths = self.width[states]
        offsets = self.first[states] - (np.cumsum(widths) - widths)
        return np.asarray(np.repeat(offsets, widths) + np.arange(widths.sum()))


class Links:
    """A table's links. Each dictionary has the states that need nodes, in order from the root down."""

    def __init__(self, table: StateTable, split_method: SplitMethod) -> None:
        self.table, self.split_method = table, split_method
        #: The base settlement, from which values are measured.
        self.base = self._commonest_fixed_settlement()
        #: Where each state leads.
        self.children: dict[int, list[Link]] = {}
        #: For a choice that is played like another: the states that rank its actions.
        self.judges: dict[int, list[Link]] = {}
        #: A state's children and judges, with the choice that it is like, and the side wager that it offers.
        self.needs: dict[int, list[Link]] = {}
        #: The states that those links lead to.
        self.needed_states: dict[int, set[int]] = {}
        self._pay_the_base = {
            number
            for number, state in enumerate(table.states)
            if isinstance(state, TerminalState) and state.settlements <= {self.base}
        }
        #: By state: the pair's pool if it splits, and otherwise -1.
        self.split_kinds = np.array(
            [table.pair_pool(each) if isinstance(each, SplitState) else -1 for each in table.states]
        )
        #: For a state that splits: its children, with the hands that each stands for.
        self.hand_edges: dict[int, list[HandEdge]] = {}
        self._link_states()

    def levels(self) -> Integers:
        """By state: its level, which is the length of the longest chain of links from the root to it."""
        levels = [0] * len(self.table.states)
        for number, following in self.needed_states.items():
            below = levels[number] + 1
            for state in following:
                if levels[state] < below:
                    levels[state] = below
        return np.array(levels)

    def card_edges(self, number: int) -> list[tuple[int, ...]]:
        """The kinds along each edge out of a deal. A card that ends in the base settlement has none."""
        following = self.table.states[number].next
        return [kinds for kinds in card_edges(self.table, number) if following[kinds[0]] not in self._pay_the_base]

    def _hand_edges(self, number: int, state: SplitState) -> list[HandEdge]:
        """A split's edges. Hands with the same link share one, unless the suits seen may tell them apart."""
        edges = list(self._hands(state, is_suited=number in self.table.pools.suited))
        if number in self.table.pools.suited:
            return edges
        merged: dict[Link, HandEdge] = {}
        for link, starts, hands, _ in edges:
            earlier = merged.get(link, HandEdge(link, (), ()))
            merged[link] = HandEdge(link, earlier.starts + starts, earlier.hands + hands)
        return list(merged.values())

    def _hands(self, state: SplitState, is_suited: bool) -> Iterator[HandEdge]:
        """For the first hand, the second and the later ones: an edge to its start, and on past a second pair card.

        The last edge counts the hands that the split adds to the round.
        """
        table, pool = self.table, self.table.pair_pool(state)
        # Under CDZ- this is -1: the pair's other card is put back, so that the hand's nodes are an unsplit hand's.
        copies = self.split_method.other_cards_seen - 1
        later = tuple(range(LATER_HANDS, len(state.next)))
        hands: list[tuple[tuple[int, ...], int]] = [((0,), FIRST), ((1,), SECOND)]
        by_kind = is_suited and len(later) > 1
        hands += [(each, LATER) for each in (zip(later) if by_kind else [later])]
        for starts, turn in hands:
            start = state.next[starts[0]]
            dealt = (state.kinds[starts[0] - LATER_HANDS],) if by_kind and turn == LATER else ()
            yield HandEdge(Link(start, pool, copies), starts, (ANY[turn],), dealt)
            for kinds in card_edges(table, start):
                if kinds[0] in state.kinds:
                    second = kinds if len(kinds) < len(state.kinds) else ()
                    link = Link(table.states[start].next[kinds[0]], pool, copies + 1)
                    yield HandEdge(link, (), (PAIRED[turn], KEPT[turn]), dealt + second)
        yield HandEdge(Link(state.next[2], pool, copies), (), (NO_HAND,))

    def without_wagers(self) -> set[int]:
        """The states that are needed when every side wager is declined. Valuing the wager on its own is among them."""
        needed = {self.table.root}
        for number, following in self.needed_states.items():
            if number in needed:
                state = self.table.states[number]
                if isinstance(state, ChooseState) and state.wager is not None:
                    declined, accepted = state.next
                    following = following - ({accepted} - {declined, state.wager})
                needed |= following
        return needed

    def _commonest_fixed_settlement(self) -> int:
        """The settlement that the most cards lead straight to, with no house to play. As the base it saves most."""
        states = self.table.states
        deals = (states[number] for number in self.table.below(self.table.root))
        dealt_to = Counter(chain.from_iterable(deal.next for deal in deals if isinstance(deal, DealState)))
        tally = Counter([EXTRA_HAND + 1])  # If no card does, the first of the rules' own settlements serves.
        for number, times in dealt_to.items():
            if isinstance(terminal := states[number], TerminalState) and len(settlements := terminal.settlements) == 1:
                tally[settlements.pop()] += times
        return min(tally, key=lambda pay: (-tally[pay], pay))

    def _link_states(self) -> None:
        wanted, judge_for_themselves = {self.table.root}, self._states_that_judge_for_themselves()
        for number in range(self.table.root, -1, -1):
            if number not in wanted or number in self._pay_the_base:
                continue
            state = self.table.states[number]
            needs = self.children[number] = self._children(number)
            if isinstance(state, ChooseState):
                if state.like is not None and number not in judge_for_themselves:
                    self.judges[number] = [Link(child) for child in state.judged_by]
                aside = [Link(other) for other in (state.like, state.wager) if other is not None]
                needs = needs + self.judges.get(number, []) + aside
            self.needs[number] = [link for link in needs if link.state not in self._pay_the_base]
            self.needed_states[number] = {link.state for link in self.needs[number]}
            wanted |= self.needed_states[number]

    def _states_that_judge_for_themselves(self) -> set[int]:
        """Under CDP1 a split hand's choices go by its own values, and not by those of the same cards unsplit."""
        if self.split_method is SplitMethod.CDZ:
            return set()
        return self.table.below(*(hand for state in self.table.states_of(SplitState) for hand in state.next))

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
