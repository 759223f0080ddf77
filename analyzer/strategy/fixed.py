"""One bet on many shoes, under the best play for each or under one fixed strategy."""

from collections.abc import Iterable
from typing import Any

from analyzer.cards.shoe import Shoe
from analyzer.errors import ChartError
from analyzer.rules.game import Game, shoe_for
from analyzer.solver.kernels.arrays import Choices, Floats
from analyzer.solver.many import check_jobs, value_many
from analyzer.solver.model import Model, model_of
from analyzer.solver.solution import Solution, evaluation_of
from analyzer.strategy.chart import Chart
from analyzer.strategy.reading import Strategy, read_chart


def solve_many(
    game: Game,
    counts: Iterable[Any],
    bet: str | None = None,
    jobs: int = 1,
    *,
    strategy: Strategy | Solution | None = None,
    splits: str = "cdz",
) -> Floats:
    """A float for each row of `counts` (10, 13 or 52 of them), on `jobs` cores; -1 takes them all.

    Each shoe is played perfectly, unless a `strategy` is given: as for `read_chart`, or a `Solution`.
    """
    shoe_for(game, None)
    check_jobs(jobs)
    model, choices = fix_strategy(game, bet, strategy, splits)
    return value_many(model, counts, jobs, choices)


def fix_strategy(
    game: Game, bet: str | None, strategy: Strategy | Solution | None, splits: str, shoe: Shoe | None = None
) -> tuple[Model, Choices | None]:
    """The bet, and the strategy's action at each of its nodes. A strategy leaves the game's other bets to best play.

    A chart must have every cell that can arise in `shoe`, or else in the game's own.
    """
    model = model_of(game, bet, splits)
    played = strategy.bet if isinstance(strategy, Solution) else game.bet().name
    if strategy is None or played != model.bet.name:
        return model, None
    if not isinstance(strategy, Solution):
        written_for = strategy.shoe if isinstance(strategy, Chart) else shoe
        strategy = read_chart(game, strategy, written_for, exact=False).solution
    evaluation = evaluation_of(strategy)
    model, theirs = model_of(game, bet, evaluation.graph.split_method), evaluation.graph.table
    if (theirs.states, theirs.pays) != (model.graph.table.states, model.graph.table.pays):
        raise ChartError(
            f"This solution of {strategy.game.name} was found under other rules of play. Only the payouts may differ: "
            "for other rules, give a chart."
        )
    return model, evaluation.choices_for_any_shoe()
