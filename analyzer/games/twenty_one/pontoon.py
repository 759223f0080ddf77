"""Czech casino Pontoon, which is neither the British nor the Australian game of that name."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from analyzer.cards.card import ACE, Card
from analyzer.games.twenty_one.conventions import TwentyOneConventions
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.names import AGAINST_AN_ACE, DEALER, DOUBLE, HIT, PAIRS, PLAYER, SPLIT, STAND
from analyzer.games.twenty_one.parts import (
    INSURANCE_PAYTABLE,
    Dealer,
    deal_opening,
    dealer_draws,
    insurance_bet,
    may_be_natural,
    offer_insurance,
    pair_situation,
    total_situation,
    with_insurance,
)
from analyzer.rules.bet import Bet, Paytable
from analyzer.rules.conventions import HOUSE_SIDE, PLAYER_SIDE
from analyzer.rules.game import Game
from analyzer.rules.options import Amount, Count, Flag, OneOf, odds
from analyzer.rules.roles import ActionRole, LineRole
from analyzer.rules.steps import Choose, Deal, Pay, Showdown, Situation, Split, Step, reused

TRICK = 5
DOUBLED = ("", ", doubled once", ", doubled twice")
EVEN_MONEY = ActionRole.EVEN_MONEY.named("even-money")
PAID_EVEN_MONEY = LineRole.EVEN_MONEY.named("even money")


class Box(NamedTuple):
    """What a hand is playing against, and for."""

    up: Card
    stake: int = 1
    insured: bool = False
    #: False for the hands that a split adds, where that matters.
    holds_first_bet: bool = True


class PontoonConventions(TwentyOneConventions["Pontoon"]):
    block_order = (
        PAIRS,
        *(f"{cards} cards{doubled}" for doubled in DOUBLED for cards in range(2, TRICK)),
        AGAINST_AN_ACE,
    )
    side_that_wins_a_tie = HOUSE_SIDE

    def sides_that_win_early(self) -> Collection[int]:
        return [PLAYER_SIDE]


class Pontoon(Game):
    name = "pontoon"
    title = "Czech Pontoon"
    conventions = PontoonConventions

    pontoon_pays = Amount(2, "What a Pontoon pays")
    pontoon_tie = OneOf("lose", ["lose", "push", "win"], "A Pontoon against the dealer's", open_point=True)
    draw_on_soft_21 = Flag(False, "A soft 21 that is no Pontoon may hit or double", open_point=True)
    max_doubles = Count(2, range(3), "How many times a hand may double")
    stand_after_double = Flag(False, "A double need not take a card", open_point=True)
    trick_pays = Amount("3/2", "What a five card trick pays")
    trick_on_doubles = Flag(True, "A trick's odds apply to the doubles too", open_point=True)
    dealer_hits_soft_17 = Flag(False, "The dealer hits a soft 17", open_point=True)
    original_bet_only = Flag(False, "The dealer's Pontoon takes only the first bet", open_point=True)
    insurance = Flag(True, "Insurance is offered against an ace")
    even_money = Flag(True, "A Pontoon against an ace may take 1:1 at once")
    max_hands = Count(1, range(1, 5), "The most hands that splitting may make")

    def bets(self) -> Sequence[Bet]:
        ties: Paytable = {"lose": -1, "push": 0, "win": self.pontoon_pays}
        paytable: Paytable = {
            "Pontoon": self.pontoon_pays,
            "Pontoon against Pontoon": ties[self.pontoon_tie],
            PAID_EVEN_MONEY: 1,
            "five card trick": self.trick_pays,
            "win": 1,
            "returned": 0,
            "lose": -1,
            "bust": -1,
            **INSURANCE_PAYTABLE,
        }
        return [Bet("main", "Main bet", deal_opening(self.offer), paytable)]

    def side_bets(self) -> Sequence[Bet]:
        return [insurance_bet()] if self.insurance else []

    @reused
    def offer(self, up: Card, hand: Hand, pair: Card | None) -> Step:
        play = self.open(Box(up), hand, pair)
        if up.rank != ACE:
            return play
        if hand.natural and self.even_money:
            cell = Situation(AGAINST_AN_ACE, "Even money", "A", up_card=ACE)
            play = Choose(cell, {EVEN_MONEY: Pay(PAID_EVEN_MONEY), STAND: play}, moves={STAND: "decline"})
        if not self.insurance:
            return play
        row = "Insurance of a Pontoon" if hand.natural else "Insurance"
        return offer_insurance(self.dealer(Box(up)), self.open(Box(up, insured=True), hand, pair), play, row)

    @reused
    def open(self, box: Box, hand: Hand, pair: Card | None) -> Step:
        if hand.natural:
            return Showdown(self.dealer(box), self.settle_pontoon, box)
        unsplit = self.decide(box, hand)
        if pair is None or self.max_hands == 1:
            return unsplit
        other = Box(box.up, holds_first_bet=not (self.original_bet_only and may_be_natural(box.up)))
        first, others = (Deal(PLAYER, self.second_split_card, each, pair) for each in (box, other))
        split = Split(pair, first, others, 2 if pair.rank == ACE else self.max_hands)
        return Choose(pair_situation(pair, box.up), {**dict(unsplit.actions), SPLIT: split}, like=unsplit)

    def second_split_card(self, box: Box, pair: Card, card: Card) -> Step:
        hand = Hand.of(pair, card)
        return self.stand(box, hand) if pair.rank == ACE or hand.total == 21 else self.decide(box, hand)

    def draw(self, box: Box, hand: Hand, card: Card) -> Step:
        hand = hand.add(card)
        if hand.bust or hand.size == TRICK:
            return Showdown(self.dealer(box), self.settle_bust if hand.bust else self.settle_trick, box)
        if hand.total == 21 and not (hand.soft and self.draw_on_soft_21):
            return self.stand(box, hand)
        return self.decide(box, hand)

    @reused
    def decide(self, box: Box, hand: Hand) -> Choose:
        actions = {STAND: self.stand(box, hand), HIT: Deal(PLAYER, self.draw, box, hand)}
        doubles = box.stake - 1
        if doubles < self.max_doubles and hand.size == 2 + doubles:
            doubled = box._replace(stake=box.stake + 1)
            card = Deal(PLAYER, self.draw, doubled, hand)
            actions[DOUBLE] = self.decide(doubled, hand) if self.stand_after_double else card
        cell = total_situation(f"{hand.size} cards{DOUBLED[doubles]}", str(hand), hand, box.up)
        unsplit = None if box.holds_first_bet else self.decide(box._replace(holds_first_bet=True), hand)
        return Choose(cell, actions, like=unsplit)

    @reused
    def stand(self, box: Box, hand: Hand) -> Step:
        return Showdown(self.dealer(box), self.settle, box, hand.total)

    @reused
    def dealer(self, box: Box) -> Deal:
        return Deal(DEALER, dealer_draws, self.dealer_hits_soft_17, Hand.of(box.up))

    def settle(self, box: Box, total: int, dealer: Dealer) -> Pay:
        if dealer.bust or total > dealer.total:
            return with_insurance(Pay("win", box.stake), box.insured, dealer.natural)
        return self.lose("lose", box, dealer)

    def settle_bust(self, box: Box, dealer: Dealer) -> Pay:
        return self.lose("bust", box, dealer)

    def lose(self, line: str, box: Box, dealer: Dealer) -> Pay:
        lost = box.stake
        if dealer.natural and self.original_bet_only:
            lost = 1 if box.holds_first_bet else 0
        return with_insurance(Pay(line, lost) + Pay("returned", box.stake - lost), box.insured, dealer.natural)

    def settle_trick(self, box: Box, dealer: Dealer) -> Pay:
        at_odds = box.stake if self.trick_on_doubles else 1
        pay = Pay("five card trick", at_odds) + Pay("win", box.stake - at_odds)
        return with_insurance(pay, box.insured, dealer.natural)

    def settle_pontoon(self, box: Box, dealer: Dealer) -> Pay:
        pay = Pay("Pontoon against Pontoon" if dealer.natural else "Pontoon")
        return with_insurance(pay, box.insured, dealer.natural)

    def describe(self) -> Sequence[str]:
        tie = {"lose": "loses", "push": "pushes", "win": "is paid in full"}[self.pontoon_tie]
        card = "may take a card or not" if self.stand_after_double else "takes a card"
        doubling = [
            "There is no doubling.",
            f"On two cards you may double, by the first bet. A double {card}, and you may then play on.",
            "On two cards you may double, by the first bet, and after that once more on three cards. "
            f"A double {card}, and you may then play on.",
        ][self.max_doubles]
        trick = "the whole stake" if self.trick_on_doubles else "the first bet and 1:1 on the doubles"
        taken = "only the first bet, even from a bust" if self.original_bet_only else "the whole stake"
        optional = [
            (self.insurance, "Against an ace you may insure for half the first bet. It pays 2:1 on a Pontoon."),
            (self.even_money, "A Pontoon against an ace may take even money instead of waiting."),
            (
                self.max_hands > 1,
                f"Two cards of equal value may be split, up to {self.max_hands} hands, each of which may double "
                "and make a trick. Aces split once and get one card each. A split ace and ten is a plain 21.",
            ),
        ]
        return [
            "You get two cards and the dealer one, face up. He draws only when you have finished.",
            f"A Pontoon, an ace and a ten-valued card, pays {odds(self.pontoon_pays)} and beats any other 21. "
            f"Against the dealer's Pontoon it {tie}.",
            f"Hit or stand on any total below 21{', and on a soft 21' if self.draw_on_soft_21 else ''}. "
            "Over 21 loses the stake.",
            doubling,
            f"Five cards of 21 or less are a trick, paid at once: {odds(self.trick_pays)} on {trick}.",
            f"The dealer draws to 17 and {'hits' if self.dealer_hits_soft_17 else 'stands on'} a soft 17. You win "
            f"1:1 if he busts or has less than you. Ties lose. His Pontoon takes {taken}.",
            *(text for offered, text in optional if offered),
        ]
