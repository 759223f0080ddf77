"""Transitional: use `states/too_large.py`."""

from analyzer.engines.shoe.states.too_large import too_many_ways

__all__ = ["too_many_ways"]
