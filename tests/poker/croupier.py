"""A plain simulator of some poker games, written from their rule cards, in which a bug can be planted."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product

RANKS = "23456789TJQKA"
NAMES = [
    "high card", "pair", "two pair", "three of a kind", "straight", "flush", "full house", "four of a kind",
    "straight flush", "royal flush", "five of a kind",
]  # fmt: skip
NAMES_OF_THREE = ["high card", "pair", "flush", "straight", "three of a kind", "straight flush", "royal flush"]
GROUPS = {
    (): "high card", (2,): "pair", (2, 2): "two pair", (3,): "three of a kind", (3, 2): "full house",
    (4,): "four of a kind", (5,): "five of a kind",
}  # fmt: skip


def from_royal(*pays):
    return dict(zip(NAMES[-2::-1], pays, strict=False))


class Croupier:
    """Each game's method takes the seats' cards as text and the actions, and gives the net."""

    def __init__(self, bug=""):
        self.bug = bug

    def rank(self, cards):
        """Of three or five cards: the hand's place, its deciding ranks and its name."""
        counts = Counter(RANKS.index(card[0]) + 2 for card in cards)
        ranks = sorted(counts, key=lambda rank: (-counts[rank], -rank))
        names = [GROUPS[tuple(counts[rank] for rank in ranks if counts[rank] > 1)]]
        if len(ranks) == len(cards):
            if ranks == [14, *range(len(cards), 1, -1)] and self.bug != "no wheel":
                ranks = (
                    list(range(len(cards), 0, -1)) if self.bug != "high wheel" else list(range(20, 20 - len(cards), -1))
                )
            is_straight, is_flush = ranks[0] - ranks[-1] == len(cards) - 1, len({card[1] for card in cards}) == 1
            if self.bug == "wraps":
                is_straight |= any(
                    {(rank + turn) % 13 for rank in ranks} == set(range(len(cards))) for turn in range(13)
                )
            names += ["straight"] * is_straight + ["flush"] * is_flush
            names += ["royal flush" if ranks[0] == 14 else "straight flush"] * (is_straight and is_flush)
        order = NAMES if len(cards) == 5 else NAMES_OF_THREE
        name = max(names, key=order.index)
        return order.index(name), ranks[: {"no kickers": 1, "no fifth card": 4}.get(self.bug)], name

    def best(self, cards):
        return max(map(self.rank, combinations(cards, min(len(cards), 5))))

    def paid(self, hand, pays, lowest_pair=2, otherwise=0):
        _, ranks, name = hand
        if name == "pair" and ranks[0] < lowest_pair - (self.bug == "low pair"):
            return otherwise
        return pays.get(name, otherwise) + (self.bug == "wrong pay" and name == "straight flush")

    def showdown(self, seats, qualifier):
        """The player's hand, 1, 0 or -1 for how it compares, and whether the dealer qualifies."""
        own, dealers = (self.best(seats[seat] + seats.get("community", [])) for seat in ("player", "dealer"))
        place, ranks = qualifier
        ranks = [*ranks[:-1], ranks[-1] + {"strict dealer": 1, "lax dealer": -1}.get(self.bug, 0)]
        sign = (own > dealers) - (own < dealers) or -(self.bug == "ties lose")
        return own, sign, dealers[:2] >= (place, ranks)

    def jacks_or_better(self, seats, actions):
        return self.paid(self.best(seats["final"]), from_royal(800, 50, 25, 9, 6, 4, 3, 2, 1), 11) - 1

    def deuces_wild(self, seats, actions):
        naturals = [card for card in seats["final"] if card[0] != "2"]
        if len(naturals) == 1:
            return 199
        royal = 800 if len(naturals) == 5 or self.bug == "wild royal" else 25
        pays = from_royal(royal, 9, 5, 3, 2, 2, 1) | {"five of a kind": 15}
        stand_ins = product([rank + naturals[0][1] for rank in RANKS], repeat=5 - len(naturals))
        return max(self.paid(self.rank([*naturals, *wild]), pays) for wild in stand_ins) - 1

    def three_card_poker(self, seats, actions):
        own, sign, qualifies = self.showdown(seats, (0, [12]))
        bonus = self.paid(own, {"royal flush": 5, "straight flush": 5, "three of a kind": 4, "straight": 1})
        return -1 if "fold" in actions else bonus + (2 * sign if qualifies else 1)

    def pair_plus(self, seats, actions):
        pays = dict(zip(NAMES_OF_THREE[::-1], (40, 40, 30, 6, 3, 1), strict=False))
        return self.paid(self.best(seats["player"]), pays, otherwise=-1)

    def six_card_bonus(self, seats, actions):
        hand = self.best(seats["player"] + seats["dealer"])
        return self.paid(hand, from_royal(1000, 200, 50, 25, 20, 10, 5), otherwise=-1)

    def let_it_ride(self, seats, actions):
        hand = self.best(seats["player"] + seats["community"])
        return (3 - actions.count("pull")) * self.paid(hand, from_royal(1000, 200, 50, 11, 8, 5, 3, 2, 1), 10, -1)

    def mississippi_stud(self, seats, actions):
        hand, stake = self.best(seats["player"] + seats["community"]), 1 + sum(map(int, filter(str.isdigit, actions)))
        otherwise = 0 if hand[2] == "pair" and hand[1][0] >= 6 else -1
        pays = from_royal(500, 100, 40, 10, 6, 4, 3, 2, 1)
        return -stake if "fold" in actions else stake * self.paid(hand, pays, 11, otherwise)

    def caribbean_stud(self, seats, actions):
        own, sign, qualifies = self.showdown(seats, (0, [14, 13]))
        if "fold" in actions or not qualifies:
            return -1 if "fold" in actions else 1
        return 1 + 2 * self.paid(own, from_royal(100, 50, 20, 7, 5, 4, 3, 2), otherwise=1) if sign > 0 else 3 * sign

    def casino_holdem(self, seats, actions):
        own, sign, qualifies = self.showdown(seats, (1, [4]))
        ante = self.paid(own, from_royal(100, 20, 10, 3, 2), otherwise=1)
        if "fold" in actions or not qualifies:
            return -1 if "fold" in actions else ante
        return ante + 2 if sign > 0 else 3 * sign

    def ultimate_holdem(self, seats, actions):
        own, sign, qualifies = self.showdown(seats, (1, [2]))
        blind = self.paid(own, from_royal(500, 50, 10, 3, Fraction(3, 2), 1)) if sign > 0 else sign
        return -2 if "fold" in actions else sign * (int(actions[-1]) + qualifies) + blind

    def net(self, name, seats, actions):
        return getattr(self, name.replace("-", "_"))(seats, actions)
