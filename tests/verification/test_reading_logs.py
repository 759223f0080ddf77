import csv
import gzip
import io
import json
import os
import re
import subprocess
import sys
from functools import cache

import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analyzer
from analyzer import AnalyzerError, FileError, LogError
from analyzer.support.errors import on_the_command_line
from tests.conftest import damaged, thorough, workbook
from tests.oracles import simulator
from tests.strategies.test_reading_charts import as_csv

BLACKJACK, BACCARAT, PLAIN = map(analyzer.game, ("blackjack", "baccarat", "plain-21"))
WORDS = ["", "Ace", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Queen"]


@cache
def played(name="blackjack"):
    return list(simulator.log(name, 400, 6, seed=3))


def table(card=str, money=str, names=("player", "dealer", "net"), joiner=" "):
    def hand(cards):
        return joiner.join(map(card, cards))

    return [
        list(names),
        *([" | ".join(map(hand, row["player"])), hand(row["dealer"]), money(row["net"])] for row in played()),
    ]


def with_balance():
    rows, balance = [["hand", "house", "bet", "balance before", "balance after"]], 1000.0
    for at, (player, dealer, net) in enumerate(table()[1:]):
        stake = 5 + 20 * (at % 2)
        rows.append([player, dealer, stake, f"${balance:,.2f}", f"${(balance := balance + stake * float(net)):,.2f}"])
    return rows


def padded():
    rows = [
        [
            "round",
            "seat",
            *(f"card{n}" for n in range(1, 10)),
            *(f"dealcard{n}".replace("deal", "dealer ") for n in range(1, 10)),
            "profit",
        ]
    ]
    for number, row in enumerate(played()):
        for at, hand in enumerate(row["player"]):
            cells = [
                [11 if card == 1 else card for card in cards] + [0] * (9 - len(cards))
                for cards in (hand, row["dealer"])
            ]
            rows.append([number, 1, *cells[0], *cells[1], row["net"] * (not at)])
    return rows


@pytest.fixture
def verify(tmp_path):
    def call(content, game=BLACKJACK, **options):
        (path := tmp_path / "log").write_bytes(content.encode() if isinstance(content, str) else content)
        return analyzer.verify(game, path, diagnose=False, **options)

    return call


LAYOUTS = {
    "CSV": lambda: as_csv(table()),
    "semicolons and decimal commas": lambda: as_csv(table(money=lambda net: str(net).replace(".", ",")), ";"),
    "tabs in UTF-16": lambda: as_csv(table(), "\t").encode("utf-16"),
    "a title, empty rows and CR": lambda: (
        "Partie n° 1\r\r".encode("cp1252") + as_csv(table()).replace("\n", "\r\r").encode()
    ),
    "gzip": lambda: gzip.compress(as_csv(table()).encode()),
    "xlsx": lambda: workbook([["My log"], [], *table(money=float)]),
    "JSON Lines": lambda: "\n".join(map(json.dumps, played())),
    "a JSON list": lambda: json.dumps(played(), indent=1),
    "words": lambda: as_csv(table(WORDS.__getitem__, names=("Player Cards", "DealerHand", "P&L"), joiner=", ")),
    "lists with no quotes": lambda: (
        "player,dealer,net\n" + "\n".join(f"{row['player']},{row['dealer']},{row['net']}" for row in played())
    ),
    "lists between spaces": lambda: (
        "player dealer net\n" + "\n".join(f"{row['player']} {row['dealer']} {row['net']}" for row in played())
    ),
    "suits": lambda: as_csv(table(lambda card: f"{'A' if card == 1 else card}♠")),
    "the up card second": lambda: as_csv(
        [row[0], re.sub(r"^(\d+) (\d+)", r"\2 \1", row[1]), row[2]] for row in table()
    ),
    "a stake of 10 that is not logged": lambda: as_csv(table(money=lambda net: 10 * net)),
    "headers that say nothing": lambda: as_csv(table(names=("a", "b", "z"))),
    "stakes and balances": lambda: as_csv(with_balance()),
    "padded columns, a row for each split hand": lambda: as_csv(padded()),
    "summaries between shoes": lambda: (
        as_csv(table()[:200]) + "\nShoe results:\nWins: 90\n" + as_csv(table()[:1] + table()[200:])
    ),
}


#: Each of these is much like another of the layouts, or is read by another test.
LIKE_OTHERS = ("CSV", "gzip", "xlsx", "a JSON list", "lists between spaces", "suits")


@pytest.mark.one_quick_case
@pytest.mark.parametrize("layout", [thorough(name) if name in LIKE_OTHERS else name for name in LAYOUTS])
def test_one_log_in_many_layouts(verify, layout):
    result = verify(LAYOUTS[layout]())
    assert (result.verdict, result.rounds, result.unreadable) == ("consistent", 400, 0)
    assert next(iter(result.means.values())) == pytest.approx(sum(row["net"] for row in played()) / 400)


@pytest.mark.thorough
def test_standard_input():
    command = [sys.executable, "-m", "analyzer", "verify", "blackjack", "-", "--format", "json"]
    run = subprocess.run(command, input=LAYOUTS["gzip"](), capture_output=True, check=True)
    assert json.loads(run.stdout)["rounds"] == 400


def test_hit_as_action_zero(verify):
    rounds = [("T 2 5", "T 8", "0 1", -1), ("T T", "9 9", "1", 1), ("5 6 T", "T 7", "0 1", 1)] * 3
    result = verify(as_csv([("player", "dealer", "actions", "returns"), *rounds]), PLAIN)
    assert (result.faults, "Action 0 is hit and 1 is stand." in result.reading) == ((), True)


@pytest.mark.parametrize(
    "layout",
    [
        "['Banco', 2, 7]\n['Tie', 6, 6]\n['Punto', 9, 1]\n" * 3,
        "Shoe 1\nBTPBT\n\nShoe 2\nPBTP\n",
        "banker\ntie\nplayer\n" * 3,
    ],
)
def test_baccarat_winners_with_no_header(verify, layout):
    result = verify(layout, BACCARAT)
    assert (result.verdict, result.rounds, result.unreadable) == ("inconclusive", 9, 0)
    assert result.power.rounds_needed > 100_000


def test_a_seat_may_hold_one_card_throughout(verify):
    assert verify("player,community,dealer,net\n" + "T,A 5,9,2\nT,A 5,2 T,2\n" * 20, analyzer.game("duel")).replayed
    assert verify("player,dealer,net\nT T 5,6,-1\n").verdict == "consistent"


def test_columns_by_position(verify):
    rows = [
        [*(card % 10 for card in row[seat]), *"x"[: 3 - len(row[seat])]]
        for row in played("baccarat")
        for seat in ("banker", "player")
    ]
    content = as_csv(banker + player for banker, player in zip(rows[::2], rows[1::2], strict=True))
    assert verify(content, BACCARAT).layout.fields["banker"] == (1, 2, 3)
    assert verify(content, BACCARAT, columns={"banker": "1,2,3", "player": "4,5,6"}).verdict == "consistent"
    assert verify(content, BACCARAT, columns={"player": "1,2,3", "banker": "4,5,6"}).verdict == "fail"


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    "bad",
    [
        "T 9,T 8",
        "T Z,T 8,1",
        *map(thorough, ["T 9,T 8,lots", "garbage", ",T 8,1", "T 9,T 8,1,7", "T 9,T 8,nan"]),
    ],
)
def test_an_unreadable_row_is_counted_and_named(verify, bad):
    lines = as_csv(table()).splitlines()
    result = verify("\n".join([*lines[:99], bad, *lines[99:]]))
    assert (result.verdict, result.rounds, result.unreadable, result.unreadable_lines[0][0]) == (
        "inconclusive",
        400,
        1,
        100,
    )


def test_a_short_row_and_a_long_one_do_not_make_up_for_each_other(verify):
    result = verify(as_csv(table()) + "T 9,T 8\n1,T 9,T 8,1\n")
    assert (result.rounds, [line for line, _ in result.unreadable_lines]) == (400, [402, 403])


def test_faults_are_kept_apart_and_found_by_line(verify):
    rounds = [
        "T 9,T 8,S,1",
        "",
        "T 9,T 8,S,-1",
        "T 9,T 6,S,1",
        "T 9,T 7 2,S,0",
        "T 6 T,5 T T,H,-1",
        "T 2 3 4,T 8,H D,2",
        "T 9,T 8,S,2",
    ]
    faults = verify("\n".join(["player,dealer,actions,net", *rounds])).faults
    assert [fault[:3] for fault in faults] == [("payout", 2, 4), ("dealing", 3, 5)]
    assert "should be +1" in faults[0].message
    assert [detail.first_line for detail in faults[1].details] == [5, 6, 8]


def nets(scale):
    return "net\n" + "\n".join(str(scale * row["net"]) for row in played())


def with_unlogged_stakes():
    return as_csv([table()[0], *([*row[:2], float(row[2]) * (5 + 5 * (at % 3))] for at, row in enumerate(table()[1:]))])


@pytest.mark.parametrize(
    ("content", "flag"),
    [
        (lambda: nets(10), "--stake"),
        (lambda: nets(2), "--stake"),
        (with_unlogged_stakes, "--column stake"),
        (lambda: "profit,reward\n1,-1\n-1,1\n0,1.5\n", "--column net"),
        (lambda: "a,b,z\n7,3,x\n4,5,y\n", "--column"),
        (lambda: "", "empty"),
        (lambda: "player,dealer,net\n", "empty"),
        (lambda: "player,banker,tie\n446,458,96\n", "--counts"),
    ],
)
def test_an_ambiguity_names_the_flag(verify, content, flag):
    with on_the_command_line(), pytest.raises(LogError, match=flag):
        verify(content())


def test_money_whose_stakes_are_not_known_can_be_left_out_as_the_refusal_says(verify):
    content = as_csv([row[0], row[1], *row[3:]] for row in with_balance())
    with on_the_command_line(), pytest.raises(LogError, match="--column net= --column balance="):
        verify(content)
    result = verify(content, columns={"net": "", "balance": ""})
    assert (result.verdict, result.checked) == ("consistent", ("cards",))


def test_a_column_that_names_another_bet_is_not_ignored(verify):
    content = "player,banker,bet,net\n6 2,7 K,player,1\n"
    assert verify(content, BACCARAT).verdict == verify(content, BACCARAT, bet="player").verdict == "consistent"
    assert verify(content.replace(",1", ",0.95"), BACCARAT).verdict == "fail"
    assert verify(content, BACCARAT, columns={"net": "", "balance": ""}).checked == ("cards",)


def test_a_torn_archive_is_refused(verify):
    with pytest.raises(FileError, match="to its end"):
        verify(LAYOUTS["gzip"]()[:-40])


@pytest.mark.thorough
def test_a_round_is_not_parted_between_batches(verify, monkeypatch):
    simulation = analyzer.simulate(BLACKJACK, 500, seats=3, penetration="3/4")
    content = as_csv([simulation.fields, *simulation.rows()])
    whole = verify(content)
    monkeypatch.setattr("analyzer.support.files.rows.BATCH", 100)
    monkeypatch.setattr("analyzer.support.files.rows.BLOCK", 9000)
    monkeypatch.setattr("analyzer.verification.logs.cells._MOST_REMEMBERED", 50)
    assert [check.p_value for check in verify(content).checks] == pytest.approx(
        [check.p_value for check in whole.checks]
    )
    assert len(list(csv.reader(io.StringIO(content)))) == whole.rounds + 1


SOUND = st.sampled_from(["CSV", "JSON Lines", "stakes and balances", "padded columns, a row for each split hand"])


@pytest.mark.thorough
@settings(max_examples=60)
@given(text=damaged(SOUND.map(lambda layout: LAYOUTS[layout]()[:1500]), '0129AKe,;|"{}[]\n\0-+ ²'))
def test_a_damaged_log_gives_a_verdict_or_a_refusal(tmp_path_factory, text):
    (path := tmp_path_factory.mktemp("damaged") / "log").write_text(text, "utf-8")
    try:
        result = analyzer.verify(PLAIN, path, diagnose=False)
    except AnalyzerError:
        return
    assert result.rounds + result.unreadable <= text.count("\n") + 1


@pytest.mark.parametrize(
    ("player", "actions", "net", "faults"),
    [
        ("8 3 T | 8 T", "split double stand", 3, []),
        ("8 T | 8 3 T", "PD", 3, []),
        ("8 3 T | 8 2 9 | 8 9", "split split hit stand double stand", 4, []),
        ("8 3 T | 8 T", "split", 3, []),
        ("8 3 T | 8 T", "split double stand", 2, ["payout"]),
        ("8 3 T | 8 T", "split hit stand stand", 3, ["payout"]),
        ("8 2 3 5 | 8 T", "split hit double stand", 3, ["dealing"]),
        ("8 T | 8 T", "split surrender surrender", 2, ["dealing"]),
    ],
)
def test_one_list_of_actions_for_a_splits_hands(verify, player, actions, net, faults):
    result = verify(f"player,dealer,actions,net\n{player},6 T T,{actions},{net}\n")
    assert [fault.kind for fault in result.faults] == faults


def test_dd_is_two_doubles_where_there_can_be_two_unless_the_log_shows_otherwise(verify):
    header, pontoon = "player,dealer,actions,net\n", analyzer.game("pontoon")
    assert verify(header + "2 4 5 T,T 8,DD,3\n", pontoon).verdict == "consistent"
    assert "DD is one double." in verify(header + "5 6 T,T 8,DD,2\n" * 5, pontoon).reading
    assert verify(header + "5 6 T,T 8,DD,2\n").verdict == "consistent"


def test_insurance_in_a_column_of_its_own(verify):
    header = "player,dealer,actions,insurance,net\n"
    assert verify(header + "T 9,A 7,S,true,0.5\nT 8,A 8,I S,5,-1.5\nT 7,A 9,S,no,-1\n").verdict == "consistent"
    assert [fault.kind for fault in verify(header + "T 9,A 7,S,true,1\n").faults] == ["payout"]


def test_cards_in_nested_records_are_not_dropped_unsaid(verify):
    content = '{"hands": [{"cards": [10, 9]}], "dealer": [10, 8], "net": 1}\n'
    assert verify(content).checked == ("cards", "payouts")
    assert verify(content.replace("1}", "-1}")).verdict == "fail"
    assert verify(content, columns={"player": ""}).verdict == "inconclusive"


@pytest.mark.parametrize("amounts", ["1e-320,1", "0.001,1e308"])
def test_amounts_that_would_overflow_are_unreadable(verify, amounts):
    result = verify(f"player,dealer,stake,net\nT 9,T 8,1,1\nT 9,T 8,{amounts}\n")
    assert (result.rounds, result.unreadable) == (1, 1)


@pytest.mark.parametrize("opened", [io.StringIO, lambda text: io.BytesIO(gzip.compress(text.encode("utf-16")))])
def test_an_open_file_is_read_and_left_open(opened):
    file = opened(as_csv(table()))
    assert (analyzer.verify(BLACKJACK, file).rounds, file.closed) == (400, False)


def test_a_pipe_that_has_a_size(monkeypatch):
    """As on macOS, where it is the number of bytes that wait in it."""
    reading, writing = os.pipe()
    os.write(writing, as_csv(table()).encode())
    os.close(writing)
    status = os.fstat(reading)
    monkeypatch.setattr("os.fstat", lambda _: os.stat_result((*status[:6], 4096, *status[7:])))
    told = []
    with os.fdopen(reading, "rb") as pipe:
        assert analyzer.verify(BLACKJACK, pipe, progress=lambda *step: told.append(step)).rounds == 400
    assert (400, None) in told
    assert 4096 not in dict(told).values()


@pytest.mark.parametrize("header", ["net", "takings"])
def test_a_formula_with_no_stored_value_is_named(verify, header):
    rows = [["player", "dealer", header], *([player, dealer, "=1+1"] for player, dealer, _ in table()[1:40])]
    try:
        result = verify(workbook(rows))
        said = result.reason if result.verdict == "inconclusive" else ""
    except LogError as error:
        said = str(error)
    assert "a formula with no stored value" in said


def with_one_balance(which):
    dropped = 3 if which == "after" else 4
    return [row[:dropped] + row[dropped + 1 :] for row in with_balance()]


def with_dealers_rows(log):
    rows = [["shoe", "round", "who", "cards", "net"]]
    for number, row in enumerate(log):
        shoe, hands = row.get("shoe", number), " | ".join(map(str, row["player"]))
        rows += [[shoe, number, "dealer", row["dealer"], ""], [shoe, number, "player", hands, row["net"]]]
    return rows


@pytest.mark.thorough
@pytest.mark.parametrize("batch", [4000, 101])
@pytest.mark.parametrize(
    ("rows", "column", "cell"),
    [
        (lambda: with_one_balance("after"), 0, "T Z"),
        (lambda: with_one_balance("after"), 3, ""),
        (lambda: with_one_balance("before"), 0, "T Z"),
        (lambda: with_one_balance("before"), 3, ""),
        (lambda: with_dealers_rows(played()), 3, "T Z"),
    ],
)
def test_an_unreadable_row_makes_no_fault_of_the_rounds_beside_it(verify, monkeypatch, batch, rows, column, cell):
    monkeypatch.setattr("analyzer.support.files.rows.BATCH", batch)
    rows = rows()
    rows[101][column] = cell
    result = verify(as_csv(rows))
    assert (result.verdict, result.rounds >= 398) == ("inconclusive", True)
    assert 102 in dict(result.unreadable_lines)
    rows[302][column if cell else 0] = "T"
    assert verify(as_csv(rows)).faults[0].first_line == 303


def test_rounds_whose_balance_is_missing_do_not_pass_as_checked(verify):
    rows = with_one_balance("after")
    result = verify(as_csv([*rows[:301], *([*row[:3], ""] for row in rows[301:])]))
    assert (result.verdict, result.rounds, result.unreadable) == ("inconclusive", 300, 100)


@pytest.mark.thorough
def test_a_shoe_is_new_though_its_first_row_is_left_out():
    """Each shoe deals three of its four nines."""
    nines = {"player": [[9, 9]], "dealer": [9, 8], "net": 1}
    others = {"player": [[10, 7]], "dealer": [10, 8], "net": -1}
    log = [nines | {"shoe": 1}, others | {"shoe": 1}, others | {"shoe": 2}, nines | {"shoe": 2}]

    def verdict(rows):
        deck = analyzer.Shoe.decks(1)
        return analyzer.verify(BLACKJACK, rows, deck, shuffle="cut", diagnose=False).verdict

    assert verdict(io.StringIO(as_csv(with_dealers_rows(log)))) == "consistent"
    assert verdict([*log[:2], log[2] | {"net": ""}, log[3]]) == "inconclusive"
    assert verdict([*log, log[3]]) == "fail"


@pytest.mark.thorough
@pytest.mark.parametrize("start", ["#", "shoe", "Round: "])
def test_a_bad_row_is_no_title_where_every_round_starts_like_one(verify, start):
    rows = [["id", *table()[0]], *([f"{start}{number}", *row] for number, row in enumerate(table()[1:]))]
    assert verify(as_csv([*rows, ["Total", "", "", "12"]])).verdict == "consistent"
    rows[50][3] = "lots"
    assert [line for line, _ in verify(as_csv(rows)).unreadable_lines] == [51]


def test_a_histogram_may_have_empty_bins(verify):
    nets = [-2] * 17 + [-1] * 175 + [0] * 35 + [1] * 131 + [1.5] * 18 + [2] * 24
    bins = [["net", "count"], *([half / 2, nets.count(half / 2)] for half in range(-20, 21))]
    result = verify(as_csv(bins))
    assert (result.faults, result.rounds) == ((), 400)
    assert next(iter(result.means.values())) == pytest.approx(sum(nets) / 400)
    bins[-1][1] = 3
    assert [fault[:3] for fault in verify(as_csv(bins)).faults] == [("payout", 3, 42)]
    with pytest.raises(LogError, match="no round"):
        verify("net,count\n1,0\n-1,0\n0,0\n", columns={"count": "count", "net": "net"})


def test_naming_money_that_has_a_unit_leaves_the_rest_checked(verify):
    content = "player,dealer,actions,net\nT 9,T 8,stand,1 chip\nT 7,T 8,hit,-1 chip\n"
    assert verify(content, columns={"net": "net"}).verdict == verify(content).verdict == "fail"


@pytest.mark.parametrize(("net", "verdict"), [(-1, "consistent"), (1, "fail")])
def test_a_pyarrow_table_is_a_log(net, verdict):
    table = pyarrow.table({"player": [[10, 9], [10, 7]], "dealer": ["T 8", "T 9"], "net": [1, net]})
    result = analyzer.verify(analyzer.game("blackjack"), table, diagnose=False)
    assert (result.verdict, result.rounds, result.replayed) == (verdict, 2, True)


def test_a_negative_zero_does_not_mark_a_last_step(verify):
    content = "player,dealer,done,net\n5 6,T,-0.0,0\n5 6 8,T 8,1.0,1\n"
    result = verify(content, columns={"player": "player", "dealer": "dealer", "last_step": "done"})
    assert (result.verdict, result.rounds) == ("consistent", 1)
