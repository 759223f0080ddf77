"""Transitional: use `exhaustion/cards_left.py`."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from analyzer.cards.notation import Seats
from analyzer.engines.shoe.exhaustion.cards_left import CardsLeft
from analyzer.engines.shoe.exhaustion.needs import CardsNeeded
from analyzer.engines.shoe.states.cursor import Cursor


def _model(needs: CardsNeeded) -> Any:
    return SimpleNamespace(needs=needs)


def check_lasts(start: Cursor, needs: CardsNeeded, counts: Sequence[int], showing: Seats | None = None) -> None:
    CardsLeft(_model(needs), counts, starts=[start], showing=showing).check_every_line()


def check_any_remainder_lasts(
    start: Cursor, needs: CardsNeeded, counts: Sequence[int], size: int, showing: Seats | None = None
) -> None:
    CardsLeft(_model(needs), counts, size=size, starts=[start], showing=showing).check_every_line()


def surely_lasting_size(start: Cursor, needs: CardsNeeded, counts: Sequence[int]) -> int:
    return CardsLeft(_model(needs), counts, starts=[start]).size_that_surely_lasts
