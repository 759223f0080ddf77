"""A flat bet's value in the long run, when each shoe is dealt to a cut card.

Let v(t) be the exact value of a round from what t rounds leave. Under a fixed strategy it is a martingale, so over a
shoe of T rounds the sum of v(t) - v(0) has the mean Cov(T, v(T)). That needs one exact value for each simulated shoe,
and no round's luck comes into it. Rounds from so few cards that they may run out have no such value. They are
late, and count by their results.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.dealing.kernels.shoes import DealtShoes, deal_shoes
from analyzer.engines.shoe.dealing.shoes import new_stock
from analyzer.engines.shoe.dealing.transition_table import rulebook, tracker
from analyzer.engines.shoe.many_shoes.values import has_polynomial, value_many
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.shortage import surely_lasting_size
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.simulation.payouts import Payouts
from analyzer.solving.question import Question, ask
from analyzer.solving.solution import Solution, evaluation_of
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.arrays import Floats
from analyzer.support.errors import RuleError, argument
from analyzer.support.progress import Progress, advance
from analyzer.support.results import Displayed

#: How many shoes are valued exactly: by the strategy's polynomial, or where there is none by solving each.
_SHOES_BY_POLYNOMIAL, _SHOES_SOLVED = 30_000, 1_000
#: No more cards than these are dealt in all, and in one batch.
_MOST_CARDS, _CARDS_IN_A_BATCH = 400_000_000, 4_000_000
#: A round that takes more cards than this is too rare to move an estimate.
_LONG_ROUND = 25
#: Where a larger error than this will do, a tenth of the shoes are valued.
_ROUGH = 2e-5
_SEED = 0


@dataclass(frozen=True)
class LongRun(Displayed):
    #: From a fresh shoe. Its play is kept throughout.
    solution: Solution
    penetration: Fraction
    #: A round's expected net win, as estimated from so many `shoes`.
    ev: float
    standard_error: float
    rounds_in_a_shoe: float
    shoes: int


class _Mean(NamedTuple):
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
    splits: str = "best",
    progress: Progress | None = None,
) -> LongRun:
    """The value of a flat bet at one seat, where the share `penetration` of each shoe is dealt. It is an estimate."""
    return long_run_for(ask(game, shoe, bet=bet, strategy=strategy, penetration=penetration, splits=splits))


def long_run_for(question: Question) -> LongRun:
    if question.penetration is None:
        raise RuleError(f"Give {argument('penetration')}: the share of each shoe that is dealt, like 0.75.")
    if question.staked and len(question.staked.boxes) > 1:
        raise RuleError("The long run is found for one box. Give one stake, or use simulate.")
    if rulebook(question.game, question.bet).is_side_bet:
        raise RuleError(
            f"{question.game.bet(question.bet).title} does not deal the whole round, so it does not tell where the cut "
            f"card comes. Leave out {argument('penetration')}, or choose the main bet."
        )
    return long_run_of(question.solution(), question.penetration)


def long_run_of(solution: Solution, share: Fraction, enough: float = 0.0) -> LongRun:
    """Fewer shoes are dealt where a standard error of `enough` needs no more."""
    dealer = _Dealer(solution, share, enough)
    early, shoes, rounds = dealer.gain_of_early_rounds()
    late = _Mean()
    if dealer.has_late_rounds:
        late, more_shoes, rounds = dealer.gain_of_late_rounds()
        shoes += more_shoes
    return LongRun(
        solution,
        share,
        ev=float(solution.ev) + (early.value + late.value) / rounds,
        standard_error=math.sqrt(early.variance + late.variance) / rounds,
        rounds_in_a_shoe=rounds,
        shoes=shoes,
    )


class _Dealer:
    """A gain is what a shoe's rounds win beyond as many rounds from a fresh shoe.

    Each comes with how many shoes were dealt for it, and the mean number of rounds in one.
    """

    def __init__(self, solution: Solution, penetration: Fraction, enough: float) -> None:
        self._enough = enough
        self._evaluation, self._fresh_ev = evaluation_of(solution), float(solution.ev)
        self._book, model = rulebook(solution.game, solution.bet), self._evaluation.model
        table = model.graph.table
        self._stock, self._tracker = new_stock(solution, penetration), tracker(model.graph)
        self._random, counts = np.random.default_rng(_SEED), self._evaluation.arithmetic.by_kind.tolist()
        # An early round cannot run out, and leaves enough cards for the longest term of an exact value.
        depth, lasting = model.graph.nodes.depth, surely_lasting_size(Cursor.start(table), model.needs, counts)
        self._late_from = max(lasting - 1, depth + min(depth, _LONG_ROUND))
        self.has_late_rounds = self._late_from > self._stock.cut
        self._size, self._payouts = sum(counts), Payouts.of([(solution, 1)])

    def gain_of_early_rounds(self) -> tuple[_Mean, int, float]:
        if self._size <= self._late_from:
            return _Mean(), 0, 0
        model, choices = self._evaluation.model, self._evaluation.choices_for_any_shoe()
        wanted = _SHOES_BY_POLYNOMIAL if has_polynomial(model, choices) else _SHOES_SOLVED
        if self._enough > _ROUGH:
            wanted //= 10
        dealt = self._deal(min(wanted, self._shoes_of(_MOST_CARDS // 4)))
        gains = value_many(model, dealt.remainders, jobs=-1, choices=choices) - self._fresh_ev
        rounds = float(dealt.early_rounds.mean())
        gain, of_last = _Mean.of((dealt.early_rounds - rounds) * gains), _Mean.of(gains)
        # The values of what is left truly average the fresh shoe's. If these fall short of it by more than luck, the
        # rest is in remainders too rare to be dealt, whose shoes may be as long or as short as any.
        missed = max(abs(of_last.value) - 3 * math.sqrt(of_last.variance), 0.0)
        unseen = missed * float(np.abs(dealt.early_rounds - rounds).max())
        return gain._replace(variance=gain.variance + unseen**2), len(gains), rounds

    def gain_of_late_rounds(self) -> tuple[_Mean, int, float]:
        shoes = self._shoes_of(_CARDS_IN_A_BATCH)
        batches = max(1, self._shoes_of(_MOST_CARDS) // shoes)
        means, rounds, late_rounds, variance = [], 0, 0, 0.0
        for batch in range(1, batches + 1):
            dealt = self._deal(shoes)
            means.append(_Mean.of(dealt.late_nets - dealt.late_rounds * self._fresh_ev))
            rounds += int(dealt.early_rounds.sum() + dealt.late_rounds.sum())
            late_rounds += int(dealt.late_rounds.sum())
            advance(batch, batches)
            # That of the sum of all the gains. It is no less than the rare payouts give it, met or not.
            variance = shoes**2 * sum(mean.variance for mean in means)
            variance = max(variance, late_rounds * self._payouts.rare_moment(2, late_rounds))
            if math.sqrt(variance) / rounds < self._enough:
                break
        shoes *= len(means)
        return _Mean(sum(mean.value for mean in means) / len(means), variance / shoes**2), shoes, rounds / shoes

    def _shoes_of(self, cards: int) -> int:
        """A shoe is dealt one round at least, however early the cut card."""
        return max(20, cards // max(self._size - self._stock.cut, _LONG_ROUND))

    def _deal(self, shoes: int) -> DealtShoes:
        dealt = DealtShoes(
            early_rounds=np.zeros(shoes, np.int64),
            remainders=np.zeros((shoes, len(self._stock.fresh) - 1), np.int64),
            late_rounds=np.zeros(shoes, np.int64),
            late_nets=np.zeros(shoes),
        )
        play = self._evaluation.play
        deal_shoes(self._book.machine, self._tracker, play, self._stock, self._random, self._late_from, dealt)
        return dealt
