"""Practice on a chart's page, in a real browser."""

import re

import pytest

import analyzer
from tests.oracles import count
from tests.output.pages import IN_A_BROWSER, PHONE, UNREADABLE, data_of, shown_cards

pytestmark = IN_A_BROWSER
GAME = analyzer.game("blackjack")


def points(cards):
    return [1 if card == "A" else int(card) if card.isdigit() else 10 for card in cards]


def stand_on(page, hands):
    """The cards of each hand, with what standing on it costs."""
    played = []
    for _ in range(hands):
        assert (page.is_hidden("#bars"), page.is_hidden(".blocks")) == (True, True)
        values = analyzer.hand(GAME, **shown_cards(page)).actions
        played.append((shown_cards(page), cost := max(values.values()) - values["stand"]))
        page.keyboard.press("1")
        assert ("Right" if not cost else f"costs {float(cost):.6f}") in page.inner_text("#verdict")
        page.keyboard.press("Enter")
    return played


@pytest.fixture
def practice(visit, chart_of):
    page = visit(chart_of("blackjack"), width=PHONE)
    page.click("#practise")
    return page


def test_each_mistake_is_scored_by_its_cost_listed_and_asked_again(practice):
    played = stand_on(practice, 8)
    mistakes = [(cards, cost) for cards, cost in played if cost]
    assert 0 < len(mistakes) < 8
    total = float(sum(cost for _, cost in mistakes))
    assert practice.inner_text("#score") == f"{8 - len(mistakes)} of 8 right. Your mistakes have cost {total:.6f} bets."
    listed = practice.locator("#mistakes td:last-child").all_inner_texts()
    assert listed == [f"{float(cost):.6f}" for _, cost in reversed(mistakes)]
    assert played.count(mistakes[0]) > 1
    assert practice.evaluate(UNREADABLE) == []


def test_the_list_of_mistakes_does_not_answer_a_hand_that_has_come_round_again(practice):
    played = stand_on(practice, 1)
    while shown_cards(practice) not in [cards for cards, cost in played if cost]:
        played += stand_on(practice, 1)
    label = " v ".join(map(" ".join, shown_cards(practice).values()))
    row = practice.locator("#mistakes tr", has_text=f"{label} (").first.locator("td")
    assert row.all_inner_texts()[1:3] == ["?", "?"]
    practice.keyboard.press("1")
    assert row.all_inner_texts()[1:3] == ["stand", analyzer.hand(GAME, **shown_cards(practice)).best]


def test_the_score_and_the_hand_outlast_a_reload_and_a_look_at_the_chart(practice):
    stand_on(practice, 3)
    kept = (practice.inner_text("#score"), shown_cards(practice))
    practice.reload()
    assert (practice.inner_text("#score"), shown_cards(practice)) == kept
    practice.click("#study")
    practice.get_by_label("Hard, 11, 6").click()
    practice.click("#practise")
    assert (practice.inner_text("#score"), shown_cards(practice)) == kept
    practice.once("dialog", lambda dialog: dialog.accept())
    practice.click("#restart")
    assert practice.inner_text("#score").startswith("What would you do?")


@pytest.mark.parametrize("twice", ["taps", "keys"])
def test_asking_twice_for_the_next_hand_answers_nothing(practice, twice):
    practice.keyboard.press("1")
    if twice == "taps":
        practice.dblclick("#next")
    else:
        practice.keyboard.press("Enter")
        practice.keyboard.press("Enter")
    assert " of 1 right" in practice.inner_text("#score")
    assert practice.is_hidden("#next")


def test_pontoons_cards_come_in_an_order_that_could_be_played(chart_of):
    hands = [points(hand["cards"]["player"]) for hand in data_of(chart_of("pontoon"))["hands"]]
    assert max(map(len, hands)) > 3
    assert all(count(cards[:held])[0] < 21 for cards in hands for held in range(2, len(cards)))


def test_baccarat_asks_who_draws(visit, chart_of):
    data = data_of(chart_of("baccarat"))
    asked = [(hand, hand["right"]) for hand in data["hands"] if "frequency" in hand]
    assert {hand["about"] for hand, _ in asked} == {f"Does {who} take another card?" for who in ("Player", "Banker")}
    for hand, right in asked:
        player, banker = (points(hand["cards"][seat]) for seat in ("player", "banker"))
        mine, his = sum(player[:2]) % 10, sum(banker) % 10
        if max(mine, his) >= 8:
            draws = False
        elif "Player" in hand["about"]:
            draws = mine <= 5
        else:
            against = {3: "012345679", 4: "234567", 5: "4567", 6: "67", 7: ""}
            draws = his <= 5 if len(player) == 2 else his <= 2 or str(player[2] % 10) in against[his]
        assert hand["actions"][right] == ("draws" if draws else "stands")
    page = visit(chart_of("baccarat"))
    page.click("#practise")
    assert page.locator("#question button").all_inner_texts() == ["draws", "stands"]


def test_the_index_drill_asks_on_both_sides_of_an_index(visit, chart_of):
    path = chart_of("blackjack", tags="hi-lo", exact=False)
    data, answers = data_of(path), {}
    for hand, each in ((held, drill) for held in data["hands"] for drill in held.get("drills", ())):
        if (hand["about"], hand["cards"]["dealer"]) == ("Hard: 15", ["10"]):
            answers[int(re.search(r"[-+]?\d+$", each["given"])[0])] = hand["actions"][each["right"]]
    # The published index is +4, give or take 1.
    assert {answers[at] for at in answers if at < 3} == {"hit"}
    assert {answers[at] for at in answers if at > 4} == {"stand"}
    page = visit(path, width=PHONE)
    assert page.evaluate(UNREADABLE) == []
    page.click("#indices")
    page.keyboard.press("1")
    assert "Below" in page.inner_text("#verdict")
