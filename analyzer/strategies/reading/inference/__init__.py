"""Lines to a layout: which tables are the chart, where their parts are, and what their words mean.

`inferring` runs the steps. `grids`, `lists` and `written` find tables, with the help of `columns`, `answers` and
`patterns`. `choosing` drops those that are not the chart. `orders`, `blocks`, `words` and `numbers` say what their up
cards, totals and actions are. Where only custom decides, `agreement` checks that custom.
"""
