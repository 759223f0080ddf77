"""Looking up a split hand's action, as `layers.py` keeps it."""

from analyzer.engines.shoe.kernels.arrays import ACTION_BITS, LAYER_SHIFT
from analyzer.engines.shoe.layers import Play
from analyzer.jit.compiler import inlined

#: The layer of a hand that has not been split.
NO_LAYER = 0


@inlined
def choice_in_layer(play: Play, layer: int, node: int) -> int:
    wanted, low, high = layer << LAYER_SHIFT | node << ACTION_BITS, 0, len(play.exceptions)
    while low < high and layer != NO_LAYER:
        middle = (low + high) // 2
        action = play.exceptions[middle] - wanted
        if action < 0:
            low = middle + 1
        elif action >> ACTION_BITS:
            high = middle
        else:
            return int(action)
    return int(play.choices[node])
