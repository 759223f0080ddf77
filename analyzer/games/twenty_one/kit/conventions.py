"""How people chart, log and speak of the games in which a dealer draws to 17."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Protocol

from analyzer.cards.card import Card
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.kit.dealer import DealerHand
from analyzer.games.twenty_one.kit.parts import RuleSheet
from analyzer.games.twenty_one.names import (
    AFTER_A_DOUBLE,
    AGAINST_A_NATURAL,
    AGAINST_AN_ACE,
    DEALER,
    DOUBLE,
    FREE_HAND,
    HARD,
    HIT,
    PAIRS,
    RESCUE_BLOCK,
    SOFT,
    SPLIT,
    STAND,
    SURRENDER,
    phrase_for,
    total_label,
)
from analyzer.games.twenty_one.shorthand import SHORTHAND
from analyzer.games.twenty_one.totals import read_total
from analyzer.rules.conventions import HOUSE_SIDE, NEITHER_SIDE, PLAYER_SIDE, Conventions, FinalName, HasBets, Total

#: The highest totals that can be reached: the player's ten on 21, and the dealer's on 16.
HIGHEST_BUST, HIGHEST_DEALER_BUST = 31, 26
#: What a chart's columns stand for, by how many cards the dealer shows.
_COLUMNS = ("how many cards you hold", "the dealer's up card", "the dealer's total, or his ace and its other card")


class HasSheet(HasBets, Protocol):
    def sheet(self) -> RuleSheet: ...


@lru_cache(maxsize=4096)
def _label_of(*cards: Card) -> str:
    return total_label(Hand.of(*cards))


class TwentyOneConventions(Conventions[HasSheet]):
    has_own_names = False
    shorthand = SHORTHAND
    chart_axes = ("your hand", _COLUMNS[1])
    restricted_moves: Sequence[str] = (DOUBLE, SURRENDER)
    block_order: Sequence[str] = (
        HARD,
        SOFT,
        PAIRS,
        FREE_HAND,
        AFTER_A_DOUBLE,
        RESCUE_BLOCK,
        AGAINST_AN_ACE,
        AGAINST_A_NATURAL,
    )
    special_blocks = (FREE_HAND, AFTER_A_DOUBLE, RESCUE_BLOCK)

    def __init__(self, game: HasSheet) -> None:
        super().__init__(game)
        self._sheet = game.sheet()
        self.chart_axes = ("your hand", _COLUMNS[self._sheet.dealer.shows])

    def read_symbol(self, symbol: str) -> Sequence[str] | None:
        if self._sheet.has_free_stakes and (free := {"fd": DOUBLE, "fs": SPLIT, "fp": SPLIT}.get(symbol)):
            return (free,)
        # Charts use these for a pair that is worth splitting only where a split hand may double.
        otherwise = {"ph": (HIT,), "pd": (DOUBLE, HIT), "ps": (STAND,), "yn": ()}.get(symbol.replace("/", ""))
        if otherwise is None:
            return None
        return (SPLIT,) if self._sheet.doubles.after_split else otherwise

    def holding(self, seat: str, cards: Mapping[str, Sequence[Card]], actions: Sequence[str]) -> str:
        return _label_of(*cards[seat])

    def read_total(self, text: str, *, may_be_a_card: bool) -> Total | None:
        return read_total(text, may_be_a_card=may_be_a_card)

    def rule_in_words(self, name: str, value: object) -> str | None:
        if name == "original_bet_only" and not value and self._sheet.dealer.peeks:
            return ""  # The peek comes before any double.
        return phrase_for(name, value, self._sheet.natural.name)

    def final_name(self, hand: DealerHand) -> FinalName:
        if hand.natural and self._sheet.natural.counts_for == "both":
            return FinalName(self._sheet.natural.name, (21, 1))
        if hand.trick or hand.bust:
            return FinalName(str(hand), (21, 2) if hand.trick else (22, not hand.pushes))
        return FinalName(str(hand.total), (hand.total, 0))

    def house_holding(self, cards: Mapping[str, Sequence[Card]]) -> str:
        held = cards.get(DEALER, ())
        if len(held) < 2:
            return f"{held[0]} alone" if held else "no card"
        label = total_label(Hand.of(*held))
        return label if self._sheet.dealer.trick is None else f"{label} on {len(held)}"

    def drawing_rule(self, seat: str, cards: Mapping[str, Sequence[Card]]) -> str:
        hand = Hand.of(*cards[seat])
        if seat != DEALER:
            return "A bust ends the hand." if hand.bust else "Each hit or double takes one card."
        if hand.size == self._sheet.dealer.trick:
            return f"The dealer stops at {hand.size} cards."
        if (hand.total, hand.soft) == (17, True):
            return f"The dealer {'hits' if self._sheet.dealer.hits_soft_17 else 'stands on'} a soft 17."
        if hand.soft and hand.total > 17:
            return "The dealer counts an ace as 11, and stands on a soft 18 or more."
        return "The dealer draws on 16 or less." if hand.total < 17 else "The dealer stands on a hard 17 or more."

    def logged_totals(self, cards: Sequence[Card]) -> Collection[int]:
        """Logs may count an ace as 1, and write 0 or 22 for a bust or a natural."""
        hand = Hand.of(*cards)
        totals = {hand.total, sum(card.value for card in cards)}
        return totals | {0, 22} if hand.bust or hand.natural else totals

    def winners_by_totals(self, player: int, house: int) -> Collection[str]:
        return [self.sides[side] for side in sorted(self._sides_by_totals(player, house))]

    @cached_property
    def _sides_whatever_the_totals(self) -> set[int]:
        """Who can win a hand below 21 without the higher total: by a bonus, a surrender or the dealer's trick."""
        sheet = self._sheet
        ways = {
            PLAYER_SIDE: any(bonus.total != 21 for bonus in sheet.live_bonuses if not bonus.made_of)
            or any(Hand.of(*hand).total != 21 for bonus in sheet.live_bonuses for hand in bonus.hands),
            HOUSE_SIDE: sheet.surrenders != "none" or sheet.doubles.rescue or sheet.dealer.trick is not None,
        }
        return {side for side, can in ways.items() if can}

    def _sides_by_totals(self, player: int, house: int) -> set[int]:
        """Who can win a hand that a log ends on these totals. A total of 0 may be a bust or a natural."""
        dealer = self._sheet.dealer
        if player > HIGHEST_BUST or house > HIGHEST_DEALER_BUST:
            return set()
        if 0 in (player, house) or player == house == 21:
            return {PLAYER_SIDE, HOUSE_SIDE, NEITHER_SIDE}
        if player > 21:
            return {HOUSE_SIDE}
        sides = self._sides_whatever_the_totals | ({NEITHER_SIDE} if house == dealer.pushes_on else set())
        if house < 17:  # The dealer never played his hand out.
            return sides | {PLAYER_SIDE} if player == 21 else sides
        if house > 21 or player > house:
            return sides | {PLAYER_SIDE}
        return sides | {HOUSE_SIDE if player < house or dealer.wins_ties else NEITHER_SIDE}
