"""The compiled loops that deal rounds, and the arrays that they read."""
