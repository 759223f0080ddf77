"""An upper bound on the chance that a round, played in a given way, needs more cards than are left.

A round that runs out is dealt every card that is left, so it is known how many cards it takes and what their pips, or
their tags, add up to. Let n[c] count the copies of a card c that may be left, and d[c] those that are. One order of
those cards has the chance prod(falling(n[c], d[c])) / (the number of orders of all remainders). Each falling(n, d) is
at most a constant times weight ** d. With that in its place the cards are independent, so one backward pass over the
states adds up the weight of all the lines that run out. The constants are put back at the end.
"""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache, partial, reduce
from typing import NamedTuple, assert_never

import numpy as np

from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import NO_HAND
from analyzer.engines.shoe.splits.coefficients import round_coefficients
from analyzer.engines.shoe.states.table import (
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
from analyzer.rules.roles import PLAYER
from analyzer.support.arrays import Floats

#: By state: the actions that a decision may take, or the numbers of hands that a split may go to.
Moves = Mapping[int, Collection[int]]
#: By the number of cards left, then by their sum: the weight of the lines that deal them all and are due another.
_Lines = Floats
#: The pools of the face-up cards that all boxes share, such as the up card, which a hand has yet to come to.
_Shared = tuple[int, ...]

#: The cards of a long round are low: each pip takes about this much from the log odds that a card is among them.
#: Any figure gives a bound, and this gives about the least in the twenty-one games.
_LOG_ODDS_OF_A_PIP = 0.33
#: Several boxes are followed once for each sequence of their shared cards, so there must be few of those.
_MOST_SHARED_CARDS = 2
#: The exponential of a number within this of 0 is a float that is neither 0 nor infinite.
_LARGEST_LOG = 700


class Copies(NamedTuple):
    """Some cards of one pool, each of which adds the same whole number of `steps` to the sum of the cards left."""

    pool: int
    steps: int
    copies: int


class Remainders(NamedTuple):
    """What may be left of a shoe: any `left` of its `cards`, grouped by the sum of their steps."""

    cards: Sequence[Copies]
    left: int
    #: By each sum of steps that is asked about: how many sets of `left` cards have it.
    ways: Mapping[int, int]

    @classmethod
    def whole(cls, table: StateTable, by_pool: Sequence[int]) -> "Remainders":
        """All of these cards are left. Their pips serve as the sum, which rules out lines that deal other cards."""
        pips = _pips(table)
        cards = [Copies(pool, pips[pool] - min(pips), copies) for pool, copies in enumerate(by_pool) if copies]
        return cls(cards, sum(by_pool), {sum(each.steps * each.copies for each in cards): 1})

    @classmethod
    def any(cls, by_pool: Sequence[int], left: int) -> "Remainders":
        """Any `left` of these cards are left, and nothing more is known of them."""
        cards = [Copies(pool, 0, copies) for pool, copies in enumerate(by_pool) if copies]
        return cls(cards, left, {0: math.comb(sum(by_pool), left)})


class PlayByState(NamedTuple):
    """How a round is played from the state `start` on."""

    start: int
    #: A state that is not listed may make any move. One that has none listed is never reached.
    moves: Moves
    #: How many of the cards left are already face down, or are otherwise spoken for.
    face_down: int = 0
    #: Whether the two cards that may be split have been dealt already.
    has_pair: bool = False
    #: Whether the moves hold for split hands only, and an unsplit hand may make any.
    is_free_until_split: bool = False


def chances_of_running_out(graph: Graph, play: PlayByState, remainders: Remainders, boxes: int = 1) -> dict[int, float]:
    """By each of the remainders' sums: a bound on the chance, given that sum, that a round of so many boxes runs out.

    It is 0 only where the round cannot run out, and it may pass 1. Several boxes need `plays_boxes_in_turn`.
    """
    return _Passes(graph, play, remainders, boxes).chances()


def plays_boxes_in_turn(table: StateTable) -> bool:
    """Whether a round can be taken as a few shared cards, then one box after another, and then the house alone."""
    house_states = map(table.states.__getitem__, table.house_states())
    house_deals_to_boxes = any(isinstance(state, DealState) and state.seat == PLAYER for state in house_states)
    return not house_deals_to_boxes and _shared_cards(table)[0] <= _MOST_SHARED_CARDS


def _shared_cards(table: StateTable) -> tuple[int, int]:
    """The most cards that are dealt face up, and face down, to other seats than a box before the house plays."""

    def most_dealt(by: type[DealState | DealDownState]) -> int:
        return table.most_on_a_line(lambda state: isinstance(state, by) and state.seat != PLAYER, with_house=False)

    return most_dealt(DealState), most_dealt(DealDownState)


class _Passes:
    """The backward passes for one play. Where it has several moves, each entry of the lines takes the largest."""

    def __init__(self, graph: Graph, play: PlayByState, remainders: Remainders, boxes: int) -> None:
        self._graph, self._table, self._play, self._remainders = graph, graph.table, play, remainders
        self._boxes, self._weights = boxes, _weights(remainders, _pips(graph.table))
        #: The lines of play that is due no more cards.
        self._no_lines: _Lines = np.zeros((remainders.left + 1, max(remainders.ways) + 1))
        #: Where a split is dealt every copy of its card, that card's part in the chance is known exactly. So for a
        #: closer bound, those lines get a pass of their own. In a whole shoe every card's part is known already.
        self._has_pass_by_pair = boxes == 1 and remainders.left < sum(each.copies for each in remainders.cards)
        #: The pool that the lines of the present pass use up in a split, or None in the pass for all other lines.
        self._all_dealt: int | None = None
        self._house_walk, self._house_starts = cache(partial(self._walk, None)), cache(self._find_house_starts)
        self._first_alike: dict[int, int] = {}
        self._first_by_use: dict[Hashable, int] = {}

    def chances(self) -> dict[int, float]:
        ways, table = self._remainders.ways, self._table
        pair_pools = set(map(table.pair_pool, table.states_of(SplitState))) if self._has_pass_by_pair else set()
        chances = dict.fromkeys(ways, 0.0)
        for pool in (None, *sorted(pair_pools)):
            self._all_dealt = pool
            with np.errstate(over="ignore"):
                by_sum = self._round()[self._remainders.left]
            log_factors = _log_factors(self._remainders, self._weights, pool) if by_sum.any() else {}
            for total in filter(by_sum.__getitem__, ways):
                log_chance = math.log(by_sum[total]) + log_factors[total] - math.log(ways[total])
                chances[total] += math.exp(min(max(log_chance, -_LARGEST_LOG), _LARGEST_LOG))
        return chances

    def _round(self) -> _Lines:
        """With several boxes, the shared cards are dealt first, then each box in turn, and then the house plays."""
        start = self._play.start
        if self._boxes == 1:
            return self._walk(None)(start, self._play.face_down, ())
        face_up, face_down = _shared_cards(self._table)

        def after(shared: _Shared) -> _Lines:
            if len(shared) < face_up:
                return self._deal(lambda pool: after((*shared, pool)))
            lines = self._any_house(start, face_down + self._play.face_down, shared)
            for _ in range(self._boxes):
                lines = self._walk(lines)(start, 0, shared)
            return lines

        return after(())

    def _walk(self, then: _Lines | None, used_up: int | None = None) -> Callable[[int, int, _Shared], _Lines]:
        """A function that gives the lines from a state, for so many cards face down and these shared cards.

        After the hand come the lines `then`, which take in the shared face-down cards, or else the hand's own house.
        A face-down card is dealt when it is turned, or else last. No card is left of the pool that is `used_up`.
        """
        table = self._table

        def walk_any(numbers: Iterable[int], face_down: int, shared: _Shared) -> _Lines:
            return self._largest(walk(self._alike(number), face_down, shared) for number in numbers)

        @cache
        def walk(number: int, face_down: int, shared: _Shared) -> _Lines:
            match state := table.states[number]:
                case DealState() if shared and state.seat != PLAYER:
                    return walk_any(self._after_card(state, shared[0]), face_down, shared[1:])
                case DealState():
                    down = max(face_down - state.turned, 0)
                    return self._deal(lambda pool: walk_any(self._after_card(state, pool), down, shared), used_up)
                case DealDownState() | HandsState() | PeekState():
                    is_due = isinstance(state, DealDownState) and (then is None or state.seat == PLAYER)
                    return reduce(np.add, (walk_any([each], face_down + is_due, shared) for each in state.next))
                case ChooseState():
                    is_free = then is None and self._play.is_free_until_split
                    return walk_any(state.next if is_free else self._after_choice(number), face_down, shared)
                case SplitState():
                    return self._split(number, face_down, then)
                case TerminalState():
                    return self._after_hand(state, face_down, then)
                case OutcomeState():
                    return self._burn(self._no_lines, face_down)
                case _:
                    assert_never(state)

        return walk

    def _after_hand(self, state: TerminalState, face_down: int, then: _Lines | None) -> _Lines:
        return self._house_walk(None)(state.house, face_down, ()) if then is None else self._burn(then, face_down)

    def _after_card(self, state: DealState, pool: int) -> list[int]:
        return [state.next[kind] for kind in self._table.pools.members[pool]]

    def _after_choice(self, number: int) -> list[int]:
        following = self._table.states[number].next
        return [following[action] for action in self._play.moves.get(number, range(len(following)))]

    def _more_copies(self, split: int) -> int:
        """The most cards like the pair's that can be left when it is split. The up card may have taken one."""
        pool, graph = self._table.pair_pool(self._table.split_state(split)), self._graph
        dealt = min((int(graph.cards_removed(node)[pool]) for node in graph.nodes_of(split)), default=0)
        copies = sum(each.copies for each in self._remainders.cards if each.pool == pool)
        return copies if self._play.has_pair else max(copies - dealt, 0)

    def _numbers_of_hands(self, split: int) -> Collection[int]:
        return self._play.moves.get(split, range(2, self._table.split_state(split).most + 1))

    def _alike(self, number: int) -> int:
        """The first state met that deals just as this one does under the play. Many differ only in what they pay."""
        if number in self._first_alike:
            return self._first_alike[number]

        def firsts(numbers: Iterable[int]) -> frozenset[int]:
            return frozenset(map(self._alike, numbers))

        match state := self._table.states[number]:
            case DealState():
                pools = range(len(self._table.pools.members))
                use: Hashable = state.seat, state.turned, *(firsts(self._after_card(state, pool)) for pool in pools)
            case ChooseState():
                use = firsts(self._after_choice(number)), self._play.is_free_until_split and firsts(state.next)
            case SplitState():
                hands = frozenset(self._numbers_of_hands(number))
                use = self._table.pair_pool(state), self._more_copies(number), hands, firsts(state.starts)
            case TerminalState():
                use = self._alike(state.house)
            case DealDownState():
                use = state.seat, self._alike(state.next[0])
            case PeekState() | HandsState() | OutcomeState():
                use = tuple(map(self._alike, state.next))
            case _:
                assert_never(state)
        self._first_alike[number] = self._first_by_use.setdefault((type(state).__name__, use), number)
        return self._first_alike[number]

    def _deal(self, following: Callable[[int], _Lines], used_up: int | None = None) -> _Lines:
        """The lines from a point where a card is due. `following` gives those after a card of each pool."""
        lines, sums = np.zeros_like(self._no_lines), self._no_lines.shape[1]
        lines[0, 0] = 1  # With no card left, the round runs out here.
        for (pool, steps, _), weight in zip(self._remainders.cards, self._weights, strict=True):
            if pool != used_up and steps < sums and (after := following(pool)) is not self._no_lines:
                lines[1:, steps:] += weight * after[:-1, : sums - steps]
        return lines

    def _deal_from(self, pool: int, then: _Lines) -> _Lines:
        """The lines that deal a card of this pool, and go on as `then`."""
        return self._deal(lambda dealt: then if dealt == pool else self._no_lines)

    def _burn(self, then: _Lines, cards: int) -> _Lines:
        """The lines that deal so many cards of any kind, and go on as `then`."""
        if not cards:
            return then
        after = self._burn(then, cards - 1)
        return self._deal(lambda _: after)

    def _any_house(self, start: int, face_down: int, shared: _Shared, used_up: int | None = None) -> _Lines:
        """The house's lines after several hands from `start`. It plays if any hand needs it to."""
        walk = self._house_walk(used_up)
        return self._largest(walk(house, face_down, ()) for house in self._house_starts(start, shared))

    def _find_house_starts(self, number: int, shared: _Shared) -> frozenset[int]:
        """The states at which the house's play can start, after a hand from this state."""
        state = self._table.states[number]
        if isinstance(state, TerminalState):
            return frozenset([state.house])
        following: Sequence[int] = state.next
        if isinstance(state, DealState) and shared and state.seat != PLAYER:
            following, shared = self._after_card(state, shared[0]), shared[1:]
        return frozenset[int]().union(*(self._house_starts(each, shared) for each in set(following)))

    def _split(self, number: int, face_down: int, then: _Lines | None) -> _Lines:
        """The lines from a split. The cards that are resplit are dealt first, and then each hand has any second card.

        The solver values a split as a sum of terms with both signs (`splits/coefficients.py`), and those can run out
        too. Counting each term by its absolute value covers both that sum, which is of one box, and the rounds that are
        dealt.
        """
        state = self._table.split_state(number)
        pool, more_copies = self._table.pair_pool(state), self._more_copies(number)

        @cache
        def hands(count: int, used_up: int | None) -> _Lines:
            if not count:
                return self._any_house(number, face_down, (), used_up) if then is None else self._burn(then, face_down)
            walk = self._walk(hands(count - 1, used_up), used_up)
            return self._largest(walk(start, 0, ()) for start in set(state.starts))

        def up_to(most_hands: int) -> _Lines:
            lines = self._no_lines
            for resplits in range(min(most_hands - 2, more_copies) + 1):
                used_up = pool if resplits == more_copies else None
                is_of_this_pass = not self._has_pass_by_pair or used_up == self._all_dealt
                these = hands(2 + resplits, used_up) if is_of_this_pass else self._no_lines
                for _ in range(resplits):
                    these = self._deal_from(pool, these)
                most_removed = more_copies if self._boxes == 1 else resplits
                lines = lines + _terms(most_hands, 2 + resplits)[: most_removed + 1].sum() * these
            return lines

        return self._largest(map(up_to, self._numbers_of_hands(number)))

    def _largest(self, alternatives: Iterable[_Lines]) -> _Lines:
        distinct = {id(each): each for each in alternatives}
        return reduce(np.maximum, distinct.values()) if distinct else self._no_lines


@cache
def _terms(most_hands: int, hands: int) -> Floats:
    """How many terms a split's sum has for its rounds of so many hands, by the pair cards removed besides the pair."""
    return np.asarray(np.abs(round_coefficients(most_hands, lambda count: count == hands)[NO_HAND, 1:]))


def _pips(table: StateTable) -> list[int]:
    """By pool."""
    return [table.kinds.cards[kinds[0]].value for kinds in table.pools.members]


def _weights(remainders: Remainders, pips: Sequence[int]) -> list[float]:
    """A weight for each of the remainders' `cards`. Any would do, but these keep the bound close.

    A card weighs as its copies that a long round leaves undealt. The least is 1, so that no line is lost by underflow.
    """
    copies = np.array([each.copies for each in remainders.cards], np.float64)
    if remainders.left < copies.sum():
        log_odds = -_LOG_ODDS_OF_A_PIP * np.array([pips[each.pool] for each in remainders.cards])
        # Shift all the log odds, from dealing next to nothing to dealing all, until about `left` cards are dealt.
        shifts = np.linspace(-15, 15, 300)[:, None]
        dealt = copies / (1 + np.exp(shifts - log_odds))
        copies += 0.5 - dealt[np.abs(dealt.sum(axis=1) - remainders.left).argmin()]
    return list(copies / copies.min(initial=np.inf))


def _log_factors(remainders: Remainders, weights: Sequence[float], all_dealt: int | None) -> dict[int, float]:
    """By sum: the log of the factor that turns the lines' weight into a bound on how many remainders run out.

    The factor is prod(max over d of falling(n, d) / weight ** d) / left!, over the cards. Every copy is dealt of the
    pool `all_dealt`. Multiplying each weight by a * b ** steps would multiply all the lines of one sum alike, so a grid
    of a and b is tried, and the least factor is taken.
    """
    cards, left, ways = remainders
    not_left = sum(each.copies for each in cards) - left
    likely_log_a = math.log(max(not_left, 1) / (sum(weights) or 1))
    most_steps = max((each.steps for each in cards), default=0) or 1
    grid = np.meshgrid(likely_log_a + np.linspace(-3, 3, 61), np.linspace(-2, 2, 41) / most_steps)
    log_a, log_b = (each.ravel() for each in grid)
    log_factor = left * log_a - math.lgamma(left + 1)
    for each, weight in zip(cards, weights, strict=True):
        fewest = each.copies if each.pool == all_dealt else max(each.copies - not_left, 0)
        dealt = np.arange(fewest, max(min(each.copies, left), fewest) + 1)
        log_orders = np.array([math.log(math.perm(each.copies, count)) for count in dealt.tolist()])
        log_factor += (log_orders - np.outer(math.log(weight) + log_a + each.steps * log_b, dealt)).max(axis=1)
    return {total: float((log_factor + total * log_b).min()) for total in ways}
