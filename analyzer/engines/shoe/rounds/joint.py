"""The exact joint distribution of some bets, each at a box, that are settled on the same cards."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product

from analyzer.engines.rounds import JointNets, PlacedBet
from analyzer.engines.shoe.rounds.cards import RoundCards
from analyzer.engines.shoe.rounds.openings import openings
from analyzer.engines.shoe.rounds.places import BetAtBox, TooCostlyError, is_played
from analyzer.engines.shoe.rounds.readers import Showing
from analyzer.engines.shoe.rounds.settlement import JointSettlement
from analyzer.engines.shoe.rounds.tally import Gains
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.support.errors import GameError
from analyzer.support.numbers import Number


def joint_nets(placed: Sequence[PlacedBet]) -> JointNets | None:
    """The bets' joint distribution, or None if it is too costly to count. It always is if two of them split."""
    if sum(each.solved.splits for each in placed) > 1:
        return None
    try:
        chances = _JointGains(placed).of(frozenset(range(len(placed))), frozenset())
    except (TooCostlyError, GameError):  # Each bet has been solved alone, so only the solver's limits are left to meet.
        return None
    models, joint = [evaluation_of(each.solved).model for each in placed], JointNets({}, {})
    for (*gains, is_split), weight in chances.items():
        nets = (each.base_net + Fraction(gain, each.whole_gains[1]) for each, gain in zip(models, gains, strict=True))
        if weight:
            (joint.splits if is_split else joint.chances)[tuple(nets)] = weight
    return joint


class _JointGains:
    """The chance of each set of the bets' gains, by inclusion and exclusion.

    A played bet's graph has only the lines on which it misses its base settlement. So the chance that it gets its base,
    with some result of the other bets, is the chance of that result less that of the lines on which it misses.
    """

    def __init__(self, placed: Sequence[PlacedBet]) -> None:
        self._placed, self._evaluations = placed, [evaluation_of(each.solved) for each in placed]
        self._played = {at for at, each in enumerate(self._evaluations) if is_played(each)}
        self.of = cache(self._find)

    def _find(self, present: frozenset[int], off_base: frozenset[int]) -> dict[Gains, Number]:
        """The chances for the bets that are `present`, over the lines on which those `off_base` miss their bases.

        Bets are given by their places. One that is absent gains nothing.
        """
        free = (present & self._played) - off_base
        if not free:
            return self._counted(sorted(present))
        at = min(free)
        chances = defaultdict[Gains, Number](int, self.of(present - {at}, off_base))
        for gains, weight in self.of(present, off_base | {at}).items():
            is_split = 0 if self._placed[at].solved.splits else gains[-1]
            chances[gains] += weight
            chances[*gains[:at], 0, *gains[at + 1 : -1], is_split] -= weight
        return chances

    def _counted(self, present: list[int]) -> dict[Gains, Number]:
        """The chances for these bets, over the lines on which every played one of them misses its base."""
        if not present:
            return {(0,) * (len(self._placed) + 1): self._evaluations[0].arithmetic.number(1)}
        by_kernels, evaluations = self._by_kernels(present), [self._evaluations[at] for at in present]
        coarsest = min(evaluations, key=lambda each: len(each.arithmetic.counts))
        pooled_as = self._evaluations[by_kernels[0]] if by_kernels else coarsest
        cards = RoundCards.of(evaluations, pooled_as, self._placed[0].solved.shoe)
        bets = [
            BetAtBox(self._evaluations[at], self._placed[at].box, cards, by_kernels=at in by_kernels) for at in present
        ]
        showing, resplits = Showing(cards), any(self._placed[at].solved.resplits for at in present)
        counted = JointSettlement(cards, showing, resplits=resplits).chances(openings(bets, cards, showing))
        # Two boxes of one bet are alike, so each order of their gains is as likely as the other.
        orders = [present, present[::-1]] if len(by_kernels) == 2 else [present]
        chances = defaultdict[Gains, Number](int)
        for order, (gains, weight) in product(orders, counted.items()):
            of_present = dict(zip(order, gains, strict=False))
            chances[*(of_present.get(at, 0) for at in range(len(self._placed))), gains[-1]] += weight / len(orders)
        return chances

    def _by_kernels(self, present: list[int]) -> list[int]:
        """The bets that the kernels play: the largest played bet, or both if there are just two boxes of one."""
        played = [at for at in present if at in self._played]
        if len(present) == 2 and len({id(self._evaluations[at]) for at in present}) == 1:
            return played
        sizes = {at: (self._placed[at].solved.splits, len(self._evaluations[at].choices)) for at in played}
        return [max(played, key=sizes.__getitem__)] if played else []
