"""The page with a picker, in a real browser. Most tests use the two pages in tables/."""

import io

import pypdf
import pytest

import analyzer
from analyzer import Shoe
from tests.conftest import ROOT
from tests.output.pages import IN_A_BROWSER, SMALL_CONTROLS, UNREADABLE, shown_cards, shown_values
from tests.output.test_documents import NASTY, Named

pytestmark = IN_A_BROWSER
BLACKJACK, VIDEO_POKER = ROOT / "tables/blackjack.html", ROOT / "tables/video-poker.html"
SYMBOLS = "() => [...document.querySelectorAll('.blocks button')].map((each) => each.ariaLabel)"


def pick(page, **choices):
    for name, value in choices.items():
        page.select_option(f"[name='{name}']", value)


def changes(page):
    return page.locator("#changes li").all_text_contents()


def test_a_choice_shows_the_chart_and_the_edge_of_that_table(visit, tmp_path):
    page = visit(BLACKJACK, width=360)
    assert page.inner_text("#chosen").startswith("6D S17 DAS: ")
    pick(page, decks="2", double_on="10-11", surrender="early-ten", peek="false", blackjack_pays="6/5")
    chart = analyzer.chart(analyzer.game("blackjack", table="2D S17 D10 DAS ES10 ENHC 6:5"))
    assert page.inner_text("#chosen") == f"2D S17 D10 DAS ES10 ENHC 6:5: house edge {float(-100 * chart.ev):.4f}%"
    analyzer.save(chart, alone := tmp_path / "chart.html")
    assert page.evaluate(SYMBOLS) == visit(alone).evaluate(SYMBOLS)
    page.get_by_label("Pairs, 8,8, 9").click()
    values = analyzer.hand(chart.game, player="8 8", dealer="9").actions
    assert shown_values(page) == {name: f"{float(value):+.6f}" for name, value in values.items()}
    assert (page.evaluate(UNREADABLE), page.evaluate(SMALL_CONTROLS)) == ([], [])


def test_the_cells_that_hitting_soft_17_changes_are_the_textbooks(visit):
    page = visit(BLACKJACK)
    pick(page, dealer_hits_soft_17="true")
    assert changes(page) == ["Hard 11 v A: Dh, was H", "Soft 18 v 2: Ds, was S", "Soft 19 v 6: Ds, was S"]
    boxed = page.locator(".changed button").evaluate_all("(all) => all.map((each) => each.ariaLabel)")
    assert boxed == ["Hard, 11, A: Dh", "Soft, 18, 2: Ds", "Soft, 19, 6: Ds"]
    pick(page, blackjack_pays="6/5")
    assert len(changes(page)) == 3
    page.click("#changes summary")
    page.select_option("#against", "last")
    assert (page.inner_text("#changes summary"), page.locator(".changed").count()) == (
        "No cell differs from 6D H17 DAS",
        0,
    )


def test_the_address_holds_the_choice_and_back_undoes_it(visit):
    page = visit(BLACKJACK)
    pick(page, decks="1")
    page.get_by_label("Hard, 11, 6").click()
    pick(page, surrender="late")
    assert page.is_hidden("#panel")
    shared = visit(BLACKJACK, address="#" + page.url.partition("#")[2])
    assert shared.inner_text("#chosen") == page.inner_text("#chosen")
    assert page.inner_text("#chosen").startswith("1D S17 DAS LS: ")
    page.go_back()
    page.wait_for_selector("#chosen:has-text('1D S17 DAS: ')")
    assert page.input_value("[name=surrender]") == "none"


def test_an_address_that_the_page_lacks_is_named(visit):
    page = visit(BLACKJACK, address="#decks=5&surrender=late")
    assert "no table with decks=5." in page.inner_text("#unknown")
    assert page.inner_text("#chosen").startswith("6D S17 DAS LS: ")


def test_practice_follows_the_choice_and_each_table_keeps_its_score(visit):
    page = visit(BLACKJACK, width=360)
    page.click("#practise")
    page.keyboard.press("1")
    score = page.inner_text("#score")
    pick(page, decks="1", dealer_hits_soft_17="true")
    assert page.inner_text("#score").startswith("What would you do?")
    values = analyzer.hand(analyzer.game("blackjack", table="1D H17"), **shown_cards(page)).actions
    page.locator("#question button").first.click()
    assert shown_values(page) == {name: f"{float(value):+.6f}" for name, value in values.items()}
    pick(page, decks="6", dealer_hits_soft_17="false")
    assert page.inner_text("#score") == score


@pytest.mark.parametrize(
    ("path", "address", "words"),
    [
        (BLACKJACK, "#decks=1&surrender=early-ten", "1D S17 DAS ES10"),
        (VIDEO_POKER, "#game=deuces-wild&pays=25/16/10/4/4/3", "Deuces Wild"),
    ],
)
def test_the_chosen_chart_prints_on_one_sheet(visit, path, address, words):
    (sheet,) = pypdf.PdfReader(io.BytesIO(visit(path, address=address).pdf())).pages
    assert (words in sheet.extract_text(), "Practice" in sheet.extract_text()) == (True, False)


def test_each_machine_has_its_own_paytables(visit):
    page = visit(VIDEO_POKER, width=360)
    pick(page, pays="8/5")
    assert "than the 97.2984% of perfect play" in page.inner_text("main")  # Both returns are the published ones.
    pick(page, game="double-bonus")
    assert "than the 100.1725% of perfect play" in page.inner_text("main")
    pick(page, pays="9/6")
    marked = [each.split(": ", 1)[1] for each in changes(page) if not each.startswith("Dropped")]
    assert marked == page.locator(".changed td:nth-child(2)").all_inner_texts() != []
    assert (page.evaluate(UNREADABLE), page.evaluate(SMALL_CONTROLS)) == ([], [])
    page.click("#practise")
    page.click("#draw")
    assert " of 1 right" in page.inner_text("#score")


@pytest.mark.parametrize("path", [BLACKJACK, VIDEO_POKER])
def test_the_pages_are_small(path):
    assert path.stat().st_size < 4_000_000


def test_a_table_with_no_chart_says_why(visit, tmp_path):
    charts = analyzer.chart(analyzer.game("plain-21"), Shoe.decks(2).without("A A A A A"), vary={"decks": "1,2"})
    analyzer.save(charts, path := tmp_path / "page.html")
    page = visit(path)
    page.click("#practise")
    pick(page, decks="1")
    assert ("shoe" in page.inner_text("main"), page.is_hidden("#practise")) == (True, True)
    pick(page, decks="2")
    assert page.is_visible(".blocks")


def test_a_game_without_decisions_compares_its_bets_at_each_table(visit, tmp_path):
    charts = analyzer.chart(analyzer.game("baccarat"), Shoe.decks(8), vary={"tie_pays": [8, 9]})
    analyzer.save(charts, path := tmp_path / "page.html")
    assert shown_values(visit(path, address="#tie_pays=9"))["Tie"] == "-0.048440"


def test_a_designers_text_stays_text(visit, tmp_path):
    analyzer.save(analyzer.chart(Named(), vary={"decks": [1, 2]}), path := tmp_path / "page.html")
    page = visit(path, address="#decks=2")
    page.click("[data-hands]")
    assert NASTY in page.inner_text("#about")
