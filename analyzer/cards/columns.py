"""Which card each of a shoe's counts is for, where they come with names such as "aces", "count_5" or "T-K"."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from analyzer.cards.card import ACE, JOKER, TEN, Card
from analyzer.cards.deck import Deck
from analyzer.cards.kinds import Kinds
from analyzer.cards.notation import parse_cards
from analyzer.support.errors import CardError, ShoeError

#: What a name may have before its card: "count of", "n_".
_COUNT_WORDS = re.compile(
    r"^(?:count|cards?|rank|number|num|n)(?:[ _-]?of)?[ _-]*(?=.$|1\d$)|^(?:count|cards?|rank|num|n)[ _-]+"
)
#: Names for all the ten-valued cards together: "0", "ten valued", "10/J/Q/K", "T-K".
_TEN_VALUED = re.compile(r"0|(?:t|10|ten)[ _-]*(?:value[sd]?|[/,& -]*j.*|(?:to)?[ -]*k)")
_PICTURES_BY_NUMBER = {"11": Card(11), "12": Card(12), "13": Card(13), "14": Card(ACE)}


def cards_named(names: Sequence[str]) -> list[Card | None]:
    """The card that each stands for, if any. 11 is a jack beside a 12, and else an ace beside 2 to 10."""
    words = list(map(_word, names))
    cards = list(map(_card_spelled, words))
    if "12" in words and "13" in words:
        return [_PICTURES_BY_NUMBER.get(word, card) for word, card in zip(words, cards, strict=True)]
    if {card.rank for card in cards if card} >= set(range(2, TEN + 1)):
        return [Card(ACE) if word == "11" else card for word, card in zip(words, cards, strict=True)]
    return cards


def card_places(names: Sequence[str], deck: Deck, whose: str) -> list[int | None]:
    """For each count that `Shoe.from_counts` takes, the index of its name. Empty if no name is a card's.

    A card that the deck lacks needs no name, and its index is then None. `whose` is the subject of any refusal.
    """
    named = [(card, at) for at, card in enumerate(cards_named(names)) if card]
    if not named:
        return []
    if {_word(names[at]) for _, at in named} >= set("0123456789"):
        raise ShoeError(
            f"{whose} counts from 0, which could be the ace's place or the ten's points. Name them A, 2 to 9 and T."
        )
    if len({card.suit for card, _ in named} - {""}) < 2:  # Then "2s" is a plural, and no spade.
        named = [(Card(card.rank), at) for card, at in named]
    places = dict(named)
    kinds = next((kinds for kinds in Kinds if places.keys() <= {*kinds.cards, JOKER}), Kinds.CARDS)
    cards = [*kinds.cards, JOKER] if deck.has_jokers or JOKER in places else kinds.cards
    in_deck = zip(cards, kinds.of(deck).places_in(kinds), strict=False)
    missing = [str(card) for card, kind in in_deck if kind is not None and card not in places]
    if missing or len(places) < len(named) or not places.keys() <= set(cards):
        problem = f"has no column for {', '.join(missing)}" if missing else "names a card twice"
        raise ShoeError(f"{whose} {problem}. Name each card once, with A for the ace and T for the ten.")
    return list(map(places.get, cards))


def _word(name: str) -> str:
    """A name cut down to the part that may be a card."""
    return _COUNT_WORDS.sub("", name.lower().strip("# ").removesuffix(".0"))


@lru_cache(4096)
def _card_spelled(word: str) -> Card | None:
    if _TEN_VALUED.fullmatch(word):
        return Card(TEN)
    for spelling in (word, word.removesuffix("s").removesuffix("'"), word.removesuffix("es")):
        with suppress(CardError, ValueError):
            (card,) = parse_cards(spelling)
            return card
    return None
