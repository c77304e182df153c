"""State: variables, tables, staging maps, queues, lists, datasets and iterators."""
