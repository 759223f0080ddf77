"""A count as it is asked about: the cards left and the running count."""

from collections.abc import Collection
from fractions import Fraction

from analyzer.cards.shoe import Shoe
from analyzer.support.errors import StudyError, argument
from analyzer.support.numbers import parse_fraction, whole_number


def cards_left(left: object, rest: Shoe) -> int:
    """Of the cards that do not show."""
    return whole_number(f"value of {argument('left')}", left, 1, int(rest.size))


def read_running_count(running_count: object) -> Fraction:
    count = parse_fraction(running_count)
    if count is None:
        raise StudyError(f"The running count '{running_count}' is not a number.")
    return count


def check_can_occur(count: Fraction, possible: Collection[Fraction], left: int) -> None:
    if count in possible:
        return
    below, above = [each for each in possible if each < count], [each for each in possible if each > count]
    nearest = [_signed(each) for each in (*sorted(below)[-1:], *sorted(above)[:1])]
    raise StudyError(
        f"A running count of {_signed(count)} cannot occur with {left:,} cards left. "
        f"The nearest that can {'are' if len(nearest) > 1 else 'is'} {' and '.join(nearest)}."
    )


def true_count(running_count: Fraction, left: int, shoe: Shoe) -> Fraction:
    """The running count for each deck left, unrounded."""
    return running_count * len(shoe.deck) / left


def _signed(count: Fraction) -> str:
    return f"{float(count):+.10g}" if count else "0"
