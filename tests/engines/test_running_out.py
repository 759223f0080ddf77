"""Shoes that can run out: answered where that cannot move a digit, with a bound that dealing them out confirms."""

import math
import re
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations

import pytest

import analyzer
from analyzer import RunOutError, Shoe
from analyzer.engines.shoe.exhaustion.boxes import bound_of_boxes
from analyzer.solving.solution import solved_of
from tests.conftest import shoe_of, thorough
from tests.oracles import count

HI_LO = {1: -1, 10: -1, 7: 0, 8: 0, 9: 0} | dict.fromkeys(range(2, 7), 1)
#: Splitting tens and hitting them all would exhaust it.
ORDINARY = Shoe.from_counts([2, 1, 1, 3, 3, 0, 2, 1, 1, 6])
RAN_OUT = None


def splits_all_and_hits_to_17(spot):
    if spot.total is None:
        return "decline"
    return "split" if "split" in spot.actions else "hit" if spot.total < 17 else "stand"


def draw(deck, then):
    """The chance of each result, where `then` gives those after a card."""
    if not deck:
        return {RAN_OUT: Fraction(1)}
    results = Counter()
    for card in set(deck):
        at = deck.index(card)
        for result, chance in then(card, deck[:at] + deck[at + 1 :]).items():
            results[result] += chance * Fraction(deck.count(card), len(deck))
    return results


@cache
def dealt_out(cards, boxes=1):
    """Blackjack with no aces, by that strategy, card by card with the hole card in its place."""

    @cache
    def house(deck, held, totals):
        if count(held)[0] < 17 and min(totals) <= 21:
            return draw(deck, lambda card, rest: house(rest, (*held, card), totals))
        theirs = count(held)[0]
        return {sum(-1 if ours > 21 else 1 if theirs > 21 else (ours > theirs) - (ours < theirs) for ours in totals): 1}

    @cache
    def play(deck, dealer, totals, hand, waiting, made, later_boxes):
        def go_on(deck, totals=totals, hand=hand, waiting=waiting, made=made, later_boxes=later_boxes):
            return play(deck, dealer, tuple(sorted(totals)), hand, waiting, made, later_boxes)

        if len(hand) == 2 and hand[0] == hand[1] and made < 4:
            return go_on(deck, hand=hand[:1], waiting=(*waiting, hand[:1]), made=made + 1)
        if len(hand) < 2 or sum(hand) < 17:
            return draw(deck, lambda card, rest: go_on(rest, hand=tuple(sorted((*hand, card)))))
        done = (*totals, min(sum(hand), 22))
        if waiting:
            return go_on(deck, done, waiting[0], waiting[1:])
        return go_on(deck, done, (), (), 1, later_boxes - 1) if later_boxes else house(deck, dealer, done)

    return draw(cards, lambda up, rest: draw(rest, lambda hole, deck: play(deck, (up, hole), (), (), (), 1, boxes - 1)))


def check_covers(value, bound, dealt, most=8):
    """Whether a round that runs out wins the most that it can, or loses it."""
    chance = dealt.get(RAN_OUT, 0)
    finished = sum(net * each for net, each in dealt.items() if net is not RAN_OUT)
    if bound is None:
        assert (chance, type(value), value) == (0, Fraction, finished)
        return
    assert isinstance(value, float)
    assert bound >= 2 * most * chance
    for settlement in (-most, most):
        assert abs(finished + settlement * chance - value) <= bound + 1e-12


@pytest.fixture
def any_bound(monkeypatch):
    """Shoes that are small enough to deal out run out too often to be answered."""
    for module in ("cards_left", "boxes"):
        monkeypatch.setattr(f"analyzer.engines.shoe.exhaustion.{module}.RUN_OUT_TOLERANCE", math.inf)
    monkeypatch.setattr("analyzer.counting.table.RUN_OUT_TOLERANCE_IN_A_ROW", math.inf)


@pytest.mark.one_quick_case
@pytest.mark.usefixtures("any_bound")
@pytest.mark.parametrize(
    ("cards", "can_run_out"),
    [
        ((2, 3, 4, 5, 6, 10), True),
        ((2, 2, 2, 2, 3, 6, 9, 10, 10), True),
        ((8, 8, 8, 8, 8, 8, 3, 3, 9, 10, 10), True),
        thorough((3, 3, 3, 3, 5, 7, 7, 9, 10, 10, 10, 10, 10), True),
        thorough((4, 4, 4, 4, 4, 6, 6, 9, 9, 9, 10, 10, 10, 10, 10), True),
        ((8, 8, 8, 8, 7, 9, 10, 10, 10, 10), True),
        ((9, 9, 9, 9, 9, 10, 10, 10, 8), True),
        ((6, 6, 7, 7, 8, 8, 9, 9, 9, 10, 10, 10, 10, 10, 10), False),
    ],
    ids=str,
)
def test_the_bound_covers_any_settlement(cards, can_run_out):
    cards = tuple(sorted(cards))
    solution = analyzer.solve(analyzer.game("blackjack"), shoe_of(cards), strategy=splits_all_and_hits_to_17)
    assert (RAN_OUT in dealt_out(cards)) == can_run_out
    check_covers(solution.ev, solution.run_out_bound, dealt_out(cards))


@pytest.mark.usefixtures("any_bound")
@pytest.mark.parametrize(
    "cards", [(5, 6, 7, 8, 9, 10, 10, 10, 10), thorough((2, 3, 6, 7, 8, 8, 9, 9, 10, 10, 10, 10))], ids=str
)
def test_the_bound_covers_two_boxes(cards):
    solution = analyzer.solve(analyzer.game("blackjack"), shoe_of(cards), strategy=splits_all_and_hits_to_17)
    assert RAN_OUT in dealt_out(cards, boxes=2)
    check_covers(
        2 * float(solution.ev), 2 * bound_of_boxes([solved_of(solution)], 2), dealt_out(cards, boxes=2), most=16
    )


@pytest.mark.usefixtures("any_bound")
@pytest.mark.parametrize(
    ("cards", "left"),
    [thorough((4, 4, 4, 4, 6, 8, 8, 8, 9, 10, 10, 10, 10, 10), 10), ((6, 6, 7, 8, 8, 9, 9, 9, 9, 10, 10, 10), 10)],
    ids=str,
)
def test_the_bound_covers_each_count(cards, left):
    table = analyzer.count(
        analyzer.game("blackjack"), shoe_of(cards), tags="hi-lo", left=left, strategy=splits_all_and_hits_to_17
    )
    for row in table.rows:
        seen = sum(map(HI_LO.get, cards)) - row.running_count
        remainders = [rest for rest in combinations(cards, left) if sum(map(HI_LO.get, rest)) == seen]
        dealt = Counter()
        for rest, ways in Counter(remainders).items():
            dealt.update({net: chance * Fraction(ways, len(remainders)) for net, chance in dealt_out(rest).items()})
        check_covers(row.ev["main"], row.run_out_bound, dealt)
    assert any(row.run_out_bound for row in table.rows)


@pytest.mark.thorough
def test_a_shoe_that_only_bad_play_would_exhaust_is_exact():
    game = analyzer.game("blackjack")
    solution = analyzer.solve(game, ORDINARY)
    assert (type(solution.ev), solution.run_out_bound) == (Fraction, None)
    assert analyzer.solve_many(game, [ORDINARY])[0] == pytest.approx(float(solution.ev), abs=1e-12)
    assert [row.bets["main"] for row in analyzer.sweep(game, shoes=[ORDINARY])] == [solution.ev]
    assert analyzer.hand(game, ORDINARY, player="T T", dealer="5").exact

    def wastes_cards(spot):
        return (
            "decline"
            if spot.total is None
            else next(each for each in ("split", "hit", "stand") if each in spot.actions)
        )

    with pytest.raises(RunOutError, match="could move the figures"):
        analyzer.solve(game, ORDINARY, strategy=wastes_cards).ev  # noqa: B018


TWENTY_LEFT = "count blackjack --decks 1 --tags hi-lo --left 20"


@pytest.mark.thorough
def test_one_deck_with_twenty_left_leaves_out_only_the_lowest_counts(document):
    by_count = {row["running_count"]: row for row in document(TWENTY_LEFT)["rows"]}
    assert (by_count[-12]["refused"], by_count[-12]["bets"]["main"]["ev"]) == (["main"], None)
    for row in map(by_count.get, range(11)):
        assert row["bets"]["main"]["ev"]["fraction"] is None
        assert 0 < row["run_out_bound"] <= 5e-7


@pytest.mark.thorough
def test_a_row_shows_only_the_digits_that_running_out_cannot_move(command, document):
    by_count = {row["running_count"]: row for row in document(TWENTY_LEFT)["rows"]}
    shown = re.findall(r"(?m)^ +(-\d) .* [-+]\d+\.(\d+)$", command(TWENTY_LEFT).out)
    assert len(shown) == 9
    assert command(f"{TWENTY_LEFT} --format csv").out.count(",run_out_bound") == 1
    for running, decimals in shown:
        assert 0.05 < 100 * by_count[int(running)]["run_out_bound"] * 10 ** len(decimals) <= 0.5


@pytest.mark.parametrize(
    "line",
    [
        thorough("count blackjack --decks 6 --tags hi-lo --left 52 --running-count 2"),
        "hand blackjack --decks 1 --player 8,8 --dealer T --tags hi-lo --left 20 --running-count 0",
        "explain blackjack --decks 1 --player 8,8 --dealer A --tags hi-lo --left 20 --running-count 0",
        thorough("chart blackjack --decks 1 --tags hi-lo --left 20"),
        thorough("solve blackjack --decks 1 --stakes 1,1,1,1"),
    ],
)
def test_an_answer_that_is_not_exact_gives_its_bound(command, document, line):
    data = document(line)
    assert 0 < (data.get("round") or data)["run_out_bound"] <= 5e-7
    assert "The shoe may run out, so" in " ".join(command(line).out.split())


@pytest.mark.thorough
def test_the_usual_depth_is_half_of_one_deck():
    assert analyzer.count(analyzer.game("blackjack"), Shoe.decks(1), tags="hi-lo").left == 26
