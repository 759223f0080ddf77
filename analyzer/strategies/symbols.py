"""The letters of a chart: H, S, Dh, Rp, S4, yes and no."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from analyzer.engines.cells import Cells
from analyzer.engines.plans import Plan, has_limit, move_and_limit
from analyzer.games.twenty_one.charts.moves import LETTERS
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.roles import DECLINE, ActionRole
from analyzer.rules.steps import Situation
from analyzer.strategies.names import BORDER, plain, written_names

#: The symbols of an offer, such as insurance.
YES, NO = "yes", "no"
CANNOT_ARISE = "-"


class Symbols:
    """Writes the plans of one game as symbols, and reads those same symbols back.

    A symbol has a letter for each move. Where the moves have no distinct letters, it has their names, with slashes
    between. reading/moves.py reads other people's symbols.
    """

    def __init__(self, game: Game, cells: Cells) -> None:
        self._conventions, self._cells = conventions_of(game), cells
        moves = sorted({move for cell in cells.keys if not self.is_yes_or_no(cell) for move in cells.moves(cell)})
        customary = self._customary_letters()
        letters = {move: customary.get(move, move[:1].upper()) for move in moves if move != DECLINE}
        are_letters = all(len(plain(letter)) == 1 and letter.isalnum() for letter in letters.values())
        #: By move: its letter, or None if two moves would share one or some move starts with none.
        self.letters = letters if are_letters and self._are_distinct(letters) else None
        self._moves = list(letters)

    @cached_property
    def _in_full(self) -> dict[str, str]:
        """By move: its name as it is written.

        It has no slash, which parts moves, and no brackets, which hold indices.
        """
        can_decline = any(DECLINE in self._cells.moves(cell) for cell in self._cells.keys)
        reserved = [plain(move) for move in self._moves if not plain(move).strip(BORDER)] + [NO] * can_decline
        return written_names(self._moves, "move", reserved, marks="/()")

    def _are_distinct(self, letters: Mapping[str, str]) -> bool:
        """Whether each letter has one meaning. Moves of one role, like surrender and rescue, may share a letter."""
        roles = self._cells.roles.actions
        meanings = {(letter, roles.get(move) or move) for move, letter in letters.items()}
        return len(meanings) == len(set(letters.values()))

    def _customary_letters(self) -> dict[str, str]:
        """By move: a letter that is not its first, like P for split.

        A move with an unusual name does not get a letter that another move starts with, as which it would be read back.
        """
        letters = {}
        for role, letter in LETTERS.items():
            move = self._cells.names[role]
            letters[role.value] = letter
            if not any(other.upper().startswith(letter) for other in self._cells.all_moves):
                letters[move] = letter
        return letters

    def is_yes_or_no(self, cell: Situation) -> bool:
        """Whether the cell is an offer, with just one move to take or decline."""
        moves = self._cells.moves(cell)
        return len(moves) == 2 and DECLINE in moves

    def write(self, cell: Situation, plan: Plan) -> str:
        if self.is_yes_or_no(cell):
            return YES if plan else NO
        if symbol := self._conventions.symbol(plan):
            return str(symbol)
        if self.letters is None:
            return "/".join(self._in_full.get(step, step) for step in plan) or NO
        if has_limit(plan[-2:-1]) and plan[-1] == self._cells.names[ActionRole.HIT]:
            plan = plan[:-1]  # That goes without saying.
        steps = map(move_and_limit, plan)
        return "".join(f"{self.letters[move]}{limit or ''}" for move, limit in steps).capitalize() or NO

    def read(self, cell: Situation, symbol: str) -> Plan | None:
        """The plan for which `write` gives this symbol, in plain text, if the cell could have that plan."""
        allowed = self._cells.moves(cell)
        if self.is_yes_or_no(cell) or self._conventions.read_symbol(symbol) is not None:
            return None
        if symbol == NO and DECLINE in allowed:
            return ()
        names, pieces = (self.letters, list(symbol)) if self.letters else (self._in_full, symbol.split("/"))
        moves = {plain(names[move]): move for move in allowed if move in names}
        plan = tuple(moves.get(plain(piece), "") for piece in pieces)
        if not (plan and all(map(allowed.__contains__, plan))) or len(set(plan)) < len(plan):
            return None
        # Only what may be refused has a fallback, so SP is not a stand.
        needed = set(self._cells.trimmed(cell, plan))
        if plan[0] in self._conventions.restricted_moves:
            needed.add(plan[-1])
        return plan if needed == set(plan) else None

    def legend(self, plans: Mapping[Situation, Plan], others: Iterable[tuple[Situation, Plan]] = ()) -> dict[str, str]:
        """By symbol: what it means. `others` are further plans that the chart shows, such as those of its indices."""
        legend = dict(self._conventions.legend())
        if not legend and self.letters:
            used = {plan: cell for cell, plan in (*others, *plans.items()) if not self.is_yes_or_no(cell)}
            for plan, cell in sorted(used.items(), key=lambda item: (has_limit(item[0]), len(item[0]), item[0])):
                legend[self.write(cell, plan)] = self._in_words(plan)
        elif not legend:
            legend = {written: move for move, written in self._in_full.items() if written != move}
        if len(plans) < len(self._cells.keys):
            legend[CANNOT_ARISE] = "cannot arise from this shoe"
        return legend

    def _in_words(self, plan: Plan) -> str:
        words = ""
        for (move, limit), following in zip(map(move_and_limit, plan), (*plan[1:], ""), strict=True):
            if limit:
                words += f"{move} below {limit} cards, else "
            else:
                words += f"{move} if allowed, else " if following else move
        return words
