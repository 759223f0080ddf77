"""The engine against solvers that share nothing with it, on shoes small enough to deal out."""

import random
from collections import Counter
from fractions import Fraction

import pytest

import analyzer
from analyzer import RunOutError
from tests.conftest import shoe_of, thorough
from tests.oracles import RanOutError, dealing, mean, permutations, variance

EIGHTS = [1, 1, 3, *[6] * 3, *[8] * 5, *[10] * 9]
SIXES = [1, 1, 3, *[6] * 4, *[8] * 4, *[10] * 9]
ACES = [*[1] * 5, 6, 6, 9, 9, *[10] * 11]
LOW = [1, 1, *[2] * 4, 3, 3, 6, 6, *[10] * 12]
TRICKS = [1, *[2] * 5, *[3] * 2, *[10] * 13]


def oracle(game, cards, **settings):
    kind = dealing.Pontoon if "pontoon" in game.name else dealing.Blackjack
    return kind(cards, game.rules, **settings)


def check(solution, dealt):
    assert solution.ev == mean(dealt)
    assert solution.variance == variance(dealt)
    if not solution.resplits:
        assert dict(solution.distribution) == dealt
        return
    errors = solution.simulation.standard_errors
    assert set(solution.distribution) <= set(dealt)
    for net, chance in dealt.items():
        assert solution.distribution.get(net, 0) == pytest.approx(chance, abs=5 * errors.get(net, 0) + 1e-6)


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("name", "cards", "rules"),
    [
        ("pontoon", LOW, {}),
        thorough(
            "pontoon",
            [1, 1, 1, 2, 3, 4, 5, 9, 10, 10, 10, 10, 10],
            {"draw_on_soft_21": True, "dealer_hits_soft_17": True},
        ),
        thorough("pontoon", LOW, {"stand_after_double": True, "trick_on_doubles": False, "pontoon_tie": "push"}),
        ("pontoon", LOW, {"original_bet_only": True, "max_doubles": 1, "trick_pays": "7/3", "even_money": False}),
        ("pontoon", ACES, {"max_doubles": 0, "insurance": False, "pontoon_pays": "1.2", "pontoon_tie": "win"}),
        thorough("pontoon-prague", TRICKS, {}),
        thorough("pontoon-prague", TRICKS, {"max_hands": 2}),
        thorough("pontoon-prague", EIGHTS, {"original_bet_only": True}),
        thorough("pontoon-prague", LOW, {"max_hands": 2, "original_bet_only": True, "stand_after_double": True}),
        thorough("blackjack", EIGHTS, {}),
        ("blackjack", EIGHTS, {"max_hands": 2, "surrender": "late"}),
        thorough("blackjack", EIGHTS, {"max_hands": 3, "peek": False, "surrender": "late"}),
        thorough("blackjack", EIGHTS, {"max_hands": 2, "surrender": "early", "double_after_split": False}),
        thorough("blackjack", EIGHTS, {"peek": False, "surrender": "early", "double_on": "9-11"}),
        thorough("blackjack", ACES, {"resplit_aces": True, "hit_split_aces": True, "dealer_hits_soft_17": True}),
        thorough("blackjack", ACES, {"resplit_aces": True, "blackjack_pays": "6:5"}),
        thorough("blackjack", ACES, {"max_hands": 2, "hit_split_aces": True, "peek": False}),
        thorough("blackjack", ACES, {"max_hands": 2, "naturals": "player"}),
        thorough("blackjack", LOW, {"max_hands": 1, "charlie": 5}),
        ("blackjack", LOW, {"max_hands": 1, "charlie": 5, "peek": False, "double_on": "10-11"}),
        thorough("blackjack", EIGHTS, {"max_hands": 3, "peek": False, "original_bet_only": True}),
        thorough("blackjack", EIGHTS, {"max_hands": 2, "surrender": "early-ten"}),
        ("blackjack", EIGHTS, {"max_hands": 2, "surrender": "early-ten", "peek": False, "original_bet_only": True}),
        thorough("blackjack", ACES, {"max_hands": 2, "double_on": "10-11", "double_soft": True}),
        thorough("blackjack", EIGHTS, {"max_hands": 3, "hole_card_seen": True, "surrender": "late"}),
        thorough("blackjack", ACES, {"max_hands": 2, "hole_card_seen": True, "surrender": "early-ten"}),
        thorough("blackjack", ACES, {"max_hands": 1, "hole_card_seen": True, "surrender": "early", "peek": False}),
        ("plain-21", LOW, {}),
        ("gymnasium", LOW, {}),
        ("gymnasium-natural", ACES, {}),
        thorough("blackjack", ACES, {"max_hands": 2, "naturals": "pay-only"}),
    ],
    ids=str,
)
def test_twenty_one_games(name, cards, rules):
    game = analyzer.game(name, **rules)
    solution = analyzer.solve(game, shoe_of(cards), splits="cdz")
    assert solution.splits == (game.max_hands > 1)
    check(solution, oracle(game, cards).distribution())


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "cards", "rules"),
    [
        ("blackjack", SIXES, {"max_hands": 2, "double_on": "9-11"}),
        ("blackjack", SIXES, {}),
        ("blackjack", LOW, {"max_hands": 3, "peek": False}),
        ("blackjack", ACES, {"resplit_aces": True, "hit_split_aces": True}),
        ("pontoon-prague", SIXES, {"max_hands": 3}),
        ("pontoon-prague", LOW, {"max_hands": 2, "original_bet_only": True}),
    ],
    ids=str,
)
def test_best_play_after_a_split(name, cards, rules):
    game = analyzer.game(name, **rules)
    solution = analyzer.solve(game, shoe_of(cards), splits="cdp1")
    check(solution, oracle(game, cards, splits="cdp1").distribution())
    assert solution.ev != analyzer.solve(game, shoe_of(cards), splits="cdz").ev, (
        "These cards do not tell the methods apart."
    )


@pytest.mark.parametrize(
    ("name", "cards", "pair", "up", "splits_so_far", "rules"),
    [
        ("blackjack", EIGHTS, 8, 6, 1, {"max_hands": 3}),
        ("blackjack", EIGHTS, 8, 10, 1, {"max_hands": 4}),
        ("blackjack", EIGHTS, 8, 1, 2, {"max_hands": 4}),
        ("blackjack", ACES, 1, 6, 1, {"max_hands": 4, "resplit_aces": True}),
        thorough("pontoon", EIGHTS, 8, 10, 1, {"max_hands": 4, "original_bet_only": True}),
    ],
    ids=str,
)
def test_splitting_again_is_worth_the_hands_that_it_makes(name, cards, pair, up, splits_so_far, rules):
    game, named = analyzer.game(name, **rules), "-A23456789T"
    situation = {"player": [named[pair]] * 2, "dealer": named[up], "after": ["split"] * splits_so_far}
    advice = analyzer.hand(game, shoe_of(cards), splits="cdp1", **situation)

    left = list((Counter(cards) - Counter({pair: splits_so_far})).elements())
    fewer_hands = oracle(game.with_rules(max_hands=game.max_hands - splits_so_far), left, splits="cdp1")
    kept = dealing.Hand((pair, pair), split=True, state="over" if pair == 1 else "open")
    expected = oracle(game, [*left, pair], splits="cdp1").values(up, kept, pair)
    expected["split"] = fewer_hands.values(up, dealing.Hand((pair, pair)))["split"]
    assert advice.actions == expected
    explained = analyzer.explain(game, shoe_of(cards), splits="cdp1", **situation)
    split = next(branch for branch in explained.root.branches if branch.label == "split")
    assert sum(part.share for part in split.branches) == expected["split"]
    assert explained.wins_and_losses["split"].won - explained.wins_and_losses["split"].lost == expected["split"]


def test_split_pontoon_hands_double_twice_and_make_tricks():
    """The shoe TRICKS reaches the lines that it is there for: a trick at three bets pays 9/2, and the other hand 3."""
    assert 7.5 in analyzer.solve(analyzer.game("pontoon-prague", max_hands=2), shoe_of(TRICKS)).distribution


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("pontoon", {}),
        ("pontoon-prague", {}),
        ("blackjack", {}),
        ("blackjack", {"max_hands": 3, "peek": False, "surrender": "late"}),
    ],
    ids=str,
)
def test_a_shoe_is_refused_only_when_some_line_runs_it_out(name, rules):
    game, draw, verdicts = analyzer.game(name, **rules), random.Random(7), Counter()
    for _ in range(30):
        kinds = draw.sample([1, 4, 6, 7, 8, 9], 2)
        cards = draw.choices(kinds, k=draw.randint(0, 4)) + [10] * draw.randint(1, 3 + 3 * game.max_hands)
        try:
            oracle(game, cards, every_line=True).distribution()
        except RanOutError:
            try:
                assert analyzer.solve(game, shoe_of(cards)).exact, "So small a shoe runs out often, or never."
            except RunOutError:
                verdicts["refused"] += 1
        else:
            verdicts["solved"] += 1
            solution, dealt = analyzer.solve(game, shoe_of(cards), splits="cdz"), oracle(game, cards).distribution()
            assert (solution.ev, solution.variance) == (mean(dealt), variance(dealt)), cards
    assert min(verdicts["refused"], verdicts["solved"]) >= 3


@pytest.mark.parametrize(
    ("cards", "qualifies_at"),
    [([1, 2, 5, 6, 9, 10], 13), ([1, 1, 3, 4, 7, 8, 10, 10], 13), ([1, 2, 2, 3, 5, 6, 10], 17)],
)
def test_duel(cards, qualifies_at):
    solution = analyzer.solve(analyzer.game("duel", qualifies_at=qualifies_at), shoe_of(cards))
    check(solution, permutations.duel(cards, qualifies_at=qualifies_at))


def test_duel_with_two_hands():
    cards, stakes = [1, 2, 5, 5, 6, 10, 10, 10], (2, Fraction(7, 2))
    round_, dealt = (
        analyzer.solve_round(analyzer.game("duel"), stakes, shoe_of(cards)),
        permutations.duel(cards, stakes),
    )
    assert (round_.ev, round_.variance) == (mean(dealt), variance(dealt))
    assert round_.ev < round_.ev_seeing_up_cards == mean(permutations.duel(cards, stakes, see_others=True))


@pytest.mark.parametrize("cards", [[10, 10, 1, 5, 7, 9], [1, 2, 3, 4, 6, 7, 8, 10], [2, 3, 3, 4, 5, 6, 10, 10]])
def test_baccarat(cards):
    def check_bet(name, bet, net):
        dealt = Counter()
        for (player, banker), chance in permutations.baccarat(tuple(cards)).items():
            dealt[net(sum(player) % 10, sum(banker) % 10, len(banker))] += chance
        check(analyzer.solve(analyzer.game(name), shoe_of(cards), bet=bet), dealt)

    check_bet("baccarat", "player", lambda p, b, _: (p > b) - (p < b))
    check_bet("baccarat", "banker", lambda p, b, _: Fraction(19, 20) * (b > p) - (b < p))
    check_bet("baccarat", "tie", lambda p, b, _: 8 if p == b else -1)
    check_bet("baccarat-ez", "banker", lambda p, b, size: (b > p and (b, size) != (7, 3)) - (b < p))
    check_bet("baccarat-no-commission", "banker", lambda p, b, _: Fraction(b > p, 1 + (b == 6)) - (b < p))
