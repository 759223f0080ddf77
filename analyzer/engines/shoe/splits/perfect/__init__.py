"""Splitting with perfect memory: every choice is the best given all the cards that have shown, in any hand."""
