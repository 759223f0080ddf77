"""How a log is understood: by inference, or by a layout that was saved and edited."""

import io
import json
import re
from functools import cache

import pytest

import analyzer
from analyzer import LogError
from tests.conftest import ROOT, thorough
from tests.oracles import simulator
from tests.oracles.log_writer import Log
from tests.strategies.test_reading_charts import as_csv
from tests.verification.test_reading_logs import played, table

INPUTS = ROOT / "tests" / "inputs" / "logs"
ONE_ROUND = "player,dealer,actions,net\nT 9,T 8,S,1\n"
game = cache(analyzer.game)


def verify(content, name="blackjack", **options):
    return analyzer.verify(game(name), io.StringIO(content), diagnose=False, **options)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("file", "table_flags", "verdict", "rounds", "said"),
    [
        ("baccarat-mixed-bets.csv", "baccarat", "consistent", 6, "net from 'win_amount'"),
        ("baccarat-totals-over-9.csv", "baccarat", "fail", 5, "No round of baccarat can end on those totals"),
        ("frequency-table.csv", "baccarat", "consistent", 1_000_000, "table of counts"),
        ("gross-payout.csv", "blackjack", "consistent", 6, "A stake includes its doubles"),
        ("nested.jsonl", "blackjack", "consistent", 6, "Checked: cards, actions, payouts"),
        ("no-seat-column.csv", "blackjack", "consistent", 2, "2 seats"),
        ("numbered-card-columns.csv", "blackjack", "consistent", 36, "gross from 'plwinamt'"),
        ("result-surrender.csv", "blackjack --rule surrender=late", "consistent", 5, "Checked: cards, winners"),
        ("result-surrender.csv", "blackjack", "fail", 5, "surrender=late"),
        ("rounds-in-one-row.csv", "blackjack", "consistent", 5, "several rounds"),
        ("seats-in-one-cell.csv", "blackjack", "consistent", 10, "several seats"),
        ("split-after-hit.csv", "blackjack", "fail", 1, "a split after a hit"),
        ("split-results-wrong.csv", "blackjack", "fail", 5, "payout at line 3"),
        ("step-rows.csv", "blackjack", "inconclusive", 5, "steps of a round"),
        ("two-deals-six-seats.csv", "blackjack", "consistent", 12, "6 seats"),
        ("unknown-money-header.csv", "blackjack", "fail", 300, "pays 3:2, and here it pays 6:5"),
    ],
)
def test_a_file_in_a_public_layout_and_then_by_its_saved_one(
    command, tmp_path, file, table_flags, verdict, rounds, said
):
    line, layout = f"verify {table_flags} --format json", tmp_path / "layout.toml"
    inferred = command(line, INPUTS / file, "--save-layout", layout)
    document = json.loads(inferred.out)
    assert (document["verdict"], document["rounds"]) == (verdict, rounds)
    assert said in " ".join(command(f"verify {table_flags}", INPUTS / file).out.split())
    assert command(line, INPUTS / file, "--layout", layout) == inferred


def test_prose_is_refused_with_what_to_write(command):
    status, _, error = command("verify blackjack", INPUTS / "prose.txt")
    assert (status, "prose is not read" in error, "player,dealer,actions,stake,net" in error) == (2, True, True)


@pytest.mark.parametrize("seeds", [range(1), thorough(range(1, 60)), thorough(range(60, 120))], ids=str)
def test_rounds_in_any_layout_are_read_alike_or_refused_and_no_planted_fault_passes(seeds):
    refused = 0
    for seed in seeds:
        log = Log(seed)
        try:
            result = verify(log.text, log.game)
        except LogError:
            refused += 1
            continue
        shown = {"card": "cards", "payout": "payouts", "winner": "winners"}
        assert result.verdict == "consistent", (seed, log.drawn, result.reason)
        assert {shown[name] for name in log.has} <= set(result.checked), (seed, log.drawn)
        # With no numbers, two rounds that happen to look like a split cannot be told from one.
        assert abs(result.rounds - len(log.seats)) <= 2 * (log.drawn["row"] == "hand" and not log.drawn["numbered"])
        if log.shows_every_net:
            assert next(iter(result.means.values())) == pytest.approx(log.mean), (seed, log.drawn)
        fault = sorted(log.has)[seed % len(log.has)]
        try:
            assert verify(Log(seed, fault).text, log.game).verdict != "consistent", (seed, fault, log.drawn)
        except LogError:
            continue
    assert refused <= len(seeds) / 10


def filled_in(refusal, path, **values):
    """Do as a refusal says: fill in the keys that it names."""
    text = path.read_text()
    for key, value in values.items():
        assert key in str(refusal.value).splitlines()[-1]
        text = re.sub(rf"(?m)^{key} = .*", f"{key} = {json.dumps(value)}", text)
    path.write_text(text)
    return path


@pytest.mark.thorough
def test_cards_numbered_in_an_order_of_their_own(tmp_path):
    ranks = "KQJT98765432A"
    content = as_csv(table(lambda card: str(ranks.index("A23456789T"[card - 1]) + 13 * (card % 4))))
    with pytest.raises(LogError, match="numbers its cards") as refusal:
        verify(content, save_layout=(path := tmp_path / "layout.toml"))
    result = verify(content, layout=filled_in(refusal, path, order="by suit", first=0, ranks=ranks))
    assert (result.verdict, result.rounds, result.checked) == ("consistent", 400, ("cards", "payouts"))


def test_cards_numbered_from_0_to_51():
    result = verify(as_csv(table(lambda card: str(card - 1 + 13 * (card % 4)))))
    assert (result.verdict, result.layout.card_ids.order) == ("consistent", "by suit")


@pytest.mark.thorough
def test_a_layout_is_followed_with_no_guessing():
    layout = verify(content := as_csv(table())).layout
    assert verify(content, layout=layout.but(first_bet=2)).verdict == "fail"
    assert verify(content, layout=layout, columns={"net": ""}).checked == ("cards",)


@pytest.fixture(scope="module")
def layout_of_one_round():
    return str(verify(ONE_ROUND).layout)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('row = "round"', 'row = "hands"', "Choose from"),
        ('net = "net"', 'net = "nett"', "no one column 'nett'"),
        ('net = "net"', 'net = "?"', "still open"),
        ('net = "net"', 'nets = "net"', "'nets' is not a key"),
        ("up_card = 1", 'up_card = "first"', "a whole number"),
        ("up_card = 1", "up_card = ", "not TOML"),
        ("format_version = 1", "format_version = 2", "later analyzer"),
        ('layout_of = "log"', 'layout_of = "chart"', "layout_of"),
        ("[actions]", '[actions]\nx = "hop"\n#', "cannot be 'hop'"),
    ],
)
def test_a_mistake_in_a_layout_is_named(tmp_path, layout_of_one_round, old, new, said):
    (path := tmp_path / "layout.toml").write_text(layout_of_one_round.replace(old, new))
    with pytest.raises(LogError, match=said):
        verify(ONE_ROUND, layout=path)


def test_the_hole_card_listed_first_shows_in_the_play():
    def choose(total, up):
        return "hit" if total < (13 if 2 <= up <= 6 else 17) else "stand"

    shoe, rows = simulator.Shoe(6, 1), [["player", "dealer"]]
    for _ in range(400):
        shoe.shuffle()
        player, dealer = [shoe(0), shoe(0)], [shoe(0), shoe(0)]
        while choose(simulator.count(player)[0], dealer[1]) == "hit":
            player.append(shoe(0))
        simulator.dealer_plays(dealer, shoe, None)
        rows.append([str(player), str(dealer)])
    assert verify(as_csv(rows), "plain-21").layout.up_card == 2


def test_money_that_is_not_understood_keeps_a_log_from_passing():
    rows = [[*row[:2], 10, f"{float(row[2]) * 10:+} and a smile"] for row in table()[1:]]
    result = verify(as_csv([["player", "dealer", "stake", "zorp"], *rows]))
    assert (result.verdict, result.checked, "'zorp'" in result.reason) == ("inconclusive", ("cards",), True)


def test_a_side_bet_in_the_money_is_no_fault():
    rows = [[*row[:2], 5 * (at % 7 == 0), float(row[2]) - 5 * (at % 7 == 0)] for at, row in enumerate(table()[1:])]
    result = verify(as_csv([["player", "dealer", "zorp", "net"], *rows]))
    assert (result.verdict, "'zorp'" in result.reason) == ("inconclusive", True)


def test_a_flag_on_the_faulty_rows_does_not_excuse_them():
    rounds = simulator.log("blackjack", 400, 6, fault="blackjack pays 6:5")
    log = [{**row, "natural": int(row["net"] == 1.2)} for row in rounds]
    assert analyzer.verify(game("blackjack"), log, diagnose=False).verdict == "fail"


def test_a_double_that_is_paid_as_a_single_is_no_convention():
    rows = ["T 9,T 8,S,10,10", "5 6 T,T 8,D,10,10", "T 7,T 8,S,10,-10", "5 6 2,T 8,D,10,-10"]
    assert verify("\n".join(["player,dealer,actions,stake,net", *rows])).verdict == "fail"


def test_a_column_of_true_and_false_for_each_result():
    rows = [[row["net"] < 0, row["net"] > 0, row["net"] == 0] for row in played("baccarat")]
    result = verify(as_csv([["Player Win", "Banker Win", "Ties"], *rows]), "baccarat")
    ties = next(check for check in result.checks if check.name == "the share of tie")
    assert (result.rounds, ties.observed) == (400, pytest.approx(sum(row[2] for row in rows) / 400))


@pytest.mark.parametrize(
    ("header", "money"),
    [(["won", "lost"], lambda net: [max(net, 0), max(-net, 0)]), (["house_profit"], lambda net: [-net])],
)
def test_losses_in_a_column_of_their_own(header, money):
    rows = [[*row[:2], 10, *money(10 * float(row[2]))] for row in table()[1:]]
    result = verify(as_csv([["player", "dealer", "bet", *header], *rows]))
    assert (result.verdict, result.checked) == ("consistent", ("cards", "payouts"))
    assert next(iter(result.means.values())) == pytest.approx(sum(row["net"] for row in played()) / 400)


def test_money_in_cents_beside_stakes_in_dollars_is_asked_about(tmp_path):
    rows = [[*row[:2], 5 + at % 2, 100 * (5 + at % 2) * float(row[2])] for at, row in enumerate(table()[1:])]
    content = as_csv([["player", "dealer", "bet", "net"], *rows])
    with pytest.raises(LogError, match="100 times") as refusal:
        verify(content, save_layout=(path := tmp_path / "layout.toml"))
    assert verify(content, layout=filled_in(refusal, path, first_bet=100)).verdict == "consistent"


def on_either_side():
    for at, row in enumerate(played("baccarat")):
        on_player = at % 3 == 0
        net = -round(row["net"]) if on_player else row["net"]
        stake = 10 + 10 * (at % 2)
        yield [row["player"], row["banker"], stake * net, stake * on_player, stake * (not on_player)]


def test_bets_on_either_side_are_not_failed_for_the_lack_of_a_column_that_names_them():
    header = ["player", "banker", "net", "player_bet", "banker_bet"]
    assert verify(as_csv([header, *on_either_side()]), "baccarat").verdict == "inconclusive"
    with pytest.raises(LogError, match="several bets"):
        verify(as_csv([[*header[:3], "stake"], *([*row[:3], sum(row[3:])] for row in on_either_side())]), "baccarat")


@pytest.mark.parametrize("header", ["net", "zorp"])
def test_a_number_beside_a_hand_is_not_taken_for_its_missing_card(header):
    assert verify(f"player,dealer,{header}\nT 9,T 6,1\n").verdict == "fail"


@pytest.mark.thorough
def test_unreadable_rows_do_not_hide_which_card_showed():
    """Only an ace that shows can be insured."""
    rows = [["player", "dealer", "net"], *[["T 9", "9 9", 1], ["T 7", "T T", -1]] * 10, *[["T 9", "T A", 0]] * 3]
    assert verify(as_csv(rows)).layout.up_card == verify(as_csv([*rows, ["T Z", "T 8", 1]])).layout.up_card == 2


def test_a_round_that_is_cut_short_in_its_cards_is_no_title():
    row = "['King of Hearts' 'Nine of Clubs'];['Ten of Clubs' 'Eight of Spades'];1"
    result = verify("\n".join(["player;dealer;net", row, row, row[:20]]))
    assert (result.verdict, result.rounds, result.unreadable) == ("inconclusive", 2, 1)


@pytest.mark.thorough
@pytest.mark.parametrize("up_card", [1, 2])
def test_insurance_is_not_taken_for_stakes_that_vary(up_card):
    """Every other ace is insured, and one win is paid short."""
    rounds = [("T 9", "A 7", 1), ("T 9", "A 7", 0.5), ("T 7", "A 8", -1), ("T 7", "A 8", -1.5)] * 6
    rows = [[player, dealer if up_card == 1 else dealer[::-1], net] for player, dealer, net in rounds]
    result = verify(as_csv([["player", "dealer", "net"], *rows, ["T 9", "9 9", 0.9]]))
    assert (result.layout.up_card, [fault[:3] for fault in result.faults]) == (up_card, [("payout", 1, 26)])


@pytest.mark.thorough
def test_one_bad_row_does_not_part_the_hands_of_a_split():
    """The cards alone replay either way, so the bad row must not be what chooses."""
    split = ["8 T,T 9,split stand,-1", "8 3 T,T 9,hit stand,1"]
    others = [f"T {card},{up} T,stand,{(card > up) - (card < up)}" for card in (7, 8, 9) for up in (7, 8, 9)]
    content = "\n".join(["player,dealer,actions,net", *split, *others, ""])
    assert (verify(content).verdict, verify(content).layout.row) == ("consistent", "hand")
    assert verify(content + "T Z,T 8,stand,1").verdict == "inconclusive"
    assert [fault[:3] for fault in verify(content + "T 9,T 6,stand,1").faults] == [("dealing", 1, 13)]


@pytest.mark.thorough
def test_a_fault_in_the_last_deal_alone_may_be_a_log_that_was_cut_off():
    content, cut_off = as_csv(table()), "T 9,T 6,1\n"
    header, rows = content.split("\n", 1)
    assert "cut off" in verify(content + cut_off).faults[0].message
    assert "cut off" not in verify(f"{header}\n{cut_off}{rows}{cut_off}").faults[0].message
    assert "cut off" not in verify(f"{header}\n{cut_off}").faults[0].message
