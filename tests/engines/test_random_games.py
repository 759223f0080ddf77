"""Games made of random steps, against dealing real cards: those that are face down too, and in their real order."""

from collections import Counter, defaultdict
from fractions import Fraction
from random import Random
from typing import NamedTuple

import pytest

import analyzer
from analyzer import Bet, Card, Choose, Deal, DealDown, Deck, Game, Kinds, Offer, Pay, Peek, Showdown, Situation, Turn
from tests.oracles import mean

CARDS = [Card(1, "s")] * 3 + [Card(2, "s")] * 2 + [Card(2, "h")] * 3 + [Card(13, "s")] * 3 + [Card(0)] * 2
PAYTABLE = {"big": Fraction(7, 2), "win": 1, "push": 0, "half": Fraction(-1, 2), "lose": -1}


class Round(NamedTuple):
    seed: int
    steps: int = 0
    score: int = 0
    down: int = 2
    peeked: bool = False

    def step(self):
        random, on = Random(str(self)), self._replace(steps=self.steps + 1)
        kind = random.choice(["deal", "deal", "choose", "choose", "peek", "peek", "offer", "wager", "turn", "end"])
        if self.steps >= 4 or kind == "end":
            return Pay(random.choice(list(PAYTABLE)), 2) if random.random() < 0.3 else self.showdown(settle, self.score)
        cell, other = Situation("Any", str(self), "any"), on._replace(score=self.score + 1)
        if kind == "choose":
            return Choose(cell, {"this": on.step(), "that": other.step(), "quit": Pay("half")})
        if kind == "offer":
            return Offer(f"offer {self.steps}", cell, other.step(), on.step())
        if kind == "wager":
            both, play = self.showdown(settle_both, self.score), self.showdown(settle, self.score)
            return Offer("wager", cell, both, play, self.showdown(settle, self.score + 1))
        if kind == "peek" and self.down == 2 and not self.peeked:
            sought = random.choice([(Card(13),), (Card(1), Card(0)), ((Card(1), Card(13)),)])
            return Peek("it", "dealer", sought, Pay("lose"), on._replace(peeked=True).step())
        if kind == "turn" and self.down:
            return Turn("dealer", take, on._replace(down=self.down - 1), False)
        return Deal("player", take, on, self.seed % 2 == 1)

    def showdown(self, *settling):
        return Showdown((Turn if self.down else Deal)("dealer", house_takes, 0), *settling)


def take(round_, tells_suits, card):
    return round_._replace(score=(round_.score + card.value + (tells_suits and card == Card(2, "h"))) % 7).step()


def house_takes(total, card):
    return Deal("dealer", house_takes, 5) if total + card.value == 2 else total + card.value


def settle(score, total):
    return Pay(Random(f"{score} {total}").choice([*PAYTABLE, "lose"]))


def settle_both(score, total):
    return settle(score, total) + settle(score + 1, total)


def drawn(worlds):
    """A world is the cards that are face down and those that are left. Each comes with its chance."""
    for (down, left), chance in worlds.items():
        for card, copies in Counter(left).items():
            at = left.index(card)
            yield card, down, left[:at] + left[at + 1 :], chance * copies / len(left)


def shown(step, worlds):
    turned = ((down[0], down[1:], left, chance) for (down, left), chance in worlds.items())
    by_card = defaultdict(Counter)
    for card, down, left, chance in drawn(worlds) if isinstance(step, Deal) else turned:
        by_card[card][down, left] += chance
    return by_card


def peeked(step, worlds, finds):
    def has_it(down):
        ranks = [Card(card.rank) for card in down]
        return ranks[0] in step.cards or tuple(sorted(ranks)) in step.cards

    return {world: chance for world, chance in worlds.items() if has_it(world[0]) == finds}


def actions_of(step):
    return dict(step.actions) if isinstance(step, Choose) else {"decline": step.decline, step.name: step.accept}


def nets(step, worlds, settling=None):
    """The chance of each net together with these worlds, which the player cannot tell apart."""
    match step:
        case Deal() | Turn():
            parts = (
                nets(step.then(*step.arguments, card), some, settling) for card, some in shown(step, worlds).items()
            )
            return sum(parts, Counter())
        case DealDown():
            return nets(step.then, {((*down, card), left): chance for card, down, left, chance in drawn(worlds)})
        case Peek():
            return nets(step.found, peeked(step, worlds, True)) + nets(step.otherwise, peeked(step, worlds, False))
        case Choose() | Offer():
            return max((nets(each, worlds) for each in actions_of(step).values()), key=mean)
        case Showdown():
            return nets(step.house, worlds, step)
        case Pay():
            return Counter({sum(PAYTABLE[line] * stake for line, stake in step.parts): sum(worlds.values())})
    return nets(settling.settle(*settling.arguments, step), worlds)


def first_decision(start, worlds, card):
    """The first choice or offer that follows the player's card, if there is one before the next card."""
    for _ in range(2):
        start, worlds = start.then, {((*down, card), left): chance for card, down, left, chance in drawn(worlds)}
    step, worlds = start.then(*start.arguments, card), shown(start, worlds)[card]
    if isinstance(step, Peek):
        step, worlds = step.otherwise, peeked(step, worlds, False)
    return (step, worlds) if isinstance(step, Choose | Offer) else (None, worlds)


def random_game(seed):
    start = DealDown("dealer", DealDown("dealer", Deal("player", take, Round(seed), seed % 2 == 1)))
    bet = Bet("main", "Main", start, PAYTABLE, Kinds.VALUES.with_suits("2"))
    return type("Random", (Game,), {"deck": Deck(CARDS), "decks": 1, "bets": lambda _: [bet]})()


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(20))
def test_the_simulators_rounds_replay_and_a_wrong_net_does_not(seed):
    game = random_game(seed)
    played = analyzer.simulate(game, 500)
    log = [dict(zip(played.fields, row, strict=True)) for row in played.rows()]
    result = analyzer.verify(game, log, diagnose=False)
    assert (result.verdict, "cards" in result.checked) == ("consistent", True)
    log[200] = log[200] | {"net": 100}
    assert [fault[:3] for fault in analyzer.verify(game, log, diagnose=False).faults] == [("payout", 1, 201)]


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(50))
def test_solve_and_hand_against_dealing_every_card(seed):
    game = random_game(seed)
    start, fresh = game.bet().start, {((), tuple(CARDS)): Fraction(1)}
    chances = +nets(start, fresh)
    assert analyzer.solve(game).distribution == chances
    assert analyzer.solve(game, exact=False).ev == pytest.approx(mean(chances))
    for card in set(CARDS):
        step, worlds = first_decision(start, fresh, card)
        if step is None:
            continue
        values = {name: mean(nets(each, worlds)) / sum(worlds.values()) for name, each in actions_of(step).items()}
        try:
            advice = analyzer.hand(game, player=card)
        except analyzer.HandError:  # Declining leads to a card, which has not been given.
            assert isinstance(step, Offer)
            continue
        if isinstance(step, Choose):
            assert advice.actions == values
        elif step.wager:
            assert advice.insurance == values["wager"] - values["decline"]
        else:
            assert advice.actions[step.name] == values[step.name]
            assert (advice.best == step.name) == (values[step.name] > values["decline"])
