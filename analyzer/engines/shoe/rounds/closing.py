"""The rest of a round, after each of its openings: hands from the graph, and one house for every bet.

A split of two hands that gain g and h gains b + g + h in all, where b is the base settlement. The graph lacks the hands
that gain nothing, so its chance is put together as b, plus (b + g) - b for each hand, plus (b + g + h) - (b + g) -
(b + h) + b for the pair. Each of those terms vanishes with g or h. Splits of more hands are only summed up: they get
their chance and their mean gain.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from math import lcm
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe import splits
from analyzer.engines.shoe.arithmetic import plain_columns
from analyzer.engines.shoe.forward_pass import Reached, Splits
from analyzer.engines.shoe.kernels.arrays import Columns
from analyzer.engines.shoe.kernels.forward import lay_out
from analyzer.engines.shoe.rounds.cards import RoundCards
from analyzer.engines.shoe.rounds.houses import Credit, Gains, GainsTally, JointHouses, Result, Slot
from analyzer.engines.shoe.rounds.openings import Opening, Removed
from analyzer.engines.shoe.rounds.places import Party, Playing, Settled
from analyzer.engines.shoe.rounds.readers import Reader, Readers, Showing
from analyzer.engines.shoe.states.states import EXTRA_HAND
from analyzer.engines.shoe.suited import Weights
from analyzer.engines.shoe.variance.pairs import Hands, Paired, hands_of_split, paired
from analyzer.support.arrays import Indices
from analyzer.support.limits import MOST_PAIRED_CELLS
from analyzer.support.numbers import Number

#: From the base settlement and some hands' gains: the round's gains, whether each is only summed up, and their signs.
_Term = Callable[..., list[tuple[int, int, int]]]
_NOTHING = Reader(Settled(0))


def _whole(base: int, gain: int) -> list[tuple[int, int, int]]:
    return [(gain, 0, 1)]


def _one_of_two(base: int, gain: int) -> list[tuple[int, int, int]]:
    return [(base + gain, 0, 1), (base, 0, -1)]


def _both_of_two(base: int, gain: int, other: int) -> list[tuple[int, int, int]]:
    return [(base + gain + other, 0, 1), (base + gain, 0, -1), (base + other, 0, -1), (base, 0, 1)]


def _chance_of_more(base: int, gain: int) -> list[tuple[int, int, int]]:
    return [(0, 1, 1)]


def _mean_of_more(base: int, gain: int) -> list[tuple[int, int, int]]:
    return [(gain, 1, 1), (0, 1, -1)]


class _Lines(NamedTuple):
    """Some ways for the play from one node to end."""

    term: _Term
    columns: Columns
    slot_of_column: Indices
    #: By slot: the state in which each hand ends.
    endings: Sequence[tuple[int, ...]]
    kind: int


class Closing:
    """`resplits` says whether a split can come to more than two hands."""

    def __init__(self, cards: RoundCards, showing: Showing, *, resplits: bool) -> None:
        self._cards, self._showing, self._resplits = cards, showing, resplits
        self._houses = JointHouses(cards, showing)
        self._tally = GainsTally(cards, self._houses)
        self._slot = cache(self._find_slot)

    def weigh(self, openings: Iterable[Opening]) -> dict[Gains, Number]:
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
                    self._add_house(credit, readers, removed)
                else:
                    self._add_play(credit, readers, removed, place, lines)
        self._add_two_boxes(two_boxes)
        return self._tally.totals()

    def _add_house(self, credit: Credit, readers: Readers, removed: Removed) -> None:
        number, classes = self._houses.polynomial(readers)
        results = [self._tally.number_of(() if gains is None else (((*gains, 0), 1),)) for gains in classes]
        only = np.zeros(1, np.int32)
        columns = plain_columns(only, self._cards.by_pool(removed).astype(np.uint8)[:, None])
        self._tally.add(credit, columns, only, [Slot(number, results)], kind=0)

    def _add_play(
        self, credit: Credit, readers: Readers, removed: Removed, place: Playing, lines: list[_Lines]
    ) -> None:
        at = [reader.place for reader in readers].index(place)
        others = (*readers[:at], _NOTHING._replace(waiting=readers[at].waiting), *readers[at + 1 :])
        unseen = self._cards.by_pool(removed) - place.party.evaluation.graph.cards_removed(place.node)
        for term, columns, slot_of_column, endings, kind in lines:
            slots = [self._slot(place.party, at, others, term, states) for states in endings]
            columns = columns._replace(removed=columns.removed + unseen.astype(np.uint8)[:, None])
            self._tally.add(credit, columns, slot_of_column, slots, kind)

    def _lines_from(self, place: Playing) -> Iterator[_Lines]:
        forward_pass = place.party.evaluation.forward_pass
        unsplit, found = forward_pass.follow(place.node)
        reached = [(_whole, each) for each in unsplit]
        for group in found:
            most = forward_pass.most_hands(group) if self._resplits else 2
            chance = splits.round_weights(most, lambda _: 1)
            if self._resplits:
                terms = {_chance_of_more: chance, _mean_of_more: splits.mean_weights(most)}
            else:
                terms = {_whole: chance, _one_of_two: splits.hand_weights(most)}
                yield from self._split_pairs(place.party, group)
            reached += [
                (term, each) for term, table in terms.items() for each in forward_pass.follow_hands(group, table)
            ]
        yield from (self._single_hands(place.party, term, each) for term, each in reached if len(each.endings))

    def _single_hands(self, party: Party, term: _Term, reached: Reached) -> _Lines:
        graph = party.evaluation.graph
        states, columns = lay_out(graph.nodes, graph.houses, reached.endings, reached.paths, reached.kind)
        endings, slot_of_column = np.unique(states, return_inverse=True)
        return _Lines(term, columns, slot_of_column.astype(np.int32), list(zip(endings.tolist())), reached.kind)

    def _split_pairs(self, party: Party, group: Splits) -> Iterator[_Lines]:
        hands, weights, kind = hands_of_split(party.evaluation, group, 2)
        if pairs := paired(party.evaluation, hands, weights.numerators):
            yield _Lines(_both_of_two, pairs.columns, *_slots_of(pairs), kind)

    def _find_slot(self, party: Party, at: int, readers: Readers, term: _Term, endings: tuple[int, ...]) -> Slot:
        """The hands' houses go after the other readers. That at `at` only holds the cards that wait for them."""
        table = party.evaluation.graph.table
        houses = (party.outcomes(table.ending(state).house) for state in endings)
        hands = (next(self._showing.caught_up(house, readers[at].waiting)) for house in houses)
        number, classes = self._houses.polynomial((*readers[:at], _NOTHING, *readers[at + 1 :], *hands))

        def result(found: tuple[int, ...] | None) -> Result:
            gains = found and _gains([party] * len(endings), endings, found[len(readers) :])
            if not (found and gains):
                return ()
            before, after = found[:at], found[at + 1 : len(readers)]
            rounds = term(party.gain(EXTRA_HAND), *gains)
            return tuple(((*before, gain, *after, more), sign) for gain, more, sign in rounds if gain or more)

        return Slot(number, [self._tally.number_of(result(found)) for found in classes])

    def _add_two_boxes(self, openings: list[tuple[Playing, Playing, Removed, int]]) -> None:
        """Two boxes of one bet. The openings that share the same cards have their endings paired all at once."""
        if not openings:
            return
        parties = [place.party for place in openings[0][:2]]
        evaluation = parties[0].evaluation
        graph, groups = evaluation.graph, defaultdict[Removed, dict[tuple[int, int], Fraction]](dict)
        for first, second, removed, ways in openings:
            shared = graph.cards_removed(first.node) + graph.cards_removed(second.node) - self._cards.by_pool(removed)
            paths, nodes = groups[tuple(shared.tolist())], (first.node, second.node)
            paths[nodes] = paths.get(nodes, 0) + Fraction(ways, self._cards.ways_by_pool(removed))
        slot, kind = cache(lambda endings: self._slot_of_boxes(parties, endings)), int(graph.houses.batch_kind[0])
        for cards, paths in groups.items():
            starts, weights = _by_starts(paths, exact=evaluation.arithmetic.exact)
            hands = Hands(
                starts, seen=np.array(cards), shared=np.array(cards), ways=[(evaluation.choices, len(starts))]
            )
            for part, scale in weights.parts():
                if part.any() and (pairs := paired(evaluation, hands, part, MOST_PAIRED_CELLS)):
                    slot_of_column, endings = _slots_of(pairs)
                    credit = Credit({(0, 0, 0): Fraction(scale).numerator}, Fraction(scale).denominator)
                    self._tally.add(credit, pairs.columns, slot_of_column, list(map(slot, endings)), kind)

    def _slot_of_boxes(self, parties: Sequence[Party], endings: tuple[int, ...]) -> Slot:
        table = parties[0].evaluation.graph.table
        houses = (party.outcomes(table.ending(state).house) for party, state in zip(parties, endings, strict=True))
        number, classes = self._houses.polynomial(tuple(map(Reader, houses)))

        def result(found: tuple[int, ...] | None) -> Result:
            gains = found and _gains(parties, endings, found)
            return (((*gains, 0), 1),) if gains and all(gains) else ()

        return Slot(number, [self._tally.number_of(result(found)) for found in classes])


def _gains(parties: Sequence[Party], endings: Sequence[int], outcomes: Sequence[int]) -> tuple[int, ...]:
    """Each hand's. There are none if the cards contradict a peek."""
    gains = [
        party.gain(dict(party.evaluation.graph.table.ending(ending).pays)[outcome])
        for party, ending, outcome in zip(parties, endings, outcomes, strict=True)
    ]
    known = tuple(gain for gain in gains if gain is not None)
    return known if len(known) == len(gains) else ()


def _slots_of(pairs: Paired) -> tuple[Indices, list[tuple[int, ...]]]:
    used, slot_of_column = np.unique(pairs.slots, return_inverse=True)
    earlier, later = np.divmod(used, len(pairs.states))
    endings = zip(pairs.states[earlier].tolist(), pairs.states[later].tolist(), strict=True)
    return slot_of_column.astype(np.int32), list(endings)


def _by_starts(paths: dict[tuple[int, int], Fraction], *, exact: bool) -> tuple[Indices, Weights]:
    """The nodes, and the paths to each two of them."""
    starts, places = np.unique(list(paths), return_inverse=True)
    common = lcm(*(each.denominator for each in paths.values())) if exact else 1
    weights = np.zeros((len(starts), len(starts), 1), object if exact else np.float64)
    first, second = places.reshape(-1, 2).T
    weights[first, second, 0] = [int(each * common) if exact else float(each) for each in paths.values()]
    return starts.astype(np.int32), Weights(weights, common)
