"""Text as a reader sees it: a ten is 10, and no character is a control. JSON and stored charts spell a ten T."""

import re
from collections.abc import Iterable, Mapping

from analyzer.cards.card import TEN, Card
from analyzer.cards.kinds import Partition
from analyzer.cards.notation import format_cards

#: A T that is a word of its own, or has only a suit after it.
_TEN = re.compile(r"(?<![^\W_])T(?=[cdhs]?(?![^\W_]))")
#: What a terminal would obey, what XML cannot hold, and what reverses the direction of the text.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """On one line, with a space for each control character."""
    return text if text.isprintable() else _CONTROLS.sub(" ", text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def with_tens(text: str) -> str:
    """Spell the card T as 10. Only for text that names cards, since a user's own words may hold a T."""
    return _TEN.sub("10", text) if "T" in text else text


def capitalised(text: str) -> str:
    """`str.capitalize` would lower the rest, and with it an ace's A or a name's capitals."""
    return text[:1].upper() + text[1:]


def safe_label(label: str) -> str:
    """A label without commas. Where the decimal mark is a comma, a spreadsheet would take 8,8 for a number."""
    return label.replace(",", " ")


def cards_in_words(cards: Iterable[Card]) -> str:
    return with_tens(format_cards(cards))


def seats_in_words(cards: Mapping[str, Iterable[Card]]) -> str:
    return "; ".join(f"{seat} {shown}" for seat, held in cards.items() if (shown := cards_in_words(held)))


def ten_stands_for(kinds: Partition) -> str:
    """A sentence on which picture cards 10 stands for, or nothing if these kinds of card tell them apart."""
    ranks = [{card.rank for card in members} for members in kinds.members]
    pictures = sorted({rank for some in ranks if len(some) > 1 and min(some) >= TEN for rank in some} - {TEN})
    if not pictures:
        return ""
    *others, last = (str(Card(rank)) for rank in pictures)
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"The card 10 stands for {listed}{' too' if any(TEN in some for some in ranks) else ''}."
