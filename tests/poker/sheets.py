"""A sheet of each kind that the kit can write, and short decks on which brute force can play them."""

import random
from fractions import Fraction

from analyzer import Check, Deck, Draw, Fold, Line, Poker, PokerSheet, Pull, Raise, Ranking, Street, Wager

TWO, THREE, FOUR = Ranking(2), Ranking(3), Ranking(4)
PAYS_2 = {"straight flush": 4, "pair": "3:2"}
PAYS_3 = {"straight flush": 9, "three of a kind": 7, "straight": 2, "flush": "3:2", Line("pair", at_least="K K"): 0}
PAYS_4 = {"four of a kind": 30, "straight flush": 9, "three of a kind": 3, "flush": 2, Line("two pair", kicker="Q"): 1}
PAYS_5 = {"royal flush": 50, "four of a kind": 9, "full house": 4, "flush": 3, "straight": 2, "two pair": 0}
OUT_OF_ORDER = {
    Line("royal flush", natural=True): 20, Line("wild royal", "royal flush", natural=False): 3, "straight": 1,
    "flush": 4, "pair": 1, Line("three aces", "three of a kind", of="A"): 6, Line("two kings", holding="K K"): 2,
}  # fmt: skip
HIGH_CARDS = {Line(f"{rank} high", "high card", of=rank): pays for rank, pays in (("A", 3), ("K", 1), ("Q", 0))}
PLAY, BETS = [Fold(), Raise(1)], [Fold(), Raise(1), Raise(3, needs="pair")]
EARLY = [Check(), Raise(3, final=True)]


def against(ranking, pays, *stages, **more):
    wagers = [
        Wager("ante", unqualified="pushes"),
        Wager("blind", pays, wins=0, bad_beat={"pair": 2}),
        Wager("super", dict(list(pays.items())[:2]), stake=Fraction(1, 2), win_or_lose=True, unqualified="wins"),
        Wager("play", stake=0),
    ]
    return PokerSheet(ranking=ranking, stages=stages, wagers=wagers, **{"qualifier": "K K", **more})


def alone(ranking, pays, *stages, stake=1, **more):
    return PokerSheet(ranking=ranking, stages=stages, wagers=[Wager("bet", pays, stake=stake)], **more)


def street(player=0, community=0, down=0, up=0, actions=()):
    return Street(player=player, community=community, dealer=down, dealer_up=up, actions=actions)


PULL = [Pull(), Check("ride")]
NO_STRAIGHTS = Ranking(3, ["flush", "three of a kind", "pair"])
#: By name: the number of cards in its deck, and the sheet.
SHEETS = {
    "stud": (10, against(THREE, PAYS_3, street(3, down=3, actions=BETS), bonus={"straight": 1}, qualifier="A")),
    "no decision": (10, against(TWO, PAYS_2, street(2, down=2), street(actions=[Raise(1)]), ties="lose")),
    "best of more": (10, against(FOUR, PAYS_4, street(4, down=4, up=1, actions=BETS), ties="win")),
    "five each": (11, against(Ranking(5), PAYS_5, street(5, down=4, up=1, actions=PLAY), qualifier="A K")),
    "up cards later": (9, against(THREE, PAYS_3, street(3, 0, 1, 1, EARLY), street(up=1, actions=PLAY))),
    "all face up": (9, against(TWO, PAYS_2, street(2, up=1, actions=PLAY), street(up=1))),
    "own cards later": (9, against(THREE, PAYS_3, street(1, 0, 2, 1, EARLY), street(1, actions=BETS), street(1))),
    "own cards after a board": (9, against(THREE, PAYS_3, street(1, 1, 2, actions=PLAY), street(1, actions=BETS))),
    "one hole card": (10, against(THREE, PAYS_3, street(1, 0, 1, 0, EARLY), street(0, 2, actions=BETS), street(0, 1))),
    "two hole cards": (
        10, against(Ranking(5), PAYS_5, street(2, 0, 2, 0, EARLY), street(0, 3, actions=BETS), street(0, 1, 0, 0, PLAY))
    ),
    "three hole cards": (10, against(FOUR, PAYS_4, street(3, 1, 2, actions=BETS), street(0, 1))),
    "long board": (10, against(Ranking(5), PAYS_5, street(2, 3, 2, actions=PLAY), street(0, 2), qualifier="two pair")),
    "custom order": (10, against(NO_STRAIGHTS, {"flush": 3}, street(2, 1, 2, actions=BETS), street(0, 1))),
    "ace below a ten": (10, against(Ranking(3, ace_below="T"), PAYS_3, street(3, down=3, actions=PLAY))),
    "pulls": (11, alone(FOUR, PAYS_4, street(2, actions=PULL), street(0, 1, actions=PULL), street(0, 2), stake=3)),
    "streets": (12, alone(THREE, PAYS_3, street(1, actions=PLAY), street(1, actions=BETS), street(0, 2))),
    "high cards": (10, alone(THREE, HIGH_CARDS, street(2, actions=PLAY), street(1))),
    "machine": (10, alone(THREE, OUT_OF_ORDER, street(3), Draw(), machine=True)),
    "named suits": (10, alone(THREE, {Line("spade ace", holding="As"): 3, "pair": 1}, street(3), Draw(1))),
    "bets and a draw": (9, alone(THREE, PAYS_3, street(2, actions=EARLY), street(2, actions=BETS), Draw(2))),
    "five and a draw": (10, alone(Ranking(5), PAYS_5, street(5), Draw(), machine=True)),
}  # fmt: skip


def short_deck(size, seed):
    """Some cards. By turns their suits are alike, alike in pairs, all unlike, and mostly one, so that flushes come."""
    chance, kind = random.Random(seed), seed % 4
    if kind == 0:
        return [rank + suit for rank in "AKQ" for suit in "shdc"[: 4 if size > 9 else 3]]
    if kind == 1:
        return [*(rank + suit for rank in "AKQJT"[: (size - 1) // 2] for suit in "sh"), "Kd", "Kc"]
    first = ["As", "Kh"] if kind == 2 else ["As", "Ks", "Qs", "Js", "Ts", "2s"]
    others = [rank + suit for rank in "AKQJT23" for suit in "shdc" if rank + suit not in first]
    return first + chance.sample(others, size - len(first))


def game_of(sheet, deck=Deck.STANDARD):
    return type("Made", (Poker,), {"deck": deck, "sheet": lambda self: sheet})()
