"""One bet on many shoes, under the best play for each or under one fixed strategy.

An engine's `ManyShoes` makes this fast, and can keep a strategy fixed. Without it each shoe is simply solved.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from analyzer.cards.columns import card_places
from analyzer.cards.kinds import Kinds, Partition
from analyzer.cards.shoe import MOST_CARDS, Shoe
from analyzer.charts.chart import Chart, read_chart
from analyzer.engines import engine_for
from analyzer.engines.interface import Engine, Policy, is_mixed
from analyzer.engines.many_shoes import FixedPlay, naming_row
from analyzer.rules.bet import ALL_BETS, Bet
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.solving.question import ask
from analyzer.solving.solution import Solution, solved_of
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import ChartError, ShoeError
from analyzer.support.files.frames import columns_of, is_table, names_of
from analyzer.support.threads import in_threads
from analyzer.sweeps.work import Play

#: Rows of these types never name their cards, which saves looking for names in each of a million rows.
_UNNAMED_ROWS = (list, tuple)


@public
def solve_many(
    game: Game,
    counts: Iterable[Any],
    bet: str | None = None,
    jobs: int = 1,
    *,
    strategy: GivenStrategy | Solution | None = None,
    only: object = None,
    splits: str = "best",
) -> Floats:
    """A float for each row of `counts` (10, 13 or 52 of them), on `jobs` cores; -1 takes them all.

    Each shoe is played perfectly, unless a `strategy` is given: as for `read_chart`, or a `Solution`.
    """
    jobs = ask(game, bet=bet, splits=splits, jobs=jobs).jobs
    engine, play = engine_for(game, bet, splits), None
    listed = _listed(engine.bet, counts)
    rows = _as_rows(engine, listed) if engine.has("many_shoes") else np.zeros(0, np.int64)
    if strategy is not None:
        if not isinstance(strategy, Solution):
            chart = _as_chart(game, strategy, only, rows if engine.bet.name == game.bet().name else rows[:0])
            question = ask(chart.game, chart.shoe, bet=bet, strategy=chart, exact=False, splits=splits)
            game, strategy = question.game, question.solution(chart.game.bet().name)
        engine, play = engine_for(game, bet, splits), fixed_play(game, bet, strategy)
    if not (isinstance(play, FixedPlay) or (play is None and engine.has("many_shoes"))):
        values = in_threads(lambda each: _solve_row(engine, play, *each), list(enumerate(listed)), jobs)
        return np.array(values, np.float64)
    engine.many_shoes.check_rows(rows, play)
    return engine.many_shoes.value_rows(rows, play, jobs)


def fixed_play(game: Game, bet: str | None, solution: Solution) -> Play | None:
    """How a bet is played on every shoe, with `solution` as the strategy. None, for best play, if it is another bet."""
    solved = solved_of(solution)
    if is_mixed(solved.policy):
        raise ChartError("This solution picks its actions by chance. Give its probabilities to solve, for each shoe.")
    if solution.bet in (each.name for each in game.chosen_bets(ALL_BETS)):
        engine, is_its = engine_for(game, solution.bet, solved.engine.splits), game.bet(bet).name == solution.bet
        if solved.policy is not None and not engine.has("many_shoes"):
            if type(game) is type(solution.game) and engine.decisions == solved.engine.decisions:
                return solved.policy if is_its else None
        elif engine.many_shoes.can_follow(solved):
            return engine.many_shoes.fixed_play(solved) if is_its else None
    raise ChartError(
        f"This solution of {solution.game.name} was found under other rules of play. Only the payouts may differ: "
        "for other rules, give a chart."
    )


def _solve_row(engine: Engine, policy: Policy | None, number: int, row: Any) -> float:
    with naming_row(number):
        return float(engine.solve(_as_shoe(engine.bet, row), exact=False, policy=policy).ev)


def _as_chart(game: Game, strategy: GivenStrategy, only: object, rows: Integers) -> Chart:
    """Read a chart. It must have every cell that the game's own shoe can deal, or else all that these rows can."""
    try:
        return read_chart(game, strategy, only=only, exact=False)
    except ChartError:
        if len(rows):
            with suppress(ShoeError):
                return read_chart(
                    game, strategy, _shoe_of(game.bet().partition, rows.max(axis=0)), only=only, exact=False
                )
        raise


def _shoe_of(kinds: Partition, row: Integers) -> Shoe:
    """Some shoe that holds so many cards of each kind."""
    places = list(kinds.places_in(kinds.needs))
    listed = [0] * (len(places) if kinds.deck.has_jokers else len(places) - 1)
    for kind, count in enumerate(row.tolist()):
        listed[places.index(kind)] = count
    return Shoe.from_counts(listed, kinds.deck)


def _listed(bet: Bet, counts: Any) -> Any:
    """The user's shoes as an array or a list. A data frame's columns are put in the order of a shoe's counts."""
    if is_table(counts):
        table = columns_of(counts)
        columns = list(table.values())
        if named := card_places(names_of(table), bet.deck, "The table"):
            columns = [[0] * len(columns[0]) if at is None else columns[at] for at in named]
        counts = np.column_stack(columns) if columns else np.zeros(0)
    if isinstance(counts, str | Shoe | Mapping) or not isinstance(counts, Iterable):
        raise ShoeError("solve_many takes a list of shoes, each a row of counts. For one shoe, use solve.")
    return np.asarray(counts) if hasattr(counts, "__array__") else list(counts)


def _as_rows(engine: Engine, listed: Any) -> Integers:
    """The shoes as counts of the bet's kinds of card. Plain numbers are converted at once, and others one by one."""
    bet, kinds = engine.bet, engine.bet.partition
    has_names = isinstance(listed, list) and any(names_of(row) for row in listed if type(row) not in _UNNAMED_ROWS)
    if not has_names and not bet.given:
        try:
            table = np.asarray(listed)
        except ValueError:  # The rows differ in length.
            table = np.zeros(0)
        if _is_plainly_valid(table, kinds):
            return _by_kind(table, kinds)
    rows = []
    for number, row in enumerate(listed):
        with naming_row(number):
            rows.append(engine.many_shoes.row_of(_as_shoe(bet, row)))
    return np.array(rows, np.int64).reshape(-1, len(kinds))


def _is_plainly_valid(table: np.ndarray, kinds: Partition) -> bool:
    """Whether every row is 10, 13 or 52 whole counts that tell the kinds apart, with no card that the deck lacks."""
    widths = [layout.value for layout in Kinds if layout.value >= kinds.needs.value]
    if table.ndim != 2 or not table.size or table.shape[1] not in widths or table.dtype.kind not in "iuf":
        return False
    is_in_range = table.min() >= 0 and table.max() <= MOST_CARDS
    is_lacking = [kind is None for kind in kinds.places_in(Kinds(table.shape[1]))[:-1]]
    return bool(is_in_range and (table.dtype.kind != "f" or (table % 1 == 0).all()) and not table[:, is_lacking].any())


def _by_kind(table: np.ndarray, kinds: Partition) -> Integers:
    """Add up the columns that are of one kind."""
    kind_of_column = kinds.places_in(Kinds(table.shape[1]))[:-1]
    if kind_of_column == list(range(len(kinds))):
        return np.ascontiguousarray(table, np.int64)
    is_of_kind = np.array([[own == kind for kind in range(len(kinds))] for own in kind_of_column], np.float64)
    return np.asarray(table @ is_of_kind).astype(np.int64)


def _as_shoe(bet: Bet, row: Any) -> Shoe:
    shoe = row if isinstance(row, Shoe) else Shoe.from_counts(row, bet.deck)
    if shoe.infinite:
        raise ShoeError("An infinite deck has no counts. Use solve for it.")
    return shoe
