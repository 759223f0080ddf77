"""`Dealing` and `JointRounds` are enough: with them a plain engine gives `simulate`, `vectors` and `solve_round`."""

from collections import Counter, defaultdict
from functools import cached_property

import numpy as np
import pytest

import analyzer
from analyzer import Choose, Pay, Shoe, engines
from analyzer.cards.notation import format_cards, parse_cards
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.dealing import Dealer, Dealing, DealtRounds, HandResult, PlayedBoxes, Vector
from analyzer.engines.rounds import JointRounds
from analyzer.support.phrases import Phrases
from tests.oracles.plain_engine import PlainEngine, dealt, seat_of
from tests.oracles.thirteen import DEALER_STANDS_ON, TARGET, Thirteen

GAME, SHOE = Thirteen(), Shoe.from_counts([0, 0, 0, 8, 8, 8, 8, 0, 0, 0])


class PlainRules(BetRules):
    roles = kinds = pays = None
    dealt_seats, opening_cards, actions = ("player", "dealer"), (2, 1), ("stand", "hit", "double")

    def most_cards(self, seat):
        return TARGET


def play(solved, draw):
    """One box's round: its cards by seat, its actions and its pay. `draw` gives a seat's card at a place."""
    (step, left), cards, actions = solved.start, {"player": [], "dealer": []}, []
    while not isinstance(step, Pay):
        if isinstance(step, Choose):
            action, step = step.actions[solved.choice(step, left)]
            actions.append(action)
            continue
        held = cards[seat_of(step)]
        held.append(card := draw(seat_of(step), len(held)))
        kind = solved.bet.partition.index(card)
        step, left = dealt(step, card), (*left[:kind], left[kind] - 1, *left[kind + 1 :])
    return cards, actions, step


def one_word_each(texts):
    return Phrases.of_rows(texts, np.arange(len(texts))[:, None])


class PlainDealer(Dealer):
    """One bet, from a fresh shoe each round."""

    def __init__(self, solved, boxes):
        self.solved, self.boxes = solved, boxes
        self.pays = [Pay.of(()), *(step for step in solved.engine.steps if isinstance(step, Pay))]
        self.results = [HandResult(0, pay, pay.net(solved.bet.paytable)) for pay in self.pays]

    def deal(self, random, rounds, batch, *, for_log=False):
        for done in range(0, rounds, batch):
            played = [box for _ in range(min(batch, rounds - done)) for box in self.round(random)]
            shown, actions, settlements = zip(*played, strict=True)
            settlements = np.reshape(settlements, (-1, self.boxes, 1, 1))
            nets = np.array([float(result.net) for result in self.results])[settlements[..., 0]]
            cards = {seat: one_word_each([format_cards(each[seat]) for each in shown]) for seat in shown[0]}
            no_count, words = np.zeros(0, int), PlayedBoxes(cards, [one_word_each(actions)])
            yield DealtRounds(settlements, nets, np.ones(len(nets), bool), no_count, no_count, words)

    def round(self, random):
        cards = self.solved.bet.partition.cards
        shoe = iter(random.permutation(np.repeat(range(len(cards)), self.solved.start[1])))
        table = defaultdict(lambda: cards[next(shoe)])
        for box in range(self.boxes):
            held, actions, pay = play(self.solved, lambda seat, at, box=box: table[seat, at, seat == "player" and box])
            yield held, " ".join(actions), self.pays.index(pay)


class PlainDealing(Dealing):
    @property
    def rules(self):
        return PlainRules(self.engine.game, self.engine.bet)

    def dealer(self, solved, conditions):
        return PlainDealer(solved, conditions.boxes)

    def vectors(self, shoe):
        (seven,) = parse_cards("7")
        cards, actions, pay = play(self.engine.solve(shoe, exact=True), lambda seat, at: seven)
        deck, net = (seven,) * 3, pay.net(self.engine.bet.paytable)
        return [Vector(1, deck, cards, tuple(actions), (tuple(cards["player"]),), cards, net, str(pay))]


class PlainJointRounds(JointRounds):
    def dealer(self, bets, conditions):
        return PlainDealer(*bets, conditions.boxes)


class DealingEngine(PlainEngine):
    dealing = cached_property(PlainDealing)
    joint_rounds = PlainJointRounds()


@pytest.fixture
def use_plain_engine(monkeypatch):
    return lambda: monkeypatch.setattr(engines, "ENGINES", [f"{__name__}:DealingEngine"])


@pytest.mark.parametrize("wager", [None, {"main": 1}])
def test_a_log_and_its_summary(use_plain_engine, wager):
    usual = analyzer.simulate(GAME, 300, SHOE, stakes=[1, 2], wager=wager)
    fields, ev = usual.fields, usual.ev
    use_plain_engine()
    simulation = analyzer.simulate(GAME, 300, SHOE, stakes=[1, 2], wager=wager)
    assert (simulation.fields, simulation.ev) == (fields, ev)
    nets = Counter()
    for row in (dict(zip(fields, cells, strict=True)) for cells in simulation.rows()):
        player, dealer = (sum(card.value for card in parse_cards(row[seat])) for seat in ("player", "dealer"))
        assert player > TARGET or dealer >= DEALER_STANDS_ON
        sign = -1 if player > TARGET else 1 if dealer > TARGET else np.sign(player - dealer)
        assert int(row["net"]) == sign * int(row["stake"]) * (2 if "double" in row["actions"] else 1)
        nets[row["round"]] += int(row["net"])
    assert simulation.round.counts == Counter(nets.values())
    assert abs(simulation.summary.mean - ev) < 4 * simulation.summary.standard_error


def test_a_round_is_estimated_where_the_engine_counts_none(use_plain_engine, monkeypatch):
    exact = analyzer.solve_round(GAME, [1, 2], SHOE)
    for name in ("ROUNDS", "MORE_ROUNDS"):
        monkeypatch.setattr(f"analyzer.rounds.sample.{name}", 1000)
    use_plain_engine()
    found = analyzer.solve_round(GAME, [1, 2], SHOE)
    assert (found.ev, exact.simulation) == (exact.ev, None)
    assert abs(found.variance - exact.variance) < 4 * found.simulation.variance_error


def test_vectors(use_plain_engine):
    use_plain_engine()
    assert analyzer.check_vectors(GAME, lambda vector: -1, SHOE) == 1


def test_the_long_run_gets_the_one_refusal(use_plain_engine):
    use_plain_engine()
    with pytest.raises(analyzer.StudyError, match="an engine that cannot deal to a cut card"):
        analyzer.long_run(GAME, 0.5, SHOE)
