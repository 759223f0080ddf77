import json

import pytest

import analyzer
from tests.conftest import thorough


@pytest.mark.parametrize("rounds", [1000, thorough(20_000)])
def test_a_seed_fixes_the_rounds_and_a_summary_is_of_the_same_ones(command, document, rounds):
    line = f"simulate pontoon --rounds {rounds} --seed"
    logs = [command(f"{line} {seed} --format jsonl").out for seed in (1, 1, 2)]
    assert logs[0] == logs[1] != logs[2]
    mean = sum(json.loads(row)["net"] for row in logs[0].splitlines()) / rounds
    assert document(f"{line} 1 --summary")["mean"] == {"fraction": None, "value": pytest.approx(mean)}


def test_simulating_a_given_strategy():
    game = analyzer.game("gymnasium")
    summary = analyzer.simulate(game, 2_000_000, strategy=lambda total, up, ace: total < 17).summary
    assert abs(summary.mean + 0.0758517) < 4 * summary.standard_error < 0.003


def test_an_error_names_an_argument_as_its_caller_knows_it(command):
    assert "The value of --seed cannot" in command("simulate baccarat --rounds 5 --seed x").err
    with pytest.raises(analyzer.AnalyzerError, match="The value of seed= cannot"):
        analyzer.simulate(analyzer.game("baccarat"), 5, seed="x")


def test_a_single_counted_round_has_a_summary():
    rounds = analyzer.simulate(analyzer.game("duel"), 1, tags="hi-lo", penetration=0.75).by_true_count
    assert (rounds.counts.tolist(), rounds.frequencies.tolist(), rounds.frequency_errors.tolist()) == ([0], [1], [0])


@pytest.mark.parametrize("wager", [None, {"main": 1}])
def test_seats_are_never_dealt_cards_that_the_shoe_lacks(wager):
    """Hands of twos and threes take six cards or more, and there are eight hands."""
    shoe = analyzer.Shoe.from_counts([0, 26, 26, 0, 0, 0, 0, 0, 0, 0])
    simulation = analyzer.simulate(analyzer.game("gymnasium"), 2000, shoe, seats=7, wager=wager)
    with pytest.raises(analyzer.RunOutError, match="7 seats ran out of all 52 cards"):
        list(simulation.rows())
