"""Searching every legal line of play for one on which the shoe runs out.

A *remainder* is what may be left of the shoe: a sub-multiset of it. The search visits each point of the round once,
with the set of all the remainders that can be left there. It drops those that hold too much to run out (`needs.py`),
and stops at the first point where a card is due and some remainder has none to give.
"""

import zlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, reduce
from heapq import heappop, heappush
from itertools import accumulate, count
from operator import mul, or_
from typing import Any, NamedTuple, assert_never

import numpy as np

from analyzer.engines.shoe.exhaustion.needs import CARDS, NEVER, PIPS, CardsNeeded
from analyzer.engines.shoe.states.cursor import NO_STATE, Cursor, Transition
from analyzer.engines.shoe.states.known_results import open_states
from analyzer.engines.shoe.states.table import (
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    Pools,
    SplitState,
    State,
    StateTable,
    TerminalState,
    takes_a_card,
)
from analyzer.support.arrays import Flags, Integers
from analyzer.support.errors import RunOutError

#: A set of remainders takes a bit for each, and the search keeps one set for every point of the round.
MOST_REMAINDERS = 10_000_000


class RunOut(NamedTuple):
    """A line of play on which the shoe runs out."""

    #: Each step from the start. None is the end of a hand.
    transitions: list[Transition | None]
    #: Where a card is due and there is none.
    end: Cursor


def find_run_out(start: Cursor, needs: CardsNeeded, counts: Sequence[int]) -> RunOut | None:
    """A line on which the shoe runs out, if there is one. `counts` are by kind, and include the face-down cards."""
    if sum(counts) < len(start.face_down):
        return RunOut([], start)
    return None if needs.are_met(start, counts) else _Search(start, needs, counts).run_out()


def find_run_out_of_remainder(start: Cursor, needs: CardsNeeded, counts: Sequence[int], size: int) -> RunOut | None:
    """A line on which some `size` of these cards run out, if there is one. The lowest cards are the likeliest to."""
    if run_out := find_run_out(start, needs, needs.lowest(counts, size)):
        return run_out
    return _Search(start, needs, [min(copies, size) for copies in counts]).run_out(size)


class _RemainderSets:
    """Sets of remainders of one shoe. A set is an integer with a bit for each, so one shift deals a card from them all.

    A remainder's bit is the sum over the pools of its copies times that pool's stride. Since remainders go by pools, a
    line may use a suit that the shoe lacks. Suits seldom change how long a round is.
    """

    def __init__(self, pools: Pools, counts: Sequence[int], worth: Integers) -> None:
        self._pool_of, counts = pools.of_kind, pools.add_up(counts)
        worth = worth[[kinds[0] for kinds in pools.members]]
        *self._strides, remainders = accumulate((copies + 1 for copies in counts), mul, initial=1)
        if remainders > MOST_REMAINDERS:
            raise RunOutError(
                f"The shoe of {sum(counts)} cards is too low for a round to be sure of lasting, and too varied to "
                "search for one that does not. Add high cards."
            )
        #: The set that has only the whole shoe in it.
        self.whole = 1 << remainders - 1
        #: By measure and remainder: how much it holds.
        self._held = np.zeros((worth.shape[1], remainders), np.int16)
        holding = []
        for pool, copies in enumerate(counts):
            left = np.resize(np.arange(copies + 1, dtype=np.int16).repeat(self._strides[pool]), remainders)
            self._held += worth[pool, :, None].astype(np.int16) * left
            holding.append(_as_set(left > 0))
        #: By kind: the set of the remainders that hold a card of it.
        self._holding = [holding[pool] for pool in pools.of_kind]
        self.at_most = cache(self._find_at_most)

    def _find_at_most(self, measure: int, most: int) -> int:
        """The set of the remainders that hold no more than this, by one measure."""
        return _as_set(self._held[measure] <= min(most, np.iinfo(np.int16).max))

    def of_size(self, cards: int) -> int:
        return self.at_most(CARDS, cards) & ~self.at_most(CARDS, cards - 1)

    def after(self, transition: Transition | None, remainders: int) -> int:
        """What a step leaves of these remainders. Those that lack the card which it shows drop out."""
        if not (transition and transition.seat):
            return remainders
        return (remainders & self._holding[transition.edge]) >> self._strides[self._pool_of[transition.edge]]

    def before(self, transition: Transition | None, remainders: int) -> int:
        """The inverse of `after`: these remainders with the card that a step shows put back."""
        if not (transition and transition.seat):
            return remainders
        return remainders << self._strides[self._pool_of[transition.edge]] & self._holding[transition.edge]

    def spent(self, remainders: int, cursor: Cursor) -> int:
        """Those of these remainders that hold nothing but the cursor's face-down cards."""
        spent = remainders & self.at_most(CARDS, len(cursor.face_down))
        for card in cursor.face_down if spent else ():
            spent &= reduce(or_, (some for kind, some in enumerate(self._holding) if card.may_be(kind)), 0)
        return spent


def _as_set(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class _Point(NamedTuple):
    """A point of the round, as the search tells them apart."""

    #: Its face-down cards stay in the remainders until they are turned.
    cursor: Cursor
    #: The terminal state of a finished hand, which the house will have to settle. It draws as long as any hand needs.
    to_settle: int = NO_STATE
    in_house: bool = False


class _Arrival(NamedTuple):
    """One way to a point: from an earlier visit, by a transition or, if that is None, by the end of a hand."""

    earlier: "_Visit"
    transition: Transition | None


class _Visit(NamedTuple):
    """What is kept of a point, so that a line can be traced back through it."""

    #: The set of remainders there. Such sets are mostly gaps, so they are compressed.
    packed: bytes
    arrivals: list[_Arrival]

    @classmethod
    def of(cls, left: int, arrivals: list[_Arrival]) -> "_Visit":
        return cls(zlib.compress(left.to_bytes(left.bit_length() // 8 + 1), level=1), arrivals)

    @property
    def left(self) -> int:
        return int.from_bytes(zlib.decompress(self.packed))


class _Search:
    def __init__(self, start: Cursor, needs: CardsNeeded, counts: Sequence[int]) -> None:
        self._start = _in_merged_table(start) if start.table.pools.suited else start
        self._table, self._needs, self._counts = self._start.table, needs, counts
        self._open_states = cache(self._find_open_states)
        #: By the states at which the house must draw on: the first terminal state that was met with those.
        self._first_alike: dict[frozenset[int], int] = {}

    def run_out(self, size: int | None = None) -> RunOut | None:
        """A line that runs out of the whole shoe, or, given a `size`, out of some remainder of so many cards."""
        sets, start = _RemainderSets(self._table.pools, self._counts, self._needs.worth), _Point(self._start)
        reached, arrivals = {start: sets.whole if size is None else sets.of_size(size)}, {start: list[_Arrival]()}
        queue, tie_breaks = [(self._priority(start), 0, start)], count(1)
        while queue:
            point = heappop(queue)[-1]
            cursor, left, ways_here = point.cursor, reached.pop(point), arrivals.pop(point)
            for measure, most in enumerate(self._most_held(point).tolist()):
                left &= sets.at_most(measure, most) if most >= 0 else 0
            if not left or (point.in_house and cursor.state not in self._open_states(point.to_settle)):
                continue
            if takes_a_card(cursor.now):
                if spent := sets.spent(left, cursor):
                    return RunOut(_traced_back(sets, ways_here, spent), cursor)
                left &= ~sets.at_most(CARDS, len(cursor.face_down))
            visit = _Visit.of(left, ways_here)
            for following, transition in self._following(point):
                if after := sets.after(transition, left):
                    if following not in reached:
                        heappush(queue, (self._priority(following), next(tie_breaks), following))
                        reached[following], arrivals[following] = 0, []
                    reached[following] |= after
                    arrivals[following].append(_Arrival(visit, transition))
        return None

    def _priority(self, point: _Point) -> tuple[int, ...]:
        """An order in which a point comes after all that lead to it, and the split that can take most comes first."""
        cursor = point.cursor
        most_pips = -NEVER if cursor.group == NO_STATE else int(self._needs.before_last[cursor.group, PIPS])
        hands_started = cursor.hands - len(cursor.waiting)
        return -most_pips, cursor.group, point.in_house, hands_started, cursor.hands, -cursor.state

    def _most_held(self, point: _Point) -> Integers:
        """By measure: the most that the shoe can hold at this point and still run out."""
        cursor, needs = point.cursor, self._needs
        if point.in_house:
            return np.asarray(needs.before_last[cursor.state] + needs.face_down(cursor))
        most = needs.most_held(cursor, self._counts, self._start)
        if point.to_settle == NO_STATE or needs.hands_to_come(cursor, self._counts, self._start):
            return most
        # This is the last hand. Even if it busts, the house may have to play for an earlier one.
        for_earlier: Integers = needs.own[cursor.state] + needs.before_last[point.to_settle] + needs.face_down(cursor)
        return np.maximum(most, for_earlier)

    def _find_open_states(self, terminal: int) -> frozenset[int]:
        state = self._table.terminal_state(terminal)
        return open_states(self._table, state.house, dict(state.pays))

    def _following(self, point: _Point) -> Iterator[tuple[_Point, Transition | None]]:
        if isinstance(point.cursor.now, TerminalState):
            yield from ((following, None) for following in self._after_hand(point))
            return
        for transition in point.cursor.transitions():
            yield _Point(transition.to, point.to_settle, point.in_house), transition

    def _after_hand(self, point: _Point) -> Iterator[_Point]:
        """Where the round goes on from a terminal state: to the next hand, or to the house's play."""
        cursor = point.cursor
        for terminal in self._longest_to_settle(cursor.state, point.to_settle):
            if cursor.waiting:
                yield _Point(cursor.follow().to, self._first_alike.setdefault(self._open_states(terminal), terminal))
            else:  # How many hands there were no longer matters.
                yield _Point(cursor.at(terminal).follow().to._replace(hands=1), terminal, in_house=True)

    def _longest_to_settle(self, terminal: int, earlier: int) -> list[int]:
        """Of two finished hands, the one that keeps the house drawing wherever the other would, or else both."""
        if earlier == NO_STATE:
            return [terminal]
        if self._open_states(earlier) >= self._open_states(terminal):
            return [earlier]
        return [terminal] if self._open_states(terminal) >= self._open_states(earlier) else [terminal, earlier]


def _traced_back(sets: _RemainderSets, arrivals: list[_Arrival], remainders: int) -> list[Transition | None]:
    """The steps of a line that goes from the start to the point with these arrivals, and leaves one of `remainders`."""
    transitions = []
    while arrivals:
        for earlier, transition in arrivals:
            if before := sets.before(transition, remainders) & earlier.left:
                break
        transitions.append(transition)
        arrivals, remainders = earlier.arrivals, before
    return transitions[::-1]


def _in_merged_table(cursor: Cursor) -> Cursor:
    """The same cursor in a table where states that use cards alike are one, whatever they pay.

    A bet with bonuses for suits has many states that differ only in what they pay, and the search need not try each.
    """
    table, first_alike = _merged(cursor.table)
    return cursor._replace(
        table=table,
        state=first_alike[cursor.state],
        group=NO_STATE if cursor.group == NO_STATE else first_alike[cursor.group],
        waiting=tuple(first_alike[state] for state in cursor.waiting),
    )


@lru_cache(maxsize=2)
def _merged(table: StateTable) -> tuple[StateTable, list[int]]:
    """The merged table, and by state the first that is like it. States keep their numbers, but lead only to firsts."""
    states: list[State] = []
    first_alike: list[int] = []
    firsts: dict[object, int] = {}
    for number, state in enumerate(table.states):
        following: Any = tuple(first_alike[each] for each in state.next)
        states.append(state._replace(next=following))
        first_alike.append(firsts.setdefault((type(state), _use_of_cards(states[-1])), number))
    return replace(table, states=states), first_alike


def _use_of_cards(state: State) -> Hashable:
    """The part of a state that decides which cards are dealt."""
    match state:
        case ChooseState():
            return state.actions, state.next
        case SplitState():
            return state.kinds, state.most, state.next
        case TerminalState():  # When the house stops depends only on which of its outcomes pay alike.
            paid = [pay for _, pay in state.pays]
            return state.house, tuple(map(paid.index, paid))
        case DealState() | DealDownState() | PeekState() | HandsState() | OutcomeState():
            return state
        case _:
            assert_never(state)
