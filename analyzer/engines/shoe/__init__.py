"""The shoe engine, for games whose rules deal card by card. It knows no game by name.

`engine.py` and `solved.py` are all that features see. A bet comes to its value in these steps:

1. `states/` runs its rules down every line, and keeps each distinct step as a state.
2. `building/` joins each state with the cards removed, which gives the `Graph`. `model.py` adds the paytable.
3. `solver/` values the graph in one shoe, with `splits/` for split pairs and the compiled loops in `kernels/`.
4. `exhaustion/` makes sure that the shoe lasts.

`variance/`, `hands/` and `charts/` answer the rest of the core interface. Each folder with a `part.py` is one of the
optional parts. `polynomial.py` writes a fixed play's value for any shoe, which `counts/` and `many_shoes/` both use.
"""
