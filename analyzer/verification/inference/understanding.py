"""From a log and what the user says of it, to a reader of its rounds; or to a refusal that says what to do."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.interface import Solved
from analyzer.games import log_words
from analyzer.rules.roles import SeatRole
from analyzer.support.errors import LogError, argument, suggestion
from analyzer.support.files.batches import Batch
from analyzer.support.files.delimited import NONE
from analyzer.support.files.layouts import save_layout_text
from analyzer.support.files.rows import HEAD, Source
from analyzer.support.files.workbooks import HOW_TO_CALCULATE, UNCALCULATED
from analyzer.support.files.writing import FilePath
from analyzer.support.numbers import parse_money
from analyzer.verification.inference.choosing import choose_layout
from analyzer.verification.inference.heading import bare_layout, is_prose, with_lists
from analyzer.verification.inference.refusal import AmbiguityError, header_to_print, refusal
from analyzer.verification.inference.trial import Trial
from analyzer.verification.logs.cells import Memos
from analyzer.verification.logs.layout import (
    INITIAL_BET,
    LARGEST_AMOUNT,
    SMALLEST_STAKE,
    LogLayout,
    columns_argument,
    field_names,
    read_layout,
)
from analyzer.verification.logs.rounds import RoundReader
from analyzer.verification.logs.table import LogTable
from analyzer.verification.replaying import Replayer, Rounds


class Request(NamedTuple):
    """What the user says of the layout: these arguments of `verify`."""

    columns: Mapping[str, object]
    stake: object
    layout: FilePath | LogLayout | None
    save_layout: FilePath | None


def understand(source: Source, optimal: Solved, request: Request) -> tuple[RoundReader, Rounds]:
    """Find the log's layout. Return a reader that has read nothing yet, and the log's first rounds.

    `optimal` is the bet played perfectly, by which a trial finds the likeliest way to play a round.
    """
    engine = optimal.engine
    rules = engine.replay.rules
    layout, memos = _starting_layout(rules, source, request), Memos(rules)
    table, is_to_guess = LogTable(source, layout), not any(layout.fields.values())
    layout, given = _as_told(rules, table, layout, request)
    replayer = Replayer(engine, layout)
    try:
        if is_to_guess:
            table.require_rows()
            if not given and not (layout.skip or layout.cut) and is_prose(source):
                way_out = f"{header_to_print(rules)} Or give a layout that says how to cut up these lines."
                lines = layout.but(separator=NONE, header_line=0)
                raise AmbiguityError(f"{table.name} is prose, and prose is not read.", lines, way_out)
            trial = Trial(table, replayer, memos, engine.replay.logged_play(optimal), given)
            layout = layout if layout.lists else with_lists(trial, layout)
            if layout.lists:  # Each item of those lists is now a row of its own.
                trial = replace(trial, table=(table := LogTable(source, layout)))
            layout = choose_layout(trial, layout)
        replayer = replayer.by(layout)
        first = _first_rounds(RoundReader(table, replayer, memos))
    except AmbiguityError as question:
        raise refusal(question, LogTable(source, question.layout), request.save_layout) from None
    if request.save_layout is not None:
        save_layout_text(str(layout), request.save_layout)
    return RoundReader(table, replayer, memos), first


def _starting_layout(rules: BetRules, source: Source, request: Request) -> LogLayout:
    """The layout that the user gave, or else one that has only the separator and the header."""
    if isinstance(request.layout, LogLayout):
        for name in request.layout.fields.keys() - set(field_names(rules)):
            if request.layout.has(name):
                raise LogError(f"The layout has the field {name!r}, which a log of {rules.game.name} has not.")
        return request.layout.but(fields={name: request.layout.fields.get(name, ()) for name in field_names(rules)})
    return bare_layout(rules, source) if request.layout is None else read_layout(rules, request.layout)


def _as_told(rules: BetRules, table: LogTable, layout: LogLayout, request: Request) -> tuple[LogLayout, set[str]]:
    """The layout with the columns and the stake that the user gave, and the fields that those settle."""
    given: set[str] = set()
    for field, value in request.columns.items():
        name = field.strip().lower()
        if name not in layout.fields and name in log_words.HOUSE_FIELDS:
            name = rules.roles.seat(SeatRole.HOUSE) or name
        if name not in layout.fields:
            raise LogError(f"A log of {rules.game.name} has no field {field!r}. {suggestion(field, layout.fields)}")
        layout, given = layout.with_field(name, *map(table.place, table.positions(value))), given | {name}
    for name, its_other_form in (("net", "gross"), ("balance", "balance_before")):
        if name in given and not layout.has(name):
            given.add(its_other_form)
    if request.stake is not None:
        amount = parse_money(request.stake)
        if amount is None or not SMALLEST_STAKE <= amount <= LARGEST_AMOUNT:
            example = argument("stake=10", "--stake 10")
            raise LogError(f"The stake cannot be '{request.stake}'. Give every round's initial bet, like {example}.")
        layout = layout.with_field("stake").but(first_bet=float(amount), stake_covers=INITIAL_BET)
        given.add("stake")
    if rules.is_side_bet:  # The round's result is not that of the bet.
        layout = layout.with_fields({name: () for name in layout.fields if name == "winner" or name.endswith("_total")})
    return layout, given


def _first_rounds(reader: RoundReader) -> Rounds:
    """The rounds of the log's first rows. It is refused if there are none."""
    rules, table, layout = reader.rules, reader.table, reader.layout
    table.require_rows()
    if not layout.has_results(rules):
        raise _no_results(rules, table, layout)
    batch = Batch.of(table.sample[:HEAD], reader.positions)
    # A long log's sample may end within a round, which `read` holds back.
    first = reader.read_whole(batch) if table.is_whole else next(reader.read([batch]), None)
    if first is None:
        why = [f" At {table.source.sheets.place(line)}, {reason}." for line, reason in reader.leftovers.named[:1]]
        cause = f"{table.name} starts with no round that can be read.{''.join(why)}"
        raise AmbiguityError(cause, layout, header_to_print(rules))
    return first


def _no_results(rules: BetRules, table: LogTable, layout: LogLayout) -> AmbiguityError:
    """The refusal of a log in which neither cards nor results were found."""
    if any(UNCALCULATED in cells for _, cells in table.sample):
        return AmbiguityError(f"For its results, {table.name} has {UNCALCULATED}.", layout, HOW_TO_CALCULATE)
    cards = " and ".join(rules.dealt_seats)
    cause = f"{table.name} has no column that is plainly a result, nor the cards of {cards} in {rules.game.name}."
    flags = columns_argument({"net": "NAME"})
    return AmbiguityError(
        cause, layout, f"{header_to_print(rules)} If it has results, name their column, like {flags}."
    )
