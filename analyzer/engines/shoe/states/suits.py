"""Suits for cards that are given without, where a bet follows them for only some cards."""

from collections import Counter
from collections.abc import Iterable, Sequence

from analyzer.cards.card import Card
from analyzer.engines.shoe.states.states import StateTable
from analyzer.support.errors import HandError


class Suits:
    """Picks the suit of a card that a bet pools with others: one that is not in use.

    That serves where any suit would do, and for the other cards of a split pair.
    """

    def __init__(self, table: StateTable, counts: Sequence[int], given: Iterable[Card]) -> None:
        self._table, self._left, self._used = table, list(counts), Counter[str]()
        for card in given:
            if len(kinds := table.kinds.matching(card)) == 1:
                self._take(kinds[0])

    def of(self, card: Card) -> Card:
        kinds, pools = self._table.kinds.matching(card), self._table.pools
        if len(kinds) > 1 and len({pools.of_kind[kind] for kind in kinds}) == 1:
            return self.pick(kinds)
        if len(kinds) > 1:
            raise HandError(f"This bet needs the suit of {card}. Write it as {card}s or {card}♠.")
        return card

    def pick(self, kinds: Sequence[int]) -> Card:
        cards = self._table.kinds.cards
        return self._take(min(kinds, key=lambda kind: (self._left[kind] <= 0, self._used[cards[kind].suit])))

    def _take(self, kind: int) -> Card:
        card = self._table.kinds.cards[kind]
        self._left[kind] -= 1
        self._used[card.suit] += 1
        return card
