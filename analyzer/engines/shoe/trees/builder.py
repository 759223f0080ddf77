"""Building a probability tree: from one place in a round, each card, action or peek becomes a `Branch`.

The builder walks the rules with a cursor. While the player is to act it reads values from the nodes of an `Evaluation`.
The dealer's play has no nodes, so there a value comes from the chances of his outcomes.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple, assert_never

from analyzer.cards.card import Card
from analyzer.cards.kinds import Kinds
from analyzer.cards.notation import format_cards
from analyzer.engines.shoe.exhaustion.cards_left import CardsLeft
from analyzer.engines.shoe.hands.values import reach_probability_at
from analyzer.engines.shoe.kernels.arrays import NULL
from analyzer.engines.shoe.solver.arithmetic import Arithmetic, ways_to_deal
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.cursor import FOUND, NOT_FOUND, Cursor, Trail
from analyzer.engines.shoe.states.known_results import KnownResults
from analyzer.engines.shoe.states.table import (
    VOID,
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    Holdings,
    OutcomeState,
    PeekState,
    SplitState,
    TerminalState,
)
from analyzer.engines.shoe.trees.dealer_outcomes import DealerOutcome, DealerOutcomes
from analyzer.engines.trees import ACTION, CARD, PART, PEEK, START, Branch, Chance, FinalHand, WinsAndLosses
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.roles import PLAYER
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_BRANCHES
from analyzer.support.numbers import Number

#: A branch that stands for more kinds of card gives their number, and does not list them.
_CARDS_LISTED = 7
#: Cards whose values in floats agree to this many places lead to the same value, and can share a branch.
_PLACES_COMPARED = 12


class TreePosition(NamedTuple):
    """A position in a round that is dealt from one shoe."""

    evaluation: Evaluation
    trail: Trail
    #: Once the dealer is playing: the position at which the player's hand ended.
    finished: "TreePosition | None" = None
    #: In a split hand: the kinds of the other pair cards, if they are taken out of the evaluation's shoe.
    aside: tuple[int, ...] = ()

    @property
    def cursor(self) -> Cursor:
        return self.trail.cursor

    @property
    def state(self) -> int:
        return self.cursor.state

    @property
    def left(self) -> Arithmetic:
        """The cards that are left to deal."""
        arithmetic = self.evaluation.arithmetic
        if arithmetic.infinite:
            return arithmetic
        by_kind = arithmetic.by_kind - self.trail.removed
        for kind in self.aside:
            by_kind[kind] -= 1
        return arithmetic._replace(
            counts=arithmetic.counts - self.evaluation.graph.pooled(self.trail.removed), by_kind=by_kind
        )

    @property
    def node(self) -> int:
        return self.evaluation.graph.find(self.state, self.trail.removed, self.aside)

    @property
    def reach_probability(self) -> Fraction:
        """The chance of the cards so far, in their order, and of what any peek has shown."""
        return reach_probability_at(self.evaluation, self.trail, self.cursor.ruled_out)

    def reach_at(self, node: int) -> Number:
        """`reach_probability` in the evaluation's arithmetic, from this position's node. Floats are far quicker."""
        evaluation, ruled_out = self.evaluation, self.cursor.ruled_out
        if evaluation.arithmetic.exact or node == NULL:
            return self.reach_probability
        weight = float(evaluation.weights[evaluation.graph.nodes.multiset[node]])
        if not ruled_out:
            return weight
        return weight * float(evaluation.arithmetic.chance_of_none(ruled_out, evaluation.graph.cards_removed(node)))

    def follow(self, edge: int = 0) -> "TreePosition":
        return TreePosition(self.evaluation, self.trail.follow(edge), self.finished, self.aside)

    def at(self, state: int) -> "TreePosition":
        return self._replace(trail=self.trail.at(state))


class ActionRun(NamedTuple):
    """Actions that the player takes one after another, with no card between them."""

    actions: tuple[str, ...]
    #: What a chart calls each action.
    moves: tuple[str, ...]
    end: TreePosition


class _CardGroup(NamedTuple):
    """Cards that share one branch. All its fields but `ways` are those of the first card."""

    leads_to: str
    value: Number
    chance: Chance
    after: TreePosition
    ways: dict[Card, int]


class TreeBuilder:
    """Builds the trees of one bet. It refuses a tree of more than `most_branches` branches."""

    def __init__(self, game: Game, evaluation: Evaluation, most_branches: int = MOST_BRANCHES) -> None:
        self._most_branches = most_branches
        self._conventions, self._model, self._table = conventions_of(game), evaluation.model, evaluation.graph.table
        self._dealer_outcomes = DealerOutcomes(evaluation.model)
        self._nets_in_floats = list(map(float, evaluation.model.nets))
        #: By the terminal state at which the player's hand ended.
        self._known_results: dict[int, KnownResults[int]] = {}
        self._pays_in_words = list(map(str, self._table.pays))
        #: By evaluation and layer: the evaluation of a split hand in that layer's shoe.
        self._split_shoes: dict[tuple[Evaluation, int], Evaluation] = {}
        self._branches_left = 0
        #: Whether the bet goes by the cards' values, so that a hand can be named by its total.
        self._names_totals = self._model.bet.kinds is Kinds.VALUES or bool(self._table.pools.suited)

    def tree(self, start: Branch, place: TreePosition, depth: int) -> Branch:
        """The branch `start`, with all that can follow from `place` below it, down to `depth` cards."""
        self._branches_left = self._most_branches
        return replace(start, branches=self._branches(self.arrive(place), depth, every_action=True))

    def sketch(self, start: Branch, place: TreePosition, depth: int) -> Branch:
        """The tree in floats, to learn its size quickly."""
        return self.tree(start, place._replace(evaluation=place.evaluation.in_floats()), depth)

    def wager_tree(self, place: TreePosition, name: str) -> Branch:
        """The tree, one card deep, of the side wager that is settled from `place`."""
        return self.tree(Branch(START, name, "", self.value(self.arrive(place))), place, 1)

    def arrive(self, place: TreePosition) -> TreePosition:
        """Skip the steps that give no branch, up to the next card, choice or peek, or until the hand is settled."""
        while self._settlement(place) is None:
            match state := place.cursor.now:
                case TerminalState():
                    place = TreePosition(place.evaluation, place.trail.follow(), place, place.aside)
                case DealDownState() | HandsState():
                    place = place.follow()
                case DealState() | PeekState() | ChooseState() | SplitState() | OutcomeState():
                    break
                case _:
                    assert_never(state)
        return place

    def value(self, place: TreePosition) -> Number:
        """The expected net win of the round from a place that `arrive` has given."""
        if (pay := self._settlement(place)) is not None:
            return place.evaluation.arithmetic.number(self._model.nets[pay])
        if place.finished is None:
            return self._node_value(place)
        if not place.evaluation.arithmetic.exact and place.trail.removed == place.finished.trail.removed:
            return self._node_value(place.finished)  # The dealer has yet to show a card, so a node has the value.
        chances = self._outcome_chances(place, self._outcomes(place.finished))
        nets = self._model.nets if place.evaluation.arithmetic.exact else self._nets_in_floats
        value: Number = sum(chance * nets[outcome.pay] for outcome, chance in chances.items())
        return value

    def wins_and_losses(self, place: TreePosition) -> WinsAndLosses:
        hands, nets = place.evaluation.settlements(place.node, place.reach_probability), place.evaluation.model.nets
        return WinsAndLosses(hands @ [max(net, 0) for net in nets], hands @ [max(-net, 0) for net in nets])

    def final_hands(self, place: TreePosition) -> tuple[FinalHand, ...]:
        """How the dealer's hand can end, if he is next to play and can still change the result. Otherwise nothing."""
        place = self.arrive(place)
        if place.finished is None or self._settlement(place) is not None:
            return ()
        hands = [
            FinalHand(outcome.name, chance, self._pays_in_words[outcome.pay], self._model.nets[outcome.pay])
            for outcome, chance in self._outcome_chances(place, self._outcomes(place.finished)).items()
        ]
        return tuple(sorted(hands, key=lambda hand: (_numbers_in(hand.name), hand.name, hand.net)))

    def choices(self, place: TreePosition) -> Iterator[ActionRun]:
        """Every run of actions that the player can take from `place` before the next card."""
        state = place.cursor.now
        if place.finished is not None or not isinstance(state, ChooseState):
            yield ActionRun((), (), place)
            return
        for edge, action in enumerate(state.actions):
            move = f"no {state.actions[1]}" if state.offer and edge == 0 else state.moves[edge]
            for later in self.choices(place.follow(edge)):
                yield ActionRun((action, *later.actions), (move, *later.moves), later.end)

    def holding(self, place: TreePosition, seat: str) -> str:
        """What the seat holds, in the words of the game, such as "soft 18". It is "" where a total means nothing."""
        held = self._names_totals and place.trail.cards.get(seat) and not self._model.bet.given
        return str(self._conventions.holding(seat, place.trail.cards, place.trail.actions)) if held else ""

    def _outcomes(self, finished: TreePosition) -> Mapping[int, DealerOutcome]:
        """By each state that ends the dealer's play after that hand: its name, and the settlement that it brings."""
        return self._dealer_outcomes.named(finished.cursor, partial(self._lasts, finished))

    # `CountedTreeBuilder` overrides the next four methods.

    def _node_value(self, place: TreePosition) -> Number:
        return place.evaluation.value(node := place.node, place.reach_at(node))

    def _outcome_chances(
        self, place: TreePosition, outcomes: Mapping[int, DealerOutcome]
    ) -> dict[DealerOutcome, Number]:
        return self._dealer_outcomes.chances(place.state, outcomes, place.left)

    def _adjusted(self, chance: Chance, before: TreePosition, after: TreePosition) -> Chance:
        """The chance of going from `before` to `after`, given its `chance` in the starting shoe."""
        return chance

    def _lasts(self, place: TreePosition, cursor: Cursor) -> bool:
        """Whether the cards left at a place are enough for every line from the cursor."""
        left = place.left
        return left.infinite or not CardsLeft(self._model, left.by_kind.tolist(), starts=[cursor]).can_run_out()

    def _settlement(self, place: TreePosition) -> int | None:
        """The settlement's number among the table's pays, once no card can change it. Until then, None."""
        if place.finished is not None:
            if (terminal := place.finished.state) not in self._known_results:
                pays = dict(self._table.terminal_state(terminal).pays)
                self._known_results[terminal] = KnownResults(self._table, pays, impossible=VOID)
            return self._known_results[terminal].at(place.state)
        if isinstance(state := place.cursor.now, TerminalState) and len(state.settlements) <= 1:
            return min(state.settlements, default=VOID)
        return None

    def _leads_to(self, place: TreePosition, seat: str) -> str:
        """A `Branch.leads_to`: what the seat holds, and then what follows."""
        held, following = self.holding(place, seat), self._what_follows(place)
        return f"{held}: {following}" if held and not following.startswith(held) else following

    def _what_follows(self, place: TreePosition) -> str:
        """In words: the settlement, the action that is taken, or the next step of the deal."""
        if (pay := self._settlement(place)) is not None:
            return self._pays_in_words[pay]
        match state := place.cursor.now:
            case ChooseState():
                choice = place.evaluation.choices[place.node]
                action = state.actions[choice]
                return f"{action} {state.actions[1]}" if state.offer and choice == 0 else state.moves[choice]
            case PeekState():
                return f"the {state.seat} peeks"
            case DealState():
                return f"a card to {state.seat}"
            case SplitState():
                return f"a card to {PLAYER}"
            case DealDownState() | HandsState() | TerminalState() | OutcomeState():
                raise AssertionError("`arrive` goes past this state.")
            case _:
                assert_never(state)

    def _branches(self, place: TreePosition, depth: int, every_action: bool = False) -> tuple[Branch, ...]:
        """The branches from a place. Only the best action is followed, unless `every_action` is set.

        It stays set from the root until the first card.
        """
        if self._settlement(place) is not None or (depth == 0 and not every_action):
            return ()
        match state := place.cursor.now:
            case ChooseState():
                branches = tuple(self._actions(place, state, depth, every_action))
            case PeekState():
                branches = tuple(self._peek(place, state, depth, every_action))
            case SplitState():
                branches = tuple(self._split(place, state, depth))
            case DealState():
                branches = tuple(self._cards(place, state, depth))
            case DealDownState() | HandsState() | TerminalState() | OutcomeState():
                raise AssertionError("`arrive` goes past this state.")
            case _:
                assert_never(state)
        self._branches_left -= len(branches)
        if self._branches_left < 0:
            most = self._most_branches
            raise StudyError(f"The tree has more than {most:,} branches. Give a smaller {argument('depth')}.")
        return branches

    def _actions(self, place: TreePosition, state: ChooseState, depth: int, every_action: bool) -> Iterator[Branch]:
        chosen = place.evaluation.choices[place.node]
        for at, action in enumerate(state.actions):
            if state.wager is not None and at > chosen:
                # The solver skips what follows a wager that is not taken. It is worth declining, plus the wager.
                parts = (self.value(self.arrive(place.at(each))) for each in (state.next[0], state.wager))
                yield Branch(ACTION, action, "", sum(parts))
                continue
            after = self.arrive(place.follow(at))
            below = self._branches(after, depth, every_action) if every_action or at == chosen else ()
            ends = self._leads_to(after, "") if self._settlement(after) is not None else ""
            yield Branch(
                ACTION,
                action,
                "" if ends == action else ends,
                self.value(after),
                best=bool(at == chosen),
                branches=below,
                move="" if state.moves[at] == action else state.moves[at],
            )

    def _peek(self, place: TreePosition, state: PeekState, depth: int, every_action: bool) -> Iterator[Branch]:
        left = place.left
        size = int(left.by_kind.sum())
        among = size**state.cards if left.infinite else math.perm(size, state.cards)
        for edge, label in ((FOUND, state.sought), (NOT_FOUND, f"no {state.sought}")):
            peeked = place.follow(edge)
            chance = Chance(_ways(left, peeked.cursor.first_down(state.seat).holdings), among)
            if chance.ways and (chance := self._adjusted(chance, place, peeked)).value:
                after = self.arrive(peeked)
                below = self._branches(after, depth, every_action)
                yield Branch(PEEK, label, self._leads_to(after, ""), self.value(after), chance=chance, branches=below)

    def _split(self, place: TreePosition, state: SplitState, depth: int) -> Iterator[Branch]:
        """A split as a sum of parts: its two hands, and what splitting again adds to them."""
        pair = place.trail.cards.get(PLAYER, ())
        first, second = self._hand_of(place, state, pair, 0), self._hand_of(place, state, pair[::-1], 1)
        values = self.value(first), self.value(second)
        yield Branch(PART, "first hand", "", values[0], branches=self._branches(first, depth))
        if first.state == second.state:
            yield Branch(PART, "second hand", "the same as the first", values[1])
        else:
            yield Branch(PART, "second hand", "", values[1], branches=self._branches(second, depth))
        if place.evaluation.graph.most_hands(place.evaluation.choices, place.node) > 2:
            yield Branch(PART, "resplits", "what splitting again adds", self.value(place) - sum(values))

    def _hand_of(self, place: TreePosition, state: SplitState, pair: tuple[Card, ...], hand: int) -> TreePosition:
        """Where the first (`hand` 0) or second hand of a split starts, holding the first card of `pair`."""
        evaluation = place.evaluation
        trail = place.trail._replace(cards={**place.trail.cards, PLAYER: pair[:1]}).at(state.next[hand])
        if evaluation.graph.other_cards_seen:
            return TreePosition(evaluation, trail)
        # The hand has an ordinary hand's nodes, in a shoe that lacks the pair's other card.
        other = self._table.kinds.index(pair[1]) if len(state.kinds) > 1 else state.kinds[0]
        key = (evaluation, evaluation.layer_of_hand(place.node, hand))
        if key not in self._split_shoes:
            self._split_shoes[key] = evaluation.in_layer(key[1])
        return TreePosition(self._split_shoes[key], trail.without(other), aside=(other,))

    def _cards(self, place: TreePosition, state: DealState, depth: int) -> Iterator[Branch]:
        """A branch for each group of cards that lead to the same thing, with the same value and the same factors."""
        groups: dict[object, _CardGroup] = {}
        possible = []
        for kind, in_shoe in _next_cards(place, state):
            dealt = place.follow(kind)
            if not (chance := self._adjusted(in_shoe, place, dealt)).by_count:
                continue
            card, after = self._table.kinds.cards[kind], self.arrive(dealt)
            possible.append(card)
            value, leads_to = self.value(after), self._leads_to(after, state.seat)
            rounded = round(value, _PLACES_COMPARED) if isinstance(value, float) else value
            key = (leads_to, rounded, chance.not_face_down, chance.by_count)
            groups.setdefault(key, _CardGroup(leads_to, value, chance, after, {})).ways[card] = chance.ways
        for leads_to, value, chance, after, ways in groups.values():
            below, held = self._branches(after, depth - 1) if depth > 1 else (), list(ways)
            label = _cards_label(held, possible)
            if len(held) > 1 and below:
                label += f", say {held[0]}"
            if len(held) > 1:
                chance = chance._replace(ways=sum(ways.values()))
            yield Branch(CARD, label, leads_to, value, chance=chance, seat=state.seat, cards=ways, branches=below)


def _cards_label(cards: list[Card], possible: list[Card]) -> str:
    """The label of a branch for some of the `possible` cards. A rank goes without suits if all of them are here."""
    if len(cards) == 1 and not cards[0].suit:
        return str(cards[0])
    if len(cards) == len(possible) > 1:
        return "any card"
    elsewhere = {card.rank for card in possible if card not in cards}
    listed = dict.fromkeys(card if card.rank in elsewhere else Card(card.rank) for card in cards)
    return format_cards(listed) if len(listed) <= _CARDS_LISTED else f"{len(cards)} other kinds"


def _ways(left: Arithmetic, holdings: Holdings, without: int | None = None) -> int:
    """In how many orders the face-down cards can be one of these holdings, with a card of kind `without` removed."""
    counts = left.by_kind.tolist()
    if without is not None and not left.infinite:
        counts[without] -= 1
    return sum(ways_to_deal(counts, holding, infinite=left.infinite) for holding in holdings)


def _next_cards(place: TreePosition, state: DealState) -> Iterator[tuple[int, Chance]]:
    """Each kind of card that can come next, with its chance.

    A face-down card that nobody has seen changes no chance. One that has been peeked at does.
    """
    left, peeked = place.left, place.cursor.peeked
    size, candidates = int(left.by_kind.sum()), _ways(left, peeked.holdings) if peeked else 0
    for kind, ways in enumerate(left.by_kind.tolist()):
        if peeked and state.turned and place.cursor.first_down(state.seat) is peeked:
            # The card that was peeked at is itself turned over.
            chance = Chance(_ways(left, frozenset(each for each in peeked.holdings if each[0] == kind)), candidates)
        elif peeked is None or left.infinite:
            chance = Chance(ways, size)
        else:
            # By Bayes, a card is less likely as it leaves fewer ways for the face-down cards to pass the peek.
            others, cards = _ways(left, peeked.holdings, without=kind), len(next(iter(peeked.holdings)))
            chance = Chance(ways, size - cards, None if others == candidates else (others, candidates))
        if chance.ways and all(chance.not_face_down or ()):
            yield kind, chance


def _numbers_in(name: str) -> list[float]:
    """A sort key that puts final hands in order of their totals, and those without one, such as "bust", last."""
    return [float(number) for number in re.findall(r"\d+", name)] or [float("inf")]
