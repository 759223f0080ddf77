"""The figures that results are held against: those of a known strategy, and the bounds on what any strategy gives."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.interface import DecisionKey, Engine, Solved
from analyzer.engines.replay import Replay
from analyzer.rounds.round import Round
from analyzer.rules.conventions import side_of
from analyzer.rules.steps import Pay
from analyzer.support.errors import argument
from analyzer.verification.findings import Check
from analyzer.verification.logs.results import SIDE_BITS, result_bits
from analyzer.verification.logs.values import NET_DIGITS
from analyzer.verification.replaying import terms_of
from analyzer.verification.statistics import THE_MEAN, Mean, TestedSum

#: A figure that was itself simulated is allowed so many of its standard errors.
STANDARD_ERRORS = 4
#: So many deals make the chances to win, push and lose after a resplit good to 1e-4, and they are allowed this slack.
_RESPLIT_DEALS, _RESPLIT_SLACK = 100_000, 5e-4
#: The most that indices are taken to gain over a fresh shoe's best play, with one deck. It falls as 1 / decks.
_MOST_GAIN_OF_INDICES = 0.02
#: Distributions are kept, since a test suite verifies many logs of a few tables.
_PLAYS_IN_MEMORY = 16


@dataclass(frozen=True)
class Expected:
    """What one round should give."""

    ev: float
    deviation: float
    #: The chance of each net, and of each winner.
    nets: dict[float, float]
    sides: dict[str, float]
    #: The error of those chances where they were simulated, in standard deviations of one draw.
    slack: float

    @staticmethod
    def of(solved: Solved) -> "Expected":
        """For one bet, played as it was solved."""
        policy = None if solved.policy is None else frozenset(solved.policy.items())
        return _expected(solved.engine, solved.shoe, policy)

    @classmethod
    def of_nets(cls, rules: BetRules, ev: float, nets: dict[float, float], slack: float) -> "Expected":
        """From the chance of each net, whose sign is taken to say who won."""
        sides = dict.fromkeys(rules.conventions.sides, 0.0)
        for net, chance in nets.items():
            sides[rules.conventions.sides[side_of(net)]] += chance
        return cls(ev, math.sqrt(sum((net - ev) ** 2 * chance for net, chance in nets.items())), nets, sides, slack)

    @classmethod
    def of_round(cls, round_: Round) -> "Expected":
        """For a round of several bets or boxes, in money. Such a round has no one winner."""
        nets = defaultdict[float, float](float)
        for net, chance in round_.distribution.items():
            nets[round(float(net), NET_DIGITS)] += float(chance)
        slack = STANDARD_ERRORS / math.sqrt(round_.simulation.rounds) if round_.simulation else 0.0
        return cls(float(round_.ev), round_.standard_deviation, dict(nets), {}, slack)

    @property
    def largest_net(self) -> float:
        """The most that one round can win or lose."""
        return max(map(abs, self.nets))


@lru_cache(_PLAYS_IN_MEMORY)
def _expected(engine: Engine, shoe: Shoe, policy: frozenset[tuple[DecisionKey, int]] | None) -> Expected:
    rules = engine.replay.rules
    solved = engine.solve(shoe, exact=False, policy=None if policy is None else dict(policy))
    chances, estimate = solved.distribution(_RESPLIT_DEALS)
    nets = {round(float(net), NET_DIGITS): float(chance) for net, chance in chances.items()}
    expected = Expected.of_nets(rules, float(solved.ev), nets, slack=_RESPLIT_SLACK if estimate else 0.0)
    if rules.has_decisions:
        return expected
    # A bet may be on either side, so its net does not say who won.
    sides = dict.fromkeys(rules.conventions.sides, 0.0)
    for paid in solved.settlements:
        sides[rules.conventions.sides[rules.winner(Pay.of(paid.parts), paid.net)]] += float(paid.frequency)
    return replace(expected, sides=sides)


def most_gain_of_indices(shoe: Shoe) -> float:
    """What is allowed for a round being worth more when it is played by a count."""
    return _MOST_GAIN_OF_INDICES * len(shoe.deck) / shoe.size


def ask_for_strategy() -> str:
    """The doubt that is raised by results which perfect play would not give, but some other play could."""
    best = argument("strategy='best'", "--strategy best")
    return (
        "the results are not those of perfect play, and another strategy could give them (give the chart that was "
        f"played as {argument('strategy')}, or {best} if the play is meant to be perfect)"
    )


class AnyPlay:
    """Tests results whose strategy nobody has stated, against bounds that no strategy passes.

    With no `replay`, the results are those of several bets, of which it is known only that perfect play is the best.
    """

    def __init__(self, replay: Replay | None, shoe: Shoe, *, is_fresh: bool) -> None:
        self._replay, self._shoe = replay, shoe
        #: Unless each round has a fresh shoe, play by a count can pass a fresh shoe's bounds by this much.
        self._room = 0.0 if is_fresh else most_gain_of_indices(shoe)

    def unexplained(self, checks: Sequence[Check], mean: Mean | None, shares: Iterable[TestedSum]) -> list[Check]:
        """The failed checks that would fail under every strategy. `mean` and `shares` are the tests behind them."""
        by_name = {share.name: share for share in shares if share.outcome is not None}

        def p_value(check: Check) -> float:
            if mean and check.name == THE_MEAN:
                return self._nearest_mean(mean).p_value
            return self._nearest_share(by_name[check.name]).p_value if check.name in by_name else check.p_value

        return [check for check in checks if check.failed and p_value(check) < check.level]

    def _nearest_mean(self, mean: Mean) -> Mean:
        """The same test, against the mean within the bounds that is nearest to the observed one."""
        worst = -math.inf
        if self._replay and mean.observed < mean.expected:
            rules = self._replay.rules
            losses = -np.array(rules.nets, np.float64)
            worst = -self._replay.largest_mean(self._shoe, losses, max(losses.max(), 0) * rules.most_hands)
        return mean._replace(expected=min(max(mean.observed, worst - self._room), mean.expected + self._room))

    def _nearest_share(self, share: TestedSum) -> TestedSum:
        """The same test, against the chance within the bounds that is nearest to the observed share."""
        chance = share.observed / share.draws
        if replay := self._replay:
            as_this, as_another = _shown_as(replay.rules, share.outcome)
            if share.observed > share.expected:
                chance = min(chance, replay.largest_mean(self._shoe, as_this, after_a_split=1) + self._room)
            else:
                chance = max(chance, 1 - replay.largest_mean(self._shoe, as_another, after_a_split=1) - self._room)
        variance = share.step * share.draws * chance * (1 - chance)
        return share._replace(expected=share.draws * chance, variance=variance)


def _shown_as(rules: BetRules, outcome: object) -> tuple[np.ndarray, np.ndarray]:
    """By settlement: whether a log may show it as this net or winner, and whether it may show it as another."""
    if not isinstance(outcome, str):
        is_net = np.array(rules.nets, np.float64).round(NET_DIGITS) == outcome
        return is_net, ~is_net
    sides = terms_of(rules).results & SIDE_BITS | [1 << side_of(net) for net in rules.nets]
    bit = result_bits(rules)[outcome]
    return sides & bit != 0, sides != bit
