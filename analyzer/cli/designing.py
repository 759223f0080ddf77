"""The commands for designing a game and having it approved."""

from typing import Any

import click

import analyzer
from analyzer.cards.shoe import Shoe
from analyzer.cli.flags import (
    bets_flag,
    fast_flag,
    given,
    jobs_flag,
    once,
    only_flag,
    splits_flag,
    stakes_flag,
    strategy_flags,
    table_flags,
    vary_flag,
    wager_flag,
)
from analyzer.cli.output import Output, command, output_flags
from analyzer.output.formats import LONG_TABLES
from analyzer.rules.game import Game
from analyzer.support.files.writing import is_device


@command
@table_flags()
@vary_flag
@once("--shoes", metavar="FILE", help="Solve each shoe of this file: counts as for --shoe, one shoe to a row.")
@strategy_flags("Play every shoe by this chart instead of perfectly.")
@bets_flag
@jobs_flag
@once("--cluster", metavar="ADDRESS", help="Run on the dask scheduler at this address.")
@once("--journal", metavar="FILE", help="Keep finished rows here, to resume from. With -o F it is F.progress.")
@click.option("--restart", is_flag=True, help="Drop the rows of an unfinished sweep.")
@splits_flag
@fast_flag
@output_flags(LONG_TABLES)
def sweep(game: Game, shoe: Shoe, journal: str | None, output: Output, **flags: Any) -> None:
    """What does each change of rules cost, or each of many shoes?"""
    from analyzer.sweeps.view import problems, sweep_view

    if journal is None and output.path and not is_device(output.path):
        journal = f"{output.path}.progress"
    result = analyzer.sweep(game, shoe, journal=journal, **given(**flags))
    output.write(sweep_view(result))
    output.remark(result.notes)
    output.warn(problems(result))
    result.discard()


@command
@table_flags()
@bets_flag
@wager_flag
@stakes_flag
@once("--author", metavar="TEXT", help="Who issues the report, if not as the table file says.")
@once("--date", metavar="TEXT", help="The report's date, if not as the table file says.")
@once("--revision", metavar="TEXT", help="The report's revision, if not as the table file says.")
@once("--poor-strategy", "strategy", metavar="FILE", help="A chart to stand as the poor strategy, instead of ours.")
@only_flag
@once("--rounds", metavar="N", help="How many rounds of each bet to simulate: 1,000,000 by default, or 0.")
@once("--seed", metavar="N", help="The simulation's seed; 0 by default.")
@once("--rounds-per-hour", metavar="N", help="Give the house's expected win an hour at this pace.")
@once("--average-bet", metavar="AMOUNT", help="The initial bet, in money, for the win an hour.")
@splits_flag
@fast_flag
@output_flags()
def report(game: Game, shoe: Shoe, strategy: str | None, output: Output, **flags: Any) -> None:
    """What would a test lab ask? The whole mathematics of a table, as a document."""
    from analyzer.reports.view import report_view

    output.write(report_view(analyzer.report(game, shoe, poor_strategy=strategy, **given(**flags))))
