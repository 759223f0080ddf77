"""Compiling kernels: all that touches numba's private interfaces.

A kernel's author needs only the decorators of `compiler.py`, the vectors of `lanes.py` and `bits.py`. The other modules
make a first run shorter and Ctrl-C safe. numba is capped at the version that they were tested with.
"""
