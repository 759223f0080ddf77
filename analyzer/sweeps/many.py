"""One bet on many shoes, under the best play for each or under one fixed strategy."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from analyzer.cards.kinds import Partition
from analyzer.cards.shoe import Shoe
from analyzer.charts.chart import Chart, read_chart
from analyzer.engines.shoe.layers import Play
from analyzer.engines.shoe.many_shoes.values import check_shoes_last, read_shoes, value_many
from analyzer.engines.shoe.model import Model, model_of
from analyzer.rules.game import ALL_BETS, Game
from analyzer.rules.public import public
from analyzer.solving.question import ask
from analyzer.solving.solution import Solution, evaluation_of
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import ChartError, ShoeError


@public
def solve_many(
    game: Game,
    counts: Iterable[Any],
    bet: str | None = None,
    jobs: int = 1,
    *,
    strategy: GivenStrategy | Solution | None = None,
    splits: str = "best",
) -> Floats:
    """A float for each row of `counts` (10, 13 or 52 of them), on `jobs` cores; -1 takes them all.

    Each shoe is played perfectly, unless a `strategy` is given: as for `read_chart`, or a `Solution`.
    """
    question = ask(game, bet=bet, splits=splits, jobs=jobs)
    model = model_of(game, bet, splits)
    shoes = read_shoes(model, counts)
    if strategy is None:
        check_shoes_last(model, shoes)
        return value_many(model, shoes, question.jobs)
    if not isinstance(strategy, Solution):
        chart = _as_chart(game, strategy, shoes if game.bet(bet) is game.bet() else shoes[:0])
        question = ask(chart.game, chart.shoe, bet=bet, strategy=chart, exact=False, splits=splits, jobs=jobs)
        game, strategy = question.game, question.solution(chart.game.bet().name)
    model, choices = fix_strategy(game, bet, strategy, splits)
    check_shoes_last(model, shoes, choices)
    return value_many(model, shoes, question.jobs, choices)


def _as_chart(game: Game, strategy: GivenStrategy, shoes: Integers) -> Chart:
    """It must have every cell that the game's own shoe can deal; or else every one that these shoes can."""
    try:
        return read_chart(game, strategy, exact=False)
    except ChartError:
        if len(shoes):
            with suppress(ShoeError):
                return read_chart(game, strategy, _shoe_of(game.bet().partition, shoes.max(axis=0)), exact=False)
        raise


def _shoe_of(kinds: Partition, counts: Integers) -> Shoe:
    """One that has these counts of the kinds."""
    places = list(kinds.places_in(kinds.needs))
    listed = [0] * (len(places) if kinds.deck.has_jokers else len(places) - 1)
    for kind, count in enumerate(counts.tolist()):
        listed[places.index(kind)] = count
    return Shoe.from_counts(listed, kinds.deck)


def fix_strategy(game: Game, bet: str | None, solution: Solution, splits: str) -> tuple[Model, Play | None]:
    """The bet, and the solution's action at each of its nodes. The game's other bets are left to best play."""
    evaluation = evaluation_of(solution)
    theirs, is_ours = evaluation.graph.table, solution.bet in (each.name for each in game.chosen_bets(ALL_BETS))
    played = model_of(game, solution.bet, evaluation.graph.split_method) if is_ours else None
    if played is None or (theirs.states, theirs.pays) != (played.graph.table.states, played.graph.table.pays):
        raise ChartError(
            f"This solution of {solution.game.name} was found under other rules of play. Only the payouts may differ: "
            "for other rules, give a chart."
        )
    if game.bet(bet).name != solution.bet:
        return model_of(game, bet, splits), None
    return played, evaluation.choices_for_any_shoe()
