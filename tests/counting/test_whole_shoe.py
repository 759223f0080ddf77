"""A count over whole shoes: against exact tables, the simulator, brute force and published figures."""

import math
from itertools import product

import numpy as np
import pytest

import analyzer
from analyzer import Shoe
from analyzer.engines.dealing import Conditions
from analyzer.simulation import by_count
from analyzer.simulation.count_frequencies import dealer_of, index_policies
from analyzer.simulation.winnings import Tally

BLACKJACK, BACCARAT = analyzer.game("blackjack"), analyzer.game("baccarat")
DRAGON_TAGS = [0, 0, 0, -1, -1, -1, -1, 2, 2, 0]


@pytest.fixture(autouse=True)
def fewer_rounds(monkeypatch):
    monkeypatch.setattr(by_count, "_ROUNDS_FOR_FREQUENCIES", 800_000)
    monkeypatch.setattr(by_count, "_ROUNDS_FOR_RESULTS", 3_200_000)


def test_a_round_counts_at_the_exact_value_of_its_depth():
    """Five cards of one deck are dealt, so a shoe has a second coup only after one of four cards."""
    shoe, tags = Shoe.decks(1), [3, 0, 0, -1, -1, 0, 0, 0.5, 2, 1]
    shoes = analyzer.count(BACCARAT, shoe, tags=tags, penetration="5/52", rounding="running", bet="tie")
    table = analyzer.count(BACCARAT, shoe, tags=tags, left=48, bet="tie")
    rounds = shoes.bets["tie"].by_true_count
    for count, row in zip(rounds.counts, rounds.rows(), strict=True):
        exact = [float(each.ev["tie"]) for each in table.rows if count <= each.running_count < count + 1]
        if count:
            assert min(exact) - 1e-12 <= row.ev <= max(exact) + 1e-12
        assert row.variance == pytest.approx((row.ev + 1) * (8 - row.ev))


def test_dragon_7_as_jacobson_found_it():
    """His level-2 count, bet from +4, is on 9.16% of coups at 8.03%."""
    shoes = analyzer.count(BACCARAT, Shoe.decks(8), bet="dragon-7", level=2, penetration="402/416")
    bet = shoes.bets["dragon-7"]
    assert list(bet.suggestion.tags.values()) == DRAGON_TAGS
    assert (bet.when_ahead.flat, bet.when_ahead.steps) == (0, ((4, 1),))
    assert bet.winnings.average_bet == pytest.approx(0.0916, abs=0.004)
    assert bet.winnings.win_per_100 / 100 * shoes.dealing.rounds_in_a_shoe == pytest.approx(0.597, abs=0.04)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "decks", "penetration"),
    [
        ("pontoon-british", 2, 0.7),
        ("duel", 6, 0.85),
        ("blackjack", 1, 0.5),
        ("blackjack", 1, 0.95),
    ],
)
def test_it_agrees_with_the_simulator(name, decks, penetration):
    game, how = (
        analyzer.game(name),
        {"tags": "hi-lo", "penetration": penetration, "ramp": "1:2,3:5", "rounding": "nearest"},
    )
    found = analyzer.count(game, Shoe.decks(decks), **how)
    simulated = analyzer.simulate(game, 8_000_000, Shoe.decks(decks), seed=5, **how).winnings
    assert found.dealing.by_results == (penetration == 0.95)
    for figure in ("win_per_100", "standard_deviation", "average_bet"):
        error = math.hypot(simulated.standard_errors[figure], found.winnings.standard_errors[figure])
        assert getattr(found.winnings, figure) == pytest.approx(getattr(simulated, figure), abs=4 * error)


@pytest.mark.thorough
@pytest.mark.parametrize("seats", [1, 4])
def test_indices_agree_with_the_simulator(seats):
    """The simulator's first seat is dealt here by its results alone."""
    shoe = Shoe.decks(2)
    chart = analyzer.chart(BLACKJACK, shoe, tags="hi-lo", exact=False)
    found = analyzer.count(BLACKJACK, shoe, strategy=chart, penetration=0.7, ramp="1:2,3:5", seats=seats)
    table = Conditions(seats, found.penetration, found.counting, index_policies(chart))
    tally, shoes = Tally(), 0
    for block, dealt in enumerate(dealer_of(chart.solution, table).deal(np.random.default_rng(3), 8_000_000, 250_000)):
        nets, shoes = dealt.nets[:, 0, 0], shoes + dealt.shuffled.sum()
        tally.add(block, found.counting.rounded(dealt.running_counts, dealt.cards_left), nets, nets**2)
    simulated = tally.by_true_count().winnings(found.ramp)
    assert not found.dealing.by_results
    assert found.dealing.rounds_in_a_shoe == pytest.approx(8_000_000 / shoes, rel=0.002)
    for figure in ("win_per_100", "standard_deviation", "average_bet"):
        error = math.hypot(simulated.standard_errors[figure], found.winnings.standard_errors[figure])
        assert getattr(found.winnings, figure) == pytest.approx(getattr(simulated, figure), abs=4 * error)


@pytest.mark.thorough
def test_hi_lo_is_rated_as_published():
    shoes = analyzer.count(BLACKJACK, tags="hi-lo", penetration=0.75, level=1)
    ratings = (shoes.betting_correlation, shoes.playing_efficiency, shoes.insurance_correlation)
    assert ratings == pytest.approx((0.97, 0.51, 0.76), abs=0.012)
    assert shoes.bets["main"].suggestion.tags == shoes.counting.tags


@pytest.mark.thorough
def test_no_other_ramp_has_a_higher_score():
    game = BLACKJACK.with_rules(max_hands=1, blackjack_pays="8/5")
    shoes = analyzer.count(game, Shoe.decks(2), tags="hi-lo", penetration=0.7, spread="1-4", ruin="13.5%")
    rounds = shoes.bets["main"].by_true_count
    evs, variances, _ = np.array(rounds.rows()).T
    scores = []
    for steps in product(range(-1, 7), repeat=3):
        bets = 1 + sum(rounds.counts >= step for step in steps)
        win = rounds.frequencies @ (bets * evs)
        scores.append(1e6 * win * abs(win) / (rounds.frequencies @ (bets**2 * (variances + evs**2)) - win**2))
    assert shoes.winnings.score == pytest.approx(max(scores))
    # A risk of 1 / e**2 is that of the Kelly bankroll.
    assert shoes.bankroll == pytest.approx(
        100 * shoes.winnings.standard_deviation**2 / shoes.winnings.win_per_100, rel=0.002
    )


@pytest.mark.thorough
def test_no_other_balanced_tags_have_a_higher_correlation():
    effects = analyzer.removal(BACCARAT, bet="panda-8", exact=False).bets["panda-8"].effects
    copies = np.array([1] * 9 + [4])
    tags = np.array([each for each in product((-1, 0, 1), repeat=10) if any(each) and not copies @ each])
    best = max(np.corrcoef(np.repeat(each, copies), np.repeat(list(effects.values()), copies))[0, 1] for each in tags)
    assert analyzer.count(BACCARAT, bet="panda-8", level=1).bets["panda-8"].suggestion.correlation == pytest.approx(
        best
    )


@pytest.mark.thorough
def test_the_command_and_its_cores(document):
    line = "count baccarat --decks 2 --tags hi-lo --penetration 75% --ramp 2:2,3:4 --flat 0.5"
    data = document(line)
    assert document(line, "--jobs", "2") == data
    assert sum(row["probability"]["value"] for row in data["rows"]) == pytest.approx(1)
    win = sum(
        100 * row["probability"]["value"] * row["bet"] * row["bets"]["banker"]["ev"]["value"] for row in data["rows"]
    )
    assert data["whole_shoe"]["win_per_100"]["value"] == pytest.approx(win)
    assert all(
        data["whole_shoe"][name]["fraction"] is None for name in ("standard_deviation", "average_bet", "n0", "score")
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("baccarat --tags hi-lo --penetration 0.7 --left 100", "--left is for one depth"),
        ("baccarat --tags hi-lo --spread 10-1", "like 1-10"),
        ("baccarat --tags hi-lo --spread 1-10 --ramp 2:2", "Give one"),
        ("baccarat --tags hi-lo --penetration 1.5", "share of a finite shoe"),
        ("baccarat --tags hi-lo --ruin 5", "between 0 and 1"),
        ("baccarat --tags hi-lo --penetration 1 --decks 1", "too often run out"),
        ("baccarat --penetration 0.7", "--tags hi-lo"),
        ("baccarat --level 11", "1 to 10"),
        ("baccarat --level 2 --decks inf", "infinite deck"),
        ("blackjack --tags hi-lo --bet insurance --penetration 0.7", "made during a round"),
    ],
)
def test_a_refusal(command, flags, message):
    status, out, err = command(f"count {flags}")
    assert (status, out, message in err) == (2, "", True), err


@pytest.mark.thorough
def test_the_insurance_correlation_in_a_deck_without_tens():
    """Insurance goes by the pictures alone, 12 of 48 cards. Hi-Lo's tags there add up to 4, and their squares to 36."""
    covariance, variances = 12 / 48 + 4 / 48 * 12 / 48, (36 / 48 - (4 / 48) ** 2) * 12 / 48 * 36 / 48
    shoes = analyzer.count(analyzer.game("spanish-21"), tags="hi-lo", penetration=0.5, bet="main")
    assert shoes.insurance_correlation == pytest.approx(covariance / variances**0.5)
