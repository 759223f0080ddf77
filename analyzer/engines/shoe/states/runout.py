"""Whether a shoe can run out on some legal line, counting face-down cards and every hand.

To run out, all of the shoe must be dealt with another card still due. So if by any measure
it holds more than a round can take before its last card, it is safe. Otherwise the lines are searched.
"""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from heapq import heappop, heappush
from itertools import accumulate, count
from operator import mul, or_
from typing import NamedTuple, assert_never

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.states.cursor import NO_STATE, Cursor, Transition
from analyzer.engines.shoe.states.states import (
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    Pools,
    SplitState,
    StateTable,
    TerminalState,
    open_states,
)
from analyzer.engines.shoe.states.usage import by_cards_used
from analyzer.support.errors import RunOutError

Integers = NDArray[np.int64]
#: Each measure counts a card's pips up to a cap: 1 counts cards, and 7 allows for few high cards.
_CAPS = (10, 1, 7)
CARDS, MEASURES = 1, len(_CAPS)
_NEVER = -(10**6)
MOST_REMAINDERS = 10_000_000


class CardsNeeded(NamedTuple):
    """By state and measure: the most that can leave the shoe from there on."""

    own: Integers  # until this hand, or the house, is done
    before_last: Integers  # in the rest of the round, with one more card still due
    worth: Integers  # by kind of card and measure


def cards_needed(table: StateTable) -> CardsNeeded:
    # A joker has no pips, but it is still a card.
    worth = np.minimum.outer([max(card.value, 1) for card in table.kinds.cards], _CAPS)
    # `own` and `before_last` side by side, since most states treat them alike.
    both = np.tile(np.array([[0], [_NEVER]]), (len(table.states), 1, len(_CAPS)))
    own, before_last, dealt = both[:, 0], both[:, 1], worth[:, None]
    for number, state in enumerate(table.states):
        match state:
            case DealState(turned=False) | DealDownState():
                np.maximum.reduce(both.take(state.next, axis=0) + dealt, initial=0, out=both[number])
            case DealState() | PeekState() | ChooseState() | HandsState():
                np.maximum.reduce(both.take(state.next, axis=0), out=both[number])
            case SplitState():
                np.maximum.reduce(both.take(state.next, axis=0), out=both[number])
                before_last[number] += (state.most - 1) * own[number] + (state.most - 2) * worth[state.kinds[0]]
            case TerminalState():
                before_last[number] = before_last[state.house]
            case OutcomeState():
                pass
            case _:
                assert_never(state)
    return CardsNeeded(own, before_last, worth)


def _deals(state: object) -> bool:
    return isinstance(state, DealDownState) or (isinstance(state, DealState) and not state.turned)


def surely_enough(table: StateTable, needs: CardsNeeded, shoes: Integers) -> NDArray[np.bool_]:
    """For each shoe, True if it plainly holds a whole round of one hand. False calls for the search."""
    return np.asarray((shoes @ needs.worth > needs.before_last[table.root]).any(axis=-1))


class _Line(NamedTuple):
    #: Its face-down cards stay among the cards left until they are turned.
    cursor: Cursor
    #: An ending that the house will have to settle. It draws as long as any hand needs it to.
    ending: int = NO_STATE
    in_house: bool = False


class _Remainders:
    """Sets of what may be left of a shoe, as integers with a bit for each sub-multiset, so all move at once."""

    def __init__(self, pools: Pools, counts: Sequence[int], worth: Integers) -> None:
        """They go by pools, so a line may use a suit that the shoe lacks. Suits seldom change how long a round is."""
        self._pool_of, counts = pools.of_kind, pools.add_up(counts)
        worth = worth[[kinds[0] for kinds in pools.members]]
        self._strides = list(accumulate((copies + 1 for copies in counts), mul, initial=1))
        if self._strides[-1] > MOST_REMAINDERS:
            raise RunOutError(
                f"The shoe of {sum(counts)} cards is too low for a round to be sure of lasting, and too varied to "
                "search for one that does not. Add high cards."
            )
        self.whole = 1 << self._strides[-1] - 1
        self._held = np.zeros((worth.shape[1], self._strides[-1]), np.int16)
        holding = []
        for pool, copies in enumerate(counts):
            left = np.resize(np.arange(copies + 1, dtype=np.int16).repeat(self._strides[pool]), self._strides[-1])
            self._held += worth[pool, :, None].astype(np.int16) * left
            holding.append(_bits(left > 0))
        #: By kind: those that hold one.
        self.holding = [holding[pool] for pool in pools.of_kind]
        self.at_most = cache(lambda measure, most: _bits(self._held[measure] <= min(most, 2**15 - 1)))

    def without(self, kind: int, remainders: int) -> int:
        return (remainders & self.holding[kind]) >> self._strides[self._pool_of[kind]]

    def spent(self, remainders: int, cursor: Cursor) -> int:
        """Those that hold nothing but the cards that are face down."""
        spent = remainders & self.at_most(CARDS, len(cursor.face_down))
        for card in cursor.face_down if spent else ():
            spent &= reduce(or_, (some for kind, some in enumerate(self.holding) if card.may_be(kind)), 0)
        return spent

    def with_card(self, kind: int, remainders: int) -> int:
        return remainders << self._strides[self._pool_of[kind]] & self.holding[kind]


def _bits(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class _Arrival(NamedTuple):
    """One way to a line: from an earlier visit, by a transition or by a hand's end."""

    earlier: "_Visit"
    transition: Transition | None


class _Visit(NamedTuple):
    #: What may be left of the shoe here. Such sets are mostly gaps, and all are kept, so they are compressed.
    packed: bytes
    arrivals: list[_Arrival]

    @classmethod
    def of(cls, left: int, arrivals: list[_Arrival]) -> "_Visit":
        return cls(zlib.compress(left.to_bytes(left.bit_length() // 8 + 1), level=1), arrivals)

    @property
    def left(self) -> int:
        return int.from_bytes(zlib.decompress(self.packed))


class RunOut(NamedTuple):
    #: The line of play from the start. None is the end of a hand.
    transitions: list[Transition | None]
    #: Where a card is due and there is none.
    end: Cursor


def find_run_out(cursor: Cursor, needs: CardsNeeded, counts: Sequence[int]) -> RunOut | None:
    """A line on which the shoe runs out, if there is one. `counts` still include the cards that are face down."""
    if sum(counts) < len(cursor.face_down):
        return RunOut([], cursor)
    if (counts @ needs.worth > most_held(cursor, needs, counts)).any():
        return None
    if cursor.table.pools.suited:
        cursor = by_cards_used(cursor)
    return _Search(cursor, needs, counts).run_out(_Line(cursor))


def find_run_out_of_remainder(cursor: Cursor, needs: CardsNeeded, counts: Sequence[int], size: int) -> RunOut | None:
    """As `find_run_out`, for any `size` cards of the shoe."""
    if cursor.table.pools.suited:
        cursor = by_cards_used(cursor)
    return _Search(cursor, needs, [min(copies, size) for copies in counts]).run_out(_Line(cursor), size)


def most_held(cursor: Cursor, needs: CardsNeeded, counts: Sequence[int]) -> Integers:
    """By each measure, the most that a shoe with these counts, or with fewer, can hold here and still run out."""
    return _Search(cursor, needs, counts).most_held(_Line(cursor))


class _Search:
    def __init__(self, start: Cursor, needs: CardsNeeded, counts: Sequence[int]) -> None:
        self.table, self.needs, self.counts = start.table, needs, counts
        #: The most pair cards that can have left the shoe before these counts were taken.
        self._pair_cards_out = max(2, start.hands)
        self._open: dict[int, frozenset[int]] = {}
        self._first_alike: dict[frozenset[int], int] = {}

    def run_out(self, start: _Line, size: int | None = None) -> RunOut | None:
        """From the whole shoe, or from every remainder of one `size`."""
        sets = _Remainders(self.table.pools, self.counts, self.needs.worth)
        first = sets.whole if size is None else sets.at_most(CARDS, size) & ~sets.at_most(CARDS, size - 1)
        reached, arrivals = {start: first}, {start: list[_Arrival]()}
        queue, tickets = [(self._turn(start), 0, start)], count(1)
        while queue:
            line = heappop(queue)[-1]
            cursor, left, ways_here = line.cursor, reached.pop(line), arrivals.pop(line)
            for measure, most in enumerate(self.most_held(line).tolist()):
                left &= sets.at_most(measure, most) if most >= 0 else 0
            if not left or (line.in_house and cursor.state not in self._open_states(line.ending)):
                continue
            if _deals(cursor.now):
                if spent := sets.spent(left, cursor):
                    return RunOut(_traced_back(sets, ways_here, spent), cursor)
                left &= ~sets.at_most(CARDS, len(cursor.face_down))
            visit = _Visit.of(left, ways_here)
            for following, transition in self._following(line):
                if after := sets.without(transition.edge, left) if transition and transition.seat else left:
                    if following not in reached:
                        heappush(queue, (self._turn(following), next(tickets), following))
                        reached[following], arrivals[following] = 0, []
                    reached[following] |= after
                    arrivals[following].append(_Arrival(visit, transition))
        return None

    def _turn(self, line: _Line) -> tuple[int, ...]:
        """An order in which a line comes after all that lead to it, and the hungriest split comes first."""
        cursor = line.cursor
        hunger = -_NEVER if cursor.group == NO_STATE else int(self.needs.before_last[cursor.group, 0])
        return -hunger, cursor.group, line.in_house, cursor.hands - len(cursor.waiting), cursor.hands, -cursor.state

    def most_held(self, line: _Line) -> Integers:
        """By each measure, the most that the shoe can hold here and still run out."""
        cursor, (own, before_last, worth) = line.cursor, self.needs
        most: Integers = before_last[cursor.state]
        if cursor.group == NO_STATE:  # A fork that is still to come may multiply the hand.
            most = most + (cursor.hands - 1) * own[cursor.state]
        elif not line.in_house:
            group = self.table.states[cursor.group]
            resplits, pair_card = 0, 0 * worth[0]
            if isinstance(group, SplitState):
                most_hands = min(group.most, sum(self.counts[kind] for kind in group.kinds) + self._pair_cards_out)
                resplits, pair_card = most_hands - cursor.hands, worth[group.kinds[0]]
            if later := len(cursor.waiting) + resplits:
                starts = list(group.next)
                hands = (later - 1) * own[starts].max(axis=0) + before_last[starts].max(axis=0)
                most = own[cursor.state] + resplits * pair_card + hands
            elif line.ending != NO_STATE:
                most = np.maximum(most, own[cursor.state] + before_last[line.ending])
        return np.asarray(most + len(cursor.face_down) * worth.max(axis=0))

    def _open_states(self, ending: int) -> frozenset[int]:
        if ending not in self._open:
            state = self.table.ending(ending)
            self._open[ending] = open_states(self.table, state.house, dict(state.pays))
        return self._open[ending]

    def _following(self, line: _Line) -> Iterator[tuple[_Line, Transition | None]]:
        if isinstance(line.cursor.now, TerminalState):
            yield from ((following, None) for following in self._end_hand(line))
            return
        for transition in line.cursor.transitions():
            yield _Line(transition.to, line.ending, line.in_house), transition

    def _end_hand(self, line: _Line) -> Iterator[_Line]:
        cursor = line.cursor
        endings = [cursor.state]
        if line.ending != NO_STATE:
            # An ending that keeps the house drawing wherever another would can stand for both.
            now, earlier = self._open_states(cursor.state), self._open_states(line.ending)
            endings = [line.ending] if earlier >= now else endings if now >= earlier else [cursor.state, line.ending]
        for ending in endings:
            if cursor.waiting:
                yield _Line(cursor.follow().to, self._first_alike.setdefault(self._open_states(ending), ending))
            else:  # How many hands there were no longer matters.
                yield _Line(cursor.at(ending).follow().to._replace(hands=1), ending, in_house=True)


def _traced_back(sets: _Remainders, arrivals: list[_Arrival], remainders: int) -> list[Transition | None]:
    """A way from the start to one of these remainders."""
    transitions = []
    while arrivals:
        for earlier, transition in arrivals:
            before = sets.with_card(transition.edge, remainders) if transition and transition.seat else remainders
            if before := before & earlier.left:
                break
        transitions.append(transition)
        arrivals, remainders = earlier.arrivals, before
    return transitions[::-1]
