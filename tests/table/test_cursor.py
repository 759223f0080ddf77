"""The cursor against the compiled walkers, on every bet of every registered game."""

import random
from collections import defaultdict

import pytest

import analyzer
from analyzer.cards.notation import format_cards, parse_cards
from analyzer.simulation.machine import rulebook
from analyzer.table.cursor import FOUND, NOT_FOUND, Cursor, Trail
from analyzer.table.states import PLAYER, Decision, Draw, Ending, Look, Outcome, Splitting

BETS = [
    pytest.param(game, bet.name, id=f"{game.name} {bet.name}") for game in analyzer.list_games() for bet in game.bets()
]


def play_at_random(book, draw):
    """One round as a log has it. Cards are drawn so that pairs, and their splits, are common."""
    cursor, table = Cursor.start(book.table), book.table
    cards, hands, actions, endings, last = defaultdict(list), [], [], [], 0
    while not isinstance(state := cursor.now, Outcome):
        if isinstance(state, Ending):
            endings.append(state)
        if isinstance(state, Splitting) or (isinstance(state, Ending) and cursor.waiting):
            hands.append(cards[PLAYER][:1])
        if isinstance(state, Ending) and not cursor.waiting:  # The house plays on for any hand that needs it.
            cursor = cursor.at(table.states.index(max(endings, key=lambda ending: len(ending.settlements))))
        transitions = list(cursor.transitions())
        edge = draw.choice(transitions).edge
        if isinstance(state, Draw) and not state.turned:
            edge = last = last if draw.random() < 0.3 else edge
        elif isinstance(state, Look):
            edge = FOUND if draw.random() < 0.1 else NOT_FOUND
        transition = cursor.follow(edge)
        if transition.seat and not transition.resplits:
            (hands[-1] if hands and transition.seat == PLAYER else cards[transition.seat]).append(
                table.kinds.cards[edge]
            )
        if transition.action:
            actions.append(transition.action)
        cursor = transition.to
    for card in cursor.face_down:
        if card.sought and len(card.kinds) < table.kinds.value / 2:  # A peek that finds its card shows it.
            cards[card.seat].append(table.kinds.cards[min(card.kinds)])
    pays = [dict(ending.pays).get(cursor.state, max(ending.settlements)) for ending in endings]
    row = {seat: format_cards(cards[seat]) for seat in book.seats}
    row[PLAYER] = " | ".join(map(format_cards, hands or [cards[PLAYER]]))
    return row | {"actions": " ".join(actions), "net": float(sum(book.nets[pay] for pay in pays))}


@pytest.mark.parametrize(("game", "bet"), BETS)
def test_the_compiled_replay_accepts_what_the_cursor_plays(game, bet):
    book, draw = rulebook(game, bet), random.Random(1)
    log = [play_at_random(book, draw) for _ in range(300)]
    result = analyzer.verify(game, log, analyzer.Shoe.decks("inf"), bet=bet, stake=1, diagnose=False)
    assert (result.rounds, result.replayed, "payouts" in result.checked) == (300, True, True)
    assert [fault.message for fault in result.faults if fault.kind != "statistics"] == []


@pytest.mark.parametrize(("game", "bet"), BETS)
def test_the_cursor_follows_what_the_compiled_dealer_deals(game, bet):
    book, simulation = rulebook(game, bet), analyzer.simulate(game, 200, bet=bet)
    rows = [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]
    unsplit = [row for row in rows if "|" not in row[PLAYER]]
    assert len(unsplit) > 150
    for row in unsplit:
        cards = {seat: [book.table.kinds.index(card) for card in parse_cards(row[seat])] for seat in book.seats}
        assert nets_of(book, Cursor.start(book.table), cards, row.get("actions", "").split()) == {float(row["net"])}, (
            row
        )


def nets_of(book, cursor, cards, actions, pays=None):
    """What the round can pay, given these cards and actions and then any cards at all."""
    state = cursor.now
    if isinstance(state, Outcome):
        return {float(book.nets[pays[cursor.state]])} if book.table.pays[pays[cursor.state]].parts else set()
    if isinstance(state, Draw) and not cards[state.seat]:
        outcomes = book.table.below(cursor.state) & pays.keys()
        return {float(book.nets[pays[outcome]]) for outcome in outcomes if book.table.pays[pays[outcome]].parts}
    edge = 0
    if isinstance(state, Draw):
        edge = cards[state.seat].pop(0)
    elif isinstance(state, Look):
        edge = FOUND if cards[state.seat] and cards[state.seat][0] in state.kinds else NOT_FOUND
    elif isinstance(state, Decision) and actions and actions[0] in state.actions:
        edge = state.actions.index(actions.pop(0))
    return nets_of(
        book, cursor.follow(edge).to, cards, actions, dict(state.pays) if isinstance(state, Ending) else pays
    )


def test_a_peek_narrows_the_card_that_is_face_down():
    trail = Trail.start(rulebook(analyzer.game("blackjack")).table)
    while not isinstance(trail.cursor.now, Look):
        trail = trail.follow(9 if isinstance(trail.cursor.now, Draw) else 0)
    assert {seat: format_cards(cards) for seat, cards in trail.cards.items()} == {"player": "T T", "dealer": "T"}
    assert trail.follow(NOT_FOUND).cursor.ruled_out == {0}
    assert trail.follow(FOUND).cursor.peeked.kinds == {0}
