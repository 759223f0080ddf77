"""`chart` with `vary`."""

import pickle

import pytest

import analyzer
from analyzer import Shoe
from analyzer.output.formats.pieces import Pieces, whole

PLAIN = analyzer.game("plain-21")


def test_each_table_has_the_chart_that_it_has_alone():
    told = []
    vary = {"decks": "1,2", "dealer_hits_soft_17": [False, True]}
    charts = analyzer.chart(PLAIN, Shoe.decks(6).without("5 5"), vary=vary, progress=lambda *done: told.append(done))
    assert (len(charts), charts.tables[1]) == (4, {"decks": 1, "dealer_hits_soft_17": True})
    for table, chart in zip(charts.tables, charts, strict=True):
        game = PLAIN.with_rules(dealer_hits_soft_17=table["dealer_hits_soft_17"])
        alone = analyzer.chart(game, Shoe.decks(table["decks"]).without("5 5"))
        assert (chart.cells, chart.ev) == (alone.cells, alone.ev)
    assert told == [(done, 4) for done in range(5)]


def test_charts_can_be_pickled():
    charts = analyzer.chart(PLAIN, vary={"decks": [1, 2]})
    assert pickle.loads(pickle.dumps(charts))[1].ev == charts[1].ev


def test_json_and_text_give_one_chart_after_another(command, document):
    charts = document("chart plain-21 --vary decks=1,inf")["charts"]
    assert [each["varied"] for each in charts] == [{"decks": 1}, {"decks": "inf"}]
    assert charts[1]["ev"] == document("chart plain-21 --decks inf")["ev"]
    assert command("chart plain-21 --vary decks=1,2").out.count("House edge with this chart") == 2


def test_a_table_that_cannot_be_dealt_says_why(document):
    usual, other = document("chart plain-21 --decks 2 --seen 'A A A A A' --vary decks=2,1")["charts"]
    assert (usual["error"], "shoe" in other["error"]) == (None, True)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--vary decks=1..2001", "the most is 2,000"),
        ("--vary decks=1,2 --format pdf", "pdf holds one"),
        ("--vary decks=1,2 --full", "Leave out one"),
        ("--vary colour=red", "no rule 'colour'"),
        ("--vary decks", "NAME=VALUE"),
        ("--decks 2 --seen 'A A A A A' --vary decks=1", "shoe"),
    ],
)
def test_refusals(command, flags, words):
    result = command(f"chart plain-21 {flags}")
    assert (result.status, words in result.err) == (2, True), result.err


def test_equal_pieces_are_stored_once_and_come_back_whole():
    rows = [{"row": f"Hard {total}", "values": [total / 8, None], "on": True} for total in range(25)]
    values, pieces = [rows, [*rows[:20], "", [], [1], [True], [1.0], {}]], Pieces()
    first = pieces.number(values[0])
    size = len(pieces.stored)
    second = pieces.number(values[1])
    assert repr([whole(pieces.stored, first), whole(pieces.stored, second)]) == repr(values)
    assert len(pieces.stored) == size + 8
