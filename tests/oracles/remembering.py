"""The plain solvers, with a player who remembers every card and may decline to split again.

Every hand is dealt to its end before the dealer plays, and the hole cards lie in their real places. A choice is made by
dealing out the whole rest of the round, for every way that those cards could be.
"""

from functools import cache

from tests.oracles import dealing, family, mean


def remembering(plain):
    """A subclass of one of the solvers in `dealing` or `family`."""
    return type(plain.__name__, (_Family if issubclass(plain, family.Table) else _Dealing, plain), {})


class _Remembering:
    def __init__(self, *arguments, **settings):
        super().__init__(*arguments, **settings)
        self.round_values, self.act = cache(self.round_values), cache(self.act)

    def round_values(self, seen, actions):
        """What the whole round is worth after each action. `seen` has its face-down cards put back in the deck."""
        rounds = list(self.alike(seen))
        total = sum(p for p, _ in rounds)
        return {action: sum(p * mean(self.act(now, action)) for p, now in rounds) / total for action in actions}

    def choose(self, now, actions):
        values = self.round_values(self.as_seen(now), tuple(actions)) if len(actions) > 1 else {actions[0]: 0}
        return self.act(now, max(values, key=values.get))

    def play(self, now):
        return super().play(now) if len(now.hand.cards) == 1 else self.choose(now, self.choices(now))

    def act(self, now, action):
        """Only the mean of a distribution is kept, since the rest would take most of the time."""
        return {mean(self.play(self.split_again(now)) if action == "split again" else super().act(now, action)): 1}


class _Dealing(_Remembering):
    def as_seen(self, now):
        return now._replace(deck=tuple(sorted((*now.deck, now.hole))), hole=None) if now.hole else now

    def alike(self, seen):
        rounds = ((p, seen._replace(deck=rest, hole=hole)) for hole, p, rest in self.holes(seen.deck))
        return ((p, now) for p, now in rounds if not self.ends_at_peek(now))

    def second_card(self, now, card):
        (pair,) = now.hand.cards
        state = "over" if pair == 1 and not getattr(self, "hit_split_aces", False) else "open"
        return self.play(now._replace(hand=now.hand._replace(cards=tuple(sorted((pair, card))), state=state)))

    def choices(self, now):
        actions, hand = self.actions(now.hand, now.up), now.hand
        if not hand.split:
            return actions
        pair, waiting = now.waiting
        most = self.max_hands if pair != 1 or getattr(self, "resplit_aces", False) else 2
        may_split = hand.cards == (pair, pair) and hand.stake == 1 and len(now.done) + 1 + waiting < most
        return actions + ["split again"] * may_split

    def split_again(self, now):
        pair, waiting = now.waiting
        return now._replace(hand=dealing.Hand((pair,), split=True), waiting=(pair, waiting + 1))


class _Family(_Remembering):
    """A split hand's `other` is here the card that it began with."""

    def as_seen(self, now):
        return now._replace(deck=family.holding(*now.deck, *now.hidden), hidden=())

    def alike(self, seen):
        for p, hidden, rest in self.deal(seen.deck, 2 - self.shows):
            if not family.is_natural(seen.shown + hidden):
                yield p, seen._replace(deck=rest, hidden=family.holding(*hidden))

    def second_card(self, now, card):
        (first,) = now.hand.cards
        return self.play(now._replace(hand=now.hand._replace(cards=family.holding(first, card)), other=first))

    def choices(self, now):
        hand = now.hand
        if not hand.split or len(hand.cards) > 2:
            return self.actions(hand)
        is_ace = now.other[0] == 1
        most = self.max_hands if not is_ace or self.resplit_aces else 2
        may_split = hand.cards[0][0] == hand.cards[1][0] and len(now.done) + 1 + len(now.waiting) < most
        return (["stand"] if is_ace and not self.hit_split_aces else self.actions(hand)) + ["split again"] * may_split

    def split_again(self, now):
        drawn = now.hand.cards[now.hand.cards[0] == now.other]
        return now._replace(hand=now.hand._replace(cards=(now.other,)), waiting=(*now.waiting, (drawn, None)))
