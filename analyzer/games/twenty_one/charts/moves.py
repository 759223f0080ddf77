"""The words and letters that people write for moves."""

import re
from collections.abc import Mapping, Sequence

from analyzer.rules.roles import ActionRole

WORDS: Mapping[ActionRole, Sequence[str]] = {
    ActionRole.HIT: ("h", "hit", "draw", "twist"),
    ActionRole.STAND: ("s", "st", "stand", "stay", "stick"),
    ActionRole.DOUBLE: ("d", "dd", "db", "dbl", "double", "doubledown"),
    ActionRole.SPLIT: ("p", "sp", "spl", "split"),
    ActionRole.SURRENDER: ("r", "u", "sr", "su", "sur", "surr", "surrender"),
}
#: The letters that are not a move's first.
LETTERS = {ActionRole.SPLIT: "P", ActionRole.SURRENDER: "R"}
#: Moves that have no fallback, since every hand may make them.
NEVER_REFUSED = (ActionRole.HIT, ActionRole.STAND)
#: What people write for "no", besides the words that serve in any game.
REFUSALS = ("no split", "no_split", "don't split", "do not split")

#: What a sentence about a play has besides its moves, and the prefix of a name like "action.hit".
_FILLER = re.compile(
    r"^\w+\.(?=[a-z]{3})|\b(if|when|where|not|it|is|you|can|allowed|possible|permitted|able|available|offered"
    r"|else|or|otherwise|then|the|a|your|card|cards|pair|hand|late|early)\b"
)
_IF_DOUBLE_AFTER_SPLIT = re.compile(
    r"split (?:only )?(?:if|when|with) (?:das|doubl\w+ after)[a-z ]*?(?:\W*(?:else|otherwise) (hit|stand|double))?\W*"
)


def as_symbol(phrase: str) -> str | None:
    """From "double down if possible, otherwise stand" to "double/stand". None if that would change its meaning."""
    phrase = re.sub(r"double[ _-]?down", "double", phrase).replace("_", " ")
    if match := _IF_DOUBLE_AFTER_SPLIT.fullmatch(re.sub(r"[(),]", "", phrase)):
        otherwise = match[1]
        return f"p{otherwise[0]}" if otherwise else "y/n"
    phrase = re.sub(r"(double|surrender|split)(?:or|else)?(hit|stand|split)", r"\1 \2", phrase)
    phrase = re.sub(r"[a-z]{3,}", lambda word: _spelled_out(word[0]), phrase)
    if re.search(r"(?<!if )\bnot\b", phrase):
        return None
    return "/".join(_FILLER.sub(" ", phrase).split())


def _spelled_out(word: str) -> str:
    """The move that a word is the start of, like "surr", or else the word itself."""
    return next((role.value for role in WORDS if role.value.startswith(word)), word)
