"""What a cut card does to the mean that a log should show."""

from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.errors import LogError, argument
from analyzer.simulation.long_run import long_run_of
from analyzer.simulation.stock import read_penetration
from analyzer.solver.solution import Solution
from analyzer.verification.settings import CUT, FRESH, read_shuffle, shuffle_argument
from analyzer.verification.statistics import Mean

#: The long-run value is an estimate, and is allowed so many of its standard errors.
_STANDARD_ERRORS = 4


class Shuffling(NamedTuple):
    """What the user says of it."""

    how: str | None
    penetration: Fraction | None

    @classmethod
    def read(cls, shuffle: str | None, penetration: object, shoe: Shoe) -> "Shuffling":
        how, share = read_shuffle(shuffle), read_penetration(penetration, shoe)
        if share is not None and how == FRESH:
            raise LogError(f"{shuffle_argument(FRESH)} has no {argument('penetration')}. Leave out one of them.")
        return cls(how if share is None else CUT, share)


def at_penetration(mean: Mean, played: Solution | None, penetration: Fraction | None, seats: int) -> tuple[Mean, str]:
    """The test of the mean with the cut card's own effect in place of an allowance for any, and a note of that."""
    if penetration is None:
        return mean, ""
    if played is None or seats > 1:
        return mean, "The cut card's effect is known only for one seat and one strategy, so it is just allowed for."
    long_run = long_run_of(played, penetration, progress=None)
    effect, error = long_run.ev - float(played.ev), long_run.standard_error
    note = (
        f"Dealing {float(penetration):.4g} of each shoe moves the mean by {100 * effect:+.4f} points (standard error "
        f"{100 * error:.4f}), which is expected."
    )
    return mean._replace(expected=mean.expected + effect, allowance=_STANDARD_ERRORS * error), note
