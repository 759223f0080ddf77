"""How a player says that he plays and bets: charts, indices and ramps as data, and reading them."""
