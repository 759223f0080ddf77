"""The `session` feature: where a player stands after many rounds, and what he needs to get through them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.rounds.fitting import NetChances, fit_resplits
from analyzer.rounds.round import Round, extremes_of_round, round_of
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.sessions.distribution import (
    RUIN_PRECISION,
    Outcomes,
    SessionDistribution,
    Trip,
    session_distribution,
)
from analyzer.solving.question import Question, ask, check_has_count
from analyzer.solving.solution import Solution, solved_of
from analyzer.strategies.ramp import Ramp
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_SESSION_ROUNDS
from analyzer.support.numbers import Number, has_currency_sign, parse_chance, parse_money, unit_of, whole_argument
from analyzer.support.progress import Progress
from analyzer.support.results import Displayed
from analyzer.support.threads import in_threads

if TYPE_CHECKING:
    from analyzer.sessions.counted import Counter

#: A hundred times the precision of a floating-point risk.
LEAST_RISK = Fraction(1, 10**8)


@dataclass(frozen=True)
class Session(Displayed):
    """The result of `session`. Without a `counter`, every round is dealt from the same shoe, for the same bets.

    Amounts are in initial bets, in the units of a counter's ramp or, if stakes were given, in their money.
    """

    #: The bet that is played. With a `round`: its default bet, or else its first.
    solution: Solution
    #: None unless a wager or stakes were given without a count.
    round: Round | None
    #: None for a session with no end, which has no figures of its result either.
    rounds: int | None
    exact: bool
    #: The chances of ending above, at and below the start.
    ahead: Number | None
    even: Number | None
    behind: Number | None
    #: By percent: the lowest result that at least that share of sessions do not exceed.
    percentiles: Mapping[int, Fraction]
    #: As it was given; or the least that keeps the chance of ruin to `risk`.
    bankroll: Fraction | None
    #: The chance that the player is out at some point.
    ruin: Number | None
    #: Each result's chance, in floats, leaving out tails below 1e-18.
    outcomes: Outcomes | None
    #: Each result's chance as a fraction. None unless the session is exact.
    distribution: Mapping[Fraction, Fraction] | None
    #: False if a strategy was given.
    perfect_play: bool
    #: The risk of ruin that a bankroll was sought for.
    risk: Fraction | None
    #: The player is out once he holds less than this: the opening stakes, or with `must_cover` the most that a round
    #: can call for. None without a bankroll.
    cover: Fraction | None
    must_cover: bool
    goal: Fraction | None
    #: The chance of being `goal` ahead at some point, before he is out.
    goal_chance: Number | None
    losing_run: int | None
    #: The chance of losing `losing_run` rounds in a row, or more.
    losing_run_chance: Number | None
    #: By the name of a figure, such as `ruin` or `percentile_50`. Empty unless something is simulated.
    standard_errors: Mapping[str, float]
    #: None unless a count is kept.
    counter: "Counter | None" = None

    @property
    def mean(self) -> Number | None:
        if self.counter:
            return self.counter.mean
        return None if self.rounds is None else self.rounds * (self.round or self.solution).ev

    @property
    def standard_deviation(self) -> float | None:
        if self.rounds is None:
            return None
        if self.counter:
            return self.counter.standard_deviation
        return math.sqrt(self.rounds) * (self.round or self.solution.in_floats()).standard_deviation


class _RoundChances(NamedTuple):
    """The chance of each net result of one round."""

    chances: Mapping[Fraction, Number]
    #: Where the chances are simulated: other estimates that might as well have come, and how many rounds were dealt.
    redraws: Sequence[NetChances] = ()
    deals: int = 0

    @property
    def work_share(self) -> float:
        """The share of the limits on work for one pass, since the session is worked out again for each redraw."""
        return 1 / (1 + len(self.redraws))


class _Answer(NamedTuple):
    """What is found for a `Session`, with its standard errors."""

    found: SessionDistribution
    errors: Mapping[str, float]
    cover: Fraction
    round: Round | None = None
    counter: "Counter | None" = None


@public
def session(
    game: Game,
    rounds: int | str | None = None,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    wager: Mapping[str, object] | None = None,
    stakes: Iterable[object] | str | None = None,
    bankroll: object = None,
    ruin: object = None,
    goal: object = None,
    losing_run: int | str | None = None,
    must_cover: bool = False,
    strategy: GivenStrategy | None = None,
    only: object = None,
    tags: object = None,
    penetration: object = None,
    rounding: str | None = None,
    start: object = None,
    ramp: object = None,
    flat: object = None,
    seats: int | str | None = None,
    exact: bool = True,
    splits: str = "best",
    progress: Progress | None = None,
) -> Session:
    """The result of `rounds` rounds: in fractions if the session is short, else in floats. With none it has no end.

    With `tags`, or a chart with indices, it is a counter's trip through whole shoes, and its figures are estimates.
    """
    question = ask(
        game, shoe, bet=bet, wager=wager, stakes=stakes, seats=seats, strategy=strategy, only=only, tags=tags,
        penetration=penetration, rounding=rounding, start=start, ramp=ramp, flat=flat, exact=exact, splits=splits,
        plays_indices=True,
    )  # fmt: skip
    check_has_count(question.counting, penetration=penetration, seats=seats)
    question.check_is_in_every_round(question.bet, "session")
    trip = _read_trip(rounds, bankroll=bankroll, ruin=ruin, goal=goal, losing_run=losing_run)
    if stakes is None and wager is None and not any(map(has_currency_sign, (ramp, flat))):
        _check_in_initial_bets(bankroll=bankroll, goal=goal)
    if must_cover and bankroll is None and ruin is None:
        either = f"{argument('bankroll')} or {argument('ruin')}"
        raise StudyError(f"{argument('must_cover')} says when a bankroll is lost. Give {either} with it.")
    if question.counting:
        stake = _counters_stake(question, has_seats=seats is not None)
        answer = _with_a_count(question, trip, None if stakes is None else stake, must_cover=must_cover)
    else:
        answer = _from_one_shoe(question, trip, must_cover=must_cover)
    found = answer.found
    return Session(
        solution=question.solution(),
        round=answer.round,
        rounds=trip.rounds,
        exact=found.exact,
        **found.end._asdict(),
        bankroll=trip.bankroll or found.bankroll,
        ruin=found.ruin,
        perfect_play=question.strategy is None,
        risk=trip.risk,
        cover=None if found.ruin is None else answer.cover,
        must_cover=must_cover,
        goal=trip.goal,
        goal_chance=found.goal_chance,
        losing_run=trip.losing_run,
        losing_run_chance=found.losing_run_chance,
        standard_errors=answer.errors,
        counter=answer.counter,
    )


def _from_one_shoe(question: Question, trip: Trip, *, must_cover: bool) -> _Answer:
    solution, round_ = question.solution(), round_of(question) if question.staked else None
    played = round_ or (solution.in_floats() if solution.resplits else solution)
    stakes_on = [each for box in round_.boxes for each in box.items()] if round_ else [(solution.bet, Fraction(1))]
    opening_stakes = {name: question.engine(name).opening_stake for name in dict(stakes_on)}
    cover = opening = sum((stake * opening_stakes[name] for name, stake in stakes_on), Fraction(0))
    if must_cover:
        most = extremes_of_round(round_, question.solutions().bets) if round_ else solved_of(solution).extremes
        cover = max(opening, most.stake)
    trip = trip._replace(cover=cover)
    ev, one_round = (round_ or solution).ev, _one_round(played, solution, stakes_on[0][1])
    found = session_distribution(one_round.chances, ev, trip, work_share=one_round.work_share)
    errors = _standard_errors(one_round, ev, trip, found)
    if trip.rounds and round_ and round_.simulation and (error := round_.simulation.variance_error):
        # The delta method, for the square root of the variance.
        errors["standard_deviation"] = math.sqrt(trip.rounds) * error / (2 * round_.standard_deviation)
    return _Answer(found, errors, cover, round=round_)


def _with_a_count(question: Question, trip: Trip, stake: Fraction | None, *, must_cover: bool) -> _Answer:
    """He must hold what opens a round at his least bet; or with `must_cover`, all that one at his most can call for."""
    from analyzer.sessions.counted import counted_session, most_staked  # Most sessions deal no shoes.

    engine, bets = question.engine(), [bet for bet in (question.ramp or Ramp()).bets if bet]
    _ = engine.count_values  # Refuse first if there are none.
    if trip.rounds is None:
        raise StudyError(
            f"A counter's trip needs a number of {argument('rounds')}. For play with no end, count gives the bankroll."
        )
    if engine.dealing.rules.is_side_bet:
        raise StudyError(
            f"{question.game.bet(question.bet).title} does not deal the whole round, so it has no trip of its own. "
            "Use count for what it wins."
        )
    if not bets:
        raise StudyError("The ramp sits out every round. Give it a bet above 0.")
    cover = (
        max(bets) * max(engine.opening_stake, most_staked(question)) if must_cover else min(bets) * engine.opening_stake
    )
    cover *= stake or 1
    counter, found, errors = counted_session(question, trip._replace(cover=cover), stake)
    return _Answer(found, errors, cover, counter=counter)


def _counters_stake(question: Question, *, has_seats: bool) -> Fraction:
    """What the ramp's bets are multiplied by. A counter has one bet at one box."""
    if (staked := question.staked) is None:
        return Fraction(1)
    if staked.is_wager or len(set(staked.stakes) if has_seats else staked.stakes) > 1:
        raise StudyError(
            f"A counter's trip is for one bet at one box. Give one stake, no {argument('wager')}, and any other "
            f"players as {argument('seats')}."
        )
    return staked.stakes[0]


def _read_trip(
    rounds: int | str | None, *, bankroll: object, ruin: object, goal: object, losing_run: int | str | None
) -> Trip:
    """Read and check the user's arguments."""
    has_no_end = rounds is None or str(rounds).strip().lower() == "inf"
    if bankroll is not None and ruin is not None:
        raise StudyError(f"{argument('ruin')} finds the bankroll, so {argument('bankroll')} cannot go with it.")
    if has_no_end and (losing_run is not None or all(each is None for each in (bankroll, ruin, goal))):
        raise StudyError(
            f"Give a number of {argument('rounds')}. A session with no end has only the answers to "
            f"{argument('bankroll')}, {argument('ruin')} and {argument('goal')}."
        )
    return Trip(
        rounds=None if has_no_end else _read_rounds("rounds", rounds),
        bankroll=_read_money("bankroll", bankroll),
        risk=_read_risk(ruin),
        goal=_read_money("goal", goal),
        losing_run=None if losing_run is None else _read_rounds("losing_run", losing_run),
    )


def _read_rounds(name: str, value: object) -> int:
    return whole_argument(name, value, 1, MOST_SESSION_ROUNDS)


def _read_money(name: str, value: object) -> Fraction | None:
    if value is None:
        return None
    money = parse_money(value)
    if money is None or money <= 0:
        example = argument(f"{name}=50", f"{argument(name)} 50")
        raise StudyError(f"The {name} cannot be '{value}'. Give an amount above 0, like {example}.")
    return money


def _check_in_initial_bets(**amounts: object) -> None:
    """Refuse an amount with a currency sign. With no stakes, nothing says how many bets a sum of money is."""
    for name, value in amounts.items():
        if has_currency_sign(value):
            raise StudyError(
                f"The {name} '{value}' is money, but the size of a bet is not given. Give it with "
                f"{argument('stakes')}, or leave out the currency sign to count the {name} in bets."
            )


def _read_risk(ruin: object) -> Fraction | None:
    if ruin is None:
        return None
    risk = parse_chance(ruin)
    if risk is None or not LEAST_RISK <= risk < 1:
        example = argument('ruin="5%"', "--ruin 5%")
        allowed = f"a chance from {float(LEAST_RISK):.0e} to below 1"
        raise StudyError(f"The risk of ruin cannot be '{ruin}'. Give {allowed}, like {example}.")
    return risk


def _one_round(played: Solution | Round, solution: Solution, stake: Fraction) -> _RoundChances:
    """The chances of the round that is `played`.

    Where it is one bet with simulated resplits, they are fitted to the mean of `solution`, and scaled to `stake`.
    """
    if not played.simulation or not played.simulation.standard_errors:
        return _RoundChances(played.distribution)
    if isinstance(played, Round) and played.simulation.redraws:
        return _RoundChances(played.distribution, played.simulation.redraws, played.simulation.rounds)
    return _RoundChances(
        *fit_resplits(solution if isinstance(played, Round) else played, stake), played.simulation.rounds
    )


def _standard_errors(one_round: _RoundChances, ev: Number, trip: Trip, found: SessionDistribution) -> dict[str, float]:
    """How far each figure moves when the session is worked out again from each redraw of a round's chances."""
    if not one_round.redraws:
        return {}
    figures, step = found.figures, float(unit_of(one_round.chances))
    trip = trip._replace(bankroll=trip.bankroll or found.bankroll)
    others = in_threads(
        lambda each: session_distribution(each, ev, trip, work_share=one_round.work_share).figures,
        one_round.redraws,
        1,
    )
    errors = {}
    for name, figure in figures.items():
        error = math.sqrt(sum((other[name] - figure) ** 2 for other in others) / len(others))
        if name == "bankroll" or name.startswith("percentile"):  # The next redraw might have moved it by a step.
            errors[name] = max(error, step / math.sqrt(len(others) + 1))
        else:  # A figure that no redraw moves might still be moved by a net result that was never dealt.
            errors[name] = max(error, figure * RUIN_PRECISION) if error else 1 / one_round.deals
    return errors
