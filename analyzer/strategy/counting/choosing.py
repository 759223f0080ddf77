"""Which count is kept: that which the user gives, or that for which his chart has indices."""

from dataclasses import replace

from analyzer.cards.shoe import Shoe
from analyzer.errors import StudyError, argument
from analyzer.strategy.counting.deviations import CountedPlay
from analyzer.strategy.counting.system import Counting, Rounding, tags_text


def counting_for(shoe: Shoe, tags: object, rounding: object, charted: CountedPlay | None = None) -> Counting | None:
    stated = charted.counting if charted else None
    if tags is None and stated is None:
        if charted:
            raise StudyError(
                f"The chart has indices, and does not say for which count. Give {argument('tags')}, or add a line to "
                "it like `Tags: hi-lo`."
            )
        if rounding is not None:
            raise StudyError(f"{argument('rounding')} is for a count. Give its {argument('tags')} too.")
        return None
    if stated is None:
        return Counting.read(shoe, tags, charted.rounding if charted and rounding is None else rounding)
    asked = Counting.read(shoe, list(stated.tags.values()) if tags is None else tags, rounding or stated.rounding)
    # Another rounding moves an index by less than 1, but a running count is on another scale.
    is_on_its_scale = (asked.rounding is Rounding.RUNNING) == (stated.rounding is Rounding.RUNNING)
    if not (is_on_its_scale and replace(asked, rounding=stated.rounding).is_same_as(stated)):
        raise StudyError(
            f"The chart's indices are for the {stated.name} of other tags, or another count: {tags_text(stated.tags)}. "
            f"Leave out {argument('tags')} and {argument('rounding')}, or make a chart for them."
        )
    return asked
