"""The question that every feature is asked (`question.py`), and the answers that need no more: `solve` and `hand`."""
