"""The probability trees behind a value."""
