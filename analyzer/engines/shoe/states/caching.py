"""The one way to get what is made from a bet's state table, such as its graph, without making it twice.

A built-in game's is kept in memory and in the cache folder, under the rules that decide its course of play. So tables
that differ only in their payouts share it. A designer's game is never kept on disk, since the cache knows when this
package's code changes, but cannot know that of anyone else's.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeVar, cast

from analyzer.engines import BETS_IN_MEMORY
from analyzer.engines.shoe.states.table import StateTable
from analyzer.engines.shoe.states.unfold import unfold
from analyzer.rules.game import Game
from analyzer.rules.options import Amount
from analyzer.rules.user_code import is_user_code, unwatched
from analyzer.support.cache import from_cache
from analyzer.support.stack import with_room

T = TypeVar("T")
_Rules = tuple[tuple[str, object], ...]
_GameClass = Callable[..., Game]
#: A state table is kept only so that a command which both solves and deals a bet unfolds it once.
_TABLES_IN_MEMORY = 4


def from_state_table(game: Game, bet_name: str, make: Callable[[StateTable], T]) -> T:
    """What `make` gives for the bet's state table. `make` must be a module's own function, as its name is the key."""
    if is_user_code(type(game)):
        return _make(game, bet_name, make)
    of_play = tuple(
        (name, game.rules[name]) for name, option in game.options().items() if not isinstance(option, Amount)
    )
    game_class: _GameClass = type(game)
    return cast(T, _of_built_in_game(game_class, of_play, bet_name, make))


@lru_cache(maxsize=BETS_IN_MEMORY)
def _of_built_in_game(
    game_class: _GameClass, rules: _Rules, bet_name: str, make: Callable[[StateTable], object]
) -> object:
    key = f"{make.__module__}.{make.__name__} {game_class.__qualname__} {rules} {bet_name}"
    with unwatched():  # Our own rules end, and outside the main thread a watch for endless loops slows them.
        return from_cache(key, lambda: _make(_built_in_game(game_class, rules), bet_name, make))


@lru_cache(maxsize=_TABLES_IN_MEMORY)
def _built_in_game(game_class: _GameClass, rules: _Rules) -> Game:
    """One object for each set of rules, since `_state_table` knows a game by its identity."""
    return game_class(**dict(rules))


def _make(game: Game, bet_name: str, make: Callable[[StateTable], T]) -> T:
    with _without_garbage_collection():
        return with_room(lambda: make(_state_table(game, bet_name)))


@lru_cache(maxsize=_TABLES_IN_MEMORY)
def _state_table(game: Game, bet_name: str) -> StateTable:
    return unfold(game.bet(bet_name))


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Nearly all that is made from the rules stays in use, so looking for garbage would only take time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
