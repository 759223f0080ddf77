"""A seeded reference simulator."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from numbers import Integral
from typing import NamedTuple

import numpy as np

from analyzer.cards.notation import parse_cards
from analyzer.cards.shoe import Shoe
from analyzer.display import LazyResult
from analyzer.errors import GameError, RuleError, RunOutError, argument
from analyzer.limits import MOST_SEATS, MOST_SIMULATED_ROUNDS
from analyzer.progress import Progress
from analyzer.rules.game import Game, shoe_for
from analyzer.rules.options import parse_fraction, whole_number
from analyzer.simulation.kernels.deal import HOUSE_PLAYS, LONGEST_RECORD, ROW_END, Stock, deal_rounds
from analyzer.simulation.machine import Rulebook, rulebook, tracker
from analyzer.simulation.records import RecordReader
from analyzer.solver.kernels.arrays import Floats
from analyzer.solver.several_hands import parse_stakes
from analyzer.solver.solution import evaluation_of
from analyzer.solver.weighing import Weigher
from analyzer.strategy.grade import solve
from analyzer.strategy.reading import Strategy
from analyzer.table.states import Fork

_BATCH = 8192
_MOST_ROWS_KEPT = 200_000


class Summary(NamedTuple):
    rounds: int
    #: The mean net of a seat, per first bet, and its standard error with the seats' correlation allowed for.
    mean: float
    standard_error: float
    #: How many seats' rounds ended with each net, in first bets.
    counts: Mapping[float, int]


class Simulation(LazyResult):
    """Made by `simulate`. The rounds are played when `rows` or `summary` is asked for, the same each time."""

    def __init__(
        self, book: Rulebook, shoe: Shoe, *, rounds: int, seed: int, stakes: tuple[Fraction, ...],
        penetration: Fraction | None, strategy: Strategy | None, splits: str, progress: Progress | None,
    ) -> None:  # fmt: skip
        self.game, self.shoe, self.rounds, self.seed = book.game, shoe, rounds, seed
        self.stakes, self.penetration = stakes, penetration
        #: The exact figures of the strategy that is played, from a fresh shoe.
        self.solution = solve(book.game, shoe, bet=book.bet.name, strategy=strategy, splits=splits)
        self._book, self._progress = book, progress

    @cached_property
    def _book(self) -> Rulebook:
        return rulebook(self.game, self.solution.bet)

    @cached_property
    def _progress(self) -> Progress | None:
        """A simulation that has been unpickled reports to no one."""
        return None

    @cached_property
    def summary(self) -> Summary:
        counts, total, squares = Counter[float](), 0.0, 0.0
        for nets, _, _ in self._batches(logging=False):
            values, times = np.unique(nets.round(9), return_counts=True)
            counts.update(dict(zip(values.tolist(), times.tolist(), strict=True)))
            means = nets.mean(axis=1)
            total, squares = total + means.sum(), squares + (means * means).sum()
        mean = total / self.rounds
        error = math.sqrt(max(squares / self.rounds - mean**2, 0) / max(self.rounds - 1, 1))
        return Summary(self.rounds, float(mean), error, dict(sorted(counts.items())))

    @property
    def fields(self) -> tuple[str, ...]:
        book = self._book
        if book.has_decisions:
            results = ["actions"]
        else:
            results = [] if book.is_side_bet else [*(f"{seat}_total" for seat in self._totalled), "winner"]
        return ("round", "seat", "shoe", *book.seats, *results, "stake", "net")

    def rows(self) -> Iterator[tuple[str, ...]]:
        """A row of `fields` for each seat in each round."""
        describe = lru_cache(_MOST_ROWS_KEPT)(partial(self._describe, RecordReader(self._book)))
        round_ = shoe = 0
        for _, shuffled, record in self._batches(logging=True):
            records = iter(record.split(bytes([ROW_END])))
            for new_shoe in shuffled.tolist():
                round_ += 1
                if new_shoe:
                    shoe += 1
                for seat in range(len(self.stakes)):
                    yield str(round_), str(seat + 1), str(shoe), *describe(next(records), seat)

    @cached_property
    def _totalled(self) -> list[str]:
        return [seat for seat in self._book.seats if self._book.conventions.total(()) is not None]

    @cached_property
    def _total(self) -> Callable[[str], str]:
        return lru_cache(_MOST_ROWS_KEPT)(lambda cards: str(self._book.conventions.total(parse_cards(cards))))

    def _describe(self, reader: RecordReader, record: bytes, seat: int) -> tuple[str, ...]:
        book = self._book
        shown, actions, pays = reader.read(record)
        if book.has_decisions:
            shown.append(actions)
        elif not book.is_side_bet:
            cards = dict(zip(book.seats, shown, strict=True))
            shown += [self._total(cards[each]) for each in self._totalled]
            shown.append(book.conventions.sides[book.machine.winners[pays[0]]])
        stake = self.stakes[seat]
        net = book.nets[pays[0]] if len(pays) == 1 else sum(book.nets[pay] for pay in pays)
        return *shown, f"{float(stake):.15g}", f"{float(net) * float(stake):.15g}"

    def _batches(self, logging: bool) -> Iterator[tuple[Floats, np.ndarray, bytes]]:
        evaluation, players = evaluation_of(self.solution), len(self.stakes)
        stock = new_stock(evaluation.weigher, self.penetration)
        machine, follow, random = self._book.machine, tracker(evaluation.graph), np.random.default_rng(self.seed)
        batch = _BATCH if logging else 32 * _BATCH
        record = np.empty(batch * players * LONGEST_RECORD if logging else 0, np.uint8)
        for start in range(0, self.rounds, batch):
            rounds = min(batch, self.rounds - start)
            nets, shuffled = np.zeros((rounds, players)), np.zeros(rounds, np.bool_)
            used = deal_rounds(machine, follow, evaluation.choices, stock, random, nets, shuffled, record)
            if self._progress:
                self._progress(start + rounds, self.rounds)
            yield nets, shuffled, record[:used].tobytes()


def new_stock(weigher: Weigher, penetration: Fraction | None) -> Stock:
    """With no penetration, it is shuffled before every round."""
    fresh = np.append(weigher.by_kind, weigher.by_kind.sum())
    cut = math.floor(int(fresh[-1]) * (1 - (penetration or 0)))
    return Stock(fresh, left=np.zeros_like(fresh), on_table=np.zeros_like(fresh), infinite=weigher.infinite, cut=cut)


def simulate(
    game: Game,
    rounds: int | str,
    shoe: Shoe | None = None,
    *,
    seed: int | str = 0,
    bet: str | None = None,
    strategy: Strategy | None = None,
    seats: int | str | None = None,
    stakes: object = None,
    penetration: object = None,
    splits: str = "cdz",
    progress: Progress | None = None,
) -> Simulation:
    """Rounds from a fresh shoe each, or from one dealt until the share `penetration` of it is gone.

    Play is the best for a fresh shoe, or `strategy`. There is a seat for each of `stakes`, or `seats` of stake 1.
    """
    shoe, book = shoe_for(game, shoe), rulebook(game, bet)
    most = next((state.most for state in book.table.states if isinstance(state, Fork)), MOST_SEATS)
    amounts, share = _read_stakes(book, stakes, seats, most), read_penetration(penetration, shoe)
    if max(len(book.table.pays), len(book.actions)) >= HOUSE_PLAYS:
        raise GameError(f"The bet has too many settlements to simulate. Use fewer than {HOUSE_PLAYS}.")
    simulation = Simulation(
        book,
        shoe,
        rounds=whole_number(f"value of {argument('rounds')}", rounds, 1, MOST_SIMULATED_ROUNDS),
        seed=whole_number(f"value of {argument('seed')}", seed, 0, 2**64),
        stakes=amounts,
        penetration=share,
        strategy=strategy,
        splits=splits,
        progress=progress,
    )
    _check_seats(simulation, forks=most < MOST_SEATS)
    return simulation


def _read_stakes(book: Rulebook, stakes: object, seats: int | str | None, most: int) -> tuple[Fraction, ...]:
    """One for each seat."""
    amounts: tuple[Fraction, ...] = (Fraction(1),)
    if stakes is not None:
        amounts = parse_stakes([stakes] if isinstance(stakes, Integral) else stakes, most)
    if seats is not None:
        count = whole_number(f"value of {argument('seats')}", seats, 1, most)
        if len(amounts) not in (1, count):
            raise RuleError(f"There are {count} seats and {len(amounts)} stakes. Give one stake, or one for each seat.")
        amounts *= count // len(amounts)
    if len(amounts) > 1 and not book.has_decisions:
        raise RuleError(f"Every seat at {book.game.name} bets on the same cards. Simulate one seat.")
    return amounts


def read_penetration(penetration: object, shoe: Shoe) -> Fraction | None:
    if penetration is None:
        return None
    share = parse_fraction(penetration)
    if share is None or not 0 < share <= 1 or shoe.infinite:
        raise RuleError(
            f"The penetration cannot be '{penetration}'. Give the share of a finite shoe, like 0.75 or 75%."
        )
    return share


def _check_seats(simulation: Simulation, forks: bool) -> None:
    model, players = evaluation_of(simulation.solution).model, len(simulation.stakes)
    if forks or players == 1 or simulation.shoe.infinite:
        model.check_round(simulation.shoe, players)
        return
    # Seats split and draw too freely to search, so a deck serves up to seven, as at a real table.
    if simulation.shoe.size < 7 * players + 3:
        raise RunOutError(f"The shoe can run out with {players} seats. Give it at least {7 * players + 3} cards.")
