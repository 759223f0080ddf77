"""The house's final hands, against published figures and against dealing them out."""

from collections import Counter
from fractions import Fraction
from itertools import permutations

import networkx
import pytest

import analyzer
from analyzer import Shoe
from tests.conftest import EXAMPLES, exactly, shoe_of
from tests.oracles import count
from tests.oracles.permutations import WAY, baccarat

BLACKJACK = analyzer.game("blackjack")


def shares(tally):
    return {name: Fraction(ways, tally.total()) for name, ways in tally.items()}


@pytest.mark.parametrize(
    ("up", "bust", "after_peek"),
    [("10", 0.212381, 0.230125), pytest.param("A", 0.115426, 0.166904, marks=pytest.mark.thorough)],
)
def test_eight_decks_bust_as_published(document, up, bust, after_peek):
    (row,) = document("dealer blackjack --decks 8 --dealer", up)["rows"]
    assert (round(row["outcomes"]["bust"]["value"], 6), round(row["after_peek"]["bust"]["value"], 6)) == (
        bust,
        after_peek,
    )
    assert sum(map(exactly, row["outcomes"].values())) == sum(map(exactly, row["after_peek"].values())) == 1


@pytest.mark.parametrize(
    ("second", "bust"), [(2, 0.482673), (3, 0.519625), (4, 0.553937), (5, 0.585799), (6, 0.615385)]
)
def test_a_stiff_hand_from_an_infinite_deck(second, bust):
    (row,) = analyzer.dealer(BLACKJACK, Shoe.decks("inf"), dealer=f"10 {second}").rows
    assert (round(float(row.outcomes["bust"]), 6), row.after_peek) == (bust, None)


@pytest.mark.one_quick_case
@pytest.mark.parametrize("hits_soft_17", [False, True])
@pytest.mark.parametrize("up", [1, 6, 10])
def test_blackjack_agrees_with_every_order_of_a_small_shoe(up, hits_soft_17):
    rest, tally = [1, 2, 5, 6, 7, 10, 10], Counter()
    for order in permutations(rest):
        hand, cards = [up], iter(order)
        while count(hand)[0] < 17 or (hits_soft_17 and count(hand) == (17, True)):
            hand.append(next(cards))
        total = count(hand)[0]
        tally["bust" if total > 21 else "blackjack" if (total, len(hand)) == (21, 2) else str(total)] += 1
    game = BLACKJACK.with_rules(dealer_hits_soft_17=hits_soft_17)
    (row,) = analyzer.dealer(game, shoe_of([up, *rest]), dealer="A" if up == 1 else str(up)).rows
    assert row.outcomes == shares(tally)
    assert row.after_peek == (shares(tally) if tally.pop("blackjack", None) else None)


@pytest.mark.thorough
def test_duel_agrees_with_every_order_of_a_small_shoe():
    rest, tally = [1, 2, 2, 5, 7, 10, 10], Counter()
    for first, second in permutations(rest, 2):
        totals = {card: count([first, card]) for card in (3, 8)}
        places = {card: WAY.index(f"s{n}" if soft and n <= 16 else str(n)) for card, (n, soft) in totals.items()}
        hand = [first, min(places, key=places.get)]
        total = count(hand if count(hand)[0] >= 17 else [*hand, second])[0]
        tally["bust" if total > 21 else "low" if total < 13 else str(total)] += 1
    (row,) = analyzer.dealer(analyzer.game("duel"), shoe_of([3, 8, *rest]), community="3 8").rows
    assert {"low" if "qualif" in name else name: chance for name, chance in row.outcomes.items()} == shares(tally)


def test_baccarat_agrees_with_every_order_of_a_small_shoe():
    cards, expected = (1, 2, 4, 5, 7, 9, 10), Counter()
    for (player, banker), chance in baccarat(cards).items():
        expected[str(sum(player) % 10), str(sum(banker) % 10)] += chance
    table = analyzer.dealer(analyzer.game("baccarat"), shoe_of(cards))
    places = {final.name: (final.place.row, final.place.column) for final in table.final_hands}
    assert {places[name]: chance for name, chance in table.rows[0].outcomes.items()} == expected


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["pontoon", "pontoon-british", "spanish-21", "free-bet", "double-exposure", "duel"])
def test_every_row_of_every_game_adds_up(name):
    rows = analyzer.dealer(analyzer.game(name)).rows
    assert {sum(row.outcomes.values()) for row in rows} == {1}


def test_equal_states_are_one_node_of_the_graph():
    graph = analyzer.dealer(BLACKJACK, Shoe.decks("inf"), dealer="10 3").graph
    assert networkx.is_directed_acyclic_graph(graph)
    labels = [label for _, label in graph.nodes(data="label")]
    assert labels == ["T alone", *map(str, range(13, 22)), "bust"]
    assert [labels[node] for node in graph.predecessors(labels.index("16"))] == ["13", "14", "15"]


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("duel --community 5", "2 cards"),
        ("blackjack --shoe 0,0,0,0,4,0,0,0,0,8 --dealer A", "A"),
        ("blackjack --shoe 0,3,0,0,0,0,0,0,0,0 --dealer 2", "run"),
        (f"{(EXAMPLES / 'war.py').as_posix()}", "no hand of its own"),
    ],
)
def test_refusals_name_their_cause(command, line, cause):
    result = command(f"dealer {line}")
    assert (result.status, cause in result.err) == (2, True), result.err
