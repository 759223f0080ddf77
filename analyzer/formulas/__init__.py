"""A bet's value as a formula in the number of decks, or in one payout. Start with `formula.py`."""
