"""TRANSITIONAL: import from `logs.py`."""

from analyzer.simulation.logs import bet_column as bet_column
