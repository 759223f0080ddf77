"""Game files: Python that defines one game. Opening one runs it."""

import hashlib
import sys
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from analyzer.rules.game import Game, conventions_of
from analyzer.rules.user_code import guarded
from analyzer.support.errors import GameError, ShoeError
from analyzer.support.files.reading import read_text
from analyzer.support.limits import MOST_GAME_FILE_BYTES

#: A file may import heavy libraries of its own.
_SECONDS_TO_LOAD = 20


def read_game_file(path: Path) -> Game:
    """The game that a Python file defines. Its shoe, bets and words are tried at once, to report any mistake."""
    kind = _game_class(str(path.resolve()), read_text(path, MOST_GAME_FILE_BYTES))
    with guarded(f"{kind.__name__} in {path}"):
        game = kind()
        try:
            shoe = game.shoe
        except ShoeError as error:
            raise GameError(f"{kind.__name__} in {path} sets decks wrongly. {error}") from None
        game.bet()
        description = game.describe()
        if isinstance(description, str) or not all(isinstance(paragraph, str) for paragraph in description):
            raise GameError(f"{kind.__name__}.describe() in {path} must return a list of paragraphs.")
        conventions = conventions_of(game)
        # Tried now, so that a mistake in either is reported with the file's name.
        dict(conventions.legend())
        list(conventions.references())
    # A class with no name or title of its own must not pass for the game that it extends.
    return game.at_table(str(vars(kind).get("name", path.stem)), str(vars(kind).get("title", kind.__name__)), shoe)


@lru_cache(maxsize=8)
def _game_class(path: str, source: str) -> type[Game]:
    """Run a file's source as a module, and give the one subclass of `Game` in it that no other extends."""
    digest, name = hashlib.sha256(source.encode(errors="replace")).hexdigest(), Path(path).name
    module = ModuleType(f"game_file_{digest[:16]}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    with guarded(name, seconds=_SECONDS_TO_LOAD):
        try:
            code = compile(source, path, "exec")
        except SyntaxError as error:
            raise GameError(f"Line {error.lineno} of {name} is not Python: {error.msg}.") from None
        exec(code, vars(module))
    defined = {each for each in vars(module).values() if isinstance(each, type) and issubclass(each, Game)}
    defined = {kind for kind in defined if kind.__module__ == module.__name__}
    games = defined - {base for kind in defined for base in kind.__mro__[1:]}
    if len(games) != 1:
        found = ", ".join(sorted(kind.__name__ for kind in games)) or "no game"
        raise GameError(f"{name} defines {found}. A game file has one subclass of analyzer.Game.")
    kind: Any = games.pop()
    kind._source_digest = digest
    # A worker on another machine has no such file, so the game travels with its source.
    kind.__reduce__ = lambda game: (_blank_game, (path, source), game.__getstate__())
    return kind  # type: ignore[no-any-return]


def _blank_game(path: str, source: str) -> Game:
    """An instance of a file's game with no state yet, for pickle to fill in."""
    return object.__new__(_game_class(path, source))
