"""The `report` feature: the whole mathematics of a table, for a regulator or a test lab."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.charts.chart import Chart, basic_chart
from analyzer.engines.interface import Deals, Extremes
from analyzer.reports.poor_play import PoorStrategy, poor_play
from analyzer.rounds.round import Round, extremes_of_round, round_of
from analyzer.rules.game import Game, Imprint, imprint_of
from analyzer.rules.public import public
from analyzer.rules.wording import rules_digest
from analyzer.simulation.simulate import read_seed, simulation_of
from analyzer.solving.question import Question, ask, is_in_every_round
from analyzer.solving.solution import Solution, solve_bet, solved_of
from analyzer.strategies.reading import GivenStrategy, file_names
from analyzer.support.errors import GameError, ShoeError, StudyError, argument
from analyzer.support.files.parts import Only
from analyzer.support.limits import MOST_ROUNDS_IN_A_REPORT, MOST_STAKE
from analyzer.support.numbers import Number, parse_money, whole_argument
from analyzer.support.progress import Progress
from analyzer.support.results import Displayed
from analyzer.teaching.dealer import DealerTable, dealer

#: The numbers of rounds that a bet has a `Band` for.
ROUNDS = tuple(10**power for power in range(3, 9))
CONFIDENCE = 0.95
#: A normal variable is within this many standard deviations of its mean with probability CONFIDENCE.
Z_SCORE = 1.959963984540054
#: Stands for the number of decks, where a `Reading` names a rule.
DECKS = "decks"
#: Two values in floats that differ by less than this are the same but for rounding.
_ROUNDING = 1e-13


class Band(NamedTuple):
    """Where an observed return falls with probability CONFIDENCE, by the normal approximation."""

    rounds: int
    per_first_bet: tuple[float, float]
    on_all_staked: tuple[float, float]


class Reading(NamedTuple):
    """A bet's value under another reading of a point that the casino's rule sheet leaves open."""

    #: An option's name, or DECKS.
    rule: str
    value: object
    #: None if the shoe cannot serve that reading.
    ev: Number | None
    bet: str
    #: The bet's value under this table's own reading.
    our_ev: Number


class Sample(NamedTuple):
    """Simulated rounds of a bet: their mean net and the share of them that won, with standard errors."""

    rounds: int
    seed: int
    mean: float
    mean_error: float
    win: float
    win_error: float


class Pace(NamedTuple):
    """How fast and how high the table is played, for the house's win an hour."""

    rounds_per_hour: Fraction
    #: In money: the initial bet on each of the report's bets. A round of several bets has stakes of its own.
    average_bet: Fraction | None


@dataclass(frozen=True)
class BetReport:
    """A report's section on one bet."""

    solution: Solution
    #: None unless the solution is exact.
    deals: Deals | None
    bands: tuple[Band, ...]
    #: The most that a round can stake, lose and win: under best play, and under any play that the rules allow.
    extremes: Extremes
    extremes_of_any_play: Extremes
    sample: Sample | None
    #: "" unless a sample was asked for and could not be dealt.
    why_not_simulated: str


@dataclass(frozen=True)
class Report(Displayed):
    """The result of `report`."""

    game: Game
    shoe: Shoe
    bets: Mapping[str, BetReport]
    #: By bet that the shoe does not settle: why not.
    left_out: Mapping[str, str]
    other_readings: tuple[Reading, ...]
    chart: Chart
    imprint: Imprint
    #: A hash that identifies the rules and the shoe.
    digest: str
    #: The default bet, played poorly. None if it has no choices.
    poor_play: PoorStrategy | None
    pace: Pace | None
    #: None unless a wager or stakes were given.
    round: Round | None
    extremes_of_round: Extremes | None
    #: None where the house plays no hand of its own, or its table cannot be made.
    dealer: DealerTable | None

    @property
    def hourly_wins(self) -> dict[str, Number]:
        """By bet: the house's expected win an hour, in money. A bet that is not made in every round has none."""
        if self.pace is None or self.pace.average_bet is None:
            return {}
        staked = self.pace.rounds_per_hour * self.pace.average_bet
        bets = {name: bet for name, bet in self.bets.items() if is_in_every_round(self.game, name)}
        return {name: staked * bet.solution.house_edge for name, bet in bets.items()}

    @property
    def hourly_win_of_round(self) -> Number | None:
        """The house's expected win an hour, in money, from a player who bets the whole `round` each time."""
        return -self.pace.rounds_per_hour * self.round.ev if self.pace and self.round else None


@public
def report(
    game: Game,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    wager: Mapping[str, object] | None = None,
    stakes: Iterable[object] | str | None = None,
    author: str | None = None,
    date: object = None,
    revision: object = None,
    poor_strategy: GivenStrategy | None = None,
    only: object = None,
    rounds: int | str = 1_000_000,
    seed: int | str = 0,
    rounds_per_hour: object = None,
    average_bet: object = None,
    exact: bool = True,
    splits: str = "best",
    progress: Progress | None = None,
) -> Report:
    """What a regulator or a test lab asks for. `bet` is as for `solve_all`, and `rounds` of each are simulated."""
    question = ask(game, shoe, bet=bet, wager=wager, stakes=stakes, exact=exact, splits=splits, lists_bets=True)
    game, shoe = question.game, question.shoe
    if bet is None:  # The report is of the whole table, whatever is wagered.
        question = replace(
            question, bets=tuple(dict.fromkeys([*(each.name for each in game.chosen_bets()), *question.bets]))
        )
    pace = _read_pace(rounds_per_hour, average_bet, has_stakes=question.staked is not None)
    if pace and pace.average_bet is not None:
        question.check_is_in_every_round(question.bet, "win an hour")
    count, seed = whole_argument("rounds", rounds, 0, MOST_ROUNDS_IN_A_REPORT), read_seed(seed)
    given = {"author": author, "date": date, "revision": revision}
    imprint = {name: _one_line(text) for name, text in given.items() if text is not None}
    picks = Only(only)
    given_play = None if poor_strategy is None else _given_play(question, poor_strategy, picks)
    picks.refuse_unknown()
    solutions, left_out = question.solutions()
    round_ = round_of(question) if question.staked else None
    chart = basic_chart(game, shoe, exact=question.exact, splits=question.splits)
    readings = _other_readings({chart.optimal.bet: chart.optimal, **solutions}.values(), question.splits)
    return Report(
        game,
        shoe,
        bets={name: _bet_report(question, name, count, seed) for name in solutions},
        left_out=left_out,
        other_readings=tuple(readings),
        chart=chart,
        imprint=imprint_of(game)._replace(**imprint),
        digest=rules_digest(game, shoe),
        poor_play=given_play or poor_play(chart.optimal),
        pace=pace,
        round=round_,
        extremes_of_round=extremes_of_round(round_, solutions) if round_ else None,
        dealer=_dealer_table(game, shoe, question.exact),
    )


def _dealer_table(game: Game, shoe: Shoe, exact: bool) -> DealerTable | None:
    """None if the dealer plays no hand, the engine has no `Trees`, or the shoe is too short to play his hand out."""
    try:
        return dealer(game, shoe, exact=exact)
    except (StudyError, ShoeError):
        return None


def _one_line(text: object) -> str:
    """The text on one line, without the stray bytes that a command line can hold and a document cannot."""
    return " ".join(str(text).encode(errors="replace").decode().split())


def _read_pace(rounds_per_hour: object, average_bet: object, *, has_stakes: bool) -> Pace | None:
    def read(name: str, value: object) -> Fraction:
        number = parse_money(value)
        if number is None or not 0 < number <= MOST_STAKE:
            raise StudyError(f"The value of {argument(name)} cannot be '{value}'. Give a number above 0.")
        return number

    if rounds_per_hour is None and average_bet is None:
        return None
    if rounds_per_hour is None or (average_bet is None and not has_stakes):
        raise StudyError(f"The win an hour needs both {argument('rounds_per_hour')} and {argument('average_bet')}.")
    return Pace(
        read("rounds_per_hour", rounds_per_hour), None if average_bet is None else read("average_bet", average_bet)
    )


def _given_play(question: Question, strategy: GivenStrategy, only: Only) -> PoorStrategy:
    """The user's own poor strategy. It is played at the report's table, whichever its file was made for."""
    played = ask(
        question.game.as_stated(),
        question.shoe,
        strategy=strategy,
        only=only,
        exact=question.exact,
        splits=question.splits,
    )
    assert played.strategy
    files = ", ".join(Path(name).name for name in file_names(strategy))
    words = f"Play by the chart in {files}." if files else "Play by the strategy that was given."
    return PoorStrategy(" ".join([words, *played.strategy.readings]), played.solution())


def _bet_report(question: Question, bet: str, rounds: int, seed: int) -> BetReport:
    solution, sample, why_not = question.solution(bet), None, ""
    if rounds and solution.game.bet(solution.bet).given:
        why_not = "It is not simulated, since it is made only once some cards show."
    elif rounds:
        try:
            sample = _sample(replace(question, bets=(bet,), staked=None), rounds, seed)
        except (GameError, StudyError) as error:
            why_not = f"It is not simulated. {error}"
    most, most_of_any = solved_of(solution).extremes, solved_of(solution).engine.extremes
    deals = solved_of(solution).deals if solution.exact else None
    return BetReport(solution, deals, tuple(_bands(solution)), most, most_of_any, sample, why_not)


def _sample(question: Question, rounds: int, seed: int) -> Sample:
    summary = simulation_of(question, rounds, seed).summary
    win = sum(count for net, count in summary.counts.items() if net > 0) / rounds
    solution = question.solution()
    win_error = math.sqrt(max(solution.win * (1 - solution.win), 0) / rounds)
    return Sample(rounds, seed, summary.mean, summary.standard_error, win, win_error)


def _bands(solution: Solution) -> Iterator[Band]:
    return_on_initial, return_on_all = 1 + float(solution.ev), float(solution.rtp)
    for rounds in ROUNDS:
        yield Band(
            rounds,
            _interval(return_on_initial, solution.standard_deviation, rounds),
            _interval(return_on_all, solution.return_deviation, rounds),
        )


def _interval(mean: float, deviation: float, rounds: int) -> tuple[float, float]:
    margin = Z_SCORE * deviation / math.sqrt(rounds)
    return mean - margin, mean + margin


def _other_readings(solutions: Iterable[Solution], splits: str) -> Iterator[Reading]:
    """Each other reading of the rules, once for each bet whose value it moves or, if it moves none, for the first."""
    first, *_ = ours = list(solutions)
    for rule, value, game, shoe in _other_tables(first.game, first.shoe):
        offered = {bet.name for bet in (*game.bets(), *game.side_bets())}
        readings = [
            Reading(rule, value, _value(game, shoe, each, splits), each.bet, each.ev)
            for each in ours
            if each.bet in offered
        ]
        moved = [each for each in readings if each.ev is None or not _is_same(each.ev, each.our_ev)]
        yield from moved or readings[:1]


def _is_same(value: Number, other: Number) -> bool:
    return value == other if isinstance(value, Fraction) else math.isclose(value, other, abs_tol=_ROUNDING)


def _other_tables(game: Game, shoe: Shoe) -> Iterator[tuple[str, object, Game, Shoe]]:
    """Every table that differs from this one in one open point: the rule, its other value, the game and the shoe."""
    for name, option in game.options().items():
        for value in option.values() if option.open_point else ():
            if value != game.rules[name]:
                yield name, value, game.with_rules(**{name: value}), shoe
    if shoe.deck_count is not None and not shoe.seen:
        yield from ((DECKS, each, game, shoe.with_decks(each)) for each in game.open_decks if each != shoe.deck_count)


def _value(game: Game, shoe: Shoe, ours: Solution, splits: str) -> Number | None:
    """The value at another table of the bet that `ours` solves. None if the shoe cannot serve it."""
    try:
        return solve_bet(game, shoe, bet=ours.bet, exact=ours.exact, splits=splits).ev
    except ShoeError:
        return None
