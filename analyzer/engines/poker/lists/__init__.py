"""Strategies as ordered lists, made by one search over a vocabulary of features.

A hand has *options*: its holds, or its actions. A *rule* is a kind of option with conditions on its features, and is
printed as one line. `vocabulary.py` has those ideas, `holds.py` and `bets.py` the words for a draw and for a bet,
`search.py` and `finding.py` find the rules, `policy.py` plays them, and `pricing.py` says what each gives up.
`functions.py` plays by a user's function instead.
"""
