"""Cards as the rules get them. Asking for what the bet does not tell apart would give a wrong answer unsaid."""

import operator
from collections.abc import Callable
from numbers import Real
from typing import Any

from analyzer.cards.card import RANK_LETTERS, TEN, Card
from analyzer.cards.kinds import Partition
from analyzer.errors import GameError
from analyzer.progress import say_once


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


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[[int, Any], Any]:
    def compared(_: int, other: Any) -> Any:
        if isinstance(other, _RankOfAnyTen) or (
            isinstance(other, Real) and len({compare(rank, other) for rank in range(TEN, len(RANK_LETTERS) + 1)}) > 1
        ):
            say_once(
                "Warning: these rules compare the rank of a ten-valued card, but 10, J, Q and K all come to them as a "
                "10. If those should differ, the figures are wrong: give the bet kinds=Kinds.RANKS. If not, use "
                "card.value."
            )
        return compare(TEN, int(other) if isinstance(other, _RankOfAnyTen) else other)

    return compared


class _RankOfAnyTen(int):
    """It only warns, since rules that say `rank == 10` may well mean any card worth ten."""

    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(
        _comparison, (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
    )
    __hash__ = int.__hash__


class _AnyTen(_Value):
    __slots__ = ()

    @property
    def rank(self) -> int:
        return _RankOfAnyTen(TEN)

    @property
    def value(self) -> int:
        return TEN


def masked_cards(kinds: Partition, by_value: bool) -> list[Card]:
    """One for each kind. Where all ten-valued cards are alike they come as a ten, even from a deck that has none."""
    tens = {card.rank for card in kinds.deck.cards if card.value == TEN}
    masked = []
    for card, members in zip(kinds.cards, kinds.members, strict=True):
        is_any_ten = {each.rank for each in members} == tens and (by_value or len(tens) > 1)
        rank = TEN if is_any_ten else card.rank
        if card.suit or card.is_joker:
            masked.append(Card(rank, card.suit))
        elif is_any_ten and len(tens) > 1:
            masked.append(_AnyTen(rank))
        else:
            masked.append(_Value(rank) if by_value else _Rank(rank))
    return masked
