"""The output of `chart`."""

from collections.abc import Iterable, Mapping, Sequence

from analyzer.cards.notation import Seats, format_cards
from analyzer.charts.cells_view import MoveColours, shown_cell
from analyzer.charts.chart import Chart
from analyzer.charts.indices_view import (
    INDICES_SHOWN,
    about_count,
    index_in_legend,
    indices_section,
    key_to_indices,
    system_note,
)
from analyzer.charts.lines_view import exceptions_section, lines_section
from analyzer.engines import engine_for
from analyzer.engines.interface import Departure
from analyzer.engines.plans import has_limit
from analyzer.engines.splits import DEFAULT_SPLITS, SplitMethod
from analyzer.output import numbers
from analyzer.output.about import (
    FORMAT_VERSION,
    floats_note,
    preamble,
    rules_line,
    shorthand_line,
    situation_data,
    table_title,
)
from analyzer.output.page import Heading, Legend, Page, PageTable, Part, View, sentences
from analyzer.output.palette import NEUTRAL, ROLE_COLOURS
from analyzer.output.sections import Column, Data, Listing, Section, figure_column
from analyzer.output.spelling import capitalised, cards_in_words, safe_label, ten_stands_for, with_tens
from analyzer.rules.game import conventions_of
from analyzer.rules.options import format_rule
from analyzer.rules.roles import ActionRole
from analyzer.rules.shorthand import shorthand_of
from analyzer.rules.steps import Situation
from analyzer.strategies.blocks import Block, as_written, condensed
from analyzer.strategies.deviations import without_indices
from analyzer.strategies.names import WrittenLabels
from analyzer.strategies.reading.lines import ABOUT, COMBINATIONS, DEPARTURES
from analyzer.strategies.symbols import CANNOT_ARISE
from analyzer.support.errors import OutputError
from analyzer.support.numbers import largest_bound

#: How many of the hands that perfect play would play otherwise are listed on a page, and in JSON.
DEPARTURES_SHOWN = 5
DEPARTURES_IN_DATA = 50


def chart_view(chart: Chart, full: bool = False) -> View:
    """With `full`, a list has its exceptions too, and a chart of cells has every combination of cards.

    The latter's CSV is then those combinations, and no chart to read back.
    """
    if chart.function:
        raise OutputError("A strategy function has no lines to print. Give it to solve or grade.")
    if chart.mixes:
        raise OutputError("A policy that picks its actions by chance has no chart to print. Give it to solve or grade.")
    exceptions = exceptions_section(chart) if full and chart.lines else Section()
    full, is_one_sheet = full and bool(chart.cells), not (full and (chart.cells or chart.lines))

    def page(hands: Mapping[Situation, Sequence[int]] | None = None) -> Page:
        listing = [_combinations_table(chart)] if full else exceptions.parts()
        rules = [shorthand_line(chart.game, chart.shoe), rules_line(chart.game)]
        return Page(
            table_title(chart.game, chart.shoe),
            [*chart_parts(chart, hands, None if full else INDICES_SHOWN), *rules, *listing],
        )

    def html() -> str:
        from analyzer.charts.practice.page import interactive_page

        return interactive_page(chart, page, on_one_sheet=is_one_sheet)

    def rows() -> Sequence[Sequence[object]]:
        return _combination_rows(chart) if full else [*_rows(chart), *exceptions.rows()]

    return View(
        page,
        lambda: _data(chart, full) | exceptions.data(),
        rows,
        one_sheet=True,
        workbook=lambda: _workbook(chart, full, exceptions),
        special={"html": html},
    )


def chart_parts(
    chart: Chart, hands: Mapping[Situation, Sequence[int]] | None = None, indices_shown: int | None = INDICES_SHOWN
) -> list[Part]:
    """The chart as it is printed. On a page to explore, `hands` numbers the hands that each cell leads to."""
    if chart.lines:
        return list(lines_section(chart).parts())
    colours = _move_colours(chart)
    parts: list[Part] = [_bets_table(chart)] if chart.bets else [_edge_line(chart)]
    labels = _written_labels(chart)
    links = {labels.of(cell): linked for cell, linked in (hands or {}).items() if cell in chart.cells}
    parts += [_block_table(chart, block, colours, links) for block in condensed(_written_blocks(chart))]
    parts += [*_reference_tables(chart), index_in_legend(chart, _legend(chart))]
    tens = ten_stands_for(chart.game.bet().partition) if chart.cells else ""
    parts.append(sentences(tens, _number_of_cards_note(chart), key_to_indices(chart)))
    parts += indices_section(chart, indices_shown).parts()
    if chart.departures and not chart.counted:
        parts.append(_departures_table(chart))
    return [*parts, *chart.readings, floats_note(chart.exact, chart.run_out_bound)]


def _written_labels(chart: Chart) -> WrittenLabels:
    places = ((block, row, column) for block in chart.blocks for row in block.rows for column in block.columns)
    return WrittenLabels([cell for block, row, column in places for cell in block.cells_at(row, column)])


def _written_blocks(chart: Chart) -> list[Block]:
    return as_written(chart.blocks, _written_labels(chart))


def _edge_line(chart: Chart) -> str:
    """The house edge under the chart, against that under perfect play."""
    cost, (rows, columns) = chart.optimal_ev - chart.ev, conventions_of(chart.game).chart_axes
    method = chart.optimal.split_method
    perfect = (
        f"perfect play ({SplitMethod(method).label} splits)" if method and method != DEFAULT_SPLITS else "perfect play"
    )
    against = f"{numbers.points(cost, 4)} points more than with {perfect}"
    if not cost or (not chart.exact and -numbers.FLOAT_NOISE < cost < numbers.FLOAT_NOISE):
        against = f"the same as with {perfect}"
    elif cost < 0:
        played = SplitMethod(chart.splits).played
        against = f"{numbers.points(-cost, 4)} points less than when a split hand is played {played}"
    axes = f" Rows are {rows}; columns are {columns}." if rows else ""
    played = "this chart and no count" if chart.counted else "this chart"
    edge = f"House edge with {played}: {numbers.percent(-chart.ev)} per initial bet, {against}.{axes}"
    return sentences(edge, system_note(chart))


def _number_of_cards_note(chart: Chart) -> str:
    """A cell such as S4 goes by the number of cards. A split hand that has lost the bonus for its cards does not."""
    decisions = engine_for(chart.game).decisions.values()
    is_uncounted = any(each.cards is None and has_limit(chart.cells.get(each.situation, ())) for each in decisions)
    return "A split hand earns nothing by its number of cards, so it ignores the numbers." if is_uncounted else ""


def _move_roles(chart: Chart) -> dict[str, ActionRole]:
    """A move is a chart's name for an action, and has that action's role."""
    engine = engine_for(chart.game)
    of_actions = engine.roles.actions
    roles = dict(of_actions)
    for decision in reversed(list(engine.decisions.values())):
        for action, move in zip(decision.actions, decision.moves, strict=True):
            if role := of_actions.get(action) or ActionRole.usually_called(move):
                roles.setdefault(move, role)
    return roles


def _move_colours(chart: Chart) -> MoveColours:
    return MoveColours(_move_roles(chart), first_moves=(plan[0] for plan in chart.cells.values() if plan))


def _fills(block: Block, colours: MoveColours) -> list[list[str]]:
    return [[colours.of(plan) for plan in row.plans] for row in block.rows]


def _reference_colours(chart: Chart) -> dict[str, str]:
    letters = conventions_of(chart.game).reference_letters
    return {letter: ROLE_COLOURS.get(role, NEUTRAL) for letter, role in letters.items()}


def _block_table(
    chart: Chart, block: Block, colours: MoveColours, hands: Mapping[Situation, Sequence[int]]
) -> PageTable:
    conventions = conventions_of(chart.game)
    rows = [[with_tens(row.label), *(shown_cell(conventions, cell) for cell in row.symbols)] for row in block.rows]
    links = [
        [[hand for cell in block.cells_at(row, column) for hand in hands.get(cell, ())] for column in block.columns]
        for row in block.rows
    ]
    return PageTable(
        ["", *map(with_tens, block.columns)], rows, title=block.title, colours=_fills(block, colours), hands=links
    )


def _reference_tables(chart: Chart) -> list[PageTable]:
    """The fixed tables that a game prints with its chart, such as baccarat's drawing rules."""
    colours, tables = _reference_colours(chart), []
    for title, header, rows in conventions_of(chart.game).references():
        fills = [[colours.get(letter, NEUTRAL) for letter in row[1:]] for row in rows]
        tables.append(PageTable(header, rows, title=title, colours=fills))
    return tables


def _legend(chart: Chart) -> Legend:
    """A symbol that no cell has is coloured by the moves that it would stand for."""
    conventions, colours, by_role = conventions_of(chart.game), _move_colours(chart), MoveColours(_move_roles(chart))
    fills = {symbol: by_role.of(conventions.read_symbol(symbol.lower()) or ()) for symbol in chart.legend}
    if chart.bets:
        fills |= _reference_colours(chart)
    for block in chart.blocks:
        for row in block.rows:
            fills.update(zip(map(without_indices, row.symbols), map(colours.of, row.plans), strict=True))
    for cell, deviations in chart.deviations.items():
        fills.update({chart.symbol(cell, each.first_count): colours.of(each.plan) for each in deviations})
    return Legend(
        [(shown_cell(conventions, symbol), meaning, fills[symbol]) for symbol, meaning in chart.legend.items()]
    )


def _bets_table(chart: Chart) -> PageTable:
    """For a game without decisions, whose only choice is the bet."""
    rows = [[bet.title, numbers.percent(bet.house_edge), numbers.percent(bet.win)] for bet in chart.bets]
    return PageTable(["Bet", "House edge", "Wins"], rows, "lr", "The bets, best first")


def _seats(cards: Seats) -> dict[str, str]:
    return {seat: format_cards(held) for seat, held in cards.items()}


def _departures_listing(seats: Iterable[str] = ()) -> Listing[Departure]:
    """The page has a column for the cards at each of these seats."""

    def cards_at(seat: str) -> Column[Departure]:
        return Column("", capitalised(seat), lambda each: each.cards.get(seat, ()), cards_in_words)

    return Listing[Departure](
        *map(cards_at, seats),
        Column("situation", "Block", lambda each: each.situation, lambda cell: cell.block, json=situation_data),
        Column("cards", None, lambda each: _seats(each.cards)),
        Column("charted", "Chart", lambda each: each.charted, with_tens),
        Column("best", "Perfect", lambda each: each.best, with_tens),
        figure_column("cost", "Cost in points", lambda each: each.cost, numbers.points),
    )


def _departures_table(chart: Chart) -> PageTable:
    shown, title = chart.departures[:DEPARTURES_SHOWN], DEPARTURES
    if len(shown) < len(chart.departures):
        title += f": the {len(shown)} costliest of {len(chart.departures):,} combinations"
    seats = dict.fromkeys(seat for departure in shown for seat in departure.cards)
    return _departures_listing(seats).table(shown, title)


def _combinations_table(chart: Chart) -> PageTable:
    header, *rows = _combination_rows(chart)
    shown = [
        [numbers.signed(cell) if isinstance(cell, float) else with_tens(str(cell)) for cell in row] for row in rows
    ]
    words = header.index("best") + 1
    return PageTable([capitalised(str(name)) for name in header], shown, "l" * words + "r", COMBINATIONS)


def _combination_rows(chart: Chart) -> list[list[object]]:
    seats = dict.fromkeys(seat for each in chart.combinations for seat in each.cards)
    actions = dict.fromkeys(action for each in chart.combinations for action in each.actions)
    implied = engine_for(chart.game).roles.implied_action
    rows: list[list[object]] = [["block", "row", *seats, "after", "best", *actions]]
    for each in chart.combinations:
        cards = [format_cards(each.cards.get(seat, ())) for seat in seats]
        after = "" if set(each.after) == {implied} else ",".join(each.after)
        values = [float(each.actions[name]) if name in each.actions else "" for name in actions]
        rows.append([each.situation.block, safe_label(each.situation.row), *cards, after, each.best, *values])
    return rows


def strategy_data(chart: Chart) -> Data:
    """The chart's blocks, and its lines if it is a list."""
    blocks = [
        {
            "title": block.title,
            "columns": list(block.columns),
            "rows": {row.label: list(row.symbols) for row in block.rows},
        }
        for block in _written_blocks(chart)
    ]
    return {"blocks": blocks, **(lines_section(chart).data() if chart.lines else {})}


def _data(chart: Chart, full: bool) -> Data:
    data = preamble(chart.game, chart.shoe) | {
        "table": shorthand_of(chart.game, chart.shoe) or None,
        "ev": numbers.as_json(chart.ev),
        "optimal_ev": numbers.as_json(chart.optimal_ev),
        "run_out_bound": largest_bound([chart.run_out_bound, chart.counted and chart.counted.run_out_bound]),
        "splits": chart.optimal.split_method,
        **strategy_data(chart),
        "legend": dict(chart.legend),
        "departure_count": len(chart.departures),
        "departures": _departures_listing().data(chart.departures[: None if full else DEPARTURES_IN_DATA]),
        "bets": [{"name": bet.bet, "ev": numbers.as_json(bet.ev)} for bet in chart.bets],
        "tables": [
            {"title": title, "header": list(header), "rows": list(map(list, rows))}
            for title, header, rows in conventions_of(chart.game).references()
        ],
        **indices_section(chart).data(),
    }
    if full:
        data["combinations"] = [
            {
                "situation": situation_data(each.situation),
                "cards": _seats(each.cards),
                "after": list(each.after),
                "actions": numbers.each_as_json(each.actions),
                "best": each.best,
            }
            for each in chart.combinations
        ]
    return data


def _editable_tables(chart: Chart) -> list[PageTable]:
    """Each block under a header that names it. No row is merged: a spreadsheet would take 4-8 for a date."""
    colours, tables = _move_colours(chart), []
    for block in _written_blocks(chart):
        rows = [
            [safe_label(row.label), *("" if symbol == CANNOT_ARISE else symbol for symbol in row.symbols)]
            for row in block.rows
        ]
        tables.append(PageTable([block.title, *block.columns], rows, "lc", colours=_fills(block, colours)))
    if chart.bets:
        tables.append(_bets_table(chart))
    return [*tables, *_reference_tables(chart)]


def _about(chart: Chart) -> list[list[str]]:
    """The rows in which a stored chart records its game, shoe, rules, count and symbols."""
    about = [["format_version", str(FORMAT_VERSION)], ["game", chart.game.name], ["shoe", str(chart.shoe)]]
    about += [["table", words]] if (words := shorthand_of(chart.game, chart.shoe)) else []
    about += [["rule", f"{name}={format_rule(value)}"] for name, value in chart.game.rules.items()]
    about += [["ev", numbers.decimal(chart.ev, 15)], ["optimal_ev", numbers.decimal(chart.optimal_ev, 15)]]
    return about + about_count(chart) + [["legend", f"{symbol}: {meaning}"] for symbol, meaning in chart.legend.items()]


def _rows(chart: Chart) -> list[Sequence[object]]:
    rows: list[Sequence[object]] = [*lines_section(chart).rows(), []] if chart.lines else []
    for table in _editable_tables(chart):
        if table.title:
            rows.append([table.title])
        rows += [table.header, *table.rows, []]
    return [*rows, [ABOUT], *_about(chart), *indices_section(chart).rows()]


def _workbook(chart: Chart, full: bool, exceptions: Section) -> Page:
    about: list[Part] = [Heading(ABOUT), PageTable(["Item", "Value"], _about(chart))]
    if chart.lines:
        return Page(table_title(chart.game, chart.shoe), [*chart_parts(chart), *about, *exceptions.parts()])
    parts: list[Part] = [] if chart.bets else [_edge_line(chart)]
    parts += [*_editable_tables(chart), _legend(chart), _number_of_cards_note(chart), key_to_indices(chart)]
    parts += [*about, *indices_section(chart, None).parts()]
    if chart.departures:
        parts.append(_departures_table(chart))
    if full:
        parts += [Heading(COMBINATIONS), _combinations_table(chart)]
    return Page(table_title(chart.game, chart.shoe), parts)
