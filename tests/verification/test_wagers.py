"""Verifying logs and totals of rounds with several bets."""

import io

import pytest

import analyzer
from analyzer import LogError
from analyzer.verification.audit import Audit
from tests.conftest import thorough
from tests.strategies.test_reading_charts import as_csv

WAGER = {"main": 5, "2up": 1}
#: 21 Duel, written out by its rules.
ROUNDS = [
    dict(zip(["player", "community", "dealer", "actions", "main_net", "2up_net", "net"], row, strict=True))
    for row in [
        ("K", "K 5", "9", "left stand", 10, 3, 13),
        ("Q", "K 5", "A", "left stand", -10, -1, -11),
        ("5", "T J", "", "fold", -5, -1, -6),
    ]
]


def verify(rows, **settings):
    return analyzer.verify(analyzer.game("duel"), rows, **{"wager": WAGER, "diagnose": False, **settings})


def with_second(**changes):
    return [ROUNDS[0], ROUNDS[1] | changes, ROUNDS[2]]


def test_a_sound_log_passes_under_its_own_names():
    renamed = [{"side" if name == "2up_net" else name: cell for name, cell in row.items()} for row in ROUNDS]
    result = verify(renamed, columns={"2up_net": "side"})
    assert (result.verdict, result.checked, result.unchecked) == ("consistent", ("cards", "actions", "payouts"), ())
    with pytest.raises(LogError, match="no column '2up_net'"):
        verify(renamed)


def test_a_header_alone_is_said_to_be_empty():
    with pytest.raises(LogError, match="empty of rounds"):
        verify(io.StringIO(",".join(ROUNDS[0])))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"2up_net": 3, "net": -7}, "The bet 2up: "),
        ({"main_net": 0, "net": -1}, "The bet main: "),
        ({"net": -10}, "It should be -11"),
    ],
)
def test_a_wrong_net_is_found_and_its_bet_is_named(changes, message):
    (fault,) = verify(with_second(**changes)).faults
    assert (fault.kind, fault.count, fault.first_line, message in fault.message) == ("payout", 1, 2, True)


def test_the_total_is_checked_whatever_its_unit_and_where_a_bet_was_not_made():
    in_chips = [row | {name: f"{row[name]} chips" for name in row if "net" in name} for row in with_second(net=-10)]
    unplaced = [row | {"2up_stake": 1} for row in ROUNDS]
    unplaced[1] |= {"2up_stake": "", "2up_net": ""}
    for rows, total in ((in_chips, "-11"), (unplaced, "-10")):
        (fault,) = verify(rows).faults
        assert (fault.first_line, f"It should be {total}" in fault.message) == (2, True)


def test_a_total_that_holds_other_bets_can_be_left_out():
    assert verify(with_second(net=-16), columns={"net": ""}).verdict == "consistent"


def test_a_balance_is_not_held_against_one_bet():
    rows, balance, log = [], 100, analyzer.simulate(analyzer.game("duel"), 60, wager=WAGER)
    for at, cells in enumerate(log.rows()):
        row = dict(zip(log.fields, cells, strict=True))
        if at != 10:
            row |= {"2up_stake": 0, "2up_net": 0, "net": row["main_net"]}
        rows.append(row | {"balance": (balance := balance + int(row["net"]))})
    assert verify(rows).verdict == "consistent"


def test_lines_that_are_no_rounds():
    header, *rows = [list(ROUNDS[0]), *(list(row.values()) for row in ROUNDS)]
    means = ["Average", "", "", "", "-2", "0.3", "-1.3"]
    assert verify(io.StringIO(as_csv([header, *rows, header, *rows, means]))).verdict == "consistent"
    result = verify(io.StringIO(as_csv([header, *rows, rows[0] + rows[1], *rows])))
    assert (result.verdict, [line for line, _ in result.unreadable_lines]) == ("inconclusive", [5])


def test_a_failing_bet_is_read_once_where_no_column_could_be_its_stake(monkeypatch):
    bets, conclude = [], Audit.conclude
    monkeypatch.setattr(
        Audit, "conclude", lambda self, *rest: bets.append(self.rules.bet.name) or conclude(self, *rest)
    )
    assert verify(with_second(main_net=0, net=-1)).verdict == "fail"
    assert bets == ["main", "2up"]


def test_stakes_go_by_a_rows_place_in_its_round():
    first = ROUNDS[0] | {"round": 1}
    second = first | {"player": "Q", "main_net": 20, "2up_net": -2, "net": 18}
    assert verify([first, second], stakes=[1, 2]).verdict == "consistent"
    assert verify([first, second], stakes=[2, 1]).verdict == "fail"
    assert verify([first | {"main_stake": 7}]).verdict == "fail"


@pytest.mark.one_quick_case
@pytest.mark.parametrize("column", ["main_stake", "bet"])
def test_a_stake_may_vary(column):
    def staked(row, times):
        return row | {
            column: 5 * times,
            "main_net": times * row["main_net"],
            "net": times * row["main_net"] + row["2up_net"],
        }

    rows = [staked(row, times) for times in (1, 2, 4, 8) for row in ROUNDS]
    assert verify(rows).verdict == "consistent"
    (fault,) = verify([*rows, staked(ROUNDS[0], 2) | {column: 20}]).faults
    assert (fault.count, fault.first_line) == (1, 13)


@pytest.mark.parametrize(
    ("line", "wrong_rule"),
    [
        ("baccarat --wager banker=5 --wager player-pair=1", "commission=0"),
        thorough("blackjack --wager perfect-pairs=1 --stakes 5,10", "perfect-pairs.mixed=5"),
    ],
)
def test_a_log_from_simulate(command, tmp_path, line, wrong_rule):
    command(f"simulate {line} --rounds 2000 --penetration 0.7 -o", log := tmp_path / "log.csv")
    assert "blackjack" not in line or "split split" in log.read_text()
    assert command(f"verify {line}", log).status == 0
    command(f"simulate {line} --rounds 2000 --rule {wrong_rule} -o", log)
    assert command(f"verify {line}", log).status == 1


@pytest.mark.thorough
def test_a_log_whose_stakes_follow_a_count():
    """The ramp multiplies both stakes, and sits out the low counts."""
    game, wager = analyzer.game("baccarat"), {"banker": 5, "tie": 1}
    log = analyzer.simulate(game, 600, wager=wager, tags="hi-lo", ramp="0:1,1:4", flat=0, penetration=0.8)
    rows = [dict(zip(log.fields, cells, strict=True)) for cells in log.rows()]
    assert {row["tie_stake"] for row in rows} == {"0", "1", "4"}
    assert analyzer.verify(game, rows, wager=wager).verdict == "consistent"
    at = next(at for at, row in enumerate(rows) if row["tie_stake"] == "4")
    rows[at]["tie_stake"] = "1"
    assert [fault[:3] for fault in analyzer.verify(game, rows, wager=wager, diagnose=False).faults] == [
        ("payout", 1, at + 1)
    ]


def test_a_resplit_in_another_order_is_no_fault():
    """The 8s and the 8h came first, and the 8c was split off between them."""
    hands = {"player": "8s Ts | 8c Ts | 8h Ts", "dealer": "7c Td", "main_net": 3, "perfect-pairs_net": 6}
    plain = {"player": "9s Ts", "dealer": "7c Td", "main_net": 1, "perfect-pairs_net": -1}
    wager = {"main": 1, "perfect-pairs": 1}
    result = analyzer.verify(analyzer.game("blackjack"), [plain, hands], wager=wager, diagnose=False)
    assert (result.verdict, result.unreadable) == ("inconclusive", 1)


@pytest.mark.parametrize(("mean", "status"), [(-0.22, 0), (-0.18, 1)])
def test_totals_are_in_money(command, mean, status):
    """The mean is -0.219076, and over four million rounds its standard error is 0.0044."""
    assert command(f"verify duel --wager main=5 --wager 2up=1 --rounds 4000000 --mean {mean}").status == status


def test_counts_by_net():
    """Of 8 decks' coups Banker wins 45.8597%, Player 44.6247%, and 9.5156% tie."""
    game, wager = analyzer.game("baccarat"), {"banker": 20, "tie": 1}
    right, wrong = {18: 458_597, -21: 446_247, 8: 95_156}, {18: 461_597, -21: 448_747, 8: 89_656}
    assert analyzer.verify_totals(game, counts=right, wager=wager).verdict == "consistent"
    assert analyzer.verify_totals(game, counts=wrong, wager=wager).verdict == "fail"
    with pytest.raises(LogError, match="by net"):
        analyzer.verify_totals(game, counts="banker=5,player=4", wager=wager)
