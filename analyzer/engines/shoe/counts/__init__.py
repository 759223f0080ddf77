"""Values given a running count.

The cards that were counted before the round are the *discards*. Under a fixed play, the round may as well be dealt
first and the discards drawn afterwards, from what it leaves. So a line of play that takes the cards d is worth

    its weight in the starting shoe * P(the discards have the count | the shoe less d) / P(they have the count).

The factor depends only on how many cards of each tag d holds, and `generating_function` gives it. A fixed play's lines
are merged by their tags (`by_tags`), and valued exactly at `one_depth` or in floats at `every_depth`. A backward pass
with the same factors finds the `best_play` for a count, which `given` uses for one hand and `cell_values` for indices.
"""
