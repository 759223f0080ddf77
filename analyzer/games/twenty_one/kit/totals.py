"""Which hands may do something, as a rule sheet says it: any, none, or a range of hard totals."""

import re

from analyzer.games.twenty_one.hand import Hand
from analyzer.rules.options import OneOf

ANY, NONE = "any", "none"
_HARD_TOTALS = range(4, 22)


class Totals(OneOf):
    """A rule option that is `any`, `none`, or hard totals such as `9-11`."""

    def __init__(self, default: str, meaning: str, *, open_point: bool = False) -> None:
        super().__init__(default, [ANY, "9-11", "10-11", NONE], meaning, open_point=open_point)
        self.allowed = "any, none, or hard totals such as 9-11"

    def parse(self, value: object) -> str:
        if (totals := read_totals(value)) is None:
            raise self._refusal(value, f"Give {self.allowed}, from {_HARD_TOTALS[0]} to {_HARD_TOTALS[-1]}.")
        return totals


def read_totals(value: object) -> str | None:
    """In the one spelling that `allows` takes, or None if they are no totals."""
    text = str(value).strip().lower()
    if text in (ANY, NONE):
        return text
    match = re.fullmatch(r"(?:hard )?([0-9]{1,2})(?: ?(?:[-\N{EN DASH}]|to|\.\.) ?([0-9]{1,2}))?", text)
    if not match:
        return None
    low, high = int(match[1]), int(match[2] or match[1])
    if low > high or low not in _HARD_TOTALS or high not in _HARD_TOTALS:
        return None
    return f"{low}-{high}" if low < high else str(low)


def allows(totals: str, hand: Hand) -> bool:
    if totals in (ANY, NONE):
        return totals == ANY
    low, _, high = totals.partition("-")
    return not hand.soft and int(low) <= hand.total <= int(high or low)
