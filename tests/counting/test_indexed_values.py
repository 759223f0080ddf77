"""A chart with indices at every depth and count, against playing out every set of cards that may be left."""

import math
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest

import analyzer
from analyzer import Shoe, Situation
from analyzer.cards.counting import Counting, Rounding
from analyzer.simulation.count_frequencies import index_policies
from analyzer.solving.question import ask
from analyzer.solving.solution import solved_of

GAME = analyzer.game("blackjack", max_hands=2)
COPIES, TAGS = {1: 2, 6: 8, 8: 6, 10: 10}, {1: -1, 6: 1, 8: 0, 10: -1}
#: By block, total and up card: the usual move, the other move, and the least count at which that is made.
INDICES = {
    ("Hard", 16, 10): ("H", "S", 2),
    ("Hard", 14, 6): ("H", "Dh", -3),
    ("Hard", 14, 8): ("H", "S", 5),
    ("Hard", 16, 8): ("H", "S", -2),
    ("Pairs", 8, 8): ("H", "P", 0),
    ("Pairs", 10, 6): ("S", "P", 4),
}
INSURES_FROM = 3


def strategy():
    """Hit below 17 and stand from there, but for the indices."""
    cells = {}
    for cell in analyzer.chart(GAME, exact=False).cells:
        if cell.block == "Against an ace":
            cells[cell] = f"no(yes>={INSURES_FROM})"
        else:
            total = {"A,A": 12}.get(cell.row) or sum(map(int, cell.row.split(",")))
            cells[cell] = "H" if total < 17 else "S"
    for (block, row, up), (usual, other, least) in INDICES.items():
        name = f"{row},{row}" if block == "Pairs" else str(row)
        cells[Situation(block, name, str(up))] = f"{usual}({other}>={least})"
    return cells


def total_of(cards):
    return sum(cards) + 10 * (1 in cards and sum(cards) <= 11)


class PlainRound:
    """From these copies of each card. A split is twice its first hand, since neither hand counts the other's cards."""

    def __init__(self, start, running):
        self.start, self.running, self.standing = start, running, cache(self.standing)

    def dealing(self, gone, then):
        left = {card: count - gone.count(card) for card, count in self.start.items()}
        return sum(count * then(card) for card, count in left.items() if count) / sum(left.values())

    def count_at(self, seen):
        return (self.running + sum(map(TAGS.get, seen))) * 52 // (sum(self.start.values()) - len(seen))

    def standing(self, total, dealer, gone):
        if (theirs := total_of(dealer)) >= 17:
            return 1 if theirs > 21 else np.sign(total - theirs)
        return self.dealing(gone, lambda card: self.standing(total, (*dealer, card), tuple(sorted((*gone, card)))))

    def playing(self, cards, up, hole, other=(), stake=1):
        seen, total = (*cards, up, *other), total_of(cards)
        gone = tuple(sorted((*seen, hole)))
        if total > 21:
            return -stake
        is_pair = cards == (cards[0],) * 2 and not other
        cell = ("Pairs", cards[0], up) if is_pair else ("Hard" if total == sum(cards) else "Soft", total, up)
        usual, instead, least = INDICES.get(cell, ("H" if total < 17 else "S", "", math.inf))
        move = instead if self.count_at(seen) >= least else usual
        if move == "S" or stake == 2:
            return stake * self.standing(total, (up, hole), gone)
        if move == "P":
            return 2 * self.dealing(gone, lambda card: self.playing((cards[0], card), up, hole, cards[:1]))
        doubles = move == "Dh" and len(cards) == 2
        return self.dealing(gone, lambda card: self.playing((*cards, card), up, hole, other, 1 + doubles))

    def value(self, *cards):
        if len(cards) < 4:
            return self.dealing(cards, lambda card: self.value(*cards, card))
        *mine, up, hole = cards
        insurance = (1 if hole == 10 else -0.5) * (up == 1 and self.count_at(cards[:3]) >= INSURES_FROM)
        if total_of((up, hole)) == 21:
            return insurance - (total_of(mine) != 21)
        return insurance + (1.5 if total_of(mine) == 21 else self.playing(tuple(mine), up, hole))


@pytest.mark.thorough
@pytest.mark.parametrize("discards", [0, 1, 4])
def test_against_playing_out_every_shoe(discards):
    shoe = Shoe.from_counts([COPIES.get(card, 0) for card in range(1, 11)])
    question = ask(GAME, shoe, strategy=strategy(), tags="hi-lo", plays_indices=True)
    solved, ways, sums = solved_of(question.solution()), {}, {}
    for gone in product(range(discards + 1), repeat=len(COPIES)):
        if sum(gone) == discards and (sets := math.prod(map(math.comb, COPIES.values(), gone))):
            running = int(np.dot(gone, list(TAGS.values())))
            start = {card: count - out for (card, count), out in zip(COPIES.items(), gone, strict=True)}
            ways[running] = ways.get(running, 0) + sets
            sums[running] = sums.get(running, 0) + sets * PlainRound(start, running).value()
    values = solved.engine.count_values.at_every_depth(solved, question.counting, index_policies(question.strategy))
    found = values.means(np.array(list(ways)), np.full(len(ways), shoe.size - discards))
    assert found == pytest.approx([sums[running] / ways[running] for running in ways], abs=1e-9)


@pytest.mark.parametrize("rounding", Rounding)
def test_the_least_running_count_that_reaches_an_index(rounding):
    counting = Counting.read(Shoe.decks(2), "halves", rounding, Fraction(-3, 2))
    counts, left = np.mgrid[-6:7, 1:105]
    least = counting.least_steps(counts, left)
    assert (counting.rounded(least, left) >= counts).all()
    assert (counting.rounded(least - 1, left) < counts).all()
