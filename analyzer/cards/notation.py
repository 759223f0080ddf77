"""Cards as people type them: `T`, `10`, `k`, `Ks`, `K♠`, `King`, `king of spades`."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from numbers import Integral, Number

from analyzer.cards.card import JOKER, RANK_LETTERS, SUIT_LETTERS, Card
from analyzer.support.errors import CardError
from analyzer.support.limits import MOST_CARDS_IN_A_DECK

Cards = str | int | Card | Iterable[str | int | Card]
#: The cards at each seat, in the order dealt.
Seats = Mapping[str, tuple[Card, ...]]
#: These match, in lower case, a rank and a rank with or without its suit.
RANK_PATTERN = r"(?:10|[2-9atjqk])"
CARD_PATTERN = rf"{RANK_PATTERN}[cdhs♣♦♥♠]?"

_RANK_WORDS = [
    "ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king",
]  # fmt: skip
_SUIT_WORDS = ["club", "diamond", "heart", "spade"]
_RANKS = {
    **{name: rank for rank, name in enumerate(_RANK_WORDS, 1)},
    **{name: rank for rank, name in enumerate(RANK_LETTERS.lower(), 1)},
    "deuce": 2, "10": 10, "1": 1,
}  # fmt: skip
_SUITS = {
    name: letter
    for letter, word, black, white in zip(SUIT_LETTERS, _SUIT_WORDS, "♣♦♥♠", "♧♢♡♤", strict=True)
    for name in (letter, word, f"{word}s", black, white)
}
_SPELLINGS = {name: Card(rank) for name, rank in _RANKS.items()} | {
    spelling: Card(rank, suit)
    for rank_name, rank in _RANKS.items()
    for suit_name, suit in _SUITS.items()
    for spelling in (rank_name + suit_name, suit_name + rank_name)
    # "Kings" and "tens" are plurals of unknown number, not spades.
    if len(rank_name) <= 2 or suit_name not in SUIT_LETTERS
}
_SPELLINGS |= dict.fromkeys(["joker", "jkr", "\N{PLAYING CARD BLACK JOKER}"], JOKER)
_SEPARATORS = re.compile(r"""[\s,;+/|\[\]()'"\u2018\u2019\u201c\u201d]+""")
_SUIT_AFTER_A_SPACE = re.compile(r"\s+(?:of\s+)?(?=[♣♦♥♠♧♢♡♤](?!\w)|(?:club|diamond|heart|spade)s?\b)")
_WORD = re.compile(r"[\w♣♦♥♠]+")
_INVISIBLE = dict.fromkeys(map(ord, "\ufe0e\ufe0f\ufeff\u200b"))
_HOW = "Write a card as A, 2 to 10, T, J, Q or K, with a suit if you like (Ks, K♠)"


def parse_cards(cards: Cards) -> tuple[Card, ...]:
    """Read cards from text, with spaces or commas between them, or from a list."""
    if isinstance(cards, Card):
        if cards not in _SPELLINGS.values():
            raise CardError(f"{cards!r} is not a card. Give Card(13, 's'), with a rank from 1 to 13, or just 'Ks'.")
        return (cards,)
    if isinstance(cards, str):
        text = unicodedata.normalize("NFKC", cards).translate(_INVISIBLE).lower()
        words = _SEPARATORS.split(_SUIT_AFTER_A_SPACE.sub("", text))
        return tuple(_parse_card(word) for word in words if word)
    if isinstance(cards, Number) and not isinstance(cards, bool):
        return (_parse_card(re.sub(r"\.0+$", "", str(cards))),)
    if isinstance(cards, Mapping):  # Such as a Counter.
        if not all(copies in range(MOST_CARDS_IN_A_DECK + 1) for copies in cards.values()):
            raise CardError(f"{cards!r:.60} must give each card from 0 to {MOST_CARDS_IN_A_DECK:,} copies.")
        return tuple(card for item, copies in cards.items() for card in parse_cards(item) * int(copies))
    if isinstance(cards, Iterable) and not isinstance(cards, bytes):
        return tuple(card for item in cards for card in parse_cards(item))
    raise CardError(f"{cards!r} is not a card. {_HOW}.")


def typed_cards(cards: Cards) -> Cards:
    """Cards as a player types a hand, with any that are run together set apart: A7, 88, KcTc.

    In a file such a word could be a total or a heading, so `parse_cards` does not read it.
    """
    if isinstance(cards, Integral) and not isinstance(cards, bool):
        cards = str(cards)
    if not isinstance(cards, str):
        return cards
    return _WORD.sub(lambda word: " ".join(_run_together(word[0])) or word[0], cards.translate(_INVISIBLE))


def _run_together(word: str) -> list[str]:
    """The cards that a word is made of, if any. An ace is not written 1 here, so a total from 11 to 21 has none."""
    parts = re.findall(CARD_PATTERN, word.lower())
    return parts if "".join(parts) == word.lower() else []


def format_cards(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))


def _parse_card(word: str) -> Card:
    if word in _SPELLINGS:
        return _SPELLINGS[word]
    if word == "11":
        raise CardError("'11' could be an ace or a jack. Write A or J.")
    if word.isdecimal() and len(word) == 2 and 12 <= int(word) <= 21:
        cards = "10 A" if word == "21" else f"10 {int(word) - 10}"
        raise CardError(f'{word!r} is not a card. If it is a total, give its cards, like "{cards}".')
    guess = _guess(word)
    hint = f" Did you mean {guess!r}?" if guess else ""
    raise CardError(f"{word!r} is not a card.{hint} {_HOW}, with spaces or commas between cards.")


def _guess(word: str) -> str | None:
    """What a word that is no card may have meant: cards run together, a misspelt rank, or a wrong suit."""
    if run_together := _run_together(word):
        return format_cards(_SPELLINGS[part] for part in run_together)
    if nearest := get_close_matches(word, _RANK_WORDS, n=1):
        return nearest[0]
    if word[:-1] in _RANKS and not word.isdigit():
        return str(_SPELLINGS[word[:-1]])
    return None
