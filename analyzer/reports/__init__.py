"""The `report` feature. `report.py` gathers the figures, `view.py` orders them, and `bet_view.py` has each bet's."""
