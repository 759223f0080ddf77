"""The shoe engine's `Dealing`."""

from analyzer.engines.dealing import Dealing
from analyzer.engines.shoe.engine import ShoeEngine


class ShoeDealing(Dealing):
    def __init__(self, engine: ShoeEngine) -> None:
        self._engine = engine
