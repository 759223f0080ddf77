"""The words for a decision to bet, such as "A-K-J or better, matching the up card: raise"."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from analyzer.engines.poker.betting import Choice, line_needed
from analyzer.engines.poker.kernels.lists import AT_MOST, EXACTLY, count_outs
from analyzer.engines.poker.lists.shapes import LOW_RANK, TOP_RANK, Shapes, count, from_rank
from analyzer.engines.poker.lists.vocabulary import (
    ANYTHING_ELSE,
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
from analyzer.rules.poker.hands import PAIR
from analyzer.support.arrays import Integers
from analyzer.support.errors import ChartError

#: More of the dealer's outs count as this many.
_MOST_OUTS = 45
#: A bet's line is nothing but its conditions, so they are most of what it takes to learn.
_CONDITION_EFFORT = 0.3


class BetWords(Vocabulary):
    """A kind is an action. With no dealer's hand, the community cards count as the player's own."""

    def __init__(self, round_: Round, shapes: Shapes, choices: Sequence[Choice], title: str) -> None:
        self.round, self.shapes, self.choices, self.title = round_, shapes, choices, title
        sheet, (choice, *_) = round_.sheet, choices
        self.kinds = choice.names
        self.last_kinds = [place for place, action in enumerate(choice.actions) if line_needed(action) is None]
        own, community, self._up = (
            sheet.dealt(each, streets=choice.stage + 1) for each in ("player", "community", "dealer_up")
        )
        self.cards = own + community
        self._own, self.community = (own, community) if sheet.has_showdown else (self.cards, 0)
        self._has_more = self.cards < sheet.dealt("player", "community") or bool(sheet.draw)
        self.stakes = sorted({sum(each.stakes) for each in choices})
        strength, self.strength_by_score, self.strength_names = shapes.strength_feature(
            self.cards, names_high_cards=True
        )
        features = strength, *self._own_features(), *self._draw_features(), *self._table_features()
        self.features = [feature._replace(effort=_CONDITION_EFFORT) for feature in features]

    @property
    def goes_by_two_cards(self) -> bool:
        return self._own == self.cards == 2 and not self._up and len(self.choices) == 1

    def is_sought(self, condition: Condition, kind: int) -> bool:
        """Players go by a threshold of outs, and name high cards only where those are the whole of their hand."""
        feature = self.features[condition.feature].name
        if feature == "strength" and self.cards > 2 and (self.community or self._has_more):
            return condition.value + (condition.comparison == AT_MOST) >= self.strength_names.index(f"a {PAIR}")
        return condition.comparison != EXACTLY or feature != "outs"

    def options(self, choice: Choice, own: Integers, shown: Integers, deck: int, kinds: int) -> "Actions":
        return Actions(self, choice, own, shown, deck)

    def exceptions(
        self, choice: Choice, own: Integers, shown: Integers, played: Integers, better: Integers
    ) -> list[tuple[str, str, str]]:
        scores = self.shapes.scoring.scores(own | shown if self.community else own)
        return [
            (f"some hands with {self.strength_names[strength]}", self.kinds[one], self.kinds[other])
            for strength, one, other in zip(
                self.strength_by_score[scores].tolist(), played.tolist(), better.tolist(), strict=True
            )
        ]

    def _own_features(self) -> Iterator[Feature]:
        shapes = self.shapes
        if self._own > 1 and (self.community or self.cards == 2):
            yield flag_feature("is_paired", "pocket pair", "no pocket pair")
        if self._own > 1 and self._has_more:
            yield flag_feature("is_suited", "suited", "unsuited")
        if self._own:
            own = "Your top card and your low card are your own, and not the board's." if self.community else ""
            yield top_rank_feature(own)
            yield rank_feature("low_rank", "low card {}", own)
        if shapes.paying and self._has_more:
            yield count_feature("high_cards", self.cards, of_things("high card"), shapes.high_cards_meaning())
        if len(shapes.paying) > 1 and self._has_more:
            scale = ", ".join(
                f"{len(shapes.paying) - at} from {RANK_NAMES[rank]} up" for at, rank in enumerate(shapes.paying)
            )
            yield count_feature(
                "points", self.cards * len(shapes.paying), of_things("point"), f"A card's points are {scale}."
            )
        if shapes.wild:
            yield count_feature("wilds", self.cards, of_things("wild card"))

    def _draw_features(self) -> Iterator[Feature]:
        if self._has_more:
            for name, hand in (("flush", "flush"), ("straight", "straight"), ("straight_flush", "straight flush")):
                yield count_feature(f"to_a_{name}", self.cards, of_things("card", f" to a {hand}"))
            yield self.shapes.gaps_feature()
        if self._has_more and self.community:
            yield rank_feature(
                "flush_rank",
                "own flush card {}",
                "Your own flush card is your highest of the longest suit, or a 2 if you have none.",
            )
            yield count_feature("board_suit", self.community, of_things("card", " of one suit on the board"))

    def _table_features(self) -> Iterator[Feature]:
        if self.community:
            meaning = "A hand is hidden if your own cards make it a higher kind of hand than the board is alone."
            yield flag_feature("is_hidden", "a hidden pair or better", "nothing hidden", meaning)
            yield flag_feature("is_board_made", "a pair or better on the board", "no pair on the board")
            yield count_feature(
                "above", self._own, of_things("overcard"), "An overcard is a card of yours above all the board's."
            )
            yield rank_feature("top_shown", "top of the board {}")
            meaning = "A dealer's out is an unseen card that, alone with the board, would beat your hand."
            yield count_feature("outs", _MOST_OUTS, of_things("dealer out"), meaning)
        elif self._up:
            shown = "the up card" if self._up == 1 else "the top up card"
            meaning = f"You have a match if a card of yours has the rank of {shown}."
            yield flag_feature("matches", "with a match", "no match", meaning)
            yield rank_feature("top_shown", shown.removeprefix("the ") + " {}")
            yield count_feature(
                "above", self._own, of_things("overcard"), f"An overcard is a card of yours above {shown}."
            )
        if len(self.stakes) > 1:
            at_least = ["", *(f"at least {stake} staked" for stake in self.stakes[1:])]
            at_most = [*(f"at most {stake} staked" for stake in self.stakes[:-1]), ""]
            yield Feature(
                "staked", (at_least, at_most, [""] * len(at_most)), "What is staked is all your bets so far, in antes."
            )

    def key(self, rules: Sequence[Rule]) -> list[str]:
        is_barred = any(rule.kind not in self.last_kinds for rule in rules)
        return [
            *["A hand, or a draw to one, is made from your cards and the board together."] * bool(self.community),
            *["A line does not fit a hand with which its action is not allowed."] * is_barred,
            *super().key(rules),
        ]

    def _line(self, kind: int, phrases: Sequence[str]) -> str:
        return f"{', '.join(phrases) or ANYTHING_ELSE}: {self.kinds[kind]}"

    def _kind_and_phrases(self, words: str) -> tuple[int, list[str]]:
        phrases, colon, action = words.partition(": ")
        if not colon:
            raise ChartError(
                f"A line of the list {self.title!r} ends with a colon and an action: {', '.join(self.kinds)}."
            )
        kinds = list(map(plain, self.kinds))
        return kinds.index(self._known(action, kinds)), [] if phrases == ANYTHING_ELSE else phrases.split(", ")


class Actions(Options):
    """Each hand has every action that it is allowed, and they share its features."""

    def __init__(self, words: BetWords, choice: Choice, own: Integers, shown: Integers, deck: int) -> None:
        self._words, self._choice, self._own, self._shown, self._deck = words, choice, own, shown, deck
        self._all = own | shown if words.community else own
        allowed, scoring = np.ones((len(own), len(choice.actions)), bool), words.shapes.scoring
        for place, action in enumerate(choice.actions):
            if line := line_needed(action):
                allowed[:, place] = scoring.patterns(self._all) & scoring.bit(line) != 0
        self.hands, self.actions = np.nonzero(allowed)
        self.kinds = 1 << self.actions
        self._known: dict[str, Values] = {}

    def values(self, feature: str, options: Integers) -> Values:
        if feature not in self._known:
            self._known[feature] = self._finders()[feature]()
        return np.asarray(self._known[feature][self.hands[options]])

    def _finders(self) -> dict[str, Callable[[], Values]]:
        """Kept, these would hold on to a whole batch of hands until the garbage is next collected."""
        words, shapes, own, shown, cards = self._words, self._words.shapes, self._own, self._shown, self._all

        def with_wilds(naturals: Values) -> Values:
            return np.asarray(naturals + count(cards & shapes.wild))

        def top_shown() -> Values:
            return np.asarray(TOP_RANK[shapes.ranks(shown)])

        return {
            "strength": lambda: words.strength_by_score[shapes.scoring.scores(cards)],
            "is_paired": lambda: count(shapes.ranks(own)) < count(own),
            "is_suited": lambda: own & ~shapes.wild & ~shapes.longest_suit(own) == 0,
            "top_rank": lambda: TOP_RANK[shapes.ranks(own)],
            "low_rank": lambda: LOW_RANK[shapes.ranks(own)],
            "high_cards": lambda: shapes.high_cards(cards),
            "points": lambda: np.sum([count(cards & ~shapes.wild & from_rank(rank)) for rank in shapes.paying], axis=0),
            "wilds": lambda: count(cards & shapes.wild),
            "to_a_flush": lambda: with_wilds(count(cards & shapes.longest_suit(cards))),
            "to_a_straight": lambda: with_wilds(shapes.in_a_straight[shapes.ranks(cards)]),
            "to_a_straight_flush": lambda: with_wilds(shapes.in_a_straight[np.array(shapes.suits(cards))].max(axis=0)),
            "gaps": lambda: shapes.gaps[shapes.ranks(cards)],
            "flush_rank": lambda: TOP_RANK[shapes.ranks(own & shapes.longest_suit(cards))],
            "board_suit": lambda: count(shown & shapes.longest_suit(shown)),
            "is_hidden": lambda: shapes.places(cards) > shapes.places(shown),
            "is_board_made": lambda: shapes.places(shown) > 0,
            "above": lambda: count(own & ~shapes.wild & from_rank(top_shown() + 1)),
            "top_shown": top_shown,
            "matches": lambda: shapes.ranks(own) >> top_shown() & 1,
            "outs": self._outs,
            "staked": lambda: np.full(len(own), words.stakes.index(sum(self._choice.stakes))),
        }

    def _outs(self) -> Values:
        outs = np.empty(len(self._own), np.int64)
        count_outs(self._words.shapes.scoring.tables, self._deck, self._own, self._shown, outs)
        return np.minimum(outs, _MOST_OUTS)
