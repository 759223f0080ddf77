"""What some legal strategy could give. Results are held against that when nobody has said how they were played."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.dealing.transition_table import Rulebook
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.kernels.arrays import CHOOSE, FREE, SPLIT, SUM
from analyzer.engines.shoe.model import model_of, model_paying
from analyzer.rules.conventions import side_of
from analyzer.support.errors import argument
from analyzer.verification.cut_card import most_gain_of_indices
from analyzer.verification.findings import Check
from analyzer.verification.logs.layout import LogLayout
from analyzer.verification.statistics import THE_MEAN, Mean, TestedSum
from analyzer.verification.terms import SIDE_BITS, result_bits, terms_of


def ask_for_strategy() -> str:
    best = argument("strategy='best'", "--strategy best")
    return (
        "the results are not those of perfect play, and another strategy could give them (give the chart that was "
        f"played as {argument('strategy')}, or {best} if the play is meant to be perfect)"
    )


class AnyPlay:
    """Bounds that no strategy passes, though none need reach them.

    Without a `book`, the results are those of several bets, of which it is known only that perfect play is the best.
    """

    def __init__(self, book: Rulebook | None, shoe: Shoe, splits: str, *, is_fresh: bool) -> None:
        self._book, self._shoe, self._splits = book, shoe, splits
        #: Unless each round has a fresh shoe, play by a count can beat a fresh shoe's best.
        self._room = 0.0 if is_fresh else most_gain_of_indices(shoe)

    def unexplained(self, checks: Sequence[Check], mean: Mean | None, shares: Iterable[TestedSum]) -> list[Check]:
        """The failed checks that would fail under every strategy."""
        by_name = {share.name: share for share in shares if share.outcome is not None}

        def p_value(check: Check) -> float:
            if mean and check.name == THE_MEAN:
                return self._nearest_mean(mean).p_value
            return self._nearest_share(by_name[check.name]).p_value if check.name in by_name else check.p_value

        return [check for check in checks if check.failed and p_value(check) < check.level]

    def _nearest_mean(self, mean: Mean) -> Mean:
        worst = -math.inf
        if self._book and mean.observed < mean.expected:
            losses = -self._book.machine.nets
            worst = -self._most(losses, after_a_split=max(losses.max(), 0) * self._book.machine.most.max())
        return mean._replace(expected=min(max(mean.observed, worst - self._room), mean.expected + self._room))

    def _nearest_share(self, share: TestedSum) -> TestedSum:
        chance = share.observed / share.draws
        if self._book:
            may_show, may_not = self._showing(self._book, share.outcome)
            if share.observed > share.expected:
                chance = min(chance, self._most(may_show, after_a_split=1) + self._room)
            else:
                chance = max(chance, 1 - self._most(may_not, after_a_split=1) - self._room)
        variance = share.step * share.draws * chance * (1 - chance)
        return share._replace(expected=share.draws * chance, variance=variance)

    @staticmethod
    def _showing(book: Rulebook, outcome: object) -> tuple[np.ndarray, np.ndarray]:
        """By settlement: whether a log may show it as this net or winner, and whether as another."""
        if not isinstance(outcome, str):
            is_net = book.machine.nets.round(9) == outcome
            return is_net, ~is_net
        sides = terms_of(book, LogLayout({})).results & SIDE_BITS | [1 << side_of(net) for net in book.nets]
        bit = result_bits(book)[outcome]
        return sides & bit != 0, sides != bit

    def _most(self, amounts: np.ndarray, after_a_split: float) -> float:
        """The largest mean that any play gives to an amount for each settlement.

        A split has several settlements, so it is taken to give the most that it could.
        """
        assert self._book
        model = model_of(self._book.game, self._book.bet.name, self._splits)
        graph, nodes = model.graph, model.graph.nodes
        model = model_paying(model.bet, graph, model.needs, list(map(Fraction, amounts.tolist())))
        arithmetic = model.arithmetic(model.counts(self._shoe), infinite=self._shoe.infinite, exact=False)
        evaluation = Evaluation(model, arithmetic, np.full(len(graph.table.states), FREE, np.int8))
        # The solver ranks some actions, such as insurance, by a part of their net, so only the endings' values stay.
        values, base = evaluation.values, float(model.base_net)
        splits = nodes.operation[nodes.state] == SPLIT
        values[splits] = evaluation.weights[nodes.multiset[splits]] * (after_a_split - base)
        pooled = graph.without_suited(nodes)
        for state in pooled.order[pooled.operation[pooled.order] != SPLIT].tolist():
            first, size, edge = pooled.first[state], pooled.size[state], pooled.edge_start[state]
            children = values[pooled.edges[edge : edge + size * pooled.width[state]]].reshape(size, pooled.width[state])
            is_choice = pooled.operation[state] == CHOOSE
            values[first : first + size] = children.max(axis=1) if is_choice else children.sum(axis=1)
        if suited := evaluation.suited:  # The nodes at which suits still matter.
            for level in suited.levels(nodes.order):
                draws, choices = (level[nodes.operation[nodes.state[level]] == kind] for kind in (SUM, CHOOSE))
                steps = suited.edges_of(draws)
                values[draws] = np.bincount(
                    steps.origins, suited.shares(draws, steps) * values[steps.nodes], len(draws)
                )
                steps, values[choices] = suited.edges_of(choices), -np.inf
                np.maximum.at(values, choices[steps.origins], values[steps.nodes])
        return base + float(values[graph.root])
