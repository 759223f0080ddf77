"""The names that dealer_view.py still imports."""

from analyzer.teaching import pictures

draw_graph, graph_as_dot = pictures.draw_dealer_play, pictures.dealer_play_as_dot
