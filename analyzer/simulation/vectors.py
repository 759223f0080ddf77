"""Stacked deals with their right results: a test of a simulator that needs no luck."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple, assert_never

from analyzer.cards.card import Card
from analyzer.cards.notation import Seats, format_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.dealing.kernels.arrays import UNKNOWN
from analyzer.engines.shoe.dealing.transition_table import Rulebook, rulebook
from analyzer.engines.shoe.dealing.waypoints import Waypoint
from analyzer.engines.shoe.states.cursor import FOUND, Cursor
from analyzer.engines.shoe.states.states import (
    CONTRADICTED,
    VOID,
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    TerminalState,
)
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.rules.roles import PLAYER, ActionRole
from analyzer.solving.question import ask
from analyzer.support.numbers import parse_fraction

SPARE_CARDS = 8
#: A bet with no decisions and more cards to try than this, as one on suits has, gets a deal for each settlement.
MOST_DRAWS_COVERED = 2000
#: Picks an edge of a state: a kind of card, an action, or what a peek finds.
Picker = Callable[[int], int]
#: States, each with the edge to take there.
Route = list[tuple[int, int]]
#: Something that a deal tests. Its first item says what sort of thing.
Cover = tuple[Hashable, ...]
#: A split hand gets a deal of its own only if it ends in fewer steps than this.
_LONG_SPLIT_HAND = 6


class Vector(NamedTuple):
    number: int
    #: The shoe from the top, in the order that the rules deal, with cards to spare.
    deck: tuple[Card, ...]
    #: The same cards by seat, in the order that each seat gets or turns them, with cards to spare.
    stacks: Seats
    #: The player's answers in order. An offer is declined unless it is here.
    actions: tuple[str, ...]
    #: The right result: each seat's final cards (the player's by hand), the net per initial bet, the paytable lines.
    hands: tuple[tuple[Card, ...], ...]
    cards: Seats
    net: Fraction
    settlement: str

    def __str__(self) -> str:
        seats = [f"{PLAYER} {' | '.join(map(format_cards, self.hands))}"]
        seats += [f"{seat} {format_cards(cards)}" for seat, cards in self.cards.items() if seat != PLAYER and cards]
        actions = [", ".join(self.actions)] if self.actions else []
        return f"vector {self.number} ({'; '.join([*seats, *actions])})"


class _Routes:
    """Shortest ways through the table, from which deals are put together."""

    def __init__(self, book: Rulebook) -> None:
        self.book, self.states, self.start = book, book.table.states, Waypoint(Cursor.start(book.table))
        # Thousands of deals ask these of the same few states.
        self.edges, self.results, self.settlements = cache(self._edges), cache(self._results), cache(self._settlements)

    def tree(self, start: int) -> dict[int, Route]:
        """For each state below `start`, short of a split's hands: the route that leads there."""
        routes, queue = {start: Route()}, [start]
        for number in queue:
            state = self.states[number]
            for edge in () if isinstance(state, SplitState) else self.edges(number):
                if state.next[edge] not in routes:
                    routes[state.next[edge]] = [*routes[number], (number, edge)]
                    queue.append(state.next[edge])
        return routes

    def outcome_after(self, state: int, edge: int) -> int:
        """Where the house ends, if it goes on by the first edges."""
        state = self.states[state].next[edge]
        while self.states[state].next:
            state = self.states[state].next[self.edges(state)[0]]
        return state

    def deal(self, route: Route) -> "_Deal":
        """Follow the route wherever it has something to say, and otherwise take the first edge."""
        planned: dict[int, list[int]] = {}
        for state, edge in route:
            planned.setdefault(state, []).append(edge)

        def pick(state: int) -> int:
            edges = planned.get(state)
            return edges.pop(0) if edges else self.edges(state)[0]

        return _Deal(self, pick).play()

    def stacked(self, stacks: Mapping[str, Sequence[Card]]) -> "_Deal":
        book, cards = self.book, {seat: iter(stack) for seat, stack in stacks.items()}

        def pick(state: int) -> int:
            return book.table.kinds.index(next(cards[book.seats[book.machine.seat[state]]]))

        return _Deal(self, pick).play()

    def _edges(self, number: int) -> list[int]:
        """High cards first, since they end a hand soonest; no peeked card is contradicted."""
        state = self.states[number]
        edges = [edge for edge, child in enumerate(state.next) if child != CONTRADICTED]
        return edges[::-1] if isinstance(state, DealState | PeekState) else edges

    def _results(self, ending: int) -> Callable[[int], int]:
        """Given a state of the house: the ending's settlement, or UNKNOWN while cards still matter."""
        known = self.book.machine.known[self.book.machine.detail[ending]]
        at_once = int(known[self.book.table.ending(ending).house])
        return known.item if at_once == UNKNOWN else lambda state: at_once

    def _settlements(self, ending: int) -> int:
        return len(self.book.table.ending(ending).settlements)


class _Deal:
    """One round, played by a picker. A face-down card's kind is picked when it is peeked at or turned."""

    def __init__(self, routes: _Routes, pick: Picker) -> None:
        self._routes, self._pick = routes, pick
        self.deck: list[int] = []
        #: By seat: the kinds that it showed, and the places in `deck` of its cards that are still face down.
        self.shown: dict[str, list[int]] = defaultdict(list)
        self.down: dict[str, list[int]] = defaultdict(list)
        self.actions: list[str] = []
        self.hands: list[list[int]] = []
        #: The card of each hand of a split that has yet to start.
        self._waiting: list[int] = []
        self.pays: list[int] = []
        self.covers: set[Cover] = set()

    def play(self) -> "_Deal":
        here, endings = self._play_hands()
        if len(endings) > 1:  # The house plays on for the hand that needs it most.
            here = here.at(max(endings, key=self._routes.settlements))
        _, here = here.follow()
        results = [self._routes.results(ending) for ending in endings]
        for result in results:
            while result(here.cursor.state) == UNKNOWN:
                state = here.cursor.state
                edge, here = self._step(here)
                self.covers.add(("house", state, edge))
        self.pays = [result(here.cursor.state) for result in results]
        self.covers.add(("hands", len(endings), self.deck[:1] == [0]))
        for pay in self.pays:
            self.covers.add(("pay", pay))
            if isinstance(here.state, OutcomeState):
                self.covers.add(("showdown", here.cursor.state, pay))
        return self

    def _play_hands(self) -> tuple[Waypoint, list[int]]:
        """Where the last hand ends, and each hand's ending."""
        here, endings = self._routes.start, []
        while True:
            if isinstance(here.state, TerminalState):
                endings.append(here.cursor.state)
                if not here.cursor.waiting:
                    return here, endings
            _, here = self._step(here)

    def _step(self, here: Waypoint) -> tuple[int, Waypoint]:
        """The edge that is taken, and where it leads."""
        edge = 0
        match state := here.state:
            case DealState():
                return self._draw(here, state)
            case ChooseState():
                return self._decide(here, state)
            case PeekState():
                if (edge := self._pick(here.cursor.state)) == FOUND:
                    for place, kind in zip(self.down[state.seat], min(state.finds), strict=False):
                        self.deck[place] = kind
            case DealDownState():
                self.down[state.seat].append(len(self.deck))
                self.deck.append(UNKNOWN)
            case SplitState():
                self.hands, self._waiting = [self.shown[PLAYER][:1]], self.shown[PLAYER][-1:]
            case TerminalState():
                self.hands.append([self._waiting.pop(0)])
            case HandsState() | OutcomeState():
                pass
            case _:
                assert_never(state)
        return edge, here.follow(edge)[1]

    def _draw(self, here: Waypoint, state: DealState) -> tuple[int, Waypoint]:
        if state.turned:
            place = self.down[state.seat].pop(0)
            if self.deck[place] == UNKNOWN:
                self.deck[place] = self._pick(here.cursor.state)
            kind = self.deck[place]
        else:
            kind = self._pick(here.cursor.state)
            self.deck.append(kind)
        transition, following = here.follow(kind)
        self.shown[state.seat].append(kind)
        if transition.resplits:
            self._waiting.append(kind)
            self.actions.append(self._routes.book.action(ActionRole.SPLIT) or ActionRole.SPLIT.value)
        elif self.hands and state.seat == PLAYER:
            self.hands[-1].append(kind)
        return kind, following

    def _decide(self, here: Waypoint, state: ChooseState) -> tuple[int, Waypoint]:
        edge = self._pick(here.cursor.state)
        transition, following = here.follow(edge)
        self.covers.add(("action", state.situation.block, state.situation.row, state.actions[edge], bool(self.hands)))
        if transition.action is not None:
            self.actions.append(transition.action)
        return edge, following


def _candidates(routes: _Routes, cover_house: bool) -> Iterator[_Deal]:
    player = routes.tree(routes.book.table.root)
    endings = {number: state for number in player if isinstance(state := routes.states[number], TerminalState)}
    houses = {house: routes.tree(house) for house in {ending.house for ending in endings.values()}}
    for number, route in player.items():
        state = routes.states[number]
        if isinstance(state, ChooseState):
            yield from (routes.deal([*route, (number, edge)]) for edge in routes.edges(number))
        elif isinstance(state, SplitState):
            yield from _split_candidates(routes, route, state)
    settled: set[Hashable] = set()
    for number, ending in endings.items():
        for outcome, pay in ending.pays:
            key = (outcome, pay) if routes.book.has_decisions else pay
            if pay != VOID and key not in settled:
                settled.add(key)
                yield routes.deal([*player[number], *houses[ending.house][outcome]])
    if cover_house:
        yield from _house_candidates(routes, player, endings, houses)


def _house_candidates(
    routes: _Routes,
    player: Mapping[int, Route],
    endings: Mapping[int, TerminalState],
    houses: Mapping[int, dict[int, Route]],
) -> Iterator[_Deal]:
    """Each card at each state of the house, against hands whose result shows what the house did with it."""
    done: set[int] = set()
    for house, tree in houses.items():
        meeting = {number: dict(ending.pays) for number, ending in endings.items() if ending.house == house}
        telling_endings = cache(partial(_telling_endings, routes.book, meeting))
        draws = [(number, edge) for number in tree if number not in done for edge in routes.edges(number)]
        for number, edge in draws:
            for ending in telling_endings(routes.outcome_after(number, edge)):
                deal = routes.deal([*player[ending], *tree[number], (number, edge)])
                is_reached = ("house", number, edge) in deal.covers
                deal.covers = {("told", number, edge, deal.pays[0])} if is_reached else set()
                yield deal
        done.update(tree)


def _telling_endings(book: Rulebook, meeting: Mapping[int, Mapping[int, int]], outcome: int) -> list[int]:
    """One or two of the player's endings between which any other outcome of the house would pay differently."""
    nets = book.machine.nets.tolist()
    mistaken = {
        ending: {other for other, pay in pays.items() if nets[pay] == nets[pays[outcome]] and pay != VOID}
        for ending, pays in meeting.items()
    }
    first = min(meeting, key=lambda ending: len(mistaken[ending]))
    second = min(meeting, key=lambda ending: len(mistaken[ending] & mistaken[first]))
    return [first, second] if mistaken[second] & mistaken[first] < mistaken[first] else [first]


def _split_candidates(routes: _Routes, route: Route, split: SplitState) -> Iterator[_Deal]:
    first, other = split.next[:2]
    # Both hands draw the pair card for as long as they can, and once more, which must not be split again.
    for resplits in range(split.most):
        yield routes.deal([*route, *[(first, split.kinds[0])] * resplits])
    for number, way in routes.tree(first).items():
        if not way or (second_card := way[0][1]) in split.kinds:
            continue
        if len(way) == 1 or (isinstance(routes.states[number], TerminalState) and len(way) < _LONG_SPLIT_HAND):
            yield routes.deal([*route, *way, (other, second_card)])


@public
def vectors(game: Game, shoe: Shoe | None = None, *, bet: str | None = None) -> list[Vector]:
    """Deals that reach every card at every point of the house's play, every action and every settlement."""
    question = ask(game, shoe, bet=bet)
    shoe, book = question.shoe, rulebook(question.game, question.bet)
    counts, routes = shoe.counts(book.table.kinds), _Routes(book)
    telling = list(book.conventions.telling_deals()) if book.sees_whole_round else []
    chosen: list[tuple[_Deal, Mapping[str, Sequence[Card]]]] = [(routes.stacked(stacks), stacks) for stacks in telling]
    covered: set[Cover] = set().union(*(deal.covers for deal, _ in chosen))
    house = book.table.below(*(state.house for state in book.table.states if isinstance(state, TerminalState)))
    few_draws = sum(len(book.table.states[state].next) for state in house) <= MOST_DRAWS_COVERED
    wanted = {"pay", "told", "action", "hands", "showdown"} if book.has_decisions else {"pay", "told"}

    def is_in_shoe(deal: _Deal) -> bool:
        return shoe.infinite or all(n <= counts[kind] for kind, n in Counter(deal.deck).items() if kind != UNKNOWN)

    for deal in _candidates(routes, cover_house=not telling and (book.has_decisions or few_draws)):
        covers = {cover for cover in deal.covers if cover[0] in wanted}
        if not covers <= covered and is_in_shoe(deal):
            covered |= covers
            chosen.append((deal, {}))
    return [_vector(book, number, deal, stacks) for number, (deal, stacks) in enumerate(chosen, 1)]


def _vector(book: Rulebook, number: int, deal: _Deal, given: Mapping[str, Sequence[Card]]) -> Vector:
    cards = book.table.kinds.cards
    # An ace changes any total that it is wrongly added to. A card that is never turned must not make a natural.
    spare, unseen = (cards[0],) * SPARE_CARDS, cards[1]
    for seat, places in deal.down.items():
        deal.shown[seat] += [deal.deck[place] for place in places if deal.deck[place] != UNKNOWN]
    shown = {seat: tuple(cards[kind] for kind in deal.shown[seat]) for seat in book.seats}
    hidden = {seat: sum(deal.deck[place] == UNKNOWN for place in deal.down[seat]) for seat in book.seats}
    stacks = {seat: (*given.get(seat, (*shown[seat], *[unseen] * hidden[seat])), *spare) for seat in book.seats}
    deck = [unseen if kind == UNKNOWN else cards[kind] for kind in deal.deck]
    if given:  # The card that the house did not draw is there to be drawn wrongly.
        deck += given[book.house_seat][len(shown[book.house_seat]) :]
    hands = tuple(tuple(cards[kind] for kind in hand) for hand in deal.hands) or (shown[PLAYER],)
    lines = " | ".join(" and ".join(line for line, _ in book.table.pays[pay].parts) for pay in deal.pays)
    net = sum((book.nets[pay] for pay in deal.pays), Fraction(0))
    return Vector(
        number=number,
        deck=(*deck, *spare),
        stacks=stacks,
        actions=tuple(deal.actions),
        hands=hands,
        cards=shown,
        net=net,
        settlement=lines,
    )


@public
def check_vectors(
    game: Game, play: Callable[[Vector], Any], shoe: Shoe | None = None, *, bet: str | None = None
) -> int:
    """Call `play` on each vector, for its net per initial bet. Raise AssertionError if any is wrong, else count them."""
    __tracebackhide__ = True
    wrong, every = [], vectors(game, shoe, bet=bet)
    for vector in every:
        try:
            given = play(vector)
            if given is None:
                wrong.append(f"{vector} gives None. Return the round's net")
                continue
            # Read as it prints, a float of single precision is not off by its rounding.
            net, right = float(parse_fraction(given) or given), float(vector.net)
            if not abs(net - right) < 1e-9:
                wrong.append(f"{vector} nets {net:+.10g}, and should net {right:+.10g}: {vector.settlement}")
        except Exception as error:  # Asking for a card or an action that is not there is a finding too.
            wrong.append(f"{vector} raises {error!r}")
    if wrong:
        raise AssertionError("\n".join([f"{len(wrong)} of {len(every)} vectors fail:", *wrong[:10]]))
    return len(every)
