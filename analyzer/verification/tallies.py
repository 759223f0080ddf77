"""Running sums over a log's batches: of its results, of its money and of its cards."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels import card_counts
from analyzer.engines.kernels.card_counts import DRAWS, SEQUENCES, CardsLeft, LoggedCards, count_cards
from analyzer.engines.kernels.logged import PEEKED, UNLOGGED, Replayed
from analyzer.support.arrays import Flags, Floats
from analyzer.verification.replaying import Rounds
from analyzer.verification.statistics import TestedSum, dot

_GROUPS = {
    card_counts.PLAYERS_CARDS: "the player's cards",
    card_counts.SHARED_CARDS: "the other cards",
    card_counts.OPENING_CARDS: "the opening cards",
    card_counts.LATER_CARDS: "the cards drawn later",
}
_SEQUENCES = {
    card_counts.SAME_AS_LAST: "cards equal to the one before",
    card_counts.SEEN_THIS_ROUND: "cards already seen in the round",
}


@dataclass
class ResultTally:
    """The results of one bet. Each row's net is in its own initial bets, so large stakes weigh no more."""

    #: A row is one seat's part in a round.
    rows: int = 0
    rounds: int = 0
    most_seats: int = 1
    #: How many rows had each net, and each winner.
    nets: Counter[float] = field(default_factory=Counter)
    winners: Counter[int] = field(default_factory=Counter)
    #: The rows whose net is known: how many, and the sums of their nets and regrets.
    settled: int = 0
    net: float = 0.0
    regret: float = 0.0
    #: The sum of `Replayed.doubt`.
    doubt: float = 0.0
    #: Over rounds: the sum of squares of (net + regret - centre), the seats of a round added up first.
    squares: float = 0.0

    def add(self, nets: Floats, found: Replayed, new_round: Flags, counts: Floats, centre: float) -> None:
        """`nets` is NaN where unknown, and `counts` says how many rounds each row stands for."""
        known, round_of = ~np.isnan(nets), np.cumsum(new_round) - 1
        self.rows += int(counts.sum())
        self.rounds += int(counts[new_round].sum())
        self.most_seats = max(self.most_seats, int(np.bincount(round_of).max(initial=0)))
        self.add_nets(nets, counts)
        for side, count in enumerate(np.bincount(found.winner + 1, counts)[1:].tolist()):
            self.winners[side] += int(count)
        self.regret += (found.regret * counts)[known].sum()
        self.doubt += dot(found.doubt, counts)
        by_round = np.bincount(round_of, np.where(known, nets + found.regret - centre, 0))
        self.squares += dot(by_round**2, counts[new_round])

    def add_nets(self, nets: Floats, counts: Floats) -> None:
        """Add to `nets`, `settled` and `net` alone."""
        known = ~np.isnan(nets)
        nets, counts = nets[known], counts[known]
        distinct = np.unique(nets)
        tallies = np.bincount(np.searchsorted(distinct, nets), counts).astype(np.int64)
        self.nets.update(dict(zip(distinct.tolist(), tallies.tolist(), strict=True)))
        self.settled += int(counts.sum())
        self.net += dot(nets, counts)


@dataclass
class MoneyTally:
    """What was staked and won in the rows that had a bet. A sum is NaN if the log does not show it."""

    #: How many bets there were, and their nets in initial bets.
    bets: float = 0.0
    nets: float = 0.0
    #: In money.
    won: float = 0.0
    initial_bets: float = 0.0
    staked: float = 0.0

    def add(self, nets: Floats, stakes: Floats, found: Replayed, counts: Floats) -> None:
        known = ~np.isnan(nets) & (stakes != 0)
        initial_bets = (stakes / found.stake * counts)[known]
        self.bets += counts[known].sum()
        self.nets += (nets * counts)[known].sum()
        self.won += dot(nets[known], initial_bets)
        self.initial_bets += initial_bets.sum()
        self.staked += dot(found.staked[known], initial_bets)
        if found.stake_is_open.any():  # A hit on a large bet looks like a double on a small one.
            self.bets = self.initial_bets = math.nan

    def means(self) -> dict[str, float] | None:
        """The observed mean on each base that the log shows. The names are keys of the JSON, so they must stay."""
        sums = {
            "per first bet, each round counting equally": (self.nets, self.bets),
            "of all first bets, in money": (self.won, self.initial_bets),
            "of all money staked": (self.won, self.staked),
        }
        return {base: float(won / total) for base, (won, total) in sums.items() if total > 0} or None


class CardTally:
    """How often each kind of card came, and how often it should have."""

    def __init__(self, rules: BetRules, shoe: Shoe) -> None:
        counts = np.array(rules.counts(shoe), np.int64)
        self._rules, self._shoe = rules, CardsLeft(fresh=counts, left=counts.copy(), infinite=shoe.infinite)
        self._sums = np.zeros((SEQUENCES + 1, len(counts), DRAWS + 1))
        self._peeks_logged = True

    def add(self, rounds: Rounds, found: Replayed, new_shoe: Flags) -> None:
        """A row with a card that the shoe no longer holds gets a fault in `found`."""
        self._peeks_logged &= UNLOGGED not in found.card_order[:, PEEKED]
        cards = LoggedCards(
            lists=rounds.lists,
            cards=rounds.rows.cards,
            new_round=rounds.new_round,
            new_shoe=new_shoe,
            house=self._rules.house_place,
            peeks_logged=self._peeks_logged,
            peeked=self._rules.peeked_cards,
            same_cards=not self._rules.has_decisions or self._rules.has_draw,
        )
        count_cards(cards, found, self._shoe, self._sums)

    def tests(self, slack: float) -> Iterator[TestedSum]:
        def test(name: str, sums: Floats) -> TestedSum:
            observed, expected, variance, draws = sums.tolist()
            return TestedSum(f"the share of {name}", observed, expected, variance, draws, slack)

        for group, name in _GROUPS.items():
            for card, sums in zip(self._rules.kinds.cards, self._sums[group], strict=True):
                if sums[DRAWS]:
                    yield test(f"{card} in {name}", sums)
        for sequence, name in _SEQUENCES.items():
            yield test(name, self._sums[SEQUENCES, sequence])
