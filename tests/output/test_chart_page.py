"""The HTML chart, in a real browser."""

import csv
import io

import pypdf
import pytest

import analyzer
from analyzer import Shoe
from tests.conftest import ROOT
from tests.output.pages import IN_A_BROWSER, PHONE, SMALL_CONTROLS, UNREADABLE, data_of, shown_cards, shown_values
from tests.output.test_documents import NASTY, Named

pytestmark = IN_A_BROWSER
GAME = analyzer.game("blackjack")


def test_the_page_holds_the_peers_values_and_derivations_that_add_up(chart_of):
    data = data_of(chart_of("blackjack", splits="cdz"))
    with (ROOT / "tests/figures/blackjack-hands.csv").open() as file:
        peer = {(frozenset([row["card1"], row["card2"]]), row["upcard"]): row for row in csv.DictReader(file)}
    compared = 0
    for hand in data["hands"]:
        cards, (up,) = ([card.replace("10", "T") for card in hand["cards"][seat]] for seat in ("player", "dealer"))
        row = peer.get((frozenset(cards), up), {}) if len(cards) == 2 else {}
        for action, value, derivation in zip(hand["actions"], hand["values"], hand["derivations"], strict=True):
            if row.get(action):
                assert value == pytest.approx(float(row[action]), abs=5.1e-7)
                compared += 1
            for *_, total in derivation[:1]:
                assert float(data["words"][total[-1]]) == pytest.approx(value, abs=5.1e-7)
    assert compared > 1000


def test_early_surrender_is_shown_where_the_chart_has_it_and_crowds_out_nothing(visit, tmp_path):
    analyzer.save(analyzer.chart(GAME.with_rules(surrender="early"), exact=False), path := tmp_path / "chart.html")
    page = visit(path)
    page.get_by_label("Hard, 11, 10").click()
    assert {"stand", "hit", "double"} <= shown_values(page).keys()
    assert "double" in page.inner_text("#bars .best")
    page.get_by_label("Hard, 16, 10").click()
    assert len(shown_cards(page)["player"]) == 2
    assert page.inner_text("#bars .best").splitlines() == ["surrender (best)", "-0.500000"]


def test_a_cell_by_mouse_shows_bars_and_their_derivation_and_the_chart_stays_put(visit, chart_of):
    page = visit(chart_of("blackjack"))
    places = "() => [...document.querySelectorAll('[data-hands]')].map((cell) => [cell.getBoundingClientRect().x, cell.offsetWidth])"  # noqa: E501
    before = page.evaluate(places)
    page.get_by_label("Pairs, 8,8, 10").click()
    assert page.evaluate(places) == before
    values = analyzer.hand(GAME, player="8 8", dealer="T").actions
    assert shown_values(page) == {name: f"{float(value):+.6f}" for name, value in values.items()}
    widths = [bar.bounding_box()["width"] for bar in page.locator("#bars .loss").all()]
    assert widths == pytest.approx([max(widths) * value / min(values.values()) for value in values.values()], abs=1)
    page.locator("#bars button", has_text="hit").click()
    assert "24/308" in page.inner_text("#derivation")


def test_a_merged_row_offers_each_of_its_totals(visit, chart_of):
    page = visit(chart_of("blackjack"))
    page.get_by_label("Hard, 13-16, 10").click()
    assert page.locator("#rows button").all_inner_texts() == ["13", "14", "15", "16"]
    page.locator("#rows button", has_text="16").click()
    assert sum(map(int, shown_cards(page)["player"])) == 16


@pytest.mark.parametrize("name", ["blackjack", "duel"])
def test_every_cell_has_values_and_names_each_choice_once(chart_of, name):
    text, data = chart_of(name).read_text("utf-8"), data_of(chart_of(name))
    assert 'data-hands=""' not in text
    assert all(len(set(hand["actions"])) == len(hand["values"]) for hand in data["hands"])


def test_a_soft_12_shows_its_values(visit, chart_of):
    page = visit(chart_of("blackjack"))
    page.get_by_label("Soft, 12, 6").click()
    assert shown_cards(page)["player"] == ["A", "A"]
    assert {"stand", "hit"} <= shown_values(page).keys()


def test_the_chart_by_keyboard(visit, chart_of):
    page = visit(chart_of("blackjack"))
    for key in ("Tab", "Tab", "Tab", "ArrowDown", "ArrowRight", "Enter", "ArrowRight"):
        page.keyboard.press(key)
    assert (page.inner_text("#about"), shown_cards(page)["dealer"]) == ("Hard: 9", ["4"])
    page.keyboard.press("Escape")
    assert page.is_hidden("#panel")
    assert page.evaluate("document.activeElement.ariaLabel").startswith("Hard, 9, 4: ")


@pytest.mark.parametrize("name", ["blackjack", "duel"])
def test_tab_reaches_every_control_with_a_name_and_a_visible_focus(visit, chart_of, name):
    page = visit(chart_of(name))
    page.locator("[data-hands]").first.click()
    page.focus("#study")
    focused = """() => { const it = document.activeElement;
      return [it.ariaLabel || it.labels?.[0]?.textContent || it.textContent, getComputedStyle(it).outlineStyle]; }"""
    for _ in range(page.locator("button:visible:not([tabindex='-1']), select:visible").count() - 1):
        page.keyboard.press("Tab")
        name, outline = page.evaluate(focused)
        assert (0 < len(name.strip()) < 400, outline != "none") == (True, True), name


def test_on_a_phone_each_cell_opens_at_the_top_of_the_panel(visit, chart_of):
    page = visit(chart_of("blackjack"), width=PHONE)
    (cell := page.get_by_label("Pairs, 9,9, 7")).tap()
    assert page.evaluate(UNREADABLE) == []
    assert 0 <= cell.bounding_box()["y"] < page.locator("#panel").bounding_box()["y"] - 10
    assert page.evaluate("() => { panel.scrollTop = 200; return panel.scrollTop; }") > 0
    page.get_by_label("Pairs, 9,9, 9").tap()
    assert page.evaluate("panel.scrollTop") == 0


def test_a_duel_hand_is_tapped_in_and_answered_in_words(visit, chart_of):
    page = visit(chart_of("duel"), width=PHONE)
    assert page.inner_text("#tapped").split() == ["community", "?", "?", "player", "?"]
    for card in ("10", "8", "3"):
        page.locator("#keys").get_by_text(card, exact=True).tap()
    assert page.inner_text("#move") == "Raise, take the 8 and hit."
    assert page.inner_text("#lookup").startswith("Tap the cards")
    assert " ".join(page.locator("#keys button").all_inner_texts()) == "2 3 4 5 6 7 8 9 10 J Q K A"
    for card in ("8", "Q", "3"):
        page.locator("#keys").get_by_text(card, exact=True).tap()
    assert page.inner_text("#move") == "Raise, take the 8 and hit."
    assert page.evaluate(UNREADABLE) == []


def test_back_closes_the_panel_and_stays_on_the_page(visit, chart_of):
    page = visit(chart_of("gymnasium"), width=PHONE)
    address, cells = page.url, page.locator("[data-hands]")
    cells.nth(0).tap()
    cells.nth(3).tap()
    page.go_back()
    page.wait_for_selector("#panel", state="hidden")
    assert page.url == address
    cells.nth(0).tap()
    page.click("#close")
    page.wait_for_function("history.state === null")
    page.go_back()
    assert page.url != address


@pytest.mark.parametrize("name", ["blackjack", "duel"])
def test_the_controls_are_large_enough_for_a_finger(visit, chart_of, name):
    page = visit(chart_of(name), width=360)
    page.locator("[data-hands]").first.tap()
    assert page.evaluate(SMALL_CONTROLS) == []
    page.click("#practise")
    page.keyboard.press("1")
    assert page.evaluate(SMALL_CONTROLS) == []


@pytest.mark.parametrize("height", [600, 740])
def test_a_long_key_covers_no_cell(visit, tmp_path, height):
    analyzer.save(analyzer.chart(analyzer.game("spanish-21"), exact=False), path := tmp_path / "chart.html")
    page = visit(path, width=360, height=height)
    assert page.locator(".legend").bounding_box()["y"] > page.locator("[data-hands]").last.bounding_box()["y"]


def test_indices_are_legible_on_a_phone_and_are_explained(visit, chart_of):
    page = visit(chart_of("blackjack", tags="hi-lo", exact=False), width=360, height=600)
    sizes = page.evaluate("""() => [...document.querySelectorAll(".blocks small")].map((each) => {
      const text = document.createRange();
      text.selectNodeContents(each);
      return [parseFloat(getComputedStyle(each).fontSize), each.clientWidth - text.getBoundingClientRect().width];
    })""")
    assert len(sizes) > 100
    assert all(font > 11.5 and room > 6 for font, room in sizes)
    assert "The indices are for Hi-Lo." in page.inner_text("main")
    assert page.locator(".legend li").last.inner_text().splitlines() == [
        "H",
        "S\N{GREATER-THAN OR EQUAL TO}0",
        "hit, but at a true count from 0, stand",
    ]
    page.get_by_label("Hard, 16, 10").tap()
    assert page.inner_text("#bars .best").startswith("hit (best with no count)")
    assert page.inner_text("#charted").endswith("says with no count: hit. True count from 0: stand.")


def test_it_prints_on_one_sheet(visit, chart_of):
    (sheet,) = pypdf.PdfReader(io.BytesIO(visit(chart_of("blackjack")).pdf())).pages
    assert ("Pairs" in sheet.extract_text(), "Practice" in sheet.extract_text()) == (True, False)


def test_a_game_without_decisions_compares_its_bets(visit, tmp_path):
    analyzer.save(analyzer.chart(analyzer.game("baccarat"), Shoe.decks(8)), path := tmp_path / "chart.html")
    assert shown_values(visit(path)) == {"Banker": "-0.010579", "Player": "-0.012351", "Tie": "-0.143596"}


def test_a_designers_text_stays_text(visit, tmp_path):
    analyzer.save(analyzer.chart(Named()), path := tmp_path / "chart.html")
    page = visit(path)
    page.click("[data-hands]")
    assert NASTY in page.inner_text("#about")
