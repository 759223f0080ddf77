"""A draw and the name of a hand, as simulators write them."""

import re
from collections.abc import Callable, Mapping

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import UNKNOWN
from analyzer.games import log_words
from analyzer.rules.roles import PLAYER, ActionRole
from analyzer.support.errors import LogError, suggestion
from analyzer.verification.logs.layout import AS_BITS, AS_CARDS, AS_MASK, PLACES_FROM_1, LogLayout
from analyzer.verification.logs.values import NOTHING, UnreadableError, tidy, words

Items = tuple[int, ...]
#: A hold is read as kinds of card. But it starts with this if they are the discards, and this less 1 stands for the
#: first card that was dealt, this less 2 for the second, and so on.
_DISCARDS = -1
_VERB = re.compile(rf"^\W*(?:({log_words.HOLD})|({log_words.DISCARD}))\b[\s:=_-]*")


class HoldReader:
    """Reads a cell of the field `held`. `whole_draws` then makes cards of it."""

    def __init__(self, rules: BetRules, layout: LogLayout, read_cards: Callable[[str], Items]) -> None:
        self._size, self._read_cards = rules.most_cards(PLAYER), read_cards
        self._form, self._are_discards = layout.held_as, layout.held_is_discards

    def __call__(self, text: str) -> Items:
        are_discards = self._are_discards
        if verb := _VERB.match(text.lower()):
            text, are_discards = text[verb.end() :], bool(verb[2])
        if text.strip().lower() == "all":
            items, are_discards = Items(), not are_discards
        elif text.strip().lower() == "nothing":
            items = ()
        else:
            items = self._read_cards(text) if self._form == AS_CARDS else self._places(text)
        return (_DISCARDS, *items) if are_discards else items

    def _places(self, text: str) -> Items:
        marks = words(text)
        if self._form == AS_BITS:
            if not (re.fullmatch(r"\d{1,3}", tidy(text)) and int(marks[0]) < 2**self._size):
                raise UnreadableError(f"{text!r} is not a bit for each of {self._size} cards")
            return tuple(_DISCARDS - 1 - place for place in range(self._size) if int(marks[0]) >> place & 1)
        if len(marks) == 1:
            marks = list(marks[0]) if self._form == AS_MASK or marks[0] not in NOTHING else []
        if self._form == AS_MASK:
            if "".join(marks).isdecimal():  # A spreadsheet drops the zeros in front.
                marks = ["0"] * (self._size - len(marks)) + marks
            if len(marks) != self._size or not set(marks) <= {*log_words.MARKED, *log_words.UNMARKED}:
                raise UnreadableError(f"{text!r} does not mark each of {self._size} cards")
            places = [place for place, mark in enumerate(marks) if mark in log_words.MARKED]
        else:
            first = int(self._form == PLACES_FROM_1)
            if not set(marks) <= set(map(str, range(first, first + self._size))):
                raise UnreadableError(f"{text!r} does not number cards from {first} to {first + self._size - 1}")
            places = [int(mark) - first for mark in marks]
        return tuple(_DISCARDS - 1 - place for place in places)


def whole_draws(
    layout: LogLayout, lists: list[Items], dealt: np.ndarray, held: np.ndarray | None, final: np.ndarray
) -> tuple[list[Items], list[Items]]:
    """By row: the cards that were held, and the whole final hand. The arrays are of numbers of `lists`."""
    hands, finals = ([lists[number] for number in each.tolist()] for each in (dealt, final))
    if held is None:
        return [_less(hand, _less(hand, last)) for hand, last in zip(hands, finals, strict=True)], finals
    holds = list(map(_as_cards, hands, map(lists.__getitem__, held.tolist())))
    return holds, list(map(tuple.__add__, holds, finals)) if layout.final_is_drawn else finals


def _as_cards(hand: Items, hold: Items) -> Items:
    if not hold or hold[0] >= 0:
        return hold
    are_discards = hold[0] == _DISCARDS
    named = (item if item >= 0 else hand[(_DISCARDS - 1 - item) % max(len(hand), 1)] for item in hold[are_discards:])
    cards = tuple(named) if hand else ()
    # A discard that was never dealt stays in, so that the replay names it.
    return _less(hand, cards) + _less(cards, hand) if are_discards else cards


def _less(cards: Items, others: Items) -> Items:
    """The cards, with one taken out for each of the others."""
    left = list(cards)
    for card in others:
        if card in left:
            left.remove(card)
    return tuple(left)


class HandNameReader:
    """Reads a cell as a place in `hand_names`, or UNKNOWN if it names no hand, as after a fold."""

    def __init__(self, rules: BetRules, own_words: Mapping[str, str]) -> None:
        self._names, self._own = rules.hand_names, own_words
        self._places = {_letters(name): place for place, name in enumerate(self._names)}
        for word, name in own_words.items():
            if name and name not in self._names:
                raise LogError(f"In the layout's hands, {word!r} cannot be {name!r}. {suggestion(name, self._names)}")

    def __call__(self, text: str) -> int:
        text = tidy(text)
        if text in self._own:
            return self._names.index(self._own[text]) if self._own[text] else UNKNOWN
        letters = _letters(re.sub(r"^\w+\.(?=\w)", "", text))  # An enum's name, as in Hand.FLUSH.
        usual = (_letters(name) for name, pattern in log_words.HANDS.items() if re.fullmatch(pattern, letters))
        if known := [each for each in (letters, *usual) if each in self._places]:
            return self._places[known[0]]
        if text in NOTHING or letters in log_words.ENDINGS[ActionRole.FOLD]:
            return UNKNOWN
        raise UnreadableError(f"{text!r} is not a hand")


def _letters(name: str) -> str:
    """A name without spaces and marks, and with a number in front spelt out."""
    spelt = re.sub(r"^[1-5]", lambda digit: ("one", "two", "three", "four", "five")[int(digit[0]) - 1], name.lower())
    return re.sub(r"[\W_]+", "", spelt)
