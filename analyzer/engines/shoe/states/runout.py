"""Transitional: use `exhaustion/cards_left.py`."""

import numpy as np

from analyzer.engines.shoe.exhaustion.needs import CardsNeeded
from analyzer.engines.shoe.exhaustion.search import find_run_out
from analyzer.engines.shoe.states.states import StateTable
from analyzer.support.arrays import Flags, Integers

__all__ = ["find_run_out", "surely_enough"]


def surely_enough(table: StateTable, needs: CardsNeeded, shoes: Integers) -> Flags:
    return np.asarray((shoes @ needs.worth > needs.before_last[table.root]).any(axis=-1))
