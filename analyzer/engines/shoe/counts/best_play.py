"""The play that is best given a count, in floats.

A line of play counts for its weight in the shoe times a *factor*: the chance that the discards have the count, once the
line's own cards are out. The factor depends only on how many cards of each *group* the line takes, the dealer's
included. A group is the pools that have one tag. Terminal nodes are valued with their factors, and an ordinary backward
pass picks the actions. There may be several columns of factors, one for each running count, each with its own best
play.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from analyzer.cards.tags import CopiesByTag, too_fine
from analyzer.engines.shoe.building.multisets import Digits
from analyzer.engines.shoe.counts.by_tags import TagGroups, over_orders
from analyzer.engines.shoe.counts.generating_function import GeneratingFunction
from analyzer.engines.shoe.kernels.arrays import NO_HAND, NULL, SPLIT
from analyzer.engines.shoe.kernels.discards import chances_of_exponents
from analyzer.engines.shoe.kernels.grouped import (
    GroupedHands,
    GroupedPolynomial,
    add_runs,
    back_up,
    value_hands,
    weigh_rows,
)
from analyzer.engines.shoe.kernels.pairs import number_keys
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.solver.forward_pass import Hands, hands_at
from analyzer.engines.shoe.splits.coefficients import coefficient_count
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Counts, Floats, Indices, Integers, starts_of_runs

#: From rows of cards by group to a row of factors for each.
Factors = Callable[[Integers], Floats]


def best_play_given(
    evaluation: Evaluation,
    hidden: Sequence[CopiesByTag],
    starting: Sequence[CopiesByTag],
    discards: int,
    total: Fraction,
) -> Evaluation:
    """The evaluation with the play that is best if so many `discards` have tags that add up to `total`.

    `hidden` has the cards that do not show, by pool, and the discards are among them. The other cards of the
    evaluation's shoe show, and play starts from there. `starting` has the starting shoe's, for the tag of a pool with
    none hidden.
    """
    groups = TagGroups(hidden, starting)
    tags, factored = groups.tags, FactoredValues(evaluation, groups.of_pool)
    shown = evaluation.arithmetic.counts - np.array([sum(copies.values()) for copies in hidden], np.int64)
    shown_by_group = np.bincount(groups.of_pool, shown, groups.count).astype(np.int64)
    # Every line takes the cards that show. Those of a mixed pool are in neither this shoe nor the lines' cards by tag.
    function = GeneratingFunction(
        {tag: shown_by_group[at] + sum(copies.get(tag, 0) for copies in hidden) for at, tag in enumerate(tags)}
    )
    wanted = function.exponent_of(discards, total)

    def factors(taken: Integers) -> Floats:
        """Each line's factor, divided by that of the cards that show, which keeps it near 1."""
        taken = np.vstack([shown_by_group, np.pad(taken, ((0, 0), (0, len(shown_by_group) - taken.shape[1])))])
        taken[:, len(tags) :] = np.maximum(taken - shown_by_group, 0)[:, len(tags) :]
        lines, by_tag, shares = groups.by_tag(taken)
        chances = chances_of_exponents(function.copies, function.exponents, discards, range(wanted, wanted + 1), by_tag)
        by_line = np.bincount(lines, shares * chances[:, 0], len(taken))
        if not by_line[0]:  # The count's chance is below the smallest float.
            raise too_fine()
        return np.asarray(by_line[1:, None] / by_line[0])

    return evaluation.best_by(
        shown, lambda parts: (values[:, 0].copy() for values in factored.of_hands(parts, factors))
    )


class NodeValues(NamedTuple):
    """A row of values for each of some nodes, with a column for each column of factors."""

    #: By node: its row. Row 0 is all zeros, for a node that is worth nothing or was not valued.
    row_of: Indices
    rows: Floats

    def of(self, nodes: Indices) -> Floats:
        return self.rows[self.row_of[nodes]]


class _Showdowns(NamedTuple):
    """The hands, among some, that are settled by one dealer polynomial."""

    polynomial: GroupedPolynomial
    #: By hand: its place among all the hands, and its row of `keys`.
    places: Integers
    sets: Integers
    #: By each set of cards that the hands hold, and by run of the polynomial: the key of both together.
    keys: Integers


class FactoredValues:
    """Values in which each line of play has a factor. `groups` has each pool's group.

    The shoe is that of `evaluation`, whose choices do not matter. A *key* is one integer that says how many cards of
    each group a set holds, and keys add as sets do.
    """

    def __init__(self, evaluation: Evaluation, groups: Sequence[int]) -> None:
        self._evaluation, self._graph, self._counts = evaluation, evaluation.graph, evaluation.arithmetic.counts
        nodes = self._graph.nodes
        most_for_dealer = np.max([terms.cards.max(axis=0, initial=0) for terms in self._graph.terms], axis=0)
        most = nodes.multisets.max(axis=1).astype(np.int64) + most_for_dealer + nodes.split_coefficients.shape[1]
        self._digits = Digits(np.minimum(np.bincount(groups, most), nodes.depth).astype(np.int64))
        if self._digits.key_type is not np.int64:  # With so many groups, the kernels cannot hold a key.
            raise too_fine()
        self._key_of_pool = np.array(self._digits.places)[list(groups)]
        self._polynomial = cache(self._grouped_polynomial)

    def of_hands(self, parts: Sequence[Hands], factors: Factors) -> Iterator[Floats]:
        """For each part in turn: a row of values for each of its finished hands. A row may end in spare columns.

        Each part's values are written over by the next, since clearing new memory would take a good share of the time.
        """
        by_part = [list(self._showdowns(hands)) for hands in parts]
        all_keys = [np.zeros(1, np.int64), *(each.keys.ravel() for showdowns in by_part for each in showdowns)]
        distinct, slots = number_keys(np.concatenate(all_keys))
        taken = self._digits.cards(distinct).T.astype(np.int64)
        amounts = factors(taken) * over_orders(int(self._counts.sum()), taken.sum(axis=1))[:, None]
        amounts, start = np.pad(amounts, ((0, 0), (0, -amounts.shape[1] % LANES))), 1
        room = np.empty((max((len(hands.states) for hands in parts), default=0), amounts.shape[1]))
        for hands, showdowns in zip(parts, by_part, strict=True):
            values = room[: len(hands.states)]
            values[(hands.cards > self._counts).any(axis=1)] = 0
            for polynomial, places, sets, keys in showdowns:
                own_slots = slots[start : start + keys.size].reshape(keys.shape).astype(np.int64)
                start += keys.size
                grouped = GroupedHands(places, hands.states[places], hands.cards[places], sets, own_slots)
                value_hands(polynomial, grouped, self._counts, self._evaluation.model.class_gains, amounts, values)
            yield values

    def terms(self, hands: Hands, paths: Floats, labels: Integers, least: float) -> tuple[Integers, Integers, Floats]:
        """What hands with so many `paths` gain, added up by label and by the cards that they and the dealer take.

        For each sum that comes to more than `least`, it gives the cards by group, the label and the gain.
        """
        count, size = int(labels.max(initial=0)) + 1, int(self._counts.sum())
        if count * self._digits.count >= 2**63:
            raise too_fine()
        codes, gains = [np.zeros(0, np.int64)], [np.zeros(0)]
        for polynomial, places, _, _ in self._showdowns(hands):
            states, cards = hands.states[places], hands.cards[places]
            held, rows = number_keys((cards @ self._key_of_pool) * count + labels[places])
            totals = np.zeros((len(held), len(polynomial.run_key)))
            grouped = GroupedHands(places, states, cards, rows.astype(np.int64), np.zeros((0, 0), np.int64))
            add_runs(polynomial, grouped, self._counts, self._evaluation.model.class_gains, paths, totals)
            of_hand, of_run = (self._digits.cards(keys).sum(axis=0) for keys in (held // count, polynomial.run_key))
            totals *= over_orders(size, np.add.outer(of_hand, of_run).astype(np.int64))
            row, run = np.nonzero(np.abs(totals) > least)
            codes.append(held[row] + polynomial.run_key[run] * count)
            gains.append(totals[row, run])
        distinct, slots = number_keys(np.concatenate(codes))
        sums = np.bincount(slots, np.concatenate(gains), len(distinct))
        kept = np.flatnonzero(np.abs(sums) > least)
        return (
            self._digits.cards(distinct[kept] // count).T.astype(np.int64),
            distinct[kept] % count,
            sums[kept].astype(float),
        )

    def of_best_play(self, sources: Indices, factors: Factors) -> NodeValues:
        """The values of these nodes and all that they lead to up to a split, with the best play for each column."""
        graph, nodes, families = self._graph, self._graph.nodes, self._graph.layers.groups
        listed = self._below(sources)
        # The splits of one family, which the graph calls a group, have their hands valued together.
        family_of = np.repeat(np.arange(len(families.most)), np.diff(families.start))
        is_listed = np.isin(families.splits, listed[nodes.operation[nodes.state[listed]] == SPLIT])
        by_family = {
            each: families.splits[is_listed & (family_of == each)] for each in set(family_of[is_listed].tolist())
        }
        in_hands = [self._below(np.concatenate(list(map(graph.children, some)))) for some in by_family.values()]
        parts = [hands_at(graph, listed[listed < nodes.terminals])]
        for (family, some), below in zip(by_family.items(), in_hands, strict=True):
            pool, more = nodes.split_kind[nodes.state[some[0]]], range(1, coefficient_count(families.most[family]))
            parts.append(hands_at(graph, below[below < nodes.terminals], pool, more))
        of_terminals = self.of_hands(parts, factors)
        values = self._with_rows(listed, next(of_terminals))
        for (family, some), below, series in zip(by_family.items(), in_hands, of_terminals, strict=True):
            values.rows[values.row_of[some]] = self._best_splits(family, some, below, series)
        back_up(nodes, self._evaluation.shares, listed, *values)
        return values

    def _below(self, sources: Indices) -> Indices:
        """These nodes and those that they lead to, up to a split, that the shoe can deal. Terminal nodes come first."""
        below = self._graph.below(sources, past_splits=False)
        return below.compress((below != NULL) & self._evaluation.are_possible(below))

    def _with_rows(self, listed: Indices, of_terminals: Floats) -> NodeValues:
        """A row for each listed node. The terminal nodes' rows are filled in, and the others are zeros."""
        row_of = np.zeros(len(self._graph.nodes.state), np.int32)
        rows = np.zeros((1 + len(listed), of_terminals.shape[1]))
        row_of[listed], rows[1 : 1 + len(of_terminals)] = np.arange(1, len(rows)), of_terminals
        return NodeValues(row_of, rows)

    def _best_splits(self, family: int, split_nodes: Indices, below: Indices, series: Floats) -> Floats:
        """A row of values for each of one family's splits, with the best play of its hands and the best number of them.

        `below` are the nodes of those hands. `series` has the values of their terminal nodes with 1 more pair card
        removed, then with 2 more, and so on. As `splits/layers.py` explains, each layer of hands takes one backward
        pass.
        """
        graph, (_, families, lanes, _), shares = self._graph, self._graph.layers, self._evaluation.shares
        row, most, columns = families.row[family], families.most[family], series.shape[1]
        more, series = slice(1, coefficient_count(most)), series.reshape(coefficient_count(most) - 1, -1, columns)
        children = np.concatenate(list(map(graph.children, split_nodes)))
        hands = np.concatenate(list(map(graph.hands_of_edges, split_nodes)))
        if (suited := self._evaluation.suited) is not None:
            hands *= suited.shares(split_nodes, suited.edges_of(split_nodes))[:, None]
        values = self._with_rows(below, np.zeros((0, columns)))
        # By the most hands that the pair is split to, by edge and by column: what the edge adds to its split.
        worth = np.zeros((most + 1, len(children), columns))

        # One edge leads to a terminal node that only counts the hands which the split adds.
        counts_hands = hands[:, NO_HAND] * values.row_of[children] != 0
        of_extra_hand = series[:, values.row_of[children[counts_hands]] - 1] * hands[counts_hands, NO_HAND, None]
        worth[:, counts_hands] = np.tensordot(lanes.extra_hands[: most + 1, more], of_extra_hand, 1)

        for lane in np.flatnonzero((lanes.most[row] > 0) & (lanes.most[row] <= most)):
            made, of_terminals = lanes.most[row, lane], values.rows[1 : 1 + series.shape[1]]
            weigh_rows(lanes.coefficients[row, more, lane].copy(), series, of_terminals.reshape(-1))
            back_up(graph.nodes, shares, below, *values)
            worth[made] += (hands[:, :NO_HAND] @ lanes.signs[row, made, :, lane])[:, None] * values.of(children)
        widths = graph.nodes.width[graph.nodes.state[split_nodes]]
        return np.asarray(np.add.reduceat(worth[2:], starts_of_runs(widths), axis=1).max(axis=0))

    def _showdowns(self, hands: Hands) -> Iterator[_Showdowns]:
        """The hands that the shoe can deal, by their dealer polynomial."""
        possible = np.flatnonzero((hands.cards <= self._counts).all(axis=1))
        numbers, keys = self._graph.nodes.polynomial[hands.states[possible]], hands.cards[possible] @ self._key_of_pool
        for number in np.flatnonzero(np.bincount(numbers)).tolist():
            polynomial, order = self._polynomial(number), np.flatnonzero(numbers == number)
            order = order[np.argsort(keys[order], kind="stable")]
            held, sets = np.unique(keys[order], return_inverse=True)
            yield _Showdowns(polynomial, possible[order], sets, held[:, None] + polynomial.run_key)

    def _grouped_polynomial(self, number: int) -> GroupedPolynomial:
        """A dealer polynomial with its terms in the order of their keys, and with a term of no cards for class 0."""
        terms = self._graph.terms[number]
        cards: Counts = np.pad(terms.cards, ((1, 0), (0, 0)))
        order = np.argsort(cards @ self._key_of_pool, kind="stable")
        cards, copies = cards[order], int(cards.max()) + 1
        run_key, term_start = np.unique(cards @ self._key_of_pool, return_index=True)
        holders, pools = np.nonzero(cards)
        return GroupedPolynomial(
            run_key=run_key,
            term_start=np.append(term_start, len(cards)),
            orders=np.append(1.0, terms.orders)[order],
            class_of=np.append(0, terms.class_of)[order],
            power_start=holders.searchsorted(np.arange(len(cards) + 1)),
            powers=pools * copies + cards[holders, pools],
            copies=copies,
        )
