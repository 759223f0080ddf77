"""The compiled loops that replay logged rounds and count their cards."""
