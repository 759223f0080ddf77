"""Every shoe that the hands of a split can leave, and the best play in each, in floats.

Cards that are drawn later do not change what a finished hand is expected to win, however they are played. So a hand
is valued as soon as it ends, against the cards then left, and its total is forgotten. All that a choice can depend
on is then the stage (`stages.py`) and the cards removed. Those sets of cards are found a level at a time, each level
holding one card more than the last, and are valued from the deepest level up.
"""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.kernels.arrays import DealerPolynomials
from analyzer.engines.shoe.kernels.perfect import Level, Packing, Stages, deal_card, follow_best_play, value_level
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solver.arithmetic import Arithmetic
from analyzer.engines.shoe.splits.perfect.size import MOST_PIPS, most_dealt, most_shoes
from analyzer.engines.shoe.splits.perfect.stages import StagePlan
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Flags, Floats, Indices
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_PERFECT_SPLIT_WORK

_KEY_BITS = 62
_NO_LEVEL = Level(np.empty(0, np.int64), np.empty((0, 0), np.int64), np.zeros(1, np.int32))


class Levels:
    """A plan, dealt out and valued in one shoe. `arithmetic` has the cards that are unseen at the plan's roots."""

    def __init__(self, model: Model, plan: StagePlan, arithmetic: Arithmetic) -> None:
        self.model, self.plan, self.arithmetic = model, plan, arithmetic
        self.packing = self._packing()
        self.levels = list(self._deal())
        #: By level, for the exact pass: the values of its draws. They only rule actions out, so single precision does.
        self._kept: dict[int, NDArray[np.float32]] = {}
        #: By root: its expected gain over the base settlement, in floats.
        self.gains: list[float] = self._value_levels()[np.array(plan.roots) * LANES].tolist()

    def size(self, level: int) -> int:
        """How many cards each shoe of a level holds."""
        return max(int(self.arithmetic.counts.sum()) - (0 if self.arithmetic.infinite else level), 1)

    def follow_best_play(self, level: int, shoes: Indices, reached: Flags) -> None:
        """Add to `reached` every stage that best play may go on to before another card is dealt.

        `shoes` are places among the level's shoes, and `reached` is by place in `shoes` and by stage.
        """
        follow_best_play(
            *self._arguments(level), self._kept[level].astype(np.float64), shoes, self._float_error(), reached
        )

    def _packing(self) -> Packing:
        """Give each card the bits of a key that its copies need, or refuse the plan as too large."""
        plan, arithmetic, graph = self.plan, self.arithmetic, self.model.graph
        counts = np.array([arithmetic.by_kind[list(kinds)].sum() for kinds in plan.cards])
        pips = [min(graph.table.kinds.cards[kinds[0]].value, MOST_PIPS) for kinds in plan.cards]
        dealt = most_dealt(plan.stages, pips)
        most = np.zeros_like(counts) if arithmetic.infinite else np.minimum(dealt.copies, counts)
        shoes = most_shoes(plan.stages, pips, dealt, most.tolist())
        if shoes * plan.stages.number > MOST_PERFECT_SPLIT_WORK:
            raise self._refusal(
                f"it has {plan.stages.number:,} stages to value in up to {shoes:,.0f} shoes, and the limit on their "
                f"product is {MOST_PERFECT_SPLIT_WORK:,}"
            )
        bits = [copies.bit_length() for copies in most.tolist()]
        if sum(bits) > _KEY_BITS:
            raise self._refusal(f"these hands can be dealt too many copies of too many kinds of card ({len(bits)})")
        shift = np.array([0, *accumulate(bits[:-1])])
        return Packing(
            counts=counts,
            pool=np.array([graph.table.pools.of_kind[kinds[0]] for kinds in plan.cards]),
            shift=shift,
            mask=(1 << np.array(bits)) - 1,
            unit=np.minimum(most, 1) << shift,
            pool_counts=arithmetic.counts,
            infinite=arithmetic.infinite,
            depth=dealt.cards + 1 + int(graph.polynomials.length.max()),
        )

    def _deal(self) -> Iterator[Level]:
        """The levels in turn, from the shoe at the roots until no draw is due."""
        plan = self.plan
        draws = int(np.unpackbits(plan.first_draws.view(np.uint8)).sum())
        level = Level(np.zeros(1, np.int64), plan.first_draws[None, :], np.array([0, draws], np.int32))
        while len(level.keys):
            yield level
            most = len(level.keys) * len(plan.cards) + 1
            room = Level(
                np.empty(most, np.int64), np.empty((most, len(plan.first_draws)), np.int64), np.empty(most, np.int32)
            )
            found = deal_card(plan.stages, self.packing, plan.leads_on, level, room)
            level = Level(room.keys[:found].copy(), room.due[:found].copy(), room.start[: found + 1].copy())

    def _value_levels(self) -> Floats:
        """Value the levels from the deepest up. Returns the top level's table, whose first lane is the roots' shoe."""
        values = np.zeros(self.levels[-1].start[-1])
        for level in reversed(range(len(self.levels))):
            above = self.levels[level - 1] if level else _NO_LEVEL
            shoes, totals = np.arange(len(self.levels[level].keys), dtype=np.int32), np.zeros(above.start[-1])
            table = value_level(*self._arguments(level), values, shoes, self.size(level - 1), above, totals)
            if self.arithmetic.exact:
                self._kept[level] = values.astype(np.float32)
            values = totals
        return table

    def _arguments(self, level: int) -> tuple[DealerPolynomials, Stages, Packing, Floats, Level]:
        return self.model.graph.polynomials, self.plan.stages, self.packing, self.model.class_gains, self.levels[level]

    def _float_error(self) -> float:
        """A bound on the error in the gap between two values.

        A value is a sum of products, and taking the larger of two adds no error. Each product passes through fewer
        than `roundings` operations, and their absolute values add up to less than `magnitude`: the largest gain,
        doubled because the dealer's class 0 is found by subtraction, for each hand and for the base settlement of each.
        Keeping a value in single precision rounds it once more.
        """
        roundings = len(self.model.graph.polynomials.orders) + self.packing.depth * (len(self.plan.cards) + 8)
        magnitude = 2 * self.model.largest_gain * 2 * self.plan.most_hands
        return 2 * (roundings * 2.0**-52 + 2.0**-23) * magnitude

    def _refusal(self, cause: str) -> StudyError:
        ways_out = [argument("splits='best'", "--splits best")]
        if (hands := self.plan.most_hands) > 2:
            ways_out.insert(0, f"fewer hands than {hands}, as with {argument('max_hands=2', '--rule max_hands=2')}")
        return StudyError(f"A perfect split is too large to work out here: {cause}. Use {', or '.join(ways_out)}.")
