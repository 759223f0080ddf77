"""The hands on which a list is sought, with what each option gives up. Hands that no rule tells apart form one group."""  # noqa: E501

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analyzer.engines.poker.betting import Choice
from analyzer.engines.poker.kernels.lists import Sample
from analyzer.engines.poker.lists.search import CAUTIONS, LETTER_COST
from analyzer.engines.poker.lists.vocabulary import Vocabulary
from analyzer.engines.poker.play import Play
from analyzer.support.arrays import Floats, Integers

#: Of more positions than this at a decision, so many are drawn. The list is still priced on them all.
_MOST_POSITIONS = 250_000
#: What a position counts for if best play never comes to it, since a list may.
_OFF_THE_PATH = 0.003
_EVERY_KIND = 2**62 - 1


class _Options(NamedTuple):
    hands: Integers
    kinds: Integers
    costs: Floats
    terms: np.ndarray


def sample_of(words: Vocabulary, optimal: Play) -> tuple[Sample, Integers]:
    """The sample, and by option a bit for each kind that it is of."""
    first_terms = np.cumsum([0, *(len(feature.phrases[0]) for feature in words.features)])
    parts = list(_options(words, optimal, first_terms))
    starts = np.cumsum([0, *(each.hands.max(initial=-1) + 1 for each in parts)])
    parts = [each._replace(hands=each.hands + start) for each, start in zip(parts, starts, strict=False)]
    hands, kinds, costs, terms = (np.concatenate(each) for each in zip(*parts, strict=True))
    # Like hands are found by a hash of their options. A clash could only mislead the search, and never the pricing.
    random = np.random.default_rng(0).integers(-(2**63), 2**63, terms.shape[1] + 2) | 1
    firsts = np.flatnonzero(np.diff(hands, prepend=-1))
    sizes = np.diff(firsts, append=len(hands))
    within = np.arange(len(hands)) - np.repeat(firsts, sizes)
    hashes = terms @ random[2:] + kinds * random[1] + within * random[0]
    by_hand = np.add.reduceat((hashes ^ hashes >> 29) * random[0], firsts) if len(hands) else hashes
    _, examples, groups = np.unique(by_hand, return_index=True, return_inverse=True)
    places = np.repeat(np.cumsum(sizes[examples])[groups] - sizes, sizes) + within
    kept = np.zeros(sizes[examples].sum(), np.int64)
    kept[places] = np.arange(len(hands))
    phrases = [[phrase for feature in words.features for phrase in feature.phrases[how]] for how in range(3)]
    sample = Sample(
        np.repeat(np.arange(len(examples), dtype=np.int32), sizes[examples]),
        np.bincount(places, costs, len(kept)).astype(np.float64),
        terms[kept],
        first_terms,
        np.array([[LETTER_COST * len(phrase) or np.inf for phrase in row] for row in phrases]),
        np.array(CAUTIONS),
    )
    return sample, kinds[kept]


def _options(words: Vocabulary, optimal: Play, first_terms: Integers) -> Iterator[_Options]:
    for choice in words.choices:
        positions, chances = _positions(optimal, choice, _MOST_POSITIONS // len(words.choices))
        own, shown = optimal.positions.cards(optimal.level_of(choice), positions)
        is_its = words.is_for(own)
        options = words.options(choice, own[is_its], shown[is_its], optimal.positions.setup.deck, _EVERY_KIND)
        regrets = optimal.regrets(choice, positions[is_its][options.hands], options.actions)
        # A kind is of use only if it is the narrowest that some best option is of.
        best = options.kinds[regrets == 0] if choice.is_draw else options.kinds
        useful = np.bitwise_or.reduce(best & -best) | sum(1 << kind for kind in words.last_kinds) | words.wide_kinds
        kept = np.flatnonzero(options.kinds & useful)
        terms = np.empty((len(kept), len(words.features)), np.int16)
        for place, feature in enumerate(words.features):
            terms[:, place] = options.values(feature.name, kept) + first_terms[place]
        costs = regrets[kept] * float(optimal.worth(choice)) * chances[is_its][options.hands[kept]]
        yield _Options(options.hands[kept], options.kinds[kept] & useful, costs, terms)


def _positions(optimal: Play, choice: Choice, most: int) -> tuple[Integers, Floats]:
    """Some positions at a choice, each with the chance that it stands for."""
    level = optimal.level_of(choice)
    chances = optimal.reached_positions(choice) + _OFF_THE_PATH * optimal.positions.level(level).weights
    chances /= optimal.positions.setup.ways(-1, level)
    if np.count_nonzero(chances) <= most:
        return np.flatnonzero(chances), chances[chances > 0]
    totals = np.cumsum(chances, out=chances)
    marks = (np.arange(most) + np.random.default_rng(0).random(most)) * totals[-1] / most
    positions, times = np.unique(np.searchsorted(totals, marks), return_counts=True)
    return positions, times * totals[-1] / most
