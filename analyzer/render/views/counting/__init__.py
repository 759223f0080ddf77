"""The output of all that goes by a count."""
