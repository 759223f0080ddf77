"""Every action's value in one array, laid out as reinforcement learning has it."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.cells import Cells
from analyzer.rules.chart_vocabulary import NUMBERED_ACTIONS, OBSERVATIONS
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.public import public
from analyzer.rules.steps import Situation
from analyzer.solving.question import Question, ask
from analyzer.solving.totals import CellValues
from analyzer.support.arrays import Floats
from analyzer.support.errors import StudyError

if TYPE_CHECKING:
    from analyzer.strategies.reading import GivenStrategy


@public
def q_table(
    game: Game, shoe: Shoe | None = None, *, strategy: "GivenStrategy | None" = None, only: object = None
) -> Floats:
    """Each action's value, as Q[total, up card, usable ace, action]. Play goes on by the best chart, or by `strategy`.

    The actions are 0 stand, 1 hit, and where the rules have them 2 double, 3 split and 4 surrender. One that is not
    allowed is -inf, and an observation that cannot arise is nan.
    """
    question = ask(game, shoe, strategy=strategy, only=only, exact=False)
    observed, roles = _cells_by_observation(question), question.engine().roles.actions
    values = CellValues(question, [cell for cells in observed.values() for cell in cells])
    rows = {observation: row for observation, cells in observed.items() if (row := values.of(*cells))}
    numbers = {action: NUMBERED_ACTIONS.index(roles[action]) for row in rows.values() for action in row}
    table = np.full((*OBSERVATIONS, max([1, *numbers.values()]) + 1), np.nan)
    for observation, row in rows.items():
        table[observation] = -np.inf
        table[observation][[numbers[action] for action in row]] = list(row.values())
    return table


def _cells_by_observation(question: Question) -> dict[tuple[int, int, int], list[Situation]]:
    """The cell of each total, with that of any pair which makes it. Offers and doubled hands are left out."""
    cells, special = Cells(question.engine()), conventions_of(question.game).special_blocks
    refusal = StudyError(
        f"In {question.game.name}, play does not go by just a total, one up card and a usable ace, so it has no "
        "Q-table. Use hand for each action's value."
    )
    observed = defaultdict[tuple[int, int, int], list[Situation]](list)
    for cell in cells.keys:
        actions = {action for each in cells.decisions_in(cell) if not each.is_offer for action in each.actions}
        if not actions or cell.block in special:
            continue
        if (
            cell.total is None
            or cell.up_card is None
            or cell.total >= OBSERVATIONS[0]
            or cell.up_card >= OBSERVATIONS[1]
        ):
            raise refusal
        alike = observed[cell.total, cell.up_card, int(cell.soft)]
        are_numbered = all(cells.roles.actions.get(action) in NUMBERED_ACTIONS for action in actions)
        if not are_numbered or any(other.pair == cell.pair for other in alike):
            raise refusal
        alike.append(cell)
    if not observed:
        raise refusal
    return observed
