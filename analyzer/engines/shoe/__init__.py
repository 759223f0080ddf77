"""The shoe engine: games whose rules deal card by card. It knows no game by name."""
