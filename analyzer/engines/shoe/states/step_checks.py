"""Checking each step that a bet's rules return, and naming the step when it is at fault."""

from collections.abc import Sequence
from itertools import product
from numbers import Integral, Rational

from analyzer.cards.card import Card
from analyzer.cards.kinds import Kinds
from analyzer.cards.notation import format_cards
from analyzer.engines.shoe.states.kind_check import kinds_to_use
from analyzer.rules.bet import Bet
from analyzer.rules.steps import Choose, Deal, Hands, Offer, Pay, Peek, Situation, Split, Step, Turn, shown
from analyzer.support.errors import GameError, suggestion
from analyzer.support.limits import MOST_ACTIONS, MOST_SPLIT_HANDS

NOT_A_STEP = "is not a step. Return Deal, Choose, Pay, Showdown or another step"


class FaultError(GameError):
    """A fault in the rules, whose message already names the step."""


class StepChecks:
    """Each check raises a `FaultError` that says what is wrong with a step, and how to fix it."""

    def __init__(self, bet: Bet) -> None:
        self._bet = bet

    def fault(self, step: object, problem: str) -> FaultError:
        """`problem` is the rest of a sentence whose subject is the step."""
        return FaultError(f"In the rules of the bet {self._bet.name!r}, {shown(step)} {problem}.")

    def check_face_down(self, step: Turn | Peek, face_down: Sequence[str], cards: int = 1) -> None:
        """`face_down` has the seat of each card that is face down."""
        if face_down.count(step.seat) < cards:
            needed = "a face-down card" if cards == 1 else f"{cards} face-down cards"
            raise self.fault(step, f"needs {needed} at {step.seat!r}. Deal one with DealDown")

    def check_actions(self, step: Choose) -> None:
        if not step.actions:
            raise self.fault(step, "has no actions. Give it at least one")
        if len(step.actions) > MOST_ACTIONS or not all(isinstance(name, str) and name for name, _ in step.actions):
            raise self.fault(step, f"must have at most {MOST_ACTIONS} actions, each named by some text")

    def check_situation(self, step: Choose | Offer) -> None:
        if not isinstance(step.situation, Situation):
            raise self.fault(step, "has no situation. Give it a Situation(block, row, column)")

    def check_hands(self, step: Hands) -> None:
        if not isinstance(step.most, Integral) or step.most < 1:
            raise self.fault(step, "must allow a whole number of hands, 1 or more")

    def check_split(self, step: Split, kinds: Sequence[int], starts: Sequence[Step]) -> None:
        """`kinds` are those that the pair's card can be, and `starts` has the first step of each of its hands."""
        is_dealt = kinds and all(isinstance(start, Deal) for start in starts)
        if not is_dealt or step.most not in range(2, MOST_SPLIT_HANDS + 1):
            raise self.fault(step, f"must start each hand with a Deal, and allow 2 to {MOST_SPLIT_HANDS} hands")

    def check_pay(self, pay: Pay) -> None:
        for line, stake in pay.parts:
            if line not in self._bet.paytable:
                advice = suggestion(str(line), self._bet.paytable)[:-1]
                raise self.fault(pay, f"is not in the paytable. {advice}")
            if not isinstance(stake, Rational) or stake < 0:
                raise self.fault(pay, "has a bad stake. Use a positive int or Fraction")

    def cards_meant(self, step: Peek | Split, named: Sequence[Sequence[Card]]) -> set[tuple[Card, ...]]:
        """The deck's cards, or pairs of cards, that a step means by those it names. They must make up whole kinds."""
        own = self._bet.partition
        meant = {cards for each in named for cards in product(*map(own.meant_by, each))}
        for kinds in {tuple(map(own.index, cards)) for cards in meant}:
            if left_out := set(product(*(own.members[kind] for kind in kinds))) - meant:
                by_suit = any(card.suit for each in named for card in each)
                problem = f"leaves out {format_cards(min(left_out))}, which the bet does not tell from what it names"
                way_out = kinds_to_use(Kinds.RANKS.of(own.deck), by_suit=by_suit)
                raise self.fault(step, f"{problem}. {way_out}, or name every card of the kind")
        return meant
