"""Where a player stands after many rounds."""
