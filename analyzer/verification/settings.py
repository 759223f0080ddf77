"""What `verify` and `verify_totals` are told about a simulator, read and checked."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from analyzer.charts.chart import Chart
from analyzer.engines.bet_rules import BetRules
from analyzer.rules.stakes import Staked
from analyzer.solving.question import Question
from analyzer.support.errors import LogError, argument, suggestion
from analyzer.support.numbers import parse_fraction

#: How the simulator shuffles: before every round, or when a cut card comes out.
FRESH, CUT = "fresh", "cut"
#: A smaller false-alarm rate or tolerance is refused.
_SMALLEST_SHARE = 1e-12


class Shuffling(NamedTuple):
    """How the simulator shuffles. Each part is None where it is not known."""

    #: FRESH or CUT.
    how: str | None
    penetration: Fraction | None
    #: On average, as a log with numbered shoes shows it.
    rounds_in_a_shoe: float | None = None


class StatedPlay(NamedTuple):
    """What the user says of how a bet was played."""

    chart: Chart | None
    #: Whether the play is meant to be perfect, so that poorer results are a fault.
    is_best: bool

    @property
    def chart_with_indices(self) -> Chart | None:
        return self.chart if self.chart and self.chart.counted else None

    @property
    def is_assumed(self) -> bool:
        """Whether the user said nothing, so that perfect play is only assumed."""
        return self.chart is None and not self.is_best

    @property
    def note(self) -> str:
        if self.is_assumed:
            return f"Assumed: perfect play (else {argument('strategy')})."
        return f"Assumed: {'perfect play, as stated' if self.is_best else 'the strategy given'}."


@dataclass(frozen=True)
class Settings:
    question: Question
    #: The rules of the question's leading bet.
    rules: BetRules
    #: The chance that a correct simulator fails one of the statistical tests.
    false_alarm_rate: float
    #: The error in the mean that must be ruled out for results without cards to pass.
    tolerance: float
    shuffling: Shuffling

    @classmethod
    def read(cls, question: Question, shuffle: str | None, false_alarm_rate: object, tolerance: object) -> "Settings":
        rules = question.engine().replay.rules
        if question.counting and not (question.strategy and question.strategy.counted):
            raise LogError(f"A count is for a chart with indices. Give that as {argument('strategy')}.")
        shuffling = _read_shuffling(shuffle, question.penetration)
        if rules.is_always_fresh and shuffling.how == CUT:
            raise question.engine().cannot("deal to a cut card")
        return cls(
            question,
            rules,
            false_alarm_rate=_read_share("false-alarm rate", false_alarm_rate, "0.001"),
            tolerance=_read_share("tolerance", tolerance, "0.01 or 1%"),
            shuffling=shuffling._replace(how=FRESH) if rules.is_always_fresh else shuffling,
        )

    @property
    def staked(self) -> Staked | None:
        """The round's boxes, with the leading bet first. None if the user gave no stakes or wager."""
        return self.question.staked and self.question.staked.with_first(self.question.bet)

    def stated_play(self, bet: str) -> StatedPlay:
        question, strategy = self.question, self.question.strategy_for(bet)
        is_best = question.has_strategy and question.strategy is None
        return StatedPlay(None if strategy is None else Chart.of(strategy), is_best)


def shuffle_argument(shuffle: str) -> str:
    """How a message tells the user to give this way of shuffling."""
    return argument(f"shuffle={shuffle!r}", f"--shuffle {shuffle}")


def _read_share(name: str, value: object, example: str) -> float:
    number = parse_fraction(value)
    if number is None or not _SMALLEST_SHARE <= number < 1:
        raise LogError(f"The {name} cannot be '{value}'. Give a share between 0 and 1, like {example}.")
    return float(number)


def _read_shuffling(shuffle: str | None, penetration: Fraction | None) -> Shuffling:
    how = shuffle and shuffle.lower()
    if shuffle is not None and how not in (FRESH, CUT):
        raise LogError(f"The shuffle cannot be {shuffle!r}. {suggestion(shuffle, (FRESH, CUT))}")
    if penetration is not None and how == FRESH:
        raise LogError(f"{shuffle_argument(FRESH)} has no {argument('penetration')}. Leave out one of them.")
    return Shuffling(how if penetration is None else CUT, penetration)
