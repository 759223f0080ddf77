"""Holding a log's decisions against a chart with indices, at the count that its own cards give."""

from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.tags import tag_of
from analyzer.charts.chart import Chart
from analyzer.engines.shoe.dealing.kernels.arrays import NEXT_HAND, PLAYER_SEAT
from analyzer.engines.shoe.dealing.shoes import actions_by_count
from analyzer.engines.shoe.dealing.transition_table import Rulebook
from analyzer.engines.shoe.decisions import choices_of
from analyzer.engines.shoe.kernels.arrays import FREE
from analyzer.engines.shoe.replay.kernels.logged import Findings
from analyzer.solving.question import Question
from analyzer.support.arrays import Flags, Integers
from analyzer.support.errors import LogError, argument, counted
from analyzer.support.files.sheets import Sheets
from analyzer.verification.play import Play
from analyzer.verification.replaying import Rounds

NOT_FOLLOWED = (
    "The count cannot be followed through this log, which needs its shoes numbered and every card that the tags tell "
    "apart. So the chart's indices are just allowed for."
)
_CHOICES_IN_A_ROW = 16
#: A log that leaves its chart less often than this has the chart's mean.
_FEW_DEPARTURES = 1e-5
#: Of some cards: how many they are, their tags, and those of their tags that are above 0.
_CARDS, _TAGS, _PLUS = range(3)


class StatedPlay(NamedTuple):
    """What the user says of how a log was played."""

    strategy: Chart | None = None
    #: The same, if it has indices.
    chart: Chart | None = None
    #: It is meant to be perfect, so poorer results are a fault.
    is_best: bool = False

    @classmethod
    def of(cls, question: Question, bet: str) -> "StatedPlay":
        if question.counting and not (question.strategy and question.strategy.counted):
            raise LogError(f"A count is for a chart with indices. Give that as {argument('strategy')}.")
        strategy = question.strategy_for(bet)
        chart, is_best = (
            None if strategy is None else Chart.of(strategy),
            question.has_strategy and question.strategy is None,
        )
        return cls(chart, chart if chart and chart.counted else None, is_best)

    @property
    def is_assumed(self) -> bool:
        return self.strategy is None and not self.is_best

    @property
    def note(self) -> str:
        if self.is_assumed:
            return f"Assumed: perfect play (else {argument('strategy')})."
        return f"Assumed: {'perfect play, as stated' if self.is_best else 'the strategy given'}."


class IndexPlay:
    """Programs differ on which of a round's own cards they count. So a decision is the chart's if it is right by the
    count before the deal, or with the hand's cards, or with those and any others that the players get."""

    def __init__(self, chart: Chart, counting: Counting, book: Rulebook, play: Play) -> None:
        self._counting, self._play, self._size = counting, play, int(chart.shoe.size)
        self._graph, self._width = play.graph, book.machine.action.shape[1]
        self._usual = choices_of(book.table, chart.policy)
        self._actions, self._lowest = actions_by_count(book.table, chart)
        self._tags = np.array([int(tag_of(counting.tags, card) * counting.scale) for card in book.table.kinds.cards])
        self._tags_of_pools = self._tags[[kinds[0] for kinds in self._graph.table.pools.members]]
        self._dealt = np.zeros(3, np.int64)
        self.decisions = self.departures = self._first_line = 0
        play.kept_choices = _CHOICES_IN_A_ROW

    @classmethod
    def of(cls, chart: Chart, book: Rulebook, play: Play) -> "IndexPlay | None":
        """None if the tags tell apart cards that the rules do not, since a log's cards are read by the rules' kinds."""
        assert chart.counted
        assert chart.counted.counting
        counting, table = chart.counted.counting, book.table
        pools = ([card for kind in kinds for card in table.kinds.members[kind]] for kinds in table.pools.members)
        if any(len({tag_of(counting.tags, card) for card in cards}) > 1 for cards in pools):
            return None
        return cls(chart, counting, book, play)

    @property
    def follows_chart(self) -> bool:
        return self.departures <= _FEW_DEPARTURES * self.decisions

    def note(self, sheets: Sheets) -> str:
        decisions = counted(self.decisions, "decision")
        if not self.departures:
            return f"All {decisions} are the chart's, at the count that the cards give."
        return (
            f"{self.departures:,} of {decisions} are not the chart's at the count that the cards give, from "
            f"{sheets.place(self._first_line)}."
        )

    def add(self, rounds: Rounds, found: Findings, new_shoe: Flags) -> None:
        """A play that an index calls for is taken out of those that are held against perfect play."""
        rows, places = np.nonzero(found.choices)
        choices = found.choices[rows, places]
        nodes, actions = np.divmod(choices, self._width)
        states = self._graph.nodes.state[nodes]
        lowest, highest = self._counts(rounds, new_shoe, rows, nodes)
        by_index = np.zeros(len(choices), bool)
        for level, by_state in enumerate(self._actions):
            by_index |= (lowest <= level) & (level <= highest) & (by_state[states] == actions)
        is_usual = (self._usual[states] == actions) | (self._usual[states] == FREE)
        departs = np.where(self._actions[0, states] == FREE, ~is_usual, ~by_index)
        np.subtract.at(self._play.taken, choices[by_index], 1)
        self.decisions, self.departures = self.decisions + len(choices), self.departures + int(departs.sum())
        if departs.any() and not self._first_line:
            self._first_line = int(rounds.lines[rows[departs][0]])

    def _counts(self, rounds: Rounds, new_shoe: Flags, rows: Integers, nodes: Integers) -> tuple[Integers, Integers]:
        """For each decision: the lowest and the highest row of `_actions` that it may have gone by."""
        by_seat, round_of = self._by_list(rounds)[rounds.rows.cards], np.cumsum(rounds.new_round) - 1
        firsts = np.flatnonzero(rounds.new_round)
        players = np.add.reduceat(by_seat[:, PLAYER_SEAT], firsts)
        shared = by_seat[:, PLAYER_SEAT + 1 :].sum(axis=1)
        # The row that shows most of the shared cards shows them all.
        fullest = np.lexsort([-shared[:, _CARDS], round_of])[firsts]
        before = self._before_each(players + shared[fullest], new_shoe[firsts])[round_of[rows]]
        hand = self._graph.nodes.multisets[:, self._graph.nodes.multiset[nodes]].astype(np.int64)
        has_others = (np.bincount(round_of)[round_of] > 1) | self._splits(rounds)
        others = players[round_of[rows]] * has_others[rows, None]
        left, running = self._size - before[:, _CARDS], before[:, _TAGS] + self._tags_of_pools @ hand
        counts = [self._counting.rounded(before[:, _TAGS], np.maximum(left, 1))]
        for more in (others[:, _PLUS], others[:, _TAGS] - others[:, _PLUS]):
            for fewer in (0, others[:, _CARDS]):
                counts.append(self._counting.rounded(running + more, np.maximum(left - hand.sum(axis=0) - fewer, 1)))
        levels = np.clip(np.array(counts) - self._lowest, 0, len(self._actions) - 1)
        return levels.min(axis=0), levels.max(axis=0)

    def _by_list(self, rounds: Rounds) -> Integers:
        """_CARDS, _TAGS and _PLUS of each list. Those of actions are never looked at."""
        items = rounds.lists.items
        is_card = (items != NEXT_HAND) & (items < len(self._tags))
        tags = np.where(is_card, self._tags[np.where(is_card, items, 0)], 0)
        so_far = np.pad(np.column_stack([is_card, tags, np.maximum(tags, 0)]), ((1, 0), (0, 0))).cumsum(axis=0)
        return np.diff(so_far[rounds.lists.start], axis=0)

    def _splits(self, rounds: Rounds) -> Flags:
        so_far = np.append(0, np.cumsum(rounds.lists.items == NEXT_HAND))
        return np.asarray(np.diff(so_far[rounds.lists.start])[rounds.rows.cards[:, PLAYER_SEAT]] > 0)

    def _before_each(self, by_round: Integers, new_shoe: Flags) -> Integers:
        """What each round's shoe had dealt before it."""
        after = self._dealt + by_round.cumsum(axis=0)
        before = after - by_round
        before_shoes = np.pad(before[new_shoe], ((1, 0), (0, 0)))[np.cumsum(new_shoe)]
        self._dealt = after[-1] - before_shoes[-1]
        return np.asarray(before - before_shoes)
