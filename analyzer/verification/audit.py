"""Going through a log's rounds, and coming to a verdict."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines import engine_for
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.replay.kernels.cards import SEQUENCES, Dealt, Remainder, count_cards
from analyzer.engines.shoe.replay.kernels.logged import PEEKED, SOUND, UNLOGGED, Findings
from analyzer.engines.shoe.solved import ShoeSolved
from analyzer.solving.solution import Solution, solve_bet
from analyzer.support.errors import counted
from analyzer.support.numbers import Number
from analyzer.verification import diagnosis, settings
from analyzer.verification.any_play import AnyPlay, ask_for_strategy
from analyzer.verification.coverage import Coverage
from analyzer.verification.cut_card import Shuffling, allowing_for_indices, at_penetration, with_indices
from analyzer.verification.faults import Faults, describe_row
from analyzer.verification.findings import Check, Fault, Power, Verification, verdict_of
from analyzer.verification.independence import REPEATS_SHARE, Independence
from analyzer.verification.index_play import NOT_FOLLOWED, IndexPlay, StatedPlay
from analyzer.verification.logs.notes import describe_layout
from analyzer.verification.logs.rounds import RoundReader
from analyzer.verification.play import Play
from analyzer.verification.replaying import Replayer, Rounds
from analyzer.verification.settings import CUT, FRESH, Expected
from analyzer.verification.statistics import Mean, Results, Takings, TestedSum, card_counts, judge, outcome_counts

_ROWS_SHOWN = 3
#: A larger share of unreadable rows could upset the statistics of the rest.
_FEW_UNREAD = 0.001
#: For the diagnosis: the first rows, and those around each new sort of fault.
_MOST_EVIDENCE, _EVIDENCE_ROWS = 4, 4000
#: Enough to tell how deep they are dealt.
_MANY_SHOES = 100


class Audit:
    def __init__(
        self,
        reader: RoundReader,
        replayer: Replayer,
        first: Rounds,
        *,
        optimal: Evaluation,
        shoe: Shoe,
        shuffling: Shuffling,
        stated: StatedPlay,
    ) -> None:
        """`first` are the log's first rounds, which `check` will get again. `optimal` has every node valued."""
        self.reader, self.replayer, self.first, self.optimal = reader, replayer, first, optimal
        self.book, self.layout, self.shoe, self.stated = replayer.book, replayer.layout, shoe, stated
        self.sheets, chart = reader.table.source.sheets, stated.chart
        self.best_ev, self.has_cards = float(optimal.value(optimal.graph.root)), reader.has_cards
        self.counts_cards = self.has_cards and self.book.sees_whole_round and first.counts is None
        has_shoes, shuffle, self.shuffling = self.layout.has("shoe"), shuffling.how, shuffling
        self.cut_card_note = ""
        if has_shoes and not shuffle:
            shuffle = FRESH if first.new_shoe[first.new_round].all() else CUT
        self.shuffle = shuffle
        self.follows_shoes = has_shoes and self.book.sees_whole_round and self.shuffle == CUT
        self.play, self.faults, self.evidence = Play(self.book, optimal), Faults(replayer), [first]
        self.results, self.takings, self.other_bets = Results(), Takings(), defaultdict[int, Results](Results)
        self.coverage = Coverage(reader.table, replayer)
        self.independence = Independence(self.book, self.layout, shoe, optimal.arithmetic.by_kind, self.follows_shoes)
        self.left, self.peeks_logged = optimal.arithmetic.by_kind.copy(), True
        self.chart, self.index_play = chart, None
        if chart and self.counts_cards and (self.follows_shoes or self.shuffle == FRESH):
            self.index_play = IndexPlay.of(chart, self.book, self.play)
        self.shoes = 0
        self.card_sums = np.zeros((SEQUENCES + 1, len(self.left), 4))

    def check(self, rounds: Rounds) -> None:
        found = self.replayer.examine(rounds, self.play)
        self.coverage.add(rounds, found)
        if self.counts_cards:
            self._count_cards(rounds, found)
        if self.index_play:
            self.index_play.add(rounds, found, rounds.new_shoe if self.follows_shoes else rounds.new_round)
        self.shoes += int((rounds.new_shoe & rounds.new_round).sum())
        if self.faults.add(rounds, found) and len(self.evidence) < _MOST_EVIDENCE:
            around = np.arange(len(rounds.lines)) < _EVIDENCE_ROWS
            self.evidence.append(rounds.take(np.flatnonzero(around | (found.fault != SOUND))[: 2 * _EVIDENCE_ROWS]))
        nets = np.where(found.fault == SOUND, found.net.round(9), np.nan)
        counts = np.ones(len(nets)) if rounds.counts is None else rounds.counts.astype(float)
        for bet in np.unique(rounds.bets[rounds.bets > 0]).tolist():
            if self.replayer.can_check(bet):
                self.other_bets[bet].add_nets(np.where(rounds.bets == bet, nets, np.nan), counts)
            else:
                nets[rounds.bets == bet] = np.nan
        self.takings.add(nets, rounds.stakes, found, counts)
        self.results.add(np.where(rounds.bets == 0, nets, np.nan), found, rounds.new_round, counts, self.best_ev)
        if not self.faults:
            self.independence.add(rounds, found)

    def _count_cards(self, rounds: Rounds, found: Findings) -> None:
        self.peeks_logged &= UNLOGGED not in found.dealt[:, PEEKED]
        dealt = Dealt(
            lists=rounds.lists,
            cards=rounds.rows.cards,
            new_round=rounds.new_round,
            new_shoe=rounds.new_shoe if self.follows_shoes else rounds.new_round,
            house=self.book.house_place,
            peeks_logged=self.peeks_logged,
            peeked=self.book.machine.peeked,
            same_cards=not self.book.has_decisions,
        )
        shoe = Remainder(fresh=self.optimal.arithmetic.by_kind, left=self.left, infinite=self.shoe.infinite)
        count_cards(dealt, found, shoe, self.card_sums)

    def conclude(self, rate: float, tolerance: float, diagnose: bool) -> Verification:
        leftovers, played = self.reader.leftovers, self._played()
        checks, power, mean, shares = self._statistics(played, rate, tolerance)
        faults, doubts = self.faults.by_kind(), list(self.coverage.doubts())
        fits: tuple[str, ...] = ()
        if faults:
            checks, fits = [], diagnosis.fit_faults(self.replayer, self.evidence) if diagnose else ()
        elif any(check.failed for check in checks) and leftovers.unreadable > _FEW_UNREAD * self.results.rows:
            doubts.append("the statistics of the rest do not fit, perhaps for the lack of those")
        else:
            failed = self._failed_however_played(checks, mean, shares)
            faults = settings.statistical_fault(failed, self.independence.messages)
            if not faults and any(check.failed for check in checks):
                doubts.append(ask_for_strategy())
            if diagnose and mean and checks[0].failed and not self.has_cards and self.stated.strategy is None:
                fits = diagnosis.fit_mean(
                    self.book.game, self.shoe, self.book.bet.name, mean, self.optimal.graph.split_method
                )
        enough = not leftovers.unreadable and not doubts and (self.has_cards or power.smallest_error <= tolerance)
        return Verification(
            game=self.book.game,
            shoe=self.shoe,
            verdict=verdict_of(faults, enough),
            rounds=self.results.rows,
            faults=tuple(faults),
            power=power,
            false_alarm_rate=rate,
            checks=tuple(checks),
            reading=(*describe_layout(self.book, self.reader.table, self.layout), *self._assumptions()),
            first_rows=tuple(
                (int(line), describe_row(self.replayer, self.first, row))
                for row, line in enumerate(self.first.lines[:_ROWS_SHOWN])
            ),
            mistakes=self.play.mistakes(self.results.rows) if self.first.counts is None else (),
            strategy_ev=self._strategy_ev(played, faults),
            means=None if self.faults else self.takings.means(),
            fits=fits,
            unreadable=leftovers.unreadable,
            unreadable_lines=tuple(sorted(leftovers.named)),
            replayed=self.has_cards,
            checked=self.coverage.checked(),
            unchecked=tuple(self.coverage.unchecked(self.independence.tests_stakes)),
            doubts=tuple(doubts),
            layout=self.layout,
        )

    def _strategy_ev(self, played: Solution | None, faults: list[Fault]) -> Number | None:
        shows_play = self.has_cards and self.book.has_decisions and not faults and not self.chart
        return played.ev if played and shows_play else None

    def _failed_however_played(self, checks: list[Check], mean: Mean | None, shares: list[TestedSum]) -> list[Check]:
        """A log never fails on a strategy that was only assumed."""
        if self.has_cards or not (self.book.has_decisions and self.stated.is_assumed):
            return checks
        any_play = AnyPlay(self.book, self.shoe, self.optimal.graph.split_method, is_fresh=self.shuffle == FRESH)
        return any_play.unexplained(checks, mean, shares)

    def _played(self) -> Solution | None:
        """The strategy that was played, if it is known."""
        game, bet, splits = self.book.game, self.book.bet.name, self.optimal.graph.split_method
        if not self.has_cards or self.play.perfect:
            chart = None if self.has_cards else self.stated.strategy
            return chart.solution if chart else solve_bet(game, self.shoe, bet=bet, splits=splits)
        strategy = self.play.strategy()
        if strategy is None or self.results.doubt:
            return None
        return Solution(
            engine_for(game, bet, splits).solve(
                self.shoe,
                exact=True,
                policy={key: action for key, action in enumerate(strategy.tolist()) if action >= 0},
            )
        )

    def _statistics(
        self, played: Solution | None, rate: float, tolerance: float
    ) -> tuple[list[Check], Power, Mean | None, list[TestedSum]]:
        expected = Expected.of(
            self.book,
            played
            or Solution(
                ShoeSolved(
                    engine_for(self.book.game, self.book.bet.name, self.optimal.graph.split_method),
                    self.shoe,
                    {},
                    self.optimal,
                )
            ),
        )
        mean_slack, share_slack = settings.cut_card_slack(self.shoe, self.shuffle)
        mean = self._mean(expected, played is not None, mean_slack)
        # The allowance for nets that are in doubt must stay.
        known = None if self.results.doubt else played
        seats, shuffling = self.results.most_seats, self.shuffling._replace(how=self.shuffle)
        if self.chart and self._plays_by_indices():
            played, shuffling = self.chart.solution, self._with_logged_depth(shuffling)
            mean, expected, self.cut_card_note = with_indices(mean, self.chart, shuffling, seats, self.book)
        elif self.chart:
            mean, played = allowing_for_indices(mean, self.shoe), None
        elif self.shuffling.how:
            mean, self.cut_card_note = at_penetration(mean, known, self._with_logged_depth(shuffling), seats)
        outcomes = list(self._other_means(share_slack))
        if played and not self.results.doubt:
            outcomes += self._outcomes(expected, share_slack + expected.slack)
        cards = card_counts(self.card_sums, self.book.table.kinds, 0 if self.follows_shoes else share_slack)
        stakes = self.independence.stake_counts(self.shuffle == FRESH or self.shoe.infinite)
        tested = mean if self.results.settled else None
        families = [outcomes, list(cards) if self.counts_cards else [], stakes]
        checks, level = judge(tested, families, rate * (1 - REPEATS_SHARE))
        if tested and self.stated.is_best and self.results.regret > 0:
            best = tested._replace(expected=tested.expected + self.results.regret / tested.rounds)
            checks.append(Check("the mean, against perfect play,", best.observed, best.expected, best.p_value, level))
        repeats = self.independence.repeat_checks(rate * REPEATS_SHARE, self.sheets)
        return checks + repeats, mean.power(level, tolerance), tested, outcomes

    def _plays_by_indices(self) -> bool:
        """A log without cards is taken at the user's word."""
        return not self.has_cards or (self.index_play is not None and self.index_play.follows_chart)

    def _with_logged_depth(self, shuffling: Shuffling) -> Shuffling:
        if shuffling.penetration is not None or not self.follows_shoes:
            return shuffling
        return shuffling._replace(
            rounds_in_a_shoe=self.results.rounds / self.shoes if self.shoes >= _MANY_SHOES else None
        )

    def _mean(self, expected: Expected, knows_play: bool, slack: float) -> Mean:
        results, seats = self.results, self.results.most_seats
        count = results.settled or results.rows
        # Whatever the strategy, a round is worth perfect play's value less what its choices gave up.
        ev = self.best_ev - results.regret / count if self.has_cards else expected.ev
        observed = results.net / count if results.settled else ev
        variance = expected.deviation**2 * (1 if results.settled else seats) / count
        if seats > 1 or not knows_play:
            variance = max(variance, results.squares / count**2)
        allowance = slack * expected.deviation + results.doubt / count
        grain = seats * max(map(abs, expected.nets)) / count
        return Mean(observed, ev, standard_error=math.sqrt(variance), rounds=count, allowance=allowance, grain=grain)

    def _outcomes(self, expected: Expected, slack: float) -> Iterator[TestedSum]:
        results, seats = self.results, self.results.most_seats
        if results.settled:
            chances = {net: chance for net, chance in expected.nets.items() if chance > 1e-3}
            yield from outcome_counts(results.nets, chances, "nets of {:+g}", seats, slack)
        # Where some winners are unknown, or splits are not told apart, the shares of the rest say nothing.
        if results.settled < results.winners.total() == results.rows and not self.coverage.has_splits_apart:
            winners = {self.book.conventions.sides[side]: count for side, count in results.winners.items()}
            yield from outcome_counts(winners, expected.sides, "{}", seats, slack)

    def _other_means(self, slack: float) -> Iterator[TestedSum]:
        for bet, results in sorted(self.other_bets.items()):
            book, count, seats = self.replayer.book_of(bet), results.settled, self.results.most_seats
            expected = Expected.of(
                book,
                solve_bet(book.game, self.shoe, bet=book.bet.name, exact=False, splits=self.optimal.graph.split_method),
            )
            variance, step = seats * count * expected.deviation**2, seats * max(map(abs, expected.nets))
            yield TestedSum(
                f"the mean of the bet {book.bet.name}",
                observed=results.net,
                expected=count * expected.ev,
                variance=variance,
                draws=count,
                slack=slack,
                step=step,
            )

    def _assumptions(self) -> Iterator[str]:
        leftovers, results = self.reader.leftovers, self.results
        if leftovers.titles:
            lines = counted(leftovers.titles, "line")
            yield f"Titles and summaries, not rounds: {lines}, from {self.sheets.place(leftovers.first_title)}."
        if results.most_seats > 1:
            yield f"Up to {results.most_seats} seats share the dealer, in {counted(results.rounds, 'deal')}."
        if self.shuffle == FRESH or self.shoe.infinite:
            yield "Assumed: a fresh shoe each round."
        elif self.follows_shoes:
            yield "Assumed: each numbered shoe is dealt to a cut card. Its cards are followed as they leave."
        else:
            way_out = "" if self.shuffle else f" (else {settings.shuffle_argument(FRESH)})"
            yield f"Assumed: shoes may be dealt to a cut card, which is allowed for{way_out}."
        if self.cut_card_note:
            yield self.cut_card_note
        if self.chart and self.has_cards:
            yield self.index_play.note(self.sheets) if self.index_play else NOT_FOLLOWED
        if not self.has_cards and self.book.has_decisions:
            yield self.stated.note
