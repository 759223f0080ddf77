"""Which states need nodes, and the links between them.

A *link* is an edge from one state to another, with the cards that it removes. Every node of a state has the same links,
so they are worked out once here. A terminal state that pays only the base settlement gains nothing and gets no nodes.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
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
from analyzer.support.arrays import Flags, Integers, ranges, sorted_with_order


class Link(NamedTuple):
    """An edge to a state. It adds so many `copies` of the pool `kind` to the cards removed, or takes them back."""

    state: int
    kind: int
    copies: int


class HandEdge(NamedTuple):
    """An edge from a split to one of the single hands that its value is a sum of (`splits/coefficients.py`)."""

    link: Link
    #: The indices in the split's `next` whose hands start along it.
    starts: tuple[int, ...]
    #: Which of the kinds of split hand it stands for.
    hands: tuple[int, ...]
    #: At a suited split: the kinds of the cards that it deals, where the hand knows more of them than their pool.
    dealt: tuple[int, ...] = ()


#: A link's role. It leads to a child; to a judge; or aside, to the choice that its state is like or to a side wager.
CHILD, JUDGE, ASIDE = range(3)


class LinkTable(NamedTuple):
    """The links between states that have nodes, as arrays by link. They are sorted by the state that they lead to."""

    parent: Integers
    child: Integers  # this and the next two are the fields of `Link`
    kind: Integers
    copies: Integers
    role: Integers
    #: Its index among its parent's links of that role.
    place: Integers

    def where(self, chosen: Flags | Integers | slice) -> "LinkTable":
        return LinkTable(*(field[chosen] for field in self))


class Links:
    """A table's links. Each dictionary has the states that need nodes, in order from the root down."""

    def __init__(self, table: StateTable, split_method: SplitMethod) -> None:
        self.table, self.split_method = table, split_method
        #: The base settlement, from which values are measured.
        self.base = self._commonest_fixed_settlement()
        #: Where each state leads.
        self.children: dict[int, Sequence[int]] = {}
        #: For each child in turn, of all the states: the pool of the cards that its link removes, and how many.
        self._kinds, self._copies = list[int](), list[int]()
        #: For a choice that is played like another: the states that rank its actions.
        self.judges: dict[int, Sequence[int]] = {}
        #: For a choice: the one that it is like, and the side wager that it offers.
        self._aside: dict[int, Sequence[int]] = {}
        #: The states with nodes that a state's links, of any role, lead to.
        self.needed_states: dict[int, set[int]] = {}
        self._pay_the_base = {
            number
            for number, state in enumerate(table.states)
            if isinstance(state, TerminalState) and state.settlements <= {self.base}
        }
        #: By state: the pair's pool if it splits, and otherwise -1.
        self.split_kinds = np.full(len(table.states), -1)
        #: For a state that splits: its children, with the hands that each stands for.
        self.hand_edges: dict[int, list[HandEdge]] = {}
        self._link_states()

    def as_table(self) -> LinkTable:
        """Every link to a state that has nodes."""
        parts = []
        for role, links in (CHILD, self.children), (JUDGE, self.judges), (ASIDE, self._aside):
            widths = np.fromiter(map(len, links.values()), np.int64)
            children = np.fromiter(chain.from_iterable(links.values()), np.int64)
            parents, roles = np.fromiter(links, np.int64).repeat(widths), np.full(len(children), role)
            cards = np.array([self._kinds, self._copies] if role == CHILD else np.zeros((2, len(children))), np.int64)
            parts.append(np.vstack([parents, children, cards, roles, ranges(widths)]))
        table = LinkTable(*np.hstack(parts))
        table = table.where(np.isin(table.child, list(self.children)))
        return table.where(sorted_with_order(table.child)[1])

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
            if earlier := merged.get(link):
                starts, hands = earlier.starts + starts, earlier.hands + hands
            merged[link] = HandEdge(link, starts, hands)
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
        dealt_to = Counter(chain.from_iterable([deal.next for deal in deals if isinstance(deal, DealState)]))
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
            self.children[number], kinds, copies = self._children(number)
            self._kinds += kinds
            self._copies += copies
            needed = set(self.children[number])
            if isinstance(state, ChooseState) and (state.like is not None or state.wager is not None):
                if state.like is not None and number not in judge_for_themselves:
                    self.judges[number] = state.judged_by
                self._aside[number] = [other for other in (state.like, state.wager) if other is not None]
                needed.update(self.judges.get(number, ()), self._aside[number])
            self.needed_states[number] = needed - self._pay_the_base
            wanted |= self.needed_states[number]

    def _states_that_judge_for_themselves(self) -> set[int]:
        """Under CDP1 a split hand's choices go by its own values, and not by those of the same cards unsplit."""
        if self.split_method is SplitMethod.CDZ:
            return set()
        return self.table.below(*(hand for state in self.table.states_of(SplitState) for hand in state.next))

    def _children(self, number: int) -> Iterable[Sequence[int]]:
        """A state's links to its children, as a sequence for each field of `Link`."""
        match state := self.table.states[number]:
            case DealState():
                pool_of, kinds = self.table.pools.of_kind, [kinds[0] for kinds in self.card_edges(number)]
                return [state.next[kind] for kind in kinds], [pool_of[kind] for kind in kinds], [1] * len(kinds)
            case SplitState():
                self.split_kinds[number] = self.table.pair_pool(state)
                self.hand_edges[number] = self._hand_edges(number, state)
                return zip(*(edge.link for edge in self.hand_edges[number]), strict=True)
            case ChooseState() | DealDownState() | PeekState() | HandsState() | TerminalState() | OutcomeState():
                return state.next, [0] * len(state.next), [0] * len(state.next)
            case _:
                assert_never(state)
