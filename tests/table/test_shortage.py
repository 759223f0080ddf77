"""What a shoe that can run out is told: a line that does it, and the cards that would do."""

import re
from collections import Counter

import numpy as np
import pytest

import analyzer
from analyzer import RunOutError, Shoe
from tests.oracles import count, dealing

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


def test_a_hand_is_told_the_line_from_where_it_stands():
    shoe = Shoe.from_counts([0, 1, 0, 0, 0, 0, 0, 0, 0, 3])
    with pytest.raises(
        RunOutError, match=r"from here there is no next card for the dealer: player \(stand\); dealer T"
    ):
        analyzer.hand(analyzer.game("pontoon"), shoe, player="T T", dealer="2")
