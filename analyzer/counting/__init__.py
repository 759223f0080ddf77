"""The `count` command: what bets are worth by a count, at one depth (`table`) or over whole shoes (`whole_shoe`).

What a count is lies in `cards/`, how a player goes by one in `strategies/`, and the search for indices in `charts/`.
"""
