"""Stacked deals that test a sheet's rules. Their actions are chosen to test, and are not the best play.

An *edge* is the lowest or the highest of the hands that have one name, are paid alike and hold as many wild cards. The
player gets every edge. Against a dealer it meets the hands next to it, and those that differ first at each kicker.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, cycle
from operator import or_
from typing import NamedTuple

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.shoe import Shoe
from analyzer.engines.dealing import Vector
from analyzer.engines.poker.advice import hold_name
from analyzer.engines.poker.betting import Choice, End, Node, line_needed
from analyzer.engines.poker.kernels.hands import ONE_SUIT, RANKS, SUITS
from analyzer.engines.poker.round import COMMUNITY, DEALER, Round
from analyzer.engines.poker.sets import CARDS, all_sets, bits_of, classes_of_sets
from analyzer.engines.poker.setup import Setup
from analyzer.engines.poker.table import own_hand, settle, union
from analyzer.rules.roles import PLAYER

_SPARE_CARDS = 3
#: A settlement that no edge can have is sought among about so many more deals, and so many of the dealer's hands.
_MORE_DEALS, _MORE_DEALERS_HANDS = 3_000, 40_000_000
#: By seat: its cards in the order dealt, each as a set of one. The player's are those that he ends with.
Deal = dict[str, list[int]]


class _Route(NamedTuple):
    """A way through the betting: each choice with the place of its action, and where they lead."""

    steps: tuple[tuple[Choice, int], ...]
    end: End


def vectors_of(round_: Round, shoe: Shoe) -> list[Vector]:
    setup, _ = round_.setup(round_.deck_of(shoe))
    groups = _like_hands(round_, setup)
    hands = dict.fromkeys(hand for group in groups for hand in (group[0], group[-1]))
    edges = [list(_arrangements(round_, hand)) for hand in hands]
    if round_.sheet.has_showdown:
        wanted, others = _showdowns(round_, setup, edges, groups)
    else:
        wanted, others = [deals[0] for deals in edges], [deal for deals in edges for deal in deals[1:]]
    played = _played(round_, wanted, others)
    holds = [
        hold
        for size in range((round_.most_drawn or 0) + 1)
        for hold in combinations(range(len(wanted[0][PLAYER])), size)
    ]
    # Each way to discard goes with a hand that pays, since then a wrong draw changes the net.
    paying = [each for each in played if round_.bet.net(round_.pays[each[2]]) > 0 and not each[1].end.has_folded]
    stacked = [(*each, holds[0]) for each in played]
    stacked += [(*each, discards) for discards, each in zip(holds[1:], cycle(paying or played))]
    return [_vector(round_, setup.deck, number, *each) for number, each in enumerate(stacked, 1)]


def _like_hands(round_: Round, setup: Setup) -> list[list[int]]:
    """The player's final hands from edge to edge, best first. Ranks that wrap round the ace are a group apart."""
    scoring, counts, size = round_.scoring, round_.cards_by_seat(), round_.sheet.ranking.cards
    cards = sum(counts.values()) - counts[DEALER] * round_.sheet.has_showdown
    runs = [(2**size - 1 << lowest) % ONE_SUIT for lowest in range(RANKS - size + 1, RANKS - 1)]
    wraps = reduce(or_, (np.arange(2**RANKS) & run == run for run in runs), np.zeros(2**RANKS, bool))
    examples = np.zeros((scoring.score_count, len(round_.patterns), cards + 1, 2), np.int64)
    for sets, _ in classes_of_sets(setup.deck, cards, setup.groups):
        suits = [sets >> RANKS * suit & ONE_SUIT for suit in range(SUITS)]
        ranks = reduce(or_, suits)
        # Cards of many ranks and suits make the poorest community cards, with which a dealer can fail to qualify.
        variety = np.bitwise_count(ranks) + np.count_nonzero(suits, axis=0)
        patterns, wilds = (
            np.searchsorted(round_.patterns, scoring.patterns(sets)),
            np.bitwise_count(sets & scoring.wild),
        )
        kinds = scoring.scores(sets), patterns, wilds, (wraps[ranks] & (np.bitwise_count(ranks) == cards)).view(np.int8)
        np.maximum.at(examples.ravel(), np.ravel_multi_index(kinds, examples.shape), variety << len(CARDS) | sets)
    examples &= setup.deck
    by_pattern = round_.settlements.reshape(len(round_.betting.ends), len(round_.patterns), -1).swapaxes(0, 1)
    paid, qualifying = [each.tobytes() for each in by_pattern], scoring.least_score(round_.qualifier)
    groups: dict[object, list[int]] = {}
    for score, pattern, wilds, does_wrap in np.argwhere(examples)[::-1].tolist():
        key = scoring.name_of(score), paid[pattern], wilds, does_wrap, score >= qualifying
        groups.setdefault(key, []).append(int(examples[score, pattern, wilds, does_wrap]))
    return list(groups.values())


def _arrangements(round_: Round, hand: int) -> Iterator[Deal]:
    """Each way to share a final hand between the player and the others whose cards count for him."""
    counts, cards = round_.cards_by_seat(), _singles(hand)
    # Cards of one rank come first, for the sake of a raise that needs a pair.
    cards.sort(key=lambda card: -sum((each.bit_length() - card.bit_length()) % RANKS == 0 for each in _singles(hand)))
    for own in combinations(cards, counts[PLAYER]):
        rest = [card for card in cards if card not in own]
        yield {PLAYER: list(own), COMMUNITY: rest[: counts[COMMUNITY]], DEALER: rest[counts[COMMUNITY] :]}


def _showdowns(
    round_: Round, setup: Setup, edges: Sequence[Sequence[Deal]], groups: Sequence[Sequence[int]]
) -> tuple[list[Deal], list[Deal]]:
    """The deals that test the comparison of hands and the qualifier; and others, with each result they can have."""
    scoring, size = round_.scoring, round_.sheet.ranking.cards
    strengths = map(scoring.strength_of, range(scoring.score_count))
    deciding = np.array([(place, *ranks, *[0] * (size - len(ranks))) for place, ranks in strengths])
    dealers, qualifying = all_sets(setup.deck, round_.cards_by_seat()[DEALER]), scoring.least_score(round_.qualifier)
    between = _between_edges(setup, groups, len(edges[0]), len(dealers))
    hands = [*edges, *(_arrangements(round_, hand) for hand in between)]
    # By what it tests: the deal that is closest to the edge in question.
    closest: dict[tuple[object, ...], tuple[int, Deal, int]] = {}
    for edge, deal in ((edge, deal) for edge, deals in enumerate(hands) for deal in deals):
        community, hand = sum(deal[COMMUNITY]), sum(deal[PLAYER] + deal[COMMUNITY])
        free, examples = dealers[dealers & hand == 0], np.zeros(scoring.score_count, np.int64)
        examples[scoring.scores(free | community)] = free
        (own,), scores = scoring.scores(np.array([hand])), np.flatnonzero(examples)
        first_difference = (deciding[scores] != deciding[own]).argmax(axis=1)
        kinds = np.column_stack([np.sign(own - scores), scores >= qualifying, first_difference])
        # Like kinds are next to each other, so the ends of each run are the nearest to the player or to the qualifier.
        changes = np.flatnonzero(np.diff(kinds, axis=0).any(axis=1))
        for at in {0, len(scores) - 1, *changes, *changes + 1}:
            score, (sign, qualifies, position) = scores[at], kinds[at].tolist()
            tests: dict[tuple[object, ...], int] = {("result", edge, sign, qualifies): abs(score - own)}
            if qualifies and sign and edge < len(edges):
                tests["edge", edge, sign] = abs(score - own)
            if position or not sign:
                tests["kicker", deciding[own, 0], position, sign, qualifies] = abs(score - own)
            if qualifying:
                tests["qualifier", sign, qualifies] = abs(score - qualifying)
            for test, distance in tests.items():
                if test not in closest or distance < closest[test][0]:
                    closest[test] = distance, deal, int(examples[score])
    wanted, others = list[Deal](), list[Deal]()
    for (purpose, *_), (_, deal, dealer) in closest.items():
        if (whole := deal | {DEALER: _singles(dealer)}) not in wanted:
            (others if purpose == "result" else wanted).append(whole)
    return wanted, others


def _between_edges(setup: Setup, groups: Sequence[Sequence[int]], arrangements: int, dealers_hands: int) -> list[int]:
    """More of the player's hands: all, if they are few. Otherwise mostly low ones, which leave the dealer least."""
    cards = groups[0][0].bit_count()
    if math.comb(setup.deck.bit_count(), cards) * arrangements <= _MORE_DEALS:
        return list(map(int, all_sets(setup.deck, cards)))
    tries = math.ceil(min(_MORE_DEALS, _MORE_DEALERS_HANDS / dealers_hands) / (len(groups) * arrangements))
    return sorted({group[-round(at)] for group in groups for at in np.geomspace(1, len(group), tries)})


def _played(round_: Round, wanted: Sequence[Deal], others: Sequence[Deal]) -> list[tuple[Deal, _Route, int]]:
    """Each wanted deal with a route and its settlement, and as many more as every action and settlement needs."""
    deals, routes = [*wanted, *others], _routes(round_)
    cards = {seat: np.array([deal[seat] for deal in deals], np.int64) for seat in deals[0]}
    final, ends = own_hand(round_, cards), round_.betting.ends
    pays = [settle(round_, np.full(len(deals), ends.index(route.end)), final, cards) for route in routes]
    for route, by_deal in zip(routes, pays, strict=True):
        for choice, place in route.steps:
            if line := line_needed(choice.actions[place]):
                counts = round_.cards_by_seat(choice.stage + 1)
                so_far = union(cards[PLAYER], counts[PLAYER]) | union(cards[COMMUNITY], counts[COMMUNITY])
                by_deal[round_.scoring.patterns(so_far) & round_.scoring.bit(line) == 0] = -1
    played, tested = [], set[object]()
    for at, deal in enumerate(deals):
        allowed = [(route, int(by_deal[at])) for route, by_deal in zip(routes, pays, strict=True) if by_deal[at] >= 0]
        taken = []
        for route, pay in allowed:
            if not tested.issuperset(tests := [pay, *route.steps]):
                tested.update(tests)
                taken.append((route, pay))
        if at < len(wanted) and all(route.end.has_folded for route, _ in taken):
            taken.append(max(allowed, key=lambda each: (not each[0].end.has_folded, sum(each[0].end.stakes))))
        played += [(deal, *each) for each in taken]
    return played


def _routes(round_: Round) -> list[_Route]:
    """Ways through the betting that between them take every action at every choice."""
    ways_in: dict[Node, list[tuple[tuple[Choice, int], ...]]] = {round_.betting.start: [()]}
    for choice in round_.betting.choices:
        for place, following in enumerate(choice.following):
            step = () if choice.is_draw else ((choice, place),)
            # Going on from the first way in reaches every end. The other ways in need only the last action.
            is_last = place == len(choice.following) - 1
            ways = ways_in[choice] if is_last else ways_in[choice][:1]
            ways_in.setdefault(following, []).extend((*way, *step) for way in ways)
    return [_Route(steps, end) for end in round_.betting.ends for steps in ways_in[end]]


def _vector(
    round_: Round, deck: int, number: int, deal: Deal, route: _Route, pay: int, discards: Sequence[int]
) -> Vector:
    spare = _singles(deck & ~sum(map(sum, deal.values())))[::-1]
    dealt, actions = list(deal[PLAYER]), [choice.names[place] for choice, place in route.steps]
    for at in discards:
        dealt[at] = spare.pop(0)
    after = [*(deal[PLAYER][at] for at in discards), *spare[:_SPARE_CARDS]]
    stacks = {seat: cards for seat, cards in (deal | {PLAYER: dealt}).items() if cards or seat == PLAYER}
    left, order = {seat: iter(cards) for seat, cards in stacks.items()}, []
    for street in round_.sheet.streets:
        seats = (
            [PLAYER] * street.player + [COMMUNITY] * street.community + [DEALER] * (street.dealer_up + street.dealer)
        )
        order += [next(left[seat]) for seat in seats]
    if round_.sheet.draw and not route.end.has_folded:
        actions.append(hold_name(_cards([card for card in dealt if card in deal[PLAYER]])))
        stacks[PLAYER] = dealt + after
    return Vector(
        number,
        deck=_cards(order + after),
        stacks={seat: _cards(cards) for seat, cards in stacks.items()},
        actions=tuple(actions),
        hands=(_cards(deal[PLAYER]),),
        cards={seat: _cards(deal[seat]) for seat in stacks},
        net=round_.bet.net(round_.pays[pay]),
        settlement=str(round_.pays[pay]),
    )


def _singles(cards: int) -> list[int]:
    """Each card as a set of one, highest first."""
    return [1 << bit for bit in sorted(bits_of(cards), key=lambda bit: -(bit % RANKS))]


def _cards(singles: Sequence[int]) -> tuple[Card, ...]:
    return tuple(CARDS[card.bit_length() - 1] for card in singles)
