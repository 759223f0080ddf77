"""Andar Bahar: a card is turned, and the rest go to two piles in turn until its rank comes again."""

from analyzer import Bet, Card, Deal, Game, Kinds, Pay

# From a fresh deck it makes no difference which card is turned.
TURNED = Card(1)
PILES = ("andar", "bahar")
MOST_CARDS = 49


def matches(card):
    return card.rank == TURNED.rank


def deal(backed, dealt):
    if dealt == MOST_CARDS:  # Only a shoe of more than one deck gets here.
        return Pay("no match")
    return Deal(PILES[dealt % 2], settle_or_deal, backed, dealt)


def settle_or_deal(backed, dealt, card):
    if matches(card):
        return Pay("win" if PILES[dealt % 2] == backed else "lose")
    return deal(backed, dealt + 1)


class AndarBahar(Game):
    title = "Andar Bahar"
    decks = 1

    def bets(self):
        paytable = {"win": 1, "no match": 0, "lose": -1}
        return [Bet(pile, pile.title(), deal(pile, 0), paytable, Kinds.by(matches), given=(TURNED,)) for pile in PILES]

    def describe(self):
        return [
            "A card is turned, here an ace. The rest go to Andar and Bahar in turn, Andar first.",
            f"The pile that gets the next card of that rank wins 1:1. With none in {MOST_CARDS} cards, bets push.",
        ]
