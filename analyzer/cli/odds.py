"""The commands for knowing the odds."""

from typing import TYPE_CHECKING, Any

import click

import analyzer
from analyzer.cards.shoe import Shoe
from analyzer.cli.flags import (
    bet_flag,
    bets_flag,
    fast_flag,
    fractions_flag,
    given,
    once,
    players_flag,
    ramp_flags,
    rounding_flag,
    situation_flags,
    splits_flag,
    stakes_flag,
    start_flag,
    strategy_flags,
    table_flags,
    tags_flag,
    wager_flag,
)
from analyzer.cli.output import Output, command, output_flags
from analyzer.output.formats import PICTURES, PLAIN, TREES
from analyzer.output.page import Heading, View
from analyzer.output.sections import joined
from analyzer.rules.choosing_shoe import shoe_for
from analyzer.rules.game import Game
from analyzer.support.errors import OutputError

if TYPE_CHECKING:
    from analyzer.solving.question import Question


@command
@table_flags(required=False)
@output_flags()
def games(game: Game | None, shoe: Shoe, output: Output) -> None:
    """Which games are there, and what are one game's rules and options?"""
    from analyzer.games.view import catalogue_view, game_view

    output.write(catalogue_view(analyzer.list_games()) if game is None else game_view(game, shoe_for(game, shoe)))


@command
@table_flags()
@bets_flag
@strategy_flags()
@wager_flag
@stakes_flag
@once("--penetration", metavar="SHARE", help="Estimate the long run too, with this share of each shoe dealt.")
@click.option(
    "--distribution",
    is_flag=True,
    help="With splits, give the exact variance and the distribution, which take seconds.",
)
@splits_flag
@fast_flag
@fractions_flag
@output_flags()
def solve(game: Game, shoe: Shoe, distribution: bool, fractions: bool, output: Output, **flags: Any) -> None:
    """What is each bet worth?"""
    from analyzer.solving.question import ask

    question = ask(game, shoe, lists_bets=True, plays_mixes=True, **given(**flags))
    output.remark(question.strategy.readings if question.strategy else ())
    output.write(_solve_view(question, distribution=distribution, fractions=fractions))


def _solve_view(question: "Question", *, distribution: bool, fractions: bool) -> View:
    """Each bet's figures; with stakes the whole round's too, and with a penetration those of the long run."""
    from analyzer.solving.view import solutions_view

    solutions, whole_round, long_run, notes = question.solutions(), [], [], []
    if question.penetration is not None:  # It comes first, since it may refuse before the round's slow work.
        from analyzer.simulation.long_run import long_run_for
        from analyzer.simulation.view import long_run_section

        long_run = [long_run_section(long_run_for(question))]
    if question.staked:
        from analyzer.rounds.round import round_of
        from analyzer.rounds.view import round_section, round_title

        round_ = round_of(question)
        whole_round = [joined(Heading(round_title(round_)), round_section(round_, fractions=fractions))]
    charted = solutions.bets.get(question.game.bet().name)
    if charted and question.strategy:
        notes = [f"{charted.title} is played by the chart that was given.", *question.strategy.readings]
    more = [*whole_round, *long_run]
    return solutions_view(solutions, more, distribution=distribution, fractions=fractions, notes=notes)


@command
@table_flags()
@situation_flags
@click.option("--graph", is_flag=True, help="As a picture, draw the house's play instead of the heat map.")
@fast_flag
@fractions_flag
@output_flags(TREES)
def dealer(
    game: Game, shoe: Shoe, situation: dict[str, Any], graph: bool, exact: bool, fractions: bool, output: Output
) -> None:
    """How does the dealer's hand end?

    For each card that shows, or from the cards given.
    """
    from analyzer.teaching.dealer_view import dealer_view

    if graph and output.format in (*PLAIN, "xlsx"):
        raise OutputError(f"--graph is a picture, which {output.format} cannot hold. Ask for svg, png, pdf or dot.")
    if "after" in situation:
        raise click.UsageError("The dealer plays the same whatever you did. Leave out --after.")
    output.write(dealer_view(analyzer.dealer(game, shoe, exact=exact, **situation), fractions, as_graph=graph))


@command
@table_flags()
@once("--rounds", metavar="N", help="How many rounds are played. Without it, or with inf, the session has no end.")
@bet_flag
@wager_flag
@stakes_flag
@once("--bankroll", metavar="AMOUNT", help="Give the risk of losing this much at some point.")
@once("--ruin", "--risk", metavar="RISK", help="Give the least bankroll that keeps the risk of ruin to this, like 5%.")
@click.option("--must-cover", is_flag=True, help="Ruin is holding less than a round can call for, raises and all.")
@once("--goal", metavar="AMOUNT", help="Give the chance of getting this far ahead before ruin.")
@once("--losing-run", metavar="N", help="Give the chance of losing this many rounds in a row.")
@tags_flag
@once("--penetration", metavar="SHARE", help="With a count: the share of each shoe that is dealt; 0.75 by default.")
@rounding_flag
@start_flag
@ramp_flags
@players_flag
@strategy_flags()
@splits_flag
@fast_flag
@fractions_flag
@output_flags(PICTURES)
def session(game: Game, shoe: Shoe, fractions: bool, output: Output, **flags: Any) -> None:
    """Where will I be after N rounds, and what bankroll do I need?"""
    from analyzer.sessions.view import session_view

    output.write(session_view(analyzer.session(game, shoe=shoe, **given(**flags)), fractions))
