"""The engines that value a bet. `interface.py` says what may be asked of one, and nothing else outside sees more."""

from functools import cache, lru_cache
from pkgutil import resolve_name

from analyzer.engines.interface import Engine
from analyzer.engines.splits import DEFAULT_SPLITS, SplitMethod
from analyzer.rules.game import Game

#: A bet goes to the first that takes it, so the shoe engine, which takes any, comes last. They are given by name,
#: since importing an engine loads its kernels.
ENGINES = ["analyzer.engines.poker.engine:PokerEngine", "analyzer.engines.shoe.engine:ShoeEngine"]
#: How many bets stay ready in memory: enough for every bet of a game, side bets too, at a few tables.
BETS_IN_MEMORY = 24
_imported = cache(resolve_name)


def engine_for(game: Game, bet: str | None = None, splits: str = DEFAULT_SPLITS) -> Engine:
    """For the game's default bet, unless another is named."""
    chosen = game.bet(bet)
    kind = next(kind for kind in map(_imported, ENGINES) if kind.takes(chosen))
    return _engine(kind, game, chosen.name, SplitMethod.read(splits))


@lru_cache(maxsize=BETS_IN_MEMORY)
def _engine(kind: type[Engine], game: Game, bet: str, splits: SplitMethod) -> Engine:
    return kind(game, game.bet(bet), splits)
