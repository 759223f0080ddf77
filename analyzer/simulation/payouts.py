"""TRANSITIONAL: import from `money.py`."""

from analyzer.simulation.money import Payouts as Payouts
