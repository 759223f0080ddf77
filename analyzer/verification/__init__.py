"""Verifying another program's simulation, from its log (`verify.py`) or its totals (`totals.py`).

`inference/` guesses how a log is laid out, and `logs/` reads it by that layout into arrays. `replaying.py` holds those
against the rules, and `audit.py` gathers the faults and the statistics into a verdict.
"""
