"""Readers for each format. `tables.open_table` chooses among them."""
