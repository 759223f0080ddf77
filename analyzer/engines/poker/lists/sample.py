"""The hands on which a list is sought, and what each option gives up. Hands that no rule tells apart form a group."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analyzer.engines.poker.betting import Choice
from analyzer.engines.poker.kernels.lists import Sample
from analyzer.engines.poker.lists.vocabulary import Vocabulary
from analyzer.engines.poker.play import Play
from analyzer.support.arrays import Floats, Integers, ranges, sums_by

#: Of more positions than this at a decision, so many are drawn, and likewise of a bet's groups. Those that are
#: likelier or worth more are drawn more often. A list is still priced on them all.
_MOST_POSITIONS, _MOST_GROUPS = 250_000, 30_000
#: What a position counts for if best play never comes to it, since a list may.
_OFF_THE_PATH = 0.003
_EVERY_KIND = 2**62 - 1


class Hands(NamedTuple):
    sample: Sample
    #: By option: a bit for each kind that it is of.
    kinds: Integers
    #: By group: its chance, and that times its value with best play.
    chances: Floats
    values: Floats


class _Options(NamedTuple):
    """By option. The chance and the value are its hand's."""

    hands: Integers
    kinds: Integers
    costs: Floats
    features: np.ndarray
    chances: Floats
    values: Floats


def sample_of(words: Vocabulary, optimal: Play) -> Hands:
    first_terms = np.cumsum([0, *(len(feature.phrases[0]) for feature in words.features)])
    parts = list(_options(words, optimal))
    starts = np.cumsum([0, *(each.hands.max(initial=-1) + 1 for each in parts)])
    parts = [each._replace(hands=each.hands + start) for each, start in zip(parts, starts, strict=False)]
    hands, kinds, costs, features, chances, values = (np.concatenate(each) for each in zip(*parts, strict=True))
    # Like hands are found by a hash of their options. A clash could only mislead the search, and never the pricing.
    random = np.random.default_rng(0).integers(-(2**63), 2**63, features.shape[1] + 2) | 1
    firsts = np.flatnonzero(np.diff(hands, prepend=-1))
    sizes = np.diff(firsts, append=len(hands))
    within = ranges(sizes)
    hashes = features @ random[2:] + kinds * random[1] + within * random[0]
    by_hand = np.add.reduceat((hashes ^ hashes >> 29) * random[0], firsts) if len(hands) else hashes
    _, examples, groups = np.unique(by_hand, return_index=True, return_inverse=True)
    by_group = sums_by(groups, chances[firsts]), sums_by(groups, (chances * values)[firsts])
    places = np.repeat(np.cumsum(sizes[examples])[groups] - sizes, sizes) + within
    kept = np.zeros(sizes[examples].sum(), np.int64)
    kept[places] = np.arange(len(hands))
    most = len(examples) if words.choices[0].is_draw else _MOST_GROUPS
    scales, sizes = np.zeros(len(examples)), sizes[examples]
    drawn, scales_of_drawn = _drawn(by_group[0] + np.abs(by_group[1]), most)
    scales[drawn] = scales_of_drawn
    costs, is_drawn = sums_by(places, costs, len(kept)) * np.repeat(scales, sizes), np.repeat(scales > 0, sizes)
    numbers, kept = np.repeat(np.arange(len(drawn), dtype=np.int32), sizes[drawn]), kept[is_drawn]
    sample = Sample(numbers, costs[is_drawn], np.ascontiguousarray(features[kept].T), first_terms)
    return Hands(sample, kinds[kept], *((each * scales)[drawn] for each in by_group))


def _options(words: Vocabulary, optimal: Play) -> Iterator[_Options]:
    for choice in words.choices:
        positions, chances, values = _positions(optimal, choice, _MOST_POSITIONS // len(words.choices))
        own, shown = optimal.positions.cards(optimal.level_of(choice), positions)
        is_its = words.is_for(own)
        options = words.options(choice, own[is_its], shown[is_its], optimal.positions.setup.deck, _EVERY_KIND)
        regrets = optimal.regrets(choice, positions[is_its][options.hands], options.actions)
        # A kind is of use only if it is the narrowest that some best option is of.
        best = options.kinds[regrets == 0] & ~words.wide_kinds if choice.is_draw else options.kinds
        useful = np.bitwise_or.reduce(best & -best) | sum(1 << kind for kind in words.last_kinds) | words.wide_kinds
        kept = np.flatnonzero(options.kinds & useful)
        features, kinds = np.zeros((len(kept), len(words.features)), np.int16), options.kinds[kept] & useful
        for place, feature in enumerate(words.features):
            # A feature that no line would name is left at 0, so that more hands are alike.
            features[:, place] = options.values(feature.name, kept) * (kinds & words.kinds_with(place) != 0)
        hands = options.hands[kept]
        chances, values = chances[is_its][hands], values[is_its][hands]
        costs = regrets[kept] * float(optimal.worth(choice)) * chances
        yield _Options(hands, kinds, costs, features, chances, values)


def _positions(optimal: Play, choice: Choice, most: int) -> tuple[Integers, Floats, Floats]:
    """Some positions at a choice, each with the chance that it stands for, and its value."""
    level, positions = optimal.level_of(choice), optimal.positions
    chances = _OFF_THE_PATH * positions.level(level).weights
    chances += optimal.reached_positions(choice)
    chances /= positions.setup.ways(-1, level)
    values, entries = optimal.values(choice, level) * float(optimal.worth(choice)), positions.entries(level)
    weights = (1 + np.abs(values))[entries]
    weights *= chances
    drawn, scales = _drawn(weights, most)
    return drawn, chances[drawn] * scales, values[entries[drawn]].astype(np.float64)


def _drawn(weights: Floats, most: int) -> tuple[Integers, Floats]:
    """Draw at most so many places, evenly by weight. It gives them, and how many like itself each stands for."""
    if np.count_nonzero(weights) <= most:
        drawn = np.flatnonzero(weights)
        return drawn, np.ones(len(drawn))
    step = weights.sum() / most
    marks = (np.arange(most) + np.random.default_rng(0).random(most)) * step
    drawn, times = np.unique(np.searchsorted(np.cumsum(weights)[:-1], marks), return_counts=True)
    return drawn, times * step / weights[drawn]
