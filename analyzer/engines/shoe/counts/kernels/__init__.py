"""The compiled loops for values given a count."""
