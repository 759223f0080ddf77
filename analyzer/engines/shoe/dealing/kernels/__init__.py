"""The compiled loop that deals rounds, and the arrays that it reads."""
