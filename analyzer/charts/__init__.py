"""Strategy charts: deriving, grading and practising them."""
