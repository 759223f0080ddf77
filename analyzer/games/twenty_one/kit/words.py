"""A rule sheet in words. They come from the same parts as the play, so the two cannot differ."""

from collections.abc import Iterator

from analyzer.cards.card import SUIT_LETTERS, Card
from analyzer.cards.deck import Deck
from analyzer.cards.notation import format_cards
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.kit.parts import Bonus, RuleSheet
from analyzer.rules.options import odds

_SUITS = {"": "", "same": " in one suit"} | {
    letter: f" in {name}" for letter, name in zip(SUIT_LETTERS, ("clubs", "diamonds", "hearts", "spades"), strict=True)
}
_TIMES = ("", "once", "twice", "three times")


def in_words(sheet: RuleSheet, deck: Deck) -> list[str]:
    paragraphs = [_deck(deck), _deal(sheet), _natural(sheet), _draws(sheet), _doubles(sheet), _splits(sheet)]
    paragraphs += [_surrender(sheet), _bonuses(sheet), _offers(sheet), _dealer(sheet)]
    return [*filter(None, map(" ".join, paragraphs)), *sheet.remarks]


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
        yield f"{who} checks for {natural.name} first, and it takes only the first bet."
    else:
        takes = "only the first bet, even from a bust" if dealer.takes_first_bet_only else "doubles and splits too"
        yield f"He draws only when you have finished, and his {natural.name} takes {takes}."


def _natural(sheet: RuleSheet) -> Iterator[str]:
    natural = sheet.natural
    if natural.counts_for == "none":
        yield "A two-card 21 is a plain 21 for both sides."
        return
    pays = f"pays {odds(natural.pays)}{' if you stand on it' if natural.may_draw else ''}"
    tie = {"push": "pushes", "lose": "loses", "win": "is paid in full"}[natural.tie]
    if natural.counts_for == "both":
        yield f"A {natural.name}, 21 on the first two cards, beats any other 21 for either side."
        yield f"Yours {pays}, and {tie} against the dealer's."
    else:
        yield f"Your 21 on the first two cards {pays}, and {tie} against the dealer's. His is otherwise a plain 21."


def _draws(sheet: RuleSheet) -> Iterator[str]:
    draws = sheet.draws
    hits = {"none": "any total up to 21", "hard": "any total below 21, and on a soft 21", "any": "any total below 21"}
    if draws.stands_from:
        yield f"You may hit on {hits[draws.stops_on_21]}, and stand only on {draws.stands_from} or more."
    else:
        yield f"Hit or stand on {hits[draws.stops_on_21]}."
    yield "Over 21 loses."


def _doubles(sheet: RuleSheet) -> Iterator[str]:
    doubles = sheet.doubles
    if not doubles.times or doubles.on == doubles.free_on == "none":
        yield "There is no doubling."
        return
    cards = {None: "any number of cards", 2: "two cards"}.get(doubles.cards, f"two to {doubles.cards} cards")
    if doubles.on != "none":
        yield f"You may double {'' if doubles.on == 'any' else f'a hard {doubles.on} '}on {cards}."
    if doubles.free_on != "none":
        hands = "any two cards" if doubles.free_on == "any" else f"a two-card hard {doubles.free_on}"
        yield f"The house puts up the double on {hands}. A free stake wins like money, and costs nothing if it loses."
    if doubles.times > 1:
        later = ", each time on one card more" if doubles.cards else ""
        yield f"A hand may double {_TIMES[doubles.times]}{later}, by the {doubles.adds}."
    card = "takes a card" if doubles.brings_card else "brings no card"
    yield f"A double {card}, and you may {'then play on' if doubles.plays_on else 'not hit afterwards'}."
    if doubles.rescue:
        yield "A doubled hand that has not bust may be rescued: given up for half of its stake."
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


def _surrender(sheet: RuleSheet) -> Iterator[str]:
    name = sheet.natural.name
    if sheet.surrenders != "none":
        when = f"even against a {name}" if sheet.surrenders == "early" else f"unless the dealer has {name}"
        yield f"You may surrender your first two cards for half the bet, {when}."


def _bonuses(sheet: RuleSheet) -> Iterator[str]:
    for bonus in sheet.live_bonuses:
        name = bonus.name[:1].upper() + bonus.name[1:]
        yield f"{name}: {_hand(bonus)} pays {odds(bonus.pays)}{_limits(sheet, bonus)}."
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
    made_of = " or ".join("-".join(map(str, hand)) for hand in bonus.hands) + _SUITS[bonus.suit]
    total = f"a total of {bonus.total}" if bonus.total else ""
    if bonus.cards:
        total = f"{total or '21 or less'} on {bonus.cards} cards"
    return " with ".join(filter(None, [made_of, total]))


def _limits(sheet: RuleSheet, bonus: Bonus) -> str:
    name = sheet.natural.name
    beaten = {"nothing": "", "natural": f"against a {name}", "trick": f"against the dealer's trick or {name}"}
    after = ["" if bonus.after_split else "after a split", "after a double" if bonus.doubled == "nothing" else ""]
    but_not = " or ".join(filter(None, [*after, beaten[bonus.beaten_by]]))
    stake = " on the first bet and 1:1 on the doubles" if bonus.doubled == "first bet" else ""
    return f"{stake}, but not {but_not}" if but_not else f"{stake}, whatever the dealer gets"


def _offers(sheet: RuleSheet) -> Iterator[str]:
    if sheet.insures:
        yield "Against an ace you may insure for half the first bet. It pays 2:1 on a two-card 21."
    if sheet.offers_even_money:
        yield f"A {sheet.natural.name} against an ace may take even money instead of waiting."


def _dealer(sheet: RuleSheet) -> Iterator[str]:
    dealer = sheet.dealer
    yield f"The dealer draws to 17 and {'hits' if dealer.hits_soft_17 else 'stands on'} a soft 17."
    if dealer.trick:
        yield f"He stops at {dealer.trick} cards too: that trick beats any total."
    if dealer.pushes_on:
        yield f"His {dealer.pushes_on} pushes every hand that is waiting on its total."
    otherwise = "Otherwise you" if dealer.trick or dealer.pushes_on else "You"
    yield f"{otherwise} win 1:1 if he busts or has less than you. Ties {'lose' if dealer.wins_ties else 'push'}."
