"""Cards, decks and shoes, counting systems, and how people write them."""
