"""The HTML chart, in a real browser."""

import csv
import io
import json
import re
import shutil

import pypdf
import pytest
from playwright.sync_api import sync_playwright

import analyzer
from analyzer import Shoe
from tests.conftest import ROOT
from tests.render.test_documents import NASTY, Named

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = [
    pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on the PATH"),
    pytest.mark.xdist_group("browser"),
]
GAME = analyzer.game("blackjack")


@pytest.fixture(scope="module")
def chart_file(tmp_path_factory):
    analyzer.save(analyzer.chart(GAME), path := tmp_path_factory.mktemp("page") / "chart.html")
    return path


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    context, problems = browser.new_context(offline=True), []

    def open_page(path, width=1300):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 740})
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert problems == []


def shown_values(page):
    return {
        name.removesuffix(" (best)"): value
        for name, value in map(str.splitlines, page.locator("#bars button").all_inner_texts())
    }


def shown_cards(page):
    seats = page.locator("#cards > span").all()
    return {seat.inner_text().split()[0]: seat.locator("b").all_inner_texts() for seat in seats}


def test_the_page_holds_the_peers_values_and_workings_that_add_up(chart_file):
    data = json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', chart_file.read_text("utf-8"))[1])
    with (ROOT / "tests/figures/blackjack-hands.csv").open() as file:
        peer = {(frozenset([row["card1"], row["card2"]]), row["upcard"]): row for row in csv.DictReader(file)}
    compared = 0
    for hand in data["hands"]:
        cards = hand["cards"]["player"]
        row = peer.get((frozenset(cards), hand["cards"]["dealer"][0]), {}) if len(cards) == 2 else {}
        for choice in hand["choices"]:
            if row.get(choice["name"]):
                assert float(choice["value"]) == pytest.approx(float(row[choice["name"]]), abs=5.1e-7)
                compared += 1
            for _, _, *rows in choice["tables"][:1]:
                assert float(data["words"][rows[-1][-1]]) == pytest.approx(float(choice["value"]), abs=1.1e-6)
    assert compared > 1000


@pytest.mark.thorough
def test_an_offer_does_not_crowd_out_a_cells_own_decision(visit, tmp_path):
    analyzer.save(analyzer.chart(GAME.with_rules(surrender="early"), exact=False), path := tmp_path / "chart.html")
    page = visit(path)
    page.get_by_label("Hard, 11, 10").click()
    assert list(shown_values(page)) == ["stand", "hit", "double"]
    assert "offered surrender" in page.inner_text("#hands")


def test_a_cell_by_mouse_shows_bars_and_their_working(visit, chart_file):
    page = visit(chart_file)
    page.get_by_label("Pairs, 8,8, 10").click()
    values = analyzer.hand(GAME, player="8 8", dealer="T").actions
    assert shown_values(page) == {name: f"{float(value):+.6f}" for name, value in values.items()}
    widths = [bar.bounding_box()["width"] for bar in page.locator("#bars .loss").all()]
    assert widths == pytest.approx([max(widths) * value / min(values.values()) for value in values.values()], abs=1)
    page.locator("#bars button", has_text="hit").click()
    assert "24/308" in page.inner_text("#working")


def test_the_chart_by_keyboard(visit, chart_file):
    page = visit(chart_file)
    for key in ("Tab", "Tab", "Tab", "ArrowDown", "ArrowRight", "Enter", "ArrowRight"):
        page.keyboard.press(key)
    assert (page.inner_text("#about"), shown_cards(page)["dealer"]) == ("Hard: 9", ["4"])
    page.keyboard.press("Escape")
    assert page.is_hidden("#panel")
    assert page.evaluate("document.activeElement.ariaLabel") == "Hard, 9, 4: Dh"


def test_practice_scores_each_mistake_by_its_cost(visit, chart_file):
    page = visit(chart_file)
    page.evaluate("() => { let seed = 0; Math.random = () => (seed = (seed + 0.618) % 1); }")
    page.click("#practise")
    costs = []
    for _ in range(6):
        assert page.is_hidden("#bars")
        assert page.is_hidden(".blocks")
        values = analyzer.hand(GAME, **shown_cards(page)).actions
        costs.append(max(values.values()) - values["stand"])
        page.keyboard.press("1")
        assert ("Right" if not costs[-1] else f"costs {float(costs[-1]):.6f}") in page.inner_text("#verdict")
        page.keyboard.press("Enter")
    assert 0 < costs.count(0) < 6
    assert (
        page.inner_text("#score")
        == f"{costs.count(0)} of 6 right. Your mistakes have cost {float(sum(costs)):.6f} bets."
    )


def test_it_fits_a_phone_and_prints_on_one_sheet(visit, chart_file):
    page = visit(chart_file, width=360)
    (cell := page.get_by_label("Pairs, 9,9, 7")).click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert 0 <= cell.bounding_box()["y"] < page.locator("#panel").bounding_box()["y"] - 10
    (sheet,) = pypdf.PdfReader(io.BytesIO(page.pdf())).pages
    assert ("Pairs" in sheet.extract_text(), "Practice" in sheet.extract_text()) == (True, False)


def test_a_game_without_decisions_compares_its_bets(visit, tmp_path):
    analyzer.save(analyzer.chart(analyzer.game("baccarat"), Shoe.decks(8)), path := tmp_path / "chart.html")
    assert shown_values(visit(path)) == {"Banker": "-0.010579", "Player": "-0.012351", "Tie": "-0.143596"}


def test_a_designers_text_stays_text(visit, tmp_path):
    analyzer.save(analyzer.chart(Named()), path := tmp_path / "chart.html")
    page = visit(path)
    page.click("[data-hands]")
    assert NASTY in page.inner_text("#about")
