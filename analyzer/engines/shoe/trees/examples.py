"""Hands to practise on: the commonest in each cell of a chart, or random deals where the player has no decisions."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.notation import Seats
from analyzer.cards.shoe import Shoe
from analyzer.engines.cells import Cells
from analyzer.engines.shoe.charts.gains import STRAY
from analyzer.engines.shoe.charts.routes import Routes
from analyzer.engines.shoe.engine import ShoeEngine
from analyzer.engines.shoe.exhaustion.cards_left import check_every_action
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.cursor import Trail
from analyzer.engines.shoe.states.table import DealState, OutcomeState
from analyzer.engines.shoe.trees.builder import TreeBuilder, TreePosition
from analyzer.engines.trees import OFF_CHART_FREQUENCY, START, Branch, Choice, ExampleHand, SampleDeal
from analyzer.rules.roles import DECLINE, PLAYER, ActionRole
from analyzer.rules.steps import Situation
from analyzer.support.arrays import Floats, Indices, Integers

_HANDS_IN_A_CELL = 2


class _Hand(NamedTuple):
    """A set of cards at a decision: one node that has them, and how often a round comes to any that does."""

    node: int
    frequency: float


def example_hands(
    engine: ShoeEngine, played: Evaluation, optimal: Evaluation, wanted: Sequence[Situation], is_brief: bool
) -> list[ExampleHand]:
    """As `Trees.example_hands`."""
    check_every_action(played)
    check_every_action(optimal)
    in_floats, cells, split = optimal.in_floats(), Cells(engine), engine.roles.action(ActionRole.SPLIT)
    routes, builder = Routes(in_floats, played.choices), TreeBuilder(engine.game, in_floats)
    hands = dict(_commonest(cells, wanted, played, routes))
    if only_after_pairs := [cell for cell in wanted if not hands[cell]]:
        routes.go_past_splits()
        hands |= _commonest(cells, only_after_pairs, played, routes)

    examples = []
    for cell, (node, frequency) in ((cell, hand) for cell, in_cell in hands.items() for hand in in_cell):
        place = TreePosition(in_floats, routes.to(node))
        decision = place.cursor.table.choose_state(place.state)
        example = ExampleHand(
            cell=cell,
            cards=place.trail.cards,
            story=_story(routes.along(node)),
            frequency=frequency,
            peeked=place.cursor.peeked.sought if place.cursor.peeked else "",
            choices=_one_for_each_move(_choices(builder, place, played, node, is_brief)),
            offered=decision.actions[1] if decision.offer and decision.wager is None else "",
            decision=place.state,
            is_split_hand=cell in only_after_pairs and split in place.trail.actions,
            is_side_wager=decision.wager is not None,
            is_only_hand=len(hands[cell]) == 1,
        )
        examples.append(example)
    return examples


def _commonest(
    cells: Cells, wanted: Iterable[Situation], played: Evaluation, routes: Routes
) -> Iterator[tuple[Situation, list[_Hand]]]:
    """Each wanted cell with the hands to show for it, among those that `routes` reaches."""
    graph, nodes, in_floats = played.graph, played.graph.nodes, played.in_floats()
    # Hands that the chart never comes to get a tiny frequency, so that their cells have examples too.
    paths = np.maximum(played.paths_from_root(STRAY), STRAY**4)
    frequencies = np.where((routes.parent >= 0) & played.possible, paths * played.weights[nodes.multiset], 0.0)
    # A decision that follows another at once is part of that one's choices. After an offer it stands alone.
    sequels = {sequel for each in cells.decisions.values() if not each.is_offer for sequel in each.sequels.values()}

    def passes_peek(hand: _Hand) -> bool:
        return TreePosition(in_floats, routes.to(hand.node)).reach_at(hand.node) > 0

    for cell in wanted:
        by_actions: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for state in (state for state in cells.keys[cell] if state not in sequels):
            by_actions[graph.table.choose_state(state).actions] += graph.nodes_of(state)
        hands = [_by_cards(np.array(some, np.int64), nodes.multiset, frequencies) for some in by_actions.values()]
        candidates = [list(islice(filter(passes_peek, some), _HANDS_IN_A_CELL)) for some in hands]
        # Each set of actions shows its commonest hand, so that a fallback or an offer is never crowded out.
        shown = _commonest_first(hand for some in candidates for hand in some[:1] if hand[1] > OFF_CHART_FREQUENCY)
        others = _commonest_first(hand for some in candidates for hand in some if hand not in shown)
        yield cell, shown + others[: max(_HANDS_IN_A_CELL - len(shown), 0)]


def _by_cards(nodes: Integers, multisets: Indices, frequencies: Floats) -> Iterator[_Hand]:
    """The hands that these nodes make up, commonest first. The other arguments are by node."""
    nodes = nodes[frequencies[nodes] > 0]
    _, first, hand = np.unique(multisets[nodes], return_index=True, return_inverse=True)
    totals = np.bincount(hand, frequencies[nodes])
    return (_Hand(int(nodes[first[at]]), float(totals[at])) for at in np.lexsort((first, -_rounded(totals))))


def _commonest_first(hands: Iterable[_Hand]) -> list[_Hand]:
    return sorted(hands, key=lambda hand: -_rounded(hand.frequency))


def _rounded(frequency: Any) -> Any:
    """To about nine digits, so that equal frequencies come in the same order on every processor."""
    digits, exponent = np.frexp(frequency)
    return np.ldexp(np.rint(digits * 2**30), exponent)


def _story(trails: Sequence[Trail]) -> tuple[tuple[str, tuple[Card, ...]], ...]:
    """An `ExampleHand.story`, from the trail at each step on the way to the hand."""
    story: list[tuple[str, tuple[Card, ...]]] = [("", trails[0].cards.get(PLAYER, ()))]
    for before, after in pairwise(trails):
        story += [(action, ()) for action in after.actions[len(before.actions) :]]
        action, cards = story[-1]
        story[-1] = action, cards + after.cards.get(PLAYER, ())[len(before.cards.get(PLAYER, ())) :]
    return tuple(story)


def _choices(
    builder: TreeBuilder, place: TreePosition, played: Evaluation, node: int, is_brief: bool
) -> Iterator[Choice]:
    """Every way to play the decision at `place`, whose node is `node`."""
    decision, reach_probability = place.cursor.table.choose_state(place.state), place.reach_at(node)

    def value_at(end: TreePosition) -> float:
        return float(place.evaluation.value(end.node, reach_probability))

    if decision.wager is not None:
        wager = place.at(decision.wager)
        tree = None if is_brief else builder.wager_tree(wager, "")
        yield Choice((DECLINE,), 0.0, actions=decision.actions[:1])
        yield Choice(decision.moves[1:], value_at(wager), tree, actions=decision.actions[1:])
        return
    for actions, moves, end in builder.choices(place):
        final_hands = () if is_brief else builder.final_hands(end)
        tree = None if is_brief or final_hands else builder.tree(Branch(START, "", "", 0), end, 1)
        yield Choice(moves, value_at(end), tree, final_hands, _takes(played, node, actions), actions)


def _takes(played: Evaluation, node: int, actions: tuple[str, ...]) -> bool:
    """Whether that play takes this run of actions, starting at `node`."""
    for action in actions:
        choice = played.choices[node]
        if played.graph.table.choose_state(played.graph.nodes.state[node]).actions[choice] != action:
            return False
        node = int(played.graph.children(node)[choice])
    return True


def _one_for_each_move(choices: Iterable[Choice]) -> tuple[Choice, ...]:
    """Two actions may be one move, as taking either card of a pair is. The chart's is kept, or else the first."""
    by_moves: dict[tuple[str, ...], Choice] = {}
    for choice in choices:
        if choice.moves not in by_moves or choice.charted:
            by_moves[choice.moves] = choice
    return tuple(by_moves.values())


def sample_deals(engine: ShoeEngine, shoe: Shoe, rounds: int) -> Iterator[SampleDeal]:
    rules, generator = engine.rulebook, random.Random(0)
    opening_cards, counts = dict(zip(rules.seats, rules.opening_cards, strict=True)), shoe.counts(rules.table.kinds)
    for _ in range(rounds):
        cards = _deal(Trail.start(rules.table), list(counts), generator, infinite=shoe.infinite)
        yield SampleDeal({seat: cards[seat][:size] for seat, size in opening_cards.items() if size}, cards)


def _deal(trail: Trail, counts: list[int], generator: random.Random, *, infinite: bool) -> Seats:
    """One round's cards, by seat. They are drawn from `counts`, which is by kind and is used up."""
    while not isinstance(state := trail.cursor.now, OutcomeState) and any(counts):
        edge = 0
        if isinstance(state, DealState):
            (edge,) = generator.choices(range(len(counts)), counts)
            counts[edge] -= 0 if infinite else 1
        trail = trail.follow(edge)
    return trail.cards
