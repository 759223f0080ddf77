"""The compiled inner loops. Only `arrays` can be imported without numba."""
