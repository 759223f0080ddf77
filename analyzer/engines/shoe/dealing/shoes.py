"""The shoe as the compiled dealer takes it, with the count that is kept of it."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from analyzer.cards.counting import Counting, Rounding
from analyzer.cards.kinds import Partition
from analyzer.cards.tags import counts_of, tag_of
from analyzer.engines.cells import Cells
from analyzer.engines.plans import Plan
from analyzer.engines.shoe.dealing.kernels.counting import KeptCount
from analyzer.engines.shoe.dealing.kernels.deal import RAN_OUT, DealingShoe
from analyzer.engines.shoe.decisions import choices_of
from analyzer.engines.shoe.kernels.arrays import FREE
from analyzer.engines.shoe.states.states import StateTable
from analyzer.rules.steps import Situation
from analyzer.solving.solution import Solution, evaluation_of
from analyzer.strategies.strategy import Strategy
from analyzer.support.arrays import Choices
from analyzer.support.errors import RunOutError


def new_stock(
    solution: Solution, penetration: Fraction | None, counting: Counting | None = None, chart: Strategy | None = None
) -> DealingShoe:
    """With no penetration, it is shuffled before every round. A `chart` is for its indices."""
    evaluation = evaluation_of(solution)
    counts, count = evaluation.arithmetic.by_kind.tolist(), _no_count()
    plays_as = list(range(len(counts)))
    if counting is not None:
        bet = evaluation.model.bet
        kinds = _told_apart(bet.partition, counting)
        cards = [members[0] for members in kinds.members]
        counts, plays_as = counts_of(bet.dealt_from(solution.shoe), kinds), list(map(bet.partition.index, cards))
        count = count._replace(
            tags=np.array([int(tag_of(counting.tags, card) * counting.scale) for card in cards], np.int64),
            scale=counting.scale,
            start=counting.start_in_steps,
            deck=counting.deck,
            rounding=list(Rounding).index(counting.rounding),
        )
        if chart is not None and chart.deviations:
            count = _with_indices(count, evaluation.graph.table, chart)
    stock = plain_stock(counts, penetration, infinite=evaluation.arithmetic.infinite)
    return stock._replace(plays_as=np.array(plays_as, np.int64), kept=count)


def plain_stock(counts: Sequence[int], penetration: Fraction | None, *, infinite: bool) -> DealingShoe:
    """Of the rules' own kinds, with no count."""
    fresh = np.array([*counts, sum(counts)], np.int64)
    return DealingShoe(
        fresh,
        left=np.zeros_like(fresh),
        on_table=np.zeros_like(fresh),
        infinite=infinite,
        cut=math.floor(sum(counts) * (1 - (penetration or 0))),
        plays_as=np.arange(len(counts)),
        kept=_no_count(),
    )


def check_dealt(used: int, stock: DealingShoe, seats: int) -> None:
    """Several seats split and draw too freely to prove beforehand that the shoe will do."""
    if used == RAN_OUT:
        raise RunOutError(
            f"A round of {seats} seats ran out of all {stock.fresh[-1]} cards. Use more cards, or fewer seats."
        )


def actions_by_count(table: StateTable, chart: Strategy) -> tuple[Choices, int]:
    """By rounded count and state: the action in each cell that has an index, and else FREE. And the lowest count."""
    indices = {each.at for deviations in chart.deviations.values() for each in deviations}
    cells, lowest = Cells(chart.solved.engine), min(indices) - 1
    rows = np.empty((max(indices) + 1 - lowest, len(table.states)), np.int8)
    for count in sorted({lowest, *indices}):
        plans: Mapping[Situation, Plan] = {cell: chart.plan_at(cell, count) for cell in chart.deviations}
        rows[count - lowest :] = choices_of(table, cells.policy(plans))
    return rows, lowest


def _with_indices(count: KeptCount, table: StateTable, chart: Strategy) -> KeptCount:
    actions, lowest = actions_by_count(table, chart)
    return count._replace(is_indexed=np.asarray((actions != FREE).any(axis=0)), actions=actions, lowest=lowest)


def _no_count() -> KeptCount:
    return KeptCount(
        tags=np.zeros(0, np.int64),
        now=np.zeros(2, np.int64),
        unseen=np.zeros(2, np.int64),
        scale=1,
        start=0,
        deck=1,
        rounding=0,
        is_indexed=np.zeros(0, np.bool_),
        actions=np.zeros((0, 0), np.int8),
        lowest=0,
    )


def _told_apart(kinds: Partition, counting: Counting) -> Partition:
    """In the order of the bet's own kinds, so that keeping a count need not change what a seed deals."""
    return Partition.by(
        lambda card: (kinds.index(card), tag_of(counting.tags, card)), kinds.deck, is_usual=True, order=kinds.index
    )
