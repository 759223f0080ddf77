"""Joker High: one card each from an Italian deck with jokers, which beat every other card."""

from analyzer import Bet, Choose, Count, Deal, DealDown, Deck, Game, Kinds, Pay, Showdown, Situation, Turn


def strength(card):
    return 15 if card.is_joker else card.high_rank


class JokerHigh(Game):
    title = "Joker High"
    decks = 1
    jokers = Count(1, range(1, 5), "The jokers in each deck")

    @property
    def deck(self):
        return Deck.ITALIAN.with_jokers(self.jokers)

    def bets(self):
        start = DealDown("dealer", Deal("player", self.decide))
        return [Bet("main", "Main bet", start, {"win": 1, "lose": -1}, Kinds.RANKS)]

    def decide(self, card):
        stay, raised = (Showdown(Turn("dealer", strength), self.settle, strength(card), stake) for stake in (1, 2))
        return Choose(Situation("Your card", str(card), "Action"), {"stay": stay, "raise": raised})

    def settle(self, mine, stake, his):
        return Pay("win", stake) if mine > his else Pay("lose", 2 * stake - 1)

    def describe(self):
        return [
            f"The deck has no 8, 9 or 10, and {self.jokers} of its cards are jokers. They are highest, and then aces.",
            "You get a card face up and the dealer one face down. You may raise, to win 2 instead of 1 or lose 3.",
            "The higher card wins, and the dealer wins ties.",
        ]
