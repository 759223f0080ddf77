"""Charts as pages, and their grades."""
