"""Transitional: use `exhaustion/cards_left.py`."""

from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any

from analyzer.engines.shoe.exhaustion.cards_left import (
    CardsLeft,
    bound_of_round,
    bound_of_situation,
    check_every_action,
)
from analyzer.engines.shoe.exhaustion.chance import Playing, Remainders
from analyzer.engines.shoe.exhaustion.plays import after_each_action, whole_round
from analyzer.engines.shoe.model import Model

__all__ = ["after_each_action", "bound_of_round", "bound_of_situation", "check_every_action", "whole_round"]


def bounds_by_sum(model: Model, plays: Iterable[Playing], remainders: Remainders) -> dict[int, float]:
    return CardsLeft(model, []).bounds_by_sum(plays, remainders)


def accepted(bound: float, check_every_line: Callable[[], None]) -> float | None:
    cards: Any = SimpleNamespace(check_every_line=check_every_line)
    return CardsLeft.accepted(cards, bound)
