"""Compiled loops for sessions."""
