"""Gymnasium's Blackjack-v1 by plain recursion over hands, for any policy and shoe."""

from fractions import Fraction
from functools import cache

DECK = (4,) * 9 + (16,)


def observe(cards):
    """The total, and whether an ace is usable."""
    usable = 1 in cards and sum(cards) <= 11
    return sum(cards) + 10 * usable, int(usable)


class Environment:
    """`hits` gives the chance of a hit for each observation. With no `counts` the deck is infinite."""

    def __init__(self, hits, *, natural=False, counts=None):
        self.hits, self.natural, self.counts = hits, natural, counts
        self.value, self.dealer = cache(self.value), cache(self.dealer)

    def draws(self, *out):
        left = [count - out.count(card) for card, count in enumerate(self.counts, 1)] if self.counts else DECK
        return [(card, Fraction(count, sum(left))) for card, count in enumerate(left, 1) if count]

    def add(self, cards, card):
        """In an infinite deck, all that matters of three cards is their sum and any ace."""
        cards = tuple(sorted((*cards, card)))
        return cards if self.counts or len(cards) < 3 else (int(1 in cards), sum(cards) - (1 in cards), 0)

    def dealer(self, cards, mine, total, is_natural):
        his = observe(cards)[0]
        if his < 17:
            draws = self.draws(*cards, *mine)
            return sum(chance * self.dealer(self.add(cards, card), mine, total, is_natural) for card, chance in draws)
        won = 1 if his > 21 else (total > his) - (total < his)
        if is_natural and self.natural:
            return won * Fraction(3, 2)
        return 1 if is_natural and (his, len(cards)) != (21, 2) else won

    def stand(self, cards, up):
        total = observe(cards)[0]
        return self.dealer((up,), cards if self.counts else (), total, (total, len(cards)) == (21, 2))

    def hit(self, cards, up):
        return sum(chance * self.value(self.add(cards, card), up) for card, chance in self.draws(*cards, up))

    def value(self, cards, up):
        total, usable = observe(cards)
        if total > 21:
            return -1
        chance = self.hits(total, up, usable) if len(cards) > 1 else 1
        return (chance and chance * self.hit(cards, up)) + (chance != 1 and (1 - chance) * self.stand(cards, up))

    @property
    def ev(self):
        return sum(chance * self.value((), up) for up, chance in self.draws())
