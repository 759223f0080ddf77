"""Values given a count, against dealing out every remainder of a small shoe."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations, product
from math import comb, prod

import pytest

import analyzer
from analyzer import AnalyzerError, Bet, Card, Deal, Game, HandError, Kinds, Pay, RunOutError, Shoe
from tests.conftest import exactly, shoe_of, thorough
from tests.oracles import RanOutError, dealing, mean
from tests.oracles.beliefs import BestPlay

HI_LO = dict(zip(range(1, 11), (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1), strict=True))
UNBALANCED = HI_LO | {1: Fraction(1, 2), 8: 2}
SMALL = (1, 1, 5, 6, 6, 8, 8, 8, 8, 9, 9, 9, 10, 10, 10, 10, 10, 10, 10)


def remainders(cards, left, tags):
    """Each set of cards that can be left, with its ways and the sum of the other cards' tags."""
    copies = Counter(cards)
    for kept in product(*(range(count + 1) for count in copies.values())):
        if sum(kept) == left:
            rest = [card for card, count in zip(copies, kept, strict=True) for _ in range(count)]
            gone = sum(tags[card] for card in cards) - sum(tags[card] for card in rest)
            yield rest, prod(map(comb, copies.values(), kept)), gone


def played_as_in(start, cards, rules):
    """Other cards, with every choice made by the starting shoe's values."""
    table = dealing.Blackjack(cards, rules, splits=start.splits)
    table.values = start.values
    return table


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("rules", "splits", "tags", "left"),
    [
        ({"max_hands": 2}, "cdz", HI_LO, 17),
        ({"max_hands": 2, "peek": False, "surrender": "late"}, "cdp1", UNBALANCED, 16),
        ({"max_hands": 3}, "cdz", UNBALANCED, 17),
    ],
)
def test_a_round_of_blackjack(rules, splits, tags, left):
    game = analyzer.game("blackjack", insurance=False, **rules)
    start, ways, sums = dealing.Blackjack(SMALL, game.rules, splits=splits), Counter(), Counter()
    for rest, count, running in remainders(SMALL, left, tags):
        ways[running] += count
        sums[running] += count * mean(played_as_in(start, rest, game.rules).distribution())
    table = analyzer.count(game, shoe_of(SMALL), tags=list(tags.values()), left=left, splits=splits)
    assert [(row.running_count, row.probability, row.ev["main"]) for row in table.rows] == [
        (running, Fraction(ways[running], comb(len(SMALL), left)), sums[running] / ways[running])
        for running in sorted(ways)
    ]


@pytest.mark.parametrize(
    ("player", "up", "splits"), [((5, 6), 1, "cdz"), thorough((8, 8), 10, "best"), thorough((9, 9), 6, "cdp1")]
)
def test_a_hand_after_the_peek(player, up, splits):
    game, left, shown = analyzer.game("blackjack", max_hands=2), 13, (*player, up)
    plain, seats = BestPlay(game.bet()), {"player": list(map(Card, player)), "dealer": [Card(up)]}
    ways, tens, decks = Counter(), Counter(), defaultdict(dict)
    for rest, count, gone in remainders(list((Counter(SMALL) - Counter(shown)).elements()), left, UNBALANCED):
        running = gone + sum(UNBALANCED[card] for card in shown)
        decks[running][tuple(map(Card, rest))] = count
        ways[running] += count
        tens[running] += count * Fraction(rest.count(10), left)
    for running in decks:
        count = {"tags": list(UNBALANCED.values()), "left": left, "running_count": running}
        advice = analyzer.hand(game, shoe_of(SMALL), player=player, dealer=[up], splits=splits, **count)
        assert advice.actions == plain.values(decks[running], seats)
        assert advice.insurance == ((3 * tens[running] / ways[running] - 1) / 2 if up == 1 else None)


@pytest.mark.parametrize(
    "name", ["baccarat", "pontoon-british", *map(thorough, ["duel", "blackjack", "pontoon", "spanish-21", "free-bet"])]
)
def test_the_counts_add_up_to_the_fresh_shoe(name):
    game = analyzer.game(name)
    table = analyzer.count(game, Shoe.decks(4), tags="ko", left=150)
    assert sum(row.probability for row in table.rows) == 1
    for bet in table.bets:
        fresh = analyzer.solve(game, Shoe.decks(4), bet=bet).ev
        assert sum(row.probability * row.ev[bet] for row in table.rows) == fresh


@pytest.mark.parametrize(
    ("name", "situation", "running", "shown"),
    [
        thorough("blackjack", {"player": "8 8", "dealer": "T", "after": "split"}, -1, 4),
        ("blackjack", {"player": "8 3", "dealer": "A", "after": "split"}, 0, 4),
        ("duel", {"player": "9", "community": "5 T"}, 0, 3),
        thorough("spanish-21", {"player": "7s 7s", "dealer": "6h"}, 1, 3),
    ],
)
def test_with_no_discards_nothing_changes(name, situation, running, shown):
    game = analyzer.game(name)
    counted = analyzer.hand(game, tags="hi-lo", left=game.shoe.size - shown, running_count=running, **situation)
    assert counted.actions == analyzer.hand(game, **situation).actions


class Pair(Game):
    decks = 1

    def bets(self):
        def settle(first, second):
            return Pay("pair" if first.rank == second.rank else "lose")

        deal = Deal("left", lambda first: Deal("left", settle, first))
        return [Bet("main", "Pair", deal, {"pair": 999_999 + Fraction(1, 10**15), "lose": -1}, Kinds.RANKS)]


def test_tags_that_tell_apart_cards_that_the_bet_does_not():
    cards = [(rank, suit) for rank in (2, 7, 12) for suit in range(4)]
    tags = {(rank, suit): (rank == 2) + (rank == 7 and suit in (1, 2)) - (suit == 3) for rank, suit in cards}
    every = [(rank, suit) for suit in range(4) for rank in range(1, 14)]
    pairs, pays = defaultdict(list), Pair().bet().paytable["pair"]
    for rest in combinations(cards, 5):
        running = sum(tags.values()) - sum(map(tags.get, rest))
        pairs[running] += [pays if first[0] == second[0] else -1 for first, second in combinations(rest, 2)]
    shoe = Shoe.from_counts([int(card in cards) for card in every])
    table = analyzer.count(Pair(), shoe, tags=[tags.get(card, 0) for card in every], left=5)
    assert {row.running_count: row.ev["main"] for row in table.rows} == {
        running: Fraction(sum(nets)) / len(nets) for running, nets in pairs.items()
    }


def test_terms_may_be_added_up_a_few_at_a_time(monkeypatch):
    def rows():
        return analyzer.count(analyzer.game("baccarat"), Shoe.decks(1), tags="halves", left=30, bet="tie").rows

    at_once = rows()
    monkeypatch.setattr("analyzer.engines.shoe.counts.generating_function._TERMS_AT_ONCE", 37)
    assert rows() == at_once


def test_a_bet_on_a_card_that_shows_counts_that_card():
    """With an ace showing and one more card gone from a deck, a count of -2 means that it was a ten or an ace."""
    table = analyzer.count(analyzer.game("blackjack"), Shoe.decks(1), tags="hi-lo", left=50, bet="insurance")
    tens = {-2: (16 - Fraction(16, 19)) / 50, -1: Fraction(16, 50), 0: Fraction(16, 50)}
    expected = {running: 3 * tens[running] - 1 if running in tens else None for running in range(-2, 3)}
    assert {row.running_count: row.ev["insurance"] for row in table.rows} == expected


@pytest.mark.thorough
def test_a_strategy_is_followed():
    game, shoe = analyzer.game("blackjack", max_hands=2), Shoe.decks(2)

    def like_the_dealer(total, up, soft):
        return "stand" if total > 16 else "hit"

    table = analyzer.count(game, shoe, tags="hi-lo", left=70, strategy=like_the_dealer)
    fresh = analyzer.solve(game, shoe, strategy=like_the_dealer).ev
    assert sum(row.probability * row.ev["main"] for row in table.rows) == fresh < Fraction(-1, 20)
    situation = {"player": "2 3", "dealer": "6", "tags": "hi-lo", "left": 70, "running_count": 3}
    best, charted = (analyzer.hand(game, shoe, strategy=each, **situation).actions for each in (None, like_the_dealer))
    assert charted["stand"] == best["stand"]
    assert charted["hit"] < best["hit"]


@pytest.mark.parametrize("left", [5, 11, 12, *map(thorough, range(6, 11))])
def test_a_depth_is_exact_at_every_count_if_no_remainder_can_run_out(left):
    game, cards = analyzer.game("blackjack", max_hands=1, insurance=False), (4, 6, 6, 7, 7, 9, 9, 10, 10, 10, 10, 10)
    try:
        for rest, *_ in remainders(cards, left, HI_LO):
            dealing.Blackjack(rest, game.rules, every_line=True).distribution()
    except RanOutError:
        with pytest.raises(RunOutError, match=f"With {left} cards left the round can run out"):
            analyzer.count(game, shoe_of(cards), tags="hi-lo", left=left, strategy=lambda spot: "hit", running_count=0)
    else:
        assert analyzer.count(game, shoe_of(cards), tags="hi-lo", left=left).rows


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("count blackjack", "Give the count's tags"),
        ("count blackjack --tags hi-lo --decks inf", "infinite deck"),
        ("count blackjack --tags 1,1,1,1,1,1,1,1,1,1", "same tag"),
        ("count blackjack --tags A=0.00001,5=1", "too fine"),
        ("count blackjack --tags hi-lo --decks 1000", "shoe too large"),
        ("count blackjack --tags hi-lo --left 313", "--left"),
        ("count blackjack --tags hi-lo --left 9", "can run out"),
        ("count blackjack --tags hi-lo --running-count 0.5", "The nearest that can are 0 and +1"),
        ("count blackjack --tags hi-lo --running-count many", "not a number"),
        ("count blackjack --tags K=1 --shoe 9,9,9,9,9,9,9,9,9,36", "give 13 counts"),
        ("hand blackjack --player T,6 --dealer T --tags hi-lo", "Give --left and --running-count too"),
        ("hand blackjack --player T,6 --dealer T --left 100", "Give its --tags too"),
        ("hand blackjack --player T,6 --dealer T --tags hi-lo --left 309 --running-count 0", "nearest that can is -1"),
        ("hand blackjack --player 2,2 --dealer 6 --tags hi-lo --left 9 --running-count 0", "can run out"),
        ("hand blackjack --player 2,2 --dealer T --tags hi-lo --left 9 --running-count 0", "may run out"),
        ("explain blackjack --player 2,2 --dealer 6 --tags hi-lo --left 99 --running-count 0 --depth 3", "--depth"),
    ],
)
def test_refusals(command, line, message):
    result = command(line)
    assert result.status == 2
    assert message in result.err


def test_a_count_at_which_the_peek_always_finds_a_natural():
    with pytest.raises(HandError, match="at this count every card left"):
        analyzer.hand(
            analyzer.game("blackjack"), Shoe.decks(1), player="T 9", dealer="A", tags="T=1", left=15, running_count=1
        )


def test_a_seat_may_be_called_left():
    class Sides(Game):
        def bets(self):
            def choose(card):
                keep = Pay("win" if card.value > 5 else "lose")
                return analyzer.Choose(
                    analyzer.Situation("Hands", str(card), "Action"), {"keep": keep, "go": Pay("push")}
                )

            return [Bet("main", "Main", Deal("left", choose), {"win": 1, "push": 0, "lose": -1})]

    assert analyzer.hand(Sides(), Left="9").actions == {"keep": 1, "go": 0}
    with pytest.raises(AnalyzerError, match="is for a count"):
        analyzer.hand(analyzer.game("blackjack"), player="T 6", dealer="T", left=100)


def test_the_command(document, command, tmp_path):
    """One card of a deck is gone, and the count says whether it was a five."""
    line = "count baccarat --bet banker --decks 1 --tags 5=1 --left 51"
    (row,) = document(line, "--running-count", 1)["rows"]
    without = analyzer.solve(analyzer.game("baccarat"), Shoe.decks(1).without("5"), bet="banker")
    assert (row["running_count"], row["true_count"], exactly(row["probability"])) == (1, 52 / 51, Fraction(1, 13))
    assert exactly(row["bets"]["banker"]["ev"]) == without.ev
    assert f"{100 * float(without.ev):.4f}" in command(line).out
    assert str(without.ev) in command(line, "--format", "csv").out
    assert command(line, "-o", tmp_path / "count.png").status == 0
    assert (tmp_path / "count.png").read_bytes().startswith(b"\x89PNG")


def assert_adds_up(branch):
    if branch.branches:
        assert sum(child.share for child in branch.branches) == branch.value
        assert sum(child.chance.value for child in branch.branches if child.chance) in (0, 1)
    for child in branch.branches:
        assert_adds_up(child)


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("name", "asked"),
    [
        ("blackjack", {"player": "8 8", "dealer": "A"}),
        thorough("blackjack", {"player": "T 6", "dealer": "T", "depth": 2}),
        ("blackjack", {"bet": "insurance"}),
        thorough("duel", {"player": "9", "community": "5 T"}),
        thorough("baccarat", {"bet": "banker"}),
        ("pontoon-british", {"player": "T 6"}),
        thorough("blackjack", {"player": "9 9", "dealer": "6", "after": "split"}),
        thorough("blackjack", {"player": "9 9", "dealer": "6", "splits": "cdp1"}),
        thorough("blackjack", {"player": "A T", "dealer": "A"}),
        thorough("spanish-21", {"player": "7s 7s", "dealer": "K"}),
        thorough("free-bet", {"player": "4 4", "dealer": "6"}),
    ],
)
def test_the_derivation_adds_up(name, asked):
    count = {"tags": "hi-lo", "left": 70, "running_count": 5}
    explained = analyzer.explain(analyzer.game(name), Shoe.decks(2), **count, **asked)
    assert_adds_up(explained.root)
    values = (
        explained.advice.actions if explained.advice else dict.fromkeys(explained.wins_and_losses, explained.root.value)
    )
    assert all(won - lost == values[action] for action, (won, lost) in explained.wins_and_losses.items())
    for actions, hands in explained.final_hands.items():
        if len(actions) == 1:
            assert sum(hand.chance * hand.net for hand in hands) == values[actions[0]]
    if "bet" in asked:
        (row,) = analyzer.count(analyzer.game(name), Shoe.decks(2), **count, **asked).rows
        assert explained.root.value == row.ev[asked["bet"]]


def test_the_next_card_given_the_count():
    """Of one deck, T 6 and 7 show. The one other card that is gone is among the 19 low ones."""
    explained = analyzer.explain(
        analyzer.game("blackjack"), Shoe.decks(1), player="T 6", dealer="7", tags="hi-lo", left=48, running_count=1
    )
    (hit,) = (branch for branch in explained.root.branches if branch.label == "hit")
    chances = {branch.label: branch.chance.value for branch in hit.branches}
    assert (chances["A"], chances["5"]) == (Fraction(4, 48), (4 - Fraction(4, 19)) / 48)


def test_the_derivation_of_a_peek():
    shoe, count = shoe_of([1] * 6 + [10] * 14), {"tags": "A=1", "left": 16, "running_count": 1}
    root = analyzer.explain(analyzer.game("blackjack", max_hands=1, insurance=False), shoe, depth=4, **count).root
    assert_adds_up(root)
    for card in "TAT":
        (root,) = (branch for branch in root.branches if branch.label == card)
    # Five aces and eleven tens were left, and nine of those tens are among the 13 cards still unseen.
    assert root.branches[0].chance.value == Fraction(9, 13)
