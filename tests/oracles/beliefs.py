"""The best play of any game's rules, from all the ways that the unseen cards could lie.

It reads the rules' steps, and shares nothing else with the package. A *world* is the cards that are face down and those
that are left. The player chooses by the chances of all the worlds that he cannot tell apart.
"""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement
from math import comb, prod

from analyzer import Choose, Deal, DealDown, Offer, Pay, Peek, Showdown, Split, Turn
from tests.oracles import mean
from tests.oracles.dealing import draws, mix


def actions_of(step):
    return dict(step.actions) if isinstance(step, Choose) else {"decline": step.decline, step.name: step.accept}


def remainders(cards, left, tag_of, total):
    """Each set of so many of these cards whose tags add up to `total`, with its chance."""
    held = Counter(cards)
    sets = (each for each in combinations_with_replacement(sorted(held), left) if sum(map(tag_of, each)) == total)
    ways = {each: prod(comb(held[card], copies) for card, copies in Counter(each).items()) for each in sets}
    return {each: Fraction(count, sum(ways.values())) for each, count in ways.items() if count}


class BestPlay:
    """A split hand knows its own cards and the pair. Hands that start alike are played alike, except that one which
    keeps a second pair card knows so. For pairs that are `apart`, a hand also knows if it is first, second or later.
    """

    def __init__(self, bet, apart=lambda card: False):
        self.bet, self.apart = bet, apart
        self.finals, self.in_worlds = cache(self.finals), cache(self.in_worlds)

    def kinds(self, cards):
        """As the rules are given them."""
        return tuple(sorted(self.bet.partition.cards[self.bet.partition.index(card)] for card in cards))

    def distribution(self, cards):
        return +self.nets(self.bet.start, {((), self.kinds(cards)): Fraction(1)})

    def values(self, decks, seats, actions=()):
        """Of each action, once these cards show and these actions are taken. `decks` are what may be unseen then."""
        step, down, peeks = self.bet.start, 0, []
        seats, actions = {seat: list(held) for seat, held in seats.items()}, list(actions)
        while not isinstance(step, Choose) or actions:
            if isinstance(step, Deal):
                step = step.then(*step.arguments, *self.kinds([seats[step.seat].pop(0)]))
            elif isinstance(step, DealDown):
                step, down = step.then, down + 1
            elif isinstance(step, Peek):
                step, peeks = step.otherwise, [*peeks, step]
            else:
                step = step.decline if isinstance(step, Offer) else actions_of(step)[actions.pop(0)]
        worlds = mix((chance, {((), self.kinds(deck)): 1}) for deck, chance in decks.items())
        for _ in range(down):
            worlds = self.dealt_down(worlds)
        for peek in peeks:
            worlds = self.peeked(peek, worlds, finds=False)
        return {name: mean(self.nets(each, worlds)) / sum(worlds.values()) for name, each in step.actions}

    def nets(self, step, worlds):
        """The chance of each net together with these worlds."""
        return self.in_worlds(step, frozenset(worlds.items())) if worlds else Counter()

    def in_worlds(self, step, worlds):
        worlds = dict(worlds)
        match step:
            case Deal() | Turn():
                parts = (self.nets(step.then(*step.arguments, card), some) for card, some in self.shown(step, worlds))
                return sum(parts, Counter())
            case DealDown():
                return self.nets(step.then, self.dealt_down(worlds))
            case Peek():
                found, otherwise = self.peeked(step, worlds, finds=True), self.peeked(step, worlds, finds=False)
                return self.nets(step.found, found) + self.nets(step.otherwise, otherwise)
            case Choose() | Offer():
                return max((self.nets(each, worlds) for each in actions_of(step).values()), key=mean)
            case Split():
                return max((_Split(self, step, most).nets(worlds) for most in range(2, step.most + 1)), key=mean)
        return Counter(mix((chance, self.settled([step], *world)) for world, chance in worlds.items()))

    def shown(self, step, worlds):
        by_card = defaultdict(Counter)
        for (down, left), chance in worlds.items():
            if isinstance(step, Turn):
                by_card[down[0]][down[1:], left] += chance
            for card, share, rest in draws(left) if isinstance(step, Deal) else ():
                by_card[card][down, rest] += chance * share
        return by_card.items()

    def dealt_down(self, worlds):
        return mix(
            (chance, {((*down, card), rest): share for card, share, rest in draws(left)})
            for (down, left), chance in worlds.items()
        )

    def peeked(self, step, worlds, *, finds):
        sought = {self.kinds(each if type(each) is tuple else [each]) for each in step.cards}
        cards = len(min(sought))
        values = {tuple(card.value for card in each) for each in sought}
        return {
            (down, left): chance
            for (down, left), chance in worlds.items()
            if (tuple(sorted(card.value for card in down[:cards])) in values) == finds
        }

    def settled(self, endings, down, left):
        """The chance of each total of some hands' nets, against one house."""
        houses = [step.house for step in endings if isinstance(step, Showdown)]
        finals = self.finals(houses[0], down, left) if houses else {None: 1}
        return mix((chance, {sum(self.net(step, final) for step in endings): 1}) for final, chance in finals.items())

    def net(self, step, final):
        pay = step if isinstance(step, Pay) else step.settle(*step.arguments, final)
        return pay.net(self.bet.paytable)

    def finals(self, step, down, left):
        if not isinstance(step, Deal | Turn):
            return {step: 1}
        return mix(
            (chance, self.finals(step.then(*step.arguments, card), *world))
            for card, worlds in self.shown(step, {(down, left): 1})
            for world, chance in worlds.items()
        )


class _Split:
    """To at most so many hands."""

    def __init__(self, game, step, most):
        self.game, self.step, self.most = game, step, most
        self.choices = {}
        self.value, self.played = cache(self.value), cache(self.played)

    def nets(self, worlds):
        starts, by_hand = (self.step.first, self.step.other), defaultdict(Counter)
        for (down, left), chance in worlds.items():
            for share, hands, rest in self.second_cards(starts, (), left):
                for hand in hands:
                    by_hand[hand][down, rest] += chance * share
        for (sort, start, card), some in by_hand.items():
            self.value(sort, start.then(*start.arguments, card), (card,), frozenset(some.items()))
        return Counter(mix((chance, self.played((), starts, None, *world)) for world, chance in worlds.items()))

    def pairs(self, card):
        return card.value == self.step.card.value

    def made_by(self, card):
        return self.step.again(card) if self.step.again else self.step.other

    def sort_of(self, turn, start, card):
        """What a hand knows besides its cards."""
        return start, self.pairs(card), self.game.apart(self.step.card) and min(turn, 2)

    def second_cards(self, waiting, hands, left):
        """Each way to deal every hand its second card, before any is played."""
        if not waiting:
            yield 1, hands, left
            return
        for card, chance, rest in draws(left):
            if self.pairs(card) and len(hands) + len(waiting) < self.most:
                later = self.second_cards((*waiting, self.made_by(card)), hands, rest)
            else:
                hand = self.sort_of(len(hands), waiting[0], card), waiting[0], card
                later = self.second_cards(waiting[1:], (*hands, hand), rest)
            yield from ((chance * share, *others) for share, *others in later)

    def value(self, sort, step, cards, worlds):
        """Of one hand alone. On the way it notes the best choices."""
        if isinstance(step, Deal):
            return sum(
                self.value(
                    sort, step.then(*step.arguments, card), tuple(sorted((*cards, card))), frozenset(some.items())
                )
                for card, some in self.game.shown(step, dict(worlds))
            )
        if isinstance(step, Choose | Offer):
            values = {each: self.value(sort, each, cards, worlds) for each in actions_of(step).values()}
            self.choices[sort, step, cards] = best = max(values, key=values.get)
            return values[best]
        return mean(self.game.in_worlds(step, worlds))

    def played(self, done, waiting, hand, down, left):
        """The rest of the round in its real order, hand after hand."""
        if hand is None and not waiting:
            return self.game.settled(done, down, left)
        if hand is None:
            return mix((chance, self.started(done, waiting, card, down, rest)) for card, chance, rest in draws(left))
        sort, step, cards = hand
        if isinstance(step, Deal):
            hands = (
                (chance, (sort, step.then(*step.arguments, card), tuple(sorted((*cards, card)))), rest)
                for card, chance, rest in draws(left)
            )
            return mix((chance, self.played(done, waiting, hand, down, rest)) for chance, hand, rest in hands)
        if isinstance(step, Choose | Offer):
            return self.played(done, waiting, (sort, self.choices[hand], cards), down, left)
        return self.played(tuple(sorted((*done, step), key=hash)), waiting, None, down, left)

    def started(self, done, waiting, card, down, left):
        if self.pairs(card) and len(done) + len(waiting) < self.most:
            return self.played(done, (*waiting, self.made_by(card)), None, down, left)
        hand = self.sort_of(len(done), waiting[0], card), waiting[0].then(*waiting[0].arguments, card), (card,)
        return self.played(done, waiting[1:], hand, down, left)
