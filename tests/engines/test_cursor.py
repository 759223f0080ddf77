"""The cursor against the compiled walkers, on every bet of every registered game."""

import random
from collections import defaultdict
from copy import deepcopy
from itertools import count, islice

import pytest

import analyzer
from analyzer.cards.notation import format_cards, parse_cards
from analyzer.engines import engine_for
from analyzer.engines.shoe.dealing.rulebook import rulebook_of
from analyzer.engines.shoe.engine import ShoeEngine
from analyzer.engines.shoe.states.cursor import FOUND, NOT_FOUND, Cursor, Trail
from analyzer.engines.shoe.states.table import (
    VOID,
    ChooseState,
    DealState,
    OutcomeState,
    PeekState,
    SplitState,
    TerminalState,
)
from analyzer.rules.bet import ALL_BETS
from analyzer.rules.roles import PLAYER, ActionRole
from tests.conftest import marks_for


def marks_for_bet(game, bet):
    """The quick tests leave out the side bets that other games share with blackjack."""
    repeats_blackjack = game.name in ("gymnasium", "gymnasium-natural", "plain-21") and bet.name != game.bet().name
    return [pytest.mark.thorough] if repeats_blackjack else marks_for(game)


BETS = [
    pytest.param(game, bet.name, id=f"{game.name} {bet.name}", marks=marks_for_bet(game, bet))
    for game in analyzer.list_games()
    for bet in game.chosen_bets(ALL_BETS)
    if not bet.given  # It is dealt and paid as part of another.
    and isinstance(engine_for(game, bet.name), ShoeEngine)  # The cursor is a part of that engine.
]


class RandomRound:
    """Cards are drawn so that pairs, and their splits, are common."""

    def __init__(self, rulebook, draw):
        self.rulebook, self.table, self.draw = rulebook, rulebook.table, draw
        self.cards, self.hands, self.actions, self.terminals, self.last_card = defaultdict(list), [], [], [], 0

    def play(self):
        """The round as a log has it."""
        cursor = Cursor.start(self.table)
        while not isinstance(cursor.now, OutcomeState):
            cursor = self.step(self.between_hands(cursor))
        # A peek that finds cards shows them.
        if (card := cursor.peeked) and len(card.holdings) < len(cursor.ruled_out):
            self.cards[card.seat] += [self.table.kinds.cards[kind] for kind in min(card.holdings)]
        pays = [dict(terminal.pays).get(cursor.state, max(terminal.settlements)) for terminal in self.terminals]
        row = {seat: format_cards(self.cards[seat]) for seat in self.rulebook.seats}
        row[PLAYER] = " | ".join(map(format_cards, self.hands or [self.cards[PLAYER]]))
        return row | {"actions": " ".join(self.actions), "net": float(sum(self.rulebook.nets[pay] for pay in pays))}

    def between_hands(self, cursor):
        state = cursor.now
        if isinstance(state, TerminalState):
            self.terminals.append(state)
            if not cursor.waiting:  # The house plays on for any hand that needs it.
                return cursor.at(self.table.states.index(max(self.terminals, key=lambda each: len(each.settlements))))
        if isinstance(state, SplitState | TerminalState):
            self.hands.append([self.cards[PLAYER].pop(0)])
        return cursor

    def step(self, cursor):
        state, edge = cursor.now, self.draw.choice(list(cursor.transitions())).edge
        if isinstance(state, DealState) and not state.turned:
            edge = self.last_card = self.last_card if self.draw.random() < 0.3 else edge
        elif isinstance(state, PeekState):
            edge = FOUND if self.draw.random() < 0.1 else NOT_FOUND
        transition = cursor.follow(edge)
        if transition.seat:
            joins_a_hand = self.hands and transition.seat == PLAYER and not transition.resplits
            hand = self.hands[-1] if joins_a_hand else self.cards[transition.seat]
            hand.append(self.table.kinds.cards[edge])
        if transition.action:
            self.actions.append(transition.action)
        return transition.to


@pytest.mark.one_quick_case
@pytest.mark.parametrize(("game", "bet"), BETS)
def test_the_compiled_replay_accepts_what_the_cursor_plays(game, bet):
    rulebook, draw = rulebook_of(game, bet), random.Random(1)
    rounds = (RandomRound(rulebook, draw).play() for _ in count())
    # Lucky Ladies looks at the dealer's cards only after two queens of hearts.
    with_every_seat = next(row for row in rounds if all(row[seat] for seat in rulebook.dealt_seats))
    log = [with_every_seat, *islice(rounds, 299)]
    result = analyzer.verify(game, log, analyzer.Shoe.decks("inf"), bet=bet, stake=1, diagnose=False)
    assert (result.rounds, result.replayed, "payouts" in result.checked) == (300, True, True)
    assert [fault.message for fault in result.faults if fault.kind != "statistics"] == []


def test_a_log_is_replayed_though_a_seat_that_is_seldom_dealt_to_is_empty():
    log = [{"player": "Kh Qs", "dealer": "", "net": 4}, {"player": "5c 6d", "dealer": "", "net": 4}]
    result = analyzer.verify(analyzer.game("blackjack"), log, bet="lucky-ladies", stake=1, diagnose=False)
    assert (result.replayed, result.verdict, result.faults[0].count) == (True, "fail", 1)


@pytest.mark.thorough
@pytest.mark.parametrize(("game", "bet"), BETS)
def test_the_cursor_follows_what_the_compiled_dealer_deals(game, bet):
    rulebook, simulation = rulebook_of(game, bet), analyzer.simulate(game, 2000, bet=bet)
    rows = [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]
    assert any("|" in row[PLAYER] for row in rows) == rulebook.offers(ActionRole.SPLIT)
    for row in rows:
        assert float(net_by_the_cursor(rulebook, row)) == float(row["net"]), row


def net_by_the_cursor(rulebook, row):
    def kinds(text):
        return [rulebook.table.kinds.index(card) for card in parse_cards(text)]

    first, *others = map(kinds, row[PLAYER].split("|"))
    cards = {seat: kinds(row[seat]) for seat in rulebook.seats[1:]}
    # The pair is dealt first, and then each hand's other cards.
    cards[PLAYER] = (
        [first[0], others[0][0], *(kind for hand in (first, *others) for kind in hand[1:])] if others else first
    )
    actions = row.get("actions", "").replace("|", " ").split()
    cursor, terminals = Cursor.start(rulebook.table), []
    while not isinstance(cursor.now, TerminalState) or cursor.waiting:
        if isinstance(cursor.now, TerminalState):
            terminals.append(cursor.now)
        if cursor.pair_kinds and cursor.hands <= len(others):
            actions.remove(rulebook.action(ActionRole.SPLIT))
            cursor = cursor.follow(others[cursor.hands - 1][0]).to
        else:
            cursor = cursor.follow(logged_edge(cursor.now, cards, actions)).to
    assert (actions, cursor.hands) == ([], 1 + len(others))
    return sum(net_of_hand(rulebook, cursor, terminal, deepcopy(cards)) for terminal in [*terminals, cursor.now])


def logged_edge(state, cards, actions):
    if isinstance(state, DealState):
        return cards[state.seat].pop(0)
    if isinstance(state, PeekState):
        return FOUND if tuple(cards[state.seat][: state.cards]) in state.finds else NOT_FOUND
    if isinstance(state, ChooseState) and actions and actions[0] in state.actions:
        return state.actions.index(actions.pop(0))
    return 0


def net_of_hand(rulebook, cursor, terminal, cards):
    """Where the house's cards stop short, no further card may matter."""
    cursor, pays = cursor.at(terminal.house), dict(terminal.pays)
    while not isinstance(state := cursor.now, OutcomeState) and not (
        isinstance(state, DealState) and not cards[state.seat]
    ):
        cursor = cursor.follow(logged_edge(state, cards, [])).to
    (net,) = {
        rulebook.nets[pays[each]] for each in rulebook.table.below(cursor.state) & pays.keys() if pays[each] != VOID
    }
    return net


def test_a_peek_narrows_the_card_that_is_face_down():
    trail = Trail.start(rulebook_of(analyzer.game("blackjack")).table)
    while not isinstance(trail.cursor.now, PeekState):
        trail = trail.follow(9 if isinstance(trail.cursor.now, DealState) else 0)
    assert {seat: format_cards(cards) for seat, cards in trail.cards.items()} == {"player": "T T", "dealer": "T"}
    assert trail.follow(NOT_FOUND).cursor.ruled_out == {(0,)}
    assert trail.follow(FOUND).cursor.peeked.holdings == {(0,)}
