"""Dealing rounds at random."""
