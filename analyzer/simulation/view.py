"""The output of `simulate` and `vectors`, and of `long_run`, which `solve --penetration` adds to its own."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from analyzer.cards.card import Card
from analyzer.cards.notation import format_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.dealing import HAND_SEPARATOR, Vector
from analyzer.output import numbers
from analyzer.output.about import (
    boxes_data,
    cards_data,
    counting_data,
    counting_note,
    preamble,
    preamble_without_game,
    ramp_data,
    rules_line,
    seats_data,
    stakes_in_words,
    table_title,
)
from analyzer.output.formats.plain import csv_cell, to_csv
from analyzer.output.page import Heading, View, sentences
from analyzer.output.sections import (
    Column,
    Figure,
    Listing,
    Section,
    csv_rows,
    distribution_section,
    figure_section,
    joined,
)
from analyzer.output.spelling import cards_in_words
from analyzer.rules.game import Game
from analyzer.simulation.long_run import LongRun
from analyzer.simulation.simulate import Simulation, log_columns
from analyzer.simulation.winnings_view import WINNINGS_NOTE, true_count_data, true_count_table, winnings_section
from analyzer.solving.view import solution_view, splits_note
from analyzer.support.errors import counted

#: The fields of a log that JSON Lines writes as numbers, besides each bet's own total, stake and net.
_NUMERIC = ("round", "seat", "shoe", "stake", "net", "running_count", "cards_left")
_HOW_TO_DEAL = (
    "Deal each deck from the left and answer with the actions in order; the other columns are the right result."
)


def log_pieces(simulation: Simulation, format_: str) -> Iterator[bytes]:
    """A log as CSV or JSON Lines, a piece at a time, since it need not fit in memory."""
    from analyzer.output import columns

    fields = simulation.fields
    is_text = [not (name in _NUMERIC or name.endswith(("_total", "_stake", "_net"))) for name in fields]
    if format_ == "csv":
        header, escape, around = to_csv([fields]), csv_cell, ["", *[","] * (len(fields) - 1), "\n"]
    else:
        header, escape, around = "", lambda text: json.dumps(text)[1:-1], _around_json_cells(fields, is_text)
    for batch in log_columns(simulation):
        cells = [columns.escaped(escape, each) if text else each for each, text in zip(batch, is_text, strict=True)]
        yield header.encode() + columns.as_lines(cells, around)
        header = ""


def _around_json_cells(fields: Sequence[str], is_text: Sequence[bool]) -> list[str]:
    """What comes before each cell of a line of JSON, and what ends the line."""
    quotes = ['"' if text else "" for text in is_text]
    openings = [f"{json.dumps(name)}: {quote}" for name, quote in zip(fields, quotes, strict=True)]
    closings = [f"{quote}, " for quote in quotes[:-1]] + [f"{quotes[-1]}}}\n"]
    return [closing + opening for closing, opening in zip(["{", *closings], [*openings, ""], strict=True)]


def summary_view(simulation: Simulation) -> View:
    summary, unit = simulation.summary, "in money" if simulation.boxes else "per initial bet"
    exact_label = "Exact value, from a fresh shoe" + (" with no count" if simulation.counting else "")
    figures = [
        Figure("mean", f"Mean net, {unit}", summary.mean, numbers.signed),
        Figure("standard_error", "Its standard error", summary.standard_error),
        Figure("ev", exact_label, simulation.ev, numbers.signed, with_fraction=False),
    ]
    total = sum(summary.counts.values())
    nets = Listing[float](
        Column("net", "Net", lambda net: net, lambda net: f"{net:+.12g}" if net else "0", align="r"),
        Column("count", "Count", lambda net: summary.counts[net], numbers.whole, align="r"),
        Column("", "Share", lambda net: summary.counts[net] / total, numbers.percent, align="r"),
    )
    return joined(
        preamble(simulation.game, simulation.shoe),
        rules_line(simulation.game),
        _what_was_dealt(simulation),
        figure_section(figures).without_rows(),
        nets.section("counts", list(summary.counts)),
        _round_section(simulation),
        _count_section(simulation),
        splits_note(simulation.solution),
    ).view(table_title(simulation.game, simulation.shoe))


def _what_was_dealt(simulation: Simulation) -> Section:
    rounds, seats, penetration = simulation.summary.rounds, len(simulation.stakes), simulation.penetration
    shuffle = "a fresh shoe each round" if penetration is None else f"{numbers.share(penetration)} of each shoe dealt"
    players = f" of {seats} seats" if seats > 1 else ""
    if simulation.boxes:
        players = f" with {stakes_in_words(simulation.boxes)}"
    return joined(
        f"Simulated: {counted(rounds, 'round')}{players}, {shuffle}, seed {simulation.seed}.",
        {
            "rounds": rounds,
            "seats": seats,
            "splits": simulation.solution.split_method,
            "seed": simulation.seed,
            "penetration": penetration and float(penetration),
        },
    )


def _round_section(simulation: Simulation) -> Section:
    """The totals of whole rounds, in money. For one seat that stakes 1, the page has given those already."""
    if (totals := simulation.round) is None:
        return joined({"round": None})
    figures = [
        Figure("ev", "Mean net", totals.mean, numbers.signed, totals.mean_error, show_error=numbers.decimal),
        Figure("variance", "Variance", totals.variance, standard_error=totals.variance_error),
    ]
    table = figure_section(figures, header=("A whole round, in money", "Value"))
    is_one_unit = not simulation.boxes and list(simulation.stakes) == [1]
    shares = totals.shares().items()
    nets = distribution_section({net: share for net, (share, _) in shares}, {net: error for net, (_, error) in shares})
    boxes = simulation.boxes or [{simulation.solution.bet: stake} for stake in simulation.stakes]
    section = joined({"boxes": boxes_data(boxes)}, table.without_page() if is_one_unit else table, nets.without_page())
    return section.without_rows().under("round")


def _count_section(simulation: Simulation) -> Section | None:
    counting, bets, winnings = simulation.counting, simulation.bets_by_true_count, simulation.winnings
    if not (counting and winnings):
        return None
    ramp = simulation.ramp
    by_heading = {
        simulation.game.bet(name).title if len(bets) > 1 else "Value": rounds for name, rounds in bets.items()
    }
    return joined(
        {"boxes": boxes_data(simulation.boxes)} if simulation.boxes else None,
        counting_data(counting),
        {"ramp": ramp_data(ramp.flat, ramp.steps), "rows": true_count_data(bets, ramp)},
        true_count_table(counting, by_heading, ramp),
        winnings_section(winnings, f"Betting {ramp}").under("whole_shoe"),
        sentences(counting_note(counting), WINNINGS_NOTE),
    )


def long_run_view(long_run: LongRun) -> View:
    return solution_view(long_run.solution, [long_run_section(long_run)])


def long_run_section(long_run: LongRun) -> Section:
    solution, ev, error = long_run.solution, long_run.ev, long_run.standard_error
    figures = [
        Figure("ev", "", ev, standard_error=error),
        Figure("", "House edge, per initial bet", -ev, numbers.percent, error),
        Figure("", "Added by the cut card", float(solution.ev) - ev, numbers.percent, error),
        Figure("rounds_in_a_shoe", "Rounds in a shoe", long_run.rounds_in_a_shoe, numbers.to_places(1)),
    ]
    section = joined(
        Heading(f"{solution.title} in the long run, with {numbers.share(long_run.penetration)} of each shoe dealt"),
        {"bet": solution.bet, "penetration": float(long_run.penetration)},
        figure_section(figures, header=("Figure", "Estimate")).without_rows(),
        # In CSV it stands among the bet's own figures, so its name must differ from theirs.
        csv_rows(Figure("long_run_ev", "", ev, standard_error=error).row()),
        {"shoes": long_run.shoes},
        f"These are not exact: they come from {long_run.shoes:,} simulated shoes, with one seat and a flat bet.",
    )
    return section.labelled(solution.bet).under("long_run")


def vectors_view(vectors: Sequence[Vector], table: tuple[Game, Shoe] | None = None) -> View:
    """Vectors do not know their game and shoe, so those are named only if `table` gives them."""
    listing = _vector_listing(list(vectors[0].cards) if vectors else [])
    about = joined(preamble(*table), rules_line(table[0])) if table else preamble_without_game()
    section = listing.section("vectors", vectors, keep_empty_columns=False)
    return joined(about, _HOW_TO_DEAL, section).view(table_title(*table) if table else "Test vectors")


def _vector_listing(seats: Sequence[str]) -> Listing[Vector]:
    """The first of the seats is the player's, whose cards are given hand by hand."""

    def final_cards(seat: str) -> Column[Vector]:
        def spell(vector: Vector, how: Callable[[Iterable[Card]], str]) -> str:
            return HAND_SEPARATOR.join(map(how, vector.hands if seat == seats[0] else [vector.cards[seat]]))

        return Column(
            seat,
            seat,
            lambda each: each,
            partial(spell, how=cards_in_words),
            json=None,
            csv=partial(spell, how=format_cards),
        )

    def stack(seat: str) -> Column[Vector]:
        return Column(f"stack_{seat}", None, lambda each: each.stacks[seat], json=None, csv=format_cards)

    return Listing[Vector](
        Column("vector", "vector", lambda each: each.number, json=None),
        Column("number", None, lambda each: each.number, csv=None),
        Column("deck", "deck", lambda each: each.deck, cards_in_words, json=cards_data, csv=format_cards),
        Column("stacks", None, lambda each: seats_data(each.stacks), csv=None),
        Column("actions", "actions", lambda each: each.actions, " ".join, json=list, csv=" ".join),
        Column("hands", None, lambda each: list(map(cards_data, each.hands)), csv=None),
        Column("cards", None, lambda each: seats_data(each.cards), csv=None),
        *map(final_cards, seats),
        Column("net", "net", lambda each: each.net, numbers.amount, json=numbers.as_json, csv=numbers.amount),
        Column("settlement", "settlement", lambda each: each.settlement),
        *map(stack, seats),
    )
