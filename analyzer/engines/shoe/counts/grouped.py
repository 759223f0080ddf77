"""Best play where each line of play counts for its weight times a factor, such as a count gives it.

The factor depends only on how many cards of each group the line uses, the house's included. There may be several
columns of factors, as for each running count, and then each has its own best play. All is in floats.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe import splits
from analyzer.engines.shoe.building.multisets import Digits
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.forward_pass import Hands, hands_at
from analyzer.engines.shoe.kernels.arrays import NULL, SPLIT
from analyzer.engines.shoe.kernels.grouped import Batch, GroupedHouse, back_up, value_hands
from analyzer.engines.shoe.kernels.pairs import number_keys
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Counts, Floats, Indices, Integers

#: From rows of cards by group: a row of factors for each.
Factors = Callable[[Integers], Floats]


class NodeValues(NamedTuple):
    #: By node: its row of `rows`, which is 0 for one that is worth nothing or was not valued.
    row_of: Indices
    rows: Floats

    def of(self, nodes: Indices) -> Floats:
        return self.rows[self.row_of[nodes]]


class _Against(NamedTuple):
    """Those of some hands that meet one program."""

    house: GroupedHouse
    places: Integers
    sets: Integers
    #: By set of cards that the hands hold, and by run of the house.
    keys: Integers


class Grouping:
    """`groups` has each pool's group. The shoe is that of `evaluation`, whose choices do not matter."""

    def __init__(self, evaluation: Evaluation, groups: Sequence[int]) -> None:
        self._evaluation, self._graph, self._counts = evaluation, evaluation.graph, evaluation.arithmetic.counts
        nodes = self._graph.nodes
        by_house = np.max([terms.cards.max(axis=0, initial=0) for terms in self._graph.terms], axis=0)
        most = nodes.multisets.max(axis=1).astype(np.int64) + by_house + nodes.split_weights.shape[1]
        self._digits = Digits(np.minimum(np.bincount(groups, most), nodes.depth).astype(np.int64))
        #: If not, there are too many groups to number their sets.
        self.fits = self._digits.key_type is np.int64
        self._key_of_card = np.array(self._digits.places)[list(groups)]
        self._house = cache(self._grouped_house)

    def values(self, parts: Sequence[Hands], factors: Factors) -> Iterator[Floats]:
        """For each part in turn: a row of values for each of its hands, which may end in spare columns."""
        by_polynomial = [list(self._by_polynomial(hands)) for hands in parts]
        every = [np.zeros(1, np.int64), *(each.keys.ravel() for some in by_polynomial for each in some)]
        keys, slots = number_keys(np.concatenate(every))
        used, size = self._digits.cards(keys).T.astype(np.int64), int(self._counts.sum())
        over_orders = [1 / (math.perm(size, cards) or math.inf) for cards in range(used.sum(axis=1).max() + 1)]
        amounts, start = factors(used) * np.array(over_orders)[used.sum(axis=1), None], 1
        amounts = np.pad(amounts, ((0, 0), (0, -amounts.shape[1] % LANES)))
        for hands, some in zip(parts, by_polynomial, strict=True):
            values = np.zeros((len(hands.states), amounts.shape[1]))
            for house, places, sets, own in some:
                own_slots, start = slots[start : start + own.size].reshape(own.shape).astype(np.int64), start + own.size
                batch = Batch(places, hands.states[places], hands.cards[places], sets, own_slots)
                value_hands(house, batch, self._counts, self._evaluation.model.class_gains, amounts, values)
            yield values

    def best_values(self, sources: Indices, factors: Factors) -> NodeValues:
        """Of these nodes and all that they lead to before a split, with the best play for each column of factors."""
        graph, nodes, groups = self._graph, self._graph.nodes, self._graph.layers.groups
        listed = self._below(sources)
        group_of = np.repeat(np.arange(len(groups.most)), np.diff(groups.start))
        is_wanted = np.isin(groups.splits, listed[nodes.operation[nodes.state[listed]] == SPLIT])
        wanted = {group: groups.splits[is_wanted & (group_of == group)] for group in set(group_of[is_wanted].tolist())}
        in_hands = [self._below(np.concatenate(list(map(graph.children, some)))) for some in wanted.values()]
        parts = [hands_at(graph, listed[listed < nodes.endings])]
        for (group, some), below in zip(wanted.items(), in_hands, strict=True):
            pool, more = nodes.split_kind[nodes.state[some[0]]], range(1, splits.terms(groups.most[group]))
            parts.append(hands_at(graph, below[below < nodes.endings], pool, more))
        of_endings = self.values(parts, factors)
        found = self._with_rows(listed, next(of_endings))
        for (group, some), below, by_rung in zip(wanted.items(), in_hands, of_endings, strict=True):
            found.rows[found.row_of[some]] = self._best_splits(group, some, below, by_rung)
        back_up(nodes, self._evaluation.shares, listed, *found)
        return found

    def _below(self, sources: Indices) -> Indices:
        below = self._graph.below(sources, past_splits=False)
        return below.compress((below != NULL) & self._evaluation.are_possible(below))

    def _with_rows(self, listed: Indices, of_endings: Floats) -> NodeValues:
        """The endings are the first that are listed."""
        row_of, rows = (
            np.zeros(len(self._graph.nodes.state), np.int32),
            np.zeros((1 + len(listed), of_endings.shape[1])),
        )
        row_of[listed], rows[1 : 1 + len(of_endings)] = np.arange(1, len(rows)), of_endings
        return NodeValues(row_of, rows)

    def _best_splits(self, group: int, some: Indices, below: Indices, by_rung: Floats) -> Floats:
        """`by_rung` has the values of their hands' endings with 1 more pair card gone, then those with 2, and so on."""
        graph, (_, groups, lanes, _), shares = self._graph, self._graph.layers, self._evaluation.shares
        row, most, columns = groups.row[group], groups.most[group], by_rung.shape[1]
        more, by_rung = slice(1, splits.terms(most)), by_rung.reshape(splits.terms(most) - 1, -1, columns)
        children = np.concatenate(list(map(graph.children, some)))
        hands = np.concatenate(list(map(graph.hands_of_edges, some)))
        if (suited := self._evaluation.suited) is not None:
            hands *= suited.shares(some, suited.edges_of(some))[:, None]
        found = self._with_rows(below, np.zeros((0, columns)))
        # The hands that a split adds are counted at an ending.
        worth, adds = (
            np.zeros((most + 1, len(children), columns)),
            hands[:, splits.NO_HAND] * found.row_of[children] != 0,
        )
        of_added = by_rung[:, found.row_of[children[adds]] - 1] * hands[adds, splits.NO_HAND, None]
        worth[:, adds] = np.tensordot(lanes.extra_hands[: most + 1, more], of_added, 1)
        for lane in np.flatnonzero((lanes.most[row] > 0) & (lanes.most[row] <= most)):
            made, of_endings = lanes.most[row, lane], found.rows[1 : 1 + by_rung.shape[1]]
            np.dot(lanes.weights[row, more, lane], by_rung.reshape(len(by_rung), -1), out=of_endings.reshape(-1))
            back_up(graph.nodes, shares, below, *found)
            worth[made] += (hands[:, : splits.NO_HAND] @ lanes.signs[row, made, :, lane])[:, None] * found.of(children)
        widths = graph.nodes.width[graph.nodes.state[some]]
        return np.asarray(np.add.reduceat(worth[2:], np.cumsum(widths) - widths, axis=1).max(axis=0))

    def _by_polynomial(self, hands: Hands) -> Iterator[_Against]:
        possible = np.flatnonzero((hands.cards <= self._counts).all(axis=1))
        polynomials, keys = (
            self._graph.nodes.polynomial[hands.states[possible]],
            hands.cards[possible] @ self._key_of_card,
        )
        for polynomial in np.flatnonzero(np.bincount(polynomials)).tolist():
            house, order = self._house(polynomial), np.flatnonzero(polynomials == polynomial)
            order = order[np.argsort(keys[order], kind="stable")]
            held, sets = np.unique(keys[order], return_inverse=True)
            yield _Against(house, possible[order], sets, held[:, None] + house.run_key)

    def _grouped_house(self, polynomial: int) -> GroupedHouse:
        terms = self._graph.terms[polynomial]
        cards: Counts = np.pad(terms.cards, ((1, 0), (0, 0)))
        order = np.argsort(cards @ self._key_of_card, kind="stable")
        cards, copies = cards[order], int(cards.max()) + 1
        run_key, term_start = np.unique(cards @ self._key_of_card, return_index=True)
        holders, kinds = np.nonzero(cards)
        return GroupedHouse(
            run_key=run_key,
            term_start=np.append(term_start, len(cards)),
            orders=np.append(1.0, terms.orders)[order],
            class_of=np.append(0, terms.class_of)[order],
            factor_start=holders.searchsorted(np.arange(len(cards) + 1)),
            factors=kinds * copies + cards[holders, kinds],
            copies=copies,
        )
