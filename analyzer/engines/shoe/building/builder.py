"""Building a bet's graph from its state table: numbering the nodes, and filling in the arrays that describe them.

`kernels/arrays.py` says what each array holds.
"""

from functools import partial, reduce
from operator import or_
from typing import assert_never

import numpy as np

from analyzer.engines.shoe.building.batches import batches_of
from analyzer.engines.shoe.building.dealer_polynomials import PolynomialCompiler
from analyzer.engines.shoe.building.links import ASIDE, CHILD, JUDGE, Links
from analyzer.engines.shoe.building.multisets import find_nodes
from analyzer.engines.shoe.building.polynomial_layout import lay_out_polynomials
from analyzer.engines.shoe.building.suits_seen import with_suits_seen
from analyzer.engines.shoe.graph import Graph, SharedPolynomial, SplitLayers, coefficients_of_edges
from analyzer.engines.shoe.kernels.arrays import (
    CHOOSE,
    END,
    NULL,
    SPLIT,
    SUM,
    Batches,
    DealerDraws,
    DealerPolynomials,
    Nodes,
)
from analyzer.engines.shoe.states.table import (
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
from analyzer.support.arrays import Flags, Floats, Indices, ranges, ranked, starts_of_runs
from analyzer.support.errors import GameError


def build_graph(table: StateTable, split_method: SplitMethod) -> Graph:
    """The method matters because it decides which of a pair's cards the nodes of a split hand count as removed."""
    return _Builder(table, split_method).graph()


def _operation(state: State) -> int:
    """What the backward pass does with the values of a node's children."""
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
    """Its constructor finds and numbers the nodes. `graph` then makes each of the graph's arrays from those."""

    def __init__(self, table: StateTable, split_method: SplitMethod) -> None:
        self.table, self.links = table, Links(table, split_method)
        self.found = find_nodes(self.links)
        self.digits = self.found.digits
        #: The states that have nodes.
        self.states = {number: table.states[number] for number in self.links.children}
        self.splits = {number: state for number, state in self.states.items() if isinstance(state, SplitState)}
        self.compiler = PolynomialCompiler(table)
        #: By terminal state: its dealer polynomial, and the settlement of each class.
        self.polynomials = self.compiler.polynomials_of(
            number for number, state in self.states.items() if isinstance(state, TerminalState)
        )
        #: The states that are needed when every side wager is declined.
        self.needed = self.links.without_wagers()
        # Terminal states that only an accepted side wager leads to come last, so that they can be left off the end.
        self.terminals = sorted(
            self.polynomials, key=lambda number: (number not in self.needed, self.polynomials[number][0])
        )
        others = self.states.keys() - self.polynomials.keys()
        self.order = sorted(others, key=lambda number: (number in table.pools.suited, number))
        #: The states in the order of their nodes: the terminal ones, then the others, with the suited ones last.
        self.layout = self.terminals + self.order
        self._shared_polynomials: dict[frozenset[int], SharedPolynomial] = {}
        self._stops: dict[int, frozenset[int]] = {}
        self._number_nodes()

    def _number_nodes(self) -> None:
        """Number the nodes in the order of `layout`, after NULL. A root that pays the base settlement is NULL."""
        found, sizes = self.found, self.found.size[self.layout]
        #: By state: how many nodes it has, and the first of them.
        self.size, self.first = found.size.astype(np.int32), np.zeros(len(found.size), np.int32)
        self.first[self.layout] = 1 + starts_of_runs(sizes)
        in_order = ranges(sizes, found.first[self.layout])
        #: By node as it was found: its number.
        self.node_of_found = np.full(len(found.keys), NULL, np.int32)
        self.node_of_found[in_order] = np.arange(1, 1 + len(in_order))
        #: The key of each different multiset, and by node the index of its own among those.
        self.distinct_keys, self.multiset = ranked(np.insert(found.keys[in_order], NULL, 0))

    def graph(self) -> Graph:
        self.compiler.polynomial(NO_PLAY, {NO_PLAY: VOID})  # A bet that always pays the base needs one too.
        groups = (number for number, state in self.states.items() if isinstance(state, HandsState | SplitState))
        shared_polynomials = {number: self._shared_polynomial(number) for number in groups}
        # The kind that a line can hold most of makes the longest series. A split's series vary its pair card.
        varied_kind = int(np.argmax(self.digits.radices))
        varied_kinds = dict.fromkeys([varied_kind, *map(self.table.pair_pool, self.splits.values())])
        dealer = lay_out_polynomials(self.compiler.polynomials, list(varied_kinds))
        dealer_cards = int(dealer.length.max())
        nodes, suits_seen = self._nodes(dealer_cards), None
        if self.table.root in self.table.pools.suited:
            nodes, suits_seen = with_suits_seen(nodes, self.links)
        without_wagers = nodes._replace(
            order=nodes.order[np.isin(nodes.order, list(self.needed))],
            terminals=1 + int(nodes.size[list(self.needed.intersection(self.terminals))].sum()),
        )
        class_pays = self._class_pays(dealer.most_classes)
        batches, batches_without_wagers, wager_batches = self._batches(
            nodes, dealer, class_pays, without_wagers.terminals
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
            polynomials=dealer,
            root=int(nodes.first[self.table.root]),
            base=self.links.base,
            class_pays=class_pays,
            shared_polynomials=shared_polynomials,
            hand_edges=self.links.hand_edges,
            suits_seen=suits_seen,
            layers=SplitLayers.of(
                self.table, nodes, self.links.hand_edges, self._series_of_pairs(), self._above_splits()
            ),
            dealer_draws=self._dealer_draws(dealer_cards),
        )

    def _dealer_draws(self, longest: int) -> DealerDraws:
        """The house's play card by card. Only the bounds on split hands read it, so it is empty if none splits."""
        table, shown = self.table, self.table.past_face_down
        starts = {
            number: shown(table.terminal_state(number).house) for number in (self.terminals if self.splits else ())
        }
        playing = sorted(table.below(*starts.values()))
        draws = {number: state for number in playing if isinstance(state := table.states[number], DealState)}
        following = [list(map(shown, table.next_by_pool(state))) for state in draws.values()]
        rows = np.array(following, np.int32).reshape(len(draws), len(table.pools.members))
        return DealerDraws(self._by_state(starts), np.array(list(draws), np.int32), rows, longest)

    def _series(self, kind: int) -> Indices:
        """By multiset: a number for its series, which is the same for multisets that differ only in this kind."""
        keys = self.distinct_keys
        other_cards = keys - self.digits.copies(keys, kind) * self.digits.places[kind]
        return ranked(other_cards)[1].astype(np.int32)

    def _series_of_pairs(self) -> Indices:
        """By pool: the multisets' series when that pool is varied. Only the rows of pools that are split are set."""
        kinds = set(map(self.table.pair_pool, self.splits.values()))
        series = np.zeros((max(kinds, default=-1) + 1, len(self.distinct_keys)), np.int32)
        for kind in kinds:
            series[kind] = self._series(kind)
        return series

    def _above_splits(self) -> Flags:
        """By state: whether it is a split or needs the value of one."""
        above = set(self.splits)
        for number, following in reversed(self.links.needed_states.items()):
            if not above.isdisjoint(following):
                above.add(number)
        return np.isin(np.arange(len(self.table.states)), list(above))

    def _by_state(self, values: dict[int, int]) -> Indices:
        """These values as an array by state, with 0 for the states that have none."""
        array = np.zeros(len(self.table.states), np.int32)
        array[list(values)] = list(values.values())
        return array

    def _nodes(self, dealer_cards: int) -> Nodes:
        """The pooled graph. `dealer_cards` is the most that any term of a dealer polynomial holds."""
        first, size = self.first, self.size
        states, links = np.arange(len(size)), self.found.links
        width = self._by_state({number: len(children) for number, children in self.links.children.items()})
        edges, edge_start, judge_start = self._edges(width, has_judges=np.isin(states, list(self.links.judges)))
        split_coefficients, split_start = self._split_coefficients()
        multisets = self.digits.cards(self.distinct_keys)
        halves, half = self.digits.halved(self.distinct_keys)
        return Nodes(
            order=np.array(self.order, np.int32),
            operation=self._by_state({number: _operation(state) for number, state in self.states.items()}),
            first=first,
            size=size,
            width=width,
            edge_start=edge_start,
            judge_start=judge_start,
            polynomial=self._by_state({number: polynomial for number, (polynomial, _) in self.polynomials.items()}),
            leads_to_split=np.isin(states, links.parent[self.links.split_kinds[links.child] >= 0]),
            split_kind=self._by_state({number: self.table.pair_pool(state) for number, state in self.splits.items()}),
            split_start=self._by_state(split_start),
            split_coefficients=split_coefficients,
            edges=edges,
            state=np.append(NO_PLAY, np.repeat(self.layout, size[self.layout])).astype(np.int32),
            multiset=self.multiset.astype(np.int32),
            multisets=multisets,
            halves=self.digits.cards(halves),
            parts=np.column_stack([*half, multisets.sum(axis=0)]).astype(np.int32),
            terminals=1 + int(size[self.terminals].sum()),
            depth=int(multisets.sum(axis=0).max()) + dealer_cards + split_coefficients.shape[1],
        )

    def _edges(self, width: Indices, has_judges: Flags) -> tuple[Indices, Indices, Indices]:
        """The children of every node in turn, and then their judges; and by state, where each of those two begins.

        A link to a state that has no nodes leads to NULL.
        """
        links, counts = self.found.links, self.size * width
        by_role = np.stack([counts, counts * has_judges])[:, self.layout]
        starts = np.zeros((ASIDE + 1, len(counts)), np.int32)
        starts[:ASIDE, self.layout] = starts_of_runs(by_role.ravel()).reshape(by_role.shape)
        # Links that lead aside are no edges. They are all written to one spare place, past the end.
        is_edge, spare, sizes = links.role != ASIDE, by_role.sum(), self.size[links.parent]
        first = np.where(is_edge, starts[links.role, links.parent] + links.place, spare)
        edges = np.full(spare + 1, NULL, np.int32)
        places = first.repeat(sizes) + ranges(sizes) * (width[links.parent] * is_edge).repeat(sizes)
        edges[places] = self.node_of_found[self.found.targets]
        return edges[:spare], starts[CHILD], np.where(has_judges, starts[JUDGE], starts[CHILD])

    def _split_coefficients(self) -> tuple[Floats, dict[int, int]]:
        """A row of `coefficients_of_edges` for each edge of every split; and by state that splits, its first row."""
        rows, start = list[Floats](), {}
        seen = self.links.split_method.other_cards_seen
        for number, state in self.splits.items():
            start[number] = len(rows)
            rows += list(coefficients_of_edges(self.links.hand_edges[number], state.most, seen))
        coefficients = np.zeros((len(rows), max(map(len, rows), default=1)))
        for padded, row in zip(coefficients, rows, strict=True):
            padded[: len(row)] = row
        return coefficients, start

    def _batches(
        self, nodes: Nodes, dealer: DealerPolynomials, class_pays: Indices, without_wagers: int
    ) -> tuple[Batches, Batches, Batches]:
        """The batches of every terminal node, of those numbered below `without_wagers`, and of side wagers alone."""
        series, terminals = self._series(dealer.varied_kind[0]), np.arange(1, nodes.terminals)
        wagers = [state.wager for state in self.states.values() if isinstance(state, ChooseState) and state.wager]
        of = partial(batches_of, nodes, dealer, series_of_multiset=series, tells_apart=class_pays != class_pays[:, :1])
        every = of(terminals)
        needed = every if without_wagers == nodes.terminals else of(terminals[: without_wagers - 1])
        return every, needed, of(terminals[np.isin(nodes.state[terminals], wagers)])

    def _class_pays(self, most_classes: int) -> Indices:
        """By terminal state and class of its dealer polynomial: the settlement."""
        class_pays = np.full((len(self.table.states), most_classes), VOID, np.int32)
        for number, (_, pays) in self.polynomials.items():
            class_pays[number, : len(pays)] = pays
        return class_pays

    def _shared_polynomial(self, number: int) -> SharedPolynomial:
        """The dealer polynomial that serves all the hands of a `SplitState` or a `HandsState`."""
        below = reduce(or_, map(self._stops_below, self.table.states[number].next))
        if below not in self._shared_polynomials:
            if any(not isinstance(self.table.states[child], TerminalState) for child in below):
                raise GameError("One of several hands cannot itself be split, multiplied or peeked at.")
            self._shared_polynomials[below] = self._compile_shared(sorted(below))
        return self._shared_polynomials[below]

    def _stops_below(self, number: int) -> frozenset[int]:
        """The terminal states that one of several hands can come to. It also stops at what such a hand may not do."""
        if number not in self._stops:
            state = self.table.states[number]
            stops = isinstance(state, TerminalState | HandsState | SplitState | PeekState)
            self._stops[number] = frozenset([number] if stops else set().union(*map(self._stops_below, {*state.next})))
        return self._stops[number]

    def _compile_shared(self, numbers: list[int]) -> SharedPolynomial:
        """A dealer polynomial whose classes tell apart all that any of these terminal states does."""
        terminals = {number: self.table.terminal_state(number) for number in numbers}
        playing = [terminal for terminal in terminals.values() if len(terminal.settlements) > 1]
        if len({terminal.house for terminal in playing}) > 1:
            raise GameError("Hands that are played together must all meet the same house.")
        # The house plays as it does for this hand. If it plays for none, it may still have a peek to confirm.
        leader = playing[0] if playing else max(terminals.values(), key=lambda terminal: len(terminal.pays))
        # A hand that does not wait for the house pays the same whatever the house does.
        paid = [(dict(terminal.pays), max(terminal.settlements, default=VOID)) for terminal in terminals.values()]
        results = {
            outcome: tuple([VOID if pay == VOID else pays.get(outcome, fixed) for pays, fixed in paid])
            for outcome, pay in leader.pays
        }
        polynomial, classes = self.compiler.polynomial(leader.house, results)
        return SharedPolynomial(polynomial, dict(zip(terminals, map(list, zip(*classes, strict=True)), strict=True)))
