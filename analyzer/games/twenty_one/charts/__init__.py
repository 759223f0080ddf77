"""How people chart the twenty-one games. rules/chart_vocabulary.py documents each public name of these modules."""

from analyzer.games.twenty_one.charts import hands, moves
from analyzer.rules.chart_vocabulary import ChartVocabulary

TWENTY_ONE_CHARTS = ChartVocabulary(hands=hands, moves=moves, plays=moves)
