"""`verify` on poker logs that an independent simulator wrote."""

import json
from fractions import Fraction
from functools import cache

import pytest

import analyzer
from tests.oracles import poker_logs
from tests.poker.sheets import SHEETS, game_of, short_deck

JACKS, ULTIMATE, CARIBBEAN = map(analyzer.game, ("jacks-or-better", "ultimate-holdem", "caribbean-stud"))
cards = " ".join
SPELLINGS = {
    "pair": "Jacks or Better",
    "three of a kind": "3 of a kind",
    "full house": "FULL_HOUSE",
    "nothing": "High Card",
}


@cache
def draws(rounds=400, **options):
    return list(poker_logs.jacks_or_better(rounds, **options))


def ours(row):
    final, hand = cards(row["held"] + row["drawn"]), row["line"]
    return {
        "player": cards(row["dealt"]),
        "held": cards(row["held"]),
        "final": final,
        "hand": hand,
        "net": row["pay"] - 1,
    }


def marks(row, held, discarded):
    return [held if card in row["held"] else discarded for card in row["dealt"]]


def places(row, first):
    return [place for place, card in enumerate(row["dealt"], first) if card in row["held"]]


def whole(row):
    return cards(sorted(row["held"] + row["drawn"]))


DRAW_FORMS = {
    "ours": ours,
    "a mask, and coins": lambda row: {
        "initial": cards(row["dealt"]), "hold": "".join(marks(row, "1", "0")), "final_hand": whole(row),
        "result": SPELLINGS.get(row["line"], row["line"].title()), "bet": 5, "payout": 5 * row["pay"],
    },
    "letters": lambda row: {
        "hand": cards(row["dealt"]), "kept": "".join(marks(row, "H", "-")), "result": whole(row), "win": row["pay"],
    },
    "lists": lambda row: {
        "dealt": row["dealt"], "holds": marks(row, True, False), "drawn": row["drawn"], "payout": row["pay"],
    },
    "places from 0": lambda row: {
        "deal": row["dealt"], "held": places(row, 0), "final": whole(row), "net": row["pay"] - 1,
    },
    "places from 1": lambda row: {
        "deal": row["dealt"], "keep": places(row, 1), "draw": row["drawn"], "won": 5 * row["pay"],
    },
    "discards": lambda row: {
        "dealt": cards(row["dealt"]), "discards": cards(card for card in row["dealt"] if card not in row["held"]),
        "new_cards": cards(row["drawn"]), "profit": row["pay"] - 1,
    },
    "bits": lambda row: {
        "dealt": row["dealt"], "hold": sum(2**place for place in places(row, 0)), "final": whole(row),
        "result": "win" if row["pay"] else "lose", "payout": row["pay"],
    },
    "no hold": lambda row: {"dealt": "".join(row["dealt"]), "final": whole(row), "payout": row["pay"]},
    "actions": lambda row: {
        "player": cards(row["dealt"]), "actions": f"hold {cards(row['held'])}" if row["held"] else "discard all",
        "final": whole(row), "net": row["pay"] - 1,
    },
    "a column a card": lambda row: {
        **{f"card{at}": card for at, card in enumerate(row["dealt"], 1)},
        **{f"hold{at}": mark for at, mark in enumerate(marks(row, 1, 0), 1)},
        **{f"final{at}": card for at, card in enumerate(row["held"] + row["drawn"], 1)}, "payout": row["pay"],
    },
    "no names": lambda row: dict(zip("vwxyz", ours(row).values(), strict=True)),
}  # fmt: skip


@cache
def usual_mistakes():
    return [
        (each.first_line, each.count, each.cost) for each in analyzer.verify(JACKS, list(map(ours, draws()))).mistakes
    ]


@pytest.mark.one_quick_case
@pytest.mark.parametrize("form", DRAW_FORMS)
def test_a_draw_is_read_however_it_is_written(form, tmp_path):
    log, layout = tmp_path / "log.jsonl", tmp_path / "layout.toml"
    log.write_text("\n".join(json.dumps(DRAW_FORMS[form](row)) for row in draws()))
    result = analyzer.verify(JACKS, log, save_layout=layout)
    assert (result.verdict, result.unchecked, "payouts" in result.checked) == ("consistent", (), True)
    assert [(each.first_line, each.count, each.cost) for each in result.mistakes] == usual_mistakes() != []
    assert analyzer.verify(JACKS, log, layout=layout).layout == result.layout


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (("Kc Kc 9d 6c 3h", "Kc", "Kc 2d 4s 7h 8h", "nothing", -1), "Kc is there twice"),
        (("Kc Td 9d 6c 3h", "Kc", "Kc 2d 2d 7h 8h", "nothing", -1), "2d is there twice"),
        (("Kc Td 9d 6c joker", "Kc", "Kc 2d 4s 7h 8h", "nothing", -1), "has no Joker"),
        (("Kc Td 9d 6c", "Kc", "Kc 2d 4s 7h 8h", "nothing", -1), "player should have had another card"),
        (("Kc Td 9d 6c 3h", "Kc", "Kc 2d 4s 7h 8h 9h", "nothing", -1), "final hand should have had no more"),
        (("Kc Td 9d 6c 3h", "Ks", "Ks 2d 4s 7h 8h", "nothing", -1), "Ks was not dealt"),
        (("Kc Td 9d 6c 3h", "Kc", "Kc 9d 4s 7h 8h", "nothing", -1), "9d was discarded"),
        (("Kc Td 9d 6c 3h", "Kc", "Qc 2d 4s 7h 8h", "nothing", -1), "Kc was held, and is not"),
        (("Ac 2d 3d 4c 9h", "Ac 2d 3d 4c", "Ac 2d 3d 4c 5h", "nothing", -1), "should be called: straight"),
        (("Tc Td 3d 4c 9h", "Tc Td", "Tc Td 2d 5c 7h", "jacks or better", 0), "should be called: nothing"),
        (("Tc Td 3d 3c Th", "Tc Td 3d 3c Th", "Tc Td 3d 3c Th", "boat", 9), "pays 9 for 1, and here it pays 10 for 1"),
    ],
)
def test_a_fault_is_named_by_its_line(cells, words):
    log = list(map(ours, draws()))
    log[76] = dict(zip(log[0], cells, strict=True))
    (fault,) = analyzer.verify(JACKS, log, diagnose=False).faults
    assert (fault.first_line, fault.count) == (77, 1)
    assert words in fault.message


def test_one_bad_hold_fails_best_play_and_an_equal_hold_does_not():
    quads = {"player": "9c 9d 9h 9s 3h", "held": "9c 9d 9h 9s", "final": "9c 9d 9h 9s 4d", "net": 24}
    royal = {"player": "Ac Kc Qc Jc 9c", "held": "Ac Kc Qc Jc 9c", "final": "Ac Kc Qc Jc 9c", "net": 5}
    assert analyzer.assert_consistent(JACKS, [quads], strategy="best").mistakes == ()
    assert analyzer.verify(JACKS, [quads, royal]).verdict == "consistent"
    result = analyzer.verify(JACKS, [quads, royal], strategy="best")
    (fault,), (mistake,) = result.faults, result.mistakes
    assert (fault.kind, fault.first_line, mistake.first_line, mistake.best) == ("play", 2, 2, "hold Ac Kc Qc Jc")
    # Of 47 cards, one makes the royal, 7 a flush, 3 a straight and 12 a high pair.
    assert 2 * mistake.cost == Fraction(800 + 7 * 6 + 3 * 4 + 12, 47) - 6


@pytest.mark.thorough
def test_another_paytable_is_found():
    rows = poker_logs.jacks_or_better(2000, pays=poker_logs.JACKS | {"full house": 8, "flush": 5})
    result = analyzer.verify(JACKS, list(map(ours, rows)))
    assert result.fits == ("main.full house=8 and main.flush=5",)


@pytest.mark.thorough
def test_a_card_that_was_taken_out_is_a_fault():
    log = list(map(ours, draws()))
    (fault,) = analyzer.verify(JACKS, log, JACKS.shoe.without("As"), diagnose=False).faults
    assert fault.first_line == next(at for at, row in enumerate(log, 1) if "As" in row["player"] + row["final"])


@pytest.mark.thorough
@pytest.mark.parametrize("lines", [1, 10])
def test_sorted_hands_and_multi_play_raise_no_alarm(lines):
    log = [
        ours(row) | {"round": row["round"], "player": cards(sorted(row["dealt"])), "final": whole(row)}
        for row in poker_logs.jacks_or_better(60_000 // lines, lines=lines)
    ]
    assert analyzer.verify(JACKS, log).verdict == "consistent"


@pytest.mark.thorough
def test_lines_share_their_hold():
    log = [ours(row) | {"round": row["round"]} for row in draws(100, lines=3)]
    log[4] |= {
        "held": "",
        "final": cards([card for card in poker_logs.DECK[::5] if card not in log[4]["player"]][:5]),
    }
    log[4] |= {"hand": "", "net": poker_logs.JACKS.get(poker_logs.machine_line(log[4]["final"].split()), 0) - 1}
    (fault,) = analyzer.verify(JACKS, log, diagnose=False).faults
    assert (fault.first_line, "same hold" in fault.message) == (5, True)


@pytest.mark.thorough
def test_a_shared_seed_and_a_short_deck_are_found():
    log = list(map(ours, draws(3000)))
    assert "repeated" in analyzer.verify(JACKS, log + log).faults[0].message
    lacking = [row for row in log if "7d" not in row["player"] + row["final"]]
    assert "7d" in analyzer.verify(JACKS, lacking).faults[0].message


@pytest.mark.thorough
def test_a_few_royals_are_no_alarm_and_many_are():
    # Three royals in 6,000 hands come once in 2,000 logs, which a test at 1 in 100,000 must let by.
    def verdict(royals):
        mean = -0.0046 + (800 * royals - 119) / 6000
        return analyzer.verify_totals(JACKS, rounds=6000, mean=mean, strategy="best", false_alarm_rate=1e-5).verdict

    assert (verdict(3), verdict(9)) == ("inconclusive", "fail")


@pytest.mark.thorough
def test_nets_alone_are_held_to_what_a_round_can_pay():
    nets = [row["pay"] - 1 for row in draws(30_000)]
    assert analyzer.verify(JACKS, nets).verdict == "inconclusive"
    assert analyzer.verify(JACKS, nets, strategy="best").verdict == "fail"
    assert analyzer.verify(JACKS, [*nets[:99], 7, *nets[99:]]).faults[0].first_line == 100


def table(row):
    return {"player": cards(row["own"]), "community": cards(row["board"]), "dealer": cards(row["dealer"])}


ACTIONS = {4: "bet 4", 2: "check, bet 2", 1: "check, check, bet 1", 0: "check, check, fold"}
TABLE_FORMS = {
    "ours": lambda row: table(row) | {"actions": ACTIONS[row["bet"]], "hand": row["name"], "net": row["net"]},
    "streets": lambda row: {
        "hole": cards(row["own"]), "flop": cards(row["board"][:3]), "turn": row["board"][3], "river": row["board"][4],
        "dealer_hole": cards(row["dealer"]) if row["bet"] else "",
        "decision": f"{row['bet']}x" if row["bet"] else "fold", "net": row["net"],
    },
    "a column a decision": lambda row: table(row) | {"net": row["net"]} | dict(
        zip(("preflop", "flop_action", "river_action"), [*ACTIONS[row["bet"]].split(", "), "", ""], strict=False)
    ),
    "amounts": lambda row: table(row) | {"ante": 10, "play": 10 * row["bet"], "net": 10 * row["net"]},
    "sizes": lambda row: table(row) | {"ante": 10, "raise": row["bet"], "net": 10 * row["net"]},
}  # fmt: skip


@pytest.mark.thorough
def test_a_table_game_is_read_however_it_is_written():
    rows = list(poker_logs.ultimate(500))
    rows[200]["net"] += 1
    results = [analyzer.verify(ULTIMATE, list(map(form, rows))) for form in TABLE_FORMS.values()]
    for result in results:
        assert [(fault.kind, fault.first_line, fault.count) for fault in result.faults] == [("payout", 201, 1)]
        assert (result.unchecked, result.mistakes) == ((), results[0].mistakes)


@pytest.mark.thorough
def test_faults_at_the_table_are_named():
    changes = {
        "do not allow bet 4": {"actions": "check, bet 4"},
        "do not allow a raise of that size": {"actions": "5x"},
        "action is missing": {"actions": "check"},
        "dealer should have had another card": {"dealer": ""},
        "Ac is there twice": {"dealer": "Ac 2d"},
        "winner should be: player": {"winner": "dealer"},
        "should be called: pair": {"hand": "two pair"},
    }
    log = [TABLE_FORMS["ours"](row) for row in poker_logs.ultimate(200)]
    log = [row | {"winner": "player" if row["net"] > 0 else "dealer" if row["net"] else "push"} for row in log]
    aces = dict(zip(log[0], ("Ac Ad", "2c 5d 9h Js Kd", "3c 7d", "bet 4", "pair", 4, "player"), strict=True))
    for at, change in enumerate(changes.values()):
        log[10 * at] = aces | change
    causes = [cause for fault in analyzer.verify(ULTIMATE, log).faults for cause in fault.details]
    assert [(cause.first_line, cause.count) for cause in causes] == [(10 * at + 1, 1) for at in range(len(changes))]
    assert all(words in cause.message for words, cause in zip(changes, causes, strict=True))


@pytest.mark.thorough
@pytest.mark.parametrize("dealer", ["in order", "sorted", "left out", "no actions"])
def test_a_dealers_up_card(dealer):
    def written(row):
        cells = {"player": cards(sorted(row["own"])), "dealer": cards(row["dealer"]), "net": row["net"]}
        cells |= {} if dealer == "no actions" else {"action": "Call" if row["raises"] else "Fold"}
        if dealer == "sorted":
            return cells | {"dealer": cards(sorted(row["dealer"])), "upcard": row["dealer"][0]}
        return cells | ({"dealer": ""} if dealer == "left out" and not row["raises"] else {})

    result = analyzer.verify(CARIBBEAN, list(map(written, poker_logs.caribbean(10_000))))
    assert (result.verdict, result.unchecked, bool(result.mistakes)) == ("consistent", (), True)


@pytest.mark.one_quick_case
@pytest.mark.parametrize("name", SHEETS)
def test_any_sheets_own_log_passes_until_a_net_is_changed(name):
    size, sheet = SHEETS[name]
    game = game_of(sheet, analyzer.Deck(short_deck(size, 1)))
    simulation = analyzer.simulate(game, 400)
    log = [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]
    result = analyzer.assert_consistent(game, log, strategy="best")
    assert {"cards", "hands", "payouts"} <= set(result.checked)
    log[49]["net"] = 1234
    (fault,) = analyzer.verify(game, log, layout=result.layout, diagnose=False).faults
    assert (fault.kind, fault.first_line, fault.count) == ("payout", 50, 1)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "bet", "seats"),
    [("deuces-wild", "main", 100), ("joker-poker", "main", 1), ("three-card-poker", "six-card-bonus", 3)],
)
def test_wild_cards_multi_play_and_side_bets_pass(name, bet, seats):
    simulation = analyzer.simulate(analyzer.game(name), 5000 // seats, bet=bet, seats=seats)
    log = [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]
    result = analyzer.assert_consistent(analyzer.game(name), log, bet=bet, strategy="best")
    assert result.layout.row == ("seat" if seats > 1 else "round")
    assert result.layout.has("round")


@pytest.mark.thorough
def test_a_second_joker_may_be_drawn():
    game = game_of(SHEETS["machine"][1], analyzer.Deck(short_deck(12, 0)).with_jokers(2))
    simulation = analyzer.simulate(game, 5000)
    log = [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]
    assert analyzer.verify(game, log, strategy="best").verdict == "consistent"
