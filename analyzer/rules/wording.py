"""A table's rules in words, true to every payout that it has changed."""

from analyzer.rules.game import Game
from analyzer.rules.options import settles
from analyzer.rules.reading import is_payout


def rules_in_words(game: Game) -> list[str]:
    """The game's own paragraphs, and one more for the changed payouts of which they say nothing."""
    words, unsaid = list(game.describe()), []
    for key in filter(is_payout, game.rules):
        usual = type(game)(**{name: value for name, value in game.rules.items() if name != key})
        usual = usual.at_table(game.name, game.title, game.shoe)
        name, _, line = key.partition(".")
        bet, pays = usual.bet(name), game.rules[key]
        if pays != bet.paytable[line] and list(usual.describe()) == words:
            unsaid.append(f'On "{line}", {bet.title} {settles(pays)}, where it usually {settles(bet.paytable[line])}.')
    return [*words, " ".join(unsaid)] if unsaid else words
