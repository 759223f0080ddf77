"""Bounds on what the hands of a plan can be dealt, found before any card is, so that a refusal is quick."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.perfect import DONE, Stages
from analyzer.support.arrays import Integers

#: The bounds count a card as its pips, but as no more than this. Any fixed numbers give a true bound, and these give a
#: close one: at full value, the ten that busts a hand would seem to leave room for ten more small cards.
MOST_PIPS = 7


class MostDealt(NamedTuple):
    """The most that any one line deals. A last card that leads to DONE is left out, as no shoe is valued after it."""

    copies: Integers  # by card
    cards: int
    pips: int


def most_dealt(stages: Stages, pips: Sequence[int]) -> MostDealt:
    """The longest paths through the stages: in copies of each card, in cards, and in `pips`, which is by card."""
    one_card = np.column_stack([np.eye(len(pips), dtype=np.int64), np.ones(len(pips), np.int64), pips])
    most = np.zeros((stages.number, len(pips) + 2), np.int64)
    most[DONE] = -one_card.max()
    for stage, following, is_draw in _in_order(stages):
        after = most.take(following, axis=0)
        np.maximum.reduce(after + one_card if is_draw else after, initial=0, out=most[stage])
    *copies, cards, total = most.max(axis=0, initial=0).tolist()
    return MostDealt(np.array(copies), cards, total)


def most_shoes(stages: Stages, pips: Sequence[int], most: MostDealt, copies: Sequence[int]) -> float:
    """A bound on how many different shoes the stages can leave.

    It counts the sets of cards that have at most `copies` of each, and whose size and pips are those of some line.
    """
    shape = most.cards + 1, most.pips + 1
    # By stage: a bit for each (number of cards, pips) that can be dealt from there on, as a flat index into that shape.
    cells = [1] * stages.number
    for stage, following, is_draw in _in_order(stages):
        for card, child in enumerate(following):
            if child != DONE:
                cells[stage] |= cells[child] << (shape[1] + pips[card] if is_draw else 0)
    sets = np.zeros(shape)  # By number of cards and pips: how many sets of cards have them.
    sets[0, 0] = 1
    for value, most_copies in zip(pips, copies, strict=True):
        without = sets.copy()
        for taken in range(1, most_copies + 1):
            sets[taken:, taken * value :] += without[: shape[0] - taken, : shape[1] - taken * value]
    dealt = np.frombuffer(reduce(or_, cells).to_bytes(sets.size // 8 + 1, "little"), np.uint8)
    return float(sets.ravel() @ np.unpackbits(dealt, count=sets.size, bitorder="little"))


def _in_order(stages: Stages) -> list[tuple[int, list[int], bool]]:
    """For each draw and join, after all that it leads to: its stage, the stages that follow, and if it is a draw."""
    draws = zip(stages.draws.tolist(), stages.children.T.tolist(), strict=True)
    joins = ((stage, parts, False) for stage, *parts in stages.joins.tolist())
    return sorted([*((stage, children, True) for stage, children in draws), *joins])
