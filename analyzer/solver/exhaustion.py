"""An upper bound on the chance that a round needs more cards than are left.

A round that runs out is dealt every card that is left, so it is known what their pips, or their tags, add up to. One
order of those cards has the chance prod(falling(n[c], d[c])) / orders, where n[c] counts the copies of a card that may
be left and d[c] those that are. Each falling(n, d) is at most a constant times weight ** d. With that in its place
the cards are independent, and one backward pass over the states adds up all the lines that run out.

Every array here is by the number of cards left, then by what they add up to. It holds the weight of those lines.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, reduce
from typing import NamedTuple, assert_never

import numpy as np

from analyzer.solver import splits
from analyzer.solver.evaluation import Evaluation
from analyzer.solver.kernels.arrays import CHOOSE, FREE, SPLIT, Floats
from analyzer.solver.layers import unpacked
from analyzer.table.states import PLAYER, Decision, Draw, Ending, Fork, Hide, Look, Outcome, Splitting, Table

#: By state: the actions that a decision may take, or the numbers of hands that a split may go to.
Moves = Mapping[int, Collection[int]]
#: The cards of a long round are low: each pip takes about this much from the log odds that a card is among them.
#: Any figure gives a bound, and this gives about the least in the twenty-one games.
_LOG_ODDS_OF_A_PIP = 0.3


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
    def whole(cls, table: Table, by_pool: Sequence[int]) -> "Remainders":
        """A shoe whose cards are all known, with their pips as the sum."""
        pips = _pips(table)
        cards = [Copies(pool, pips[pool] - min(pips), copies) for pool, copies in enumerate(by_pool) if copies]
        return cls(cards, sum(by_pool), {sum(each.steps * each.copies for each in cards): 1})


class Playing(NamedTuple):
    """The play from some place in a round on."""

    start: int
    #: In a state that has none, any move may be made.
    moves: Moves
    face_down: int = 0
    #: Whether the two cards that may be split have been dealt already.
    has_pair: bool = False
    #: Whether the moves hold for split hands only.
    is_free_until_split: bool = False


def moves_from(evaluation: Evaluation, starts: Iterable[int]) -> dict[int, set[int]]:
    """All that the evaluation's play does from these nodes on, in split hands too."""
    graph, choices, moves = evaluation.graph, evaluation.choices, defaultdict[int, set[int]](set)
    nodes, possible = graph.nodes, evaluation.possible
    exceptions = defaultdict[int, list[tuple[int, int]]](list)
    for node, action in zip(*(each.tolist() for each in unpacked(evaluation.exceptions)[1:]), strict=True):
        exceptions[int(nodes.state[node])].append((node, action))
    is_reached = np.zeros(len(nodes.state), bool)
    is_reached[list(starts)] = True
    for state in nodes.order[::-1].tolist():
        first, end = nodes.first[state], nodes.first[state] + nodes.size[state]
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
    return dict(moves)


def plays_boxes_in_turn(table: Table) -> bool:
    """Whether the shared cards all come before any decision or after every box, and none of a box's comes then."""

    def seats_below(starts: Iterable[int]) -> set[str]:
        below = map(table.states.__getitem__, table.below(*starts))
        return {state.seat for state in below if isinstance(state, Draw)}

    decisions = [number for number, state in enumerate(table.states) if isinstance(state, Decision | Fork)]
    houses = [state.house for state in table.states if isinstance(state, Ending)]
    return seats_below(decisions) <= {PLAYER} and PLAYER not in seats_below(houses)


class Exhaustion:
    def __init__(self, table: Table, play: Playing, remainders: Remainders) -> None:
        self._table, self._play, self._remainders = table, play, remainders
        weights = _weights(remainders, _pips(table))
        #: The least weight counts as 1, so that no line is lost by underflow.
        self._unit = min(weights, default=1.0)
        self._weights = [weight / self._unit for weight in weights]
        self._lasts = np.zeros((remainders.left + 1, max(remainders.ways) + 1))
        self._house = self._walk(None)

    def chances(self, boxes: int = 1) -> dict[int, float]:
        """By sum. It is 0 only where the round cannot run out, and is no probability where it passes 1.

        Several boxes need a table that `plays_boxes_in_turn`.
        """
        start, face_down = self._play.start, self._play.face_down
        with np.errstate(over="ignore"):
            after_first_box = None
            if boxes > 1:
                after_first_box = self._any_house([start], 0)
                for _ in range(boxes - 1):
                    after_first_box = self._walk(after_first_box, deals_shared_cards=False)(start, 0)
            lines = self._walk(after_first_box)(start, face_down)[-1]
        cards, left, ways = self._remainders
        unseen = sum(each.copies for each in cards) - left
        log_scale = left * math.log(self._unit) - math.lgamma(left + 1)
        for each, weight in zip(cards, self._weights, strict=True):
            dealt = range(max(each.copies - unseen, 0), min(each.copies, left) + 1)
            log_scale += max(math.log(math.perm(each.copies, d)) - d * math.log(weight * self._unit) for d in dealt)

        def chance(total: int) -> float:
            log_chance = math.log(lines[total]) + log_scale - math.log(ways[total])
            return math.exp(min(max(log_chance, -700), 700))

        return {total: chance(total) if lines[total] else 0.0 for total in ways}

    def _walk(
        self, then: Floats | None, *, deals_shared_cards: bool = True, used_up: int | None = None
    ) -> Callable[[int, int], Floats]:
        """From a state and a number of cards face down. A hand is followed by `then`, or else by its house.

        A face-down card is dealt when it is turned, or else last. No card is left of the pool that is `used_up`.
        """
        table = self._table
        moves = {} if then is None and self._play.is_free_until_split else self._play.moves

        @cache
        def walk(number: int, face_down: int) -> Floats:
            match state := table.states[number]:
                case Draw() | Hide() if not deals_shared_cards and state.seat != PLAYER:
                    return _most(walk(each, face_down) for each in set(state.next))
                case Draw():
                    down = max(face_down - state.turned, 0)
                    members = table.pools.members
                    return self._deal(lambda pool: _most(walk(state.next[k], down) for k in members[pool]), used_up)
                case Hide() | Fork():
                    return walk(state.next[0], face_down + isinstance(state, Hide))
                case Look():
                    found, not_found = (walk(each, face_down) for each in state.next)
                    return found + not_found if deals_shared_cards else np.maximum(found, not_found)
                case Decision():
                    actions = moves.get(number, range(len(state.next)))
                    return _most(walk(state.next[action], face_down) for action in actions)
                case Splitting():
                    after = self._any_house(state.starts, face_down) if then is None else self._burn(then, face_down)
                    return self._split(number, after)
                case Ending():
                    return self._house(state.house, face_down) if then is None else self._burn(then, face_down)
                case Outcome():
                    return self._burn(self._lasts, face_down)
                case _:
                    assert_never(state)

        return walk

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

    def _any_house(self, starts: Sequence[int], face_down: int) -> Floats:
        """With several hands, the house plays if any of them needs it to."""
        below = map(self._table.states.__getitem__, self._table.below(*starts))
        return _most(self._house(house, face_down) for house in {s.house for s in below if isinstance(s, Ending)})

    def _split(self, number: int, then: Floats) -> Floats:
        """Each term of `splits` counts by its absolute value, which also covers the solver's own sums of such lines.

        The cards that are split again are dealt first, and then each hand may have any second card.
        """
        state = self._table.splitting(number)
        pool = self._table.pair_pool(state)
        copies = sum(each.copies for each in self._remainders.cards if each.pool == pool)

        @cache
        def hands(count: int, used_up: int | None) -> Floats:
            if not count:
                return then
            walk = self._walk(hands(count - 1, used_up), used_up=used_up)
            return _most(walk(start, 0) for start in set(state.starts))

        def up_to(most: int) -> Floats:
            lines, more_copies = self._lasts, max(copies - (0 if self._play.has_pair else 2), 0)
            for resplits in range(min(most - 2, more_copies) + 1):
                these = hands(2 + resplits, pool if resplits == more_copies else None)
                for _ in range(resplits):
                    these = self._deal_from(pool, these)
                lines = lines + _terms(most, 2 + resplits)[: more_copies + 1].sum() * these
            return lines

        return _most(map(up_to, self._play.moves.get(number, range(2, state.most + 1))))

    def _deal_from(self, pool: int, then: Floats) -> Floats:
        return self._deal(lambda dealt: then if dealt == pool else self._lasts)


def _most(alternatives: Iterable[Floats]) -> Floats:
    return reduce(np.maximum, alternatives)


@cache
def _terms(most: int, hands: int) -> Floats:
    """By the pair cards gone besides the first two: how many terms there are for the rounds of so many hands."""
    return np.asarray(np.abs(splits.round_weights(most, lambda count: count == hands)[splits.NO_HAND]))


def _pips(table: Table) -> list[int]:
    return [table.kinds.cards[kinds[0]].value for kinds in table.pools.members]


def _weights(remainders: Remainders, pips: Sequence[int]) -> list[float]:
    """The bound is closest where a card weighs as its copies that a long round leaves undealt."""
    copies = np.array([each.copies for each in remainders.cards], np.float64)
    if remainders.left < copies.sum():
        log_odds = -_LOG_ODDS_OF_A_PIP * np.array([pips[each.pool] for each in remainders.cards])
        dealt = copies / (1 + np.exp(np.linspace(-15, 15, 300)[:, None] - log_odds))
        copies += 0.5 - dealt[np.abs(dealt.sum(axis=1) - remainders.left).argmin()]
    return list(copies)
