"""A list as the strategy of each command."""

from fractions import Fraction

import pytest

import analyzer

GAME = analyzer.game("three-card-poker")
LINES = ["A pair or better: play", "Anything else: fold"]


def pair_or_better(spot):
    ranks = sorted(card.high_rank for card in spot)
    is_straight = ranks in ([2, 3, 14], list(range(ranks[0], ranks[0] + 3)))
    return "play" if len(set(ranks)) < 3 or is_straight or len({card.suit for card in spot}) == 1 else "fold"


@pytest.fixture
def mine(tmp_path):
    (path := tmp_path / "mine.txt").write_text("\n".join(LINES))
    return path


@pytest.fixture(scope="module")
def played():
    return analyzer.solve(GAME, strategy=pair_or_better)


def exactly(figure):
    return Fraction(figure["fraction"])


def test_solve_and_grade_agree_with_a_function_that_plays_the_same(document, command, mine, played):
    # 16,440 of the 22,100 hands are below a pair.
    assert played.average_stake == 2 - Fraction(16440, 22100)
    assert exactly(document("solve three-card-poker --strategy", mine)["bets"][played.bet]["ev"]) == played.ev
    graded = document("grade three-card-poker", mine)
    assert exactly(graded["ev"]) == played.ev
    assert exactly(graded["lines"][1]["frequency"]) == Fraction(16440, 22100)
    assert [line["exception"] and line["exception"]["better"] for line in graded["lines"]] == [None, "play"]
    assert "Line 2" in command("grade three-card-poker", mine).out
    assert len(command("grade three-card-poker --format csv", mine).out.splitlines()) == 3


@pytest.mark.thorough
def test_a_hand_is_followed_by_the_list():
    game, lines = analyzer.game("let-it-ride"), {f"With {cards} cards": ["Anything else: pull"] for cards in (3, 4)}
    advice = analyzer.hand(game, player="As Ah Ad", strategy=lines)
    # Of the 1,176 boards, 48 give four of a kind, at 50 to 1, and 72 a full house, at 11. The rest pay 3.
    one_bet = Fraction(48 * 50 + 72 * 11 + 1056 * 3, 1176)
    assert sorted(advice.actions.values()) == [one_bet, 2 * one_bet]


def test_a_session_is_played_by_the_list(played):
    assert analyzer.session(GAME, 10, strategy=LINES).mean == 10 * played.ev


@pytest.mark.parametrize("strategy", [LINES, pair_or_better])
def test_a_sweep_keeps_the_strategy(strategy, played):
    line = next(iter(GAME.bet().paytable))
    rule, pays = f"{played.bet}.{line}", GAME.bet().paytable[line]
    rows = analyzer.sweep(GAME, vary={rule: [pays, pays + 1]}, strategy=strategy, exact=True)
    other = analyzer.solve(GAME.with_rules(**{rule: pays + 1}), strategy=LINES)
    assert [row.bets[played.bet] for row in rows] == [played.ev, other.ev]
    short = GAME.shoe.without("As Ks")
    expected = [played.ev, analyzer.solve(GAME, short, strategy=LINES).ev]
    assert list(analyzer.solve_many(GAME, [GAME.shoe, short], strategy=strategy)) == pytest.approx(expected)


def test_a_report_has_our_list_and_takes_a_poor_one(document, mine, played):
    report = document("report three-card-poker --poor-strategy", mine)
    assert len(report["lines"]) == 2
    assert exactly(report["strategies"]["poor"]["ev"]) == played.ev


@pytest.mark.thorough
@pytest.mark.parametrize("strategy", [LINES, pair_or_better])
def test_a_simulation_by_the_list_passes_only_as_the_list(strategy, played, tmp_path):
    analyzer.save_log(analyzer.simulate(GAME, 400_000, seed=1, strategy=strategy), log := tmp_path / "log.csv")
    header, *rows = (row.split(",") for row in log.read_text().splitlines())
    nets = [float(row[header.index("net")]) for row in rows]
    assert analyzer.verify(GAME, nets, strategy=strategy).verdict == "consistent"
    assert analyzer.verify(GAME, nets, strategy="best").verdict == "fail"


@pytest.mark.parametrize("strategy", [LINES, pair_or_better])
def test_a_log_with_cards_is_held_to_the_list(strategy, tmp_path):
    for played_by, verdict in ((strategy, "consistent"), (None, "fail")):
        analyzer.save_log(analyzer.simulate(GAME, 500, seed=1, strategy=played_by), log := tmp_path / "log.csv")
        assert analyzer.verify(GAME, log, strategy=strategy).verdict == verdict
