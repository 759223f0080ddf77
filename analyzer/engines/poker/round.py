"""One bet's sheet as the engine works with it: its betting, its hands, and its setup on any deck."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np

from analyzer.cards.card import JOKER
from analyzer.cards.kinds import Kinds
from analyzer.cards.notation import parse_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.poker.betting import Betting, Choice, Node, line_needed
from analyzer.engines.poker.endings import OwnEndings
from analyzer.engines.poker.payouts import Payouts
from analyzer.engines.poker.play import Play
from analyzer.engines.poker.positions import is_in_memory, positions_of
from analyzer.engines.poker.scoring import Hands, Scoring, scoring_of
from analyzer.engines.poker.sets import set_of
from analyzer.engines.poker.setup import Dealt, Setup
from analyzer.rules.bet import Bet
from analyzer.rules.game import Game
from analyzer.rules.poker.hands import Line, Strength
from analyzer.rules.poker.settling import RESULTS, Result, Settling
from analyzer.rules.poker.sheet import PokerSheet
from analyzer.rules.roles import PLAYER, SeatRole
from analyzer.rules.steps import Pay
from analyzer.support.arrays import Integers
from analyzer.support.cache import from_cache
from analyzer.support.errors import GameError, ShoeError, argument
from analyzer.support.limits import MOST_JOKERS, MOST_POKER_LINES

T = TypeVar("T")
COMMUNITY, DEALER = SeatRole.COMMUNITY.value, SeatRole.HOUSE.value
#: By seat: the fields of a `Street` that deal to it.
_DEALT_BY = {PLAYER: ("player",), COMMUNITY: ("community",), DEALER: ("dealer_up", "dealer")}


class Round:
    def __init__(self, game: Game, bet: Bet) -> None:
        assert isinstance(bet.start, PokerSheet)
        self.bet, self.sheet, self.title = bet, bet.start, f"{bet.title} of {game.name}"
        self.settling, self.betting = Settling(self.sheet), Betting(self.sheet)
        copies = bet.deck.copies
        if copies[JOKER] > MOST_JOKERS or any(count > 1 for card, count in copies.items() if card != JOKER):
            raise GameError(
                f"A poker game's deck has each card once, and at most {MOST_JOKERS} jokers. {game.name}'s does not."
            )
        self.full_deck = set_of(bet.deck.cards)

    def cards_by_seat(self, streets: int | None = None) -> dict[str, int]:
        """How many cards each seat is dealt: in all, or in the first so many streets."""
        return {seat: self.sheet.dealt(*fields, streets=streets) for seat, fields in _DEALT_BY.items()}

    @property
    def most_drawn(self) -> int | None:
        draw, cards = self.sheet.draw, self.sheet.dealt("player")
        if draw is None:
            return None
        return cards if draw.most is None else min(draw.most, cards)

    @property
    def may_discard_all(self) -> bool:
        return self.most_drawn == self.sheet.dealt("player")

    @cached_property
    def hands(self) -> Hands:
        """Its lines include those of the side bets on the same hand, so that the two can be counted together."""
        sheet, cards = self.sheet, self.cards_by_seat()
        needs = (line_needed(action) for choice in self.betting.choices for action in choice.actions)
        beside = (line for own in self.side_sheets_on_own_hand.values() for line in Settling(own).lines)
        lines: tuple[Line, ...] = tuple(dict.fromkeys([*self.settling.lines, *filter(None, needs), *beside]))
        if len(lines) > MOST_POKER_LINES:
            raise GameError(f"{self.title} has {len(lines)} lines of pays, and the most is {MOST_POKER_LINES}.")
        wild = [each for card in parse_cards(sheet.wild) if card != JOKER for each in self.bet.deck.matching(card)]
        jokers = [JOKER] * self.bet.deck.copies[JOKER]
        most = sum(cards.values()) if sheet.pooled else cards[COMMUNITY] + max(cards[PLAYER], cards[DEALER])
        return Hands(sheet.ranking, set_of([*wild, *jokers]), lines, most)

    @cached_property
    def side_sheets_on_own_hand(self) -> dict[str, PokerSheet]:
        """By name: the side bets that are paid on the very hand that this bet ends with."""
        sheet, cards = self.sheet, self.cards_by_seat()
        return {
            each.name: sheet.sheet_of(each)
            for each in sheet.side_bets
            if (each.player, each.community, each.dealer) == (cards[PLAYER], cards[COMMUNITY], 0)
            and each.ranking in (None, sheet.ranking)
            and not sheet.draw
        }

    @cached_property
    def scoring(self) -> Scoring:
        return scoring_of(self.hands)

    @cached_property
    def payouts(self) -> Payouts:
        return Payouts(self.bet, self.settling, self.scoring)

    @cached_property
    def qualifier(self) -> Strength | None:
        return None if self.sheet.qualifier is None else self.sheet.ranking.least(self.sheet.qualifier)

    @cached_property
    def patterns(self) -> Integers:
        """Every pattern that the player can end with from a full deck, in rising order."""
        cards = self.cards_by_seat()
        own = sum(cards.values()) - (cards[DEALER] if self.sheet.has_showdown else 0)
        return _patterns(Setup(self.hands, self.full_deck, 0, 0, (Dealt(own, 0),), None, False, None, None))

    @property
    def results(self) -> Sequence[Result | None]:
        """Those of RESULTS that the rules have."""
        if not self.sheet.has_showdown:
            return [None]
        return [each for each in RESULTS if each.dealer_qualifies or self.qualifier is not None]

    @cached_property
    def pays(self) -> list[Pay]:
        """Every settlement that the rules have, whatever is left in the deck."""
        return list(dict.fromkeys(pay for by_outcome in self._pays_by_end for pay in by_outcome))

    @cached_property
    def settlements(self) -> Integers:
        """By a place in the betting's `ends`, and then by each of `patterns` with each of `results`: one in `pays`."""
        places = {pay: place for place, pay in enumerate(self.pays)}
        return np.array([[places[pay] for pay in by_outcome] for by_outcome in self._pays_by_end])

    @cached_property
    def _pays_by_end(self) -> list[list[Pay]]:
        return [self.payouts.by_outcome(end, self.patterns.tolist(), self.results) for end in self.betting.ends]

    def deck_of(self, shoe: Shoe) -> int:
        """The shoe's cards as a set."""
        if not shoe.infinite:
            counts = Counter(dict(zip((*Kinds.CARDS.cards, JOKER), shoe.counts(Kinds.CARDS), strict=False)))
            if all(count <= self.bet.deck.copies[card] for card, count in counts.items()):
                return set_of(counts.elements())
        raise ShoeError(
            f"{self.title} is dealt from one deck, which this shoe is not ({shoe}). Take cards out of the deck with "
            f"{argument('Shoe.without', '--seen')}."
        )

    def setup(self, deck: int, stage: int = 0, known: Mapping[str, int] = {}) -> tuple[Setup, dict[int, int]]:
        """The round from one stage on, and the level of each stage with a decision. It is refused if it is too large.

        `known` has the set of cards that each seat already has, none of which are in `deck`.
        """
        sheet, given = self.sheet, {seat: known.get(seat, 0) for seat in _DEALT_BY}
        up_so_far = sheet.dealt("dealer_up", streets=stage + 1) if known else 0
        glimpsed = given[DEALER].bit_count() - up_so_far

        def dealt(streets: int | None) -> tuple[int, int, int]:
            """The cards still to come by then: the player's, the community's and the dealer's up cards."""
            own, community = (
                self.cards_by_seat(streets)[seat] - given[seat].bit_count() for seat in (PLAYER, COMMUNITY)
            )
            return own, community, sheet.dealt("dealer_up", streets=streets) - up_so_far

        def as_level(own: int, community: int, up: int) -> Dealt:
            return (
                Dealt(own, community + up) if sheet.has_showdown else Dealt(own + community + sheet.dealt("dealer"), 0)
            )

        _, community, up = dealt(None)
        if community and up:
            raise GameError(f"{self.title} is too large: it has both community cards and a dealer's card face up.")
        stages = sorted({choice.stage for choice in self.betting.choices if choice.stage >= stage})
        by_stage = {at: as_level(*dealt(at + 1)) for at in stages}
        levels = tuple(dict.fromkeys([*by_stage.values(), as_level(*dealt(None))]))
        setup = Setup(
            self.hands,
            deck,
            held=given[PLAYER] | given[COMMUNITY],
            dealer_held=given[DEALER] | given[COMMUNITY],
            levels=levels,
            face_down=sheet.dealt("dealer") - glimpsed if sheet.has_showdown else None,
            is_community=community > 0,
            qualifier=self.qualifier,
            most_drawn=self.most_drawn,
        )
        setup.check(self.title)
        return setup, {at: levels.index(level) for at, level in by_stage.items()}

    def play(
        self, setup: Setup, levels: Mapping[int, int], start: Node, fixed: Mapping[Choice, int | Integers]
    ) -> Play:
        return Play(self.bet, self.payouts, positions_of(setup), start, levels, fixed)

    def kept(self, setup: Setup, question: object, answer: Callable[[], T]) -> T:
        """An answer from the cache folder, where a new process would otherwise have to count the positions again."""
        if is_in_memory(setup):
            return answer()
        return from_cache(f"poker {self.sheet} {dict(self.bet.paytable)} {setup} {question}", answer)


@lru_cache(32)
def _patterns(alone: Setup) -> Integers:
    return OwnEndings(alone).patterns
