"""Side bets, against published edges and against dealing out small shoes."""

import random
from collections import Counter
from fractions import Fraction
from itertools import permutations

import pytest

import analyzer
from analyzer import Shoe, ShoeError
from analyzer.cards.notation import format_cards
from tests.conftest import exactly, shoe_of, thorough
from tests.oracles import count, mean
from tests.oracles.dealing import draws
from tests.oracles.permutations import baccarat

H17 = {"dealer_hits_soft_17": True}
# From wizardofodds.com, Eliot Jacobson, and the project's specification.
PUBLISHED = [
    ("baccarat", {}, 8, "player-pair", "10.36"),
    ("baccarat", {}, 8, "banker-pair", "10.36"),
    ("baccarat", {}, 8, "either-pair", "13.71"),
    ("baccarat", {}, 8, "perfect-pair", "13.03"),
    ("baccarat", {}, 8, "small", "5.283"),
    ("baccarat", {}, 8, "big", "4.35"),
    ("baccarat", {}, 8, "dragon-7", "7.6113"),
    ("baccarat", {}, 8, "panda-8", "10.1876"),
    ("baccarat", {}, 8, "lucky-6", "16.6836"),
    ("baccarat", {}, 8, "dragon-bonus-player", "2.6517"),
    ("baccarat", {}, 8, "dragon-bonus-banker", "9.3731"),
    ("blackjack", {}, 6, "21+3", "3.2386"),
    ("blackjack", {}, 8, "perfect-pairs", "4.0964"),
    ("blackjack", {}, 6, "lucky-ladies", "24.7089"),
    ("blackjack", H17, 6, "buster", "6.2143"),
]


@pytest.mark.parametrize(
    ("name", "rules", "decks", "bet", "edge"),
    [thorough(*row) if row[3] == "perfect-pair" else row for row in PUBLISHED],
    ids=[row[3] for row in PUBLISHED],
)
def test_published_edges(name, rules, decks, bet, edge):
    solution = analyzer.solve(analyzer.game(name, **rules), Shoe.decks(decks), bet=bet)
    assert round(100 * solution.house_edge, len(edge.partition(".")[2])) == Fraction(edge)


@pytest.mark.thorough
def test_bets_on_the_coup_from_a_depleted_shoe():
    cards, nets = (1, 2, 3, 4, 4, 6, 7, 9, 10), {}
    for (player, banker), chance in baccarat(cards).items():
        mine, his, dealt = sum(player) % 10, sum(banker) % 10, len(player + banker)

        def bonus(total, other, natural=dealt == 4):
            if natural and total >= 8 and total >= other:
                return int(total > other)
            return {4: 1, 5: 2, 6: 4, 7: 6, 8: 10, 9: 30}.get(total - other, -1)

        paid = {
            "small": Fraction(3, 2) if dealt == 4 else -1,
            "big": Fraction(54, 100) if dealt > 4 else -1,
            "dragon-7": 40 if (his, len(banker)) == (7, 3) and his > mine else -1,
            "panda-8": 25 if (mine, len(player)) == (8, 3) and mine > his else -1,
            "lucky-6": {2: 12, 3: 20}[len(banker)] if his == 6 > mine else -1,
            "dragon-bonus-player": bonus(mine, his),
            "dragon-bonus-banker": bonus(his, mine),
        }
        for bet, net in paid.items():
            nets.setdefault(bet, Counter())[net] += chance
    for bet, dealt_out in nets.items():
        assert analyzer.solve(analyzer.game("baccarat"), shoe_of(cards), bet=bet).distribution == dealt_out, bet


def suited_nets(first, second, third, fourth):
    """Cards are (rank, suit), with clubs, diamonds, hearts and spades as 0 to 3, in the order dealt."""
    ranks = sorted(rank for rank, _ in (first, second, third))
    straight = ranks in ([ranks[0], ranks[0] + 1, ranks[0] + 2], [1, 12, 13])
    total, natural = (count([min(a[0], 10), min(b[0], 10)])[0] for a, b in ((first, third), (second, fourth)))
    ladies = 19 if first == third else 9 if first[1] == third[1] else 4
    ladies = (1000 if natural == 21 else 125) if first == third == (12, 2) else ladies
    pair = 25 if first == third else 12 if first[1] + third[1] == 3 else 6
    return {
        "baccarat player-pair": 11 if first[0] == third[0] else -1,
        "baccarat banker-pair": 11 if second[0] == fourth[0] else -1,
        "baccarat either-pair": 5 if first[0] == third[0] or second[0] == fourth[0] else -1,
        "baccarat perfect-pair": 25 if first == third or second == fourth else -1,
        "blackjack 21+3": 9 if straight or ranks[0] == ranks[2] or first[1] == second[1] == third[1] else -1,
        "blackjack perfect-pairs": pair if first[0] == third[0] else -1,
        "blackjack lucky-ladies": ladies if total == 20 else -1,
    }


@pytest.mark.parametrize("seed", range(2))
def test_bets_on_ranks_and_suits_from_a_depleted_shoe(seed):
    draw = random.Random(seed)
    cards = [(12, 2), (12, 2), (1, 2), *((draw.choice([1, 2, 3, 9, 12, 13]), draw.randrange(4)) for _ in range(9))]
    shoe = Shoe.from_counts([cards.count((rank, suit)) for suit in range(4) for rank in range(1, 14)])
    deals = [suited_nets(*deal) for deal in permutations(cards, 4)]
    for key in deals[0]:
        name, bet = key.split()
        dealt_out = {net: Fraction(ways, len(deals)) for net, ways in Counter(deal[key] for deal in deals).items()}
        assert analyzer.solve(analyzer.game(name), shoe, bet=bet).distribution == dealt_out, bet


@pytest.mark.parametrize("hits", [False, True])
def test_buster_from_a_depleted_shoe(hits):
    def dealt_out(deck, held):
        total, soft = count(held)
        if total > 17 or (total == 17 and not (soft and hits)):
            return {3: 2, 4: 2, 5: 4, 6: 12, 7: 50}.get(len(held), 250) if total > 21 else -1
        return sum(chance * dealt_out(rest, [*held, card]) for card, chance, rest in draws(deck))

    cards = (1, 1, 1, 2, 2, 2, 2, 3, 6, 10, 10, 10)
    solution = analyzer.solve(analyzer.game("blackjack", dealer_hits_soft_17=hits), shoe_of(cards), bet="buster")
    assert solution.ev == mean(solution.distribution) == dealt_out(cards, [])
    assert 250 in solution.distribution


def test_solve_shows_side_bets_only_when_asked(document):
    assert list(document("solve baccarat")["bets"]) == ["banker", "player", "tie"]
    assert list(document("solve baccarat --bet all")["bets"])[3:] == [row[3] for row in PUBLISHED[:11]]
    changed = document("solve baccarat --rule player-pair.pair=12")["bets"]
    assert exactly(changed["player-pair"]["ev"]) == 13 * Fraction(31, 415) - 1


def test_a_bet_is_not_guessed_from_a_shoe_that_does_not_settle_it(document):
    data = document("solve blackjack --bet all --rule max_hands=1 --seen K")
    assert (list(data["bets"]), list(data["left_out"])) == (
        ["main", "buster"],
        ["21+3", "perfect-pairs", "lucky-ladies"],
    )
    with pytest.raises(ShoeError, match="suit"):
        analyzer.solve(analyzer.game("blackjack"), Shoe.decks(6).without("K"), bet="21+3")


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "bet"), [("baccarat", "lucky-6"), ("baccarat", "perfect-pair"), ("blackjack", "21+3")]
)
def test_a_side_bets_log_is_verified_against_its_own_paytable(command, tmp_path, name, bet):
    command(f"simulate {name} --bet {bet} --rounds 5000 -o", log := tmp_path / "log.csv")
    game = analyzer.game(name)
    assert analyzer.verify(game, log, bet=bet).verdict == "consistent"
    costlier = game.with_rules(
        **{f"{bet}.{line}": pays + 1 for line, pays in game.bet(bet).paytable.items() if pays > 0}
    )
    assert [fault.kind for fault in analyzer.verify(costlier, log, bet=bet).faults][:1] == ["payout"]


@pytest.mark.parametrize(
    ("name", "bet", "fewest"), [("baccarat", "lucky-6", [2, 2]), thorough("blackjack", "21+3", [2, 1])]
)
def test_a_round_is_dealt_out_though_the_bet_is_already_lost(name, bet, fewest):
    game = analyzer.game(name)
    dealt = [row[3:5] for row in analyzer.simulate(game, 500, bet=bet).rows()]
    dealt += [list(map(format_cards, vector.cards.values())) for vector in analyzer.vectors(game, bet=bet)]
    assert [min(len(cards.split()) for cards in seat) for seat in zip(*dealt, strict=True)] == fewest
