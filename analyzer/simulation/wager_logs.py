"""The log of rounds in which each seat makes several bets: a row has all their cards, and each one's money."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, partial

from analyzer.engines.shoe.dealing.joining import all_seats
from analyzer.engines.shoe.dealing.kernels.deal import HOUSE_PLAYS, ROW_END
from analyzer.engines.shoe.dealing.records import HAND_SEPARATOR, RecordReader
from analyzer.engines.shoe.dealing.wagers import DealtWagers, WageredTable
from analyzer.support.errors import GameError

_MOST_RECORDS_KEPT = 50_000


def bet_column(bet: str, field: str) -> str:
    return f"{bet}_{field}"


class WagerLog:
    def __init__(self, table: WageredTable) -> None:
        if max(sum(len(book.nets) for book in table.books), len(table.kinds)) >= HOUSE_PLAYS:
            raise GameError(f"These bets have too many settlements to log. Use fewer than {HOUSE_PLAYS} in all.")
        self._table, self._books = table, table.books
        self._seats = [seat for seat in all_seats(self._books) if any(seat in book.dealt_seats for book in self._books)]
        self._deciding = [at for at, book in enumerate(self._books) if book.has_decisions]
        self._nets = [net for book in self._books for net in book.nets]

    @property
    def fields(self) -> tuple[str, ...]:
        """`stake` and `net` are those of all the seat's bets together."""
        names = [book.bet.name for book in self._books]
        actions = [bet_column(names[at], "actions") if place else "actions" for place, at in enumerate(self._deciding)]
        money = (bet_column(name, field) for name in names for field in ("stake", "net"))
        return ("round", "seat", "shoe", *self._seats, *actions, "stake", "net", *money)

    def rows(self, batches: Iterable[DealtWagers]) -> Iterator[tuple[str, ...]]:
        kept = lru_cache(_MOST_RECORDS_KEPT)
        readers = [kept(RecordReader(book, self._table.kinds).read) for book in self._books]
        money = [kept(partial(self._money, list(box.values()))) for box in self._table.staked.boxes]
        places = [
            [(at, book.seats.index(seat)) for at, book in enumerate(self._books) if seat in book.seats]
            for seat in self._seats
        ]
        round_ = shoe = 0
        for dealt in batches:
            records = iter(dealt.record.split(bytes([ROW_END])))
            for new_shoe in dealt.shuffled.tolist():
                round_ += 1
                if new_shoe:
                    shoe += 1
                for seat, money_of in enumerate(money, 1):
                    bets = [read(next(records)) for read in readers]
                    # Each bet looks at a seat's cards from the first, so the one that looks furthest shows them all.
                    cards = (max((bets[at].cards[place] for at, place in each), key=_extent) for each in places)
                    actions = (bets[at].actions for at in self._deciding)
                    paid = money_of(tuple(tuple(bet.pays) for bet in bets))
                    yield str(round_), str(seat), str(shoe), *cards, *actions, *paid

    def _money(self, stakes: list[Fraction], pays: tuple[tuple[int, ...], ...]) -> list[str]:
        nets = [stake * sum(self._nets[pay] for pay in hands) for stake, hands in zip(stakes, pays, strict=True)]
        pairs = [(sum(stakes), sum(nets)), *zip(stakes, nets, strict=True)]
        return [f"{float(amount):.15g}" for pair in pairs for amount in pair]


def _extent(cards: str) -> tuple[bool, int]:
    return HAND_SEPARATOR in cards, len(cards)
