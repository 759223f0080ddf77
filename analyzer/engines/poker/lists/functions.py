"""Playing by a user's function. It is asked about one deal of each position, and then tried on some others."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.notation import format_cards, parse_cards
from analyzer.engines.poker.betting import DISCARD_ALL, HOLD_ALL, Choice, line_needed
from analyzer.engines.poker.endings import Draws
from analyzer.engines.poker.positions import positions_of
from analyzer.engines.poker.sets import bits_of, cards_of, set_of
from analyzer.engines.poker.setup import Setup
from analyzer.engines.poker.solved import ByCards, PokerSolved
from analyzer.rules.poker.spot import PokerSpot
from analyzer.support.arrays import Integers, Whole
from analyzer.support.errors import CardError, ChartError, counted, plain_name
from analyzer.support.progress import advance

#: At each decision, so many random deals are held against those that stood for them.
_DEALS_CHECKED = 3000


class FunctionPolicy(ByCards):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._key = function, uuid.uuid4().hex
        #: For the latest setup: the actions at each choice, by its stage and stakes.
        self._latest: tuple[Setup | None, dict[object, Whole]] = None, {}

    def __reduce__(self) -> tuple[Any, ...]:
        return FunctionPolicy, (self._function,)

    @property
    def key(self) -> object:
        """Nothing tells whether two functions play alike, so no other policy has this."""
        return self._key

    def actions(self, solved: PokerSolved, choice: Choice) -> Whole:
        setup, known = self._latest
        if setup != solved.setup:
            _, known = self._latest = solved.setup, {}
        if (choice.stage, choice.stakes) not in known:
            known[choice.stage, choice.stakes] = _Asking(self._function, solved, choice).actions()
        return known[choice.stage, choice.stakes]


class _Asking:
    """One choice. An answer is the place of an action; or for a hold, a bit for each card in the order of the set."""

    def __init__(self, function: Callable[..., Any], solved: PokerSolved, choice: Choice) -> None:
        self._function, self._choice, self._round, self._setup = function, choice, solved.round, solved.setup
        self._positions, self._level = positions_of(solved.setup), solved.level_of(choice)
        sheet = solved.round.sheet
        self._own_cards = sheet.dealt("player", streets=choice.stage + 1)
        self._stakes = MappingProxyType(dict(zip((each.name for each in sheet.wagers), choice.stakes, strict=True)))
        self._cards_of = cache(cards_of)

    def actions(self) -> Whole:
        self._check_goes_by_position()
        actions = np.zeros(self._positions.level(self._level).size, np.int16)
        for at, own, shown in self._positions.every_deal(self._level):
            actions[at] = [self._answer(spot, cards) for spot, cards in self._spots(own, shown)]
            advance(int(at.max(initial=0)), len(actions))
        if self._choice.is_draw:
            holds = sorted(range(2**self._own_cards), key=lambda hold: -hold.bit_count())
            return np.argsort(holds)[actions]
        return actions

    def _spots(self, own: Integers, shown: Integers, first: Integers | None = None) -> Iterator[tuple[PokerSpot, int]]:
        """Each deal's spot, with the set `own`.

        With no dealer's hand, `own` has the community cards too. The player's are then `first`, or else the highest.
        """
        cards, is_community, size = self._cards_of, self._setup.is_community, self._own_cards
        menus = self._menus(own | shown * is_community)
        for at, (mine, theirs, menu) in enumerate(zip(own.tolist(), shown.tolist(), menus, strict=True)):
            held = cards(mine) if first is None else cards(int(first[at])) + cards(mine ^ int(first[at]))
            spot = PokerSpot(held[:size])
            spot.community, spot.dealer = (held[size:] + cards(theirs), ()) if is_community else ((), cards(theirs))
            spot.actions, spot.stakes = menu, self._stakes
            yield spot, mine

    def _menus(self, hands: Integers) -> list[tuple[str, ...]]:
        """By hand: the actions that it is allowed."""
        scoring, barred = self._round.scoring, np.zeros(len(hands), np.int64)
        for place, action in enumerate(self._choice.actions):
            if line := line_needed(action):
                barred |= (scoring.patterns(hands) & scoring.bit(line) == 0) << place
        names = list(enumerate(self._choice.names))
        menus = {bits: tuple(name for at, name in names if not bits >> at & 1) for bits in set(barred.tolist())}
        return [menus[bits] for bits in barred.tolist()]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._choice.names)}

    def _answer(self, spot: PokerSpot, own: int) -> int:
        answer = self._function(spot)
        if self._choice.is_draw:
            return self._hold(spot, own, answer)
        if isinstance(answer, str) and answer in spot.actions:
            return self._places[answer]
        for name in spot.actions:
            if plain_name(name) == plain_name(str(answer)):
                return self._places[name]
        raise _refusal(spot, answer, f"not one of {', '.join(spot.actions)}")

    def _hold(self, spot: PokerSpot, own: int, answer: object) -> int:
        held, left = _held_cards(spot, answer), list(spot)
        for card in held:
            if card not in left:
                raise _refusal(spot, answer, f"but there is no {'second ' * (card in spot)}{card} to hold")
            left.remove(card)
        if len(left) > (most := self._setup.most_drawn or 0):
            raise _refusal(spot, answer, f"but at most {counted(most, 'card')} may be drawn")
        kept = set_of(held, besides=~own)
        return sum(1 << at for at, bit in enumerate(bits_of(own)) if kept >> bit & 1)

    def _check_goes_by_position(self) -> None:
        """Refuse a function that plays some random deal otherwise than the one that stands for it."""
        deck, (own_cards, shown_cards) = np.array(bits_of(self._setup.deck)), self._setup.levels[self._level]
        dealt = 1 << np.random.default_rng(0).permuted(np.tile(deck, (_DEALS_CHECKED, 1)), axis=1)
        own, shown = dealt[:, :own_cards].sum(axis=1), dealt[:, own_cards : own_cards + shown_cards].sum(axis=1)
        spots = list(self._spots(own, shown, dealt[:, : self._own_cards].sum(axis=1)))
        like_own, like_shown = self._positions.cards(self._level, self._positions.numbers(self._level, own, shown))
        likes = list(self._spots(like_own, like_shown))
        differ = (self._effects(spots) != self._effects(likes)).any(axis=1)
        for at in np.flatnonzero(differ)[:1]:
            first, second = (f"{_in_words(spot)} ({self._function(spot)!r})" for spot, _ in (spots[at], likes[at]))
            raise ChartError(
                f"The function plays {first} otherwise than {second}, though the rules make them alike. For an exact "
                "value it must not go by chance, by which suit is which, by suits that can make no flush, or, with no "
                "dealer's hand, by which cards are the community's."
            )

    def _effects(self, spots: Sequence[tuple[PokerSpot, int]]) -> Integers:
        """By spot: the action; or for a hold, how many of its draws end in each way."""
        answers, endings = np.array([self._answer(*each) for each in spots]), self._positions.endings
        if isinstance(endings, Draws) and self._choice.is_draw:
            return np.asarray(endings.draws(np.array([own for _, own in spots]))[np.arange(len(spots)), answers])
        return answers[:, None]


def _held_cards(spot: PokerSpot, answer: Any) -> Sequence[Card]:
    """From cards, their names, or a flag for each of the spot's."""
    given = answer
    if isinstance(answer, str):
        if (words := " ".join(answer.lower().split())) in (HOLD_ALL, DISCARD_ALL):
            return spot if words == HOLD_ALL else ()
        given = words.removeprefix("hold")
    elif hasattr(answer, "__iter__") and not isinstance(answer, Card):
        given = list(answer)
        if all(type(each) is Card for each in given):
            return given
        if len(given) == len(spot) and all(np.isscalar(each) and each in (False, True) for each in given):
            return [card for card, is_held in zip(spot, given, strict=True) if is_held]
    try:
        return parse_cards(given)
    except CardError:
        raise _refusal(spot, answer, "not the cards to hold, nor a flag for each card") from None


def _in_words(spot: PokerSpot) -> str:
    return " with ".join(format_cards(cards) for cards in (spot, spot.community, spot.dealer) if cards)


def _refusal(spot: PokerSpot, answer: object, why: str) -> ChartError:
    return ChartError(f"The strategy: for {_in_words(spot)} the function returns {answer!r:.80}, {why}.")
