"""A whole round as it is bet: several bets, at several boxes.

Start with `round.py`. `variance.py` counts what it can, and takes the rest from a `sample`, whose rounds are weighted
by `strata` and moved to the exact mean by `fitting`.
"""
