"""What a logged choice gives up against perfect play: its *regret*, in initial bets."""

import math
from typing import NamedTuple

from analyzer.engines.shoe.kernels.arrays import LAYER_SHIFT
from analyzer.engines.shoe.kernels.exceptions import NO_LAYER, Play, choice_in_layer
from analyzer.jit.compiler import inlined
from analyzer.support.arrays import Floats

#: A *choice* is one number: node * width + action, with a split hand's layer in the bits from LAYER_SHIFT up.
#: This mask takes the layer off.
WITHOUT_LAYER = 2**LAYER_SHIFT - 1


class Regrets(NamedTuple):
    """Perfect play, and the regret of every choice."""

    perfect: Play
    #: By choice, for a hand that has not been split: the best action's value less this one's.
    unsplit: Floats
    #: The most actions at any decision.
    width: int


@inlined
def regret_of(regrets: Regrets, choice: int) -> float:
    """The regret of one choice. For a split hand it is an estimate: the gap that the same two actions have unsplit."""
    layer, choice = choice >> LAYER_SHIFT, choice & WITHOUT_LAYER
    if layer == NO_LAYER:
        return float(regrets.unsplit[choice])
    node = choice // regrets.width
    best = node * regrets.width + choice_in_layer(regrets.perfect, layer, node)
    return math.fabs(regrets.unsplit[choice] - regrets.unsplit[best])
