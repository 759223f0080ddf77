"""How people chart the twenty-one games: their spellings of `hands` and `moves`, and the `plays` that they leave out.

The chart reader tries these for every game, since a game file on plain `Game` may well be of this family. Every label
comes in lower case, with single spaces and plain dashes.
"""
