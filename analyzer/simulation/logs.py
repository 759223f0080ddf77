"""The log of simulated rounds: a row for each box in each round."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import repeat

from analyzer.cards.counting import Counting
from analyzer.cards.notation import parse_cards
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.dealing import Dealer, DealtRounds, Record
from analyzer.rules.stakes import Staked
from analyzer.strategies.ramp import Ramp

#: The same cards and play come again and again, so up to this many rows' cells are kept.
_MOST_ROWS_KEPT = 200_000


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
        dealer.check_can_log()
        self._dealer, self._staked, self._counting, self._ramp = dealer, staked, counting, ramp
        self._first_bet = first = bets[0]
        self._seats = list(dict.fromkeys(seat for bet in bets for seat in bet.seats))
        if staked.is_wager:
            self._seats = [seat for seat in self._seats if any(seat in bet.dealt_seats for bet in bets)]
        self._deciding = [place for place, bet in enumerate(bets) if bet.actions]
        self._names_winner = not (staked.is_wager or first.has_decisions or first.is_side_bet)
        has_totals = self._names_winner and first.conventions.total(()) is not None
        self._totalled_seats = self._seats if has_totals else []
        kept = lru_cache(_MOST_ROWS_KEPT)
        self._total, self._winner, self._money = kept(self._find_total), kept(self._find_winner), kept(self._find_money)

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

    def rows(self, batches: Iterable[DealtRounds]) -> Iterator[tuple[str, ...]]:
        """The cells of `fields`, from batches that were dealt for a log."""
        cells_of = lru_cache(_MOST_ROWS_KEPT)(self._cells)
        boxes = [(box, str(box + 1)) for box in range(len(self._staked.boxes))]
        round_ = shoe = 0
        for dealt in batches:
            # Drawing on one iterator for each bet takes the records a box at a time.
            records = zip(*[iter(dealt.records)] * len(self._staked.bets), strict=True)
            for is_new_shoe, (step, count) in zip(dealt.shuffled.tolist(), self._counts(dealt), strict=False):
                round_ += 1
                shoe += is_new_shoe
                for box, seat in boxes:
                    yield str(round_), seat, str(shoe), *cells_of(next(records), box, step), *count

    def _counts(self, dealt: DealtRounds) -> Iterable[tuple[int, tuple[str, ...]]]:
        """By round: the place of its bet in the ramp, and the cells of the count."""
        if self._counting is None:
            return repeat((0, ()))
        steps = self._ramp.places(self._counting.rounded(dealt.running_counts, dealt.cards_left))
        as_kept = (dealt.running_counts + self._counting.start_in_steps) / self._counting.scale
        cells = zip(map("{:.15g}".format, as_kept.tolist()), map(str, dealt.cards_left.tolist()), strict=True)
        return zip(steps.tolist(), cells, strict=True)

    def _cells(self, records: Sequence[Record], box: int, step: int) -> tuple[str, ...]:
        """One box's cells, from its cards to its money."""
        played = self._dealer.describe(records)
        cells = list(map(played.cards.__getitem__, self._seats))
        cells += map(played.actions.__getitem__, self._deciding)
        if self._names_winner:
            cells += map(self._total, map(played.cards.__getitem__, self._totalled_seats))
            cells.append(self._winner(played.settlements[0][0]))
        if played.hand:
            cells.append(played.hand)
        return *cells, *self._money(played.settlements, box, step)

    def _find_total(self, cards: str) -> str:
        return str(self._first_bet.conventions.total(parse_cards(cards)))

    def _find_winner(self, settlement: int) -> str:
        _, pay, net = self._dealer.results[settlement]
        return self._first_bet.conventions.sides[self._first_bet.winner(pay, net)]

    def _find_money(self, settlements: tuple[tuple[int, ...], ...], box: int, step: int) -> list[str]:
        """The box's stake and net, and then for a wager each bet's."""
        stakes = [stake * self._ramp.bets[step] for stake in self._staked.boxes[box].values()]
        unit_nets = [sum((self._dealer.results[each].net for each in hands), Fraction(0)) for hands in settlements]
        nets = [stake * net for stake, net in zip(stakes, unit_nets, strict=True)]
        by_bet = zip(stakes, nets, strict=True) if self._staked.is_wager else ()
        return [f"{float(amount):.15g}" for pair in [(sum(stakes), sum(nets)), *by_bet] for amount in pair]
