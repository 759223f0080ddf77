"""Keeping a count while dealing, and playing by a chart's indices."""

from analyzer.engines.kernels.logged import PLAYER_SEAT
from analyzer.engines.shoe.dealing.kernels.cards import (
    DEALT,
    HIDDEN,
    LEFT,
    RUNNING,
    TURNED,
    DealingShoe,
    KeptCount,
    SeatCards,
)
from analyzer.engines.shoe.kernels.arrays import FREE
from analyzer.jit.compiler import inlined

#: In the order of `Rounding`.
_FLOOR, _NEAREST, _TRUNCATE, _UNDIVIDED = range(4)


@inlined
def count_last_round(shoe: DealingShoe, seats: SeatCards, is_new_shoe: bool) -> None:
    """Bring the count up to date between rounds. A card that stayed face down has left the shoe, but is not counted."""
    count = shoe.kept
    for seat in range(len(seats.held)):
        for place in range(seats.held[seat]):
            if not seats.is_shown[seat, place]:
                count.unseen[RUNNING] += count.tags[seats.cards[seat, place]]
                count.unseen[LEFT] += 1
    if is_new_shoe:
        count.unseen[RUNNING] = count.unseen[LEFT] = 0
    running = 0
    for kind in range(len(count.tags)):
        running += count.tags[kind] * (shoe.fresh[kind] - shoe.left[kind])
    count.now[RUNNING], count.now[LEFT] = running - count.unseen[RUNNING], shoe.left[-1] + count.unseen[LEFT]


@inlined
def count_last_box(count: KeptCount, seats: SeatCards) -> None:
    """Add the player's cards of the box that has just been played, which the next box has seen."""
    for place in range(seats.held[PLAYER_SEAT] if len(count.tags) else 0):
        count.now[RUNNING] += count.tags[seats.cards[PLAYER_SEAT, place]]
        count.now[LEFT] -= 1


@inlined
def _rounded(count: KeptCount, running: int, left: int) -> int:
    """The count that is played by: `Counting.rounded`, compiled."""
    running += count.start
    top, bottom = running * count.deck, max(left, 1) * count.scale
    if count.rounding == _UNDIVIDED:
        top, bottom = running, count.scale
    elif count.rounding == _NEAREST:
        top, bottom = 2 * top + bottom, 2 * bottom
    elif count.rounding == _TRUNCATE and top < 0:
        top += bottom - 1
    return top // bottom


@inlined
def action_by_count(count: KeptCount, seats: SeatCards, state: int, usual: int) -> int:
    """The action that an index gives at this state, or else the `usual` one.

    The count is that of the cards that show by now: the earlier boxes', this box's, and those that the boxes share.
    """
    if len(count.is_indexed) == 0 or not count.is_indexed[state]:
        return usual
    running, left = count.now[RUNNING], count.now[LEFT]
    for seat in range(len(seats.held)):
        dealt, turned, hidden = seats.met[seat, DEALT], seats.met[seat, TURNED], seats.met[seat, HIDDEN]
        for place in range(dealt):
            running += count.tags[seats.cards[seat, place]]
        for down in range(turned, hidden):
            running -= count.tags[seats.cards[seat, seats.face_down[seat, down]]]
        left -= dealt - (hidden - turned)
    row = min(max(_rounded(count, running, left) - count.lowest, 0), len(count.actions) - 1)
    action = int(count.actions[row, state])
    return usual if action == FREE else action
