"""Scores files of rows: readers give `Rows`, a `Feeder` makes feeds, a `Scorer` runs them, writers save."""
