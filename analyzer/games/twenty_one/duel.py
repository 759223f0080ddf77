"""21 Duel Blackjack (Playtech).

The player and the dealer each make a hand from one of their own two cards and one of two community cards, and may then
add their other card. `Duel` has the round step by step, and its `describe` the same rules in words.

`Deal(seat, then, ...)` reads: deal a card to that seat, and go on with the function `then`, which is given the card as
its last argument. `Turn` does the same with a card that was dealt face down. `Pay(line, 2)` settles the ante and the
raise together.
"""

import re
from collections.abc import Mapping, Sequence

from analyzer.cards.card import Card
from analyzer.cards.kinds import Kinds
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.kit.dealer import DealerHand
from analyzer.games.twenty_one.names import DEALER, HIT, PLAYER, STAND, phrase_for, total_label, value_label
from analyzer.rules.bet import Bet, Paytable
from analyzer.rules.conventions import Conventions, FinalName, ShownSymbol
from analyzer.rules.game import Game
from analyzer.rules.options import Amount, Count, Flag, odds, settles
from analyzer.rules.roles import ActionRole, LineRole, SeatRole
from analyzer.rules.steps import Choose, Deal, DealDown, Hands, Pay, Showdown, Situation, Step, Turn

#: The dealer takes the community card that makes the earliest of these hands.
HOUSE_WAY = [
    "21", "20", "19", "11", "10", "9", "18", "17",
    "soft 16", "soft 15", "soft 14", "soft 13", "soft 12",
    "8", "7", "6", "5", "12", "13", "14", "15", "16", "4",
]  # fmt: skip
MOST_HANDS = 3
COMMUNITY = SeatRole.COMMUNITY.named("community")
FOLD, LEFT, RIGHT = ActionRole.FOLD.named("fold"), "left", "right"
FOLDED = LineRole.FOLD.named("fold")
#: The net win on each line, for a stake of 1.
ANTE = {"win": 1, "ante wins alone": 1, "raise returned": 0, "push": 0, "lose": -1, "bust": -1, FOLDED: -1}


def house_way_place(hand: Hand) -> int:
    """How early a hand comes in the house way. From 17 up, a soft hand goes by its total alone."""
    return HOUSE_WAY.index(str(hand) if hand.soft and hand.total < 17 else str(hand.total))


def dealer_takes(low: Card, high: Card, first: Card) -> Turn | DealerHand:
    """The dealer joins a community card to his first card. With 16 or less, he turns his second."""
    hand = min(Hand.of(first, low), Hand.of(first, high), key=house_way_place)
    return Turn(DEALER, dealer_adds, hand) if hand.total <= 16 else DealerHand(hand.total)


def dealer_adds(hand: Hand, second: Card) -> DealerHand:
    """The dealer adds his second card, and stops. Every bust counts as 22."""
    return DealerHand(min(hand.add(second).total, 22))


def two_up(tens_pair: bool, ranks: tuple[int, ...], card: Card) -> Step:
    """2 Up: how many of the two community cards and the player's up card are of one rank."""
    ranks = (*ranks, card.value if tens_pair else card.rank)
    if len(ranks) < 3:
        return Deal(COMMUNITY if len(ranks) < 2 else PLAYER, two_up, tens_pair, ranks)
    return Pay({1: "three of a kind", 2: "pair", 3: "no pair"}[len(set(ranks))])


class DuelConventions(Conventions["Duel"]):
    """How Duel is charted and explained. None of this changes a figure."""

    chart_axes = ("the community cards", "your up card")

    def drawing_rule(self, seat: str, cards: Mapping[str, Sequence[Card]]) -> str:
        rules = {
            PLAYER: "A hit adds the down card, and no other.",
            DEALER: "The dealer takes a community card by the house way, and adds his other card on 16 or less.",
        }
        return rules.get(seat, "There are two community cards.")

    def holding(self, seat: str, cards: Mapping[str, Sequence[Card]], actions: Sequence[str]) -> str:
        if seat == COMMUNITY or not {LEFT, RIGHT} & set(actions):
            return ""
        first, *rest = cards[seat]
        left, right = cards[COMMUNITY]
        if seat == DEALER:
            taken = min(left, right, key=lambda card: house_way_place(Hand.of(first, card)))
        else:
            taken = right if RIGHT in actions else left
        return total_label(Hand.of(first, taken, *rest))

    def symbol(self, plan: Sequence[str]) -> str:
        """A plan as a chart writes it: F for a fold, or the card to take and then H or S, like 6H."""
        return "".join(move[-1] if move.startswith("take") else move[0].upper() for move in plan)

    def shown_symbol(self, symbol: str) -> ShownSymbol:
        """On a page the move is spelt out under the card, since 7H would be taken for the seven of hearts."""
        if not (match := re.fullmatch(r"(\w)([HS])", symbol)):
            return super().shown_symbol(symbol)
        card = match[1].replace("T", "10")
        return ShownSymbol(card + match[2], (card, HIT if match[2] == "H" else STAND))

    def moves_in_words(self, moves: Sequence[str]) -> str:
        return " and ".join(moves).replace("take ", "take the ")

    def play_in_words(self, moves: Sequence[str]) -> str:
        """To take a card is to raise."""
        return re.sub("^take", "raise, take", self.moves_in_words(moves))

    def rule_in_words(self, name: str, value: object) -> str | None:
        return phrase_for(name, value)

    def final_name(self, hand: DealerHand) -> FinalName:
        if hand.total < self.game.qualifies_at:
            return FinalName("does not qualify", (0,))
        return FinalName(str(hand), (hand.total,))

    def house_holding(self, cards: Mapping[str, Sequence[Card]]) -> str:
        return self.holding(DEALER, cards, [LEFT]) if DEALER in cards else ""

    def read_symbol(self, symbol: str) -> Sequence[str] | None:
        match = re.fullmatch(r"(?:take)?\W*(10|[2-9ta])\W*(h|s|hit|stand)", symbol)
        if not match:
            return None
        take = f"take {match[1].replace('10', 'T').upper()}"
        # A two-card 21 stands whatever the chart says.
        return (take, HIT, STAND) if match[2].startswith("h") else (take, STAND)

    def legend(self) -> Mapping[str, str]:
        return {
            "F": "fold",
            "6S": "raise, take the card named (here the 6) and stand",
            "6H": "raise, take the card named and hit",
        }


class Duel(Game):
    name = "duel"
    title = "21 Duel Blackjack"
    open_decks = (1, 2, 4, 6, 8)
    conventions = DuelConventions

    qualifies_at = Count(13, range(22), "The total that the dealer needs for the raise to play")
    bust_pays_raise = Flag(True, "A dealer's bust pays the raise as well as the ante", open_point=True)
    tens_pair = Flag(False, "In 2 Up, unlike ten-valued cards count as one rank", open_point=True)
    pair_pays = Amount(3, "What 2 Up pays on a pair")
    three_of_a_kind_pays = Amount(20, "What 2 Up pays on three of a kind")

    def bets(self) -> Sequence[Bet]:
        # The shared cards come first, so that several hands can follow. The order changes no chance.
        start = DealDown(DEALER, DealDown(DEALER, Deal(COMMUNITY, self.deal_right)))
        side: Paytable = {"three of a kind": self.three_of_a_kind_pays, "pair": self.pair_pays, "no pair": -1}
        kinds = Kinds.VALUES if self.tens_pair else Kinds.RANKS
        side_start = Deal(COMMUNITY, two_up, self.tens_pair, ())
        return [Bet("main", "Ante", start, ANTE), Bet("2up", "2 Up", side_start, side, kinds)]

    def deal_right(self, left: Card) -> Step:
        """Deal the second community card. Only a card's value matters to the ante."""
        return Deal(COMMUNITY, self.deal_hands, Card(left.value))

    def deal_hands(self, left: Card, right: Card) -> Step:
        """Each of the player's hands gets a down card and an up card."""
        return Hands(DealDown(PLAYER, Deal(PLAYER, self.fold_or_take, left, Card(right.value))), MOST_HANDS)

    def fold_or_take(self, left: Card, right: Card, up: Card) -> Step:
        """The player folds, or raises and joins the left or the right community card to his up card."""
        low, high = sorted((left, right))
        cell = Situation("Community", f"{low} {high}", value_label(up.value), up_card=up.value)
        house = Turn(DEALER, dealer_takes, low, high)
        actions = {
            FOLD: Pay(FOLDED),
            LEFT: self.stand_or_hit(cell, house, Hand.of(up, left)),
            RIGHT: self.stand_or_hit(cell, house, Hand.of(up, right)),
        }
        return Choose(cell, actions, moves={LEFT: f"take {left}", RIGHT: f"take {right}"})

    def stand_or_hit(self, cell: Situation, house: Turn, hand: Hand) -> Step:
        """The player stands, or below 21 may hit, which adds his down card."""
        actions = {STAND: self.showdown(house, hand)}
        if hand.total < 21:
            actions[HIT] = Turn(PLAYER, self.add_down_card, house, hand)
        return Choose(cell, actions)

    def add_down_card(self, house: Turn, hand: Hand, card: Card) -> Step:
        return self.showdown(house, hand.add(card))

    def showdown(self, house: Turn, hand: Hand) -> Step:
        """A bust loses the ante and the raise. Against any other hand the dealer plays."""
        return Pay("bust", 2) if hand.bust else Showdown(house, self.settle, hand.total)

    def settle(self, player: int, dealer: DealerHand) -> Pay:
        """If the dealer does not qualify, only the ante is paid. Otherwise the higher total wins both bets."""
        if dealer.bust and self.bust_pays_raise:
            return Pay("win", 2)
        if dealer.bust or dealer.total < self.qualifies_at:
            return Pay("ante wins alone") + Pay("raise returned")
        if player == dealer.total:
            return Pay("push", 2)
        return Pay("win" if player > dealer.total else "lose", 2)

    def describe(self) -> Sequence[str]:
        on = {line: settles(self.rules.get(f"main.{line}", usual)) for line, usual in ANTE.items()}
        ante_alone = f"the ante {on['ante wins alone']} and the raise {on['raise returned']}"
        bust = f"each bet {on['win']}" if self.bust_pays_raise else ante_alone
        tens = "All ten-valued cards are of one rank." if self.tens_pair else "10, J, Q and K are different ranks."
        return [
            "You ante and get an up card and an unseen down card. The dealer gets two down cards, and two "
            "community cards, left and right, are dealt face up.",
            f"Fold, and the ante {on[FOLDED]}; or raise by the same amount and join one community card to your up "
            "card.",
            f"Then stand, or hit by adding your down card. You stand on 21. Over 21, each bet {on['bust']}.",
            "The dealer turns one card and joins either community card to it, preferring hands in this order: "
            f"{', '.join(HOUSE_WAY)}. With 16 or less, soft or hard, he adds his other card.",
            f"If the dealer busts, {bust}. If he ends below {self.qualifies_at}, {ante_alone}. Otherwise each bet "
            f"{on['win']} if your total is higher, {on['push']} if it is equal, and {on['lose']} if it is lower.",
            f"2 Up is a side bet on the ranks of your up card and the community cards, paid after a fold too: "
            f"{odds(self.pair_pays)} for a pair, {odds(self.three_of_a_kind_pays)} for three of a kind. Otherwise it "
            f"{settles(self.rules.get('2up.no pair', -1))}. {tens}",
            f"Up to {MOST_HANDS} hands may share the community cards and the dealer, each with its own stake.",
        ]
