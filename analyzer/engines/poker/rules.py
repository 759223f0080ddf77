"""What a log of a poker bet can hold."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from analyzer.cards.kinds import Partition
from analyzer.engines.bet_rules import FINAL, HELD, HIGH_PAIR, LOW_PAIR, NO_HAND, BetRules
from analyzer.engines.poker.round import COMMUNITY, DEALER
from analyzer.rules.poker.sheet import Raise
from analyzer.rules.roles import PLAYER, Roles
from analyzer.rules.steps import Pay

if TYPE_CHECKING:
    from analyzer.engines.poker.engine import PokerEngine


class PokerRules(BetRules):
    """A hold is no action here: it is told by the cards at the seat HELD."""

    is_always_fresh = has_fixed_deal = True

    def __init__(self, engine: "PokerEngine") -> None:
        super().__init__(engine.game, engine.bet)
        self._engine, self.round = engine, engine.round

    @property
    def roles(self) -> Roles:
        return self._engine.roles

    @property
    def kinds(self) -> Partition:
        return self.bet.partition

    @property
    def has_draw(self) -> bool:
        return self.round.sheet.draw is not None

    @cached_property
    def dealt_seats(self) -> tuple[str, ...]:
        return (PLAYER, FINAL) if self.has_draw else tuple(self._engine.seats)

    @cached_property
    def opening_cards(self) -> tuple[int, ...]:
        sheet = self.round.sheet
        streets = next((choice.stage + 1 for choice in self.round.betting.choices), None)
        cards = self.round.cards_by_seat(streets)
        if streets is not None:
            cards[DEALER] = sheet.dealt("dealer_up", streets=streets)
        return tuple(cards.get(seat, 0) for seat in self.seats)

    def most_cards(self, seat: str) -> int:
        return self.round.cards_by_seat()[PLAYER if seat in (HELD, FINAL) else seat]

    @cached_property
    def telling_seat(self) -> str:
        return next((seat for seat in (COMMUNITY, DEALER) if seat in self.seats), PLAYER)

    @cached_property
    def sees_whole_round(self) -> bool:
        return not self.round.sheet.pooled

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for choice in self.round.betting.choices for name in choice.names))

    @cached_property
    def raises(self) -> Mapping[str, Fraction | int]:
        actions = (action for choice in self.round.betting.choices for action in choice.actions)
        return {action.name: action.antes for action in actions if isinstance(action, Raise)}

    @property
    def has_decisions(self) -> bool:
        return bool(self.round.betting.choices)

    @property
    def pays(self) -> Sequence[Pay]:
        return self.round.pays

    @cached_property
    def hand_names(self) -> tuple[str, ...]:
        lines = (line.name for line in self.round.settling.lines)
        return tuple(dict.fromkeys([*self.round.sheet.ranking.order, *lines, NO_HAND, HIGH_PAIR, LOW_PAIR]))
