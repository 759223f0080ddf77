"""The shoe engine's `JointRounds`."""

from analyzer.engines.rounds import JointRounds
from analyzer.engines.shoe.engine import ShoeEngine


class ShoeJointRounds(JointRounds):
    def __init__(self, engine: ShoeEngine) -> None:
        self._engine = engine
