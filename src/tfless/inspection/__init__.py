"""Describing, drawing, profiling and verifying a model: the logic of show, draw, explain and verify."""
