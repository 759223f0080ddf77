"""The house's play as a graph, in which the hands that go on alike are one node."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from analyzer.cards.card import Card
from analyzer.cards.notation import Seats, format_cards
from analyzer.engines.shoe.states.states import DealDownState, DealState, StateTable
from analyzer.engines.shoe.trees.dealer_flow import Flow, card_of_pool
from analyzer.rules.conventions import FinalName
from analyzer.rules.game import Game, conventions_of

if TYPE_CHECKING:
    import networkx

#: A state, or the name of a final hand.
Node = int | str


class HouseStep(NamedTuple):
    """A node. The final hands come last, in their order."""

    label: str
    is_final: bool
    chance: Fraction
    #: By the place of a later step: the cards that lead to it, and the chance of going that way.
    onward: Mapping[int, tuple[tuple[Card, ...], Fraction]]


class Played(NamedTuple):
    """The house's play from one set of cards."""

    cards: Seats
    start: int
    flow: Flow
    #: How often those cards show, beside the other starts'.
    weight: Fraction


def steps_of(
    game: Game, table: StateTable, finals: Mapping[int, FinalName], starts: Sequence[Played]
) -> tuple[HouseStep, ...]:
    def node(state: int) -> Node:
        """A card that is dealt face down changes nothing yet."""
        if isinstance(table.states[state], DealDownState):
            return node(table.states[state].next[0])
        return finals[state].name if state in finals else state

    reached, drawn = defaultdict[Node, Fraction](Fraction), defaultdict[tuple[int, int], Fraction](Fraction)
    total = sum(each.weight for each in starts)
    for each in starts:
        for state, chance in each.flow.reached.items():
            if not isinstance(table.states[state], DealDownState):
                reached[node(state)] += chance * each.weight / total
        for edge, chance in each.flow.drawn.items():
            drawn[edge] += chance * each.weight / total

    playing = sorted((state for state in reached if isinstance(state, int)), reverse=True)
    in_order = sorted(finals.values(), key=lambda final: final.order)
    ends = [name for name in dict.fromkeys(final.name for final in in_order) if name in reached]
    places = {each: place for place, each in enumerate([*playing, *ends])}
    # One way to each state gives it its name.
    held, steps = {node(each.start): each.cards for each in reversed(starts)}, []
    for state in playing:
        draw, onward = table.states[state], dict[int, tuple[tuple[Card, ...], Fraction]]()
        assert isinstance(draw, DealState)
        for pool in (pool for pool in range(len(table.pools.members)) if (state, pool) in drawn):
            card, following = card_of_pool(table, pool), node(draw.next[table.pools.members[pool][0]])
            cards, chance = onward.get(places[following], ((), Fraction(0)))
            onward[places[following]] = (*cards, card), chance + drawn[state, pool]
            held.setdefault(following, {**held[state], draw.seat: (*held[state].get(draw.seat, ()), card)})
        label = conventions_of(game).house_holding(held[state]) or _listed(held[state])
        steps.append(HouseStep(label, False, reached[state], onward))
    return (*steps, *(HouseStep(name, True, reached[name], {}) for name in ends))


def _listed(cards: Seats) -> str:
    return "; ".join(f"{seat} {format_cards(held)}" for seat, held in cards.items()) or "start"


def as_graph(steps: Sequence[HouseStep], *, exact: bool) -> "networkx.DiGraph":
    import networkx

    graph, number = networkx.DiGraph(), Fraction if exact else float
    for place, step in enumerate(steps):
        graph.add_node(place, label=step.label, final=step.is_final, chance=number(step.chance))
    for place, step in enumerate(steps):
        for following, (cards, chance) in step.onward.items():
            graph.add_edge(place, following, label=format_cards(cards), chance=number(chance))
    return graph
