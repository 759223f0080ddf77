"""Solving many tables or many shoes, on any number of cores or machines."""
