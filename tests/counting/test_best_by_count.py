"""Given a count, every later choice is the best for that count."""

import csv
from collections import Counter
from fractions import Fraction
from functools import partial

import pytest

import analyzer
from analyzer import Kinds, Shoe
from analyzer.cards.counting import Counting
from analyzer.cards.notation import parse_cards
from analyzer.charts.indices import IndexFinder
from tests.conftest import ROOT, thorough
from tests.oracles.beliefs import BestPlay, remainders

hand = partial(analyzer.hand, splits="best")
BLACKJACK = analyzer.game("blackjack", insurance=False)
#: By rank, from the ace to the king.
HI_LO, KINGS_APART = (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1, -1, -1, -1), (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1, -1, -1, 1)
THREES = "Ac Ac 3c 3c 3c 3c 3c 3c 6c 6c 6c 9c 9c" + " Tc" * 16
SEVENS = "6s 6s 7s 7s 7s 7h 7h 8s 8h" + " Qc" * 15

with (ROOT / "tests/figures/best-by-count.csv").open() as file:
    FIGURES = list(csv.DictReader(file))


def shoe_with(cards):
    held = Counter(parse_cards(cards))
    return Shoe.from_counts([held[card] for card in Kinds.CARDS.cards])


def dealt_out(game, cards, seats, tags, left, running_count, after=()):
    """By going through every remainder that has the count. A split hand's seats hold the pair first dealt."""
    cards, seats = parse_cards(cards), {seat: parse_cards(held) for seat, held in seats.items()}
    unseen = Counter(cards) - Counter(card for held in seats.values() for card in held)
    total = sum(tags[card.rank - 1] for card in cards) - running_count
    decks = remainders(unseen.elements(), left, lambda card: tags[card.rank - 1], total)
    return BestPlay(game.bet(), lambda card: game.name == "spanish-21" and card.value in (6, 7, 8)).values(
        decks, seats, after
    )


@pytest.mark.one_quick_case
@pytest.mark.parametrize("row", FIGURES, ids=lambda row: f"{row['command'].split('--player ')[1][:14]} {row['figure']}")
def test_the_figures_of_a_plain_solver(row, document):
    found = document(f"{row['command']} --splits best")["actions"][row["figure"].removeprefix("actions.")]
    assert found["value"] == pytest.approx(float(row["decimal"]), abs=1e-9)
    assert float(Fraction(found["fraction"])) == found["value"]


@pytest.mark.parametrize(
    ("game", "cards", "player", "dealer", "tags", "left", "running_count"),
    [
        thorough(BLACKJACK.with_rules(max_hands=3), THREES, "3c 3c", "6c", HI_LO, 21, -2),
        thorough(BLACKJACK.with_rules(max_hands=2), THREES, "3c 6c", "Tc", HI_LO, 19, -4),
        (BLACKJACK.with_rules(max_hands=2), THREES.replace("Tc", "Kc", 6), "3c 3c", "9c", KINGS_APART, 20, -4),
        thorough(BLACKJACK, THREES, "3c 3c", "Tc", HI_LO, 23, -2),
        thorough(analyzer.game("free-bet", insurance=False, max_hands=3), THREES, "3c 3c", "6c", HI_LO, 21, -2),
        thorough(analyzer.game("double-exposure", max_hands=3), THREES, "3c 3c", "6c 9c", HI_LO, 20, -2),
        thorough(analyzer.game("spanish-21", insurance=False, max_hands=3), SEVENS, "7s 7s", "6s", HI_LO, 17, -3),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_a_small_shoe_against_every_remainder(game, cards, player, dealer, tags, left, running_count):
    seats, count = {"player": player, "dealer": dealer}, {"tags": tags, "left": left, "running_count": running_count}
    expected = dealt_out(game, cards, seats, **count)
    assert hand(game, shoe_with(cards), **seats, **count).actions == expected
    explained = analyzer.explain(game, shoe_with(cards), splits="best", depth=2, **seats, **count)
    for action in explained.root.branches:
        assert action.value == expected[action.label]
        assert not action.branches or action.value == sum(branch.share for branch in action.branches)
    hit = next(action for action in explained.root.branches if action.label == "hit")
    for card in (card for card in hit.branches if any(each.best for each in card.branches)):
        assert next(each.value for each in card.branches if each.best) == max(each.value for each in card.branches)


@pytest.mark.thorough
def test_a_split_is_worth_its_hands_at_the_counts_that_their_cards_make():
    game, shoe, situation = BLACKJACK.with_rules(max_hands=2), Shoe.decks(2), {"dealer": "6", "tags": "hi-lo"}
    explained = analyzer.explain(game, shoe, player="2 2", left=60, running_count=-9, splits="best", **situation)
    first_hand = explained.root.branches[-1].branches[0]
    for card in first_hand.branches:
        second = min(card.cards)
        count = {"left": 59, "running_count": -9 + HI_LO[second.rank - 1]}
        alone = hand(game, shoe, player=[*parse_cards("2"), second], after="split", **count, **situation)
        assert card.value == alone.actions[alone.best]


def test_a_whole_bet_is_played_for_the_count_too():
    game, cards = BLACKJACK.with_rules(max_hands=2), "3c 3c 3c 3c 6c 6c 6c" + " Tc" * 16
    plain, shoe = BestPlay(game.bet()), shoe_with(cards)
    decks = remainders(parse_cards(cards), 20, lambda card: HI_LO[card.rank - 1], -6)
    worlds = {((), plain.kinds(deck)): chance for deck, chance in decks.items()}
    expected = sum(net * chance for net, chance in plain.nets(game.bet().start, worlds).items())
    assert analyzer.explain(game, shoe, tags="hi-lo", left=20, running_count=-3, splits="best").root.value == expected


@pytest.mark.thorough
def test_a_given_strategy_is_kept():
    game, situation = BLACKJACK.with_rules(max_hands=2), {"player": "2 2", "dealer": "6"}
    count = {"tags": "hi-lo", "left": 156, "running_count": -33}
    best, charted = (hand(game, strategy=each, **situation, **count) for each in (None, analyzer.chart(game)))
    assert (best.best, charted.best) == ("split", "hit")
    assert charted.actions["stand"] == best.actions["stand"]
    assert round(float(charted.actions["hit"]), 3) == -0.110


@pytest.mark.parametrize(
    ("name", "player", "dealer", "cell"),
    [
        ("blackjack", "2 2", "6", ("Pairs", "2,2", "6")),
        thorough("blackjack", "8 8", "T", ("Pairs", "8,8", "10")),
        thorough("free-bet", "4 4", "5", ("Pairs", "4,4", "5")),
    ],
)
def test_a_cell_is_worth_what_its_hand_is_at_each_count(name, player, dealer, cell):
    game, shoe = analyzer.game(name), Shoe.decks(4)
    plans = analyzer.chart(game, shoe, exact=False).cells
    finder = IndexFinder(game, shoe, plans, Counting.read(shoe, "hi-lo", None), 120)
    (situation,) = (each for each in plans if each.labels == cell)
    leads = [finder.lead(situation, (action, "hit"), ("hit",)) for action in ("split", "stand")]
    for count in (-30, -9, 14):
        actions = hand(game, shoe, player=player, dealer=dealer, tags="hi-lo", left=120, running_count=count).actions
        split, stand = (lead[finder.values.running_counts.index(count)] for lead in leads)
        expected = (actions["split"] - actions["hit"]) / (actions["stand"] - actions["hit"])
        assert split / stand == pytest.approx(expected, rel=1e-9)


@pytest.mark.thorough
def test_small_pairs_are_split_as_far_down_as_the_peer_splits_them():
    """It splits 3,3 against a 4 down to -8, and 2,2 against a 6 down to -14, which is too rare to be given."""
    chart = analyzer.chart(analyzer.game("blackjack"), tags="hi-lo", exact=False)
    indices = {each.situation.labels[1:]: each.index for each in chart.indices if each.situation.block == "Pairs"}
    assert round(indices["3,3", "4"]) == -8
    assert indices.get(("2,2", "6"), -14) < -13
    for true_count, best in ((-13, "split"), (-15, "hit")):
        assert (
            hand(chart.game, player="2 2", dealer="6", tags="hi-lo", left=156, running_count=3 * true_count).best
            == best
        )
