"""The compiled inner loops. Only `arrays` can be imported without numba.

These words have one meaning throughout the engine.

- A *node* is a state of the rules with the multiset of cards removed from the shoe. At a *terminal* node the player has
  finished, and only the dealer's play is left.
- A node's *weight* is the probability of drawing its cards in one given order. Its *paths* are the number of orders in
  which a strategy comes to it. So its *reach probability* is paths * weight.
- A *gain* is a net win less that of the graph's base settlement. A node's *value* is weight * expected gain.
- A *dealer polynomial* gives the probability of each *class* of the dealer's outcomes, from the counts of the cards
  left. Outcomes are in one class if no payoff that uses the polynomial tells them apart.
- A split's value is a sum over nine *kinds of split hand* (`splits/coefficients.py`). A *layer* is those of them that
  are played alike (`splits/layers.py`).
- A *batch* is up to LANES hands that are valued at once, one in each lane of a vector.
- A *series* is one hand with 0, 1, 2... more cards of one kind removed. That is its *varied kind*, and those are its
  *members*.

Compiled code is cached under a digest of jit/ and the folders named kernels. So a kernel may read a constant or a
record's layout only from those. Anything else comes as an argument.
"""
