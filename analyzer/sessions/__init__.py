"""Where a player stands after many rounds.

`session.py` finds the chances of one round, and `distribution.py` turns those into a session's. A long session is a
`Walk` (`walks.py`), which has a module for its `totals`, its `drawdown` and its `goals`.
"""
