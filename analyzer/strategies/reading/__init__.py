"""Reading a strategy: files in anyone's layout, a table in memory, or a function.

`given` tells which of those a user has passed. Files and tables then go through three steps, which `tables` runs:

1. `sources` (for files) and `nested` (for JSON and data in memory) turn them into numbered lines of cells.
2. `inference/` guesses their layout: which lines are tables, and where each has its hand, up card and action. A user
   may give the layout instead.
3. `entries` follows the layout to what each cell says, and `filling` puts that into a `PartialChart`, which adds the
   plays that go without saying. Nothing in this step guesses at the layout. `learnt` plays an agent's probabilities,
   ties and unvisited states.

The ordered lists of poker games need none of that. `lists` reads them, in our own words only.
"""

from analyzer.strategies.reading.given import GivenStrategy, file_names, read_strategy

__all__ = ["GivenStrategy", "file_names", "read_strategy"]
