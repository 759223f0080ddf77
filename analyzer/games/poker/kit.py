"""A poker-hand game that is given by its rule sheet. The sheet's parts are in rules/poker/."""

from collections.abc import Sequence
from typing import Any, cast

from analyzer.cards.kinds import Kinds
from analyzer.games.poker.words import in_words, side_bet_meaning
from analyzer.games.sheets import SheetGame
from analyzer.rules.bet import Bet, Paytable
from analyzer.rules.game import deck_of
from analyzer.rules.poker.settling import Settling
from analyzer.rules.poker.sheet import PokerSheet


class Poker(SheetGame[PokerSheet]):
    """Subclass it, declare its options, and write `sheet`. The bets, their paytables and the rules in words follow."""

    decks = 1
    _sheet_class = PokerSheet

    def bets(self) -> Sequence[Bet]:
        return [_bet("main", "Main bet", self._sheet())]

    def side_bets(self) -> Sequence[Bet]:
        sheet = self._sheet()
        return [
            _bet(each.name, each.title, sheet.sheet_of(each), side_bet_meaning(sheet, each)) for each in sheet.side_bets
        ]

    def _in_words(self, sheet: PokerSheet) -> list[str]:
        def paytable(name: str, its_sheet: PokerSheet) -> Paytable:
            usual = _bet(name, "", its_sheet).paytable
            return {line: self.rules.get(f"{name}.{line}", pays) for line, pays in usual.items()}

        return in_words(sheet, deck_of(self), paytable)


def _bet(name: str, title: str, sheet: PokerSheet, meaning: str = "") -> Bet:
    # A Bet reads a payout that is written as text.
    return Bet(name, title, sheet, cast(Any, Settling(sheet).paytable), Kinds.CARDS, meaning)
