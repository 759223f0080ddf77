"""The whole mathematics of a table, for a regulator or a test lab."""
