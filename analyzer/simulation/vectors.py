"""Stacked deals with their right results: a test of a simulator that needs no luck."""

from collections.abc import Callable
from typing import Any

from analyzer.cards.shoe import Shoe
from analyzer.engines.dealing import Vector
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.solving.question import ask
from analyzer.support.numbers import parse_fraction

#: A net may be off by this much, in initial bets, for having been worked out in floats.
_TOLERANCE = 1e-9
_MOST_FAILURES_SHOWN = 10


@public
def vectors(game: Game, shoe: Shoe | None = None, *, bet: str | None = None) -> list[Vector]:
    """Deals that reach every card at every point of the house's play, every action and every settlement."""
    question = ask(game, shoe, bet=bet)
    return question.engine().dealing.vectors(question.shoe)


@public
def check_vectors(
    game: Game, play: Callable[[Vector], Any], shoe: Shoe | None = None, *, bet: str | None = None
) -> int:
    """Call `play` on each vector for its net per initial bet. Raise AssertionError if any is wrong, or count them."""
    __tracebackhide__ = True
    wrong, every = [], vectors(game, shoe, bet=bet)
    for vector in every:
        try:
            given = play(vector)
            if given is None:
                wrong.append(f"{vector} gives None. Return the round's net")
                continue
            # A single-precision float is read as it prints, so that its own rounding does not count against it.
            net, right = float(parse_fraction(given) or given), float(vector.net)
            if not abs(net - right) < _TOLERANCE:
                wrong.append(f"{vector} nets {net:+.10g}, and should net {right:+.10g}: {vector.settlement}")
        except Exception as error:  # Asking for a card or an action that is not there is a finding too.
            wrong.append(f"{vector} raises {error!r}")
    if wrong:
        raise AssertionError("\n".join([f"{len(wrong)} of {len(every)} vectors fail:", *wrong[:_MOST_FAILURES_SHOWN]]))
    return len(every)
