"""Finding the point of a round that a user's cards and actions lead to, as for `hand`.

The user gives the cards that show at each seat, and the actions so far. They are played through the state table. An
action that goes without saying, such as the hit before a third card, may be left out, and so may a suit that does not
matter. After a split, the player's cards are those of the one hand that is asked about.
"""

import re
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence, Sized
from contextlib import suppress
from typing import NamedTuple, assert_never

from analyzer.cards.card import SUIT_LETTERS, Card
from analyzer.cards.notation import Cards, Seats, format_cards, parse_cards
from analyzer.engines.shoe.states.cursor import NOT_FOUND, Cursor, Trail
from analyzer.engines.shoe.states.table import (
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    StateTable,
    TerminalState,
)
from analyzer.rules.game import Game
from analyzer.rules.roles import DECLINE, PLAYER, ActionRole, SeatRole
from analyzer.support.errors import AnalyzerError, HandError, argument, counted, plain_name, suggestion

#: A word among the actions, after a split. It says that the hand which is asked about is not the split's first.
LATER_HAND = "later-hand"


class Resplit(NamedTuple):
    """A split hand that has drawn another card of the pair, and may be split in its turn."""

    #: The way to the `SplitState`, as if this hand's two cards were the pair first dealt.
    trail: Trail
    #: How many hands this one may become.
    most: int
    #: The start of the first of those hands, with the others waiting.
    first_hand: Cursor
    #: Whether this hand is not the first of its split, so that none of the hands it becomes is either.
    is_later: bool


class Position(NamedTuple):
    """Where a user's cards and actions lead."""

    #: Its cards are those given. Of the pair cards in a split's other hands, it counts only one as removed.
    trail: Trail
    #: The offers, such as insurance, that were met after the last card and action given. They are still open.
    offers: tuple[Cursor, ...]
    #: The first cards of a split's other hands.
    split_off: tuple[Card, ...]
    #: Set if the hand may be resplit.
    resplit: Resplit | None
    #: By seat: the cards given, with some suit for each that needs one.
    suited: Seats
    #: Whether other suits than those could give other values.
    suits_matter: bool = False

    @property
    def showing(self) -> list[Card]:
        """Every card that is face up."""
        return [*self.split_off, *(card for held in self.suited.values() for card in held)]

    @property
    def starts(self) -> list[Cursor]:
        """Where the rest of the round can go on from. A resplit is first, since it needs the most cards."""
        now = self.offers[0] if self.offers else self.trail.cursor
        return [self.resplit.first_hand, now] if self.resplit else [now]


def seat_argument(seat: str) -> str:
    """The argument or flag by which a seat's cards are given, for a message."""
    return argument(seat) if seat in set(SeatRole) else argument(f"{seat}=", f"--cards {seat}=CARDS")


def read_seats(table: StateTable, cards: Mapping[str, Cards | None]) -> dict[str, tuple[Card, ...]]:
    """The cards that were given, by the rules' own name for each seat."""
    known = table.seats
    # A seat may be given by its role, as `dealer` is for a house that the rules call the bank.
    spelt = {role.value: seat for seat, role in table.roles.seats.items()}
    spelt |= {plain_name(seat): seat for seat in known}
    given = {seat: held for seat, held in cards.items() if held is not None}
    for seat, held in given.items():
        is_empty = isinstance(held, Sized) and not len(held)
        if plain_name(seat) not in spelt and not is_empty:
            way_out = "For floats, give exact=False." if held is True and seat == "fast" else suggestion(seat, known)
            raise HandError(f"This bet has no seat {seat!r}, so leave out {seat_argument(seat)}. {way_out}")
    return {spelt.get(plain_name(seat), seat): parse_cards(held) for seat, held in given.items()}


def parse_actions(table: StateTable, after: str | Iterable[str]) -> list[str]:
    """The actions so far, by the rules' own names. Case, and the choice of space, hyphen or underscore, are free."""
    known = _actions_to_list(table)
    if not isinstance(after, Iterable):
        raise HandError(f"The actions so far are a list of names, not {after!r}. {suggestion('', known)}")
    text = after if isinstance(after, str) else ",".join(map(str, after))
    # A name may have spaces in it, and may begin with another, so the longest that fits is taken.
    names = sorted(known, key=len, reverse=True)
    spellings = "".join(f"({'[-_ ]'.join(map(re.escape, re.split('[-_ ]', name)))})|" for name in names)
    actions = []
    for word in re.finditer(rf"(?:{spellings}[^\s,;]+)(?![^\s,;])", text, re.IGNORECASE):
        if word.lastindex is None:
            unknown = word[0].lower()
            raise HandError(f"There is no action {unknown!r} under these rules. {suggestion(unknown, known)}")
        actions.append(names[word.lastindex - 1])
    return actions


def _actions_to_list(table: StateTable) -> list[str]:
    """The words that may be listed. A side wager changes no later value, and declining an offer goes without saying."""
    decisions = [state for state in table.states_of(ChooseState) if state.wager is None]
    names = (name for state in decisions for name in state.actions if not (state.offer and name == DECLINE))
    first_hand_differs = any(state.next[0] not in state.starts[1:] for state in table.states_of(SplitState))
    return [*dict.fromkeys(names), *([LATER_HAND] if first_hand_differs else [])]


def locate(game: Game, table: StateTable, seats: Seats, actions: list[str], counts: Sequence[int]) -> Position:
    """Play the cards and actions through the rules, as far as the next decision or the hand's end.

    `counts` are the shoe's, by kind. They serve to pick suits for cards that are given without.
    """
    at = _Walk(game, table, seats, actions, counts).run()
    if at.suited == seats:
        return at
    # Suits were picked. They matter if it is another state with all the cards in one suit, or suits may yet count.
    states = {at.trail.cursor.state}
    for suit in SUIT_LETTERS:
        alike = {seat: tuple(_in_suit(table, card, suit) for card in cards) for seat, cards in seats.items()}
        with suppress(AnalyzerError):
            states.add(_Walk(game, table, alike, actions, counts).run().trail.cursor.state)
    return at._replace(suits_matter=len(states) > 1 or not states.isdisjoint(table.pools.suited))


def _in_suit(table: StateTable, card: Card, suit: str) -> Card:
    """The card in this suit, if it was given without one and needs one."""
    return Card(card.rank, suit) if len(table.kinds.matching(card)) > 1 else card


class _SuitPicker:
    """Picks suits for cards that are given without, where a bet pools them: those that are least in use.

    That serves where any suit would do, and for the other cards of a split pair.
    """

    def __init__(self, table: StateTable, counts: Sequence[int], given: Iterable[Card]) -> None:
        self._table, self._left, self._used = table, list(counts), Counter[str]()
        for card in given:
            if len(kinds := table.kinds.matching(card)) == 1:
                self._take(kinds[0])

    def with_suit(self, card: Card) -> Card:
        """The card as given, or with a suit if it needs one. A suit that the bet never forgets has to be given."""
        kinds, pools = self._table.kinds.matching(card), self._table.pools
        if len(kinds) > 1 and len({pools.of_kind[kind] for kind in kinds}) == 1:
            return self.pick(kinds)
        if len(kinds) > 1:
            raise HandError(f"This bet needs the suit of {card}. Write it as {card}s or {card}♠.")
        return card

    def pick(self, kinds: Sequence[int]) -> Card:
        """A card of one of these kinds, and if possible of one that the shoe still holds."""
        cards = self._table.kinds.cards
        return self._take(min(kinds, key=lambda kind: (self._left[kind] <= 0, self._used[cards[kind].suit])))

    def _take(self, kind: int) -> Card:
        card = self._table.kinds.cards[kind]
        self._left[kind] -= 1
        self._used[card.suit] += 1
        return card


class _Walk:
    """One play of the given cards and actions. `cards` and `actions` hold those that are yet to be used."""

    def __init__(self, game: Game, table: StateTable, seats: Seats, actions: list[str], counts: Sequence[int]) -> None:
        showing = [card for cards in seats.values() for card in cards]
        table.kinds.deck.check_has(showing)
        self.table, self.given, self.implied = table, seats, table.roles.implied_action
        self.suits = _SuitPicker(table, counts, showing)
        self.suited = {seat: tuple(map(self.suits.with_suit, cards)) for seat, cards in seats.items()}
        self.cards = {seat: deque(cards) for seat, cards in self.suited.items()}
        self.split_action, self.is_later = table.roles.action(ActionRole.SPLIT), LATER_HAND in actions
        self.actions = deque(action for action in actions if action != LATER_HAND)
        self.trail = Trail.start(table)
        self.offers: list[Cursor] = []
        self.split_off: tuple[Card, ...] = ()
        #: Worked out at the split, in case the hand's second card is another of the pair.
        self.possible_resplit: Resplit | None = None
        #: The same, from when the hand has drawn that card until it plays on.
        self.resplit: Resplit | None = None
        if self.is_later and self.split_action not in actions:
            raise HandError(f"{LATER_HAND!r} is one of a split's hands. List the split before it.")
        if self.split_action in actions and self.cards.get(PLAYER):
            self.add_other_pair_card()

    def add_other_pair_card(self) -> None:
        """Only one split hand's cards are given, so put the pair's other card among those to be dealt."""
        own, pools = self.cards[PLAYER], self.table.pools
        kinds = pools.members[pools.of_kind[self.table.kinds.index(own[0])]]
        is_by_value = any(state.kinds == kinds for state in self.table.states_of(SplitState))
        self.split_off = (self.suits.pick(kinds) if is_by_value and len(kinds) > 1 else own[0],)
        own.insert(0 if self.is_later else 1, self.split_off[0])

    def run(self) -> Position:
        while True:
            match state := self.trail.cursor.now:
                case DealState():
                    self.deal(state)
                case PeekState():
                    self.trail = self.trail.follow(NOT_FOUND)
                case DealDownState() | HandsState():
                    self.trail = self.trail.follow()
                case SplitState():
                    self.split(state)
                case ChooseState() | TerminalState() | OutcomeState():
                    if not (isinstance(state, ChooseState) and self.decide(state)):
                        self.check_all_used(state)
                        return Position(self.arrival(), tuple(self.offers), self.split_off, self.resplit, self.suited)
                case _:
                    assert_never(state)

    def arrival(self) -> Trail:
        """The finished trail as the user gave it: one hand alone, with his own cards and words."""
        actions = self.trail.actions
        if self.is_later:
            played = len(actions) - actions[::-1].index(self.split_action)
            actions = (*actions[:played], LATER_HAND, *actions[played:])
        return self.trail._replace(cursor=self.trail.cursor.alone(), cards=self.given, actions=actions)

    def deal(self, state: DealState) -> None:
        cursor = self.trail.cursor
        if not self.cards.get(state.seat):
            raise self.lack_of_cards(state.seat)
        card = self.cards[state.seat].popleft()
        kind = self.table.kinds.index(card)
        self.resplit = None
        if kind in cursor.pair_kinds:  # The hand keeps the card, and splitting again becomes one of its actions.
            self.trail, self.resplit = self.trail._replace(cursor=cursor.alone()), self.possible_resplit
        if state.turned and not cursor.first_down(state.seat).may_be(kind):
            raise HandError(f"With {card} face down, the round would have ended at the peek.")
        self.trail = self.trail.follow(kind)

    def lack_of_cards(self, seat: str) -> HandError:
        """The error for a seat that is due a card when none of those given is left."""
        actions, held = self.trail.actions, self.given.get(seat, ())
        ahead = (self.table.states[each] for each in self.table.below(self.trail.cursor.state))
        if seat != PLAYER and not actions and not any(isinstance(each, ChooseState) for each in ahead):
            return HandError("These cards leave the player nothing to decide. Give a hand that has a choice.")
        problem = f"needs more than {format_cards(held)}" if held else "has no cards"
        cause = f"After {', '.join(actions)}, the" if actions else "The"
        way_out = f"Give all the cards that show, in order, with {seat_argument(seat)}."
        return HandError(f"{cause} {seat} {problem}. {way_out}")

    def split(self, state: SplitState) -> None:
        """Go to the start of the hand that is asked about. Each further split that is listed makes one more hand."""
        cursor, actions = self.trail.cursor.follow().to, self.trail.actions
        while self.actions and self.actions[0] == self.split_action:
            if not cursor.pair_kinds:
                raise HandError(
                    f"This pair may make at most {state.most} hands. List fewer splits in {argument('after')}."
                )
            self.split_off += (self.suits.pick(state.kinds),)
            cursor = cursor.follow(self.table.kinds.index(self.split_off[-1])).to
            actions = (*actions, self.actions.popleft())
        if cursor.pair_kinds:
            self.possible_resplit = self.splitting_again(state, cursor.hands)
        if self.is_later:
            cursor = cursor.at(state.next[1])
        self.trail = self.trail._replace(cursor=cursor, actions=actions)

    def splitting_again(self, state: SplitState, hands: int) -> Resplit | None:
        """The resplit of one of so many hands, if its next card is another of the pair and it can be valued."""
        cards = self.cards[PLAYER]
        if not cards or self.table.kinds.index(cards[0]) not in state.kinds:
            return None
        later_hands_differ = len(set(state.starts[1:])) > 1
        if self.is_later and later_hands_differ:
            return None
        # The hand's own two cards would be the pair.
        pair = self.as_pair([self.suited[PLAYER][0], cards[0]]) if len(state.kinds) > 1 else self.trail
        if pair is None:
            return None
        first_hand = pair.cursor.follow().to._replace(hands=hands + 1)
        return Resplit(pair, most=state.most - hands + 1, first_hand=first_hand, is_later=self.is_later)

    def as_pair(self, pair: list[Card]) -> Trail | None:
        """The way to the split, with these cards in place of the player's. None if they stop short, as at a bonus."""
        trail, actions = Trail.start(self.table), deque(self.trail.actions)
        cards = {seat: deque(held) for seat, held in {**self.trail.cards, PLAYER: tuple(pair)}.items()}
        while not isinstance(state := trail.cursor.now, SplitState):
            edge = NOT_FOUND if isinstance(state, PeekState) else 0
            if isinstance(state, TerminalState) or (isinstance(state, DealState) and not cards.get(state.seat)):
                return None
            if isinstance(state, DealState):
                edge = self.table.kinds.index(cards[state.seat].popleft())
            elif isinstance(state, ChooseState) and actions and actions[0] in state.actions:
                edge = state.actions.index(actions.popleft())
            trail = trail.follow(edge)
        return trail

    def decide(self, state: ChooseState) -> bool:
        """Take the action that was listed or is implied. False if there is none."""
        if self.actions and self.actions[0] in state.actions:
            action = self.actions.popleft()
        elif state.offer:
            if not self.actions and not any(self.cards.values()):
                self.offers.append(self.trail.cursor.alone())
            action = state.actions[0]
        elif self.implied in state.actions and self.cards.get(PLAYER) and self.may_imply(state):
            action = self.implied
        else:
            return False
        self.trail, self.resplit = self.trail.follow(state.actions.index(action)), None
        return True

    def may_imply(self, state: ChooseState) -> bool:
        """Whether to take the implied action. If one is listed, only if the card drawn would make it allowed."""
        if not self.actions:
            return True
        cursor = self.trail.cursor.follow(state.actions.index(self.implied)).to
        if not isinstance(cursor.now, DealState):
            return False
        after = cursor.follow(self.table.kinds.index(self.cards[PLAYER][0])).to.now
        return isinstance(after, ChooseState) and self.actions[0] in after.actions

    def check_all_used(self, state: ChooseState | TerminalState | OutcomeState) -> None:
        """The walk has stopped at this state. Refuse any action or card that is left over."""
        if self.actions:
            if not isinstance(state, ChooseState):
                raise HandError(f"The hand is over before {self.actions[0]!r}. Take that out of {argument('after')}.")
            raise HandError(
                f"{self.actions[0]!r} is not allowed at that point of the hand, only {', '.join(state.actions)}. "
                f"Check the cards and {argument('after')}."
            )
        for seat, cards in self.cards.items():
            if not cards:
                continue
            used, extra = len(self.given[seat]) - len(cards), format_cards(cards)
            if seat != PLAYER:
                raise HandError(
                    f"The {seat} shows {counted(used, 'card')} at this point. "
                    f"Take {extra} out of {seat_argument(seat)}."
                )
            if not isinstance(state, ChooseState) or len(state.actions) == 1:
                held = format_cards(self.given[seat][:used])
                raise HandError(
                    f"That hand cannot arise: it is over at {held}, before {extra}. Give the cards in the order dealt."
                )
            raise HandError(
                f"Before the player can get {extra} he must choose from {', '.join(state.actions)}. "
                f"Say which with {argument('after')}, or take {extra} out of {seat_argument(PLAYER)}."
            )
