"""The dense engine: general blocks in portable C, and their binding to NumPy."""
