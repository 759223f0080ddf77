"""The commands. Each imports what it needs when it runs, so that --help stays quick."""

from typing import TYPE_CHECKING, Any

import click

import analyzer
from analyzer.cards.shoe import Shoe
from analyzer.cli import charting, checking, studying
from analyzer.cli.flags import (
    bets_flag,
    count_flags,
    fast_flag,
    fractions_flag,
    given,
    once,
    situation_flags,
    splits_flag,
    stakes_flag,
    strategy_flag,
    table_flags,
    wager_flag,
)
from analyzer.cli.help import ByPurpose
from analyzer.cli.output import GuardedCommand, Output, output_flags
from analyzer.output.page import Heading, View
from analyzer.output.sections import joined
from analyzer.rules.game import Game, shoe_for

if TYPE_CHECKING:
    from analyzer.solving.question import Question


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


@cli.command(cls=GuardedCommand)
@table_flags(required=False)
@output_flags()
def games(game: Game | None, shoe: Shoe, output: Output) -> None:
    """Which games are there, and what are one game's rules and options?"""
    from analyzer.games.view import catalogue_view, game_view

    output.write(catalogue_view(analyzer.list_games()) if game is None else game_view(game, shoe_for(game, shoe)))


@cli.command(cls=GuardedCommand)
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
def solve(game: Game, shoe: Shoe, distribution: bool, fractions: bool, output: Output, **flags: Any) -> None:
    """What is each bet worth?"""
    from analyzer.solving.question import ask

    question = ask(game, shoe, lists_bets=True, **given(**flags))
    output.remark(question.strategy.readings if question.strategy else ())
    output.write(_solve_view(question, distribution=distribution, fractions=fractions))


def _solve_view(question: "Question", *, distribution: bool, fractions: bool) -> View:
    """Each bet's figures; with stakes the whole round's too, and with a penetration those of the long run."""
    from analyzer.solving.solution import on_several_cores
    from analyzer.solving.view import solutions_view

    solutions, whole_round, long_run, notes = question.solutions(), [], [], []
    if question.penetration is not None:  # It comes first, since it may refuse before the round's slow work.
        from analyzer.simulation.long_run import long_run_for
        from analyzer.simulation.view import long_run_section

        long_run = [long_run_section(long_run_for(question))]
    if question.staked:
        from analyzer.rounds.round import round_of
        from analyzer.rounds.view import round_section, round_title

        for solution in solutions.bets.values():
            on_several_cores(solution)
        round_ = round_of(question)
        whole_round = [joined(Heading(round_title(round_)), round_section(round_, fractions=fractions))]
    charted = solutions.bets.get(question.game.bet().name)
    if charted and question.strategy:
        notes = [f"{charted.title} is played by the chart that was given.", *question.strategy.readings]
    more = [*whole_round, *long_run]
    return solutions_view(solutions, more, distribution=distribution, fractions=fractions, notes=notes)


@cli.command(cls=GuardedCommand)
@table_flags()
@situation_flags
@count_flags
@once("--strategy", metavar="FILE", help="Follow each action with this chart's play instead of the best.")
@splits_flag
@fast_flag
@fractions_flag
@output_flags()
def hand(game: Game, shoe: Shoe, situation: dict[str, Any], fractions: bool, output: Output, **flags: Any) -> None:
    """What is each action worth here?"""
    from analyzer.solving.hand_view import advice_view

    output.write(advice_view(analyzer.hand(game, shoe, **situation, **given(**flags)), fractions))


for command in (*charting.COMMANDS, *checking.COMMANDS, *studying.COMMANDS):
    cli.add_command(command)
