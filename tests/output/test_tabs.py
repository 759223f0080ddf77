"""The score of a chart's page is lost neither to another tab nor to a stray tap."""

import pytest

from tests.output.pages import IN_A_BROWSER, shown_cards

pytestmark = IN_A_BROWSER


def answer(page, hands):
    for _ in range(hands):
        page.keyboard.press("1")
        page.keyboard.press("Enter")


def wait_for_score(page, text):
    page.locator("#score", has_text=text).wait_for()


@pytest.fixture
def tabs(visit, chart_of):
    pages = [visit(chart_of("gymnasium")) for _ in range(2)]
    pages[1].click("#practise")
    answer(pages[1], 3)
    pages[0].wait_for_function("localStorage.getItem(storeKey())?.includes('\"asked\":3')")
    return pages


def test_a_click_in_an_older_tab_keeps_the_score(tabs):
    older, newer = tabs
    score = newer.inner_text("#score")
    older.click("#study")
    older.reload()
    older.click("#practise")
    assert older.inner_text("#score") == score


def test_tabs_add_to_one_score_and_keep_their_own_hands(tabs):
    older, newer = tabs
    hand = shown_cards(newer)
    older.click("#practise")
    answer(older, 2)
    wait_for_score(newer, "of 5 right")
    assert shown_cards(newer) == hand
    answer(newer, 1)
    wait_for_score(older, "of 6 right")
    older.reload()
    assert "of 6 right" in older.inner_text("#score")


def test_starting_again_asks_first(tabs):
    older, newer = tabs
    older.click("#practise")
    asked = []
    newer.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    newer.click("#restart")
    assert "of 3 and your list of mistakes will be lost" in asked[0]
    assert "of 3 right" in newer.inner_text("#score")
    newer.once("dialog", lambda dialog: dialog.accept())
    newer.click("#restart")
    wait_for_score(older, "What would you do?")
