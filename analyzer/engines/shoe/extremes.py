"""The most that one round can stake, lose and win."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.states.states import EXTRA_HAND, VOID, SplitState, TerminalState
from analyzer.rounds.round import Round
from analyzer.solving.solution import Solution, evaluation_of


class Extremes(NamedTuple):
    """A bet's are in initial bets. With splits they are bounds, in which every hand of a split goes the same way."""

    stake: Fraction
    loss: Fraction
    win: Fraction


def extremes(solution: Solution) -> Extremes:
    """As the solution plays its shoe."""
    evaluation = evaluation_of(solution)
    graph, reached = evaluation.graph, {(paid.parts, paid.stake) for paid in solution.settlements}
    pays = {at for at, pay in enumerate(graph.table.pays) if (pay.parts, pay.stake) in reached}
    forward_pass = evaluation.forward_pass
    _, splits = forward_pass.follow(graph.root)
    made = {(int(state), forward_pass.most_hands(each)) for each in splits for state in graph.nodes.state[each.nodes]}
    return _extremes(evaluation.model, pays, [graph.table.splitting(state)._replace(most=most) for state, most in made])


def extremes_of_any_play(solution: Solution) -> Extremes:
    """Bounds that the rules set, whatever the player chooses and whatever the shoe holds."""
    model = evaluation_of(solution).model
    table = model.graph.table
    states = table.below(table.root)
    splits = [split for state in states if isinstance(split := table.states[state], SplitState)]
    return _extremes(model, _pays_below(model, [table.root]), splits)


def extremes_of_round(round_: Round, solutions: Mapping[str, Solution]) -> Extremes:
    """In money. The stake is a bound, and so are the others unless the round's distribution is calculated."""
    by_bet = {name: extremes(solutions[name]) for name in round_.boxes[0]}
    staked = [[stake * most for most in by_bet[name]] for box in round_.boxes for name, stake in box.items()]
    bounds = Extremes(*(sum(amounts, Fraction(0)) for amounts in zip(*staked, strict=True)))
    if round_.simulation and round_.simulation.standard_errors:
        return bounds
    nets = [Fraction(0), *round_.distribution]
    return bounds._replace(loss=-min(nets), win=max(nets))


def _pays_below(model: Model, starts: Iterable[int]) -> set[int]:
    table = model.graph.table
    states = (table.states[state] for state in table.below(*starts))
    return {pay for state in states if isinstance(state, TerminalState) for pay in state.settlements} - {
        VOID,
        EXTRA_HAND,
    }


def _extremes(model: Model, pays: set[int], splits: Iterable[SplitState]) -> Extremes:
    table = model.graph.table
    hands = [
        (pays & _pays_below(model, split.starts[:1]), pays & _pays_below(model, split.starts[1:]), split.most - 1)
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
