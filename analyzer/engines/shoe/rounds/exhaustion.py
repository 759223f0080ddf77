"""Transitional: use `exhaustion/boxes.py`."""

from collections.abc import Sequence
from typing import Any

from analyzer.engines.shoe.exhaustion import boxes as new


def bound_of_boxes(solutions: Sequence[Any], boxes: int) -> float | None:
    return new.bound_of_boxes([getattr(each, "_solved", each) for each in solutions], boxes)
