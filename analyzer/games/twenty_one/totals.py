"""A hand as a player names it by its total: 16, "hard 12", "soft 18"."""

import re
from itertools import combinations_with_replacement

from analyzer.cards.card import ACE, Card
from analyzer.games.twenty_one.hand import Hand
from analyzer.rules.conventions import Total
from analyzer.support.errors import HandError

_TOTAL = re.compile(r"(?P<kind>hard|soft|[hs](?=1[1-9]|2\d)|)[ _-]*(?P<total>\d\d?)(?: (?P<after>hard|soft))?")
#: A card of each value. A Spanish deck has no ten, but every deck has a king.
_CARDS = (Card(13), *map(Card, range(9, 1, -1)), Card(ACE))


def read_total(text: str, *, may_be_a_card: bool) -> Total | None:
    """The total that a text names, or None if it names cards, as 88 does. So does 4 to 10, if it `may_be_a_card`."""
    if not (found := _TOTAL.fullmatch(" ".join(text.lower().split()))):
        return None
    kind, total = found["kind"] or found["after"] or "", int(found["total"])
    if not kind and total not in range(11 if may_be_a_card else 4, 22):
        return None
    wanted = (total, kind.startswith("s"))
    hands = (cards for size in (2, 3) for cards in combinations_with_replacement(_CARDS, size))
    examples = [cards for cards in hands if Hand.of(*cards)[:2] == wanted and total <= 21]
    if not examples and len(kind) == 1:
        return None
    if not examples:
        raise HandError(f"There is no {kind} {total}. Hard totals are from 4 to 21, and soft ones from 12 to 21.")
    return Total(str(Hand.of(*examples[0])), examples)
