"""The output of `games`."""

from collections.abc import Sequence
from fractions import Fraction

from analyzer.cards.shoe import Shoe
from analyzer.games import list_games
from analyzer.output import numbers
from analyzer.output.about import preamble, preamble_without_game, rule_data, rules_data, shoe_data, table_title
from analyzer.output.page import Heading, Items, PageTable, View, sentences
from analyzer.output.sections import Column, Listing, Section, csv_rows, joined
from analyzer.rules.bet import Bet
from analyzer.rules.game import Game
from analyzer.rules.options import format_rule
from analyzer.rules.wording import rules_in_words
from analyzer.support.errors import argument

OPEN_POINTS = "(open) marks a point that the casino's rule sheet leaves unsaid; the default is our reading."


def catalogue_view(games: Sequence[Game]) -> View:
    listing = Listing[Game](
        Column("name", "Name", lambda game: game.name),
        Column("title", "Game", lambda game: game.title),
        Column("preset_of", None, lambda game: None if game.name == type(game).name else type(game).name, csv=None),
        Column("shoe", "Shoe", lambda game: game.shoe, json=shoe_data, csv=str),
        Column("bets", "Bets", lambda game: [bet.name for bet in game.bets()], ", ".join, csv=", ".join),
        Column("rules", None, lambda game: rules_data(game.rules), csv=None),
    )
    asking = argument("analyzer.game(NAME)", "analyzer games NAME")
    hint = f"{asking} gives a game's rules, options, side bets and paytables."
    return joined(preamble_without_game(), listing.section("games", games), hint).view("Games and presets")


def game_view(game: Game, given_shoe: Shoe | None = None) -> View:
    shoe, description = game.shoe if given_shoe is None else given_shoe, rules_in_words(game)
    # The first game of a class is the game itself, and the others are its presets.
    presets = [each.name for each in list_games() if type(each) is type(game)][1:]
    options, listing = game.options(), _options_listing(game)
    options_heading = Heading(f"Options, for {argument('NAME=VALUE', '--rule NAME=VALUE')}")
    return joined(
        preamble(game, shoe),
        {"title": game.title, "description": description},
        Items(description, numbered=True),
        _bets_section(game),
        joined(options_heading, listing.table(options)) if options else None,
        {"options": {name: listing.entry(name) for name in options}},
        csv_rows(*listing.rows(options)),
        open_points_note(game),
        f"Presets: {', '.join(presets)}." if presets else None,
        {"open_decks": list(game.open_decks), "presets": presets},
    ).view(table_title(game, shoe))


def _bets_section(game: Game) -> Section:
    own, side = ([bet.name for bet in bets] for bets in (game.bets(), game.side_bets()))
    bets = [game.bet(name) for name in (*own, *side)]
    rows = [[bet.name, bet.title, "" if bet.name in own else "side bet", bet.meaning] for bet in bets]
    return joined(
        Heading(f"Bets, for {argument('bet=NAME', '--bet NAME')}"),
        PageTable(["Bet", "Title", "", "Wins when"], rows).without_empty_columns(),
        {"bets": own, "side_bets": side},
        Heading(f"Paytables, for {argument('rules named BET.LINE', '--rule BET.LINE=PAYS')}"),
        Items([f"{bet.name}{', for 1' if bet.pays_for_one else ''}: {_pays(bet)}" for bet in bets]),
        {"paytables": {bet.name: {line: str(pays) for line, pays in bet.paytable.items()} for bet in bets}},
        {"pays_for_one": [bet.name for bet in bets if bet.pays_for_one]},
    )


def _pays(bet: Bet) -> str:
    return ", ".join(f"{line} = {numbers.amount(Fraction(pays))}" for line, pays in bet.paytable.items())


def options_table(game: Game) -> PageTable:
    return _options_listing(game).table(game.options())


def _options_listing(game: Game) -> Listing[str]:
    """Its items are the names of the game's options."""
    options = game.options()

    def marked_meaning(name: str) -> str:
        return options[name].meaning + (" (open)" if options[name].open_point else "")

    return Listing[str](
        Column("rule", "Rule", lambda name: name, json=None),
        Column("value", "Value", lambda name: format_rule(game.rules[name]), json=None),
        Column("default", None, lambda name: rule_data(options[name].default), csv=None),
        Column("allowed", "Allowed", lambda name: options[name].allowed),
        Column("meaning", "Meaning", marked_meaning, json=None),
        Column("meaning", None, lambda name: options[name].meaning, csv=None),
        Column("open", None, lambda name: options[name].open_point, csv=None),
    )


def open_points_note(game: Game) -> str:
    decks = "The sheet names no number of decks, so that is an open point." if game.open_decks else ""
    return sentences(OPEN_POINTS if any(option.open_point for option in game.options().values()) else "", decks)
