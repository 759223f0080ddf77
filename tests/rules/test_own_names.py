"""A designer's own names and order of dealing, in the charts and logs that are read back."""

import io
from fractions import Fraction

import pytest

import analyzer
from analyzer import Bet, Card, Choose, Deal, DealDown, Game, LogError, Pay, Peek, Situation, Turn


def game_of(start):
    return type("Own", (Game,), {"bets": lambda _: [Bet("main", "Main", start, {"win": 1, "lose": -1})]})()


def high_card(play="play", fold="fold", row="{}", column="Action", house="dealer"):
    """Folding costs half the bet, so it is best below a five."""

    def settle(mine, his):
        return Pay("win" if mine > his.value else "lose")

    def choose(card):
        actions = {play: Deal(house, settle, card.value), fold: Pay("lose", Fraction(1, 2))}
        return Choose(Situation("Card", row.format(card), column), actions)

    return game_of(Deal("player", choose))


@pytest.mark.parametrize(("play", "fold"), [("go to war", "Give Up"), ("raise 2x", "raise"), ("bet +1", "bet -1")])
def test_a_log_names_the_actions_as_the_rules_do(play, fold):
    def verify(action):
        log = f"player,dealer,actions,net\n9,5,{play},1\n2,,{fold},-0.5\n8,T,{action},-1\n"
        return analyzer.verify(high_card(play, fold), io.StringIO(log), diagnose=False)

    assert (verify(play).verdict, "actions" in verify(play).checked) == ("consistent", True)
    assert [fault.first_line for fault in verify(fold).faults] == [4]


@pytest.mark.parametrize(
    ("names", "file"),
    [
        ({"play": "bet +1", "fold": "bet -1"}, "chart.csv"),
        ({"play": "call+", "fold": "call"}, "chart.json"),
        ({"play": "stay", "fold": "switch"}, "chart.txt"),
        ({"column": "-"}, "chart.csv"),
        ({"row": "{} high"}, "chart.md"),
    ],
)
def test_a_chart_is_read_back_as_it_was_written(tmp_path, names, file):
    game = high_card(**names)
    analyzer.save(analyzer.chart(game), tmp_path / file)
    plans = {cell.row[0]: plan for cell, plan in analyzer.read_chart(game, tmp_path / file).cells.items()}
    play, fold = names.get("play", "play"), names.get("fold", "fold")
    assert plans == dict.fromkeys("A234", (fold,)) | dict.fromkeys("56789T", (play,))


def test_a_card_dealt_between_a_peek_and_its_turn_is_listed_after_the_one_peeked_at():
    def settle(dealt, turned):
        return Pay("win" if dealt.value > turned.value else "lose")

    play_on = Deal("dealer", lambda dealt: Turn("dealer", settle, dealt))
    peek = Peek("an ace", "dealer", (Card(1),), Pay("lose"), play_on)
    game = game_of(DealDown("dealer", Deal("player", lambda _: peek)))
    log = [{"player": "7", "dealer": cards, "net": net} for cards, net in [("3 9", 1), ("9 3", -1), ("A", -1)]]
    assert analyzer.verify(game, log, diagnose=False).verdict == "consistent"
    log[0]["net"] = -1
    assert [fault[:3] for fault in analyzer.verify(game, log, diagnose=False).faults] == [("payout", 1, 1)]


def test_a_seat_that_is_called_as_a_logs_field_is_refused():
    with pytest.raises(LogError, match="Give that seat another name"):
        analyzer.verify(high_card(house="net"), [{"player": "2", "net": -0.5}])
