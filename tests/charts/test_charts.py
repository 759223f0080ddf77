import random
from fractions import Fraction

import pytest

import analyzer
from analyzer import Shoe, Situation
from analyzer.strategies.blocks import condensed
from tests import textbook
from tests.conftest import shoe_of, thorough
from tests.oracles import count, dealing, mean

BLOCKS = {"Hard": "hard", "Soft": "soft", "Pairs": "pair"}


def by_the_book(spot):
    up = 11 if spot.up_card == 1 else spot.up_card
    if spot.pair:
        return textbook.symbol("pair", 11 if spot.pair == 1 else spot.pair, up)
    return textbook.symbol("soft" if spot.soft else "hard", spot.total, up) if spot.total else "no"


@pytest.mark.parametrize("decks", [thorough(4), 6, thorough(8)])
def test_blackjack_is_the_textbook_chart_or_provably_better(decks):
    game = analyzer.game("blackjack", surrender="late")
    grade = analyzer.grade(game, by_the_book, Shoe.decks(decks))
    different = {cell for cell, plan in grade.ours.cells.items() if plan != grade.graded.cells[cell]}
    # Once two-card 16s have surrendered, the longer ones that are left do better to stand.
    assert different - {Situation("Soft", "12", "5"), Situation("Soft", "12", "6")} == {Situation("Hard", "16", "10")}
    assert [(mistake.played, mistake.best) for mistake in grade.mistakes] == [("Rh", "Rs")]
    assert grade.optimal_ev > grade.ours.ev == grade.ev + grade.mistakes[0].cost


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "rules"),
    [("blackjack", {"surrender": "early"}), ("pontoon-prague", {}), ("duel", {}), ("plain-21", {})],
    ids=str,
)
def test_no_change_of_one_cell_gains(name, rules):
    game, shoe = analyzer.game(name, **rules), Shoe.decks(1)
    chart, draw = analyzer.chart(game, shoe, exact=False), random.Random(4)
    close = [departure.situation for departure in chart.departures[:15]]
    for cell in [*close, *draw.sample(sorted(chart.cells), 15)]:
        for plan in chart._cells.plans(cell):
            changed = analyzer.Chart(game, shoe, {**chart.cells, cell: plan}, exact=False).ev
            assert changed <= chart.ev + 1e-13
            assert chart.cost_of(cell, plan) == pytest.approx(chart.ev - changed, abs=1e-13)


def test_a_charts_value_against_dealing_it_out():
    class ByTheBook(dealing.Blackjack):
        def ways_to_start(self, rounds):
            return [] if rounds[0][1].insured else super().ways_to_start(rounds)

        def unsplit_values(self, up, hand, _seen, actions):
            total, soft = count(hand.cards)
            place = ("pair", 11 if soft else total // 2) if "split" in actions else ("soft" if soft else "hard", total)
            letters = textbook.symbol(*place, 11 if up == 1 else up).upper()
            names = {"H": "hit", "S": "stand", "D": "double", "P": "split", "R": "surrender"}
            return {names[letter]: -at for at, letter in enumerate(letters)}

    game, cards = analyzer.game("blackjack", surrender="late"), [1, 1, 3, *[6] * 3, *[8] * 4, *[10] * 10]
    assert analyzer.solve(game, shoe_of(cards), strategy=by_the_book).ev == mean(
        ByTheBook(cards, game.rules).distribution()
    )


@pytest.mark.parametrize(
    "rules", [{}, thorough({"max_hands": 1}), thorough({"max_hands": 2, "double_on": "none"})], ids=str
)
def test_every_blackjack_chart_has_soft_12_and_hard_4(rules):
    cells = analyzer.chart(analyzer.game("blackjack", **rules), exact=False).cells
    assert cells[Situation("Hard", "4", "7")] == cells[Situation("Soft", "12", "7")] == ("hit",)


def test_equal_rows_and_blocks_merge():
    hard = condensed(analyzer.chart(analyzer.game("blackjack"), exact=False).blocks)[0]
    assert [row.label for row in hard.rows] == ["4-8", "9", "10", "11", "12", "13-16", "17+"]
    titles = [block.title for block in condensed(analyzer.chart(analyzer.game("pontoon")).blocks)]
    assert "4 cards / 4 cards, doubled once / 4 cards, doubled twice" in titles


def test_a_shoe_rich_in_tens_insures():
    chart = analyzer.chart(analyzer.game("pontoon"), Shoe.from_counts([4] * 9 + [30]))
    assert chart.symbol(Situation("Against an ace", "Insurance", "A")) == "yes"
    assert chart.symbol(Situation("Against an ace", "Even money", "A")) == "yes"


def test_without_splits_the_departures_add_up_to_what_the_chart_gives_away():
    chart = analyzer.chart(analyzer.game("pontoon"), Shoe.decks(1))
    costs = [departure.cost for departure in chart.departures]
    assert costs == pytest.approx(sorted(costs, reverse=True), rel=1e-6)
    assert sum(costs) == pytest.approx(chart.optimal_ev - chart.ev, abs=1e-13)
    assert chart.optimal_ev - chart.ev > 1e-4


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["duel", "pontoon", "blackjack"])
def test_the_full_listing_agrees_with_hand(name):
    game, shoe = analyzer.game(name), Shoe.decks(1)
    listed = [each for each in analyzer.chart(game, shoe).combinations if "insurance" not in each.actions]
    pairs = [each for each in listed if "split" in each.actions]
    for each in random.Random(2).sample(listed, 25) + pairs[::25]:
        advice = analyzer.hand(game, shoe, after=each.after, **each.cards)
        assert (advice.actions, advice.best) == (each.actions, each.best)
        assert all(isinstance(value, Fraction) for value in each.actions.values())


def test_baccarat_lists_its_bets_best_first():
    assert [bet.bet for bet in analyzer.chart(analyzer.game("baccarat")).bets] == ["banker", "player", "tie"]
    assert analyzer.chart(analyzer.game("baccarat", tie_pays=10)).bets[0].bet == "tie"
