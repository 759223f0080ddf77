"""A plan: the moves of a chart's cell, in order of preference.

Where the rules count a hand's cards, a move may be only for hands of fewer than so many. `S4` is the plan
("stand with fewer than 4 cards", "hit").
"""

import re
from collections.abc import Collection
from functools import cache

Plan = tuple[str, ...]


def limited(move: str, cards: int) -> str:
    return f"{move} with fewer than {cards} cards"


@cache
def move_and_limit(step: str) -> tuple[str, int | None]:
    match = re.fullmatch(r"(.+) with fewer than (\d+) cards", step)
    return (match[1], int(match[2])) if match else (step, None)


def moves_of(plan: Plan) -> Plan:
    return tuple(move_and_limit(step)[0] for step in plan)


def has_limit(plan: Plan) -> bool:
    return moves_of(plan) != plan


def first_choice(plan: Plan, allowed: Collection[str]) -> Plan:
    """Its first move that is allowed, and if that has a limit, those for hands of more cards."""
    steps = tuple(step for step in plan if move_and_limit(step)[0] in allowed)
    return next((steps[:end] for end, step in enumerate(steps, 1) if not has_limit((step,))), steps)


def moves_for(plan: Plan, cards: int | None) -> Plan:
    """Those that are for a hand of so many cards. No limit holds for a hand whose cards the rules do not count."""
    steps = map(move_and_limit, plan)
    return tuple(move for move, limit in steps if limit is None or cards is None or cards < limit)
