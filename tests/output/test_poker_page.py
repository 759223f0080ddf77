"""Practice on the page of an ordered list, in a real browser."""

import io
from unicodedata import normalize

import pypdf
import pytest

import analyzer
from analyzer import Draw, Fold, Line, Poker, PokerSheet, Raise, Ranking, Street, Wager
from tests.output.pages import IN_A_BROWSER, SMALL_CONTROLS, UNREADABLE, data_of, shown_cards
from tests.output.test_documents import NASTY

pytestmark = IN_A_BROWSER
JACKS = analyzer.game("jacks-or-better")
LETTERS = str.maketrans("\u2663\u2666\u2665\u2660", "cdhs")


def typed(text):
    return text.translate(LETTERS).replace("10", "T")


def practise(visit, path):
    page = visit(path, width=360, height=600)
    page.click("#practise")
    return page


def deal(page, number):
    page.evaluate("(question) => { Object.assign(progress(), { question, chosen: null }); showPractice(); }", number)


def hold(page, number):
    for at in range(5):
        if number >> at & 1:
            page.keyboard.press(str(at + 1))
    page.click("#draw")


def values_of_holds(hand):
    """By the number of each hold, from `analyzer.hand`."""
    cards = list(map(typed, hand["cards"]["player"]))
    values = analyzer.hand(JACKS, player=cards).actions
    held = (" ".join(card for at, card in enumerate(cards) if number >> at & 1) for number in range(32))
    return [values[f"hold {each}" if each else "discard all"] for each in held]


@pytest.mark.parametrize("name", ["jacks-or-better", "joker-poker", "mississippi-stud", "three-card-poker"])
def test_a_small_file_has_hands_for_every_line(chart_of, name):
    data, chart = data_of(chart_of(name)), analyzer.chart(analyzer.game(name))
    assert [each["words"] for each in data["lines"]] == [line.words for line in chart.lines]
    asked = {hand["line"] for hand in data["hands"] if hand["frequency"]}
    assert asked == {at for at, each in enumerate(chart.priced_lines) if each.frequency}
    assert chart_of(name).stat().st_size < 500_000


def test_every_hold_has_the_value_that_hand_gives(chart_of):
    hands = data_of(chart_of("jacks-or-better"))["hands"]
    assert len(hands) > 200
    for hand in hands:
        assert hand["values"] == pytest.approx(list(map(float, values_of_holds(hand))), abs=1e-10, rel=0)


def test_cards_are_tapped_and_a_mistake_is_priced_and_shown_with_its_line(visit, chart_of):
    page, data = practise(visit, chart_of("jacks-or-better")), data_of(chart_of("jacks-or-better"))
    number, hand = next(each for each in enumerate(data["hands"]) if each[1]["play"].bit_count() == 4)
    deal(page, number)
    assert (page.is_hidden("#line"), page.is_hidden("#list"), page.inner_text("#draw")) == (True, True, "Draw 5")
    for at in (0, 2, 4, 2):
        page.locator("#question button").nth(at).tap()
    assert page.inner_text("#draw") == "Draw 3"
    page.tap("#draw")
    values, cards = values_of_holds(hand), hand["cards"]["player"]
    cost = f"{float(values[hand['play']] - values[0b10001]):.6f}"
    assert page.inner_text("#verdict").startswith(f"You chose hold {cards[0]} {cards[4]}, which costs {cost} of a bet.")
    assert page.inner_text("#score") == f"0 of 1 right. Your mistakes have cost {cost} bets."
    words = data["lines"][hand["line"]]["words"]
    assert page.inner_text("#line") == f"Line {hand['line'] + 1}: {words}"
    assert page.inner_text("#list [aria-current]") == words
    assert page.locator("#mistakes td").all_inner_texts()[-2:] == [words, cost]
    assert page.evaluate(UNREADABLE) + page.evaluate(SMALL_CONTROLS) == []
    page.reload()
    assert page.locator("#question [aria-pressed=true]").all_inner_texts() == [cards[0], cards[4]]
    for _ in range(3):
        page.keyboard.press("Enter")
        page.keyboard.press("1")
        page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    assert page.locator("#question b").all_inner_texts() == cards
    assert page.locator("#mistakes tbody tr").last.locator("td").all_inner_texts()[1:4] == ["?"] * 3


def test_a_better_play_than_the_lists_is_no_mistake_and_the_lists_own_loss_is_told(visit, chart_of):
    page, data = practise(visit, chart_of("jacks-or-better", top=10)), data_of(chart_of("jacks-or-better", top=10))
    number, hand = next(
        each for each in enumerate(data["hands"]) if each[1]["values"][each[1]["play"]] < max(each[1]["values"])
    )
    values = values_of_holds(hand)
    loss = f"here the list gives up {float(max(values) - values[hand['play']]):.6f} of a bet."
    for play, words in ((hand["play"], "Right: "), (values.index(max(values)), "which is worse")):
        deal(page, number)
        hold(page, play)
        assert (words in page.inner_text("#verdict"), page.inner_text("#verdict").endswith(loss)) == (True, True)
    assert page.inner_text("#score") == "2 of 2 right. Your mistakes have cost 0.000000 bets."


def test_a_table_game_shows_the_board_and_the_bets_so_far(visit, chart_of):
    page, data = practise(visit, chart_of("mississippi-stud")), data_of(chart_of("mississippi-stud"))
    number, hand = next(
        (at, hand)
        for at, hand in enumerate(data["hands"])
        if len(hand["cards"].get("community", ())) == 2 and hand["actions"][hand["play"]] == "bet 3"
    )
    deal(page, number)
    cards = {seat: list(map(typed, held)) for seat, held in shown_cards(page).items()}
    after = page.inner_text("#story").removeprefix("So far: ").removesuffix(".").split(", then ")
    values = analyzer.hand(analyzer.game("mississippi-stud"), **cards, after=after).actions
    assert (len(after), sorted(page.locator("#question button").all_inner_texts())) == (2, sorted(values))
    page.locator("#question button", has_text="fold").tap()
    assert f"costs {float(values['bet 3'] - values['fold']):.6f} of a bet" in page.inner_text("#verdict")
    assert page.inner_text("#list [aria-current]") == data["lines"][hand["line"]]["words"]
    assert page.evaluate(UNREADABLE) + page.evaluate(SMALL_CONTROLS) == []


@pytest.mark.parametrize("name", ["jacks-or-better", "ultimate-holdem"])
def test_the_list_fits_a_phone_and_prints_on_one_sheet(visit, chart_of, name):
    page = visit(chart_of(name), width=360, height=600)
    assert page.evaluate(UNREADABLE) == []
    page.click("#practise")
    (sheet,) = pypdf.PdfReader(io.BytesIO(page.pdf())).pages
    assert data_of(chart_of(name))["lines"][0]["words"] in " ".join(normalize("NFKC", sheet.extract_text()).split())


class Named(Poker):
    title = NASTY

    def sheet(self):
        street = Street(player=3, actions=[Fold("<i>T</i>"), Raise(1, NASTY)])
        return PokerSheet(ranking=Ranking(3), stages=[street], wagers=[Wager("ante", {Line(NASTY, "pair"): 3})])


def test_a_designers_text_stays_text(visit, tmp_path):
    analyzer.save(analyzer.chart(Named()), path := tmp_path / "chart.html")
    page = practise(visit, path)
    assert page.inner_text("h1").startswith(NASTY)
    assert sorted(page.locator("#question button").all_inner_texts()) == ["<i>T</i>", NASTY]
    page.keyboard.press("1")
    assert "<i>T</i>" in page.inner_text("#verdict")
    assert NASTY in page.inner_text("#list")
    assert page.evaluate(UNREADABLE) == []


class DrawTwo(Poker):
    def sheet(self):
        stages, pays = [Street(player=3), Draw(2)], {"straight flush": 3, "flush": 3, "three of a kind": 1, "pair": 1}
        return PokerSheet(ranking=Ranking(3), stages=stages, wagers=[Wager("ante", pays)])


def test_no_more_cards_can_be_drawn_than_the_game_allows(visit, tmp_path):
    analyzer.save(analyzer.chart(DrawTwo()), path := tmp_path / "chart.html")
    page = practise(visit, path)
    assert (page.inner_text("#draw"), page.is_disabled("#draw")) == ("Hold more cards", True)
    page.keyboard.press("3")
    page.keyboard.press("Enter")
    assert " of 1 right" in page.inner_text("#score")


def test_a_play_that_ties_with_the_lists_is_no_mistake(visit, tmp_path):
    analyzer.save(analyzer.chart(DrawTwo()), path := tmp_path / "chart.html")
    page = practise(visit, path)
    # Only a pair and a flush pay. So with three ranks in three suits, any two cards are as good to hold as any others,
    # and so is any one.
    number, hand = next(
        (at, hand)
        for at, hand in enumerate(data_of(path)["hands"])
        for cards in [hand["cards"]["player"]]
        if len({card[-1] for card in cards}) == len({card[:-1] for card in cards}) == 3 and hand["play"] != 7
    )
    deal(page, number)
    hold(page, next(each for each in range(7) if each.bit_count() == hand["play"].bit_count() and each != hand["play"]))
    assert "which is just as good." in page.inner_text("#verdict")
    assert page.inner_text("#score").startswith("1 of 1 right.")
