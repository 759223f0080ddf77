"""Several bets reading the same cards. A card that one asks for waits for the others, until they ask for it too."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from analyzer.engines.shoe.rounds.cards import RoundCards
from analyzer.engines.shoe.rounds.places import DROPPED, Place, Playing, Seat, Settled, TooCostlyError
from analyzer.engines.shoe.states.states import TerminalState
from analyzer.support.limits import MOST_CARDS_SHOWN

Waiting = tuple[tuple[Seat, int], ...]


class Reader(NamedTuple):
    place: Place
    #: The cards that have been shown and that it has yet to ask for, each with its seat.
    waiting: Waiting = ()

    def wants(self, seat: Seat) -> bool:
        """Whether it may ask for a card of this seat that has not been shown."""
        if isinstance(self.place, Settled):
            return False
        return self.place.needs.get(seat, 0) > sum(its_seat == seat for its_seat, _ in self.waiting)

    @property
    def is_suited(self) -> bool:
        return not isinstance(self.place, Settled) and self.place.is_suited


Readers = tuple[Reader, ...]


class Showing:
    """Each method gives every way that the readers can go on: two after a peek, and none if the line is dropped."""

    def __init__(self, cards: RoundCards) -> None:
        self._cards, self._shown = cards, 0
        self._after_one = cache(self._show_to_one)

    def at(self, places: Sequence[Sequence[Place]]) -> list[Readers]:
        """Given where each may start."""
        return list(product(*([Reader(place) for place in each if place != DROPPED] for each in places)))

    def after(self, readers: Readers, seat: Seat, kind: int) -> list[Readers]:
        self._shown += 1
        if self._shown > MOST_CARDS_SHOWN:
            raise TooCostlyError
        return list(product(*[self._after_one(reader, seat, kind) for reader in readers]))

    def caught_up(self, place: Place, waiting: Waiting) -> Iterator[Reader]:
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
        if kept and isinstance(place, Playing) and _has_ended(place):
            yield from self.caught_up(place.party.settling(place.state), kept)
        else:
            yield Reader(place, kept)

    def _show_to_one(self, reader: Reader, seat: Seat, kind: int) -> Readers:
        if not reader.wants(seat):
            return (reader,)
        return tuple(self.caught_up(reader.place, (*reader.waiting, (seat, kind))))


def _has_ended(place: Playing) -> bool:
    return isinstance(place.party.evaluation.graph.table.states[place.state], TerminalState)
