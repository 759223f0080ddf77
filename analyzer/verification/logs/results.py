"""Results and bets, as simulators write them."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from analyzer.engines.bet_rules import BetRules
from analyzer.games import log_words
from analyzer.rules.bet import ALL_BETS
from analyzer.rules.conventions import HOUSE_SIDE, NEITHER_SIDE, PLAYER_SIDE
from analyzer.rules.roles import PLAYER, ActionRole, LineRole, Role, SeatRole
from analyzer.support.errors import LogError, plain_name, suggestion
from analyzer.verification.logs.values import NOTHING, SEAT_LABEL, UnreadableError, list_items, tidy
from analyzer.verification.thresholds import MOST_WORDS

#: Instead of naming a side, a result may be that of the bet that was made, or name the action that ended the round.
OF_THE_BET = ("bet wins", "bet loses", "bet pushes")
ENDINGS = (LineRole.SURRENDER.value, LineRole.FOLD.value, LineRole.EVEN_MONEY.value)
#: As sets of `result_bits`: all nine results, and the three sides.
ANY_RESULT, SIDE_BITS = 2**9 - 1, 2**3 - 1
NO_BET = -1


def result_bits(rules: BetRules) -> dict[str, int]:
    """A bit for each result that a log can give. A set of results is a sum of these."""
    return {name: 1 << place for place, name in enumerate((*rules.conventions.sides, *OF_THE_BET, *ENDINGS))}


def result_words(text: str) -> list[str]:
    """A cell's phrase for the round's result, or one for each hand of a split."""
    items = list_items(tidy(text))
    parts = re.split("[|;,/]", items[0]) if len(items) == 1 else items
    found = (re.sub(SEAT_LABEL, PLAYER, part).strip(" \"'()") for part in parts)
    return [word for word in found if word not in NOTHING]


def usual_side(rules: BetRules, word: str) -> int | None:
    """Who won, by a phrase such as "Banco", "win", "dealer_bust" or "Player wins!". None if it does not say."""
    tokens, subject = _tokens(rules, word), None
    if any(token in log_words.TIES for token in tokens):
        return NEITHER_SIDE
    for token in tokens:
        if token in log_words.WINS:
            return HOUSE_SIDE if subject == HOUSE_SIDE else PLAYER_SIDE
        if token in log_words.LOSSES or token in _endings(rules):
            return PLAYER_SIDE if subject == HOUSE_SIDE else HOUSE_SIDE
        if token in log_words.PLAYER:
            subject = PLAYER_SIDE
        elif token in _house_words(rules):
            subject = HOUSE_SIDE
    return subject if len(tokens) == 1 else None


def _own_names(rules: BetRules, role: Role) -> list[str]:
    """The bet's names for the role, but for those of a letter or two, which could be anything."""
    names = {**rules.roles.actions, **rules.roles.lines, **rules.roles.seats}
    return [name.lower() for name, its_role in names.items() if its_role == role and len(name) > 2]


@lru_cache(32)
def _house_words(rules: BetRules) -> tuple[str, ...]:
    return (*log_words.HOUSE, *_own_names(rules, SeatRole.HOUSE))


@lru_cache(32)
def _endings(rules: BetRules) -> dict[str, ActionRole]:
    """By word, usual or the bet's own: the action that it names as having ended the round."""
    endings: dict[str, ActionRole] = {}
    for role, spellings in log_words.ENDINGS.items():
        for word in (*spellings, *_own_names(rules, role)):
            endings.setdefault(word, role)
    return endings


@lru_cache(32)
def _any_word(rules: BetRules) -> re.Pattern[str]:
    """A pattern for any one word of a result."""
    groups = [log_words.PLAYER, _house_words(rules), log_words.WINS, log_words.LOSSES, log_words.TIES, _endings(rules)]
    longest_first = sorted((word for group in groups for word in group), key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)))


def _tokens(rules: BetRules, word: str) -> list[str]:
    """The words of a phrase, without accents, and taken apart where they run together as in "dealerwins".

    There are none if it is no plain result: if it is long, denies something, or starts with a digit.
    """
    letters = "".join(c for c in unicodedata.normalize("NFKD", word.lower()) if not unicodedata.combining(c))
    text, tokens = re.sub(r"^\w+\.(?=\w)|'s\b", "", letters), []
    for spaced in (role.value.replace("-", " ") for role in log_words.ENDINGS if "-" in role.value):
        text = text.replace(spaced, spaced.replace(" ", ""))
    for part in re.findall(r"[a-z]+|\d+", text):
        pieces = _any_word(rules).findall(part)
        run_together = "".join(pieces) == part and min(map(len, pieces)) > 1
        tokens += pieces if run_together else [part]
    is_denied = bool({"no", "not", "non"} & set(tokens))
    if len(tokens) > MOST_WORDS or is_denied or letters.strip()[:1].isdecimal():
        return []
    if len(tokens) > 1:  # In a phrase, a letter alone may name a side, but is no word for a result.
        return [token if len(token) > 1 or _is_a_side(rules, token) else "" for token in tokens]
    return tokens


def _is_a_side(rules: BetRules, token: str) -> bool:
    return token in log_words.PLAYER or token in _house_words(rules)


def usual_meaning(rules: BetRules, word: str) -> str | None:
    """The result that a phrase usually means, by the name that a layout gives it. None if it means none."""
    for token in _tokens(rules, word):
        if ending := _endings(rules).get(token):
            return ending.value
    side = usual_side(rules, word)
    return None if side is None else rules.conventions.sides[side]


def names_a_side(rules: BetRules, word: str) -> bool:
    """Whether a phrase names the player or the house, unlike "win", which leaves open whose win it is."""
    return any(_is_a_side(rules, token) for token in _tokens(rules, word))


def is_unsure(rules: BetRules, word: str) -> bool:
    """Whether simulators use the word for different sides, as they do "bust"."""
    return word in log_words.UNSURE and rules.has_decisions


class ResultReader:
    """Reads a cell as the set of `result_bits` that it allows: one for the round, or one for each hand."""

    def __init__(self, rules: BetRules, own_words: Mapping[str, str]) -> None:
        self._rules, self._own, self._bits = rules, own_words, result_bits(rules)
        for word, meaning in own_words.items():
            for name in set(meaning.split(" or ")) - {"", *self._bits}:
                raise LogError(f"In the layout's results, {word!r} cannot be {name!r}. {suggestion(name, self._bits)}")

    def __call__(self, text: str) -> tuple[int, ...]:
        return tuple(map(self._word, [tidy(text)] if tidy(text) in self._own else result_words(text)))

    def _word(self, word: str) -> int:
        meaning = self._own[word] if word in self._own else usual_meaning(self._rules, word)
        if meaning is None:
            raise UnreadableError(f"{word!r} names no winner")
        return sum({self._bits[name] for name in meaning.split(" or ")}) if meaning else ANY_RESULT


def bet_names(rules: BetRules) -> list[str]:
    """The bet that is being verified, and then the game's others."""
    return list(dict.fromkeys([rules.bet.name, *(bet.name for bet in rules.game.chosen_bets(ALL_BETS))]))


class BetReader:
    """Reads a cell as a place in `bet_names`, or NO_BET."""

    def __init__(self, rules: BetRules, own_words: Mapping[str, str]) -> None:
        self._rules, self._own, self._names = rules, own_words, bet_names(rules)
        for word, name in own_words.items():
            if name and name not in self._names:
                raise LogError(f"In the layout's bets, {word!r} cannot be {name!r}. {suggestion(name, self._names)}")

    def __call__(self, text: str) -> int:
        word = self._own.get(tidy(text), tidy(text))
        if word in (*NOTHING, "skip", "pass", "wait", "no bet", "no_bet", "nobet", "sit out"):
            return NO_BET
        side = usual_side(self._rules, re.sub(r"\bbet\b|_bet|bet_", "", word))
        for name in (word, "" if side is None else self._rules.conventions.sides[side]):
            for at, known in enumerate(self._names):
                if plain_name(known) == plain_name(name):
                    return at
        raise UnreadableError(f"{text!r} is not a bet")
