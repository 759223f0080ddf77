"""Unfolding the rules from one place in a round into branches, each with its chance and its value."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple, assert_never

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.kinds import Kinds
from analyzer.cards.notation import format_cards
from analyzer.engines.shoe.advice import reach_probability_at
from analyzer.engines.shoe.arithmetic import Arithmetic
from analyzer.engines.shoe.dealer_outcomes import DealerOutcome, DealerOutcomes
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.states.cursor import FOUND, NOT_FOUND, Cursor, Trail
from analyzer.engines.shoe.states.runout import find_run_out
from analyzer.engines.shoe.states.states import (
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
from analyzer.engines.trees import ACTION, CARD, PART, PEEK, START, Branch, Chance, FinalHand, WinsAndLosses
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.roles import PLAYER
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_BRANCHES
from analyzer.support.numbers import Number

_CARDS_LISTED = 7


class Place(NamedTuple):
    """A position in a round that is dealt from one shoe."""

    evaluation: Evaluation
    trail: Trail
    #: Once the house is playing: its final hands, by outcome.
    finals: Mapping[int, DealerOutcome] | None = None
    #: The kinds of a split's other cards, where the evaluation's shoe lacks them and the trail does not count them.
    aside: tuple[int, ...] = ()

    @property
    def cursor(self) -> Cursor:
        return self.trail.cursor

    @property
    def state(self) -> int:
        return self.cursor.state

    @property
    def left(self) -> Arithmetic:
        arithmetic = self.evaluation.arithmetic
        if arithmetic.infinite:
            return arithmetic
        by_kind = arithmetic.by_kind - self.trail.removed - np.bincount(self.aside, minlength=len(arithmetic.by_kind))
        return arithmetic.less(self.evaluation.graph.pooled(self.trail.removed))._replace(by_kind=by_kind)

    @property
    def node(self) -> int:
        return self.evaluation.graph.find(self.state, self.trail.removed, self.aside)

    @property
    def reach_probability(self) -> Fraction:
        return reach_probability_at(self.evaluation, self.trail, self.cursor.ruled_out)

    def follow(self, edge: int = 0) -> "Place":
        return self._replace(trail=self.trail.follow(edge))

    def at(self, state: int) -> "Place":
        return self._replace(trail=self.trail.at(state))


class ActionRun(NamedTuple):
    """Actions that the player takes one after another, with no card between them."""

    actions: tuple[str, ...]
    #: What a chart calls each action.
    moves: tuple[str, ...]
    end: Place


class TreeBuilder:
    def __init__(self, game: Game, evaluation: Evaluation, most_branches: int = MOST_BRANCHES) -> None:
        self._most_branches = most_branches
        self._conventions, self._model, self._table = conventions_of(game), evaluation.model, evaluation.graph.table
        self._finals, self._nets_in_floats = DealerOutcomes(evaluation.model), list(map(float, evaluation.model.nets))
        self._results: dict[tuple[int, tuple[DealerOutcome, ...]], frozenset[int]] = {}
        self._split_shoes: dict[tuple[Evaluation, int], Evaluation] = {}
        self._branches_left = 0
        self._is_by_values = self._model.bet.kinds is Kinds.VALUES or bool(self._table.pools.suited)

    def tree(self, start: Branch, place: Place, depth: int) -> Branch:
        """`start` with its branches, down to `depth` cards."""
        self._branches_left = self._most_branches
        return replace(start, branches=self._branches(self.arrive(place), depth, every_action=True))

    def sketch(self, start: Branch, place: Place, depth: int) -> Branch:
        """The tree in floats, to learn its size quickly."""
        return self.tree(start, place._replace(evaluation=place.evaluation.in_floats()), depth)

    def wager_tree(self, place: Place, name: str) -> Branch:
        """The tree, one card deep, of the side wager that is settled from `place`."""
        return self.tree(Branch(START, name, "", self.value(self.arrive(place))), place, 1)

    def arrive(self, place: Place) -> Place:
        """Go on to the next card, choice or peek, or to the end."""
        while self._settlement(place) is None:
            match state := place.cursor.now:
                case TerminalState():
                    place = place.follow()._replace(
                        finals=self._finals.named(place.cursor, partial(self._lasts, place))
                    )
                case DealDownState() | HandsState():
                    place = place.follow()
                case DealState() | PeekState() | ChooseState() | SplitState() | OutcomeState():
                    break
                case _:
                    assert_never(state)
        return place

    def value(self, place: Place) -> Number:
        if place.finals is not None and self._settlement(place) is None:
            hands = self._final_chances(place, place.finals).items()
            nets = self._model.nets if place.evaluation.arithmetic.exact else self._nets_in_floats
            value: Number = sum(chance * nets[final.pay] for final, chance in hands)
            return value
        if (pay := self._settlement(place)) is not None:
            return place.evaluation.arithmetic.number(self._model.nets[pay])
        return self._node_value(place)

    def wins_and_losses(self, place: Place) -> WinsAndLosses:
        hands, nets = place.evaluation.settlements(place.node, place.reach_probability), place.evaluation.model.nets
        return WinsAndLosses(hands @ [max(net, 0) for net in nets], hands @ [max(-net, 0) for net in nets])

    def final_hands(self, place: Place) -> tuple[FinalHand, ...]:
        """Where the house is about to play: how it can end. Otherwise nothing."""
        place = self.arrive(place)
        if place.finals is None or self._settlement(place) is not None:
            return ()
        hands = [
            FinalHand(final.name, chance, str(self._table.pays[final.pay]), self._model.nets[final.pay])
            for final, chance in self._final_chances(place, place.finals).items()
        ]
        return tuple(sorted(hands, key=lambda hand: (_numbers_in(hand.name), hand.name, hand.net)))

    def choices(self, place: Place) -> Iterator[ActionRun]:
        """Every run of actions that the player can take from `place` before the next card."""
        state = place.cursor.now
        if place.finals is not None or not isinstance(state, ChooseState):
            yield ActionRun((), (), place)
            return
        for edge, action in enumerate(state.actions):
            move = f"no {state.actions[1]}" if state.offer and edge == 0 else state.moves[edge]
            for later in self.choices(place.follow(edge)):
                yield ActionRun((action, *later.actions), (move, *later.moves), later.end)

    def holding(self, place: Place, seat: str) -> str:
        held = self._is_by_values and place.trail.cards.get(seat) and not self._model.bet.given
        return str(self._conventions.holding(seat, place.trail.cards, place.trail.actions)) if held else ""

    # A count changes these four.

    def _node_value(self, place: Place) -> Number:
        return place.evaluation.value(place.node, place.reach_probability)

    def _final_chances(self, place: Place, finals: Mapping[int, DealerOutcome]) -> dict[DealerOutcome, Number]:
        return self._finals.chances(place.state, finals, place.left)

    def _adjusted(self, chance: Chance, before: Place, after: Place) -> Chance:
        return chance

    def _lasts(self, place: Place, cursor: Cursor) -> bool:
        """Whether the cards left at a place are enough for every line from the cursor."""
        left = place.left
        return left.infinite or not find_run_out(cursor, self._model.needs, left.by_kind.tolist())

    def _settlement(self, place: Place) -> int | None:
        """The settlement, once no card can change it."""
        state = place.cursor.now
        if place.finals is not None:
            possible = self._possible(place.state, place.finals, tuple(place.finals.values()))
        elif isinstance(state, TerminalState):
            possible = frozenset(state.settlements)
        else:
            return None
        return min(possible, default=VOID) if len(possible) <= 1 else None

    def _possible(
        self, state: int, finals: Mapping[int, DealerOutcome], key: tuple[DealerOutcome, ...]
    ) -> frozenset[int]:
        if state in finals:
            return frozenset([finals[state].pay]) - {VOID}
        if (state, key) not in self._results:
            below = (self._possible(child, finals, key) for child in set(self._table.states[state].next))
            self._results[state, key] = frozenset().union(*below)
        return self._results[state, key]

    def _leads_to(self, place: Place, seat: str) -> str:
        held, following = self.holding(place, seat), self._what_follows(place)
        return f"{held}: {following}" if held and not following.startswith(held) else following

    def _what_follows(self, place: Place) -> str:
        if (pay := self._settlement(place)) is not None:
            return str(self._table.pays[pay])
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

    def _branches(self, place: Place, depth: int, every_action: bool = False) -> tuple[Branch, ...]:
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

    def _actions(self, place: Place, state: ChooseState, depth: int, every_action: bool) -> Iterator[Branch]:
        chosen = place.evaluation.choices[place.node]
        for at, action in enumerate(state.actions):
            if state.wager is not None and at > chosen:  # What follows a wager that loses has been left unvalued.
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

    def _peek(self, place: Place, state: PeekState, depth: int, every_action: bool) -> Iterator[Branch]:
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

    def _split(self, place: Place, state: SplitState, depth: int) -> Iterator[Branch]:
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

    def _hand_of(self, place: Place, state: SplitState, pair: tuple[Card, ...], hand: int) -> Place:
        """One hand of a split, which holds the first of `pair`."""
        evaluation = place.evaluation
        trail = place.trail._replace(cards={**place.trail.cards, PLAYER: pair[:1]}).at(state.next[hand])
        if evaluation.graph.other_cards_seen:
            return Place(evaluation, trail)
        # It has an ordinary hand's nodes, in a shoe that lacks the pair's other card.
        other = self._table.kinds.index(pair[1]) if len(state.kinds) > 1 else state.kinds[0]
        key = (evaluation, evaluation.layer_of_hand(place.node, hand))
        if key not in self._split_shoes:
            self._split_shoes[key] = evaluation.in_layer(key[1])
        return Place(self._split_shoes[key], trail.without(other), aside=(other,))

    def _cards(self, place: Place, state: DealState, depth: int) -> Iterator[Branch]:
        groups: dict[object, tuple[str, Number, Chance, Place, dict[Card, int]]] = {}
        chances = {kind: self._adjusted(each, place, place.follow(kind)) for kind, each in _next_cards(place, state)}
        chances = {kind: chance for kind, chance in chances.items() if chance.value}
        for kind, chance in chances.items():
            card, after = self._table.kinds.cards[kind], self.arrive(place.follow(kind))
            value, leads_to = self.value(after), self._leads_to(after, state.seat)
            rounded = round(value, 12) if isinstance(value, float) else value
            key = (leads_to, rounded, chance.not_face_down, chance.by_count)
            groups.setdefault(key, (leads_to, value, chance, after, {}))[-1][card] = chance.ways
        possible = [self._table.kinds.cards[kind] for kind in chances]
        for leads_to, value, chance, after, ways in groups.values():
            below, held = self._branches(after, depth - 1), list(ways)
            label = _cards_label(held, possible)
            if len(held) > 1 and below:
                label += f", say {held[0]}"
            chance = chance._replace(ways=sum(ways.values()))
            yield Branch(CARD, label, leads_to, value, chance=chance, seat=state.seat, cards=ways, branches=below)


def _cards_label(cards: list[Card], possible: list[Card]) -> str:
    """A rank goes without its suits, where all that are possible lead the same way."""
    if len(cards) == len(possible) > 1:
        return "any card"
    elsewhere = {card.rank for card in possible if card not in cards}
    listed = dict.fromkeys(card if card.rank in elsewhere else Card(card.rank) for card in cards)
    return format_cards(listed) if len(listed) <= _CARDS_LISTED else f"{len(cards)} other kinds"


def _ways(left: Arithmetic, holdings: Holdings, without: int | None = None) -> int:
    """In how many orders face-down cards can be one of these holdings, once a card of the kind `without` is gone."""
    counts, step = left.by_kind.tolist(), 0 if left.infinite else 1
    if without is not None:
        counts[without] -= step
    return sum(
        math.prod(max(counts[kind] - step * holding[:place].count(kind), 0) for place, kind in enumerate(holding))
        for holding in holdings
    )


def _next_cards(place: Place, state: DealState) -> Iterator[tuple[int, Chance]]:
    """A face-down card that nobody has seen changes no chance. One that has been peeked at does."""
    left, peeked = place.left, place.cursor.peeked
    size, candidates = int(left.by_kind.sum()), _ways(left, peeked.holdings) if peeked else 0
    for kind, ways in enumerate(left.by_kind.tolist()):
        if peeked and state.turned and place.cursor.first_down(state.seat) is peeked:
            chance = Chance(_ways(left, frozenset(each for each in peeked.holdings if each[0] == kind)), candidates)
        elif peeked is None or left.infinite:
            chance = Chance(ways, size)
        else:
            others, cards = _ways(left, peeked.holdings, without=kind), len(next(iter(peeked.holdings)))
            chance = Chance(ways, size - cards, None if others == candidates else (others, candidates))
        if chance.ways and all(chance.not_face_down or ()):
            yield kind, chance


def _numbers_in(name: str) -> list[float]:
    return [float(number) for number in re.findall(r"\d+", name)] or [float("inf")]
