"""How well a log's hands were played: the choices that they made at each node, held against perfect play.

A *choice* is one number, as in `kernels/settle.py`: node * width + action, perhaps with a split hand's layer.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from analyzer.cards.card import Card
from analyzer.engines.interface import Policy, Solved
from analyzer.engines.kernels.logged import (
    PLAYER_SEAT,
    LoggedRows,
    PackedLists,
    Replayed,
    SettlementTerms,
    blank_replay,
    splits_by_list,
)
from analyzer.engines.replay import ChoiceLister, ListedChoices, LoggedPlay, Mistake
from analyzer.engines.shoe.building.suits_seen import edges_of_state
from analyzer.engines.shoe.charts.decisions import choices_of
from analyzer.engines.shoe.dealing.kernels.arrays import Tracker, TransitionTable
from analyzer.engines.shoe.dealing.transition_table import tracker_of
from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import CHOOSE, LAYER_SHIFT
from analyzer.engines.shoe.kernels.exceptions import NO_LAYER
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.replay.kernels.replay import ChoiceCounts, replay
from analyzer.engines.shoe.replay.kernels.settle import WITHOUT_LAYER, Regrets
from analyzer.engines.shoe.replay.kernels.walk import MOST_CHOICES
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.engines.shoe.solver.arithmetic import Arithmetic
from analyzer.engines.shoe.solver.evaluation import Evaluation, evaluate
from analyzer.engines.shoe.splits.layers import Layer
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.table import Holdings, TerminalState
from analyzer.support.arrays import Counts, Flags, Floats, Integers

#: Where choices are listed: room for so many in a row, which is more than four split hands mostly make.
_CHOICES_IN_A_ROW = 16
#: Two actions that are nearer in value than this differ only by rounding.
_LEAST_REGRET = 1e-12
#: Enough for the bets of one round, so that verifying one small log after another repeats no work on the graph.
_MODELS_IN_MEMORY = 4
#: Finding a log's layout and auditing it each keep a play of their own, on the same solution.
_REGRETS = WeakKeyDictionary[Solved, Regrets]()


class _Slip(NamedTuple):
    """A choice that is not perfect play, as far as floats can tell."""

    layer: int
    node: int
    action: int
    times: int


class ShoeLoggedPlay(LoggedPlay):
    def __init__(self, table: TransitionTable, optimal: Solved) -> None:
        super().__init__(optimal)
        self._table, self._evaluation = table, evaluation_of(optimal)
        self._graph, self._width = self._evaluation.graph, table.action.shape[1]
        #: By choice, without its layer: how often it was made.
        self._made: Integers = np.zeros(len(self._graph.nodes.state) * self._width, np.int64)
        #: The same for the choices of split hands alone, each with its layer.
        self._made_in_layers = Counter[int]()
        self._listed_in_a_row = 0
        #: By choice that was made in a row with a regret or a split: the first line of such a row.
        self._first_lines: dict[int, int] = {}

    def replay(self, lists: PackedLists, rows: LoggedRows, terms: SettlementTerms) -> Replayed:
        splits = splits_by_list(lists)[rows.cards[:, PLAYER_SEAT]]
        split_hands = int(splits.sum() + np.count_nonzero(splits))

        def run(some: LoggedRows, counts: Integers, listed: int) -> tuple[Replayed, list[int]]:
            made = ChoiceCounts(counts, in_layers=np.zeros(1 + split_hands * MOST_CHOICES, np.int64))
            found = blank_replay(len(some.actions), listed)
            replay(self._table, terms, _tracker(self._evaluation.model), self._regrets, lists, some, found, made)
            return found, made.in_layers[1 : 1 + made.in_layers[0]].tolist()

        found, in_layers = run(rows, self._made, self._listed_in_a_row)
        self._made_in_layers.update(in_layers)
        if len(poor := np.flatnonzero((found.regret != 0) | (splits > 0))):
            some = LoggedRows._make(field[poor] for field in rows)
            listed = run(some, np.zeros(len(self._made), np.int64), _CHOICES_IN_A_ROW)[0].choices
            choices, firsts = np.unique(listed, return_index=True)
            lines = dict(zip(choices.tolist(), some.lines[firsts // _CHOICES_IN_A_ROW].tolist(), strict=True))
            self._first_lines = lines | self._first_lines
        return found

    @property
    def is_perfect(self) -> bool:
        return not self._slips()

    def policy(self) -> Policy | None:
        nodes, actions = np.divmod(np.flatnonzero(self._made), self._width)
        states = self._graph.nodes.state[nodes]
        policy = dict(zip(states.tolist(), actions.tolist(), strict=True))
        agrees = choices_of(self._graph.table, policy)[states] == actions
        return policy if agrees[nodes > 0].all() else None

    def mistakes(self) -> Iterator[Mistake]:
        if not (slips := self._slips()):
            return
        graph, arithmetic = self._graph, self._evaluation.arithmetic._replace(exact=True)
        exact = evaluate(self._evaluation.model, arithmetic, choices_of(graph.table, {}))
        best_actions = cache(exact.play.in_layer)

        def after_best_and_played(slip: _Slip) -> list[tuple[int, int]]:
            """The nodes by which the two actions are judged, each with its layer."""
            children = graph.children(slip.node, judges=not slip.layer)
            return [
                (int(children[action]), slip.layer) for action in (best_actions(slip.layer)[slip.node], slip.action)
            ]

        pairs = list(map(after_best_and_played, slips))
        sources = sorted({source for pair in pairs for source in pair})
        numerators, denominator = exact.exact_gains_in_layers(sources)
        gains = dict(zip(sources, numerators, strict=True))
        for (layer, node, action, times), (best, played) in zip(slips, pairs, strict=True):
            if gains[best] > gains[played]:
                decision = graph.table.choose_state(graph.nodes.state[node])
                gap = Fraction(gains[best] - gains[played], denominator) / self._weight(arithmetic, node, layer)
                best_move = decision.moves[best_actions(layer)[node]]
                line = self._first_lines.get(node * self._width + action, 0)
                yield Mistake(decision.situation, decision.moves[action], best_move, times, times * gap, line)

    def list_choices(self) -> ChoiceLister:
        self._listed_in_a_row = _CHOICES_IN_A_ROW
        return _Lister(self._graph, self._made, self._width)

    @property
    def _regrets(self) -> Regrets:
        if self.optimal not in _REGRETS:
            _REGRETS[self.optimal] = _regrets(self._evaluation, self._width)
        return _REGRETS[self.optimal]

    def _slips(self) -> list[_Slip]:
        """The choices made that have a regret: first those of split hands, each judged in its layer."""
        made, regrets = np.flatnonzero(self._made), self._regrets.unsplit
        slips, unsplit = [], Counter(dict(zip(made.tolist(), self._made[made].tolist(), strict=True)))
        best_actions = cache(self._evaluation.play.in_layer)
        for with_layer, count in sorted(self._made_in_layers.items()):
            layer, choice = with_layer >> LAYER_SHIFT, with_layer & WITHOUT_LAYER
            node, action = divmod(choice, self._width)
            times = min(count, unsplit[choice])  # Excused choices are out of `_made`, but not out of their layers.
            unsplit[choice] -= times
            if times and regrets[choice] != regrets[choice - action + int(best_actions(layer)[node])]:
                slips.append(_Slip(layer, node, action, times))
        for choice, times in unsplit.items():
            if times and regrets[choice]:
                slips.append(_Slip(NO_LAYER, choice // self._width, choice % self._width, times))
        return slips

    def _weight(self, arithmetic: Arithmetic, node: int, layer: int) -> Fraction:
        """The chance of the node's cards in one order, and of what a peek showed. A layer sums it over its shoes."""
        ruled_out = _ruled_out_by_peeks(self._evaluation.model).get(int(self._graph.nodes.state[node]), ())
        removed = self._graph.cards_removed(node)
        hands = Layer.numbered(layer)
        pool, factors = (0, [1]) if layer == NO_LAYER else (hands.pool, hands.coefficients)
        total = Fraction(0)
        for pair_cards, factor in enumerate(factors):
            cards = removed + pair_cards * (np.arange(len(removed)) == pool)
            if weight := int(factor) * arithmetic.weight(cards):
                total += weight * arithmetic.chance_of_none(ruled_out, cards)
        return total


class _Lister(ChoiceLister):
    """`made` is the play's own count of each choice."""

    def __init__(self, graph: Graph, made: Integers, width: int) -> None:
        self._graph, self._made, self._width = graph, made, width

    @property
    def card_groups(self) -> Sequence[Sequence[Card]]:
        table = self._graph.table
        return [[card for kind in pool for card in table.kinds.members[kind]] for pool in table.pools.members]

    def choices(self, replayed: Replayed) -> ListedChoices:
        rows, places = np.nonzero(replayed.choices)
        nodes, actions = np.divmod(replayed.choices[rows, places], self._width)
        every = self._graph.nodes
        cards_met = every.multisets[:, every.multiset[nodes]].astype(np.int64)
        return ListedChoices(rows, every.state[nodes].astype(np.int64), actions, cards_met)

    def excuse(self, replayed: Replayed, excused: Flags) -> None:
        np.subtract.at(self._made, replayed.choices[replayed.choices != 0][excused], 1)


def _regrets(optimal: Evaluation, width: int) -> Regrets:
    """What each action gives up against the best, given all that the player knows."""
    graph, nodes, ruled_out = optimal.graph, optimal.graph.nodes, _ruled_out_by_peeks(optimal.model)
    regrets = np.zeros((len(nodes.state), width))
    for state in nodes.order[nodes.operation[nodes.order] == CHOOSE].tolist():
        span, actions = graph.nodes_of(state), nodes.width[state]
        judges = edges_of_state(nodes, state, nodes.judge_start)
        multisets, values = nodes.multiset[span.start : span.stop], optimal.values[judges]
        weights = optimal.weights[multisets]
        if holdings := ruled_out.get(state):
            weights = weights * _chances_of_none(optimal.arithmetic, holdings, nodes.multisets[:, multisets])
        gaps = (values.max(axis=1, keepdims=True) - values) / np.where(weights > 0, weights, np.inf)[:, None]
        regrets[span.start : span.stop, :actions] = np.where(gaps > _LEAST_REGRET, gaps, 0)
    regrets[~optimal.possible] = 0
    return Regrets(optimal.play, regrets.ravel(), width)


@lru_cache(_MODELS_IN_MEMORY)
def _tracker(model: Model) -> Tracker:
    return tracker_of(model.graph)


@lru_cache(_MODELS_IN_MEMORY)
def _ruled_out_by_peeks(model: Model) -> dict[int, Holdings]:
    """By state after a peek that found nothing: what the face-down cards are known not to be."""
    ruled_out: dict[int, Holdings] = {}
    pending = [Cursor.start(model.graph.table)]
    seen = set(pending)
    while pending:
        cursor = pending.pop()
        if holdings := cursor.ruled_out:
            ruled_out[cursor.state] = holdings
        for transition in cursor.transitions():
            following = transition.to.alone()
            if following not in seen and not isinstance(following.now, TerminalState):
                seen.add(following)
                pending.append(following)
    return ruled_out


def _chances_of_none(arithmetic: Arithmetic, holdings: Holdings, removed: Counts) -> Floats:
    """`Arithmetic.chance_of_none` in floats, for many shoes at once: each lacks one column of `removed`."""
    step = 0 if arithmetic.infinite else 1
    left, chances = arithmetic.counts[:, None] - step * removed.astype(np.int64), np.ones(removed.shape[1])
    for holding in holdings:
        each = (
            (left[pool] - step * holding[:place].count(pool)) / np.maximum(left.sum(axis=0) - step * place, 1)
            for place, pool in enumerate(holding)
        )
        chances -= np.prod(list(each), axis=0)
    return chances
