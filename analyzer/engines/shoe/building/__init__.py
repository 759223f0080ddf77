"""From a state table to its graph (`graph.py`), in the arrays that the kernels read. Nothing here depends on the shoe.

`builder.py` takes these steps in turn:

1. `links.py` picks the states that need nodes, and says which card each edge between them removes.
2. `multisets.py` finds the sets of cards that can have been removed at each state. Each is one node, and it finds
   their edges with them.
3. `dealer_polynomials.py` reduces the house's play to polynomials. `polynomial_layout.py` and `products.py` lay those
   out for the kernel, and `batches.py` gathers the finished hands that it values together.
4. `suits_seen.py` divides the nodes at which suits still matter.
"""
