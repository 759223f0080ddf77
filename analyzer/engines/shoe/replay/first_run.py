"""What a second process compiles and caches for a first `verify`, while this one compiles the replay."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from analyzer.engines.kernels.card_counts import CardsLeft, LoggedCards, count_cards
from analyzer.engines.kernels.logged import PackedLists, blank_replay
from analyzer.engines.shoe.dealing.kernels.resplits import SplitRound, deal_split_hands
from analyzer.engines.shoe.dealing.rulebook import rulebook_of
from analyzer.engines.shoe.kernels.arrays import Nodes
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.engines.shoe.kernels.precompile import emptied
from analyzer.jit.compiler import signature_for
from analyzer.jit.precompile import precompile
from analyzer.rules.game import Game
from analyzer.rules.user_code import is_user_code

#: A game as it is sent to the second process: its class and its rules.
GameRecipe = tuple[type[Game], Mapping[str, object]]


def precompile_for_verify(nodes: Nodes, other_games: Sequence[Game], bet: str) -> None:
    """Start the second process. It could not import a designer's own game, so those are left out."""
    recipes = [(type(game), dict(game.rules)) for game in other_games if not is_user_code(type(game))]
    precompile(partial(prepare, emptied(nodes), recipes, bet))


def prepare(nodes: Nodes, recipes: Sequence[GameRecipe], bet: str) -> None:
    """Compile the kernels that run after the replay, and then cache the transition tables of the other games."""
    for kernel, arguments in later_calls(nodes).items():
        kernel.compile(signature_for(kernel, *arguments))
    # From the last, so that if the diagnosis starts meanwhile the two processes do not do the same work.
    for kind, rules in reversed(recipes):
        rulebook_of(kind(**rules), bet)


def later_calls(nodes: Nodes) -> dict[Any, tuple[object, ...]]:
    """For each kernel, in the order of need: arguments of the types that it will be given."""
    flags, integers, index_rows = np.empty(0, bool), np.empty(0, np.int64), np.empty((0, 0), np.int32)
    lists = PackedLists(np.empty(0, np.int32), integers)
    cards = LoggedCards(lists, index_rows, flags, flags, house=0, peeks_logged=True, peeked=0, same_cards=True)
    split = SplitRound(
        index_rows,
        np.empty((0, 0), np.int64),
        integers,
        integers,
        integers,
        pair=0,
        most=0,
        step=0,
        layers=np.empty(0, np.int32),
    )
    return {
        count_cards: (cards, blank_replay(0), CardsLeft(integers, integers, infinite=False), np.empty((0, 0, 0))),
        deal_split_hands: (nodes, Play(np.empty(0, np.int8)), index_rows, split, np.random.default_rng(0)),
    }
