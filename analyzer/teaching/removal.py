"""The `removal` feature: what taking cards out of the shoe does to a bet, or to the best action in a situation."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from analyzer.cards.card import Card
from analyzer.cards.kinds import Partition
from analyzer.cards.notation import Cards
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import Tags, correlation
from analyzer.engines import engine_for
from analyzer.engines.advice import WAGER, Advice, AskedHand
from analyzer.engines.splits import DEFAULT_SPLITS
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.solving.question import ask, names_a_hand
from analyzer.solving.solution import Solution, solve_bet, solved_of
from analyzer.support.errors import HandError, ShoeError, StudyError, argument
from analyzer.support.numbers import TIE, Number, largest_bound
from analyzer.support.results import Displayed
from analyzer.support.threads import in_threads

#: A card's copies are taken out in this many even steps, and the first step that changes the play is then bisected.
_STEPS = 12


class BetRemoval(NamedTuple):
    """The effects of removal on one bet."""

    solution: Solution
    #: By card: the change in ev when one copy is removed and play is re-optimised. None if the shoe has no copy, or
    #: could run out without it.
    effects: Mapping[Card, Number | None]
    #: The correlation of a count's tags with the effects, over the shoe's cards. None without tags, or where either
    #: is constant.
    correlation: float | None
    #: The most that running out of cards could move the ev or an effect. None if it cannot happen.
    run_out_bound: float | None = None


@dataclass(frozen=True)
class Removal(Displayed):
    """The result of `removal` for whole bets."""

    game: Game
    shoe: Shoe
    bets: Mapping[str, BetRemoval]
    #: By bet that the shoe does not settle: why not.
    left_out: Mapping[str, str]
    tags: Tags | None
    exact: bool

    @property
    def run_out_bound(self) -> float | None:
        return largest_bound(bet.run_out_bound for bet in self.bets.values())


class Change(NamedTuple):
    """The point at which the best play changes: with `removed` copies of a card out, and not with one fewer."""

    removed: int
    #: The situation in that shoe.
    advice: Advice


class CardRemoval(NamedTuple):
    """What removing copies of one card does to a situation."""

    #: The copies of the card that are left in the situation.
    left: int
    #: The change in each action's value when one copy is removed. None if none can be.
    effects: Mapping[str, Number] | None
    #: Where the best action first changes, and the answer to a side wager. None if it never does.
    best_changes: Change | None
    insurance_changes: Change | None
    #: By the copies removed: how far the present best action leads the best of the others, in floats.
    leads: Mapping[int, float]
    run_out_bound: float | None = None


@dataclass(frozen=True)
class HandRemoval(Displayed):
    """The result of `removal` for one situation."""

    advice: Advice
    cards: Mapping[Card, CardRemoval]

    @property
    def run_out_bound(self) -> float | None:
        return largest_bound([self.advice.run_out_bound, *(card.run_out_bound for card in self.cards.values())])


@public
def removal(
    game: Game,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    tags: object = None,
    after: str | Iterable[str] = (),
    exact: bool = True,
    splits: str = "best",
    **cards: Cards,
) -> Removal | HandRemoval:
    """Each card's effect on the bets (as for `solve_all`); or, given a situation as for `hand`, on its actions."""
    question = ask(game, shoe, bet=bet, tags=tags, exact=exact, splits=splits, lists_bets=True)
    game, shoe, system = question.game, question.shoe, question.counting.tags if question.counting else None
    if names_a_hand(cards, after):
        if system or (bet is not None and question.bets != (game.bet().name,)):
            raise StudyError(
                f"{argument('tags')} and {argument('bet')} are for whole bets. Leave them out, or leave out the cards."
            )
        advice = question.engine().advise(shoe, question.hand(cards, after))
        kinds = game.bet().partition.cards
        return HandRemoval(advice, dict(zip(kinds, in_threads(partial(_card_removal, advice), kinds, 1), strict=True)))
    solutions, left_out = question.solutions()
    bets = {name: effects_on(solution, system, question.splits) for name, solution in solutions.items()}
    return Removal(game, shoe, bets=bets, left_out=left_out, tags=system, exact=question.exact)


def less_of(shoe: Shoe, kinds: Partition, card: Card, copies: int) -> Shoe:
    """The shoe less some copies of a card's kind. It goes by counts, so a bare T is a ten where ranks differ."""
    return shoe if shoe.infinite else shoe.less_of_kind(kinds, kinds.index(card), copies)


def effects_on(solution: Solution, tags: Tags | None, splits: str) -> BetRemoval:
    """Each card's effect on one bet, found by solving the bet again without it, or without one that is like it."""
    game, shoe, kinds = solution.game, solution.shoe, solution.game.bet(solution.bet).partition
    effects: dict[Card, Number | None] = {}
    bounds = [solution.run_out_bound]
    for card in kinds.cards:
        if (like := solved_of(solution).first_like(card)) in effects:
            effects[card] = effects[like]
            continue
        try:
            without = solve_bet(
                game, less_of(shoe, kinds, card, 1), bet=solution.bet, exact=solution.exact, splits=splits
            )
            effects[card] = without.ev - solution.ev
            bounds.append(_bound_of_difference(without, solution))
        except ShoeError:
            effects[card] = None
    return BetRemoval(
        solution, effects, correlation(tags, effects, kinds, shoe) if tags else None, largest_bound(bounds)
    )


def _bound_of_difference(*results: Solution | Advice) -> float | None:
    """The most that running out of cards could move the difference of these values. None if it cannot happen."""
    return sum(each.run_out_bound or 0 for each in results) or None


class _ThinnedShoe:
    """One situation, with more and more copies of one card out of its shoe."""

    def __init__(self, original: Advice, card: Card) -> None:
        self._original, self._card, self._kinds = original, card, original.game.bet().partition
        self._known: dict[tuple[int, bool], Advice | None] = {}
        #: The copies that can be taken out.
        self.left = 0
        if not original.shoe.infinite:
            # A card whose suit is not given is not counted against any one suit.
            showing = [
                each for held in original.cards.values() for each in held if len(self._kinds.matching(each)) == 1
            ]
            self.left = (
                original.game.bet()
                .dealt_from(original.shoe.without(showing))
                .counts(self._kinds)[self._kinds.index(card)]
            )
        even_steps = {math.ceil(self.left * step / _STEPS) for step in range(_STEPS + 1)}
        #: The numbers of copies at which the situation is looked at first.
        self.steps = [removed for removed in sorted(even_steps) if self.advice(removed)]

    def advice(self, removed: int, exact: bool = False) -> Advice | None:
        """The situation with `removed` copies out of the shoe. None if it can no longer arise, or be played out."""
        original, key = self._original, (removed, exact)
        if key not in self._known:
            try:
                shoe = less_of(original.shoe, self._kinds, self._card, removed)
                self._known[key] = engine_for(original.game, splits=original.splits or DEFAULT_SPLITS).advise(
                    shoe, AskedHand(original.cards, original.after, exact)
                )
            except (ShoeError, HandError):
                self._known[key] = None
        return self._known[key]

    def first_change(self, verdict: Callable[[Advice], object]) -> Change | None:
        """The fewest copies whose removal changes the `verdict` on the situation. None if no step changes it."""
        original = self._original

        def differs(removed: int, exact: bool = False) -> bool:
            other = self.advice(removed, exact)
            return other is not None and verdict(other) != verdict(original)

        high = next(filter(differs, self.steps[1:]), None)
        if high is None:
            return None
        low = self.steps[self.steps.index(high) - 1]
        high = bisect_left(range(high), True, lo=low + 1, key=differs)
        # The search was in floats, which may have put a tie on the wrong side.
        for removed in (high - 1, high, high + 1):
            if removed and differs(removed, original.exact) and (changed := self.advice(removed, original.exact)):
                return Change(removed, replace(changed, shoe=original.shoe.without([self._card] * removed)))
        return None


def _card_removal(original: Advice, card: Card) -> CardRemoval:
    thinned, effects, leads, bound = _ThinnedShoe(original, card), None, {}, None
    if (thinned.left or original.shoe.infinite) and (one_less := thinned.advice(1, original.exact)):
        effects = {name: value - all_values(original)[name] for name, value in all_values(one_less).items()}
        bound = _bound_of_difference(one_less, original)
    if len(original.actions) > 1:
        leads = {removed: _lead(each, original.best) for removed in thinned.steps if (each := thinned.advice(removed))}
    return CardRemoval(
        left=thinned.left,
        effects=effects,
        best_changes=thinned.first_change(lambda advice: advice.best),
        insurance_changes=thinned.first_change(_takes_wager),
        leads=leads,
        run_out_bound=bound,
    )


def _takes_wager(advice: Advice) -> bool:
    return advice.insurance is not None and advice.insurance > (0 if advice.exact else TIE)


def all_values(advice: Advice) -> dict[str, Number]:
    """Every value in the advice, by name: the actions, those before the peek, and the side wager."""
    wager = {} if advice.insurance is None else {WAGER: advice.insurance}
    return {**advice.actions, **(advice.before_peek or {}), **wager}


def _lead(advice: Advice, best: str) -> float:
    """How much more the action `best` is worth than the best of the others. It is negative if it has been overtaken.

    An action that comes before the peek is compared before the peek, and the others after it.
    """
    early = dict(advice.before_peek or {})
    values = early if best in early else {name: value for name, value in advice.actions.items() if name not in early}
    leads = [values[best] - value for name, value in values.items() if name != best]
    if early and best not in early:
        play_on, offered = early.values()
        leads.append(play_on - offered)
    return float(min(leads))
