"""`Replay` is enough for `verify`: a second engine, which walks a game's own steps in Python, finds the same."""

from functools import cached_property

import numpy as np
import pytest

import analyzer
from analyzer import Choose, Pay, Shoe, engines
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels import logged
from analyzer.engines.replay import LoggedPlay, Mistake, Replay
from analyzer.support.errors import StudyError
from tests.oracles.plain_engine import PlainEngine, dealt, seat_of
from tests.oracles.thirteen import Thirteen

GAME, SHOE = Thirteen(), Shoe.from_counts([0, 2, 3, 3, 2, 3, 2, 0, 0, 1])


class PlainRules(BetRules):
    dealt_seats, opening_cards, actions = ("player", "dealer"), (2, 1), ("stand", "hit", "double")

    def __init__(self, engine):
        super().__init__(engine.game, engine.bet)
        self.engine = engine

    @property
    def roles(self):
        return self.engine.roles

    @property
    def kinds(self):
        return self.bet.partition

    def most_cards(self, seat):
        return 14

    @cached_property
    def pays(self):
        return [step for step in self.engine.steps if isinstance(step, Pay)]


class PlainReplay(Replay):
    """It needs every action logged, and checks only the cards and the net."""

    def __init__(self, engine):
        self._rules = PlainRules(engine)

    @property
    def rules(self):
        return self._rules

    def replay(self, lists, rows, terms, on_choice=lambda *_: 0):
        found, self.lines = logged.blank_replay(len(rows.actions)), rows.lines
        items = [each.tolist() for each in np.split(lists.items, lists.start[1:-1])]
        for row, (cards, actions) in enumerate(zip(rows.cards, rows.actions, strict=True)):
            if pay := self.walk([items[each] for each in cards], items[actions][:], found, row, on_choice):
                found.detail[row] = number = self.rules.pays.index(pay)
                found.net[row], found.money[row] = self.rules.nets[number], terms.money[number]
                found.staked[row], found.winner[row] = terms.staked[number], self.rules.winners[number]
                if abs(found.money[row] - rows.money[row, 0]) > rows.leeway[row]:
                    found.fault[row] = logged.WRONG_NET
        return found

    def walk(self, cards, actions, found, row, on_choice):
        """The row's settlement, or None if a seat has too few cards."""
        rules, step, used, removed = self.rules, self.rules.bet.start, [0, 0], []
        order = found.card_order[row]
        order[logged.OPENING] = sum(rules.opening_cards)
        while not isinstance(step, Pay):
            if isinstance(step, Choose):
                action = actions.pop(0)
                found.regret[row] += on_choice(step, removed, action, self.lines[row])
                step = step.actions[action][1]
                continue
            seat = rules.seats.index(seat_of(step))
            if used[seat] == len(cards[seat]):
                found.fault[row], found.culprit[row], found.detail[row] = logged.TOO_FEW_CARDS, seat, used[seat]
                return None
            order[logged.ORDER] += seat * len(rules.seats) ** len(removed)
            order[logged.SEEN] += 1
            removed.append(cards[seat][used[seat]])
            used[seat] += 1
            step = dealt(step, rules.kinds.cards[removed[-1]])
        return step

    def logged_play(self, optimal):
        return PlainPlay(optimal)

    def largest_mean(self, shoe, amounts, after_a_split):
        raise NotImplementedError


class PlainPlay(LoggedPlay):
    def __init__(self, optimal):
        super().__init__(optimal)
        self.slips = []

    def replay(self, lists, rows, terms):
        return self.optimal.engine.replay.replay(lists, rows, terms, self.note)

    def note(self, step, removed, action, line):
        _, fresh = self.optimal.start
        values = self.optimal.values(step, tuple(count - removed.count(kind) for kind, count in enumerate(fresh)))
        if regret := max(values) - values[action]:
            best = step.moves[np.argmax(values)]
            self.slips.append(Mistake(step.situation, step.moves[action], best, 1, regret, line))
        return regret

    @property
    def is_perfect(self):
        return not self.slips

    def policy(self):
        return None

    def mistakes(self):
        return iter(self.slips)


class ReplayingEngine(PlainEngine):
    @cached_property
    def replay(self):
        return PlainReplay(self)


@pytest.fixture(scope="module")
def sound():
    simulation = analyzer.simulate(GAME, 300, SHOE)
    rows = [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]
    return [{name: row[name] for name in ("player", "dealer", "actions", "net")} for row in rows]


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        (("7 6", "4 T", "stand", 1), "consistent"),
        (("7 6 3", "4", "hit", -1), "consistent"),
        (("7 6", "4 T", "stand", 2), "fail"),
        (("7 6", "4 3", "stand", 1), "fail"),
    ],
    ids=["sound", "poor play", "a wrong net", "a missing card"],
)
def test_both_engines_find_the_same(sound, monkeypatch, cells, verdict):
    log = [*sound[:9], dict(zip(sound[0], cells, strict=True)), *sound[9:]]
    usual = analyzer.verify(GAME, log, SHOE, diagnose=False)
    monkeypatch.setattr(engines, "ENGINES", [f"{__name__}:ReplayingEngine"])
    result = analyzer.verify(GAME, log, SHOE, layout=usual.layout, diagnose=False)
    assert (result.verdict, result.faults, result.mistakes) == (verdict, usual.faults, usual.mistakes)
    assert [fault.first_line for fault in result.faults] == [10] * (verdict == "fail")
    assert bool(result.mistakes) == (cells[2] == "hit")
    figures = [{check.name: check.expected for check in each.checks} for each in (result, usual)]
    assert figures[0] == pytest.approx(figures[1])


def test_an_engine_that_cannot_replay_refuses(sound, monkeypatch):
    monkeypatch.setattr(engines, "ENGINES", ["tests.oracles.plain_engine:PlainEngine"])
    with pytest.raises(StudyError, match="cannot replay a log"):
        analyzer.verify(GAME, sound, SHOE)
