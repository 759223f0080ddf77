"""The house's own odds."""
