"""Each of the log reader's thresholds, by a log just on either side of it."""

import random

import pytest

import analyzer
from analyzer import LogError
from tests.strategies.test_reading_charts import as_csv
from tests.verification.test_log_layouts import verify
from tests.verification.test_reading_logs import BLACKJACK

#: A win, a loss and a push.
ROUNDS = [("T 9", "T 8", 1), ("T 7", "T 9", -1), ("T 8", "9 9", 0)]
WORDS, OWN_WORDS = ("win", "lose", "push"), ("aa", "bb", "cc")


def layout(header, rows):
    return verify(as_csv([header.split(","), *rows])).layout


def takes_for_the_result(header, words, rounds, wrong=0):
    """Whether a column is read as the winner, where its first `wrong` rows have the word for another result."""
    rows = [[*ROUNDS[at % 3][:2], words[(at + (at < wrong)) % 3]] for at in range(rounds)]
    return layout(f"player,dealer,{header}", rows).has("winner")


@pytest.mark.parametrize(
    ("header", "words", "most_wrong"),
    [("winloss", WORDS, 39), ("outcome", OWN_WORDS, 9), ("zorp", OWN_WORDS, 2)],
    ids=["mostly", "nearly all", "all but a few"],
)
def test_the_less_speaks_for_a_column_the_better_it_must_fit(header, words, most_wrong):
    assert [takes_for_the_result(header, words, 100, most_wrong + more) for more in (0, 2)] == [True, False]


def test_enough_rounds():
    assert [takes_for_the_result("zorp", OWN_WORDS, rounds) for rounds in (19, 20)] == [False, True]


def test_many_rounds():
    assert [takes_for_the_result("zorp", WORDS, rounds, wrong=20) for rounds in (99, 100)] == [False, True]


def test_few_rows_may_count_up_by_accident():
    rows = list(enumerate([1, -1, 0, -1], 1))
    assert layout("i,zorp", rows).fields["net"] == ("zorp",)
    with pytest.raises(LogError, match="no column that is plainly"):
        layout("i,zorp", rows[:3])


def test_the_sample():
    marks = [
        layout("player,dealer,net", [*[ROUNDS[0]] * rows, ("A T", "T 8", "1,5")]).decimal_mark for rows in (299, 300)
    ]
    assert marks == [",", "."]


def test_far_fewer_faults():
    def finds_insurance(insured):
        rows = [*[("T 9", "A 7", "S", 1, "no")] * 30, *[("T 7", "A 8", "S", -1, "no")] * 30]
        rows += [*[("T 9", "A 7", "S", 0.5, "yes")] * insured, *[("T 9", "T 6", "S", 1, "no")] * 2]
        return layout("player,dealer,actions,net,zorp", rows).has("insurance")

    assert list(map(finds_insurance, (5, 6))) == [False, True]


def test_plainly_better_play():
    """To stand on 13 is right against a 6, and wrong against a ten."""
    assert [layout("player,dealer,net", [("T 3", "T 6 T", 1)] * rounds).up_card for rounds in (9, 10)] == [1, 2]


@pytest.mark.parametrize(("words", "said"), [(9, "no usual results"), (10, "no column that is plainly")])
def test_the_most_words(words, said):
    with pytest.raises(LogError, match=said):
        layout("result", [["zq" + "abcdefghij"[at % words]] for at in range(50)])


def test_the_most_rows_to_a_round():
    def has_rounds(size):
        return layout("zorp,net", [(at // size, ROUNDS[at % 3][2]) for at in range(8 * size)]).has("round")

    assert list(map(has_rounds, (10, 11))) == [True, False]


@pytest.mark.thorough
def test_the_columns_that_are_tried():
    def finds_the_net(before):
        draw = random.Random(0)
        rows = [[*ROUNDS[at % 3][:2], *draw.sample(range(100, 999), before), 5 * ROUNDS[at % 3][2]] for at in range(30)]
        return layout(",".join(["player", "dealer", *(f"z{'q' * n}" for n in range(before + 1))]), rows).has("net")

    assert list(map(finds_the_net, (29, 30))) == [True, False]


@pytest.mark.thorough
def test_the_seatings_that_are_tried():
    """Of 21 columns of cards, the 20th and 21st are the 400th pair, and the 21st and first the 401st."""
    rounds, idle = [("T 4 T", "7 T"), ("T 5 9", "8 T"), ("T 2 4", "9 T")] * 3, ["2 2 2 2 2 2 2 2 2 2 2 2 2"] * 19
    assert analyzer.verify(BLACKJACK, [[*idle, *hands] for hands in rounds]).replayed
    with pytest.raises(LogError):
        analyzer.verify(BLACKJACK, [[dealer, *idle, player] for player, dealer in rounds])


def test_the_unreadable_lines_that_are_named():
    result = verify("player,dealer,net\n" + "T 9,T 8,1\n" * 400 + "T Z,T 8,1\n" * 101)
    assert (result.unreadable, len(result.unreadable_lines)) == (101, 100)


def test_few_stand_below_12():
    def has_totals(low):
        rows = [(11 if at < low else 18, 19, -1) for at in range(200)]
        return layout("player_total,dealer_total,net", rows).has("player_total")

    assert list(map(has_totals, (3, 4))) == [True, False]
