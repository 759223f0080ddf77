"""Looking up what a set of cards makes. `scoring.py` builds the tables.

In a set of cards, the bit of a card is 13 x its suit + its rank, from 0 for a two. Jokers come after the 52.
"""

from typing import NamedTuple

from analyzer.jit.bits import bit_count
from analyzer.jit.compiler import inlined, kernel
from analyzer.support.arrays import Indices, Integers

RANKS, SUITS, ONE_SUIT = 13, 4, 2**13 - 1
#: A *rank key* counts a set's cards of each rank in base 5: the seven low ranks in these bits, and the others above.
LOW_BITS, LOW_MASK = 17, 2**17 - 1


class HandTables(NamedTuple):
    """A hand's *score* is greater if it is better. Its *pattern* has a bit for each line that it makes."""

    wild: int
    #: By the ranks of one suit, as 13 bits.
    rank_keys: Integers
    #: By the two parts of a rank key. Their sum numbers the multiset of ranks.
    low_places: Indices
    high_places: Indices
    #: By the number of wild cards, and then by the other cards' multiset of ranks.
    scores: Indices
    patterns: Integers
    #: For the hands that need one suit: by the number of wild cards, and then by that suit's ranks.
    suited_scores: Indices
    suited_patterns: Integers
    #: The bits of the lines that ask for certain cards; and rows of a set that will do, with its line's bit.
    holding_lines: int
    holdings: Integers


@inlined
def of_suit(cards: int, suit: int) -> int:
    return cards >> RANKS * suit & ONE_SUIT


@inlined
def _multiset(tables: HandTables, naturals: int) -> int:
    key = 0
    for suit in range(SUITS):
        key += tables.rank_keys[of_suit(naturals, suit)]
    place: int = tables.low_places[key & LOW_MASK] + tables.high_places[key >> LOW_BITS]
    return place


@inlined
def score_of(tables: HandTables, cards: int) -> int:
    wilds, naturals = bit_count(cards & tables.wild), cards & ~tables.wild
    score: int = tables.scores[wilds, _multiset(tables, naturals)]
    for suit in range(SUITS):
        score = max(score, tables.suited_scores[wilds, of_suit(naturals, suit)])
    return score


@inlined
def pattern_of(tables: HandTables, cards: int) -> int:
    wilds, naturals = bit_count(cards & tables.wild), cards & ~tables.wild
    pattern: int = tables.patterns[wilds, _multiset(tables, naturals)]
    for suit in range(SUITS):
        pattern |= tables.suited_patterns[wilds, of_suit(naturals, suit)]
    allowed = ~tables.holding_lines
    for row in range(len(tables.holdings)):
        if not tables.holdings[row, 0] & ~cards:
            allowed |= tables.holdings[row, 1]
    return pattern & allowed


@kernel
def look_up(tables: HandTables, hands: Integers, wants_scores: bool, out: Integers) -> None:
    """Each hand's score, or else its pattern."""
    for at in range(len(hands)):
        out[at] = score_of(tables, hands[at]) if wants_scores else pattern_of(tables, hands[at])
