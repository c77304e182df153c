"""Writers for each format. `tables.open_writer` chooses among them."""
