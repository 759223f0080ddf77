"""TRANSITIONAL: import from `rulebook.py` and `tables.py`."""

from analyzer.engines.shoe.dealing.rulebook import Rulebook, rulebook_of
from analyzer.engines.shoe.dealing.tables import tracker_of

__all__ = ["Rulebook", "rulebook", "tracker"]
rulebook, tracker = rulebook_of, tracker_of
