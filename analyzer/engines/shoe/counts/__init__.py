"""Values given a running count.

The cards that were counted before the round are the *discards*. Under a fixed play, the round may as well be dealt
first and the discards drawn afterwards, from what it leaves. So a line of play that takes the cards d is worth

    its weight in the starting shoe * P(the discards have the count | the shoe less d) / P(they have the count).

The factor depends only on how many cards of each tag d holds, and `generating_function.py` gives it.

- For a fixed play, `by_tags.py` merges the lines by their tags. `one_depth.py` values them exactly, and
  `every_depth.py` in floats.
- `best_play.py` runs a backward pass with the same factors. `given.py` uses that for one hand, and `cell_values.py` for
  indices.
"""
