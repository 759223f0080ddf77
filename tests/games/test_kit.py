"""A user's own variant of twenty-one."""

from dataclasses import replace
from fractions import Fraction

import pytest

import analyzer
from analyzer import Bonus, Dealer, Deck, Doubles, GameError, Insurance, Natural, RuleSheet, Shoe, Splits, TwentyOne
from analyzer.rules.wording import rule_phrase
from tests.conftest import EXAMPLES, thorough
from tests.oracles import family, mean, variance

Blackjack = type(analyzer.game("blackjack"))


def variant(deck=Deck.STANDARD, **parts):
    return type("Variant", (TwentyOne,), {"deck": deck, "sheet": lambda self: RuleSheet(**parts)})()


def test_a_sheet_with_nothing_changed_is_blackjack():
    assert analyzer.solve(variant()).ev == analyzer.solve(analyzer.game("blackjack", insurance=False)).ev


class KingAndAce(family.DoubleExposure):
    """With one up card, and a 2:1 bonus for a king and an ace, after a split too. A card's second part is its rank."""

    shows = 1

    def against_natural(self, hand):
        return 2 if self.result(hand) == "bonus" else super().against_natural(hand)

    def actions(self, hand):
        return ["stand"] if self.result(hand) == "bonus" else super().actions(hand)

    def result(self, hand):
        return "bonus" if sorted(hand.cards) == [(1, "A"), (10, "K")] else super().result(hand)

    def net(self, hand, his, cards):
        return 2 if hand.result == "bonus" else super().net(hand, his, cards)


@pytest.mark.parametrize(("hands", "splits"), [thorough(3, "cdz"), (2, "cdp1")])
def test_a_pair_is_split_by_value_where_pictures_are_told_apart(hands, splits):
    game = variant(
        dealer=Dealer(hits_soft_17=True, wins_ties=True),
        natural=Natural("blackjack", 1, tie="win"),
        doubles=Doubles(on="9-11"),
        splits=Splits(hands=hands),
        bonuses=[Bonus("king and ace", 2, made_of="K A")],
    )
    cards = [(1, "A")] * 5 + [(6, "6")] * 2 + [(10, "Q")] * 8 + [(10, "K")] * 5
    shoe = Shoe.from_counts([5, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 8, 5])
    chances = KingAndAce(cards, splits, max_hands=hands).distribution()
    solution = analyzer.solve(game, shoe, splits=splits)
    assert (solution.ev, solution.variance) == (mean(chances), variance(chances))
    assert analyzer.hand(game, shoe, player="K Q", dealer=6, splits=splits).best == "split"


@pytest.mark.thorough
def test_the_examples_bonus_adds_its_chance():
    game = analyzer.game(EXAMPLES / "diamond_21.py")
    gain = (
        analyzer.solve(game.with_rules(diamonds_pay=3, max_hands=1)).ev
        - analyzer.solve(game.with_rules(max_hands=1)).ev
    )
    assert gain == Fraction(2 * 2 * 8, 104 * 103)


@pytest.mark.thorough
def test_a_fallback_that_no_hand_needs_is_read_back_with_its_limit(tmp_path):
    chart = analyzer.chart(game := analyzer.game(EXAMPLES / "diamond_21.py"))
    analyzer.save(chart, path := tmp_path / "chart.csv")
    assert "Ds4" in path.read_text()
    assert analyzer.read_chart(game, path).cells == chart.cells


def test_a_variants_words_follow_its_own_sheet():
    class Ties(Blackjack):
        deck = Deck.SPANISH

        def sheet(self):
            return replace(super().sheet(), dealer=Dealer(wins_ties=True, pushes_on=17))

    words = " ".join(Ties().describe())
    assert all(phrase in words for phrase in ("48 cards", "Ties lose", "His 17 pushes"))
    assert "Ties push" not in words


def test_a_variant_that_changes_the_play_does_not_keep_its_parents_words():
    duel = type(analyzer.game("duel"))
    other_bets = type("Extra", (duel,), {"side_bets": lambda self: []})
    other_play = type("Other", (duel,), {"bets": lambda self: duel.bets(self)[:1]})
    assert other_bets().describe() == duel().describe()
    assert not set(other_play().describe()) & set(duel().describe())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Dealer(shows=3), r"Dealer\(shows=...\) cannot be 3"),
        (lambda: Dealer(peeks="no"), "cannot be 'no'"),
        (lambda: Natural(pays="lots"), "Give a payout"),
        (lambda: Doubles(on="soft"), "Give 'any'"),
        (lambda: Bonus("bonus", 2), "needs cards, total or made_of"),
        (lambda: Bonus("bonus", 2, made_of="K K K"), "do not bust"),
        (lambda: RuleSheet(surrender="late"), r"Give Surrender\(\)"),
        (lambda: RuleSheet(dealer=Dealer(shows=0), insurance=Insurance()), "one up card"),
        (lambda: variant(bonuses=[Bonus("win", 2, cards=5)]).bet(), "pay on the line 'win'"),
        (lambda: TwentyOne().bet(), r"sheet\(\)"),
    ],
)
def test_a_slip_in_a_part_is_named(make, message):
    with pytest.raises(GameError, match=message):
        make()


@pytest.mark.parametrize(("tie", "against_his"), [("push", 0), thorough("lose", -1), thorough("win", Fraction(3, 2))])
def test_a_natural_whose_bonus_is_beaten_is_still_a_natural(tie, against_his):
    suited = Bonus("suited blackjack", 2, made_of="A T", suit="same", beaten_by="natural")
    game = variant(dealer=Dealer(peeks=False), natural=Natural(tie=tie), splits=Splits(hands=1), bonuses=[suited])
    advice = analyzer.hand(game, Shoe.decks(2), player="As Ks", dealer="A")
    # 31 of the 101 unseen cards give him a natural.
    assert advice.actions["stand"] == Fraction(70, 101) * 2 + Fraction(31, 101) * against_his


def test_jokers_are_refused_by_name():
    with pytest.raises(GameError, match="jokers in its deck"):
        analyzer.solve(variant(Deck.STANDARD.with_jokers(1)))


@pytest.mark.thorough
def test_a_chart_names_no_move_twice_and_is_read_back(tmp_path):
    game = variant(
        doubles=Doubles(cards=None, times=2, after_split=False),
        dealer=Dealer(shows=2, wins_ties=True),
        splits=Splits(hands=2),
        bonuses=[Bonus("four-card 21", 2, cards=4, total=21)],
    )
    chart = analyzer.chart(game, exact=False)
    analyzer.save(chart, tmp_path / "chart.csv")
    assert analyzer.read_chart(game, tmp_path / "chart.csv", exact=False).cells == chart.cells


@pytest.mark.parametrize("name", [thorough("double-exposure"), "pontoon-british"])
def test_a_function_of_the_up_card_needs_one(name):
    with pytest.raises(analyzer.ChartError, match="not charted by one up card"):
        analyzer.solve(analyzer.game(name), exact=False, strategy=lambda total, up, soft: "hit")


def test_a_split_natural_loses_nothing_where_only_the_first_bet_is_taken():
    game = variant(
        deck=Deck("A T"),
        dealer=Dealer(peeks=False, takes_first_bet_only=True),
        natural=Natural(tie="lose", tie_line="both have it", after_split=True),
    )
    advice = analyzer.hand(game, Shoe.decks(2), player="A T", dealer="A", after="split,later-hand")
    # 7 of the 12 unseen cards give him a natural, which returns this hand's stake.
    assert advice.actions == {"stand": Fraction(5, 12) * Fraction(3, 2)}


@pytest.mark.parametrize("shows", [0, 1])
def test_a_split_hand_whose_two_cards_would_have_stopped_at_a_bonus(shows):
    game = variant(
        deck=Deck("7 Q K"),
        dealer=Dealer(shows=shows),
        bonuses=[Bonus("kings", 5, made_of="K K")],
    )
    assert analyzer.hand(game, player="K K", dealer="7" * shows, after="split").actions == {"stand": 5}


def test_a_flag_is_not_worded_as_our_option_of_its_name_would_be():
    options = {"surrender": analyzer.Flag(True, "Late surrender"), "sheet": lambda self: RuleSheet()}
    assert rule_phrase(type("Variant", (TwentyOne,), options)(), "surrender", True) == "Late surrender"
