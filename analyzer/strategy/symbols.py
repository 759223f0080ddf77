"""The letters of a chart: H, S, Dh, Rp, yes and no."""

from collections.abc import Mapping

from analyzer.rules.game import Game
from analyzer.rules.steps import Situation
from analyzer.strategy.cells import Cells, Plan
from analyzer.table.states import DECLINE

YES, NO = "yes", "no"
CANNOT_ARISE = "-"
#: The field's letters that are not a move's first.
_CUSTOMARY = {"split": "P", "surrender": "R"}


class Symbols:
    def __init__(self, game: Game, cells: Cells) -> None:
        self._game, self._cells = game, cells
        moves = sorted({move for cell in cells.states if not self.is_yes_or_no(cell) for move in cells.moves(cell)})
        letters = {move: _CUSTOMARY.get(move, move[:1].upper()) for move in moves if move != DECLINE}
        #: By move: its letter, or None if two moves would share one.
        self.letters = letters if len(set(letters.values())) == len(letters) else None

    def is_yes_or_no(self, cell: Situation) -> bool:
        moves = self._cells.moves(cell)
        return len(moves) == 2 and DECLINE in moves

    def write(self, cell: Situation, plan: Plan) -> str:
        if self.is_yes_or_no(cell):
            return YES if plan else NO
        if symbol := self._game.symbol(plan):
            return str(symbol)
        if self.letters is None:
            return "/".join(plan) or NO
        return "".join(self.letters[move] for move in plan).capitalize() or NO

    def legend(self, plans: Mapping[Situation, Plan]) -> dict[str, str]:
        legend = dict(self._game.legend())
        if not legend and self.letters:
            used = {plan: cell for cell, plan in plans.items() if not self.is_yes_or_no(cell)}
            for plan, cell in sorted(used.items(), key=lambda item: (len(item[0]), item[0])):
                legend[self.write(cell, plan)] = " if allowed, else ".join(plan)
        if len(plans) < len(self._cells.states):
            legend[CANNOT_ARISE] = "cannot arise from this shoe"
        return legend
