"""What a shoe that can run out is told: a line that does it, and the cards that would do."""

import re
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import analyzer
from analyzer import Bet, Deal, Deck, Game, Pay, RunOutError, Shoe
from tests.conftest import shoe_of, thorough
from tests.oracles import RanOutError, count, dealing

VALUES = {name: value for value, name in enumerate("A23456789T", 1)}


def refusals(game, size, how_many):
    random = np.random.default_rng(size)
    while how_many:
        counts = random.multivariate_hypergeometric(Shoe.decks(6).counts(), size).tolist()
        try:
            analyzer.solve(game, Shoe.from_counts(counts), exact=False)
        except RunOutError as error:
            how_many -= 1
            yield counts, str(error)


def read_line(message):
    """The player's hands as cards and actions, the dealer's cards, and how many are face down."""
    seats = dict(re.findall(r"[:;] (player|dealer) ([^;.]*)", message))
    hands = [hand.rstrip(")").partition(" (") for hand in seats["player"].split(" | ")]
    return (
        [([VALUES[card] for card in cards.split()], re.findall(r"\w[\w ]*", actions)) for cards, _, actions in hands],
        [VALUES[card] for card in seats["dealer"].split()],
        int("face down" in message),
    )


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "size"), [("blackjack", 20), ("blackjack", 9), ("pontoon-prague", 16), ("pontoon", 8)]
)
def test_the_line_is_legal_and_takes_the_whole_shoe_and_the_advice_is_good(name, size):
    game = analyzer.game(name)
    rules = (dealing.Blackjack if name == "blackjack" else dealing.Pontoon)([], game.rules)
    for counts, message in refusals(game, size, 4):
        hands, dealer, face_down = read_line(message)
        dealt = Counter(dealer + [card for cards, _ in hands for card in cards])
        assert dealt.total() + face_down == size
        assert all(dealt[value] <= counts[value - 1] for value in dealt)
        assert len(hands) <= game.max_hands
        assert len({cards[0] for cards, _ in hands}) == 1
        assert all(count(dealer[:drawn])[0] < 17 for drawn in range(1, len(dealer)))
        for cards, actions in hands:
            hand = dealing.Hand(tuple(cards[:2]), split=len(hands) > 1)
            for action in (action for action in actions if "split" not in action and action != "insurance"):
                assert action in rules.actions(hand, dealer[0]), message
                hand = hand._replace(cards=tuple(cards[: len(hand.cards) + (action != "stand")]))
                if action == "double":
                    hand = hand._replace(stake=hand.stake + 1, state=rules.after_double)
            assert list(hand.cards) == cards

        total, tens, any_cards = map(int, re.search(r"(\d+) would do, with (\d+) more .* any (\d+)", message).groups())
        assert total == size + tens
        analyzer.solve_many(game, [[*counts[:9], counts[9] + tens], [any_cards] + [0] * 9, [0, any_cards] + [0] * 8])


def test_baccarat_needs_six_cards():
    with pytest.raises(RunOutError, match=r"no next card for the banker: player T T T; banker T T\. .* any 6 would do"):
        analyzer.solve(analyzer.game("baccarat"), Shoe.from_counts([0] * 9 + [5]))


def test_a_hands_line_starts_with_the_cards_that_show():
    shoe = Shoe.from_counts([0, 1, 0, 0, 0, 0, 0, 0, 0, 3])
    with pytest.raises(RunOutError, match=r"no next card for the dealer: player T T \(stand\); dealer 2 T\."):
        analyzer.hand(analyzer.game("pontoon"), shoe, player="T T", dealer="2")


@pytest.mark.parametrize("most", [3, thorough(4)])
def test_a_resplit_is_refused_only_when_some_line_runs_out(most):
    game, random, verdicts = analyzer.game("blackjack", max_hands=most), np.random.default_rng(most), Counter()
    for _ in range(25):
        left = [8] * random.integers(3) + [9] * random.integers(3) + [10] * random.integers(1, 3 * most - 2)
        situation = {"shoe": shoe_of([*left, 8, 8, 8, 6]), "player": "8 8", "dealer": "6", "after": "split"}
        dealt = dealing.Blackjack([*left, 8, 8, 6], {**game.rules, "max_hands": most - 1}, every_line=True)
        try:
            dealt.values(6, dealing.Hand((8, 8)))
        except RanOutError:
            try:
                assert analyzer.hand(game, **situation).exact, "So small a shoe runs out often, or never."
            except RunOutError as error:
                verdicts["refused"] += 1
                assert re.search(r"player 8 .* \| 8", str(error))  # noqa: PT017
        else:
            verdicts["solved"] += 1
            assert "split" in analyzer.hand(game, **situation).actions
    assert min(verdicts["refused"], verdicts["solved"]) >= 3


def three_cards(deck):
    def deal(*cards):
        return Deal("player", deal, *cards) if len(cards) < 3 else Pay("win" if cards[-1].is_joker else "lose")

    bet = Bet("main", "Main", deal(), {"win": 1, "lose": -1})
    return type("ThreeCards", (Game,), {"deck": Deck(deck), "decks": 1, "bets": lambda _: [bet]})()


def test_a_joker_counts_as_a_card():
    assert analyzer.solve(three_cards("As joker joker")).ev == Fraction(2 - 1, 3)
    with pytest.raises(RunOutError, match="any 3 would do"):
        analyzer.solve(three_cards("As joker"))
