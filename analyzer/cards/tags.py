"""A counting system's tags: reading them, finding them in a shoe, and how well they follow the effects of removal."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from analyzer.cards.card import TEN, Card
from analyzer.cards.columns import cards_named
from analyzer.cards.kinds import Kinds, Partition
from analyzer.cards.notation import parse_cards
from analyzer.cards.shoe import Shoe
from analyzer.support.errors import ShoeError, StudyError, argument, plain_name
from analyzer.support.files.frames import names_of, values_of
from analyzer.support.numbers import Number, made_whole, parse_fraction

#: By each of the 10, 13 or 52 cards of one of the `Kinds`: what the count gains when that card is seen.
Tags = Mapping[Card, Fraction]
#: By tag: how many cards have it.
CopiesByTag = Mapping[Fraction, int]

#: The published systems, by name: the tags of A, 2 to 9 and the tens.
COUNTING_SYSTEMS = {
    "hi-lo": "-1 1 1 1 1 1 0 0 0 -1",
    "ko": "-1 1 1 1 1 1 1 0 0 -1",
    "hi-opt-1": "0 0 1 1 1 1 0 0 0 -1",
    "hi-opt-2": "0 1 1 2 2 1 1 0 0 -2",
    "omega-2": "0 1 1 2 2 2 1 0 -1 -2",
    "zen": "-1 1 1 2 2 2 1 0 0 -2",
    "halves": "-1 0.5 1 1 1.5 1 0.5 0 -0.5 -1",
}
#: By name, where it is not 0: the running count of a fresh shoe of so many decks.
_USUAL_STARTS: dict[str, Callable[[int], int]] = {"ko": lambda decks: 4 - 4 * decks}
#: Effects of removal that differ by no more than this differ only by the rounding of floats.
LEAST_EFFECT = 1e-14
_NUMERALS = {"1": "(?:1|i)", "2": "(?:2|ii)"}
#: The systems' tags, by a pattern that matches each name in lower case, as books write it: "omega ii" is omega-2.
SYSTEMS_BY_SPELLING = {
    r"[-\ ]?".join(_NUMERALS.get(word, word) for word in name.split("-")): system
    for name, system in COUNTING_SYSTEMS.items()
}


def _how_to_give_tags() -> str:
    return (
        f"Give 10 tags in the order of {argument('Shoe.from_counts', '--shoe')} (A, 2 to 9, T), or 13 or 52; or name "
        f"the cards that count, like A=-1,5=1; or name a system: {', '.join(COUNTING_SYSTEMS)}."
    )


def read_tags(tags: object) -> Tags:
    """From a system's name; from 10, 13 or 52 tags, ace first; or from cards with their tags, where the rest count 0.

    The last two may be text, like `A=-1,5=1`, or a list, a mapping or a Series.
    """
    if isinstance(tags, str):
        name = plain_name(tags).replace(" ", "")
        named = (system for spelling, system in SYSTEMS_BY_SPELLING.items() if re.fullmatch(spelling, name))
        text = next(named, tags).replace("\N{MINUS SIGN}", "-").replace("\u2013", "-")
        words = re.split(r"[\s,;]+", re.sub(r"\s*[=:]\s*", "=", text).strip("[]() \t\r\n,;"))
        if all("=" in word for word in words):
            return _by_name([word.split("=", 1) for word in words])
        tags = words
    if isinstance(tags, Mapping) and any(list(tags) == list(kinds.cards) for kinds in Kinds):
        return {card: _tag(tag) for card, tag in tags.items()}
    names = names_of(tags)
    if set(names) >= set("0123456789"):
        raise StudyError(f"The tags' names count from 0, which could be the ace or the ten. {_how_to_give_tags()}")
    if isinstance(tags, Mapping) or any(cards_named(names)):
        cards = (card or name for card, name in zip(cards_named(names), names, strict=True))
        return _by_name(zip(cards, values_of(tags), strict=True))
    listed = list(tags) if isinstance(tags, Iterable) else []
    if len(listed) not in (kinds.value for kinds in Kinds):
        raise StudyError(f"There are {len(listed)} tags. {_how_to_give_tags()}")
    return _in_order(list(map(_tag, listed)))


def _in_order(listed: list[Fraction]) -> Tags:
    """From a list with the ace first. Books put the ace last, so a known system in that order is surely a slip."""
    cards = Kinds(len(listed)).cards
    ours, theirs = (dict(zip(cards, each, strict=True)) for each in (listed, [listed[-1], *listed[:-1]]))
    for name, system in COUNTING_SYSTEMS.items():
        if _are_in_proportion(theirs, dict(zip(Kinds.VALUES.cards, map(Fraction, system.split()), strict=True))):
            raise StudyError(
                f"These tags are {name}'s with the ace last, but a list of tags starts with the ace. Give "
                f"{argument(f'tags={name!r}', f'--tags {name}')}; or name each card, like A=-1,2=1."
            )
    return ours


def _are_in_proportion(tags: Tags, other: Tags) -> bool:
    """Whether `tags` are a positive multiple of `other`, as a system is with its tags doubled."""
    ratio = tag_of(tags, Card(TEN)) / tag_of(other, Card(TEN))
    return ratio > 0 and are_same_tags(tags, {card: ratio * tag for card, tag in other.items()})


def are_same_tags(tags: Tags, other: Tags) -> bool:
    """Whether every card has the same tag in both, however each lists the cards."""
    return all(tag_of(tags, card) == tag_of(other, card) for card in Kinds.CARDS.cards)


def usual_start(tags: Tags, shoe: Shoe) -> Fraction:
    """The running count from which a system's players start a fresh shoe."""
    decks = round(sum(shoe.before_seen) / len(shoe.deck))
    starts = (start(decks) for name, start in _USUAL_STARTS.items() if are_same_tags(tags, read_tags(name)))
    return Fraction(next(starts, 0))


def _by_name(pairs: Iterable[Iterable[object]]) -> Tags:
    """From pairs of some cards and their tag. A card that is not named counts 0."""
    named = [(card, _tag(tag)) for cards, tag in pairs for card in parse_cards(cards)]  # type: ignore[arg-type]
    if len(dict(named)) < len(named) or any(card.suit or card.is_joker for card, _ in named):
        raise StudyError(f"The tags name a card twice, or a suit or a joker. {_how_to_give_tags()}")
    kinds = Kinds.RANKS if any(card.rank != card.value for card, _ in named) else Kinds.VALUES
    return dict.fromkeys(kinds.cards, Fraction(0)) | dict(named)


def _tag(tag: object) -> Fraction:
    number = parse_fraction(tag)
    if number is None:
        raise StudyError(f"The tag '{tag}' is not a number. {_how_to_give_tags()}")
    return number


def tag_of(tags: Tags, card: Card) -> Fraction:
    """The tag of any card of the deck. A joker counts 0."""
    return tags.get(_tagged(tags, card), Fraction(0))


def _tagged(tags: Tags, card: Card) -> Card:
    """The card under which the tags list this one, such as T for a king."""
    tagged = Kinds(len(tags))
    return card if card.is_joker else tagged.cards[tagged.index(card)]


def too_fine() -> StudyError:
    """The refusal for a count whose values would take too long, or too much memory, to find."""
    return StudyError(
        "The tags are too fine, or the shoe too large, to count exactly. "
        "Use fewer different tags, rounded to small whole numbers, or fewer decks."
    )


def check_is_finite(shoe: Shoe) -> None:
    if shoe.infinite:
        raise StudyError("A count tells nothing about an infinite deck, which never changes. Give a number of decks.")


def tags_for(shoe: Shoe, tags: object) -> Tags:
    """Read the user's tags, and refuse them if a count by them could tell nothing about this shoe."""
    check_is_finite(shoe)
    system = read_tags(tags)
    if len(copies_by_tag(shoe, system)) < 2:
        raise StudyError("Every card in the shoe has the same tag, so the count tells nothing. Give tags that differ.")
    return system


def copies_by_tag(shoe: Shoe, tags: Tags) -> CopiesByTag:
    """How many of the shoe's cards have each tag. A tag that none has is left out."""
    alike = Partition.by(lambda card: tag_of(tags, card), shoe.deck, is_usual=True)
    counts = counts_of(shoe, alike)
    return {tag_of(tags, cards[0]): count for cards, count in zip(alike.members, counts, strict=True) if count}


def sum_of_tags(copies: CopiesByTag) -> Fraction:
    return sum((tag * count for tag, count in copies.items()), Fraction(0))


def counts_of(shoe: Shoe, kinds: Partition) -> tuple[int, ...]:
    """The shoe's counts of some kinds that tags tell apart. It is refused if the shoe's own counts do not."""
    if reason := shoe.why_unknown(kinds):
        raise ShoeError(f"The tags tell apart cards that the shoe does not: {reason}.")
    return shoe.counts(kinds)


def correlation(tags: Tags, effects: Mapping[Card, Number | None], kinds: Partition, shoe: Shoe) -> float | None:
    """The betting correlation: Pearson's, between the tags and the effects of removal, over the shoe's cards.

    `effects` are by the card that stands for each of `kinds`. It is None if the tags or the effects do not vary.
    """
    finer = Partition.by(lambda card: (kinds.index(card), _tagged(tags, card)), kinds.deck, is_usual=True)
    counts, card_tags, card_effects = [], [], []
    for (card, *_), count in zip(finer.members, shoe.counts(finer), strict=True):
        if count and (effect := effects[kinds.cards[kinds.index(card)]]) is not None:
            counts.append(count)
            card_tags.append(tag_of(tags, card))
            card_effects.append(Fraction(effect))
    size, (whole_tags, _), (whole_effects, scale) = sum(counts), made_whole(card_tags), made_whole(card_effects)

    def total(values: Iterable[int]) -> int:
        return sum(count * value for count, value in zip(counts, values, strict=True))

    def covariance(first: list[int], second: list[int]) -> int:
        """The covariance times the square of `size`, which cancels in the correlation."""
        return size * total(a * b for a, b in zip(first, second, strict=True)) - total(first) * total(second)

    of_tags, of_effects = covariance(whole_tags, whole_tags), covariance(whole_effects, whole_effects)
    if not of_tags or of_effects / scale**2 <= (size * LEAST_EFFECT) ** 2:
        return None
    shared = covariance(whole_tags, whole_effects)
    return math.sqrt(shared**2 / (of_tags * of_effects)) * (-1 if shared < 0 else 1)
