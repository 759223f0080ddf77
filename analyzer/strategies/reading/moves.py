"""Reading what to do, in the game's own words or in the customary ones."""

import re
from collections.abc import Collection
from typing import Any

from analyzer.engines.plans import Plan, limited, moves_of
from analyzer.games.twenty_one.charts.moves import LETTERS, NEVER_REFUSED, REFUSALS, WORDS, as_symbol
from analyzer.rules.chart_vocabulary import MoveNames
from analyzer.rules.conventions import Conventions
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.roles import ActionRole
from analyzer.strategies.names import plain

YES_WORDS = ("y", "yes", "true", "1", "take", "accept", "always", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}")
NO_WORDS = ("n", "no", "false", "0", "decline", "never", "\N{BALLOT X}", "\N{HEAVY BALLOT X}", *REFUSALS)
#: Finds the moves that a sentence names in full. Each match is the value of a role.
FULL_NAME = re.compile(rf"\b({'|'.join(WORDS)})\b")
_JOINING_WORDS = ("", "if", "allowed", "else", "or", "otherwise")
#: A whole number beside an action may be the count at which to play it, so only a fraction or a percentage is a value.
_VALUE = r"(?:ev[ :=]*)?[-+]?(?:\d*[.,]\d+ ?%?|\d+ ?%)"
_BESIDE_ITS_VALUE = re.compile(rf"([a-z][a-z /]*?)[ :]*[(\[]?{_VALUE}[)\]]?|{_VALUE} ?[(\[]?([a-z][a-z /]*)[)\]]?")


def as_number(symbol: str) -> str:
    """The symbol, with false and true written as 0 and 1."""
    return {"false": "0", "true": "1"}.get(symbol, symbol)


def customary_symbol(*roles: ActionRole) -> str:
    """The usual symbol for moves of these roles, like Rh, for advice on what to write."""
    return "".join(LETTERS.get(role, role.value[0]) for role in roles).capitalize()


class MoveReader:
    """Reads the symbols and phrases that people write for moves.

    `known` are the game's moves. A customary word, such as "stick", stands for the move that has its role.
    """

    def __init__(
        self, conventions: Conventions[Any], known: Collection[str], names: MoveNames, *, counts_cards: bool = False
    ) -> None:
        self._hit, self._counts_cards = names[ActionRole.HIT], counts_cards
        self._conventions = conventions
        roles = {word: role for role, words in WORDS.items() for word in words}
        own = self._own_words(known)
        #: By its exact name: each unusual move. Marks may be all that tells two apart, as in "bet +1" and "bet -1".
        self._in_full = {plain(move): move for move in known if plain(move) and move not in WORDS}
        self._moves = {word: names[role] for word, role in roles.items()} | own
        self._never_refused = {word for word in roles.keys() - own if roles[word] in NEVER_REFUSED}

    def _own_words(self, known: Collection[str]) -> dict[str, str]:
        """The names and initials of the moves that are not called what is customary."""
        initials = [move[0].lower() for move in known]
        unusual = [move for move in known if move not in WORDS]
        words = {move[0].lower(): move for move in unusual if initials.count(move[0].lower()) == 1}
        words |= {re.sub(r"\W", "", move.lower()): move for move in unusual}
        taken = {word for role in WORDS if role in known for word in WORDS[role]}
        return {word: move for word, move in words.items() if word and word not in taken}

    def read_symbol(self, symbol: str) -> Plan | None:
        """The moves that a symbol names, in order, or None if it is no symbol."""
        if (own := self._conventions.read_symbol(symbol)) is not None:
            return tuple(own)
        for names in ([symbol], symbol.split("/")):
            if all(name in self._in_full for name in names) and len(set(names)) == len(names):
                return tuple(self._in_full[name] for name in names)
        if "*" in symbol:  # A footnote may change what it means.
            return None
        if self._counts_cards and re.search(r"\d", symbol):
            return self._read_limits(symbol)
        letters = re.sub(r"[ -]", "", symbol)
        parts = [part for part in re.split(r"\W+", symbol) if part not in _JOINING_WORDS]
        # It may be one word, several words, a letter for each move, or a word and one letter for its fallback.
        for pieces in ([letters], parts, list(letters), [letters[:-1], letters[-1:]]):
            if pieces and all(piece in self._moves for piece in pieces):
                plan = tuple(self._moves[piece] for piece in pieces)
                # Only what may be refused has a fallback, so HS is a slip and not a hit.
                is_slip = len(set(plan)) < len(plan) or self._never_refused.intersection(pieces[:-1])
                return None if is_slip else plan
        return None

    def _read_limits(self, symbol: str) -> Plan | None:
        """The plan of a symbol with a number of cards: S4 is to stand, but to hit with four cards or more."""
        compact = re.sub(r"\s*(?:with fewer than |below )?(\d)(?: cards)?", r"\1", symbol)
        if not re.fullmatch(r"(?:[^\d.]+[3-9])+[^\d.]*", compact):
            return None
        *steps, rest = re.split(r"(\d)", compact)
        plan: Plan = ()
        for letters, cards in zip(steps[::2], steps[1::2], strict=True):
            if not (moves := self.read_symbol(letters.strip(" /,"))):
                return None
            plan += (*moves[:-1], limited(moves[-1], int(cards)))
        instead = self.read_symbol(rest.strip(" /,")) if rest.strip(" /,") else (self._hit,)
        is_slip = not instead or len({*moves_of(plan), *instead}) < len(plan) + len(instead)
        return None if is_slip or not instead else plan + instead

    def read_phrase(self, phrase: str) -> Plan | None:
        """The moves of a symbol, of one beside its value, or of a sentence like "double if allowed, else hit"."""
        if (plan := self.read_symbol(phrase)) is not None:
            return plan
        if beside := _BESIDE_ITS_VALUE.fullmatch(phrase):
            phrase = beside[1] or beside[2]
            if (plan := self.read_symbol(phrase)) is not None:
                return plan
        symbol = as_symbol(phrase)
        return None if symbol is None else self.read_symbol(symbol)


def read_moves(game: Game, symbol: str, known: Collection[str]) -> Plan | None:
    """The moves of one symbol outside a chart, as in a log. A customary word gives the usual name of its role."""
    return MoveReader(conventions_of(game), known, {role: role.value for role in ActionRole}).read_symbol(symbol)
