"""Games on other decks than the usual one, and on kinds of their own."""

from fractions import Fraction
from itertools import permutations

import pytest

import analyzer
from analyzer import Bet, Card, CardError, Deal, Deck, Game, GameError, Kinds, Pay, Shoe, ShoeError
from tests.conftest import EXAMPLES, exactly, thorough

JOKER_HIGH, ANDAR_BAHAR = EXAMPLES / "joker_high.py", EXAMPLES / "andar_bahar.py"


def two_cards(*cards):
    if len(cards) < 2:
        return Deal("player", two_cards, *cards)
    return Pay("win" if cards[0].value == cards[1].value else "lose")


def pair_game(deck, kinds=Kinds.VALUES):
    bet = Bet("main", "Pair", two_cards(), {"win": 1, "lose": 0}, kinds)
    return type("Pair", (Game,), {"deck": deck, "bets": lambda self: [bet]})()


def chance_of_a_pair(values):
    return Fraction(sum(a == b for a, b in permutations(values, 2)), len(values) * (len(values) - 1))


DECKS = [
    (Deck.SPANISH, [*range(1, 10), 10, 10, 10] * 4),
    (Deck.ITALIAN, [*range(1, 8), 10, 10, 10] * 4),
    (Deck.STANDARD.with_jokers(2), [0, 0] + [*range(1, 11), 10, 10, 10] * 4),
    (Deck("9 9 T T J J Q Q K K A A"), [9, 10, 10, 10, 10, 1] * 8),
    (Deck("As Ks Kh 5d joker"), [1, 10, 10, 5, 0]),
]


@pytest.mark.parametrize(("deck", "values"), DECKS, ids=lambda each: len(each))
@pytest.mark.parametrize("kinds", list(Kinds))
def test_whole_decks_are_the_games_own(deck, values, kinds):
    game = pair_game(deck, kinds)
    assert analyzer.solve(game, Shoe.decks(2)).ev == chance_of_a_pair(values * 2)
    assert analyzer.formula(game).at(3) == chance_of_a_pair(values * 3)
    assert [row.bets["main"] for row in analyzer.sweep(game, vary={"decks": [1]})] == [chance_of_a_pair(values)]
    alike = Fraction(sum(a == b for a in values for b in values), len(values) ** 2)
    assert analyzer.solve(game, Shoe.decks("inf")).ev == alike
    summary = analyzer.simulate(game, 200_000, Shoe.decks(1)).summary
    assert abs(summary.mean - chance_of_a_pair(values)) < 4 * summary.standard_error


def test_a_shoe_of_named_decks_stays_as_it_is():
    assert analyzer.solve(pair_game(Deck.STANDARD), Shoe.decks(2, Deck.SPANISH)).ev == chance_of_a_pair(DECKS[0][1] * 2)
    with pytest.raises(ShoeError, match="has no Tc"):
        analyzer.solve(pair_game(Deck.SPANISH), Shoe.decks(2, Deck.STANDARD))


def test_lists_of_counts_keep_their_meaning():
    game, values = pair_game(Deck.ITALIAN), [1, 1, 2, 10, 10, 10]
    ranks = [2, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2]
    rows = [[2, 1, 0, 0, 0, 0, 0, 0, 0, 3], ranks, ranks + [0] * 39]
    assert {analyzer.solve(game, Shoe.from_counts(row)).ev for row in rows} == {chance_of_a_pair(values)}
    assert [analyzer.solve_many(game, [row])[0] for row in rows] == pytest.approx([chance_of_a_pair(values)] * 3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve spanish-21 --seen T", "has no ten. For a card worth 10, write one of J Q K."),
        thorough("hand spanish-21 --player 10,6 --dealer 5", "has no ten"),
        thorough("hand spanish-21 --player 9,6 --dealer Th", "has no Th"),
        ("solve spanish-21 --shoe " + ",".join("4" * 13), "has no ten. The shoe holds 4."),
        ("solve spanish-21 --shoe " + ",".join("9" * 10), "needs the shoe's suits"),
        ("solve blackjack --seen joker", "has no Joker"),
        (f"solve {JOKER_HIGH} --shoe " + ",".join("4" * 13), "has no 8"),
        (f"solve {JOKER_HIGH} --seen joker,joker", "holds 1 of Joker"),
    ],
)
def test_a_card_that_the_deck_lacks_is_refused(command, line, message):
    result = command(line)
    assert (result.status, message in result.err) == (2, True), result.err


def test_a_row_with_a_card_that_the_deck_lacks_is_refused():
    with pytest.raises(ShoeError, match=r"Row 1 .* has no 9"):
        analyzer.solve_many(pair_game(Deck.ITALIAN), [[4] * 7 + [0, 0, 12], [4] * 7 + [0, 1, 12]])


def test_a_table_file_and_a_file_of_shoes_use_the_games_deck(tmp_path, document):
    (table := tmp_path / "table.toml").write_text('game = "spanish-21"\ndecks = 2\nseen = "K 7s"')
    assert analyzer.game(table).shoe.size == 94
    (shoes := tmp_path / "shoes.csv").write_text("Joker,A,2,3,4,5,6,7,J,Q,K\n1,1,0,0,0,0,0,0,0,0,1\n")
    # The joker raises and wins 2, the ace is even either way, and the king stays and loses 1.
    assert exactly(document(f"sweep {JOKER_HIGH} --shoes", shoes)["rows"][0]["bets"]["main"]["ev"]) == Fraction(1, 3)


def test_a_deck_may_depend_on_a_rule():
    def by_hand(jokers):
        cards = [*range(2, 8), *range(11, 15)] * 4 + [15] * jokers
        wins = [Fraction(sum(other < card for other in cards), len(cards) - 1) for card in cards]
        return sum(max(2 * win - 1, 5 * win - 3) for win in wins) / len(cards)

    rows = analyzer.sweep(analyzer.game(JOKER_HIGH), vary={"jokers": [1, 3]})
    assert [row.bets["main"] for row in rows] == [by_hand(1), by_hand(3)]


@pytest.mark.thorough
def test_andar_bahar(command, tmp_path):
    game = analyzer.game(ANDAR_BAHAR)
    assert analyzer.solve(game).win == Fraction(429, 833)
    assert command(f"simulate {ANDAR_BAHAR} --rounds 100000 -o", log := tmp_path / "log.csv").status == 0
    assert analyzer.verify(game, log).verdict == "consistent"


def test_kinds_may_be_any_partition():
    def colours(*cards):
        if len(cards) < 2:
            return Deal("player", colours, *cards)
        return Pay("win" if all(card.suit in "dh" for card in cards) else "lose")

    class Reds(Game):
        def bets(self):
            return [Bet("main", "Reds", colours(), {"win": 1, "lose": 0}, Kinds.by(lambda card: card.suit in "dh"))]

    solution = analyzer.solve(Reds(), Shoe.decks(1).without("Kh 2d 3s"))
    assert solution.ev == Fraction(24 * 23, 49 * 48)
    assert solution.assumptions[0].startswith("Ac stands for any of Ac As 2c 2s")
    assert list(analyzer.removal(Reds()).bets["main"].effects) == [Card(1, "c"), Card(1, "d")]


def test_suits_may_be_followed_for_just_some_cards():
    def sevens(*cards):
        if len(cards) < 2:
            return Deal("player", sevens, *cards)
        return Pay("win" if all(card.rank == 7 and card.suit == "s" for card in cards) else "lose")

    class Sevens(Game):
        def bets(self):
            return [Bet("main", "Sevens", sevens(), {"win": 1, "lose": 0}, Kinds.VALUES.with_suits("7"))]

    assert analyzer.solve(Sevens(), Shoe.decks(3).without("K 5 7h")).ev == Fraction(3 * 2, 153 * 152)
    with pytest.raises(ShoeError, match="without a suit"):
        analyzer.solve(Sevens(), Shoe.decks(3).without("7"))


def test_bad_decks_are_refused():
    with pytest.raises(GameError, match="Give a Deck"):
        analyzer.solve(pair_game(["A", "K"]))
    with pytest.raises(ShoeError, match="not all jokers"):
        Deck("joker joker")
    with pytest.raises(CardError, match="not a card"):
        Deck("A K X")


def spanish_log(picture):
    simulation = analyzer.simulate(analyzer.game("spanish-21", max_hands=1), 500, Shoe.decks(1))
    rows = (dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows())
    return simulation.game, [{name: cell.replace("K", picture) for name, cell in row.items()} for row in rows]


@pytest.mark.thorough
def test_a_ten_among_pictures_is_a_fault_in_a_spanish_log():
    game, log = spanish_log("Q")
    at = next(at for at, row in enumerate(log) if at > 300 and "Q" in row["player"])
    log[at]["player"] = log[at]["player"].replace("Q", "10", 1)
    (fault,) = analyzer.verify(game, log, Shoe.decks(1), diagnose=False).faults
    assert (fault.kind, fault.count, "has no ten" in fault.message) == ("dealing", 1, True)


@pytest.mark.thorough
def test_a_log_with_no_pictures_writes_them_as_tens():
    game, log = spanish_log("10")
    result = analyzer.verify(game, log, Shoe.decks(1), diagnose=False)
    assert (result.verdict, result.replayed, dict(result.layout.cards)) == ("consistent", True, {"10": "K"})


class JokerPays(analyzer.Game):
    jokers = analyzer.Count(2, range(5), "The jokers in each deck")

    @property
    def deck(self):
        return Deck.STANDARD.with_jokers(self.jokers)

    def bets(self):
        deal = analyzer.Deal("player", lambda card: analyzer.Pay("win" if card.is_joker else "lose"))
        return [analyzer.Bet("main", "Main", deal, {"win": 20, "lose": -1})]


def test_listed_shoes_keep_their_decks():
    shoes = [Shoe.decks(1), Shoe.decks(1).without("5 6"), Shoe.decks("inf"), Shoe.decks("inf", Deck.SPANISH)]
    rows = analyzer.sweep(JokerPays(jokers=0), vary={"jokers": [2]}, shoes=shoes)
    chances = [Fraction(2, 54), Fraction(2, 52), Fraction(2, 54), 0]
    assert [row.bets["main"] for row in rows] == [21 * chance - 1 for chance in chances]


def test_a_listed_shoe_keeps_its_suits_where_a_card_seen_needs_none():
    class RedSeven(analyzer.Game):
        name, title, deck = "red-seven", "Red seven", Deck.SPANISH

        def bets(self):
            deal = analyzer.Deal("player", lambda card: analyzer.Pay("win" if str(card) == "7h" else "lose"))
            kinds = analyzer.Kinds.by(lambda card: str(card) == "7h")
            return [analyzer.Bet("main", "Main", deal, {"win": 40, "lose": -1}, kinds=kinds)]

    (row,) = analyzer.sweep(RedSeven(), shoes=[Shoe.decks(1, Deck.SPANISH).without("5")])
    assert row.bets["main"] == Fraction(40 - 46, 47)


def test_a_listed_infinite_shoe_of_other_decks():
    game, shoe = analyzer.game("blackjack", max_hands=1), Shoe.decks("inf", Deck.SPANISH)
    (row,) = analyzer.sweep(game, shoes=[shoe])
    assert row.bets["main"] == analyzer.solve(game, shoe).ev != analyzer.solve(game, Shoe.decks("inf")).ev


@pytest.mark.thorough
def test_a_tiny_shoe_repeats_its_rounds_honestly():
    game, shoe = analyzer.game("baccarat"), Shoe.from_counts([1] * 9 + [0])
    played = analyzer.simulate(game, 30_000, shoe, seed=1)
    log = [dict(zip(played.fields, row, strict=True)) for row in played.rows()]
    assert analyzer.verify(game, log, shoe).verdict == "consistent"
