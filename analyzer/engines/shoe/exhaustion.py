"""An upper bound on the chance that a round needs more cards than are left.

A round that runs out is dealt every card that is left, so it is known what their pips, or their tags, add up to. One
order of those cards has the chance prod(falling(n[c], d[c])) / orders, where n[c] counts the copies of a card that may
be left and d[c] those that are. Each falling(n, d) is at most a constant times weight ** d. With that in its place
the cards are independent, and one backward pass over the states adds up all the lines that run out.

Every array here is by the number of cards left, then by what they add up to. It holds the weight of those lines.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache, partial, reduce
from typing import NamedTuple, assert_never

import numpy as np

from analyzer.engines.shoe import splits
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import CHOOSE, FREE, SPLIT
from analyzer.engines.shoe.layers import unpacked
from analyzer.engines.shoe.states.states import (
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
#: The cards of a long round are low: each pip takes about this much from the log odds that a card is among them.
#: Any figure gives a bound, and this gives about the least in the twenty-one games.
_LOG_ODDS_OF_A_PIP = 0.33
#: Several boxes are followed once for each sequence of the cards that they all see.
_MOST_SHARED_CARDS = 2


class Copies(NamedTuple):
    """Cards that play alike, and add the same whole number of steps to the sum that is known."""

    pool: int
    steps: int
    copies: int


class Remainders(NamedTuple):
    """Any `left` of some cards."""

    cards: Sequence[Copies]
    left: int
    #: By each sum of steps that is asked about: how many sets of `left` cards have it.
    ways: Mapping[int, int]

    @classmethod
    def whole(cls, table: StateTable, by_pool: Sequence[int]) -> "Remainders":
        """A shoe whose cards are all known, with their pips as the sum."""
        pips = _pips(table)
        cards = [Copies(pool, pips[pool] - min(pips), copies) for pool, copies in enumerate(by_pool) if copies]
        return cls(cards, sum(by_pool), {sum(each.steps * each.copies for each in cards): 1})


class Playing(NamedTuple):
    """The play from some place in a round on."""

    start: int
    #: A state that is not listed may make any move. One that has none listed is never reached.
    moves: Moves
    face_down: int = 0
    #: Whether the two cards that may be split have been dealt already.
    has_pair: bool = False
    #: Whether the moves hold for split hands only.
    is_free_until_split: bool = False


def moves_from(evaluation: Evaluation, starts: Iterable[int]) -> dict[int, set[int]]:
    """All that the evaluation's play does from these nodes on, in split hands too."""
    graph, choices, moves = evaluation.graph, evaluation.choices, dict[int, set[int]]()
    nodes, possible = graph.nodes, evaluation.possible
    exceptions = defaultdict[int, list[tuple[int, int]]](list)
    for node, action in zip(*(each.tolist() for each in unpacked(evaluation.exceptions)[1:]), strict=True):
        exceptions[int(nodes.state[node])].append((node, action))
    is_reached = np.zeros(len(nodes.state), bool)
    is_reached[list(starts)] = True
    for state in nodes.order[::-1].tolist():
        first, end = nodes.first[state], nodes.first[state] + nodes.size[state]
        moves[state] = set()
        if not len(rows := np.flatnonzero(is_reached[first:end] & possible[first:end])):
            continue
        children = graph.children_of_state(state)
        if nodes.operation[state] == CHOOSE:
            chosen = choices[first + rows]
            taken = list(zip(rows.tolist(), chosen.tolist(), strict=True))
            taken += [(node - first, action) for node, action in exceptions[state] if is_reached[node]]
            for row, action in taken:
                for each in range(children.shape[1]) if action == FREE else [action]:
                    moves[state].add(each)
                    is_reached[children[row, each]] = True
            continue
        if nodes.operation[state] == SPLIT:
            moves[state] = {graph.most_hands(choices, first + row) for row in rows}
        is_reached[children[rows]] = True
    return moves


def _shared_cards(table: StateTable) -> tuple[int, int]:
    """The most cards that are dealt face up, and face down, to other seats than a box before the house plays."""
    most: list[tuple[int, int]] = []
    for state in table.states:
        up, down = (max((most[each][place] for each in state.next), default=0) for place in range(2))
        is_shared = isinstance(state, DealState | DealDownState) and state.seat != PLAYER
        most.append(
            (up + (is_shared and isinstance(state, DealState)), down + (is_shared and isinstance(state, DealDownState)))
        )
    return most[table.root]


def plays_boxes_in_turn(table: StateTable) -> bool:
    """Whether the boxes see just a few shared cards, and the house deals nothing to a box."""

    def seats_below(starts: Iterable[int]) -> set[str]:
        return {
            state.seat for state in map(table.states.__getitem__, table.below(*starts)) if isinstance(state, DealState)
        }

    houses = [state.house for state in table.states if isinstance(state, TerminalState)]
    return PLAYER not in seats_below(houses) and _shared_cards(table)[0] <= _MOST_SHARED_CARDS


class Exhaustion:
    def __init__(self, graph: Graph, play: Playing, remainders: Remainders) -> None:
        self._graph, self._table, self._play, self._remainders = graph, graph.table, play, remainders
        self._weights = _weights(remainders, _pips(graph.table))
        self._lasts = np.zeros((remainders.left + 1, max(remainders.ways) + 1))
        self._house, self._houses = cache(partial(self._walk, None)), cache(self._find_houses)
        #: Whether it covers the solver's own sums, which are of one box, as well as the rounds that are dealt.
        self._covers_sums = True
        #: Whether lines that use up a pair's pool have a pass of their own, and the pool of the present pass.
        self._sets_apart = False
        self._all_dealt: int | None = None
        self._first_alike: dict[int, int] = {}
        self._firsts: dict[Hashable, int] = {}

    def chances(self, boxes: int = 1) -> dict[int, float]:
        """By sum. It is 0 only where the round cannot run out, and is no probability where it passes 1.

        Several boxes need a table that `plays_boxes_in_turn`.
        """
        (cards, left, ways), start = self._remainders, self._play.start
        # Where a split is dealt every copy of its card, that card's part in the chance is known exactly.
        self._sets_apart = boxes == 1 and left < sum(each.copies for each in cards)
        splitting = (state for state in self._table.states if self._sets_apart and isinstance(state, SplitState))
        chances = dict.fromkeys(ways, 0.0)
        for pool in (None, *sorted(set(map(self._table.pair_pool, splitting)))):
            self._all_dealt, self._covers_sums = pool, boxes == 1
            with np.errstate(over="ignore"):
                lines = (self._walk(None)(start, self._play.face_down, ()) if boxes == 1 else self._boxes(boxes))[-1]
            log_factors = _log_factors(self._remainders, self._weights, pool) if lines.any() else {}
            for total in filter(lines.__getitem__, ways):
                log_chance = math.log(lines[total]) + log_factors[total] - math.log(ways[total])
                chances[total] += math.exp(min(max(log_chance, -700), 700))
        return chances

    def _boxes(self, boxes: int) -> Floats:
        """The shared cards are dealt first, then each box in turn, and then the house plays."""
        start, (face_up, face_down) = self._play.start, _shared_cards(self._table)

        def after(shared: tuple[int, ...]) -> Floats:
            if len(shared) < face_up:
                return self._deal(lambda pool: after((*shared, pool)))
            lines = self._any_house(start, face_down + self._play.face_down, shared)
            for _ in range(boxes):
                lines = self._walk(lines)(start, 0, shared)
            return lines

        return after(())

    def _walk(self, then: Floats | None, used_up: int | None = None) -> Callable[[int, int, tuple[int, ...]], Floats]:
        """From a state, a number of cards face down, and the pools of the shared cards that it has yet to meet.

        A hand is followed by `then`, which deals what is shared, or else by its house. A face-down card is dealt when
        it is turned, or else last. No card is left of the pool that is `used_up`.
        """
        table = self._table

        def walk_any(numbers: Iterable[int], face_down: int, shared: tuple[int, ...]) -> Floats:
            return self._most(walk(self._alike(number), face_down, shared) for number in numbers)

        @cache
        def walk(number: int, face_down: int, shared: tuple[int, ...]) -> Floats:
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
                    return (
                        self._house(None)(state.house, face_down, ()) if then is None else self._burn(then, face_down)
                    )
                case OutcomeState():
                    return self._burn(self._lasts, face_down)
                case _:
                    assert_never(state)

        return walk

    def _after_card(self, state: DealState, pool: int) -> list[int]:
        return [state.next[kind] for kind in self._table.pools.members[pool]]

    def _after_choice(self, number: int) -> list[int]:
        following = self._table.states[number].next
        return [following[action] for action in self._play.moves.get(number, range(len(following)))]

    def _more_copies(self, split: int) -> int:
        """The most cards like the pair's that can be left when it is split. The up card may be one of those gone."""
        pool, graph = self._table.pair_pool(self._table.splitting(split)), self._graph
        dealt = min((int(graph.cards_removed(node)[pool]) for node in graph.nodes_of(split)), default=0)
        copies = sum(each.copies for each in self._remainders.cards if each.pool == pool)
        return copies if self._play.has_pair else max(copies - dealt, 0)

    def _numbers_of_hands(self, number: int) -> Collection[int]:
        return self._play.moves.get(number, range(2, self._table.splitting(number).most + 1))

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
                use = (
                    self._table.pair_pool(state),
                    self._more_copies(number),
                    frozenset(self._numbers_of_hands(number)),
                    firsts(state.starts),
                )
            case TerminalState():
                use = self._alike(state.house)
            case DealDownState():
                use = state.seat, self._alike(state.next[0])
            case PeekState() | HandsState() | OutcomeState():
                use = tuple(map(self._alike, state.next))
            case _:
                assert_never(state)
        return self._first_alike.setdefault(number, self._firsts.setdefault((type(state).__name__, use), number))

    def _deal(self, following: Callable[[int], Floats], used_up: int | None = None) -> Floats:
        """One card is due, and `following` says what comes after a card of each pool."""
        lines, sums = np.zeros_like(self._lasts), self._lasts.shape[1]
        lines[0, 0] = 1
        for (pool, steps, _), weight in zip(self._remainders.cards, self._weights, strict=True):
            if pool != used_up and steps < sums and (after := following(pool)) is not self._lasts:
                lines[1:, steps:] += weight * after[:-1, : sums - steps]
        return lines

    def _burn(self, then: Floats, cards: int) -> Floats:
        """So many cards of any kind are due."""
        if not cards:
            return then
        after = self._burn(then, cards - 1)
        return self._deal(lambda _: after)

    def _any_house(self, start: int, face_down: int, shared: tuple[int, ...], used_up: int | None = None) -> Floats:
        """With several hands, the house plays if any of them needs it to."""
        return self._most(self._house(used_up)(house, face_down, ()) for house in self._houses(start, shared))

    def _find_houses(self, number: int, shared: tuple[int, ...]) -> frozenset[int]:
        state = self._table.states[number]
        if isinstance(state, TerminalState):
            return frozenset([state.house])
        following: Sequence[int] = state.next
        if isinstance(state, DealState) and shared and state.seat != PLAYER:
            following, shared = self._after_card(state, shared[0]), shared[1:]
        return frozenset[int]().union(*(self._houses(each, shared) for each in set(following)))

    def _split(self, number: int, face_down: int, then: Floats | None) -> Floats:
        """Each term of `splits` counts by its absolute value, which also covers the solver's own sums of such lines.

        The cards that are split again are dealt first, and then each hand may have any second card.
        """
        state = self._table.splitting(number)
        pool = self._table.pair_pool(state)
        more_copies = self._more_copies(number)

        @cache
        def hands(count: int, used_up: int | None) -> Floats:
            if not count:
                return self._any_house(number, face_down, (), used_up) if then is None else self._burn(then, face_down)
            walk = self._walk(hands(count - 1, used_up), used_up)
            return self._most(walk(start, 0, ()) for start in set(state.starts))

        def up_to(most: int) -> Floats:
            lines = self._lasts
            for resplits in range(min(most - 2, more_copies) + 1):
                used_up = pool if resplits == more_copies else None
                is_of_this_pass = not self._sets_apart or used_up == self._all_dealt
                these = hands(2 + resplits, used_up) if is_of_this_pass else self._lasts
                for _ in range(resplits):
                    these = self._deal_from(pool, these)
                most_removed = more_copies if self._covers_sums else resplits
                lines = lines + _terms(most, 2 + resplits)[: most_removed + 1].sum() * these
            return lines

        return self._most(map(up_to, self._numbers_of_hands(number)))

    def _deal_from(self, pool: int, then: Floats) -> Floats:
        return self._deal(lambda dealt: then if dealt == pool else self._lasts)

    def _most(self, alternatives: Iterable[Floats]) -> Floats:
        distinct = {id(each): each for each in alternatives}
        return reduce(np.maximum, distinct.values()) if distinct else self._lasts


@cache
def _terms(most: int, hands: int) -> Floats:
    """By the pair cards gone besides the first two: how many terms there are for the rounds of so many hands."""
    return np.asarray(np.abs(splits.round_weights(most, lambda count: count == hands)[splits.NO_HAND, 1:]))


def _pips(table: StateTable) -> list[int]:
    return [table.kinds.cards[kinds[0]].value for kinds in table.pools.members]


def _weights(remainders: Remainders, pips: Sequence[int]) -> list[float]:
    """The bound is closest where a card weighs as its copies that a long round leaves undealt.

    The least is 1, so that no line is lost by underflow.
    """
    copies = np.array([each.copies for each in remainders.cards], np.float64)
    if remainders.left < copies.sum():
        values = np.array([pips[each.pool] for each in remainders.cards])
        log_odds = -_LOG_ODDS_OF_A_PIP * values
        dealt = copies / (1 + np.exp(np.linspace(-15, 15, 300)[:, None] - log_odds))
        copies += 0.5 - dealt[np.abs(dealt.sum(axis=1) - remainders.left).argmin()]
    return list(copies / copies.min(initial=np.inf))


def _log_factors(remainders: Remainders, weights: Sequence[float], all_dealt: int | None) -> dict[int, float]:
    """By sum: the log of what turns the weight of some lines into a bound on the sets of cards that deal them.

    Multiplying each weight by a * b ** steps multiplies all the lines of one sum alike, so the best a and b are taken.
    """
    cards, left, ways = remainders
    copies = sum(each.copies for each in cards)
    usual = math.log(max(copies - left, 1) / (sum(weights) or 1))
    longest = max((each.steps for each in cards), default=0) or 1
    log_a, log_b = (
        each.ravel() for each in np.meshgrid(usual + np.linspace(-3, 3, 61), np.linspace(-2, 2, 41) / longest)
    )
    log_factor = left * log_a - math.lgamma(left + 1)
    for each, weight in zip(cards, weights, strict=True):
        fewest = each.copies if each.pool == all_dealt else max(each.copies - (copies - left), 0)
        dealt = np.arange(fewest, max(min(each.copies, left), fewest) + 1)
        log_orders = np.array([math.log(math.perm(each.copies, count)) for count in dealt.tolist()])
        log_factor += (log_orders - np.outer(math.log(weight) + log_a + each.steps * log_b, dealt)).max(axis=1)
    return {total: float((log_factor + total * log_b).min()) for total in ways}
