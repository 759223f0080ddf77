"""Solving some rows of a sweep, in whichever process is given them."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.layers import Play
from analyzer.engines.shoe.many_shoes.values import bound_of_counts, value_many
from analyzer.engines.shoe.model import Model, model_of
from analyzer.rules.game import Game, deck_of, game_for, shoe_for
from analyzer.support.arrays import Integers
from analyzer.support.cache import SOLVING, code_digest
from analyzer.support.errors import AnalyzerError, ShoeError, StudyError, argument, on_the_command_line
from analyzer.support.numbers import Number
from analyzer.sweeps.grid import DECKS
from analyzer.sweeps.shoes import ListedShoe

#: As the journal keeps it: "bets" by name, each a float or a fraction's text, with "left_out" and "run_out_bound"; or
#: else "error".
Result = dict[str, Any]


def solver_version() -> str:
    return code_digest(*SOLVING, "sweeps")


def how_to_resume() -> str:
    again = argument("journal=, the same call", "-o or --journal, the same command")
    return f"With {again} goes on from where this one stopped."


@dataclass(frozen=True)
class SweepPlan:
    """What every row of one run shares. It is told from another by `run` alone."""

    run: str
    version: str = field(compare=False)
    game: Game = field(compare=False)
    shoe: Shoe = field(compare=False)
    bets: tuple[str, ...] = field(compare=False)
    exact: bool = field(compare=False)
    splits: str = field(compare=False)
    #: So that a worker words a row's error as the caller's process would.
    from_command_line: bool = field(compare=False)

    def table(self, point: Mapping[str, Any]) -> Game:
        return _table(self, tuple(rule for rule in point.items() if rule[0] != DECKS))

    def shoe_at(self, point: Mapping[str, Any], entry: ListedShoe | None) -> Shoe:
        if entry is None and DECKS not in point:
            return shoe_for(self.table(point), self.shoe)
        deck = deck_of(self.table(point))
        shoe = entry.shoe(deck) if entry else self.shoe.with_decks(point[DECKS]).for_deck(deck)
        return shoe.without(self.shoe.seen) if self.shoe.seen else shoe


@lru_cache(maxsize=4)
def _table(plan: SweepPlan, rules: tuple[tuple[str, Any], ...]) -> Game:
    """A designer's game keeps its graphs only while it lives, so it is kept from one chunk to the next."""
    return plan.game.with_rules(**dict(rules))


class BetPlay(NamedTuple):
    """How one bet is played at one table."""

    splits: str
    #: A fixed strategy's action at each node of the graph, or None for each shoe's best.
    choices: Play | None = None


@dataclass(frozen=True)
class Chunk:
    """Some rows that share a point of the grid. It is no tuple, since dask would look inside one for keys."""

    plan: SweepPlan
    point: Mapping[str, Any]
    rows: Sequence[tuple[int, ListedShoe | None]]
    #: By bet, where there is a fixed strategy; or why it cannot be played at this table.
    plays: Mapping[str, BetPlay] | str


def solve_chunks(chunks: Sequence[Chunk]) -> list[tuple[int, Result]]:
    if chunks[0].plan.version != solver_version():
        raise StudyError("A worker has another version of analyzer. Install the same one on every machine.")
    with on_the_command_line() if chunks[0].plan.from_command_line else nullcontext():
        return [row for chunk in chunks for row in _solve_chunk(chunk)]


def _solve_chunk(chunk: Chunk) -> list[tuple[int, Result]]:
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
            play = chunk.plays.get(bet, BetPlay(chunk.plan.splits))
            _solve_bet(model_of(game, bet, play.splits), play.choices, chunk.plan.exact, shoes, results)
    except AnalyzerError as error:
        results |= {number: {"error": str(error)} for number in shoes}
    return list(results.items())


def _solve_bet(
    model: Model, choices: Play | None, exact: bool, shoes: dict[int, Shoe], results: dict[int, Result]
) -> None:
    """A row fails with its initial bet. A later one that the shoe cannot settle is left out, as `solve` leaves it."""
    bet, values, together = model.bet.name, dict[int, Number](), dict[int, Integers]()
    for number, shoe in list(shoes.items()):
        try:
            counts = model.counts_for_round(shoe)
            bound = None if shoe.infinite else bound_of_counts(model, counts, choices)
        except ShoeError as error:
            if results[number]["bets"]:
                results[number].setdefault("left_out", {})[bet] = str(error)
            else:
                results[number] = {"error": str(error)}
                del shoes[number]
            continue
        if bound is not None:
            results[number]["run_out_bound"] = max(bound, results[number].get("run_out_bound", 0))
        if (exact and bound is None) or shoe.infinite:
            evaluation = Evaluation(
                model, model.arithmetic(counts, infinite=shoe.infinite, exact=exact), choices=choices
            )
            values[number] = evaluation.value(model.graph.root)
        else:
            together[number] = counts
    in_floats = value_many(model, np.array(list(together.values())), choices=choices)
    values.update(zip(together, in_floats.tolist(), strict=True))
    for number, value in values.items():
        results[number]["bets"][bet] = float(value) if number in together or not exact else str(value)
