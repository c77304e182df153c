"""Arithmetic, random numbers and selection that NumPy lacks or does slowly."""
