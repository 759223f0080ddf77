"""Faults that no one round shows: a stake that has seen the cards, and rounds that come again."""

import re
from functools import cache

import pytest

import analyzer
from tests.conftest import thorough
from tests.oracles import simulator

BLACKJACK = analyzer.game("blackjack")


def hi_lo(cards):
    return sum((2 <= card <= 6) - (card in (1, 10)) for card in cards)


@cache
def dealt(decks=2, rounds=5000, seed=1):
    """Each round with the running count before it, and that which includes its opening cards."""
    left, count, shoe, log = 52 * decks, 0, 1, []
    for row in simulator.log("blackjack", rounds, decks, seed, cut=30):
        if left <= 30:
            left, count, shoe = 52 * decks, 0, shoe + 1
        hands = row["player"]
        opening = [*(hands[0][:2] if len(hands) == 1 else [hands[0][0]] * 2), row["dealer"][0]]
        log.append(({**row, "shoe": shoe}, count, count + hi_lo(opening)))
        cards = [*(card for hand in hands for card in hand), *row["dealer"]]
        left, count = left - len(cards), count + hi_lo(cards)
    return log


def verify(log, decks=2):
    return analyzer.verify(BLACKJACK, log, analyzer.Shoe.decks(decks), diagnose=False)


def staked(stake_of, without=()):
    for row, before, after in dealt():
        stake = stake_of(row, before, after)
        yield {key: value for key, value in row.items() if key not in without} | {
            "stake": stake,
            "net": stake * row["net"],
        }


@pytest.mark.parametrize("without", [(), thorough(("shoe",)), thorough(("shoe", "actions"))])
def test_betting_by_the_count_of_earlier_rounds_is_no_fault(without):
    result = verify(staked(lambda row, before, after: 1 + min(max(before, 0), 7), without))
    assert result.verdict == "consistent"
    assert len({round(mean, 6) for mean in result.means.values()}) == 3


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    "stake_of",
    [
        lambda row, before, after: 1 + min(max(after, 0), 7),
        thorough(lambda row, before, after: 10 if row["player"][0][0] == 1 else 1),
        thorough(lambda row, before, after: 2 if row["dealer"][0] in (5, 6) else 1),
        lambda row, before, after: 2 if row["net"] > 0 else 1,
    ],
    ids=["a count that includes them", "an ace", "the up card", "the result"],
)
def test_a_stake_that_has_seen_its_rounds_cards(stake_of):
    (fault,) = verify(staked(stake_of)).faults
    assert "depends on the round's own cards" in fault.message


def test_the_mean_on_all_money_staked():
    log = [
        {"player": "5 6 T", "dealer": "T 8", "actions": "double", "stake": 10, "net": 20},
        {"player": "T 7", "dealer": "T 9", "actions": "stand", "stake": 30, "net": -30},
    ]
    assert list(verify(log).means.values()) == pytest.approx([(2 - 1) / 2, -10 / 40, -10 / 50])


@pytest.mark.parametrize("fields", [("player", "dealer", "net"), ("net",)])
def test_workers_that_share_a_seed(fields):
    log = [{field: row[field] for field in fields} for row, _, _ in dealt()[:1000]]
    (fault,) = verify(log * 2).faults
    later, earlier = re.search(r"line ([\d,]+) repeats line (\d+)", fault.message).groups()
    assert int(later.replace(",", "")) - int(earlier) == 1000


def test_shoes_that_are_seeded_from_a_few_values():
    def shoe(number):
        return ({**row, "shoe": number} for row in simulator.log("blackjack", 8, 2, seed=number**2 % 61, cut=30))

    (fault,) = verify([row for number in range(100) for row in shoe(number)]).faults
    assert "repeated" in fault.message


def test_faults_are_gathered_by_cause():
    rounds = [
        ("T 7", "T 6 T", -1),
        ("T 8", "T 5 T", -1),
        ("7 2 2 T", "6 3 T", 4),
        ("A T", "9 9", 1.2),
        ("T 9", "T 6 9", -1),
    ]
    (fault,) = verify([dict(zip(("player", "dealer", "net"), row, strict=True)) for row in rounds]).faults
    assert [(cause.count, cause.first_line) for cause in fault.details] == [(3, 1), (1, 3), (1, 4)]
    assert "'blackjack' pays 3:2" in fault.details[2].message
