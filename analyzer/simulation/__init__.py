"""Dealing rounds: at random, or stacked to test every rule.

Start with `simulate.py`, whose rounds become either `logs` or a `summary`. `money.py` has what every standard error
allows for rare payouts, and `winnings.py` adds rounds up by the count.
"""
