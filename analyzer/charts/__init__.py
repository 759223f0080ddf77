"""Strategy charts: deriving, grading and practising them.

Start with `chart.py`. The search for the basic chart, and the reading of a player's own, lie in `strategies/`.
"""
