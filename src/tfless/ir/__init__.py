"""Graphs, functions, dtypes, shapes and op definitions. Nothing here knows how to run them."""
