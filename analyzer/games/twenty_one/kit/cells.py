"""Where each hand stands in the chart."""

from analyzer.cards.card import ACE, TEN, Card
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.kit.parts import RuleSheet
from analyzer.games.twenty_one.names import AFTER_A_DOUBLE, AGAINST_AN_ACE, FREE_HAND, HARD, PAIRS, RESCUE_BLOCK, SOFT
from analyzer.rules.steps import Situation

#: By the doubles made: what a block for a number of cards adds to its title.
DOUBLED = ("", ", doubled once", ", doubled twice", ", doubled three times")


def total_label(hand: Hand) -> str:
    if hand.bust:
        return "bust"
    return str(hand) if hand.soft and hand.total < 21 else str(hand.total)


def value_label(value: int) -> str:
    return "10" if value == TEN else str(Card(value))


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
