"""The joint settlement of a round, after each of its openings: hands from the graph, and one house for every bet.

A split of two hands that gain g and h gains b + g + h in all, where b is the base settlement. The graph lacks the hands
that gain nothing. So, writing [x] for a round that gains x, the split is put together from three sorts of *term*: [b]
for the split itself, [b + g] - [b] for each hand, and [b + g + h] - [b + g] - [b + h] + [b] for the pair. A term with g
or h vanishes when that is 0. Splits of more hands are only *summed up*: they get their chance and their mean gain.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import Columns
from analyzer.engines.shoe.kernels.forward import lay_out
from analyzer.engines.shoe.rounds.cards import RoundCards
from analyzer.engines.shoe.rounds.joint_polynomials import JointPolynomials
from analyzer.engines.shoe.rounds.openings import Opening, Removed
from analyzer.engines.shoe.rounds.places import BetAtBox, Playing, Settled
from analyzer.engines.shoe.rounds.readers import Reader, Readers, Showing
from analyzer.engines.shoe.rounds.tally import Credit, Gains, GainsTally, Result, Slot
from analyzer.engines.shoe.solver.arithmetic import plain_columns
from analyzer.engines.shoe.solver.forward_pass import Reached, Splits
from analyzer.engines.shoe.solver.suited import Weights
from analyzer.engines.shoe.splits.coefficients import hand_coefficients, mean_coefficients, round_coefficients
from analyzer.engines.shoe.states.table import EXTRA_HAND
from analyzer.engines.shoe.variance.pairs import Paired, PairedHands, hands_of_split, paired
from analyzer.support.arrays import Indices
from analyzer.support.limits import MOST_PAIRED_CELLS
from analyzer.support.numbers import Number, made_whole

#: Given b and some hands' gains, it lists rounds: each as its gain, 1 if it is only summed up and else 0, and its sign.
_Term = Callable[..., list[tuple[int, int, int]]]
#: A reader that asks for no card and gains nothing. It keeps the place of a bet that is accounted for elsewhere.
_NOTHING = Reader(Settled(0))


def _whole(base: int, gain: int) -> list[tuple[int, int, int]]:
    """The term of an unsplit hand, or of a split itself, whose `gain` is then b."""
    return [(gain, 0, 1)]


def _one_of_two(base: int, gain: int) -> list[tuple[int, int, int]]:
    return [(base + gain, 0, 1), (base, 0, -1)]


def _both_of_two(base: int, gain: int, other: int) -> list[tuple[int, int, int]]:
    return [(base + gain + other, 0, 1), (base + gain, 0, -1), (base + other, 0, -1), (base, 0, 1)]


def _chance_of_more(base: int, gain: int) -> list[tuple[int, int, int]]:
    """The term that gives a summed-up split its chance."""
    return [(0, 1, 1)]


def _mean_of_more(base: int, gain: int) -> list[tuple[int, int, int]]:
    """The term that adds one hand to a summed-up split's mean, and nothing to its chance."""
    return [(gain, 1, 1), (0, 1, -1)]


class _Lines(NamedTuple):
    """Some ways for the play from one node to end. A column is a set of cards, and a slot is hands that end alike."""

    term: _Term
    columns: Columns
    slot_of_column: Indices
    #: By slot: the state in which each hand ends.
    terminals: Sequence[tuple[int, ...]]
    #: The pair's pool, of which the columns of a split lack 0, 1, 2... more cards.
    kind: int


class JointSettlement:
    """Adds up the rounds that follow some openings. `resplits` says whether a split can come to more than two hands."""

    def __init__(self, cards: RoundCards, showing: Showing, *, resplits: bool) -> None:
        self._cards, self._showing, self._resplits = cards, showing, resplits
        self._polynomials = JointPolynomials(cards, showing)
        self._tally = GainsTally(cards, self._polynomials)
        self._slot = cache(self._find_slot)

    def chances(self, openings: Iterable[Opening]) -> dict[Gains, Number]:
        """The chance of each set of gains. Those of two boxes of one bet may come in either order."""
        by_place: dict[Playing | None, dict[tuple[Readers, Removed], dict[Gains, int]]] = defaultdict(dict)
        two_boxes: list[tuple[Playing, Playing, Removed, int]] = []
        for readers, ways in openings:
            playing = [reader.place for reader in readers if isinstance(reader.place, Playing)]
            if len(playing) == 2:
                two_boxes += [(playing[0], playing[1], removed, count) for removed, count in ways.items()]
                continue
            earlier = (*((place.result or 0) if isinstance(place, Settled) else 0 for place, _ in readers), 0)
            unsettled = tuple(_NOTHING if isinstance(reader.place, Settled) else reader for reader in readers)
            starts = by_place[playing[0] if playing else None]
            for removed, count in ways.items():
                starts.setdefault((unsettled, removed), defaultdict(int))[earlier] += count
        for place, starts in by_place.items():
            lines = [] if place is None else list(self._lines_from(place))
            for (readers, removed), numerators in starts.items():
                credit = Credit(numerators, self._cards.ways_by_pool(removed))
                if place is None:
                    self._add_house_alone(credit, readers, removed)
                else:
                    self._add_play(credit, readers, removed, place, lines)
        self._add_two_boxes(two_boxes)
        return self._tally.totals()

    def _add_house_alone(self, credit: Credit, readers: Readers, removed: Removed) -> None:
        """Add the rounds of an opening after which only the house draws."""
        number, classes = self._polynomials.polynomial(readers)
        results = [self._tally.number_of(() if gains is None else (((*gains, 0), 1),)) for gains in classes]
        only = np.zeros(1, np.int32)
        columns = plain_columns(only, self._cards.by_pool(removed).astype(np.uint8)[:, None])
        self._tally.add(credit, columns, only, [Slot(number, results)], kind=0)

    def _add_play(
        self, credit: Credit, readers: Readers, removed: Removed, place: Playing, lines: list[_Lines]
    ) -> None:
        """Add the rounds of an opening after which one hand plays on from `place`, and ends in one of the `lines`."""
        at = [reader.place for reader in readers].index(place)
        others = (*readers[:at], _NOTHING._replace(waiting=readers[at].waiting), *readers[at + 1 :])
        other_cards = self._cards.by_pool(removed) - place.bet.evaluation.graph.cards_removed(place.node)
        for term, columns, slot_of_column, terminals, kind in lines:
            slots = [self._slot(place.bet, at, others, term, states) for states in terminals]
            columns = columns._replace(removed=columns.removed + other_cards.astype(np.uint8)[:, None])
            self._tally.add(credit, columns, slot_of_column, slots, kind)

    def _lines_from(self, place: Playing) -> Iterator[_Lines]:
        """Every way for the hand at this place to end, unsplit or as the terms of a split."""
        forward_pass = place.bet.evaluation.forward_pass
        unsplit, found = forward_pass.follow(place.node)
        reached = [(_whole, each) for each in unsplit]
        for group in found:
            most = forward_pass.most_hands(group) if self._resplits else 2
            chance = round_coefficients(most, lambda _: 1)
            if self._resplits:
                terms = {_chance_of_more: chance, _mean_of_more: mean_coefficients(most)}
            else:
                terms = {_whole: chance, _one_of_two: hand_coefficients(most)}
                yield from self._split_pairs(place.bet, group)
            reached += [
                (term, each) for term, table in terms.items() for each in forward_pass.follow_hands(group, table)
            ]
        yield from (self._single_hands(place.bet, term, each) for term, each in reached if len(each.terminals))

    def _single_hands(self, bet: BetAtBox, term: _Term, reached: Reached) -> _Lines:
        graph = bet.evaluation.graph
        states, columns = lay_out(graph.nodes, graph.polynomials, reached.terminals, reached.paths, reached.kind)
        terminals, slot_of_column = np.unique(states, return_inverse=True)
        return _Lines(term, columns, slot_of_column.astype(np.int32), list(zip(terminals.tolist())), reached.kind)

    def _split_pairs(self, bet: BetAtBox, group: Splits) -> Iterator[_Lines]:
        hands, weights, kind = hands_of_split(bet.evaluation, group, 2)
        if pairs := paired(bet.evaluation, hands, weights.numerators):
            yield _Lines(_both_of_two, pairs.columns, *_slots_of(pairs), kind)

    def _find_slot(self, bet: BetAtBox, at: int, readers: Readers, term: _Term, terminals: tuple[int, ...]) -> Slot:
        """The slot of one bet's hands that end in these states: its dealer polynomial, and what each outcome gains.

        `at` is that bet's place among the `readers`, where only its waiting cards are kept. A reader is added at the
        end for each of its hands, to follow the house to its outcome.
        """
        table = bet.evaluation.graph.table
        houses = (bet.outcomes(table.terminal_state(state).house) for state in terminals)
        hands = (next(self._showing.caught_up(house, readers[at].waiting)) for house in houses)
        number, classes = self._polynomials.polynomial((*readers[:at], _NOTHING, *readers[at + 1 :], *hands))

        def result(found: tuple[int, ...] | None) -> Result:
            gains = found and _gains([bet] * len(terminals), terminals, found[len(readers) :])
            if not (found and gains):
                return ()
            before, after = found[:at], found[at + 1 : len(readers)]
            rounds = term(bet.gain(EXTRA_HAND), *gains)
            return tuple(((*before, gain, *after, more), sign) for gain, more, sign in rounds if gain or more)

        return Slot(number, [self._tally.number_of(result(found)) for found in classes])

    def _add_two_boxes(self, openings: list[tuple[Playing, Playing, Removed, int]]) -> None:
        """Add the rounds in which two boxes of one bet both play on.

        An opening is given as the two places, the cards dealt and the ways to deal them. Openings in which the boxes
        share the same cards, such as the house's up card, have their hands paired all at once.
        """
        if not openings:
            return
        bets = [place.bet for place in openings[0][:2]]
        evaluation = bets[0].evaluation
        graph, groups = evaluation.graph, defaultdict[Removed, dict[tuple[int, int], Fraction]](dict)
        for first, second, removed, ways in openings:
            shared = graph.cards_removed(first.node) + graph.cards_removed(second.node) - self._cards.by_pool(removed)
            paths, nodes = groups[tuple(shared.tolist())], (first.node, second.node)
            paths[nodes] = paths.get(nodes, 0) + Fraction(ways, self._cards.ways_by_pool(removed))
        slot, kind = cache(partial(self._slot_of_boxes, bets)), int(graph.polynomials.varied_kind[0])
        for cards, paths in groups.items():
            starts, weights = _by_starts(paths, exact=evaluation.arithmetic.exact)
            hands = PairedHands(
                starts, seen=np.array(cards), shared=np.array(cards), ways=[(evaluation.choices, len(starts))]
            )
            for part, scale in weights.parts():
                if part.any() and (pairs := paired(evaluation, hands, part, MOST_PAIRED_CELLS)):
                    slot_of_column, terminals = _slots_of(pairs)
                    credit = Credit({(0, 0, 0): Fraction(scale).numerator}, Fraction(scale).denominator)
                    self._tally.add(credit, pairs.columns, slot_of_column, list(map(slot, terminals)), kind)

    def _slot_of_boxes(self, bets: Sequence[BetAtBox], terminals: tuple[int, ...]) -> Slot:
        """The slot of two boxes whose hands end in these states. Only outcomes at which both miss the base count."""
        table = bets[0].evaluation.graph.table
        houses = (bet.outcomes(table.terminal_state(state).house) for bet, state in zip(bets, terminals, strict=True))
        number, classes = self._polynomials.polynomial(tuple(map(Reader, houses)))

        def result(found: tuple[int, ...] | None) -> Result:
            gains = found and _gains(bets, terminals, found)
            return (((*gains, 0), 1),) if gains and all(gains) else ()

        return Slot(number, [self._tally.number_of(result(found)) for found in classes])


def _gains(bets: Sequence[BetAtBox], terminals: Sequence[int], outcomes: Sequence[int]) -> tuple[int, ...]:
    """Each hand's gain, from its terminal state and its house's outcome. None are given if one contradicts a peek."""
    gains = [
        bet.gain(dict(bet.evaluation.graph.table.terminal_state(terminal).pays)[outcome])
        for bet, terminal, outcome in zip(bets, terminals, outcomes, strict=True)
    ]
    known = tuple(gain for gain in gains if gain is not None)
    return known if len(known) == len(gains) else ()


def _slots_of(pairs: Paired) -> tuple[Indices, list[tuple[int, ...]]]:
    """Each column's slot, and each slot's two terminal states."""
    used, slot_of_column = np.unique(pairs.slots, return_inverse=True)
    earlier, later = np.divmod(used, len(pairs.states))
    terminals = zip(pairs.states[earlier].tolist(), pairs.states[later].tolist(), strict=True)
    return slot_of_column.astype(np.int32), list(terminals)


def _by_starts(paths: dict[tuple[int, int], Fraction], *, exact: bool) -> tuple[Indices, Weights]:
    """From the paths to some pairs of nodes: those nodes, and the paths as a square table over them."""
    starts, places = np.unique(list(paths), return_inverse=True)
    numerators, common = made_whole(paths.values()) if exact else (list(map(float, paths.values())), 1)
    weights = np.zeros((len(starts), len(starts), 1), object if exact else np.float64)
    first, second = places.reshape(-1, 2).T
    weights[first, second, 0] = numerators
    return starts.astype(np.int32), Weights(weights, common)
