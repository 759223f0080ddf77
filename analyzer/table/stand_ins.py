"""The cards that a designer's rules get: one stands in for each kind, and notes what is read of it.

Nothing is refused here. If they read something on which a kind's cards differ, `table/alike.py` tries them all.
"""

import operator
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

from analyzer.cards.card import Card
from analyzer.cards.kinds import Partition


class Reads:
    """What the rules have read of cards, where their kinds do not settle it."""

    def __init__(self, key: Callable[[Card], object] | None = None) -> None:
        #: By a kind's cards: the attributes that were read, and on which those cards differ.
        self.attributes: defaultdict[tuple[Card, ...], set[str]] = defaultdict(set)
        #: Whether a card that has no suit was written out, looked up, or compared with one that has.
        self.may_spell_suits = False
        #: Only while a rule runs, since the engine compares and hashes the cards in steps too.
        self.is_on = False
        self._key_code = _code_of(key)

    def during(self, rule: Callable[..., Any], *arguments: object) -> Any:
        """Call a rule, and note what it reads."""
        self.is_on = True
        try:
            return rule(*arguments)
        finally:
            self.is_on = False

    def note(self, card: "StandIn", *attributes: str) -> None:
        if not self.is_on:
            return
        new = card.unsettled.intersection(attributes).difference(self.attributes.get(card.members, ()))
        if new and not self._is_in_key():
            self.attributes[card.members] |= new

    def _is_in_key(self) -> bool:
        """Whatever the key of `Kinds.by` reads, it gives the same for every card of a kind."""
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code is not self._key_code:
            frame = frame.f_back
        return frame is not None


def _code_of(key: Any) -> CodeType | None:
    """That of a plain function or method of one card."""
    code = getattr(key, "__code__", None)
    return code if code and code.co_argcount == 1 + hasattr(key, "__self__") and not code.co_kwonlyargcount else None


def _attribute(name: str) -> Any:
    def read(card: "StandIn") -> object:
        card.reads.note(card, name)
        return getattr(card.real, name)

    return property(read)


def _ordering(compare: Callable[[Any, Any], bool]) -> Any:
    def compared(card: "StandIn", other: object) -> bool:
        return compare(card.read_face(), other.read_face() if isinstance(other, StandIn) else other)

    return compared


class StandIn(Card):
    """Its attributes are those of a `real` card of the kind. It is written and compared as its `face`.

    The face has no suit where the kind takes in every suit, so that under `Kinds.RANKS` a pair is two equal cards.
    """

    face: Card
    real: Card
    members: tuple[Card, ...]
    reads: Reads
    #: The attributes on which the members differ, and those that the face shows.
    unsettled: frozenset[str]
    shown: tuple[str, ...]

    @classmethod
    def of(cls, kinds: Partition, kind: int, reads: Reads, suit: str = "") -> "StandIn":
        """With `suit`, a face that has none shows that one."""
        face, members = kinds.cards[kind], kinds.members[kind]
        card = cls(*face)
        card.members, card.reads = members, reads
        card.shown = ("rank", "suit") if kinds.tells_suit(kind) else ("rank",)
        card.face = Card(face.rank, suit) if not face.suit and Card(face.rank, suit) in members else face
        card.real = next(each for each in members if card.face in (each, Card(each.rank)))
        attributes = ("rank", "suit", "value", "high_rank", "is_joker")
        card.unsettled = frozenset(name for name in attributes if len({getattr(each, name) for each in members}) > 1)
        return card

    rank, suit, value, high_rank, is_joker = map(_attribute, ("rank", "suit", "value", "high_rank", "is_joker"))
    __lt__, __le__, __gt__, __ge__ = map(_ordering, (operator.lt, operator.le, operator.gt, operator.ge))

    def read_face(self, *, may_meet_a_suit: bool = False) -> Card:
        if self.reads.is_on:
            self.reads.note(self, *self.shown)
            self.reads.may_spell_suits |= may_meet_a_suit and "suit" in self.unsettled and "suit" not in self.shown
        return self.face

    def __eq__(self, other: object) -> bool:
        if isinstance(other, StandIn):
            # There is one for each kind. One that a cache of the rules has kept from an earlier unfolding is another.
            if other is self:
                self.read_face()
            return other is self
        if not isinstance(other, tuple) or len(other) != len(self):
            return False
        return self.read_face(may_meet_a_suit=bool(other[1])) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.read_face(may_meet_a_suit=True))

    def __str__(self) -> str:
        return str(self.read_face(may_meet_a_suit=True))

    def __repr__(self) -> str:
        return repr(self.read_face(may_meet_a_suit=True))

    def __iter__(self) -> Iterator[Any]:
        return iter((self.rank, self.suit))

    def __getitem__(self, place: Any) -> Any:
        return self.rank if place == 0 else tuple(self)[place]

    def __reduce__(self) -> tuple[type[Card], tuple[int | str, ...]]:
        return Card, tuple(self.read_face(may_meet_a_suit=True))

    @classmethod
    def _make(cls, fields: Any) -> Any:  # type: ignore[override]
        """For `_replace`, which gives another card and no stand-in."""
        return Card(*fields)


def face_of(card: Card) -> Card:
    """The plain card that one in a step is written as."""
    return card.face if isinstance(card, StandIn) else card
