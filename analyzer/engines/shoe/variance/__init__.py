"""The variance and the distribution of a round, whose hands meet the same house."""
