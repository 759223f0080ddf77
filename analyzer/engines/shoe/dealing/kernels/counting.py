"""Keeping a count while dealing, and playing by it."""

from typing import NamedTuple

from analyzer.engines.shoe.kernels.arrays import FREE
from analyzer.jit.compiler import inlined
from analyzer.support.arrays import Choices, Flags, Integers

RUNNING, LEFT = range(2)
#: As `Rounding` lists them.
_FLOOR, _NEAREST, _TRUNCATE, _UNDIVIDED = range(4)


class KeptCount(NamedTuple):
    """Its arrays are empty where none is kept. `strategy.counting.system` has the same arithmetic in plain form."""

    tags: Integers  # by kind of the shoe, in steps
    now: Integers  # RUNNING, in steps, and the cards LEFT
    unseen: Integers  # the same of the cards that have been dealt and never shown
    scale: int
    start: int  # in steps: the player's running count of a fresh shoe, where `now` has 0
    deck: int
    rounding: int
    is_indexed: Flags  # by state
    actions: Choices  # by rounded count, from `lowest`, and state. The first and last rows serve beyond them too
    lowest: int


@inlined
def count_dealt(count: KeptCount, fresh: Integers, left: Integers) -> None:
    running = 0
    for kind in range(len(count.tags)):
        running += count.tags[kind] * (fresh[kind] - left[kind])
    count.now[RUNNING], count.now[LEFT] = running - count.unseen[RUNNING], left[-1] + count.unseen[LEFT]


@inlined
def has_index(count: KeptCount, state: int) -> bool:
    return len(count.is_indexed) > 0 and bool(count.is_indexed[state])


@inlined
def action_by_count(count: KeptCount, state: int, running: int, left: int, usual: int) -> int:
    running += count.start
    top, bottom = running * count.deck, max(left, 1) * count.scale
    if count.rounding == _UNDIVIDED:
        top, bottom = running, count.scale
    elif count.rounding == _NEAREST:
        top, bottom = 2 * top + bottom, 2 * bottom
    elif count.rounding == _TRUNCATE and top < 0:
        top += bottom - 1
    action = int(count.actions[min(max(top // bottom - count.lowest, 0), len(count.actions) - 1), state])
    return usual if action == FREE else action
