"""The parts of the games in which a dealer draws to 17. docs/twenty-one-kit.md is their manual.

A game (`game`) gives a rule sheet (`parts`). From that come the steps of a round (`play`, `dealer`), the paytable
(`settling`), the rules in words (`words`), and how it is charted and logged (`conventions`).
"""
