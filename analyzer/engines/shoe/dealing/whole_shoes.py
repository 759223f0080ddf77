"""The shoe engine's `WholeShoes`: dealing to the cut card, and the value of a round from what is left."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from analyzer.engines.dealing import Conditions, DealtShoes, WholeShoes
from analyzer.engines.interface import Solved
from analyzer.engines.shoe.counts.every_depth import fewest_cards, gains_by_cards
from analyzer.engines.shoe.dealing.joining import bet_alone
from analyzer.engines.shoe.dealing.kernels.deal import MIDDLE, deal_shoes
from analyzer.engines.shoe.dealing.rulebook import Rulebook
from analyzer.engines.shoe.dealing.shoes import dealing_shoe
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.engines.shoe.many_shoes.values import has_polynomial, value_many
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.support.arrays import Floats, Integers

#: A value leaves out the lines of play that need more cards than are left. They may be worth this much.
_MOST_LEFT_OUT = 1e-7


class CutShoes(WholeShoes):
    """Shoes with a cut card. A remainder is a count of cards for each of the bet's kinds."""

    def __init__(self, rulebook: Rulebook, solved: Solved, penetration: Fraction) -> None:
        self._evaluation, bet = evaluation_of(solved), rulebook.bet
        self._model = self._evaluation.model
        self._arrays = bet_alone(rulebook, self._evaluation)
        self._shoe = dealing_shoe(bet.dealt_from(solved.shoe), bet.partition, Conditions(penetration=penetration))
        self._counts = tuple(self._shoe.fresh[:-1].tolist())
        self.size, self.cut = sum(self._counts), self._shoe.cut
        self.late_from = fewest_cards(*gains_by_cards(self._evaluation), _MOST_LEFT_OUT) - 1
        self.middle_from = 2 * self.late_from + 1

    @property
    def values_are_cheap(self) -> bool:
        return has_polynomial(self._model, self._play_for_any_shoe, self._counts)

    def deal(self, random: np.random.Generator, shoes: int) -> DealtShoes:
        kinds, most_middle_rounds = len(self._counts), max(self.middle_from - max(self.late_from, self.cut), 0)
        dealt = DealtShoes(
            rounds=np.zeros((3, shoes), np.int64),
            remainders=np.zeros((shoes, kinds), np.int64),
            middle_starts=np.zeros((shoes * most_middle_rounds, kinds), np.int64),
            late_nets=np.zeros(shoes),
        )
        table, tracker, play, _ = self._arrays
        deal_shoes(table, tracker, play, self._shoe, random, self.middle_from, self.late_from, *dealt)
        return dealt._replace(middle_starts=dealt.middle_starts[: dealt.rounds[MIDDLE].sum()])

    def values(self, remainders: Integers) -> Floats:
        distinct, places = np.unique(remainders, axis=0, return_inverse=True)
        return value_many(self._model, distinct, -1, self._play_for_any_shoe, within=self._counts)[places]

    @cached_property
    def _play_for_any_shoe(self) -> Play:
        return self._evaluation.choices_for_any_shoe()
