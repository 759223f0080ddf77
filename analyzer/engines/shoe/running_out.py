"""Whether figures can be given for a shoe that may run out, and how far that could move them.

A round that runs out may be settled in any way that the rules allow, and the solver's sums settle it in one such way.
So a value is out by at most the chance of running out, times the range of a round's results. The chance is that of the
play which is valued: best play is not taken to aim at running out. A *bound* is None where the value is exact.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial

from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.exhaustion import Exhaustion, Playing, Remainders, moves_from
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.states.cursor import Cursor, Trail
from analyzer.engines.shoe.states.position import Position
from analyzer.engines.shoe.states.runout import most_held, surely_enough
from analyzer.engines.shoe.states.shortage import check_lasts
from analyzer.engines.shoe.states.states import ChooseState, SplitState
from analyzer.support.errors import RunOutError
from analyzer.support.limits import RUN_OUT_TOLERANCE


def whole_round(evaluation: Evaluation) -> Playing:
    graph = evaluation.graph
    return Playing(graph.table.root, moves_from(evaluation, [graph.root]))


def after_each_action(at: Position, evaluation: Evaluation, of_resplit: Evaluation | None) -> Iterator[Playing]:
    """The play behind each value of a situation, those of its offers too."""
    for cursor in (at.trail.cursor, *at.offers):
        following: Sequence[int] = [cursor.state]
        if isinstance(state := cursor.now, ChooseState):
            following = state.next if state.wager is None else [state.wager]
        yield from (_playing_on(evaluation, at.trail._replace(cursor=cursor.at(each))) for each in following)
    if at.resplit and of_resplit:
        yield _playing_on(of_resplit, at.resplit.trail)


def _playing_on(evaluation: Evaluation, trail: Trail) -> Playing:
    node = evaluation.graph.find(trail.cursor.state, trail.removed)
    if isinstance(trail.cursor.now, SplitState):
        evaluation.lines_from(node)  # A split that loses is given its best play only once it is asked about.
    return Playing(trail.cursor.state, moves_from(evaluation, [node]), len(trail.cursor.face_down), has_pair=True)


def range_of_results(model: Model) -> float:
    """From the least that a round can pay to the most, in initial bets."""
    hands = max((state.most for state in model.graph.table.states if isinstance(state, SplitState)), default=1)
    nets = [*model.nets, Fraction(0)]
    return hands * float(max(nets) - min(nets))


def bounds_by_sum(model: Model, plays: Iterable[Playing], remainders: Remainders) -> dict[int, float]:
    """For each of the remainders' sums: the most that the value of any of these plays can be out by."""
    chances = [Exhaustion(model.graph, play, remainders).chances() for play in plays]
    width = range_of_results(model)
    return {total: width * max(each[total] for each in chances) for total in remainders.ways}


def bound_in_shoe(model: Model, plays: Iterable[Playing], by_kind: Sequence[int]) -> float:
    table = model.graph.table
    (bound,) = bounds_by_sum(model, plays, Remainders.whole(table, table.pools.add_up(by_kind))).values()
    return bound


def accepted(bound: float, check_every_line: Callable[[], None]) -> float | None:
    """The bound, unless it is too large. It is not tight, so the search of every legal line has the last word."""
    if not bound:
        return None
    try:
        check_every_line()
    except RunOutError as error:
        if bound <= RUN_OUT_TOLERANCE:
            return bound
        raise RunOutError(f"{error} As it is, running out could move the figures that are shown.") from None
    return None


def bound_of_round(evaluation: Evaluation) -> float | None:
    """That of a whole round's value, in the evaluation's own shoe."""
    model, arithmetic, table = evaluation.model, evaluation.arithmetic, evaluation.graph.table
    if arithmetic.infinite or surely_enough(table, model.needs, arithmetic.by_kind):
        return None
    counts = arithmetic.by_kind.tolist()
    bound = bound_in_shoe(model, [whole_round(evaluation)], counts)
    return accepted(bound, partial(check_lasts, Cursor.start(table), model.needs, counts))


def check_every_action(evaluation: Evaluation) -> None:
    """For a listing of each action's value in every hand, however rare: refuse it if any of them can run out."""
    model, arithmetic, graph = evaluation.model, evaluation.arithmetic, evaluation.graph
    if arithmetic.infinite or surely_enough(graph.table, model.needs, arithmetic.by_kind):
        return
    splits = [node for state in graph.hand_edges for node in graph.nodes_of(state)]
    for split in splits:
        evaluation.lines_from(split)
    playing = Playing(graph.table.root, moves_from(evaluation, splits), is_free_until_split=True)
    if bound_in_shoe(model, [playing], counts := arithmetic.by_kind.tolist()):
        check_lasts(Cursor.start(graph.table), model.needs, counts)


def bound_of_situation(
    at: Position, evaluation: Evaluation, of_resplit: Evaluation | None, left: Sequence[int], passes_peek: Fraction
) -> float | None:
    """That of each action's value, with these cards `left` by kind. The values are given that the peek is passed."""
    needs = evaluation.model.needs
    if evaluation.arithmetic.infinite or all((left @ needs.worth > most_held(s, needs, left)).any() for s in at.starts):
        return None

    def check_every_line() -> None:
        for start in at.starts:
            check_lasts(start, needs, left, at.trail.cards)

    bound = bound_in_shoe(evaluation.model, after_each_action(at, evaluation, of_resplit), left)
    return accepted(bound / passes_peek, check_every_line)
