"""A chart's cells as a reader sees them, wherever they are named."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from analyzer.engines.plans import moves_of
from analyzer.output import numbers
from analyzer.output.about import situation_data
from analyzer.output.page import Stacked
from analyzer.output.palette import NEUTRAL, OTHER_COLOURS, ROLE_COLOURS
from analyzer.output.sections import Column, Listing, figure_column, fraction_column
from analyzer.output.spelling import with_tens
from analyzer.rules.conventions import Conventions
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation
from analyzer.strategies.deviations import without_indices, written_deviations
from analyzer.support.numbers import Number

_AT_LEAST = "\N{GREATER-THAN OR EQUAL TO}"


class InCell(Protocol):
    """Anything that belongs to one cell of a chart."""

    @property
    def situation(self) -> Situation: ...


class WrongCell(InCell, Protocol):
    """A cell that is played otherwise than is best, and what that costs a round."""

    @property
    def played(self) -> str: ...
    @property
    def best(self) -> str: ...
    @property
    def cost(self) -> Number: ...


T = TypeVar("T", bound=InCell)
W = TypeVar("W", bound=WrongCell)


class MoveColours:
    """The colours of a chart's cells. A plan has the colour of its first move that has a role, such as hit or stand.

    A plan with no such move goes by its first move: `first_moves` share out the other colours.
    """

    def __init__(self, roles: Mapping[str, ActionRole], first_moves: Iterable[str] = ()) -> None:
        self._by_role = {move: ROLE_COLOURS[role] for move, role in roles.items() if role in ROLE_COLOURS}
        self._in_turn = {
            move: OTHER_COLOURS[at % len(OTHER_COLOURS)] for at, move in enumerate(sorted(set(first_moves)))
        }

    def of(self, plan: Sequence[str]) -> str:
        for move in moves_of(tuple(plan)):
            if move in self._by_role:
                return self._by_role[move]
        return self._in_turn.get(plan[0], NEUTRAL) if plan else NEUTRAL


def shown_cell(conventions: Conventions[Any], cell: str) -> str:
    """A cell's text for a page. Each index gets a line of its own, as does a symbol that is spelt out."""
    usual, deviations = without_indices(cell), written_deviations(cell)
    text, lines = conventions.shown_symbol(usual)
    for symbol, count, is_upward in deviations:
        other, _ = conventions.shown_symbol(symbol)
        text += f"({other}{'>=' if is_upward else '<'}{count})"
        lines = (*lines, f"{other}{_AT_LEAST if is_upward else '<'}{count}")
    return text if tuple(lines) == (text,) else Stacked.of(text, lines)


def situation_columns(_: type[T], csv: Callable[[str], str] = str) -> list[Column[T]]:
    """The block, row and column of an item of this class. JSON gives them together, and `csv` respells them for CSV."""
    return [
        Column("situation", None, lambda item: item.situation, json=situation_data, csv=None),
        Column("block", "Block", lambda item: item.situation.block, with_tens, json=None, csv=csv),
        Column("row", "Row", lambda item: item.situation.row, with_tens, json=None, csv=csv),
        Column("column", "Column", lambda item: item.situation.column, with_tens, json=None, csv=csv),
    ]


def mistakes_listing(kind: type[W], game: Game, played_heading: str, *more: Column[W]) -> Listing[W]:
    """Where each mistake is, what was played and what is best, any `more` columns, and its cost."""
    conventions = conventions_of(game)

    def show_play(play: str) -> str:
        """A play is a symbol, or else in words, which may name cards."""
        shown = shown_cell(conventions, play)
        return with_tens(shown) if " " in shown else str(shown)

    return Listing(
        *situation_columns(kind),
        Column("played", played_heading, lambda mistake: mistake.played, show_play),
        Column("best", "Best", lambda mistake: mistake.best, show_play),
        *more,
        figure_column("cost", "Cost in points", lambda mistake: mistake.cost, numbers.points),
        fraction_column(lambda mistake: mistake.cost),
    )
