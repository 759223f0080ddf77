"""A bet's rules as a finite table of states, which is all that the rest of the engine knows of them.

`table.py` defines the table and its words. `unfold.py` fills one by running the rules on every card, and `caching.py`
sees that this is done once. `cursor.py` steps through a table as a round is dealt, and `position.py` finds the state
that a user's cards and actions lead to.
"""
