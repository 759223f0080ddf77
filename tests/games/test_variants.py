"""The rules that are printed are those that were solved, and an option that would change nothing is refused."""

import inspect
from dataclasses import replace
from fractions import Fraction

import pytest

import analyzer
from analyzer import (
    Amount,
    Bet,
    Bonus,
    Deal,
    Dealer,
    Deck,
    Flag,
    Game,
    Natural,
    Pay,
    RuleError,
    RuleSheet,
    Splits,
    TwentyOne,
)  # fmt: skip
from analyzer.output.about import changed_rules_line, rules_line
from tests.conftest import thorough

Baccarat, Blackjack, Duel, Pontoon = (
    type(analyzer.game(name)) for name in ("baccarat", "blackjack", "duel", "pontoon")
)


class Push17(Blackjack):
    deck = Deck.SPANISH

    def sheet(self):
        return replace(super().sheet(), dealer=Dealer(pushes_on=17))


class KeepsTheOptions(Blackjack):
    def sheet(self):
        sheet = super().sheet()
        return replace(
            sheet, dealer=replace(sheet.dealer, wins_ties=True), bonuses=[Bonus("21", 2, total=21), *sheet.bonuses]
        )


class TwoHands(Blackjack):
    def sheet(self):
        sheet = super().sheet()
        return replace(sheet, splits=replace(sheet.splits, hands=min(2, self.max_hands)), natural=Natural(pays=2))


class NoSplits(Blackjack):
    def sheet(self):
        sheet = super().sheet()
        return replace(sheet, splits=replace(sheet.splits, hands=1))


class Redraw(Game):
    deck = Deck.STANDARD.with_jokers(1)
    forgotten = Flag(False, "A rule that was never written")

    def bets(self):
        return [Bet("main", "Main", Deal("player", self.settle, 1), {"win": 1})]

    def settle(self, stake, card):
        return Deal("player", self.settle, stake + 1) if card.is_joker else Pay("win", stake)


class Repriced(Blackjack):
    def bets(self):
        return [replace(bet, paytable={**bet.paytable, "blackjack": 2}) for bet in super().bets()]


class OwnSteps(Blackjack):
    def bets(self):
        return [Bet("main", "Main", Deal("player", lambda card: Pay("win")), {"win": 1})]


class AlwaysQualifies(Duel):
    def settle(self, player, dealer):
        return Pay("win" if dealer.bust or player > dealer.total else "lose", 2)


class NoTieBet(Baccarat):
    def bets(self):
        return super().bets()[:2]


class StandsOn17(Pontoon):
    def sheet(self):
        return replace(super().sheet(), dealer=Dealer(peeks=False, wins_ties=True), splits=Splits(hands=1))


class Coin(Game):
    decks = 1
    aces_win = Flag(False, "An ace wins")
    only_in_pairs = Flag(False, "Only two aces do")
    forgotten = Flag(False, "A rule that was never written")
    ace_pays = Amount(2, "What an ace pays")
    unused_pays = Amount(2, "A payout of no line")

    def bets(self):
        paytable = {"lose": -1} | ({"ace": self.ace_pays} if self.aces_win else {})
        return [Bet("main", "Main", Deal("player", self.settle, True), paytable)]

    def settle(self, is_first, card):
        if card.value != 1 or not self.aces_win:
            return Pay("lose")
        return Deal("player", self.settle, False) if is_first and self.only_in_pairs else Pay("ace")


class OwnSheet(TwentyOne):
    soft_17 = Flag(False, "The dealer hits a soft 17")

    def sheet(self):
        return RuleSheet(dealer=Dealer(hits_soft_17=self.soft_17))


class OwnSheetVaried(OwnSheet):
    def sheet(self):
        return replace(super().sheet(), dealer=Dealer(wins_ties=True))


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("kind", "idle"),
    [
        (Push17, {"dealer_hits_soft_17", "peek", "dealer_22_pushes", "original_bet_only", "hole_card_seen"}),
        thorough(KeepsTheOptions, set()),
        thorough(TwoHands, {"max_hands", "blackjack_pays", "naturals"}),
        thorough(Repriced, {"blackjack_pays"}),
        (OwnSteps, set(Blackjack().options())),
        (AlwaysQualifies, {"qualifies_at", "bust_pays_raise"}),
        (NoTieBet, {"tie_pays"}),
        thorough(StandsOn17, {"dealer_hits_soft_17", "original_bet_only", "max_hands"}),
        thorough(NoSplits, {"max_hands", "resplit_aces", "hit_split_aces", "double_after_split"}),
        (Redraw, {"forgotten"}),
        (Coin, {"forgotten", "unused_pays"}),
        (OwnSheet, set()),
        (OwnSheetVaried, {"soft_17"}),
    ],
)
def test_an_overridden_option_is_neither_printed_nor_taken(kind, idle):
    game = kind()
    declared = {name for name in dir(kind) if hasattr(getattr(kind, name), "open_point")}
    assert game.rules.keys() == game.options().keys() == declared - idle
    for name in idle:
        value = getattr(kind, name).samples()[-1]
        for setting in (kind, game.with_rules):
            with pytest.raises(RuleError, match=f"{name} cannot be set"):
                setting(**{name: value})
    for name, option in game.options().items():
        assert game.with_rules(**{name: option.samples()[-1]}).rules[name] == option.samples()[-1]


@pytest.mark.parametrize("game", analyzer.list_games(), ids=lambda game: game.name)
def test_a_subclass_that_changes_nothing_keeps_every_option(game):
    same = type("Same", (type(game),), {})(**game.rules)
    assert same.rules == game.rules
    assert rules_line(same) == rules_line(game)


@pytest.mark.thorough
def test_an_option_may_be_overridden_under_another():
    class Either(Blackjack):
        plain_dealer = Flag(False, "The dealer plays the common way")

        def sheet(self):
            return replace(super().sheet(), dealer=Dealer()) if self.plain_dealer else super().sheet()

    hitting = Either(dealer_hits_soft_17=True)
    assert "dealer_hits_soft_17" not in Either().with_rules(plain_dealer=True).rules
    with pytest.raises(RuleError, match="dealer_hits_soft_17 cannot be set"):
        hitting.with_rules(plain_dealer=True)


def test_a_line_of_rules_states_what_a_variant_changes():
    for line in (rules_line(Push17()), changed_rules_line(Push17())):
        assert "His 17 pushes every hand" in line
        assert "stands on a soft 17" in line
        assert "22" not in line


def test_a_sweep_over_an_overridden_option_is_refused():
    with pytest.raises(RuleError, match="peek cannot be set"):
        analyzer.sweep(Push17(), vary={"peek": [True, False]})


def test_a_line_that_an_option_no_longer_prices_can_still_be_changed():
    assert Repriced(**{"main.blackjack": 3}).bet().paytable["blackjack"] == 3


def test_buster_is_dealt_by_the_variants_dealer():
    class Hits(Blackjack):
        def sheet(self):
            return replace(super().sheet(), dealer=Dealer(hits_soft_17=True))

    class Trick(Blackjack):
        def sheet(self):
            return replace(super().sheet(), dealer=Dealer(trick=3))

    assert (
        analyzer.solve(Hits(), bet="buster").ev == analyzer.solve(Blackjack(dealer_hits_soft_17=True), bet="buster").ev
    )
    values = [*range(1, 10), *[10] * 4]
    hands = [(one, two) for one in values for two in values if 1 not in (one, two) and one + two < 17]
    busts = Fraction(sum(sum(hand) + third > 21 for hand in hands for third in values), 13**3)
    assert analyzer.solve(Trick(), analyzer.Shoe.decks("inf"), bet="buster").ev == 3 * busts - 1


def test_an_option_that_is_idle_under_another_may_still_be_set():
    rules = {"max_hands": 1, "double_after_split": False, "resplit_aces": True}
    for kind in (Blackjack, KeepsTheOptions):
        assert rules.items() <= kind(**rules).rules.items()


def test_a_bonus_is_paid_though_a_wider_one_is_listed_first():
    rarest_first = analyzer.game("spanish-21").sheet().bonuses
    spades, suited, mixed, seven, six, five, any_21 = rarest_first
    assert RuleSheet(bonuses=[any_21, mixed, suited, spades, five, six, seven]).bonuses == rarest_first

    class Sevens(TwentyOne):
        def sheet(self):
            return RuleSheet(bonuses=[Bonus("any 21", 1, total=21), Bonus("sevens", 5, made_of="7 7 7")])

    shoe = analyzer.Shoe.from_counts([0, 0, 0, 0, 0, 0, 30, 0, 0, 0])
    assert analyzer.hand(Sevens(), shoe, player="7 7", dealer="7").actions["hit"] == 5


@pytest.mark.thorough
def test_a_report_states_the_push_on_17_and_lists_no_overridden_option(command, tmp_path):
    path = tmp_path / "push17.py"
    imports = "from dataclasses import replace\nfrom analyzer import *\nBlackjack = type(game('blackjack'))\n"
    path.write_text(imports + inspect.getsource(Push17))
    text = " ".join(command(f"report {path} --rounds 0 --rule max_hands=1").out.split())
    assert "His 17 pushes every hand" in text.partition("Edge per initial bet")[0]
    assert "dealer_hits_soft_17" not in text
    assert "dealer_22_pushes" not in text
