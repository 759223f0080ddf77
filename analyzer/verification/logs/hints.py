"""What a header suggests. No list of headers is complete, so these only rank what the cells allow."""

import re
from collections.abc import Sequence
from functools import lru_cache

from analyzer.engines.bet_rules import BetRules
from analyzer.games import log_words
from analyzer.rules.roles import PLAYER, SeatRole
from analyzer.verification.logs.layout import ROLE_OF_FIELD
from analyzer.verification.thresholds import FEW

#: How strongly a header names a field. For the net, `amount_won` mentions it, `payout` may name it, and `profit`
#: names it.
NO_HINT, MENTIONS, MAY_NAME, NAMES, IS_EXACTLY = range(5)

_NUMBER = r"( ?(id|no|nr|number|num|index|idx))?"
_BALANCE = "(balance|bankroll|bank|money|chips|cash|funds|purse)"
#: By field: the patterns for a header that names it, may name it, and mentions it.
_PATTERNS = {
    "actions": (r"(player )?(actions?|moves?|decisions?|plays?|choices?)( taken| list)?", "", "action|move|decision"),
    "hand": (
        r"(player |final |best )*(hand|rank|ranking|category|combination)( name| type| rank)?",
        "",
        "hand|rank|result",
    ),
    "raises": (
        r"(raise|play|call|(3 rd|4 th|5 th|third|fourth|fifth) street)( bet| amount| wager| size)?( \d)?|bet \d",
        "",
        "$^",
    ),
    "bet": (
        r"bet (on|side|type|choice|target|placed)|(side|choice|pick|wager on)",
        "bet|wager",
        "bet|wager|side|choice",
    ),
    "stake": (
        r"(first|initial|base|original) (bet|wager|stake)|ante",
        r"(bet|wager|stake)s?( amount| size)?",
        r"\bbet|wager|stake|\bante",
    ),
    "net": (
        r"net( \w+)?|profit( loss)?|p ?n? ?l|rewards?|returns?|gain|payoff",
        rf"win(nings)?|payout|({_BALANCE} )?(delta|change)|result|outcome|won",
        r"\bnet|profit|reward|return|gain|pay|paid|win|won|earn|delta|amount|amt",
    ),
    "balance": (
        rf"{_BALANCE}( after| end)?|(end|ending|final|new) {_BALANCE}",
        "",
        rf"\b{_BALANCE}\b|wallet|stack|cum",
    ),
    "balance_before": (rf"{_BALANCE} (before|start)|(start|starting|old) {_BALANCE}", "", "before|start|prev"),
    "winner": (r"winner|outcome|results?|win|who won|winning hand", "", "result|outcome|win|won"),
    "round": (rf"rounds?{_NUMBER}|(game|coup|episode|deal){_NUMBER}", rf"hand{_NUMBER}", r"round|game|episode|\bid"),
    "seat": (rf"(seat|box|spot|position){_NUMBER}|player ?(id|no|number)", "", "seat|box|spot|name"),
    "shoe": (rf"shoe{_NUMBER}", "", "shoe"),
    "last_step": (r"(is )?(done|terminal|terminated|final|last)", "", "done|termin"),
    "count": (r"counts?|freq(uency)?|n|times|occurrences", "rounds|hands|games|number|total", "count|freq|num"),
}
_PATTERNS["gross"] = ("gross( \\w+)?", "", _PATTERNS["net"][2] + "|gross|back")
_CARD_WORDS = r"( ?(s|final|hands?|cards?|full|list))*"
_TOTAL_WORDS = "total|score|value|points|sum"


@lru_cache(4096)
def simple(header: str) -> str:
    """A header in lower case, with spaces between its words, and without a unit in brackets."""
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", re.sub(r"(?<=.)[(\[].*[)\]]", "", header))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.lower()))


def _seat_pattern(seat: str, rules: BetRules) -> str:
    """A pattern for what a header may call the seat. One with a name of its own also goes by the words for its role."""
    usual, own, role = log_words.SEAT_HEADERS, re.escape(simple(seat)), rules.roles.seats.get(seat)
    if seat in usual:
        return usual[seat]
    return f"{own}|{usual[role]}" if role and role in usual else own


def seat_named(header: str, rules: BetRules) -> str | None:
    """The seat that a header speaks of, or None unless it speaks of just one."""
    text, found = simple(header), []
    for seat in rules.seats:
        if re.search(rf"(\b|sum|of)({_seat_pattern(seat, rules)})(cards?|hands?|c|up|hole|{_TOTAL_WORDS})?\b", text):
            found.append(seat)
    if rules.has_fixed_deal and not found:
        if re.search(log_words.UP_CARD, text):
            return rules.roles.seat(SeatRole.HOUSE)
        return PLAYER if re.search(rf"\b({log_words.FIRST_CARDS})\b", text) and "dealer" not in text else None
    if rules.has_draw and len(found) > 1:  # As in "player_final".
        found = [seat for seat in found if seat != PLAYER]
    return found[0] if len(found) == 1 else None


def strength(field: str, header: str, rules: BetRules) -> int:
    """How strongly a header names the field. A nested key, like round.net, goes by its path or its last part."""
    return max(_strength(field, simple(text), rules) for text in (header, header.rpartition(".")[2]))


def _strength(field: str, text: str, rules: BetRules) -> int:
    if text == simple(field):
        return IS_EXACTLY
    if field in rules.seats:
        return _strength_for_cards(field, text, rules)
    if (seat := field.removesuffix("_total")) in rules.seats:
        return _strength_for_total(seat, text, rules)
    if not text:
        return NO_HINT
    names, may_name, mentions = _PATTERNS.get(field, ("", "", "$^"))
    if field in ROLE_OF_FIELD:
        names, mentions = log_words.ACTION_HEADERS[ROLE_OF_FIELD[field]]
    if re.fullmatch(names, text):
        return NAMES
    if re.fullmatch(may_name, text):
        return MAY_NAME
    return MENTIONS if re.search(mentions, text) else NO_HINT


def _strength_for_cards(seat: str, text: str, rules: BetRules) -> int:
    is_of_another = rules.has_draw and seat_named(text, rules) != seat
    if re.fullmatch(rf"(final )?({_seat_pattern(seat, rules)}){_CARD_WORDS}", text) and not is_of_another:
        return NAMES
    if re.search(_TOTAL_WORDS, text):
        return NO_HINT
    named = seat_named(text, rules)
    if named == seat:
        return MAY_NAME
    return MENTIONS if named is None and seat == PLAYER and re.search("hand|card", text) else NO_HINT


def _strength_for_total(seat: str, text: str, rules: BetRules) -> int:
    if re.fullmatch(rf"(final )?({_seat_pattern(seat, rules)})( final)?( hand)?( ?({_TOTAL_WORDS}))?", text):
        return NAMES
    named = seat_named(text, rules)
    is_its = named == seat or (named is None and seat == PLAYER and re.search(_TOTAL_WORDS, text))
    return MENTIONS if is_its else NO_HINT


def is_of_cards(header: str) -> bool:
    """Whether a header speaks of cards, hands or the shoe, and so not of money."""
    return bool(re.search(r"card|hand|count|remain|left|deck|penetration|streak|score|\b(rc|tc|up)\b", simple(header)))


def is_whole_number(cell: str) -> bool:
    """Whether a cell is just digits, and few enough of them for 64 bits."""
    return cell.isdecimal() and len(cell) < 19


def is_bookkeeping(header: str, cells: Sequence[str]) -> bool:
    """Whether a column is empty, or just numbers or dates the rows, so that it can hold no result."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if len(filled) >= FEW and all(map(is_whole_number, filled)):
        numbers = list(map(int, filled))
        if numbers == list(range(numbers[0], numbers[0] + len(numbers))):
            return True
    return not filled or bool(re.fullmatch(r"(.* )?(id|idx|index|time|timestamp|date|seed)", simple(header)))
