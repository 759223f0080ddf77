"""What a second process makes for a first `verify`, while the replay compiles."""

from functools import partial
from typing import Any

import numpy as np

from analyzer.engines.shoe.dealing.transition_table import Rulebook, rulebook
from analyzer.engines.shoe.kernels.arrays import Nodes
from analyzer.engines.shoe.kernels.precompile import emptied
from analyzer.engines.shoe.kernels.sample import SplitRound, deal_split_hands
from analyzer.engines.shoe.layers import Play
from analyzer.engines.shoe.replay.kernels.cards import Dealt, Remainder, count_cards
from analyzer.engines.shoe.replay.kernels.logged import Lists
from analyzer.jit.compiler import signature_for
from analyzer.jit.precompile import is_first_run, precompile
from analyzer.rules.game import Game
from analyzer.rules.user_code import is_user_code
from analyzer.verification.diagnosis import other_rules
from analyzer.verification.replaying import no_findings


def prepare_ahead(book: Rulebook, nodes: Nodes, *, diagnose: bool) -> None:
    if is_first_run("verify"):
        # The second process could not import a designer's game.
        kind = type(book.game) if diagnose and not is_user_code(type(book.game)) else None
        precompile(partial(prepare, emptied(nodes), kind, dict(book.game.rules) if kind else {}, book.bet.name))


def prepare(nodes: Nodes, kind: type[Game] | None, rules: dict[str, object], bet: str) -> None:
    """The kernels that follow the replay, and then the rules that a diagnosis would try."""
    for kernel, arguments in later_calls(nodes).items():
        kernel.compile(signature_for(kernel, *arguments))
    if kind:
        # From the last, so that if the diagnosis starts meanwhile the two do not do the same work.
        for _, other in reversed(list(other_rules(kind(**rules)))):
            rulebook(other, bet)


def later_calls(nodes: Nodes) -> dict[Any, tuple[object, ...]]:
    """For each kernel, in the order of need: arguments of the types that it will be given."""
    flags, integers, index_rows = np.empty(0, bool), np.empty(0, np.int64), np.empty((0, 0), np.int32)
    lists = Lists(np.empty(0, np.int32), integers)
    dealt = Dealt(lists, index_rows, flags, flags, house=0, peeks_logged=True, peeked=0, same_cards=True)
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
        count_cards: (dealt, no_findings(0, 0), Remainder(integers, integers, infinite=False), np.empty((0, 0, 0))),
        deal_split_hands: (nodes, Play(np.empty(0, np.int8)), index_rows, split, np.random.default_rng(0)),
    }
