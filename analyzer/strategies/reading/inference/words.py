"""Finding what a chart's own words mean: its actions, and its labels."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest

from analyzer.cards.card import ACE
from analyzer.engines.plans import Plan, moves_of
from analyzer.rules.chart_vocabulary import PAIR
from analyzer.rules.roles import ActionRole
from analyzer.strategies.chart_layout import ChartLayout
from analyzer.strategies.reading.entries import Entry, cells_of, is_of_surrenders, kind_of, rows_of
from analyzer.strategies.reading.inference.agreement import CellSymbols, cell_symbols
from analyzer.strategies.reading.inference.numbers import (
    are_binary,
    is_mostly_best,
    looks_like_surrender,
    name_numbers,
    usual_plan,
)
from analyzer.strategies.reading.lines import EMPTY_CELLS, Line, Sheet, is_action_number
from analyzer.strategies.reading.moves import YES_WORDS, as_number
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.support.files.layouts import OPEN

_MOST_OPEN = 40
_SYMBOL = r"(?<![\w/])([^\s=,;:()\[\]|*`]{1,12}\*?)[*`]*"
_WITH_EQUALS, _WITH_ANY_MARK = re.compile(rf"{_SYMBOL}\s*=\s*"), re.compile(rf"{_SYMBOL}(?:\s*[=:]|\s+->?(?= ))\s*")


def name_labels(chart: PartialChart, layout: ChartLayout, entries: Sequence[Entry]) -> ChartLayout:
    entries = [entry for entry in entries if not entry.problem]
    rows = hands_by_cards(chart, entries) if chart.labels.holding else {}
    for label in list(dict.fromkeys(entry.row for entry in entries if rows_of(chart, entry) is None))[:_MOST_OPEN]:
        if chart.hands.is_no_decision(label):
            rows[label] = ""
            chart.note(f"The row {label!r} is no decision, and is passed over.")
        elif label:
            rows.setdefault(label, OPEN)
    ups = list(dict.fromkeys(entry.column for entry in entries if entry.column))
    columns = dict.fromkeys([up for up in ups if not chart.labels.columns_of(up)][:_MOST_OPEN], OPEN)
    if "0" in ups and "10" not in ups:
        chart.complain("", "the up cards run from 0 to 9, which could start at the ace or the two. Write A, 2 to 10.")
        columns = dict.fromkeys(ups[:_MOST_OPEN], OPEN)
    elif "0" in ups:  # An array has places for up cards that there are not.
        columns["0"] = ""
    if "1" in ups and "11" in ups:
        columns[_unfilled_ace(entries)] = ""
    return layout.but(rows=rows, columns=columns)


def _unfilled_ace(entries: Sequence[Entry]) -> str:
    """Of 1 and 11, the one that is only a place in an array."""
    said = {up: {(entry.action, entry.value) for entry in entries if entry.column == up} for up in ("1", "11")}
    return "1" if len(said["1"]) < len(said["11"]) and len({value or word for word, value in said["1"]}) == 1 else "11"


def hands_by_cards(chart: PartialChart, entries: Sequence[Entry]) -> dict[str, str]:
    return chart.hands.hands_by_cards(dict.fromkeys(entry.row for entry in entries if kind_of(chart, entry) != PAIR))


def name_actions(
    chart: PartialChart, layout: ChartLayout, entries: Sequence[Entry], sheets: Sequence[Sheet]
) -> ChartLayout:
    layout = _by_key(chart, layout, {entry.action for entry in entries}, sheets)
    played = [entry for entry in entries if not is_of_surrenders(chart, entry)]
    picks = [(cell, symbol) for cell, symbol in cell_symbols(chart, played) if not chart.symbols.is_yes_or_no(cell)]
    said = {symbol for cell, symbol in picks if not chart.is_pair(cell)}
    of_pairs = {symbol for cell, symbol in picks if chart.is_pair(cell)}
    of_values = {entry.action for entry in entries if entry.value is not None}
    own = {symbol for cell, symbol in picks if chart.symbols.read(cell, symbol)}
    numbers = {symbol for symbol in said | of_pairs | of_values if is_action_number(as_number(symbol))} - own
    actions, pair_actions = dict(layout.actions), dict(layout.pair_actions)
    is_numbered = 2 * sum(symbol in numbers for _, symbol in picks) > len(picks) or (of_values and of_values <= numbers)
    if chart.labels.holding and is_numbered and (unkeyed := sorted(numbers - actions.keys())):
        is_yes_or_no = are_binary(numbers) and not (of_values or any(table.has("split") for table in layout.tables))
        actions |= name_numbers(chart, layout, picks, unkeyed, sheets)
        if is_yes_or_no:
            pair_actions |= _whether_to_split(chart, picks, [symbol for symbol in unkeyed if symbol in of_pairs])
    unknown = {symbol for cell, symbol in picks if symbol not in EMPTY_CELLS and chart.read(cell, symbol) is None}
    unknown |= {symbol for symbol in of_values if chart.moves_in(symbol) is None}
    unknown |= {e.action for e in entries if is_of_surrenders(chart, e) and e.action and not chart.is_symbol(e.action)}
    actions |= dict.fromkeys(sorted(unknown - actions.keys() - pair_actions.keys())[:_MOST_OPEN], OPEN)
    if _only_marks_splits(chart, layout, entries):
        chart.note("The pairs are marked only where they are split, so the empty cells are not.")
        pair_actions[""] = "no"
    if "s" not in actions | pair_actions and _never_splits_but_stands_on_aces(chart, picks, actions):
        chart.complain("", "no pair is split and aces say S, which could be split or stand. Write P for a split.")
        pair_actions["s"] = OPEN
    return layout.but(actions=actions, pair_actions=pair_actions)


def _whether_to_split(chart: PartialChart, picks: CellSymbols, symbols: Sequence[str]) -> dict[str, str]:
    """For the pairs of a table of 0 and 1."""
    of_pairs = [(cell, symbol) for cell, symbol in picks if chart.is_pair(cell)]
    if all(is_mostly_best(chart, of_pairs, each, ActionRole.SPLIT) for each in symbols if as_number(each) == "1"):
        return {symbol: "yes" if as_number(symbol) == "1" else "no" for symbol in symbols}
    chart.complain("", "for a pair, 1 could be to split or to hit. Write the actions as words.")
    return dict.fromkeys(symbols, OPEN)


def _by_key(chart: PartialChart, layout: ChartLayout, symbols: set[str], sheets: Sequence[Sheet]) -> ChartLayout:
    meanings = defaultdict[str, dict[str, str]](dict)
    for sheet in sheets:
        tables = (table for table in layout.tables if (table.file, table.sheet) == (sheet.file, sheet.title))
        taken = {number for table in tables for number in (table.header_line, *table.lines)}
        for line in sheet.lines:
            if line.number not in taken or "=" in line.remark:
                for symbol, meaning in definitions(chart, line, symbols, line.number in taken):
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
    played = (entry for entry in entries if entry.value is None and not is_of_surrenders(chart, entry))
    said = [(cell, entry.action) for entry in played for cell in cells_of(chart, entry) if chart.is_pair(cell)]
    plans = {chart.read(cell, layout.actions.get(symbol, symbol)) for cell, symbol in said if symbol}
    return plans == {_split_alone(chart)} and sum(not symbol for _, symbol in said) >= len(chart.labels.columns)


def _never_splits_but_stands_on_aces(chart: PartialChart, picks: CellSymbols, actions: dict[str, str]) -> bool:
    of_aces = {symbol for cell, symbol in picks if chart.holding(cell) == (PAIR, ACE)}
    plans = {chart.read(cell, actions.get(symbol, symbol)) for cell, symbol in picks if chart.is_pair(cell)}
    return of_aces == {"s"} and _split_alone(chart) not in plans and len(plans) > 1


def key_line(chart: PartialChart, layout: ChartLayout, entries: Sequence[Entry]) -> str:
    """A key for the symbols that are left open, with the likeliest meaning of each. It is for the user to check."""
    symbols = [symbol for symbol, meaning in layout.actions.items() if meaning == OPEN]
    picks, parts = cell_symbols(chart, entries), []
    for symbol in symbols:
        cell = next((cell for entry in entries if entry.action == symbol for cell in cells_of(chart, entry)), None)
        plan = usual_plan(chart, picks, symbol)
        if looks_like_surrender(chart, picks, symbol):
            meaning = chart.reader.customary_symbol(ActionRole.SURRENDER, ActionRole.HIT)
        elif cell and plan:
            meaning = chart.symbols.write(cell, plan)
        else:
            meaning = chart.reader.customary_symbol(ActionRole.HIT)
        parts.append(f"{symbol.capitalize()} = {meaning}")
    return ", ".join(parts)


def definitions(chart: PartialChart, line: Line, symbols: Collection[str], in_table: bool) -> Iterator[tuple[str, str]]:
    """Each of these symbols that the line defines, with its meaning, which is "" where that is the usual one."""
    move_name = chart.reader.full_name
    text = re.sub(r" ?/ ?", "/", line.remark)
    parts = (_WITH_EQUALS if in_table else _WITH_ANY_MARK).split(text)
    pairs = list(zip_longest(parts[1::2], parts[2::2], fillvalue=""))
    cells = list(filter(None, line.cells))
    if not pairs and not in_table and len(cells) > 1:  # A key laid out as a table.
        pairs = [(cells[0], " ".join(cells[1:])), (cells[-2], cells[-1]), (cells[0], cells[1])]
        along_a_row = list(zip(cells[len(cells) % 2 :: 2], cells[len(cells) % 2 + 1 :: 2], strict=True))
        if len(along_a_row) > 1 and all(len(symbol) < 4 and move_name.match(said) for symbol, said in along_a_row):
            pairs = along_a_row
        pairs = [(symbol, said) for symbol, said in pairs if len(symbol + said) > 4 or not chart.is_symbol(symbol)]
    for symbol, said in dict.fromkeys(pairs):
        said = said.strip(" ,;.|[]*`-")
        if move_name.fullmatch(symbol):  # As in "hit = 1".
            symbol, said = said, symbol
        if symbol in symbols and (meaning := _meaning(chart, symbol, said)) is not None:
            yield symbol, meaning


def _meaning(chart: PartialChart, symbol: str, said: str) -> str | None:
    move_name, usual = chart.reader.full_name, chart.moves_in(symbol)
    roles = list(dict.fromkeys(map(ActionRole, move_name.findall(said))))
    mentioned = tuple(chart.names[role] for role in roles)
    if chart.conventions.read_symbol(symbol) is not None:
        return ""
    answers_yes_or_no = set(roles) <= {ActionRole.SPLIT, ActionRole.SURRENDER}
    if symbol in (*YES_WORDS, *chart.no_words) and not symbol.isdecimal() and answers_yes_or_no:
        return ""
    if said in (*YES_WORDS, *chart.no_words) and usual is None:
        return said
    plan = chart.moves_in(said)
    if plan is None and len(mentioned) == 1 and move_name.match(said):
        plan, said = mentioned, roles[0].value
    if plan is None:
        if not move_name.match(said):
            return None
        return "" if usual and set(moves_of(usual)) <= set(mentioned) else OPEN
    plan, usual = (tuple(map(chart.usual_name, each or ())) for each in (plan, usual))
    # "Ds = double" only abridges, and "D, S = double or stand" is not about S.
    return "" if usual and (plan in (usual[: len(plan)], moves_of(usual)[:1]) or usual == plan[1:]) else said
