"""The spellings of hands and up cards: 13-16, soft 18, A7, 8,8.

A *kicker* is the card beside the ace of a soft hand.
"""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache

from analyzer.cards.card import ACE, TEN
from analyzer.cards.notation import RANK_PATTERN, parse_cards
from analyzer.rules.chart_vocabulary import HARD, PAIR, SOFT, Holding
from analyzer.support.errors import CardError

#: Labels of each kind, for a message.
EXAMPLES = "12, hard 13-16, soft 18, A7 or 8,8"
KINDS_BY_INITIAL = {"h": HARD, "s": SOFT, "p": PAIR}
LOWEST_SOFT, HIGHEST_TOTAL = 12, 21

_HIGH_ACE = 11
#: The totals that a label may name: from two aces counted low, to a ten drawn on 21.
_LOWEST_LABEL, _HIGHEST_LABEL = 2, 31
#: With this many labels like 5,6, they are hands of two cards, and not lists of two totals.
_FEWEST_HANDS_BY_CARDS = 8
_AND_UP = r"\+|~|\.\.+|plus|up|(?:or|and|&) ?(?:more|up|over|above|higher|greater|better)"
_AND_DOWN = r"-|(?:or|and|&) ?(?:less|under|below|lower|fewer|down)"
_NO_DECISION = re.compile(r"(black ?jack|bj|natural|bust(ed)?)s?|2[2-9]\+|[3-9]\d")
_NUMBER_WORDS = {
    "aces?": "a",
    "twos?|deuces": "2",
    "threes?": "3",
    "fours?": "4",
    "fives?": "5",
    "six(es)?": "6",
    "sevens?": "7",
    "eights?": "8",
    "nines?": "9",
    "tens?": "10",
}


def total_of(holding: Holding) -> int:
    if holding.kind != PAIR:
        return holding.number
    return LOWEST_SOFT if holding.number == ACE else 2 * holding.number


def is_soft(holding: Holding) -> bool:
    return holding.kind == SOFT or holding == (PAIR, ACE)


def pairs_making(holding: Holding) -> list[int]:
    """The cards of the pairs that have this total."""
    kind, total = holding
    if holding == (SOFT, LOWEST_SOFT):
        return [ACE]
    if kind == HARD and total % 2 == 0 and ACE < total // 2 <= TEN:
        return [total // 2]
    return []


@lru_cache(4096)
def card_value(label: str) -> int | None:
    """The value of the one card that a label names, from 1 (ace) to 10. An ace may be written 1 or 11."""
    label = re.sub(r"^(dealer|vs?\.?|up[ _]?card|up)[ _:=]*", "", label)
    if re.fullmatch(r"(10|t)([/, -]*[jqk])+|x", label):
        return TEN
    if re.search(r"\d{3}|\d\W+\d", label):  # Most of what is asked about is no card, and errors are slow to make.
        return None
    with suppress(CardError):
        cards = parse_cards("a" if label in ("11", "1/11") else label)
        return cards[0].value if len(cards) == 1 and not cards[0].suit else None
    return None


@lru_cache(4096)
def kind_named(heading: str) -> str | None:
    """HARD, SOFT or PAIR, if a heading names just one of them."""
    heading = heading.replace("_", " ")
    if ace := re.search(r"\b(no |non-?|without (a )?|un)?usable ace", heading):
        return HARD if ace[1] else SOFT
    heading = heading.partition("(")[0] if "surrender" not in heading else heading
    patterns = {HARD: r"\bhard", SOFT: r"\bsoft(?! ?17)", PAIR: r"\bpair|^split|\bsplits$"}
    kinds = [kind for kind, pattern in patterns.items() if re.search(pattern, heading)]
    return kinds[0] if len(kinds) == 1 else None


def holding_of_row(block: str, row: str) -> Holding | None:
    """What a game's own row is for, where its situations give only their labels."""
    kind = kind_named(row.partition(" ")[0]) or kind_named(block)
    found = holdings(row, kind) if kind else []
    return found[0] if len(found) == 1 else None


def hand_of(cards: Iterable[str]) -> str | None:
    """The label of a hand that is given by its cards."""
    values = sorted(card_value(card) or 0 for card in cards)
    if len(values) != 2 or not values[0]:
        return None
    low, high = values
    if low == high:
        return f"{PAIR} {low}"
    return f"{SOFT} {_HIGH_ACE + high}" if low == ACE else f"{HARD} {low + high}"


def hands_by_cards(labels: Iterable[str]) -> dict[str, str]:
    """The usual label for each hard hand of two cards, like 5,6, if there are enough to be no lists of totals."""
    hands = {}
    for label in labels:
        cards = re.fullmatch(r"\W*(10|[2-9tjqk])[ ,+_/-]*(10|[2-9tjqk])\W*", label)
        hand = hand_of(cards.groups()) if cards else None
        if hand and hand.startswith(HARD) and not re.fullmatch(r"2\d", label):
            hands[label] = hand
    return hands if len(hands) >= _FEWEST_HANDS_BY_CARDS else {}


def soft_by_kicker(label: str) -> str:
    """A soft hand's label by its total, from one by its kicker: "7" gives "18"."""
    if kicker := card_value(label):
        return str(_HIGH_ACE + kicker)
    return _raised(label, _HIGH_ACE)


def soft_by_low_total(label: str) -> str:
    """A soft hand's label by its total, from one that counts the ace as 1: "8" gives "18"."""
    return _raised(label, _HIGH_ACE - ACE)


def _raised(label: str, more: int) -> str:
    """The label with `more` added to each of its numbers, unless it shows the ace itself."""
    if re.search(r"\ba(?![a-z])", label):
        return label
    return re.sub(r"\b(1[01]|[2-9])\b", lambda number: str(int(number[0]) + more), label)


def pair_by_total(label: str, soft: bool) -> str:
    """A pair's label by its card, from one by its total: "16" gives "8". A `soft` pair is aces."""
    if not re.fullmatch(r"[12]?[02468]", label):
        return label
    return "a" if soft or label in ("2", "22") else str(int(label) // 2)


def are_kickers(labels: Collection[str], numbers: Collection[int]) -> bool:
    """Whether these labels of soft hands, which hold these numbers, must be the cards beside their aces."""
    return "a" in labels or (min(numbers), max(numbers)) == (2, 9)


def are_totals_of_pairs(labels: Collection[str]) -> bool:
    """Whether these labels of pairs must be their totals, and not their cards."""
    return any(total in labels for total in ("12", "14", "16", "18", "20"))


def is_no_decision(label: str) -> bool:
    """Whether the label names a hand that is over, such as a bust."""
    return bool(_NO_DECISION.fullmatch(label))


def unused_places(labels: Collection[str]) -> Collection[str]:
    """The labels that stand for no hand, and only pad an array. Beside 33, though, 22 is a pair of twos."""
    return ("0", "1") if "33" in labels else ("0", "1", "22")


@lru_cache(4096)
def holdings(label: str, kind: str | None) -> list[Holding]:
    """What a row's label stands for, under a heading of this kind. Empty if it is no such label."""
    label = re.sub(r"^(player|hand|total)s?\b[ :=]*", "", re.sub(r"""['"](?!s\b)""", "", label.replace("_", " ")))
    label = re.sub(r"^[\[(]([^()]*)[])]$", r"\1", label)
    for pattern, card in _NUMBER_WORDS.items():
        label = re.sub(rf"\b({pattern})\b", card, label)
    if whole := _one_label(label, kind):
        return whole
    if glossed := re.fullmatch(r"([^()]+?) ?\(([^()]+)\)", label):  # As in "18 (A,7)".
        first, second = (holdings(part, kind) for part in glossed.groups())
        if first and list(map(total_of, first)) == list(map(total_of, second)):
            return second if first[0].kind == HARD else first
    for separator in (r"\s*(?:,\s|[/;&]|\bor\b|\band\b)\s*", r"\s+", ","):
        parts = [_one_label(part, kind or kind_named(label)) for part in re.split(separator, label)]
        if all(parts):
            return [holding for part in parts for holding in part]
    return []


def _one_label(label: str, kind: str | None) -> list[Holding]:
    """The hands of a label that is no list of several: a total, a pair, or a range of either."""
    kind, label = _without_kind(label, kind)
    both = re.fullmatch(r"(\d\d?) ?(?:[,/]|or) ?(\d\d)", label)
    if both and int(both[1]) + 10 == int(both[2]) >= LOWEST_SOFT:  # A soft hand's two totals.
        return [Holding(SOFT, int(both[2]))]
    if label == "10.1":  # What a spreadsheet makes of 10,10.
        label = "10,10"
    one = re.fullmatch(rf"({RANK_PATTERN}|11?)('?s)?", label)
    if one and (kind == PAIR or (one[2] and kind is None)):
        return [Holding(PAIR, card_value(one[1]) or 0)]
    two = re.fullmatch(rf"\(?({RANK_PATTERN}|1|11) ?[,.+/ -]? ?\1\)?", label)
    if two and label != "11":
        value = card_value(two[1]) or 0
        return [Holding(SOFT, LOWEST_SOFT)] if (kind, value) == (SOFT, ACE) else [Holding(PAIR, value)]
    return _range_of_pairs(label) if kind == PAIR else _range_of_totals(label, kind or HARD)


def _without_kind(label: str, kind: str | None) -> tuple[str | None, str]:
    """The kind that a label gives itself, or else the heading's, and the rest of the label."""
    if match := re.fullmatch(r"(hard|soft|pairs?(?: of)?|h|s|p)[ :|,/-]*(.+)|(.+?)[ ,-]*\(?(hard|soft|pair)\)?", label):
        return KINDS_BY_INITIAL[(match[1] or match[4])[0]], match[2] or match[3]
    if match := re.fullmatch(r"(\d\d?|a) ?([hp])|(1[2-9]|2[01]) ?(s)", label):  # But 8s are a pair.
        return KINDS_BY_INITIAL[match[2] or match[4]], match[1] or match[3]
    if match := re.fullmatch(r"(\d\d?)[ ,]+(true|false)", label):  # A total, and whether it has a usable ace.
        return SOFT if match[2] == "true" else HARD, match[1]
    return kind, label


def _range_of_pairs(label: str) -> list[Holding]:
    ends = re.fullmatch(rf"({RANK_PATTERN})[, ]?\1? ?(?:-|to) ?({RANK_PATTERN})[, ]?\2?", label)
    if not ends:
        return []
    low, high = (card_value(end) or 0 for end in ends.groups())
    return [Holding(PAIR, value) for value in range(low, high + 1)]


def _range_of_totals(label: str, kind: str) -> list[Holding]:
    with_ace = r"\ba ?[,+/ -]? ?(10|[2-9tjqk])|^(10|[2-9tjqk]) ?[,+/ -]? ?a\b"
    label, aces = re.subn(with_ace, lambda match: soft_by_kicker(match[1] or match[2]), label)
    if aces and (short := re.fullmatch(r"(\d\d)-([2-9]|10)", label)):  # As in A2-5.
        label = f"{short[1]}-{soft_by_kicker(short[2])}"
    return [Holding(SOFT if aces else kind, total) for total in _totals(label)]


def _totals(label: str) -> range:
    """The totals of "16", "13-16", "17+", "over 17", "8 or less" or "under 9". Empty for anything else."""
    number = r"(\d\d?)"
    if match := re.fullmatch(rf"{number}(?: ?(?:-|to|\.\.+|through|thru|~) ?{number})?", label):
        ends = [int(end) for end in match.groups() if end]
        low, high = min(ends), max(ends)
        return range(low, high + 1) if low >= _LOWEST_LABEL and high <= _HIGHEST_LABEL else range(0)
    if match := re.fullmatch(rf"{number} ?(?:{_AND_UP})|(?:>=|≥|at least) ?{number}", label):
        return range(int(match[1] or match[2]), HIGHEST_TOTAL + 1)
    if match := re.fullmatch(rf"(?:>|over|above|more than) ?{number}", label):
        return range(int(match[1]) + 1, HIGHEST_TOTAL + 1)
    if match := re.fullmatch(rf"{number} ?(?:{_AND_DOWN})|(?:<=|≤|~|\.\.+|up to|at most) ?{number}", label):
        return range(_LOWEST_LABEL, int(match[1] or match[2]) + 1)
    if match := re.fullmatch(rf"(?:<|under|below|less than) ?{number}", label):
        return range(_LOWEST_LABEL, int(match[1]))
    return range(0)
