"""What any program needs: errors, limits, progress, the cache and files. Knows nothing of cards."""
