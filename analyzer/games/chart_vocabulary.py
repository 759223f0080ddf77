"""Which vocabulary a game's charts are read in."""

from typing import Any

from analyzer.games.twenty_one.charts import TWENTY_ONE_CHARTS
from analyzer.rules.chart_vocabulary import ChartVocabulary
from analyzer.rules.conventions import Conventions


def chart_vocabulary_of(conventions: Conventions[Any]) -> ChartVocabulary:
    """A game that names none gets that of twenty-one, since a game file on plain `Game` may well be one."""
    return conventions.chart_vocabulary or TWENTY_ONE_CHARTS
