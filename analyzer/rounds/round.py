"""A round of several bets and boxes against one house, in money."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from operator import mul

from analyzer.cards.shoe import Shoe
from analyzer.engines.interface import Extremes
from analyzer.rounds.variance import Correlation, RoundEstimate, RoundVariance
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.rules.stakes import Box, Staked
from analyzer.solving.question import Question, ask
from analyzer.solving.solution import Solution, solved_of
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.numbers import Number


@dataclass(frozen=True)
class Round:
    """Made by `solve_round`. Amounts are in money. A `Fraction` is exact and a `float` is not."""

    #: The `stakes` as they were given, one for each box.
    stakes: tuple[Fraction, ...]
    #: The expected net of the whole round, with each box played as if it were alone.
    ev: Number
    variance: Number
    #: Where all up cards show before any choice and play is the best: `ev` with each box using the others' too.
    ev_seeing_up_cards: Number | None
    #: For each box, the stake on each bet.
    boxes: tuple[Box, ...] = field(default=(), hash=False)
    #: The chance of each net result, lowest first.
    distribution: Mapping[Fraction, Number] = field(default_factory=dict, hash=False)
    correlations: tuple[Correlation, ...] = ()
    #: All the money staked in a round: raises, doubles, splits and insurance too.
    average_stake: Number | None = None
    #: Which figures are estimates, and their errors. None if nothing is simulated.
    simulation: RoundEstimate | None = field(default=None, hash=False)
    #: The most that running out of cards could move `ev`. None if it cannot happen.
    run_out_bound: float | None = None
    #: Whether the boxes are several lines of multi-play, which share a deal and a hold.
    is_multi_play: bool = False

    @property
    def standard_deviation(self) -> float:
        return math.sqrt(max(self.variance, 0))


@public
def solve_round(
    game: Game,
    stakes: Iterable[object] | str | None = None,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    wager: Mapping[str, object] | None = None,
    strategy: GivenStrategy | None = None,
    only: object = None,
    exact: bool = True,
    splits: str = "best",
) -> Round:
    """A box for each of `stakes`, with the bets of `wager` on the same cards. `strategy` is for the default bet.

    If `wager` has the default bet, each of `stakes` multiplies all of it. If not, they are the default bet's stakes,
    and every box adds `wager` as it stands. With no `wager`, the stakes may be on another `bet`.
    """
    stakes = [1] if stakes is None and wager is None else stakes
    return round_of(
        ask(game, shoe, bet=bet, stakes=stakes, wager=wager, strategy=strategy, only=only, exact=exact, splits=splits)
    )


def round_of(question: Question) -> Round:
    """The round of a question that has been read, and that has stakes."""
    staked = question.staked
    assert staked
    solutions = list(map(question.solution, staked.bets))
    if (bound := _run_out_bound(solutions, len(staked.boxes))) is not None:
        solutions = [each.in_floats() for each in solutions]
    variation = RoundVariance(solutions, staked)
    ev = sum(map(mul, staked.totals, (each.ev for each in solutions)))
    return Round(
        stakes=staked.stakes or (Fraction(1),),
        ev=ev,
        variance=variation.variance,
        ev_seeing_up_cards=_ev_seeing_up_cards(solutions, staked, ev),
        boxes=staked.boxes,
        distribution=variation.distribution,
        correlations=variation.correlations,
        average_stake=sum(map(mul, staked.totals, (each.average_stake for each in solutions))),
        simulation=variation.simulation,
        run_out_bound=bound and bound * float(sum(staked.totals)),
        is_multi_play=len(staked.boxes) > 1 and question.engine().joint_rounds.is_multi_play,
    )


def _run_out_bound(solutions: Sequence[Solution], boxes: int) -> float | None:
    """The most that running out of cards could move any bet's value. One bet at one box needs no `JointRounds`."""
    if boxes == len(solutions) == 1:
        return solutions[0].run_out_bound
    bets = list(map(solved_of, solutions))
    return bets[0].engine.joint_rounds.run_out_bound(bets, boxes)


def _ev_seeing_up_cards(solutions: Sequence[Solution], staked: Staked, ev: Number) -> Number | None:
    """The round's `ev` if each box plays the default bet knowing the others' up cards. None where that cannot be."""
    default = solutions[0].game.bet().name
    if not staked.stakes or default not in staked.bets:
        return None
    place = staked.bets.index(default)
    solved = solved_of(solutions[place])
    if not solved.engine.has("joint_rounds"):
        return None
    value = solved.engine.joint_rounds.value_seeing_up_cards(solved, len(staked.boxes) - 1)
    return None if value is None else ev + staked.totals[place] * (value - solved.ev)


def extremes_of_round(round_: Round, solutions: Mapping[str, Solution]) -> Extremes:
    """The most that the round can stake, lose and win, in money. `solutions` are its bets', by name.

    The stake is a bound, and so are the others unless the round's distribution is calculated.
    """
    by_bet = {name: solved_of(solutions[name]).extremes for name in round_.boxes[0]}
    staked = [[stake * most for most in by_bet[name]] for box in round_.boxes for name, stake in box.items()]
    bounds = Extremes(*(sum(amounts, Fraction(0)) for amounts in zip(*staked, strict=True)))
    # Every line of multi-play can end alike, however unlikely that is.
    if round_.is_multi_play or (round_.simulation and round_.simulation.standard_errors):
        return bounds
    nets = [Fraction(0), *round_.distribution]
    return bounds._replace(loss=-min(nets), win=max(nets))
