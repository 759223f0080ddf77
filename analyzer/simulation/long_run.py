"""A flat bet's value in the long run, when each shoe is dealt to a cut card.

Let v(t) be the exact value of a round from the cards that t rounds leave. Under a fixed strategy it is a martingale, so
over a shoe of T rounds the sum of v(t) - v(0) has the mean Cov(T, v(T)). That needs one exact value for each simulated
shoe, and no round's luck comes into it. It serves for the *early* rounds. A *middle* round may leave too few cards to
have a value, so it counts at that of the cards which it starts from. A *late* round starts from too few, and counts by
its dealt result.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.simulation.money import Payouts
from analyzer.solving.question import Question, ask
from analyzer.solving.solution import Solution, solved_of
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.arrays import Floats
from analyzer.support.errors import RuleError, argument
from analyzer.support.progress import Progress, advance
from analyzer.support.results import Displayed

#: How many shoes' remainders are valued exactly: where the engine does that cheaply, and where it must solve each.
_SHOES_VALUED, _SHOES_SOLVED = 30_000, 1_000
#: No more cards than these are dealt in all, and in one batch.
_MOST_CARDS, _CARDS_IN_A_BATCH = 100_000_000, 2_000_000
#: A shoe is dealt one round at least, however early the cut card. So it is reckoned to take no fewer cards than this.
_FEWEST_CARDS_DEALT = 25
#: A batch has so many shoes at least, so that it has a variance.
_FEWEST_SHOES = 20
#: Where a standard error larger than this will do, a tenth as many shoes are valued.
_ROUGH = 2e-5
#: A mean that is further than this many standard errors from its known value is not off by luck alone.
_LUCK = 3
_SEED = 0


@dataclass(frozen=True)
class LongRun(Displayed):
    """Made by `long_run`."""

    #: The bet from a fresh shoe. It is played that way throughout.
    solution: Solution
    penetration: Fraction
    #: A round's expected net win, as estimated from so many `shoes`.
    ev: float
    standard_error: float
    rounds_in_a_shoe: float
    shoes: int


class _Mean(NamedTuple):
    """A sample's mean, and the variance of that mean."""

    value: float = 0.0
    variance: float = 0.0

    @classmethod
    def of(cls, sample: Floats) -> "_Mean":
        return cls(float(sample.mean()), float(sample.var(ddof=1)) / len(sample))


@public
def long_run(
    game: Game,
    penetration: object,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    strategy: GivenStrategy | None = None,
    only: object = None,
    splits: str = "best",
    progress: Progress | None = None,
) -> LongRun:
    """The value of a flat bet at one seat, where the share `penetration` of each shoe is dealt. It is an estimate."""
    return long_run_for(ask(game, shoe, bet=bet, strategy=strategy, only=only, penetration=penetration, splits=splits))


def long_run_for(question: Question) -> LongRun:
    """The long run of a question that has been read. It needs a penetration, and one box with a main bet."""
    if question.penetration is None:
        raise RuleError(f"Give {argument('penetration')}: the share of each shoe that is dealt, like 0.75.")
    if question.staked and len(question.staked.boxes) > 1:
        raise RuleError("The long run is found for one box. Give one stake, or use simulate.")
    if question.engine().dealing.rules.is_side_bet:
        raise RuleError(
            f"{question.game.bet(question.bet).title} does not deal the whole round, so it does not tell where the cut "
            f"card comes. Leave out {argument('penetration')}, or choose the main bet."
        )
    return long_run_of(question.solution(), question.penetration)


def long_run_of(solution: Solution, share: Fraction, enough: float = 0.0) -> LongRun:
    """The long run with this `share` of each shoe dealt. It stops early at a standard error of `enough`."""
    gains = _ShoeGains(solution, share, enough)
    valued, shoes, rounds = gains.of_valued_rounds()
    late = _Mean()
    if gains.has_late_rounds:
        late, more_shoes, rounds = gains.of_late_rounds()
        shoes += more_shoes
    return LongRun(
        solution,
        share,
        ev=float(solution.ev) + (valued.value + late.value) / rounds,
        standard_error=math.sqrt(valued.variance + late.variance) / rounds,
        rounds_in_a_shoe=rounds,
        shoes=shoes,
    )


class _Gain(NamedTuple):
    """What some of a shoe's rounds win, beyond what as many rounds would win from a fresh shoe each."""

    mean: _Mean
    #: How many shoes were dealt to estimate it, and the mean number of rounds in one, as far as they were dealt.
    shoes: int
    rounds: float


class _ShoeGains:
    """Estimates a shoe's gain, in the rounds that have a value and in the late ones."""

    def __init__(self, solution: Solution, penetration: Fraction, enough: float) -> None:
        solved = solved_of(solution)
        self._shoes = solved.engine.dealing.whole_shoes(solved, penetration)
        self._fresh_ev, self._payouts = float(solution.ev), Payouts.of([(solution, 1)])
        self._random, self._enough = np.random.default_rng(_SEED), enough
        self.has_late_rounds = self._shoes.late_from > self._shoes.cut

    def of_valued_rounds(self) -> _Gain:
        """Cov(T, v(T)), where T is a shoe's number of early rounds; and v(t) - v(0) for each middle round."""
        if self._shoes.size <= self._shoes.late_from:
            return _Gain(_Mean(), 0, 0)
        wanted = _SHOES_VALUED if self._shoes.values_are_cheap else _SHOES_SOLVED
        if self._enough > _ROUGH:
            wanted //= 10
        dealt = self._shoes.deal(self._random, min(wanted, self._shoes_in(_MOST_CARDS)))
        early, middle, _ = dealt.rounds
        values = self._shoes.values(np.vstack([dealt.remainders, dealt.middle_starts]))
        drifts, of_middle = np.split(values - self._fresh_ev, [len(early)])
        in_middle = np.bincount(np.repeat(np.arange(len(middle)), middle), of_middle, len(middle))
        # Any multiple of the drifts may be taken away, and this one leaves the least luck.
        rounds = float((early + middle).mean())
        gain, drift = _Mean.of((early - rounds) * drifts + in_middle), _Mean.of(drifts)
        # The true mean of v(T) - v(0) is 0. If the sample misses that by more than luck, the rest lies in remainders
        # too rare to be dealt, whose shoes may be as long or as short as any.
        missed = max(abs(drift.value) - _LUCK * math.sqrt(drift.variance), 0.0)
        unseen = missed * float(np.abs(early - rounds).max())
        return _Gain(gain._replace(variance=gain.variance + unseen**2), len(drifts), rounds)

    def of_late_rounds(self) -> _Gain:
        """From their dealt results, batch after batch until the error is small enough or the cards are used up."""
        shoes = self._shoes_in(_CARDS_IN_A_BATCH)
        batches = max(1, self._shoes_in(_MOST_CARDS) // shoes)
        means, rounds, late_rounds, variance_of_sum = [], 0, 0, 0.0
        for batch in range(1, batches + 1):
            dealt = self._shoes.deal(self._random, shoes)
            *_, late = dealt.rounds
            means.append(_Mean.of(dealt.late_nets - late * self._fresh_ev))
            rounds, late_rounds = rounds + int(dealt.rounds.sum()), late_rounds + int(late.sum())
            advance(batch, batches)
            # The sum of all the gains varies no less than the rare payouts make it, whether or not they were met.
            observed = shoes**2 * sum(mean.variance for mean in means)
            variance_of_sum = max(observed, late_rounds * self._payouts.rare_moment(2, late_rounds))
            if math.sqrt(variance_of_sum) / rounds < self._enough:
                break
        shoes *= len(means)
        gain = _Mean(sum(mean.value for mean in means) / len(means), variance_of_sum / shoes**2)
        return _Gain(gain, shoes, rounds / shoes)

    def _shoes_in(self, cards: int) -> int:
        """How many shoes it takes to deal about so many cards."""
        return max(_FEWEST_SHOES, cards // max(self._shoes.size - self._shoes.cut, _FEWEST_CARDS_DEALT))
