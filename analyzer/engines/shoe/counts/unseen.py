"""A bet's unseen cards by their tags, and what its lines of play are worth at each running count."""

from collections.abc import Iterable
from fractions import Fraction
from functools import partial

from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import Tags, copies_by_tag, sum_of_tags
from analyzer.engines.shoe.counts.best_play import best_given
from analyzer.engines.shoe.counts.by_tags import TagTerms
from analyzer.engines.shoe.counts.generating_function import ByTags, GeneratingFunction
from analyzer.engines.shoe.counts.remainders import Depth
from analyzer.engines.shoe.counts.sums import copies_by_pool
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.exhaustion import Playing
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.polynomial import Terms
from analyzer.support.arrays import Integers

#: By running count.
ByCount = dict[Fraction, Fraction]


class Unseen:
    """`left` cards of `rest`, which is the `starting` shoe less the cards that show. The others have been counted,
    from `start`.
    """

    def __init__(self, model: Model, tags: Tags, starting: Shoe, rest: Shoe, left: int, start: Fraction) -> None:
        self._terms = TagTerms(model, tags, rest)
        copies = self._terms.copies
        self._count_of_shown = start + sum_of_tags(copies_by_tag(starting, tags)) - sum_of_tags(copies)
        self._burnt, self._in_starting = int(rest.size) - left, partial(copies_by_pool, model, tags, starting)
        self._burning, self._tags = GeneratingFunction(copies, self._burnt), tags

    def chances(self) -> ByCount:
        return self._by_running_count(self._burning.chances())

    def bounds(self, depth: Depth, plays: Iterable[Playing]) -> dict[Fraction, float]:
        """By running count: the most that running out could move the value of any of these plays."""
        bounds = depth.bounds(plays, self._tags, self._burning.ways)
        return {self._count_of_shown + total: bound for total, bound in bounds.items()}

    def best_given(self, evaluation: Evaluation, running_count: Fraction) -> Evaluation:
        """With the play that is best at this count. Its shoe is the unseen cards and those that its nodes show."""
        total = running_count - self._count_of_shown
        return best_given(evaluation, self._terms.by_pool, self._in_starting(), self._burnt, total)

    def gains(self, evaluation: Evaluation, node: int, removed: Integers) -> ByCount:
        """What play from a node gains over the base settlement. `removed` are its cards that show, by pool."""
        # A starting shoe that can itself run out is evaluated in floats.
        exactly = (
            evaluation if evaluation.arithmetic.exact else evaluation.on(evaluation.arithmetic._replace(exact=True))
        )
        weights, denominator = self._terms.of_play(exactly, node, removed)
        return {count: mean / denominator for count, mean in self._means(weights).items()}

    def means(self, terms: Terms) -> ByCount:
        """Of terms in the unseen cards."""
        return self._means(self._terms.of_terms(terms, self._terms.no_cards))

    def _means(self, terms: ByTags) -> ByCount:
        return self._by_running_count(self._burning.means(terms))

    def _by_running_count(self, by_burnt_tags: ByCount) -> ByCount:
        return {self._count_of_shown + total: value for total, value in by_burnt_tags.items()}
