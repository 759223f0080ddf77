"""Following a bet's rules down every line, to fill its state table."""

import operator
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import permutations, product
from numbers import Integral, Rational
from typing import Any, NamedTuple, TypeVar

from analyzer.cards.card import Card
from analyzer.cards.kinds import Kinds, OwnKinds, Partition
from analyzer.cards.notation import format_cards
from analyzer.engines.shoe.states.alike import Trial, check_kinds, kinds_to_use
from analyzer.engines.shoe.states.copies import CopyLimits, cards_on_every_line
from analyzer.engines.shoe.states.pools import find_pools
from analyzer.engines.shoe.states.roles import find_roles
from analyzer.engines.shoe.states.stand_ins import Reads, Spelling, StandIn, face_of
from analyzer.engines.shoe.states.states import (
    CONTRADICTED,
    EXTRA_HAND,
    NO_PLAY,
    VOID,
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    Holdings,
    OutcomeState,
    PeekState,
    Pools,
    SplitState,
    State,
    StateTable,
    TerminalState,
    after_turning,
    all_but,
)
from analyzer.engines.shoe.states.too_large import TooLargeError, Work, too_large
from analyzer.rules.bet import Bet
from analyzer.rules.roles import DECLINE
from analyzer.rules.showing import shown
from analyzer.rules.steps import (
    Choose,
    Deal,
    DealDown,
    Hands,
    Offer,
    Pay,
    Peek,
    Showdown,
    Situation,
    Split,
    Step,
    Turn,
    forget_reused_steps,
)
from analyzer.rules.user_code import Stuck, describe_error, watching
from analyzer.support.errors import GameError, suggestion
from analyzer.support.limits import (
    MOST_ACTIONS,
    MOST_BRANCHES_OF_RULES,
    MOST_SETTLEMENTS,
    MOST_SPLIT_HANDS,
    MOST_STEPS_IN_A_ROUND,
)
from analyzer.support.progress import say_once

U = TypeVar("U", bound="Unfolding")
#: Blackjack has a fifth as many.
_SLOW_BRANCHES = 75_000
_NO_CARD_LEFT = -1
_NOT_A_STEP = "is not a step. Return Deal, Choose, Pay, Showdown or another step"


class Context(NamedTuple):
    """What the unfolding must remember besides the step."""

    face_down: tuple[str, ...] = ()
    #: After a peek, and until those cards are turned: their seat, and what they can still be.
    peeked: tuple[str, Holdings] | None = None
    in_house: bool = False
    #: The kinds of the cards shown, of those whose copies are limited, in order of kind.
    dealt: tuple[int, ...] = ()


def _turned(context: Context, kind: int) -> Context | None:
    """Once the first card that was peeked at is seen to be of this kind. None if that contradicts the peek."""
    assert context.peeked is not None
    seat, holdings = context.peeked
    others = after_turning(holdings, kind)
    if not others:
        return None
    return context._replace(peeked=None if () in others else (seat, others))


def unfold(bet: Bet) -> StateTable:
    return run_unfolding(bet, Unfolding)[1]


def run_unfolding(bet: Bet, of_class: type[U]) -> tuple[U, StateTable]:
    unfolding, root = _within_the_shoe(lambda limits: of_class(bet, limits), CopyLimits(bet.partition, bet.decks))

    def trial(finer: Partition, spelling: Spelling) -> Trial:
        again, its_root = _within_the_shoe(lambda limits: Unfolding(bet, limits, finer, spelling), unfolding.limits)
        return Trial(again.table_from(its_root), again.kind_of, again.reads)

    check_kinds(bet, Trial(unfolding.table_from(root), unfolding.kind_of, unfolding.reads), trial)
    return unfolding, unfolding.table(root)


def _within_the_shoe(start: Callable[[CopyLimits], U], limits: CopyLimits) -> tuple[U, int]:
    """An unfolding and its root. After a fault on a line that cannot be dealt, it starts again without such lines."""
    while True:
        unfolding = start(limits)
        try:
            with watching(unfolding.work_done):
                return unfolding, unfolding.root()
        except _FaultError as fault:
            tighter = limits.ruling_out(unfolding.line, is_too_large=isinstance(fault, _TooLargeError))
            if tighter is None:
                raise
            limits = tighter
        finally:
            forget_reused_steps()


class _FaultError(GameError):
    """One that already names its step."""


class _TooLargeError(_FaultError, TooLargeError):
    pass


class Unfolding:
    def __init__(
        self, bet: Bet, limits: CopyLimits, finer: Partition | None = None, spelling: Spelling | None = None
    ) -> None:
        """`finer` kinds than the bet's, and another `spelling` of its cards, are for `check_kinds`."""
        self.bet, self.limits, self.kinds = bet, limits, finer or bet.partition
        #: By kind: the bet's own kind that it is, or is a part of.
        self.kind_of = [bet.partition.index(members[0]) for members in self.kinds.members]
        self.reads = Reads(bet.kinds.key if isinstance(bet.kinds, OwnKinds) else None)
        self.cards: Sequence[Card] = self.kinds.cards
        self.ask: Callable[..., Any] = operator.call
        if bet.has_user_rules:
            self.ask = self.reads.during
            self.cards = [
                StandIn.of(self.kinds, kind, self.reads, spelling or Spelling(), bet.partition)
                for kind in range(len(self.kinds))
            ]
        #: The bet's kinds of the cards shown on the line that is being followed.
        self.line: list[int] = []
        self.finds: dict[tuple[tuple[Card, ...], ...], Holdings] = {}
        self.states: list[State] = []
        self.numbers: dict[tuple[type, State], int] = {}
        self.visited: dict[tuple[Hashable, Context], int] = {}
        self.depth = 0
        self.branches, self.settlements = Work(MOST_BRANCHES_OF_RULES), Work(MOST_SETTLEMENTS)
        #: How many of the draws that are under way are still at their first card.
        self.at_first_card = 0
        self.pays = [Pay.of(()), Pay.of(())]
        self.pay_numbers: dict[Pay, int] = {}
        self.outcomes: dict[int, Hashable] = {}
        #: As the rules wrote them, since they may carry roles. The table has them as plain text.
        self.action_names: dict[str, None] = {}
        self.seat_names: dict[str, None] = {}
        self.outcomes_below: dict[int, frozenset[int]] = {}
        self.add(OutcomeState("no play", -1))
        self.add(OutcomeState("contradicts the peek", -2))

    def work_done(self) -> int:
        return self.branches.done + self.settlements.done

    def root(self) -> int:
        root = self.visit(self.bet.start, Context())
        if self._is_pure_chance(root):
            # With nothing to decide the whole round is the house's play, which is far cheaper to weigh.
            self.branches.done = 0
            root = self.visit(Showdown(self.bet.start, lambda pay: pay), Context())
        return root

    def table(self, root: int) -> StateTable:
        table = self.table_from(root)
        roles = find_roles(table, self.action_names, self.seat_names, self.bet.paytable)
        return replace(table, pools=find_pools(table), roles=roles, most_copies=self.limits.most)

    def table_from(self, root: int) -> StateTable:
        return StateTable(self.kinds, self.states, root, self.pays, Pools.apart(len(self.kinds)))

    def _is_pure_chance(self, root: int) -> bool:
        states = (self.states[state] for state in self.table_from(root).below(root))
        return not self.outcomes and all(
            isinstance(state, DealState | DealDownState | TerminalState) for state in states
        )

    def add(self, state: State) -> int:
        number = self.numbers.setdefault((type(state), state), len(self.states))
        if number == len(self.states):
            self.states.append(state)
        return number

    def visit(self, step: Hashable, context: Context) -> int:
        self.branches.done += 1
        try:
            known = self.visited.get((step, context))
        except TypeError as error:
            raise self.fault(step, f"holds a value that can change ({error}). Use tuples") from None
        if known is not None:
            return known
        if self.depth >= MOST_STEPS_IN_A_ROUND:
            shoe = self.limits.endless_shoe_note
            raise self.fault(step, f"is {self.depth} steps into a round. Make sure that every line ends{shoe}")
        if self.branches.done == _SLOW_BRANCHES:
            say_once("Unfolding the rules of this game. It takes some seconds for each new table.")
        if self.branches.done > MOST_BRANCHES_OF_RULES:
            raise self.too_many_branches(step)
        self.depth += 1
        try:
            state = self.visited[step, context] = self.follow(step, context)
        except _FaultError:
            raise
        except (Exception, SystemExit, Stuck) as error:
            raise self.fault(step, describe_error(error)) from error
        self.depth -= 1
        return state

    def follow(self, step: Hashable, context: Context) -> int:
        if isinstance(step, Deal):
            return self.draw(step, context)
        if isinstance(step, Turn):
            return self.turn(step, context)
        if isinstance(step, DealDown):
            after = context._replace(face_down=(*context.face_down, step.seat))
            return self.add(DealDownState(self.seat(step), (self.visit(step.then, after),)))
        return self.outcome(step, context) if context.in_house else self.follow_player(step, context)

    def follow_player(self, step: Hashable, context: Context) -> int:
        """The steps that the house's own play cannot have."""
        match step:
            case Pay():
                return self.fixed_ending(self.pay_number(step), context)
            case Showdown():
                return self.showdown(step, context)
            case Choose():
                return self.choose(step, context)
            case Offer():
                return self.offer(step, context)
            case Peek():
                return self.peek(step, context)
            case Hands():
                if not isinstance(step.most, Integral) or step.most < 1:
                    raise self.fault(step, "must allow a whole number of hands, 1 or more")
                return self.add(HandsState(int(step.most), (self.visit(step.each, context),)))
            case Split():
                return self.split(step, context)
        raise self.fault(step, _NOT_A_STEP)

    def draw(self, step: Deal | Turn, context: Context, is_peeked: bool = False) -> int:
        after, branches, settlements = list[int](), [], []
        used_up = self.limits.used_up(context.dealt) if context.dealt else ()
        if used_up and len(used_up) == len(self.bet.partition):
            raise self.fault(step, "comes after the shoe's last card. Make sure that every line ends")
        for kind, card in enumerate(self.cards):
            then = _turned(context, kind) if is_peeked else context
            if then is None:
                after.append(self.contradiction(context))
                continue
            if (its_kind := self.kind_of[kind]) in used_up:
                after.append(_NO_CARD_LEFT)
                continue
            if its_kind in self.limits.most:
                then = then._replace(dealt=tuple(sorted((*then.dealt, its_kind))))
            self.line.append(its_kind)
            try:
                following = self.ask(step.then, *step.arguments, card)
            except (Exception, SystemExit, Stuck) as error:
                raise self.fault(step, f"with the card {card} {describe_error(error)}") from error
            if following is None or not (context.in_house or isinstance(following, Step)):
                raise self.fault(step, f"with the card {card} returns {following!r:.100}, which {_NOT_A_STEP}")
            branches.append(self.branches.done)
            settlements.append(self.settlements.done)
            first = 0 if kind else 1
            self.at_first_card += first
            after.append(self.visit(following, then))
            self.at_first_card -= first
            self.line.pop()
            if self.branches.done > branches[-1] + 1:
                self.foresee(step, branches, settlements, cards_left=len(self.cards) - len(after))
        if used_up:
            # These have no chance. In the house they go with another card, so that he draws for no further outcome.
            others = (state for state in after if context.in_house and state not in (_NO_CARD_LEFT, CONTRADICTED))
            never = next(others, self.contradiction(context))
            after = [never if state == _NO_CARD_LEFT else state for state in after]
        return self.add(DealState(self.seat(step), isinstance(step, Turn), tuple(after)))

    def foresee(self, step: Step, branches: list[int], settlements: list[int], cards_left: int) -> None:
        if self.branches.is_hopeless(branches, cards_left):
            raise self.too_many_branches(step)
        if self.settlements.is_hopeless(settlements, cards_left, is_in_first_card=self.at_first_card > 0):
            raise self.too_many_settlements()

    def too_many_branches(self, step: Hashable) -> GameError:
        cause = f"its rules go past {MOST_BRANCHES_OF_RULES:,} branches, at {shown(step)}"
        return _TooLargeError(too_large(self.kinds, cause, "pass on totals instead of cards"))

    def too_many_settlements(self) -> GameError:
        cause = f"its hands and the house's outcomes make more than {MOST_SETTLEMENTS:,} pairs to settle"
        return _TooLargeError(too_large(self.kinds, cause, "pass on totals instead of cards"))

    def turn(self, step: Turn, context: Context) -> int:
        self.require_face_down(step, context)
        face_down = list(context.face_down)
        face_down.remove(step.seat)
        after = context._replace(face_down=tuple(face_down))
        return self.draw(step, after, is_peeked=context.peeked is not None and context.peeked[0] == step.seat)

    def peek(self, step: Peek, context: Context) -> int:
        sought = tuple(tuple(map(self.named, [each] if isinstance(each, Card) else each)) for each in step.cards)
        cards = max(map(len, sought), default=1)
        if cards > 2 or any(len(each) != cards for each in sought):
            raise self.fault(step, "must list single cards, or else pairs of cards")
        self.require_face_down(step, context, cards)
        if context.peeked:
            raise self.fault(step, "follows another peek. Turn that card first")
        if sought not in self.finds:
            self.finds[sought] = self.holdings(step, [order for each in sought for order in permutations(each)])
        finds = self.finds[sought]
        others = all_but(finds, len(self.kinds), cards)
        found = self.visit(step.found, context._replace(peeked=(step.seat, finds)))
        otherwise = self.visit(step.otherwise, context._replace(peeked=(step.seat, others)))
        return self.add(PeekState(step.sought, self.seat(step), cards, finds, (found, otherwise)))

    def named(self, card: Card) -> Card:
        """A card that a step names, which may be one that the rules were dealt."""
        face: Card = self.ask(card.read_face) if isinstance(card, StandIn) else card
        return face

    def holdings(self, step: Peek | Split, named: Sequence[Sequence[Card]]) -> Holdings:
        """The kinds that some named cards, or pairs of cards, can be. They must take in the whole of each."""
        own = self.bet.partition
        meant = {cards for each in named for cards in product(*map(own.meant_by, each))}
        for kinds in {tuple(map(own.index, cards)) for cards in meant}:
            if left_out := set(product(*(own.members[kind] for kind in kinds))) - meant:
                by_suit = any(card.suit for each in named for card in each)
                problem = f"leaves out {format_cards(min(left_out))}, which the bet does not tell from what it names"
                way_out = kinds_to_use(Kinds.RANKS.of(own.deck), by_suit=by_suit)
                raise self.fault(step, f"{problem}. {way_out}, or name every card of the kind")
        return frozenset(tuple(map(self.kinds.index, cards)) for cards in meant)

    def choose(self, step: Choose, context: Context) -> int:
        if not step.actions:
            raise self.fault(step, "has no actions. Give it at least one")
        if len(step.actions) > MOST_ACTIONS or not all(isinstance(name, str) and name for name, _ in step.actions):
            raise self.fault(step, f"must have at most {MOST_ACTIONS} actions, each named by some text")
        branches = {self.action(name): self.visit(branch, context) for name, branch in step.actions}
        judges, like = branches, None
        if step.like is not None:
            like = self.visit(step.like, context)
            if not isinstance(ordinary := self.states[like], ChooseState):
                raise self.fault(step, "is like something that is no choice. Give like= a Choose")
            judges = branches | dict(zip(ordinary.actions, ordinary.judged_by, strict=True))
        judged_by = tuple(judges[name] for name in branches)
        decision = ChooseState(
            situation=self.situation(step),
            actions=tuple(branches),
            moves=tuple(map(str, step.moves)),
            next=tuple(branches.values()),
            judged_by=judged_by,
            like=like,
            cards=step.cards,
        )
        return self.add(decision)

    def offer(self, step: Offer, context: Context) -> int:
        branches = (self.visit(step.decline, context), self.visit(step.accept, context))
        names = (DECLINE, self.action(step.name))
        wager = None if step.wager is None else self.visit(step.wager, context)
        if wager is not None and not isinstance(self.states[wager], TerminalState):
            raise self.fault(step, "has a wager that is not settled by the house's play. Give wager= a Showdown")
        decision = ChooseState(
            situation=self.situation(step),
            actions=names,
            moves=names,
            next=branches,
            judged_by=branches,
            offer=True,
            wager=wager,
        )
        return self.add(decision)

    def split(self, step: Split, context: Context) -> int:
        card = face_of(step.card)
        first, second = map(self.kinds.standing_for, (card, face_of(step.second or card)))
        kinds, later = first, [step.other] * len(first)
        if step.again is not None:
            alike = [[each] for each in self.kinds.deck.copies if each.value == card.value]
            kinds = tuple(sorted(kind for (kind,) in self.holdings(step, alike)))
            later = [self.ask(step.again, self.cards[kind]) for kind in kinds]
        elif step.most != 2 and self.bet.has_user_rules and not isinstance(step.card, StandIn):
            self.holdings(step, [[card]])
        starts = [step.first, step.other, *later]
        is_dealt = kinds and all(isinstance(start, Deal) for start in starts)
        if not is_dealt or step.most not in range(2, MOST_SPLIT_HANDS + 1):
            raise self.fault(step, f"must start each hand with a Deal, and allow 2 to {MOST_SPLIT_HANDS} hands")
        hands = [self.visit(start, context) for start in starts]
        after = (*hands[:2], self.fixed_ending(EXTRA_HAND, context), *hands[2:])
        pair = first + second if len(first) == len(second) == 1 else ()
        return self.add(SplitState(kinds, int(step.most), after, pair))

    def showdown(self, step: Showdown, context: Context) -> int:
        house = self.visit(step.house, self.in_house(context))
        self.settlements.done += len(self.outcomes_of(house))
        if self.settlements.done > MOST_SETTLEMENTS:
            raise self.too_many_settlements()
        pays = {}
        for outcome in sorted(self.outcomes_of(house)):
            if outcome == CONTRADICTED:
                pays[outcome] = VOID
                continue
            try:
                pays[outcome] = self.pay_number(self.ask(step.settle, *step.arguments, self.outcomes[outcome]))
            except Exception:
                self.line += [self.kind_of[kind] for kind in cards_on_every_line(self.states, house, outcome)]
                raise
        ending = TerminalState(house, tuple(pays.items()))
        if len(ending.settlements) == 1:
            return self.fixed_ending(ending.settlements.pop(), context)
        return self.add(ending)

    def in_house(self, context: Context) -> Context:
        return Context(context.face_down, context.peeked, True, self.limits.kept_in_house(context.dealt))

    def fixed_ending(self, pay: int, context: Context) -> int:
        if context.peeked is None:
            return self.add(TerminalState(NO_PLAY, ((NO_PLAY, pay),)))
        return self.add(TerminalState(self.confirm_peek(NO_PLAY, context), ((NO_PLAY, pay), (CONTRADICTED, VOID))))

    def outcome(self, outcome: Hashable, context: Context) -> int:
        if isinstance(outcome, Step) and not isinstance(outcome, Pay):
            raise self.fault(outcome, "is in the house's play, which may only deal and turn cards")
        if context != Context(in_house=True):
            return self.confirm_peek(self.visit(outcome, Context(in_house=True)), context)
        state = self.add(OutcomeState(str(outcome), len(self.outcomes)))
        self.outcomes[state] = outcome
        return state

    def confirm_peek(self, outcome: int, context: Context) -> int:
        """A card that was peeked at and never turned still has to be what the peek showed."""
        if context.peeked is None:
            return outcome
        turned = (_turned(context, kind) for kind in range(len(self.kinds)))
        after = tuple(CONTRADICTED if then is None else self.confirm_peek(outcome, then) for then in turned)
        return self.add(DealState(str(context.peeked[0]), True, after))

    def contradiction(self, context: Context) -> int:
        return CONTRADICTED if context.in_house else self.fixed_ending(VOID, Context())

    def outcomes_of(self, house: int) -> frozenset[int]:
        if house not in self.outcomes_below:
            after = set(self.states[house].next)
            found = frozenset().union(*map(self.outcomes_of, after)) if after else frozenset([house])
            self.outcomes_below[house] = found
        return self.outcomes_below[house]

    def pay_number(self, pay: Pay) -> int:
        if not isinstance(pay, Pay):
            raise GameError(f"is settled by {pay!r:.100}. Return a Pay")
        if pay not in self.pay_numbers:
            for line, stake in pay.parts:
                if line not in self.bet.paytable:
                    raise self.fault(pay, f"is not in the paytable. {suggestion(str(line), self.bet.paytable)[:-1]}")
                if not isinstance(stake, Rational) or stake < 0:
                    raise self.fault(pay, "has a bad stake. Use a positive int or Fraction")
            self.pay_numbers[pay] = len(self.pays)
            self.pays.append(Pay.of(((str(line), stake) for line, stake in pay.parts), pay.free))
        return self.pay_numbers[pay]

    def situation(self, step: Choose | Offer) -> Situation:
        if not isinstance(step.situation, Situation):
            raise self.fault(step, "has no situation. Give it a Situation(block, row, column)")
        block, row, column = map(str, step.situation.labels)
        return replace(step.situation, block=block, row=row, column=column)

    def action(self, name: str) -> str:
        self.action_names.setdefault(name)
        return str(name)

    def seat(self, step: Deal | Turn | DealDown | Peek) -> str:
        self.seat_names.setdefault(step.seat)
        return str(step.seat)

    def require_face_down(self, step: Turn | Peek, context: Context, cards: int = 1) -> None:
        if context.face_down.count(step.seat) < cards:
            needed = "a face-down card" if cards == 1 else f"{cards} face-down cards"
            raise self.fault(step, f"needs {needed} at {step.seat!r}. Deal one with DealDown")

    def fault(self, step: object, problem: str) -> GameError:
        return _FaultError(f"In the rules of the bet {self.bet.name!r}, {shown(step)} {problem}.")
