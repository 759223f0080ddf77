"""Import this from `deviations`."""

from analyzer.strategies.deviations import counting_for

__all__ = ["counting_for"]
