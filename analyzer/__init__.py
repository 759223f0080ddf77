"""Exact odds and optimal strategy for casino card games.

>>> import analyzer
>>> analyzer.solve(analyzer.game("duel"), bet="2up").ev
Fraction(-3148, 48205)
"""

import lazy_loader

__version__ = "0.3.0"

# numba and sympy take half a second each to import, so nothing is loaded before it is used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
