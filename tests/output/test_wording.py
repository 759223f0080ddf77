"""What the pages say of their figures, and of the names that a game's author chose."""

import pytest

import analyzer
from analyzer import Bet, Choose, Deal, Game, Pay, Situation
from tests.conftest import thorough
from tests.output.pages import data_of


class Spelt(Game):
    def bets(self):
        def offer(card):
            actions = {"play T-bet": Pay("Model T wins"), "take AK": Pay("lose")}
            return Choose(Situation("Hands", "any", "any"), actions)

        return [Bet("main", "Main", Deal("player", offer), {"Model T wins": 1, "lose": -1})]


def as_text(result, folder):
    analyzer.save(result, path := folder / "out.txt")
    return path.read_text("utf-8")


def test_vectors_respell_only_their_cards(tmp_path):
    text = as_text(analyzer.vectors(Spelt()), tmp_path)
    assert ("play T-bet" in text, "Model T wins" in text) == (True, True)


@pytest.mark.thorough
def test_looking_up_a_hand_keeps_the_capital_of_an_ace(chart_of):
    assert data_of(chart_of("duel"))["lookup"]["moves"]["6 A, 10"] == "Raise, take the A and stand."


@pytest.mark.parametrize(("peek", "words"), [("true", "before the peek"), ("false", "before play goes on")])
def test_an_offer_comes_before_the_peek_only_where_there_is_one(document, peek, words):
    rules = f"--rule peek={peek} --rule even_money=true --rule blackjack_pays=6/5 --rule max_hands=1"
    assert words in document(f"explain blackjack --player A,T --dealer A --depth 1 {rules}")["why"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("simulate baccarat --rounds 9 --summary --penetration 7/8", "87.5% of each shoe"),
        ("simulate baccarat --rounds 1 --summary", "1 round,"),
        ("simulate baccarat --rounds 50 --summary --wager tie=12345.75", "-12345.75 "),
        ("session baccarat --rounds 10 --ruin 1/3", "at most 33.3333%"),
        thorough("solve baccarat --bet tie --penetration 2/3", "66.6667% of each shoe"),
    ],
)
def test_what_was_asked_for_is_repeated_truly(command, line, words):
    assert words in command(line).out
