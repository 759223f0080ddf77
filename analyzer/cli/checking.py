"""The commands for checking a simulator."""

import sys
from typing import Any

import click

import analyzer
from analyzer.cards.shoe import Shoe
from analyzer.cli.flags import (
    bet_flag,
    given,
    layout_flags,
    once,
    parse_settings,
    ramp_flags,
    rounding_flag,
    splits_flag,
    start_flag,
    strategy_flags,
    table_flags,
    tags_flag,
    wager_flag,
)
from analyzer.cli.output import Output, command, open_output, output_flags, output_path
from analyzer.output.formats import choose_format, choose_log_format
from analyzer.rules.choosing_shoe import shoe_for
from analyzer.rules.game import Game
from analyzer.support.errors import LogError

EXIT_STATUS = {"consistent": 0, "fail": 1, "inconclusive": 3}


@command
@table_flags()
@click.argument("log", required=False)
@click.option("--column", "columns", multiple=True, metavar="FIELD=NAME", help="A field's header, or position from 1.")
@once("--stake", metavar="AMOUNT", help="The initial bet, where it is constant and not in the log.")
@layout_flags("log")
@once("--shuffle", metavar="HOW", help="fresh (every round) or cut (shoes dealt to a cut card).")
@once("--penetration", metavar="SHARE", help="The share of each shoe that is dealt, to expect the cut card's effect.")
@once("--rounds", metavar="N", help="With no log: the number of rounds.")
@once("--mean", metavar="NET", help="With no log: the mean net per initial bet, like -0.651%.")
@once("--counts", "tallies", metavar="COUNTS", help="With no log: banker=45860,player=44625,tie=9515.")
@once("--seats", metavar="N", help="With no log: the seats that shared a dealer.")
@bet_flag
@wager_flag
@once("--stakes", metavar="A,B,C", help="The initial bet at each box. Totals are then of whole rounds, in money.")
@strategy_flags("The chart that was played, or best. Poorer results are then a fault.")
@tags_flag
@rounding_flag
@start_flag
@once("--false-alarm-rate", "--alpha", metavar="RATE", help="Of all the tests together; 0.001 by default.")
@once("--tolerance", metavar="ERROR", help="The error that totals must be able to show: 0.01 or 1% by default.")
@splits_flag
@output_flags()
def verify(
    game: Game,
    shoe: Shoe,
    *,
    log: str | None,
    columns: tuple[str, ...],
    stake: str | None,
    rounds: str | None,
    mean: str | None,
    tallies: str | None,
    seats: str | None,
    layout: str | None,
    save_layout: str | None,
    output: Output,
    **shared: Any,
) -> int:
    """Is this simulator right?

    LOG is a file, or - for standard input.
    """
    from analyzer.verification.view import verification_view

    totals = given(rounds=rounds, mean=mean, counts=tallies, seats=seats)
    if log is None and not totals and not sys.stdin.isatty():
        log = "-"
    if log is None:
        if columns or stake or layout or save_layout:
            raise LogError("--column, --stake and a layout describe a log. Give one, or leave them out.")
        result = analyzer.verify_totals(game, shoe, **totals, **given(**shared))
    elif totals:
        raise LogError(f"--{next(iter(totals))} is for totals with no log. Give the log or the totals.")
    else:
        named = parse_settings("--column", columns, "net=profit")
        reading = given(stake=stake, layout=layout, save_layout=save_layout)
        result = analyzer.verify(game, log, shoe, columns=named, **reading, **given(**shared))
    output.remark(result.reading)
    output.write(verification_view(result))
    return EXIT_STATUS[result.verdict]


@command
@table_flags()
@once("--rounds", metavar="N", required=True, help="How many rounds to play.")
@once("--seed", metavar="N", help="The same seed gives the same rounds; 0 by default.")
@bet_flag
@strategy_flags()
@once("--seats", metavar="N", help="Seats, or 21 Duel's hands, against one dealer.")
@once("--stakes", "--stake", metavar="A,B,C", help="The initial bet, or one for each seat.")
@wager_flag
@once("--penetration", metavar="SHARE", help="Deal each shoe to a cut card, like 0.75. Else every round is fresh.")
@tags_flag
@rounding_flag
@start_flag
@ramp_flags
@click.option("--summary", is_flag=True, help="Give totals instead of a log.")
@splits_flag
@once("--format", "format_", metavar="F", help="csv or jsonl; for a summary, text, json and the like.")
@once("-o", "--output", "file", metavar="FILE", help="Write to a file, gzipped if it ends in .gz.")
def simulate(
    game: Game, shoe: Shoe, rounds: str, summary: bool, format_: str | None, file: str | None, **flags: Any
) -> None:
    """What does a correct log look like?"""
    from analyzer.simulation.view import log_pieces, summary_view

    path = output_path(file)
    with open_output(choose_format(format_, path) if summary else choose_log_format(format_, path), path) as output:
        simulation = analyzer.simulate(game, rounds, shoe, **given(**flags))
        if summary:
            output.write(summary_view(simulation))
        else:
            output.stream(log_pieces(simulation, output.format))


@command
@table_flags()
@bet_flag
@output_flags()
def vectors(game: Game, shoe: Shoe, bet: str | None, output: Output) -> None:
    """Which deals test every rule, and what should each pay?"""
    from analyzer.simulation.view import vectors_view

    output.write(vectors_view(analyzer.vectors(game, shoe, bet=bet), table=(game, shoe_for(game, shoe))))
