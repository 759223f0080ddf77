"""Backward induction in whole numbers, and then the count of deals that come to each settlement.

Summing values back over a street is the costly step. So a value is kept as *terms*: for each level an array that is not
yet summed back. A decision then needs only its actions' differences, and adds one term, for the gain of choosing well.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property, reduce
from operator import iadd

import numpy as np

from analyzer.engines.poker.betting import Choice, End, Node, line_needed
from analyzer.engines.poker.endings import Draws
from analyzer.engines.poker.kernels.draws import HOLD_BITS, best_holds
from analyzer.engines.poker.payouts import Payouts
from analyzer.engines.poker.positions import Positions
from analyzer.rules.bet import Bet
from analyzer.rules.steps import Pay
from analyzer.support.arrays import Flags, Indices, Integers, Whole, narrowed
from analyzer.support.errors import RuleError

#: By level: values by its entries. A level may have millions, so arrays that are kept are as narrow as can be.
Terms = dict[int, Whole]
#: In place of a gain: the hand is not good enough for that action.
NOT_ALLOWED = np.iinfo(np.int64).min
#: A class of positions stands for at most this many, and their values are added up before they are divided.
_ORDERS_OF_SUITS = 24
_ENTRIES_AT_ONCE = 2**16


class Play:
    """A round from `start` on, under one paytable.

    `levels` gives the level of each stage. `fixed` gives the place of the action that is taken at some choices, for
    every entry or for each. The others are played perfectly, and so is a hand for which that action is not allowed.
    """

    def __init__(
        self,
        bet: Bet,
        payouts: Payouts,
        positions: Positions,
        start: Node,
        levels: Mapping[int, int],
        fixed: Mapping[Choice, int | Whole],
    ) -> None:
        self.positions, self.start, self._levels, self._fixed = positions, start, levels, fixed
        self._endings = endings = positions.endings
        self.nodes = _nodes_from(start)
        #: By end and outcome.
        self.pays = {
            end: payouts.by_outcome(end, endings.patterns.tolist(), endings.results)
            for end in self.nodes
            if isinstance(end, End)
        }
        self.nets = {pay: bet.net(pay) for pay in set[Pay]().union(*self.pays.values())}
        #: Values are whole numbers of this part of an initial bet.
        self.unit = Fraction(1, math.lcm(*(net.denominator for net in self.nets.values())))
        self._check_fits(bet)
        self._terms: dict[Node, Terms] = {}
        self._gains: dict[Choice, list[Whole]] = {}
        #: By choice, and by each of its actions that needs some hand: the entries that have it.
        self._allowed: dict[Choice, dict[int, Flags]] = {}
        self._chosen: dict[Choice, Whole] = {}
        self._by_position: dict[Choice, Whole] = {}
        self._held: dict[Choice, Indices] = {}

    def level_of(self, choice: Choice) -> int:
        return self._levels[choice.stage]

    def worth(self, choice: Choice) -> Fraction:
        """What 1 in the values at a choice's level is worth, in initial bets."""
        setup = self.positions.setup
        return self.unit / (setup.ways(self.level_of(choice), setup.last) * setup.ways_to_end)

    def chosen(self, choice: Choice) -> Whole:
        """By entry: the place of the action that is taken, or of the hold."""
        self.terms(choice)
        return self._chosen[choice]

    def gains(self, choice: Choice, entries: Whole) -> Integers:
        """By action, at these entries: what it is worth beyond the first action, with later play as here."""
        self.terms(choice)
        return self._gains_at(choice, entries)

    def values(self, node: Node, level: int) -> Integers:
        """By entry of a level: what it is worth to go on from a node."""
        return self._summed(self.terms(node), level)

    def terms(self, node: Node) -> Terms:
        if node not in self._terms:
            if isinstance(node, End):
                self._terms[node] = {self.positions.last: self._settled(node)}
            else:
                self._terms[node] = self._draw(node) if node.is_draw else self._decide(node)
        return self._terms[node]

    def ending_values(self, end: End) -> Integers:
        return self._endings.values(self._units(end))

    def endings_held(self, draw: Choice) -> Indices:
        """By position: the ending of the hold that is taken."""
        self.terms(draw)
        return self._held[draw]

    def ev(self) -> Fraction:
        """The round's value, which needs no count of its settlements."""
        setup = self.positions.setup
        values, weights = self.values(self.start, 0), self.positions.weights(0)
        # The sum can pass 64 bits. Its low bits are right even so, and floats give the high ones.
        low, near = int(values @ weights), float(np.einsum("i,i", values, weights, dtype=float))
        total = low + 2**64 * round((near - low) / 2**64)
        return total * self.unit / setup.deals

    @cached_property
    def reached(self) -> dict[Node, Whole]:
        """How many deals come to each entry of a choice's level, or to each ending of an end."""
        positions, last = self.positions, self.positions.last
        # Deals wait at the level of their last decision, so that those from one level are dealt on together.
        reached: dict[Node, Whole] = {}
        for node in self.nodes:
            waiting: Terms = {0: positions.weights(0)} if node is self.start else {}
            for earlier in self._choices_before(node):
                _add(waiting, self.level_of(earlier), reached[earlier] * self._leads_to(earlier, node))
            level = last if isinstance(node, End) else self.level_of(node)
            arrivals = (positions.forward(deals, at, level) for at, deals in waiting.items() if deals.any())
            reached[node] = narrowed(self._total(arrivals, level))
        return reached

    def reached_positions(self, choice: Choice) -> Whole:
        """As `reached`, but by position, where the last level's entries would stand for many."""
        if choice in self._by_position:
            return self._by_position[choice]
        positions, level = self.positions, self.level_of(choice)
        deals = positions.level(level).weights * np.int64(choice is self.start)
        for earlier in self._choices_before(choice):
            at = self.level_of(earlier)
            coming = self.reached_positions(earlier) * self._leads_to(earlier, choice)[positions.entries(at)]
            deals += positions.forward(coming, at, level, by_position=True) if coming.any() else 0
        self._by_position[choice] = narrowed(deals)
        return self._by_position[choice]

    def regrets(self, choice: Choice, positions: Integers, actions: Whole) -> Integers:
        """By how much these actions, or holds, fall short of what is done here at these positions."""
        if isinstance(endings := self._endings, Draws) and choice.is_draw:
            values = self.ending_values(End(choice.stakes))
            return values[self.endings_held(choice)[positions]] - values[endings.of_holds[positions, actions]]
        entries = self.positions.entries(self.level_of(choice))[positions]
        gains, each = self.gains(choice, entries), np.arange(len(entries))
        return gains[self.chosen(choice)[entries], each] - gains[actions, each]

    @cached_property
    def outcomes(self) -> dict[End, Integers]:
        """By end and outcome: how many of the setup's `deals` have it."""
        return {end: self._endings.tally(self.deals_by_ending(end)) for end in self.pays}

    def deals_by_ending(self, end: End) -> Integers:
        endings, deals = self._endings, self.reached[end].astype(np.int64)
        if not isinstance(endings, Draws):
            return deals
        draw = next(
            (node for node in self.nodes if isinstance(node, Choice) and node.is_draw and end in node.following), None
        )
        by_ending = np.zeros(len(endings.counts), np.int64)
        np.add.at(by_ending, self.endings_held(draw) if draw else endings.of_holds[:, 0], deals)
        return by_ending

    def counts(self) -> dict[Pay, int]:
        """By settlement: how many of the setup's `deals` end in it."""
        counts = Counter[Pay]()
        for end, pays in self.pays.items():
            for pay, count in zip(pays, self.outcomes[end].tolist(), strict=True):
                counts[pay] += count
        return dict(+counts)

    def _choices_before(self, node: Node) -> list[Choice]:
        return [each for each in self.nodes if isinstance(each, Choice) and node in each.following]

    def _leads_to(self, choice: Choice, node: Node) -> Flags:
        """By entry: whether what is done at a choice leads to a node. Every hold leads to the same one."""
        return np.array([each == node for each in choice.following]).take(self.chosen(choice), mode="clip")

    def _decide(self, choice: Choice) -> Terms:
        level = self.level_of(choice)
        self._allowed[choice] = {
            place: self.positions.patterns(level) & self._endings.scoring.bit(line) != 0
            for place, line in enumerate(map(line_needed, choice.actions))
            if line
        }
        size, fixed = len(self.positions.weights(level)), self._fixed.get(choice)
        chosen = np.zeros(size, np.min_scalar_type(-len(choice.actions)))
        best = np.zeros(size, np.result_type(np.int8, *self._gains_of(choice)))
        for start in range(0, size, _ENTRIES_AT_ONCE):
            some = slice(start, min(start + _ENTRIES_AT_ONCE, size))
            gains = self._gains_at(choice, some)
            most = gains[0].copy()
            for place in range(1, len(gains)):
                np.putmask(chosen[some], gains[place] > most, place)
                np.maximum(most, gains[place], out=most)
            for place in range(len(gains)) if fixed is not None else ():
                is_taken = (gains[place] != NOT_ALLOWED) & (np.broadcast_to(np.asarray(fixed), size)[some] == place)
                np.putmask(chosen[some], is_taken, place)
                np.putmask(most, is_taken, gains[place])
            best[some] = most
        self._chosen[choice] = chosen
        if fixed is not None:  # They are seldom asked for, and can be worked out again.
            del self._gains[choice]
        return _add(dict(self.terms(choice.following[0])), level, best)

    def _gains_of(self, choice: Choice) -> list[Whole]:
        """By action after the first, and by entry."""
        if choice not in self._gains:
            level, (first, *others) = self.level_of(choice), map(self.terms, choice.following)
            self._gains[choice] = [narrowed(self._summed(_less(other, first), level)) for other in others]
        return self._gains[choice]

    def _gains_at(self, choice: Choice, entries: Whole | slice) -> Integers:
        count = len(self.positions.weights(self.level_of(choice))[entries])
        gains = np.zeros((len(choice.actions), count), np.int64)
        for place, of_action in enumerate(self._gains_of(choice), 1):
            gains[place] = of_action[entries]
        for place, is_allowed in self._allowed[choice].items():
            gains[place, ~is_allowed[entries]] = NOT_ALLOWED
        return gains

    def _draw(self, choice: Choice) -> Terms:
        endings, (end,) = self._endings, choice.following
        assert isinstance(endings, Draws)
        assert isinstance(end, End)
        values, hands = self.ending_values(end), len(endings.of_holds)
        chosen, held = np.empty((2, hands), np.int32)
        if (fixed := self._fixed.get(choice)) is None:
            best_holds(endings.of_holds, values, endings.counts, self._units(end).astype(float) ** 2, chosen, held)
        else:
            chosen[:] = fixed
            held[:] = endings.of_holds[np.arange(hands), chosen]
        self._chosen[choice], self._held[choice] = chosen, held
        return {self.positions.last: values.take(held)}

    def _settled(self, end: End) -> Integers:
        """By entry of the last level. Where there is a draw, only a fold ends a round without one."""
        values = self.ending_values(end)
        return values[self._endings.of_holds[:, 0]] if isinstance(self._endings, Draws) else values

    def _summed(self, terms: Terms, level: int) -> Integers:
        sums = (self.positions.back(values.astype(np.int64), level, at) for at, values in terms.items())
        return self._total(sums, level)

    def _total(self, parts: Iterator[Integers], level: int) -> Integers:
        """The sum of some new arrays by entry, which is made in the first of them."""
        total = next(parts, None)
        return np.zeros(len(self.positions.weights(level)), np.int64) if total is None else reduce(iadd, parts, total)

    def _units(self, end: End) -> Integers:
        return np.array([int(self.nets[pay] / self.unit) for pay in self.pays[end]], np.int64)

    def _check_fits(self, bet: Bet) -> None:
        """Refuse pays whose sums could pass 64 bits."""
        setup = self.positions.setup
        summed = setup.ways(0, setup.last) * setup.ways_to_end * (_ORDERS_OF_SUITS if setup.last else 1)
        summed = max(summed, setup.ways_to_end << HOLD_BITS)
        span = 2 * max(map(abs, self.nets.values()))
        if isinstance(self.start, Choice) and span / self.unit * summed >= 2**63:
            raise RuleError(
                f"The pays of {bet.title} are too finely divided to be added up exactly: their common denominator is "
                f"{self.unit.denominator:,}, and at their size it can be {int(2**63 / (span * summed)):,}. "
                "Round them, or write a recurring decimal as a fraction, like 4/3."
            )


def _less(terms: Terms, others: Terms) -> Terms:
    """The terms of a difference. One that the two share is left out."""
    levels = (level for level in terms | others if terms.get(level) is not others.get(level))
    return {level: narrowed(np.subtract(terms.get(level, 0), others.get(level, 0), dtype=np.int64)) for level in levels}


def _add(terms: Terms, level: int, values: Whole) -> Terms:
    terms[level] = narrowed(np.add(terms[level], values, dtype=np.int64)) if level in terms else values
    return terms


def _nodes_from(start: Node) -> list[Node]:
    """All that a node leads to, itself included. Each comes before those that it leads to."""
    found = [start]
    for node in found:
        found += [
            each for each in dict.fromkeys(node.following if isinstance(node, Choice) else ()) if each not in found
        ]
    return sorted(found, key=lambda node: node.stage if isinstance(node, Choice) else math.inf)
