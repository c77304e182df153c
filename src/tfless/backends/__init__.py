"""Ways to run a graph: the dataflow executor, generated Python, dense regions and scalar loops."""
