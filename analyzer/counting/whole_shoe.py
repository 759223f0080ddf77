"""What counting wins over whole shoes: the best ramp, and the ratings of the tags."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import correlation
from analyzer.charts.chart import Chart
from analyzer.counting import rating
from analyzer.counting.rating import Suggestion
from analyzer.rules.game import Game
from analyzer.simulation.by_count import HowDealt, counters_table, dealt_bet, rounds_by_count
from analyzer.simulation.winnings import ByTrueCount, Winnings
from analyzer.solving.question import Question
from analyzer.solving.solution import Solution, Solutions
from analyzer.strategies.ramp import Ramp
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import StudyError, argument
from analyzer.support.results import Displayed

#: The rarest counts at either end, up to this share of the rounds, are bet as one.
_RARE = 1e-4
_BANKROLLS_TRIED = 5_000


class ShoeBet(NamedTuple):
    """One bet's figures over whole shoes."""

    solution: Solution
    by_true_count: ByTrueCount
    #: A bet of 1 at the counts at which it has an edge, and of 0 at the others; and what that wins.
    when_ahead: Ramp
    winnings: Winnings
    #: The betting correlation: that of the tags with the bet's effects of removal.
    correlation: float | None
    suggestion: Suggestion | None


@dataclass(frozen=True)
class WholeShoe(Displayed):
    """Made by `count`: what a count wins over whole shoes. Its figures are estimates."""

    game: Game
    shoe: Shoe
    counting: Counting
    penetration: Fraction
    #: The players at the table. The figures are for the first of them.
    seats: int
    bets: Mapping[str, ShoeBet]
    left_out: Mapping[str, str]
    dealing: HowDealt
    #: The ramp, `winnings` and `bankroll` are those of the first of `bets`.
    ramp: Ramp
    #: The least and the most bet, if the ramp is the best one between them.
    spread: tuple[Fraction, Fraction] | None
    winnings: Winnings
    ruin: float
    playing_efficiency: float | None
    insurance_correlation: float | None
    level: int | None
    chart: Chart | None

    @property
    def bankroll(self) -> float | None:
        """The bankroll that play without end loses with the chance `ruin`. None without an edge."""
        return self.winnings.bankroll(self.ruin)

    @property
    def betting_correlation(self) -> float | None:
        return next(iter(self.bets.values())).correlation


def whole_shoe(
    question: Question, counting: Counting, spread: tuple[Fraction, Fraction] | None, ruin: float, level: int | None
) -> WholeShoe:
    """The question's bets over whole shoes.

    The first bet follows the question's ramp, or the best within a `spread`. With a `level`, tags are suggested.
    """
    game, shoe, solutions = question.game, question.shoe, made_before_the_deal(question.solutions())
    first = next(iter(solutions.bets.values()))
    is_main = first.bet == game.bet().name
    table, ramp = counters_table(question), question.ramp or Ramp()
    assert table.penetration
    effects = {name: rating.effects_of_removal(game, shoe, name, question.splits) for name in solutions.bets}
    strategy = question.strategy_for(dealt_bet(question).bet)
    chart = None if strategy is None else Chart.of(strategy)
    by_count, dealing = rounds_by_count(question, solutions.bets)
    bets = {}
    for name, rounds in by_count.items():
        when_ahead = _only_with_an_edge(rounds)
        bets[name] = ShoeBet(
            solution=solutions.bets[name],
            by_true_count=rounds,
            when_ahead=when_ahead,
            winnings=rounds.winnings(when_ahead),
            correlation=correlation(counting.tags, effects[name], game.bet(name).partition, shoe),
            suggestion=rating.suggest_tags(effects[name], game.bet(name).partition, shoe, level) if level else None,
        )
    if spread:
        ramp = _best_ramp(by_count[first.bet], *spread)
    return WholeShoe(
        game,
        shoe,
        counting,
        table.penetration,
        seats=table.boxes,
        bets=bets,
        left_out=solutions.left_out,
        dealing=dealing,
        ramp=ramp,
        spread=spread,
        winnings=by_count[first.bet].winnings(ramp),
        ruin=ruin,
        playing_efficiency=rating.playing_efficiency(game, shoe, counting.tags) if is_main else None,
        insurance_correlation=rating.insurance_correlation(game, shoe, counting.tags) if is_main else None,
        level=level,
        chart=chart,
    )


def made_before_the_deal(solutions: Solutions) -> Solutions:
    """Leave out the bets, such as insurance, that are made during a round. It is refused if no other remains."""
    kept = Solutions({}, dict(solutions.left_out))
    for name, solution in solutions.bets.items():
        if solution.game.bet(name).given:
            kept.left_out[name] = (
                f"{solution.title} is made during a round, so it has no figures by the count before the deal. "
                f"A chart with {argument('tags')} gives its index, and {argument('left')} its value at one depth."
            )
        else:
            kept.bets[name] = solution
    if not kept.bets:
        raise StudyError(" ".join(kept.left_out.values()))
    return kept


def _best_ramp(rounds: ByTrueCount, least: Fraction, most: Fraction) -> Ramp:
    """The ramp with the highest SCORE, of whole bets and the spread's ends. If none wins, the one that loses least.

    For some bankroll the best bets are the Kelly bets, edge over mean square, kept within the spread. So the Kelly bets
    of many bankrolls are tried, from one at which all are the least to one at which all with an edge are the most.
    """
    counts, (_, nets, squares) = _without_rare_counts(rounds)
    bets = np.where(nets > 0, float(most), float(least))
    if nets @ bets > 0:
        kelly = np.where(nets > 0, nets / np.where(nets > 0, squares, 1), 0)
        smallest, largest = (float(least) or min(float(most), 1)) / 2, 2 * float(most)
        bankrolls = np.geomspace(smallest / kelly.max(), largest / kelly[kelly > 0].min(), _BANKROLLS_TRIED)
        trials = _nearest_bets(np.outer(bankrolls, kelly), float(least), float(most))
        wins, mean_squares = trials @ nets, np.maximum(trials**2 @ squares, 1e-300)  # A trial may bet nothing at all.
        bets = trials[(wins / np.sqrt(mean_squares)).argmax()]
    exactly = {float(least): least, float(most): most}
    return _as_ramp(counts, [exactly.get(bet, Fraction(bet)) for bet in bets.tolist()])


def _only_with_an_edge(rounds: ByTrueCount) -> Ramp:
    """A bet of 1 at the counts that have an edge, and of 0 at the others."""
    counts, (_, nets, _) = _without_rare_counts(rounds)
    return _as_ramp(counts, [Fraction(1 if net > 0 else 0) for net in nets])


def _nearest_bets(wanted: Floats, least: float, most: float) -> Floats:
    """Round each bet to the nearest that is allowed: a whole number within the spread, or one of its ends."""
    wanted = wanted.clip(least, most)
    below, above = np.floor(wanted).clip(least, most), np.ceil(wanted).clip(least, most)
    return np.where(wanted - below < above - wanted, below, above)


def _without_rare_counts(rounds: ByTrueCount) -> tuple[Integers, Floats]:
    """The counts, and by count the sums of rounds, nets and squares. Rare counts join the nearest common one."""
    shares = rounds.frequencies
    usual = np.flatnonzero((shares.cumsum() >= _RARE) & (shares[::-1].cumsum()[::-1] >= _RARE))
    starts = np.append(0, usual[1:])
    return rounds.counts[starts], np.add.reduceat(rounds.sums.sum(axis=1), starts, axis=1)


def _as_ramp(counts: Integers, bets: list[Fraction]) -> Ramp:
    """From a bet for each count, lowest first."""
    steps = zip(counts[1:].tolist(), bets[1:], bets, strict=False)
    return Ramp(bets[0], tuple((count, bet) for count, bet, before in steps if bet != before))
