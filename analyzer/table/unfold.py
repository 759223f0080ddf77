"""Following a bet's rules down every line, to fill its state table."""

from collections.abc import Hashable
from dataclasses import replace
from numbers import Rational
from typing import NamedTuple

from analyzer.cards.card import Card, Kinds
from analyzer.errors import GameError, suggestion
from analyzer.limits import MOST_ACTIONS, MOST_BRANCHES_OF_RULES, MOST_SPLIT_HANDS, MOST_STEPS_IN_A_ROUND
from analyzer.rules.bet import Bet
from analyzer.rules.foreign import Stuck, describe_error, watching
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
from analyzer.table.roles import find_roles
from analyzer.table.states import (
    CONTRADICTED,
    DECLINE,
    EXTRA_HAND,
    NO_PLAY,
    VOID,
    Decision,
    Draw,
    Ending,
    Fork,
    Hide,
    Look,
    Outcome,
    Splitting,
    State,
    Table,
)

_NOT_A_STEP = "is not a step. Return Deal, Choose, Pay, Showdown or another step"


class _Rank(Card):
    """A card for a bet that does not follow suits. Comparing its blank suit would give a wrong answer unsaid."""

    __slots__ = ()

    @property
    def suit(self) -> str:
        raise GameError("asks for a card's suit. Give the bet kinds=Kinds.CARDS")

    def __str__(self) -> str:
        return str(Card(*self))


class _Value(_Rank):
    __slots__ = ()

    @property
    def high_rank(self) -> int:
        raise GameError("ranks the pictures, which are all tens here. Give the bet kinds=Kinds.RANKS")


class _Context(NamedTuple):
    """What the unfolding must remember besides the step."""

    face_down: tuple[str, ...] = ()
    #: After a peek, and until that card is turned: its seat, and the kinds that it can still be.
    peeked: tuple[str, frozenset[int]] | None = None
    in_house: bool = False


def unfold(bet: Bet) -> Table:
    unfolding = _Unfolding(bet)
    try:
        with watching(lambda: unfolding.branches):
            return unfolding.table()
    finally:
        forget_reused_steps()


def _written(argument: object) -> str:
    return f"({', '.join(map(_written, argument))})" if type(argument) is tuple else str(argument)


class _FaultError(GameError):
    """One that already names its step."""


class _Unfolding:
    def __init__(self, bet: Bet) -> None:
        self.bet = bet
        self.states: list[State] = []
        self.numbers: dict[tuple[type, State], int] = {}
        self.visited: dict[tuple[Hashable, _Context], int] = {}
        self.depth = self.branches = 0
        self.cards = [
            {Kinds.VALUES: _Value, Kinds.RANKS: _Rank}.get(bet.kinds, Card)(*card) for card in bet.kinds.cards
        ]
        self.pays = [Pay.of(()), Pay.of(())]
        self.pay_numbers: dict[Pay, int] = {}
        self.outcomes: dict[int, Hashable] = {}
        #: As the rules wrote them, since they may carry roles. The table has them as plain text.
        self.action_names: dict[str, None] = {}
        self.seat_names: dict[str, None] = {}
        self.outcomes_below: dict[int, frozenset[int]] = {}
        self.add(Outcome("no play", -1))
        self.add(Outcome("contradicts the peek", -2))

    def table(self) -> Table:
        root = self.visit(self.bet.start, _Context())
        if self._is_pure_chance(root):
            # With nothing to decide the whole round is the house's play, which is far cheaper to weigh.
            self.branches = 0
            root = self.visit(Showdown(self.bet.start, lambda pay: pay), _Context())
        table = Table(self.bet.kinds, self.states, root, self.pays)
        return replace(table, roles=find_roles(table, self.action_names, self.seat_names, self.bet.paytable))

    def _is_pure_chance(self, root: int) -> bool:
        states = (self.states[state] for state in Table(self.bet.kinds, self.states, root, []).below(root))
        return not self.outcomes and all(isinstance(state, Draw | Hide | Ending) for state in states)

    def add(self, state: State) -> int:
        number = self.numbers.setdefault((type(state), state), len(self.states))
        if number == len(self.states):
            self.states.append(state)
        return number

    def visit(self, step: Hashable, context: _Context) -> int:
        self.branches += 1
        try:
            known = self.visited.get((step, context))
        except TypeError as error:
            raise self.fault(step, f"holds a value that can change ({error}). Use tuples") from None
        if known is not None:
            return known
        if self.depth >= MOST_STEPS_IN_A_ROUND:
            raise self.fault(step, f"is {self.depth} steps into a round. Make sure that every line ends")
        if self.branches > MOST_BRANCHES_OF_RULES:
            raise self.fault(step, f"is past {MOST_BRANCHES_OF_RULES:,} branches. Pass on totals instead of cards")
        self.depth += 1
        try:
            state = self.visited[step, context] = self.follow(step, context)
        except _FaultError:
            raise
        except (Exception, SystemExit, Stuck) as error:
            raise self.fault(step, describe_error(error)) from error
        self.depth -= 1
        return state

    def follow(self, step: Hashable, context: _Context) -> int:
        if isinstance(step, Deal):
            return self.draw(step, context, possible=None)
        if isinstance(step, Turn):
            return self.turn(step, context)
        if isinstance(step, DealDown):
            after = context._replace(face_down=(*context.face_down, step.seat))
            return self.add(Hide(self.seat(step), (self.visit(step.then, after),)))
        return self.outcome(step, context) if context.in_house else self.follow_player(step, context)

    def follow_player(self, step: Hashable, context: _Context) -> int:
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
                if not isinstance(step.most, int) or step.most < 1:
                    raise self.fault(step, "must allow a whole number of hands, 1 or more")
                return self.add(Fork(step.most, (self.visit(step.each, context),)))
            case Split():
                return self.split(step, context)
        raise self.fault(step, _NOT_A_STEP)

    def draw(self, step: Deal | Turn, context: _Context, possible: frozenset[int] | None) -> int:
        after = []
        for kind, card in enumerate(self.cards):
            if possible is not None and kind not in possible:
                after.append(self.contradiction(context))
                continue
            try:
                following = step.then(*step.arguments, card)
            except (Exception, SystemExit, Stuck) as error:
                raise self.fault(step, f"with the card {card} {describe_error(error)}") from error
            if following is None or not (context.in_house or isinstance(following, Step)):
                raise self.fault(step, f"with the card {card} returns {following!r:.100}, which {_NOT_A_STEP}")
            after.append(self.visit(following, context))
        return self.add(Draw(self.seat(step), isinstance(step, Turn), tuple(after)))

    def turn(self, step: Turn, context: _Context) -> int:
        self.require_face_down(step, context)
        face_down = list(context.face_down)
        face_down.remove(step.seat)
        after = context._replace(face_down=tuple(face_down))
        if context.peeked and context.peeked[0] == step.seat:
            return self.draw(step, after._replace(peeked=None), context.peeked[1])
        return self.draw(step, after, possible=None)

    def peek(self, step: Peek, context: _Context) -> int:
        self.require_face_down(step, context)
        if context.peeked:
            raise self.fault(step, "follows another peek. Turn that card first")
        kinds = frozenset(map(self.bet.kinds.index, step.cards))
        others = frozenset(range(self.bet.kinds.value)) - kinds
        found = self.visit(step.found, context._replace(peeked=(step.seat, kinds)))
        otherwise = self.visit(step.otherwise, context._replace(peeked=(step.seat, others)))
        return self.add(Look(step.sought, self.seat(step), kinds, (found, otherwise)))

    def choose(self, step: Choose, context: _Context) -> int:
        if not step.actions:
            raise self.fault(step, "has no actions. Give it at least one")
        if len(step.actions) > MOST_ACTIONS or not all(isinstance(name, str) and name for name, _ in step.actions):
            raise self.fault(step, f"must have at most {MOST_ACTIONS} actions, each named by some text")
        branches = {self.action(name): self.visit(branch, context) for name, branch in step.actions}
        judges, like = branches, None
        if step.like is not None:
            like = self.visit(step.like, context)
            ordinary = self.states[like]
            assert isinstance(ordinary, Decision)
            judges = branches | dict(zip(ordinary.actions, ordinary.judged_by, strict=True))
        judged_by = tuple(judges[name] for name in branches)
        decision = Decision(
            situation=self.situation(step),
            actions=tuple(branches),
            moves=tuple(map(str, step.moves)),
            next=tuple(branches.values()),
            judged_by=judged_by,
            like=like,
        )
        return self.add(decision)

    def offer(self, step: Offer, context: _Context) -> int:
        branches = (self.visit(step.decline, context), self.visit(step.accept, context))
        names = (DECLINE, self.action(step.name))
        decision = Decision(
            situation=self.situation(step),
            actions=names,
            moves=names,
            next=branches,
            judged_by=branches,
            offer=True,
            wager=None if step.wager is None else self.visit(step.wager, context),
        )
        return self.add(decision)

    def split(self, step: Split, context: _Context) -> int:
        if not (isinstance(step.first, Deal) and isinstance(step.other, Deal) and 2 <= step.most <= MOST_SPLIT_HANDS):
            raise self.fault(step, f"must start each hand with a Deal, and allow 2 to {MOST_SPLIT_HANDS} hands")
        hands = self.visit(step.first, context), self.visit(step.other, context)
        after = (*hands, self.fixed_ending(EXTRA_HAND, context))
        return self.add(Splitting(self.bet.kinds.index(step.card), step.most, after))

    def showdown(self, step: Showdown, context: _Context) -> int:
        house = self.visit(step.house, context._replace(in_house=True))
        pays = {
            outcome: VOID
            if outcome == CONTRADICTED
            else self.pay_number(step.settle(*step.arguments, self.outcomes[outcome]))
            for outcome in sorted(self.outcomes_of(house))
        }
        ending = Ending(house, tuple(pays.items()))
        if len(ending.settlements) == 1:
            return self.fixed_ending(ending.settlements.pop(), context)
        return self.add(ending)

    def fixed_ending(self, pay: int, context: _Context) -> int:
        if context.peeked is None:
            return self.add(Ending(NO_PLAY, ((NO_PLAY, pay),)))
        return self.add(Ending(self.confirm_peek(NO_PLAY, context), ((NO_PLAY, pay), (CONTRADICTED, VOID))))

    def outcome(self, outcome: Hashable, context: _Context) -> int:
        if isinstance(outcome, Step) and not isinstance(outcome, Pay):
            raise self.fault(outcome, "is in the house's play, which may only deal and turn cards")
        if context != _Context(in_house=True):
            return self.confirm_peek(self.visit(outcome, _Context(in_house=True)), context)
        state = self.add(Outcome(str(outcome), len(self.outcomes)))
        self.outcomes[state] = outcome
        return state

    def confirm_peek(self, outcome: int, context: _Context) -> int:
        """A card that was peeked at and never turned still has to be what the peek showed."""
        if context.peeked is None:
            return outcome
        seat, possible = context.peeked
        after = (outcome if kind in possible else CONTRADICTED for kind in range(self.bet.kinds.value))
        return self.add(Draw(str(seat), True, tuple(after)))

    def contradiction(self, context: _Context) -> int:
        return CONTRADICTED if context.in_house else self.fixed_ending(VOID, _Context())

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
            self.pays.append(Pay.of((str(line), stake) for line, stake in pay.parts))
        return self.pay_numbers[pay]

    def situation(self, step: Choose | Offer) -> Situation:
        if not isinstance(step.situation, Situation):
            raise self.fault(step, "has no situation. Give it a Situation(block, row, column)")
        return Situation(*map(str, step.situation), **vars(step.situation))

    def action(self, name: str) -> str:
        self.action_names.setdefault(name)
        return str(name)

    def seat(self, step: Deal | Turn | DealDown | Peek) -> str:
        self.seat_names.setdefault(step.seat)
        return str(step.seat)

    def require_face_down(self, step: Turn | Peek, context: _Context) -> None:
        if step.seat not in context.face_down:
            raise self.fault(step, f"needs a face-down card at {step.seat!r}. Deal one with DealDown")

    def fault(self, step: object, problem: str) -> GameError:
        if isinstance(step, Deal | Turn):
            name = getattr(step.then, "__name__", step.then)
            shown = f"{type(step).__name__}({step.seat!r}, {name}, {', '.join(map(_written, step.arguments))})"
        elif isinstance(step, Choose | Offer):
            shown = f"{type(step).__name__}({step.situation}, ...)"
        elif isinstance(step, Showdown):
            shown = f"Showdown(..., {getattr(step.settle, '__name__', step.settle)}, {step.arguments})"
        else:
            shown = repr(step)
        return _FaultError(f"In the rules of the bet {self.bet.name!r}, {shown[:200]} {problem}.")
