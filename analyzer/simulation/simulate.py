"""A seeded reference simulator."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from numbers import Integral
from typing import NamedTuple

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.notation import format_cards
from analyzer.cards.shoe import Shoe
from analyzer.display import LazyResult
from analyzer.errors import GameError, RuleError, RunOutError
from analyzer.limits import MOST_SEATS, MOST_SIMULATED_ROUNDS
from analyzer.progress import Progress
from analyzer.rules.game import Game, shoe_for
from analyzer.rules.options import parse_fraction, whole_number
from analyzer.simulation.kernels.deal import ACTION, LONGEST_RECORD, PAID, ROW_END, SPLIT_HAND, deal_rounds
from analyzer.simulation.machine import Rulebook, rulebook, tracker
from analyzer.solver.kernels.arrays import Floats
from analyzer.solver.several_hands import parse_stakes
from analyzer.solver.solution import evaluation_of
from analyzer.strategy.grade import solve
from analyzer.strategy.reading import Strategy
from analyzer.table.states import Fork

HAND_SEPARATOR = " | "
_BATCH = 8192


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
        self, book: Rulebook, shoe: Shoe, rounds: int, seed: int, stakes: tuple[Fraction, ...],
        penetration: Fraction | None, strategy: Strategy | None, progress: Progress | None,
    ) -> None:  # fmt: skip
        self.game, self.shoe, self.rounds, self.seed = book.game, shoe, rounds, seed
        self.stakes, self.penetration = stakes, penetration
        #: The exact figures of the strategy that is played, from a fresh shoe.
        self.solution = solve(book.game, shoe, bet=book.bet.name, strategy=strategy)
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
        results = ["actions"] if book.has_decisions else [*(f"{seat}_total" for seat in self._totalled), "winner"]
        results = [] if book.is_side_bet and not book.has_decisions else results
        return ("round", "seat", "shoe", *book.seats, *results, "stake", "net")

    def rows(self) -> Iterator[tuple[str, ...]]:
        """A row of `fields` for each seat in each round."""
        describe = lru_cache(maxsize=200_000)(self._describe)
        round_ = shoe = 0
        for _, shuffled, record in self._batches(logging=True):
            records = iter(record.split(bytes([ROW_END])))
            for new_shoe in shuffled.tolist():
                round_, shoe = round_ + 1, shoe + new_shoe
                for seat in range(len(self.stakes)):
                    yield str(round_), str(seat + 1), str(shoe), *describe(next(records), seat)

    @cached_property
    def _totalled(self) -> list[str]:
        return [seat for seat in self._book.seats if self.game.total(()) is not None]

    def _describe(self, record: bytes, seat: int) -> tuple[str, ...]:
        book, cards = self._book, self._book.table.kinds.cards
        held: list[list[Card]] = [[] for _ in book.seats]
        hands, actions, pays = list[list[Card]](), [list[str]()], []
        for what, number in zip(record[::2], record[1::2], strict=True):
            if what == ACTION:
                actions[-1].append(book.actions[number])
            elif what == SPLIT_HAND:
                if hands:
                    actions.append([])
                hands.append([cards[number]])
            elif what == PAID:
                pays.append(number)
            else:
                (hands[-1] if hands and not what else held[what]).append(cards[number])
        if len(hands) > 2:
            split = book.actions[book.machine.split]
            at = actions[0].index(split)
            actions[0][at:at] = [split] * (len(hands) - 2)
        shown = [HAND_SEPARATOR.join(map(format_cards, hands or held[:1])), *map(format_cards, held[1:])]
        if book.has_decisions:
            shown.append(HAND_SEPARATOR.join(map(" ".join, actions)).strip())
        elif not book.is_side_bet:
            shown += [str(self.game.total(each)) for each in held[: len(self._totalled)]]
            shown.append(self.game.sides[book.machine.winners[pays[0]]])
        stake = self.stakes[seat]
        net = book.nets[pays[0]] if len(pays) == 1 else sum(book.nets[pay] for pay in pays)
        return *shown, f"{float(stake):.15g}", f"{float(net) * float(stake):.15g}"

    def _batches(self, logging: bool) -> Iterator[tuple[Floats, np.ndarray, bytes]]:
        evaluation, players = evaluation_of(self.solution), len(self.stakes)
        fresh = np.append(evaluation.scales.counts, evaluation.scales.counts.sum())
        cut = int(fresh[-1]) if self.penetration is None else math.floor(int(fresh[-1]) * (1 - self.penetration))
        left, random, follow = fresh * 0, np.random.default_rng(self.seed), tracker(evaluation.graph)
        batch = _BATCH if logging else 32 * _BATCH
        record = np.empty(logging * batch * players * LONGEST_RECORD, np.uint8)
        for start in range(0, self.rounds, batch):
            nets, shuffled, used = deal_rounds(
                self._book.machine, follow, evaluation.choices, fresh, left, self.shoe.infinite,
                cut, players, min(batch, self.rounds - start), random, record,
            )  # fmt: skip
            if self._progress:
                self._progress(start + len(nets), self.rounds)
            yield nets, shuffled, record[:used].tobytes()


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
    progress: Progress | None = None,
) -> Simulation:
    """Rounds from a fresh shoe each, or from one dealt until the share `penetration` of it is gone.

    Play is the best for a fresh shoe, or `strategy`. There is a seat for each of `stakes`, or `seats` of stake 1.
    """
    shoe, book = shoe_for(game, shoe), rulebook(game, bet)
    most = next((state.most for state in book.table.states if isinstance(state, Fork)), MOST_SEATS)
    amounts = (
        (Fraction(1),) if stakes is None else parse_stakes([stakes] if isinstance(stakes, Integral) else stakes, most)
    )
    if seats is not None:
        count = whole_number("value of --seats", seats, 1, most)
        if len(amounts) not in (1, count):
            raise RuleError(f"There are {count} seats and {len(amounts)} stakes. Give one stake, or one for each seat.")
        amounts *= count // len(amounts)
    if len(amounts) > 1 and not book.has_decisions:
        raise RuleError(f"Every seat at {game.name} bets on the same cards. Simulate one seat.")
    share = None if penetration is None else parse_fraction(penetration)
    if penetration is not None and (share is None or not 0 < share <= 1 or shoe.infinite):
        raise RuleError(
            f"The penetration cannot be '{penetration}'. Give the share of a finite shoe, like 0.75 or 75%."
        )
    if max(len(book.table.pays), len(book.actions), len(book.seats)) >= ACTION:
        raise GameError(f"The bet has too many settlements to simulate. Use fewer than {ACTION}.")
    number, seed = (
        whole_number("value of --rounds", rounds, 1, MOST_SIMULATED_ROUNDS),
        whole_number("value of --seed", seed, 0, 2**64),
    )
    simulation = Simulation(book, shoe, number, seed, amounts, share, strategy, progress)
    _check_seats(simulation, most < MOST_SEATS)
    return simulation


def _check_seats(simulation: Simulation, forks: bool) -> None:
    model, players = evaluation_of(simulation.solution).model, len(simulation.stakes)
    if forks or players == 1 or simulation.shoe.infinite:
        model.check_round(simulation.shoe, players)
        return
    # Seats split and draw too freely to search, so a deck serves up to seven, as at a real table.
    if simulation.shoe.size < 7 * players + 3:
        raise RunOutError(f"The shoe can run out with {players} seats. Give it at least {7 * players + 3} cards.")
