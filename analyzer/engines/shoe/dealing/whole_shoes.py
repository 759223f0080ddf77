"""The shoe engine's `WholeShoes`: dealing to the cut card, and the exact value of a round from what is left."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from analyzer.engines.dealing import Conditions, DealtShoes, WholeShoes
from analyzer.engines.interface import Solved
from analyzer.engines.shoe.dealing.joining import bet_alone
from analyzer.engines.shoe.dealing.kernels.deal import deal_shoes
from analyzer.engines.shoe.dealing.rulebook import Rulebook
from analyzer.engines.shoe.dealing.shoes import dealing_shoe
from analyzer.engines.shoe.exhaustion.cards_left import CardsLeft
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.engines.shoe.many_shoes.values import has_polynomial, value_many
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.support.arrays import Floats, Integers

#: A round that takes more cards than this is too rare to move an estimate.
_LONG_ROUND = 25


class CutShoes(WholeShoes):
    """Shoes with a cut card. A remainder is a count of cards for each of the bet's kinds."""

    def __init__(self, rulebook: Rulebook, solved: Solved, penetration: Fraction) -> None:
        self._evaluation, bet = evaluation_of(solved), rulebook.bet
        self._model = model = self._evaluation.model
        self._arrays = bet_alone(rulebook, self._evaluation)
        self._shoe = dealing_shoe(bet.dealt_from(solved.shoe), bet.partition, Conditions(penetration=penetration))
        counts = self._shoe.fresh[:-1].tolist()
        self.size, self.cut = sum(counts), self._shoe.cut
        # An early round cannot run out, and leaves enough cards for the longest line of an exact value.
        longest_line = model.graph.nodes.depth
        surely_lasts = CardsLeft(model, counts).size_that_surely_lasts
        self.late_from = max(surely_lasts - 1, longest_line + min(longest_line, _LONG_ROUND))

    @property
    def values_are_cheap(self) -> bool:
        return has_polynomial(self._model, self._play_for_any_shoe)

    def deal(self, random: np.random.Generator, shoes: int) -> DealtShoes:
        dealt = DealtShoes(
            early_rounds=np.zeros(shoes, np.int64),
            remainders=np.zeros((shoes, len(self._shoe.fresh) - 1), np.int64),
            late_rounds=np.zeros(shoes, np.int64),
            late_nets=np.zeros(shoes),
        )
        table, tracker, play, _ = self._arrays
        deal_shoes(table, tracker, play, self._shoe, random, self.late_from, *dealt)
        return dealt

    def values(self, remainders: Integers) -> Floats:
        return value_many(self._model, remainders, jobs=-1, choices=self._play_for_any_shoe)

    @cached_property
    def _play_for_any_shoe(self) -> Play:
        return self._evaluation.choices_for_any_shoe()
