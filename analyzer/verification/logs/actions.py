"""Actions, as simulators write them."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import NEXT_HAND
from analyzer.games import log_words
from analyzer.rules.roles import DECLINE, ActionRole
from analyzer.strategies.reading.moves import read_moves
from analyzer.support.errors import LogError, suggestion
from analyzer.verification.logs.values import HAND_BREAK, NOTHING, UnreadableError, tidy, words


def action_names(rules: BetRules) -> tuple[str, ...]:
    """The actions by their numbers: the rules' own, and then those that only a faulty log would name."""
    others = [log_words.OTHER_RAISE] if rules.raises else []
    return tuple(dict.fromkeys([*rules.actions, *map(rules.own_name, log_words.ACTIONS), *others]))


def _raises_by_spelling(rules: BetRules) -> dict[str, str]:
    """The ways to write each raise by its size, as "4x" or "raise_4"; and without, where there is only one."""
    if not rules.raises:
        return {}
    sizes = dict.fromkeys(map(str, range(1, 10)), log_words.OTHER_RAISE)
    sizes |= {str(size): name for name, size in rules.raises.items()}
    verbs = ["", *(verb + joint for verb in log_words.RAISES for joint in ("", " ", "_", "-"))]
    forms = [verb + size for verb in verbs for size in ("{}", "{}x", "x{}")]
    spellings = {form.format(size): name for form in forms for size, name in sizes.items()}
    if len(rules.raises) == 1:
        spellings |= dict.fromkeys(
            ["true", "yes", *log_words.RAISES, *(verb[0] for verb in log_words.RAISES)], next(iter(rules.raises))
        )
    return spellings | dict.fromkeys(("0", "false", "no"), rules.own_name(ActionRole.FOLD))


class ActionReader:
    """Reads a cell as numbers in `action_names`, with NEXT_HAND between the hands of a split."""

    def __init__(self, rules: BetRules, own_words: Mapping[str, str]) -> None:
        """`own_words` are the layout's words for actions, which come before the usual ones."""
        self._rules, self._names = rules, action_names(rules)
        self._own = {word: rules.own_name(meaning) for word, meaning in own_words.items()}
        self.meaning = cache(self._meaning)
        #: A designer's names may have capitals, marks or several words.
        self._by_spelling = _raises_by_spelling(rules)
        for name in log_words.PHRASES_IF_OFFERED.keys() & rules.actions:
            self._by_spelling |= dict.fromkeys(log_words.PHRASES_IF_OFFERED[name], name)
        self._by_spelling |= {self._tidied(name): name for name in rules.actions if name != DECLINE}
        phrases = sorted((each for each in self._by_spelling if not each.isalpha()), key=len, reverse=True)
        self._phrase = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, filter(None, phrases))) or '(?!)'})(?!\w)")
        for word, meaning in self._own.items():
            if meaning and meaning not in self._names:
                way_out = suggestion(meaning, rules.actions)
                raise LogError(f"In the layout's actions, {word!r} cannot be {meaning!r}. {way_out}")

    def __call__(self, text: str) -> tuple[int, ...]:
        numbers: list[int] = []
        for at, hand in enumerate(self.hands_in_words(text)):
            if at:
                numbers.append(NEXT_HAND)
            for word in hand:
                if (name := self.meaning(word)) is None:
                    raise UnreadableError(f"{word!r} is not an action")
                if name:
                    numbers.append(self._rules.action_numbers.get(name, self._names.index(name)))
        return tuple(numbers)

    def hands_in_words(self, text: str) -> list[list[str]]:
        """The cell's words, for each hand of a split. Letters that run together, as in HHS, are taken apart."""
        text = self._tidied(text)
        if text in self._own or text in NOTHING:
            return [[text]]
        text = re.sub(r"\b[a-z_]+\.(?=[a-z])", "", text)  # An enum's name, as in Action.HIT.
        hands = [list(self._words(hand)) for hand in HAND_BREAK.split(text)]
        # A list for several hands has a split in it. Without one, the bars only part the actions of one hand.
        split = self._rules.own_name(ActionRole.SPLIT)
        if len(hands) > 1 and all(len(hand) == 1 for hand in hands) and self.meaning(hands[0][0]) != split:
            return [[word for hand in hands for word in hand]]
        return hands

    def _tidied(self, text: str) -> str:
        """The text as `tidy` gives it, with such names as "double down" made one word."""
        return re.sub(log_words.COMPOUND_ACTIONS, r"\1\2", tidy(text))

    def _words(self, hand: str) -> Iterator[str]:
        """The words of one hand. A name of several words that the rules use stays whole."""
        for piece in self._phrase.split(hand):
            if piece in self._by_spelling:
                yield piece
            else:
                yield from (part for word in words(piece) for part in self._parts(word))

    def _parts(self, word: str) -> list[str]:
        """The actions that one word holds: itself, those between its dashes or arrows, or its letters."""
        if word in self._own or word in self._names:
            return [word]
        if len(pieces := re.split("[->→]+", word)) > 1:
            return [part for piece in pieces if piece for part in self._parts(piece)]
        two_doubles = word == log_words.DOUBLE_OR_TWO and self._rules.redoubles
        in_letters = word.isdecimal() or all(self.meaning(letter) is not None for letter in word)
        return list(word) if two_doubles or (self.meaning(word) is None and in_letters) else [word]

    def _meaning(self, word: str) -> str | None:
        """The name of the action that a word means; "" for a word that stands for none; None if it is unknown."""
        rules = self._rules
        if word in self._own:
            return self._own[word]
        if word in self._by_spelling:
            return self._by_spelling[word]
        if word in log_words.RAISES and rules.raises:  # It does not say which.
            return None
        offered = [(name, each) for name, each in log_words.ACTIONS_IF_OFFERED.items() if name in rules.actions]
        for name, spellings in (*log_words.ACTIONS.items(), *offered):
            if word in spellings:
                return rules.own_name(name)
        if word in log_words.NO_ACTION or word in NOTHING:
            return ""
        moves = [rules.own_name(move) for move in read_moves(rules.game, word, rules.actions) or ()]
        return moves[0] if len(moves) == 1 and moves[0] in self._names else None
