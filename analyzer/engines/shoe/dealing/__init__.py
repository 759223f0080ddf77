"""The shoe engine's `Dealing`: random rounds, whole shoes and stacked deals.

`rulebook.py` and `transition_table.py` turn a bet's rules into arrays, `kernels/` deals from those, and `dealer.py`
drives it.
"""
