"""Video poker: five cards, one draw, and a paytable. Pays are for 1, a coin at five coins, as a machine shows them."""

from analyzer.cards.deck import Deck
from analyzer.games.poker.kit import Poker
from analyzer.rules.conventions import Conventions, Term
from analyzer.rules.options import Rank
from analyzer.rules.poker.hands import Line
from analyzer.rules.poker.sheet import Draw, Pays, PokerSheet, Street, Wager

_LOWEST_PAIR = "The lowest pair that pays"
FOUR_ACES = Line("four aces", "four of a kind", of="A")
FOUR_LOW = Line("four 2s to 4s", "four of a kind", of="2 3 4")
NATURAL_ROYAL = Line("royal flush", natural=True)
WILD_ROYAL = Line("wild royal", "royal flush", natural=False)


class MachineConventions(Conventions[Poker]):
    """Players know a machine by what it pays for a full house and for a flush, as in 9/6."""

    shorthand = tuple(
        Term(f"{full_house}/{flush}", {"main.full house": full_house, "main.flush": flush})
        for full_house in range(12, 4, -1)
        for flush in range(min(full_house, 7), 3, -1)
    )


def machine(pays: Pays, wild: str = "") -> PokerSheet:
    return PokerSheet(stages=[Street(player=5), Draw()], wagers=[Wager("bet", pays)], wild=wild, machine=True)


def pair_from(rank: str) -> Line:
    return Line("pair", at_least=[rank, rank])


# fmt: off
class JacksOrBetter(Poker):
    name, title = "jacks-or-better", "Jacks or Better"
    conventions = MachineConventions
    lowest_pair = Rank("J", _LOWEST_PAIR)

    def sheet(self) -> PokerSheet:
        return machine({
            "royal flush": 800, "straight flush": 50, "four of a kind": 25,
            "full house": 9, "flush": 6, "straight": 4,
            "three of a kind": 3, "two pair": 2, pair_from(self.lowest_pair): 1,
        })


class BonusPoker(Poker):
    name, title = "bonus-poker", "Bonus Poker"
    conventions = MachineConventions
    lowest_pair = Rank("J", _LOWEST_PAIR)

    def sheet(self) -> PokerSheet:
        return machine({
            "royal flush": 800, "straight flush": 50,
            FOUR_ACES: 80, FOUR_LOW: 40, "four of a kind": 25,
            "full house": 8, "flush": 5, "straight": 4,
            "three of a kind": 3, "two pair": 2, pair_from(self.lowest_pair): 1,
        })


class DoubleBonus(Poker):
    name, title = "double-bonus", "Double Bonus Poker"
    conventions = MachineConventions
    lowest_pair = Rank("J", _LOWEST_PAIR)

    def sheet(self) -> PokerSheet:
        return machine({
            "royal flush": 800, "straight flush": 50,
            FOUR_ACES: 160, FOUR_LOW: 80, "four of a kind": 50,
            "full house": 10, "flush": 7, "straight": 5,
            "three of a kind": 3, "two pair": 1, pair_from(self.lowest_pair): 1,
        })


class DoubleDoubleBonus(Poker):
    name, title = "double-double-bonus", "Double Double Bonus Poker"
    conventions = MachineConventions
    lowest_pair = Rank("J", _LOWEST_PAIR)

    def sheet(self) -> PokerSheet:
        return machine({
            "royal flush": 800, "straight flush": 50,
            Line("four aces with kicker", "four of a kind", of="A", kicker="2 3 4"): 400,
            Line("four 2s to 4s with kicker", "four of a kind", of="2 3 4", kicker="A 2 3 4"): 160,
            FOUR_ACES: 160, FOUR_LOW: 80, "four of a kind": 50,
            "full house": 9, "flush": 6, "straight": 4,
            "three of a kind": 3, "two pair": 1, pair_from(self.lowest_pair): 1,
        })


class DeucesWild(Poker):
    name, title = "deuces-wild", "Deuces Wild"

    def sheet(self) -> PokerSheet:
        return machine({
            NATURAL_ROYAL: 800, Line("four deuces", holding="2 2 2 2"): 200, WILD_ROYAL: 25,
            "five of a kind": 15, "straight flush": 9, "four of a kind": 5,
            "full house": 3, "flush": 2, "straight": 2, "three of a kind": 1,
        }, wild="2")


class JokerPoker(Poker):
    name, title = "joker-poker", "Joker Poker"
    conventions = MachineConventions
    deck = Deck.STANDARD.with_jokers(1)
    lowest_pair = Rank("K", _LOWEST_PAIR)

    def sheet(self) -> PokerSheet:
        return machine({
            NATURAL_ROYAL: 800, "five of a kind": 200, WILD_ROYAL: 100,
            "straight flush": 50, "four of a kind": 20,
            "full house": 7, "flush": 5, "straight": 3,
            "three of a kind": 2, "two pair": 1, pair_from(self.lowest_pair): 1,
        })
# fmt: on


MACHINES = (JacksOrBetter, BonusPoker, DoubleBonus, DoubleDoubleBonus, DeucesWild, JokerPoker)
