"""What a logged choice gives up against perfect play."""

import math
from typing import NamedTuple

from analyzer.engines.shoe.kernels.arrays import LAYER_SHIFT
from analyzer.engines.shoe.kernels.exceptions import NO_LAYER, choice_in_layer
from analyzer.engines.shoe.layers import Play
from analyzer.jit.compiler import inlined
from analyzer.support.arrays import Floats

#: Takes a split hand's layer off a choice, which leaves its node times the width, plus its action.
WITHOUT_LAYER = 2**LAYER_SHIFT - 1


class Regrets(NamedTuple):
    perfect: Play
    #: Flat, by node and action, for a hand that has not been split.
    unsplit: Floats
    width: int


@inlined
def regret_of(regrets: Regrets, choice: int) -> float:
    """For a split hand it is an estimate: the gap that the same two actions have unsplit."""
    layer, choice = choice >> LAYER_SHIFT, choice & WITHOUT_LAYER
    if layer == NO_LAYER:
        return float(regrets.unsplit[choice])
    node = choice // regrets.width
    best = node * regrets.width + choice_in_layer(regrets.perfect, layer, node)
    return math.fabs(regrets.unsplit[choice] - regrets.unsplit[best])
