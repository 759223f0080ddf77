"""A game that is given by its rule sheet."""

from collections.abc import Hashable, Sequence

from analyzer.cards.card import TEN, Card
from analyzer.cards.kinds import Kinds, OwnKinds
from analyzer.games.sheets import SheetGame
from analyzer.games.twenty_one.kit.conventions import TwentyOneConventions
from analyzer.games.twenty_one.kit.parts import RuleSheet
from analyzer.games.twenty_one.kit.play import Play
from analyzer.games.twenty_one.kit.settling import insurance_bet
from analyzer.games.twenty_one.kit.words import in_words
from analyzer.rules.bet import Bet
from analyzer.rules.game import deck_of
from analyzer.support.errors import GameError


class TwentyOne(SheetGame[RuleSheet]):
    """Subclass it, declare its options, and write `sheet`. The bet, the chart and the rules in words follow."""

    conventions = TwentyOneConventions
    _sheet_class = RuleSheet

    def bets(self) -> Sequence[Bet]:
        sheet = self._sheet()
        play = Play(sheet)
        return [Bet("main", "Main bet", play.deal(), play.settling.paytable(), _kinds(sheet))]

    def side_bets(self) -> Sequence[Bet]:
        return [insurance_bet()] if self._sheet().insures else []

    def _in_words(self, sheet: RuleSheet) -> list[str]:
        changed = {key.removeprefix("main."): pays for key, pays in self.rules.items() if key.startswith("main.")}
        return in_words(sheet, deck_of(self), changed)

    def _sheet(self) -> RuleSheet:
        sheet = super()._sheet()
        if deck_of(self).has_jokers:
            raise GameError(
                f"{type(self).__name__} has jokers in its deck, and a RuleSheet has no rule for them. Take them out, "
                "or write the game in steps."
            )
        return sheet


def _kinds(sheet: RuleSheet) -> Kinds | OwnKinds:
    """The cards that the bet must tell apart: their values, and any picture or suit that a bonus names."""
    named = [(card, bonus.suit) for bonus in sheet.live_bonuses for hand in bonus.hands for card in hand]
    pictures = {card.rank for card, _ in named if card.rank > TEN}
    suited = {card.rank for card, suit in named if suit}
    if not pictures and not suited:
        return Kinds.VALUES

    def kind_of(card: Card) -> Hashable:
        tells_suit = card.rank in suited or card.value in suited
        return card.rank if card.rank in pictures else card.value, card.suit if tells_suit else ""

    return Kinds.by(kind_of)
