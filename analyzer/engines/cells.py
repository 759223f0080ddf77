"""The link between a chart's cells and the decisions of the rules.

A cell holds a plan: moves in order of preference. Each decision in the cell takes the first move of the plan
that it allows. So (double, hit) is a double with its fallback, and (take 6, hit) two decisions in a row.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from analyzer.engines.plans import Plan, has_limit, limited, move_and_limit, moves_for, moves_of
from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import FREE
from analyzer.engines.shoe.states.states import ChooseState, DealDownState, PeekState
from analyzer.rules.chart_vocabulary import MoveNames
from analyzer.rules.roles import DECLINE, ActionRole
from analyzer.rules.steps import Situation
from analyzer.support.arrays import Choices


class Cells:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        table = graph.table
        #: By cell: its decisions, earliest first.
        self.states: dict[Situation, list[int]] = defaultdict(list)
        #: By decision and action: the next decision, where that is in the same cell.
        self.sequels: dict[tuple[int, int], int] = {}
        self._entered = {table.root}
        self._picks: dict[tuple[Situation, Plan], dict[int, int | None]] = {}
        for number in graph.nodes.order[::-1].tolist():
            state = table.states[number]
            if not isinstance(state, ChooseState):
                if number in self._entered:
                    self._entered.update(state.next)
                continue
            self.states[state.situation].append(number)
            if state.like is not None:
                self._entered.add(state.like)
            for action, child in enumerate(state.next):
                sequel = child
                while isinstance(table.states[sequel], PeekState | DealDownState):
                    sequel = table.states[sequel].next[-1]
                following = table.states[sequel]
                if isinstance(following, ChooseState) and following.situation == state.situation:
                    self.sequels[number, action] = sequel
                else:
                    self._entered.add(child)
        self.states = dict(self.states)

    @cached_property
    def all_moves(self) -> list[str]:
        return sorted({move for cell in self.states for move in self.moves(cell)} - {DECLINE})

    @cached_property
    def names(self) -> MoveNames:
        """By role: what a chart calls that move. It is the usual name, unless just one move has a claim to it."""
        table = self.graph.table
        decisions = (table.decision(state) for states in self.states.values() for state in states)
        actions_and_moves = {pair for each in decisions for pair in zip(each.actions, each.moves, strict=True)}
        holders = defaultdict(set)
        for action, move in actions_and_moves:
            if move != DECLINE:
                holders[table.roles.actions.get(action)].add(move)
        names = {role: role.value for role in ActionRole}
        for role, moves in holders.items():
            if role is not None and len(moves) == 1 and role.value not in holders.get(None, ()):
                names[role] = min(moves)
        return names

    def moves(self, cell: Situation) -> list[str]:
        """Every move that some decision of the cell allows."""
        decisions = map(self.graph.table.decision, self.states[cell])
        return list(dict.fromkeys(move for decision in decisions for move in decision.moves))

    def picks(self, cell: Situation, plan: Plan) -> dict[int, int | None]:
        """The action of each decision that the plan comes to, or None where it allows none of its moves."""
        if (cell, plan) in self._picks:
            return self._picks[cell, plan]
        picks = self._picks[cell, plan] = {}
        pending = [state for state in self.states[cell] if state in self._entered]
        for state in pending:
            decision = self.graph.table.decision(state)
            moves, wanted = decision.moves, (*moves_for(plan, decision.cards), DECLINE)
            pick = picks[state] = next((moves.index(move) for move in wanted if move in moves), None)
            if pick is not None and (sequel := self.sequels.get((state, pick))) is not None:
                pending.append(sequel)
        return picks

    def plans(self, cell: Situation, start: Plan = (), settled: frozenset[int] = frozenset()) -> Iterator[Plan]:
        """Every way of playing the cell, in the order in which ties are broken."""
        table = self.graph.table
        picks = self.picks(cell, start)
        open_states = [
            state
            for state, pick in picks.items()
            if pick is None or (table.decision(state).moves[pick] == DECLINE and state not in settled)
        ]
        if not open_states:
            yield start
            return
        # An offer comes first, and then the widest choice, so that a plan reads as a move and its fallbacks.
        moves = max((table.decision(state).moves for state in open_states), key=lambda m: (DECLINE in m, len(m)))
        for move in moves:
            if move == DECLINE:
                yield from self.plans(cell, start, settled | set(open_states))
            elif move not in moves_of(start):
                yield from self.plans(cell, (*start, move), settled)
        for move in (move for move in moves if move not in moves_of(start)):
            for cards in self._limits(move, open_states):
                yield from self.plans(cell, (*start, limited(move, cards)), settled)

    def _limits(self, move: str, states: list[int]) -> list[int]:
        """The numbers of cards from which these hands could stop making a move. A hit is what they do instead."""
        decisions = [each for each in map(self.graph.table.decision, states) if move in each.moves]
        counts = sorted({each.cards for each in decisions if each.cards is not None})
        return [] if len(counts) < 2 or move == self.names[ActionRole.HIT] else counts[1:]

    @cached_property
    def counts_cards(self) -> bool:
        """Whether a plan can go by the number of cards."""
        return any(self.graph.table.decision(state).cards for states in self.states.values() for state in states)

    def trimmed(self, cell: Situation, plan: Plan) -> Plan:
        """The plan without the moves that none of the cell's decisions takes."""
        picks = self.picks(cell, plan).items()
        used = {self.graph.table.decision(state).moves[pick] for state, pick in picks if pick is not None}
        kept = tuple(step for step in dict.fromkeys(plan) if move_and_limit(step)[0] in used and step != DECLINE)
        # A limit that no hand reaches is left with nothing after it.
        return (*kept[:-1], *moves_of(kept[-1:])) if has_limit(kept[-1:]) else kept

    def ordinary(self, cell: Situation) -> Situation | None:
        """The cell that this one can defer to: for a pair, that of its total."""
        table = self.graph.table
        likes = (table.decision(state).like for state in self.states[cell])
        return next((other for like in likes if like and (other := table.decision(like).situation) != cell), None)

    def strategy(self, plans: Mapping[Situation, Plan]) -> Choices:
        """An action for each state. Where the plans say nothing it is FREE."""
        strategy = np.full(len(self.graph.table.states), FREE, np.int8)
        for cell, plan in plans.items():
            for state, pick in self.picks(cell, plan).items():
                strategy[state] = FREE if pick is None else pick
        return strategy
