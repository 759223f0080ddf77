"""From a state table to the arrays that the kernels read. Nothing here depends on the shoe."""
