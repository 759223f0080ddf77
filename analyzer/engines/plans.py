"""A plan: the moves of a chart's cell, in order of preference.

Where the rules count a hand's cards, a move may be only for hands of fewer than so many. `S4` is the plan
("stand with fewer than 4 cards", "hit").
"""

import re
from collections.abc import Collection
from functools import cache

Plan = tuple[str, ...]


def limited(move: str, cards: int) -> str:
    """The step of a plan that makes a move only with fewer than so many cards."""
    return f"{move} with fewer than {cards} cards"


@cache
def move_and_limit(step: str) -> tuple[str, int | None]:
    """A step's move, and the number of cards from which it no longer applies, if it has one."""
    match = re.fullmatch(r"(.+) with fewer than (\d+) cards", step)
    return (match[1], int(match[2])) if match else (step, None)


@cache
def moves_of(plan: Plan) -> Plan:
    """The plan's moves, without their limits."""
    return tuple(move_and_limit(step)[0] for step in plan)


def has_limit(plan: Plan) -> bool:
    return moves_of(plan) != plan


def first_choice(plan: Plan, allowed: Collection[str]) -> Plan:
    """The plan's first move that is allowed. If that has a limit, the moves for larger hands follow it."""
    steps = tuple(step for step in plan if move_and_limit(step)[0] in allowed)
    return next((steps[:end] for end, step in enumerate(steps, 1) if not has_limit((step,))), steps)


@cache
def moves_for(plan: Plan, cards: int | None) -> Plan:
    """The plan's moves that apply to a hand of so many cards. With None the rules do not count them, and all apply."""
    steps = map(move_and_limit, plan)
    return tuple(move for move, limit in steps if limit is None or cards is None or cards < limit)
