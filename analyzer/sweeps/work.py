"""Solving some rows of a sweep, in whichever process is given them."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import Any

from analyzer.cards.shoe import Shoe
from analyzer.engines import engine_for
from analyzer.engines.interface import Engine, Policy
from analyzer.engines.many_shoes import FixedPlay, ShoeValue
from analyzer.rules.choosing_shoe import game_for
from analyzer.rules.game import Game, deck_of
from analyzer.solving.grid import Point, rules_at, shoe_at
from analyzer.support.cache import SOLVING, code_digest
from analyzer.support.errors import AnalyzerError, ShoeError, StudyError, argument, on_the_command_line
from analyzer.sweeps.shoes import ListedShoe

#: A solved row, as the journal keeps it: "bets" by name, each a float or a fraction's text, with "left_out" and
#: "run_out_bound"; or else "error".
Result = dict[str, Any]
#: One strategy for every shoe. It is a policy where the engine has no `ManyShoes`.
Play = FixedPlay | Policy
#: By bet: its fixed strategy. A bet that is left out is played perfectly in each shoe.
Plays = Mapping[str, Play]


def solver_version() -> str:
    """A digest of the code that decides a row. Every worker must have the same as the sweep."""
    return code_digest(*SOLVING, "sweeps")


def how_to_resume() -> str:
    again = argument("journal=, the same call", "-o or --journal, the same command")
    return f"With {again} goes on from where this one stopped."


@dataclass(frozen=True)
class SweepPlan:
    """What every row of one run shares. Plans are equal if their `run` is, so a worker knows one that it has met."""

    #: A random name for this run.
    run: str
    version: str = field(compare=False)
    game: Game = field(compare=False)
    shoe: Shoe = field(compare=False)
    bets: tuple[str, ...] = field(compare=False)
    exact: bool = field(compare=False)
    splits: str = field(compare=False)
    #: So that a worker words a row's error as the caller's process would.
    from_command_line: bool = field(compare=False)

    def table(self, point: Point) -> Game:
        """The game with the rules of one point of the grid."""
        return _table(self, tuple(rules_at(point).items()))

    def shoe_at(self, point: Point, entry: ListedShoe | None) -> Shoe:
        """A row's shoe: the listed one, or else the base with the point's decks; less the base's seen cards."""
        if entry is None:
            return shoe_at(self.table(point), self.shoe, point)
        shoe = entry.shoe(deck_of(self.table(point)))
        return shoe.without(self.shoe.seen) if self.shoe.seen else shoe


@lru_cache(maxsize=4)
def _table(plan: SweepPlan, rules: tuple[tuple[str, Any], ...]) -> Game:
    """The last few are kept between chunks, since an engine keeps its work on a user's game only while it lives."""
    return plan.game.with_rules(**dict(rules))


@dataclass(frozen=True)
class Chunk:
    """Some rows that share a point of the grid. It is no tuple, since dask would look inside one for keys."""

    plan: SweepPlan
    point: Point
    rows: Sequence[tuple[int, ListedShoe | None]]
    #: Text is the message that says why the strategy cannot be played at this table.
    plays: Plays | str


def solve_chunks(chunks: Sequence[Chunk]) -> list[tuple[int, Result]]:
    """One worker's task. It gives each row's number with its result."""
    if chunks[0].plan.version != solver_version():
        raise StudyError("A worker has another version of analyzer. Install the same one on every machine.")
    with on_the_command_line() if chunks[0].plan.from_command_line else nullcontext():
        return [row for chunk in chunks for row in _solve_chunk(chunk)]


def _solve_chunk(chunk: Chunk) -> list[tuple[int, Result]]:
    """A shoe that cannot be read fails its own row. Rules or a strategy that cannot be used fail every row."""
    results, shoes = dict[int, Result](), dict[int, Shoe]()
    for number, entry in chunk.rows:
        try:
            shoes[number] = chunk.plan.shoe_at(chunk.point, entry)
            results[number] = {"bets": {}}
        except AnalyzerError as error:
            results[number] = {"error": str(error)}
    try:
        game = reduce(game_for, shoes.values(), chunk.plan.table(chunk.point))
        if isinstance(chunk.plays, str):
            raise StudyError(chunk.plays)
        for bet in chunk.plan.bets:
            _solve_bet(engine_for(game, bet, chunk.plan.splits), chunk.plays.get(bet), chunk.plan.exact, shoes, results)
    except AnalyzerError as error:
        results |= {number: {"error": str(error)} for number in shoes}
    return list(results.items())


def _solve_bet(
    engine: Engine, play: Play | None, exact: bool, shoes: dict[int, Shoe], results: dict[int, Result]
) -> None:
    """Add one bet's value to each row's result. `shoes` and `results` are by the row's number.

    A row whose shoe cannot settle its first bet fails, and leaves `shoes`. A later bet is left out, as in `solve`.
    """
    bet, values = engine.bet.name, _value_shoes(engine, list(shoes.values()), play, exact=exact)
    for number, value in zip(list(shoes), values, strict=True):
        result = results[number]
        if not isinstance(value, ShoeError):
            if value.run_out_bound is not None:
                result["run_out_bound"] = max(value.run_out_bound, result.get("run_out_bound", 0))
            result["bets"][bet] = str(value.ev) if exact and value.run_out_bound is None else float(value.ev)
        elif result["bets"]:
            result.setdefault("left_out", {})[bet] = str(value)
        else:
            results[number] = {"error": str(value)}
            del shoes[number]


def _value_shoes(
    engine: Engine, shoes: Sequence[Shoe], play: Play | None, *, exact: bool
) -> Sequence[ShoeValue | ShoeError]:
    """As `ManyShoes.value_shoes`, for any engine."""
    if isinstance(play, FixedPlay) or (play is None and engine.has("many_shoes")):
        return engine.many_shoes.value_shoes(shoes, play, exact=exact)
    values: list[ShoeValue | ShoeError] = []
    for shoe in shoes:
        try:
            solved = engine.solve(shoe, exact=exact, policy=play)
            values.append(ShoeValue(solved.ev, solved.run_out_bound))
        except ShoeError as error:
            values.append(error)
    return values
