"""A poor strategy for any game, simple enough to state in a sentence. It shows what careless play costs."""

from collections.abc import Callable
from typing import NamedTuple

from analyzer.engines import engine_for
from analyzer.engines.interface import Decision
from analyzer.rules.roles import ActionRole
from analyzer.solving.solution import Solution

_DEALER_STANDS_ON = 17
_LIKE_A_DEALER = (
    f"Hit on {_DEALER_STANDS_ON - 1} or less and stand on {_DEALER_STANDS_ON} or more, as a dealer does, and take no "
    "other action or offer."
)
#: Ranks actions for a passive player: standing first, giving up last, and the others, which count 0, between.
_PASSIVE_FIRST: dict[ActionRole | None, int] = {ActionRole.STAND: -1, ActionRole.FOLD: 1, ActionRole.SURRENDER: 1}
#: A strategy that gives away no more than this is as good as perfect play, but for rounding.
_ROUNDING = 1e-12


class PoorStrategy(NamedTuple):
    in_words: str
    solution: Solution


def poor_play(perfect: Solution) -> PoorStrategy | None:
    """Play like a dealer in a game of totals, and otherwise by one order of preference. None if there is no choice.

    That order is the passive one, unless it happens to be as good as `perfect` play. Then it is reversed.
    """
    engine = engine_for(perfect.game)
    decisions = engine.decisions
    if not decisions:
        return None
    roles = engine.roles.actions
    choices = [each for each in decisions.values() if not each.is_offer]
    names = dict.fromkeys(name for each in choices for name in each.actions)
    order = sorted(names, key=lambda name: _PASSIVE_FIRST.get(roles.get(name), 0))
    hits = [name for name in order if roles.get(name) is ActionRole.HIT]

    def played(preference: Callable[[Decision], list[str]], *, accepts: bool = False) -> Solution:
        """The bet, with the first allowed action of `preference` at each decision. `accepts` answers every offer."""
        policy = {
            key: int(accepts) if each.is_offer else each.actions.index(_first_allowed(preference(each), each))
            for key, each in decisions.items()
        }
        return Solution(engine.solve(perfect.shoe, exact=perfect.exact, policy=policy))

    def in_order(preferred: list[str], *, accepts: bool) -> PoorStrategy:
        words = [_order_in_words(preferred, choices)] if choices else []
        if len(choices) < len(decisions):
            words.append(f"{'Accept' if accepts else 'Decline'} every offer.")
        return PoorStrategy(" ".join(words), played(lambda _: preferred, accepts=accepts))

    draws = [each for each in choices if set(each.actions) & set(hits)]
    is_game_of_totals = bool(draws) and all(each.situation.total is not None for each in draws)
    if is_game_of_totals and roles.get(order[0]) is ActionRole.STAND:
        return PoorStrategy(_LIKE_A_DEALER, played(lambda each: [*hits, *order] if _dealer_hits(each) else order))
    passive = in_order(order, accepts=False)
    return passive if passive.solution.ev < perfect.ev - _ROUNDING else in_order(order[::-1], accepts=True)


def _order_in_words(preferred: list[str], choices: list[Decision]) -> str:
    """The order of preference as a sentence, which names only the actions that are ever taken."""
    taken = list(dict.fromkeys(_first_allowed(preferred, each) for each in choices))
    if all(len(set(taken) & set(each.actions)) == 1 for each in choices):
        return f"Whatever the cards, choose {' and '.join(map(_quoted, taken))}."
    in_order = ", ".join(map(_quoted, sorted(taken, key=preferred.index)))
    return f"Whatever the cards, choose the first of these that is allowed: {in_order}."


def _quoted(name: str) -> str:
    return f'"{name}"'


def _first_allowed(preferred: list[str], decision: Decision) -> str:
    return next(name for name in preferred if name in decision.actions)


def _dealer_hits(decision: Decision) -> bool:
    return (decision.situation.total or 0) < _DEALER_STANDS_ON
