"""The paytable, what a finished hand is paid, and insurance: half the initial bet, at 2:1, on a dealer's natural."""

from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.card import ACE, Card
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.kit.dealer import DealerHand
from analyzer.games.twenty_one.kit.parts import Bonus, Payout, RuleSheet
from analyzer.games.twenty_one.names import DEALER
from analyzer.rules.bet import Bet, Paytable
from analyzer.rules.roles import LineRole
from analyzer.rules.steps import Deal, Pay, reused
from analyzer.support.errors import GameError

WIN, LOSE, BUST = "win", "lose", "bust"
SURRENDERED, RESCUED = LineRole.SURRENDER.named("surrender"), LineRole.SURRENDER.named("rescue")
PAID_EVEN_MONEY = LineRole.EVEN_MONEY.named("even money")
FREE_WINS, FREE_LOSES = "free bet wins", LineRole.HOUSE_WINS.named("free bet loses")
INSURANCE_WINS = LineRole.SIDE_WAGER.named("insurance wins")
INSURANCE_LOSES = LineRole.SIDE_WAGER.named("insurance loses")
INSURANCE_PAYTABLE = {INSURANCE_WINS: 2, INSURANCE_LOSES: -1}


class Stakes(NamedTuple):
    """What is on one hand, in initial bets."""

    #: The player's own money, and what the house has put up for him.
    paid: int = 1
    free: int = 0
    insured: bool = False
    #: False for the hands that a split adds, where the dealer's natural takes only the initial bet.
    holds_initial_bet: bool = True


class Finished(NamedTuple):
    """A hand that has nothing left to decide. Every bust has the total 22.

    A natural, a bonus hand and a hand that was given up have no total, so that more hands share a state.
    """

    total: int = 0
    natural: bool = False
    #: The index of its bonus among the sheet's.
    bonus: int | None = None
    #: If it was surrendered or rescued: the line that it is settled on.
    given_up: str = ""
    #: It was given up in a way that holds against the dealer's natural too.
    early: bool = False


def returned_line(sheet: RuleSheet) -> str:
    """The name of the paytable's line for a stake that comes back."""
    return "returned" if sheet.dealer.wins_ties else "push"


class Settling:
    """Pays hands by one rule sheet."""

    def __init__(self, sheet: RuleSheet) -> None:
        self._sheet = sheet
        self._returned = returned_line(sheet)

    def paytable(self) -> Paytable:
        sheet, natural = self._sheet, self._sheet.natural
        lines: list[tuple[str, Payout]] = [(natural.name, natural.pays)]
        if natural.tie_line:
            lines.append((natural.tie_line, {"lose": -1, "push": 0, "win": natural.pays}[natural.tie]))
        if sheet.insurance:
            lines.append((PAID_EVEN_MONEY, 1))
        lines += [*((bonus.name, bonus.pays) for bonus in sheet.bonuses), (WIN, 1), (self._returned, 0)]
        if sheet.surrender:
            lines.append((SURRENDERED, Fraction(-1, 2)))
        if sheet.doubles.rescue:
            lines.append((RESCUED, Fraction(-1, 2)))
        lines += [(LOSE, -1), (BUST, -1)]
        if sheet.has_free_stakes:
            lines += [(FREE_WINS, 1), (FREE_LOSES, 0)]
        if sheet.insurance:
            lines += INSURANCE_PAYTABLE.items()
        paytable: dict[str, Payout] = {}
        for line, pays in lines:
            if paytable.setdefault(line, pays) != pays:
                raise GameError(f"Two parts of the rule sheet pay on the line {line!r}. Give each its own name.")
        return paytable

    @reused
    def settle(self, stakes: Stakes, hand: Finished, dealer: DealerHand) -> Pay:
        """What a finished hand, and any insurance on it, is paid against the dealer's final hand."""
        pay = self._settle_hand(stakes, hand, dealer)
        return pay + settle_insurance(dealer) if stakes.insured else pay

    def _settle_hand(self, stakes: Stakes, hand: Finished, dealer: DealerHand) -> Pay:
        """The first of these cases that fits decides the hand."""
        dealer_has_natural = dealer.natural and self._sheet.natural.counts_for == "both"
        if hand.total > 21:
            return self._lose(BUST, stakes, dealer_has_natural)
        if hand.bonus is not None and not _is_beaten(
            bonus := self._sheet.bonuses[hand.bonus], dealer_has_natural, dealer
        ):
            return _pay_bonus(bonus, stakes)
        if hand.natural:
            return self._settle_natural(stakes, dealer)
        if hand.given_up and (hand.early or not dealer_has_natural):
            return Pay(hand.given_up, stakes.paid) + Pay(FREE_LOSES, stakes.free, free=True)
        if dealer_has_natural or dealer.trick:
            return self._lose(LOSE, stakes, dealer_has_natural)
        if dealer.pushes or (hand.total == dealer.total and not self._sheet.dealer.wins_ties):
            return _on_every_stake(self._returned, stakes)
        if dealer.bust or hand.total > dealer.total:
            return Pay(WIN, stakes.paid) + Pay(FREE_WINS, stakes.free, free=True)
        return self._lose(LOSE, stakes, dealer_has_natural)

    def _settle_natural(self, stakes: Stakes, dealer: DealerHand) -> Pay:
        natural = self._sheet.natural
        if not (dealer.total == 21 if natural.counts_for == "pay-only" else dealer.natural):
            return _on_every_stake(natural.name, stakes)
        loses_on_the_tie_line = natural.tie_line and stakes.paid and stakes.holds_initial_bet
        if natural.tie == "lose" and not loses_on_the_tie_line:
            return self._lose(LOSE, stakes, dealer_has_natural=True)
        return _on_every_stake(natural.tie_line or (natural.name if natural.tie == "win" else self._returned), stakes)

    def _lose(self, line: str, stakes: Stakes, dealer_has_natural: bool) -> Pay:
        """The hand loses on this line. Under some rules a dealer's natural returns all but the initial bet."""
        lost = stakes.paid
        if dealer_has_natural and self._sheet.dealer.takes_first_bet_only:
            lost = 1 if stakes.holds_initial_bet else 0
        return Pay(line, lost) + Pay(self._returned, stakes.paid - lost) + Pay(FREE_LOSES, stakes.free, free=True)


def _on_every_stake(line: str, stakes: Stakes) -> Pay:
    return Pay(line, stakes.paid) + Pay(line, stakes.free, free=True)


def _is_beaten(bonus: Bonus, dealer_has_natural: bool, dealer: DealerHand) -> bool:
    return (dealer_has_natural and bonus.beaten_by != "nothing") or (dealer.trick and bonus.beaten_by == "trick")


def _pay_bonus(bonus: Bonus, stakes: Stakes) -> Pay:
    """The bonus on the whole stake, or else on the initial bet with 1:1 on the doubles."""
    if bonus.doubled != "first bet":
        return _on_every_stake(bonus.name, stakes)
    initial = Stakes(paid=1) if stakes.paid else Stakes(paid=0, free=1)
    rest = Pay(WIN, stakes.paid - initial.paid) + Pay(FREE_WINS, stakes.free - initial.free, free=True)
    return _on_every_stake(bonus.name, initial) + rest


def settle_insurance(dealer: DealerHand) -> Pay:
    return Pay(INSURANCE_WINS if dealer.natural else INSURANCE_LOSES, Fraction(1, 2))


def insurance_bet() -> Bet:
    """Insurance as a bet of its own, so that it can be solved apart from the hand."""
    meaning = "The dealer's second card gives him 21. It is offered against an ace"
    return Bet("insurance", "Insurance", Deal(DEALER, _insure), INSURANCE_PAYTABLE, meaning=meaning, given=(Card(ACE),))


def _insure(card: Card) -> Pay:
    return Pay(INSURANCE_WINS if Hand.of(Card(ACE), card).natural else INSURANCE_LOSES)
