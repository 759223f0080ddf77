"""How a log was played: its mistakes, and whether its decisions follow a chart's indices."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.tags import tag_of
from analyzer.charts.chart import Chart
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.cells import Cells
from analyzer.engines.interface import Policy
from analyzer.engines.kernels.logged import NEXT_HAND, PLAYER_SEAT, UNKNOWN, Replayed, splits_by_list
from analyzer.engines.replay import ChoiceLister, ListedChoices, LoggedPlay
from analyzer.rules.roles import DECLINE
from analyzer.rules.steps import Situation
from analyzer.simulation.count_frequencies import index_policies
from analyzer.strategies.symbols import NO, YES, Symbols
from analyzer.support.arrays import Flags, Integers
from analyzer.support.errors import counted
from analyzer.support.files.workbooks import Sheets
from analyzer.verification.findings import PLAY, Fault, PoorPlay, by_kind
from analyzer.verification.replaying import Rounds

COUNT_NOT_FOLLOWED = (
    "The count cannot be followed through this log, which needs its shoes numbered and every card that the tags tell "
    "apart. So the chart's indices are just allowed for."
)
#: A log that leaves its chart at a smaller share of its decisions than this is held to the chart's mean.
_FEW_DEPARTURES = 1e-5
#: The three sums that are kept of some cards: their number, their tags, and their positive tags alone.
_CARDS, _TAGS, _PLUS = range(3)


def poor_plays(play: LoggedPlay, rules: BetRules, rounds: int) -> tuple[PoorPlay, ...]:
    """The mistakes of so many rounds in a chart's symbols, gathered by cell and moves, costliest first."""
    if not (mistakes := list(play.mistakes())):
        return ()
    symbols = None if mistakes[0].cards else Symbols(rules.game, Cells(play.optimal.engine))

    def symbol(cell: Situation, move: str) -> str:
        if symbols is None:
            return move
        if symbols.is_yes_or_no(cell):
            return NO if move == DECLINE else YES
        return move if move == DECLINE or rules.conventions.symbol([move]) else symbols.write(cell, (move,))

    found: dict[tuple[Situation, str, str], PoorPlay] = {}
    for cell, played, best, times, cost, line, cards in sorted(mistakes, key=lambda each: each.first_line or math.inf):
        key = cell, symbol(cell, played), symbol(cell, best)
        known = found.get(key) or PoorPlay(*key, 0, Fraction(0), line or None, cards)
        found[key] = known._replace(count=known.count + times, cost=known.cost + cost / rounds)
    return tuple(sorted(found.values(), key=lambda each: (-each.cost, each.situation)))


def faults_of_play(mistakes: Sequence[PoorPlay], rounds: int) -> list[Fault]:
    """The poor plays of so many rounds as one fault, or none, for a log whose play is meant to be perfect."""

    def message(mistake: PoorPlay) -> str:
        cost = f"{float(mistake.cost * rounds / mistake.count):.4g} initial bets{' on average' * (mistake.count > 1)}"
        return f"With {mistake.cards}, the play is {mistake.played}. The best is {mistake.best}, and this costs {cost}."

    return by_kind([Fault(PLAY, each.count, each.first_line, message(each)) for each in mistakes])


def faults_of_departures(play: LoggedPlay) -> list[Fault]:
    """The choices that were not those of the strategy given, as one fault or none."""
    said = "With {0.cards}, the play is {0.played}. The strategy given is to {0.best}."
    return by_kind([Fault(PLAY, each.times, each.first_line, said.format(each)) for each in play.departures()])


class IndexPlay:
    """Holds a log's decisions against a chart with indices, at the count that the log's own cards give.

    Programs differ on which of a round's own cards they count. So a decision is the chart's if it is right by the
    count before the deal, or with the hand's cards, or with those and any others that the players get.
    """

    def __init__(self, chart: Chart, counting: Counting, rules: BetRules, lister: ChoiceLister) -> None:
        self._counting, self._lister, self._shoe_size = counting, lister, int(chart.shoe.size)
        self._usual, self._indexed = chart.policy, index_policies(chart)
        self._tags_of_kinds, self._tags_of_groups = (
            np.array([int(tag_of(counting.tags, card) * counting.scale) for card in cards])
            for cards in (rules.kinds.cards, [group[0] for group in lister.card_groups])
        )
        #: The three sums of what the present shoe has dealt.
        self._dealt = np.zeros(3, np.int64)
        self.decisions = self.departures = self._first_line = 0

    @classmethod
    def of(cls, chart: Chart, rules: BetRules, play: LoggedPlay) -> "IndexPlay | None":
        """None if the tags tell apart cards that the rules do not, since a log's cards are read by the rules' kinds."""
        assert chart.counted
        assert chart.counted.counting
        counting, lister = chart.counted.counting, play.list_choices()
        if any(len({tag_of(counting.tags, card) for card in group}) > 1 for group in lister.card_groups):
            return None
        return cls(chart, counting, rules, lister)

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

    def add(self, rounds: Rounds, found: Replayed, new_shoe: Flags) -> None:
        """Count the rows' departures from the chart. A play that an index calls for is excused, and is no mistake."""
        choices = self._lister.choices(found)
        decisions, places = np.unique(choices.decisions, return_inverse=True)

        def actions_of(policy: Policy) -> Integers:
            return np.array([policy.get(decision, UNKNOWN) for decision in decisions.tolist()], np.int64)[places]

        usual, by_level = actions_of(self._usual), list(map(actions_of, self._indexed.values()))
        lowest, highest = self._levels(rounds, new_shoe, choices)
        fits_index = np.zeros(len(places), bool)
        for level, actions in enumerate(by_level):
            fits_index |= (lowest <= level) & (level <= highest) & (actions == choices.actions)
        has_index, fits_usual = by_level[0] != UNKNOWN, (usual == choices.actions) | (usual == UNKNOWN)
        departs = np.where(has_index, ~fits_index, ~fits_usual)
        self._lister.excuse(found, fits_index)
        self.decisions += len(places)
        self.departures += int(departs.sum())
        if departs.any() and not self._first_line:
            self._first_line = int(rounds.lines[choices.rows[departs][0]])

    def _levels(self, rounds: Rounds, new_shoe: Flags, choices: ListedChoices) -> tuple[Integers, Integers]:
        """By choice: the first and the last of the indexed policies that it may have gone by."""
        by_seat, round_of = self._sums_by_list(rounds)[rounds.rows.cards], np.cumsum(rounds.new_round) - 1
        firsts, rows, hand = np.flatnonzero(rounds.new_round), choices.rows, choices.cards_met
        players = np.add.reduceat(by_seat[:, PLAYER_SEAT], firsts)
        shared = by_seat[:, PLAYER_SEAT + 1 :].sum(axis=1)
        # The row that shows most of the shared cards shows them all.
        fullest = np.lexsort([-shared[:, _CARDS], round_of])[firsts]
        before = self._dealt_before(players + shared[fullest], new_shoe[firsts])[round_of[rows]]
        is_split = splits_by_list(rounds.lists)[rounds.rows.cards[:, PLAYER_SEAT]] > 0
        has_other_hands = (np.bincount(round_of)[round_of] > 1) | is_split
        others = players[round_of[rows]] * has_other_hands[rows, None]
        left, running = self._shoe_size - before[:, _CARDS], before[:, _TAGS] + self._tags_of_groups @ hand
        counts = [self._counting.rounded(before[:, _TAGS], np.maximum(left, 1))]
        # The extremes come from counting only the other hands' positive tags, or only their negative ones.
        for more in (others[:, _PLUS], others[:, _TAGS] - others[:, _PLUS]):
            for fewer in (0, others[:, _CARDS]):
                counts.append(self._counting.rounded(running + more, np.maximum(left - hand.sum(axis=0) - fewer, 1)))
        levels = np.searchsorted(list(self._indexed)[1:], np.array(counts), "right")
        return levels.min(axis=0), levels.max(axis=0)

    def _sums_by_list(self, rounds: Rounds) -> Integers:
        """The three sums of each list of cards. Lists of actions get sums too, which mean nothing."""
        items = rounds.lists.items
        is_card = (items != NEXT_HAND) & (items < len(self._tags_of_kinds))
        tags = np.where(is_card, self._tags_of_kinds[np.where(is_card, items, 0)], 0)
        so_far = np.pad(np.column_stack([is_card, tags, np.maximum(tags, 0)]), ((1, 0), (0, 0))).cumsum(axis=0)
        return np.diff(so_far[rounds.lists.start], axis=0)

    def _dealt_before(self, by_round: Integers, new_shoe: Flags) -> Integers:
        """By round: the three sums of what its shoe had dealt before it, given those of each round's own cards."""
        after = self._dealt + by_round.cumsum(axis=0)
        before = after - by_round
        before_shoes = np.pad(before[new_shoe], ((1, 0), (0, 0)))[np.cumsum(new_shoe)]
        self._dealt = after[-1] - before_shoes[-1]
        return np.asarray(before - before_shoes)
