"""What some lines of play are paid: from the terminal nodes that a forward pass reaches, to floats or exact sums."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import lcm

import numpy as np

from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.forward import lay_out
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solver.arithmetic import Arithmetic, Lines, Sums, joined_columns, plain_columns
from analyzer.engines.shoe.solver.forward_pass import Hands, Reached
from analyzer.engines.shoe.states.table import VOID
from analyzer.support.numbers import Number

#: Sets of lines of play, each of which gets a total of its own.
Groups = Sequence[Sequence[Reached]]


def add_up(graph: Graph, arithmetic: Arithmetic, groups: Groups) -> Sums:
    """By group, and then by settlement: the total reach probability of the lines that are paid that settlement.

    The base settlement is left at 0, since its lines have no nodes.
    """
    if graph.suits_seen is None:
        return _add_up_paths(graph, arithmetic, groups)
    # The kernel counts only whole paths, so lines of each scale are added up apart and multiplied by it afterwards.
    by_scale: dict[tuple[int, Number], list[Reached]] = defaultdict(list)
    for group, parts in enumerate(groups):
        for part in parts:
            by_scale[group, part.scale].append(part)
    sums, denominator = _add_up_paths(graph, arithmetic, list(by_scale.values()))
    common = lcm(*(Fraction(scale).denominator for _, scale in by_scale)) if denominator else 1
    totals = np.zeros((len(groups), len(graph.table.pays)), sums.dtype)
    for (group, scale), row in zip(by_scale, sums.reshape(-1, totals.shape[1]), strict=True):
        totals[group] += row * (int(scale * common) if denominator else float(scale))
    return Sums(totals.ravel(), denominator and denominator * common)


def _add_up_paths(graph: Graph, arithmetic: Arithmetic, groups: Groups) -> Sums:
    """As `add_up`, with every line's scale taken to be 1."""
    pays = len(graph.table.pays)
    group_of_part = [group for group, parts in enumerate(groups) for _ in parts]
    if not group_of_part:
        return arithmetic.nothing(pays * len(groups))
    laid_out = (lay_out(graph.nodes, graph.polynomials, *reached[:3]) for parts in groups for reached in parts)
    states_of_part, columns = zip(*laid_out, strict=True)
    states, group_of = np.concatenate(states_of_part), np.repeat(group_of_part, list(map(len, states_of_part)))
    # Neighbouring columns of one state and group go to the same totals, so they share a slot.
    opens_slot = np.ones(len(states), bool)
    opens_slot[1:] = (states[1:] != states[:-1]) | (group_of[1:] != group_of[:-1])
    paid = graph.class_pays[states[opens_slot]]
    targets = np.where((paid == VOID) | (paid == graph.base), -1, paid + pays * group_of[opens_slot, None])
    slots = np.cumsum(opens_slot, dtype=np.int32) - 1
    lines = Lines(joined_columns(columns), slots, targets.astype(np.int32))
    return arithmetic.add_up(graph.polynomials, lines, pays * len(groups), is_bounded=graph.suits_seen is None)


def whole_gains(model: Model, sums: Sums) -> tuple[list[int], int]:
    """From exact sums that `add_up` gave: each group's value, as numerators over one denominator."""
    assert sums.denominator is not None
    gains, scale = model.whole_gains
    return list(sums.numerators.reshape(-1, len(gains)) @ gains), sums.denominator * scale


def value_each(model: Model, arithmetic: Arithmetic, hands: Hands) -> Sums:
    """The value of each of these finished hands on its own: its weight times its expected gain."""
    graph = model.graph
    if arithmetic.exact:
        by_settlement, scale = model.whole_gains
        gains = by_settlement[graph.class_pays[hands.states]]
    else:
        gains, scale = model.class_gains[hands.states], 1
    targets = np.where(gains != 0, np.arange(gains.size).reshape(gains.shape), -1).astype(np.int32)
    columns = plain_columns(graph.nodes.polynomial[hands.states], hands.cards.T)
    lines = Lines(columns, np.arange(len(hands.states), dtype=np.int32), targets)
    weights, denominator = arithmetic.add_up(graph.polynomials, lines, gains.size)
    return Sums((weights.reshape(gains.shape) * gains).sum(axis=1), denominator and denominator * scale)
