"""The commands for playing well: by a chart, hand by hand, and by the count."""

from typing import Any

import click

import analyzer
from analyzer.cards.shoe import Shoe
from analyzer.cli.flags import (
    bets_flag,
    count_flags,
    fast_flag,
    fractions_flag,
    given,
    jobs_flag,
    layout_flags,
    left_flag,
    once,
    only_flag,
    players_flag,
    ramp_flags,
    rounding_flag,
    situation_flags,
    splits_flag,
    start_flag,
    strategy_flags,
    table_flags,
    tags_flag,
    vary_flag,
)
from analyzer.cli.output import Output, command, output_flags
from analyzer.output.formats import PICTURES, VARIED_CHARTS
from analyzer.rules.game import Game
from analyzer.support.errors import OutputError


@command
@table_flags()
@click.option(
    "--full", is_flag=True, help="List every combination of cards with each action's value, or a list's exceptions."
)
@vary_flag
@tags_flag
@left_flag
@rounding_flag
@start_flag
@once("--top", metavar="N", help="The most lines of a poker game's list; or keep the N indices that gain the most.")
@ramp_flags
@jobs_flag
@splits_flag
@fast_flag
@output_flags(PICTURES)
def chart(game: Game, shoe: Shoe, full: bool, output: Output, **flags: Any) -> None:
    """How should I play? The basic strategy, and with --tags by the count too.

    With --vary and -o page.html: one page with a chart for each table, and a picker.
    """
    from analyzer.charts.varied_view import charts_view
    from analyzer.charts.view import chart_view

    if flags["vary"] and full:
        raise OutputError("--full lists the hands of one chart, and --vary makes several. Leave out one of them.")
    if flags["vary"] and output.format not in VARIED_CHARTS:
        raise OutputError(
            f"--vary makes several charts, and {output.format} holds one. Ask for html, text, markdown or json."
        )
    if full and output.format in ("svg", "png", "pdf", "latex"):
        raise OutputError(
            "--full lists more hands than one sheet holds. Ask for it as text, markdown, csv, json, html or xlsx."
        )
    result = analyzer.chart(game, shoe, **given(**flags))
    output.write(charts_view(result) if isinstance(result, analyzer.Charts) else chart_view(result, full))


@command
@table_flags()
@situation_flags
@count_flags
@strategy_flags("Follow each action with this chart's play instead of the best.")
@splits_flag
@fast_flag
@fractions_flag
@output_flags()
def hand(game: Game, shoe: Shoe, situation: dict[str, Any], fractions: bool, output: Output, **flags: Any) -> None:
    """What is each action worth here?"""
    from analyzer.solving.hand_view import advice_view

    output.write(advice_view(analyzer.hand(game, shoe, **situation, **given(**flags)), fractions))


@command
@table_flags()
@click.argument("charts", metavar="FILE...", nargs=-1, required=True)
@only_flag
@layout_flags("chart")
@tags_flag
@left_flag
@rounding_flag
@start_flag
@jobs_flag
@splits_flag
@fast_flag
@output_flags()
def grade(game: Game, shoe: Shoe, charts: tuple[str, ...], output: Output, **flags: Any) -> None:
    """What does my chart cost, cell by cell or line by line?

    It may be in several files.
    """
    from analyzer.charts.grade_view import grade_view

    result = analyzer.grade(game, charts, shoe, **given(**flags))
    output.remark(result.graded.readings)
    output.write(grade_view(result))


@command
@table_flags()
@count_flags
@bets_flag
@strategy_flags("Play by this chart instead of as is best for the starting shoe.")
@once("--penetration", metavar="SHARE", help="Go over a whole shoe, of which this share is dealt.")
@rounding_flag
@once("--spread", metavar="LEAST-MOST", help="Find the best ramp of bets within these, like 1-10.")
@ramp_flags
@once("--ruin", "--risk", metavar="RISK", help="Give the bankroll for this risk of losing it all; 5% by default.")
@players_flag
@once("--level", metavar="N", help="Suggest the best balanced tags from -N to N, and use them if none are given.")
@jobs_flag
@splits_flag
@fast_flag
@fractions_flag
@output_flags(PICTURES)
def count(game: Game, shoe: Shoe, fractions: bool, output: Output, **flags: Any) -> None:
    """What is each bet worth at each count, and what does counting win?

    --left asks about one depth of the shoe, and --penetration about a whole shoe.
    """
    from analyzer.counting.table_view import count_view
    from analyzer.counting.whole_shoe_view import whole_shoe_view

    result = analyzer.count(game, shoe, **given(**flags))
    output.write(whole_shoe_view(result) if isinstance(result, analyzer.WholeShoe) else count_view(result, fractions))
