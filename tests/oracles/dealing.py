"""Blackjack and Pontoon, dealt out card by card and hand after hand, the hole card in its real place."""

from collections import Counter, namedtuple
from fractions import Fraction
from functools import cache

from tests.oracles import RanOutError, count, mean

Hand = namedtuple("Hand", "cards stake split state", defaults=(1, False, "open"))
Round = namedtuple("Round", "deck up hole insured done hand waiting")
#: An earlier hand, which makes the next one a later hand and is worth the same whatever that does.
NO_STAKE = ("bust", 0, 0)


def draws(deck):
    if not deck:
        raise RanOutError
    for card in sorted(set(deck)):
        at = deck.index(card)
        yield card, Fraction(deck.count(card), len(deck)), deck[:at] + deck[at + 1 :]


def mix(parts):
    mixed = Counter()
    for weight, distribution in parts:
        for net, chance in distribution.items():
            mixed[net] += weight * chance
    return dict(mixed)


def is_natural(hand):
    return not hand.split and hand.cards == (1, 10)


class Table:
    """`every_line` plays all legal actions instead of the best, so as to raise if any runs the shoe out."""

    hole_card_seen = False

    def __init__(self, cards, rules, every_line=False, splits="cdz"):
        self.deck, self.every_line, self.splits = tuple(sorted(cards)), every_line, splits
        vars(self).update(rules)
        for name in ("play", "values", "dealer_finals"):
            setattr(self, name, cache(getattr(self, name)))

    def distribution(self):
        return mix(
            (p1 * p2 * p3, self.opening(deck, up, Hand(tuple(sorted((first, second))))))
            for first, p1, rest in draws(self.deck)
            for up, p2, rest2 in draws(rest)
            for second, p3, deck in draws(rest2)
        )

    def opening(self, deck, up, hand):
        if self.hole_card_seen:
            return mix((p, self.best_start(up, hand, [(hole, 1, rest)])) for hole, p, rest in draws(deck))
        return self.best_start(up, hand, self.holes(deck))

    def best_start(self, up, hand, holes):
        options = []
        for insured in (False, True)[: 1 + (up == 1 and self.insurance)]:
            options += self.ways_to_start([(p, Round(rest, up, hole, insured, (), hand, 0)) for hole, p, rest in holes])
        return max(options, key=mean)

    def holes(self, deck):
        return [(None, 1, deck)]

    def values(self, up, hand, pair=None, is_first=True, seen=None):
        """Each action's value for a hand on its own, from what it can see: a split hand sees the other `pair` card."""
        deck = list(self.deck)
        for card in filter(None, (up, *hand.cards, pair, seen)):
            deck.remove(card)
        done, waiting = () if is_first else (NO_STAKE,), (pair, 0) if pair else 0
        holes = [(seen, 1, tuple(deck))] if seen else self.holes(tuple(deck))
        rounds = [(p, Round(rest, up, hole, False, done, hand, waiting)) for hole, p, rest in holes]
        rounds = [(p, now) for p, now in rounds if not self.ends_at_peek(now)]
        total = sum(p for p, _ in rounds)
        return {
            action: sum(p * mean(self.act(now, action)) for p, now in rounds) / total
            for action in self.actions(hand, up)
        }

    def ends_at_peek(self, now):
        return False

    def play(self, now):
        hand = now.hand
        if len(hand.cards) == 1:
            return mix((p, self.second_card(now._replace(deck=deck), card)) for card, p, deck in draws(now.deck))
        actions = self.actions(hand, now.up)
        if self.every_line:
            return [self.act(now, action) for action in actions][0]  # noqa: RUF015
        if len(actions) > 1:
            seen = now.hole if self.hole_card_seen else None
            if hand.split and self.splits == "cdp1":
                values = self.values(now.up, hand, now.waiting[0], not now.done, seen)
            else:
                values = self.unsplit_values(now.up, hand, seen, actions)
            return self.act(now, max((a for a in actions if a in values), key=values.get))
        return self.act(now, actions[0])

    def unsplit_values(self, up, hand, seen, _actions=()):
        # Asking for the value of a split while playing one would never end.
        state = "no split" if hand.split and hand.state == "open" else hand.state
        return self.values(up, hand._replace(split=False, state=state), seen=seen)

    def second_card(self, now, card):
        (pair,) = now.hand.cards
        most = self.max_hands if pair != 1 or getattr(self, "resplit_aces", False) else 2
        kept = now._replace(hand=now.hand._replace(cards=tuple(sorted((pair, card)))))
        if pair == 1 and not getattr(self, "hit_split_aces", False):
            kept = kept._replace(hand=kept.hand._replace(state="over"))
        if card == pair and len(now.done) + 1 + now.waiting[1] < most:
            if self.every_line:
                self.play(kept)
            return self.play(now._replace(waiting=(pair, now.waiting[1] + 1)))
        return self.play(kept)

    def act(self, now, action):
        hand = now.hand
        if action == "split":
            return self.play(now._replace(hand=Hand(hand.cards[:1], split=True), waiting=(hand.cards[0], 1)))
        if action in ("stand", "surrender"):
            done = (*now.done, self.summary(hand, action, now.up))
            if now.waiting and now.waiting[1]:
                pair, waiting = now.waiting
                return self.play(now._replace(done=done, hand=Hand((pair,), split=True), waiting=(pair, waiting - 1)))
            return self.finish(now, done)
        if action == "double":
            hand = hand._replace(stake=hand.stake + 1, state=self.after_double)
            if getattr(self, "stand_after_double", False):
                return self.play(now._replace(hand=hand))
        return mix(
            (p, self.play(now._replace(deck=deck, hand=hand._replace(cards=tuple(sorted((*hand.cards, card)))))))
            for card, p, deck in draws(now.deck)
        )

    def may_split(self, hand):
        return hand == Hand(hand.cards[:1] * 2) and self.max_hands > 1

    def finish(self, now, done):
        compared = ("stood", "natural") if getattr(self, "naturals", "") == "pay-only" else ("stood",)
        if any(kind in compared for kind, _, _ in done):
            finals = self.dealer_finals(now.deck, (now.up,) + (now.hole,) * bool(now.hole))
        elif now.hole:
            finals = {(0, {now.up, now.hole} == {1, 10}): 1}
        elif now.up in (1, 10) and (now.insured or any(map(self.needs_second_card, done))):
            finals = mix((p, {(0, {now.up, card} == {1, 10}): 1}) for card, p, _ in draws(now.deck))
        else:
            finals = {(0, False): 1}
        return mix(
            (
                p,
                {
                    sum(self.net(*hand, *final, not at) for at, hand in enumerate(done))
                    + now.insured * (1 if final[1] else Fraction(-1, 2)): 1
                },
            )
            for final, p in finals.items()
        )

    def dealer_finals(self, deck, cards):
        total, soft = count(cards)
        if total > 17 or (total == 17 and not (soft and self.dealer_hits_soft_17)):
            return {(total, total == 21 and len(cards) == 2): 1}
        return mix((p, self.dealer_finals(rest, tuple(sorted((*cards, card))))) for card, p, rest in draws(deck))


class Blackjack(Table):
    after_double = "over"
    #: The most cards with which a hand may be surrendered, and whether a split hand may be.
    surrender_cards, surrender_split = 2, False

    def holes(self, deck):
        return list(draws(deck)) if self.peek else [(None, 1, deck)]

    def ends_at_peek(self, now):
        return self.naturals == "both" and {now.up, now.hole} == {1, 10}

    def surrenders_first(self, up):
        looks = self.peek or self.hole_card_seen
        return self.is_early(up) and looks and self.naturals == "both" and up in (1, 10)

    def is_early(self, up):
        return self.surrender == "early" or (self.surrender == "early-ten" and up == 10)

    def may_surrender(self, hand, up):
        if self.surrender == "none" or len(hand.cards) > self.surrender_cards:
            return False
        if hand.split or (hand.state == "no split" and self.surrender_split):
            return self.surrender_split
        return len(hand.cards) > 2 or not self.surrenders_first(up)

    def ways_to_start(self, rounds):
        yield mix((p, self.act(now, "stand") if self.ends_at_peek(now) else self.play(now)) for p, now in rounds)
        if self.surrenders_first(rounds[0][1].up):
            yield mix((p, self.act(now, "surrender")) for p, now in rounds)

    def is_charlie(self, hand):
        return len(hand.cards) == self.charlie and not hand.split

    def actions(self, hand, up):
        total, soft = count(hand.cards)
        if total > 21 or hand.state == "over" or self.is_charlie(hand):
            return ["stand"]
        two = len(hand.cards) == 2
        totals = {"any": [total], "9-11": [9, 10, 11], "10-11": [10, 11], "none": []}[self.double_on]
        double = two and (self.double_on == "any" or (sum(hand.cards) in totals and (self.double_soft or not soft)))
        return [
            "stand",
            *["surrender"] * self.may_surrender(hand, up),
            "hit",
            *["double"] * (double and (self.double_after_split or not hand.split)),
            *["split"] * self.may_split(hand),
        ]

    def summary(self, hand, action, up):
        total = count(hand.cards)[0]
        if action == "surrender":
            return "early" if self.is_early(up) else "late", 0, hand.stake
        if total > 21:
            return "bust", 0, hand.stake
        if is_natural(hand) and self.naturals != "none":
            return "natural", 0, 1
        return ("charlie", 0, 1) if self.is_charlie(hand) else ("stood", total, hand.stake)

    def needs_second_card(self, hand):
        if hand[0] in ("charlie", "late") or (hand[0] == "bust" and self.original_bet_only):
            return self.naturals == "both"
        return hand[0] == "natural"

    def net(self, kind, total, stake, his, natural, first):
        if kind == "natural":
            return 0 if natural or (self.naturals == "pay-only" and his == 21) else self.blackjack_pays
        beaten = natural and self.naturals == "both"
        if kind == "early" or (kind == "late" and not beaten):
            return Fraction(-1, 2)
        if beaten and self.original_bet_only:
            return -first
        if kind == "bust" or beaten:
            return -stake
        return stake * (1 if kind == "charlie" or his > 21 else (total > his) - (total < his))


class Pontoon(Table):
    after_double = "doubled"

    def ways_to_start(self, rounds):
        ((_, now),) = rounds
        if is_natural(now.hand) and now.up == 1 and self.even_money and not now.insured:
            yield {1: 1}
        yield self.play(now)

    def actions(self, hand, up):
        total, soft = count(hand.cards)
        stops = total == 21 and (len(hand.cards) == 2 or not (soft and self.draw_on_soft_21))
        if total > 21 or stops or len(hand.cards) == 5 or hand.state == "over":
            return ["stand"]
        double = (len(hand.cards), hand.stake) in [(2, 1), (3, 2)][: self.max_doubles]
        return ["stand", "hit", *["double"] * double, *["split"] * self.may_split(hand)]

    def summary(self, hand, action, up):
        total = count(hand.cards)[0]
        kind = "bust" if total > 21 else "trick" if len(hand.cards) == 5 else "natural" if is_natural(hand) else "stood"
        return kind, total * (kind == "stood"), hand.stake

    def needs_second_card(self, hand):
        return hand[0] == "natural" or (hand[0] == "bust" and self.original_bet_only)

    def net(self, kind, total, stake, his, natural, first):
        if kind == "natural":
            return {"lose": -1, "push": 0, "win": self.pontoon_pays}[self.pontoon_tie if natural else "win"]
        if kind == "trick":
            return self.trick_pays * stake if self.trick_on_doubles else self.trick_pays + stake - 1
        if natural and self.original_bet_only:
            return -first
        return stake if kind == "stood" and (his > 21 or total > his) else -stake
