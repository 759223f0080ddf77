"""Values given a running count."""
