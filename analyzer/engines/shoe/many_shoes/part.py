"""The shoe engine's `ManyShoes`."""

from analyzer.engines.many_shoes import ManyShoes
from analyzer.engines.shoe.engine import ShoeEngine


class ShoeManyShoes(ManyShoes):
    def __init__(self, engine: ShoeEngine) -> None:
        self._engine = engine
