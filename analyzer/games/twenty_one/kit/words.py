"""A rule sheet in words. They come from the same parts as the play, so the two cannot differ."""

from collections.abc import Iterator

from analyzer.cards.card import SUIT_LETTERS, Card
from analyzer.cards.deck import Deck
from analyzer.cards.notation import format_cards
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.kit.parts import Bonus, Payout, RuleSheet
from analyzer.games.twenty_one.kit.settling import (
    BUST,
    FREE_LOSES,
    FREE_WINS,
    INSURANCE_LOSES,
    INSURANCE_PAYTABLE,
    INSURANCE_WINS,
    LOSE,
    PAID_EVEN_MONEY,
    RESCUED,
    SURRENDERED,
    WIN,
    returned_line,
)
from analyzer.rules.bet import Paytable
from analyzer.rules.options import odds, settles

_SUITS = {"": "", "same": " in one suit"} | {
    letter: f" in {name}" for letter, name in zip(SUIT_LETTERS, ("clubs", "diamonds", "hearts", "spades"), strict=True)
}
_TIMES = ("", "once", "twice", "three times")


def in_words(sheet: RuleSheet, deck: Deck, changed: Paytable) -> list[str]:
    """The rules as paragraphs. `changed` has the lines that a table pays otherwise than the sheet does."""
    paragraphs = [_deck(deck), _deal(sheet), _natural(sheet, changed), _draws(sheet, changed)]
    paragraphs += [_doubles(sheet, changed), _splits(sheet), _surrender(sheet, changed), _bonuses(sheet, changed)]
    paragraphs += [_offers(sheet, changed), _dealer(sheet, changed)]
    return [*filter(None, map(" ".join, paragraphs)), *sheet.remarks]


def _pays(amount: Payout) -> str:
    return f"pays {odds(amount)}" if amount > 0 else settles(amount)


def _if_changed(changed: Paytable, line: str, subject: str) -> Iterator[str]:
    """A sentence on what a line pays, if the table has changed that."""
    if line in changed:
        yield f"{subject} {_pays(changed[line])}."


def _deck(deck: Deck) -> Iterator[str]:
    if deck == Deck.STANDARD:
        return
    ranks = dict.fromkeys(Card(card.rank) for card in deck.cards)
    yield f"A deck has {len(deck)} cards: {format_cards(ranks)}."


def _deal(sheet: RuleSheet) -> Iterator[str]:
    dealer, natural = sheet.dealer, sheet.natural
    yield f"You get two cards, and the dealer shows {('none', 'one', 'both of his')[dealer.shows]}."
    if natural.counts_for != "both":
        return
    if dealer.shows == 2:
        yield f"His {natural.name} ends the round."
    elif dealer.peeks:
        who = "Under an ace or a ten he" if dealer.shows else "He"
        yield f"{who} checks for {natural.name} first, and it takes only the initial bet."
    else:
        takes = "only the initial bet, even from a bust" if dealer.takes_first_bet_only else "doubles and splits too"
        yield f"He draws only when you have finished, and his {natural.name} takes {takes}."


def _natural(sheet: RuleSheet, changed: Paytable) -> Iterator[str]:
    natural = sheet.natural
    if natural.counts_for == "none":
        yield "A two-card 21 is a plain 21 for both sides."
        return
    pays = f"{_pays(changed.get(natural.name, natural.pays))}{' if you stand on it' if natural.may_draw else ''}"
    tie = {"push": "pushes", "lose": "loses", "win": "is paid in full"}[natural.tie]
    if natural.tie_line in changed:
        tie = _pays(changed[natural.tie_line])
    elif natural.tie_line and natural.tie == "win" and natural.name in changed:
        tie = _pays(natural.pays)
    if natural.counts_for == "both":
        yield f"A {natural.name}, 21 on the first two cards, beats any other 21 for either side."
        yield f"Yours {pays}, and {tie} against the dealer's."
    elif natural.counts_for == "pay-only":
        yield f"Your 21 on the first two cards {pays}, and {tie} against any 21 of the dealer's."
    else:
        yield f"Your 21 on the first two cards {pays}, and {tie} against the dealer's. His is otherwise a plain 21."


def _draws(sheet: RuleSheet, changed: Paytable) -> Iterator[str]:
    draws = sheet.draws
    hits = {"none": "any total up to 21", "hard": "any total below 21, and on a soft 21", "any": "any total below 21"}
    if draws.stands_from:
        yield f"You may hit on {hits[draws.stops_on_21]}, and stand only on {draws.stands_from} or more."
    else:
        yield f"Hit or stand on {hits[draws.stops_on_21]}."
    yield f"Over 21 {_pays(changed.get(BUST, -1))}."


def _doubles(sheet: RuleSheet, changed: Paytable) -> Iterator[str]:
    doubles = sheet.doubles
    if not doubles.times or doubles.on == doubles.free_on == "none":
        yield "There is no doubling."
        return
    cards = {None: "any number of cards", 2: "two cards"}.get(doubles.cards, f"two to {doubles.cards} cards")
    if doubles.on != "none":
        yield f"You may double {'' if doubles.on == 'any' else f'a hard {doubles.on} '}on {cards}."
    if doubles.soft and doubles.on not in ("any", "none"):
        yield "So may a soft hand that makes such a total with its ace as 1."
    if doubles.free_on != "none":
        hands = "any two cards" if doubles.free_on == "any" else f"a two-card hard {doubles.free_on}"
        yield f"The house puts up the double on {hands}."
        if not {FREE_WINS, FREE_LOSES, WIN} & changed.keys():
            yield "A free stake wins like money, and costs nothing if it loses."
    if doubles.times > 1:
        yield f"A hand may double {_TIMES[doubles.times]}, by the {doubles.adds}."
        if doubles.cards:
            yield f"Only a hand that has already doubled may do so on {doubles.cards + 1} cards."
    card = "takes a card" if doubles.brings_card else "brings no card"
    yield f"A double {card}, and you may {'then play on' if doubles.plays_on else 'not hit afterwards'}."
    if doubles.rescue:
        terms = f", when it {_pays(changed[RESCUED])}" if RESCUED in changed else " for half of its stake"
        yield f"A doubled hand that has not bust may be rescued: given up{terms}."
        if sheet.natural.counts_for == "both" and not sheet.dealer.peeks and sheet.dealer.shows < 2:
            yield f"That saves nothing if the dealer then makes a {sheet.natural.name}."


def _splits(sheet: RuleSheet) -> Iterator[str]:
    splits, natural = sheet.splits, sheet.natural
    if splits.hands == 1:
        return
    may = "may" if sheet.doubles.after_split else "may not"
    yield f"Two cards of equal value may be split, up to {splits.hands} hands, which {may} double."
    again = "may be split again" if splits.resplit_aces else "split once"
    yield f"Aces {again}, and {'play on' if splits.aces_play_on else 'get one card each'}."
    yield f"A split ace and ten is a {natural.name if natural.after_split else 'plain 21'}."
    if splits.free:
        cards = format_cards(map(Card, sorted(splits.free_values)))
        yield f"The house puts up the further stakes for pairs of {cards}."


def _surrender(sheet: RuleSheet, changed: Paytable) -> Iterator[str]:
    name, rules = sheet.natural.name, sheet.surrender
    if rules is None or rules.when == "none":
        return
    when = {
        "late": f"unless the dealer has {name}",
        "early": f"even against a {name}",
        "early-ten": f"unless the dealer has {name} with an ace up",
    }[rules.when]
    hands = {2: "your first two cards", None: "any hand that has not doubled or bust"}
    hand = hands.get(rules.cards, f"a hand of up to {rules.cards} cards that has not doubled or bust")
    yield f"You may surrender {hand}{'' if SURRENDERED in changed else ' for half the bet'}, {when}."
    if sheet.splits.hands > 1 and (rules.after_split or rules.cards != 2):
        yield f"A split hand {'may too' if rules.after_split else 'may not'}."
    yield from _if_changed(changed, SURRENDERED, "A surrendered hand")


def _bonuses(sheet: RuleSheet, changed: Paytable) -> Iterator[str]:
    for bonus in sheet.live_bonuses:
        name = bonus.name[:1].upper() + bonus.name[1:]
        yield f"{name}: {_hand(bonus)} {_pays(changed.get(bonus.name, bonus.pays))}{_limits(sheet, bonus, changed)}."
    if len(sheet.live_bonuses) > 1:
        yield "A hand stops at the first of these that it makes."
    elif sheet.live_bonuses:
        yield "That hand stops there."
    if sheet.natural.counts_for != "none" and any(map(_is_met_by_any_natural, sheet.live_bonuses)):
        yield f"A {sheet.natural.name} takes no bonus for its total or its number of cards."
    if any(bonus.beaten_by != "nothing" and _may_be_a_natural(bonus) for bonus in sheet.live_bonuses):
        yield f"A {sheet.natural.name} that loses its bonus is settled as any other."


def _is_met_by_any_natural(bonus: Bonus) -> bool:
    return not bonus.made_of and bonus.total in (None, 21) and (bonus.cards or 2) == 2


def _may_be_a_natural(bonus: Bonus) -> bool:
    return any(Hand.of(*cards).natural for cards in bonus.hands)


def _hand(bonus: Bonus) -> str:
    """The hand that earns a bonus: "6-7-8 in spades", "21 or less on 5 cards"."""
    made_of = " or ".join("-".join(map(str, hand)) for hand in bonus.hands) + _SUITS[bonus.suit]
    total = f"a total of {bonus.total}" if bonus.total else ""
    if bonus.cards:
        total = f"{total or '21 or less'} on {bonus.cards} cards"
    return " with ".join(filter(None, [made_of, total]))


def _limits(sheet: RuleSheet, bonus: Bonus, changed: Paytable) -> str:
    """The end of a bonus's sentence: which stakes it is paid on, and when it is not paid."""
    name = sheet.natural.name
    beaten = {"nothing": "", "natural": f"against a {name}", "trick": f"against the dealer's trick or {name}"}
    after = ["" if bonus.after_split else "after a split", "after a double" if bonus.doubled == "nothing" else ""]
    but_not = " or ".join(filter(None, [*after, beaten[bonus.beaten_by]]))
    stake = (
        f" on the initial bet and {odds(changed.get(WIN, 1))} on the doubles" if bonus.doubled == "first bet" else ""
    )
    return f"{stake}, but not {but_not}" if but_not else f"{stake}, whatever the dealer gets"


def _offers(sheet: RuleSheet, changed: Paytable) -> Iterator[str]:
    if sheet.insures:
        pays = _pays(changed.get(INSURANCE_WINS, INSURANCE_PAYTABLE[INSURANCE_WINS]))
        ace = "an ace" if sheet.dealer.shows == 1 else "an ace as his first card,"
        yield f"Against {ace} you may insure for half the initial bet. It {pays} on a two-card 21."
        yield from _if_changed(changed, INSURANCE_LOSES, "Otherwise it")
    if sheet.offers_even_money:
        yield f"A {sheet.natural.name} against an ace may take even money instead of waiting."
        yield from _if_changed(changed, PAID_EVEN_MONEY, "That offer")


def _dealer(sheet: RuleSheet, changed: Paytable) -> Iterator[str]:
    dealer = sheet.dealer
    yield f"The dealer draws to 17 and {'hits' if dealer.hits_soft_17 else 'stands on'} a soft 17."
    if dealer.trick:
        yield f"He stops at {dealer.trick} cards too: that trick beats any total."
    if dealer.pushes_on:
        yield f"His {dealer.pushes_on} pushes every hand that is waiting on its total."
    otherwise, win = "Otherwise you" if dealer.trick or dealer.pushes_on else "You", changed.get(WIN, 1)
    wins = f"{otherwise} win {odds(win)}" if win > 0 else f"{otherwise}r bet {settles(win)}"
    yield f"{wins} if he busts or has less than you. Ties {'lose' if dealer.wins_ties else 'push'}."
    yield from _if_changed(changed, returned_line(sheet), "A push")
    yield from _if_changed(changed, LOSE, "A hand that he beats")
    if sheet.has_free_stakes and {FREE_WINS, FREE_LOSES, WIN} & changed.keys():
        lost = _pays(changed[FREE_LOSES]) if changed.get(FREE_LOSES) else "costs nothing"
        yield f"A free stake {_pays(changed.get(FREE_WINS, 1))} on a win, and {lost} on a loss."
