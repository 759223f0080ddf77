"""The most that one round can stake, lose and win."""

from collections.abc import Callable, Iterable
from fractions import Fraction

from analyzer.engines.interface import Extremes, Settlement
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.table import EXTRA_HAND, SplitState, StateTable, TerminalState


def extremes_of_play(evaluation: Evaluation, settlements: Iterable[Settlement]) -> Extremes:
    """The extremes of the evaluation's own play, which comes to these settlements and makes only some of the splits."""
    graph, reached = evaluation.graph, {(paid.parts, paid.stake) for paid in settlements}
    pays = {at for at, pay in enumerate(graph.table.pays) if (pay.parts, pay.stake) in reached}
    forward_pass = evaluation.forward_pass
    _, splits = forward_pass.follow(graph.root)
    made = {(int(state), forward_pass.most_hands(each)) for each in splits for state in graph.nodes.state[each.nodes]}
    return _extremes(
        evaluation.model, pays, [graph.table.split_state(state)._replace(most=most) for state, most in made]
    )


def extremes_of_any_play(model: Model) -> Extremes:
    """Bounds that the rules set, whatever the player chooses and whatever the shoe holds."""
    table = model.graph.table
    states = table.below(table.root)
    splits = [split for state in states if isinstance(split := table.states[state], SplitState)]
    return _extremes(model, _pays_below(table, [table.root]), splits)


def _pays_below(table: StateTable, starts: Iterable[int]) -> set[int]:
    """The settlements that some line from these states ends in, by their places in the table."""
    states = (table.states[state] for state in table.below(*starts))
    return {pay for state in states if isinstance(state, TerminalState) for pay in state.settlements} - {EXTRA_HAND}


def _extremes(model: Model, pays: set[int], splits: Iterable[SplitState]) -> Extremes:
    """The extremes of a round whose hands can end in `pays`: those of one hand, or of all the hands of a split."""
    table = model.graph.table
    hands = [
        (pays & _pays_below(table, split.starts[:1]), pays & _pays_below(table, split.starts[1:]), split.most - 1)
        for split in splits
    ]

    def most(amount: Callable[[int], Fraction]) -> Fraction:
        def of_hand(possible: set[int]) -> Fraction:
            return max([Fraction(0), *map(amount, possible)])

        return max([of_hand(pays), *(of_hand(first) + others * of_hand(other) for first, other, others in hands)])

    return Extremes(
        stake=most(lambda pay: table.pays[pay].stake),
        loss=most(lambda pay: -model.nets[pay]),
        win=most(lambda pay: model.nets[pay]),
    )
