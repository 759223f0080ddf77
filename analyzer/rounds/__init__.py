"""A whole round as it is bet: several bets, at several boxes."""
