"""Unfolding a bet's rules into its state table, by running them on every kind of card, depth first.

Rules return steps (`rules/steps.py`), which are frozen values. So a step that is met again in the same context is not
followed again, and the work grows with the number of distinct steps, not of lines.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple, TypeVar

from analyzer.cards.card import Card
from analyzer.cards.kinds import OwnKinds, Partition
from analyzer.engines.shoe.states.copies import CopyLimits, cards_on_every_line
from analyzer.engines.shoe.states.draft import TableDraft
from analyzer.engines.shoe.states.kind_check import Trial, check_kinds
from analyzer.engines.shoe.states.stand_ins import Reads, Spelling, StandIn, face_of
from analyzer.engines.shoe.states.step_checks import NOT_A_STEP, FaultError, StepChecks
from analyzer.engines.shoe.states.table import (
    CONTRADICTED,
    EXTRA_HAND,
    NO_PLAY,
    VOID,
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    Holdings,
    PeekState,
    SplitState,
    StateTable,
    TerminalState,
    after_turning,
    all_but,
)
from analyzer.engines.shoe.states.too_large import FORECAST_FROM, TooLargeError, Work, too_large
from analyzer.rules.bet import Bet
from analyzer.rules.roles import DECLINE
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
    shown,
)
from analyzer.rules.user_code import Stuck, describe_error, watching
from analyzer.support.errors import GameError
from analyzer.support.limits import MOST_BRANCHES_OF_RULES, MOST_SETTLEMENTS, MOST_STEPS_IN_A_ROUND
from analyzer.support.progress import say_once

U = TypeVar("U", bound="Unfolding")
#: After so many branches the user is told why he is waiting. Blackjack has a fifth as many.
_SLOW_BRANCHES = 75_000
#: Holds the place, in a deal's `next`, of a kind whose copies have all been dealt.
_NO_CARD_LEFT = -1


def unfold(bet: Bet) -> StateTable:
    """The bet's state table. Rules that are at fault, or too large, raise a GameError."""
    return run_unfolding(bet, Unfolding)[1]


def run_unfolding(bet: Bet, of_class: type[U]) -> tuple[U, StateTable]:
    """Unfold a bet with `Unfolding`, or with a subclass that notes more on the way. It gives that, and the table."""
    unfolding, root = _within_the_shoe(lambda limits: of_class(bet, limits), CopyLimits(bet.partition, bet.decks))

    def trial(finer: Partition, spelling: Spelling) -> Trial:
        again, its_root = _within_the_shoe(lambda limits: Unfolding(bet, limits, finer, spelling), unfolding.limits)
        return again.as_trial(its_root)

    check_kinds(bet, unfolding.as_trial(root), trial)
    return unfolding, unfolding.draft.finished_table(root, unfolding.limits.most)


def _within_the_shoe(start: Callable[[CopyLimits], U], limits: CopyLimits) -> tuple[U, int]:
    """A finished unfolding, and its root. After a fault on a line that the shoe cannot deal, it tries without those."""
    while True:
        unfolding = start(limits)
        try:
            with watching(unfolding.work_done):
                return unfolding, unfolding.root()
        except FaultError as fault:
            tighter = limits.ruling_out(unfolding.line, is_too_large=isinstance(fault, TooLargeError))
            if tighter is None:
                raise
            limits = tighter
        finally:
            forget_reused_steps()


class _TooLargeFaultError(FaultError, TooLargeError):
    pass


class Context(NamedTuple):
    """What decides how a round goes on, besides the step."""

    #: The seat of each card that is face down.
    face_down: tuple[str, ...] = ()
    #: After a peek, and until those cards are turned: their seat, and what they can still be.
    peeked: tuple[str, Holdings] | None = None
    in_house: bool = False
    #: The kinds of the cards shown, sorted, but only those kinds whose copies are limited (`copies.py`).
    dealt: tuple[int, ...] = ()

    def after_turning(self, kind: int) -> "Context | None":
        """The context once the first card that was peeked at is of this kind. None if that contradicts the peek."""
        assert self.peeked is not None
        seat, holdings = self.peeked
        others = after_turning(holdings, kind)
        if not others:
            return None
        return self._replace(peeked=None if () in others else (seat, others))


class _NextCard(NamedTuple):
    """A kind of card that a deal may show."""

    card: Card
    own_kind: int
    #: The context after it, or None if it contradicts a peek.
    then: Context | None
    #: The state of each step that has been visited in that context.
    visited: dict[Hashable, int]


#: By kind of card of one deal, where that led somewhere new: the branches and the settlements that it added.
_WorkByKind = dict[int, tuple[int, int]]


class Unfolding:
    """One run through a bet's rules. Each method that takes a step adds its state, and gives that state's number."""

    def __init__(
        self, bet: Bet, limits: CopyLimits, finer: Partition | None = None, spelling: Spelling | None = None
    ) -> None:
        """`finer` kinds than the bet's own, and another `spelling` of its cards, are for `check_kinds`."""
        self._bet, self.limits, self._kinds = bet, limits, finer or bet.partition
        self.draft, self._checks = TableDraft(bet, self._kinds), StepChecks(bet)
        #: By kind: the bet's own kind that it is, or is a part of.
        self._own_kinds = [bet.partition.index(members[0]) for members in self._kinds.members]
        #: The card that the rules are given for each kind, and how a rule is called. A designer's rules are watched.
        self._cards: Sequence[Card] = self._kinds.cards
        self._call: Callable[..., Any] = operator.call
        self._bound: Callable[..., Callable[[Card], Hashable]] = partial
        self._reads = Reads(bet.kinds.key if isinstance(bet.kinds, OwnKinds) else None)
        if bet.has_user_rules:
            self._call, self._bound = self._reads.during, partial(partial, self._reads.during)
            self._cards = [
                StandIn.of(self._kinds, kind, self._reads, spelling or Spelling(), bet.partition)
                for kind in range(len(self._kinds))
            ]
        #: The bet's own kind of each card shown on the line that is being followed. A fault leaves it as it was then.
        self.line: list[int] = []
        self._depth = 0
        self._visited = defaultdict[Context, dict[Hashable, int]](dict)
        self._next_cards: dict[tuple[Context, bool], list[_NextCard]] = {}
        #: The `pays` of a hand, by how it is settled and the outcomes that it can meet. Most up cards have the same.
        self._pays: dict[Hashable, tuple[tuple[int, int], ...]] = {}
        self._named_holdings: dict[tuple[tuple[Card, ...], ...], Holdings] = {}
        self._cards_of_value = defaultdict[int, tuple[tuple[Card], ...]](tuple)
        for card in self._kinds.deck.copies:
            self._cards_of_value[card.value] += ((card,),)
        self._branches, self._settlements = Work(MOST_BRANCHES_OF_RULES), Work(MOST_SETTLEMENTS)
        #: How many of the deals that are under way are still at their first card.
        self._at_first_card = 0

    def work_done(self) -> int:
        """A number that grows for as long as the rules keep returning."""
        return self._branches.done + self._settlements.done

    def as_trial(self, root: int) -> Trial:
        return Trial(self.draft.bare_table(root), self._own_kinds, self._reads)

    def root(self) -> int:
        """Unfold the whole round, and give its first state."""
        root = self.visit(self._bet.start, Context())
        if self._is_pure_chance(root):
            # With nothing to decide the whole round can be the house's play, which is far cheaper to value.
            self._branches.done = 0
            root = self.visit(Showdown(self._bet.start, lambda pay: pay), Context())
        return root

    def _is_pure_chance(self, root: int) -> bool:
        if self.draft.outcomes:
            return False
        states = (self.draft.states[number] for number in self.draft.bare_table(root).below(root))
        return all(isinstance(state, DealState | DealDownState | TerminalState) for state in states)

    def visit(self, step: Hashable, context: Context) -> int:
        """The state of a step, or of one of the house's outcomes. Whatever the rules raise is laid at that step."""
        self._branches.done += 1
        try:
            known = self._visited[context].get(step)
        except TypeError as error:
            raise self._checks.fault(step, f"holds a value that can change ({error}). Use tuples") from None
        if known is not None:
            return known
        if self._depth >= MOST_STEPS_IN_A_ROUND:
            problem = f"is {self._depth} steps into a round. Make sure that every line ends"
            raise self._checks.fault(step, problem + self.limits.endless_shoe_note)
        if self._branches.done == _SLOW_BRANCHES:
            say_once("Unfolding the rules of this game. It takes some seconds for each new table.")
        if self._branches.done > MOST_BRANCHES_OF_RULES:
            raise self._too_many_branches(step)
        self._depth += 1
        try:
            state = self._visited[context][step] = self._follow(step, context)
        except FaultError:
            raise
        except (Exception, SystemExit, Stuck) as error:
            raise self._checks.fault(step, describe_error(error)) from error
        self._depth -= 1
        return state

    def _follow(self, step: Hashable, context: Context) -> int:
        if isinstance(step, Deal):
            return self._deal(step, context)
        if isinstance(step, Turn):
            return self._turn(step, context)
        if isinstance(step, DealDown):
            after = context._replace(face_down=(*context.face_down, step.seat))
            return self.draft.add(DealDownState(self.draft.add_seat(step.seat), (self.visit(step.then, after),)))
        return self._outcome(step, context) if context.in_house else self._follow_player(step, context)

    def _follow_player(self, step: Hashable, context: Context) -> int:
        """The steps that the house's own play cannot have."""
        match step:
            case Pay():
                return self._fixed_settlement(self.draft.add_pay(step), context)
            case Showdown():
                return self.showdown(step, context)
            case Choose():
                return self._choose(step, context)
            case Offer():
                return self._offer(step, context)
            case Peek():
                return self._peek(step, context)
            case Hands():
                self._checks.check_hands(step)
                return self.draft.add(HandsState(int(step.most), (self.visit(step.each, context),)))
            case Split():
                return self._split(step, context)
        raise self._checks.fault(step, NOT_A_STEP)

    # Cards.

    def _deal(self, step: Deal | Turn, context: Context, *, was_peeked_at: bool = False) -> int:
        used_up = self.limits.used_up(context.dealt) if context.dealt else ()
        if used_up and len(used_up) == len(self._bet.partition):
            raise self._checks.fault(step, "comes after the shoe's last card. Make sure that every line ends")
        rule, after, work = self._bound(step.then, *step.arguments), list[int](), _WorkByKind()
        for card, own_kind, then, visited in self._cards_in(context, was_peeked_at):
            if then is None or own_kind in used_up:
                after.append(self._contradiction(context) if then is None else _NO_CARD_LEFT)
                continue
            self.line.append(own_kind)
            try:
                following = rule(card)
            except (Exception, SystemExit, Stuck) as error:
                raise self._checks.fault(step, f"with the card {card} {describe_error(error)}") from error
            try:  # Most cards lead to a step that has been visited, so that case takes no call.
                state = visited[following]
                self._branches.done += 1
            except (KeyError, TypeError):
                state = None
            after.append(self._visit_after(step, len(after), following, then, work) if state is None else state)
            self.line.pop()
        if used_up:
            after = self._with_gaps_filled(after, context)
        return self.draft.add(DealState(self.draft.add_seat(step.seat), isinstance(step, Turn), tuple(after)))

    def _cards_in(self, context: Context, was_peeked_at: bool) -> list[_NextCard]:
        """Each kind of card that a deal may show in this context."""
        if (cards := self._next_cards.get((context, was_peeked_at))) is None:
            cards = self._next_cards[context, was_peeked_at] = []
            for kind, own_kind in enumerate(self._own_kinds):
                then = context.after_turning(kind) if was_peeked_at else context
                if then is not None and own_kind in self.limits.most:
                    then = then._replace(dealt=tuple(sorted((*then.dealt, own_kind))))
                cards.append(_NextCard(self._cards[kind], own_kind, then, {} if then is None else self._visited[then]))
        return cards

    def _visit_after(self, step: Deal | Turn, kind: int, following: Hashable, then: Context, work: _WorkByKind) -> int:
        """The state of a new step that a deal's card leads to. It notes the `work` that this takes."""
        if following is None or not (then.in_house or isinstance(following, Step)):
            problem = f"with the card {self._cards[kind]} returns {following!r:.100}, which {NOT_A_STEP}"
            raise self._checks.fault(step, problem)
        branches, settlements = self._branches.done, self._settlements.done
        self._at_first_card += kind == 0
        state = self.visit(following, then)
        self._at_first_card -= kind == 0
        work[kind] = self._branches.done - branches, self._settlements.done - settlements
        if kind and self.work_done() >= FORECAST_FROM:  # Each later card is taken to cost the lesser of the last two.
            branches, settlements = map(min, work.get(kind - 1, (0, 0)), work[kind])
            self._forecast(step, branches, settlements, cards_left=len(self._cards) - 1 - kind)
        return state

    def _with_gaps_filled(self, after: list[int], context: Context) -> list[int]:
        """A deal's `next`, with some state for each kind that is used up. Those have no chance, so any state would do.

        In the house's play they go the way of another card, so that the house never draws on for their sake.
        """
        others = (state for state in after if context.in_house and state not in (_NO_CARD_LEFT, CONTRADICTED))
        never = next(others, self._contradiction(context))
        return [never if state == _NO_CARD_LEFT else state for state in after]

    def _turn(self, step: Turn, context: Context) -> int:
        self._checks.check_face_down(step, context.face_down)
        face_down = list(context.face_down)
        face_down.remove(step.seat)
        was_peeked_at = context.peeked is not None and context.peeked[0] == step.seat
        return self._deal(step, context._replace(face_down=tuple(face_down)), was_peeked_at=was_peeked_at)

    def _peek(self, step: Peek, context: Context) -> int:
        sought = tuple(tuple(map(self._plain, [each] if isinstance(each, Card) else each)) for each in step.cards)
        cards = max(map(len, sought), default=1)
        if cards > 2 or any(len(each) != cards for each in sought):
            raise self._checks.fault(step, "must list single cards, or else pairs of cards")
        self._checks.check_face_down(step, context.face_down, cards)
        if context.peeked:
            raise self._checks.fault(step, "follows another peek. Turn that card first")
        finds = self._holdings(step, tuple(order for each in sought for order in permutations(each)))
        others = all_but(finds, len(self._kinds), cards)
        found = self.visit(step.found, context._replace(peeked=(step.seat, finds)))
        otherwise = self.visit(step.otherwise, context._replace(peeked=(step.seat, others)))
        return self.draft.add(PeekState(step.sought, self.draft.add_seat(step.seat), cards, finds, (found, otherwise)))

    def _plain(self, card: Card) -> Card:
        """A card that a step names. It may be a stand-in that the rules were dealt, whose face they thereby read."""
        face: Card = self._call(card.read_face) if isinstance(card, StandIn) else card
        return face

    def _holdings(self, step: Peek | Split, named: tuple[tuple[Card, ...], ...]) -> Holdings:
        """The kinds that some named cards, or pairs of cards, can be."""
        if named not in self._named_holdings:
            meant = self._checks.cards_meant(step, named)
            self._named_holdings[named] = frozenset(tuple(map(self._kinds.index, cards)) for cards in meant)
        return self._named_holdings[named]

    # The player's choices.

    def _choose(self, step: Choose, context: Context) -> int:
        self._checks.check_actions(step)
        branches = {self.draft.add_action(name): self.visit(branch, context) for name, branch in step.actions}
        judges, like = branches, None
        if step.like is not None:
            like = self.visit(step.like, context)
            if not isinstance(ordinary := self.draft.states[like], ChooseState):
                raise self._checks.fault(step, "is like something that is no choice. Give like= a Choose")
            judges = branches | dict(zip(ordinary.actions, ordinary.judged_by, strict=True))
        decision = ChooseState(
            situation=self._situation(step),
            actions=tuple(branches),
            moves=tuple(map(str, step.moves)),
            next=tuple(branches.values()),
            judged_by=tuple(map(judges.__getitem__, branches)),
            like=like,
            cards=step.cards,
        )
        return self.draft.add(decision)

    def _offer(self, step: Offer, context: Context) -> int:
        branches = (self.visit(step.decline, context), self.visit(step.accept, context))
        names = (DECLINE, self.draft.add_action(step.name))
        wager = None if step.wager is None else self.visit(step.wager, context)
        if wager is not None and not isinstance(self.draft.states[wager], TerminalState):
            problem = "has a wager that is not settled by the house's play. Give wager= a Showdown"
            raise self._checks.fault(step, problem)
        decision = ChooseState(
            situation=self._situation(step),
            actions=names,
            moves=names,
            next=branches,
            judged_by=branches,
            offer=True,
            wager=wager,
        )
        return self.draft.add(decision)

    def _situation(self, step: Choose | Offer) -> Situation:
        """The step's cell of the chart, with its labels as plain text."""
        self._checks.check_situation(step)
        if set(map(type, step.situation.labels)) == {str}:
            return step.situation
        block, row, column = map(str, step.situation.labels)
        return replace(step.situation, block=block, row=row, column=column)

    def _split(self, step: Split, context: Context) -> int:
        card = face_of(step.card)
        first, second = map(self._kinds.standing_for, (card, face_of(step.second or card)))
        resplit_kinds, later = first, [step.other] * len(first)
        if step.again is not None:
            of_same_value = self._cards_of_value[card.value]
            resplit_kinds = tuple(sorted(kind for (kind,) in self._holdings(step, of_same_value)))
            later = [self._call(step.again, self._cards[kind]) for kind in resplit_kinds]
        elif step.most != 2 and self._bet.has_user_rules and not isinstance(step.card, StandIn):
            self._checks.cards_meant(step, [[card]])  # A card that is resplit must be the whole of its kind.
        starts = [step.first, step.other, *later]
        self._checks.check_split(step, resplit_kinds, starts)
        hands = [self.visit(start, context) for start in starts]
        after = (*hands[:2], self._fixed_settlement(EXTRA_HAND, context), *hands[2:])
        pair = first + second if len(first) == len(second) == 1 else ()
        return self.draft.add(SplitState(resplit_kinds, int(step.most), after, pair))

    # The house's play, and settling.

    def showdown(self, step: Showdown, context: Context) -> int:
        house = self.visit(step.house, self.in_house(context))
        outcomes = self.draft.outcomes_below(house)
        self._settlements.done += len(outcomes)
        if self._settlements.done > MOST_SETTLEMENTS:
            raise self._too_many_settlements()
        if (key := (step.settle, step.arguments, outcomes)) not in self._pays:
            self._pays[key] = tuple((outcome, self._pay(step, house, outcome)) for outcome in sorted(outcomes))
        terminal = TerminalState(house, self._pays[key])
        if len(settlements := terminal.settlements) == 1:
            return self._fixed_settlement(settlements.pop(), context)
        return self.draft.add(terminal)

    def _pay(self, step: Showdown, house: int, outcome: int) -> int:
        """The settlement of a hand if the house, which starts from the state `house`, comes to this outcome."""
        if outcome == CONTRADICTED:
            return VOID
        try:
            return self.draft.add_pay(self._call(step.settle, *step.arguments, self.draft.outcomes[outcome]))
        except Exception:  # The house's cards are part of the line that is at fault.
            self.line += [self._own_kinds[kind] for kind in cards_on_every_line(self.draft.states, house, outcome)]
            raise

    def in_house(self, context: Context) -> Context:
        """The context in which the house starts to play, after a hand that ends in this one."""
        return Context(context.face_down, context.peeked, True, self.limits.kept_in_house(context.dealt))

    def _fixed_settlement(self, pay: int, context: Context) -> int:
        """The terminal state of a hand that is paid the same whatever the house would do."""
        if context.peeked is None:
            return self.draft.add(TerminalState(NO_PLAY, ((NO_PLAY, pay),)))
        house = self._confirm_peek(NO_PLAY, context)
        return self.draft.add(TerminalState(house, ((NO_PLAY, pay), (CONTRADICTED, VOID))))

    def _outcome(self, outcome: Hashable, context: Context) -> int:
        if isinstance(outcome, Step) and not isinstance(outcome, Pay):
            raise self._checks.fault(outcome, "is in the house's play, which may only deal and turn cards")
        if context != Context(in_house=True):  # An outcome has one state, in whatever context it is reached.
            return self._confirm_peek(self.visit(outcome, Context(in_house=True)), context)
        return self.draft.add_outcome(outcome)

    def _confirm_peek(self, outcome: int, context: Context) -> int:
        """A state that turns any cards which were peeked at, and goes to `outcome` if they are what the peek showed."""
        if context.peeked is None:
            return outcome
        turned = map(context.after_turning, range(len(self._kinds)))
        after = tuple(CONTRADICTED if then is None else self._confirm_peek(outcome, then) for then in turned)
        return self.draft.add(DealState(str(context.peeked[0]), True, after))

    def _contradiction(self, context: Context) -> int:
        """The state that ends a line which cannot happen."""
        return CONTRADICTED if context.in_house else self._fixed_settlement(VOID, Context())

    # Limits on size.

    def _forecast(self, step: Step, branches: int, settlements: int, cards_left: int) -> None:
        """Refuse the bet now, if the rest of a deal's cards would pass a limit by each adding so much work."""
        if self._branches.is_hopeless(branches * cards_left):
            raise self._too_many_branches(step)
        if self._settlements.is_hopeless(settlements * cards_left, is_in_first_card=self._at_first_card > 0):
            raise self._too_many_settlements()

    def _too_many_branches(self, step: Hashable) -> GameError:
        return self._too_large(f"its rules go past {MOST_BRANCHES_OF_RULES:,} branches, at {shown(step)}")

    def _too_many_settlements(self) -> GameError:
        cause = f"its hands and the house's outcomes make more than {MOST_SETTLEMENTS:,} pairs to settle"
        return self._too_large(cause)

    def _too_large(self, cause: str) -> GameError:
        return _TooLargeFaultError(too_large(self._kinds, cause, "pass on totals instead of cards"))
