"""Ordered lists as a reader sees them: in a chart, with their exceptions, and in a grade."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from analyzer.cards.notation import format_cards, parse_cards
from analyzer.charts.cells_view import MoveColours
from analyzer.charts.chart import Chart
from analyzer.engines.lists import ExampleHand, Grid, ListException, ListLine
from analyzer.output import numbers
from analyzer.output.about import floats_note, seats_data
from analyzer.output.page import Heading, Items, PageTable, Part, sentences
from analyzer.output.palette import NEUTRAL
from analyzer.output.sections import Column, Data, Listing, Section, figure_column, fraction_column, joined
from analyzer.output.spelling import cards_in_words
from analyzer.rules.roles import PLAYER
from analyzer.strategies.reading.lines import AS_A_GRID, DEPARTURES, EDGE, KEY, LIST_HEADINGS, PAYS, RETURN
from analyzer.support.errors import counted

if TYPE_CHECKING:
    from analyzer.charts.grade import Grade

COST = (
    "A line's cost is what the hands that it decides give up against perfect play, in points of the initial bet a "
    "round. The costs add up to all that the list gives up."
)
#: How an action that keeps some cards starts, and the one that keeps none.
_HOLD, _DISCARD_ALL = "hold ", "discard all"


def lines_section(chart: Chart) -> Section:
    """The chart's lists, with what they are worth, any grids, and the key."""
    listing, places = _lines_listing(chart), range(len(chart.lines))

    def parts() -> Iterator[Part]:
        yield _worth(chart)
        yield from _list_tables(chart)
        yield from (_grid_table(chart, grid) for grid in chart.grids)
        key = sentences(*_key(chart), *chart.readings, floats_note(chart.exact))
        yield key and f"{KEY}: {key}"
        yield _pays(chart)

    def data() -> Data:
        grids = [{"list": each.title, "ranks": each.ranks, "actions": each.actions} for each in chart.grids]
        return {"lines": listing.data(places), "key": _terms(chart), "grids": grids}

    return Section(parts, data, lambda: listing.rows(places))


def exceptions_section(chart: Chart) -> Section:
    listing = _exceptions_listing(chart)

    def parts() -> list[Part]:
        return [Heading(DEPARTURES), _exception_items(chart, chart.exceptions)] if chart.exceptions else []

    return Section(
        parts,
        lambda: {"exceptions": listing.data(chart.exceptions)},
        lambda: [[], [DEPARTURES], *listing.rows(chart.exceptions)],
    )


def graded_lines_section(grade: "Grade") -> Section:
    """What someone's strategy gives up in all, and then line by line."""
    graded = grade.graded
    yours, ours = (numbers.points(grade.optimal_ev - each.ev, 4) for each in (graded, grade.ours))
    size = counted(len(grade.ours.lines), "line")
    totals = f"Against perfect play yours gives up {yours} points, and our list of {size} gives up {ours}."
    numbered, entry = _numbers(graded.lines), _exceptions_listing(graded).entry
    listing = _lines_listing(
        graded,
        Column(
            "exception",
            None,
            lambda at: grade.lines[at].exception,
            json=lambda each: each and entry(each),
            csv=lambda each: _exception_in_words(each) if each else "",
        ),
    )

    def parts() -> Iterator[Part]:
        yield totals
        for title, places in _by_list(graded.lines).items():
            rows = [
                [str(numbered[at]), each.line.words, numbers.percent(each.frequency, 3), numbers.points(each.cost, 4)]
                for at in places
                for each in [grade.lines[at]]
            ]
            yield PageTable([LIST_HEADINGS[0], "Line", "Rounds", "Cost"], rows, "rlr", title)
        yield COST if grade.lines else ""
        costly = sorted((each for each in grade.lines if each.exception), key=lambda each: -each.cost)
        yield "The costliest exception to each line, with the costliest line first:" if costly else ""
        yield _exception_items(graded, [each.exception for each in costly if each.exception])

    places = range(len(grade.lines))
    return joined(Section(parts, lambda: {"lines": listing.data(places)}, lambda: listing.rows(places)))


def _numbers(lines: Sequence[ListLine]) -> list[int]:
    """Each line's number in its own list, from 1."""
    so_far, found = Counter[str](), []
    for line in lines:
        so_far[line.title] += 1
        found.append(so_far[line.title])
    return found


def _by_list(lines: Sequence[ListLine]) -> dict[str, list[int]]:
    """By title: the places of its lines."""
    places = dict[str, list[int]]()
    for at, line in enumerate(lines):
        places.setdefault(line.title, []).append(at)
    return places


def _worth(chart: Chart) -> str:
    """A machine is known by its return, and a table by its edge."""
    cost, size = chart.optimal_ev - chart.ev, counted(len(chart.lines), "line")
    if chart.game.bet().pays_for_one:
        start, worse = f"{RETURN} of {size}: {numbers.percent(1 + chart.ev)}", "less"
        perfect = numbers.percent(1 + chart.optimal_ev)
    else:
        start, worse = f"{EDGE} of {size}: {numbers.percent(-chart.ev)} per initial bet", "more"
        perfect = numbers.percent(-chart.optimal_ev)
    if not cost:
        return f"{start}, the same as with perfect play."
    return f"{start}, {numbers.points(cost, 4)} points {worse} than the {perfect} of perfect play."


def _pays(chart: Chart) -> str:
    """Machines of one name differ in their pays, so a list says which it is for."""
    bet = chart.game.bet()
    pays = ", ".join(f"{line} {numbers.amount(Fraction(each))}" for line, each in bet.paytable.items() if each > 0)
    return f"{PAYS}: {pays}." if bet.pays_for_one else ""


def _list_tables(chart: Chart) -> Iterator[PageTable]:
    for title, places in _by_list(chart.lines).items():
        priced = (chart.priced_lines[at] for at in places)
        rows = [[str(number), each.line.words, _example(each.example)] for number, each in enumerate(priced, 1)]
        yield PageTable(LIST_HEADINGS, rows, "rl", title, is_list=True)


def _example(hand: ExampleHand | None) -> str:
    """Such as "Kc 10c (9d 6c 3h)" for a hold, or "Ah Kd / Qs 7c 2d" with other seats' cards."""
    if hand is None:
        return ""
    seats = {seat: cards_in_words(cards) for seat, cards in hand.cards.items() if cards}
    if _is_draw(hand):
        held, discards = parse_cards(hand.action.partition(_HOLD)[2]), list(hand.cards[PLAYER])
        for card in held:
            discards.remove(card)
        seats[PLAYER] = sentences(cards_in_words(held), f"({cards_in_words(discards)})" if discards else "")
    return " / ".join(seats.values())


def _is_draw(hand: ExampleHand) -> bool:
    own = format_cards(hand.cards.get(PLAYER, ())).split()
    return hand.action == _DISCARD_ALL or (hand.action.startswith(_HOLD) and set(hand.action.split()[1:]) <= set(own))


def _example_data(hand: ExampleHand | None) -> Data | None:
    return hand and {"cards": seats_data(hand.cards), "after": list(hand.after), "action": hand.action}


def _terms(chart: Chart) -> list[str]:
    """What the lines' terms mean, with each sentence once."""
    meanings = chart.solved.engine.lists.key(chart.lines)
    return list(dict.fromkeys(each for meaning in meanings for each in re.split(r"(?<=\.) ", meaning)))


def _key(chart: Chart) -> Iterator[str]:
    yield from _terms(chart)
    examples = [each.example for each in chart.priced_lines if each.example]
    if any(map(_is_draw, examples)):
        yield "An example has its discards in brackets."
    if others := dict.fromkeys(
        seat for each in examples for seat, held in each.cards.items() if held and seat != PLAYER
    ):
        yield f"An example has your own cards first, and after a stroke the {' and the '.join(others)} cards."
    if chart.grids:
        meanings = ", ".join(f"{symbol} is {action}" for action, symbol in _symbols(chart).items())
        yield f"A grid has pairs on its diagonal, suited cards above it and unsuited ones below: {meanings}."


def _symbols(chart: Chart) -> dict[str, str]:
    """By each action of the grids: its initial and any number, such as R4. Where those clash, it is spelt out."""
    actions = sorted({action for grid in chart.grids for row in grid.actions for action in row if action})
    short = {action: action[0].upper() + "".join(re.findall(r"\d", action[1:])) for action in actions}
    return {action: each if list(short.values()).count(each) == 1 else action for action, each in short.items()}


def _grid_table(chart: Chart, grid: Grid) -> PageTable:
    symbols = _symbols(chart)
    colours = MoveColours(chart.solved.engine.roles.actions, first_moves=symbols)
    rows = [
        [rank, *(symbols.get(each, "-") for each in row)] for rank, row in zip(grid.ranks, grid.actions, strict=True)
    ]
    fills = [[colours.of((each,)) if each else NEUTRAL for each in row] for row in grid.actions]
    return PageTable(["", *grid.ranks], rows, title=f"{grid.title}, {AS_A_GRID}", colours=fills)


def _lines_listing(chart: Chart, *more: Column[int]) -> Listing[int]:
    """For JSON and CSV. An item is a line's place among the chart's."""
    numbered = _numbers(chart.lines)
    return Listing[int](
        Column("list", None, lambda at: chart.lines[at].title),
        Column("number", None, lambda at: numbered[at]),
        Column("words", None, lambda at: chart.lines[at].words),
        Column("example", None, lambda at: chart.priced_lines[at].example, json=_example_data, csv=_example),
        figure_column("frequency", None, lambda at: chart.priced_lines[at].frequency),
        figure_column("cost", None, lambda at: chart.priced_lines[at].cost),
        *more,
    )


def _exceptions_listing(chart: Chart) -> Listing[ListException]:
    """For JSON and CSV."""
    numbered = _numbers(chart.lines)
    return Listing[ListException](
        Column("list", None, lambda each: chart.lines[each.line].title),
        Column("number", None, lambda each: numbered[each.line]),
        Column("hands", None, lambda each: each.hands),
        Column("played", None, lambda each: each.played),
        Column("better", None, lambda each: each.better),
        Column("example", None, lambda each: each.example, json=_example_data, csv=_example),
        figure_column("frequency", None, lambda each: each.frequency),
        figure_column("cost", None, lambda each: each.cost),
        fraction_column(lambda each: each.cost),
    )


def _exception_items(chart: Chart, exceptions: Sequence[ListException]) -> Items:
    numbered, is_one_list = _numbers(chart.lines), len(_by_list(chart.lines)) == 1

    def place(at: int) -> str:
        return f"Line {numbered[at]}" + ("" if is_one_list else f" ({chart.lines[at].title})")

    return Items([f"{place(each.line)}: {_exception_in_words(each)}" for each in exceptions])


def _exception_in_words(each: ListException) -> str:
    hands = f"{each.hands}: " if each.hands else ""
    cost = numbers.points(each.cost)
    return (
        f"{hands}{each.better} is better than {each.played}, as with {_example(each.example)}. It costs {cost} points."
    )
