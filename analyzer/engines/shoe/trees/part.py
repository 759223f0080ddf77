"""The shoe engine's `Trees`."""

from analyzer.engines.shoe.engine import ShoeEngine
from analyzer.engines.trees import Trees


class ShoeTrees(Trees):
    def __init__(self, engine: ShoeEngine) -> None:
        self._engine = engine
