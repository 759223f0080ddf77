"""A table's rules for a reader: in paragraphs, in a phrase each, and as a digest that matches a report to them."""

import hashlib
import json
from typing import Any

from analyzer.cards.shoe import Shoe
from analyzer.rules.bet import is_payout
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.options import Amount, Flag, format_rule, odds, settles


def rules_in_words(game: Game) -> list[str]:
    """The game's own paragraphs, and one more for any changed payouts that those do not mention."""
    words, unmentioned = list(game.describe()), []
    for key in filter(is_payout, game.rules):
        usual = type(game)(**{name: value for name, value in game.rules.items() if name != key})
        usual = usual.at_table(game.name, game.title, game.shoe)
        name, _, line = key.partition(".")
        bet, pays = usual.bet(name), game.rules[key]
        if pays != bet.paytable[line] and list(usual.describe()) == words:
            now, before = (settles(each, for_one=bet.pays_for_one) for each in (pays, bet.paytable[line]))
            unmentioned.append(f'On "{line}", {bet.title} {now}, where it usually {before}.')
    return [*words, " ".join(unmentioned)] if unmentioned else words


def rule_phrase(game: Game, name: str, value: Any) -> str:
    """One option or changed payout, in a few words."""
    if is_payout(name):
        bet, line = game.bet(name.partition(".")[0]), name.partition(".")[2]
        return f'on "{line}", {bet.title} {settles(value, for_one=bet.pays_for_one)}'
    option = getattr(type(game), name)
    if phrase := conventions_of(game).rule_in_words(name, value):
        return phrase
    meaning = option.meaning or name.replace("_", " ")
    if isinstance(option, Flag):
        return meaning if value else f"{meaning}: no"
    return f"{meaning}: {odds(value) if isinstance(option, Amount) and option.most > 1 else format_rule(value)}"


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


def source_digest(game: Game) -> str:
    """The SHA-256 of the file that a game came from, or "" for a game that came from none."""
    return game._source_digest
