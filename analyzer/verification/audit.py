"""Going through one bet's log, a batch at a time, and coming to a verdict."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analyzer.engines.kernels.logged import SOUND, Replayed
from analyzer.engines.replay import LoggedPlay
from analyzer.solving.solution import Solution, solved_of
from analyzer.support.errors import counted
from analyzer.verification import diagnosis
from analyzer.verification.coverage import Coverage
from analyzer.verification.cut_card import allowing_for_indices, at_penetration, cut_card_slack, under_indices
from analyzer.verification.decisions import (
    COUNT_NOT_FOLLOWED,
    IndexPlay,
    faults_of_departures,
    faults_of_play,
    poor_plays,
)
from analyzer.verification.expected import AnyPlay, Expected, ask_for_strategy
from analyzer.verification.faults import Faults, describe_row
from analyzer.verification.findings import Check, Power, Verification, verdict_of
from analyzer.verification.independence import REPEATS_SHARE, Independence
from analyzer.verification.logs.describing import describe_layout
from analyzer.verification.logs.rounds import RoundReader
from analyzer.verification.logs.values import NET_DIGITS
from analyzer.verification.replaying import Rounds
from analyzer.verification.settings import CUT, FRESH, Settings, Shuffling, shuffle_argument
from analyzer.verification.statistics import Mean, TestedSum, judge, outcome_counts, statistical_faults
from analyzer.verification.tallies import CardTally, MoneyTally, ResultTally

_ROWS_SHOWN = 3
#: A larger share of unreadable rows could upset the statistics of the rest.
_FEW_UNREAD = 0.001
#: The diagnosis replays at most so many batches: the first, and each with a new sort of fault. Of those it keeps so
#: many rows from the start, and as many again that have a fault.
_MOST_EVIDENCE, _EVIDENCE_ROWS = 4, 4000
#: The depth of the deal is estimated only from at least so many shoes.
_MANY_SHOES = 100
#: A rarer net gets no test of its own, which would take a share of the false-alarm rate and show little.
_RARE_NET = 1e-3


class _Statistics(NamedTuple):
    checks: list[Check]
    power: Power
    #: The tests behind the checks of the mean and of the outcomes. There is no mean if no net is known.
    mean: Mean | None
    outcomes: list[TestedSum]
    #: What the cut card or the count was taken to do, or nothing.
    note: str


class Audit:
    """Give `check` every batch of rounds in order, and then call `conclude`."""

    def __init__(self, settings: Settings, reader: RoundReader, first: Rounds, play: LoggedPlay) -> None:
        """`first` are the log's first rounds, which `check` will get again. `play` has recorded nothing yet."""
        self.settings, self.reader, self.first, self.play = settings, reader, first, play
        self.replayer, self.rules, self.layout = reader.replayer, reader.rules, reader.layout
        self.shoe, self.stated = settings.question.shoe, settings.stated_play(self.rules.bet.name)
        self.sheets, self.has_cards, self.best_ev = reader.table.source.sheets, reader.has_cards, float(play.optimal.ev)

        #: FRESH or CUT, as the user or the log's shoe numbers say; or None.
        self.shuffle = settings.shuffling.how
        if self.layout.has("shoe") and not self.shuffle:
            self.shuffle = FRESH if first.new_shoe[first.new_round].all() else CUT
        #: Whether it is known which cards have left the shoe in earlier rounds.
        self.follows_shoes = self.layout.has("shoe") and self.rules.sees_whole_round and self.shuffle == CUT
        shows_every_card = self.has_cards and self.rules.sees_whole_round and first.counts is None
        self.cards = CardTally(self.rules, self.shoe) if shows_every_card else None
        self.index_play, chart = None, self.stated.chart_with_indices
        if chart and shows_every_card and (self.follows_shoes or self.shuffle == FRESH):
            self.index_play = IndexPlay.of(chart, self.rules, play)

        if self.stated.chart and self.has_cards and self.rules.is_always_fresh:
            play.hold_to(self.stated.chart.solved)

        self.faults, self.evidence = Faults(self.replayer), [first]
        self.coverage = Coverage(reader.table, self.replayer)
        self.independence = Independence(self.rules, self.layout, self.shoe, self.follows_shoes)
        self.results, self.money, self.shoes = ResultTally(), MoneyTally(), 0
        self.other_bets = defaultdict[int, ResultTally](ResultTally)

    def check(self, rounds: Rounds) -> None:
        found, replay = self.replayer.examine(rounds, self.play), self.replayer.engine.replay
        self.coverage.add(rounds, found)
        new_shoe = rounds.new_shoe if self.follows_shoes else rounds.new_round
        if self.cards:
            self.cards.add(rounds.as_dealt(replay, mixes=True), found, new_shoe)
        if self.index_play:
            self.index_play.add(rounds, found, new_shoe)
        self.shoes += int((rounds.new_shoe & rounds.new_round).sum())
        if self.faults.add(rounds, found) and len(self.evidence) < _MOST_EVIDENCE:
            is_early = np.arange(len(rounds.lines)) < _EVIDENCE_ROWS
            self.evidence.append(rounds.take(np.flatnonzero(is_early | (found.fault != SOUND))[: 2 * _EVIDENCE_ROWS]))
        self._add_results(rounds, found)
        if not self.faults:
            self.independence.add(rounds.as_dealt(replay) if self.has_cards else rounds, found)

    def _add_results(self, rounds: Rounds, found: Replayed) -> None:
        nets = np.where(found.fault == SOUND, found.net.round(NET_DIGITS), np.nan)
        counts = np.ones(len(nets)) if rounds.counts is None else rounds.counts.astype(float)
        for bet in rounds.other_bets:
            if self.replayer.can_check(bet):
                self.other_bets[bet].add_nets(np.where(rounds.bets == bet, nets, np.nan), counts)
            else:
                nets[rounds.bets == bet] = np.nan
        self.money.add(nets, rounds.stakes, found, counts)
        self.results.add(np.where(rounds.bets == 0, nets, np.nan), found, rounds.new_round, counts, self.best_ev)

    def conclude(self, rate: float, diagnose: bool) -> Verification:
        """`rate` is this bet's share of the false-alarm rate."""
        leftovers, played = self.reader.leftovers, self._played()
        statistics = self._statistics(played, rate)
        checks, faults, doubts = statistics.checks, self.faults.by_kind(), list(self.coverage.doubts())
        any_failed = any(check.failed for check in checks)
        fits: tuple[str, ...] = ()
        if faults:
            checks, fits = [], diagnosis.fit_faults(self.replayer, self.evidence) if diagnose else ()
        elif any_failed and leftovers.unreadable > _FEW_UNREAD * self.results.rows:
            doubts.append("the statistics of the rest do not fit, perhaps for the lack of those")
        else:
            faults = statistical_faults(self._failed_however_played(statistics), self.independence.messages)
            if any_failed and not faults:
                doubts.append(ask_for_strategy())
            if diagnose and (mean := statistics.mean) and checks[0].failed and self.stated.chart is None:
                if not self.has_cards:
                    fits = diagnosis.fit_mean(self.replayer.engine, self.shoe, mean)
                elif mean._replace(expected=self.best_ev).p_value < rate and mean.observed > self.best_ev:
                    fits = diagnosis.fit_gain(self.replayer, self.first, self.shoe, mean)
        mistakes = poor_plays(self.play, self.rules, self.results.rows) if self.first.counts is None else ()
        if self.stated.is_best and self.rules.is_always_fresh:  # No count of earlier rounds can excuse a choice.
            faults = [*faults, *faults_of_play(mistakes, self.results.rows)]
        faults = [*faults, *faults_of_departures(self.play)]
        is_sharp_enough = self.has_cards or statistics.power.smallest_error <= self.settings.tolerance
        shows_play = self.has_cards and self.rules.has_decisions and not faults and not self.stated.chart_with_indices
        return Verification(
            game=self.rules.game,
            shoe=self.shoe,
            verdict=verdict_of(faults, is_sharp_enough and not leftovers.unreadable and not doubts),
            rounds=self.results.rows,
            faults=tuple(faults),
            power=statistics.power,
            false_alarm_rate=rate,
            checks=tuple(checks),
            reading=(*describe_layout(self.rules, self.reader.table, self.layout), *self._assumptions(statistics.note)),
            first_rows=tuple(
                (int(line), describe_row(self.replayer, self.first, row))
                for row, line in enumerate(self.first.lines[:_ROWS_SHOWN])
            ),
            mistakes=mistakes,
            strategy_ev=played.ev if played and shows_play else None,
            means=None if self.faults else self.money.means(),
            fits=fits,
            unreadable=leftovers.unreadable,
            unreadable_lines=tuple(sorted(leftovers.named)),
            replayed=self.has_cards,
            checked=self.coverage.checked(),
            unchecked=tuple(self.coverage.unchecked(self.independence.tests_stakes)),
            doubts=tuple(doubts),
            layout=self.layout,
        )

    def _failed_however_played(self, statistics: _Statistics) -> list[Check]:
        """The checks that count against the log. It never fails on a strategy that was only assumed."""
        if self.has_cards or not (self.rules.has_decisions and self.stated.is_assumed):
            return statistics.checks
        any_play = AnyPlay(self.replayer.engine.replay, self.shoe, is_fresh=self.shuffle == FRESH)
        return any_play.unexplained(statistics.checks, statistics.mean, statistics.outcomes)

    def _played(self) -> Solution | None:
        """The strategy that the cards show, or None if they show no one strategy. Without cards, the stated one."""
        engine = self.replayer.engine
        if not self.has_cards and self.stated.chart:
            return self.stated.chart.solution
        if not self.has_cards or self.play.is_perfect:
            return Solution(engine.solve(self.shoe, exact=True))
        policy = self.play.policy()
        if policy is None or self.results.doubt:
            return None
        return Solution(engine.solve(self.shoe, exact=True, policy=policy))

    def _statistics(self, played: Solution | None, rate: float) -> _Statistics:
        """Test the mean, the outcomes, the cards, the stakes and the repeats."""
        expected = Expected.of(solved_of(played) if played else self.play.optimal)
        mean_slack, share_slack = cut_card_slack(self.shoe, self.shuffle)
        mean, note = self._mean(expected, played is not None, mean_slack), ""
        seats, chart, knows_shares = self.results.most_seats, self.stated.chart_with_indices, played is not None
        if chart and self._plays_by_indices():
            mean, expected, note = under_indices(mean, chart, self._shuffling(), seats, self.rules)
            knows_shares = True
        elif chart:
            mean, knows_shares = allowing_for_indices(mean, self.shoe), False
        elif self.settings.shuffling.how:
            known = None if self.results.doubt else played  # The allowance for nets that are in doubt must stay.
            mean, note = at_penetration(mean, known, self._shuffling(), seats, self.rules)

        outcomes = list(self._means_of_other_bets(share_slack))
        if knows_shares and not self.results.doubt:
            outcomes += self._outcomes(expected, share_slack + expected.slack)
        cards = list(self.cards.tests(0 if self.follows_shoes else share_slack)) if self.cards else []
        stakes = self.independence.stake_tests(self.shuffle == FRESH or self.shoe.infinite)
        tested = mean if self.results.settled else None
        checks, level = judge(tested, [outcomes, cards, stakes], rate * (1 - REPEATS_SHARE))
        if tested and self.stated.is_best and self.results.regret > 0 and not self.rules.is_always_fresh:
            best = tested._replace(expected=tested.expected + self.results.regret / tested.rounds)
            checks.append(Check("the mean, against perfect play,", best.observed, best.expected, best.p_value, level))
        checks += self.independence.repeat_checks(rate * REPEATS_SHARE, self.sheets)
        return _Statistics(checks, mean.power(level, self.settings.tolerance), tested, outcomes, note)

    def _plays_by_indices(self) -> bool:
        """Whether the log follows the stated chart's indices. One without cards is taken at the user's word."""
        return not self.has_cards or (self.index_play is not None and self.index_play.follows_chart)

    def _shuffling(self) -> Shuffling:
        """What the user says of the shuffle, with what the log adds to that."""
        shuffling = self.settings.shuffling._replace(how=self.shuffle)
        if shuffling.penetration is None and self.follows_shoes and self.shoes >= _MANY_SHOES:
            return shuffling._replace(rounds_in_a_shoe=self.results.rounds / self.shoes)
        return shuffling

    def _mean(self, expected: Expected, knows_play: bool, slack: float) -> Mean:
        """The test of the mean net, before any known effect of a cut card or a count."""
        results, seats = self.results, self.results.most_seats
        count = results.settled or results.rows
        # Whatever the strategy, a round is worth perfect play's value less what its choices gave up.
        ev = self.best_ev - results.regret / count if self.has_cards else expected.ev
        observed = results.net / count if results.settled else ev
        variance = expected.deviation**2 * (1 if results.settled else seats) / count
        if seats > 1 or not knows_play:  # Only the log itself can show how much such rounds vary.
            variance = max(variance, results.squares / count**2)
        allowance = slack * expected.deviation + results.doubt / count
        step = seats * expected.largest_net / count
        return Mean(observed, ev, standard_error=math.sqrt(variance), rounds=count, allowance=allowance, step=step)

    def _outcomes(self, expected: Expected, slack: float) -> Iterator[TestedSum]:
        """The tests of how often each net came; and each winner, where not every net is known."""
        results, seats = self.results, self.results.most_seats
        if results.settled:
            chances = {net: chance for net, chance in expected.nets.items() if chance > _RARE_NET}
            yield from outcome_counts(results.nets, chances, "nets of {:+g}", seats, slack)
        # Where some winners are unknown, or a split's hands have rows of their own, the rest's shares say nothing.
        knows_every_winner = results.winners.total() == results.rows and not self.coverage.has_splits_apart
        if results.settled < results.rows and knows_every_winner:
            winners = {self.rules.conventions.sides[side]: count for side, count in results.winners.items()}
            yield from outcome_counts(winners, expected.sides, "{}", seats, slack)

    def _means_of_other_bets(self, slack: float) -> Iterator[TestedSum]:
        """A test for each of the game's other bets that some rows made."""
        for bet, results in sorted(self.other_bets.items()):
            engine, count, seats = self.replayer.engine_of(bet), results.settled, self.results.most_seats
            expected = Expected.of(engine.solve(self.shoe, exact=False))
            yield TestedSum(
                f"the mean of the bet {engine.bet.name}",
                observed=results.net,
                expected=count * expected.ev,
                variance=seats * count * expected.deviation**2,
                draws=count,
                slack=slack,
                step=seats * expected.largest_net,
            )

    def _assumptions(self, cut_card_note: str) -> Iterator[str]:
        """Sentences on what was passed over, and on what was assumed of the shuffle and the play."""
        leftovers, results = self.reader.leftovers, self.results
        if leftovers.titles:
            lines = counted(leftovers.titles, "line")
            yield f"Titles and summaries, not rounds: {lines}, from {self.sheets.place(leftovers.first_title)}."
        if results.most_seats > 1:
            sharing = "lines share a hold" if self.rules.has_draw else "seats share the dealer"
            yield f"Up to {results.most_seats} {sharing}, in {counted(results.rounds, 'deal')}."
        if self.rules.is_always_fresh:
            yield "The rules shuffle before every round."
        elif self.shuffle == FRESH or self.shoe.infinite:
            yield "Assumed: a fresh shoe each round."
        elif self.follows_shoes:
            yield "Assumed: each numbered shoe is dealt to a cut card. Its cards are followed as they leave."
        else:
            way_out = "" if self.shuffle else f" (else {shuffle_argument(FRESH)})"
            yield f"Assumed: shoes may be dealt to a cut card, which is allowed for{way_out}."
        if cut_card_note:
            yield cut_card_note
        if self.stated.chart_with_indices and self.has_cards:
            yield self.index_play.note(self.sheets) if self.index_play else COUNT_NOT_FOLLOWED
        if not self.has_cards and self.rules.has_decisions:
            yield self.stated.note
