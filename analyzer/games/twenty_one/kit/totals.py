"""Import these from games.twenty_one.kit.parts."""

from analyzer.games.twenty_one.kit.parts import Totals as Totals
