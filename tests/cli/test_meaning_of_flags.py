"""The figure that is given is that of the bet, the table, the play and the count that were named."""

import json
import re
from fractions import Fraction

import joblib
import pytest

import analyzer
from analyzer import ChartError, Shoe, StudyError
from tests.conftest import exactly, thorough

#: Of all ordered six-card deals from eight decks, as published: those that tie.
TIE_EV = 9 * Fraction(475_627_426_473_216, 4_998_398_275_503_360) - 1
H17 = "--decks 2 --rule dealer_hits_soft_17=true --rule surrender=late"


@pytest.mark.one_quick_case
@pytest.mark.parametrize("line", ["solve", "report --rounds 0", "session --rounds 1", "simulate --rounds 9 --summary"])
@pytest.mark.parametrize(("game", "bet", "ev"), [("baccarat", "tie", TIE_EV), ("duel", "2up", Fraction(-3148, 48205))])
def test_stakes_are_on_the_bet_that_was_named(document, line, game, bet, ev):
    name, _, rest = line.partition(" ")
    found = document(f"{name} {game} {rest} --bet {bet} --stakes 5")
    assert [list(box) for box in found["round"]["boxes"]] == [[bet]]
    assert exactly(found["ev"]) == ev if name == "simulate" else exactly(found["round"]["ev"]) == 5 * ev


def test_totals_with_stakes_are_of_the_bet_that_was_named(command):
    totals = "--stakes 5 --counts=40=95156,-5=904844"
    assert command(f"verify baccarat --bet tie {totals} --tolerance 5%").status == 0
    assert command(f"verify baccarat {totals}").status == 1


@pytest.mark.parametrize(
    "line",
    [
        "report blackjack --bet insurance --rounds-per-hour 60 --average-bet 25",
        "session blackjack --bet insurance --rounds 60",
        "simulate blackjack --bet insurance --rounds 60 --penetration 0.5",
    ],
)
def test_a_bet_that_waits_for_an_ace_has_no_figure_by_rounds(command, line):
    status, _, err = command(line)
    assert (status, "only once A shows" in err) == (2, True)


@pytest.mark.thorough
@pytest.mark.parametrize("format_", ["csv", *map(thorough, ["json", "xlsx", "md", "txt"])])
def test_a_chart_is_judged_at_the_table_that_it_records(command, document, tmp_path, format_):
    file, table = tmp_path / f"mine.{format_}", "--decks 2 --seen K,5 --rule pontoon_tie=push --rule trick_pays=2"
    table += " --rule main.win=21/20"
    made = document(f"chart pontoon {table}")
    assert command(f"chart pontoon {table} -o {file}").status == 0
    graded = document(f"grade pontoon {file}")
    assert (graded["mistakes"], graded["ev"], graded["rules"]) == ([], made["ev"], made["rules"])
    assert document(f"solve pontoon --strategy {file}")["bets"]["main"]["ev"] == made["ev"]
    assert analyzer.grade(analyzer.game("pontoon"), file).ev == exactly(made["ev"])
    read = analyzer.read_chart(analyzer.game("pontoon"), file)
    assert analyzer.solve(analyzer.game("pontoon"), strategy=read).ev == exactly(made["ev"])
    assert document(f"grade pontoon {file} --seen K,5")["ev"] == made["ev"]
    # Each flag takes the place of just what it names, even where it gives the game's default.
    moved = document(f"grade pontoon {file} --decks 6 --rule pontoon_tie=lose")
    assert (moved["shoe"], moved["rules"]) == (
        document("games pontoon")["shoe"],
        made["rules"] | {"pontoon_tie": "lose"},
    )


def test_a_chart_that_was_pasted_beside_an_empty_column_keeps_its_table(command, document, tmp_path):
    rows = command("chart plain-21 --decks 2 --format csv").out.splitlines()
    (tmp_path / "pasted.csv").write_text("".join(f",{row}\n" for row in rows))
    assert document(f"grade plain-21 {tmp_path}/pasted.csv")["shoe"]["decks"] == 2


@pytest.mark.thorough
def test_a_chart_for_two_decks_and_a_hit_on_soft_17_has_no_wrong_cell(command, document, tmp_path):
    assert command(f"chart blackjack {H17} -o {tmp_path}/h17.csv").status == 0
    assert document(f"grade blackjack {tmp_path}/h17.csv")["mistakes"] == []


@pytest.mark.thorough
def test_a_table_file_and_a_report_keep_their_own_table(command, document, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.toml").write_text('game = "pontoon"')
    assert command("chart pontoon --decks 2 --rule pontoon_tie=push -o mine.csv").status == 0
    for line in ("grade table.toml mine.csv", "report pontoon --poor-strategy mine.csv --rounds 0"):
        found = document(line)
        assert (found["shoe"]["decks"], found["rules"]["pontoon_tie"]) == (6, "lose")
    assert found["strategies"]["poor"]["ev"] == document("grade table.toml mine.csv")["ev"]


@pytest.mark.parametrize("shoe", ["--decks 8", "--shoe 32,32,32,32,32,32,32,32,32,128"])
def test_a_table_files_seen_cards_outlast_a_flag_for_the_shoe(document, tmp_path, shoe):
    (tmp_path / "table.toml").write_text('game = "baccarat"\ndecks = 8\nseen = "4 4 5"')
    found, meant = document(f"solve {tmp_path}/table.toml {shoe}"), document("solve baccarat --seen 4,4,5")
    assert (found["shoe"]["seen"], found["bets"]) == (["4", "4", "5"], meant["bets"])


@pytest.fixture(scope="module")
def with_indices(tmp_path_factory):
    file = tmp_path_factory.mktemp("indices") / "indices.csv"
    analyzer.save(analyzer.chart(analyzer.game("plain-21"), Shoe.decks(2), tags="hi-lo"), file)
    return file


@pytest.mark.parametrize(
    "line",
    [
        "solve",
        "solve --penetration 0.5",
        "simulate --rounds 10 --summary",
        "hand --player T,6 --dealer T",
        "count --left 60",
        "formula",
        "sweep --vary decks=1,2",
    ],
)
def test_indices_that_cannot_be_played_are_refused(command, with_indices, line):
    name, _, rest = line.partition(" ")
    status, _, err = command(f"{name} plain-21 {rest} --strategy {with_indices}")
    assert (status, "indices" in err, "--penetration" in err) == (2, True, True)


def test_the_library_refuses_them_too(with_indices):
    game = analyzer.game("plain-21")
    with pytest.raises(ChartError, match="has indices"):
        analyzer.solve_many(game, [[8] * 13], strategy=with_indices)
    chart = analyzer.read_chart(game, with_indices)
    assert analyzer.solve(game, chart.shoe, strategy=chart.cells).ev == chart.ev


@pytest.mark.thorough
def test_an_unbalanced_count_goes_by_its_running_count_from_its_usual_start(document):
    found = document("count blackjack --tags ko --spread 1-12 --jobs 2")
    score = found["whole_shoe"]["score"]
    assert (found["rounding"], found["start"]) == ("running", -20)
    assert score["value"] == pytest.approx(11.44, abs=max(4 * score["standard_error"], 0.1))
    assert max(found["rows"], key=lambda row: row["probability"]["value"])["true_count"] == -20


@pytest.mark.parametrize("line", ["count plain-21", "hand plain-21 --player T,6 --dealer T"])
def test_a_start_only_renames_the_running_counts(document, line):
    def figures(found):
        return found.get("actions") or [(row["probability"], row["bets"]) for row in found["rows"]]

    asked = f"{line} --decks 2 --tags ko --left 60"
    assert figures(document(f"{asked} --running-count 1")) == figures(document(f"{asked} --start 0 --running-count 5"))


@pytest.mark.parametrize("format_", ["csv", *map(thorough, ["json", "txt", "md", "xlsx"])])
def test_a_charts_start_is_stored_and_played_by(tmp_path, format_):
    game, shoe = analyzer.game("plain-21"), Shoe.decks(2)
    usual, from_0 = (analyzer.chart(game, shoe, tags="ko", start=start) for start in (None, 0))
    assert [index.deviation.at for index in usual.indices] == [index.deviation.at - 4 for index in from_0.indices]
    logs = []
    for name, chart in (("usual", usual), ("from-0", from_0)):
        analyzer.save(chart, file := tmp_path / f"{name}.{format_}")
        logs.append(list(analyzer.simulate(game, 3000, strategy=file, penetration=0.7).rows()))
    assert [(*row[:-2], float(row[-2])) for row in logs[0]] == [(*row[:-2], float(row[-2]) - 4) for row in logs[1]]
    assert logs[0][0][-2:] == ("-4", "104")


@pytest.mark.thorough
def test_kos_usual_start_follows_the_decks_and_a_chosen_one_stays(tmp_path):
    game = analyzer.game("plain-21")
    for chosen, kept in ((None, -20), (3, 3)):
        analyzer.save(
            chart := analyzer.chart(game, Shoe.decks(2), tags="ko", start=chosen), file := tmp_path / "ko.csv"
        )
        for strategy in (chart, file):
            assert analyzer.simulate(game, 1, Shoe.decks(6), strategy=strategy, penetration=0.5).counting.start == kept


def test_a_bet_on_each_boxs_own_card_has_boxes(document):
    assert exactly(document("solve duel --bet 2up --stakes 1,2")["round"]["ev"]) == 3 * Fraction(-3148, 48205)


@pytest.mark.parametrize("format_", [thorough("csv"), "json", thorough("txt")])
def test_a_recorded_shoe_of_counts_keeps_its_seen_cards_apart(command, document, tmp_path, format_):
    table = "--shoe 9,8,8,8,7,8,8,8,8,30 --seen 5,5"
    file = tmp_path / f"mine.{format_}"
    assert command(f"chart plain-21 {table} -o", file).status == 0
    made = document(f"chart plain-21 {table}")
    for flags in ("", "--seen 5,5", table):
        graded = document(f"grade plain-21 {file} {flags}")
        assert (graded["ev"], graded["shoe"]) == (made["ev"], made["shoe"])


@pytest.mark.parametrize(
    ("tags", "system"),
    [
        ("1,1,1,1,1,0,0,0,-1,-1", "hi-lo"),
        ("1 1 1 1 1 0 0 0 -1 -1 -1 -1 -1", "hi-lo"),
        ([1, 1, 1, 1, 1, 1, 0, 0, -1, -1], "ko"),
        ("1,2,2,3,2,1,0,-1,-2,-2", "halves"),
    ],
)
def test_a_known_system_with_the_ace_last_is_asked_about(tags, system):
    with pytest.raises(StudyError, match=f"{system}'s with the ace last"):
        analyzer.count(analyzer.game("plain-21"), tags=tags)


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    "line",
    [
        "count",
        "hand --player T,6 --dealer T --left 60 --running-count 0",
        "explain --player T,6 --dealer T --left 60 --running-count 0",
        "removal",
        "chart",
        "simulate --rounds 100 --penetration 0.5 --summary",
    ],
)
def test_tags_are_shown_by_card(command, line):
    name, _, rest = line.partition(" ")
    out = command(f"{name} plain-21 --decks 2 {rest} --tags=-1,0,0,0,1,0,0,0,0,0").out
    assert "A=-1 2=0 3=0 4=0 5=1 6=0 7=0 8=0 9=0 10=0" in " ".join(out.split())


def test_named_tags_go_by_their_names():
    books = dict(zip([*range(2, 11), 11], [1, 1, 1, 1, 1, 0, 0, 0, -1, -1], strict=True))
    game = analyzer.game("baccarat")
    assert analyzer.removal(game, tags=books, exact=False).tags == analyzer.removal(game, tags="hi-lo").tags


@pytest.mark.thorough
def test_so_far_is_a_share_of_what_all_indices_gain(command, document):
    asked = "chart plain-21 --decks 2 --tags hi-lo"
    gains = [index["gain"]["value"] for index in document(asked)["indices"]]
    shares = re.findall(r"^ *[123]  .* (\d+)%$", command(f"{asked} --top 3").out, re.MULTILINE)
    assert list(map(int, shares)) == [round(100 * sum(gains[:top]) / sum(gains)) for top in (1, 2, 3)]


@pytest.mark.parametrize("game", ["plain-21", thorough("blackjack")])
def test_hand_agrees_with_the_cell_at_each_running_count(game):
    """With 31 cards left of one deck, no two running counts have the same true count."""
    game, shoe = analyzer.game(game), Shoe.decks(1)
    chart = analyzer.chart(game, shoe, tags="hi-lo", left=31, exact=False)
    # These cells are each made by just one hand.
    alone = [index for index in chart.indices if index.situation.block == "Pairs" or index.situation.row == "4"]
    for index in chart.indices[:18]:
        assert index.deviation.at == index.index // 1
    for index in alone[:6]:
        cell, running = index.situation, round(index.index * 31 / 52)
        for count, action in ((running, index.action), (running - 1, index.instead_of)):
            cards = {"player": [cell.pair or 2] * 2, "dealer": cell.column}
            actions = analyzer.hand(game, shoe, tags="hi-lo", left=31, running_count=count, **cards).actions
            assert max((index.action, index.instead_of), key=actions.get) == action
            assert (count * 52 // 31 >= index.deviation.at) == (action == index.action)


@pytest.mark.thorough
def test_a_drill_states_both_ends_of_a_play(command, tmp_path):
    chart = analyzer.chart(game := analyzer.game("plain-21"), Shoe.decks(2), tags="hi-lo")
    analyzer.save(chart, file := tmp_path / "chart.csv")
    file.write_text(re.sub(r"(?m)^17,[^,]*", "17,S(H<-5)(S<-8)", file.read_text(), count=1))
    analyzer.save(analyzer.read_chart(game, file), page := tmp_path / "chart.html")
    assert json.dumps("Below -8: stand. From -8 to -6: hit. From -5: stand.") in page.read_text()


@pytest.mark.thorough
@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_threads_are_used_whatever_the_caller_prefers(backend):
    game, shoes = analyzer.game("plain-21"), [[4 + extra] * 13 for extra in range(400)]
    alone = analyzer.chart(game, Shoe.decks(2), tags="hi-lo").indices, analyzer.solve_many(game, shoes).tolist()
    with joblib.parallel_config(backend):
        indices = analyzer.chart(game, Shoe.decks(2), tags="hi-lo", jobs=2).indices
        assert (indices, analyzer.solve_many(game, shoes, jobs=2).tolist()) == alone


def test_a_report_has_a_limit_and_tells_of_its_progress(command):
    status, _, err = command("report baccarat --rounds 1e12")
    assert (status, "1,000,000,000" in err) == (2, True)
    heard = []
    analyzer.report(analyzer.game("baccarat"), bet="tie", rounds=5000, progress=lambda *each: heard.append(each))
    assert heard[-1] == (5000, 5000)
