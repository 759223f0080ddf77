"""The methods of playing split hands, as `splits` names them."""

from enum import StrEnum

from analyzer.support.errors import RuleError, argument, suggestion


class SplitMethod(StrEnum):
    """How a split hand is played. It never looks at the other hands."""

    #: As is best for the whole split, which goes to as many hands as is best.
    BEST = "best"
    #: As the same cards would be unsplit. It is resplit whenever it may be.
    CDZ = "cdz"
    #: As is best with the pair's other card out of the shoe too. It is resplit whenever it may be.
    CDP1 = "cdp1"

    @classmethod
    def read(cls, name: object) -> "SplitMethod":
        """The method that a user names. The field writes the two conventions as CDZ- and CDP1."""
        if isinstance(name, cls):
            return name
        spelt = str(name).strip().lower().removesuffix("-")
        if spelt == PERFECT:
            raise RuleError(
                f"A perfect split is found for one situation at a time, by the command hand, with no count and no "
                f"strategy. Leave out {argument('splits')} here."
            )
        if spelt not in list(cls):
            raise RuleError(f"{argument('splits')} cannot be {name!r}. {suggestion(spelt, map(str, cls))}")
        return cls(spelt)

    @property
    def other(self) -> "SplitMethod":
        """The convention that output compares this method with."""
        return SplitMethod.CDP1 if self is SplitMethod.CDZ else SplitMethod.CDZ

    @property
    def label(self) -> str:
        return {SplitMethod.BEST: "best", SplitMethod.CDZ: "CDZ-", SplitMethod.CDP1: "CDP1"}[self]

    @property
    def played(self) -> str:
        """How a split hand is played, as the end of a sentence."""
        return {
            SplitMethod.BEST: "as is best for the whole split",
            SplitMethod.CDZ: "as the same cards would be unsplit",
            SplitMethod.CDP1: "as is best with the pair's other card also out of the shoe",
        }[self]

    @property
    def in_words(self) -> str:
        resplit = "only where that gains" if self is SplitMethod.BEST else f"whenever it may be ({self.label})"
        return (
            f"A split hand is played {self.played}, and is resplit {resplit}. "
            "The values are those of that strategy, which ignores the cards drawn to the other hands."
        )

    @property
    def other_cards_seen(self) -> int:
        """How many pair cards, besides its own, a hand's node counts as removed."""
        return 1 if self is SplitMethod.CDP1 else 0


DEFAULT_SPLITS = SplitMethod.BEST
#: Splitting with every card remembered. Only `hand` takes it, since it is too costly for a whole round.
PERFECT = "perfect"
