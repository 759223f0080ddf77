"""How well a log's hands were played."""

from collections import defaultdict
from fractions import Fraction
from functools import cached_property

import numpy as np

from analyzer.rules.steps import Situation
from analyzer.simulation.machine import Rulebook
from analyzer.solver.evaluation import Evaluation
from analyzer.solver.kernels.arrays import CHOOSE, FREE, Choices, Counts, Floats, Integers
from analyzer.solver.weighing import Weigher
from analyzer.strategy.cells import Cells
from analyzer.strategy.symbols import NO, YES, Symbols
from analyzer.table.cursor import Cursor
from analyzer.table.states import DECLINE, Ending, Holdings
from analyzer.verification.findings import PoorPlay


def _chances_of_none(weigher: Weigher, holdings: Holdings, gone: Counts) -> Floats:
    """As the weigher's `chance_of_none`, in floats, for each column of `gone`."""
    step = 0 if weigher.infinite else 1
    left, chances = weigher.counts[:, None] - step * gone.astype(np.int64), np.ones(gone.shape[1])
    for holding in holdings:
        each = (
            (left[pool] - step * holding[:place].count(pool)) / np.maximum(left.sum(axis=0) - step * place, 1)
            for place, pool in enumerate(holding)
        )
        chances -= np.prod(list(each), axis=0)
    return chances


class Play:
    """`optimal` is perfect play, with every node valued. Arrays here are flat, by node and then action."""

    def __init__(self, book: Rulebook, optimal: Evaluation) -> None:
        self._book, self._optimal, self.graph = book, optimal, optimal.graph
        self._width = book.machine.action.shape[1]
        self.taken: Integers = np.zeros(len(self.graph.nodes.state) * self._width, np.int64)
        #: How many of each row's choices the replay is to list.
        self.kept_choices = 0

    @cached_property
    def regrets(self) -> Floats:
        """What each action gives up against the best, given all that the player knows."""
        graph, nodes, weigher = self.graph, self.graph.nodes, self._optimal.weigher
        regrets = np.zeros((len(nodes.state), self._width))
        for state in nodes.order[nodes.operation[nodes.order] == CHOOSE].tolist():
            span, width = graph.nodes_of(state), nodes.width[state]
            judges = nodes.edges[nodes.judge_start[state] :][: len(span) * width].reshape(-1, width)
            multisets, values = nodes.multiset[span.start : span.stop], self._optimal.values[judges]
            masses = self._optimal.weights[multisets]
            if excluded := self._excluded.get(state):
                masses = masses * _chances_of_none(weigher, excluded, nodes.multisets[:, multisets])
            gaps = (values.max(axis=1, keepdims=True) - values) / np.where(masses > 0, masses, np.inf)[:, None]
            regrets[span.start : span.stop, :width] = np.where(gaps > 1e-12, gaps, 0)
        regrets[~self._optimal.possible] = 0
        return regrets.ravel()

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
                if following not in seen and not isinstance(following.now, Ending):
                    seen.add(following)
                    pending.append(following)
        return excluded

    @property
    def perfect(self) -> bool:
        return not (self.taken * self.regrets).any()

    def strategy(self) -> Choices | None:
        """An action for each state, if the log always plays a state the same way."""
        nodes, actions = np.divmod(np.flatnonzero(self.taken), self._width)
        states, strategy = self.graph.nodes.state[nodes], np.full(len(self.graph.table.states), FREE, np.int8)
        strategy[states] = actions
        return strategy if (strategy[states] == actions)[nodes > 0].all() else None

    def mistakes(self, rounds: int) -> tuple[PoorPlay, ...]:
        graph, weigher = self.graph, self._optimal.weigher._replace(exact=True)
        slips = [divmod(int(place), self._width) for place in np.flatnonzero(self.taken * self.regrets)]
        if not slips:
            return ()
        exact = Evaluation(self._optimal.model, weigher, np.full(len(graph.table.states), FREE, np.int8))
        pairs = [graph.children(node, judges=True)[[exact.choices[node], action]].tolist() for node, action in slips]
        sources = sorted({node for pair in pairs for node in pair})
        numerators, denominator = exact.exact_gains(sources)
        gains = dict(zip(sources, numerators, strict=True))
        symbols = Symbols(self._book.game, Cells(graph))
        counts, costs = defaultdict[tuple[Situation, str, str], int](int), defaultdict[object, Fraction](Fraction)
        for (node, action), (best, played) in zip(slips, pairs, strict=True):
            state, gone = int(graph.nodes.state[node]), graph.cards_gone(node)
            decision, times = graph.table.decision(state), int(self.taken[node * self._width + action])
            mass = weigher.weight(gone) * weigher.chance_of_none(self._excluded.get(state, ()), gone)
            cell, best_move = decision.situation, decision.moves[exact.choices[node]]
            key = (cell, self._symbol(symbols, cell, decision.moves[action]), self._symbol(symbols, cell, best_move))
            counts[key] += times
            costs[key] += times * Fraction(gains[best] - gains[played], denominator) / mass
        found = (PoorPlay(*key, count, costs[key] / rounds) for key, count in counts.items())
        return tuple(sorted(found, key=lambda each: (-each.cost, each.situation)))

    def _symbol(self, symbols: Symbols, cell: Situation, move: str) -> str:
        if symbols.is_yes_or_no(cell):
            return NO if move == DECLINE else YES
        return move if move == DECLINE or self._book.conventions.symbol([move]) else symbols.write(cell, (move,))
