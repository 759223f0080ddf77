"""Bets and boxes that are settled on the same cards."""
