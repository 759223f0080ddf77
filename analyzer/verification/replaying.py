"""Holding logged rounds against the rules."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from analyzer.engines.shoe import layers
from analyzer.engines.shoe.dealing.kernels.arrays import NEXT_HAND, PLAYER_SEAT, UNKNOWN, Tracker
from analyzer.engines.shoe.dealing.transition_table import Rulebook, rulebook
from analyzer.engines.shoe.kernels.arrays import NULL
from analyzer.engines.shoe.replay.kernels.logged import SOUND, WRONG_NET, WRONG_TOTAL, Findings, Lists, Rows
from analyzer.engines.shoe.replay.kernels.regrets import Regrets
from analyzer.engines.shoe.replay.kernels.replay import Taken, replay
from analyzer.engines.shoe.replay.kernels.walk import MOST_CHOICES
from analyzer.support.arrays import Floats, Integers
from analyzer.verification import cardless
from analyzer.verification.logs.layout import LogLayout
from analyzer.verification.logs.results import bet_names
from analyzer.verification.play import Play
from analyzer.verification.terms import added_up, terms_of


class Rounds(NamedTuple):
    """By row: one seat's round."""

    lines: Integers
    #: The first of its rows in their batch.
    first_rows: Integers
    lists: Lists
    rows: Rows
    #: As logged, and 0 where there was no bet.
    stakes: Floats
    #: By field of money: the amount, or for a balance its change.
    amounts: Mapping[str, Floats]
    #: By row and seat, or UNKNOWN.
    totals: np.ndarray
    new_round: np.ndarray
    new_shoe: np.ndarray
    #: A place in `bet_names`.
    bets: np.ndarray
    #: In a table of counts: how many rounds the row stands for.
    counts: np.ndarray | None
    balances: Floats | None
    #: Whether the money holds another wager too.
    unchecked: np.ndarray

    def take(self, rows: np.ndarray) -> "Rounds":
        arrays = {name: value[rows] for name, value in self._asdict().items() if isinstance(value, np.ndarray)}
        amounts = {name: amount[rows] for name, amount in self.amounts.items()}
        return self._replace(rows=Rows(*(field[rows] for field in self.rows)), amounts=amounts, **arrays)

    def items(self, number: int) -> tuple[int, ...]:
        return tuple(self.lists.items[self.lists.start[number] : self.lists.start[number + 1]].tolist())


class Replayer:
    """`tracker` is any of the game's: a replay that does not measure the play follows no graph."""

    def __init__(self, book: Rulebook, layout: LogLayout, tracker: Tracker) -> None:
        self.book, self.layout, self._tracker = book, layout, tracker
        self._kept: dict[Hashable, Any] = {}

    def by(self, layout: LogLayout) -> "Replayer":
        other = Replayer(self.book, layout, self._tracker)
        other._kept = self._kept
        return other

    def under(self, book: Rulebook) -> "Replayer":
        return Replayer(book, self.layout, self._tracker)

    def book_of(self, bet: int) -> Rulebook:
        if not bet:
            return self.book
        book: Rulebook = self._keep(bet, lambda: rulebook(self.book.game, bet_names(self.book)[bet]))
        return book

    def can_check(self, bet: int) -> bool:
        """Another bet can be settled from the same row if it has no decisions, and tells the same cards apart."""
        book, main = self.book_of(bet), self.book
        same_cards = book.seats == main.seats and book.table.kinds == main.table.kinds
        return not bet or (not main.has_decisions and not book.is_side_bet and same_cards)

    def examine(self, rounds: Rounds, play: Play | None = None) -> Findings:
        """Check all that the rounds offer. `play` is told the choices made."""
        others = rounds.bets > 0
        if not others.any():
            found = self._examine(self.book, rounds, play)
        else:
            found = self._examine(self.book, _without_money(rounds, others), play)
            for bet in filter(self.can_check, np.unique(rounds.bets[others]).tolist()):
                rows = np.flatnonzero(rounds.bets == bet)
                _put(found, rows, self._examine(self.book_of(bet), rounds.take(rows), None))
        if money := self.layout.money:
            self._allow_for_restarts(rounds, found, play)
            paid_for_nothing = (rounds.stakes == 0) & (np.abs(rounds.amounts[money]) > 0.005) & ~rounds.unchecked
            found.fault[paid_for_nothing & (found.fault == SOUND)] = WRONG_NET
        return found

    def _allow_for_restarts(self, rounds: Rounds, found: Findings, play: Play | None) -> None:
        """A new session starts from the opening balance again."""
        if self.layout.money != "balance" or rounds.balances is None or self.layout.opening_balance is None:
            return
        rows = np.flatnonzero((found.fault == WRONG_NET) & (rounds.stakes > 0) & (rounds.bets == 0))
        if len(rows):
            some = rounds.take(rows)
            moves = (rounds.balances[rows] - self.layout.opening_balance) / some.stakes
            again = self._examine(self.book, some._replace(rows=some.rows._replace(money=moves[:, None])), play)
            sound = again.fault == SOUND
            _put(found, rows[sound], findings_of(again, sound))

    def _examine(self, book: Rulebook, rounds: Rounds, play: Play | None) -> Findings:
        layout, count = self.layout, len(rounds.lines)
        key = (book.bet.name, layout.money == "gross", layout.stake_covers, layout.first_action_only)
        terms = self._keep(key, lambda: terms_of(book, layout))
        found = no_findings(count, play.kept_choices if play else 0)
        if not layout.has_cards(book):
            settlements = self._keep((*key, "sums"), lambda: cardless.settlements(book, terms))
            cardless.check_results(book, settlements, rounds.rows, found)
            cardless.check_totals(book, rounds.totals, rounds.rows, found, layout.row == "hand")
            return found
        if play is None:
            width = book.machine.action.shape[1]
            regrets = Regrets(layers.Play(np.zeros(1, np.int8)), np.zeros(width), width)
            taken = Taken(np.zeros(width, np.int64), np.zeros(1, np.int64))
            replay(
                book.machine, terms, self._tracker._replace(root=NULL), regrets, rounds.lists, rounds.rows, found, taken
            )
        else:
            taken = Taken(play.taken, np.zeros(1 + _count_split_hands(rounds) * MOST_CHOICES, np.int64))
            replay(book.machine, terms, self._tracker, play.regrets, rounds.lists, rounds.rows, found, taken)
            play.add_split_hands(taken.in_layers[1 : 1 + taken.in_layers[0]])
        for seat in np.flatnonzero((rounds.totals != UNKNOWN).any(axis=0)).tolist():
            wrong = ~self.totals_fit(rounds, seat) & (found.fault == SOUND)
            found.fault[wrong], found.seat[wrong] = WRONG_TOTAL, seat
        return found

    def totals_fit(self, rounds: Rounds, seat: int) -> np.ndarray:
        """By row: whether the seat's logged total may be that of its cards. A split's is not checked."""
        logged, lists = rounds.totals[:, seat], rounds.rows.cards[:, seat].astype(np.int64)
        span = int(logged.max()) + 2
        pairs, places = np.unique(lists * span + logged + 1, return_inverse=True)
        game, kinds, fits = self.book.game, self.book.table.kinds.with_lacking, []
        for number, total in (divmod(pair, span) for pair in pairs.tolist()):
            cards = rounds.items(number)
            is_open = not total or not cards or NEXT_HAND in cards
            fits.append(is_open or total - 1 in game.logged_totals([kinds[kind] for kind in cards]))
        return np.array(fits, bool)[places]

    def _keep(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]


def _count_split_hands(rounds: Rounds) -> int:
    breaks_before = np.append(0, np.cumsum(rounds.lists.items == NEXT_HAND))[rounds.lists.start]
    breaks = np.diff(breaks_before)[rounds.rows.cards[:, PLAYER_SEAT]]
    return int(breaks.sum() + np.count_nonzero(breaks))


def logged_nets(rounds: Rounds, found: Findings) -> Floats:
    """In initial bets, whichever way the log counts its money."""
    return np.asarray(added_up(rounds.rows.money) * found.stake - found.money + found.net)


def findings_of(found: Findings, rows: np.ndarray) -> Findings:
    return Findings._make(field[rows] for field in found)


def no_findings(count: int, choices: int) -> Findings:
    return Findings(
        fault=np.zeros(count, np.int32),
        seat=np.zeros(count, np.int32),
        used=np.zeros(count, np.int32),
        net=np.full(count, np.nan),
        money=np.full(count, np.nan),
        staked=np.full(count, np.nan),
        stake=np.ones(count),
        stake_is_open=np.zeros(count, np.int32),
        winner=np.full(count, UNKNOWN, np.int32),
        regret=np.zeros(count),
        doubt=np.zeros(count),
        dealt=np.zeros((count, 4), np.int64),
        choices=np.zeros((count, choices), np.int64),
    )


def _without_money(rounds: Rounds, rows: np.ndarray) -> Rounds:
    money, results = (
        np.where(rows[:, None], none, each) for none, each in ((np.nan, rounds.rows.money), (0, rounds.rows.results))
    )
    return rounds._replace(rows=rounds.rows._replace(money=money, results=results))


def _put(found: Findings, rows: np.ndarray, some: Findings) -> None:
    for name in found._fields:
        getattr(found, name)[rows] = getattr(some, name)
