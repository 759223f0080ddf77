"""Cards, as simulators write them."""

import re
from collections.abc import Iterable
from functools import cache

from analyzer.cards.card import Card
from analyzer.cards.kinds import Partition
from analyzer.cards.notation import CARD_PATTERN, parse_cards
from analyzer.engines.kernels.logged import MOST_CARDS, NEXT_HAND
from analyzer.support.errors import CardError, LogError
from analyzer.verification.logs.layout import BY_SUIT, CardIds, LogLayout
from analyzer.verification.logs.values import HAND_BREAK, NOTHING, UnreadableError, tidy, words

#: What numbers that are no card's face usually stand for. 0 and -1 pad a hand.
_NUMBERS = {"0": "", "-1": "", "11": "A", "12": "Q", "13": "K", "14": "A"}
_ALPHANUMERIC = re.compile(r"[0-9A-Za-z ]*")
_SUITED_CARD, _MARKS = re.compile(r"(?i)([2-9tjqka]|10)[cdhs♣♦♥♠]"), str.maketrans("[],'\"", "     ")
_ONE_LIST = re.compile(r"""\[?(['"]?[\w♣♦♥♠]+['"]?(, ?|\]?$))+""")
#: What may stand beside the cards: "Dealer's hand:" before them, and "(Total: 19)" or "= 19" after.
_LABEL = re.compile(r"^[a-z][a-z' ]*\d?:|\b(?:card|rank|suit)[.=(]")
_TOTAL = re.compile(r"(?<=\S)\s*(?:[|,]?\s*\(?(?:total|value|score|sum)\b.*|\((?:soft |hard )?\d+\)|(?:=|->) *\d+)$")
#: What parts a rank from its suit, as in "Ace of Spades"; and a card as a pair, as in ("A", "s").
_SUIT_WORD = re.compile(r"""(?:[ _]+of[ _]+|['"]?[\s,_-]+['"]?)(?=(?:club|diamond|heart|spade)s?\b|[♣♦♥♠](?!\w))""")
_SUIT_PAIR = re.compile(r"""\(['"]?(\w+)['"]?, *['"]([cdhs])['"]\)""")
#: A spreadsheet makes 8 October of 10-8, in the present year; and 2 September 2003 of 9-2-3.
_DATE = re.compile(r"20(\d\d)-(\d\d)-(\d\d)(?: 00:00:00)?")
#: The highest number that stands for a face: an ace above the king.
HIGHEST_FACE = 14


class CardReader:
    """Reads a cell as kinds of card, with NEXT_HAND between the hands of a split."""

    def __init__(self, kinds: Partition, layout: LogLayout) -> None:
        """The layout's ways to write cards come before the usual ones."""
        ids, own_words = layout.card_ids, layout.cards
        self._kinds, self._run_together = kinds, layout.run_together
        self._words = {**(_numbered_cards(ids) if ids.order else _NUMBERS), **own_words}
        self._numbered = bool(ids.order)
        self.word = cache(self._read_word)
        #: The kinds of the words that have been read as one card with its suit, like "Kc".
        self._plain: dict[str, int] = {}
        for word, meaning in own_words.items():
            try:
                parse_cards(meaning)
            except CardError as error:
                raise LogError(f"In the layout's cards, {word!r} cannot be {meaning!r}. {error}") from None

    def __call__(self, text: str) -> tuple[int, ...]:
        kinds: list[int] = []
        written = (text.translate(_MARKS) if "," in text and _ONE_LIST.fullmatch(text) else text).split()
        if self._plain and len(written) < MOST_CARDS:
            try:  # Poker's hands are nearly all different, so this is where its logs spend their time.
                return tuple([self._plain[word] for word in written])
            except KeyError:
                pass
        for hand in hands_in_words(text):
            cards = [kind for word in hand for kind in self.word(word)]
            if kinds and cards:
                kinds.append(NEXT_HAND)
            kinds += cards
        if len(kinds) >= MOST_CARDS:
            raise UnreadableError("it has too many cards")
        if len(kinds) == len(written) and all(map(_SUITED_CARD.fullmatch, written)):
            self._plain |= zip(written, kinds, strict=True)
        return tuple(kinds)

    def _read_word(self, word: str) -> tuple[int, ...]:
        try:
            cards = self._cards(word)
        except CardError:
            raise UnreadableError(f"{word!r} is not a card") from None
        if any(len(self._kinds.matching(card)) > 1 for card in cards):
            raise UnreadableError(f"{word!r} has no suit")
        return tuple(map(self._number, cards))

    def _number(self, card: Card) -> int:
        """The card's kind. One that the deck lacks is a fault, and no unreadable cell, so it gets a number too."""
        return self._kinds.index(card) if self._kinds.matching(card) else self._kinds.with_lacking.index(card)

    def _cards(self, word: str) -> tuple[Card, ...]:
        """The cards of one word, which may hold none, or several that run together."""
        if word in self._words:
            return parse_cards(self._words[word])
        if word in NOTHING or word in ("-1", "?", "??"):
            return ()
        if self._numbered:
            raise CardError
        if re.fullmatch(r"\w+(-\w+)+", word):
            return tuple(card for part in word.split("-") for card in self._cards(part))
        if suited := re.fullmatch(r"([cdhs♣♦♥♠]?)(0|1[1-4])([cdhs♣♦♥♠]?)", word):
            return parse_cards(self._words[suited[2]] + suited[1] + suited[3])
        if re.fullmatch(rf"({CARD_PATTERN}){{2,}}", word) and (self._run_together or not word.isdecimal()):
            return parse_cards(re.findall(CARD_PATTERN, word))
        return parse_cards(word)


def hands_in_words(text: str) -> list[list[str]]:
    """The words of a cell that stand for cards, for each hand of a split. Labels and totals are left out."""
    if _ALPHANUMERIC.fullmatch(text) and not re.search("[a-z]{2}|[A-Z]{2}", text):  # The commonest form, quickly.
        return [text.lower().split()]
    if date := _DATE.fullmatch(text):
        return [[str(int(number)) for number in (date[2], date[3], date[1]) if int(number) <= HIGHEST_FACE]]
    text = _TOTAL.sub("", _LABEL.sub("", tidy(text)))
    text = _SUIT_PAIR.sub(r"\1\2", text)
    if _SUIT_WORD.search(text):
        text = re.sub(r"[()]", " ", _SUIT_WORD.sub("", text))
    quoted = [words(item) for item in re.findall(r"""["']([^"']*)["']""", text)]
    if len(quoted) > 1 and all(len(item) > 1 for item in quoted):
        return quoted
    hands = list(map(words, HAND_BREAK.split(text)))
    # No split leaves each hand with one card, so there the bars only part the cards.
    return [[word for hand in hands for word in hand]] if max(map(len, hands)) < 2 and _are_short(hands) else hands


def _are_short(hands: Iterable[list[str]]) -> bool:
    """Whether no word is several cards run together, as T8 is."""
    return not any(re.fullmatch(rf"({CARD_PATTERN}-?){{2,}}", word) for hand in hands for word in hand if word != "10")


def _numbered_cards(ids: CardIds) -> dict[str, str]:
    """By its number, as text: each card of the deck."""
    if ids.order == BY_SUIT:
        cards = [rank + suit for suit in ids.suits for rank in ids.ranks]
    else:
        cards = [rank + suit for rank in ids.ranks for suit in ids.suits]
    return {str(number): card for number, card in enumerate(cards, ids.first)}
