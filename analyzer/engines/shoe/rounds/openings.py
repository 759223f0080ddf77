"""Dealing the start of a round card by card, until the kernels can take over.

They can once no bet tells apart two cards of a pool, and the hands that are still being played draw only cards that
no other bet looks at. In blackjack with 21+3 that is after three cards.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from analyzer.engines.shoe.rounds.cards import RoundCards
from analyzer.engines.shoe.rounds.places import BetAtBox, Playing, Seat, Settled, TooCostlyError
from analyzer.engines.shoe.rounds.readers import Readers, Showing
from analyzer.support.limits import MOST_OPENING_STEPS

#: The cards that have been dealt, as their common kinds, sorted.
Removed = tuple[int, ...]


class Opening(NamedTuple):
    """A point at which the kernels can take over."""

    readers: Readers
    #: By the cards dealt: in how many ways the shoe can deal them and come to these readers.
    ways: dict[Removed, int]


class _Branch(NamedTuple):
    """Kinds of one pool that lead to the same readers when one of them is dealt next."""

    kinds: frozenset[int]
    #: How many cards of those kinds the fresh shoe has.
    cards: int
    #: The kind that is then counted as removed.
    removed: int
    readers: Readers
    #: Whether any of those readers may still tell apart two cards of a pool.
    is_suited: bool


def openings(bets: Sequence[BetAtBox], cards: RoundCards, showing: Showing) -> Iterator[Opening]:
    """Every opening of these bets. They are found a level at a time, each level with one more card dealt."""
    level: dict[Readers, dict[Removed, int]] = {
        readers: {(): ways} for readers, ways in Counter(showing.at([each.start() for each in bets])).items()
    }
    steps, is_infinite = 0, cards.arithmetic.infinite
    pooled = cache(lambda removed: tuple(sorted(map(cards.pooled, removed))))
    while level:
        dealing = []
        for readers, ways in level.items():
            if (seat := _seat_to_deal(readers)) is None:
                yield Opening(readers, ways)
                continue
            branches = _branches(readers, seat, cards, showing)
            dealing.append((ways, branches))
            steps += len(ways) * len(branches)
            if steps > MOST_OPENING_STEPS:
                raise TooCostlyError
        level = defaultdict(lambda: defaultdict(int))
        for ways, branches in dealing:
            rows = [(removed, pooled(removed), count) for removed, count in ways.items()]
            for branch in branches:
                reached, is_of_branch = level[branch.readers], branch.kinds.__contains__
                for removed, removed_by_pool, count in rows:
                    if left := branch.cards - (0 if is_infinite else sum(map(is_of_branch, removed))):
                        before = removed if branch.is_suited else removed_by_pool
                        reached[tuple(sorted((*before, branch.removed)))] += count * left
        level = {readers: ways for readers, ways in level.items() if ways}


def _seat_to_deal(readers: Readers) -> Seat | None:
    """The seat that gets the next card, or None if the kernels can take over.

    The bets that tell apart cards of a pool go first, so that as few cards as possible need be dealt by kind.
    """
    leader = next((reader.place for reader in readers if reader.is_suited), None)
    leader = leader or next((reader.place for at, reader in enumerate(readers) if _is_entangled(readers, at)), None)
    if leader is None:
        return None
    assert not isinstance(leader, Settled)
    if leader.seat is None:  # The cards of a split's hands are too many to deal out.
        raise TooCostlyError
    return leader.seat


def _is_entangled(readers: Readers, at: int) -> bool:
    """Whether the hand of the reader at this place must still be dealt card by card, for the other bets' sake."""
    (place, waiting), others = readers[at], readers[:at] + readers[at + 1 :]
    if not isinstance(place, Playing):
        return False
    seats = place.bet.seats_in_play(place.state)
    others_want_its_cards = any(other.wants(seat) for other in others for seat in seats)
    if others_want_its_cards or any(seat in seats for seat, _ in waiting):
        return True
    # The kernels take two boxes as alike, which they are not if one has cards waiting for its house.
    return bool(waiting) and any(isinstance(other.place, Playing) for other in others)


def _branches(readers: Readers, seat: Seat, cards: RoundCards, showing: Showing) -> list[_Branch]:
    """What can come of the next card at this seat."""
    is_suited, branches = any(reader.is_suited for reader in readers), []
    for members in cards.pools.members:
        alike: dict[Readers, list[int]] = defaultdict(list)
        for kinds in [(kind,) for kind in members] if is_suited else [members]:
            if any(cards.counts[kind] for kind in kinds):
                for following in showing.after(readers, seat, kinds[0]):
                    alike[following] += kinds
        for following, found in alike.items():
            stays_suited = any(reader.is_suited for reader in following)
            for some in [[kind] for kind in found] if stays_suited else [found]:
                held, removed = sum(cards.counts[kind] for kind in some), some[0] if stays_suited else members[0]
                branches.append(_Branch(frozenset(some), held, removed, following, stays_suited))
    return branches
