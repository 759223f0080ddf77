"""A table in the words that players write."""

import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analyzer
from analyzer import RuleError, Shoe
from analyzer.rules.shorthand import shorthand_of

STRIP = {"dealer_hits_soft_17": True, "double_after_split": False, "surrender": "late", "blackjack_pays": "6:5"}


@pytest.mark.parametrize(
    "table",
    [
        "2D H17 NDAS LS 6:5",
        "2d,h17,ndas,ls,6:5",
        "DD/H17/NDAS/LS/6/5",
        "2D-H17-nDAS-LS-6-5",
        "(2 decks; h-17 | no DAS + LSR, BJ pays 6 to 5)",
        "Double deck, dealer hits soft 17, no double after split, late surrender, blackjack pays 6:5.",
        "2D H17 H17 das=no surrender=late/blackjack_pays=6/5",
        ["2D H17", "NDAS", "LS 6:5"],
    ],
)
def test_a_table_however_it_is_typed(table):
    game = analyzer.game("blackjack", table=table)
    assert game.rules == analyzer.game("blackjack", **STRIP).rules
    assert game.shoe.deck_count == 2
    assert shorthand_of(game) == "2D H17 NDAS LS 6:5"


@pytest.mark.parametrize(
    ("name", "word", "rules"),
    [
        ("blackjack", "D9", {"double_on": "9-11"}),
        ("blackjack", "D10 RSA HSA", {"double_on": "10-11", "resplit_aces": True, "hit_split_aces": True}),
        ("blackjack", "SP2", {"max_hands": 2}),
        ("blackjack", "SPL2", {"max_hands": 3}),
        ("blackjack", "ES ENHC", {"surrender": "early", "peek": False}),
        ("blackjack", "ES10", {"surrender": "early-ten"}),
        ("blackjack", "OBO", {"peek": False, "original_bet_only": True}),
        ("blackjack", "ENHC OBO", {"peek": False, "original_bet_only": True}),
        ("blackjack", "S17 DOA DAS SP4 NS 3:2", {}),
        ("spanish-21", "S17 NS NRSA", {"dealer_hits_soft_17": False, "surrender": "none", "resplit_aces": False}),
        ("double-exposure", "DOA 3:2", {"double_on": "any", "blackjack_pays": Fraction(3, 2)}),
        ("pontoon", "H17 OBO 3:2", {"dealer_hits_soft_17": True, "original_bet_only": True, "pontoon_pays": "3:2"}),
        ("jacks-or-better", "8/5", {"main.full house": 8, "main.flush": 5}),
    ],
)
def test_what_each_word_sets(name, word, rules):
    assert analyzer.game(name, table=word).rules == analyzer.game(name, **rules).rules


@settings(max_examples=40)
@given(st.sampled_from(["blackjack", "spanish-21", "free-bet", "double-exposure", "pontoon"]), st.data())
def test_a_table_is_read_back_from_its_shorthand(name, data):
    options = analyzer.game(name).options()
    rules = {rule: data.draw(st.sampled_from(each.values() or ["6:5", 2, "5/4"])) for rule, each in options.items()}
    game, shoe = analyzer.game(name, **rules), Shoe.decks(data.draw(st.sampled_from([1, 8, "inf"])))
    read = analyzer.game(name, table=shorthand_of(game, shoe))
    assert (read.rules, read.shoe.deck_count) == (game.rules, shoe.deck_count)


def test_a_machine_is_known_by_its_pays():
    assert shorthand_of(analyzer.game("jacks-or-better")) == "9/6"
    game = analyzer.game("double-bonus", **{"main.full house": 9, "main.royal flush": 940})
    assert shorthand_of(game) == "9/7 main.royal-flush=940"
    assert analyzer.game("double-bonus", table=shorthand_of(game)).bet().paytable == game.bet().paytable
    assert shorthand_of(analyzer.game("baccarat")) == ""


@pytest.mark.parametrize(
    ("name", "table", "rules", "message"),
    [
        ("blackjack", "H17 DAS S17", {}, "H17 and S17 give dealer_hits_soft_17 two values"),
        ("blackjack", "6D 8D", {}, "6D and 8D"),
        ("blackjack", "OBO peek", {}, "OBO and PEEK"),
        ("blackjack", "LS", {"surrender": "none"}, "LS and surrender=none"),
        ("blackjack", None, {"h17": True, "dealer_hits_soft_17": False}, "h17=true and dealer_hits_soft_17=false"),
        ("blackjack", "6D DASS", {}, "'dass' is no word for a table of blackjack. Did you mean DAS?"),
        ("blackjack", "6 H17", {}, "Did you mean 6D?"),
        ("blackjack", "32", {}, "'32' is no word"),
        ("blackjack", "surrender", {}, "one of LS, ES, ES10, NS"),
        ("blackjack", None, {"ls": False}, "one of ES, ES10, NS"),
        ("blackjack", 6, {}, "table= cannot be 6"),
        ("double-exposure", "LS", {}, "LS sets a rule that double-exposure has no option for"),
        ("baccarat", "8D H17", {}, "'h17' is no word for a table of baccarat"),
    ],
)
def test_a_refusal_names_the_words(name, table, rules, message):
    with pytest.raises(RuleError, match=re.escape(message)):
        analyzer.game(name, table=table, **rules)


@pytest.mark.parametrize("flags", ["--table 'H17 NDAS'", "--rule h17 --rule ndas", "--rule H17=yes --rule das=false"])
def test_on_the_command_line(flags, document):
    rules = document(f"games blackjack {flags}")["rules"]
    assert (rules["dealer_hits_soft_17"], rules["double_after_split"]) == (True, False)


def test_the_decks_are_said_once(command, document):
    assert document("games baccarat --table 6D --decks 6 --seen 5")["shoe"]["decks"] == 6
    assert "--table says 6 decks, and --decks says 8 decks" in command("games blackjack --table 6D --decks 8").err


@pytest.mark.one_quick_case
@pytest.mark.parametrize("extension", ["csv", "txt", "md", "json", "xlsx"])
def test_a_chart_with_its_shorthand_is_read_back_and_stated_decks_hold(extension, command, document, tmp_path):
    path = tmp_path / f"chart.{extension}"
    assert command("chart blackjack --table '2D H17 SP2' --fast -o", path).status == 0
    assert extension == "xlsx" or "2D H17 DAS SP2" in path.read_text("utf-8")
    assert document("grade blackjack --fast", path)["mistakes"] == []
    elsewhere = document("solve blackjack --fast --table 6D --strategy", path)
    assert (elsewhere["shoe"]["decks"], elsewhere["rules"]["dealer_hits_soft_17"]) == (6, True)
