"""A poker sheet played out card by card, in fractions. It reads the fields of a sheet, and none of the engine.

Cards are text, such as "As" and "joker1". A table of pays must list its best line first, unless it is a machine's.
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from analyzer import Check, Draw, Fold, Raise

RANKS = dict(zip("23456789TJQKA", range(2, 15), strict=True))
GROUPS = {"": "high card", "2": "pair", "22": "two pair", "3": "three of a kind", "32": "full house"}
GROUPS |= {"4": "four of a kind", "5": "five of a kind"}


def ranks_of(cards):
    return [RANKS[str(card)[0]] for card in (cards.split() if isinstance(cards, str) else cards)]


def mean(results, power=1):
    return sum(chance * net**power for net, chance in results.items())


def average(distributions):
    distributions, total = list(distributions), Counter()
    for each in distributions:
        total.update(each)
    return {net: Fraction(chance, len(distributions)) for net, chance in total.items()}


def readings(ranks, one_suit, ranking):
    """(name, deciding ranks) for each hand that uses just these ranks."""
    groups = sorted(((ranks.count(rank), rank) for rank in set(ranks)), reverse=True)
    deciding = tuple(rank for _, rank in groups)
    yield GROUPS["".join(str(size) for size, _ in groups if size > 1)], deciding
    if len(deciding) < ranking.cards:
        return
    if one_suit:
        yield "flush", deciding
    aces = [14, ranks_of([ranking.ace_below])[0] - 1] if ranking.ace_below else [14]
    for ace in aces:
        run = sorted(ace if rank == 14 else rank for rank in ranks)
        if run == list(range(run[0], run[0] + len(run))) and (ace == 14 or run[0] == ace):
            yield "straight", (run[-1],)
            if one_suit:
                yield "straight flush", (run[-1],)
            if one_suit and run[-1] == 14:
                yield "royal flush", (14,)


class Point(NamedTuple):
    """The cards that the player has seen. `glimpsed` are some of the dealer's face-down ones."""

    own: frozenset = frozenset()
    community: frozenset = frozenset()
    up: frozenset = frozenset()
    glimpsed: frozenset = frozenset()


class BruteForce:
    def __init__(self, sheet, deck):
        self.sheet, self.deck, self.order = sheet, frozenset(deck), list(sheet.ranking.order)
        wild = tuple(map(str, sheet.wild))
        self.wild = {card for card in deck if card.startswith(("joker", *wild))}
        self.face_down = sum(getattr(stage, "dealer", 0) for stage in sheet.stages)
        self.has_dealer = self.face_down + sum(getattr(stage, "dealer_up", 0) for stage in sheet.stages) > 0
        for name in ("made", "hands", "best", "pays", "deal", "showdowns"):
            setattr(self, name, cache(getattr(self, name)))

    def distribution(self):
        return self.deal(0, Point(), tuple(wager.stake for wager in self.sheet.wagers), False)

    def strength(self, name, deciding):
        return -self.order.index(name), deciding

    def made(self, ranks, wilds, one_suit):
        stand_ins = combinations_with_replacement(RANKS.values(), wilds)
        every = {hand for more in stand_ins for hand in readings([*ranks, *more], one_suit, self.sheet.ranking)}
        return {(name, deciding, not wilds) for name, deciding in every if name in self.order}

    def hands(self, cards):
        """(name, deciding ranks, whether it is natural) for every hand that some of the cards make."""
        found = set()
        for size in range(1, self.sheet.ranking.cards + 1):
            for some in combinations(cards, size):
                plain = [card for card in some if card not in self.wild]
                found |= self.made(tuple(sorted(ranks_of(plain))), size - len(plain), len({c[1] for c in plain}) < 2)
        return found

    def best(self, cards):
        return max(self.strength(name, deciding) for name, deciding, _ in self.hands(cards))

    def least(self, hand):
        if hand in self.order:
            return self.strength(hand, ())
        return max(self.strength(*each) for each in readings(ranks_of(hand), False, self.sheet.ranking))

    def makes(self, cards, line):
        has = Counter(name for card in cards for name in (["joker"] if "joker" in card else [card, card[0]]))
        if Counter(map(str, line.holding)) - has:
            return False
        least = line.at_least and self.least(line.at_least)
        return any(
            line.hand in (None, name)
            and line.natural in (None, natural)
            and (not line.of or deciding[0] in ranks_of(line.of))
            and (not line.kicker or set(deciding[1:2]) & set(ranks_of(line.kicker)))
            and (not least or self.strength(name, deciding) >= least)
            for name, deciding, natural in self.hands(cards)
        )

    def pays(self, table, cards):
        made = [Fraction(str(pays).replace(":", "/")) for line, pays in table if self.makes(cards, line)]
        return None if not made else max(made) if self.sheet.machine else made[0]

    def deal(self, at, point, stakes, is_final):
        """The chance of each net, from the start of a stage, with the best play."""
        if at == len(self.sheet.stages):
            return self.settle(point, stakes)
        stage = self.sheet.stages[at]
        if isinstance(stage, Draw):
            return max(self.holds(point, stakes).values(), key=lambda each: (mean(each), -mean(each, 2)))
        points = [point]
        for seat, count in (("own", stage.player), ("community", stage.community), ("up", stage.dealer_up)):
            points = [
                each._replace(**{seat: getattr(each, seat).union(new)})
                for each in points
                for new in combinations(self.deck.difference(*each), count)
            ]
        if is_final or not stage.actions:
            return average(self.deal(at + 1, each, stakes, is_final) for each in points)
        return average(max(self.actions(at, each, stakes).values(), key=mean) for each in points)

    def staked(self, action, stakes):
        if isinstance(action, Fold | Check):
            return stakes
        on, change = action.on or self.sheet.wagers[-1].name, action.antes * (1 if isinstance(action, Raise) else -1)
        return tuple(
            stake + change * (wager.name == on) for wager, stake in zip(self.sheet.wagers, stakes, strict=True)
        )

    def actions(self, at, point, stakes):
        """By each action that is allowed, least stake first: the chance of each net."""
        found = {}
        for action in sorted(self.sheet.stages[at].actions, key=lambda action: sum(self.staked(action, stakes))):
            needs = getattr(action, "needs", None)
            if isinstance(action, Fold):
                found[action.name] = {-sum(stakes): Fraction(1)}
            elif needs is None or self.best(point.own | point.community) >= self.least(needs):
                is_final = getattr(action, "final", False)
                found[action.name] = self.deal(at + 1, point, self.staked(action, stakes), is_final)
        return found

    def holds(self, point, stakes):
        """By the cards held: the chance of each net."""
        most, end = self.sheet.stages[-1].most, len(self.sheet.stages)
        return {
            frozenset(held): average(
                self.deal(end, Point(frozenset(held + new)), stakes, False)
                for new in combinations(self.deck - point.own, drawn)
            )
            for drawn in range(len(point.own) + 1 if most is None else most + 1)
            for held in combinations(point.own, len(point.own) - drawn)
        }

    def showdowns(self, point):
        """How many of the dealer's hands give each (result for the player, whether the dealer qualifies)."""
        sheet, mine, counts = self.sheet, self.best(point.own | point.community), Counter()
        least = sheet.qualifier and self.least(sheet.qualifier)
        for down in combinations(self.deck.difference(*point), self.face_down - len(point.glimpsed)):
            his = self.best(point.community.union(point.up, point.glimpsed, down))
            counts["win" if mine > his else "lose" if mine < his else sheet.ties, not least or his >= least] += 1
        return counts

    def settle(self, point, stakes):
        sheet, cards, nets = self.sheet, point.own | point.community, Counter()
        endings = self.showdowns(point) if self.has_dealer else Counter([(None, True)])
        for (result, qualifies), count in endings.items():
            each = (self.net(wager, cards, result, qualifies) for wager in sheet.wagers)
            net = sum(stake * won for stake, won in zip(stakes, each, strict=True))
            nets[net + (self.pays(sheet.bonus, cards) or 0)] += Fraction(count, endings.total())
        return nets

    def net(self, wager, cards, result, qualifies):
        paid = self.pays(wager.pays, cards)
        if result is None:
            return -1 if paid is None else paid - self.sheet.machine
        if wager.win_or_lose and paid is not None:
            return paid
        if not qualifies and wager.unqualified == "pushes":
            return 0
        if result == "win" or (not qualifies and wager.unqualified == "wins"):
            return Fraction(wager.wins) if paid is None else paid
        if result == "push":
            return 0
        beaten = self.pays(wager.bad_beat, cards)
        return -1 if beaten is None else beaten
