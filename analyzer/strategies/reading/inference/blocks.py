"""Telling whether a table of bare numbers is of hard totals, soft totals or pairs.

A bare label is one like 16, whose meaning depends on its block. The block is told by what the table holds, then by its
file's name, then by which blocks the other tables are.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from analyzer.cards.card import TEN
from analyzer.games.twenty_one.charts.hands import (
    HIGHEST_TOTAL,
    KINDS_BY_INITIAL,
    LOWEST_SOFT,
    are_kickers,
    are_totals_of_pairs,
    card_value,
    holdings,
)
from analyzer.rules.chart_vocabulary import HARD, PAIR, SOFT
from analyzer.rules.roles import ActionRole
from analyzer.strategies.chart_layout import KICKER, LOW_TOTAL, OFFERS, SURRENDER, TOTAL, ChartLayout, TableLayout
from analyzer.strategies.reading.entries import Entry, lines_of, picked_lines, read_entries, split_grid_line
from analyzer.strategies.reading.inference.agreement import customary_reading, usual_entries
from analyzer.strategies.reading.inference.words import labels_by_cards
from analyzer.strategies.reading.lines import EMPTY_CELLS, Sheet
from analyzer.strategies.reading.moves import NO_WORDS, YES_WORDS
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.strategies.reading.thresholds import FEW, SEVERAL
from analyzer.support.files.layouts import OPEN
from analyzer.support.numbers import most

#: The lowest hard total. A row below it is a card.
_LOWEST_HARD = 4


def name_plain_blocks(chart: PartialChart, layout: ChartLayout, sheets: Sequence[Sheet]) -> ChartLayout:
    """The layout with a block for each table that needs one and shows it, by what it holds or by its file's name."""
    if not chart.is_by_totals:
        return layout
    layout = layout.but(
        tables=tuple(part for each in layout.tables for part in _split_at_restarts(chart, each, sheets))
    )
    for at, table in enumerate(layout.tables):
        entries = [] if _has_block(table) else usual_entries(chart, table, sheets)
        block = _by_content(chart, entries) or _by_file_name(chart, layout, table, entries)
        if block and (block != HARD or all(_is_bare(entry.row) for entry in entries)):
            layout = layout.with_table(at, table.but(block=block))
    return layout.but(blocks=_block_words(chart, layout, sheets))


def name_other_blocks(chart: PartialChart, layout: ChartLayout, sheets: Sequence[Sheet]) -> ChartLayout:
    """The layout with a block for each table that is left, and with how they all number soft hands and pairs."""
    if not chart.is_by_totals:
        return layout
    undecided = [at for at, table in enumerate(layout.tables) if is_undecided(chart, table, sheets)]
    chosen = {at: _among_others(chart, layout, at, undecided, sheets) for at in undecided}
    tables = (chosen.get(at, table) for at, table in enumerate(layout.tables))
    return layout.but(tables=tuple(_with_numbering(chart, layout, table, sheets) for table in tables))


def _has_block(table: TableLayout) -> bool:
    return bool(table.block) or any(map(table.has, ("block", SOFT, HARD, "cards")))


def is_undecided(chart: PartialChart, table: TableLayout, sheets: Sequence[Sheet]) -> bool:
    """Whether the table has bare totals, which by themselves could be of several blocks."""
    entries = [] if _has_block(table) else usual_entries(chart, table, sheets)
    return bool(_bare_totals(entries)) and not _by_content(chart, entries)


def _are_even(totals: Collection[int]) -> bool:
    """Whether they could all be the totals of pairs."""
    return not any(total % 2 for total in totals)


def _is_bare(label: str) -> bool:
    """Whether a heading could change what the label means, as it can for 16 and cannot for A7."""
    as_soft = holdings(label, SOFT)
    return (bool(as_soft) and as_soft != holdings(label, None)) or label in ("a", "t")


def _bare_totals(entries: Sequence[Entry]) -> set[int]:
    """The numbers of the entries' bare labels, read as hard totals."""
    labels = {entry.row for entry in entries if _is_bare(entry.row)} - labels_by_cards(entries).keys()
    return {holding.number for label in labels for holding in holdings(label, None) if holding.kind == HARD}


def _hard_totals(entries: Sequence[Entry]) -> set[int]:
    played = (entry for entry in entries if SURRENDER not in entry.block)
    return {holding.number for entry in played for holding in entry.holdings if holding.kind == HARD}


def _split_at_restarts(chart: PartialChart, table: TableLayout, sheets: Sequence[Sheet]) -> Iterator[TableLayout]:
    """The table, or its parts if it is a grid whose totals start again.

    A part that follows the one before with no gap is left open, for the user to say what it is.
    """
    if table.across != "column" or list(table.fields) != ["row"]:
        yield table
        return
    lines = [
        (line.number, split_grid_line(chart, table, line)[0].at(table.fields["row"][0]))
        for line in picked_lines(table, lines_of(table, sheets))
    ]
    known = set(map(str, range(HIGHEST_TOTAL + 1)))
    totals = [(number, int(label)) for number, label in lines if label in known]
    steps = [(number, total - before) for (_, before), (number, total) in pairwise(totals)]
    rising = most(step > 0 for _, step in steps)
    starts = [number for number, step in steps if step and (step > 0) != rising]
    repeats = len(totals) - len({total for _, total in totals})
    if repeats < FEW or len(starts) >= len(KINDS_BY_INITIAL):
        yield table
        return
    for start, end in pairwise([0, *starts, table.lines[-1] + 1]):
        part = table.but(lines=tuple(number for number in table.lines if start <= number < end))
        if not start:
            yield part
        elif start - 1 in table.lines:
            chart.complain(f"line {start}", "the totals start again. Label each block (hard, soft, pairs).")
            yield part.but(block=OPEN)
        else:
            yield part.but(block="")


def _by_content(chart: PartialChart, entries: Sequence[Entry]) -> str:
    """The block that the entries' actions and totals show them to be, or "".

    Only surrenders and noes make a block of surrenders; cards or even totals with splits make pairs; and totals from
    below any soft one up to 12 or more are hard.
    """
    actions = {entry.action for entry in entries if entry.value is None}.difference(EMPTY_CELLS)
    moves = {(chart.moves_in(action) or (action,))[0] for action in actions}
    surrender, split = chart.names[ActionRole.SURRENDER], chart.names[ActionRole.SPLIT]
    if surrender in moves and moves <= {surrender, *NO_WORDS}:
        return SURRENDER
    totals, labels = _bare_totals(entries), {entry.row for entry in entries}
    if not totals:
        return ""
    are_cards = all(card_value(label) for label in labels if _is_bare(label))
    as_pairs = are_cards or _are_even(totals)
    says_split = split in moves or any(move in YES_WORDS and move not in ("1", "true") for move in moves)
    if as_pairs and says_split and len(totals) >= SEVERAL:
        return PAIR
    is_spread = min(totals) < LOWEST_SOFT - 1 and max(totals) >= LOWEST_SOFT and not as_pairs
    return HARD if is_spread else ""


def _by_file_name(chart: PartialChart, layout: ChartLayout, table: TableLayout, entries: Sequence[Entry]) -> str:
    """The block that a file's name gives, like soft.csv, where the chart is in several files of one table each."""
    if len(layout.files) == 1 or sum(other.file == table.file for other in layout.tables) > 1:
        return ""
    words = re.findall(r"[a-z]+|\d+", Path(layout.files[table.file - 1].name).stem.lower())
    named = {
        chart.labels.block_named(" ".join(words[at : at + 2]) if word == SOFT else word)
        for at, word in enumerate(words)
    }
    named -= {""}
    return named.pop() if len(named) == 1 and _bare_totals(entries) else ""


def _among_others(
    chart: PartialChart, layout: ChartLayout, at: int, undecided: Sequence[int], sheets: Sequence[Sheet]
) -> TableLayout:
    """The table at index `at`, with its block told by which blocks the other tables are.

    Bare totals are hard, unless another table has them already. Of two such tables, the hard one comes first.
    `undecided` are the indices of all the tables that are still to be told.
    """
    table, others = layout.tables[at], layout.tables[:at] + layout.tables[at + 1 :]
    entries = usual_entries(chart, table, sheets)
    totals, labels = _bare_totals(entries), {entry.row for entry in entries}
    elsewhere = [entry for other in others if other.block != OFFERS for entry in usual_entries(chart, other, sheets)]
    held = {holding for entry in elsewhere if SURRENDER not in entry.block for holding in entry.holdings}
    is_cards = max(totals) < LOWEST_SOFT and min(totals) < _LOWEST_HARD and len(totals) >= SEVERAL
    is_given_elsewhere = any((HARD, total) in held for total in totals)
    if chart.labels.blocks.keys().isdisjoint({HARD, SOFT}) or not (is_cards or is_given_elsewhere):
        return table
    kinds = [kind for kind in (SOFT, PAIR) if not any(holding.kind == kind for holding in held)]
    if len(labels) >= len(chart.labels.columns) or _are_even(totals):
        kinds.reverse()  # A row for every card, or for even totals alone, is the shape of the pairs.
    settled = [other for number, other in enumerate(layout.tables) if number < at or number not in undecided]
    if not is_cards:
        is_taken = any(
            not totals.isdisjoint(_hard_totals(usual_entries(chart, other, sheets)))
            for other in settled
            if other.block != OFFERS
        )
        kinds.insert(len(kinds) if is_taken else 0, HARD)
    starts_with_twos = min(totals) <= _LOWEST_HARD  # By their card, or by their total.
    options = [table.but(block=kind) for kind in kinds if kind != PAIR or starts_with_twos]
    options = [_with_numbering(chart, layout, option, sheets, asking=False) for option in options]
    chosen = customary_reading(chart, options, sheets) if options else None
    if chosen is None:
        place = lines_of(table, sheets)[0].place
        chart.complain(place, "nothing shows what these totals are. Label each block (hard, soft, pairs).")
    elif chosen.block != HARD:
        chart.note(f"A table with no title is taken for {chosen.block} hands, by its rows and its place.")
    return chosen or table.but(block=OPEN)


def _block_words(chart: PartialChart, layout: ChartLayout, sheets: Sequence[Sheet]) -> dict[str, str]:
    """What the words of a column of blocks mean, where they are not the usual ones."""
    by_word = defaultdict(list)
    for table in layout.tables:
        for entry in usual_entries(chart, table, sheets) if table.has("block") else ():
            by_word[entry.block].append(entry)
    usual = {word: chart.labels.block_named(word) for word in by_word if word}
    words = {word: KINDS_BY_INITIAL.get(word) or _by_content(chart, by_word[word]) for word in usual if not usual[word]}
    for word in (word for word, block in words.items() if not block):
        known, totals = {*usual.values(), *words.values()}, _bare_totals(by_word[word])
        is_soft = HARD in known and SOFT not in known and min(totals, default=0) >= LOWEST_SOFT
        if is_soft:
            words[word] = SOFT
        else:
            words[word] = OPEN if totals else HARD
    for word, block in words.items():
        is_doubled = block in (*usual.values(), *(words[other] for other in words if other != word))
        if block == OPEN or (is_doubled and _bare_totals(by_word[word])):
            words[word] = OPEN
            chart.complain("", f"the block {word!r} is not understood. Call it hard, soft or pairs, or take it out.")
        elif word not in KINDS_BY_INITIAL:
            chart.note(f"The block {word!r} is taken for {block} hands, by what it holds.")
    return words


def _with_numbering(
    chart: PartialChart, layout: ChartLayout, table: TableLayout, sheets: Sequence[Sheet], *, asking: bool = True
) -> TableLayout:
    """The table with the way in which it numbers soft hands and pairs: by total, by kicker, and so on.

    If that is in doubt it is left open and complained of, or without `asking` the customary way is taken.
    """
    entries = read_entries(chart, layout, table, sheets)
    soft, pairs = ({entry.row for entry in entries if entry.kind == kind} for kind in (SOFT, PAIR))
    if are_totals_of_pairs(pairs):
        table = table.but(pairs_by=TOTAL)
    numbers = [int(number) for label in soft if _is_bare(label) for number in re.findall(r"\d\d?", label)]
    if not numbers or max(numbers) >= LOWEST_SOFT:
        return table
    if are_kickers(soft, numbers):
        return table.but(soft_by=KICKER)
    places = {entry.place for entry in entries if entry.kind == SOFT}
    soft_only = [sheet._replace(lines=[line for line in sheet.lines if line.place in places]) for sheet in sheets]
    alone = table.but(block=SOFT, fields={name: at for name, at in table.fields.items() if name != "block"})
    # Soft hands start at A,2, whose kicker is 2, and no kicker is 11.
    ways = (KICKER, LOW_TOTAL) if min(numbers) <= 2 and max(numbers) <= TEN else (LOW_TOTAL, KICKER)
    chosen = customary_reading(chart, [alone.but(soft_by=way) for way in ways], soft_only)
    if chosen is not None:
        return table.but(soft_by=chosen.soft_by)
    if not asking:
        return table.but(soft_by=ways[0])
    chart.complain("", "its soft hands could be numbered by kicker or by low total. Label them like A7 or 18.")
    return table.but(soft_by=OPEN)
