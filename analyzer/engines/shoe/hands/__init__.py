"""What each action is worth in one hand, for `Engine.advise`. `answer.py` is the way in."""
