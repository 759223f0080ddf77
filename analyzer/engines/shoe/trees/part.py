"""The shoe engine's `Trees`. The work is done by the modules beside this one."""

from collections.abc import Iterator, Mapping, Sequence

from analyzer.cards.notation import Cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import AskedCount, AskedHand
from analyzer.engines.interface import Solved
from analyzer.engines.shoe.counts.given import GivenCount
from analyzer.engines.shoe.engine import ShoeEngine
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.engines.shoe.trees import derivation, examples
from analyzer.engines.shoe.trees.dealer_play import dealer_play
from analyzer.engines.trees import DealerPlay, Derivation, ExampleHand, SampleDeal, Trees
from analyzer.rules.steps import Situation


class ShoeTrees(Trees):
    def __init__(self, engine: ShoeEngine) -> None:
        self._engine = engine

    def derive_hand(self, shoe: Shoe, hand: AskedHand, depth: int) -> Derivation:
        return derivation.derive_hand(self._engine, shoe, hand, depth)

    def derive_bet(self, solved: Solved, depth: int | None) -> Derivation:
        return derivation.derive_bet(solved, None, depth)

    def derive_bet_at_count(self, solved: Solved, count: AskedCount, depth: int | None, *, exact: bool) -> Derivation:
        given = GivenCount.before_the_deal(evaluation_of(solved), solved.shoe, count, exact=exact)
        return derivation.derive_bet(solved, given, depth)

    def dealer_play(self, shoe: Shoe, cards: Mapping[str, Cards], *, exact: bool) -> DealerPlay:
        return dealer_play(self._engine.game, self._engine.bet, shoe, cards, exact=exact)

    def example_hands(
        self, played: Solved, optimal: Solved, cells: Sequence[Situation], *, is_brief: bool
    ) -> list[ExampleHand]:
        return examples.example_hands(self._engine, evaluation_of(played), evaluation_of(optimal), cells, is_brief)

    def sample_deals(self, shoe: Shoe, rounds: int) -> Iterator[SampleDeal]:
        return examples.sample_deals(self._engine, shoe, rounds)
