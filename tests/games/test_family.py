"""Spanish 21, Free Bet, Double Exposure and British Pontoon, against plain solvers and published figures."""

import csv
from collections import Counter
from fractions import Fraction
from itertools import permutations

import pytest

import analyzer
from analyzer import Kinds, Shoe
from analyzer.cards.notation import parse_cards
from tests.conftest import ROOT, exactly, thorough
from tests.oracles import family, mean
from tests.strategies.cases import one_in

PLAIN = {
    "spanish-21": family.Spanish21,
    "free-bet": family.FreeBet,
    "double-exposure": family.DoubleExposure,
    "pontoon-british": family.BritishPontoon,
}
SEVENS = "6s 7s 7s 7s 7h 8s 8h " + "Kc " * 12
SIXES_AND_EIGHTS = "Ac 3c 6s 6h 6h 7s 7h 8s 8s " + "Qd " * 11
LOW_CARDS = "Ac Ac Ac 2c 2c 3c 4c 5c 9c " + "Kc " * 11
PAIRS = "Ac Ac Ac 4c 4c 5c 8c 8c 8c " + "Kc " * 12


def tables(name, cards, splits="cdz", **rules):
    """Ours, with its shoe, and the plain solver's."""
    cards = parse_cards(cards)
    held = Counter(cards)
    shoe = Shoe.from_counts([held[card] for card in Kinds.CARDS.cards])
    game = analyzer.game(name, **rules)
    plain = [(card.value, card.suit if name == "spanish-21" else "") for card in cards]
    return (
        game.with_rules(insurance=False) if "insurance" in game.rules else game,
        shoe,
        PLAIN[name](plain, splits, **rules),
    )


with (ROOT / "tests/figures/variants.csv").open() as file:
    FIGURES = list(csv.DictReader(file))


@pytest.mark.parametrize("row", one_in(3, FIGURES), ids=lambda row: row["command"].split()[1])
def test_one_deck_gives_the_fraction_of_a_plain_solver(row, document):
    assert exactly(document(row["command"], "--splits", "cdz")["bets"]["main"]["ev"]) == Fraction(row["fraction"])


@pytest.mark.parametrize(
    ("name", "rules", "splits", "edge"),
    [
        ("spanish-21", {}, "cdz", "0.776829"),
        thorough("spanish-21", {"bonus_after_split": False}, "cdz", "0.802106"),
        thorough("spanish-21", {"bonus_after_split": False}, "cdp1", "0.799380"),
        thorough("spanish-21", {"bonus_after_split": False, "max_doubles": 3}, "cdz", "0.4406"),
        thorough("free-bet", {}, "cdz", "1.01"),
        ("pontoon-british", {}, "cdz", "0.427"),
    ],
)
def test_the_house_edge_is_the_published_one(name, rules, splits, edge):
    found = analyzer.solve(analyzer.game(name, **rules), splits=splits).house_edge
    assert f"{float(100 * found):.{len(edge) - 2}f}" == edge


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "cards", "splits", "rules"),
    [
        ("spanish-21", SEVENS, "cdz", {"max_hands": 2}),
        ("spanish-21", SEVENS, "cdz", {"max_hands": 4}),
        ("spanish-21", SEVENS, "cdp1", {"max_hands": 2}),
        ("spanish-21", SIXES_AND_EIGHTS, "cdz", {"max_hands": 3}),
        ("spanish-21", LOW_CARDS, "cdz", {"max_hands": 1, "max_doubles": 3}),
        ("free-bet", PAIRS, "cdz", {"max_hands": 3}),
        ("free-bet", PAIRS, "cdp1", {"max_hands": 2}),
        ("double-exposure", PAIRS, "cdz", {"max_hands": 2}),
        ("double-exposure", PAIRS, "cdp1", {"max_hands": 3}),
        ("pontoon-british", PAIRS, "cdz", {"max_hands": 3}),
        ("pontoon-british", LOW_CARDS, "cdp1", {"max_hands": 2}),
    ],
)
def test_a_small_shoe_is_worth_what_dealing_it_out_gives(name, cards, splits, rules):
    game, shoe, plain = tables(name, cards, splits, **rules)
    solution, chances = analyzer.solve(game, shoe, splits=splits), plain.distribution()
    assert solution.splits == (rules["max_hands"] > 1)
    assert solution.ev == mean(chances)
    assert solution.variance == sum(net * net * chance for net, chance in chances.items()) - mean(chances) ** 2
    assert solution.in_floats().variance == pytest.approx(solution.variance, abs=1e-12)
    expected = {net: chance for net, chance in chances.items() if chance}
    assert dict(solution.distribution) == (pytest.approx(expected, abs=5e-4) if solution.resplits else expected)


@pytest.mark.parametrize(
    ("name", "cards", "player", "dealer"),
    [
        thorough("spanish-21", SEVENS, "7s 7s", "Kc"),
        thorough("spanish-21", SEVENS, "7h 7s", "6s"),
        thorough("spanish-21", SEVENS, "6s 8s", "7s"),
        thorough("spanish-21", SEVENS, "6s 8h", "7h"),
        ("free-bet", PAIRS, "4c 4c", "5c"),
        thorough("double-exposure", PAIRS, "8c 8c", "4c Kc"),
        thorough("pontoon-british", PAIRS, "Ac Ac", ""),
        ("pontoon-british", PAIRS, "4c 5c", ""),
    ],
)
def test_each_action_is_worth_what_dealing_it_out_gives(name, cards, player, dealer):
    game, shoe, plain = tables(name, cards, max_hands=3)
    own, shown = (
        tuple((card.value, card.suit if name == "spanish-21" else "") for card in parse_cards(each))
        for each in (player, dealer)
    )
    expected = plain.values(family.holding(*shown), family.Hand(own))
    assert analyzer.hand(game, shoe, player=player, dealer=dealer, splits="cdz").actions == expected
    explanation = analyzer.explain(game, shoe, player=player, dealer=dealer, depth=2)
    forks = [explanation.root]
    for fork in forks:
        forks += [branch for branch in fork.branches if branch.branches]
        assert sum(branch.share for branch in fork.branches) == fork.value, fork.label


@pytest.mark.thorough
def test_a_later_hand_of_a_free_split_has_nothing_to_lose():
    game, shoe, plain = tables("free-bet", PAIRS, "cdp1", max_hands=3)
    eight, king = (8, ""), (10, "")
    free, paid = (
        analyzer.hand(game, shoe, player="8 K", dealer="K", after=after) for after in ("split, later-hand", "split")
    )
    assert free.actions == plain.values((king,), family.Hand((eight, king), paid=0, free=1, split=True), eight)
    assert paid.actions == plain.values((king,), family.Hand((eight, king), split=True), eight)
    assert (free.after, free.actions["hit"] >= 0 > paid.actions["hit"]) == (("split", "later-hand"), True)


@pytest.mark.thorough
def test_splitting_a_free_hand_again_makes_two_free_hands():
    game, shoe, plain = tables("free-bet", PAIRS, "cdp1", max_hands=3)
    advice = analyzer.hand(game, shoe, player="8 8", dealer="5", after="split, later-hand")
    deck, eight = list(plain.deck), (8, "")
    for card in (eight, eight, eight, (5, "")):
        deck.remove(card)
    plain.deck = tuple(sorted([*deck, eight, eight, (5, "")]))
    plain.max_hands = 2
    rounds = (
        (p, family.Round(rest, ((5, ""),), hole, (), plain.added(eight), eight, ((eight, eight),)))
        for p, hole, rest in plain.deal(tuple(deck), 1)
    )
    assert advice.actions["split"] == sum(p * mean(plain.play(now)) for p, now in rounds)


def test_free_stakes_are_not_money_staked():
    """Every hand is a pair of fives, which doubles for free against the dealer's five."""
    game = analyzer.game("free-bet", max_hands=1)
    solution = analyzer.solve(game, Shoe.from_counts([0, 0, 0, 0, 40, 0, 0, 0, 0, 0]), strategy=lambda spot: "Dh")
    assert (solution.ev, solution.average_stake) == (-1, 1)
    assert solution.settlements[0].parts == (("free bet loses", 1), ("lose", 1))


def test_the_dealer_makes_22_as_often_as_is_published():
    """Standing on anything, the player gains 1 from each 22 that no longer pushes."""
    rules = {"dealer_hits_soft_17": True, "naturals": "none", "insurance": False, "max_hands": 1}
    pushing, busting = (
        analyzer.solve(analyzer.game("blackjack", dealer_22_pushes=pushes, **rules), strategy=lambda spot: "stand").ev
        for pushes in (True, False)
    )
    assert round(float(busting - pushing), 6) == 0.073536


def test_even_money_is_worth_one_whatever_a_blackjack_pays():
    game = analyzer.game("blackjack", even_money=True, blackjack_pays="6/5", insurance=False)
    advice = analyzer.hand(game, player="A K", dealer="A")
    assert advice.before_peek == {"play on": Fraction(6, 5) * Fraction(214, 309), "even-money": 1}
    assert advice.best == "even-money"
    gain = analyzer.solve(game).ev - analyzer.solve(game.with_rules(even_money=False)).ev
    assert gain == Fraction(2 * 24 * 96 * 23, 312 * 311 * 310) * (1 - advice.before_peek["play on"])


@pytest.mark.parametrize(("written", "totals"), [("9-10", {9, 10}), ("hard 8 to 11", {8, 9, 10, 11}), (11, {11})])
def test_any_range_of_hard_totals_may_double(written, totals):
    game = analyzer.game("blackjack", double_on=written, max_hands=1)
    doubling = {
        5 + card for card in range(2, 11) if "double" in analyzer.hand(game, player=[5, card], dealer=6).actions
    }
    assert doubling == totals
    assert "double" not in analyzer.hand(game, player="A 8", dealer=6).actions


@pytest.mark.parametrize("written", ["11-9", "3-9", "9-22", "soft 18", "9,10", ""])
def test_other_totals_are_refused(written):
    with pytest.raises(analyzer.RuleError, match="hard totals such as 9-11"):
        analyzer.game("blackjack", double_on=written)


@pytest.mark.thorough
def test_suits_that_are_not_given_are_averaged_over():
    game, shoe = analyzer.game("spanish-21"), Shoe.decks(1)
    bare = analyzer.hand(game, shoe, player="7 7", dealer=2)
    # One deck has a seven of each suit, so any two suits are as likely as any other two.
    suited = [analyzer.hand(game, shoe, player=f"7{a} 7{b}", dealer=2).actions for a, b in permutations("cdhs", 2)]
    assert bare.actions == {name: sum(each[name] for each in suited) / 12 for name in suited[0]}
    bare, mixed, clubs, spades = (
        analyzer.hand(game, player=cards, dealer=2).actions["hit"] for cards in ("7 8", "7c 8d", "7c 8c", "7s 8s")
    )
    assert (bare, spades > clubs > mixed) == ((12 * mixed + 3 * clubs + spades) / 16, True)
    assert "With 6s 8s it can be best to hit" in analyzer.hand(game, player="6 8", dealer=6).assumptions[0]
    with pytest.raises(analyzer.HandError, match="Suits matter for player 7 8"):
        analyzer.explain(game, player="7 8", dealer=2)
    assert not any("Suits" in note for note in analyzer.hand(game, player="K 6", dealer=7).assumptions)
