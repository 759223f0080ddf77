"""Basic strategy: one plan for each cell of a chart, such that no change of a single cell improves it."""

from collections.abc import Mapping, Sequence

from analyzer.cards.shoe import Shoe
from analyzer.engines import engine_for
from analyzer.engines.cells import Advantages, Cells
from analyzer.engines.interface import Solved
from analyzer.engines.plans import Plan, moves_of
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.steps import Situation

#: A gain below this share of a cell's probability is taken for a tie, so that rounding never picks a plan.
NEGLIGIBLE = 1e-10
#: Two values of a round that are this close differ only by rounding.
_ROUNDING = 1e-14


def basic_strategy(game: Game, shoe: Shoe) -> dict[Situation, Plan]:
    """The plan of each cell that the shoe can deal.

    Each starts as the plan that is best on average under perfect play. They are then improved together, in floats,
    until no single change gains.
    """
    engine, restricted = engine_for(game), conventions_of(game).restricted_moves
    cells = Cells(engine)

    def solve(plans: Mapping[Situation, Plan]) -> Solved:
        return engine.solve(shoe, exact=False, policy=cells.policy(plans))

    advantages = Advantages(cells, solve({}))
    options = {cell: cells.plans(cell) for cell in sorted(cells.keys) if advantages.probability(cell) > 0}
    plans = {cell: _best(advantages, cell, options[cell]) for cell in options}
    played, tried = solve(plans), set()
    while tuple(plans.values()) not in tried:
        tried.add(tuple(plans.values()))
        advantages = Advantages(cells, played)
        better = {cell: _best(advantages, cell, options[cell]) for cell in options}
        changed = solve(better)
        if changed.ev < played.ev - _ROUNDING:
            # Changes that each gain alone can lose together, so make only the largest, which is sure to gain.
            cell = max(better, key=lambda cell: advantages.gain(cell, better[cell]))
            better = {**plans, cell: better[cell]}
            changed = solve(better)
        plans, played = better, changed
    return {cell: _with_fallback(cells, advantages, cell, plan, restricted) for cell, plan in plans.items()}


def best_of(
    cells: Cells, advantages: Advantages, cell: Situation, plans: Sequence[Plan], restricted: Sequence[str]
) -> Plan:
    """The best of some plans for a cell, as a chart gives it: with a fallback if its last move is `restricted`."""
    return _with_fallback(cells, advantages, cell, _best(advantages, cell, plans), restricted)


def _best(advantages: Advantages, cell: Situation, plans: Sequence[Plan]) -> Plan:
    """The plan that gains the most. Of equal ones it is the first."""
    # Plans that differ only on hands that the chart never reaches must still play those hands well.
    for measure, scale in ((advantages.gain, abs(advantages.probability(cell))), (advantages.gain_by_decision, 1.0)):
        if len(plans) > 1:
            gains = [measure(cell, plan) for plan in plans]
            enough = max(gains) - NEGLIGIBLE * scale
            plans = [plan for plan, gain in zip(plans, gains, strict=True) if gain >= enough]
    return plans[0]


def _with_fallback(
    cells: Cells, advantages: Advantages, cell: Situation, plan: Plan, restricted: Sequence[str]
) -> Plan:
    """The plan, followed by the best other play if it ends in a move that tables often refuse, such as a double."""
    if not plan or plan[-1] not in restricted:
        return plan
    others = [
        other
        for other in cells.plans(cell)
        if other and moves_of(other)[0] not in restricted and set(moves_of(plan)).isdisjoint(moves_of(other))
    ]
    return plan + _best(advantages, cell, others) if others else plan
