"""The shoe engine's `CountValues`."""

from analyzer.engines.counts import CountValues
from analyzer.engines.shoe.engine import ShoeEngine


class ShoeCountValues(CountValues):
    def __init__(self, engine: ShoeEngine) -> None:
        self._engine = engine
