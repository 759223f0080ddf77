"""A polynomial in the shoe, in floats, with the terms merged that use as many cards of each group."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from analyzer.solver.following import Reached
from analyzer.solver.kernels.arrays import Floats, Integers
from analyzer.solver.kernels.grouped import GroupedHouses, grouped_terms
from analyzer.solver.model import Model
from analyzer.solver.polynomial import ending_hands, merged

_HANDS_AT_ONCE = 2_000
#: More than a split's other hands can take of the pair's card.
_SPARE_COPIES = 8


class Grouping:
    """`groups` has each pool's group, and `counts` its cards in the shoe."""

    def __init__(self, model: Model, counts: Integers, groups: Sequence[int]) -> None:
        self._graph = graph = model.graph
        #: No term has more.
        self.most_cards = graph.nodes.depth + _SPARE_COPIES
        self._base = self.most_cards + 1
        self._places = [self._base**group for group in range(max(groups) + 1)]
        #: If not, there are too many groups to number their sets.
        self.fits = self._places[-1] * self._base < 2**63
        if self.fits:
            ways = [[math.perm(count, copies) for copies in range(self._base)] for count in counts.tolist()]
            self._houses = _grouped_houses(model, np.array(self._places)[list(groups)], np.array(ways, np.float64))

    def terms(self, lines: Iterable[Reached]) -> tuple[Integers, Floats]:
        """Rows of cards by group; and for each the lines' gain, times the ways to deal such cards in order."""
        keys, sums = np.zeros(1, np.int64), np.zeros(1)
        for reached in lines:
            states, hands = ending_hands(self._graph, reached)
            paths = hands.coefficients * float(reached.scale)
            for start in range(0, len(states), _HANDS_AT_ONCE):
                some = slice(start, start + _HANDS_AT_ONCE)
                more_keys, more_sums = grouped_terms(self._houses, states[some], hands.cards[some], paths[some])
                keys, sums = merged([keys, more_keys], [sums, more_sums])
        return keys[:, None] // self._places % self._base, sums


def _grouped_houses(model: Model, key_of_card: Integers, ways: Floats) -> GroupedHouses:
    programs = model.graph.terms
    cards = np.concatenate([np.pad(terms.cards, ((1, 0), (0, 0))) for terms in programs])
    program = np.repeat(np.arange(len(programs)), [len(terms.cards) + 1 for terms in programs])
    order = np.lexsort([cards @ key_of_card, program])
    keys = (cards @ key_of_card)[order]
    runs = np.flatnonzero((np.diff(keys, prepend=-1) != 0) | (np.diff(program, prepend=-1) != 0))
    return GroupedHouses(
        run_start=np.searchsorted(program[runs], np.arange(len(programs) + 1)).astype(np.int32),
        term_start=np.append(runs, len(keys)).astype(np.int32),
        run_key=keys[runs],
        cards=cards[order],
        orders=np.concatenate([np.append(1.0, terms.orders) for terms in programs])[order],
        class_of=np.concatenate([np.append(0, terms.class_of) for terms in programs])[order].astype(np.int32),
        key_of_card=key_of_card,
        ways=ways,
        gains=model.class_gains,
        program=model.graph.nodes.program,
    )
