"""The output of `dealer`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from analyzer.cards.notation import format_cards
from analyzer.engines.trees import DealerRow
from analyzer.output import numbers
from analyzer.output.about import floats_note, preamble, rules_line, seats_data, table_title
from analyzer.output.formats.graphs import to_graphml
from analyzer.output.formats.plots import plot, to_fit
from analyzer.output.page import PageTable, Part, Picture, View, as_pictures, sentences
from analyzer.output.palette import INK, PAPER
from analyzer.output.sections import Column, Data, Listing, Section, fraction_column, joined
from analyzer.output.spelling import capitalised, cards_in_words, printable, seats_in_words, ten_stands_for
from analyzer.support.limits import MOST_STEPS_DRAWN
from analyzer.support.numbers import Number
from analyzer.teaching.dealer import DealerTable
from analyzer.teaching.dealer_picture import dealer_play_as_dot, draw_dealer_play

#: A table of more columns than this gives its chances to two places, and not four.
_FEW_COLUMNS = 8
_INCHES_TO_A_ROW = 0.26


class _Chance(NamedTuple):
    """The chance of one final hand, given the cards that show."""

    row: DealerRow
    #: "before" or "after" the peek, or nothing where there is no peek.
    peek: str
    outcome: str
    chance: Number


class _Grid:
    """Chances in rows and columns, as a table or a heat map. `corner` says what the rows are."""

    def __init__(
        self, title: str, corner: str, rows: Mapping[str, Mapping[str, Number]], columns: Sequence[str]
    ) -> None:
        self.title, self.corner, self.rows = title, corner, rows
        self.columns = [column for column in columns if any(column in row for row in rows.values())]

    def table(self) -> PageTable:
        places = 4 if len(self.columns) <= _FEW_COLUMNS else 2
        rows = [
            [label, *(numbers.points(row[name], places) if name in row else "" for name in self.columns)]
            for label, row in self.rows.items()
        ]
        return PageTable([self.corner, *self.columns], rows, "lr", f"{self.title}, in percent")

    def draw(self, highest: float, axes: Any) -> None:
        """`highest` is the chance that is darkest."""
        cells = np.array([[100 * float(row.get(name, np.nan)) for name in self.columns] for row in self.rows.values()])
        axes.imshow(cells, cmap="Blues", aspect="auto", vmin=0, vmax=100 * highest)
        size = min(8.0, 2.0 * axes.figure.get_figwidth() * _FEW_COLUMNS / len(self.columns))
        for (row, column), chance in np.ndenumerate(cells):
            colour = PAPER if chance > 60 * highest else INK
            text = "" if np.isnan(chance) else f"{chance:.1f}"
            axes.text(column, row, text, ha="center", va="center", color=colour, size=size)
        is_long = max(map(len, self.columns)) > 4
        axes.set_xticks(range(len(self.columns)), map(printable, self.columns), rotation=30 if is_long else 0)
        axes.set_yticks(range(len(self.rows)), map(printable, self.rows))
        axes.set(ylabel=printable(self.corner), title=to_fit(f"{self.title}, in percent", axes))
        axes.grid(visible=False)


def dealer_view(dealer: DealerTable, fractions: bool = False, *, as_graph: bool = False) -> View:
    title, grids = table_title(dealer.game, dealer.shoe), _grids(dealer)
    heights = [0.9 + _INCHES_TO_A_ROW * len(grid.rows) for grid in grids]
    highest = float(max(chance for grid in grids for row in grid.rows.values() for chance in row.values()))
    heat_map = partial(plot, title, [partial(grid.draw, highest) for grid in grids], heights=heights)
    heat_map_alone = partial(heat_map, note=rules_line(dealer.game))

    def draw_graph(format_: str) -> bytes:
        return draw_dealer_play(dealer.graph, f"{title}: the house's play", format_)

    special: dict[str, Callable[[], Any]] = {
        "dot": lambda: dealer_play_as_dot(dealer.graph, title),
        "graphml": lambda: to_graphml(dealer.graph, title),
    }
    chances = Listing[_Chance](
        Column("showing", "Showing", lambda each: each.row, _label, csv=_showing),
        Column("", "Final hand", lambda each: each.outcome),
        Column("peek", "Peek", lambda each: each.peek),
        Column("outcome", None, lambda each: each.outcome),
        Column("chance", "Exactly", lambda each: each.chance, csv=float),
        fraction_column(lambda each: each.chance),
    )

    def parts() -> Iterator[Part]:
        yield from dealer_tables(dealer)
        if fractions and dealer.exact:
            yield chances.table(_each_chance(dealer)).without_empty_columns()
        yield Picture("A heat map of the final hands", heat_map)
        if len(dealer.steps) <= MOST_STEPS_DRAWN:
            yield Picture("The house's play, in which equal states merge", draw_graph)

    return joined(
        preamble(dealer.game, dealer.shoe),
        Section(parts, partial(dealer_data, dealer), lambda: chances.rows(_each_chance(dealer))),
        floats_note(dealer.exact),
        rules_line(dealer.game),
    ).view(title, special=as_pictures(draw_graph if as_graph else heat_map_alone) | special)


def _label(row: DealerRow) -> str:
    if len(row.showing) == 1:
        return cards_in_words(*row.showing.values())
    return seats_in_words(row.showing) or "nothing"


def _grids(dealer: DealerTable) -> list[_Grid]:
    first, names = dealer.rows[0], [final.name for final in dealer.final_hands]
    if len(dealer.rows) == 1 and all(final.place for final in dealer.final_hands):
        return [_by_place(dealer)]
    corner = capitalised(next(iter(first.showing))) if len(first.showing) == 1 else "Showing"
    peeked = {_label(row): row.after_peek for row in dealer.rows if row.after_peek}
    title = "Final hands before the peek" if peeked else "Final hands"
    grids = [_Grid(title, corner, {_label(row): row.outcomes for row in dealer.rows}, names)]
    return [*grids, _Grid(f"With no {dealer.sought} found", corner, peeked, names)] if peeked else grids


def _by_place(dealer: DealerTable) -> _Grid:
    """Where the house plays two hands: one's total against the other's."""
    (row,) = dealer.rows
    rows: dict[str, dict[str, Number]] = {}
    places = [(final.place, final.name) for final in dealer.final_hands if final.place]
    for place, name in places:
        rows.setdefault(place.row, {})[place.column] = row.outcomes[name]
    (down, across), start = places[0][0].axes, f" from {seats_in_words(row.showing)}" if row.showing else ""
    columns = sorted({place.column for place, _ in places}, key=lambda column: (len(column), column))
    return _Grid(f"{down}'s total against {across}'s{start}", down, rows, columns)


def dealer_tables(dealer: DealerTable) -> list[Part]:
    aside = f"Out of the shoe besides: {seats_in_words(dealer.aside)}." if dealer.aside else ""
    notes = sentences(
        "The house's hand is played to its end, whatever the player holds.",
        aside,
        ten_stands_for(dealer.game.bet().partition),
    )
    return [*(grid.table() for grid in _grids(dealer)), notes]


def _each_chance(dealer: DealerTable) -> Iterator[_Chance]:
    for row in dealer.rows:
        for peek, chances in (("before" if row.after_peek else "", row.outcomes), ("after", row.after_peek or {})):
            yield from (_Chance(row, peek, outcome, chance) for outcome, chance in chances.items())


def _showing(row: DealerRow) -> str:
    return format_cards(card for held in row.showing.values() for card in held)


def dealer_data(dealer: DealerTable) -> Data:
    rows = [
        {
            "showing": _showing(row),
            "cards": seats_data(row.showing),
            "outcomes": numbers.each_as_json(row.outcomes),
            "after_peek": row.after_peek and numbers.each_as_json(row.after_peek),
        }
        for row in dealer.rows
    ]
    return {"rows": rows}
