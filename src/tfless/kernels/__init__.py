"""What each op means, as a plain NumPy function, by family."""
