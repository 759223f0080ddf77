"""What the twenty-one games call their seats, actions, chart labels and options.

The name of a seat or an action carries its role.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache

from analyzer.cards.card import TEN, Card
from analyzer.games.twenty_one.hand import Hand
from analyzer.rules.options import odds
from analyzer.rules.roles import ActionRole, SeatRole

PLAYER = SeatRole.PLAYER.named("player")
DEALER = SeatRole.HOUSE.named("dealer")

HIT = ActionRole.HIT.named("hit")
STAND = ActionRole.STAND.named("stand")
DOUBLE = ActionRole.DOUBLE.named("double")
SPLIT = ActionRole.SPLIT.named("split")
SURRENDER = ActionRole.SURRENDER.named("surrender")
RESCUE = ActionRole.SURRENDER.named("rescue")
EVEN_MONEY = ActionRole.EVEN_MONEY.named("even-money")
INSURANCE = ActionRole.INSURANCE.named("insurance")

#: The titles of a chart's blocks.
HARD, SOFT, PAIRS, AGAINST_AN_ACE = "Hard", "Soft", "Pairs", "Against an ace"
AGAINST_A_NATURAL = "Against a two-card 21"
FREE_HAND, AFTER_A_DOUBLE, RESCUE_BLOCK = "Free hand, after a split", "After a double", "Rescue, after a double"
#: By the number of doubles made: what a block for a number of cards adds to its title.
DOUBLED = ("", ", doubled once", ", doubled twice", ", doubled three times")

#: By option, then by value: a few words for the line of rules on a chart. The words under `...` serve any other value,
#: which goes in the braces. A value that goes without saying has empty words.
_PHRASES: Mapping[str, Mapping[object, str]] = {
    "dealer_hits_soft_17": {True: "the dealer hits a soft 17", False: "the dealer stands on a soft 17"},
    "dealer_22_pushes": {True: "the dealer's 22 pushes", False: "the dealer's 22 is a bust"},
    "peek": {True: "the dealer peeks", False: "no peek"},
    "hole_card_seen": {True: "you see the hole card", False: ""},
    "blackjack_pays": {...: "a blackjack pays {}"},
    "pontoon_pays": {...: "a Pontoon pays {}"},
    "trick_pays": {...: "a five card trick pays {}"},
    "naturals": {
        "both": "either side's blackjack beats another 21",
        "player": "only your blackjack beats another 21",
        "none": "a blackjack is an ordinary 21",
        "pay-only": "your blackjack ties any 21",
    },
    "pontoon_tie": {
        "lose": "a Pontoon loses to the dealer's",
        "push": "a Pontoon pushes with the dealer's",
        "win": "a Pontoon beats the dealer's",
    },
    "double_on": {"any": "double on any total", "none": "no paid double", ...: "double on hard {}"},
    "double_soft": {True: "a soft hand may double by its total with the ace as 1", False: ""},
    "free_double_on": {"any": "every double is free", "none": "no free double", ...: "a free double on hard {}"},
    "max_doubles": {0: "no double", 1: "double once", 2: "double twice", ...: "double {} times"},
    "double_after_split": {True: "a split hand may double", False: "no double after a split"},
    "stand_after_double": {True: "a double need not take a card", False: "a double takes a card"},
    "trick_on_doubles": {True: "a trick's odds apply to doubles", False: "a trick's odds do not apply to doubles"},
    "rescue": {True: "a doubled hand may be rescued", False: "no rescue"},
    "draw_on_soft_21": {True: "a soft 21 may draw", False: "a soft 21 stands"},
    "max_hands": {1: "no split", ...: "split to {} hands"},
    "resplit_aces": {True: "aces may be resplit", False: "aces are not resplit"},
    "hit_split_aces": {True: "split aces may draw", False: "split aces get one card"},
    "bonus_after_split": {True: "a split hand may earn a bonus", False: "no bonus after a split"},
    "surrender": {"none": "no surrender", "early-ten": "early surrender against a ten", ...: "{} surrender"},
    "charlie": {0: "no Charlie", ...: "{} cards win outright"},
    "original_bet_only": {
        True: "the dealer's {natural} takes only the initial bet",
        False: "the dealer's {natural} takes doubles too",
    },
    "insurance": {True: "insurance is offered", False: "no insurance"},
    "even_money": {True: "even money is offered", False: "no even money"},
    "qualifies_at": {...: "the dealer qualifies with {}"},
    "bust_pays_raise": {True: "a dealer's bust pays the raise too", False: "a dealer's bust returns the raise"},
    "tens_pair": {True: "unlike ten-valued cards pair in 2 Up", False: "only like ranks pair in 2 Up"},
    "pair_pays": {...: "2 Up pays {} on a pair"},
    "three_of_a_kind_pays": {...: "2 Up pays {} on three of a kind"},
}


def total_label(hand: Hand) -> str:
    """A hand as one would call it: "16", "soft 18", "21" or "bust"."""
    if hand.bust:
        return "bust"
    return str(hand) if hand.soft and hand.total < 21 else str(hand.total)


@cache
def value_label(value: int) -> str:
    """A card's value as a chart heads its column: "2" to "10", or "A"."""
    return "10" if value == TEN else str(Card(value))


def phrase_for(name: str, value: object, natural: str = "blackjack") -> str | None:
    """An option's value in a few words, or None if the family has no words for it."""
    phrases = _PHRASES.get(name, {})
    if isinstance(value, Fraction):
        value = odds(value)
    phrase = phrases.get(value)
    if phrase is None and not isinstance(value, bool):  # A variant may have a flag where we have words or numbers.
        phrase = phrases.get(...)
    return phrase and phrase.format(value, natural=natural)
