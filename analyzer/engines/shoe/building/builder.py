"""Building a bet's graph."""

from functools import partial, reduce
from operator import or_
from typing import assert_never

import numpy as np

from analyzer.engines.shoe.building.batches import batches_of
from analyzer.engines.shoe.building.dealer_polynomials import lay_out_polynomials
from analyzer.engines.shoe.building.house import HouseCompiler
from analyzer.engines.shoe.building.links import Link, Links, LinkTable
from analyzer.engines.shoe.building.multisets import spread_multisets
from analyzer.engines.shoe.building.suits_seen import with_suits_seen
from analyzer.engines.shoe.graph import Graph, JointHouse, SplitLayers, weights_of_edges
from analyzer.engines.shoe.kernels.arrays import (
    CHOOSE,
    END,
    NULL,
    SPLIT,
    SUM,
    Batches,
    DealerPolynomials,
    HouseDraws,
    Nodes,
)
from analyzer.engines.shoe.states.states import (
    NO_PLAY,
    VOID,
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    State,
    StateTable,
    TerminalState,
)
from analyzer.engines.splits import SplitMethod
from analyzer.support.arrays import Flags, Floats, Indices
from analyzer.support.errors import GameError


def build_graph(table: StateTable, split_method: SplitMethod) -> Graph:
    return _Builder(table, split_method).graph()


def _operation(state: State) -> int:
    match state:
        case DealState() | DealDownState() | PeekState() | HandsState():
            return SUM
        case ChooseState():
            return CHOOSE
        case SplitState():
            return SPLIT
        case TerminalState() | OutcomeState():
            return END
        case _:
            assert_never(state)


class _Builder:
    def __init__(self, table: StateTable, split_method: SplitMethod) -> None:
        self.table, self.links = table, Links(table, split_method)
        self.found = spread_multisets(self.links)
        self.digits = self.found.digits
        self.states = {number: table.states[number] for number in self.links.needs}
        self.splits = {number: state for number, state in self.states.items() if isinstance(state, SplitState)}
        self.compiler = HouseCompiler(table)
        self.polynomials = self.compiler.polynomials_of(
            number for number, state in self.states.items() if isinstance(state, TerminalState)
        )
        # Those that are always needed come first, so that the others can be left off the end.
        self.needed = self.links.without_wagers()
        self.endings = sorted(
            self.polynomials, key=lambda number: (number not in self.needed, self.polynomials[number][0])
        )
        others = self.states.keys() - self.polynomials.keys()
        self.order = sorted(others, key=lambda number: (number in table.pools.suited, number))
        self.layout = self.endings + self.order
        self._houses: dict[frozenset[int], JointHouse] = {}
        self._stops: dict[int, frozenset[int]] = {}
        self._number_nodes()

    def _number_nodes(self) -> None:
        """They were found in the order of their states, and are laid out in that of `layout`, after NULL."""
        states, keys = self.found.states_and_keys(self.found.nodes)
        self.size = np.bincount(states, minlength=len(self.table.states)).astype(np.int32)
        self.first = np.zeros_like(self.size)
        self.first[self.layout] = 1 + np.cumsum(self.size[self.layout]) - self.size[self.layout]
        found_first = np.cumsum(self.size) - self.size
        self.node_of_found = (np.arange(len(states)) + (self.first - found_first)[states]).astype(np.int32)
        #: By node: as `Found` writes it. Where no card matters, the root is the base and so is NULL itself.
        self.numbers = np.zeros(1 + self.size[self.layout].sum(), self.found.nodes.dtype)
        self.numbers[self.node_of_found] = self.found.nodes
        laid_out = np.zeros(len(self.numbers), self.digits.key_type)
        laid_out[self.node_of_found] = keys
        self.distinct_keys, self.multiset = np.unique(laid_out, return_inverse=True)

    def graph(self) -> Graph:
        self.compiler.polynomial(NO_PLAY, {NO_PLAY: VOID})  # A bet may have no ending but the base.
        groups = (number for number, state in self.states.items() if isinstance(state, HandsState | SplitState))
        joint_houses = {number: self._joint_house(number) for number in groups}
        batch_kind = int(np.argmax(self.digits.radices))
        batch_kinds = dict.fromkeys([batch_kind, *map(self.table.pair_pool, self.splits.values())])
        houses = lay_out_polynomials(self.compiler.polynomials, list(batch_kinds))
        nodes, suits_seen = self._nodes(int(houses.length.max())), None
        if self.table.root in self.table.pools.suited:
            nodes, suits_seen = with_suits_seen(nodes, self.links)
        without_wagers = nodes._replace(
            order=nodes.order[np.isin(nodes.order, list(self.needed))],
            endings=1 + int(nodes.size[list(self.needed.intersection(self.endings))].sum()),
        )
        class_pays = self._class_pays(houses.most_classes)
        batches, batches_without_wagers, wager_batches = self._batches(
            nodes, houses, class_pays, without_wagers.endings
        )
        return Graph(
            table=self.table,
            split_method=self.links.split_method,
            other_cards_seen=self.links.split_method.other_cards_seen,
            nodes=nodes,
            without_wagers=without_wagers,
            batches=batches,
            batches_without_wagers=batches_without_wagers,
            wager_batches=wager_batches,
            terms=self.compiler.polynomials,
            houses=houses,
            root=int(nodes.first[self.table.root]),
            base=self.links.base,
            class_pays=class_pays,
            joint_houses=joint_houses,
            hand_edges=self.links.hand_edges,
            suits_seen=suits_seen,
            layers=SplitLayers.of(
                self.table, nodes, self.links.hand_edges, self._feet_of_pairs(), self._above_splits()
            ),
            house_draws=self._house_draws(int(houses.length.max())),
        )

    def _house_draws(self, longest: int) -> HouseDraws:
        table = self.table

        def shown(number: int) -> int:
            return shown(state.next[0]) if isinstance(state := table.states[number], DealDownState) else number

        houses = {number: shown(table.ending(number).house) for number in (self.endings if self.splits else ())}
        draws = sorted(
            number for number in table.below(*houses.values()) if isinstance(table.states[number], DealState)
        )
        following = [[shown(table.states[number].next[kinds[0]]) for kinds in table.pools.members] for number in draws]
        rows = np.array(following, np.int32).reshape(len(draws), len(table.pools.members))
        return HouseDraws(self._by_state(houses), np.array(draws, np.int32), rows, longest)

    def _feet(self, kind: int) -> Indices:
        """By multiset: a number that is the same for those that differ only in this kind."""
        keys = self.distinct_keys
        feet = np.unique(keys - self.digits.copies(keys, kind) * self.digits.places[kind], return_inverse=True)[1]
        return feet.astype(np.int32)

    def _feet_of_pairs(self) -> Indices:
        kinds = set(map(self.table.pair_pool, self.splits.values()))
        feet = np.zeros((max(kinds, default=-1) + 1, len(self.distinct_keys)), np.int32)
        for kind in kinds:
            feet[kind] = self._feet(kind)
        return feet

    def _above_splits(self) -> Flags:
        above = set(self.splits)
        for number, links in reversed(self.links.needs.items() if above else ()):
            if any(link.state in above for link in links):
                above.add(number)
        return np.isin(np.arange(len(self.table.states)), list(above))

    def _by_state(self, values: dict[int, int]) -> Indices:
        array = np.zeros(len(self.table.states), np.int32)
        array[list(values)] = list(values.values())
        return array

    def _nodes(self, house_cards: int) -> Nodes:
        first, size = self.first, self.size
        children, edge_start = self._edges(self.links.children, start=0)
        judges, judge_start = self._edges(self.links.judges, start=len(children))
        split_weights, split_start = self._split_weights()
        multisets = self.digits.cards(self.distinct_keys)
        halves, half = self.digits.halved(self.distinct_keys)
        return Nodes(
            order=np.array(self.order, np.int32),
            operation=self._by_state({number: _operation(state) for number, state in self.states.items()}),
            first=first,
            size=size,
            width=self._by_state({number: len(links) for number, links in self.links.children.items()}),
            edge_start=edge_start,
            judge_start=np.where(np.isin(np.arange(len(size)), list(self.links.judges)), judge_start, edge_start),
            polynomial=self._by_state({number: polynomial for number, (polynomial, _) in self.polynomials.items()}),
            leads_to_split=np.array([self._leads_to_split(number) for number in range(len(size))]),
            split_kind=self._by_state({number: self.table.pair_pool(state) for number, state in self.splits.items()}),
            split_start=self._by_state(split_start),
            split_weights=split_weights,
            edges=np.concatenate([children, judges]),
            state=np.append(NO_PLAY, np.repeat(self.layout, size[self.layout])).astype(np.int32),
            multiset=self.multiset.astype(np.int32),
            multisets=multisets,
            halves=self.digits.cards(halves),
            parts=np.column_stack([*half, multisets.sum(axis=0)]).astype(np.int32),
            endings=1 + int(size[self.endings].sum()),
            depth=int(multisets.sum(axis=0).max()) + house_cards + split_weights.shape[1],
        )

    def _leads_to_split(self, number: int) -> bool:
        return any(link.state in self.splits for link in self.links.needs.get(number, ()))

    def _edges(self, links: dict[int, list[Link]], start: int) -> tuple[Indices, Indices]:
        """Where these links lead from every node; and by state, where its nodes' edges begin, counting from `start`."""
        table = LinkTable.of_states(links, len(self.size))
        children = self.found.children(table, self.numbers[1:])
        places = self.found.nodes.searchsorted(children).clip(max=len(self.found.nodes) - 1)
        edges = np.where(self.found.nodes[places] == children, self.node_of_found[places], NULL)
        counts, starts = (self.size * table.width)[self.layout], np.zeros_like(self.size)
        starts[self.layout] = start + np.cumsum(counts) - counts
        return edges.astype(np.int32), starts

    def _split_weights(self) -> tuple[Floats, dict[int, int]]:
        polynomials, start = list[Floats](), {}
        seen = self.links.split_method.other_cards_seen
        for number, state in self.splits.items():
            start[number] = len(polynomials)
            polynomials += list(weights_of_edges(self.links.hand_edges[number], state.most, seen))
        weights = np.zeros((len(polynomials), max(map(len, polynomials), default=1)))
        for row, polynomial in zip(weights, polynomials, strict=True):
            row[: len(polynomial)] = polynomial
        return weights, start

    def _batches(
        self, nodes: Nodes, houses: DealerPolynomials, class_pays: Indices, without_wagers: int
    ) -> tuple[Batches, Batches, Batches]:
        """Of every ending, of those before `without_wagers`, and of those that settle a side wager on its own."""
        feet, endings = self._feet(houses.batch_kind[0]), np.arange(1, nodes.endings)
        wagers = [state.wager for state in self.states.values() if isinstance(state, ChooseState) and state.wager]
        of = partial(batches_of, nodes, houses, foot_of_multiset=feet, tells=class_pays != class_pays[:, :1])
        every = of(endings)
        needed = every if without_wagers == nodes.endings else of(endings[: without_wagers - 1])
        return every, needed, of(endings[np.isin(nodes.state[endings], wagers)])

    def _class_pays(self, most_classes: int) -> Indices:
        class_pays = np.full((len(self.table.states), most_classes), VOID, np.int32)
        for number, (_, pays) in self.polynomials.items():
            class_pays[number, : len(pays)] = pays
        return class_pays

    def _joint_house(self, number: int) -> JointHouse:
        below = reduce(or_, map(self._stops_below, self.table.states[number].next))
        if below not in self._houses:
            if any(not isinstance(self.table.states[child], TerminalState) for child in below):
                raise GameError("One of several hands cannot itself be split, multiplied or peeked at.")
            self._houses[below] = self._compile_house(sorted(below))
        return self._houses[below]

    def _stops_below(self, number: int) -> frozenset[int]:
        """The endings that a state leads to; and the forks, splits and peeks, which should not be there."""
        state = self.table.states[number]
        if isinstance(state, TerminalState | HandsState | SplitState | PeekState):
            return frozenset([number])
        if number not in self._stops:
            self._stops[number] = frozenset().union(*map(self._stops_below, state.next))
        return self._stops[number]

    def _compile_house(self, numbers: list[int]) -> JointHouse:
        endings = {number: self.table.ending(number) for number in numbers}
        playing = [ending for ending in endings.values() if len(ending.settlements) > 1]
        if len({ending.house for ending in playing}) > 1:
            raise GameError("Hands that are played together must all meet the same house.")
        leader = playing[0] if playing else max(endings.values(), key=lambda ending: len(ending.pays))
        # An ending that does not wait for the house pays the same whatever the house does.
        paid = [(dict(ending.pays), max(ending.settlements, default=VOID)) for ending in endings.values()]
        results = {
            outcome: tuple([VOID if pay == VOID else pays.get(outcome, fixed) for pays, fixed in paid])
            for outcome, pay in leader.pays
        }
        polynomial, classes = self.compiler.polynomial(leader.house, results)
        return JointHouse(polynomial, dict(zip(endings, map(list, zip(*classes, strict=True)), strict=True)))
