"""Every derivation adds up to the value that it explains, and is written in each format."""

import io
import re
from fractions import Fraction
from itertools import combinations
from xml.etree import ElementTree

import networkx
import pytest
from PIL import Image

import analyzer
from analyzer import Shoe
from analyzer.engines import engine_for
from analyzer.engines.interface import Engine
from analyzer.output.formats.fonts import text_width
from analyzer.teaching.tree_picture import lay_out_tree
from tests.conftest import exactly, shoe_of
from tests.oracles import dealing

SITUATIONS = [
    pytest.param("blackjack", {}, {"player": "T 6", "dealer": "T"}, marks=pytest.mark.thorough),
    ("blackjack", {}, {"player": "8 8", "dealer": "A"}),
    pytest.param("blackjack", {}, {"player": "A T", "dealer": "A"}, marks=pytest.mark.thorough),
    ("blackjack", {}, {"player": "8 3", "dealer": "T", "after": "split"}),
    ("blackjack", {"surrender": "early"}, {"player": "T 6", "dealer": "A"}),
    pytest.param("blackjack", {"surrender": "late"}, {"player": "2 2", "dealer": "T"}, marks=pytest.mark.thorough),
    pytest.param("pontoon", {}, {"player": "2 3 4", "dealer": "5", "after": "double"}, marks=pytest.mark.thorough),
    pytest.param("pontoon", {}, {"player": "A T", "dealer": "A"}, marks=pytest.mark.thorough),
    ("pontoon", {}, {"player": "T 5 6", "dealer": "A"}),
    pytest.param("pontoon-prague", {}, {"player": "9 9", "dealer": "6"}, marks=pytest.mark.thorough),
    ("duel", {}, {"player": "T", "community": "5 6"}),
    pytest.param("duel", {}, {"player": "A", "community": "T T", "after": "left"}, marks=pytest.mark.thorough),
]
BETS = [
    ("duel", "2up"),
    ("baccarat", "either-pair"),
    ("pontoon", "main"),
    ("blackjack", "insurance"),
    ("blackjack", "buster"),
    pytest.param("duel", "main", marks=pytest.mark.thorough),
    pytest.param("baccarat", "tie", marks=pytest.mark.thorough),
    pytest.param("blackjack", "21+3", marks=pytest.mark.thorough),
]


def check_adds_up(tree):
    assert networkx.is_arborescence(tree)
    for node, about in tree.nodes.items():
        edges = [edge for _, _, edge in tree.out_edges(node, data=True)]
        assert not edges or sum(edge["share"] for edge in edges) == about["value"]
        assert sum(edge.get("chance", 0) for edge in edges) in (0, 1)
        assert isinstance(about["value"], Fraction)


@pytest.mark.one_quick_case
@pytest.mark.parametrize("shoe", [Shoe.decks(1), Shoe.decks("inf")], ids=["1", "inf"])
@pytest.mark.parametrize(("name", "rules", "situation"), SITUATIONS)
def test_every_column_adds_up_to_the_answer(name, rules, situation, shoe):
    explanation = analyzer.explain(analyzer.game(name, **rules), shoe, depth=1 + (not shoe.infinite), **situation)
    actions = explanation.advice.actions
    check_adds_up(explanation.tree)
    assert {branch.label: branch.value for branch in explanation.root.branches} == actions
    assert all(won - lost == actions[action] for action, (won, lost) in explanation.wins_and_losses.items())
    ends = dict(explanation.root.choices())
    for after, hands in explanation.final_hands.items():
        assert sum(hand.chance for hand in hands) == 1
        assert sum(hand.chance * hand.net for hand in hands) == ends[after].value
    if explanation.insurance:
        assert sum(branch.share for branch in explanation.insurance.branches) == explanation.advice.insurance


@pytest.mark.parametrize(("name", "bet"), BETS)
def test_a_whole_bet_adds_up(name, bet):
    explanation = analyzer.explain(analyzer.game(name), bet=bet)
    check_adds_up(explanation.tree)
    assert explanation.root.value == analyzer.solve(analyzer.game(name), bet=bet).ev


def test_each_card_under_the_peek_against_dealing_out():
    cards, game = [1, 1, 2, 3, 3, 4, 6, 6, 8, *[10] * 9], analyzer.game("blackjack")
    oracle = dealing.Blackjack(cards, game.rules)
    left = [1, 1, 3, 4, 6, 6, 8, *[10] * 8]
    deals = [(hole, card) for at, hole in enumerate(left) if hole != 1 for card in left[:at] + left[at + 1 :]]
    root = analyzer.explain(game, shoe_of(cards), player="2 3", dealer="T").root
    hit = next(branch for branch in root.branches if branch.label == "hit")
    assert len(hit.branches) == len(set(left))
    for branch in hit.branches:
        (card,) = branch.cards
        assert branch.chance.value == Fraction([drawn for _, drawn in deals].count(card.value), len(deals))
        assert branch.value == max(oracle.values(10, dealing.Hand(tuple(sorted((2, 3, card.value))))).values())


def test_the_text_has_unreduced_chances_a_total_and_a_reason(command):
    out = command("explain blackjack --decks 1 --player '2 3' --dealer T").out
    hit = out.split("After hit\n")[1].split("\n\n")[0].splitlines()
    assert hit[2].split()[:2] == ["A", "4/48"]
    *shares, total = (float(line.split()[-1]) for line in hit[2:])
    assert (len(shares), sum(shares)) == (10, pytest.approx(total, abs=5e-6))
    assert re.search(r"Hit beats stand by 0\.238618 .* wins more and loses less.*The final hands.*bust", out, re.S)


def test_the_json_has_hands_keys(document):
    line = "pontoon --player '5 6' --dealer A"
    explained, plain = document(f"explain {line}"), document(f"hand {line}")
    assert explained | plain == explained
    assert exactly(explained["tree"]["value"]) == exactly(plain["actions"][plain["best"]])


def test_equal_branches_are_merged():
    tree = analyzer.explain(analyzer.game("duel"), bet="2up").tree
    counts = [edge["count"] for edge in tree.edges.values()]
    assert counts == ["312/312", "23/311", "288/311", "22/310", "288/310", "46/310", "264/310"]


def test_no_labels_overlap():
    tree = analyzer.explain(analyzer.game("blackjack"), player="8 8", dealer="T", depth=2, exact=False).tree
    poster = lay_out_tree(tree, "A title " * 30, "A caption " * 60)
    spans = [
        (x, x + text_width(text, size, bold), y - size / 2, y + size / 2)
        for x, y, text, size, bold, *_ in poster.labels
    ]
    assert len(spans) > 400
    assert all(left > 0 and right < poster.width and bottom < poster.height for left, right, _, bottom in spans)
    assert not any(a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3] for a, b in combinations(spans, 2))


def test_the_tree_in_each_format(command, tmp_path):
    def saved(extension):
        path = tmp_path / f"tree.{extension}"
        assert command("explain duel --bet 2up -o", path).status == 0
        return path.read_bytes()

    graph = networkx.read_graphml(io.BytesIO(saved("graphml")))
    assert (len(graph), graph.nodes["0"]["value_fraction"]) == (8, "-3148/48205")
    assert len(re.findall(rb"\d+ -> \d+;", saved("dot"))) == 7
    assert any("22/310" in (element.text or "") for element in ElementTree.fromstring(saved("svg")))
    assert Image.open(io.BytesIO(saved("png"))).width > 1000


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        ("explain baccarat --depth 6", "--depth"),
        pytest.param("explain baccarat --depth 3 --format svg", "--depth", marks=pytest.mark.thorough),
        ("explain baccarat --depth 1000", "--depth"),
        ("explain duel --bet 2up --player T --community 5,6", "--bet"),
    ],
)
def test_a_tree_too_large_is_refused_with_the_flag(command, line, flag):
    status, out, err = command(line)
    assert (status, out, flag in err) == (2, "", True)


def test_an_engine_without_trees_refuses_to_explain_and_still_writes_a_chart_and_a_report(command, monkeypatch):
    monkeypatch.setattr(type(engine_for(analyzer.game("gymnasium"))), "trees", Engine.trees)
    for line in ("explain gymnasium", "dealer gymnasium"):
        status, _, err = command(line)
        assert (status, "cannot show how a value is derived" in err) == (2, True)
    page = command("chart gymnasium --format html").out
    assert ("<table" in page, "<script" in page) == (True, False)
    assert analyzer.report(analyzer.game("gymnasium"), rounds=0).dealer is None
