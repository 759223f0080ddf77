"""The letters of a chart: H, S, Dh, Rp, yes and no."""

from collections.abc import Mapping

from analyzer.games.chart_vocabulary import chart_vocabulary_of
from analyzer.rules.game import Game
from analyzer.rules.hooks import conventions_of
from analyzer.rules.steps import Situation
from analyzer.strategy.cells import Cells, Plan
from analyzer.table.states import DECLINE

YES, NO = "yes", "no"
CANNOT_ARISE = "-"


class Symbols:
    def __init__(self, game: Game, cells: Cells) -> None:
        self._conventions, self._cells = conventions_of(game), cells
        moves = sorted({move for cell in cells.states if not self.is_yes_or_no(cell) for move in cells.moves(cell)})
        customary = self._customary_letters()
        letters = {move: customary.get(move, move[:1].upper()) for move in moves if move != DECLINE}
        #: By move: its letter, or None if two moves would share one.
        self.letters = letters if len(set(letters.values())) == len(letters) else None

    def _customary_letters(self) -> dict[str, str]:
        """By move. An unusual name gets no letter that starts another move, as which it would be read back."""
        letters = {}
        for role, letter in chart_vocabulary_of(self._conventions).moves.LETTERS.items():
            move = self._cells.names[role]
            letters[role.value] = letter
            if not any(other.upper().startswith(letter) for other in self._cells.all_moves):
                letters[move] = letter
        return letters

    def is_yes_or_no(self, cell: Situation) -> bool:
        moves = self._cells.moves(cell)
        return len(moves) == 2 and DECLINE in moves

    def write(self, cell: Situation, plan: Plan) -> str:
        if self.is_yes_or_no(cell):
            return YES if plan else NO
        if symbol := self._conventions.symbol(plan):
            return str(symbol)
        if self.letters is None:
            return "/".join(plan) or NO
        return "".join(self.letters[move] for move in plan).capitalize() or NO

    def legend(self, plans: Mapping[Situation, Plan]) -> dict[str, str]:
        legend = dict(self._conventions.legend())
        if not legend and self.letters:
            used = {plan: cell for cell, plan in plans.items() if not self.is_yes_or_no(cell)}
            for plan, cell in sorted(used.items(), key=lambda item: (len(item[0]), item[0])):
                legend[self.write(cell, plan)] = " if allowed, else ".join(plan)
        if len(plans) < len(self._cells.states):
            legend[CANNOT_ARISE] = "cannot arise from this shoe"
        return legend
