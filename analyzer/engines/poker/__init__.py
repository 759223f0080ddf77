"""The engine for games of poker hands. It reads a `PokerSheet`, and knows no game by name.

It is backward induction in whole numbers, over sets of cards up to the symmetry of suits:

1. `setup.py` says which cards are still to come, and `betting.py` lists the decisions and the stakes that they lead to.
2. `levels.py` numbers the *positions* at each decision: all that the player can be looking at, with like ones as one.
3. `endings.py` counts the ways in which each last position can end, against the dealer or by a draw. None of this
   depends on the pays, so `positions.py` keeps it for the next paytable.
4. `play.py` goes back from those endings to value every action, and then forward to count every settlement.

A set of cards is an int64 with a bit for each card (`sets.py`). A hand's *pattern* has a bit for each paytable line
that it makes (`scoring.py`). docs/method.md has the mathematics.
"""
