"""The cards that a designer's rules are given. One stands in for each kind, and notes what the rules read of it.

Nothing is refused here. If the rules read something on which a kind's cards differ, `kind_check.py` tries them all.
"""

import operator
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

from analyzer.cards.card import TEN, Card
from analyzer.cards.kinds import Partition


class Spelling(NamedTuple):
    """How a stand-in is written, where its kind leaves that open.

    If other spellings than the default change the play, the rules are looking for a suit or a picture in the text.
    """

    #: The suit to show on a card whose kind takes in every suit.
    suit: str = ""
    #: The rank of the card that stands for every ten-valued one. With None it has a name that no rule can know.
    ten: int | None = TEN


class _Nameless(Card):
    """A face that is ordered as a ten is, but equals no card that a rule could name."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Nameless) and self.suit == other.suit

    def __hash__(self) -> int:
        return 0

    def __str__(self) -> str:
        return f"?{self.suit}"


class Reads:
    """What the rules have read of cards, where their kinds do not settle it."""

    def __init__(self, key: Callable[[Card], object] | None = None) -> None:
        """`key` is the function that defines the bet's kinds, if it has its own (`Kinds.by`)."""
        #: By a kind's cards: the attributes that were read, and on which those cards differ.
        self.attributes: defaultdict[tuple[Card, ...], set[str]] = defaultdict(set)
        #: Whether a card that has no suit was written out, looked up, or compared with one that has.
        self.may_spell_suits = False
        #: Whether the face was read of a card that stands for every ten-valued one.
        self.may_spell_pictures = False
        #: Reads are noted only while a rule runs, since the engine too compares and hashes the cards in steps.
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
        """Record that a rule has read these attributes of a card, if its kind does not settle them."""
        if not self.is_on:
            return
        new = card.unsettled.intersection(attributes).difference(self.attributes.get(card.members, ()))
        if new and not self._is_in_key():
            self.attributes[card.members] |= new

    def _is_in_key(self) -> bool:
        """Whether the reader is the kinds' own key, which gives the same for all cards of a kind whatever it reads."""
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code is not self._key_code:
            frame = frame.f_back
        return frame is not None


def _code_of(key: Any) -> CodeType | None:
    """The code object of a plain function or method that takes just a card. None for any other key."""
    code = getattr(key, "__code__", None)
    return code if code and code.co_argcount == 1 + hasattr(key, "__self__") and not code.co_kwonlyargcount else None


def _attribute(name: str) -> Any:
    """A property of `StandIn` that notes the read, and gives the real card's attribute."""

    def read(card: "StandIn") -> object:
        card.reads.note(card, name)
        return getattr(card.real, name)

    return property(read)


def _ordering(compare: Callable[[Any, Any], bool]) -> Any:
    """A comparison method of `StandIn`, which goes by the faces and notes that they were read."""

    def compared(card: "StandIn", other: object) -> bool:
        return compare(card.read_face(), other.read_face() if isinstance(other, StandIn) else other)

    return compared


class StandIn(Card):
    """A card that stands for a kind. It has the attributes of a `real` one, and is written and compared as its `face`.

    The face has no suit where the kind takes in every suit, so that under `Kinds.RANKS` a pair is two equal cards.
    Where the bet goes by values, every ten-valued card has the face of a ten.
    """

    face: Card
    real: Card
    #: The deck's cards of this kind.
    members: tuple[Card, ...]
    reads: Reads
    #: The attributes on which the members differ.
    unsettled: frozenset[str]
    #: The attributes that the face gives away.
    shown: tuple[str, ...]
    #: Whether it stands for tens and pictures alike.
    is_any_ten: bool

    @classmethod
    def of(cls, kinds: Partition, kind: int, reads: Reads, spelling: Spelling, bets_own: Partition) -> "StandIn":
        """The stand-in for one of `kinds`, which are `bets_own` or finer."""
        face, members = kinds.cards[kind], kinds.members[kind]
        card = cls(*face)
        card.members, card.reads = members, reads
        card.shown = ("rank", "suit") if kinds.tells_suit(kind) else ("rank",)
        suited = Card(face.rank, spelling.suit)
        card.face = suited if not face.suit and suited in members else face
        card.real = next(each for each in members if card.face in (each, Card(each.rank)))
        card.is_any_ten = _is_any_ten(bets_own, members[0])
        if card.is_any_ten:
            card.face = Card(spelling.ten, card.face.suit) if spelling.ten else _Nameless(TEN, card.face.suit)
            card.shown = card.shown[1:]
        attributes = ("rank", "suit", "value", "high_rank", "is_joker")
        card.unsettled = frozenset(name for name in attributes if len({getattr(each, name) for each in members}) > 1)
        return card

    rank, suit, value, high_rank, is_joker = map(_attribute, ("rank", "suit", "value", "high_rank", "is_joker"))
    __lt__, __le__, __gt__, __ge__ = map(_ordering, (operator.lt, operator.le, operator.gt, operator.ge))

    def read_face(self, *, may_meet_a_suit: bool = False) -> Card:
        """The face, noted as read. It `may_meet_a_suit` if the rules could hold it against a card with a suit."""
        if self.reads.is_on:
            self.reads.note(self, *self.shown)
            self.reads.may_spell_pictures |= self.is_any_ten
            self.reads.may_spell_suits |= may_meet_a_suit and "suit" in self.unsettled and "suit" not in self.shown
        return self.face

    def __eq__(self, other: object) -> bool:
        if isinstance(other, StandIn):
            # An unfolding has one stand-in for each kind, so equal ones are the same object, unless both are tens of a
            # divided kind. One that the rules' own cache has kept from an earlier unfolding must not pass for ours.
            if self.reads.is_on and other.reads is self.reads and self.is_any_ten and other.is_any_ten:
                return self.read_face() == other.read_face()
            if other is self:
                self.read_face()
            return other is self
        if not isinstance(other, tuple) or len(other) != len(self):
            return False
        face = self.read_face(may_meet_a_suit=bool(other[1]))
        is_written_t = self.is_any_ten and face == Card(TEN, face.suit)
        # Against a picture, the card answers by its real rank. That is noted, so the tens get divided and tried.
        names_a_picture = is_written_t and isinstance(other[0], int) and other[0] > TEN
        return (Card(self.rank, face.suit) if names_a_picture else face) == other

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


def _is_any_ten(kinds: Partition, card: Card) -> bool:
    """Whether the kinds go by values, and this card's kind takes in every ten-valued rank that the deck has."""
    tens = {each.rank for each in kinds.deck.copies if each.value == TEN}
    goes_by_values = all(len({each.value for each in members}) == 1 for members in kinds.members)
    return len(tens) > 1 and goes_by_values and {each.rank for each in kinds.members[kinds.index(card)]} == tens


def face_of(card: Card) -> Card:
    """A card from a step as a plain card, without noting a read."""
    return card.face if isinstance(card, StandIn) else card
