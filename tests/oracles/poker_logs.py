"""A small simulator of three poker games, which shares no code with the analyser. It plays by rules of thumb."""

import random
from collections import Counter
from itertools import combinations

RANKS = "23456789TJQKA"
DECK = [rank + suit for rank in RANKS for suit in "cdhs"]
NAMES = [
    "high card", "pair", "two pair", "three of a kind", "straight", "flush", "full house", "four of a kind",
    "straight flush", "royal flush",
]  # fmt: skip
JACKS = dict(zip(NAMES, [0, 1, 2, 3, 4, 6, 9, 25, 50, 800], strict=True))
BLIND = dict(zip(NAMES, [0, 0, 0, 0, 1, 1.5, 3, 10, 50, 500], strict=True))
RAISE = dict(zip(NAMES, [1, 1, 2, 3, 4, 5, 7, 20, 50, 100], strict=True))


def strength(cards):
    """The place of the best five cards' name, and their deciding ranks."""
    if len(cards) > 5:
        return max(map(strength, combinations(cards, 5)))
    groups = sorted(((n, rank) for rank, n in Counter(RANKS.index(card[0]) for card in cards).items()), reverse=True)
    shape, ranks = zip(*groups, strict=True)
    if len(shape) < 5:
        return {(4,): 7, (3, 2): 6, (3,): 3, (2, 2): 2, (2,): 1, (): 0}[tuple(n for n in shape if n > 1)], ranks
    ranks = (3, 2, 1, 0, -1) if ranks == (12, 3, 2, 1, 0) else ranks
    is_straight, is_flush = ranks[0] - ranks[4] == 4, len({card[1] for card in cards}) == 1
    if is_straight and is_flush:
        return 8 + (ranks[0] == 12), ranks
    return 5 if is_flush else 4 * is_straight, ranks


def machine_line(cards):
    place, ranks = strength(cards)
    return "nothing" if place == 0 or (place == 1 and ranks[0] < RANKS.index("J")) else NAMES[place]


def jacks_or_better(rounds, seed=1, lines=1, pays=JACKS):
    """Rows of the dealt cards, those held, those drawn, the line and its pay."""
    shuffler = random.Random(seed)
    for number in range(1, rounds + 1):
        dealt = shuffler.sample(DECK, 5)
        counts, rest = Counter(card[0] for card in dealt), [card for card in DECK if card not in dealt]
        held = [card for card in dealt if counts[card[0]] > 1] or [card for card in dealt if card[0] in "JQKA"]
        held = dealt if strength(dealt)[0] > 3 else held
        for _ in range(lines):
            drawn = shuffler.sample(rest, 5 - len(held))
            line = machine_line(held + drawn)
            yield {
                "round": number,
                "dealt": dealt,
                "held": held,
                "drawn": drawn,
                "line": line,
                "pay": pays.get(line, 0),
            }


def ultimate(rounds, seed=1):
    """Rows of the cards, the play bet (0 for a fold), the hand's name and the net."""
    shuffler = random.Random(seed)
    for _ in range(rounds):
        cards = shuffler.sample(DECK, 9)
        own, dealer, board = cards[:2], cards[2:4], cards[4:]
        mine, his = strength(own + board), strength(dealer + board)
        bet = (
            4
            if own[0][0] == own[1][0] or "A" in "".join(own)
            else 2
            if strength(own + board[:3])[0]
            else min(mine[0], 1)
        )
        even = bet + (his[0] > 0)
        net = -2 if not bet else even + BLIND[NAMES[mine[0]]] if mine > his else -even - 1 if mine < his else 0
        yield {"own": own, "dealer": dealer, "board": board, "bet": bet, "name": NAMES[mine[0]], "net": net}


def caribbean(rounds, seed=1):
    """The dealer's first card shows, and the player raises with a pair, or with an ace against a low card."""
    shuffler = random.Random(seed)
    for _ in range(rounds):
        cards = shuffler.sample(DECK, 10)
        own, dealer = cards[:5], cards[5:]
        mine, his = strength(own), strength(dealer)
        raises = mine[0] > 0 or (mine[1][0] == 12 and dealer[0][0] in "234567")
        net = 1 + 2 * RAISE[NAMES[mine[0]]] if mine > his else -3 * (mine < his)
        yield {
            "own": own,
            "dealer": dealer,
            "raises": raises,
            "net": -1 if not raises else net if his >= (0, (12, 11)) else 1,
        }
