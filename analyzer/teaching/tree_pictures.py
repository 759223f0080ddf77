"""The name that dealer_view.py still imports."""

from analyzer.teaching.pictures import to_graphml as to_graphml
