"""A chart's cells as a reader sees them, wherever they are named."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from analyzer.engines.plans import moves_of
from analyzer.output import numbers
from analyzer.output.page import PageTable
from analyzer.output.palette import NEUTRAL, OTHER_COLOURS, ROLE_COLOURS
from analyzer.output.spelling import Stacked, with_tens
from analyzer.rules.conventions import Conventions
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation
from analyzer.strategies.deviations import without_indices, written_deviations

if TYPE_CHECKING:
    from analyzer.charts.grade import Mistake

_AT_LEAST = "\N{GREATER-THAN OR EQUAL TO}"


class WrongCell(Protocol):
    @property
    def situation(self) -> Situation: ...
    @property
    def played(self) -> str: ...
    @property
    def best(self) -> str: ...


class MoveColours:
    """A move has the colour of its role. Where no move of a plan has one, `first_moves` take colours in turn."""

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
    """With any indices, and any symbol that the game would rather spell out, in lines of their own."""
    usual, deviations = without_indices(cell), written_deviations(cell)
    text, lines = conventions.shown_symbol(usual)
    for symbol, count, is_upward in deviations:
        other, _ = conventions.shown_symbol(symbol)
        text += f"({other}{'>=' if is_upward else '<'}{count})"
        lines = (*lines, f"{other}{_AT_LEAST if is_upward else '<'}{count}")
    return text if tuple(lines) == (text,) else Stacked.of(text, lines)


def mistake_cells(game: Game, mistake: WrongCell) -> list[str]:
    """Its block, row and column, what was played and what is best. A game with its own symbols may name a move."""
    conventions = conventions_of(game)
    plays = (shown_cell(conventions, play) for play in (mistake.played, mistake.best))
    return [
        *map(with_tens, mistake.situation.labels),
        *(with_tens(play) if " " in play else str(play) for play in plays),
    ]


def mistakes_table(game: Game, mistakes: Iterable["Mistake"], title: str) -> PageTable:
    rows = [[*mistake_cells(game, each), numbers.decimal(100 * each.cost)] for each in mistakes]
    return PageTable(["Block", "Row", "Column", "Yours", "Best", "Cost in points"], rows, "lllllr", title)
