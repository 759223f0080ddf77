"""The shoe engine's `Replay`."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.interface import Solved
from analyzer.engines.kernels.logged import LoggedRows, PackedLists, Replayed, SettlementTerms, blank_replay
from analyzer.engines.replay import LoggedPlay, Replay
from analyzer.engines.shoe.dealing.kernels.arrays import Tracker
from analyzer.engines.shoe.dealing.rulebook import Rulebook
from analyzer.engines.shoe.engine import ShoeEngine
from analyzer.engines.shoe.kernels.arrays import NULL
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.engines.shoe.replay import first_run
from analyzer.engines.shoe.replay.kernels.replay import ChoiceCounts, replay
from analyzer.engines.shoe.replay.kernels.settle import Regrets
from analyzer.engines.shoe.replay.play import ShoeLoggedPlay
from analyzer.engines.shoe.solver.best_play import largest_mean
from analyzer.rules.game import Game
from analyzer.support.arrays import Floats


class ShoeReplay(Replay):
    """A plain replay needs only the transition table, so that trying other rules builds no graph."""

    def __init__(self, engine: ShoeEngine) -> None:
        self._engine = engine

    @property
    def rules(self) -> Rulebook:
        return self._engine.rulebook

    def replay(self, lists: PackedLists, rows: LoggedRows, terms: SettlementTerms) -> Replayed:
        table, found = self.rules.transitions, blank_replay(len(rows.actions))
        # With no graph to follow, every decision is at the NULL node, so one node's room will do.
        width = table.action.shape[1]
        no_regrets = Regrets(Play(np.zeros(1, np.int8)), np.zeros(width), width)
        made = ChoiceCounts(np.zeros(width, np.int64), np.zeros(1, np.int64))
        replay(table, terms, _no_tracker(), no_regrets, lists, rows, found, made)
        return found

    def logged_play(self, optimal: Solved) -> LoggedPlay:
        return ShoeLoggedPlay(self.rules.transitions, optimal)

    def largest_mean(self, shoe: Shoe, amounts: Floats, after_a_split: float) -> float:
        model = replace(self._engine.model, nets=list(map(Fraction, amounts.tolist())))
        return largest_mean(model, model.arithmetic_of(shoe, exact=False), after_a_split)

    def precompile(self, other_games: Sequence[Game]) -> None:
        first_run.precompile_for_verify(self._engine.model.graph.nodes, other_games, self._engine.bet.name)


def _no_tracker() -> Tracker:
    """One that follows no graph."""
    vector, matrix = np.zeros(0, np.int32), np.zeros((0, 0), np.int32)
    return Tracker(
        NULL, first=vector, width=vector, edge_start=vector, edges=vector, edge_of_card=matrix, layers=matrix
    )
