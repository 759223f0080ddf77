"""Putting logged rounds through the rules."""
