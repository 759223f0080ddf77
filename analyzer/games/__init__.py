"""The built-in games, and opening a game by its name or its file.

There is a folder for each family, a module for each game, and a table file in presets/ for each preset. Listing a game
in `_GAMES` enrols it in the tests that every game must pass.
"""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from analyzer.games.baccarat.punto_banco import Baccarat
from analyzer.games.game_files import read_game_file
from analyzer.games.poker.caribbean_stud import CaribbeanStud
from analyzer.games.poker.casino_holdem import CasinoHoldem
from analyzer.games.poker.let_it_ride import LetItRide
from analyzer.games.poker.mississippi_stud import MississippiStud
from analyzer.games.poker.three_card_poker import ThreeCardPoker
from analyzer.games.poker.ultimate_holdem import UltimateHoldem
from analyzer.games.poker.video_poker import MACHINES
from analyzer.games.table_files import read_table_file
from analyzer.games.twenty_one.blackjack import Blackjack
from analyzer.games.twenty_one.double_exposure import DoubleExposure
from analyzer.games.twenty_one.duel import Duel
from analyzer.games.twenty_one.free_bet import FreeBet
from analyzer.games.twenty_one.pontoon import Pontoon
from analyzer.games.twenty_one.pontoon_british import BritishPontoon
from analyzer.games.twenty_one.spanish_21 import Spanish21
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.rules.roles import ActionRole
from analyzer.rules.shorthand import at_shorthand
from analyzer.support.errors import RuleError, suggestion

_SHOE_GAMES = (Duel, Pontoon, Baccarat, Blackjack, Spanish21, FreeBet, DoubleExposure, BritishPontoon)
_POKER_TABLES = (ThreeCardPoker, LetItRide, MississippiStud, CaribbeanStud, CasinoHoldem, UltimateHoldem)
_GAMES: dict[str, type[Game]] = {kind.name: kind for kind in (*_SHOE_GAMES, *MACHINES, *_POKER_TABLES)}
#: By the first word of a preset's name: how the environment that it stands for numbers its actions.
_ACTION_SPACES = {"gymnasium": {"0": ActionRole.STAND, "1": ActionRole.HIT}}


@public
def game(name: str | os.PathLike[str], /, *, table: str | Sequence[str] | None = None, **rules: object) -> Game:
    """A built-in game or preset, a .toml table file or a .py game file, with any of its rules changed.

    `table` gives decks and rules in the shorthand that players write, like "6D H17 DAS LS".
    """
    found = _open(name)
    if table is not None and "table" in found.options():  # A designer has called an option so.
        return found.with_rules(table=table, **rules)
    return at_shorthand(found, table, rules)


def _open(name: str | os.PathLike[str]) -> Game:
    path = Path(str(name).strip())
    if path.suffix.lower() == ".py":
        return read_game_file(path)
    if path.suffix.lower() == ".toml":
        return read_table_file(path, _built_in).as_stated()
    try:
        return _built_in(str(name))
    except RuleError as error:
        raise RuleError(f"{error} The name of a table file ends in .toml, and that of a game file in .py.") from None


@public
def list_games() -> list[Game]:
    """Every built-in game, each followed by its presets, under its default rules."""
    presets = [game(name) for name in _presets()]
    return [each for kind in _GAMES.values() for each in (kind(), *(one for one in presets if type(one) is kind))]


def action_numbers_of(game: Game) -> Mapping[str, ActionRole]:
    """The action that each number stands for in this game's charts. It is empty for most games."""
    return _ACTION_SPACES.get(game.name.partition("-")[0], {})


@cache
def _presets() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in (Path(__file__).parent / "presets").glob("*.toml")))


def _built_in(name: str) -> Game:
    key = name.strip().lower().replace("_", "-")
    if key in _GAMES:
        return _GAMES[key]()
    if key not in _presets():
        raise RuleError(f"There is no game {name!r}. {suggestion(key, [*_GAMES, *_presets()])}")
    preset = read_table_file(_presets()[key], _built_in)
    return preset.at_table(key, preset.title, preset.shoe)
