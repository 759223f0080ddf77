"""How people chart, log and speak of the games in which a dealer draws to 17."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

from analyzer.cards.card import Card
from analyzer.games.twenty_one.charts import TWENTY_ONE_CHARTS
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.names import DEALER
from analyzer.games.twenty_one.parts import total_label
from analyzer.rules.conventions import HOUSE_SIDE, NEITHER_SIDE, PLAYER_SIDE, Conventions
from analyzer.rules.game import Game

G = TypeVar("G", bound=Game, covariant=True)

#: A ten on 21, and on 16.
HIGHEST_BUST, HIGHEST_DEALER_BUST = 31, 26


class TwentyOneConventions(Conventions[G]):
    chart_vocabulary = TWENTY_ONE_CHARTS
    chart_axes = ("your hand", "the dealer's up card")
    side_that_wins_a_tie = NEITHER_SIDE

    def holding(self, seat: str, cards: Mapping[str, Sequence[Card]], actions: Sequence[str]) -> str:
        return total_label(Hand.of(*cards[seat]))

    def drawing_rule(self, seat: str, cards: Mapping[str, Sequence[Card]]) -> str:
        hand = Hand.of(*cards[seat])
        if seat != DEALER:
            return "A bust ends the hand." if hand.bust else "Each hit or double takes one card."
        if (hand.total, hand.soft) == (17, True):
            return f"The dealer {'hits' if self.game.rules.get('dealer_hits_soft_17') else 'stands on'} a soft 17."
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

    def sides_that_win_early(self) -> Collection[int]:
        """Who can win a hand below 21 before the dealer has played."""
        return ()

    def _sides_by_totals(self, player: int, house: int) -> set[int]:
        if player > HIGHEST_BUST or house > HIGHEST_DEALER_BUST:
            return set()
        if 0 in (player, house) or player == house == 21:
            return {PLAYER_SIDE, HOUSE_SIDE, NEITHER_SIDE}
        if player > 21:
            return {HOUSE_SIDE}
        early = set(self.sides_that_win_early())
        if house < 17:
            return early | {PLAYER_SIDE} if player == 21 else early
        if house > 21 or player > house:
            return early | {PLAYER_SIDE}
        return early | {HOUSE_SIDE if player < house else self.side_that_wins_a_tie}
