"""Rules unfolded into states, and walking them."""
