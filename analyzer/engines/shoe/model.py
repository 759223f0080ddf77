"""A bet made ready to evaluate: its graph, from the cache where possible, and its paytable's amounts."""

import gc
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from math import lcm
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.deck import Deck
from analyzer.cards.shoe import MOST_CARDS, Shoe
from analyzer.engines.shoe.arithmetic import Arithmetic
from analyzer.engines.shoe.building.builder import build_graph
from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.states.copies import check_copies
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.runout import CardsNeeded, cards_needed
from analyzer.engines.shoe.states.shortage import check_lasts
from analyzer.engines.shoe.states.states import EXTRA_HAND, VOID
from analyzer.engines.shoe.states.unfold import unfold
from analyzer.engines.splits import DEFAULT_SPLITS, SplitMethod
from analyzer.rules.bet import Bet
from analyzer.rules.game import Game
from analyzer.rules.options import Amount
from analyzer.rules.user_code import is_user_code, unwatched
from analyzer.support.arrays import Floats, Integers
from analyzer.support.cache import from_cache
from analyzer.support.errors import ShoeError
from analyzer.support.limits import MOST_DECKS

T = TypeVar("T")
_BETS_IN_MEMORY = 24


@dataclass(frozen=True, eq=False)
class Model:
    bet: Bet
    graph: Graph
    needs: CardsNeeded
    #: By settlement: the player's net win.
    nets: list[Fraction]
    #: By settlement: its gain over the base settlement.
    gains: list[Fraction]
    #: By state and class of the house's outcomes: the gain, as a float.
    class_gains: Floats

    @property
    def base_net(self) -> Fraction:
        return self.nets[self.graph.base]

    @cached_property
    def largest_gain(self) -> float:
        return float(max(map(abs, self.gains)))

    @cached_property
    def class_nets(self) -> Floats:
        """As `class_gains`, of the nets. An outcome that contradicts a peek counts for nothing."""
        return np.array(self.nets, np.float64)[self.graph.class_pays]

    @cached_property
    def whole_gains(self) -> tuple[NDArray[Any], int]:
        """The gains as Python integers, and their common denominator."""
        scale = lcm(*(gain.denominator for gain in self.gains))
        return np.array([int(gain * scale) for gain in self.gains], object), scale

    def counts(self, shoe: Shoe) -> Integers:
        """The shoe's counts of the cards that the bet tells apart."""
        shoe, kinds = self.bet.dealt_from(shoe.for_deck(self.bet.deck)), self.graph.table.kinds
        if reason := shoe.why_unknown(kinds):
            raise ShoeError(f"{self.bet.title} needs the shoe's {kinds.in_words}, but {reason}.")
        counts = shoe.counts(kinds)
        self._check_size(sum(counts))
        check_copies(self.graph.table, counts, infinite=shoe.infinite)
        return np.array(counts, np.int64)

    def _check_size(self, cards: int) -> None:
        # A weight that underflowed would be taken for a line that cannot happen.
        if cards**self.graph.nodes.depth > 2**1000:
            raise ShoeError("The shoe is too large for a game with such long rounds. Use an infinite deck.")

    def arithmetic(self, counts: Integers, *, infinite: bool, exact: bool) -> Arithmetic:
        """Of counts by kind."""
        is_pooled = len(self.graph.table.pools.members) < len(counts)
        return Arithmetic(self.graph.pooled(counts.tolist()) if is_pooled else counts, infinite, bool(exact), counts)

    def counts_for_round(self, shoe: Shoe) -> Integers:
        counts = self.counts(shoe)
        if not shoe.infinite:
            self.check_counts(counts)
        return counts

    def check_every_line(self, shoe: Shoe) -> None:
        """For figures of any play at all: refuse a shoe that can run out on some legal line."""
        counts = self.counts_for_round(shoe)
        if not shoe.infinite:
            check_lasts(Cursor.start(self.graph.table), self.needs, counts.tolist())

    def check_counts(self, counts: Integers) -> None:
        """Refuse a finite shoe's counts, if the bet cannot be dealt from them."""
        size, table = int(counts.sum()), self.graph.table
        if not 1 <= size <= MOST_DECKS * max(len(self.bet.deck), len(Deck.STANDARD)):
            raise ShoeError(f"The shoe holds {size:,} cards. Give it 1 to {MOST_CARDS:,}.")
        self._check_size(size)
        check_copies(table, counts.tolist())


def model_of(game: Game, bet_name: str | None = None, splits: str = DEFAULT_SPLITS) -> Model:
    return _model(game, game.bet(bet_name).name, SplitMethod.read(splits))


@lru_cache(maxsize=_BETS_IN_MEMORY)
def _model(game: Game, bet_name: str, split_method: SplitMethod) -> Model:
    bet = game.bet(bet_name)
    # Best play uses the nodes of unsplit hands, as CDZ- does.
    graph, needs = remembered(game, bet, _build_cdp1 if split_method is SplitMethod.CDP1 else _build_cdz)
    graph = replace(graph, split_method=split_method)
    return model_paying(bet, graph, needs, [pay.net(bet.paytable) for pay in graph.table.pays])


def model_paying(bet: Bet, graph: Graph, needs: CardsNeeded, nets: list[Fraction]) -> Model:
    gains = [net - nets[graph.base] for net in nets]
    gains[VOID], gains[EXTRA_HAND] = Fraction(0), nets[graph.base]
    class_gains = np.array(gains, np.float64)[graph.class_pays]
    return Model(bet, graph, needs, nets, gains, class_gains)


def remembered(game: Game, bet: Bet, make: Callable[[Bet], T]) -> T:
    """What `make` gives for a bet's course of play, whatever it pays, from the caches where possible."""
    # The cache knows when this package's code changes, but cannot know that of anyone else's.
    if is_user_code(type(game)):
        return make(bet)
    play = {name: game.rules[name] for name, option in game.options().items() if not isinstance(option, Amount)}
    kind: Any = type(game)
    return cast(T, _shared(kind, tuple(play.items()), bet.name, make))


@lru_cache(maxsize=_BETS_IN_MEMORY)
def _shared(kind: type[Game], rules: tuple[tuple[str, object], ...], bet: str, make: Callable[[Bet], Any]) -> Any:
    key = f"{make.__name__} {kind.__qualname__} {rules} {bet}"
    with unwatched():  # Our own rules end, and outside the main thread a watch slows them.
        return from_cache(key, lambda: make(kind(**dict(rules)).bet(bet)))


def _build_cdz(bet: Bet) -> tuple[Graph, CardsNeeded]:
    return _build(bet, SplitMethod.CDZ)


def _build_cdp1(bet: Bet) -> tuple[Graph, CardsNeeded]:
    return _build(bet, SplitMethod.CDP1)


def _build(bet: Bet, split_method: SplitMethod) -> tuple[Graph, CardsNeeded]:
    # Nearly all that is made here stays in use, so looking for garbage would only take time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        table = unfold(bet)
        return build_graph(table, split_method), cards_needed(table)
    finally:
        if was_collecting:
            gc.enable()
