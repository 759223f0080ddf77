"""One bet on many shoes at once."""
