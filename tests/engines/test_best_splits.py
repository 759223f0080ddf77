"""Split hands that are played as is best for the whole split, through all that reads a strategy."""

import csv
import pickle
from collections import Counter
from fractions import Fraction
from functools import partial, reduce
from operator import getitem

import numpy as np
import pytest

import analyzer
from analyzer import Bet, Choose, Deal, Game, Kinds, Pay, Shoe, Showdown, Situation, Split
from analyzer.cards.notation import parse_cards
from analyzer.engines.shoe.kernels.arrays import FREE, UNVALUED
from analyzer.engines.shoe.model import model_of
from analyzer.engines.shoe.solved import evaluate_round, evaluation_of
from analyzer.solving.solution import solved_of
from tests.conftest import ROOT, thorough
from tests.oracles import mean, variance
from tests.oracles.beliefs import BestPlay

solve, hand = partial(analyzer.solve, splits="best"), partial(analyzer.hand, splits="best")
#: One split goes to two hands and the others to four, and some hands that keep a pair are played their own way.
THREES = "Ac 3c 3c 3c 3c 3c 6c 9c" + " Kc" * 11
SEVENS = "6s 7s 7s 7s 7h 8s 8h" + " Kc" * 12
BLACKJACK = analyzer.game("blackjack", insurance=False)

with (ROOT / "tests/figures/best-splits.csv").open() as file:
    BOUNDS = list(csv.DictReader(file))


def shoe_with(cards):
    held = Counter(parse_cards(cards))
    return Shoe.from_counts([held[card] for card in Kinds.CARDS.cards])


def plain(game):
    return BestPlay(game.bet(), apart=lambda card: game.name == "spanish-21" and card.value in (6, 7, 8))


def log_of(simulation):
    return [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]


class Pairs(Game):
    """Nearest to 12 without passing it. A split's first hand is paid on twice the stake, which its states forget."""

    def bets(self):
        return [Bet("main", "Main", Deal("player", first_card), {"win": 1, "lose": -1, "sop": Fraction(1, 5)})]


def first_card(card):
    return Deal("player", second_card, card)


def second_card(first, second):
    unsplit = playing(1, first.value, second)
    if first.value != second.value or not isinstance(unsplit, Choose):
        return unsplit
    split = Split(first, Deal("player", playing, 2, first.value), Deal("player", playing, 1, first.value), most=4)
    return Choose(Situation("Pairs", str(first.value), "any"), {**dict(unsplit.actions), "split": split})


def playing(stake, total, card):
    total += card.value
    if total > 12:
        return Pay("lose", stake)
    actions = {
        "stand": Showdown(Deal("dealer", house, 0), settle, stake, total),
        "hit": Deal("player", playing, 1, total),
    }
    return Choose(Situation("Totals", f"{total} for {stake}", "any"), actions)


def house(total, card):
    return total + card.value if total + card.value > 6 else Deal("dealer", house, total + card.value)


def settle(stake, total, his):
    return Pay("sop" if his > 12 else "win" if total > his else "lose", stake)


@pytest.mark.one_quick_case
@pytest.mark.parametrize("row", [*BOUNDS[:2], *map(thorough, BOUNDS[2:])], ids=lambda row: row["command"])
@pytest.mark.parametrize("flag", ["", "--fast"])
def test_a_value_lies_between_those_of_knowing_less_and_knowing_more(row, flag, document):
    value = reduce(getitem, row["figure"].split("."), document(f"{row['command']} --splits best {flag}"))["value"]
    assert float(row["at_least"]) - 1e-12 <= value <= float(row["at_most"]) + 1e-12


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("game", "cards"),
    [
        (BLACKJACK, THREES),
        (Pairs(), "4c " * 5 + "5c " * 5 + "6c " * 5),
        thorough(BLACKJACK.with_rules(max_hands=3, peek=False), "Ac 4c 6c 6c 6c 6c 6c 8c" + " Kc" * 11),
        thorough(BLACKJACK.with_rules(resplit_aces=True, hit_split_aces=True), "Ac " * 5 + "6c 6c 9c" + " Kc" * 12),
        thorough(analyzer.game("free-bet", insurance=False, max_hands=3), "Ac 4c 4c 4c 4c 5c 8c" + " Kc" * 12),
        thorough(analyzer.game("double-exposure", double_on="any", max_hands=3), "Ac 6c 6c 6c 6c 8c" + " Kc" * 12),
        thorough(analyzer.game("pontoon-prague", insurance=False, original_bet_only=True), THREES),
        thorough(analyzer.game("pontoon-british"), "Ac Ac Ac 4c 8c 8c 8c 8c" + " Kc" * 12),
        thorough(analyzer.game("spanish-21", insurance=False, max_hands=3), SEVENS),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_a_small_shoe_is_worth_what_dealing_it_out_gives(game, cards):
    solution, dealt = solve(game, shoe_with(cards)), plain(game).distribution(parse_cards(cards))
    assert solution.splits
    assert (solution.ev, solution.variance) == (mean(dealt), variance(dealt))
    assert solve(game, shoe_with(cards), exact=False).ev == pytest.approx(mean(dealt), abs=1e-14)
    assert sum(paid.net * paid.frequency for paid in solution.settlements) == mean(dealt)
    assert dict(solution.distribution) == (pytest.approx(dict(dealt), abs=5e-4) if solution.resplits else dealt)


def test_tens_are_split_just_once():
    game, situation = analyzer.game("blackjack"), {"player": "T T", "dealer": "6"}
    value = hand(game, **situation).actions["split"]
    assert value == analyzer.hand(game.with_rules(max_hands=2), splits="cdp1", **situation).actions["split"]
    assert round(float(value), 3) == 0.567
    again = hand(game, after="split", **situation)
    assert (again.best, again.splits) == ("stand", "best")
    assert again.actions["split"] == hand(game.with_rules(max_hands=3), after="split", **situation).actions["split"]
    split = analyzer.explain(game, splits="best", **situation).root.branches[-1]
    assert [(part.label, part.value) for part in split.branches] == [
        ("first hand", value / 2),
        ("second hand", value / 2),
    ]


def test_a_split_is_worth_its_hands():
    game, shoe = analyzer.game("blackjack", double_on="9-11", max_hands=2), Shoe.decks(1)
    left = shoe.without("2 2 6")
    hands = [hand(game, shoe, player=f"2 {card}", dealer="6", after="split") for card in "A23456789T"]
    value = (
        2 * sum(each.actions[each.best] * count for each, count in zip(hands, left.counts(), strict=True)) / left.size
    )
    assert hand(game, shoe, player="2 2", dealer="6").actions["split"] == value
    assert round(float(value), 6) == 0.265594
    split = analyzer.explain(game, shoe, player="2 2", dealer="6", splits="best").root.branches[-1]
    assert [part.value for part in split.branches] == [value / 2] * 2
    assert sum(card.share for card in split.branches[0].branches) == value / 2


@pytest.mark.parametrize("splits_so_far", [1, 2])
def test_splitting_again_is_worth_the_best_of_the_hands_that_it_can_make(splits_so_far):
    advice = hand(BLACKJACK, shoe_with(THREES), player="3 3", dealer="6", after=["split"] * splits_so_far)
    left = Counter(parse_cards(THREES)) - Counter(parse_cards("6c " + "3c " * (2 + splits_so_far)))
    fewer_hands = plain(BLACKJACK.with_rules(max_hands=4 - splits_so_far))
    seats = {"player": parse_cards("3 3"), "dealer": parse_cards("6")}
    assert advice.actions["split"] == fewer_hands.values({tuple(left.elements()): 1}, seats)["split"]


@pytest.mark.parametrize(
    ("name", "rules", "decks"),
    [
        ("blackjack", {"double_on": "9-11", "max_hands": 2}, 1),
        thorough("double-exposure", {"double_on": "any"}, 6),
        thorough("spanish-21", {"bonus_after_split": False}, 2),
        thorough("free-bet", {}, 1),
        thorough("pontoon-prague", {"original_bet_only": True}, 1),
        thorough("pontoon-british", {}, 1),
    ],
    ids=str,
)
def test_neither_a_chart_nor_a_convention_does_better(name, rules, decks):
    game = analyzer.game(name, **rules)
    shoe = Shoe.decks(decks, game.deck)
    chart = analyzer.chart(game, shoe, splits="best")
    assert chart.optimal_ev == solve(game, shoe).ev
    assert chart.optimal_ev >= max(chart.ev, *(analyzer.solve(game, shoe, splits=each).ev for each in ("cdz", "cdp1")))
    assert chart.ev == analyzer.solve(game, shoe, strategy=chart, splits="cdz").ev


@pytest.mark.parametrize("name", ["blackjack", *map(thorough, ["pontoon-prague", "spanish-21", "double-exposure"])])
def test_the_splits_that_a_bound_rules_out_change_nothing(name):
    game, random, skipped = analyzer.game(name), np.random.default_rng(3), 0
    for size in (70, 100, 280):
        shoe = Shoe.from_counts(random.multivariate_hypergeometric(Shoe.decks(6, game.deck).counts(Kinds.CARDS), size))
        quick = evaluate_round(model_of(game), shoe, exact=False)
        full = evaluate_round(
            model_of(game), shoe, exact=False, strategy=np.full(len(quick.graph.table.states), FREE, np.int8)
        )
        assert quick.value(quick.graph.root) == pytest.approx(full.value(quick.graph.root), abs=1e-15)
        splits = quick.graph.layers.groups.splits
        left_out = splits[(quick.values[splits] == UNVALUED) & quick.possible[splits]].tolist()
        for split in left_out[::7]:
            assert quick.value(split) == pytest.approx(full.value(split), abs=1e-15)
        skipped += len(left_out)
    assert skipped > 50


@pytest.mark.parametrize(("game", "cards"), [(BLACKJACK, THREES), thorough(analyzer.game("spanish-21"), SEVENS)])
def test_a_solution_keeps_its_play_on_other_shoes(game, cards):
    """The shoe less an unseen card is worth what the shoe is, on average, only if the play is the very same."""
    shoe = shoe_with(cards + " Kc Kc")
    solution, held = solve(game, shoe), Counter(parse_cards(cards + " Kc Kc"))
    shoes = [shoe, *(shoe.without([card]) for card in held)]
    own, *others = analyzer.solve_many(game, [each.counts(Kinds.CARDS) for each in shoes], strategy=solution)
    assert own == pytest.approx(solution.ev, abs=1e-13)
    assert np.average(others, weights=list(held.values())) == pytest.approx(own, abs=1e-13)
    assert pickle.loads(pickle.dumps(solution)).ev == solution.ev
    assert evaluation_of(solved_of(solution)).exceptions.size


def test_a_round_of_several_bets_plays_its_splits_so():
    shoe = shoe_with(THREES + " Kc" * 8)
    game = BLACKJACK.with_rules(max_hands=2)
    assert solve(game, shoe).ev != analyzer.solve(game, shoe, splits="cdz").ev
    round_ = analyzer.solve_round(game, shoe=shoe, wager={"main": 1, "perfect-pairs": 1}, splits="best")
    side = analyzer.solve(game, shoe, bet="perfect-pairs")
    assert sum(net * chance for net, chance in round_.distribution.items()) == solve(game, shoe).ev + side.ev


@pytest.mark.parametrize("wager", [None, thorough({"main": 1, "buster": 1})])
def test_the_simulator_stops_at_the_chosen_number_of_hands(wager):
    game, shoe = BLACKJACK.with_rules(double_on="none"), Shoe.from_counts("0,0,0,0,2,2,2,2,2,14")
    values = [hand(game.with_rules(max_hands=most), shoe, player="T T", dealer="8").actions for most in (2, 3, 4)]
    assert values[0]["stand"] < values[0]["split"] < values[1]["split"] == values[2]["split"]
    log = log_of(analyzer.simulate(game, 5000, shoe, splits="best", wager=wager))
    for up, most in (("8", 3), ("6", 4)):
        hands = [row["player"].split(" | ") for row in log if row["dealer"][0] == up]
        assert max(map(len, hands)) == most
    assert not analyzer.verify(game, log, shoe, splits="best", diagnose=False).faults


def test_the_extremes_of_a_round_are_those_of_the_hands_chosen():
    """No pair can be split twice here but tens, which are split once at most."""
    game, shoe = BLACKJACK.with_rules(double_on="none"), Shoe.from_counts("0,2,2,2,2,2,2,1,0,13")
    solution = solve(game, shoe)
    assert not solution.resplits
    assert solved_of(solution).extremes.stake == 2 == max(solution.distribution)


@pytest.mark.thorough
@pytest.mark.parametrize(("game", "cards"), [(BLACKJACK, THREES), (analyzer.game("spanish-21"), SEVENS)])
def test_the_simulator_and_the_verifier_play_split_hands_alike(game, cards):
    shoe = shoe_with(cards)
    logs = {method: log_of(analyzer.simulate(game, 20_000, shoe, splits=method)) for method in ("best", "cdz")}
    own, other = (analyzer.verify(game, log, shoe, splits="best", diagnose=False) for log in logs.values())
    assert (own.verdict, own.mistakes, own.strategy_ev) == ("consistent", (), solve(game, shoe).ev)
    assert not other.faults
    assert other.mistakes


@pytest.mark.thorough
def test_a_log_that_never_splits_again_has_no_fault():
    log = log_of(analyzer.simulate(BLACKJACK.with_rules(max_hands=2), 20_000, splits="best"))
    assert any(row["player"].startswith("8 8") and "|" in row["player"] for row in log)
    result = analyzer.verify(BLACKJACK, log, splits="best", diagnose=False)
    assert (result.verdict, result.faults) == ("consistent", ())


@pytest.mark.thorough
def test_a_split_hands_mistake_costs_what_hand_says():
    game, shoe = BLACKJACK.with_rules(max_hands=2), Shoe.decks(1)
    log = log_of(analyzer.simulate(game, 99, shoe, splits="best"))
    log.append(
        log[0] | {"round": 100, "player": "8 3 | 8 T", "dealer": "6 T 4", "actions": "split stand | stand", "net": -2}
    )
    (mistake,) = analyzer.verify(game, log, shoe, splits="best", diagnose=False).mistakes
    values = hand(game, shoe, player="8 3", dealer="6", after="split").actions
    assert mistake.cost == (values["double"] - values["stand"]) / 100


@pytest.mark.parametrize("cards", [0, 1, 2])
@pytest.mark.parametrize("splits", ["best", "cdp1"])
def test_a_split_of_cards_that_may_not_have_been_dealt_is_refused(cards, splits):
    hand = Deal("player", lambda card: Pay("win" if card.value > 5 else "lose"))

    def after(left, *_):
        actions = {"fold": Pay("lose"), "split": Split(analyzer.Card(8), hand, hand)}
        return Deal("player", after, left - 1) if left else Choose(Situation("Start", "Any", "Move"), actions)

    class Early(Game):
        def bets(self):
            return [Bet("main", "Main bet", after(cards), {"win": 1, "lose": -1})]

    with pytest.raises(analyzer.GameError, match="comes before two of its card"):
        analyzer.solve(Early(), splits=splits)
