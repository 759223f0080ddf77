"""The words for a draw, such as "3 to a straight flush, at most 1 gap". Each number of wild cards has a list."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from analyzer.engines.poker.betting import DISCARD_ALL, Choice
from analyzer.engines.poker.kernels.hands import RANKS
from analyzer.engines.poker.kernels.lists import AT_LEAST, AT_MOST
from analyzer.engines.poker.lists.shapes import IN_EVERY_SUIT, LOW_RANK, TOP_RANK, Shapes, count, from_rank
from analyzer.engines.poker.lists.vocabulary import (
    ANYTHING_ELSE,
    PLURAL_RANKS,
    RANK_NAMES,
    Condition,
    Feature,
    Options,
    Rule,
    Values,
    Vocabulary,
    count_feature,
    flag_feature,
    of_things,
    plain,
    rank_feature,
    top_rank_feature,
)
from analyzer.engines.poker.round import Round
from analyzer.engines.poker.sets import DistinctRows, bits_of
from analyzer.rules.poker.hands import (
    FLUSH,
    FOUR_OF_A_KIND,
    HIGH_CARD,
    PAIR,
    ROYAL_FLUSH,
    STRAIGHT,
    STRAIGHT_FLUSH,
    THREE_OF_A_KIND,
)
from analyzer.support.arrays import Flags, Integers
from analyzer.support.errors import counted

_MADE_HAND = "any made hand"
#: The features that go by the discards.
PENALTIES = ("flush_penalty", "straight_penalty", "high_discards")
#: Penalty cards are hard to remember, so they are named only where that saves more than a line.
_PENALTY_EFFORT = 1.0
#: Holds from among so many of the highest ranks can be named by them, as in K-Q-J.
_NAMED = 5
_ALONE = {"A": "an ace", "K": "a king", "Q": "a queen", "J": "a jack", "10": "a 10"}
#: By the first pattern that a kind's name has: the features that players use with it.
_SOUGHT = (
    (f"^{_MADE_HAND}", ("strength",)),
    ("kicker", ("main_rank", "kicker")),
    ("pair|of a kind|full house", ("main_rank",)),
    ("to a royal", ("ranks", "top_rank", "low_rank", *PENALTIES)),
    ("to a flush", ("top_rank", "high_cards", *PENALTIES)),
    ("to a straight", ("ranks", "top_rank", "low_rank", "gaps", "high_cards", "surplus", *PENALTIES)),
    ("^1 ", ("ranks", "main_rank", *PENALTIES)),
    ("high cards", ("ranks", "is_suited", "top_rank", "low_rank", *PENALTIES)),
    (f"^{ANYTHING_ELSE}", ("strength",)),
    ("", ("top_rank", "low_rank")),
)
#: By feature: from this value up, a draw to a straight flush is mostly what players call one to a royal.
_MOSTLY_ROYAL = {"ranks": 0, "low_rank": RANK_NAMES.index("10"), "top_rank": RANK_NAMES.index("K"), "high_cards": 3}
_SURPLUS = (
    "at most 1 more gap than high cards", "at least as many high cards as gaps", "more high cards than gaps"
)  # fmt: skip
_SHORTFALL = ("2 more gaps than high cards", "more gaps than high cards", "at least as many gaps as high cards")


class HoldWords(Vocabulary):
    def __init__(self, round_: Round, shapes: Shapes, choices: Sequence[Choice], wilds: int) -> None:
        self.round, self.shapes, self.choices, self.wilds = round_, shapes, choices, wilds
        self.cards = round_.sheet.dealt("player")
        self.title = counted(wilds, "wild card").replace("0", "No") if shapes.wild else "The draw"
        self.kinds = list(self.kinds_of(np.zeros(0, np.int64)))
        self.last_kinds, self.wide_kinds = [0], 1 << self.kinds.index(_MADE_HAND)
        #: A bit for each kind that is a made hand. They come first, after the one that holds nothing.
        self.made_kinds = 2 * self.wide_kinds - 2
        strength, self.strength_by_score, _ = shapes.strength_feature(self.cards, names_high_cards=False)
        self.features = [
            strength._replace(phrases=(strength.phrases[0], strength.phrases[2], strength.phrases[2])),
            *self._features(),
        ]

    def is_for(self, own: Integers) -> Flags:
        return np.asarray(count(own & self.shapes.wild) == self.wilds)

    def options(self, choice: Choice, own: Integers, shown: Integers, deck: int, kinds: int) -> "Holds":
        return Holds(self, own, kinds)

    def exceptions(
        self, choice: Choice, own: Integers, shown: Integers, played: Integers, better: Integers
    ) -> list[tuple[str, str, str]]:
        """A hand goes by the penalty cards of the hold that is played, and a hold by its narrowest kind and ranks."""
        holds, every = Holds(self, own, None), np.arange(len(own))
        places = np.zeros((len(own), 2**self.cards), np.int64)
        is_whole = count(holds.held(np.arange(len(holds.hands)))) >= self.cards - (self.round.most_drawn or 0)
        places[holds.hands[is_whole], holds.actions[is_whole]] = np.flatnonzero(is_whole)
        penalties = [feature for feature in self.features if feature.name in PENALTIES]
        has = zip(*(holds.values(feature.name, places[every, played]).tolist() for feature in penalties), strict=True)
        phrases = [feature.phrases[AT_LEAST][1].removeprefix("with ") for feature in penalties]
        hands = [f"some hands with {' and '.join(compress(phrases, each)) or 'no penalty card'}" for each in has]
        names = (
            map(self._name, holds.kinds[places[every, actions]].tolist(), holds.held(places[every, actions]).tolist())
            for actions in (played, better)
        )
        return list(zip(hands, *names, strict=True))

    def _name(self, kinds: int, held: int) -> str:
        kinds = kinds & ~self.wide_kinds or kinds
        kind = self.kinds[(kinds & -kinds).bit_length() - 1].removeprefix(f"{ANYTHING_ELSE}: ") if kinds else "hold"
        # In a draw to a plain flush, one low card is as good as another.
        lowest_named = RANKS - _NAMED if kind.endswith(f"to a {FLUSH}") else 0
        falling = sorted((bit % RANKS for bit in bits_of(held & ~self.shapes.wild)), reverse=True)
        ranks = [RANK_NAMES[rank] if rank >= lowest_named else "x" for rank in falling]
        return f"{kind} ({'-'.join(ranks)})" if 0 < len(ranks) < self.cards else kind

    def key(self, rules: Sequence[Rule]) -> list[str]:
        order = ["the better made hand", *["more high cards"] * bool(self.shapes.paying), "fewer gaps", "lower cards"]
        least, lines = self.cards - (self.round.most_drawn or 0), list(map(self.words, rules))
        return [
            "Hold the cards that the line names, and no others.",
            "A draw does not fit a hand that is already as good as what it draws to.",
            "A pair does not fit part of three of a kind.",
            *["Wild cards are held too, and count towards the hand or the draw."] * bool(self.wilds),
            *[f"If they are fewer than {least}, make them up with the highest of the rest."] * bool(least),
            f"If a line fits in two ways, take {', then '.join(order)}, and then the shorter suit.",
            *[self.shapes.high_cards_meaning() for line in lines if "high card" in line],
            *[self.shapes.gaps_feature().meaning for line in lines if "gap" in line],
            *super().key(rules),
        ]

    def kinds_of(self, held: Integers) -> dict[str, Flags]:
        """By kind, the narrower first: which of these holds are of it."""
        shapes, order, size = self.shapes, self.shapes.ranking.order, self.shapes.ranking.cards
        cards, naturals, ranks = count(held), count(held & ~shapes.wild), shapes.ranks(held)
        has_wilds = cards - naturals == self.wilds
        rest = "hold just the wild " + ("card" if self.wilds == 1 else "cards") if self.wilds else DISCARD_ALL
        kinds = {f"{ANYTHING_ELSE}: {rest}": has_wilds & (naturals == 0)}
        places, idle = shapes.places(held), self.idle_cards(held)
        is_made = has_wilds & (naturals > 0) & (places > 0)
        for place, name in reversed(list(enumerate(reversed(order)))):
            if name != HIGH_CARD:
                kinds[name] = is_made & (places == place) & (idle == 0) & (naturals > 1)
            if name in (PAIR, THREE_OF_A_KIND, FOUR_OF_A_KIND):
                kinds[f"{name} with a kicker"] = is_made & (places == place) & (count(idle) == 1)
        kinds[_MADE_HAND] = is_made & (idle == 0)
        is_unpaired, is_suited = (
            (count(ranks) == naturals) & (naturals > 0),
            held & ~shapes.wild & ~shapes.longest_suit(held) == 0,
        )
        is_run, is_royal = shapes.in_a_straight[ranks] == naturals, ranks & ~shapes.straights[0] == 0
        for number in range(size - 1, self.wilds, -1):
            is_draw = is_unpaired & has_wilds & (cards == number)
            draws = {ROYAL_FLUSH: is_suited & is_royal, STRAIGHT_FLUSH: is_suited & is_run, FLUSH: is_suited}
            naturals_needed = number - self.wilds
            if naturals_needed > 1:
                kinds |= {f"{number} to a {name}": is_draw & fits for name, fits in draws.items() if name in order}
            if shapes.paying:
                kinds[counted(naturals_needed, "high card")] = is_draw & (shapes.high_cards(held) == naturals)
            if STRAIGHT in order and naturals_needed > 1:
                kinds[f"{number} to a straight"] = is_draw & is_run
        if self.wilds:
            is_natural_draw = is_unpaired & is_suited & is_royal & (cards == naturals) & (cards == size - 1)
            kinds[f"{size - 1} to a royal flush without the wild card"] = is_natural_draw
        return kinds | {"1 card": has_wilds & (naturals == 1)}

    @cached_property
    def idle_draws(self) -> Integers:
        """By the place of the hand that was dealt: a bit for each kind that draws to nothing better."""
        order, bits = self.shapes.ranking.order[::-1], np.zeros(len(self.shapes.ranking.order), np.int64)
        for kind, name in enumerate(self.kinds):
            if (sought := name.partition(" to a ")[2]) in order:
                bits[order.index(sought) :] |= 1 << kind
        return bits

    def idle_cards(self, held: Integers) -> Integers:
        """Each hold's natural cards without which it would be the same hand, and be paid on the same lines."""
        shapes, idle, left = self.shapes, np.zeros_like(held), held & ~self.shapes.wild
        places, scoring = shapes.places(held), shapes.scoring
        of_place = [
            sum(scoring.bit(line) for line in scoring.lines if line.hand in (name, None))
            for name in reversed(shapes.ranking.order)
        ]
        lines = scoring.patterns(held) & np.array(of_place)[places]
        for _ in range(self.cards):
            card = left & -left
            idle |= card * ((shapes.places(held ^ card) == places) & (lines & ~scoring.patterns(held ^ card) == 0))
            left = left ^ card
        return np.where(places > 0, idle, 0)

    def _features(self) -> list[Feature]:
        shapes = self.shapes
        tops = (
            [RANK_NAMES[-1 - at] for at in range(_NAMED) if ranks << at & 2 ** (_NAMED - 1)]
            for ranks in range(2**_NAMED)
        )
        named = [_ALONE.get(name, name) for name in map("-".join, tops)]
        features = [
            rank_feature("main_rank", "{}", names=PLURAL_RANKS),
            flag_feature("is_suited", "suited", "unsuited"),
            Feature("ranks", ([""] * len(named), [""] * len(named), named)),
            top_rank_feature(),
            rank_feature("low_rank", "low card {}"),
            rank_feature("kicker", "kicker {}"),
            shapes.gaps_feature(),
            flag_feature(
                "flush_penalty",
                "with a flush penalty",
                "no flush penalty",
                "A flush penalty is a discard of the suit that is held.",
            ),
            flag_feature(
                "straight_penalty",
                "with a straight penalty",
                "no straight penalty",
                "A straight penalty is a discard that could be in a straight with the cards held.",
            ),
        ]
        if shapes.paying:
            high = shapes.high_cards_meaning()
            features[5:5] = [count_feature("high_cards", self.cards, of_things("high card"), high)]
            features += [
                Feature("surplus", (["", *_SURPLUS], [*_SHORTFALL, ""], [""] * 4)),
                flag_feature("high_discards", "with a high card discarded", "no high card discarded", high),
            ]
        return [each._replace(effort=_PENALTY_EFFORT) if each.name in PENALTIES else each for each in features]

    def is_sought(self, condition: Condition, kind: int) -> bool:
        name, feature = self.kinds[kind], self.features[condition.feature].name
        if name.startswith("1 ") and feature == "main_rank" and condition.value == RANKS - 1:
            return False  # One card is "an ace", and not "aces".
        is_royal = condition.comparison != AT_MOST and condition.value >= _MOSTLY_ROYAL.get(feature, np.inf)
        if is_royal and name.endswith(f"to a {STRAIGHT_FLUSH}"):
            return False
        return feature in next(features for pattern, features in _SOUGHT if re.search(pattern, name))

    def _line(self, kind: int, phrases: Sequence[str]) -> str:
        is_implied = self.kinds[kind] == _MADE_HAND and phrases and phrases[0].endswith("or better")
        return ", ".join([*([] if is_implied else [self.kinds[kind]]), *phrases])

    def _kind_and_phrases(self, words: str) -> tuple[int, list[str]]:
        kinds, (first, *phrases) = list(map(plain, self.kinds)), words.split(", ")
        if first.endswith("or better"):
            return kinds.index(_MADE_HAND), [first, *phrases]
        return kinds.index(self._known(first, kinds)), phrases


class Holds(Options):
    """An option is the cards that a line names. Its action holds more only if the rules ask for more."""

    def __init__(self, words: HoldWords, own: Integers, kinds: int | None) -> None:
        """With no `kinds`, every hold is an option."""
        self._words, self._shapes = words, words.shapes
        shapes, cards = words.shapes, words.cards
        every, left = np.zeros((len(own), 2**cards), np.int64), own.copy()
        for card in range(cards):
            every[:, 2**card : 2 ** (card + 1)] = every[:, : 2**card] | (left & -left)[:, None]
            left &= left - 1
        distinct = DistinctRows(2)
        numbers = distinct.numbers(every.view(np.int32).reshape(-1, 2))
        #: The distinct sets of cards that are held.
        self._sets = sets = np.ascontiguousarray(distinct.rows).view(np.int64).ravel()
        by_kind = words.kinds_of(sets)
        of_sets = sum(fits.astype(np.int64) << kind for kind, fits in enumerate(by_kind.values())) & (
            -1 if kinds is None else kinds
        )
        at = np.flatnonzero(((np.asarray(of_sets) != 0) | (kinds is None))[numbers])
        hands, held = at >> cards, numbers[at]
        # The order that the key states.
        made = shapes.scoring.scores(sets) * by_kind[_MADE_HAND]
        preference = ((shapes.scoring.score_count - made) * 8 + 7 - shapes.high_cards(sets)) * 8 + self._of_sets("gaps")
        suit_length = count(own[hands] & self._longest_suits[held])
        in_order = np.argsort(hands << 40 | (preference << RANKS | self._ranks)[held] << 3 | suit_length, kind="stable")
        self.hands, self._held = hands[in_order], held[in_order]
        self._own = own[self.hands]
        self.kinds = np.asarray(of_sets)[self._held] & ~words.idle_draws[shapes.places(own)][self.hands]
        if kinds is not None:
            main_cards = (1 << self._of_sets("main_rank").astype(np.int64)) * IN_EVERY_SUIT * (count(sets) < cards)
            is_broken = self._own & (main_cards * by_kind[_MADE_HAND] & ~sets & ~shapes.wild)[self._held] != 0
            self.kinds[is_broken] &= ~words.made_kinds
        self.actions = self._actions(at[in_order] & 2**cards - 1)

    def held(self, options: Integers) -> Integers:
        return self._sets[self._held[options]]

    def values(self, feature: str, options: Integers) -> Values:
        if feature not in PENALTIES:
            return np.asarray(self._of_sets(feature)[self._held[options]])
        return np.asarray(self._own[options] & ~self.held(options) & self._of_sets(feature)[self._held[options]] != 0)

    def _actions(self, holds: Integers) -> Integers:
        """Each hold's place among those allowed, once it is made up to the fewest cards that must be held."""
        words, cards = self._words, self._words.cards
        for _ in range(cards - (words.round.most_drawn or 0)):
            best, top, left = np.zeros_like(holds), np.full(len(holds), -1), self._own.copy()
            for card in range(cards):
                rank = np.where(holds >> card & 1, -1, TOP_RANK[self._shapes.ranks(left & -left)])
                best, top, left = np.where(rank > top, 1 << card, best), np.maximum(rank, top), left & left - 1
            holds = holds | best * (cards - count(holds) > (words.round.most_drawn or 0))
        return np.argsort(sorted(range(2**cards), key=lambda hold: -hold.bit_count()))[holds]

    @cached_property
    def _ranks(self) -> Integers:
        return self._shapes.ranks(self._sets)

    @cached_property
    def _longest_suits(self) -> Integers:
        return self._shapes.longest_suit(self._sets)

    def _of_sets(self, feature: str) -> Values:
        if feature not in self._known:
            self._known[feature] = self._find(feature)
        return self._known[feature]

    @cached_property
    def _known(self) -> dict[str, Values]:
        return {}

    def _find(self, feature: str) -> Values:
        """By set: the feature's value; or for a penalty, the cards that are one if they are discarded."""
        shapes, sets, ranks = self._shapes, self._sets, self._ranks
        is_run = shapes.in_a_straight[ranks] == count(sets & ~shapes.wild)
        gaps = np.where(is_run, shapes.gaps[ranks], shapes.ranking.cards - 2) * (ranks != 0)
        found: dict[str, Callable[[], Values]] = {
            "strength": lambda: self._words.strength_by_score[shapes.scoring.scores(sets)],
            "main_rank": lambda: shapes.main_ranks(sets),
            "is_suited": lambda: sets & ~shapes.wild & ~self._longest_suits == 0,
            "ranks": lambda: np.where(ranks % 2 ** (RANKS - _NAMED), 0, ranks >> RANKS - _NAMED),
            "top_rank": lambda: TOP_RANK[ranks],
            "low_rank": lambda: LOW_RANK[ranks],
            "kicker": lambda: LOW_RANK[ranks & ~(1 << shapes.main_ranks(sets).astype(np.int64))],
            "gaps": lambda: gaps,
            "high_cards": lambda: shapes.high_cards(sets),
            "surplus": lambda: np.clip(shapes.high_cards(sets) - gaps + 2, 0, len(_SURPLUS)),
            "flush_penalty": lambda: self._longest_suits * self._of_sets("is_suited") * (ranks != 0),
            "straight_penalty": lambda: shapes.neighbours[ranks] * IN_EVERY_SUIT * is_run * (ranks != 0) & ~shapes.wild,
            "high_discards": lambda: np.full(len(sets), from_rank(shapes.paying[0]) & ~shapes.wild),
        }
        return found[feature]()
