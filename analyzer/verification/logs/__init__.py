"""Reading a log by its layout, with no guessing: from rows of text to arrays of rounds.

A *field* is a thing that a log may record, such as the net or a seat's cards, and `layout.py` says which columns hold
each. `table.py` gives the rows, `cells.py` reads their cells, and `rounds.py` makes rounds of them.
"""
