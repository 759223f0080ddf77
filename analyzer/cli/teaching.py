"""The commands for teaching and learning where the odds come from."""

from typing import Any

import analyzer
from analyzer.cards.shoe import Shoe
from analyzer.cli.flags import (
    bet_flag,
    bets_flag,
    count_flags,
    fast_flag,
    fractions_flag,
    given,
    once,
    situation_flags,
    splits_flag,
    strategy_flags,
    table_flags,
    tags_flag,
)
from analyzer.cli.output import Output, command, output_flags
from analyzer.output.formats import PICTURES, TREES
from analyzer.rules.game import Game


@command
@table_flags()
@situation_flags
@count_flags
@bet_flag
@once("--depth", metavar="N", help="How many cards deep to unfold.")
@splits_flag
@fast_flag
@fractions_flag
@output_flags(TREES)
def explain(game: Game, shoe: Shoe, situation: dict[str, Any], fractions: bool, output: Output, **flags: Any) -> None:
    """Why? The derivation of a situation, or with no cards a whole bet."""
    from analyzer.teaching.explain_view import explanation_view

    explanation = analyzer.explain(game, shoe, **situation, **given(**flags))
    output.write(explanation_view(explanation, fractions))


@command
@table_flags()
@bet_flag
@once("--in", "variable", metavar="WHAT", help="decks (the default), a payout option, or a line of the paytable.")
@once("--edge", metavar="EDGE", help="With a payout: find it for this house edge, like 2%, instead of 0.")
@once("--terms", metavar="N", help="How many terms in 1/n to give; 3 by default.")
@strategy_flags("Play by this chart instead of ours.")
@splits_flag
@output_flags()
def formula(game: Game, shoe: Shoe, output: Output, **flags: Any) -> None:
    """What is a bet worth as a formula, in the number of decks or in a payout?"""
    from analyzer.formulas.view import formula_view

    output.write(formula_view(analyzer.formula(game, shoe, **given(**flags))))


@command
@table_flags()
@situation_flags
@bets_flag
@tags_flag
@splits_flag
@fast_flag
@output_flags(PICTURES)
def removal(game: Game, shoe: Shoe, situation: dict[str, Any], output: Output, **flags: Any) -> None:
    """What does each card's removal change?"""
    from analyzer.teaching.removal_view import removal_view

    output.write(removal_view(analyzer.removal(game, shoe, **situation, **given(**flags))))
