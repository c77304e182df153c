"""A mutation fuzzer for tfless's parsers and graph import. See `python -m tools.fuzz --help`."""
