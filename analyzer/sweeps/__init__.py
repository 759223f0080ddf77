"""Solving many tables or many shoes: `solve_many` in threads, and `sweep` in processes or on a cluster.

A sweep's rows are the tables of a grid (`solving/grid.py`) times a list of `shoes`. `workers` solve them in
chunks (`work`), and a `journal` keeps those that are finished.
"""
