"""The poker engine as features see it. What needs numba is imported only when it is used."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from analyzer.cards.shoe import Shoe
from analyzer.engines.interface import Decision, DecisionKey, Engine, Extremes, Policy, Solved
from analyzer.engines.poker.betting import DISCARD_ALL, HOLD_ALL
from analyzer.rules.bet import Bet
from analyzer.rules.poker.sheet import Fold, PokerSheet
from analyzer.rules.roles import ActionRole, LineRole, Roles, SeatRole
from analyzer.rules.steps import Situation
from analyzer.support.errors import counted
from analyzer.support.limits import MOST_LINES_OF_MULTI_PLAY, MOST_SEATS

if TYPE_CHECKING:
    from analyzer.engines.advice import Advice, AskedHand
    from analyzer.engines.dealing import Dealing
    from analyzer.engines.lists import Lists
    from analyzer.engines.poker.round import Round
    from analyzer.engines.replay import Replay
    from analyzer.engines.rounds import JointRounds


class PokerEngine(Engine):
    @classmethod
    def takes(cls, bet: Bet) -> bool:
        return isinstance(bet.start, PokerSheet)

    @cached_property
    def round(self) -> "Round":
        from analyzer.engines.poker.round import Round

        return Round(self.game, self.bet)

    @cached_property
    def roles(self) -> Roles:
        actions = (action for choice in self.round.betting.choices for action in choice.actions)
        return Roles(
            {action.name: ActionRole.FOLD for action in actions if isinstance(action, Fold)},
            {seat: SeatRole(seat) for seat in self.seats},
            {line: role for line in self.bet.paytable if (role := LineRole.declared_by(line))},
        )

    @property
    def seats(self) -> Sequence[str]:
        return [seat for seat, cards in self.round.cards_by_seat().items() if cards]

    @cached_property
    def decisions(self) -> Mapping[DecisionKey, Decision]:
        """One for each of the betting's choices, whatever the cards."""
        decisions, sheet = {}, self.round.sheet
        for key, choice in enumerate(self.round.betting.choices):
            names = choice.names or ((HOLD_ALL, DISCARD_ALL) if self.round.may_discard_all else (HOLD_ALL,))
            cards = sheet.dealt("player", "community", streets=choice.stage + 1)
            title = "The draw" if choice.is_draw else f"With {counted(cards, 'card')}"
            decisions[key] = Decision(Situation(title, ", ".join(choice.after), ""), names, names)
        return decisions

    @cached_property
    def extremes(self) -> Extremes:
        return Extremes.of_one_hand((pay.stake, self.bet.net(pay)) for pay in self.round.pays)

    @property
    def opening_stake(self) -> Fraction:
        return Fraction(sum(wager.stake for wager in self.round.sheet.wagers))

    @cached_property
    def dealing(self) -> "Dealing":
        from analyzer.engines.poker.dealing import PokerDealing

        return PokerDealing(self)

    @cached_property
    def joint_rounds(self) -> "JointRounds":
        from analyzer.engines.poker.joint import PokerJointRounds

        return PokerJointRounds(self)

    @property
    def most_boxes(self) -> int:
        """With a draw they are the lines of multi-play, which share one deal."""
        sheet = self.round.sheet
        if sheet.draw:
            return MOST_LINES_OF_MULTI_PLAY
        left = len(self.bet.deck) - sheet.dealt("community", "dealer", "dealer_up")
        return min(left // max(sheet.dealt("player"), 1), MOST_SEATS)

    @cached_property
    def replay(self) -> "Replay":
        from analyzer.engines.poker.replay import PokerReplay

        return PokerReplay(self)

    @cached_property
    def lists(self) -> "Lists":
        from analyzer.engines.poker.lists.part import PokerLists

        return PokerLists(self)

    def solve(self, shoe: Shoe, *, exact: bool, policy: Policy | None = None) -> Solved:
        from analyzer.engines.poker.solved import PokerSolved

        return PokerSolved(self, shoe, policy, exact=exact)

    def advise(self, shoe: Shoe, hand: "AskedHand") -> "Advice":
        from analyzer.engines.poker.advice import advise

        return advise(self, shoe, hand)
