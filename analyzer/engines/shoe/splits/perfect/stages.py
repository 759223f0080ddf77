"""The stages of the rest of a round: each state of the hand in play, together with the hands that wait for it.

The rules are unfolded into the three sorts of stage that `kernels/perfect.py` describes: draws, terminals and joins.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple, assert_never

import numpy as np

from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.perfect import DONE, WORD, Stages
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.table import (
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    TerminalState,
)
from analyzer.support.arrays import Indices, Integers
from analyzer.support.errors import GameError


class StagePlan(NamedTuple):
    """All the ways in which a round can go on from some cursors. It does not depend on the shoe."""

    stages: Stages
    #: By cursor: its stage.
    roots: list[int]
    #: The set of draws that can be due before any card is dealt.
    first_draws: Integers
    #: By card: the set of draws at which it does not lead to DONE.
    leads_on: Integers
    #: By card: the kinds that it stands for. Those are a whole pool, unless a draw tells them apart.
    cards: list[tuple[int, ...]]
    #: The most hands that any line splits to.
    most_hands: int


def plan_from(graph: Graph, cursors: Sequence[Cursor]) -> StagePlan:
    planner = _Planner(graph)
    return planner.plan([planner.all_hands(cursor) for cursor in cursors])


class _Planner:
    """Numbers the stages as it finds them. Each method that returns an int returns a stage.

    Stages that lead to the same things are one, so the last hand is the same however many came before it.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph, self.table = graph, graph.table
        self.draws: dict[tuple[int, ...], int] = {}
        self.terminals: dict[int, int] = {}
        self.joins: dict[tuple[int, int, int], int] = {}
        #: By stage: a bit for each draw that it can come to before another card is dealt.
        self.next_draws = [0]
        self.most_hands = 1
        self._all_hands: dict[Cursor, int] = {}
        self._hands: dict[tuple[int, int], int] = {}

    def all_hands(self, cursor: Cursor) -> int:
        """The hand in play, and then those that wait. A card that may be split again is split or kept, as is better."""
        if cursor in self._all_hands:
            return self._all_hands[cursor]
        self.most_hands = max(self.most_hands, cursor.hands)
        then = self.all_hands(cursor.at(self.extra_hand(cursor)).follow().to) if cursor.waiting else DONE
        if cursor.pair_kinds:
            children = [self.hand(state, then) for state in cursor.now.next]
            for kind in cursor.pair_kinds:
                children[kind] = self.better(children[kind], self.with_extra_hand(cursor.follow(kind).to))
            stage = self.draw(tuple(children))
        else:
            stage = self.hand(cursor.state, then)
        self._all_hands[cursor] = stage
        return stage

    def extra_hand(self, cursor: Cursor) -> int:
        """The terminal state (not a stage) that pays a new hand the base settlement, to measure its gains from."""
        return self.table.split_state(cursor.group).next[2]

    def with_extra_hand(self, cursor: Cursor) -> int:
        """As `all_hands`, just after a split has added a hand."""
        return self.hand(self.extra_hand(cursor), self.all_hands(cursor))

    def hand(self, number: int, then: int) -> int:
        """A hand from the state of this number on, and after its end the stage `then`."""
        if (number, then) in self._hands:
            return self._hands[number, then]
        match state := self.table.states[number]:
            case DealState():
                stage = self.draw(tuple([self.hand(child, then) for child in state.next]))
            case ChooseState():
                stage = reduce(self.better, [self.hand(child, then) for child in state.next])
            case DealDownState() | PeekState() | HandsState():
                # The two sides of a peek add up, since each counts only the hole cards that agree with it.
                stage = reduce(self.both, [self.hand(child, then) for child in state.next])
            case SplitState():
                self.check_turns_own_cards(state)
                stage = self.with_extra_hand(Cursor(self.table, number).follow().to)
            case TerminalState():
                stage = then if state.settlements <= {self.graph.base} else self.both(self.terminal(number), then)
            case OutcomeState():
                raise ValueError("The house's play is no part of a hand.")
            case _:
                assert_never(state)
        self._hands[number, then] = stage
        return stage

    def check_turns_own_cards(self, split: SplitState) -> None:
        """Refuse a split whose hands turn over a card that was dealt before the split, and that they all share."""
        states = [self.table.states[number] for number in self.table.below(*split.starts)]
        turned = {state.seat for state in states if isinstance(state, DealState) and state.turned}
        if seats := turned - {state.seat for state in states if isinstance(state, DealDownState)}:
            raise GameError(
                f"A split hand turns over a card that the {min(seats)} was dealt before the split, and the rules "
                "cannot tell the other hands what it is. Turn it before the split, or in the house's play."
            )

    def draw(self, children: tuple[int, ...]) -> int:
        """The draw that leads to these stages, by kind of card."""
        if not any(children):
            return DONE
        if children not in self.draws:
            self.draws[children] = self.new_stage(1 << len(self.draws))
        return self.draws[children]

    def terminal(self, number: int) -> int:
        if number not in self.terminals:
            self.terminals[number] = self.new_stage(0)
        return self.terminals[number]

    def better(self, one: int, other: int) -> int:
        return one if one == other else self.join(one, other, DONE)

    def both(self, one: int, other: int) -> int:
        return one if other == DONE else self.join(one, one, other)

    def join(self, a: int, b: int, c: int) -> int:
        """The stage that is worth max(a, b) + c."""
        if (a, b, c) not in self.joins:
            self.joins[a, b, c] = self.new_stage(self.next_draws[a] | self.next_draws[b] | self.next_draws[c])
        return self.joins[a, b, c]

    def new_stage(self, next_draws: int) -> int:
        self.next_draws.append(next_draws)
        return len(self.next_draws) - 1

    def plan(self, roots: list[int]) -> StagePlan:
        """Lay the stages out as arrays."""
        by_kind = _rows(list(self.draws), len(self.table.kinds)).T
        cards: list[tuple[int, ...]] = []
        for kinds in self.table.pools.members:
            is_alike = len(kinds) == 1 or (by_kind[list(kinds)] == by_kind[kinds[0]]).all()
            cards += [kinds] if is_alike else [(kind,) for kind in kinds]
        children, polynomials = by_kind[[kinds[0] for kinds in cards]], self.graph.nodes.polynomial
        by_polynomial, sets = sorted(self.terminals, key=polynomials.__getitem__), self.in_words(self.next_draws)
        stages = Stages(
            number=len(sets),
            draws=np.array(list(self.draws.values()), np.int32),
            children=np.ascontiguousarray(children),
            next_draws=np.ascontiguousarray(sets[children]),
            terminals=_rows([(self.terminals[state], state, polynomials[state]) for state in by_polynomial], 3),
            joins=_rows([(stage, *parts) for parts, stage in self.joins.items()], 4),
        )
        leads_on = self.in_words([sum(1 << draw for draw in np.flatnonzero(row).tolist()) for row in children])
        return StagePlan(stages, roots, np.bitwise_or.reduce(sets[roots]), leads_on, cards, self.most_hands)

    def in_words(self, sets: list[int]) -> Integers:
        """Sets of draws, as the kernels take them."""
        words = len(self.draws) // WORD + 1
        packed = b"".join(bits.to_bytes(words * WORD // 8, "little") for bits in sets)
        return np.frombuffer(packed, "<i8").astype(np.int64).reshape(-1, words)


def _rows(rows: Sequence[tuple[int, ...]], width: int) -> Indices:
    return np.array(rows, np.int32).reshape(-1, width)
