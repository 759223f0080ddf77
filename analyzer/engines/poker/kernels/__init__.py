"""The compiled loops of the poker engine."""
