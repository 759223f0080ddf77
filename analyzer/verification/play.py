"""How well a log's hands were played."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from analyzer.engines import engine_for
from analyzer.engines.cells import Cells
from analyzer.engines.shoe.arithmetic import Arithmetic
from analyzer.engines.shoe.dealing.transition_table import Rulebook
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.kernels.arrays import CHOOSE, FREE, LAYER_SHIFT
from analyzer.engines.shoe.kernels.exceptions import NO_LAYER
from analyzer.engines.shoe.layers import Layer
from analyzer.engines.shoe.replay.kernels.regrets import WITHOUT_LAYER, Regrets
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.states import Holdings, TerminalState
from analyzer.rules.roles import DECLINE
from analyzer.rules.steps import Situation
from analyzer.strategies.symbols import NO, YES, Symbols
from analyzer.support.arrays import Choices, Counts, Floats, Integers
from analyzer.verification.findings import PoorPlay


def _chances_of_none(arithmetic: Arithmetic, holdings: Holdings, removed: Counts) -> Floats:
    """As the weigher's `chance_of_none`, in floats, for each column of `removed`."""
    step = 0 if arithmetic.infinite else 1
    left, chances = arithmetic.counts[:, None] - step * removed.astype(np.int64), np.ones(removed.shape[1])
    for holding in holdings:
        each = (
            (left[pool] - step * holding[:place].count(pool)) / np.maximum(left.sum(axis=0) - step * place, 1)
            for place, pool in enumerate(holding)
        )
        chances -= np.prod(list(each), axis=0)
    return chances


class _Slip(NamedTuple):
    """An action that is not perfect play."""

    layer: int
    node: int
    action: int
    times: int


class Play:
    """`optimal` is perfect play, with every node valued. Arrays here are flat, by node and then action."""

    def __init__(self, book: Rulebook, optimal: Evaluation) -> None:
        self._book, self._optimal, self.graph = book, optimal, optimal.graph
        self._width = book.machine.action.shape[1]
        self.taken: Integers = np.zeros(len(self.graph.nodes.state) * self._width, np.int64)
        #: Those of them that split hands made, where these have layers: by layer, node and action, as one number.
        self._in_layers = Counter[int]()
        #: How many of each row's choices the replay is to list.
        self.kept_choices = 0

    def add_split_hands(self, choices: Integers) -> None:
        self._in_layers.update(
            dict(zip(*(each.tolist() for each in np.unique(choices, return_counts=True)), strict=True))
        )

    @cached_property
    def regrets(self) -> Regrets:
        """What each action gives up against the best, given all that the player knows."""
        graph, nodes, arithmetic = self.graph, self.graph.nodes, self._optimal.arithmetic
        regrets = np.zeros((len(nodes.state), self._width))
        for state in nodes.order[nodes.operation[nodes.order] == CHOOSE].tolist():
            span, width = graph.nodes_of(state), nodes.width[state]
            judges = nodes.edges[nodes.judge_start[state] :][: len(span) * width].reshape(-1, width)
            multisets, values = nodes.multiset[span.start : span.stop], self._optimal.values[judges]
            masses = self._optimal.weights[multisets]
            if excluded := self._excluded.get(state):
                masses = masses * _chances_of_none(arithmetic, excluded, nodes.multisets[:, multisets])
            gaps = (values.max(axis=1, keepdims=True) - values) / np.where(masses > 0, masses, np.inf)[:, None]
            regrets[span.start : span.stop, :width] = np.where(gaps > 1e-12, gaps, 0)
        regrets[~self._optimal.possible] = 0
        return Regrets(self._optimal.play, regrets.ravel(), self._width)

    @cached_property
    def _excluded(self) -> dict[int, Holdings]:
        """By state below a peek: what the face-down cards are known not to be."""
        excluded: dict[int, Holdings] = {}
        pending = [Cursor.start(self.graph.table)]
        seen = set(pending)
        while pending:
            cursor = pending.pop()
            if ruled_out := cursor.ruled_out:
                excluded[cursor.state] = ruled_out
            for transition in cursor.transitions():
                following = transition.to.alone()
                if following not in seen and not isinstance(following.now, TerminalState):
                    seen.add(following)
                    pending.append(following)
        return excluded

    @property
    def perfect(self) -> bool:
        return not self._slips()

    def _slips(self) -> list[_Slip]:
        """Plays that an index calls for have been taken out of `taken`, but not out of their layers."""
        slips, unsplit, regrets = [], self.taken.copy(), self.regrets.unsplit
        choices_in = cache(self._optimal.play.in_layer)
        for number, made in sorted(self._in_layers.items()):
            layer, choice = number >> LAYER_SHIFT, number & WITHOUT_LAYER
            (node, action), times = divmod(choice, self._width), min(made, int(unsplit[choice]))
            unsplit[choice] -= times
            if times and regrets[choice] != regrets[choice - action + int(choices_in(layer)[node])]:
                slips.append(_Slip(layer, node, action, times))
        poor = np.flatnonzero(unsplit * regrets).tolist()
        return slips + [_Slip(NO_LAYER, each // self._width, each % self._width, int(unsplit[each])) for each in poor]

    def strategy(self) -> Choices | None:
        """An action for each state, if the log always plays a state the same way."""
        nodes, actions = np.divmod(np.flatnonzero(self.taken), self._width)
        states, strategy = self.graph.nodes.state[nodes], np.full(len(self.graph.table.states), FREE, np.int8)
        strategy[states] = actions
        return strategy if (strategy[states] == actions)[nodes > 0].all() else None

    def mistakes(self, rounds: int) -> tuple[PoorPlay, ...]:
        graph, arithmetic = self.graph, self._optimal.arithmetic._replace(exact=True)
        if not (slips := self._slips()):
            return ()
        exact = Evaluation(self._optimal.model, arithmetic, np.full(len(graph.table.states), FREE, np.int8))
        choices_in = cache(exact.play.in_layer)
        pairs = [
            [(int(child), layer) for child in graph.children(node, judges=not layer)[[choices_in(layer)[node], action]]]
            for layer, node, action, _ in slips
        ]
        sources = sorted({source for pair in pairs for source in pair})
        numerators, denominator = exact.exact_gains_in_layers(sources)
        gains = dict(zip(sources, numerators, strict=True))
        symbols = Symbols(self._book.game, Cells(engine_for(self._book.game, self._book.bet.name, graph.split_method)))
        counts, costs = defaultdict[tuple[Situation, str, str], int](int), defaultdict[object, Fraction](Fraction)
        for (layer, node, action, times), (best, played) in zip(slips, pairs, strict=True):
            if gains[best] <= gains[played]:
                continue
            decision = graph.table.decision(graph.nodes.state[node])
            cell, best_move = decision.situation, decision.moves[choices_in(layer)[node]]
            key = (cell, self._symbol(symbols, cell, decision.moves[action]), self._symbol(symbols, cell, best_move))
            counts[key] += times
            costs[key] += (
                times
                * Fraction(gains[best] - gains[played], denominator)
                / self._reach_probability(arithmetic, node, layer)
            )
        found = (PoorPlay(*key, count, costs[key] / rounds) for key, count in counts.items())
        return tuple(sorted(found, key=lambda each: (-each.cost, each.situation)))

    def _reach_probability(self, arithmetic: Arithmetic, node: int, layer: int) -> Fraction:
        """The node's weight together with what a peek showed: in a layer, over its shoes."""
        excluded, removed = self._excluded.get(int(self.graph.nodes.state[node]), ()), self.graph.cards_removed(node)
        pool, weights = (0, [1]) if layer == NO_LAYER else (Layer.numbered(layer).pool, Layer.numbered(layer).weights)
        shoes = (
            (int(weight), removed + more * (np.arange(len(removed)) == pool)) for more, weight in enumerate(weights)
        )
        possible = ((times * arithmetic.weight(cards), cards) for times, cards in shoes)
        return sum(
            (weight * arithmetic.chance_of_none(excluded, cards) for weight, cards in possible if weight), Fraction(0)
        )

    def _symbol(self, symbols: Symbols, cell: Situation, move: str) -> str:
        if symbols.is_yes_or_no(cell):
            return NO if move == DECLINE else YES
        return move if move == DECLINE or self._book.conventions.symbol([move]) else symbols.write(cell, (move,))
