"""What a count tells: exact values given the running count and the cards left."""
