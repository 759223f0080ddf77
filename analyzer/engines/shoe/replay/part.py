"""The shoe engine's `Replay`."""

from analyzer.engines.replay import Replay
from analyzer.engines.shoe.engine import ShoeEngine


class ShoeReplay(Replay):
    def __init__(self, engine: ShoeEngine) -> None:
        self._engine = engine
