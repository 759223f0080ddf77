"""What the bets are worth by a count: at one depth, or over whole shoes."""

from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.errors import StudyError, argument
from analyzer.limits import MOST_LEVEL
from analyzer.progress import Progress
from analyzer.rules.game import Game, shoe_for
from analyzer.rules.options import parse_chance, whole_number
from analyzer.rules.public import public
from analyzer.simulation.stock import read_penetration
from analyzer.solver.many import read_jobs
from analyzer.solver.solution import Solutions, solve, solve_all
from analyzer.strategy.chart import Chart
from analyzer.strategy.counting.choosing import counting_for
from analyzer.strategy.counting.ramp import Ramp, read_spread
from analyzer.strategy.counting.tags import check_is_finite, correlation, tags_for
from analyzer.strategy.reading import Strategy, read_chart
from analyzer.studies.counts import rating
from analyzer.studies.counts.best_ramp import best_ramp, only_with_an_edge
from analyzer.studies.counts.table import CountTable, count_table
from analyzer.studies.counts.whole_shoe import ShoeBet, WholeShoe, deals_a_round, over_whole_shoes

_USUAL_PENETRATION, _USUAL_RUIN = Fraction(3, 4), 0.05


class _OfWholeShoes(NamedTuple):
    """As the user gave them."""

    penetration: object
    rounding: object
    spread: object
    ramp: object
    flat: object
    ruin: object
    level: object


@public
def count(
    game: Game,
    shoe: Shoe | None = None,
    *,
    tags: object = None,
    left: int | str | None = None,
    running_count: object = None,
    bet: str | None = None,
    strategy: Strategy | None = None,
    penetration: object = None,
    rounding: str | None = None,
    spread: object = None,
    ramp: object = None,
    flat: object = None,
    ruin: object = None,
    level: int | str | None = None,
    exact: bool = True,
    splits: str = "cdz",
    jobs: int = 1,
    progress: Progress | None = None,
) -> CountTable | WholeShoe:
    """The bets (as for `solve_all`) by running count with `left` cards unseen, by default half the shoe.

    With `penetration`, or any argument from there to `level`, it is estimates by true count over whole shoes instead.
    The first bet follows the `ramp`, or the best one within a `spread`. `level` suggests tags for each bet.
    """
    shoe = shoe_for(game, shoe)
    jobs = read_jobs(jobs)
    check_is_finite(shoe)
    asked = _OfWholeShoes(penetration, rounding, spread, ramp, flat, ruin, level)
    of_whole_shoes = [name for name, value in asked._asdict().items() if value is not None]
    if of_whole_shoes and (left is not None or running_count is not None):
        of_depth = argument("running_count" if left is None else "left")
        raise StudyError(f"{of_depth} is for one depth, and {argument(of_whole_shoes[0])} for whole shoes. Give one.")
    system = None if tags is None else tags_for(shoe, tags)
    solutions = solve_all(game, shoe, bet=bet, splits=splits)
    chart = None if strategy is None else read_chart(game, strategy, shoe, splits=splits)
    is_charted = chart is not None and game.bet().name in solutions.bets
    if chart and is_charted:
        solutions.bets[game.bet().name] = chart.solution
    if system is None and chart and chart.counted and chart.counted.counting:
        system = chart.counted.counting.tags
    if of_whole_shoes:
        return _whole_shoe(solutions, system and list(system.values()), chart, asked, splits, jobs, progress)
    if system is None:
        raise _no_tags()
    table = count_table(solutions, system, left, running_count, is_charted=is_charted, jobs=jobs, progress=progress)
    return table if exact else table.in_floats()  # Sums of these terms in floats would be no quicker.


def _no_tags() -> StudyError:
    hi_lo = argument('tags="hi-lo"', "--tags hi-lo")
    return StudyError(f"Give the count's tags, like {hi_lo}; or {argument('level')}, to have some suggested.")


def _whole_shoe(
    solutions: Solutions,
    tags: object,
    chart: Chart | None,
    asked: _OfWholeShoes,
    splits: str,
    jobs: int,
    progress: Progress | None,
) -> WholeShoe:
    solutions = _made_before_the_deal(solutions)
    first = next(iter(solutions.bets.values()))
    game, shoe = first.game, first.shoe
    is_main = first.bet == game.bet().name
    penetration = read_penetration(asked.penetration, shoe) or _USUAL_PENETRATION
    spread, ramp, ruin = _read_spread(asked), Ramp.read(asked.ramp, asked.flat), _read_ruin(asked.ruin)
    level = None if asked.level is None else whole_number(f"value of {argument('level')}", asked.level, 1, MOST_LEVEL)
    effects = {name: rating.effects_of_removal(game, shoe, name, splits) for name in solutions.bets}
    suggestions = {
        name: rating.suggest_tags(each, game.bet(name).partition, shoe, level) if level else None
        for name, each in effects.items()
    }
    if not tags and level:
        if (suggested := suggestions[first.bet]) is None:
            raise StudyError(f"No balanced tags of level {level} follow {first.title}. Give {argument('tags')}.")
        tags = list(suggested.tags.values())
    chart = chart if is_main else None
    if not tags or (counting := counting_for(shoe, tags, asked.rounding, chart.counted if chart else None)) is None:
        raise _no_tags()

    dealt = first if deals_a_round(first) else solve(game, shoe, splits=splits)
    by_count, dealing = over_whole_shoes(
        dealt, solutions.bets, counting, penetration, chart, jobs=jobs, progress=progress
    )
    bets = {}
    for name, rounds in by_count.items():
        when_ahead = only_with_an_edge(rounds)
        bets[name] = ShoeBet(
            solution=solutions.bets[name],
            by_true_count=rounds,
            when_ahead=when_ahead,
            winnings=rounds.winnings(when_ahead),
            correlation=correlation(counting.tags, effects[name], game.bet(name).partition, shoe),
            suggestion=suggestions[name],
        )
    if spread:
        ramp = best_ramp(by_count[first.bet], *spread)
    return WholeShoe(
        game,
        shoe,
        counting,
        penetration,
        bets=bets,
        left_out=solutions.left_out,
        dealing=dealing,
        ramp=ramp,
        spread=spread,
        winnings=by_count[first.bet].winnings(ramp),
        ruin=ruin,
        playing_efficiency=rating.playing_efficiency(game, shoe, counting.tags) if is_main else None,
        insurance_correlation=rating.insurance_correlation(game, shoe, counting.tags) if is_main else None,
        level=level,
        chart=chart,
    )


def _made_before_the_deal(solutions: Solutions) -> Solutions:
    kept = Solutions({}, dict(solutions.left_out))
    for name, solution in solutions.bets.items():
        if solution.game.bet(name).given:
            kept.left_out[name] = (
                f"{solution.title} is made during a round, so it has no figures by the count before the deal. "
                f"A chart with {argument('tags')} gives its index, and {argument('left')} its value at one depth."
            )
        else:
            kept.bets[name] = solution
    if not kept.bets:
        raise StudyError(" ".join(kept.left_out.values()))
    return kept


def _read_spread(asked: _OfWholeShoes) -> tuple[Fraction, Fraction] | None:
    if asked.spread is not None and (asked.ramp is not None or asked.flat is not None):
        raise StudyError(
            f"{argument('spread')} finds the bets that {argument('ramp')} and {argument('flat')} give. Give one."
        )
    return None if asked.spread is None else read_spread(asked.spread)


def _read_ruin(ruin: object) -> float:
    risk = _USUAL_RUIN if ruin is None else parse_chance(ruin)
    if risk is None or not 1e-12 <= risk < 1:
        raise StudyError(f"The risk of ruin cannot be '{ruin}'. Give a share between 0 and 1, like 0.05 or 5%.")
    return float(risk)
