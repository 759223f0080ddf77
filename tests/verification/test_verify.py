import io
import json

import gymnasium
import pytest

import analyzer
from analyzer import Shoe
from scripts.false_alarms import count_alarms
from tests.conftest import example, thorough
from tests.oracles import simulator

QUICK_FAULTS = ("qualifies at 12", "trick pays 2:1", "banker 3 draws against an 8", "split 21 is a blackjack")
PLANTED = [
    (game, fault) if fault in QUICK_FAULTS else thorough(game, fault)
    for game, faults in simulator.FAULTS.items()
    for fault in faults
]
BAD_SHOES = [
    (game, fault) if game == "baccarat" else thorough(game, fault)
    for game, fault in zip(simulator.GAMES, simulator.SHOE_FAULTS, strict=True)
]


def verify(name, decks=6, diagnose=False, **flaws):
    log = simulator.log(name, 6000, decks, **flaws)
    return analyzer.verify(analyzer.game(name), log, Shoe.decks(decks), diagnose=diagnose)


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    "name", [name if name in ("baccarat", "pontoon") else thorough(name) for name in simulator.GAMES]
)
def test_a_correct_simulator_passes(name):
    for flaws in ({}, {"cut": 80, "seed": 1}):
        result = verify(name, **flaws)
        assert (result.verdict, result.faults, result.rounds) == ("consistent", (), 6000)
        assert bool(result.mistakes) == (name != "baccarat")


@pytest.mark.one_quick_case
@pytest.mark.parametrize(("name", "fault"), PLANTED)
def test_a_planted_fault_is_caught(name, fault):
    result = verify(name, fault=fault)
    assert result.verdict == "fail"
    assert {found.kind for found in result.faults} <= {"dealing", "payout"}


@pytest.mark.parametrize(("name", "fault"), BAD_SHOES)
def test_a_bad_shoe_is_caught(name, fault):
    result = verify(name, decks=1, fault=fault)
    assert result.verdict == "fail"
    assert "payout" not in {found.kind for found in result.faults}


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "fault", "fit"),
    [
        ("pontoon", "dealer hits soft 17", "dealer_hits_soft_17=true"),
        ("pontoon", "trick pays 2:1", "trick_pays=2"),
        ("blackjack", "blackjack pays 6:5", "blackjack_pays=6/5"),
        ("baccarat", "no commission", "commission=0"),
        ("pontoon", "ties push", None),
    ],
)
def test_diagnosis(name, fault, fit):
    assert verify(name, diagnose=True, fault=fault).fits == ((fit,) if fit else ())


@pytest.mark.thorough
def test_diagnosis_of_rounds_that_span_rows():
    """The rows that the layout is found from end between a player and his dealer."""
    lines = ["round,who,cards,net"]
    for number, row in enumerate(simulator.log("blackjack", 1200, 6, fault="blackjack pays 6:5")):
        player, dealer = (
            " | ".join(" ".join(map(str, hand)) for hand in seat) for seat in (row["player"], [row["dealer"]])
        )
        lines += [f"{number},player,{player},{row['net']}", f"{number},dealer,{dealer},"]
    assert analyzer.verify(analyzer.game("blackjack"), io.StringIO("\n".join(lines))).fits == ("blackjack_pays=6/5",)


@pytest.mark.thorough
def test_the_real_gymnasium_environment(document, tmp_path):
    example("gymnasium_log").write_log(path := tmp_path / "rounds.jsonl", 20_000)
    data = document("verify gymnasium", path)
    assert (data["verdict"], data["rounds"], round(data["strategy_ev"]["value"], 7)) == (
        "consistent",
        20_000,
        -0.0758517,
    )
    assert {(each["played"], each["best"]) for each in data["mistakes"]} == {("H", "S"), ("S", "H")}
    example("gymnasium_log").write_log(path, 3000, gymnasium.make("Blackjack-v1", sab=False, natural=False))
    with pytest.raises(AssertionError, match="fits with naturals=none"):
        analyzer.assert_consistent(analyzer.game("gymnasium"), path)


@pytest.mark.thorough
def test_the_real_environment_that_pays_for_a_natural(tmp_path):
    environment = gymnasium.make("Blackjack-v1", sab=False, natural=True)
    example("gymnasium_log").write_log(path := tmp_path / "rounds.jsonl", 20_000, environment)
    assert analyzer.verify(analyzer.game("gymnasium-natural"), path).verdict == "consistent"
    assert analyzer.verify(analyzer.game("gymnasium", blackjack_pays="3:2"), path).fits == ("naturals=pay-only",)


def test_a_mistake_costs_what_hand_says():
    game = analyzer.game("blackjack")
    rounds = [{"player": "T 9", "dealer": "T 8", "actions": "S", "net": 1}] * 3 + [
        {"player": "T 9 5", "dealer": "T 8", "actions": "H", "net": -1}
    ]
    (mistake,), values = analyzer.verify(game, rounds).mistakes, analyzer.hand(game, player="T 9", dealer="T").actions
    cost = (values["stand"] - values["hit"]) / 4
    assert mistake == (analyzer.Situation("Hard", "19", "10"), "H", "S", 1, cost, 4, "")


@pytest.mark.thorough
@pytest.mark.parametrize(
    "table",
    [
        "duel --stakes 1,2,5",
        "pontoon-prague --seats 3 --penetration 3/4 --rule original_bet_only=true",
        "pontoon --rule stand_after_double=true --shoe 8,8,8,8,8,8,8,8,8,60",
        "blackjack --decks 1 --penetration 100% --stakes 25",
        "blackjack --rule surrender=early --shoe 8,8,8,8,8,8,8,8,8,60 --seats 7",
        "baccarat-ez --penetration 0.9",
    ],
)
def test_our_own_logs_are_consistent(command, document, tmp_path, table):
    command(f"simulate {table} --rounds 8000 --seed 5 -o", path := tmp_path / "log.csv.gz")
    rules = " ".join(f"--{flag}" for flag in table.split(" --")[1:] if flag.startswith(("rule", "shoe", "decks")))
    data = document(f"verify {table.split()[0]} {rules}", path)
    assert (data["verdict"], data["mistakes"], data["unreadable"]["count"]) == ("consistent", [], 0)


@pytest.mark.thorough
def test_a_game_from_outside_is_simulated_and_verified():
    war = example("war").CasinoWar()
    simulation = analyzer.simulate(war, 5000)
    rows = [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]
    assert analyzer.assert_consistent(war, rows).rounds == 5000
    rows[7]["net"] = "2"
    assert analyzer.verify(war, rows).faults[0][:3] == ("payout", 1, 8)


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("baccarat --counts banker=458600,player=446250,tie=95150", 0),
        ("baccarat --counts banker=45860,player=44625,tie=9515", 3),
        ("baccarat --counts banker=45860,player=44625,tie=9515 --tolerance 2%", 0),
        ("baccarat --counts Banco=44954,Punto=43705,tie=11341", 1),
        ("duel --rounds 1e6 --mean -3.2%", 0),
        ("duel --rounds 1,000 --mean 0.05", 3),
        ("baccarat --rounds 100000000 --mean -0.01235", 1),
        ("baccarat --counts banker=5,nobody=3", 2),
        ("duel --rounds 1000 --mean -65", 2),
        ("duel --rounds 1000", 2),
    ],
)
def test_totals_alone(command, line, status):
    assert command(f"verify {line}").status == status


def test_counts_of_a_net_that_no_round_can_pay():
    """Banker pays 0.95, so five rounds paid in full are wrong, though too few to move any figure."""
    game, counts = analyzer.game("baccarat"), {0.95: 458_597, -1: 446_247, 0: 95_156}
    assert analyzer.verify_totals(game, counts=counts | {1: 0}).verdict == "consistent"
    assert [fault[:2] for fault in analyzer.verify_totals(game, counts=counts | {1: 5}).faults] == [("payout", 5)]


def test_the_rounds_needed_by_the_textbook_formula(document, command):
    data = json.loads(command("verify duel --rounds 1000 --mean 0 --format json").out)
    assert data["rounds_needed"] == pytest.approx((3.290527 + 0.841621) ** 2 * 2.959246741 / 0.01**2, abs=1)
    assert data["smallest_error"] == pytest.approx((3.290527 + 0.841621) * (2.959246741 / 1000) ** 0.5, rel=1e-6)


@pytest.mark.thorough
def test_false_alarms_stay_below_the_rate():
    # At a true rate of 0.05, more than 7 in 48 has a chance below 0.003.
    assert sum(count_alarms(48, rounds=1500).values()) <= 7


@pytest.mark.thorough
def test_a_hole_card_that_is_logged_only_when_turned_is_no_fault():
    game, shoe = analyzer.game("blackjack"), Shoe.from_counts([60, *[24] * 8, 150])
    simulation = analyzer.simulate(game, 60_000, shoe)
    log = [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]
    for row in log:
        if row["actions"].endswith("hit") and "|" not in row["player"] and row["net"] == "-1":
            points = sum(10 if card == "T" else 1 if card == "A" else int(card) for card in row["player"].split())
            row["dealer"] = row["dealer"][:1] if points > 21 else row["dealer"]
    assert analyzer.verify(game, log, shoe).verdict == "consistent"


def test_a_message_names_arguments_as_its_caller_knows_them(command, tmp_path):
    (log := tmp_path / "log.csv").write_text("a,b\nx,y\nz,w\n")
    assert "like --column net=NAME." in " ".join(command("verify blackjack", log).err.split())
    with pytest.raises(analyzer.AnalyzerError, match=r"like columns=\{'net': 'NAME'\}"):
        analyzer.verify(analyzer.game("blackjack"), log)


@pytest.mark.thorough
def test_a_fault_in_a_late_batch_names_flags_too(command, tmp_path):
    """Batches after the first are checked in another thread."""
    rows = ["T 9,T 8,stand,1"] * 200_000 + ["A A A A A 5,T 8,hit hit hit hit stand,1"]
    (log := tmp_path / "log.csv").write_text("\n".join(["player,dealer,actions,net", *rows]))
    assert "Check --decks and --shuffle." in " ".join(command("verify blackjack --decks 1", log).out.split())
