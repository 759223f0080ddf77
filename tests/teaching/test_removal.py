"""The effects of removal, against published figures and against solving each thinned shoe."""

from fractions import Fraction

import numpy as np
import pytest

import analyzer
from analyzer import Card, Shoe, StudyError
from tests.conftest import exactly, shoe_of
from tests.oracles import dealing, mean

BANKER = [0.004404, 0.005223, 0.006492, 0.011572, -0.008269, -0.011324, -0.008272, -0.005015, -0.002314, 0.001876]
HI_LO = [-1, 1, 1, 1, 1, 1, 0, 0, 0, -1]


def test_bankers_effects_as_the_specification_gives_them(document):
    effects = document("removal baccarat")["bets"]["banker"]["effects"]
    assert list(effects) == list("A23456789T")
    assert [float(round(100 * exactly(effect), 6)) for effect in effects.values()] == BANKER


def test_play_is_reoptimised_for_each_card():
    game, cards = analyzer.game("blackjack", max_hands=1), [1, 3, 5, 5, 6, 9, *[10] * 8]
    effects = analyzer.removal(game, shoe_of(cards)).bets["main"].effects
    before = mean(dealing.Blackjack(cards, game.rules).distribution())
    for at in (0, 2):
        after = mean(dealing.Blackjack(cards[:at] + cards[at + 1 :], game.rules).distribution())
        assert effects[Card(cards[at])] == after - before
    assert effects[Card(2)] is None


@pytest.mark.thorough
def test_a_bet_has_an_effect_for_each_kind_that_it_tells_apart(document):
    bets = document("removal baccarat --bet all --fast")["bets"]
    assert [len(bets[name]["effects"]) for name in ("tie", "player-pair", "perfect-pair")] == [10, 13, 52]
    assert exactly(document("removal pontoon --bet insurance")["bets"]["insurance"]["effects"]["T"]) == (
        3 * (Fraction(95, 310) - Fraction(96, 311))
    )


@pytest.mark.parametrize(
    "tags",
    [
        "Hi-Lo",
        HI_LO,
        "-1, +1, +1, +1, +1, +1, 0, 0, 0, \N{MINUS SIGN}1",
        [*HI_LO, -1, -1, -1],
        "A=-1 2=1 3=1 4=1 5=1 6=1 T=-1",
    ],
)
def test_the_correlation_counts_each_card_of_the_shoe(tags):
    expected = np.corrcoef(BANKER + BANKER[-1:] * 3, HI_LO + HI_LO[-1:] * 3)[0, 1]
    found = analyzer.removal(analyzer.game("baccarat"), bet="banker", tags=tags).bets["banker"].correlation
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("tags", ["1,2,3", "hi-low-ish", "A=1,A=2", "1,1,1,1,1,1,1,1,1,x"])
def test_bad_tags(tags):
    with pytest.raises(StudyError, match="10 tags"):
        analyzer.removal(analyzer.game("baccarat"), tags=tags)


def test_the_best_action_changes_at_the_first_card_that_changes_it():
    game, situation = analyzer.game("gymnasium"), {"player": "T 6", "dealer": "T"}
    for card, each in analyzer.removal(game, Shoe.decks(2), **situation).cards.items():
        shoes = (Shoe.decks(2).without([card] * gone) for gone in range(each.left + 1))
        plays = [analyzer.hand(game, shoe, exact=False, **situation).best for shoe in shoes]
        first = plays.index("stand") if "stand" in plays else None
        assert (each.best_changes and each.best_changes.removed) == first


def test_insurance_starts_to_pay_when_over_a_third_of_the_cards_are_tens(document):
    """16 tens of 49 cards are too few, and of 48 just fair."""
    data = document("removal pontoon --decks 1 --player '9 7' --dealer A")["removals"]
    assert (data["5"]["insurance_changes"]["removed"], data["T"]["insurance_changes"]) == (2, None)


@pytest.mark.thorough
def test_a_tie_is_called_a_tie(command):
    # With 24 small cards gone, 95 of 285 are tens: just a third.
    assert "even-money ties, with 24 removed" in command("removal pontoon --player 'A T' --dealer A").out
    out = command("hand pontoon --player 'A T' --dealer A --shoe 24,0,24,24,24,24,24,24,24,96").out
    assert ("as good" in out, "either will do" in out) == (True, True)
