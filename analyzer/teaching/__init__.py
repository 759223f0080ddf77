"""Teaching odds: the derivation of a value, the dealer's table and the effects of removal."""
