"""Which shoe a game is dealt from: the user's, or else its own. And readying a user's game for that shoe."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from analyzer.cards.notation import typed_cards
from analyzer.cards.shoe import Shoe, decks_to_hold
from analyzer.rules.game import Game, deck_of, has_stated_shoe
from analyzer.support.errors import RuleError, ShoeError


class ShoeFlags(NamedTuple):
    """What the command line says of the shoe. Whatever it leaves unsaid stays as the table has it."""

    decks: str | None
    counts: str | None
    seen: Sequence[str]

    def applied_to(self, game: Game) -> Shoe:
        if self.decks is not None and self.counts is not None:
            raise ShoeError("--decks and --shoe both say what the shoe is. Give one of them.")
        shoe = game.shoe
        if self.decks is not None:
            shoe = Shoe.decks(self.decks).for_deck(deck_of(game)).without(shoe.seen)
        elif self.counts is not None:
            shoe = Shoe.from_counts(self.counts, deck_of(game)).without(shoe.seen)
        if has_stated_shoe(game) and shoe != game.shoe:
            flag = "--shoe" if self.decks is None else "--decks"
            raise ShoeError(f"--table says {game.shoe}, and {flag} says {shoe}. Give one of them.")
        return reduce(Shoe.without, map(typed_cards, self.seen), shoe)


def shoe_for(game: Game, shoe: Shoe | ShoeFlags | None) -> Shoe:
    """The shoe to deal from: the one given, or else the game's own. Anything but a game and a shoe is refused."""
    if not isinstance(game, Game):
        raise RuleError(f"{game!r} is not a game. Make one with analyzer.game(name).")
    if isinstance(shoe, ShoeFlags):
        return shoe.applied_to(game)
    if shoe is not None and not isinstance(shoe, Shoe):
        raise ShoeError(f"{shoe!r} is not a shoe. Make one with Shoe.decks(n) or Shoe.from_counts(counts).")
    return game.shoe if shoe is None else shoe.for_deck(deck_of(game))


def game_for(game: Game, shoe: Shoe) -> Game:
    """The game, ready to be dealt from this shoe.

    A user's rules may draw without end, as a redraw on a joker does, so they are followed only for as many copies of a
    card as the shoe holds. A larger shoe than the game's own therefore needs another copy of the game.
    """
    bets = [bet for bet in game._bets.values() if bet.has_user_rules]
    if shoe.infinite or not bets:
        return game
    decks = decks_to_hold(shoe)
    if all(decks <= bet.decks < math.inf for bet in bets):
        return game
    made: dict[float, Game] = vars(game).setdefault("_for_shoes", {})
    if decks not in made:
        made[decks] = game.with_rules()
        vars(made[decks])["_decks_dealt"] = decks
    return made[decks]
