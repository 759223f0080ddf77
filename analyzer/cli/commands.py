"""The commands. Each imports what it needs when it runs, so that --help stays quick."""

from typing import Any

import click

import analyzer
from analyzer.cards.shoe import Shoe
from analyzer.cli import charting, checking, studying
from analyzer.cli.flags import (
    Output,
    bets_flag,
    count_flags,
    fast_flag,
    fractions_flag,
    given,
    once,
    output_flags,
    situation_flags,
    splits_flag,
    stakes_flag,
    strategy_flag,
    table_flags,
    wager_flag,
)
from analyzer.cli.help import ByPurpose
from analyzer.cli.progress import progress_bar
from analyzer.errors import RuleError
from analyzer.rules.game import Game


@click.group(cls=ByPurpose, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(analyzer.__version__, prog_name="analyzer")
def cli() -> None:
    """Exact odds and optimal strategy for casino card games.

    \b
    analyzer games
    analyzer solve duel
    analyzer chart blackjack --decks 2 --rule dealer_hits_soft_17=true
    analyzer hand pontoon --player "5 6" --dealer 6
    """


@cli.command()
@table_flags(required=False)
@output_flags()
def games(game: Game | None, shoe: Shoe, output: Output) -> None:
    """Which games are there, and what are one game's rules and options?"""
    from analyzer.render.views.games import catalogue_view, game_view

    output.write(catalogue_view(analyzer.list_games()) if game is None else game_view(game, shoe))


@cli.command()
@table_flags()
@bets_flag
@strategy_flag
@wager_flag
@stakes_flag
@once("--penetration", metavar="SHARE", help="Estimate the long run too, with this share of each shoe dealt.")
@click.option("--distribution", is_flag=True, help="With splits, take the seconds that the full spread needs.")
@splits_flag
@fast_flag
@fractions_flag
@output_flags()
def solve(
    game: Game,
    shoe: Shoe,
    bet: str | None,
    strategy: str | None,
    wager: dict[str, str] | None,
    stakes: str | None,
    penetration: str | None,
    distribution: bool,
    splits: str,
    fast: bool,
    fractions: bool,
    output: Output,
) -> None:
    """What is each bet worth?"""
    from analyzer.render.views.solutions import SolveOutput
    from analyzer.solver.rounds.wagers import read_staked
    from analyzer.solver.solution import Solutions, on_several_cores

    if wager and bet is not None:
        raise RuleError("--wager names the bets. Leave out --bet.")
    how: dict[str, Any] = {"exact": not fast, "splits": splits}
    with progress_bar("Solving") as progress:
        staked = None
        if wager or stakes is not None:
            staked = read_staked(game, stakes, wager, splits)
        bets, left_out = Solutions({}, {}) if wager else analyzer.solve_all(game, shoe, bet=bet, **how)
        if staked:
            bets |= {name: analyzer.solve(game, shoe, bet=name, **how) for name in staked.bets if name not in bets}
        notes: tuple[str, ...] = ()
        if strategy is not None:
            played = analyzer.read_chart(game, strategy, shoe, exact=not fast)
            bets = {name: played.solution if name == played.solution.bet else bets[name] for name in bets}
            notes = (f"Played by the chart in {strategy}.", *played.readings)
            output.remark(played.readings)
        round_ = long_run = None
        if staked:
            from analyzer.studies.rounds.round import round_of

            round_ = round_of([on_several_cores(bets[name]) for name in staked.bets], staked, progress)
        if penetration is not None:
            from analyzer.simulation.long_run import long_run_of

            long_run = long_run_of(next(iter(bets.values())), penetration, progress)
        solved = SolveOutput(
            bets, left_out, round=round_, long_run=long_run, distribution=distribution, fractions=fractions, notes=notes
        )
        solved.work_out(progress)
    output.write(solved.view())


@cli.command()
@table_flags()
@situation_flags
@count_flags
@once("--strategy", metavar="FILE", help="Follow each action with this chart's play instead of the best.")
@splits_flag
@fast_flag
@fractions_flag
@output_flags()
def hand(
    game: Game, shoe: Shoe, situation: dict[str, Any], fast: bool, fractions: bool, output: Output, **flags: Any
) -> None:
    """What is each action worth here?"""
    from analyzer.render.views.advice import advice_view

    output.write(advice_view(analyzer.hand(game, shoe, exact=not fast, **situation, **given(**flags)), fractions))


for command in (*charting.COMMANDS, *checking.COMMANDS, *studying.COMMANDS):
    cli.add_command(command)
