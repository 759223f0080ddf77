"""Finding what a chart's own words mean: its labels and its actions.

A chart's own key, such as "S = split", overrides the usual meaning of a symbol.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest

from analyzer.cards.card import ACE
from analyzer.engines.plans import Plan, moves_of
from analyzer.games.twenty_one.charts.hands import hands_by_cards, is_no_decision
from analyzer.rules.chart_vocabulary import PAIR
from analyzer.rules.roles import ActionRole
from analyzer.strategies.chart_layout import ChartLayout
from analyzer.strategies.reading.entries import Entry, cells_of, is_of_surrenders, line_numbers, rows_of
from analyzer.strategies.reading.inference.agreement import CellSymbols, cell_symbols
from analyzer.strategies.reading.inference.numbers import (
    are_binary,
    is_mostly_best,
    looks_like_surrender,
    name_numbers,
    usual_plan,
)
from analyzer.strategies.reading.lines import EMPTY_CELLS, Line, Sheet, is_action_number
from analyzer.strategies.reading.moves import FULL_NAME, NO_WORDS, YES_WORDS, as_number, customary_symbol
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.strategies.reading.thresholds import LONGEST_SYMBOL
from analyzer.support.files.layouts import OPEN
from analyzer.support.files.parts import MOST_NAMED
from analyzer.support.numbers import most

#: A symbol as a key defines it, perhaps with a footnote's star or in Markdown's emphasis.
_SYMBOL = r"(?<![\w/])([^\s=,;:()\[\]|*`]{1,12}\*?)[*`]*"
_WITH_EQUALS, _WITH_ANY_MARK = re.compile(rf"{_SYMBOL}\s*=\s*"), re.compile(rf"{_SYMBOL}(?:\s*[=:]|\s+->?(?= ))\s*")


def name_labels(chart: PartialChart, layout: ChartLayout, entries: Sequence[Entry]) -> ChartLayout:
    """The layout with the rows and columns that are not the usual ones: translated, passed over, or left open."""
    entries = [entry for entry in entries if not entry.problem]
    rows = labels_by_cards(entries) if chart.is_by_totals else {}
    for label in dict.fromkeys(entry.row for entry in entries if rows_of(chart, entry) is None):
        if is_no_decision(label):
            rows[label] = ""
            chart.note(f"The row {label!r} is no decision, and is passed over.")
        elif label:
            rows.setdefault(label, OPEN)
    ups = list(dict.fromkeys(entry.column for entry in entries if entry.column))
    columns = dict.fromkeys([up for up in ups if not chart.labels.columns_of(up)], OPEN)
    if "0" in ups and "10" not in ups:
        chart.complain("", "the up cards run from 0 to 9, which could start at the ace or the two. Write A, 2 to 10.")
        columns = dict.fromkeys(ups, OPEN)
    elif "0" in ups:  # An array has places for up cards that there are not.
        columns["0"] = ""
    if "1" in ups and "11" in ups:
        columns[_unfilled_ace(entries)] = ""
    return layout.but(rows=rows, columns=columns)


def _unfilled_ace(entries: Sequence[Entry]) -> str:
    """Which of the columns 1 and 11 only pads an array, while the other is the ace's."""
    said = {up: {(entry.action, entry.value) for entry in entries if entry.column == up} for up in ("1", "11")}
    return "1" if len(said["1"]) < len(said["11"]) and len({value or word for word, value in said["1"]}) == 1 else "11"


def labels_by_cards(entries: Sequence[Entry]) -> dict[str, str]:
    """The usual label for each of the entries' hands that is given by its two cards, like 5,6."""
    return hands_by_cards(dict.fromkeys(entry.row for entry in entries if entry.kind != PAIR))


def name_actions(
    chart: PartialChart, layout: ChartLayout, entries: Sequence[Entry], sheets: Sequence[Sheet]
) -> ChartLayout:
    """The layout with a meaning for each symbol that has none or not the usual one, or with that left open."""
    keyed = _by_key(chart, layout, {entry.action for entry in entries}, sheets)
    played = [entry for entry in entries if not is_of_surrenders(chart, entry)]
    picks = [(cell, symbol) for cell, symbol in cell_symbols(chart, played) if not chart.symbols.is_yes_or_no(cell)]
    valued = {entry.action for entry in entries if entry.value is not None}
    layout = _with_numbers_named(chart, keyed, picks, valued, sheets)
    actions, pair_actions = dict(layout.actions), dict(layout.pair_actions)
    surrenders = {entry.action for entry in entries if is_of_surrenders(chart, entry)}
    unknown = {symbol for cell, symbol in picks if symbol not in EMPTY_CELLS and chart.read(cell, symbol) is None}
    unknown |= {symbol for symbol in valued if chart.moves_in(symbol) is None}
    unknown |= {symbol for symbol in surrenders if symbol and not chart.is_symbol(symbol)}
    actions |= dict.fromkeys(sorted(unknown - actions.keys() - pair_actions.keys()), OPEN)
    if _only_marks_splits(chart, keyed, entries):
        chart.note("The pairs are marked only where they are split, so the empty cells are not.")
        pair_actions[""] = "no"
    if "s" not in actions | pair_actions and _never_splits_but_stands_on_aces(chart, picks, actions):
        chart.complain("", "no pair is split and aces say S, which could be split or stand. Write P for a split.")
        pair_actions["s"] = OPEN
    return layout.but(actions=actions, pair_actions=pair_actions)


def _with_numbers_named(
    chart: PartialChart, layout: ChartLayout, picks: CellSymbols, valued: set[str], sheets: Sequence[Sheet]
) -> ChartLayout:
    """The layout with a move for each number, if most actions are numbers. `valued` are those with values."""
    own = {symbol for cell, symbol in picks if chart.symbols.read(cell, symbol)}
    symbols = valued | {symbol for _, symbol in picks}
    numbers = {symbol for symbol in symbols if is_action_number(as_number(symbol))} - own
    is_numbered = most(symbol in numbers for _, symbol in picks) or (valued and valued <= numbers)
    unkeyed = sorted(numbers - layout.actions.keys())
    if not (chart.is_by_totals and is_numbered and unkeyed):
        return layout
    actions, pair_actions = dict(layout.actions), dict(layout.pair_actions)
    actions |= name_numbers(chart, layout, picks, unkeyed, sheets)
    pairs_say_yes_or_no = are_binary(numbers) and not (valued or any(table.has("split") for table in layout.tables))
    if pairs_say_yes_or_no:
        of_pairs = {symbol for cell, symbol in picks if chart.is_pair(cell)}
        pair_actions |= _whether_to_split(chart, picks, [symbol for symbol in unkeyed if symbol in of_pairs])
    return layout.but(actions=actions, pair_actions=pair_actions)


def _whether_to_split(chart: PartialChart, picks: CellSymbols, symbols: Sequence[str]) -> dict[str, str]:
    """What 0 and 1 mean for a pair: no and yes, if 1 is mostly where a split is best. Otherwise they are open."""
    of_pairs = [(cell, symbol) for cell, symbol in picks if chart.is_pair(cell)]
    if all(is_mostly_best(chart, of_pairs, each, ActionRole.SPLIT) for each in symbols if as_number(each) == "1"):
        return {symbol: "yes" if as_number(symbol) == "1" else "no" for symbol in symbols}
    chart.complain("", "for a pair, 1 could be to split or to hit. Write the actions as words.")
    return dict.fromkeys(symbols, OPEN)


def _by_key(chart: PartialChart, layout: ChartLayout, symbols: set[str], sheets: Sequence[Sheet]) -> ChartLayout:
    """The layout with the meanings that the chart's own key gives to any of `symbols`."""
    meanings = defaultdict[str, dict[str, str]](dict)
    for sheet in sheets:
        tables = (table for table in layout.tables if (table.file, table.sheet) == (sheet.file, sheet.title))
        taken = line_numbers(tables)
        for line in sheet.lines:
            if line.number not in taken or "=" in line.remark:
                for symbol, meaning in _definitions(chart, line, symbols, line.number in taken):
                    meanings[symbol].setdefault(meaning, line.place)
    actions, pair_actions = dict[str, str](), dict[str, str]()
    for symbol, places in meanings.items():
        plans = {chart.moves_in(meaning or symbol) for meaning in places}
        meaning = max(places, key=len)
        if OPEN in places or len(plans) > 1:
            chart.complain(places[meaning], f"the key does not give {symbol.capitalize()} one plain meaning.")
            words = pair_actions if _split_alone(chart) in plans else actions
            words[symbol] = OPEN
        elif meaning:
            actions[symbol] = meaning
            chart.note(f"{symbol.capitalize()} means {meaning}, by the key at {places[meaning]}.")
    return layout.but(actions=actions, pair_actions=pair_actions)


def _split_alone(chart: PartialChart) -> Plan:
    return (chart.names[ActionRole.SPLIT],)


def _only_marks_splits(chart: PartialChart, layout: ChartLayout, entries: Sequence[Entry]) -> bool:
    """Whether the pairs' cells say "split" or nothing, with at least a row's worth of empty ones."""
    played = (entry for entry in entries if entry.value is None and not is_of_surrenders(chart, entry))
    said = [(cell, entry.action) for entry in played for cell in cells_of(chart, entry) if chart.is_pair(cell)]
    plans = {chart.read(cell, layout.actions.get(symbol, symbol)) for cell, symbol in said if symbol}
    return plans == {_split_alone(chart)} and sum(not symbol for _, symbol in said) >= len(chart.labels.columns)


def _never_splits_but_stands_on_aces(chart: PartialChart, picks: CellSymbols, actions: dict[str, str]) -> bool:
    """Whether no pair is split and aces all say S, which then may well mean split."""
    of_aces = {symbol for cell, symbol in picks if chart.holding(cell) == (PAIR, ACE)}
    plans = {chart.read(cell, actions.get(symbol, symbol)) for cell, symbol in picks if chart.is_pair(cell)}
    return of_aces == {"s"} and _split_alone(chart) not in plans and len(plans) > 1


def key_line(chart: PartialChart, layout: ChartLayout, entries: Sequence[Entry]) -> str:
    """A key for the symbols that are left open, with the likeliest meaning of each. It is for the user to check."""
    symbols = [symbol for symbol, meaning in layout.actions.items() if meaning == OPEN][:MOST_NAMED]
    picks, parts = cell_symbols(chart, entries), []
    for symbol in symbols:
        cell = next((cell for entry in entries if entry.action == symbol for cell in cells_of(chart, entry)), None)
        plan = usual_plan(chart, picks, symbol)
        if looks_like_surrender(picks, symbol):
            meaning = customary_symbol(ActionRole.SURRENDER, ActionRole.HIT)
        elif cell and plan:
            meaning = chart.symbols.write(cell, plan)
        else:
            meaning = customary_symbol(ActionRole.HIT)
        parts.append(f"{symbol.capitalize()} = {meaning}")
    return ", ".join(parts)


def _definitions(
    chart: PartialChart, line: Line, symbols: Collection[str], in_table: bool
) -> Iterator[tuple[str, str]]:
    """Each of these symbols that the line defines, with its meaning as `_meaning` gives it."""
    text = re.sub(r" ?/ ?", "/", line.remark)
    parts = (_WITH_EQUALS if in_table else _WITH_ANY_MARK).split(text)
    pairs = list(zip_longest(parts[1::2], parts[2::2], fillvalue=""))
    if not pairs and not in_table:
        pairs = _key_in_cells(chart, list(filter(None, line.cells)))
    for symbol, said in dict.fromkeys(pairs):
        said = said.strip(" ,;.|[]*`-")
        if FULL_NAME.fullmatch(symbol):  # As in "hit = 1".
            symbol, said = said, symbol
        if symbol in symbols and (meaning := _meaning(chart, symbol, said)) is not None:
            yield symbol, meaning


def _key_in_cells(chart: PartialChart, cells: list[str]) -> list[tuple[str, str]]:
    """What may be (symbol, meaning) in a line of a key that is laid out as a table, with one or several to a line."""
    if len(cells) < 2:
        return []
    start = len(cells) % 2  # An odd cell at the start is a title.
    pairs = list(zip(cells[start::2], cells[start + 1 :: 2], strict=True))
    all_define = all(len(symbol) <= LONGEST_SYMBOL and FULL_NAME.match(said) for symbol, said in pairs)
    if len(pairs) == 1 or not all_define:
        pairs = [(cells[0], " ".join(cells[1:])), (cells[-2], cells[-1]), (cells[0], cells[1])]
    # Two symbols side by side, like "Dh" and "Ds", do not define each other.
    return [(symbol, said) for symbol, said in pairs if len(said) >= LONGEST_SYMBOL or not chart.is_symbol(symbol)]


def _meaning(chart: PartialChart, symbol: str, said: str) -> str | None:
    """What a key's words `said` make a symbol mean.

    That is "" for its usual meaning, OPEN if they name moves but no plain plan, and None if they are no definition.
    """
    usual = chart.moves_in(symbol)
    roles = list(dict.fromkeys(map(ActionRole, FULL_NAME.findall(said))))
    mentioned = tuple(chart.names[role] for role in roles)
    if chart.conventions.read_symbol(symbol) is not None:
        return ""
    answers_yes_or_no = set(roles) <= {ActionRole.SPLIT, ActionRole.SURRENDER}
    if symbol in (*YES_WORDS, *NO_WORDS) and not symbol.isdecimal() and answers_yes_or_no:
        return ""
    if said in (*YES_WORDS, *NO_WORDS) and usual is None:
        return said
    plan = chart.moves_in(said)
    if plan is None and len(mentioned) == 1 and FULL_NAME.match(said):
        plan, said = mentioned, roles[0].value
    if plan is None:
        if not FULL_NAME.match(said):
            return None
        return "" if usual and set(moves_of(usual)) <= set(mentioned) else OPEN
    plan, usual = (tuple(map(chart.usual_name, each or ())) for each in (plan, usual))
    # "Ds = double" only abridges, and "D, S = double or stand" is not about S.
    return "" if usual and (plan in (usual[: len(plan)], moves_of(usual)[:1]) or usual == plan[1:]) else said
