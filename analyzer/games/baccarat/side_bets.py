"""Baccarat's side bets. `BETS`, at the end, lists each with what it pays: the net win for a stake of 1."""

from fractions import Fraction

from analyzer.cards.card import Card
from analyzer.cards.kinds import Kinds
from analyzer.games.baccarat.coup import BANKER, NATURAL, PLAYER, Coup, deal
from analyzer.rules.bet import Bet, Paytable
from analyzer.rules.steps import Deal, Pay, Showdown, Step

#: Who gets each of the first four cards.
SEATS = (PLAYER, BANKER, PLAYER, BANKER)
DRAGON_BONUS = {
    "win by 9": 30, "win by 8": 10, "win by 7": 6, "win by 6": 4, "win by 5": 2, "win by 4": 1,
    "natural win": 1, "natural tie": 0, "lose": -1,
}  # fmt: skip


def pairs(hands: tuple[str, ...], dealt: int = 0, to_match: Card | None = None, other: Card | None = None) -> Step:
    """Deal the first four cards, for a bet that wins if one of `hands` starts with a pair.

    `to_match` is the first card of the hand that is dealt to next, and `other` that of the other hand. Each is None
    if that hand has no card yet, or is not one of `hands`.
    """
    return Deal(SEATS[dealt], pair_card, hands, dealt, to_match, other)


def pair_card(hands: tuple[str, ...], dealt: int, to_match: Card | None, other: Card | None, card: Card) -> Step:
    """Look at one of the first four cards. Two cards are equal if the bet does not tell them apart."""
    if card == to_match:
        return Pay("pair")
    no_pair_is_possible = dealt == 3 or (dealt == 2 and other is None)
    if no_pair_is_possible:
        return Pay("lose")
    starts_a_hand_bet_on = dealt < 2 and SEATS[dealt] in hands
    return pairs(hands, dealt + 1, other, card if starts_a_hand_bet_on else None)


def wins_if(won: bool) -> Pay:
    return Pay("win" if won else "lose")


def small(coup: Coup) -> Pay:
    return wins_if(coup.cards == 4)


def big(coup: Coup) -> Pay:
    return wins_if(coup.cards > 4)


def dragon_7(coup: Coup) -> Pay:
    return wins_if(coup.banker_drew and coup.banker == 7 and coup.player < 7)


def panda_8(coup: Coup) -> Pay:
    return wins_if(coup.player_drew and coup.player == 8 and coup.banker < 8)


def lucky_6(coup: Coup) -> Pay:
    if coup.banker == 6 and coup.player < 6:
        return Pay("three cards" if coup.banker_drew else "two cards")
    return Pay("lose")


def dragon_bonus(on_banker: bool, coup: Coup) -> Pay:
    mine, theirs = (coup.banker, coup.player) if on_banker else (coup.player, coup.banker)
    has_natural = coup.cards == 4 and mine >= NATURAL
    if has_natural and mine >= theirs:
        return Pay("natural win" if mine > theirs else "natural tie")
    return Pay(f"win by {mine - theirs}" if mine - theirs >= 4 else "lose")


def pays(line: str, amount: Fraction | int) -> Paytable:
    """The paytable of a bet that wins on one line, and otherwise loses."""
    return {line: amount, "lose": -1}


BETS = (
    Bet("player-pair", "Player Pair", pairs((PLAYER,)), pays("pair", 11), Kinds.RANKS,
        "Player's first two cards are of one rank"),
    Bet("banker-pair", "Banker Pair", pairs((BANKER,)), pays("pair", 11), Kinds.RANKS,
        "Banker's first two cards are of one rank"),
    Bet("either-pair", "Either Pair", pairs((PLAYER, BANKER)), pays("pair", 5), Kinds.RANKS,
        "Either hand's first two cards are of one rank"),
    Bet("perfect-pair", "Perfect Pair", pairs((PLAYER, BANKER)), pays("pair", 25), Kinds.CARDS,
        "Either hand's first two cards are of one rank and suit"),
    Bet("small", "Small", Showdown(deal(), small), pays("win", Fraction("1.5")),
        meaning="Four cards are dealt"),
    Bet("big", "Big", Showdown(deal(), big), pays("win", Fraction("0.54")),
        meaning="Five or six cards are dealt"),
    Bet("dragon-7", "Dragon 7", Showdown(deal(), dragon_7), pays("win", 40),
        meaning="Banker wins with a three-card 7"),
    Bet("panda-8", "Panda 8", Showdown(deal(), panda_8), pays("win", 25),
        meaning="Player wins with a three-card 8"),
    Bet("lucky-6", "Lucky 6", Showdown(deal(), lucky_6), {"three cards": 20, "two cards": 12, "lose": -1},
        meaning="Banker wins with 6"),
    Bet("dragon-bonus-player", "Dragon Bonus on Player", Showdown(deal(), dragon_bonus, False), DRAGON_BONUS,
        meaning="Player wins with a natural, or by 4 or more"),
    Bet("dragon-bonus-banker", "Dragon Bonus on Banker", Showdown(deal(), dragon_bonus, True), DRAGON_BONUS,
        meaning="Banker wins with a natural, or by 4 or more"),
)  # fmt: skip
