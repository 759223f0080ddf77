"""A table in the shorthand that players write, like "6D H17 DAS LS": reading it, and writing it.

The number of decks is written alike in every game. The other words are the `Term`s of a game's conventions, and a rule
that has no word is written NAME=VALUE.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

from analyzer.cards.shoe import Shoe
from analyzer.rules.bet import is_payout
from analyzer.rules.conventions import Term
from analyzer.rules.game import Game, conventions_of, with_stated_shoe
from analyzer.rules.options import Flag, format_rule
from analyzer.support.errors import RuleError, argument, first_few

_DECKS_IN_WORDS = {"s": 1, "single": 1, "one": 1, "d": 2, "double": 2, "two": 2, "four": 4, "six": 6, "eight": 8}
_DECKS = re.compile(rf"(?:(\d+|inf(?:inite)?|∞|{'|'.join(_DECKS_IN_WORDS)})[\s-]*(?:decks?|dk|d)|(inf))(?![^\W_])")
_SETTING = re.compile(r"([^\s,;/=]+)\s*=\s*((?:[^\s,;/]|/(?=\d+(?![^\s,;/])))+)")
_BETWEEN_WORDS = re.compile(r"[\W_]*")
_ANY_WORD = re.compile(r"[^\s,;/|]+")
_MOST_WORDS_LISTED = 32


def shorthand_of(game: Game, shoe: Shoe | None = None) -> str:
    """The table as players write it, which `at_shorthand` reads back. It is empty for a game that has no shorthand."""
    if not (terms := _terms_of(game)):
        return ""
    decks = (game.shoe if shoe is None else shoe).deck_count
    has_decks = decks is not None and (decks != 1 or game.decks != 1)
    words = [f"{decks}D" if decks != float("inf") else "inf"] if has_decks else []
    defaults = {name: option.default for name, option in game.options().items()}
    unsaid = {name: value for name, value in game.rules.items() if value != defaults.get(name)}
    for term in terms:
        holds = all(rule_value(game, name) == value for name, value in term.rules.items())
        if holds and (not term.goes_without_saying or unsaid.keys() & term.rules.keys()):
            words.append(term.word)
            unsaid = {name: value for name, value in unsaid.items() if name not in term.rules}
    return " ".join([*words, *(f"{name.replace(' ', '-')}={format_rule(value)}" for name, value in unsaid.items())])


def at_shorthand(game: Game, table: object, rules: Mapping[str, object]) -> Game:
    """The game at a table that is given in shorthand, with these `rules` too. A rule's name may be a word of it."""
    is_listed = isinstance(table, list | tuple) and all(isinstance(word, str) for word in table)
    if not (table is None or is_listed or isinstance(table, str)):
        raise RuleError(f'{argument("table")} cannot be {table!r:.60}. Give text, like "6D H17 DAS LS".')
    text = ", ".join(table) if isinstance(table, list | tuple) else str(table or "")
    words = list(_read_words(game, text))
    if not words and all(is_payout(name) or name in game.options() for name in rules):
        return game.with_rules(**rules)
    words += [(f"{name}={format_rule(value)}", _read_setting(game, name, value)) for name, value in rules.items()]
    settings = _without_conflicts(words)
    decks = settings.pop("decks", None)
    game = game.with_rules(**settings)
    return game if decks is None else with_stated_shoe(game, game.shoe.with_decks(decks).without(game.shoe.seen))


def _terms_of(game: Game) -> list[Term]:
    """The words whose rules this game has. Of two with the same word, it is the first."""
    found: dict[str, Term] = {}
    for term in conventions_of(game).shorthand:
        with suppress(RuleError):
            found.setdefault(term.word, term._replace(rules=_read_options(game, term.rules)))
    return list(found.values())


def _read_options(game: Game, rules: Mapping[str, object]) -> dict[str, Any]:
    options = game.options()
    if missing := [name for name in rules if not is_payout(name) and name not in options]:
        raise RuleError(f"{game.name} has no rule {missing[0]!r}.")
    return {name: value if is_payout(name) else options[name].parse(value) for name, value in rules.items()}


def rule_value(game: Game, rule: str) -> object:
    bet, _, line = rule.partition(".")
    return game.bet(bet).paytable.get(line) if line else game.rules[rule]


def _read_words(game: Game, table: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each word as it was typed, with the rules that it sets. The number of decks is the rule "decks"."""
    text = unicodedata.normalize("NFKC", table).lower().replace("∞", "inf")
    while text := text[_skipped(text) :]:
        rules: Mapping[str, Any]
        if found := _SETTING.match(text):
            word, rules = found[0], _read_setting(game, found[1], found[2])
        elif found := _DECKS.match(text):
            number = found[1] or found[2]
            word, rules = found[0].upper(), {"decks": Shoe.decks(_DECKS_IN_WORDS.get(number, number)).deck_count}
        elif spelt := _term_at_start(game, text):
            word, rules = spelt[0].upper(), spelt[1].rules
        else:
            raise _unknown_word(game, _ANY_WORD.findall(text)[0])
        yield word, rules
        text = text[len(word) :]


def _skipped(text: str) -> int:
    """How many spaces and marks come before the next word."""
    return len(_BETWEEN_WORDS.findall(text[:100])[0])


def _term_at_start(game: Game, text: str) -> tuple[str, Term] | None:
    """The longest spelling of a term that the text starts with, and the term. It is refused if the game lacks it."""
    declared = conventions_of(game).shorthand
    matches = [(re.match(_pattern(each), text), term) for term in declared for each in (term.word, *term.spellings)]
    if not (spelt := [(match[0], term) for match, term in matches if match]):
        return None
    word, term = max(spelt, key=lambda each: len(each[0]))
    if usable := next((each for each in _terms_of(game) if each.word == term.word), None):
        return word, usable
    raise RuleError(f"{word.upper()} sets a rule that {game.name} has no option for. Leave it out. {_choices(game)}")


def _pattern(spelling: str) -> str:
    """Any marks may part a spelling's letters and numbers, and only two numbers need one: H-17, no-DAS, 3/2, 3 to 2."""
    parts: list[str] = re.findall(r"[a-z]+|\d+", spelling.lower())
    gaps = (
        r"(?:[\s-]*to[\s-]*|\s*[^\w\s,;]\s*)" if (before + after).isdigit() else r"[\s_-]*"
        for before, after in pairwise(parts)
    )
    return parts[0] + "".join(gap + part for gap, part in zip(gaps, parts[1:], strict=True)) + r"(?![^\W_])"


def _read_setting(game: Game, name: str, value: object) -> Mapping[str, Any]:
    """NAME=VALUE as rules. The name may be a word of the shorthand, as in h17=true or das=false."""
    if is_payout(name):
        return {name: value}  # It is read once the options are known, since a paytable's lines can depend on them.
    key = name.strip().lower()
    is_option = key.replace("-", "_") in map(str.lower, game._declared_options())
    if is_option or not (spelt := _term_at_start(game, key)) or spelt[0] != key:
        return dict([game.read_rule(name, value)])
    term, flag = spelt[1], Flag(True, "")
    flag.name = name
    if flag.parse(value):
        return term.rules
    rule, wanted = list(term.rules.items())[-1]
    if isinstance(wanted, bool):
        return {rule: not wanted}
    others = [each.word for each in _terms_of(game) if rule in each.rules and each.word != term.word]
    raise RuleError(f"{name}=false does not say what {rule} is. Give {argument('table')} one of {', '.join(others)}.")


def _without_conflicts(words: list[tuple[str, Mapping[str, Any]]]) -> dict[str, Any]:
    said: dict[str, tuple[str, Any]] = {}
    for word, rules in words:
        for rule, value in rules.items():
            earlier, first_value = said.setdefault(rule, (word, value))
            if format_rule(first_value) != format_rule(value):
                raise RuleError(f"{earlier} and {word} give {rule} two values. Keep one of them.")
    return {rule: value for rule, (_, value) in said.items()}


def _unknown_word(game: Game, word: str) -> RuleError:
    option = next((each for name, each in game.options().items() if name == word.replace("-", "_")), None)
    if option:
        words = [term.word for term in _terms_of(game) if option.name in term.rules]
        in_short = f" Or write one of {', '.join(words)}." if words else ""
        example = f"{word}={format_rule(option.samples()[-1] if option.values() else option.default)}"
        return RuleError(f"Write {word} as NAME=VALUE, like {example}. It may be {option.allowed}.{in_short}")
    known = [*(term.word for term in _terms_of(game)), *game.options()]
    nearest = [f"{word}D"] if word.isdecimal() and len(word) == 1 else []
    nearest += get_close_matches(word.upper(), known, n=1) or get_close_matches(word, known, n=1)
    guess = f"Did you mean {nearest[0]}? " if nearest else ""
    return RuleError(f"{word!r:.60} is no word for a table of {game.name}. {guess}{_choices(game)}")


def _choices(game: Game) -> str:
    words = first_few([term.word for term in _terms_of(game)], _MOST_WORDS_LISTED, " and the like")
    listing = argument(f"analyzer.game({game.name!r}).options()", f"analyzer games {game.name}")
    return (
        f"Write the decks as 6D; {f'any of {words}; ' if words else ''}or NAME=VALUE for a rule that {listing} lists."
    )
