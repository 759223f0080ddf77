"""A round by a rule sheet, as steps."""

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
    """What a hand is playing against, and for."""

    showing: Hand
    stakes: Stakes = Stakes()
    doubles: int = 0
    #: Kept only where a split hand lacks some bonus, so that elsewhere it shares the unsplit hand's states.
    lacks_bonuses: bool = False
    #: Likewise, where a split hand may not double as an unsplit one of three cards could.
    lacks_double: bool = False


class Held(NamedTuple):
    hand: Hand
    #: Its cards, for as long as they can make a bonus.
    cards: tuple[Card, ...] = ()


class Play:
    def __init__(self, sheet: RuleSheet) -> None:
        self.sheet, self.settling, self.dealer = sheet, Settling(sheet), DealersPlay.of(sheet.dealer)

    # The deal.

    def deal(self) -> Step:
        """To the player, the dealer, the player and the dealer."""
        return Deal(PLAYER, self.deal_to_dealer)

    def deal_to_dealer(self, first: Card) -> Step:
        if self.sheet.dealer.shows:
            return Deal(DEALER, self.deal_second, first)
        return self.with_hole_card(Deal(PLAYER, self.deal_last, first, Hand()))

    def deal_second(self, first: Card, up: Card) -> Step:
        return Deal(PLAYER, self.deal_last, first, Hand.of(up))

    def deal_last(self, first: Card, showing: Hand, second: Card) -> Step:
        held, pair = self.holding(Box(showing), first, second), self.pair_of(first, second)
        if self.sheet.dealer.shows == 2:
            return Deal(DEALER, self.expose, showing, held, pair)
        return self.with_hole_card(self.offer(showing, held, pair))

    def expose(self, showing: Hand, held: Held, pair: Pair | None, card: Card) -> Step:
        return self.offer(showing.add(card), held, pair)

    def with_hole_card(self, then: Step) -> Step:
        return DealDown(DEALER, then) if self.sheet.dealer.peeks else then

    def pair_of(self, first: Card, second: Card) -> Pair | None:
        """Which cards they are is forgotten, unless a bonus could ask."""
        if first.value != second.value or self.sheet.splits.hands == 1:
            return None
        values = {card.value for bonus in self.sheet.live_bonuses for hand in bonus.hands for card in hand}
        return (first, second) if first.value in values else (Card(first.value), Card(first.value))

    @reused
    def offer(self, showing: Hand, held: Held, pair: Pair | None) -> Step:
        sheet, box = self.sheet, Box(showing)
        play = self.peek(box, held, pair)
        if showing != Hand.of(Card(ACE)):
            return play
        is_natural = self.is_natural(held.hand)
        if is_natural and sheet.offers_even_money:
            cell, paid = cell_against_an_ace("Even money"), Pay(PAID_EVEN_MONEY)
            if isinstance(play, Showdown):  # There is nothing else to decide.
                play = Choose(cell, {EVEN_MONEY: paid, STAND: play}, moves={STAND: "decline"})
            else:
                play = Offer(EVEN_MONEY, cell, paid, play)
        if not sheet.insures:
            return play
        row = f"Insurance of a {sheet.natural.name}" if is_natural and not sheet.natural.may_draw else "Insurance"
        insured = self.peek(Box(showing, Stakes(insured=True)), held, pair)
        wager = Showdown(self.dealer.play(showing), settle_insurance)
        return Offer(INSURANCE, cell_against_an_ace(row), insured, play, wager)

    def peek(self, box: Box, held: Held, pair: Pair | None) -> Step:
        is_shown = box.showing.natural and self.sheet.natural.counts_for == "both"
        if not is_shown and not self.peeks_under(box.showing):
            return self.open(box, held, pair)
        found = self.settling.settle(box.stakes, self.as_it_stands(box, held, self.is_natural(held.hand)), _NATURAL)
        if is_shown:
            return found
        play = self.open(box, held, pair)
        peek = Peek(self.sheet.natural.name, DEALER, _MAKE_A_NATURAL[box.showing], found, play)
        has_better_offer = self.is_natural(held.hand) and self.sheet.offers_even_money and box.showing.soft
        if self.sheet.surrenders != "early" or not isinstance(play, Choose) or has_better_offer:
            return peek
        return Offer(SURRENDER, play.situation, self.finish(box, Finished(given_up=SURRENDERED)), peek)

    def peeks_under(self, showing: Hand) -> bool:
        return self.sheet.dealer.peeks and self.sheet.natural.counts_for == "both" and showing in _MAKE_A_NATURAL

    def is_natural(self, hand: Hand) -> bool:
        return hand.natural and self.sheet.natural.counts_for != "none"

    # Splits.

    @reused
    def open(self, box: Box, held: Held, pair: Pair | None) -> Step:
        unsplit = self.play_on(box, held, is_split=False)
        if pair is None or not isinstance(unsplit, Choose):
            return unsplit
        actions = {**dict(unsplit.actions), SPLIT: self.split(box, *pair)}
        return Choose(cell_of_pair(box.showing, pair[0].value), actions, like=unsplit)

    def split(self, box: Box, first: Card, second: Card) -> Split:
        sheet = self.sheet
        box = box._replace(
            lacks_bonuses=not all(bonus.after_split for bonus in sheet.live_bonuses),
            lacks_double=not sheet.doubles.after_split and sheet.doubles.cards != 2,
        )
        may_lose_less = sheet.dealer.takes_first_bet_only and box.showing in _MAKE_A_NATURAL
        added = Stakes(holds_first_bet=not may_lose_less)
        if first.value in sheet.splits.free_values:
            added = added._replace(paid=0, free=1)
        first, second = self.as_they_matter((first, second), box.lacks_bonuses)
        start_added = partial(self.start_hand, box._replace(stakes=added))
        most = 2 if first.rank == ACE and not sheet.splits.resplit_aces else sheet.splits.hands
        return Split(first, self.start_hand(box, first), start_added(second), most, second=second, again=start_added)

    def start_hand(self, box: Box, card: Card) -> Deal:
        return Deal(PLAYER, self.second_split_card, box, card)

    def second_split_card(self, box: Box, first: Card, second: Card) -> Step:
        held = self.holding(box, first, second)
        if first.rank == ACE and not self.sheet.splits.aces_play_on:
            is_natural = self.is_natural(held.hand) and self.sheet.natural.after_split
            return self.finish(box, self.as_it_stands(box, held, is_natural))
        return self.play_on(box, held, is_split=True)

    # A hand.

    @reused
    def bonuses(self, lacks_some: bool, has_doubled: bool) -> tuple[tuple[int, Bonus], ...]:
        """Those that a hand can still make, each with its place."""
        return tuple(
            (place, bonus)
            for place, bonus in enumerate(self.sheet.bonuses)
            if bonus.cards != 0
            and (bonus.after_split or not lacks_some)
            and (bonus.doubled != "nothing" or not has_doubled)
        )

    def holding(self, box: Box, *cards: Card) -> Held:
        held = Held(Hand())
        for card in cards:
            held = self.with_card(held, card, box.lacks_bonuses, box.doubles)
        return held

    @reused
    def with_card(self, held: Held, card: Card, lacks_bonuses: bool, doubles: int) -> Held:
        """Only what can still matter is kept, so that more hands share a state."""
        hand, cards = held.hand.add(card), self.as_they_matter((*held.cards, card), lacks_bonuses)
        bonuses = self.bonuses(lacks_some=False, has_doubled=doubles > 0)
        can_matter = len(cards) == hand.size and any(bonus.may_come_of(cards) for _, bonus in bonuses)
        return Held(hand.counting_up_to(self.most_counted(doubles > 0)), tuple(sorted(cards)) if can_matter else ())

    def as_they_matter(self, cards: tuple[Card, ...], lacks_bonuses: bool) -> tuple[Card, ...]:
        """Without their suits, if splitting has lost every bonus that asks for them."""
        if lacks_bonuses and not any(bonus.suit for _, bonus in self.bonuses(lacks_some=True, has_doubled=False)):
            return tuple(Card(card.rank) for card in cards)
        return cards

    @reused
    def most_counted(self, has_doubled: bool) -> int:
        """Past this many, a hand's number of cards changes nothing."""
        doubles, bonuses = (
            self.sheet.doubles,
            [bonus for _, bonus in self.bonuses(lacks_some=False, has_doubled=has_doubled)],
        )
        counted = [bonus.cards or 0 for bonus in bonuses] + [len(hand) + 1 for each in bonuses for hand in each.hands]
        return max(3, (doubles.cards or 2) + doubles.times, *counted)

    def draw(self, box: Box, held: Held, card: Card) -> Step:
        return self.play_on(box, self.with_card(held, card, box.lacks_bonuses, box.doubles), is_split=False)

    def as_it_stands(self, box: Box, held: Held, is_natural: bool) -> Finished:
        """A natural takes no bonus but one that names its cards."""
        if not held.hand.bust:
            for place, bonus in self.bonuses(box.lacks_bonuses, box.doubles > 0):
                if bonus.is_made_by(*held) and (bonus.made_of or not is_natural):
                    return Finished(natural=is_natural, bonus=place)
        return Finished(natural=True) if is_natural else Finished(min(held.hand.total, 22))

    @reused
    def play_on(self, box: Box, held: Held, *, is_split: bool) -> Step:
        """`is_split` is true only of a split hand's first two cards."""
        sheet, hand = self.sheet, held.hand
        is_natural = self.is_natural(hand) and not box.doubles and (sheet.natural.after_split or not is_split)
        standing = self.as_it_stands(box, held, is_natural)
        if hand.bust or standing.bonus is not None or self.must_stop(hand):
            return self.finish(box, standing)
        actions = self.actions(box, held, self.finish(box, standing), is_split)
        if box.doubles and list(actions) == [STAND] and not sheet.doubles.plays_on:
            return actions[STAND]
        cell = cell_of_total(sheet, box.showing, hand, doubles=box.doubles, is_free=not box.stakes.paid)
        counts_cards = any(bonus.cards for _, bonus in self.bonuses(box.lacks_bonuses, box.doubles > 0))
        cards = hand.size if counts_cards and box.showing.size and not sheet.charts_by_cards else None
        return Choose(cell, actions, like=self.unsplit(box, held, is_split and hand.natural), cards=cards)

    def must_stop(self, hand: Hand) -> bool:
        if hand.natural and not self.sheet.natural.may_draw:
            return True
        return hand.total == 21 and self.sheet.draws.stops_on_21 in (("any",) if hand.soft else ("any", "hard"))

    def unsplit(self, box: Box, held: Held, is_split_21: bool) -> Choose | None:
        """The same cards as an unsplit hand, where that has other values. CDZ- plays a split hand by those."""
        same = box._replace(stakes=box.stakes._replace(holds_first_bet=True), lacks_double=False)
        if self.sheet.splits.plays_for_bonuses:
            same = same._replace(lacks_bonuses=False)
        if (same == box and not is_split_21) or not box.stakes.paid:
            return None
        play = self.play_on(same, held, is_split=False)
        return play if isinstance(play, Choose) else None

    def actions(self, box: Box, held: Held, stand: Step, is_split: bool) -> dict[str, Step]:
        sheet, hand, actions = self.sheet, held.hand, dict[str, Step]()
        may_hit = sheet.doubles.plays_on or not box.doubles
        if hand.total >= sheet.draws.stands_from or not may_hit:
            actions[STAND] = stand
        if box.doubles and sheet.doubles.rescue:
            actions[RESCUE] = self.finish(box, Finished(given_up=RESCUED))
        elif hand.size == 2 and not (is_split or box.doubles) and self.surrenders_in_play(box):
            actions[SURRENDER] = self.finish(box, Finished(given_up=SURRENDERED))
        if may_hit:
            actions[HIT] = Deal(PLAYER, self.draw, box, held)
        if (sheet.doubles.after_split or not (is_split or box.lacks_double)) and (doubled := self.doubled(box, hand)):
            with_card = Deal(PLAYER, self.draw, doubled, held)
            actions[DOUBLE] = with_card if sheet.doubles.brings_card else self.play_on(doubled, held, is_split=False)
        return actions

    def surrenders_in_play(self, box: Box) -> bool:
        """An early surrender is offered before a peek instead."""
        return self.sheet.surrenders == "late" or (
            self.sheet.surrenders == "early" and not self.peeks_under(box.showing)
        )

    def doubled(self, box: Box, hand: Hand) -> Box | None:
        """None if the hand may not double."""
        rules, stakes = self.sheet.doubles, box.stakes
        drawn = hand.size - 2 - box.doubles
        if box.doubles >= rules.times or (rules.cards is not None and not 0 <= drawn <= rules.cards - 2):
            return None
        added = stakes.paid + stakes.free if rules.adds == "stake" else 1
        if hand.size == 2 and allows(rules.free_on, hand):
            return box._replace(stakes=stakes._replace(free=stakes.free + added), doubles=box.doubles + 1)
        if allows(rules.on, hand):
            return box._replace(stakes=stakes._replace(paid=stakes.paid + added), doubles=box.doubles + 1)
        return None

    def finish(self, box: Box, hand: Finished) -> Showdown:
        return self.showdown(box.showing, box.stakes, hand)

    @reused
    def showdown(self, showing: Hand, stakes: Stakes, hand: Finished) -> Showdown:
        return Showdown(self.dealer.play(showing), self.settling.settle, stakes, hand)


def cell_of_total(sheet: RuleSheet, showing: Hand, hand: Hand, *, doubles: int, is_free: bool) -> Situation:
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


def cell_against_an_ace(row: str) -> Situation:
    return Situation(AGAINST_AN_ACE, row, "A", up_card=ACE)


def _up_card(showing: Hand) -> int | None:
    if showing.size != 1:
        return None
    return ACE if showing.soft else showing.total


def _column(showing: Hand, hand: Hand) -> str:
    """What the dealer shows; or if that is nothing, how many cards the player holds."""
    if showing.size == 0:
        return f"{hand.size} cards"
    if (up_card := _up_card(showing)) is not None:
        return value_label(up_card)
    return f"A{Card(showing.total - 11)}" if showing.soft else str(showing.total)
