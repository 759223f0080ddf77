"""Each bet's rounds by the count at which they begin, over whole shoes.

Shoes are dealt only to find how often a round begins at each depth and running count. It then counts at the value that
is calculated for those, so that its luck stays out. A round that begins with too few cards to have such a value counts
by its result instead, and then more are dealt.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.engines.counts import EveryDepth
from analyzer.engines.dealing import Conditions
from analyzer.simulation.count_frequencies import RoundStarts, index_policies
from analyzer.simulation.money import Payouts
from analyzer.simulation.winnings import BLOCKS, ByTrueCount, Tally
from analyzer.solving.question import Question
from analyzer.solving.solution import Solution, solved_of
from analyzer.support.arrays import Floats
from analyzer.support.errors import StudyError, argument

_USUAL_PENETRATION = Fraction(3, 4)
#: How many rounds are dealt: if none counts by its result, and if all do.
_ROUNDS_FOR_FREQUENCIES, _ROUNDS_FOR_RESULTS = 4_000_000, 128_000_000
#: Calculated values leave out the lines of play that need more cards than are left. They may be worth this much.
_MOST_LEFT_OUT = 1e-6
#: A running count that is rarer than this at its depth is left to the shoes that happen to meet it.
_LIKELY = 1e-8


class HowDealt(NamedTuple):
    """How many rounds were dealt to find the figures, and how they were used."""

    rounds: int
    rounds_in_a_shoe: float
    #: The share of the rounds of the bet that was dealt which count by their results, and not by calculated values.
    share_by_results: float
    #: Whether that bet's variance is that of its rounds' results.
    variance_by_results: bool

    @property
    def by_results(self) -> bool:
        return self.share_by_results > 0


class _Calculated(NamedTuple):
    """A bet's values, which hold for a round that begins with the `fewest` cards or more."""

    values: EveryDepth
    fewest: int


def counters_table(question: Question) -> Conditions:
    """The table of a question with a count. The counter has the first box."""
    leads = question.strategy_for(dealt_bet(question).bet)
    seats = len(question.staked.boxes) if question.staked else 1
    return Conditions(seats, question.penetration or _USUAL_PENETRATION, question.counting, index_policies(leads))


def dealt_bet(question: Question) -> Solution:
    """The bet whose rounds use up the shoe: the leading one, unless that is a side bet and takes only some cards."""
    is_side_bet = question.engine().dealing.rules.is_side_bet
    return question.solution(question.game.bet().name if is_side_bet else None)


def rounds_to_deal(table: Conditions, share_by_results: float = 0) -> int:
    """A whole number for each block. A fuller table gets fewer rounds, of about as many cards in all."""
    at_one_box = max(_ROUNDS_FOR_FREQUENCIES, int(_ROUNDS_FOR_RESULTS * share_by_results))
    return 2 * at_one_box // (table.boxes + 1) // BLOCKS * BLOCKS


def rounds_by_count(question: Question, bets: Mapping[str, Solution]) -> tuple[dict[str, ByTrueCount], HowDealt]:
    """For each of these bets, at the question's table."""
    dealt, table = dealt_bet(question), counters_table(question)
    assert table.penetration
    size = int(dealt.shoe.size)
    last = int(size * (1 - table.penetration)) + 1  # The fewest cards that a round begins with.
    calculated = {name: _calculated(each, table, last, is_dealt=name == dealt.bet) for name, each in bets.items()}
    fewest = max(last, *(each.fewest for each in calculated.values()))
    rounds = rounds_to_deal(table, (fewest - last) / (size + 1 - last))
    likely = next(iter(calculated.values())).values.likely_states(fewest, _LIKELY)
    starts = RoundStarts(dealt, table, likely, rounds, question.jobs)
    by_count = {name: _by_count(each, calculated[name], starts, table, question.jobs) for name, each in bets.items()}
    shoes, by_results = (starts.total.rounds[each].sum() for each in (starts.left == size, starts.left < fewest))
    has_dealt_variance = dealt.bet in calculated and fewest <= size and calculated[dealt.bet].values.has_splits
    return by_count, HowDealt(rounds, rounds / float(shoes), float(by_results) / rounds, has_dealt_variance)


def _calculated(solution: Solution, table: Conditions, last: int, *, is_dealt: bool) -> _Calculated:
    """Only the bet that is dealt has results to go by instead, so any other that would need them is refused."""
    assert table.counting
    solved = solved_of(solution)
    values = solved.engine.count_values.at_every_depth(solved, table.counting, table.indices if is_dealt else {})
    fewest = values.fewest_cards(_MOST_LEFT_OUT)
    if not is_dealt and solution.splits:
        raise StudyError(f"{solution.title} has splits of its own. Ask for it alone, with {argument('bet')}.")
    if not is_dealt and fewest > last:
        raise StudyError(
            f"With {last:,} cards left, {solution.title} can too often run out. Give a lower {argument('penetration')}."
        )
    return _Calculated(values, fewest)


def _by_count(
    solution: Solution, calculated: _Calculated, starts: RoundStarts, table: Conditions, jobs: int
) -> ByTrueCount:
    """Add up the rounds by their rounded count, with calculated values in place of results where there are any."""
    assert table.counting
    counts = table.counting.rounded(starts.running_counts, starts.left)
    places = counts - counts.min()
    dealt_at_count = np.bincount(places, starts.total.rounds)[places]
    # A count at which no round at all was dealt is too rare to matter.
    kept, has_value = dealt_at_count > 0, starts.left >= calculated.fewest
    valued = np.flatnonzero(kept & has_value)
    means: Floats = np.zeros(len(counts))
    mean_squares = np.bincount(places, starts.total.squares)[places] / np.maximum(dealt_at_count, 1)
    has_square = np.zeros(len(counts), np.bool_)
    if len(valued):
        states = starts.running_counts[valued], starts.left[valued]
        means[valued] = calculated.values.means(*states, jobs)
        if not calculated.values.has_splits:
            mean_squares[valued], has_square = calculated.values.mean_squares(*states, jobs), has_value
    tally = Tally()
    for block, (rounds, dealt) in enumerate(starts.blocks()):
        nets = np.where(has_value, rounds * means, dealt.nets)
        squares = rounds * mean_squares + np.where(has_square, 0, dealt.squares - dealt.rounds * mean_squares)
        tally.add(block, counts[kept], nets[kept], squares[kept], rounds[kept])
    powers_dealt = [power for power, is_known in ((1, has_value), (2, has_square)) if not is_known.all()]
    return tally.by_true_count(dict.fromkeys(powers_dealt, Payouts.of([(solution, 1)])))
