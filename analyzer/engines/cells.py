"""The link between a chart's cells and the decisions of the rules.

A cell holds a plan: moves in order of preference. Each decision in the cell takes the first move of the plan
that it allows. So (double, hit) is a double with its fallback, and (take 6, hit) two decisions in a row.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from analyzer.engines.interface import Decision, DecisionKey, Engine, Mix, Policy, Solved
from analyzer.engines.plans import Plan, has_limit, limited, move_and_limit, moves_for, moves_of
from analyzer.rules.chart_vocabulary import MoveNames
from analyzer.rules.roles import DECLINE, ActionRole
from analyzer.rules.steps import Situation

#: By cell, where its play is picked by chance: the chance of each move.
Mixes = Mapping[Situation, Mapping[str, Fraction]]


class Cells:
    """A bet's decisions, grouped by the cell of the chart that each belongs to."""

    def __init__(self, engine: Engine) -> None:
        self.decisions, self.roles = engine.decisions, engine.roles
        #: By cell: its decisions, earliest first.
        self.keys: dict[Situation, list[DecisionKey]] = {}
        for key, decision in self.decisions.items():
            self.keys.setdefault(decision.situation, []).append(key)
        self._picks: dict[tuple[Situation, Plan], dict[DecisionKey, int | None]] = {}
        self._plans: dict[object, Sequence[Plan]] = {}

    def decisions_in(self, cell: Situation) -> list[Decision]:
        return [self.decisions[key] for key in self.keys[cell]]

    @cached_property
    def all_moves(self) -> list[str]:
        """Every move of the chart, in alphabetical order. Declining an offer is no move."""
        return sorted({move for cell in self.keys for move in self.moves(cell)} - {DECLINE})

    @cached_property
    def names(self) -> MoveNames:
        """By role: what the chart calls that move. It is the role's usual name, unless just one move has the role."""
        decisions = self.decisions.values()
        actions_and_moves = {pair for each in decisions for pair in zip(each.actions, each.moves, strict=True)}
        holders = defaultdict(set)
        for action, move in actions_and_moves:
            if move != DECLINE:
                holders[self.roles.actions.get(action)].add(move)
        names = {role: role.value for role in ActionRole}
        for role, moves in holders.items():
            if role is not None and len(moves) == 1 and role.value not in holders.get(None, ()):
                names[role] = min(moves)
        return names

    def moves(self, cell: Situation) -> list[str]:
        """Every move that some decision of the cell allows."""
        decisions = self.decisions_in(cell)
        return list(dict.fromkeys(move for decision in decisions for move in decision.moves))

    def picks(self, cell: Situation, plan: Plan) -> dict[DecisionKey, int | None]:
        """By each decision that the plan comes to: its action's place, or None if it allows no move of the plan."""
        if (cell, plan) in self._picks:
            return self._picks[cell, plan]
        picks = self._picks[cell, plan] = {}
        pending = [key for key in self.keys[cell] if not self.decisions[key].is_only_a_sequel]
        for key in pending:
            decision = self.decisions[key]
            moves, wanted = decision.moves, (*moves_for(plan, decision.cards), DECLINE)
            pick = picks[key] = next((moves.index(move) for move in wanted if move in moves), None)
            if pick is not None and (sequel := decision.sequels.get(pick)) is not None:
                pending.append(sequel)
        return picks

    def plans(self, cell: Situation) -> Sequence[Plan]:
        """Every plan for the cell, in the order in which ties are broken, so those with no limit on the cards first."""
        if cell not in self._plans:
            # Cells that offer the same choices, as those of one row do, have the same plans.
            places = {key: place for place, key in enumerate(self.keys[cell])}
            choices = tuple(
                (
                    each.moves,
                    each.cards,
                    each.is_only_a_sequel,
                    *((at, places[key]) for at, key in each.sequels.items()),
                )
                for each in self.decisions_in(cell)
            )
            if choices not in self._plans:
                found = self._plans_from(cell, (), frozenset())
                self._plans[choices] = sorted(found, key=lambda plan: sum(has_limit((step,)) for step in plan))
            self._plans[cell] = self._plans[choices]
        return self._plans[cell]

    def _plans_from(self, cell: Situation, start: Plan, settled: frozenset[DecisionKey]) -> Iterator[Plan]:
        """Built a move at a time: `start` is the plan so far, and `settled` the offers that it has declined."""
        picks = self.picks(cell, start)
        open_keys = [
            key
            for key, pick in picks.items()
            if pick is None or (self.decisions[key].moves[pick] == DECLINE and key not in settled)
        ]
        if not open_keys:
            yield start
            return
        # An offer comes first, and then the widest choice, so that a plan reads as a move and its fallbacks.
        moves = max((self.decisions[key].moves for key in open_keys), key=lambda m: (DECLINE in m, len(m)))
        for move in moves:
            if move == DECLINE:
                yield from self._plans_from(cell, start, settled | set(open_keys))
            elif move not in moves_of(start):
                yield from self._plans_from(cell, (*start, move), settled)
        for move in (move for move in moves if move not in moves_of(start)):
            for cards in self._limits(move, open_keys):
                yield from self._plans_from(cell, (*start, limited(move, cards)), settled)

    def _limits(self, move: str, keys: list[DecisionKey]) -> list[int]:
        """The numbers of cards at which a plan could stop making a move and hit instead, as `S4` does at 4."""
        decisions = [each for each in map(self.decisions.__getitem__, keys) if move in each.moves]
        counts = sorted({each.cards for each in decisions if each.cards is not None})
        return [] if len(counts) < 2 or move == self.names[ActionRole.HIT] else counts[1:]

    @cached_property
    def counts_cards(self) -> bool:
        """Whether a plan can go by the number of cards."""
        return any(each.cards for each in self.decisions.values())

    def trimmed(self, cell: Situation, plan: Plan) -> Plan:
        """The plan without the moves that none of the cell's decisions takes."""
        picks = self.picks(cell, plan).items()
        used = {self.decisions[key].moves[pick] for key, pick in picks if pick is not None}
        kept = tuple(step for step in dict.fromkeys(plan) if move_and_limit(step)[0] in used and step != DECLINE)
        # A limit that no hand reaches is left with nothing after it.
        return (*kept[:-1], *moves_of(kept[-1:])) if has_limit(kept[-1:]) else kept

    def ordinary(self, cell: Situation) -> Situation | None:
        """The cell that this one can defer to: for a pair, that of its total."""
        likes = (self.decisions[each.like].situation for each in self.decisions_in(cell) if each.like is not None)
        return next((other for other in likes if other != cell), None)

    def policy(self, plans: Mapping[Situation, Plan]) -> Policy:
        """The action of each decision that the plans settle."""
        picks = (pick for cell, plan in plans.items() for pick in self.picks(cell, plan).items())
        return {key: action for key, action in picks if action is not None}

    def mixed_policy(self, mixes: Mixes) -> Policy:
        """The chances at each decision of these cells that allows just the moves of its mix."""
        return {
            key: Mix(chances[move] for move in moves)
            for cell, chances in mixes.items()
            for key in self.keys[cell]
            if chances.keys() == set(moves := self.decisions[key].moves)
        }


class Advantages:
    """What changing one cell's plan would gain, in floats.

    A line of play meets a cell once, so a change of plan adds the gains of the cell's own decisions and nothing else.
    """

    def __init__(self, cells: Cells, solved: Solved) -> None:
        self._cells, self._gains = cells, solved.action_gains()

    def gain(self, cell: Situation, plan: Plan) -> float:
        """What a round gains if this one cell is played by `plan`."""
        policy = self._cells.policy({cell: plan})
        sequels = {self._cells.decisions[key].sequels.get(action) for key, action in policy.items()}
        later = sum(self._gains[key].gains_as_sequel[action] for key, action in policy.items() if key in sequels)
        return sum(self._gains[key].gains[action] for key, action in policy.items()) + later

    def gain_by_decision(self, cell: Situation, plan: Plan) -> float:
        """As `gain`, but with each of the cell's decisions counting equally, however rare it is."""
        total = 0.0
        for key, action in self._cells.policy({cell: plan}).items():
            each = self._gains[key]
            if probability := each.probability + each.probability_as_sequel:
                later = each.gains_as_sequel[action] if each.gains_as_sequel else 0.0
                total += (each.gains[action] + later) / abs(probability)
        return total

    def probability(self, cell: Situation) -> float:
        """The chance that a round comes to the cell. It is 0 only if the shoe cannot deal any of its hands."""
        return sum(self._gains[key].probability for key in self._cells.keys[cell])
