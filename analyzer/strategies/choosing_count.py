"""Which count is kept: that which the user gives, or that for which his chart has indices."""

from analyzer.cards.counting import Counting, tags_text
from analyzer.cards.shoe import Shoe
from analyzer.strategies.deviations import CountedPlay
from analyzer.support.errors import StudyError, argument


def counting_for(
    shoe: Shoe, tags: object, rounding: object, start: object, charted: CountedPlay | None
) -> Counting | None:
    """What the user leaves unsaid is as the chart says, and else as is usual for the tags."""
    if charted is None:
        return None if tags is None else Counting.read(shoe, tags, rounding, start)
    stated = charted.counting
    if stated is None:
        if tags is None:
            raise StudyError(
                f"The chart has indices, and does not say for which count. Give {argument('tags')}, or add a line to "
                "it like `Tags: hi-lo`."
            )
        return Counting.read(shoe, tags, rounding or charted.rounding, start)
    start = stated.start if start is None and not stated.has_usual_start else start
    asked = Counting.read(shoe, stated.tags if tags is None else tags, rounding or stated.rounding, start)
    if not asked.is_same_as(stated):
        raise StudyError(
            f"The chart's indices are for the {stated.name} of other tags, or another count: {tags_text(stated.tags)}. "
            f"Leave out {argument('tags')} and {argument('rounding')}, or make a chart for them."
        )
    return asked
