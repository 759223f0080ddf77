"""The commands for teaching odds and designing games."""

from typing import Any

import click

import analyzer
from analyzer.cards.shoe import Shoe
from analyzer.cli.flags import (
    bet_flag,
    bets_flag,
    count_flags,
    fast_flag,
    fractions_flag,
    given,
    jobs_flag,
    once,
    parse_settings,
    situation_flags,
    splits_flag,
    stakes_flag,
    strategy_flag,
    table_flags,
    tags_flag,
    wager_flag,
)
from analyzer.cli.output import GuardedCommand, Output, output_flags
from analyzer.output.formats import LONG_TABLES, PICTURES, PLAIN, TREES
from analyzer.rules.game import Game
from analyzer.support.errors import OutputError
from analyzer.support.files.writing import is_device


@click.command(cls=GuardedCommand)
@table_flags()
@situation_flags
@count_flags
@bet_flag
@once("--depth", metavar="N", help="How many cards deep to unfold.")
@splits_flag
@fast_flag
@fractions_flag
@output_flags(TREES)
def explain(game: Game, shoe: Shoe, situation: dict[str, Any], fractions: bool, output: Output, **flags: Any) -> None:
    """Why? The working behind a situation, or with no cards a whole bet."""
    from analyzer.teaching.explain_view import explanation_view

    explanation = analyzer.explain(game, shoe, **situation, **given(**flags))
    output.write(explanation_view(explanation, fractions))


@click.command(cls=GuardedCommand)
@table_flags()
@bet_flag
@once("--in", "variable", metavar="WHAT", help="decks (the default), a payout option, or a line of the paytable.")
@once("--edge", metavar="EDGE", help="With a payout: find it for this house edge, like 2%, instead of 0.")
@once("--terms", metavar="N", help="How many terms in 1/n to give; 3 by default.")
@once("--strategy", metavar="FILE", help="Play by this chart instead of ours.")
@splits_flag
@output_flags()
def formula(game: Game, shoe: Shoe, output: Output, **flags: Any) -> None:
    """What is a bet worth as a formula, in the number of decks or in a payout?"""
    from analyzer.formulas.view import formula_view

    output.write(formula_view(analyzer.formula(game, shoe, **given(**flags))))


@click.command(cls=GuardedCommand)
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
@strategy_flag
@splits_flag
@fast_flag
@fractions_flag
@output_flags(PICTURES)
def session(game: Game, shoe: Shoe, fractions: bool, output: Output, **flags: Any) -> None:
    """Where will I be after N rounds, and what bankroll do I need?"""
    from analyzer.sessions.view import session_view

    output.write(session_view(analyzer.session(game, shoe=shoe, **given(**flags)), fractions))


@click.command(cls=GuardedCommand)
@table_flags()
@situation_flags
@bets_flag
@tags_flag
@splits_flag
@fast_flag
@output_flags(PICTURES)
def removal(game: Game, shoe: Shoe, situation: dict[str, Any], output: Output, **flags: Any) -> None:
    """What does each card's removal change?"""
    from analyzer.teaching.removal_view import removal_view

    output.write(removal_view(analyzer.removal(game, shoe, **situation, **given(**flags))))


@click.command(cls=GuardedCommand)
@table_flags()
@bets_flag
@wager_flag
@stakes_flag
@once("--author", metavar="TEXT", help="Who issues the report, if not as the table file says.")
@once("--date", metavar="TEXT", help="Its date, likewise.")
@once("--revision", metavar="TEXT", help="Its revision, likewise.")
@once("--poor-strategy", "strategy", metavar="FILE", help="A chart to stand as the poor strategy, instead of ours.")
@once("--rounds", metavar="N", help="How many rounds of each bet to simulate: 1,000,000 by default, or 0.")
@once("--seed", metavar="N", help="The simulation's seed; 0 by default.")
@once("--rounds-per-hour", metavar="N", help="Give the house's expected win an hour at this pace.")
@once("--average-bet", metavar="AMOUNT", help="The initial bet, in money, for the win an hour.")
@splits_flag
@fast_flag
@output_flags()
def report(game: Game, shoe: Shoe, strategy: str | None, output: Output, **flags: Any) -> None:
    """What would a test lab ask? The whole mathematics of a table, as a document."""
    from analyzer.report.view import report_view

    output.write(report_view(analyzer.report(game, shoe, poor_strategy=strategy, **given(**flags))))


@click.command(cls=GuardedCommand)
@table_flags()
@click.option("--vary", multiple=True, metavar="NAME=VALUES", help="decks=1,2,6, or a rule's values. Repeatable.")
@once("--shoes", metavar="FILE", help="Solve each shoe of this file: counts as for --shoe, one shoe to a row.")
@once("--strategy", metavar="FILE", help="Play every shoe by this chart instead of perfectly.")
@bets_flag
@jobs_flag
@once("--cluster", metavar="ADDRESS", help="Run on the dask scheduler at this address.")
@once("--journal", metavar="FILE", help="Keep finished rows here, to resume from. With -o F it is F.progress.")
@click.option("--restart", is_flag=True, help="Drop the rows of an unfinished sweep.")
@splits_flag
@fast_flag
@output_flags(LONG_TABLES)
def sweep(game: Game, shoe: Shoe, vary: tuple[str, ...], journal: str | None, output: Output, **flags: Any) -> None:
    """What does each change of rules cost, or each of many shoes?"""
    from analyzer.sweeps.view import problems, sweep_view

    grid = parse_settings("--vary", vary, "decks=1,2,6")
    if journal is None and output.path and not is_device(output.path):
        journal = f"{output.path}.progress"
    result = analyzer.sweep(game, shoe, vary=grid, journal=journal, **given(**flags))
    output.write(sweep_view(result))
    output.remark(result.notes)
    output.warn(problems(result))
    result.discard()


@click.command(cls=GuardedCommand)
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


COMMANDS = (dealer, explain, formula, session, removal, report, sweep)
