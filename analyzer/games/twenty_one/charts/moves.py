"""The words and letters for moves, and the plays that go without saying, so that charts leave them out."""

import re
from collections.abc import Collection, Mapping, Sequence

from analyzer.cards.card import ACE, TEN
from analyzer.games.twenty_one.charts.hands import HIGHEST_TOTAL, LOWEST_SOFT, total_of
from analyzer.rules.chart_vocabulary import HARD, PAIR, SOFT, Assumption, Holding, MoveNames, Stated
from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation

WORDS: Mapping[ActionRole, Sequence[str]] = {
    ActionRole.HIT: ("h", "hit", "draw", "twist"),
    ActionRole.STAND: ("s", "st", "stand", "stay", "stick"),
    ActionRole.DOUBLE: ("d", "dd", "db", "dbl", "double", "doubledown"),
    ActionRole.SPLIT: ("p", "sp", "spl", "split"),
    ActionRole.SURRENDER: ("r", "u", "sr", "su", "sur", "surr", "surrender"),
}
LETTERS: Mapping[ActionRole, str] = {ActionRole.SPLIT: "P", ActionRole.SURRENDER: "R"}
NEVER_REFUSED: Collection[ActionRole] = (ActionRole.HIT, ActionRole.STAND)
REFUSALS: Sequence[str] = ("no split", "no_split", "don't split", "do not split")

#: What a sentence about a play has besides its moves, and the prefix of a name like "action.hit".
_FILLER = re.compile(
    r"^\w+\.(?=[a-z]{3})|\b(if|when|where|not|it|is|you|can|allowed|possible|permitted|able|available|offered"
    r"|else|or|otherwise|then|the|a|your|card|cards|pair|hand|late|early)\b"
)
_IF_DOUBLE_AFTER_SPLIT = re.compile(
    r"split (?:only )?(?:if|when|with) (?:das|doubl\w+ after)[a-z ]*?(?:\W*(?:else|otherwise) (hit|stand|double))?\W*"
)
LOW_TOTALS: range = range(4, 17)
HIGH_TOTALS: range = range(19, 22)
#: The cards of the pairs that a chart may leave out.
_NEVER_SPLIT = (5, TEN)
#: By kind of hand: the total above which every hand stands, whatever the up card.
_ALWAYS_STANDS_ABOVE = {HARD: 17, SOFT: 19}


def as_symbol(phrase: str) -> str | None:
    """From "double down if possible, otherwise stand" to "double/stand"."""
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


def fallback(move: str, holding: Holding, names: MoveNames) -> Assumption | None:
    hit, stand = names[ActionRole.HIT], names[ActionRole.STAND]
    if move == names[ActionRole.DOUBLE]:
        return Assumption((hit,), f"A bare {move} falls back to {hit}.")
    if move == names[ActionRole.SURRENDER]:
        instead = hit if total_of(holding) < 17 else stand
        return Assumption((instead,), f"A bare {move} falls back to {hit} below 17, else to {stand}.")
    return None


def unstated(holding: Holding, stated: Stated, names: MoveNames) -> Assumption | None:
    if holding.kind == PAIR:
        return _unstated_pair(holding.number, stated)
    hit, stand = names[ActionRole.HIT], names[ActionRole.STAND]
    kind, total = holding
    if total == HIGHEST_TOTAL:
        return Assumption((stand,), "An unstated 21 stands.")
    if (kind, total) == (SOFT, LOWEST_SOFT):
        return Assumption((hit,), "An unstated soft 12 hits.")
    if not stated.column:
        return None
    low, high = min(stated.column), max(stated.column)
    if kind == HARD and total < low and _hits_below(low, stated, hit):
        return Assumption((hit,), f"Hard totals below {low} are not stated, and hit.")
    if total > high >= _ALWAYS_STANDS_ABOVE[kind] and hit not in stated.column[high]:
        return Assumption((stand,), f"{kind.capitalize()} totals above {high} are not stated, and stand.")
    return None


def _unstated_pair(card: int, stated: Stated) -> Assumption | None:
    if not stated.has_pairs:
        return Assumption((), "There are no rows for pairs, so none is split.")
    if card in _NEVER_SPLIT:
        return Assumption((), "Pairs of fives or tens with no row are not split.")
    return None


def _hits_below(lowest_row: int, stated: Stated, hit: str) -> bool:
    """Whether the hard totals below a chart's lowest row can be taken to hit.

    No total below 12 can bust, but a chart that doubles might have doubled some of them.
    """
    if stated.has_doubles:
        return lowest_row <= 9 and stated.column[lowest_row] == (hit,)
    return lowest_row <= 12


def is_seldom_asked(holding: Holding) -> bool:
    return total_of(holding) == HIGHEST_TOTAL


def is_missed_if_ignored(holding: Holding) -> bool:
    return holding.kind != HARD and LOWEST_SOFT <= total_of(holding) < HIGHEST_TOTAL


def is_often_surrendered(cell: Situation) -> bool:
    return cell.total in range(14, 18) and not cell.soft and cell.up_card in (9, TEN, ACE)
