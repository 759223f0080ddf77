"""The shoe engine as features see it. Each optional part is imported when it is first asked for."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import Advice, AskedHand
from analyzer.engines.interface import Decision, DecisionKey, Engine, Extremes, Policy, Solved, is_mixed
from analyzer.engines.shoe.charts.decisions import choices_of, decisions_of
from analyzer.engines.shoe.extremes import extremes_of_any_play
from analyzer.engines.shoe.model import Model, model_of
from analyzer.engines.shoe.solved import ShoeSolved, evaluate_round
from analyzer.engines.shoe.states.table import HandsState, SplitState, StateTable
from analyzer.rules.bet import Bet
from analyzer.rules.roles import Roles
from analyzer.support.limits import MOST_SEATS

if TYPE_CHECKING:
    from analyzer.engines.counts import CountValues
    from analyzer.engines.dealing import Dealing
    from analyzer.engines.many_shoes import ManyShoes
    from analyzer.engines.replay import Replay
    from analyzer.engines.rounds import JointRounds
    from analyzer.engines.shoe.dealing.rulebook import Rulebook
    from analyzer.engines.trees import Trees


class ShoeEngine(Engine):
    """Values a bet by unfolding its steps into a table of states, and evaluating the graph of those on a shoe."""

    @classmethod
    def takes(cls, bet: Bet) -> bool:
        """It takes any bet. A step that it does not know is a mistake in the rules, which unfolding them will name."""
        return True

    @property
    def model(self) -> Model:
        return model_of(self.game, self.bet.name, self.splits)

    @property
    def table(self) -> StateTable:
        return self.model.graph.table

    @property
    def roles(self) -> Roles:
        return self.table.roles

    @property
    def seats(self) -> Sequence[str]:
        return self.table.seats

    @cached_property
    def decisions(self) -> Mapping[DecisionKey, Decision]:
        return decisions_of(self.model.graph)

    @property
    def extremes(self) -> Extremes:
        return extremes_of_any_play(self.model)

    @property
    def most_boxes(self) -> int:
        limits = (min(state.most, MOST_SEATS) for state in self.table.states_of(HandsState))
        return next(limits, MOST_SEATS)

    @property
    def peeked_cards(self) -> int:
        return self.table.peeked_cards

    @property
    def may_split(self) -> bool:
        return bool(self.table.states_of(SplitState))

    @cached_property
    def rulebook(self) -> "Rulebook":
        from analyzer.engines.shoe.dealing.rulebook import rulebook_of

        return rulebook_of(self.game, self.bet.name)

    def solve(self, shoe: Shoe, *, exact: bool, policy: Policy | None = None) -> Solved:
        if policy and is_mixed(policy):
            from analyzer.engines.shoe.mixed import MixedSolved

            return MixedSolved(self, self.model, shoe, policy, exact=exact)
        choices = None if policy is None else choices_of(self.table, policy)
        return ShoeSolved(self, shoe, policy, evaluate_round(self.model, shoe, exact=exact, strategy=choices))

    def advise(self, shoe: Shoe, hand: AskedHand) -> Advice:
        from analyzer.engines.shoe.hands.answer import advise_on

        return advise_on(self, shoe, hand)

    @cached_property
    def dealing(self) -> "Dealing":
        from analyzer.engines.shoe.dealing.part import ShoeDealing

        return ShoeDealing(self)

    @cached_property
    def replay(self) -> "Replay":
        from analyzer.engines.shoe.replay.part import ShoeReplay

        return ShoeReplay(self)

    @cached_property
    def joint_rounds(self) -> "JointRounds":
        from analyzer.engines.shoe.rounds.part import ShoeJointRounds

        return ShoeJointRounds()

    @cached_property
    def count_values(self) -> "CountValues":
        from analyzer.engines.shoe.counts.part import ShoeCountValues

        return ShoeCountValues()

    @cached_property
    def many_shoes(self) -> "ManyShoes":
        from analyzer.engines.shoe.many_shoes.part import ShoeManyShoes

        return ShoeManyShoes(self)

    @cached_property
    def trees(self) -> "Trees":
        from analyzer.engines.shoe.trees.part import ShoeTrees

        return ShoeTrees(self)
