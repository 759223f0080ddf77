"""What each line of a strategy gives up, exactly, and the hands in which it does.

A strategy's cost is the sum, over the decisions that it comes to, of what its action gives up there if play is the best
from then on. So each line, and each exception, has its own share of that.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.engines.lists import ExampleHand, ListException, PracticeHand, PricedLine
from analyzer.engines.poker.betting import Choice, End
from analyzer.engines.poker.endings import Draws
from analyzer.engines.poker.lists.decisions import vocabularies_at
from analyzer.engines.poker.lists.examples import Examples
from analyzer.engines.poker.lists.policy import ListPolicy
from analyzer.engines.poker.play import NOT_ALLOWED
from analyzer.engines.poker.solved import PokerSolved
from analyzer.support.arrays import Integers, Whole

#: A line's example is the first of so many of its hands that is played rightly, and can come in some order.
_CANDIDATES = 8


class Wrong(NamedTuple):
    """The positions that a strategy comes to at a choice and plays wrongly, with how many deals each has."""

    positions: Integers
    deals: Whole
    #: In the units of the choice's values. They are Python's integers, since their sums can pass 64 bits.
    costs: np.ndarray


class Pricing:
    def __init__(self, solved: PokerSolved, policy: ListPolicy, optimal: PokerSolved) -> None:
        self._solved, self._policy, self._optimal = solved, policy, optimal.play
        self._choices = solved.round.betting.choices

    def prices(self) -> list[PricedLine]:
        count = len(self._policy.lines)
        frequencies, costs = [Fraction(0)] * count, [Fraction(0)] * count
        examples: dict[int, tuple[int, ExampleHand]] = {}
        for choice in self._choices:
            (lines, _), wrong = self._policy.applied(self._solved, choice), self._wrong(choice)
            deals = np.zeros(count, np.int64)
            np.add.at(deals, lines, self._solved.play.reached_positions(choice).astype(np.int64))
            for line, example in self._examples(choice, np.flatnonzero(deals).tolist()).items():
                frequencies[line] += int(deals[line]) * self._chance(choice)
                costs[line] += wrong.costs[lines[wrong.positions] == line].sum() * self._cost(choice)
                examples[line] = max(
                    examples.get(line, (0, example)), (int(deals[line]), example), key=lambda each: each[0]
                )
        return [
            PricedLine(each, frequencies[place], costs[place], examples[place][1] if place in examples else None)
            for place, each in enumerate(self._policy.lines)
        ]

    def exceptions(self) -> list[ListException]:
        merged: dict[tuple[int, str, str, str], ListException] = {}
        for each in sorted(
            (each for choice in self._choices for each in self._exceptions(choice)), key=lambda each: -each.cost
        ):
            if first := merged.get(each[:4]):
                each = first._replace(frequency=first.frequency + each.frequency, cost=first.cost + each.cost)
            merged[each[:4]] = each
        return sorted(merged.values(), key=lambda each: -each.cost)

    def practice_hands(self, count: int) -> list[PracticeHand]:
        random, play, hands = np.random.default_rng(0), self._solved.play, []
        chances = [float(int(play.reached_positions(choice).sum()) * self._chance(choice)) for choice in self._choices]
        for choice, dealt in zip(
            self._choices, random.multinomial(count, np.divide(chances, sum(chances))), strict=True
        ):
            if dealt:
                totals = np.cumsum(play.reached_positions(choice))
                positions = np.searchsorted(totals, random.integers(totals[-1], size=dealt), "right")
                examples = Examples(self._solved, choice, positions, random)
                lines, actions = self._policy.applied(self._solved, choice)
                for at, values in enumerate(self._values(choice, positions).tolist()):
                    by_name = {
                        name: value for name, value in zip(examples.names(at), values, strict=True) if value > -np.inf
                    }
                    if examples.is_reached[at]:
                        hand = examples.hand(at, actions[positions[at]])
                        hands.append(PracticeHand(hand, int(lines[positions[at]]), by_name, choice.is_draw))
        return [hands[at] for at in random.permutation(len(hands))]

    def _values(self, choice: Choice, positions: Integers) -> np.ndarray:
        """By position and action, in initial bets. An action that is not allowed has minus infinity."""
        optimal, level, worth = self._optimal, self._optimal.level_of(choice), float(self._optimal.worth(choice))
        if isinstance(endings := optimal.positions.endings, Draws) and choice.is_draw:
            return np.asarray(optimal.ending_values(End(choice.stakes))[endings.of_holds[positions]] * worth)
        entries = optimal.positions.entries(level)[positions]
        gains = optimal.gains(choice, entries)
        first = optimal.values(choice, level)[entries] - gains.max(axis=0)
        return np.where(gains == NOT_ALLOWED, -np.inf, (first + gains) * worth).T

    def _chance(self, choice: Choice) -> Fraction:
        """That of one deal of the cards so far."""
        return Fraction(1, self._solved.setup.ways(-1, self._solved.level_of(choice)))

    def _cost(self, choice: Choice) -> Fraction:
        """What 1 of `Wrong.costs` is, in initial bets a round."""
        return self._optimal.worth(choice) * self._chance(choice)

    def _wrong(self, choice: Choice) -> Wrong:
        deals = self._solved.play.reached_positions(choice)
        positions = np.flatnonzero(deals)
        regrets = self._optimal.regrets(choice, positions, self._policy.actions(self._solved, choice)[positions])
        positions, regrets = positions[regrets > 0], regrets[regrets > 0]
        return Wrong(positions, deals[positions], regrets.astype(object) * deals[positions].astype(object))

    def _examples(self, choice: Choice, lines: list[int]) -> dict[int, ExampleHand]:
        """For each line, one of its hands from the middle of their range."""
        by_position, actions = self._policy.applied(self._solved, choice)
        reached, picks = self._solved.play.reached_positions(choice) > 0, []
        for line in lines:
            its = np.flatnonzero((by_position == line) & reached)
            picks.append(np.random.default_rng(line).choice(its, _CANDIDATES))
        positions = np.concatenate([np.zeros(0, np.int64), *picks])
        examples = Examples(self._solved, choice, positions)
        is_right = self._optimal.regrets(choice, positions, actions[positions]) == 0
        merits = (2 * examples.is_reached + is_right).reshape(-1, _CANDIDATES)
        best = merits.argmax(axis=1) + _CANDIDATES * np.arange(len(lines))
        return {line: examples.hand(at, actions[positions[at]]) for line, at in zip(lines, best.tolist(), strict=True)}

    def _exceptions(self, choice: Choice) -> Iterator[ListException]:
        optimal, level, wrong = self._optimal, self._optimal.level_of(choice), self._wrong(choice)
        lines, actions = self._policy.applied(self._solved, choice)
        better = optimal.chosen(choice)[optimal.positions.entries(level)[wrong.positions]].astype(np.int64)
        played = actions[wrong.positions].astype(np.int64)
        own, shown = optimal.positions.cards(level, wrong.positions)
        groups = defaultdict[tuple[int, str, str, str], list[int]](list)
        for words in vocabularies_at(self._solved.round, choice):
            its = np.flatnonzero(words.is_for(own))
            said = words.exceptions(choice, own[its], shown[its], played[its], better[its])
            for at, line, key in zip(its.tolist(), lines[wrong.positions[its]].tolist(), said, strict=True):
                groups[line, *key].append(at)
        by_deal = wrong.costs // wrong.deals.astype(object)
        worst = np.array([max(members, key=by_deal.__getitem__) for members in groups.values()], np.int64)
        examples = Examples(self._solved, choice, wrong.positions[worst])
        for at, (kind, members) in enumerate(groups.items()):
            frequency = int(wrong.deals[members].sum()) * self._chance(choice)
            cost = wrong.costs[members].sum() * self._cost(choice)
            yield ListException(*kind, frequency, cost, examples.hand(at, better[worst[at]]))
