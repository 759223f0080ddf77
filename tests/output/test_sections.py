"""A figure or a column that is declared once comes out on the page, in JSON and in CSV."""

import json
from fractions import Fraction

from analyzer.output import numbers
from analyzer.output.formats import render
from analyzer.output.sections import Column, Figure, Listing, Section, figure_column, figure_section, joined

FIGURES = [
    Figure("ev", "Expected value", Fraction(-1, 8), numbers.signed),
    Figure("win", "Chance to win", 0.25, numbers.percent, standard_error=0.001),
    Figure("push", "Chance to push", None),
]


def shapes(section):
    view = section.view("Title")
    return [part.rows for part in view.page().parts], json.loads(render(view, "json")), render(view, "csv").splitlines()


def test_figures():
    (table,), data, rows = shapes(figure_section(FIGURES, first=["win"]).labelled("main").under("bet"))
    assert table == [["Chance to win", "25.0000%", "", "0.1000%"], ["Expected value", "-0.125000", "-1/8", ""]]
    assert data["bet"] == {
        "ev": {"fraction": "-1/8", "value": -0.125},
        "win": {"fraction": None, "value": 0.25, "standard_error": 0.001},
        "push": None,
    }
    assert rows == ["main,ev,-0.125,-1/8,", 'main,win,0.25,,"simulated, standard error 1.0e-03"']


def test_a_listing():
    listing = Listing(
        Column("decks", "Decks", lambda decks: decks),
        figure_column("share", "One card", lambda decks: Fraction(1, 50 * decks), numbers.percent),
        Column("", "Cards", lambda decks: 50 * decks),
        Column("single", None, lambda decks: decks == 1, csv=None),
    )
    (table,), data, rows = shapes(listing.section("shoes", [2]))
    assert table == [["2", "1.0000%", "100"]]
    assert data == {"shoes": [{"decks": 2, "share": {"fraction": "1/100", "value": 0.01}, "single": False}]}
    assert rows == ["decks,share", "2,0.01"]


def test_joining_merges_objects_and_works_out_only_the_format_that_is_asked_for():
    section = joined({"bets": {"main": 1}}, None, Section(parts=lambda: 1 / 0), joined({"tie": 2}).under("bets"))
    assert section.data() == {"bets": {"main": 1, "tie": 2}}
