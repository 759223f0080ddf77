"""Teaching odds: the derivation of a value, the dealer's table, formulas and the effects of removal."""
