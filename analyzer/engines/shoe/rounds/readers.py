"""Several bets going through the same cards.

Bets ask for the seats' cards in different orders. So a card that is shown because one bet asks for it waits for each of
the others, until that asks for it too.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from analyzer.engines.shoe.rounds.cards import RoundCards
from analyzer.engines.shoe.rounds.places import DROPPED, Place, Playing, Seat, Settled, TooCostlyError
from analyzer.engines.shoe.states.table import TerminalState
from analyzer.support.limits import MOST_CARDS_SHOWN

#: Cards in the order shown, each as its seat and its common kind.
Waiting = tuple[tuple[Seat, int], ...]


class Reader(NamedTuple):
    """One bet's way through the shared cards."""

    place: Place
    #: The cards that have been shown and that the bet has yet to ask for.
    waiting: Waiting = ()

    def wants(self, seat: Seat) -> bool:
        """Whether the bet may ask for a card of this seat that has not been shown."""
        if isinstance(self.place, Settled):
            return False
        return self.place.needs.get(seat, 0) > sum(its_seat == seat for its_seat, _ in self.waiting)

    @property
    def is_suited(self) -> bool:
        """Whether the bet may yet tell apart two cards of a pool."""
        return not isinstance(self.place, Settled) and self.place.is_suited


#: One for each bet at each box.
Readers = tuple[Reader, ...]


class Showing:
    """Shows cards to readers.

    Each method gives every way in which they can go on: two after a peek, and none if the line is dropped.
    """

    def __init__(self, cards: RoundCards) -> None:
        self._cards, self._shown = cards, 0
        self._after_one = cache(self._show_to_one)

    def at(self, places: Sequence[Sequence[Place]]) -> list[Readers]:
        """The readers at the start of a round, given the places at which each bet may start."""
        return list(product(*([Reader(place) for place in each if place != DROPPED] for each in places)))

    def after(self, readers: Readers, seat: Seat, kind: int) -> list[Readers]:
        """The readers once this seat has shown one more card."""
        self._shown += 1
        if self._shown > MOST_CARDS_SHOWN:
            raise TooCostlyError
        return list(product(*[self._after_one(reader, seat, kind) for reader in readers]))

    def caught_up(self, place: Place, waiting: Waiting) -> Iterator[Reader]:
        """A bet's reader once it has taken every waiting card that it asks for, and dropped those that it never can."""
        if isinstance(place, Settled):
            if place != DROPPED:
                yield Reader(place)
            return
        seats = [seat for seat, _ in waiting]
        if place.seat in seats:
            at = seats.index(place.seat)
            for following in place.after(waiting[at][1]):
                yield from self.caught_up(following, waiting[:at] + waiting[at + 1 :])
            return
        kept = tuple(
            (seat, kind if place.is_suited else self._cards.pooled(kind))
            for at, (seat, kind) in enumerate(waiting)
            if seats[:at].count(seat) < place.needs.get(seat, 0)
        )
        # A finished hand goes straight on to its house, which may ask for the cards that wait.
        if kept and isinstance(place, Playing) and _is_terminal(place):
            yield from self.caught_up(place.bet.settling(place.state), kept)
        else:
            yield Reader(place, kept)

    def _show_to_one(self, reader: Reader, seat: Seat, kind: int) -> Readers:
        if not reader.wants(seat):
            return (reader,)
        return tuple(self.caught_up(reader.place, (*reader.waiting, (seat, kind))))


def _is_terminal(place: Playing) -> bool:
    return isinstance(place.bet.evaluation.graph.table.states[place.state], TerminalState)
