"""Guessing a log's layout from its first rows. All the guessing is here: `logs/` follows a layout without any.

The cells propose readings, the headers rank them, and a replay by the rules chooses among them. `understanding.py` is
the way in, and `choosing.py` has the order of the steps. A log without cards goes to `plain.py` instead. A step named
`with_...` takes a layout and returns it with one more thing settled, or unchanged. A *column* is a position from 0.
Where nothing can decide, a step raises `AmbiguityError`, and `refusal.py` asks the user.
"""
