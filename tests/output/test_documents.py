import csv
import io
import math
import re
import warnings
from collections import Counter
from fractions import Fraction
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pypdf
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

import analyzer
from analyzer import ActionRole, Bet, Choose, Game, OutputError, Pay, Situation
from analyzer.charts.view import chart_view
from analyzer.output import numbers
from analyzer.output.formats import offered_for, poster, render, save_pieces
from analyzer.output.formats.fonts import text_width
from analyzer.output.palette import ROLE_COLOURS
from analyzer.saving import view_of
from tests.conftest import EXAMPLES, exactly, thorough

NASTY = "=1+1 <b>&amp; 50% $x_1$ \\input{a} | Příliš </script>"


class Named(Game):
    name = title = NASTY

    def bets(self):
        choice = Choose(Situation(NASTY, NASTY, "=A1"), {"keep": Pay(NASTY), "drop": Pay("lose")})
        return [Bet("main", NASTY, choice, {NASTY: 1, "lose": -1})]


def pdf_text(content):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(io.BytesIO(content)).pages]


@pytest.mark.parametrize("name", ["blackjack", *map(thorough, ["duel", "pontoon-prague", "baccarat"])])
def test_a_chart_fits_one_sheet_with_its_rules_edge_and_legend(name):
    chart = analyzer.chart(analyzer.game(name), exact=False)
    view = chart_view(chart)
    (text,) = pdf_text(render(view, "pdf"))
    assert all(words in text for words in (numbers.percent(-chart.ev), "Rules:", *chart.legend.values()))
    sheet = poster.lay_out(view.page())
    assert sheet.height <= poster.HEIGHT
    spans = []
    for label in filter(lambda label: label.text, sheet.labels):
        width = text_width(label.text, label.size, label.bold)
        left = label.x - width * {"l": 0, "c": 0.5, "r": 1}[label.align]
        assert label.size >= 7
        assert 0 < left < left + width < poster.WIDTH
        spans.append((left, left + width, label.y - label.size / 2, label.y + label.size / 2))
    assert not any(a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3] for a, b in combinations(spans, 2))
    assert Image.open(io.BytesIO(render(view, "png"))).width == 3 * poster.WIDTH
    drawn = Counter(element.text for element in ElementTree.fromstring(render(view, "svg")))
    assert drawn >= Counter(label.text for label in sheet.labels if label.text)


@pytest.mark.parametrize(
    "matrix",
    # Viénot, Brettel and Mollon's (1999) protanopia and deuteranopia, in linear RGB.
    [
        [[0.112, 0.888, 0], [0.112, 0.888, 0], [0.004, -0.004, 1]],
        [[0.293, 0.707, 0], [0.293, 0.707, 0], [-0.022, 0.022, 1]],
    ],
)
def test_the_colours_stay_apart_for_colour_blind_readers(matrix):
    colours = np.array(
        [list(bytes.fromhex(ROLE_COLOURS[move][1:])) for move in ("hit", "stand", "double", "split", "surrender")]
    )
    seen = 255 * ((colours / 255) ** 2.2 @ np.transpose(matrix)) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 50


def test_a_move_has_the_colour_of_its_role_whatever_it_is_called():
    class Renamed(Game):
        def bets(self):
            actions = {ActionRole.SURRENDER.named("double"): Pay("push"), ActionRole.DOUBLE.named("gorp"): Pay("lose")}
            choice = Choose(Situation("Hands", "any", "any"), actions, moves={"double": "walk away"})
            return [Bet("main", "Main", choice, {"push": 0, "lose": -1})]

    picture = render(chart_view(analyzer.chart(Renamed())), "svg")
    assert ROLE_COLOURS[ActionRole.SURRENDER] in picture
    assert ROLE_COLOURS[ActionRole.DOUBLE] not in picture


def test_colour_goes_only_to_a_terminal(command):
    assert "\x1b[" not in command("chart plain-21").out
    assert "\x1b[" in render(chart_view(analyzer.chart(analyzer.game("plain-21"))), "text", colour=True)


@pytest.mark.parametrize("make", [analyzer.chart, analyzer.report])
def test_a_users_text_stays_text(tmp_path, make):
    result = make(Named())

    def saved(extension):
        analyzer.save(result, path := tmp_path / f"out.{extension}")
        return path.read_bytes()

    assert b"<b>&amp;" not in saved("html")
    assert b"=1+1 &lt;b&gt;&amp;amp;" in saved("html")
    assert rb"50\% \$x\_1\$ \textbackslash{}input\{a\}" in saved("tex")
    assert rb"\<b\>\&amp; 50% \$x_1\$ \\input{a} \|" in saved("md")
    assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(saved("csv").decode())) for cell in row)
    cells = [cell for sheet in openpyxl.load_workbook(io.BytesIO(saved("xlsx"))) for row in sheet for cell in row]
    assert NASTY in [cell.value for cell in cells]
    formulas = [cell.value for cell in cells if cell.data_type == "f"]
    assert bool(formulas) == (make is analyzer.report)
    # A formula may name a sheet, in quotes, and otherwise holds only cells, numbers and our own functions.
    ours = r"=(?:'[^']*'!|[A-Z]\d+|SUMPRODUCT|SUM|SQRT|IF|NA|[-+*/^(),:=<>.\de])+"
    assert all(re.fullmatch(ours, formula) and formula not in ("=A1", "=1+1") for formula in formulas)
    assert NASTY in pdf_text(saved("pdf"))[0]


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path, failure):
    def pieces():
        yield b"the first half" * 10_000
        raise failure

    (path := tmp_path / "odds.json").write_text("earlier")
    with pytest.raises((OutputError, KeyboardInterrupt)):
        save_pieces(pieces(), path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("odds.json", "earlier")]


def test_the_report_counts_baccarats_published_combinations(command, document, tmp_path):
    command("report baccarat --rounds 1000 -o", tmp_path / "report.pdf")
    text = " ".join(pdf_text((tmp_path / "report.pdf").read_bytes()))
    assert all(
        words in text for words in ("2,292,252,566,437,888", "4,998,398,275,503,360", "1.0579%", analyzer.__version__)
    )
    data = document("report baccarat --rounds 1000")
    assert sum(exactly(line["share_of_return"]) for line in data["paytables"]["tie"]) == exactly(
        data["bets"]["tie"]["rtp"]
    )


@pytest.mark.thorough
def test_the_report_gives_each_open_points_effect(document):
    """Against tests/figures/exact.csv."""
    readings = {
        (each["rule"], each["value"]): each["ev"]["value"] for each in document("report pontoon")["other_readings"]
    }
    assert len(readings) == 7
    assert readings["pontoon_tie", "win"] == pytest.approx(0.001864012326, abs=1e-12)


@pytest.mark.thorough
def test_the_bands_of_duel_by_hand():
    """A fold stakes 1 and nets -1; every other round stakes 2."""
    bet = analyzer.report(analyzer.game("duel"), rounds=0).bets["main"]
    stakes = {net: 1 if net == -1 else 2 for net in bet.solution.distribution}
    average = sum(stakes[net] * p for net, p in bet.solution.distribution.items())
    edge = bet.solution.ev / average
    spread = math.sqrt(sum((net - edge * stakes[net]) ** 2 * p for net, p in bet.solution.distribution.items()))
    assert [band.rounds for band in bet.bands] == [10**power for power in range(3, 9)]
    assert bet.bands[1].on_all_staked[1] == pytest.approx(1 + edge + 1.96 * spread / average / 100, abs=1e-6)
    assert bet.bands[1].per_first_bet[0] == pytest.approx(1 - 0.030754 - 1.96 * math.sqrt(2.959247) / 100, abs=1e-6)


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        (Fraction(2, 3), "0.666667"),
        (Fraction(-1, 10**9), "-1.0e-09"),
        (-1e-17, "0.000000"),
        (Fraction(-3, 2), "-1.500000"),
    ],
)
def test_rounding(number, shown):
    assert numbers.decimal(number) == shown


STUDIES = {
    "explain": lambda game: analyzer.explain(game),
    "formula": lambda game: analyzer.formula(game),
    "session": lambda game: analyzer.session(game, 3),
    "removal": lambda game: analyzer.removal(game),
    "sweep": lambda game: analyzer.sweep(game, vary={"decks": [1]}),
}


@pytest.mark.parametrize("study", [thorough(name) if name in ("formula", "removal") else name for name in STUDIES])
def test_a_study_in_every_format_that_it_offers(tmp_path, study):
    result = STUDIES[study](Named())
    for format_ in offered_for(view_of(result)):
        analyzer.save(result, path := tmp_path / format_, format_)
        content = path.read_bytes()
        assert len(content) > 50
        if format_ in ("svg", "graphml"):
            assert not any(element.tag.endswith("}b") for element in ElementTree.fromstring(content).iter())
        assert format_ != "html" or b"<b>&amp;" not in content
        assert format_ != "latex" or rb"\input{a}" not in content


@pytest.mark.thorough
def test_results_show_as_tables_and_plots_in_a_notebook():
    game, formatter = analyzer.game(EXAMPLES / "red_dog.py"), DisplayFormatter()
    results = [
        game,
        *(
            make(game)
            for make in (analyzer.solve, analyzer.solve_all, analyzer.chart, analyzer.report, *STUDIES.values())
        ),
        analyzer.hand(game, player="2 9"),
        analyzer.removal(game, player="2 9"),
        analyzer.grade(game, analyzer.chart(game)),
        analyzer.simulate(game, 10),
        analyzer.verify_totals(game, rounds=1000, mean=0),
    ]
    pages = {type(result).__name__: formatter.format(result)[0]["text/html"] for result in results}
    assert all("Red Dog" in page for page in pages.values())
    assert [name for name, page in pages.items() if "<table" not in page] == ["Verification"]
    assert {name for name, page in pages.items() if "<img" in page} == {
        "DecksFormula",
        "Session",
        "Removal",
        "HandRemoval",
    }
    assert 'class="tree"' in pages["Explanation"]
    # Comments, and the commas within :is(...), divide no selectors.
    style = re.sub(r"(?s)/\*.*?\*/|:is\(.*?\)", "", pages["Chart"].partition("</style>")[0].removeprefix("<style>"))
    selectors = re.findall(r"([^{}]+)\{[^{}]*\}", style)
    assert all(each.strip().startswith(".analyzer") for selector in selectors for each in selector.split(","))


def test_a_result_draws_itself_in_a_notebook():
    shown, _ = DisplayFormatter().format(analyzer.solve(Named()))
    assert "<table" in shown["text/html"]


@pytest.mark.thorough
def test_long_names_of_states_leave_room_for_the_drawing(tmp_path):
    with warnings.catch_warnings(action="error"):  # matplotlib warns when nothing is left of the axes.
        analyzer.save(analyzer.dealer(analyzer.game(EXAMPLES / "andar_bahar.py")), tmp_path / "dealer.html")


def test_a_notebook_stores_little_text_beside_a_page():
    table = analyzer.count(analyzer.game("duel"), tags="hi-lo")
    shown = DisplayFormatter().format(table)[0]
    assert (len(shown["text/plain"]) <= 1000 < len(repr(table)), "<table" in shown["text/html"]) == (True, True)
