"""A digest of a table's rules, by which a report can be matched to them."""

import hashlib
import json

from analyzer.cards.shoe import Shoe
from analyzer.games.game_files import source_digest
from analyzer.rules.game import Game
from analyzer.rules.options import format_rule
from analyzer.rules.wording import rules_in_words


def rules_digest(game: Game, shoe: Shoe) -> str:
    """SHA-256 of the rules in words, the options, every paytable, the shoe, and the game's file if it has one."""
    bets = [game.bet(bet.name) for bet in (*game.bets(), *game.side_bets())]
    rules = {
        "words": rules_in_words(game),
        "options": {name: format_rule(game.rules[name]) for name in game.options()},
        "paytables": {bet.name: {line: str(pays) for line, pays in bet.paytable.items()} for bet in bets},
        "shoe": [int(count) for count in shoe.counts(shoe.kinds)],
        "infinite": shoe.infinite,
        "file": source_digest(game),
    }
    return hashlib.sha256(json.dumps(rules, sort_keys=True).encode()).hexdigest()
