"""What any output says about its question: the game, rules and shoe, the stakes, the count, and how exact it is.

A function whose name ends in `_data` gives JSON. The others give text for a page.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from analyzer.cards.card import Card
from analyzer.cards.counting import Counting, tags_text
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import Tags
from analyzer.output import numbers
from analyzer.output.page import sentences
from analyzer.output.spelling import with_tens
from analyzer.rules.game import Game, conventions_of, own_words
from analyzer.rules.shorthand import shorthand_of
from analyzer.rules.steps import Situation
from analyzer.rules.wording import rule_phrase
from analyzer.support.limits import MOST_SEATS

if TYPE_CHECKING:
    from analyzer.rules.stakes import Box

#: The version of every JSON document and stored chart.
FORMAT_VERSION = 1
FLOATS = "These figures are floating-point, not exact."


def preamble(game: Game, shoe: Shoe) -> dict[str, Any]:
    """The keys that every JSON document starts with."""
    return {
        "format_version": FORMAT_VERSION,
        "game": game.name,
        "rules": rules_data(game.rules),
        "shoe": shoe_data(shoe),
    }


def preamble_without_game() -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, "game": None, "rules": None, "shoe": None}


def table_title(game: Game, shoe: Shoe) -> str:
    return f"{game.title}, {with_tens(str(shoe))}"


def rules_line(game: Game) -> str:
    return _rules_in_a_line("Rules", game, game.rules)


def shorthand_line(game: Game, shoe: Shoe) -> str:
    """The table as players write it, if they have a way."""
    words = shorthand_of(game, shoe)
    return words and f"Table: {words}"


def changed_rules_line(game: Game) -> str:
    """Only the rules that differ from the game's defaults, for output that is too short to list them all."""
    defaults = {name: option.default for name, option in game.options().items()}
    changed = {name: value for name, value in game.rules.items() if value != defaults.get(name)}
    return _rules_in_a_line("Rules other than the defaults", game, changed)


def _rules_in_a_line(label: str, game: Game, rules: Mapping[str, Any]) -> str:
    said = (rule for rule in rules.items() if conventions_of(game).rule_in_words(*rule) != "")
    phrases = "; ".join(rule_phrase(game, name, value) for name, value in said)
    return sentences(f"{label}: {phrases}." if phrases else "", *own_words(game))


def rules_data(rules: Mapping[str, Any]) -> dict[str, Any]:
    return {name: rule_data(value) for name, value in rules.items()}


def rule_data(value: object) -> int | str:
    """A rule's value as JSON. A fraction is text, so that it stays exact."""
    return value if isinstance(value, int | str) else str(value)


def shoe_data(shoe: Shoe) -> dict[str, Any]:
    """`counts` are the cards left, as --shoe takes them."""
    return {
        "decks": "inf" if shoe.infinite else shoe.deck_count,
        "seen": cards_data(shoe.seen),
        "counts": None if shoe.infinite else list(shoe.counts(shoe.kinds)),
    }


def cards_data(cards: Iterable[Card]) -> list[str]:
    return list(map(str, cards))


def seats_data(seats: Mapping[str, Iterable[Card]]) -> dict[str, list[str]]:
    return {seat: cards_data(cards) for seat, cards in seats.items()}


def situation_data(situation: Situation) -> dict[str, str]:
    return {"block": situation.block, "row": situation.row, "column": situation.column}


def stakes_in_words(boxes: Sequence["Box"]) -> str:
    """Such as "5 on main and 1 on 2up", or "stakes of 1, 2" for several boxes with one bet each."""

    def stakes_on(bet: str) -> str:
        stakes = [numbers.amount(box[bet]) for box in boxes]
        if len(stakes) > MOST_SEATS:  # The lines of multi-play are too many to list.
            stakes = [f"{lines} x {stake}" for stake, lines in Counter(stakes).items()]
        return ", ".join(stakes)

    if len(boxes) > 1 and len(boxes[0]) == 1:
        return f"stakes of {stakes_on(next(iter(boxes[0])))}"
    bets = " and ".join(f"{stakes_on(bet)} on {bet}" for bet in boxes[0])
    return bets if len(boxes) == 1 else f"{len(boxes)} boxes: {bets}"


def boxes_data(boxes: Sequence["Box"]) -> list[dict[str, Any]]:
    return [numbers.each_as_json(box) for box in boxes]


def counting_items(counting: Counting) -> dict[str, str]:
    """A count's tags, rounding and start as text. A stored chart holds these, and its reader reads them back."""
    items = {"tags": tags_text(counting.tags), "rounding": str(counting.rounding)}
    return items | ({"start": f"{float(counting.start):.10g}"} if counting.start else {})


def counting_note(counting: Counting) -> str:
    items = " ".join(f"{name.capitalize()}: {with_tens(text)}." for name, text in counting_items(counting).items())
    return f"{items} {counting.in_words}"


def tags_note(tags: Tags, start: Fraction = Fraction(0)) -> str:
    """States a count that is not rounded: its tags, and its start unless that is 0."""
    starts = f" The running count starts at {numbers.amount(start, signed=True)}." if start else ""
    return f"Tags: {with_tens(tags_text(tags))}.{starts}"


def counting_data(counting: Counting) -> dict[str, Any]:
    return {
        "tags": tags_data(counting.tags),
        "rounding": str(counting.rounding),
        "start": numbers.plain(counting.start),
    }


def tags_data(tags: Tags) -> dict[str, float]:
    return {str(card): float(tag) for card, tag in tags.items()}


def ramp_data(flat: Fraction, steps: Iterable[tuple[int, Fraction]]) -> dict[str, Any]:
    """A ramp of bets: `steps` give the bet from each count up, and `flat` is the bet below them all."""
    return {"flat": numbers.plain(flat), "steps": [{"count": count, "bet": numbers.plain(bet)} for count, bet in steps]}


def floats_note(exact: bool, run_out_bound: float | None = None) -> str:
    """Why the figures are not exact, or nothing if they are."""
    return run_out_note(run_out_bound) or ("" if exact else FLOATS)


def run_out_note(bound: float | None, figures: str = "these figures") -> str:
    """`bound` is the most that running out of cards could move an expected value, or None if the shoe lasts."""
    if bound is None:
        return ""
    return (
        f"The shoe may run out, so {figures} are not exact: however such a round is settled, it moves an expected "
        f"value by at most {numbers.at_most(bound)}."
    )
