"""Splitting pairs: how a split reduces to single hands, their best play, and play with perfect memory."""
