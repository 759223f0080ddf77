"""The output of `games`."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from analyzer.cards.shoe import Shoe
from analyzer.games import list_games
from analyzer.output import numbers
from analyzer.output.about import (
    preamble,
    preamble_without_game,
    rules_data,
    shoe_data,
    table_title,
)
from analyzer.output.page import Heading, Items, Page, PageTable, Part, View, sentences
from analyzer.rules.bet import Bet
from analyzer.rules.game import Game
from analyzer.rules.options import format_rule
from analyzer.rules.wording import rules_in_words
from analyzer.support.errors import argument

OPEN_POINTS = "(open) marks a point that the casino's rule sheet leaves unsaid; the default is our reading."


def catalogue_view(games: Sequence[Game]) -> View:
    rows = [[game.name, game.title, str(game.shoe), ", ".join(bet.name for bet in game.bets())] for game in games]
    asking = argument("analyzer.game(NAME)", "analyzer games NAME")
    hint = f"{asking} gives a game's rules, options, side bets and paytables."
    entries = [
        {
            "name": game.name,
            "title": game.title,
            "preset_of": None if game.name == type(game).name else type(game).name,
            "bets": [bet.name for bet in game.bets()],
            "rules": rules_data(game.rules),
            "shoe": shoe_data(game.shoe),
        }
        for game in games
    ]
    return View(
        lambda: Page("Games and presets", [PageTable(["Name", "Game", "Shoe", "Bets"], rows), hint]),
        lambda: preamble_without_game() | {"games": entries},
        lambda: [["name", "title", "shoe", "bets"], *rows],
    )


def game_view(game: Game, given_shoe: Shoe | None = None) -> View:
    shoe = game.shoe if given_shoe is None else given_shoe
    return View(
        lambda: Page(table_title(game, shoe), _parts(game)),
        lambda: _data(game, shoe),
        lambda: [["rule", "value", "allowed", "meaning"], *options_table(game).rows],
    )


def options_table(game: Game) -> PageTable:
    rows = [
        [
            name,
            format_rule(game.rules[name]),
            option.allowed,
            f"{option.meaning} (open)" if option.open_point else option.meaning,
        ]
        for name, option in game.options().items()
    ]
    return PageTable(["Rule", "Value", "Allowed", "Meaning"], rows)


def _parts(game: Game) -> list[Part]:
    parts: list[Part] = [Items(rules_in_words(game), numbered=True)]
    parts.append(Heading(f"Bets, for {argument('bet=NAME', '--bet NAME')}"))
    own, bets = [bet.name for bet in game.bets()], _every_bet(game)
    about = [[bet.name, bet.title, "" if bet.name in own else "side bet", bet.meaning] for bet in bets]
    parts.append(PageTable(["Bet", "Title", "", "Wins when"], about).without_empty_columns())
    parts.append(Heading(f"Paytables, for {argument('rules named BET.LINE', '--rule BET.LINE=PAYS')}"))
    parts.append(Items([f"{bet.name}: {_pays(bet)}" for bet in bets]))
    if game.options():
        parts += [Heading(f"Options, for {argument('NAME=VALUE', '--rule NAME=VALUE')}"), options_table(game)]
    parts.append(open_points_note(game))
    if presets := _presets(game):
        parts.append(f"Presets: {', '.join(presets)}.")
    return parts


def open_points_note(game: Game) -> str:
    decks = "The sheet names no number of decks, so that is an open point." if game.open_decks else ""
    return sentences(OPEN_POINTS if any(option.open_point for option in game.options().values()) else "", decks)


def _every_bet(game: Game) -> list[Bet]:
    return [game.bet(bet.name) for bet in (*game.bets(), *game.side_bets())]


def _pays(bet: Bet) -> str:
    return ", ".join(f"{line} = {numbers.amount(Fraction(pays))}" for line, pays in bet.paytable.items())


def _presets(game: Game) -> list[str]:
    return [each.name for each in list_games() if type(each) is type(game)][1:]


def _data(game: Game, shoe: Shoe) -> dict[str, Any]:
    options = {
        name: {
            "default": option.default if isinstance(option.default, int | str) else str(option.default),
            "allowed": option.allowed,
            "meaning": option.meaning,
            "open": option.open_point,
        }
        for name, option in game.options().items()
    }
    return preamble(game, shoe) | {
        "title": game.title,
        "description": rules_in_words(game),
        "bets": [bet.name for bet in game.bets()],
        "options": options,
        "open_decks": list(game.open_decks),
        "side_bets": [bet.name for bet in game.side_bets()],
        "paytables": {bet.name: {line: str(pays) for line, pays in bet.paytable.items()} for bet in _every_bet(game)},
        "presets": _presets(game),
    }
