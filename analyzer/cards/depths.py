"""Import these from `counting`."""

from analyzer.cards.counting import cards_left, read_running_count

__all__ = ["cards_left", "read_running_count"]
