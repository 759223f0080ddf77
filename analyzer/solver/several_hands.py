"""A round of several hands, each with its own stake, against one house."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.errors import GameError, RuleError, counted
from analyzer.limits import MOST_STAKE
from analyzer.rules.game import Game, shoe_for
from analyzer.rules.options import parse_fraction
from analyzer.solver.evaluation import Evaluation
from analyzer.solver.graph import Graph
from analyzer.solver.model import model_of
from analyzer.solver.solution import Solution, evaluate_bet
from analyzer.solver.spread.pairs import fork_pairs
from analyzer.solver.weighing import Number
from analyzer.table.states import Draw, Fork, Hide, Table


@dataclass(frozen=True)
class Round:
    """Several hands at once, in units of money."""

    stakes: tuple[Fraction, ...]
    #: Each hand plays the one-hand strategy.
    ev: Number
    variance: Number
    #: Each hand also uses the other hands' up cards.
    ev_seeing_up_cards: Number


def solve_round(
    game: Game, stakes: Iterable[object] | str, shoe: Shoe | None = None, *, exact: bool = True, splits: str = "cdz"
) -> Round:
    """The default bet, played as one hand for each stake."""
    shoe = shoe_for(game, shoe)
    model = model_of(game, splits=splits)
    fork = next((state for state in model.graph.table.states if isinstance(state, Fork)), None)
    if fork is None:
        raise RuleError(f"{game.name} is played one hand at a time. Leave out the stakes.")
    amounts = parse_stakes(stakes, fork.most)
    model.check_round(shoe, len(amounts))
    evaluation = evaluate_bet(game, shoe, exact=exact, splits=splits)
    alone, total = Solution(game, shoe, evaluation), sum(amounts)
    variance = alone.variance * sum(stake * stake for stake in amounts)
    if len(amounts) > 1:
        variance += 2 * _covariance(evaluation, alone.ev) * sum(a * b for a, b in combinations(amounts, 2))
    seeing = _value_seeing(evaluation, _up_cards(model.graph.table, fork.next[0]), len(amounts) - 1)
    return Round(amounts, total * alone.ev, variance, total * seeing)


def parse_stakes(stakes: object, most: int) -> tuple[Fraction, ...]:
    if not isinstance(stakes, Iterable):
        raise RuleError(f"The stakes are a list with an amount for each hand, not {stakes!r}.")
    items = re.split(r"\s*[,;]\s*|\s+", stakes.strip()) if isinstance(stakes, str) else list(stakes)
    if not 1 <= len(items) <= most:
        raise RuleError(f"There are {counted(len(items), 'stake')}. Give 1 to {most}, one for each hand.")
    amounts = []
    for item in items:
        amount = parse_fraction(item)
        if amount is None or not 0 < amount <= MOST_STAKE:
            raise RuleError(f"A stake cannot be '{item}'. Give amounts above 0, with commas: 1,2,5.")
        amounts.append(amount)
    return tuple(amounts)


def _covariance(evaluation: Evaluation, ev: Number) -> Number:
    """That of two hands' gains over the base settlement, which is that of their nets."""
    number = evaluation.weigher.number
    gains = np.array([number(gain) for gain in evaluation.model.gains], object)
    pairs = sum(fork_pairs(evaluation, fork).numbers() * paths for fork, paths in _forks(evaluation.graph).items())
    covariance: Number = np.outer(gains, gains).ravel() @ pairs - (ev - evaluation.model.base_net) ** 2
    return covariance


def _forks(graph: Graph) -> Counter[int]:
    """The paths from the root to each fork."""
    forks, pending = Counter[int](), [graph.root]
    while pending:
        node = pending.pop()
        state = graph.table.states[graph.nodes.state[node]]
        if isinstance(state, Fork):
            forks[node] += 1
        elif isinstance(state, Draw | Hide) and len(graph.children(node)) == len(state.next):
            pending += graph.children(node).tolist()
        else:
            raise GameError("Before Hands, the rules may only deal the cards that the hands share.")
    return forks


def _up_cards(table: Table, number: int) -> list[tuple[int, ...]]:
    """Every sequence of cards that a hand can show before its first decision."""
    state = table.states[number]
    if isinstance(state, Draw):
        return [(kind, *rest) for kind, child in enumerate(state.next) for rest in _up_cards(table, child)]
    return _up_cards(table, state.next[0]) if isinstance(state, Hide) else [()]


def _value_seeing(evaluation: Evaluation, up_cards: list[tuple[int, ...]], others: int) -> Number:
    """One hand's value when the others' up cards are known, which is to say out of the shoe."""
    weigher, value = evaluation.weigher, evaluation.weigher.number(0)
    shown = Counter(tuple(sorted(sum(hands, ()))) for hands in product(up_cards, repeat=others))
    for cards, orders in shown.items():
        gone = np.bincount(np.array(cards, np.int64), minlength=len(weigher.counts))
        if weight := weigher.weight(gone):
            value += orders * weight * Evaluation(evaluation.model, weigher.less(gone)).value(evaluation.graph.root)
    return value
