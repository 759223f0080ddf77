"""A small relative of blackjack, played to 13. Aces count 1, and the dealer draws to 10."""

from analyzer import Bet, Choose, Deal, Game, Pay, Showdown, Situation

TARGET, DEALER_STANDS_ON = 13, 10
PAYTABLE = {"win": 1, "push": 0, "lose": -1}


def first_card(up):
    return Deal("player", second_card, up.value)


def second_card(up, card):
    return Deal("player", play, up, card.value, True)


def play(up, total, may_double, card):
    total += card.value
    if total > TARGET:
        return Pay("lose")
    actions = {"stand": showdown(up, total, 1), "hit": Deal("player", play, up, total, False)}
    if may_double:
        actions["double"] = Deal("player", doubled, up, total)
    return Choose(Situation("Totals", str(total), str(up)), actions)


def doubled(up, total, card):
    return Pay("lose", 2) if total + card.value > TARGET else showdown(up, total + card.value, 2)


def showdown(up, total, stake):
    return Showdown(Deal("dealer", dealer_draws, up), settle, total, stake)


def dealer_draws(total, card):
    total += card.value
    return total if total >= DEALER_STANDS_ON else Deal("dealer", dealer_draws, total)


def settle(total, stake, dealer):
    if total == dealer:
        return Pay("push", stake)
    return Pay("win" if dealer > TARGET or total > dealer else "lose", stake)


class Thirteen(Game):
    name = "thirteen"
    title = "Thirteen"
    decks = 1

    def bets(self):
        return [Bet("main", "Main bet", Deal("dealer", first_card), PAYTABLE)]
