"""The tests that rounds are independent of each other and of their stakes."""

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import SOUND, Replayed, splits_by_list
from analyzer.support.arrays import Floats
from analyzer.support.files.workbooks import Sheets
from analyzer.verification.findings import Check
from analyzer.verification.logs.layout import LogLayout
from analyzer.verification.repeats import (
    KINDS_BASE,
    Duplicates,
    Hashes,
    RepeatedStretches,
    hash_cards,
    hash_results,
    mixed,
)
from analyzer.verification.replaying import Rounds, rows_of
from analyzer.verification.staking import Staking
from analyzer.verification.statistics import TestedSum

#: The share of the false-alarm rate that the tests for repeats take. They need very little.
REPEATS_SHARE = 0.001
_MOST_CARDS_IN_A_ROUND = 1_000
#: A round is tested as a duplicate if its chance of matching an earlier one is below the first, and a shoe's opening if
#: below the second. Openings have few cards, so few of them are as rare as rounds are.
_RARE_ROUND, _RARE_OPENING = 0.05, 0.5
#: Where cards are not logged, each seat and the house are taken to use about so many in a round.
_CARDS_IN_A_HAND = 3
_TIE_TO_STAKE = "the correlation of a change of stake with "


class Independence:
    """Feeds each batch to the tests of `repeats.py` and `staking.py`, and puts their failures in words."""

    def __init__(self, rules: BetRules, layout: LogLayout, shoe: Shoe, cut_shoes: bool) -> None:
        """`cut_shoes` says that shoes are numbered, and dealt to a cut card."""
        self._rules, self._has_cards, self._cut_shoes = rules, layout.has_cards(rules), cut_shoes
        counts = np.array(rules.counts(shoe))
        #: By kind of card: -log2 of its chance.
        self._bits = -np.log2(np.maximum(counts, 1) / counts.sum())
        dealt = np.arange(min(int(counts.sum()), _MOST_CARDS_IN_A_ROUND))
        #: By a round's number of cards: the bits that it loses, since each card is drawn from fewer than the last was.
        self._lost_bits = np.zeros(1) if shoe.infinite else np.append(0, -np.log2(1 - dealt / counts.sum()).cumsum())
        self._stretches = RepeatedStretches()
        self._rounds, self._shoe_starts = Duplicates(_RARE_ROUND), Duplicates(_RARE_OPENING)
        # Without money there is no telling whether a stake includes the doubles.
        self.tests_stakes = layout.has("stake") and (layout.money is not None or not rules.has_decisions)
        self._staking = Staking(rules, shoe, counts)
        self._shoes = self._cards = self._rows = self._deals = 0
        #: By the name of a check: what to say if it fails.
        self.messages: dict[str, str] = {}

    def add(self, rounds: Rounds, found: Replayed) -> None:
        """Add a batch, unless it is a table of counts, which has no order to test, or has a faulty round."""
        if rounds.counts is not None or (found.fault != SOUND).any():
            return
        results = found.net + found.regret if self._rules.has_decisions else _player_ahead(found)
        shares_cards = not self._rules.has_decisions or self._rules.has_draw
        if shares_cards and not rounds.new_round.all():  # Several bets on the same cards.
            firsts = np.flatnonzero(rounds.new_round)
            rounds, found, results = rounds.take(firsts), rows_of(found, firsts), results[firsts]
        starts = rounds.new_round
        self._rows, self._deals = self._rows + len(starts), self._deals + int(starts.sum())
        self._shoes += int((rounds.new_shoe & starts).sum())
        if self._has_cards:
            sizes = np.diff(rounds.lists.start)[rounds.rows.cards]
            cards = np.add.reduceat(sizes[:, 0], np.flatnonzero(starts)) + sizes[starts, 1:].sum(axis=1)
            self._cards += int(cards.sum())
            hashed = hash_cards(rounds.lines, rounds.lists, rounds.rows.cards, starts, self._bits)
            lost = self._lost_bits.take(cards, mode="clip")
            if self._rules.has_fixed_deal:  # A log may sort each seat's cards, so their order counts for nothing.
                orders = np.append(0, np.log2(np.arange(1, sizes.max() + 1)).cumsum())[sizes].sum(axis=1)
                lost = lost + np.add.reduceat(orders, np.flatnonzero(starts))
            hashed = hashed._replace(bits=(hashed.bits - lost).clip(0))
            self._rounds.add(hashed)
            if self._cut_shoes:
                self._shoe_starts.add(self._hash_openings(rounds.take(np.flatnonzero(rounds.new_shoe & starts))))
        else:
            self._cards += _CARDS_IN_A_HAND * (len(starts) + int(starts.sum()))
            hashed = hash_results(rounds.lines[starts], np.where(np.isnan(found.net), found.winner, found.net)[starts])
        self._stretches.add(hashed)
        if self.tests_stakes:
            openings = self._openings(rounds) if self._has_cards and np.ptp(rounds.stakes) else []
            initial_bets = np.where(found.stake_is_open, np.nan, rounds.stakes / found.stake)
            self._staking.add(initial_bets, starts, openings, results)

    def stake_tests(self, fresh: bool) -> list[TestedSum]:
        """The tests that a stake has not seen its round's cards. `fresh` says that each round has a fresh shoe."""
        shoes = 0.0
        if not fresh:
            shoes = self._shoes if self._cut_shoes else self._staking.shoes_at_most(self._cards)
        tests = []
        for test in self._staking.tests(shoes, self._rows / max(self._deals, 1), self._has_cards):
            tests.append(test._replace(name=_TIE_TO_STAKE + test.name))
            self.messages[tests[-1].name] = (
                f"The stake depends on the round's own cards: it {'rises' if test.observed > 0 else 'falls'} with "
                f"{test.name}. A bet must be placed before the deal, on a count of earlier rounds alone"
            )
        return tests

    def repeat_checks(self, rate: float, sheets: Sheets) -> list[Check]:
        """The checks that rounds are not repeated, which share this false-alarm rate."""
        tests: dict[str, RepeatedStretches | Duplicates] = {
            "stretches of rounds": self._stretches,
            "rare rounds": self._rounds,
            "shoes' first cards": self._shoe_starts,
        }
        checks, cause = [], ""
        for name, test in tests.items() if self._rows else ():
            repeat, title = test.repeat(), f"the share of {name} that came before"
            checks.append(
                Check(title, repeat.share if repeat else 0, 0, repeat.p_value if repeat else 1, rate / len(tests))
            )
            if repeat:
                cause = cause or (
                    f"Rounds are repeated, as when a seed is shared or used again: {sheets.place(repeat.line)} repeats "
                    f"{sheets.place(repeat.earlier_line)}, and about {max(repeat.share, 0.01):.0%} of {name} "
                    "came before"
                )
                self.messages[title] = cause
        return checks

    def _openings(self, rounds: Rounds) -> list[np.ndarray]:
        """By seat, and then by row: the cards that it always gets. A split hand's are its pair card twice."""
        items, start = rounds.lists
        items = np.append(items, [0] * max(self._rules.opening_cards))
        splits = splits_by_list(rounds.lists)
        openings = []
        for lists, count in zip(rounds.rows.cards.T, self._rules.opening_cards, strict=True):
            is_split = splits[lists] > 0
            openings.append(items[start[lists][:, None] + np.where(is_split[:, None], 0, np.arange(count))])
        return openings

    def _hash_openings(self, rounds: Rounds) -> Hashes:
        """Hash these rounds by their opening cards, which a shoe that is dealt again repeats whatever the play."""
        cards = np.column_stack(self._openings(rounds))
        hashes = mixed(cards + KINDS_BASE * np.arange(cards.shape[1])).sum(axis=1, dtype=np.uint64)
        return Hashes(rounds.lines, hashes, self._bits[cards].sum(axis=1))


def _player_ahead(found: Replayed) -> Floats:
    """By row: 1, -1 or 0 as the player's side won, lost or tied, whichever bet was made. NaN if it is not known."""
    return np.where(found.winner < 0, np.nan, np.array([1.0, -1.0, 0.0])[found.winner])
