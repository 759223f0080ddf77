"""The variance and the distribution of a round. A split's hands meet the same dealer, so they are taken in pairs."""
