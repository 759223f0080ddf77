"""The log of rounds in which each seat makes one bet."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import repeat

from analyzer.cards.counting import Counting
from analyzer.cards.notation import parse_cards
from analyzer.engines.shoe.dealing.batches import DealtRounds
from analyzer.engines.shoe.dealing.kernels.deal import ROW_END
from analyzer.engines.shoe.dealing.records import RecordReader
from analyzer.engines.shoe.dealing.transition_table import Rulebook
from analyzer.strategies.ramp import Ramp

_MOST_ROWS_KEPT = 200_000


class BetLog:
    def __init__(self, book: Rulebook, stakes: Sequence[Fraction], counting: Counting | None, ramp: Ramp) -> None:
        self._book, self._stakes, self._counting, self._ramp = book, stakes, counting, ramp
        self._reader = RecordReader(book)
        self._totalled = book.seats if book.conventions.total(()) is not None else ()
        self._total = lru_cache(_MOST_ROWS_KEPT)(lambda cards: str(book.conventions.total(parse_cards(cards))))

    @property
    def fields(self) -> tuple[str, ...]:
        book = self._book
        if book.has_decisions:
            results = ["actions"]
        else:
            results = [] if book.is_side_bet else [*(f"{seat}_total" for seat in self._totalled), "winner"]
        counts = ["running_count", "cards_left"] if self._counting else []
        return ("round", "seat", "shoe", *book.seats, *results, "stake", "net", *counts)

    def rows(self, batches: Iterable[DealtRounds]) -> Iterator[tuple[str, ...]]:
        describe = lru_cache(_MOST_ROWS_KEPT)(self._describe)
        round_ = shoe = 0
        for dealt in batches:
            records = iter(dealt.record.split(bytes([ROW_END])))
            for new_shoe, (step, count) in zip(dealt.shuffled.tolist(), self._counts(dealt), strict=False):
                round_ += 1
                if new_shoe:
                    shoe += 1
                for seat in range(len(self._stakes)):
                    yield str(round_), str(seat + 1), str(shoe), *describe(next(records), seat, step), *count

    def _counts(self, dealt: DealtRounds) -> Iterable[tuple[int, tuple[str, ...]]]:
        """By round: the step of the ramp, and what the log says of the count."""
        if self._counting is None:
            return repeat((0, ()))
        steps, (running, left) = self._ramp.places(self._counting.rounded(*dealt.starts)), dealt.starts
        kept = (running + self._counting.start_in_steps) / self._counting.scale
        texts = zip(map("{:.15g}".format, kept.tolist()), map(str, left), strict=True)
        return zip(steps.tolist(), texts, strict=True)

    def _describe(self, record: bytes, seat: int, step: int) -> tuple[str, ...]:
        book = self._book
        shown, actions, pays = self._reader.read(record)
        if book.has_decisions:
            shown.append(actions)
        elif not book.is_side_bet:
            cards = dict(zip(book.seats, shown, strict=True))
            shown += [self._total(cards[each]) for each in self._totalled]
            shown.append(book.conventions.sides[book.machine.winners[pays[0]]])
        stake = self._stakes[seat] * self._ramp.bets[step]
        net = book.nets[pays[0]] if len(pays) == 1 else sum(book.nets[pay] for pay in pays)
        return *shown, f"{float(stake):.15g}", f"{float(net) * float(stake) if stake else 0:.15g}"
