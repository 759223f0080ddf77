"""What `verify` is told, checked; and the exact figures that a log is held against."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from analyzer.cards.deck import Deck
from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.dealing.transition_table import Rulebook
from analyzer.rounds.round import Round
from analyzer.rules.conventions import side_of
from analyzer.solving.solution import Solution, evaluation_of, solved_of
from analyzer.support.errors import LogError, argument, suggestion
from analyzer.support.numbers import parse_fraction
from analyzer.verification.findings import STATISTICS, Check, Fault, by_kind
from analyzer.verification.statistics import CUT_CARD_MEAN, CUT_CARD_SHARE

FRESH, CUT = "fresh", "cut"
#: Enough for the chances to win, push and lose after a resplit to be good to 1e-4.
_RESPLIT_DEALS = 100_000
_RESPLIT_SLACK = 5e-4
#: What a round's simulated chances are allowed.
_STANDARD_ERRORS = 4


def share(name: str, value: object, example: str) -> float:
    number = parse_fraction(value)
    if number is None or not 1e-12 <= number < 1:
        raise LogError(f"The {name} cannot be '{value}'. Give a share between 0 and 1, like {example}.")
    return float(number)


def read_shuffle(shuffle: str | None) -> str | None:
    if shuffle is not None and shuffle.lower() not in (FRESH, CUT):
        raise LogError(f"The shuffle cannot be {shuffle!r}. {suggestion(shuffle, (FRESH, CUT))}")
    return shuffle and shuffle.lower()


def shuffle_argument(shuffle: str) -> str:
    return argument(f"shuffle={shuffle!r}", f"--shuffle {shuffle}")


def cut_card_slack(shoe: Shoe, shuffle: str | None) -> tuple[float, float]:
    """For a mean and for a share, in standard deviations of one draw."""
    decks = math.inf if shuffle == FRESH else shoe.size / len(Deck.STANDARD)
    return CUT_CARD_MEAN / decks, CUT_CARD_SHARE / decks


@dataclass(frozen=True)
class Expected:
    ev: float
    deviation: float
    nets: dict[float, float]
    sides: dict[str, float]
    #: The error of a simulated distribution, in standard deviations of one draw.
    slack: float

    @classmethod
    def of(cls, book: Rulebook, solution: Solution) -> "Expected":
        solution = solution.in_floats()
        chances, simulation = solved_of(solution).distribution(_RESPLIT_DEALS)
        nets = {round(float(net), 9): float(chance) for net, chance in chances.items()}
        expected = cls.of_nets(book, float(solution.ev), nets, slack=_RESPLIT_SLACK if simulation else 0.0)
        if book.has_decisions:
            return expected
        evaluation, sides = evaluation_of(solution), dict.fromkeys(book.conventions.sides, 0.0)
        for winner, hands in zip(book.machine.winners, evaluation.settlements(evaluation.graph.root), strict=True):
            sides[book.conventions.sides[winner]] += float(hands)
        return replace(expected, sides=sides)

    @classmethod
    def of_nets(cls, book: Rulebook, ev: float, nets: dict[float, float], slack: float) -> "Expected":
        """The net's sign is taken to say who won."""
        sides = dict.fromkeys(book.conventions.sides, 0.0)
        for net, chance in nets.items():
            sides[book.conventions.sides[side_of(net)]] += chance
        return cls(ev, math.sqrt(sum((net - ev) ** 2 * chance for net, chance in nets.items())), nets, sides, slack)

    @classmethod
    def of_round(cls, round_: Round) -> "Expected":
        """In money. Such a round has no one winner."""
        nets = defaultdict[float, float](float)
        for net, chance in round_.distribution.items():
            nets[round(float(net), 9)] += float(chance)
        slack = _STANDARD_ERRORS / math.sqrt(round_.simulation.rounds) if round_.simulation else 0.0
        return cls(float(round_.ev), round_.standard_deviation, dict(nets), {}, slack)


def statistical_fault(checks: list[Check], causes: Mapping[str, str] | None = None) -> list[Fault]:
    """`causes` has words for the checks that point at a cause. Those come first, since they upset the others too."""
    causes = causes or {}

    def fault(check: Check) -> Fault:
        chance = f"p = {check.p_value:.1g}" if check.p_value > 1e-300 else "p < 1e-300"
        name = f"{check.name[:1].upper()}{check.name[1:]}"
        text = causes.get(check.name, f"{name} is {check.observed:.4%}, and should be {check.expected:.4%}")
        return Fault(STATISTICS, 1, None, f"{text} ({chance}).")

    ranked = sorted(checks, key=lambda check: (check.name not in causes, check.p_value))
    by_cause = {causes.get(check.name, check.name): check for check in reversed(ranked) if check.failed}
    return by_kind([fault(check) for check in ranked if check in by_cause.values()])
