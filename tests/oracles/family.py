"""Spanish 21, Free Bet, Double Exposure and British Pontoon, dealt out card by card and hand after hand.

A card is its value and its suit. The dealer's face-down cards are dealt in their real places, and a choice is made by
dealing out every way that they could be.
"""

from collections import namedtuple
from fractions import Fraction
from functools import cache

from tests.oracles import count, mean
from tests.oracles.dealing import draws, mix

Hand = namedtuple("Hand", "cards paid free doubles split", defaults=(1, 0, 0, False))
#: `others` are the pair's cards in other hands: the one that this hand was split from, then those that are waiting.
Round = namedtuple("Round", "deck shown hidden done hand other waiting", defaults=(None, ()))
Done = namedtuple("Done", "result total paid free")


def total_of(cards):
    return count([value for value, _ in cards])


def is_natural(cards):
    return sorted(value for value, _ in cards) == [1, 10]


def holding(*cards):
    return tuple(sorted(cards))


class Table:
    shows = 1
    dealer_stops_at = None
    resplit_aces = hit_split_aces = False

    def __init__(self, cards, splits="cdz", **rules):
        self.deck, self.splits = tuple(sorted(cards)), splits
        vars(self).update(rules)
        for name in ("play", "values", "finals"):
            setattr(self, name, cache(getattr(self, name)))

    def deal(self, deck, cards):
        if not cards:
            yield 1, (), deck
            return
        for card, chance, rest in draws(deck):
            yield from ((chance * p, (card, *more), left) for p, more, left in self.deal(rest, cards - 1))

    def distribution(self):
        parts = []
        for chance, (first, second, *dealer), deck in self.deal(self.deck, 4):
            shown, hidden = holding(*dealer[: self.shows]), holding(*dealer[self.shows :])
            now = Round(deck, shown, hidden, (), Hand((first, second)))
            parts.append((chance, {self.against_natural(now.hand): 1} if is_natural(dealer) else self.play(now)))
        return mix(parts)

    def values(self, shown, hand, other=None):
        """Each action's value for a hand on its own, from the cards that it sees."""
        deck = list(self.deck)
        for card in (*shown, *hand.cards, *([other] if other else [])):
            deck.remove(card)
        rounds = [
            (p, Round(rest, shown, holding(*hidden), (), hand, other))
            for p, hidden, rest in self.deal(tuple(deck), 2 - self.shows)
            if not is_natural(shown + hidden)
        ]
        actions, total = self.actions(hand), sum(p for p, _ in rounds)
        return {action: sum(p * mean(self.act(now, action)) for p, now in rounds) / total for action in actions}

    def play(self, now):
        hand = now.hand
        if len(hand.cards) == 1:
            return mix((p, self.second_card(now._replace(deck=deck), card)) for card, p, deck in draws(now.deck))
        actions = self.actions(hand)
        if len(actions) == 1:
            return self.act(now, actions[0])
        if hand.split and self.splits == "cdp1":
            values = self.values(now.shown, hand, now.other)
        else:
            values = self.values(now.shown, hand._replace(split="as unsplit") if hand.split else hand)
        return self.act(now, max(actions, key=values.get))

    def second_card(self, now, card):
        (first,) = now.hand.cards
        most = self.max_hands if first[0] != 1 or self.resplit_aces else 2
        if card[0] == first[0] and len(now.done) + 1 + len(now.waiting) < most:
            return self.play(now._replace(waiting=(*now.waiting, (card, first))))
        kept = now._replace(hand=now.hand._replace(cards=holding(first, card)))
        return self.act(kept, "stand") if first[0] == 1 and not self.hit_split_aces else self.play(kept)

    def act(self, now, action):
        hand = now.hand
        if action == "split":
            first, second = hand.cards
            return self.play(now._replace(hand=Hand((first,), split=True), other=second, waiting=((second, first),)))
        if action in ("stand", "surrender", "rescue"):
            result = self.result(hand) if action == "stand" else "given up"
            done = tuple(sorted((*now.done, Done(result, min(total_of(hand.cards)[0], 22), hand.paid, hand.free))))
            if not now.waiting:
                return self.finish(now, done)
            (card, other), *waiting = now.waiting
            return self.play(now._replace(done=done, hand=self.added(card), other=other, waiting=tuple(waiting)))
        if action == "double":
            hand = self.doubled(hand)._replace(doubles=hand.doubles + 1)
        return mix(
            (p, self.play(now._replace(deck=deck, hand=hand._replace(cards=holding(*hand.cards, card)))))
            for card, p, deck in draws(now.deck)
        )

    def added(self, card):
        return Hand((card,), split=True)

    def doubled(self, hand):
        return hand._replace(paid=2 * hand.paid + hand.free)

    def may_split(self, hand):
        is_pair = len(hand.cards) == 2 and hand.cards[0][0] == hand.cards[1][0]
        return ["split"] * (is_pair and not hand.split and self.max_hands > 1)

    def result(self, hand):
        if total_of(hand.cards)[0] > 21:
            return "bust"
        return "natural" if is_natural(hand.cards) and hand.split is not True else "stood"

    def finish(self, now, done):
        if not any(map(self.waits_for_dealer, done)):
            return {sum(self.net(hand, 0, 0) for hand in done): 1}
        finals = self.finals(now.deck, holding(*now.shown, *now.hidden))
        return mix((p, {sum(self.net(hand, *final) for hand in done): 1}) for final, p in finals.items())

    def waits_for_dealer(self, hand):
        return hand.result == "stood"

    def finals(self, deck, cards):
        """The dealer hits a soft 17."""
        total, soft = total_of(cards)
        if total > 17 or (total == 17 and not soft) or len(cards) == self.dealer_stops_at:
            return {(total, len(cards)): 1}
        return mix((p, self.finals(rest, holding(*cards, card))) for card, p, rest in draws(deck))


class Spanish21(Table):
    resplit_aces = hit_split_aces = True
    max_doubles = 1

    def against_natural(self, hand):
        return Fraction(3, 2) if is_natural(hand.cards) else -1

    def actions(self, hand):
        if total_of(hand.cards)[0] >= 21:
            return ["stand"]
        double = ["double"] * (hand.doubles < self.max_doubles)
        if hand.doubles:
            return ["stand", "rescue", *double]
        surrender = ["surrender"] * (len(hand.cards) == 2 and not hand.split)
        return ["stand", *surrender, "hit", *double, *self.may_split(hand)]

    def result(self, hand):
        if total_of(hand.cards)[0] != 21 or super().result(hand) == "natural":
            return super().result(hand)
        values, suits = sorted(value for value, _ in hand.cards), {suit for _, suit in hand.cards}
        if hand.doubles:
            return "1"
        if values in ([6, 7, 8], [7, 7, 7]):
            return "3" if suits == {"s"} else "2" if len(suits) == 1 else "3/2"
        return {2: "1", 3: "1", 4: "1", 5: "3/2", 6: "2"}.get(len(values), "3")

    def net(self, hand, his, _):
        if hand.result == "stood":
            return hand.paid * (1 if his > 21 else (hand.total > his) - (hand.total < his))
        return hand.paid * Fraction({"bust": "-1", "given up": "-1/2", "natural": "3/2"}.get(hand.result, hand.result))


class FreeBet(Table):
    resplit_aces = True

    def against_natural(self, hand):
        return 0 if is_natural(hand.cards) else -1

    def actions(self, hand):
        if total_of(hand.cards)[0] > 21 or hand.doubles:
            return ["stand"]
        return ["stand", "hit", *["double"] * (len(hand.cards) == 2), *self.may_split(hand)]

    def added(self, card):
        return Hand((card,), split=True) if card[0] == 10 else Hand((card,), paid=0, free=1, split=True)

    def doubled(self, hand):
        total, soft = total_of(hand.cards)
        return hand._replace(free=hand.free + 1) if total in (9, 10, 11) and not soft else super().doubled(hand)

    def result(self, hand):
        return super().result(hand if hand.paid else hand._replace(split=True))

    def net(self, hand, his, _):
        if hand.result == "natural":
            return Fraction(3, 2)
        if hand.result == "bust" or hand.total < his <= 21:
            return -hand.paid
        return 0 if his in (22, hand.total) else hand.paid + hand.free


class DoubleExposure(Table):
    shows = 2

    def against_natural(self, hand):
        return 1 if is_natural(hand.cards) else -1

    def actions(self, hand):
        total, soft = total_of(hand.cards)
        if total > 21 or hand.doubles:
            return ["stand"]
        double = len(hand.cards) == 2 and not soft and total in (9, 10, 11)
        return ["stand", "hit", *["double"] * double, *self.may_split(hand)]

    def net(self, hand, his, _):
        wins = hand.result == "natural" or (hand.result == "stood" and (his > 21 or hand.total > his))
        return hand.paid if wins else -hand.paid


class BritishPontoon(Table):
    shows, dealer_stops_at = 0, 5
    resplit_aces = hit_split_aces = True

    def against_natural(self, hand):
        return -1

    def actions(self, hand):
        total, soft = total_of(hand.cards)
        if total > 21 or len(hand.cards) == 5 or (total == 21 and not soft):
            return ["stand"]
        return [*["stand"] * (total >= 15), "hit", *["double"] * (not hand.doubles), *self.may_split(hand)]

    def result(self, hand):
        result = super().result(hand._replace(split=False))
        return "trick" if result == "stood" and len(hand.cards) == 5 else result

    def waits_for_dealer(self, hand):
        return hand.result in ("stood", "trick")

    def net(self, hand, his, cards):
        his_trick = cards == 5 and his <= 21
        if hand.result == "natural" or (hand.result == "trick" and not his_trick):
            return 2 * hand.paid
        wins = hand.result == "stood" and not his_trick and (his > 21 or hand.total > his)
        return hand.paid if wins else -hand.paid
