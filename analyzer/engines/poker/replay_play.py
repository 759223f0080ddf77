"""What a poker log's choices gave up. Like mistakes are gathered, and each sort is named by its first case."""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from analyzer.cards.notation import format_cards
from analyzer.engines.interface import Policy, Solved
from analyzer.engines.kernels.logged import SOUND, UNKNOWN, LoggedRows, PackedLists, Replayed, SettlementTerms
from analyzer.engines.poker.advice import hold_name
from analyzer.engines.poker.betting import Choice, End
from analyzer.engines.poker.endings import Draws
from analyzer.engines.poker.play import NOT_ALLOWED
from analyzer.engines.poker.replay import PokerReplay, Walk
from analyzer.engines.poker.round import COMMUNITY
from analyzer.engines.poker.sets import cards_of
from analyzer.engines.poker.solved import PokerSolved
from analyzer.engines.poker.table import entries_at
from analyzer.engines.replay import LoggedPlay, Mistake
from analyzer.rules.roles import PLAYER
from analyzer.rules.steps import Situation
from analyzer.support.arrays import Flags, Integers


class _Judged(NamedTuple):
    """One choice, for every row of a batch, held against one strategy."""

    #: By action and row: how much less it is worth, in units of the choice's `worth`, and whether it plays alike.
    gaps: Integers
    agrees: Flags
    #: By row: the place of the strategy's action, or the cards of its hold.
    best: Integers


class PokerLoggedPlay(LoggedPlay):
    optimal: PokerSolved

    def __init__(self, replay: PokerReplay, optimal: Solved) -> None:
        super().__init__(optimal)
        self._replay, self._round = replay, replay.round
        #: By strategy: the sorts of choice that were not its own.
        self._mistakes: dict[PokerSolved, dict[Hashable, Mistake]] = {self.optimal: {}}
        self._stated: PokerSolved | None = None
        self._agrees = True
        self._ending_values = cache(lambda end: self.optimal.play.ending_values(end))

    def replay(self, lists: PackedLists, rows: LoggedRows, terms: SettlementTerms) -> Replayed:
        walk = Walk(self._replay, lists, rows, terms, self.optimal.setup.deck)
        judged = {choice: self._judge(walk, choice, self.optimal) for choice in self._round.betting.choices}
        found = walk.follow({at: each.gaps * float(self.optimal.play.worth(at)) for at, each in judged.items()})
        for choice, (at, actions) in walk.taken.items():
            is_sound = found.fault[at] == SOUND
            at, actions = at[is_sound], actions[is_sound]
            self._agrees &= bool(judged[choice].agrees[actions, at].all())
            for solved, mistakes in self._mistakes.items():
                against = judged[choice] if solved is self.optimal else self._judge(walk, choice, solved)
                if (differs := against.gaps[actions, at] != 0).any():
                    self._gather(mistakes, walk, choice, against, at[differs], actions[differs])
        return found

    @property
    def is_perfect(self) -> bool:
        return self._agrees

    def policy(self) -> Policy | None:
        return None

    def mistakes(self) -> Iterator[Mistake]:
        return iter(self._mistakes[self.optimal].values())

    def hold_to(self, stated: Solved) -> None:
        assert isinstance(stated, PokerSolved)
        self._stated, self._mistakes[stated] = stated, {}

    def departures(self) -> Iterator[Mistake]:
        return iter(self._mistakes[self._stated].values() if self._stated else ())

    def _judge(self, walk: Walk, choice: Choice, strategy: PokerSolved) -> _Judged:
        play, entries = self.optimal.play, entries_at(self.optimal, choice, walk.cards)
        its_entries = entries if strategy is self.optimal else entries_at(strategy, choice, walk.cards)
        best = strategy.play.chosen(choice)[its_entries].astype(np.int64)
        if not choice.is_draw:
            gains = play.gains(choice, entries)
            is_judged = (gains != NOT_ALLOWED) & ~walk.is_blind(choice)
            gaps = np.where(is_judged, gains[best, np.arange(len(best))] - gains, 0)
            return _Judged(gaps, np.arange(len(gains))[:, None] == best, best)
        draws, (end,), hands = play.positions.endings, choice.following, walk.seen(choice, PLAYER)
        assert isinstance(draws, Draws)
        assert isinstance(end, End)
        # A hold has a bit for each card of the hand that stands for this one, whose suits may be others.
        examples, holds, best_cards = draws.level.boards[entries], np.zeros_like(hands), np.zeros_like(hands)
        for bit in (1 << place for place in range(self._replay.rules.most_cards(PLAYER))):
            card = draws.level.as_dealt(hands, draws.kept(examples, np.full_like(hands, bit)))
            holds |= bit * (card & walk.held != 0)
            best_cards |= card * (np.array(draws.holds)[best] & bit != 0)
        places = np.zeros(max(draws.holds) + 1, np.int64)
        places[draws.holds] = np.arange(len(draws.holds))
        played, ideal = draws.of_holds[entries, places[holds]], draws.of_holds[entries, best]
        values = self._ending_values(end)
        return _Judged((values[ideal] - values[played])[None], (ideal == played)[None], best_cards)

    def _gather(
        self,
        mistakes: dict[Hashable, Mistake],
        walk: Walk,
        choice: Choice,
        judged: _Judged,
        at: Integers,
        actions: Integers,
    ) -> None:
        """Add these rows' mistakes. Two are alike if the hand has one name, and the moves or holds are of one sort."""
        order = np.argsort(at)
        at, actions, best = at[order], actions[order], judged.best[at[order]]
        played, gaps = walk.held[at] if choice.is_draw else actions, judged.gaps[actions, at]
        features = [self._replay.ranked(walk.seen(choice, PLAYER, COMMUNITY)[at])]
        for moves in (played, best):
            features += [self._replay.ranked(moves), np.bitwise_count(moves)] if choice.is_draw else [moves]
        sorts, firsts, places = np.unique(np.column_stack(features), axis=0, return_index=True, return_inverse=True)
        for place, (sort, first) in enumerate(zip(sorts.tolist(), firsts.tolist(), strict=True)):
            if (key := (choice, *sort)) not in mistakes:
                mistakes[key] = self._first_case(walk, choice, sort[0], at[first], played[first], best[first])
            known, its_gaps = mistakes[key], gaps[places.ravel() == place].tolist()
            cost = known.cost + sum(its_gaps) * self.optimal.play.worth(choice)
            mistakes[key] = known._replace(times=known.times + len(its_gaps), cost=cost)

    def _first_case(self, walk: Walk, choice: Choice, ranked: int, row: int, played: int, best: int) -> Mistake:
        rules, round_ = self._replay.rules, self._round
        seen = {
            seat: [rules.kinds.cards[kind] for kind in walk.logged.kinds[seat][row, :count] if kind != UNKNOWN]
            for seat, count in walk.logged.seen_by(choice.stage).items()
            if count
        }

        def name(move: int) -> str:
            if not choice.is_draw:
                return choice.names[move]
            return hold_name(sorted(cards_of(int(move)), key=seen[PLAYER].index))

        decision = self.optimal.engine.decisions[round_.betting.choices.index(choice)].situation
        situation = Situation(decision.block, round_.scoring.ranking.order[ranked], ", ".join(choice.after))
        cards = "; ".join(f"{seat} {format_cards(each)}".removeprefix(f"{PLAYER} ") for seat, each in seen.items())
        return Mistake(situation, name(played), name(best), 0, Fraction(0), int(walk.rows.lines[row]), cards)
