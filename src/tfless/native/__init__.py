"""The few loops that NumPy cannot express, in Cython."""
