"""The shoe engine's `JointRounds`: the exact joint distribution of bets and boxes that share cards.

`joint.py` leads. Each bet at a box asks for cards (`places.py`), and a card that is shown to one is shown to all
(`readers.py`). The start of a round is dealt card by card (`openings.py`), and the solver's kernels add up the rest
(`settlement.py`).
"""
