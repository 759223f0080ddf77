"""The log of simulated rounds: a row for each box in each round."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.notation import parse_cards
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.dealing import Dealer, DealtRounds
from analyzer.output import columns
from analyzer.output.columns import Texts
from analyzer.rules.stakes import Staked
from analyzer.strategies.ramp import Ramp
from analyzer.support.arrays import Indices

#: The same hands and settlements come in batch after batch, so this many of their texts are kept.
_MOST_TEXTS_KEPT = 200_000


def bet_column(bet: str, field: str) -> str:
    """The name of the column that has one bet's `field`, in a log of several bets."""
    return f"{bet}_{field}"


class Log:
    """Turns a dealer's rounds into rows. `bets` has the rules of each staked bet, in order.

    A wager's log has each bet's own stake and net too. A single bet that has no decisions gives, in place of actions,
    each seat's total and the winner. Where a count is kept, every stake is multiplied by the ramp's bet at that count.
    """

    def __init__(
        self, dealer: Dealer, bets: Sequence[BetRules], staked: Staked, counting: Counting | None, ramp: Ramp
    ) -> None:
        self._dealer, self._staked, self._counting, self._ramp = dealer, staked, counting, ramp
        self._first_bet = first = bets[0]
        self._seats = list(dict.fromkeys(seat for bet in bets for seat in bet.seats))
        if staked.is_wager:
            self._seats = [seat for seat in self._seats if any(seat in bet.dealt_seats for bet in bets)]
        self._deciding = [place for place, bet in enumerate(bets) if bet.actions]
        self._names_winner = not (staked.is_wager or first.has_decisions or first.is_side_bet)
        has_totals = self._names_winner and first.conventions.total(()) is not None
        self._totalled_seats = self._seats if has_totals else []
        kept = lru_cache(_MOST_TEXTS_KEPT)
        self._total, self._result = kept(self._find_total), kept(self._find_result)

    @property
    def fields(self) -> tuple[str, ...]:
        """`actions` are those of the first bet that has any. `stake` and `net` are of all the box's bets together."""
        names = self._staked.bets
        actions = [bet_column(names[bet], "actions") if at else "actions" for at, bet in enumerate(self._deciding)]
        result = [*(f"{seat}_total" for seat in self._totalled_seats), "winner"] if self._names_winner else []
        result += ["hand"] if self._first_bet.hand_names else []
        by_bet = [bet_column(name, field) for name in names for field in ("stake", "net") if self._staked.is_wager]
        count = ["running_count", "cards_left"] if self._counting else []
        return ("round", "seat", "shoe", *self._seats, *actions, *result, "stake", "net", *by_bet, *count)

    def columns(self, batches: Iterable[DealtRounds]) -> Iterator[list[Texts]]:
        """The columns of `fields`, for each of some batches that were dealt for a log."""
        rounds = shoes = 0
        for dealt in batches:
            yield list(self._columns(dealt, rounds, shoes))
            rounds, shoes = rounds + len(dealt.shuffled), shoes + int(dealt.shuffled.sum())

    def _columns(self, dealt: DealtRounds, rounds_before: int, shoes_before: int) -> Iterator[Texts]:
        (rounds, boxes), played = dealt.settlements.shape[:2], dealt.played
        assert played is not None
        round_, box = np.indices((rounds, boxes), np.int32).reshape(2, -1)
        yield columns.of_whole_numbers(round_ + np.int64(rounds_before + 1))
        yield columns.picked([str(number + 1) for number in range(boxes)], box)
        yield columns.of_whole_numbers(dealt.shuffled.cumsum()[round_] + shoes_before)
        cards = {seat: columns.of_phrases(played.cards[seat]) for seat in self._seats}
        yield from cards.values()
        yield from (columns.of_phrases(played.actions[bet]) for bet in self._deciding)
        yield from (columns.mapped(self._total, cards[seat]) for seat in self._totalled_seats)
        results = self._results(dealt, round_, box)
        if self._names_winner:
            yield next(results)
        if played.hand and self._first_bet.hand_names:
            yield columns.of_phrases(played.hand)
        yield from results
        if self._counting:
            as_kept = (dealt.running_counts + self._counting.start_in_steps) / self._counting.scale
            counts, places = columns.distinct_rows(as_kept[:, None])
            yield columns.picked([f"{count:.15g}" for (count,) in counts.tolist()], places[round_])
            yield columns.of_whole_numbers(dealt.cards_left[round_])

    def _results(self, dealt: DealtRounds, round_: Indices, box: Indices) -> Iterator[Texts]:
        """The columns of `_find_result`. `round_` and `box` are by row."""
        steps = np.zeros_like(box)
        if self._counting:
            steps[:] = self._ramp.places(self._counting.rounded(dealt.running_counts, dealt.cards_left))[round_]
        distinct, places = columns.distinct_rows(np.column_stack([box, steps, dealt.settlements.reshape(len(box), -1)]))
        for texts in zip(*(self._result(*row) for row in distinct.tolist()), strict=True):
            yield columns.picked(texts, places)

    def _find_total(self, cards: str) -> str:
        return str(self._first_bet.conventions.total(parse_cards(cards)))

    def _find_winner(self, settlement: int) -> str:
        _, pay, net = self._dealer.results[settlement]
        return self._first_bet.conventions.sides[self._first_bet.winner(pay, net)]

    def _find_result(self, box: int, step: int, *settlements: int) -> list[str]:
        """The winner, if one is named, and the money. `step` is a place in the ramp. The rest go by bet and hand."""
        winner = [self._find_winner(settlements[0])] if self._names_winner else []
        return winner + self._find_money(np.reshape(settlements, (len(self._staked.bets), -1)).tolist(), box, step)

    def _find_money(self, settlements: list[list[int]], box: int, step: int) -> list[str]:
        """The box's stake and net, and then for a wager each bet's."""
        stakes = [stake * self._ramp.bets[step] for stake in self._staked.boxes[box].values()]
        unit_nets = [sum((self._dealer.results[each].net for each in hands), Fraction(0)) for hands in settlements]
        nets = [stake * net for stake, net in zip(stakes, unit_nets, strict=True)]
        by_bet = zip(stakes, nets, strict=True) if self._staked.is_wager else ()
        return [f"{float(amount):.15g}" for pair in [(sum(stakes), sum(nets)), *by_bet] for amount in pair]
