"""A round by a rule sheet, as steps, and the chart's cell for each of its choices.

Equal steps are one state to the engine, so each step holds only what can still matter to the round.
"""

from functools import partial
from typing import NamedTuple

from analyzer.cards.card import ACE, TEN, Card
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.kit.dealer import DealerHand, DealersPlay
from analyzer.games.twenty_one.kit.parts import Bonus, RuleSheet, allows
from analyzer.games.twenty_one.kit.settling import (
    PAID_EVEN_MONEY,
    RESCUED,
    SURRENDERED,
    Finished,
    Settling,
    Stakes,
    settle_insurance,
)
from analyzer.games.twenty_one.names import (
    AFTER_A_DOUBLE,
    AGAINST_A_NATURAL,
    AGAINST_AN_ACE,
    DEALER,
    DOUBLE,
    DOUBLED,
    EVEN_MONEY,
    FREE_HAND,
    HARD,
    HIT,
    INSURANCE,
    PAIRS,
    PLAYER,
    RESCUE,
    RESCUE_BLOCK,
    SOFT,
    SPLIT,
    STAND,
    SURRENDER,
    value_label,
)
from analyzer.rules.steps import Choose, Deal, DealDown, Offer, Pay, Peek, Showdown, Situation, Split, Step, reused

TENS = tuple(Card(rank) for rank in range(TEN, 14))
#: By what the dealer shows: the cards that would give him a natural.
_MAKE_A_NATURAL: dict[Hand, tuple[Card, ...] | tuple[tuple[Card, Card], ...]] = {
    Hand(): tuple((Card(ACE), ten) for ten in TENS),
    Hand.of(Card(ACE)): TENS,
    Hand.of(Card(TEN)): (Card(ACE),),
}
_NATURAL = DealerHand(21, natural=True)
Pair = tuple[Card, Card]


class Box(NamedTuple):
    """What a hand is playing against, and for: the dealer's face-up cards, its stakes, and its doubles so far."""

    showing: Hand
    stakes: Stakes = Stakes()
    doubles: int = 0
    #: It is a split hand, and splitting loses some bonus. Under other rules this stays false, so that a split hand
    #: shares the states of an unsplit one.
    lacks_bonuses: bool = False
    #: It is a split hand that may not double, under rules by which an unsplit hand of three cards may.
    lacks_double: bool = False
    #: The same, for surrender.
    lacks_surrender: bool = False


class Held(NamedTuple):
    """The player's hand."""

    hand: Hand
    #: Its cards, for as long as they can make a bonus.
    cards: tuple[Card, ...] = ()


class Play:
    """The rules of a round. Each method that returns a step says what happens next; `deal` gives the first."""

    def __init__(self, sheet: RuleSheet) -> None:
        self.sheet, self.settling, self.dealer = sheet, Settling(sheet), DealersPlay.of(sheet.dealer)

    # The deal.

    def deal(self) -> Step:
        """Deal to the player, the dealer, the player and the dealer.

        The dealer's cards may be face down, or come later.
        """
        return Deal(PLAYER, self.deal_to_dealer)

    def deal_to_dealer(self, first: Card) -> Step:
        if self.sheet.dealer.shows:
            return Deal(DEALER, self.deal_second, first)
        return self.with_hole_card(Deal(PLAYER, self.deal_last, first, Hand()))

    def deal_second(self, first: Card, up: Card) -> Step:
        return Deal(PLAYER, self.deal_last, first, Hand.of(up))

    def deal_last(self, first: Card, showing: Hand, second: Card) -> Step:
        return self.dealt(showing, *self.two_cards(first, second))

    @reused
    def two_cards(self, first: Card, second: Card) -> tuple[Held, Pair | None]:
        return self.holding(first, second, lacks_bonuses=False), self.pair_of(first, second)

    @reused
    def dealt(self, showing: Hand, held: Held, pair: Pair | None) -> Step:
        """The player has his two cards, and the dealer gets his second."""
        if self.sheet.dealer.shows == 2:
            return Deal(DEALER, self.expose, showing, held, pair)
        return self.with_hole_card(self.offer(showing, showing, held, pair))

    def expose(self, up: Hand, held: Held, pair: Pair | None, card: Card) -> Step:
        """The player sees the dealer's second card too."""
        return self.offer(up, up.add(card), held, pair)

    def with_hole_card(self, then: Step) -> Step:
        return DealDown(DEALER, then) if self.sheet.dealer.peeks else then

    def pair_of(self, first: Card, second: Card) -> Pair | None:
        """The two cards if they may be split, and otherwise None. Only their value is kept, unless a bonus names it."""
        if first.value != second.value or self.sheet.splits.hands == 1:
            return None
        values = {card.value for bonus in self.sheet.live_bonuses for hand in bonus.hands for card in hand}
        return (first, second) if first.value in values else (Card(first.value), Card(first.value))

    @reused
    def offer(self, up: Hand, showing: Hand, held: Held, pair: Pair | None) -> Step:
        """If the up card is an ace, offer insurance and then even money. Then go on to the peek."""
        sheet, box = self.sheet, Box(showing)
        play = self.peek(up, box, held, pair)
        if up != Hand.of(Card(ACE)):
            return play
        is_natural = self.is_natural(held.hand)
        if is_natural and sheet.offers_even_money:
            cell, paid = cell_of_offer(AGAINST_AN_ACE, "Even money", showing), Pay(PAID_EVEN_MONEY)
            if isinstance(play, Showdown | Pay):  # There is nothing else to decide.
                play = Choose(cell, {EVEN_MONEY: paid, STAND: play}, moves={STAND: "decline"})
            else:
                play = Offer(EVEN_MONEY, cell, paid, play)
        if not sheet.insures:
            return play
        row = f"Insurance of a {sheet.natural.name}" if is_natural and not sheet.natural.may_draw else "Insurance"
        insured = self.peek(up, Box(showing, Stakes(insured=True)), held, pair)
        wager = Showdown(self.dealer.play(showing), settle_insurance)
        return Offer(INSURANCE, cell_of_offer(AGAINST_AN_ACE, row, showing), insured, play, wager)

    def peek(self, up: Hand, box: Box, held: Held, pair: Pair | None) -> Step:
        """The dealer looks for a natural where the rules have him do so, after any offer of early surrender."""
        is_shown = box.showing.natural and self.sheet.natural.counts_for == "both"
        if not is_shown and not self.peeks_under(box.showing):
            return self.first_choice(box, held, pair)
        found = self.settling.settle(box.stakes, self.standing(box, held, self.is_natural(held.hand)), _NATURAL)
        has_better_offer = self.is_natural(held.hand) and self.sheet.offers_even_money and up.soft
        may_surrender = self.sheet.surrenders_early_against(up) and not has_better_offer
        surrender = Finished(given_up=SURRENDERED, early=True)
        if is_shown:
            if not may_surrender or self.is_natural(held.hand):
                return found
            cell = cell_of_offer(AGAINST_A_NATURAL, "Any other hand", box.showing)
            return Choose(cell, {STAND: found, SURRENDER: self.settling.settle(box.stakes, surrender, _NATURAL)})
        play = self.first_choice(box, held, pair)
        peek = Peek(self.sheet.natural.name, DEALER, _MAKE_A_NATURAL[box.showing], found, play)
        if not may_surrender or not isinstance(play, Choose):
            return peek
        return Offer(SURRENDER, play.situation, self.finish(box, surrender), peek)

    def peeks_under(self, showing: Hand) -> bool:
        return self.sheet.dealer.peeks and self.sheet.natural.counts_for == "both" and showing in _MAKE_A_NATURAL

    def is_natural(self, hand: Hand) -> bool:
        return hand.natural and self.sheet.natural.counts_for != "none"

    # Splits.

    @reused
    def first_choice(self, box: Box, held: Held, pair: Pair | None) -> Step:
        """The play of the first two cards, with a split among the actions if they are a pair."""
        unsplit = self.play_on(box, held, is_split=False)
        if pair is None or not isinstance(unsplit, Choose):
            return unsplit
        actions = {**dict(unsplit.actions), SPLIT: self.split(box, *pair)}
        return Choose(cell_of_pair(box.showing, pair[0].value), actions, like=unsplit)

    def split(self, box: Box, first: Card, second: Card) -> Split:
        """Split a pair. The first hand keeps the initial bet, and each further hand gets a stake of its own."""
        sheet = self.sheet
        box = box._replace(
            lacks_bonuses=not all(bonus.after_split for bonus in sheet.live_bonuses),
            lacks_double=not sheet.doubles.after_split and sheet.doubles.cards != 2,
            lacks_surrender=sheet.surrenders_later is not None and not sheet.surrenders_later.after_split,
        )
        may_lose_less = sheet.dealer.takes_first_bet_only and box.showing in _MAKE_A_NATURAL
        added = Stakes(holds_initial_bet=not may_lose_less)
        if first.value in sheet.splits.free_values:
            added = added._replace(paid=0, free=1)
        first, second = self.without_needless_suits((first, second), box.lacks_bonuses)
        start_added = partial(self.start_hand, box._replace(stakes=added))
        most = 2 if first.rank == ACE and not sheet.splits.resplit_aces else sheet.splits.hands
        return Split(first, self.start_hand(box, first), start_added(second), most, second=second, again=start_added)

    def start_hand(self, box: Box, card: Card) -> Deal:
        return Deal(PLAYER, self.second_split_card, box, card)

    def second_split_card(self, box: Box, first: Card, second: Card) -> Step:
        """A split hand gets its second card. Split aces stop there, unless they may play on."""
        held = self.holding(first, second, box.lacks_bonuses)
        if first.rank == ACE and not self.sheet.splits.aces_play_on:
            is_natural = self.is_natural(held.hand) and self.sheet.natural.after_split
            return self.finish(box, self.standing(box, held, is_natural))
        return self.play_on(box, held, is_split=True)

    # A hand.

    @reused
    def bonuses(self, lacks_some: bool, has_doubled: bool) -> tuple[tuple[int, Bonus], ...]:
        """The bonuses that a hand can still make, each with its index among the sheet's."""
        return tuple(
            (place, bonus)
            for place, bonus in enumerate(self.sheet.bonuses)
            if bonus.cards != 0
            and (bonus.after_split or not lacks_some)
            and (bonus.doubled != "nothing" or not has_doubled)
        )

    @reused
    def holding(self, first: Card, second: Card, lacks_bonuses: bool) -> Held:
        return self.with_card(self.with_card(Held(Hand()), first, lacks_bonuses, 0), second, lacks_bonuses, 0)

    @reused
    def with_card(self, held: Held, card: Card, lacks_bonuses: bool, doubles: int) -> Held:
        """The hand with one more card. Its cards, and their number, are kept only while they can still matter."""
        hand, cards = held.hand.add(card), self.without_needless_suits((*held.cards, card), lacks_bonuses)
        bonuses = self.bonuses(lacks_some=False, has_doubled=doubles > 0)
        can_matter = len(cards) == hand.size and any(bonus.may_be_made_from(cards) for _, bonus in bonuses)
        return Held(
            hand.counting_up_to(self.cards_worth_counting(doubles > 0)), tuple(sorted(cards)) if can_matter else ()
        )

    def without_needless_suits(self, cards: tuple[Card, ...], lacks_bonuses: bool) -> tuple[Card, ...]:
        """The cards, without their suits if splitting has lost every bonus that asks for a suit."""
        if lacks_bonuses and not any(bonus.suit for _, bonus in self.bonuses(lacks_some=True, has_doubled=False)):
            return tuple(Card(card.rank) for card in cards)
        return cards

    @reused
    def cards_worth_counting(self, has_doubled: bool) -> int:
        """The number of cards past which a longer hand has no other bonus, double or surrender."""
        doubles, bonuses = (
            self.sheet.doubles,
            [bonus for _, bonus in self.bonuses(lacks_some=False, has_doubled=has_doubled)],
        )
        counted = [bonus.cards or 0 for bonus in bonuses] + [len(hand) + 1 for each in bonuses for hand in each.hands]
        if (surrender := self.sheet.surrenders_later) and surrender.cards:
            counted.append(surrender.cards + 1)
        return max(3, (doubles.cards or 2) + doubles.times, *counted)

    def next_card(self, box: Box, held: Held) -> Deal:
        """Deal to the hand. Hands that will be alike once they have the card share this step."""
        if not held.cards:
            held = Held(held.hand.counting_up_to(self.cards_worth_counting(box.doubles > 0) - 1))
        return Deal(PLAYER, self.draw, box, held)

    def draw(self, box: Box, held: Held, card: Card) -> Step:
        return self.play_on(box, self.with_card(held, card, box.lacks_bonuses, box.doubles), is_split=False)

    def standing(self, box: Box, held: Held, is_natural: bool) -> Finished:
        """What the hand is if it stops now. A natural takes no bonus but one that names its cards."""
        if not held.hand.bust:
            for place, bonus in self.bonuses(box.lacks_bonuses, box.doubles > 0):
                if bonus.is_made_by(*held) and (bonus.made_of or not is_natural):
                    return Finished(natural=is_natural, bonus=place)
        return Finished(natural=True) if is_natural else Finished(min(held.hand.total, 22))

    @reused
    def play_on(self, box: Box, held: Held, *, is_split: bool) -> Step:
        """Finish the hand if it must stop, and otherwise offer its actions.

        `is_split` is true only of a split hand's first two cards.
        """
        sheet, hand = self.sheet, held.hand
        is_natural = self.is_natural(hand) and not box.doubles and (sheet.natural.after_split or not is_split)
        finished = self.standing(box, held, is_natural)
        if hand.bust or finished.bonus is not None or self.must_stop(hand):
            return self.finish(box, finished)
        actions = self.actions(box, held, self.finish(box, finished), is_split)
        if box.doubles and list(actions) == [STAND] and not sheet.doubles.plays_on:
            return actions[STAND]
        cell = cell_of_total(sheet, box.showing, hand, doubles=box.doubles, is_free=not box.stakes.paid)
        counts_cards = any(bonus.cards for _, bonus in self.bonuses(box.lacks_bonuses, box.doubles > 0))
        cards = hand.size if counts_cards and box.showing.size and not sheet.charts_by_cards else None
        return Choose(cell, actions, like=self.unsplit(box, held, is_split and hand.natural), cards=cards)

    def must_stop(self, hand: Hand) -> bool:
        """Whether the rules let this 21 draw no more."""
        if hand.natural and not self.sheet.natural.may_draw:
            return True
        return hand.total == 21 and self.sheet.draws.stops_on_21 in (("any",) if hand.soft else ("any", "hard"))

    def unsplit(self, box: Box, held: Held, is_split_21: bool) -> Choose | None:
        """The choice that a split hand's cards would have unsplit, or None if that is the same choice.

        The CDZ- convention plays a split hand by the values of that choice.
        """
        same = self.unsplit_box(box)
        if (same == box and not is_split_21) or not box.stakes.paid:
            return None
        play = self.play_on(same, held, is_split=False)
        return play if isinstance(play, Choose) else None

    @reused
    def unsplit_box(self, box: Box) -> Box:
        lacks_bonuses = box.lacks_bonuses and not self.sheet.splits.plays_for_bonuses
        return Box(box.showing, box.stakes._replace(holds_initial_bet=True), box.doubles, lacks_bonuses)

    def actions(self, box: Box, held: Held, stand: Step, is_split: bool) -> dict[str, Step]:
        """By name: the step that each allowed action leads to. Of equally good ones, the first is taken."""
        sheet, hand, actions = self.sheet, held.hand, dict[str, Step]()
        may_hit = sheet.doubles.plays_on or not box.doubles
        if hand.total >= sheet.draws.stands_from or not may_hit:
            actions[STAND] = stand
        if box.doubles and sheet.doubles.rescue:
            actions[RESCUE] = self.finish(box, Finished(given_up=RESCUED))
        elif self.surrenders_in_play(box, hand, is_split):
            early = sheet.surrenders_early_against(box.showing)
            actions[SURRENDER] = self.finish(box, Finished(given_up=SURRENDERED, early=early))
        if may_hit:
            actions[HIT] = self.next_card(box, held)
        is_barred_by_split = (is_split or box.lacks_double) and not sheet.doubles.after_split
        if not is_barred_by_split and (doubled := self.doubled(box, hand)):
            with_card = self.next_card(doubled, held)
            actions[DOUBLE] = with_card if sheet.doubles.brings_card else self.play_on(doubled, held, is_split=False)
        return actions

    def surrenders_in_play(self, box: Box, hand: Hand, is_split: bool) -> bool:
        """Whether surrender is among a hand's actions. Where a peek comes, an early one is offered before it."""
        rules = self.sheet.surrender
        if rules is None or rules.when == "none" or box.doubles or box.lacks_surrender:
            return False
        if hand.size > 2:
            return hand.size <= (rules.cards or hand.size)
        if is_split:
            return rules.after_split
        return not (self.sheet.surrenders_early_against(box.showing) and self.peeks_under(box.showing))

    def doubled(self, box: Box, hand: Hand) -> Box | None:
        """The box once this hand has doubled, or None if it may not."""
        rules, stakes = self.sheet.doubles, box.stakes
        cards_before_doubles = hand.size - box.doubles
        if box.doubles >= rules.times or (rules.cards is not None and not 2 <= cards_before_doubles <= rules.cards):
            return None
        added = stakes.paid + stakes.free if rules.adds == "stake" else 1
        if hand.size == 2 and allows(rules.free_on, hand):
            return _with_double(box, free=added)
        if allows(rules.on, hand, soft=rules.soft):
            return _with_double(box, paid=added)
        return None

    def finish(self, box: Box, hand: Finished) -> Showdown:
        """The player is done, and the dealer plays."""
        return self.showdown(box.showing, box.stakes, hand)

    @reused
    def showdown(self, showing: Hand, stakes: Stakes, hand: Finished) -> Showdown:
        return Showdown(self.dealer.play(showing), self.settling.settle, stakes, hand)


@reused
def _with_double(box: Box, *, paid: int = 0, free: int = 0) -> Box:
    stakes = box.stakes._replace(paid=box.stakes.paid + paid, free=box.stakes.free + free)
    return box._replace(stakes=stakes, doubles=box.doubles + 1)


def cell_of_total(sheet: RuleSheet, showing: Hand, hand: Hand, *, doubles: int, is_free: bool) -> Situation:
    """The chart's cell for a hand that is played by its total. `is_free` says that the house put up its stake."""
    if sheet.charts_by_cards:
        block, row = f"{hand.size} cards{DOUBLED[doubles]}{', free' if is_free else ''}", str(hand)
    elif doubles:
        block, row = RESCUE_BLOCK if sheet.doubles.rescue else AFTER_A_DOUBLE, str(hand)
    elif is_free:
        block, row = FREE_HAND, str(hand)
    else:
        block, row = SOFT if hand.soft else HARD, str(hand.total)
    return Situation(block, row, _column(showing, hand), total=hand.total, soft=hand.soft, up_card=_up_card(showing))


def cell_of_pair(showing: Hand, value: int) -> Situation:
    row, hand = f"{value_label(value)},{value_label(value)}", Hand.of(Card(value), Card(value))
    column, up_card = _column(showing, hand), _up_card(showing)
    return Situation(PAIRS, row, column, total=hand.total, soft=hand.soft, pair=value, up_card=up_card)


def cell_of_offer(block: str, row: str, showing: Hand) -> Situation:
    """The cell for a choice that goes by the dealer's cards alone."""
    return Situation(block, row, _column(showing, Hand()), up_card=_up_card(showing))


def _up_card(showing: Hand) -> int | None:
    """The value of the dealer's one face-up card. None if he shows none, or two."""
    if showing.size != 1:
        return None
    return ACE if showing.soft else showing.total


def _column(showing: Hand, hand: Hand) -> str:
    """The label of a hand's column: what the dealer shows, or if that is nothing, how many cards the player holds."""
    if showing.size == 0:
        return f"{hand.size} cards"
    if (up_card := _up_card(showing)) is not None:
        return value_label(up_card)
    return f"A{Card(showing.total - 11)}" if showing.soft else str(showing.total)
