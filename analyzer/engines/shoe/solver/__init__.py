"""Valuing a graph in one shoe. `evaluation.py` is the way in, and `kernels/__init__.py` defines the words."""
