"""The output of `simulate` and `vectors`."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from analyzer.cards.card import Card
from analyzer.cards.notation import format_cards
from analyzer.cards.shoe import Shoe
from analyzer.charts.indices_view import ramp_data
from analyzer.engines.shoe.dealing.records import HAND_SEPARATOR
from analyzer.output import numbers
from analyzer.output.about import (
    boxes_data,
    counting_data,
    counting_note,
    preamble,
    preamble_without_game,
    rules_line,
    stakes_in_words,
    table_title,
)
from analyzer.output.formats.plain import csv_pieces
from analyzer.output.page import Page, PageTable, Part, View, sentences
from analyzer.output.spelling import cards_in_words
from analyzer.rounds.view import chance_data
from analyzer.rules.game import Game
from analyzer.simulation.simulate import Simulation
from analyzer.simulation.vectors import Vector
from analyzer.simulation.winnings_view import (
    WINNINGS_NOTE,
    true_count_rows,
    true_count_table,
    winnings_data,
    winnings_table,
)
from analyzer.solving.view import splits_note
from analyzer.support.errors import counted

_NUMERIC = ("round", "seat", "shoe", "stake", "net", "running_count", "cards_left")
_HOW_TO_DEAL = (
    "Deal each deck from the left and answer with the actions in order; the other columns are the right result."
)


def log_pieces(simulation: Simulation, format_: str) -> Iterator[bytes]:
    """A log as CSV or JSON Lines, a piece at a time, since it need not fit in memory."""
    fields, rows = simulation.fields, simulation.rows()
    numeric = [name in _NUMERIC or name.endswith(("_total", "_stake", "_net")) for name in fields]
    if format_ == "csv":
        yield from map(str.encode, csv_pieces(chain([fields], rows)))
        return
    while some := list(islice(rows, 10_000)):
        yield "".join(_json_line(fields, row, numeric) for row in some).encode()


def _json_line(fields: Sequence[str], row: Sequence[str], numeric: Sequence[bool]) -> str:
    pairs = (
        f"{json.dumps(name)}: {cell if is_number else json.dumps(cell)}"
        for name, cell, is_number in zip(fields, row, numeric, strict=True)
    )
    return f"{{{', '.join(pairs)}}}\n"


def summary_view(simulation: Simulation) -> View:
    summary, seats, ev = simulation.summary, len(simulation.stakes), simulation.ev
    shuffle = (
        "a fresh shoe each round"
        if simulation.penetration is None
        else f"{numbers.share(simulation.penetration)} of each shoe dealt"
    )
    figures = [
        [
            f"Mean net, {'in money' if simulation.boxes else 'per initial bet'}",
            numbers.decimal(summary.mean, signed=True),
        ],
        ["Its standard error", numbers.decimal(summary.standard_error)],
        [
            "Exact value, from a fresh shoe" + (" with no count" if simulation.counting else ""),
            numbers.decimal(ev, signed=True),
        ],
    ]
    total = sum(summary.counts.values())
    counts = [
        [f"{net:+.12g}" if net else "0", numbers.whole(count), numbers.percent(count / total)]
        for net, count in summary.counts.items()
    ]
    of_seats = f" of {seats} seats" if seats > 1 else ""
    if simulation.boxes:
        of_seats = f" with {stakes_in_words(simulation.boxes)}"
    about = f"Simulated: {counted(summary.rounds, 'round')}{of_seats}, {shuffle}, seed {simulation.seed}."
    parts: list[Part] = [
        rules_line(simulation.game),
        about,
        PageTable(["Figure", "Value"], figures, "lr"),
        PageTable(["Net", "Count", "Share"], counts, "r"),
        *_round_parts(simulation),
        *_count_parts(simulation),
        splits_note(simulation.solution),
    ]
    data = preamble(simulation.game, simulation.shoe) | {
        "rounds": summary.rounds,
        "seats": seats,
        "splits": simulation.solution.split_method,
        "seed": simulation.seed,
        "penetration": simulation.penetration and float(simulation.penetration),
        "mean": numbers.as_json(summary.mean),
        "standard_error": numbers.as_json(summary.standard_error),
        "ev": numbers.as_json(ev),
        "counts": [{"net": net, "count": count} for net, count in summary.counts.items()],
        "round": _round_data(simulation),
        **_count_data(simulation),
    }
    return View(
        lambda: Page(table_title(simulation.game, simulation.shoe), parts),
        lambda: data,
        lambda: [["net", "count"], *summary.counts.items()],
    )


def _round_parts(simulation: Simulation) -> list[Part]:
    totals = simulation.round
    if totals is None or not (simulation.boxes or len(simulation.stakes) > 1 or simulation.stakes[0] != 1):
        return []
    rows = [
        ["Mean net", numbers.decimal(totals.mean, signed=True), numbers.decimal(totals.mean_error)],
        ["Variance", numbers.decimal(totals.variance), numbers.decimal(totals.variance_error)],
    ]
    return [PageTable(["A whole round, in money", "Value", "Standard error"], rows, "lr")]


def _round_data(simulation: Simulation) -> dict[str, Any] | None:
    if (totals := simulation.round) is None:
        return None
    return {
        "boxes": boxes_data(simulation.boxes or [{simulation.solution.bet: stake} for stake in simulation.stakes]),
        "ev": numbers.estimated(totals.mean, totals.mean_error),
        "variance": numbers.estimated(totals.variance, totals.variance_error),
        "distribution": [chance_data(net, *share) for net, share in totals.shares().items()],
    }


def _count_parts(simulation: Simulation) -> list[Part]:
    counting, rounds, winnings = simulation.counting, simulation.by_true_count, simulation.winnings
    if not (counting and rounds and winnings):
        return []
    return [
        true_count_table(counting, {"Value": rounds}, simulation.ramp),
        winnings_table(winnings, simulation.ramp),
        sentences(counting_note(counting), WINNINGS_NOTE),
    ]


def _count_data(simulation: Simulation) -> dict[str, Any]:
    counting, rounds, winnings = simulation.counting, simulation.by_true_count, simulation.winnings
    if not (counting and rounds and winnings):
        return {}
    return counting_data(counting) | {
        "ramp": ramp_data(simulation.ramp),
        "rows": true_count_rows({simulation.solution.bet: rounds}, simulation.ramp),
        "whole_shoe": winnings_data(winnings),
    }


def vectors_view(vectors: Sequence[Vector], table: tuple[Game, Shoe] | None = None) -> View:
    """Vectors do not know their game and shoe, so those are named only if `table` gives them."""
    seats = list(vectors[0].cards) if vectors else []
    header = ["vector", "deck", "actions", *seats, "net", "settlement"]

    def page() -> Page:
        results = PageTable(header, [_vector_cells(each, seats, cards_in_words) for each in vectors])
        results = results.without_empty_columns()
        if table is None:
            return Page("Test vectors", [_HOW_TO_DEAL, results])
        game, shoe = table
        return Page(table_title(game, shoe), [rules_line(game), _HOW_TO_DEAL, results])

    def data() -> dict[str, Any]:
        start = preamble(*table) if table else preamble_without_game()
        return start | {"vectors": list(map(_vector_data, vectors))}

    def rows() -> list[list[str]]:
        return [
            [*header, *(f"stack_{seat}" for seat in seats)],
            *(
                [*_vector_cells(each, seats, format_cards), *map(format_cards, each.stacks.values())]
                for each in vectors
            ),
        ]

    return View(page, data, rows)


def _vector_cells(vector: Vector, seats: Sequence[str], spell: Callable[[Iterable[Card]], str]) -> list[str]:
    """The first seat is the player's, whose cards are given hand by hand."""
    return [
        str(vector.number),
        spell(vector.deck),
        " ".join(vector.actions),
        HAND_SEPARATOR.join(map(spell, vector.hands)),
        *(spell(vector.cards[seat]) for seat in seats[1:]),
        numbers.amount(vector.net),
        vector.settlement,
    ]


def _vector_data(vector: Vector) -> dict[str, Any]:
    return {
        "number": vector.number,
        "deck": list(map(str, vector.deck)),
        "stacks": {seat: list(map(str, cards)) for seat, cards in vector.stacks.items()},
        "actions": list(vector.actions),
        "hands": [list(map(str, hand)) for hand in vector.hands],
        "cards": {seat: list(map(str, cards)) for seat, cards in vector.cards.items()},
        "net": numbers.as_json(vector.net),
        "settlement": vector.settlement,
    }
