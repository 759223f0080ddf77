"""Blackjack."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.card import ACE, TEN, Card
from analyzer.games.twenty_one import blackjack_side_bets
from analyzer.games.twenty_one.conventions import TwentyOneConventions
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.names import (
    AGAINST_AN_ACE,
    DEALER,
    DOUBLE,
    HARD,
    HIT,
    PAIRS,
    PLAYER,
    SOFT,
    SPLIT,
    STAND,
    SURRENDER,
)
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
from analyzer.rules.roles import LineRole
from analyzer.rules.steps import Choose, Deal, DealDown, Offer, Pay, Peek, Showdown, Split, Step, Turn, reused

SURRENDERED = LineRole.SURRENDER.named("surrender")
HARD_TOTALS_TO_DOUBLE = {"9-11": (9, 10, 11), "10-11": (10, 11), "none": ()}


class Box(NamedTuple):
    """What a hand is playing against, and for."""

    up: Card
    insured: bool = False
    #: The number of cards that wins outright, or 0. It is 0 after a split.
    charlie: int = 0


class BlackjackConventions(TwentyOneConventions["Blackjack"]):
    restricted_moves = (DOUBLE, SURRENDER)
    block_order = (HARD, SOFT, PAIRS, AGAINST_AN_ACE)

    def read_symbol(self, symbol: str) -> Sequence[str] | None:
        # Charts use these for a pair that is worth splitting only where a split hand may double.
        otherwise = {"ph": (HIT,), "pd": (DOUBLE, HIT), "ps": (STAND,), "yn": ()}.get(symbol.replace("/", ""))
        if otherwise is None:
            return None
        return (SPLIT,) if self.game.double_after_split else otherwise

    def sides_that_win_early(self) -> Collection[int]:
        ways = {PLAYER_SIDE: self.game.charlie > 0, HOUSE_SIDE: self.game.surrender != "none"}
        return [side for side, can in ways.items() if can]


class Blackjack(Game):
    name = "blackjack"
    title = "Blackjack"
    conventions = BlackjackConventions

    dealer_hits_soft_17 = Flag(False, "The dealer hits a soft 17")
    blackjack_pays = Amount("3/2", "What a blackjack pays")
    double_on = OneOf("any", ["any", *HARD_TOTALS_TO_DOUBLE], "The two-card hands that may double")
    double_after_split = Flag(True, "A split hand may double")
    max_hands = Count(4, range(1, 5), "The most hands that splitting may make")
    resplit_aces = Flag(False, "Aces may be split more than once")
    hit_split_aces = Flag(False, "Split aces may draw and double")
    surrender = OneOf("none", ["none", "late", "early"], "Giving up half the bet; early beats a blackjack")
    peek = Flag(True, "The dealer checks for blackjack first; needs naturals=both")
    charlie = Count(0, [0, 5, 6, 7], "The number of cards that wins outright; 0 for none")
    insurance = Flag(True, "Insurance is offered against an ace")
    naturals = OneOf("both", ["both", "player", "none"], "Whose two-card 21 beats any other 21")

    def bets(self) -> Sequence[Bet]:
        paytable: Paytable = {
            "blackjack": self.blackjack_pays,
            "Charlie": 1,
            "win": 1,
            "push": 0,
            SURRENDERED: Fraction(-1, 2),
            "lose": -1,
            "bust": -1,
            **INSURANCE_PAYTABLE,
        }
        return [Bet("main", "Main bet", deal_opening(self.deal_hole_card), paytable)]

    def side_bets(self) -> Sequence[Bet]:
        always = blackjack_side_bets.bets(self.dealer_hits_soft_17)
        return [*always, insurance_bet()] if self.insurance else always

    @reused
    def deal_hole_card(self, up: Card, hand: Hand, pair: Card | None) -> Step:
        box = Box(up, charlie=self.charlie)
        play = self.check_hole_card(box, hand, pair)
        if up.rank == ACE and self.insurance:
            insured = self.check_hole_card(box._replace(insured=True), hand, pair)
            play = offer_insurance(self.dealer(box), insured, play)
        return DealDown(DEALER, play) if self.peek else play

    def check_hole_card(self, box: Box, hand: Hand, pair: Card | None) -> Step:
        play = self.open(box, hand, pair)
        if not self.peeks_under(box.up):
            return play
        found = with_insurance(Pay("push" if hand.natural else "lose"), box.insured, dealer_natural=True)
        peek = Peek("blackjack", DEALER, (Card(TEN if box.up.rank == ACE else ACE),), found, play)
        if self.surrender != "early":
            return peek
        return Offer(SURRENDER, play.situation, self.give_up(box), peek)

    def peeks_under(self, up: Card) -> bool:
        return self.peek and self.naturals == "both" and may_be_natural(up)

    @reused
    def open(self, box: Box, hand: Hand, pair: Card | None) -> Choose:
        natural = hand.natural and self.naturals != "none"
        offered_already = self.surrender == "early" and self.peeks_under(box.up)
        unsplit = self.decide(
            box,
            hand,
            Showdown(self.dealer(box), self.settle_blackjack, box) if natural else self.stand(box, hand),
            may_double=True,
            may_surrender=self.surrender != "none" and not offered_already,
        )
        if pair is None or self.max_hands == 1:
            return unsplit
        boxes = Box(box.up, box.insured), Box(box.up)
        first, other = (Deal(PLAYER, self.second_split_card, each, pair) for each in boxes)
        split = Split(pair, first, other, 2 if pair.rank == ACE and not self.resplit_aces else self.max_hands)
        return Choose(pair_situation(pair, box.up), {**dict(unsplit.actions), SPLIT: split}, like=unsplit)

    def second_split_card(self, box: Box, pair: Card, card: Card) -> Step:
        hand = Hand.of(pair, card)
        if pair.rank == ACE and not self.hit_split_aces:
            return self.stand(box, hand)
        unsplit = self.open(box, hand, None) if hand.natural else None
        return self.decide(box, hand, self.stand(box, hand), may_double=self.double_after_split, like=unsplit)

    @reused
    def decide(
        self, box: Box, hand: Hand, stand: Step, *,
        may_double: bool = False, may_surrender: bool = False, like: Choose | None = None,
    ) -> Choose:  # fmt: skip
        actions = {STAND: stand}
        if may_surrender:
            actions[SURRENDER] = self.give_up(box)
        actions[HIT] = Deal(PLAYER, self.hit, box, hand)
        if may_double and (
            self.double_on == "any" or (not hand.soft and hand.total in HARD_TOTALS_TO_DOUBLE[self.double_on])
        ):
            actions[DOUBLE] = Deal(PLAYER, self.double, box, hand)
        cell = total_situation(SOFT if hand.soft else HARD, str(hand.total), hand, box.up)
        return Choose(cell, actions, like=like)

    def hit(self, box: Box, hand: Hand, card: Card) -> Step:
        hand = hand.add(card).counting_up_to(box.charlie or 3)
        if hand.bust:
            return self.stand(box, hand)
        if hand.size == box.charlie:
            return Showdown(self.dealer(box), self.settle_unless_beaten, box, "Charlie")
        return self.decide(box, hand, self.stand(box, hand))

    def double(self, box: Box, hand: Hand, card: Card) -> Step:
        return self.stand(box, hand.add(card), stake=2)

    @reused
    def stand(self, box: Box, hand: Hand, stake: int = 1) -> Step:
        return Showdown(self.dealer(box), self.settle, box, min(hand.total, 22), stake)

    def give_up(self, box: Box) -> Step:
        return Showdown(self.dealer(box), self.settle_unless_beaten, box, SURRENDERED)

    @reused
    def dealer(self, box: Box) -> Step:
        second_card = Turn if self.peek else Deal
        return second_card(DEALER, dealer_draws, self.dealer_hits_soft_17, Hand.of(box.up))

    def settle(self, box: Box, total: int, stake: int, dealer: Dealer) -> Pay:
        if total > 21:
            line = "bust"
        elif dealer.natural and self.naturals == "both":
            line = "lose"
        elif dealer.bust or total > dealer.total:
            line = "win"
        else:
            line = "push" if total == dealer.total else "lose"
        return with_insurance(Pay(line, stake), box.insured, dealer.natural)

    def settle_blackjack(self, box: Box, dealer: Dealer) -> Pay:
        return with_insurance(Pay("push" if dealer.natural else "blackjack"), box.insured, dealer.natural)

    def settle_unless_beaten(self, box: Box, line: str, dealer: Dealer) -> Pay:
        """A Charlie, or a late surrender, is no defence against a blackjack."""
        beaten = dealer.natural and self.naturals == "both" and (line, self.surrender) != (SURRENDERED, "early")
        return with_insurance(Pay("lose" if beaten else line), box.insured, dealer.natural)

    def describe(self) -> Sequence[str]:
        naturals = {
            "both": f"A blackjack, 21 on the first two cards, beats any other 21 for either side. Yours pays "
            f"{odds(self.blackjack_pays)} if you stand on it, and pushes against the dealer's.",
            "player": f"Your 21 on the first two cards pays {odds(self.blackjack_pays)} if you stand on it, and "
            "pushes against the dealer's. His is otherwise a plain 21.",
            "none": "A two-card 21 is a plain 21 for both sides.",
        }
        peek = {
            True: "Under an ace or a ten he checks for blackjack first, and it takes only the first bet.",
            False: "He takes his second card after you have played, and his blackjack takes doubles and splits too.",
        }
        opening = "You get two cards, and the dealer shows one."
        doubles = "any two cards" if self.double_on == "any" else f"a two-card hard {self.double_on}"
        aces = "may be split again" if self.resplit_aces else "split once"
        aces += ", and play on" if self.hit_split_aces else ", and get one card each"
        surrender = "even against a blackjack" if self.surrender == "early" else "unless the dealer has blackjack"
        optional = [
            (self.double_on != "none", f"You may double {doubles}, for one more card."),
            (
                self.max_hands > 1,
                f"Two cards of equal value may be split, up to {self.max_hands} hands, which "
                f"{'may' if self.double_after_split else 'may not'} double. Aces {aces}. "
                "A split ace and ten is a plain 21.",
            ),
            (self.surrender != "none", f"You may surrender your first two cards for half the bet, {surrender}."),
            (
                self.charlie,
                f"{self.charlie} cards of 21 or less win 1:1, but not after a split or against a blackjack.",
            ),
            (self.insurance, "Against an ace you may insure for half the bet. It pays 2:1 on a two-card 21."),
        ]
        return [
            f"{opening} {peek[self.peek]}" if self.naturals == "both" else opening,
            naturals[self.naturals],
            "Hit or stand on any total up to 21. Over 21 loses.",
            *(text for offered, text in optional if offered),
            f"The dealer draws to 17 and {'hits' if self.dealer_hits_soft_17 else 'stands on'} a soft 17. "
            "You win 1:1 if he busts or has less than you. Ties push.",
        ]
