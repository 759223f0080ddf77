"""Lines to a layout: which tables are the chart, where their parts are, and what their words mean."""
