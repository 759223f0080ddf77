"""A bet made ready to evaluate on any shoe: its graph, joined with the amounts that its paytable pays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.deck import Deck
from analyzer.cards.shoe import MOST_CARDS, Shoe
from analyzer.engines import BETS_IN_MEMORY
from analyzer.engines.shoe.building.builder import build_graph
from analyzer.engines.shoe.exhaustion.needs import CardsNeeded, cards_needed
from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.solver.arithmetic import Arithmetic
from analyzer.engines.shoe.states.caching import from_state_table
from analyzer.engines.shoe.states.copies import check_copies
from analyzer.engines.shoe.states.table import EXTRA_HAND, VOID, StateTable
from analyzer.engines.splits import DEFAULT_SPLITS, SplitMethod
from analyzer.rules.bet import Bet
from analyzer.rules.game import Game
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import ShoeError
from analyzer.support.limits import MOST_DECKS
from analyzer.support.numbers import made_whole

#: A line's chance is at least 1 over the shoe's size to the power of its length. Past this, a float could underflow,
#: and the line would be taken for one that cannot happen.
_MOST_ORDERS = 2**1000


@dataclass(frozen=True, eq=False)
class Model:
    """Values are worked out as *gains*: amounts over the graph's base settlement, whose own gain is 0."""

    bet: Bet
    graph: Graph
    needs: CardsNeeded
    #: By settlement: the player's net win.
    nets: list[Fraction]

    @property
    def base_net(self) -> Fraction:
        return self.nets[self.graph.base]

    @cached_property
    def base_net_in_floats(self) -> float:
        return float(self.base_net)

    @cached_property
    def gains(self) -> list[Fraction]:
        """By settlement. EXTRA_HAND's is the base settlement's net, which each further hand adds to a round."""
        gains = [net - self.base_net for net in self.nets]
        gains[VOID], gains[EXTRA_HAND] = Fraction(0), self.base_net
        return gains

    @cached_property
    def class_gains(self) -> Floats:
        """By terminal state and class of the dealer's outcomes: the gain."""
        return np.array(self.gains, np.float64)[self.graph.class_pays]

    @cached_property
    def largest_gain(self) -> float:
        return float(max(map(abs, self.gains)))

    @cached_property
    def class_nets(self) -> Floats:
        """By terminal state and class of the dealer's outcomes: the net win. It is 0 where a peek is contradicted."""
        return np.array(self.nets, np.float64)[self.graph.class_pays]

    @cached_property
    def whole_gains(self) -> tuple[NDArray[Any], int]:
        """The gains as Python integers, and their common denominator."""
        numerators, denominator = made_whole(self.gains)
        return np.array(numerators, object), denominator

    def counts(self, shoe: Shoe) -> Integers:
        """The shoe's counts by the bet's kinds. It may be empty, as what is left in the middle of a round may be."""
        shoe, kinds = self.bet.dealt_from(shoe.for_deck(self.bet.deck)), self.graph.table.kinds
        if reason := shoe.why_unknown(kinds):
            raise ShoeError(f"{self.bet.title} needs the shoe's {kinds.in_words}, but {reason}.")
        counts = shoe.counts(kinds)
        self._check_fits_graph(counts, infinite=shoe.infinite)
        return np.array(counts, np.int64)

    def counts_for_round(self, shoe: Shoe) -> Integers:
        """The shoe's counts by the bet's kinds, if a round may start from it."""
        counts = self.counts(shoe)
        if not shoe.infinite:
            self.check_counts(counts)
        return counts

    def check_counts(self, counts: Integers) -> None:
        """Refuse a finite shoe's counts by kind, if a round may not start from them."""
        size = int(counts.sum())
        if not 1 <= size <= MOST_DECKS * max(len(self.bet.deck), len(Deck.STANDARD)):
            raise ShoeError(f"The shoe holds {size:,} cards. Give it 1 to {MOST_CARDS:,}.")
        self._check_fits_graph(counts.tolist(), infinite=False)

    def _check_fits_graph(self, counts: Sequence[int], *, infinite: bool) -> None:
        if sum(counts) ** self.graph.nodes.depth > _MOST_ORDERS:
            raise ShoeError("The shoe is too large for a game with such long rounds. Use an infinite deck.")
        check_copies(self.graph.table, counts, infinite=infinite)

    def arithmetic(self, counts: Integers, *, infinite: bool, exact: bool) -> Arithmetic:
        """The arithmetic of a shoe with these counts by kind."""
        is_pooled = len(self.graph.table.pools.members) < len(counts)
        return Arithmetic(self.graph.pooled(counts.tolist()) if is_pooled else counts, infinite, bool(exact), counts)

    def arithmetic_of(self, shoe: Shoe, *, exact: bool) -> Arithmetic:
        return self.arithmetic(self.counts(shoe), infinite=shoe.infinite, exact=exact)


def model_of(game: Game, bet_name: str | None = None, splits: str = DEFAULT_SPLITS) -> Model:
    """The model of the game's default bet, unless another is named. It comes from the caches where possible."""
    return _model(game, game.bet(bet_name).name, SplitMethod.read(splits))


@lru_cache(maxsize=BETS_IN_MEMORY)
def _model(game: Game, bet_name: str, split_method: SplitMethod) -> Model:
    bet = game.bet(bet_name)
    # Best play uses the nodes of unsplit hands, as CDZ- does, so the two share a graph.
    graph, needs = from_state_table(game, bet_name, _cdp1_graph if split_method is SplitMethod.CDP1 else _cdz_graph)
    graph = replace(graph, split_method=split_method)
    return Model(bet, graph, needs, [pay.net(bet.paytable) for pay in graph.table.pays])


def _cdz_graph(table: StateTable) -> tuple[Graph, CardsNeeded]:
    return build_graph(table, SplitMethod.CDZ), cards_needed(table)


def _cdp1_graph(table: StateTable) -> tuple[Graph, CardsNeeded]:
    return build_graph(table, SplitMethod.CDP1), cards_needed(table)
