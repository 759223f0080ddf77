"""A count, as every output that depends on one states it: its tags by card, its rounding and its start."""

from fractions import Fraction
from typing import Any

from analyzer.cards.counting import Counting, tags_text
from analyzer.cards.tags import Tags
from analyzer.output import numbers
from analyzer.output.spelling import with_tens


def counting_items(counting: Counting) -> dict[str, str]:
    """What a stored chart's count is known by again."""
    items = {"tags": tags_text(counting.tags), "rounding": str(counting.rounding)}
    return items | ({"start": f"{float(counting.start):.10g}"} if counting.start else {})


def counting_note(counting: Counting) -> str:
    items = " ".join(f"{name.capitalize()}: {with_tens(text)}." for name, text in counting_items(counting).items())
    return f"{items} {counting.in_words}"


def tags_note(tags: Tags, start: Fraction = Fraction(0)) -> str:
    """Of a count that is not rounded."""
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
