"""Choosing the stacked deals that test a bet's rules. A candidate is kept if it tests something new."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial

from analyzer.cards.card import Card
from analyzer.cards.shoe import Shoe
from analyzer.engines.dealing import HAND_SEPARATOR, Vector
from analyzer.engines.kernels.logged import UNKNOWN
from analyzer.engines.shoe.dealing.rulebook import Rulebook
from analyzer.engines.shoe.dealing.stacking import Coverage, Line, StackedDeal, Stacker
from analyzer.engines.shoe.states.table import VOID, ChooseState, SplitState, TerminalState
from analyzer.rules.roles import PLAYER

#: So many follow each stack, so that a simulator that draws too far gives a wrong result and does not just stop.
_SPARE_CARDS = 8
#: A bet with no decisions and more cards to try than this, as one on suits has, gets only a deal for each settlement.
_MOST_DRAWS_COVERED = 2000
#: A split hand gets a deal of its own only if it ends in fewer steps than this. Longer ones are tested unsplit.
_LONG_SPLIT_HAND = 6

#: By seat: its cards in order, where the game's conventions chose them.
_Stacks = Mapping[str, Sequence[Card]]


def covering_vectors(rulebook: Rulebook, shoe: Shoe) -> list[Vector]:
    """Deals that reach every card at every point of the house's play, every action and every settlement."""
    table, stacker = rulebook.table, Stacker(rulebook)
    counts = shoe.counts(table.kinds)
    games_own = list(rulebook.conventions.telling_deals()) if rulebook.sees_whole_round else []
    chosen: list[tuple[StackedDeal, _Stacks]] = [(stacker.deal_from(stacks), stacks) for stacks in games_own]
    covered: set[Coverage] = set().union(*(deal.covers for deal, _ in chosen))
    has_few_draws = sum(len(table.states[state].next) for state in table.house_states()) <= _MOST_DRAWS_COVERED
    wanted = {"pay", "draw", "action", "hands", "showdown"} if rulebook.has_decisions else {"pay", "draw"}

    def is_in_shoe(deal: StackedDeal) -> bool:
        return shoe.infinite or all(n <= counts[kind] for kind, n in Counter(deal.deck).items() if kind != UNKNOWN)

    for deal in _candidates(stacker, cover_house=not games_own and (rulebook.has_decisions or has_few_draws)):
        covers = {each for each in deal.covers if each[0] in wanted}
        if not covers <= covered and is_in_shoe(deal):
            covered |= covers
            chosen.append((deal, {}))
    return [_vector(rulebook, number, deal, stacks) for number, (deal, stacks) in enumerate(chosen, 1)]


def _candidates(stacker: Stacker, cover_house: bool) -> Iterator[StackedDeal]:
    """Deals for each action, each split and each settlement; with `cover_house`, also for each card the house draws."""
    player = stacker.tree(stacker.rulebook.table.root)
    terminals = {number: state for number in player if isinstance(state := stacker.states[number], TerminalState)}
    houses = {house: stacker.tree(house) for house in {terminal.house for terminal in terminals.values()}}
    for number, line in player.items():
        state = stacker.states[number]
        if isinstance(state, ChooseState):
            yield from (stacker.deal([*line, (number, edge)]) for edge in stacker.edges(number))
        elif isinstance(state, SplitState):
            yield from _split_candidates(stacker, line, state)
    settled: set[Hashable] = set()
    for number, terminal in terminals.items():
        for outcome, settlement in terminal.pays:
            key = (outcome, settlement) if stacker.rulebook.has_decisions else settlement
            if settlement != VOID and key not in settled:
                settled.add(key)
                yield stacker.deal([*player[number], *houses[terminal.house][outcome]])
    if cover_house:
        yield from _house_candidates(stacker, player, terminals, houses)


def _house_candidates(
    stacker: Stacker,
    player: Mapping[int, Line],
    terminals: Mapping[int, TerminalState],
    houses: Mapping[int, dict[int, Line]],
) -> Iterator[StackedDeal]:
    """Each card at each state of the house, against hands whose settlement shows what the house did with that card.

    Such a deal counts only for that "draw".
    """
    done: set[int] = set()
    for house, tree in houses.items():
        hands = {number: dict(terminal.pays) for number, terminal in terminals.items() if terminal.house == house}
        revealing_hands = cache(partial(_revealing_hands, stacker.rulebook, hands))
        draws = [(number, edge) for number in tree if number not in done for edge in stacker.edges(number)]
        for number, edge in draws:
            for terminal in revealing_hands(stacker.outcome_after(number, edge)):
                deal = stacker.deal([*player[terminal], *tree[number], (number, edge)])
                is_reached = ("house", number, edge) in deal.covers
                deal.covers = {("draw", number, edge, deal.settlements[0])} if is_reached else set()
                yield deal
        done.update(tree)


def _revealing_hands(rulebook: Rulebook, hands: Mapping[int, Mapping[int, int]], outcome: int) -> list[int]:
    """The one or two hands whose nets best tell this outcome of the house from every other.

    `hands` has, by a hand's terminal state, its settlement for each outcome.
    """
    nets = rulebook.transitions.nets.tolist()
    paid_alike = {
        hand: {other for other, pay in pays.items() if nets[pay] == nets[pays[outcome]] and pay != VOID}
        for hand, pays in hands.items()
    }
    first = min(hands, key=lambda hand: len(paid_alike[hand]))
    second = min(hands, key=lambda hand: len(paid_alike[hand] & paid_alike[first]))
    second_helps = paid_alike[second] & paid_alike[first] < paid_alike[first]
    return [first, second] if second_helps else [first]


def _split_candidates(stacker: Stacker, line: Line, split: SplitState) -> Iterator[StackedDeal]:
    """Deals for each number of resplits, each second card of a split hand, and each short way for one to end."""
    first, second = split.next[:2]
    # The first hand draws the pair card as often as it may be split again, and once more, when it must not be.
    for resplits in range(split.most):
        yield stacker.deal([*line, *[(first, split.kinds[0])] * resplits])
    for number, way in stacker.tree(first).items():
        if not way or (second_card := way[0][1]) in split.kinds:
            continue
        ends_soon = isinstance(stacker.states[number], TerminalState) and len(way) < _LONG_SPLIT_HAND
        if len(way) == 1 or ends_soon:
            yield stacker.deal([*line, *way, (second, second_card)])


def _vector(rulebook: Rulebook, number: int, deal: StackedDeal, given: _Stacks) -> Vector:
    """A deal in real cards, with spare ones after it."""
    cards, seats = rulebook.table.kinds.cards, rulebook.seats
    # An ace changes any total that it is wrongly added to. A card that is never turned must not make a natural.
    spare, unseen = (cards[0],) * _SPARE_CARDS, cards[1]
    for seat, places in deal.down.items():
        deal.shown[seat] += [deal.deck[place] for place in places if deal.deck[place] != UNKNOWN]
    shown = {seat: tuple(cards[kind] for kind in deal.shown[seat]) for seat in seats}
    hidden = {seat: sum(deal.deck[place] == UNKNOWN for place in deal.down[seat]) for seat in seats}
    stacks = {seat: (*given.get(seat, (*shown[seat], *[unseen] * hidden[seat])), *spare) for seat in seats}
    deck = [unseen if kind == UNKNOWN else cards[kind] for kind in deal.deck]
    if given:  # The card that the house did not draw is there to be drawn wrongly.
        deck += given[rulebook.house_seat][len(shown[rulebook.house_seat]) :]
    pays = [rulebook.table.pays[settlement] for settlement in deal.settlements]
    return Vector(
        number=number,
        deck=(*deck, *spare),
        stacks=stacks,
        actions=tuple(deal.actions),
        hands=tuple(tuple(cards[kind] for kind in hand) for hand in deal.hands) or (shown[PLAYER],),
        cards=shown,
        net=sum((rulebook.nets[settlement] for settlement in deal.settlements), Fraction(0)),
        settlement=HAND_SEPARATOR.join(" and ".join(name for name, _ in pay.parts) for pay in pays),
    )
