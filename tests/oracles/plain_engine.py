"""A second engine: a plain recursion in fractions, straight on a game's steps, for games small enough to deal out.

It shares no code with the shoe engine and has none of the optional parts. It shows what an engine must give.
"""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

from analyzer import Advice, Choose, Deal, HandError, Pay, Showdown, Step
from analyzer.cards.notation import parse_cards
from analyzer.engines.interface import (
    ActionGains,
    Combination,
    Decision,
    Departure,
    Engine,
    Extremes,
    Settlement,
    Solved,
)
from analyzer.rules.roles import ActionRole, Roles

#: How much a hand counts for if only a departure from the policy reaches it.
STRAY = Fraction(1, 10**12)


class PlainEngine(Engine):
    @classmethod
    def takes(cls, bet):
        return isinstance(bet.start, Deal)

    @cached_property
    def steps(self):
        """Every step that the rules can come to, by the longest way there, so that each comes before its followers."""
        levels = [[self.bet.start]]
        while levels[-1]:
            levels.append(list(dict.fromkeys(after for step in levels[-1] for after in self.following(step))))
        depth = {step: at for at, level in enumerate(levels) for step in level}
        return sorted(depth, key=depth.get)

    def following(self, step):
        if isinstance(step, Choose):
            return [after for _, after in step.actions]
        return [] if isinstance(step, Pay) else [dealt(step, card) for card in self.bet.partition.cards]

    @cached_property
    def keys(self):
        return {step: key for key, step in enumerate(self.steps) if isinstance(step, Choose)}

    @cached_property
    def decisions(self):
        return {key: Decision(step.situation, tuple(dict(step.actions)), step.moves) for step, key in self.keys.items()}

    @property
    def roles(self):
        names = {name for decision in self.decisions.values() for name in decision.actions}
        return Roles({name: role for name in names if (role := ActionRole.usually_called(name))})

    @property
    def seats(self):
        return sorted({seat_of(step) for step in self.steps if isinstance(step, Deal | Showdown)})

    @property
    def extremes(self):
        pays = (step for step in self.steps if isinstance(step, Pay))
        return Extremes.of_one_hand((pay.stake, pay.net(self.bet.paytable)) for pay in pays)

    def solve(self, shoe, *, exact, policy=None):
        return PlainSolved(self, shoe, policy, exact=exact)

    def advise(self, shoe, hand):
        solved = self.solve(shoe, exact=hand.exact, policy=hand.policy)
        cards = {seat: parse_cards(held) for seat, held in hand.cards.items() if held is not None}
        found = next((each for each in solved.hands if each.cards == cards), None)
        if found is None:
            raise HandError("Those cards come to no decision.")
        values = solved.action_values(found)
        best, is_charted = max(values, key=values.get), hand.policy is not None
        return Advice(self.game, shoe, cards, found.after, values, best, hand.exact, is_charted=is_charted)


def seat_of(step):
    return step.house.seat if isinstance(step, Showdown) else step.seat


def dealt(step, card):
    """The step that follows a card. A showdown goes on until the house has an outcome, and then pays."""
    if isinstance(step, Deal):
        return step.then(*step.arguments, card)
    house = dealt(step.house, card)
    if isinstance(house, Step):
        return Showdown(house, step.settle, *step.arguments)
    return step.settle(*step.arguments, house)


class Hand(NamedTuple):
    """One order of cards and actions that comes to a decision."""

    step: Choose
    left: tuple[int, ...]
    cards: dict
    after: tuple[str, ...]
    probability: Fraction
    is_played: bool


class PlainSolved(Solved):
    def __init__(self, engine, shoe, policy, *, exact):
        super().__init__(engine, shoe, policy, exact=exact)
        self.number, self.bet = Fraction if exact else float, engine.bet
        self.start = (self.bet.start, tuple(shoe.counts(self.bet.partition)))
        self.pays = cache(self.pays)

    def draws(self, left):
        """Each card that can come, with its chance and the cards that it leaves."""
        for kind, card in enumerate(self.bet.partition.cards):
            if left[kind]:
                after = left if self.shoe.infinite else (*left[:kind], left[kind] - 1, *left[kind + 1 :])
                yield card, Fraction(left[kind], sum(left)), after

    def pays(self, step, left):
        """The chance of each settlement from here on."""
        if isinstance(step, Pay):
            return {step: Fraction(1)}
        if isinstance(step, Choose):
            return self.pays(step.actions[self.choice(step, left)][1], left)
        chances = Counter()
        for card, chance, after in self.draws(left):
            chances.update({pay: chance * then for pay, then in self.pays(dealt(step, card), after).items()})
        return chances

    def value(self, step, left):
        return sum(chance * pay.net(self.bet.paytable) for pay, chance in self.pays(step, left).items())

    def values(self, step, left):
        return [self.value(after, left) for _, after in step.actions]

    def choice(self, step, left):
        if (action := (self.policy or {}).get(self.engine.keys[step])) is not None:
            return action
        values = self.values(step, left)
        return values.index(max(values))

    def action_values(self, hand):
        return dict(zip(dict(hand.step.actions), map(self.number, self.values(hand.step, hand.left)), strict=True))

    @cached_property
    def hands(self):
        return list(self.hands_from(Hand(*self.start, {}, (), Fraction(1), is_played=True)))

    def hands_from(self, at):
        if isinstance(at.step, Choose):
            yield at
            for action, (name, step) in enumerate(at.step.actions):
                is_played = at.is_played and action == self.choice(at.step, at.left)
                yield from self.hands_from(at._replace(step=step, after=(*at.after, name), is_played=is_played))
        elif isinstance(at.step, Deal):
            for card, chance, left in self.draws(at.left):
                cards = {**at.cards, at.step.seat: (*at.cards.get(at.step.seat, ()), card)}
                yield from self.hands_from(
                    at._replace(step=dealt(at.step, card), left=left, cards=cards, probability=at.probability * chance)
                )

    @cached_property
    def settlements(self):
        return [
            Settlement(pay.parts, pay.stake, pay.net(self.bet.paytable), self.number(chance))
            for pay, chance in self.pays(*self.start).items()
        ]

    def reached(self, policy):
        keys = self.engine.keys

        @cache
        def below(step, left):
            if isinstance(step, Deal):
                return set().union(*(below(dealt(step, card), after) for card, _, after in self.draws(left)))
            if not isinstance(step, Choose):
                return set()
            actions = [step.actions[policy[keys[step]]]] if keys[step] in policy else step.actions
            return {keys[step]}.union(*(below(after, left) for _, after in actions))

        return below(*self.start)

    def action_gains(self):
        chances, gains = Counter(), defaultdict(Counter)
        for hand in self.hands:
            key, chance = self.engine.keys[hand.step], hand.probability * (1 if hand.is_played else STRAY)
            chances[key] += chance
            for action, value in enumerate(self.values(hand.step, hand.left)):
                gains[key][action] += chance * (value - self.value(hand.step, hand.left))
        return {
            key: ActionGains(float(chances[key]), [float(gains[key][at]) for at in range(len(decision.actions))])
            for key, decision in self.engine.decisions.items()
        }

    def combinations(self):
        for hand in {(hand.step, hand.left): hand for hand in self.hands}.values():
            values = self.action_values(hand)
            yield Combination(hand.step.situation, hand.cards, hand.after, values, max(values, key=values.get))

    def departures(self, optimal):
        costs, examples = Counter(), {}
        for hand in (hand for hand in self.hands if hand.is_played):
            values = optimal.values(hand.step, hand.left)
            costs[hand[:2]] += hand.probability * (max(values) - values[self.choice(*hand[:2])])
            examples[hand[:2]] = {seat: tuple(sorted(cards)) for seat, cards in hand.cards.items()}
        for (step, left), cost in (+costs).items():
            moves = (step.moves[each.choice(step, left)] for each in (self, optimal))
            yield Departure(step.situation, examples[step, left], *moves, float(cost))
