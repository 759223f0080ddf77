"""Which lists a game has: one for each betting decision, and at a draw one for each number of wild cards."""

from functools import lru_cache
from itertools import groupby

from analyzer.engines.poker.betting import Choice
from analyzer.engines.poker.lists.bets import BetWords
from analyzer.engines.poker.lists.holds import HoldWords
from analyzer.engines.poker.lists.shapes import Shapes
from analyzer.engines.poker.lists.vocabulary import Vocabulary
from analyzer.engines.poker.round import Round
from analyzer.support.errors import counted


@lru_cache(8)
def vocabularies_of(round_: Round) -> list[Vocabulary]:
    """That of each list, in the order of play."""
    shapes, found = Shapes(round_), list[Vocabulary]()
    for stage, at_stage in groupby(round_.betting.choices, lambda choice: choice.stage):
        choices = list(at_stage)
        if choices[0].is_draw:
            most = min(round_.hands.wild.bit_count(), round_.sheet.dealt("player"))
            found += [HoldWords(round_, shapes, choices, wilds) for wilds in range(most, -1, -1)]
        else:
            title = f"With {counted(round_.sheet.dealt('player', 'community', streets=stage + 1), 'card')}"
            again = sum(each.title.startswith(title) for each in found)
            found.append(BetWords(round_, shapes, choices, f"{title}, decision {again + 1}" if again else title))
    return found


def vocabularies_at(round_: Round, choice: Choice) -> list[Vocabulary]:
    return [words for words in vocabularies_of(round_) if choice in words.choices]
