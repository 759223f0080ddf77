"""The numbers by which a chart's layout is guessed. A test fails if any moves. Other judgements go by a majority."""

from collections.abc import Sequence
from typing import TypeVar

#: One or two cases may be slips or chance. So many make a pattern: a table's rows, or totals that come again.
FEW = 3
#: So many are more than an excerpt, since a block of surrenders has at most four up cards, or four hands.
SEVERAL = 5
#: The up cards 2 to 10. A run of so many actions is a grid's row, with no other sign of it.
FULL_WIDTH = 9
#: The share of its cells that decides what a column is. The rest may be stray lines, such as headers and totals.
NEARLY_ALL = 0.8
#: A column with more distinct words is not one of actions. The textbook chart has seven: H, S, P, Dh, Ds, Rh and Rs.
MOST_ACTIONS = 8
#: A mapping with more values than this is a table, and a table's later columns are not searched for its fields.
WIDEST_RECORD = 40

#: A longer word is prose or a name, and no symbol such as SUR.
LONGEST_SYMBOL = 3
#: Text of so many words is a sentence, which may well mention splits or soft totals without being their title.
WORDS_OF_A_SENTENCE = 5
#: Prose that goes on in the next line has filled at least this many characters of this one.
SHORTEST_WRAPPED_LINE = 70
#: No label or action is longer, so patterns are never run on more than this.
LONGEST_CELL = 200

#: These bound the time that guessing takes: the lines that a table is judged by, and the distinct cells of a column.
LINES_STUDIED, CELLS_STUDIED = 5000, 100

_Item = TypeVar("_Item")


def sample(items: Sequence[_Item]) -> Sequence[_Item]:
    """At most `CELLS_STUDIED` of the items, evenly spread."""
    return items[:: (len(items) - 1) // CELLS_STUDIED + 1 or 1]
