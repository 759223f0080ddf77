"""What a hand is worth where the rules show the other hands' up cards before it is played."""

from collections import Counter
from itertools import product

import numpy as np

from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.states.states import DealDownState, DealState, HandsState, StateTable
from analyzer.support.numbers import Number


def value_seeing_up_cards(evaluation: Evaluation, others: int) -> Number | None:
    """With best play. None unless the hands start at a fork."""
    table = evaluation.graph.table
    fork = next((state for state in table.states if isinstance(state, HandsState)), None)
    return None if fork is None else _value_seeing(evaluation, _up_cards(table, fork.next[0]), others)


def _up_cards(table: StateTable, number: int) -> list[tuple[int, ...]]:
    """Every sequence of cards that a hand can show before its first decision."""
    state = table.states[number]
    if isinstance(state, DealState):
        return [(kind, *rest) for kind, child in enumerate(state.next) for rest in _up_cards(table, child)]
    return _up_cards(table, state.next[0]) if isinstance(state, DealDownState) else [()]


def _value_seeing(evaluation: Evaluation, up_cards: list[tuple[int, ...]], others: int) -> Number:
    """One hand's value when the others' up cards are known, which is to say out of the shoe."""
    arithmetic, value = evaluation.arithmetic, evaluation.arithmetic.number(0)
    shown = Counter(tuple(sorted(sum(hands, ()))) for hands in product(up_cards, repeat=others))
    for cards, orders in shown.items():
        removed = np.bincount(np.array(cards, np.int64), minlength=len(arithmetic.counts))
        if weight := arithmetic.weight(removed):
            value += (
                orders * weight * Evaluation(evaluation.model, arithmetic.less(removed)).value(evaluation.graph.root)
            )
    return value
