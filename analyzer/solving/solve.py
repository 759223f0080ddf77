"""What the bets are worth."""

from typing import TYPE_CHECKING

from analyzer.cards.shoe import Shoe
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.solving.question import ask
from analyzer.solving.solution import Solution, Solutions

if TYPE_CHECKING:
    from analyzer.strategies.reading import GivenStrategy


@public
def solve(
    game: Game,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    exact: bool = True,
    strategy: "GivenStrategy | None" = None,
    only: object = None,
    splits: str = "best",
) -> Solution:
    """A bet's value: the default bet on the game's own shoe, played perfectly, unless told otherwise.

    `strategy` is given as for `read_chart`, and applies to the default bet.
    """
    return ask(
        game, shoe, bet=bet, strategy=strategy, only=only, exact=exact, splits=splits, plays_mixes=True
    ).solution()


@public
def solve_all(
    game: Game,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    exact: bool = True,
    strategy: "GivenStrategy | None" = None,
    only: object = None,
    splits: str = "best",
) -> Solutions:
    """The game's own bets; or with `bet`, that one or "all", which adds the side bets."""
    return ask(
        game, shoe, bet=bet, strategy=strategy, only=only, exact=exact, splits=splits, lists_bets=True, plays_mixes=True
    ).solutions()
