"""From a log and what the user says of it, to a reader of its rounds; or to a refusal that says what to do."""

from collections.abc import Mapping
from typing import NamedTuple

from analyzer.engines.shoe.dealing.transition_table import Rulebook, tracker
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.rules.roles import PLAYER, SeatRole
from analyzer.support.errors import LogError, argument, suggestion
from analyzer.support.files.batches import Batch
from analyzer.support.files.layouts import FilePath, nearest_layout, save_layout_text
from analyzer.support.files.rows import HEAD, Source
from analyzer.support.files.workbooks import HOW_TO_CALCULATE, UNCALCULATED
from analyzer.support.numbers import parse_money
from analyzer.verification.inference.choosing import choose_layout
from analyzer.verification.inference.heading import is_prose, with_heading, with_lists
from analyzer.verification.inference.trial import AmbiguityError, Trial
from analyzer.verification.logs.arguments import columns_argument
from analyzer.verification.logs.cells import Memos
from analyzer.verification.logs.layout import (
    FIRST_BET,
    LARGEST_AMOUNT,
    SMALLEST_STAKE,
    LogLayout,
    field_names,
    read_layout,
)
from analyzer.verification.logs.results import usual_side
from analyzer.verification.logs.rounds import RoundReader
from analyzer.verification.logs.table import LogTable
from analyzer.verification.play import Play
from analyzer.verification.replaying import Replayer, Rounds


class Request(NamedTuple):
    """As `verify` takes them."""

    columns: Mapping[str, object]
    stake: object
    layout: FilePath | LogLayout | None
    save_layout: FilePath | None


def understand(
    book: Rulebook, source: Source, optimal: Evaluation, request: Request
) -> tuple[RoundReader, Replayer, Rounds]:
    """The reader has read nothing yet. The rounds are the log's first."""
    layout, memos = _starting_layout(book, source, request), Memos(book)
    table = LogTable(source, layout)
    layout, given = _as_told(book, table, layout, request)
    replayer = Replayer(book, layout, tracker(optimal.graph))
    try:
        if request.layout is None:
            _require_rounds(book, table)
            play = Play(book, optimal)
            layout = with_lists(trial := Trial(table, replayer, memos, play, given), layout)
            if layout.lists:
                trial = Trial(table := LogTable(source, layout), replayer, memos, play, given)
            layout = choose_layout(trial, layout)
        replayer = replayer.by(layout)
        first = _first_rounds(RoundReader(table, replayer, memos))
    except AmbiguityError as question:
        ending = nearest_layout(str(question.layout), question.keys, request.save_layout)
        raise LogError(f"{question} {ending}") from None
    if request.save_layout is not None:
        save_layout_text(str(layout), request.save_layout)
    return RoundReader(table, replayer, memos), replayer, first


def _starting_layout(book: Rulebook, source: Source, request: Request) -> LogLayout:
    if isinstance(request.layout, LogLayout):
        for name in request.layout.fields.keys() - set(field_names(book)):
            if request.layout.has(name):
                raise LogError(f"The layout has the field {name!r}, which a log of {book.game.name} has not.")
        return request.layout.but(fields={name: request.layout.fields.get(name, ()) for name in field_names(book)})
    if request.layout is not None:
        return read_layout(book, request.layout)
    layout = with_heading(book, source, LogLayout(dict.fromkeys(field_names(book), ())))
    if not request.columns and is_prose(source):
        raise LogError(
            f"{source.name} is prose, and prose is not read. Have the program write a row for each round instead, "
            f"as CSV under the header {','.join(book.dealt_seats)},net, or as JSON Lines."
        )
    return layout


def _as_told(book: Rulebook, table: LogTable, layout: LogLayout, request: Request) -> tuple[LogLayout, set[str]]:
    """With the columns and the stake of the request, and the fields that they settle."""
    given: set[str] = set()
    for field, value in request.columns.items():
        name = field.strip().lower()
        if name not in layout.fields and name in book.log_words.house_fields:
            name = book.table.roles.seat(SeatRole.HOUSE) or name
        if name not in layout.fields:
            raise LogError(f"A log of {book.game.name} has no field {field!r}. {suggestion(field, layout.fields)}")
        layout, given = layout.with_field(name, *map(table.place, table.positions(value))), given | {name}
    for name, its_other_form in (("net", "gross"), ("balance", "balance_before")):
        if name in given and not layout.has(name):
            given.add(its_other_form)
    if request.stake is not None:
        amount = parse_money(request.stake)
        if amount is None or not SMALLEST_STAKE <= amount <= LARGEST_AMOUNT:
            example = argument("stake=10", "--stake 10")
            raise LogError(
                f"The stake cannot be '{request.stake}'. Give the initial bet of every round, like {example}."
            )
        layout = layout.with_field("stake").but(first_bet=float(amount), stake_covers=FIRST_BET)
        given.add("stake")
    if book.is_side_bet:  # The round's result is not that of the bet.
        layout = layout.with_fields({name: () for name in layout.fields if name == "winner" or name.endswith("_total")})
    return layout, given


def _require_rounds(book: Rulebook, table: LogTable) -> None:
    """One row with a number under each of the three results counts them."""
    counted = {
        usual_side(book, table.name_at(at))
        for at in range(table.width)
        if "".join(table.cells_at(at)).strip().isdecimal()
    }
    if len(table.likely_rounds) == 1 and len(counted - {None}) == len(book.conventions.sides):
        example = ",".join(f"{side}=N" for side in book.conventions.sides)
        counts = argument(f"verify_totals(counts={example!r})", f"--counts {example}")
        raise LogError(f"{table.name} seems to hold totals, not rounds. Give them with no log, as {counts}.")


def _first_rounds(reader: RoundReader) -> Rounds:
    book, table, layout = reader.book, reader.table, reader.layout
    table.require_rows()
    if not layout.has_results(book):
        raise _no_results(book, table, layout)
    batch = Batch.of(table.sample[:HEAD], reader.positions)
    # A long log's sample may end within a round, which `read` holds back.
    first = next(reader.read([batch]), None) if len(table.sample) > HEAD / 2 else reader.read_whole(batch)
    if first is None:
        why = "".join(
            f" At {table.source.sheets.place(line)}, {reason}." for line, reason in reader.leftovers.named[:1]
        )
        question = f"{table.name} starts with no round that can be read.{why} Check the game, and {columns_argument()}."
        raise AmbiguityError(question, layout, *filter(layout.has, layout.fields))
    return first


def _no_results(book: Rulebook, table: LogTable, layout: LogLayout) -> Exception:
    header, name = [cell for cell in table.header or () if cell], table.name
    if any(UNCALCULATED in cells for _, cells in table.sample):
        return LogError(f"Where {name} could have its results, it has {UNCALCULATED}. {HOW_TO_CALCULATE}")
    example = ",".join(table.cells_at(at)[0] for at in range(table.width))[:80]
    found = f"Its columns are {', '.join(header)[:400]}" if header else f"It has no header, and a row is {example!r}"
    question = (
        f"{name} has no column that is plainly a result, nor the cards of {' and '.join(book.dealt_seats)}. {found}. "
        f"Name them by header or position, like {columns_argument({'net': 'NAME', PLAYER: '1,2,3'})}."
    )
    return AmbiguityError(question, layout, *book.dealt_seats, "net", "winner")
