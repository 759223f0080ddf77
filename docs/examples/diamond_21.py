"""Diamond 21: a blackjack pays only 1:1, unless it is in diamonds, and other rules make up for that."""

from analyzer import Amount, Bonus, Count, Dealer, Doubles, Natural, RuleSheet, Splits, Surrender, TwentyOne


class Diamond21(TwentyOne):
    title = "Diamond 21"
    decks = 2

    diamonds_pay = Amount(2, "What a blackjack in diamonds pays")
    max_hands = Count(2, range(1, 5), "The most hands that splitting may make")

    def sheet(self):
        return RuleSheet(
            dealer=Dealer(hits_soft_17=True),
            natural=Natural("blackjack", 1, tie="win", may_draw=False),
            doubles=Doubles(cards=None),
            splits=Splits(hands=self.max_hands),
            surrender=Surrender("late"),
            bonuses=[
                Bonus("diamond blackjack", self.diamonds_pay, made_of="A T", suit="d", after_split=False),
                Bonus("five-card 21", 2, cards=5, total=21, doubled="nothing"),
            ],
        )
