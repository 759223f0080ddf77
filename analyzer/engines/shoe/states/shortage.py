"""Refusing a shoe that can run out, with the line on which it does and the cards that would do."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from analyzer.cards.card import TEN, Card
from analyzer.cards.notation import format_cards
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.runout import (
    CARDS,
    CardsNeeded,
    RunOut,
    find_run_out,
    find_run_out_of_remainder,
    most_held,
)
from analyzer.engines.shoe.states.states import DealDownState, DealState, SplitState
from analyzer.rules.roles import PLAYER
from analyzer.support.errors import RunOutError, counted

#: More copies of a card than any split can use.
_PLENTY = 1000


Seats = Mapping[str, Sequence[Card]]


def check_lasts(start: Cursor, needs: CardsNeeded, counts: Sequence[int], showing: Seats | None = None) -> None:
    """`counts` are the cards that are not `showing` at `start`."""
    run_out = find_run_out(start, needs, counts)
    if run_out is None:
        return
    held, add = counted(sum(counts), "card"), "Add cards to the shoe"
    if showing:
        problem = f"besides the cards that show it holds {held}, and the rest of the round can need more"
        add += ". Besides those that show"
    else:
        round_ = "a round" if start.hands == 1 else f"a round of {start.hands} hands"
        problem = f"it holds {held}, and {round_} can need more"
    line, enough = _line(start, run_out, showing or {}), _what_would_do(start, needs, counts)
    raise RunOutError(f"The shoe can run out: {problem}. {line} {add}: {enough}.")


def check_any_remainder_lasts(
    start: Cursor, needs: CardsNeeded, counts: Sequence[int], size: int, showing: Seats | None = None
) -> None:
    """As `check_lasts`, where any `size` of these cards may be all that is left."""
    enough = surely_lasting_size(start, needs, counts)
    if size >= enough:
        return
    left = counted(size, "card")
    way_out = f"Any {enough:,} would do." if enough <= sum(counts) else "Leave more."
    try:
        run_out = find_run_out(start, needs, _lowest(needs, counts, size))
        run_out = run_out or find_run_out_of_remainder(start, needs, counts, size)
    except RunOutError:
        raise RunOutError(
            f"With {left} left the round may run out, and the remainders are too many to search. {way_out}"
        ) from None
    if run_out:
        raise RunOutError(f"With {left} left the round can run out. {_line(start, run_out, showing or {})} {way_out}")


def surely_lasting_size(start: Cursor, needs: CardsNeeded, counts: Sequence[int]) -> int:
    """Any so many of these cards last the round. It is one more than there are, where that is not sure of them all."""
    most = most_held(start, needs, counts)

    def surely_lasts(cards: int) -> bool:
        """The lowest cards hold the least by every measure."""
        return bool((_lowest(needs, counts, cards) @ needs.worth > most).any())

    return bisect_left(range(sum(counts) + 1), True, key=surely_lasts)


def _lowest(needs: CardsNeeded, counts: Sequence[int], cards: int) -> list[int]:
    """The counts of so many of the shoe's lowest cards."""
    taken = [0] * len(counts)
    for kind in needs.worth[:, 0].argsort(kind="stable"):
        taken[kind] = min(counts[kind], cards - sum(taken))
    return taken


class _Hand(NamedTuple):
    cards: list[Card]
    actions: list[str]

    def __str__(self) -> str:
        actions = f"({', '.join(self.actions)})" if self.actions else ""
        return f"{format_cards(self.cards)} {actions}".strip()


def _line(start: Cursor, run_out: RunOut, showing: Seats) -> str:
    hands, seats = _dealt(start, run_out, showing)
    parts = [f"{PLAYER} {' | '.join(shown)}"] if (shown := [str(hand) for hand in hands if str(hand)]) else []
    parts += [f"{seat} {format_cards(cards)}" for seat, cards in seats.items()]
    if down := len(run_out.end.face_down):
        parts.append(f"{counted(down, 'card')} face down")
    due = run_out.end.now
    seat = due.seat if isinstance(due, DealState | DealDownState) else run_out.end.face_down[0].seat
    if not parts:
        return f"There is no card for the {seat}."
    return f"On this line there is no next card for the {seat}: {'; '.join(parts)}."


def _dealt(start: Cursor, run_out: RunOut, showing: Seats) -> tuple[list[_Hand], dict[str, list[Card]]]:
    """The player's hands, those that are still waiting too, and the cards at the other seats."""
    seats = {seat: list(held) for seat, held in showing.items() if held and seat != PLAYER}
    own = list(showing.get(PLAYER, ()))
    hands = [_Hand([card], []) for card in own] if start.waiting else [_Hand(own, [])]
    pools, playing, cursor = start.table.pools, 0, start
    cards = [Card(card.rank) if pools.is_shared(kind) else card for kind, card in enumerate(start.table.kinds.cards)]
    for transition in run_out.transitions:
        if transition is None:
            playing = min(playing + 1, len(hands) - 1)
            continue
        hand = hands[playing]
        if transition.resplits:
            hands.append(_Hand([cards[transition.edge]], []))
            hand.actions.append("split again")
        elif transition.seat == PLAYER:
            hand.cards.append(cards[transition.edge])
        elif transition.seat:
            seats.setdefault(transition.seat, []).append(cards[transition.edge])
        elif transition.action:
            hand.actions.append(transition.action)
        elif transition.to.group != cursor.group and isinstance(cursor.now, SplitState):
            hands.append(_Hand([hand.cards.pop()] if hand.cards else [], []))
        elif transition.to.group != cursor.group:
            hands += [_Hand([], []) for _ in transition.to.waiting]
        cursor = transition.to
    return hands, seats


def _what_would_do(start: Cursor, needs: CardsNeeded, counts: Sequence[int]) -> str:
    """Both figures come from the measures, with no search, so fewer cards may do too."""
    size, any_cards = sum(counts), int(most_held(start, needs, [_PLENTY] * len(counts))[CARDS]) + 1
    values = [card.value for card in start.table.kinds.cards]
    highest = values.index(max(values))

    def lasts_with(added: int) -> bool:
        more = [copies + added if kind == highest else copies for kind, copies in enumerate(counts)]
        return bool((more @ needs.worth > most_held(start, needs, more)).any())

    added = next(filter(lasts_with, count(1)))
    if size + added >= any_cards:
        return f"any {any_cards} would do"
    card = start.table.kinds.cards[highest]
    is_a_ten = any(each.rank == TEN for each in start.table.kinds.members[highest])
    more = counted(added, "more ten") if is_a_ten else f"{added} more of {card}"
    return f"{size + added} would do, with {more}, and so would any {any_cards}"
