"""A count with side bets. Each log is counted, staked and settled again here, from nothing but its cards."""

import math
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest

import analyzer
from analyzer import Shoe, Situation
from analyzer.cards.notation import parse_cards
from tests.conftest import thorough
from tests.oracles import rounds

GAME, SHOE = analyzer.game("blackjack"), Shoe.decks(2)
SIDE_BETS = {"21+3": rounds.poker_hand, "buster": rounds.buster}
COUNTED = {"tags": "hi-lo", "penetration": 0.75, "ramp": "0:1,2:4", "flat": 0}
INDICES = {Situation("Against an ace", "Insurance", "A"): "no(yes>=2)", Situation("Hard", "16", "10"): "H(S>=0)"}


def hi_lo(cards):
    return sum(1 if 2 <= card.value <= 6 else -1 if card.value in (1, 10) else 0 for card in cards)


def true_count(running, left):
    return math.floor(Fraction(running * 52, left))


def multiple_at(count):
    return 4 if count >= 2 else 1 if count >= 0 else 0


def recounted(simulation):
    """Each row with its cards, the round's true count, and the running count and cards left as its seat's turn came."""
    by_round, shoe = defaultdict(list), None
    for cells in simulation.rows():
        by_round[cells[0]].append(dict(zip(simulation.fields, cells, strict=True)))
    for rows in by_round.values():
        if rows[0]["shoe"] != shoe:
            shoe, running, left = rows[0]["shoe"], 0, 104
        assert {(int(row["running_count"]), int(row["cards_left"])) for row in rows} == {(running, left)}
        count, dealer = true_count(running, left), max((parse_cards(row["dealer"]) for row in rows), key=len)
        for row in rows:
            hands = list(map(parse_cards, row["player"].split("|")))
            yield row | {"hands": hands, "dealer": parse_cards(row["dealer"]), "count": count, "turn": (running, left)}
            running, left = running + sum(map(hi_lo, hands)), left - sum(map(len, hands))
        running, left = running + hi_lo(dealer), left - len(dealer)


@pytest.fixture(scope="module")
def strategy():
    return {**analyzer.chart(GAME, SHOE, exact=False).cells, **INDICES}


@pytest.fixture(scope="module", params=["21+3", thorough("buster")])
def dealt(request, strategy):
    """21+3 leaves some hole cards unseen, and Buster makes the dealer draw cards that the main bet does not need."""
    wager = {request.param: 5, "main": 10}
    simulation = analyzer.simulate(GAME, 3000, SHOE, wager=wager, stakes=[1, 3], strategy=strategy, **COUNTED)
    return request.param, simulation, list(recounted(simulation))


def first_two(hands):
    return hands[0][:2] if len(hands) == 1 else [hands[0][0], hands[1][0]]


def test_the_ramp_multiplies_every_stake(dealt):
    bet, _, rows = dealt
    assert {multiple_at(row["count"]) for row in rows} == {0, 1, 4}
    for row, stake in zip(rows, [1, 3] * 3000, strict=True):
        times = stake * multiple_at(row["count"])
        assert [float(row[name]) for name in ("main_stake", f"{bet}_stake", "stake")] == [
            10 * times,
            5 * times,
            15 * times,
        ]
        side_net = 5 * times * SIDE_BETS[bet](first_two(row["hands"]), row["dealer"])
        assert (float(row[f"{bet}_net"]), float(row["net"])) == (side_net, side_net + float(row["main_net"]))


def test_indices_go_by_the_cards_that_show(dealt):
    checked = set()
    for row in dealt[2]:
        (running, left), player, up = row["turn"], first_two(row["hands"]), row["dealer"][0]
        count, first = true_count(running + hi_lo([*player, up]), left - 3), row["actions"].split()[:1]
        is_sixteen = {card.value for card in player} in ({10, 6}, {9, 7}) and up.value == 10 and bool(first)
        for action, applies, index in (("insurance", up.value == 1, 2), ("stand", is_sixteen, 0)):
            if applies:
                assert (first == [action]) == (count >= index)
                checked.add((action, count >= index))
    assert len(checked) == 4


def test_the_summary_adds_up_the_log(dealt):
    bet, simulation, rows = dealt
    nets, stakes = (
        np.array([float(row[name]) for row in rows]).reshape(-1, 2).sum(axis=1) for name in ("net", "stake")
    )
    assert simulation.winnings[:3] == pytest.approx((100 * nets.mean(), nets.std(), stakes.mean()))
    assert (simulation.round, list(simulation.bets_by_true_count)) == (None, ["main", bet])

    # The side bet has a value at the counts that are sat out, too.
    counts, by_count = np.array([row["count"] for row in rows[::2]]), simulation.bets_by_true_count[bet]
    side_nets = np.array([SIDE_BETS[bet](first_two(row["hands"]), row["dealer"]) for row in rows]).reshape(-1, 2)
    per_unit = side_nets @ [1 / 4, 3 / 4]
    assert by_count.counts.tolist() == sorted(set(counts))
    for count, found in zip(by_count.counts, by_count.rows(), strict=True):
        assert found[:2] == pytest.approx((per_unit[counts == count].mean(), per_unit[counts == count].var()), abs=1e-9)


def test_a_down_card_that_is_dealt_before_the_up_card():
    """With several bets the dealer's cards are matched in the order shown, which is not Duel's order of dealing."""
    simulation = analyzer.simulate(analyzer.game("duel"), 500, SHOE, wager={"main": 1, "2up": 1}, **COUNTED)
    shoe = None
    for row in (dict(zip(simulation.fields, cells, strict=True)) for cells in simulation.rows()):
        if row["shoe"] != shoe:
            shoe, shown = row["shoe"], []
        assert (int(row["running_count"]), int(row["cards_left"])) == (hi_lo(shown), 104 - len(shown))
        for seat in simulation.fields[3 : simulation.fields.index("actions")]:
            shown += parse_cards(row[seat])


def test_keeping_a_count_does_not_change_the_deal():
    asked = {"wager": {"main": 10, "21+3": 5}, "penetration": 0.75}
    plain, counted = (analyzer.simulate(GAME, 300, SHOE, tags=tags, **asked) for tags in (None, "zen"))
    assert list(plain.rows()) == [row[:-2] for row in counted.rows()]
    assert plain.summary == counted.summary


def test_the_command(command, document):
    count = "--tags hi-lo --penetration 0.75 --ramp 2:4"
    line = f"simulate blackjack --decks 2 --rounds 200 --wager main=10,21+3=5 {count}"
    header, *rows = (row.split(",") for row in command(line).out.splitlines())
    assert header[-8:] == [
        "stake",
        "net",
        "main_stake",
        "main_net",
        "21+3_stake",
        "21+3_net",
        "running_count",
        "cards_left",
    ]
    won = sum(float(row[header.index("net")]) for row in rows)
    assert document(f"{line} --summary")["whole_shoe"]["win_per_100"]["value"] == pytest.approx(won / 2)
