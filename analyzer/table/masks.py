"""Cards as the rules get them. Asking for what the bet does not tell apart would give a wrong answer unsaid."""

from analyzer.cards.card import TEN, Card
from analyzer.cards.kinds import Partition
from analyzer.errors import GameError


class _Rank(Card):
    """A card whose suit the bet does not follow."""

    __slots__ = ()

    @property
    def suit(self) -> str:
        raise GameError("asks for a card's suit. Give the bet kinds=Kinds.CARDS, or kinds that follow this card's suit")

    def __str__(self) -> str:
        return str(Card(*self))


class _Value(_Rank):
    """A card that the bet knows only by its value."""

    __slots__ = ()

    @property
    def high_rank(self) -> int:
        raise GameError("ranks the pictures, which are all tens here. Give the bet kinds=Kinds.RANKS")


def masked_cards(kinds: Partition, by_value: bool) -> list[Card]:
    """One for each kind. Where all ten-valued cards are alike they come as a ten, even from a deck that has none."""
    tens = {card.rank for card in kinds.deck.cards if card.value == TEN}
    masked = []
    for card, members in zip(kinds.cards, kinds.members, strict=True):
        is_any_ten = {each.rank for each in members} == tens and (by_value or len(tens) > 1)
        rank = TEN if is_any_ten else card.rank
        if card.suit or card.is_joker:
            masked.append(Card(rank, card.suit))
        else:
            masked.append(_Value(rank) if by_value or is_any_ten else _Rank(rank))
    return masked
