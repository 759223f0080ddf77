"""Compiling kernels: all that touches numba's private interfaces."""
