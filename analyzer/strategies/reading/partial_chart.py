"""A chart while it is being read: what each cell says and where, and then what must be assumed to complete it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.engines import engine_for
from analyzer.engines.cells import Cells
from analyzer.engines.plans import Plan, first_choice, moves_of
from analyzer.games import action_numbers_of
from analyzer.games.twenty_one.charts.moves import NEVER_REFUSED
from analyzer.games.twenty_one.charts.plays import Assumption, Stated, unstated_play, usual_fallback
from analyzer.rules.chart_vocabulary import PAIR, Holding
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.roles import DECLINE, ActionRole
from analyzer.rules.steps import Situation
from analyzer.strategies.basic import basic_strategy
from analyzer.strategies.blocks import natural_order
from analyzer.strategies.deviations import without_indices, written_deviations
from analyzer.strategies.reading.labels import Labels
from analyzer.strategies.reading.lines import is_action_number
from analyzer.strategies.reading.moves import NO_WORDS, YES_WORDS, MoveReader
from analyzer.strategies.symbols import CANNOT_ARISE, Symbols
from analyzer.support.errors import ChartError, argument
from analyzer.support.files.parts import Only

#: What to do about a cell that is given twice.
CONFLICT = "Give each cell once, under the title of its block."


class _Statement(NamedTuple):
    """What a file says for one cell, and where."""

    plan: Plan
    place: str
    #: Of two statements for a cell the more specific stands: a row for one stage beats a row for all.
    specific: bool = True


class Problem(NamedTuple):
    """What is wrong and what to do about it, with the place in the file and the cell, where it has those."""

    place: str
    text: str
    cell: Situation | None


def plan_in_words(plan: Plan) -> str:
    return " or ".join(plan) or "no"


def cell_name(cell: Situation) -> str:
    return f"{cell.block} {cell.row} against {cell.column}"


_basic_strategy = lru_cache(2)(basic_strategy)


class PartialChart:
    """The chart of one game and shoe, as it is filled in from `source`.

    Every step of the reader is given it, for the game's labels and moves. Those steps `note` what they assume, which
    the user is told, and `complain` of what is wrong. `finish` gives the plans, or one refusal with the problems.
    """

    def __init__(self, game: Game, shoe: Shoe, source: str, only: Only, *, has_tags: bool, may_mix: bool) -> None:
        self.game, self.shoe, self.source = game, shoe, source
        #: What else the user has said: the names of the parts to read, and whether he gave a count to play by.
        self.only, self.has_tags = only, has_tags
        #: Whether play may be picked by chance; and by cell, where it is, each move's chance.
        self.may_mix, self.mixes = may_mix, dict[Situation, Mapping[str, Fraction]]()
        self._solved = engine_for(game).solve(shoe, exact=False)
        self.cells = Cells(self._solved.engine)
        if not self.cells.keys:
            raise ChartError(f"{game.name} has no decisions, so it takes no strategy. Use solve to compare its bets.")
        self.conventions = conventions_of(game)
        self.labels = Labels(self.cells.keys, self.conventions.special_blocks)
        #: The game's rows are totals and pairs, as in twenty-one.
        self.is_by_totals = bool(self.labels.holding)
        self.symbols = Symbols(game, self.cells)
        self.moves, self.names = self.cells.all_moves, self.cells.names
        self._reader = MoveReader(self.conventions, self.moves, self.names, counts_cards=self.cells.counts_cards)
        self.action_numbers = action_numbers_of(game)
        #: So it is in the environments of reinforcement learning.
        self.only_hits_and_stands = set(self.moves) == {self.names[ActionRole.HIT], self.names[ActionRole.STAND]}
        self.never_refused = {self.names[role] for role in NEVER_REFUSED}
        self.possible = self._solved.possible
        #: What has been assumed, a sentence each.
        self.readings: list[str] = []
        self.problems: list[Problem] = []
        self._phrases: dict[str, Plan | None] = {}
        self._statements: dict[Situation, _Statement] = {}
        self._surrenders: set[Situation] = set()
        self._fallen_back: set[Situation] = set()
        #: By cell: the symbol that was written there; and for an empty cell, its place.
        self.written: dict[Situation, str] = {}
        self._blanks: dict[Situation, str] = {}
        #: By cell: its text and its place, if it has indices.
        self.indexed: dict[Situation, tuple[str, str]] = {}

    def note(self, reading: str) -> None:
        """Tell the user, once, of something that was assumed."""
        if reading not in self.readings:
            self.readings.append(reading)

    def complain(self, place: str, problem: str, cell: Situation | None = None) -> None:
        self.problems.append(Problem(place, problem, cell))

    @contextmanager
    def trial(self) -> Iterator[None]:
        """What is noted or complained of within is forgotten."""
        problems, readings = list(self.problems), list(self.readings)
        yield
        self.problems, self.readings = problems, readings

    def holding(self, cell: Situation) -> Holding | None:
        return self.labels.holding.get((cell.block, cell.row))

    def can_arise(self, cell: Situation) -> bool:
        return not self.possible.isdisjoint(self.cells.keys[cell])

    @property
    def stated(self) -> Collection[Situation]:
        """The cells that are given so far, if only as a blank."""
        return self._statements.keys() | self._blanks.keys()

    def is_pair(self, cell: Situation) -> bool:
        holding = self.holding(cell)
        return holding is not None and holding.kind == PAIR

    def moves_in(self, symbol: str) -> Plan | None:
        """The moves that a symbol or phrase names, whatever its cell. None if it names none."""
        if symbol not in self._phrases:
            self._phrases[symbol] = self._reader.read_phrase(without_indices(symbol))
        return self._phrases[symbol]

    def starts_with(self, symbol: str, role: ActionRole) -> bool:
        """Whether the symbol's first move has this role."""
        plan = self.moves_in(symbol) or ()
        return moves_of(plan[:1]) == (self.names[role],)

    def is_symbol(self, text: str) -> bool:
        """Whether the text could be the content of a cell: moves, a yes or a no, or a dash."""
        text = without_indices(text)
        return text in YES_WORDS or text in NO_WORDS or text == CANNOT_ARISE or self.moves_in(text) is not None

    def is_action(self, text: str) -> bool:
        """Whether the text is a symbol, or a number that could stand for an action."""
        return is_action_number(text) or self.is_symbol(text)

    @property
    def best(self) -> Mapping[Situation, Plan]:
        """Our own basic strategy. Beside a file's cells, it serves only to notice that they break a custom."""
        return _basic_strategy(self.game, self.shoe)

    def take_ours(self) -> None:
        self.note("There are only index plays, so the chart that they change is our own.")
        self._statements = {cell: _Statement(plan, "") for cell, plan in self.best.items()}

    def write(self, cell: Situation, symbol: str, place: str, *, specific: bool = True) -> None:
        """State a cell by its symbol, which is at `place` in the file."""
        if symbol in ("", CANNOT_ARISE):
            self._blanks[cell] = place
            return
        self.written.setdefault(cell, symbol)
        if (plan := self.read(cell, symbol)) is not None:
            self._keep_indices(cell, symbol, place, specific)
            self.set(cell, plan, place, specific=specific)
        else:
            allowed = ", ".join(self.cells.moves(cell))
            self.complain(place, f"{symbol!r} is no action for {cell_name(cell)}, which allows {allowed}.", cell)

    def _keep_indices(self, cell: Situation, symbol: str, place: str, specific: bool) -> None:
        """Keep a cell's text, for its indices to be read later. A cell that is given twice must have the same ones."""
        earlier, (said, _) = self._statements.get(cell), self.indexed.get(cell, ("", ""))
        if earlier and earlier.specific == specific and written_deviations(said) != written_deviations(symbol):
            self.complain(place, f"{cell_name(cell)} has other indices than at {earlier.place}. Give each cell once.")
        elif not earlier or (specific and not earlier.specific):
            self.indexed[cell] = symbol, place

    def read(self, cell: Situation, symbol: str) -> Plan | None:
        """The plan that a symbol means in this cell, or None. A "no" is the empty plan."""
        symbol = without_indices(symbol)
        if (own := self.symbols.read(cell, symbol)) is not None:
            return own
        if self.symbols.is_yes_or_no(cell) or self.is_pair(cell):
            if symbol in NO_WORDS:
                return ()
            if symbol in YES_WORDS and self.holding(cell):
                return (self.names[ActionRole.SPLIT],)
            if symbol in YES_WORDS:
                return tuple(move for move in self.cells.moves(cell) if move != DECLINE)
        plan = self.moves_in(symbol)
        return plan and tuple(self._as_called_in(cell, move) for move in plan)

    def usual_name(self, move: str) -> str:
        """The name of the move's role, so that a rescue is a surrender."""
        role = self.cells.roles.actions.get(move)
        return self.names[role] if role else move

    def _as_called_in(self, cell: Situation, move: str) -> str:
        """The name that a move has in this cell. After a double, a surrender is a rescue."""
        roles, allowed = self.cells.roles.actions, self.cells.moves(cell)
        if move in allowed or move not in roles:
            return move
        return next((other for other in allowed if roles.get(other) is roles[move]), move)

    def set(self, cell: Situation, plan: Plan, place: str, *, specific: bool = True) -> None:
        """State a cell's plan. A `specific` statement beats one that is not, and two of the same sort must agree."""
        earlier = self._statements.get(cell)
        if earlier and earlier.specific == specific and earlier.plan != plan:
            where = f"at {earlier.place}" if earlier.place else "earlier"
            said = f"{cell_name(cell)} says {plan_in_words(plan)}, but {where} it says {plan_in_words(earlier.plan)}"
            self.complain(place, f"{said}. {CONFLICT}", cell)
        elif not earlier or (specific and not earlier.specific):
            self._statements[cell] = _Statement(plan, place, specific)
            self.written.setdefault(cell, plan[0] if plan else "no")

    def fall_back(self, cell: Situation, plan: Plan, place: str) -> None:
        """State what a hand that may not double does. Call it after stating what the other hands of the cell do."""
        earlier = self._statements.get(cell)
        # The moves that may be refused, before the earlier plan's own fallback.
        first = tuple(takewhile(lambda move: move not in self.never_refused, earlier.plan)) if earlier else ()
        ends_in_double = first[-1:] == (self.names[ActionRole.DOUBLE],)
        if earlier and first and (first == earlier.plan or ends_in_double) and cell not in self._fallen_back:
            self._statements[cell] = earlier._replace(plan=tuple(dict.fromkeys(first + plan)))
        elif earlier and earlier.plan[-1:] != plan[-1:]:
            self.complain(
                place,
                f"{cell_name(cell)} says {plan_in_words(plan)} for a hand that may not double, but at "
                f"{earlier.place} it says {plan_in_words(earlier.plan)}. A chart of totals has one play for both. "
                "Make them agree.",
            )
        elif not earlier:
            self.set(cell, plan, place)
        self._fallen_back.add(cell)

    def surrender_at(self, cell: Situation, symbol: str, place: str) -> None:
        """State a cell of a separate block of surrenders, whose yes goes before what the other blocks say."""
        plan = self.moves_in(symbol)
        if written_deviations(symbol):
            self.complain(place, f"a block of surrenders takes no index. Put it in the cell of {cell_name(cell)}.")
        elif symbol in YES_WORDS or self.starts_with(symbol, ActionRole.SURRENDER):
            self._surrenders.add(cell)
        elif symbol not in ("", CANNOT_ARISE, *NO_WORDS) and plan is None:
            self.complain(place, f"{symbol!r} does not say whether to surrender {cell_name(cell)}. Write yes or no.")
        if plan:  # The heading may be only the title of a whole chart.
            self.set(cell, plan, place, specific=False)

    def finish(self) -> dict[Situation, Plan]:
        """The plan of every cell that is stated or goes without saying. Refuses if play can come to any other."""
        if not self._statements and not self.problems:
            self.complain("", self.no_chart("it"))
        plans: dict[Situation, Plan] = {}
        for cell in sorted(self.cells.keys, key=lambda cell: (self._may_defer(cell), *map(natural_order, cell.labels))):
            if self.can_arise(cell) and (plan := self._plan(cell, plans)) is not None:
                plans[cell] = plan
        if not self.problems:
            self._name_missing(cell for cell in self._reached(plans) if cell not in plans)
        self.raise_problems()
        return plans

    def _may_defer(self, cell: Situation) -> bool:
        """Whether the cell may be played by the row of its total, which must then be completed first."""
        return self.cells.ordinary(cell) is not None or cell.block in self.conventions.special_blocks

    def raise_problems(self) -> None:
        """Refuse the chart for the first thing that was complained of, since the others may only follow from it."""
        for place, text, _ in self.problems[:1]:
            raise ChartError(": ".join(filter(None, [self.source, place, text])))

    def no_chart(self, name: str, why: str = "") -> str:
        """The problem of a file in which no chart was found."""
        writer = argument('save(chart(game), "chart.csv")', f"analyzer chart {self.game.name} --format csv")
        way_out = "Write a line for each cell under the header hand,upcard,action"
        saving = argument("save_layout=PATH", "--save-layout FILE")
        return (
            f"{name} holds no chart for {self.game.name}{why}. "
            f"{way_out if self.is_by_totals else f'Start from what `{writer}` writes'}, or describe it in a layout: "
            f"save one ({saving}), fill it in, and give it with {argument('layout')}."
        )

    def _plan(self, cell: Situation, plans: dict[Situation, Plan]) -> Plan | None:
        statement = self._statements.get(cell)
        plan = statement.plan if statement else self._unstated(cell, plans)
        return None if plan is None else self.completed(cell, plan, plans, statement.place if statement else "")

    def defers(self, cell: Situation) -> bool:
        """Whether the cell says only that its pair is not split."""
        return cell in self._statements and not self._statements[cell].plan

    def completed(self, cell: Situation, plan: Plan, plans: Mapping[Situation, Plan], place: str) -> Plan | None:
        """A stated plan with what goes without saying, and without what these rules do not allow.

        `plans` has the cells that are complete already. None if the plan defers to a cell that is missing.
        """
        if not plan and (ordinary := self.cells.ordinary(cell)):
            self.note("A pair that is not split is played by the row of its total.")
            if ordinary not in plans:
                row = self.labels.cells[ordinary.block, ordinary.row].values()
                self._name_missing(each for each in row if each not in plans)
                return None
            plan = plans[ordinary]
        surrender = self.names[ActionRole.SURRENDER]
        if cell in self._surrenders and surrender not in plan:
            plan = (surrender, *plan)
        plan = self._with_fallback(cell, plan)
        if not self.covers(cell, plan):
            self._complain_of_gap(cell, plan, place)
        return self._under_these_rules(cell, plan)

    def covers(self, cell: Situation, plan: Plan) -> bool:
        """Whether the plan has a move for every hand of the cell."""
        return None not in self.cells.picks(cell, plan).values()

    def _complain_of_gap(self, cell: Situation, plan: Plan, place: str) -> None:
        allowed, word = ", ".join(self.cells.moves(cell)), self.written.get(cell)
        advice = f" Change it, or give {word!r} a meaning in a key line." if place else ""
        self.complain(
            place,
            f"{cell_name(cell)} says {plan_in_words(plan)}, which does not cover the hands there. "
            f"They allow {allowed}.{advice}",
            cell,
        )

    def _under_these_rules(self, cell: Situation, plan: Plan) -> Plan:
        """The plan without the moves that no hand of the cell makes."""
        allowed, restricted = self.cells.moves(cell), self.conventions.restricted_moves
        for move in set(moves_of(plan)) - set(self.moves):
            self.note(f"These rules have no {move}, so those cells take their fallback.")
        if plan and plan[0] in self.moves and plan[0] in restricted and plan[0] not in allowed:
            self.note(f"Where these rules do not let a hand {plan[0]}, its cell takes its fallback.")
        used = self.cells.trimmed(cell, plan)
        if used and used[-1] in restricted:  # Its fallback stays, even where no hand needs it.
            used += first_choice(plan[moves_of(plan).index(used[-1]) + 1 :], allowed)
        return used

    def _with_fallback(self, cell: Situation, plan: Plan) -> Plan:
        """The plan with the usual fallback added, if it ends on a move that may be refused."""
        holding = self.holding(cell)
        if holding is None or not plan:
            return plan
        if self.covers(cell, plan) and plan[-1] not in self.conventions.restricted_moves:
            return plan
        fallback = self._assume(usual_fallback(plan[-1], holding, self.names))
        return plan + (fallback or ())

    def _unstated(self, cell: Situation, plans: dict[Situation, Plan]) -> Plan | None:
        """The one sensible reading of a cell that the chart leaves out, if there is one."""
        if cell in self._blanks:
            return None
        if self.symbols.is_yes_or_no(cell):
            self.note(f"{cell.row} is not stated, and is declined.")
            return ()
        holding = self.holding(cell)
        if holding is None:
            return None
        is_block_stated = any(other.block == cell.block for other in self._statements)
        if cell.block in self.conventions.special_blocks and not is_block_stated:
            return self._as_ordinary_hand(cell, holding, plans)
        return self._assume(unstated_play(holding, self._stated_around(cell, holding.kind), self.names))

    def _as_ordinary_hand(self, cell: Situation, holding: Holding, plans: dict[Situation, Plan]) -> Plan | None:
        """The plan for a cell of a special block that the chart lacks: that of the same total elsewhere."""
        stand, hit = self.names[ActionRole.STAND], self.names[ActionRole.HIT]
        if hit not in self.cells.moves(cell):
            self.note(f"There is no block {cell.block!r}, so those hands {stand}.")
            return (stand,)
        self.note(f"There is no block {cell.block!r}, so those hands are played by their totals.")
        others = (Situation(block, row, cell.column) for block, row in self.labels.rows_of(holding))
        return next((plans[other] for other in others if other in plans), None)

    def _stated_around(self, cell: Situation, kind: str) -> Stated:
        column = {
            known.number: statement.plan
            for other, statement in self._statements.items()
            if other.column == cell.column
            and other.block == cell.block
            and (known := self.holding(other))
            and known.kind == kind
        }
        double = self.names[ActionRole.DOUBLE]
        return Stated(
            column=column,
            has_pairs=any(map(self.is_pair, self._statements)),
            has_doubles=any(double in statement.plan for statement in self._statements.values()),
        )

    def _assume(self, assumption: Assumption | None) -> Plan | None:
        if assumption is None:
            return None
        self.note(assumption.note)
        return assumption.moves

    def _reached(self, plans: dict[Situation, Plan]) -> Iterator[Situation]:
        """The cells that play by these plans can come to."""
        return (self.cells.decisions[key].situation for key in self._solved.reached(self.cells.policy(plans)))

    def _name_missing(self, cells: Iterable[Situation]) -> None:
        """Complain of the first row among these cells that have no action, or of its block if that has none at all."""
        missing = sorted(set(cells), key=lambda cell: [*map(natural_order, cell.labels)])
        for first in missing[:1]:
            columns = ", ".join(cell.column for cell in missing if cell.labels[:2] == first.labels[:2])
            problem = f"{first.block} {first.row} has no action against {columns}. Fill it in."
            if not any(cell.block == first.block for cell in (*self._statements, *self._blanks)):
                problem = f"it has no rows for {first.block}, such as {first.row}. Add them, or give their file too."
            self.complain(self._blanks.get(first, ""), problem, first)
