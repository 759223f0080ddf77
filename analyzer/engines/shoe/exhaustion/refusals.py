"""The words that refuse a shoe which can run out: a line of play on which it does, and the cards that would do."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from analyzer.cards.card import TEN, Card
from analyzer.cards.notation import Seats, format_cards
from analyzer.engines.shoe.exhaustion.needs import CARDS, CardsNeeded
from analyzer.engines.shoe.exhaustion.search import RunOut
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.table import DealDownState, DealState, SplitState
from analyzer.rules.roles import PLAYER
from analyzer.support.errors import RunOutError, counted

#: More copies of a card than any split can use.
_PLENTY = 1000


def shoe_refusal(
    start: Cursor, run_out: RunOut, needs: CardsNeeded, counts: Sequence[int], showing: Seats
) -> RunOutError:
    """For a shoe whose cards are all known. `counts` are by kind, of the cards that are not `showing` at `start`."""
    held, add = counted(sum(counts), "card"), "Add cards to the shoe"
    if showing:
        problem = f"besides the cards that show it holds {held}, and the rest of the round can need more"
        add += ". Besides those that show"
    else:
        round_ = "a round" if start.hands == 1 else f"a round of {start.hands} hands"
        problem = f"it holds {held}, and {round_} can need more"
    line, enough = line_in_words(start, run_out, showing), _what_would_do(start, needs, counts)
    return RunOutError(f"The shoe can run out: {problem}. {line} {add}: {enough}.")


def line_in_words(start: Cursor, run_out: RunOut, showing: Seats) -> str:
    """A sentence that gives every seat's cards, and the player's actions, at the point where no card is left."""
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


class _Hand(NamedTuple):
    cards: list[Card]
    actions: list[str]

    def __str__(self) -> str:
        actions = f"({', '.join(self.actions)})" if self.actions else ""
        return f"{format_cards(self.cards)} {actions}".strip()


def _dealt(start: Cursor, run_out: RunOut, showing: Seats) -> tuple[list[_Hand], dict[str, list[Card]]]:
    """At the end of the line: the player's hands, those that are still waiting too, and the other seats' cards."""
    seats = {seat: list(held) for seat, held in showing.items() if held and seat != PLAYER}
    own = list(showing.get(PLAYER, ()))
    hands = [_Hand([card], []) for card in own] if start.waiting else [_Hand(own, [])]
    playing, cursor = 0, start
    # The search goes by pools, so a pooled card's suit means nothing.
    cards = list(map(start.table.pooled_card, range(len(start.table.kinds))))
    for transition in run_out.transitions:
        if transition is None:
            playing = min(playing + 1, len(hands) - 1)
            continue
        hand, starts_hands = hands[playing], transition.to.group != cursor.group
        if transition.resplits:
            hands.append(_Hand([cards[transition.edge]], []))
            hand.actions.append("split again")
        elif transition.seat == PLAYER:
            hand.cards.append(cards[transition.edge])
        elif transition.seat:
            seats.setdefault(transition.seat, []).append(cards[transition.edge])
        elif transition.action:
            hand.actions.append(transition.action)
        elif starts_hands and isinstance(cursor.now, SplitState):
            hands.append(_Hand([hand.cards.pop()] if hand.cards else [], []))
        elif starts_hands:
            hands += [_Hand([], []) for _ in transition.to.waiting]
        cursor = transition.to
    return hands, seats


def _what_would_do(start: Cursor, needs: CardsNeeded, counts: Sequence[int]) -> str:
    """Advice: how many cards of any sort are enough, and how many if high cards are added to this shoe.

    Both figures come from `needs`, with no search, so fewer cards may do too.
    """
    size, any_cards = sum(counts), int(needs.most_held(start, [_PLENTY] * len(counts))[CARDS]) + 1
    values = [card.value for card in start.table.kinds.cards]
    highest = values.index(max(values))

    def lasts_with(added: int) -> bool:
        more = [copies + added if kind == highest else copies for kind, copies in enumerate(counts)]
        return needs.are_met(start, more)

    added = next(filter(lasts_with, count(1)))
    if size + added >= any_cards:
        return f"any {any_cards} would do"
    card = start.table.kinds.cards[highest]
    is_a_ten = any(each.rank == TEN for each in start.table.kinds.members[highest])
    more = counted(added, "more ten") if is_a_ten else f"{added} more of {card}"
    return f"{size + added} would do, with {more}, and so would any {any_cards}"
