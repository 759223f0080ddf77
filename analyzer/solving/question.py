"""What is asked: the table, the bets and their stakes, the play and the count, as one frozen value.

Every public function hands its arguments to `ask`, and so every command does. They are read, and checked against each
other, here and nowhere else. A feature takes the parts that its own signature has, and works from the `Question` alone.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from analyzer.cards.counting import Counting, cards_left, read_running_count
from analyzer.cards.notation import Cards, format_cards, typed_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines import engine_for
from analyzer.engines.advice import AskedCount, AskedHand
from analyzer.engines.interface import Engine
from analyzer.engines.splits import SplitMethod
from analyzer.rules.bet import ALL_BETS
from analyzer.rules.choosing_shoe import game_for, shoe_for
from analyzer.rules.game import Game
from analyzer.rules.stakes import Staked
from analyzer.solving.solution import Solution, Solutions
from analyzer.solving.stakes import read_staked
from analyzer.strategies.deviations import counting_for
from analyzer.strategies.ramp import Ramp
from analyzer.support.errors import ChartError, RuleError, StudyError, argument, plain_name
from analyzer.support.files.parts import Only
from analyzer.support.files.writing import FilePath
from analyzer.support.limits import MOST_JOBS
from analyzer.support.numbers import parse_fraction

if TYPE_CHECKING:
    from analyzer.strategies.chart_layout import ChartLayout
    from analyzer.strategies.reading import GivenStrategy
    from analyzer.strategies.strategy import Strategy

#: As a strategy: perfect play.
BEST = "best"


@dataclass(frozen=True)
class Question:
    """What `ask` has read and checked. A part that was not given is None."""

    game: Game
    shoe: Shoe
    #: The names of the bets that are asked about, those with a stake included. The first is the one that leads.
    bets: tuple[str, ...]
    #: The round's boxes and their stakes.
    staked: Staked | None
    #: How the game's default bet is played. With None, as with every other bet, it is played perfectly.
    strategy: "Strategy | None"
    #: Whether a strategy was given: the chart, or "best". If not, perfect play is only assumed.
    has_strategy: bool
    counting: Counting | None
    #: At one depth of the shoe: the cards not seen, and the running count as the player keeps it.
    left: int | None
    running_count: Fraction | None
    #: Over whole shoes: the share of each that is dealt, and the bet at each count.
    penetration: Fraction | None
    ramp: Ramp | None
    exact: bool
    splits: str
    jobs: int

    @property
    def bet(self) -> str:
        return self.bets[0]

    def strategy_for(self, bet: str) -> "Strategy | None":
        """The strategy that plays a bet, or None if the bet is played perfectly."""
        return self.strategy if bet == self.game.bet().name else None

    def engine(self, bet: str | None = None) -> Engine:
        """The engine of the leading bet, or of any other of the game's."""
        return engine_for(self.game, bet or self.bet, self.splits)

    def solution(self, bet: str | None = None) -> Solution:
        """The solution of the leading bet, or of any other of the game's, from the starting shoe."""
        name = bet or self.bet
        if name not in self._solutions:
            strategy = self.strategy_for(name)
            solved = strategy.solved if strategy else self.engine(name).solve(self.shoe, exact=self.exact)
            self._solutions[name] = Solution(solved)
        return self._solutions[name]

    def hand(self, cards: Mapping[str, Cards], after: str | Iterable[str]) -> AskedHand:
        """One hand of the default bet, as an engine is asked about it."""
        policy = None if self.strategy is None else self.strategy.policy
        cards = {seat: typed_cards(held) for seat, held in cards.items()}
        return AskedHand(cards, after if isinstance(after, str) else tuple(after), self.exact, policy, self.count_now())

    def count_now(self) -> AskedCount | None:
        """The count at one moment of the shoe. It needs the tags, the cards left and the running count."""
        if self.counting is None:
            return None
        if self.left is None or self.running_count is None:
            _ = self.engine().count_values  # If it has none, the rest of the count would not help.
            missing = [argument(name) for name in ("left", "running_count") if getattr(self, name) is None]
            raise StudyError(
                f"A count needs {argument('tags')}, {argument('left')} and {argument('running_count')}. "
                f"Give {' and '.join(missing)} too."
            )
        return AskedCount(self.counting, self.left, self.running_count)

    def solutions(self) -> Solutions:
        """Every bet's solution. One that the shoe cannot settle is left out, unless it leads or has a stake."""
        solutions, needed = Solutions({}, {}), {self.bet, *(self.staked.bets if self.staked else ())}
        for bet in map(self.game.bet, self.bets):
            if bet.name not in needed and (reason := self.shoe.why_unknown(bet.partition)):
                needs = bet.partition.in_words
                solutions.left_out[bet.name] = f"{bet.title} is left out: it needs {needs}, and {reason}."
            else:
                solutions.bets[bet.name] = self.solution(bet.name)
        return solutions

    def check_is_in_every_round(self, bet: str, figure: str) -> None:
        """Refuse to give a `figure` that goes by rounds, such as a session, for a bet that only some rounds offer."""
        if not is_in_every_round(self.game, bet):
            waiting = self.game.bet(bet)
            shows = (
                f"once {format_cards(waiting.given)} shows" if waiting.given else "in other rounds than the default bet"
            )
            raise StudyError(
                f"{waiting.title} is made only {shows}, and not in every round, so it has no {figure}. "
                "Use solve for its value each time that it is made."
            )

    @cached_property
    def _solutions(self) -> dict[str, Solution]:
        return {}


def names_a_hand(cards: Mapping[str, Cards], after: str | Iterable[str]) -> bool:
    """Whether any cards or actions were given, to a feature that is about whole bets without them."""
    return bool(after) or any(held is not None for held in cards.values())


def is_in_every_round(game: Game, bet: str) -> bool:
    """Whether the bet is made whenever the default bet is. Insurance is not: it waits for an ace to show."""
    return sorted(game.bet(bet).given) == sorted(game.bet().given)


def ask(
    game: Game,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    wager: object = None,
    stakes: object = None,
    seats: object = None,
    strategy: "GivenStrategy | None" = None,
    only: object = None,
    layout: "ChartLayout | FilePath | None" = None,
    save_layout: FilePath | None = None,
    tags: object = None,
    rounding: object = None,
    start: object = None,
    left: object = None,
    running_count: object = None,
    penetration: object = None,
    ramp: object = None,
    flat: object = None,
    exact: bool = True,
    splits: str = "best",
    jobs: object = 1,
    lists_bets: bool = False,
    plays_indices: bool = False,
    plays_mixes: bool = False,
) -> Question:
    """Read a user's arguments, check them against each other, and give the `Question`.

    The last three are not the user's, but say what the feature can do. With `lists_bets` it values several bets side by
    side. With `plays_indices` it follows the count from round to round, and so can play a chart's indices. With
    `plays_mixes` it needs only one bet's value, and so can play a policy that picks its actions by chance.
    """
    method, cores, chart = SplitMethod.read(splits).value, _read_jobs(jobs), None
    picks = only if isinstance(only, Only) else Only(only)
    if strategy is None or (isinstance(strategy, str) and plain_name(strategy) == BEST):
        shoe = shoe_for(game, shoe)
        game = game_for(game, shoe)
    else:
        from analyzer.strategies.reading import read_strategy  # It is slow to import, and most questions need no chart.

        chart = read_strategy(
            game, strategy, shoe, only=picks, exact=exact, layout=layout, save_layout=save_layout, splits=method,
            may_mix=plays_mixes and all(each is None for each in (wager, stakes, penetration)),
            has_tags=plays_indices and tags is not None,
        )  # fmt: skip
        game, shoe = chart.game, chart.shoe
    if picks is not only:  # A feature that has more files to open makes the `Only` itself, and checks it after them.
        picks.refuse_unknown()
    named = None if bet is None or (lists_bets and plain_name(str(bet)) == ALL_BETS) else game.bet(bet).name
    staked = read_staked(game, named, stakes=stakes, seats=seats, wager=wager, splits=method)
    bets = _listed_bets(game, bet, staked) if lists_bets else _bets_of_one_round(game, named, staked)
    if chart:
        _check_chart_is_played(chart, bets, plays_indices)
    counting = counting_for(shoe, tags, rounding, start, chart.counted if chart else None)
    if chart and chart.counted:
        chart = chart.with_indices(chart.counted._replace(counting=counting))
    check_has_count(
        counting, rounding=rounding, start=start, left=left, running_count=running_count, ramp=ramp, flat=flat
    )
    return Question(
        game,
        shoe,
        bets=bets,
        staked=staked,
        strategy=chart,
        has_strategy=strategy is not None,
        counting=counting,
        left=None if left is None else cards_left(left, shoe),
        running_count=None if running_count is None else read_running_count(running_count),
        penetration=None if penetration is None else _read_penetration(penetration, shoe),
        ramp=None if ramp is None and flat is None else Ramp.read(ramp, flat),
        exact=bool(exact),
        splits=method,
        jobs=cores,
    )


def check_has_count(counting: Counting | None, **arguments: object) -> None:
    """Refuse any of these arguments that was given without a count, since they mean nothing then."""
    for name, value in arguments.items():
        if counting is None and value is not None:
            raise StudyError(f"{argument(name)} is for a count. Give its {argument('tags')} too.")


def _listed_bets(game: Game, bet: str | None, staked: Staked | None) -> tuple[str, ...]:
    """The bets that are named or staked, for a feature that lists several. By default they are the game's own."""
    chosen = [] if bet is None and staked and staked.is_wager else [each.name for each in game.chosen_bets(bet)]
    return tuple(dict.fromkeys([*chosen, *(staked.bets if staked else ())]))


def _bets_of_one_round(game: Game, named: str | None, staked: Staked | None) -> tuple[str, ...]:
    """The bets that are made together in one round, with the default bet first if it is among them."""
    if staked is None:
        return (named or game.bet().name,)
    return tuple(staked.with_first(game.bet().name).bets)


def _check_chart_is_played(chart: "Strategy", bets: tuple[str, ...], plays_indices: bool) -> None:
    """Refuse a strategy that would be ignored: indices that the feature cannot play, or a bet that it is not for."""
    game = chart.game
    if chart.deviations and not plays_indices:
        raise ChartError(
            "The chart has indices, which only a count kept from round to round can play. Give it to count or simulate "
            f"with {argument('penetration')}, or to session or grade; or give a chart without indices."
        )
    for name in [] if game.bet().name in bets else bets:
        if engine_for(game, name).decisions:
            raise ChartError(
                f"A strategy is for the bet {game.bet().name}, and {name} has decisions of its own. Leave it out, or "
                "make that the game's default bet."
            )


def _read_penetration(penetration: object, shoe: Shoe) -> Fraction:
    share = parse_fraction(penetration)
    if share is None or not 0 < share <= 1 or shoe.infinite:
        raise RuleError(
            f"The penetration cannot be '{penetration}'. Give the share of a finite shoe, like 0.75 or 75%."
        )
    return share


def _read_jobs(jobs: object) -> int:
    number = parse_fraction(jobs)
    if number is None or number.denominator != 1 or not 0 < abs(number) <= MOST_JOBS:
        raise RuleError(
            f"The value of {argument('jobs')} cannot be {jobs!r}. Give 1 to {MOST_JOBS} cores, or -1 for all of them."
        )
    return int(number)
