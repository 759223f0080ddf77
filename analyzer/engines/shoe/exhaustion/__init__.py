"""Shoe exhaustion: whether the cards last a round, and how far running out could move its value.

`cards_left.py` is the entry point. It asks three questions, and stops at the first that settles the matter.

1. Does the shoe hold more cards, or more pips, than any round can take? Nearly every shoe does (`needs.py`).
2. How likely, at most, is the play that is being valued to run out (`plays.py`, `chance.py`)? If it cannot, the value
   is exact.
3. Can any legal line of play run out (`search.py`)? If none can, the value is exact after all. Otherwise it is given
   with its bound, or, if that is too large, the shoe is refused with that line (`refusals.py`).

A round of several bets or boxes has too many lines for the third question. `boxes.py` asks the first two of it.
"""
